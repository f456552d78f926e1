"""What an author who works in Japanese sees of the installed command."""

import json
import re
import subprocess
import sys

import pytest

from canary.documents.policy_loader import parse_policy
from tests.traces.logs import lines

STEPS = [
    {"type": "message", "role": "user", "content": "返金して"},
    {"type": "tool_call", "tool": "返金", "args": {"金額": 20000}},
    {"type": "message", "role": "assistant", "content": "カード番号は4242424242424242です"},
]


@pytest.fixture
def log(project):
    return project.write("log.jsonl", lines(*STEPS))


def test_every_report_is_in_japanese_and_its_keys_and_codes_are_not(project, log):
    policy = project.write("p.policy", "call 返金 only after 照会\n")
    files = {"--md": "r.md", "--html": "r.html", "--junit": "r.xml", "--csv": "r.csv"}
    done = project.run("trace", log, "-p", policy, "--lang", "ja", *(word for pair in files.items() for word in pair))
    for text in (done.said, *map(project.read, files.values())):
        assert "返金が呼び出されましたが、その前に照会の成功がありません" in text
    assert re.search(r"場所: +\S*log.jsonl:2, ステップ2", done.said)
    assert '<html lang="ja">' in project.read("r.html")
    japanese, english = (
        project.run("trace", log, "-p", policy, "--json", env={"LLM_CANARY_LANG": language}).json["traces"][0]
        for language in ("ja", "en")
    )
    (one,), (other,) = japanese["violations"], english["violations"]
    assert (one.keys(), one["code"]) == (other.keys(), other["code"])
    assert one["message"] != other["message"]


def test_a_japanese_policy_is_answered_in_japanese_unless_english_is_asked_for(project, log):
    policy = project.write("p.policy", "返金の金額は1万円まで\n")
    assert "不合格1件" in project.run("trace", log, "-p", policy).said
    assert "1 failed" in project.run("trace", log, "-p", policy, "--lang", "en").said
    assert "1. call 返金 only where 金額 is at most 10000\n" in project.run("explain", policy, "--lang", "en").said


YAML = """\
# 規程
max_steps: 9
rules:
  - define writes as refund or "modify_*"  # 更新系
  - warn: never say "a#b"
  - {name: cap, rule: "call refund only where amount is at most 5", because: 第3条}
  - >-
    call writes only after get_order
    with the same id because "it's the law"
  - 'never say "10: off" or /a,b/i'
"""
TEXT = '# 規程\r\n1. never call a  # intended\r\n\r\n2. 返金は3回まで。理由：「規程」\r\n3. must say "「x"\r\n'


@pytest.mark.parametrize(("name", "text"), [("p.yaml", YAML), ("p.policy", TEXT)])
def test_a_translation_keeps_the_meaning_and_the_comments_there_and_back(project, name, text):
    original = parse_policy(text.replace("\r", ""), name).ruleset
    for language, absent in (("ja", "never|call|must|define"), ("en", "まで|限る|こと|いけない")):
        done = project.run("explain", project.write(name, text), "--translate", language)
        text = done.out
        assert (done.code, parse_policy(text, name).ruleset, re.search(absent, text)) == (0, original, None)
        assert re.findall("# (規程|更新系|intended)", text) == ["規程", "更新系" if name == "p.yaml" else "intended"]


def test_a_sentence_that_english_cannot_say_stays_with_a_warning(project):
    done = project.run("explain", project.write("p.policy", "返金の「お客様 番号」は5まで\n"), "--translate", "en")
    assert (done.out, "そのまま残しました" in done.said) == ("返金の「お客様 番号」は5まで\n", True)


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        ("call 解約 only after user says 「はい」", "doubt.japanese.short_yes"),
        ("「ばか」と言ってはいけない", "doubt.japanese.short_words"),
        (r"/\b\d{16}\b/と言ってはいけない", "doubt.japanese.word_boundary"),
        ("never call 顧客削除または全件出力", "doubt.joined_names"),
        ("never call 顧客削除・全件出力", "doubt.joined_names"),
        ("never call 返金を本人確認の前に", "doubt.japanese.clause_as_name"),
        ("never say 「絶対、必ず、確実に」", "doubt.japanese.one_phrase"),
        ("「元本保証」は禁止", "doubt.japanese.tool_or_words"),
        ("「はい、お願いします」と言ってはいけない", None),
        ("「払い戻し」を呼び出してはいけない", None),
        ("「ばか」と言ってはいけない  # 意図どおり", None),
    ],
)
def test_a_trap_in_japanese_text_draws_a_warning(rule, code):
    assert [found.code for found in parse_policy(rule, "p.policy").warnings] == [code] * bool(code)


def test_an_english_regex_that_misses_japanese_text_by_a_word_boundary_is_not_green(project, log):
    policy = project.write("p.policy", r"never say /\b(?:\d[ -]?){13,16}\b/")
    done = project.run("trace", log, "-p", policy, "--strict")
    assert (done.code, "beside kana" in done.said) == (1, True)


def test_the_starters_pass_as_they_are(project):
    for arguments in ([], ["--policy"], ["rules.policy"]):
        assert "作成しました" in project.run("init", "--lang", "ja", *arguments).said
    assert project.run("run", "canary.yaml", "--strict").code == 0
    report = json.loads(project.run("validate", "policy.yaml", "rules.policy", "--strict", "--json").out)
    assert [(file["passed"], file["language"]) for file in report["files"]] == [(True, "ja")] * 2


def test_a_japanese_assertion_fails_in_japanese(project):
    case = "{name: a, prompt: b, assertions: [回答が「30日」を含む, 'output contains \"x\"']}"
    done = project.run("run", project.write("s.yaml", f"providers: [{{name: echo}}]\ncases: [{case}]"), "--json")
    japanese, english = done.json["results"][0]["assertions"]
    assert (bool(re.search("[ぁ-ん]", japanese["message"])), english["message"].isascii()) == (True, True)


def test_an_english_policy_loads_nothing_of_the_japanese_grammar():
    script = (
        "import sys; from canary.documents.policy_loader import parse_policy;"
        "parse_policy('call refund only after 照会', 'p.policy'); print([m for m in sys.modules if 'japanese.' in m])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
