"""A message is seldom worded, so a mistake in its code or values would otherwise wait for a user."""

import ast
import re

import pytest

from canary.diagnostics import JapanesePlace, Place, diagnostic
from canary.wording import LANGUAGES, PLACEHOLDER, as_data, catalogue, phrase, say, speaking
from tests.conftest import ROOT

FOLDER = ROOT / "canary/wording"
SOURCES = [ast.parse(file.read_text(encoding="utf-8")) for file in (ROOT / "canary").rglob("*.py")]


def entries(language):
    """The names of the values that each code's templates take."""
    found = {}
    for file in (FOLDER / language).glob("*.toml"):
        for key, template in catalogue(language, file.stem).items():
            names = {name.removesuffix("_stem") for name, _ in PLACEHOLDER.findall(template)}
            found.setdefault(re.sub(r"\.(text|hint|one|many)$", "", key), set()).update(names)
    return found


def code_pattern(node):
    """A text or f-string of the source, as a regex for the codes that it can spell."""
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    return "".join(re.escape(part.value) if isinstance(part, ast.Constant) else ".+" for part in parts)


def nodes():
    return (node for source in SOURCES for node in ast.walk(source))


def test_every_phrase_in_the_source_has_an_entry_and_gives_it_its_values():
    english = entries("en")
    calls = [node for node in nodes() if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "phrase"]
    written = [call for call in calls if isinstance(call.args[0], ast.Constant | ast.JoinedStr)]
    assert len(written) > 50
    for call in written:
        meant = [code for code in english if re.fullmatch(code_pattern(call.args[0]), code)]
        given = {keyword.arg for keyword in call.keywords}
        assert meant, ast.unparse(call)
        assert None in given or set().union(*map(english.get, meant)) == given, ast.unparse(call)


def test_every_entry_is_used():
    texts = (node for node in nodes() if isinstance(node, ast.Constant | ast.JoinedStr))
    spelled = {code_pattern(node) for node in texts if isinstance(getattr(node, "value", ""), str)}
    used = re.compile("|".join(pattern for pattern in spelled if re.match(r"[a-z]+\\\.", pattern)))
    assert [code for code in entries("en") if not used.fullmatch(code)] == []


def test_a_translation_takes_the_values_of_its_original():
    japanese = {code: names for code, names in entries("ja").items() if not code.startswith("explain.continuing.")}
    english = entries("en")
    assert japanese == {code: english.get(code) for code in japanese}


def test_every_entry_is_translated():
    assert sorted(entries("en").keys() - entries("ja").keys()) == []
    hints = {
        language: {
            key
            for file in (FOLDER / "en").glob("*.toml")
            for key in catalogue(language, file.stem)
            if key.endswith(".hint")
        }
        for language in LANGUAGES
    }
    assert hints["en"] == hints["ja"]


def test_no_english_is_left_in_what_explain_says():
    for template in (*catalogue("ja", "explain").values(), *catalogue("ja", "condition").values()):
        assert not re.search("[a-z]{2}", re.sub(r"\{[\w:]+\}|`[^`]+`", "", template))


@pytest.mark.parametrize(
    ("said", "words"),
    [
        (phrase("common.names", names=["a", "b"], more=1200), "a, b and 1,200 more"),
        (phrase("common.names", names=["{more}", "[[x]]"], more=None), "{more}, [[x]]"),
        (phrase("common.unit.step", count=1), "1 step"),
        (phrase("common.did_you_mean", close=phrase("common.unit.step", count=2)), "did you mean 2 steps?"),
    ],
)
def test_a_phrase_reads_the_same_before_and_after_it_is_stored(said, words):
    assert say(said) == say(as_data(said)) == words


def test_the_language_is_the_one_spoken_then_the_variable_then_that_of_the_sentence(monkeypatch):
    def worded(place):
        return diagnostic(phrase("common.unit.step", count=2), place).message

    assert (worded(Place("p")), worded(JapanesePlace("p"))) == ("2 steps", "2ステップ")
    monkeypatch.setenv("LLM_CANARY_LANG", "ja_JP.UTF-8")
    assert worded(Place("p")) == "2ステップ"
    with speaking("en"), speaking(None):
        assert worded(JapanesePlace("p")) == "2 steps"
