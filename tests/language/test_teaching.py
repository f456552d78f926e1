import re
from pathlib import Path

import pytest

from canary.diagnostics import InputError
from canary.documents.policy_loader import parse_policy
from canary.language.source import SourceText
from canary.language.syntax import parse_statement

LINES = Path(__file__).with_name("phrasings.txt").read_text(encoding="utf-8").splitlines()


def refusal(text, file="p.policy"):
    with pytest.raises(InputError) as caught:
        parse_policy(text, file)
    return caught.value.diagnostics[0]


@pytest.mark.parametrize("line", [line for line in LINES if line and not line.startswith("#")])
def test_what_people_try_first_is_answered_with_the_sentence_that_says_it(line):
    typed, offered = line.removeprefix("suite: ").split(" => ")
    with pytest.raises(InputError) as caught:
        parse_statement(SourceText.standalone(typed), in_suite=line.startswith("suite: "))
    (found,) = caught.value.diagnostics
    sentences = offered.removeprefix("shown: ").split(" | ") if offered != "nothing" else []
    assert [fix.text for fix in found.fixes] == ([] if offered.startswith("shown: ") else sentences)
    assert all(sentence in found.hint for sentence in sentences)
    assert sentences or not re.search("^(if .*, )?write:", found.hint, re.MULTILINE)


@pytest.mark.parametrize(
    ("file", "text", "word"),
    [
        ("p.policy", "# a comment\n\n  call a1 only aftr b1", "aftr"),
        ("p.policy", "call 顧客削除 only", "only"),
        ("p.yaml", "rules:\n  - call a1 only aftr b1", "aftr"),
        ("p.yaml", 'rules:\n  - "say \\"x\\" only aftr b1"', "aftr"),
        ("p.yaml", "rules:\n  - 'say ''x'' only aftr b1'", "aftr"),
        ("p.yaml", "rules: |\n  must call a1\n  call a1 only aftr b1\n", "aftr"),
        ("p.yaml", "rules:\n  - rule: >\n      call a1\n      only aftr b1\n", "aftr"),
        ("p.yaml", "rules:\n  - call a1\n    only aftr b1\n", "aftr"),
        ("p.yaml", "rules:\n  - warn: call a1 only aftr b1\n", "aftr"),
    ],
)
def test_the_caret_is_under_the_word(file, text, word):
    place = refusal(text, file).place
    assert text.splitlines()[place.line - 1][place.column - 1 :][: place.length] == word


@pytest.mark.parametrize("sentence", ['never say "note: secret"', 'never call post where channel is "a #b"'])
def test_what_yaml_took_for_its_own_is_read_or_named(sentence):
    try:
        (rule,) = parse_policy(f"rules:\n  - {sentence}\n", "p.yaml").ruleset.rules
    except InputError as error:
        assert "YAML" in str(error)
        assert f"'{sentence}'" in str(error)
    else:
        assert rule.text == sentence
