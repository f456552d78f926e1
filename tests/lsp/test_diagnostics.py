import subprocess
import sys

import pytest

from tests.conftest import COMMAND, ROOT
from tests.lsp.editor import Editor, Tab

SUITE = "cases:\n  - name: a\n    prompt: hi\n    assertions:\n"
SLIP = "never say 「返金😀」 aftr lookup"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.policy", f"\ufeff{SLIP}\n"),
        ("規則 1.policy", f"# one\u2028line\x0c\nmust call a\n  {SLIP}"),
        ("p.yaml", f"rules:\n  - {SLIP}\n"),
        ("p.yaml", f"rules: ['{SLIP}']\n"),
        ("p.yaml", 'rules:\n  - "never say \\"\\u8fd4😀\\" aftr lookup"\n'),
        ("p.yaml", f"rules: |\n  must call a\n\n  {SLIP}\n"),
        ("p.yaml", "rules:\n  - rule: >\n      never say '😀'\n      aftr lookup\n"),
        ("s.yaml", f"{SUITE}      - warn: {SLIP}\n"),
    ],
)
def test_the_very_word_is_underlined(edit, name, text, line_end):
    tab = edit(name, text.replace("\n", line_end))
    assert tab.underlined == ["aftr"]
    assert "after lookup" in tab.problems[0]["message"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-32"])
def test_an_editor_may_count_in_other_units(tmp_path, encoding):
    editor = Editor([COMMAND, "lsp"], encoding=encoding)
    tab = Tab(editor, (tmp_path / "a.policy").as_uri(), f"{SLIP}\nsay '返金😀' only af‸ lookup")
    assert tab.underlined == ["aftr", "af"]
    assert tab.accept("after").endswith("say '返金😀' only after lookup")
    assert editor.leave(politely=False) == 1


def test_problems_follow_the_typing_and_go_when_the_file_is_closed(editor, tmp_path):
    tab = Tab(editor, (tmp_path / "a.policy").as_uri(), "never call a")
    assert tab.problems == []
    for text in ("never call a a", "never call a af", "never call a after"):
        tab.type(text)
    assert tab.underlined == ["after"]
    editor.forget(tab.uri)
    tab.close()
    assert tab.problems == []
    assert (tab.offers, tab.hover, tab.fixed) == ({}, None, [])


def test_what_the_linter_finds_is_shown_with_its_severity(edit):
    tab = edit("p.yaml", "tools: [refund]\nmax_steps:\nrules:\n  - rule: never call refund\n    allows: [[refund]]\n")
    assert dict(zip(tab.underlined, (problem["severity"] for problem in tab.problems), strict=True)) == {
        "max_steps": 2,
        "[refund]": 1,
    }


def test_a_problem_in_another_file_stands_at_the_name_that_leads_there(editor, edit, project):
    project.write("fine.policy", "must call a")
    project.write("shared/team.yaml", "include: [company.policy]")
    company = project.write("shared/company.policy", f"must call b\n{SLIP}")
    tab = edit("s.yaml", "cases:\n  - name: a\n    prompt: hi\n    policy: [fine.policy, shared/team.yaml]\n")
    assert tab.underlined == ["shared/team.yaml"]
    (problem,) = tab.problems
    assert problem["message"].startswith("shared/company.policy:2: `aftr`")
    location = problem["relatedInformation"][0]["location"]
    assert (location["uri"], location["range"]["start"]) == (company.as_uri(), {"line": 1, "character": 17})

    company.write_text("must call b")
    editor.forget(tab.uri)
    editor.notify("textDocument/didSave", {"textDocument": {"uri": company.as_uri()}})
    assert tab.problems == []


@pytest.mark.parametrize(
    ("text", "underlined"),
    [
        ('rules:\n  - "never call a\n', '"'),
        ("rules:\n\t- never call a\n", "\t"),
        ("rules：\n  - never call a\n", "："),
        ("forbidden_tools: [a, b\nmax_steps: 3\n", "["),
    ],
)
def test_broken_yaml_of_ours_is_reported(edit, text, underlined):
    (shown,) = edit("p.yaml", text).underlined
    assert underlined in shown


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ci.yml", "on: push\njobs:\n  a:\n    steps:\n      - run: ‸\n"),
        ("ci.yml", "on: [push\njobs: {‸"),
        (".gitlab-ci.yml", "include:\n  - ‸base.yml\nstages: [test]\n"),
        ("semgrep.yaml", "rules:\n  - id: ‸no-eval\n    pattern: eval(...)\n"),
        (".yamllint.yaml", 'extends: default\nrules:\n  line-length: "‸disable\n'),
        ("policy.yaml", "apiVersion: v1\nkind: Role\nrules:\n  - ‸verbs: [get]\n"),
        ("clash.yaml", "port: 7890\nmode: rule\nrules:\n  - ‸MATCH,DIRECT\n"),
        ("many.yaml", "a: !Ref b\n---\nc: ‸d\n"),
        ("new.yaml", "‸"),
        ("java.policy", 'grant {\n  ‸permission java.io.FilePermission "x";\n};\n'),
        ("notes.txt", "never ‸mind"),
    ],
)
def test_other_tools_files_are_left_alone(edit, name, text):
    tab = edit(name, text)
    assert (tab.problems, tab.offers, tab.hover, tab.fixed) == ([], {}, None, [])


def test_a_policy_that_has_no_name_yet_is_known_by_its_language(editor):
    tab = Tab(editor, "untitled:Untitled-1", SLIP, "llm-canary-policy")
    assert tab.underlined == ["aftr"]
    tab.close()


def test_the_examples_have_no_problems(editor):
    for file in [*ROOT.glob("examples/*/*.yaml"), *ROOT.glob("examples/*/*.policy")]:
        tab = Tab(editor, file.as_uri(), file.read_text(encoding="utf-8"))
        assert tab.problems == [], file
        tab.close()


def test_no_code_of_the_users_is_run(edit, project):
    marker = project.folder / "ran"
    bot = project.write("bot.py", f"open({str(marker)!r}, 'w').close()\ndef answer(*args): return 'ok'\n")
    text = f"""\
providers:
  - {{name: python, options: {{function: "bot.py:answer"}}}}
  - {{name: command, options: {{cmd: ['{sys.executable}', '{bot}']}}}}
{SUITE}      - {{type: python, value: "bot.py:answer"}}
      - output ‸is json
"""
    tab = edit("s.yaml", text)
    assert (tab.problems, tab.fixed) == ([], [])
    assert tab.hover and tab.offers
    assert not marker.exists()
    project.run("run", project.write("s.yaml", tab.text))
    assert marker.exists()


def test_without_the_extra_the_command_says_how_to_get_it():
    script = "import sys; sys.modules['pygls'] = None; from canary.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "lsp"], capture_output=True, text=True, input="")
    assert (done.returncode, done.stdout) == (2, "")
    assert "pip install '.[lsp]'" in done.stderr


def test_a_policy_is_tried_on_the_sample_logs(project):
    log = project.write("t.jsonl", '{"type": "tool_call", "tool": "book", "args": {"cabin": "business"}}')
    editor = Editor([COMMAND, "lsp", "--logs", str(log)])
    tab = Tab(editor, (project.folder / "p.policy").as_uri(), 'never call book where cabn is "x"\nnever call wipe\n')
    assert (tab.underlined, [each["severity"] for each in tab.problems]) == (["cabn", "wipe"], [2, 3])
    assert editor.leave() == 0
