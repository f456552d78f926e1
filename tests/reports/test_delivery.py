"""The report flags, through the installed command."""

import os
import subprocess
from contextlib import suppress
from types import SimpleNamespace

import pytest

from canary.cli import console
from tests.conftest import COMMAND

FAILING = "cases:\n  - name: 挨拶\n    prompt: こんばんは\n    assertions:\n      - {type: contains, value: morning}\n"
PASSING = "cases: [{name: a, prompt: x, assertions: [{type: contains, value: x}]}]"
MARKING_BOT = "providers: [{name: command, options: {cmd: 'sh -c \"mkdir called; echo x\"'}}]\n" + PASSING


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "ascii"])
def test_json_is_one_document_on_any_console_even_in_github_actions(project, encoding):
    project.write("s.yaml", FAILING)
    summary = project.write("summary.md", "earlier")
    env = {"PYTHONIOENCODING": encoding, "GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    done = project.run("run", "s.yaml", "--json", env=env | {"FORCE_COLOR": "1"})
    assert done.code == 1
    (result,) = done.json["results"]
    assert result["output"] == "こんばんは"
    assert {"provider", "case", "passed", "error", "cost_usd", "latency_ms", "assertions", "status"} <= set(result)
    assert done.err.startswith("::error file=s.yaml,line=5,")
    assert project.read("summary.md").startswith("earlier\n## ❌ llm-canary run failed")


@pytest.mark.parametrize("encoding", ["cp932", "cp1252"])
def test_what_is_saved_from_standard_output_is_utf8_on_any_console(project, encoding):
    project.write("p.policy", "never call 返金_é\n")
    project.write("t.jsonl", {"type": "tool_call", "tool": "返金_é"})
    env = {"PYTHONIOENCODING": encoding}
    for command in ("explain p.policy --md -", "explain p.policy --translate ja", "convert t.jsonl"):
        assert "返金_é" in project.run(*command.split(), env=env).out
    done = project.run("trace", "t.jsonl", "-p", "p.policy", env=env)
    assert done.code == 1 and "p.policy:1" in done.out


def test_a_ci_log_is_utf8_whatever_the_code_page(project):
    project.write("s.yaml", FAILING)
    legacy = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "TF_BUILD": ""}
    assert "こんばんは" in project.run("run", "s.yaml", env=legacy | {"CI": "true"}).out


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize("command", ["--version", "run s.yaml", "run s.yaml --json", "convert t.jsonl"])
def test_a_full_disk_under_standard_output_is_a_message(project, command):
    project.write("s.yaml", PASSING)
    project.write("t.jsonl", {"type": "tool_call", "tool": "read"})
    with open("/dev/full", "wb") as full:
        done = subprocess.run([COMMAND, *command.split()], cwd=project.folder, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert done.stderr.decode().splitlines() == [
        "error: the output cannot be written: No space left on device",
        "  hint: free some space on the disk, or send the output elsewhere",
    ]


def test_a_bad_file_is_annotated(project):
    project.write("s.yaml", "cases:\n  - name: a\n    promt: x\n")
    assert "\n::error file=s.yaml,line=3,col=5," in project.run("run", "s.yaml", env={"GITHUB_ACTIONS": "true"}).err


def test_a_bad_row_reaches_the_log_and_the_summary_masked(project):
    project.write("rows.csv", "question\nann@example.com,stray\n")
    case = {"name": "a", "prompt": "{question}", "dataset": "rows.csv"}
    project.write("s.yaml", {"redact": [r"\w+@example\.com"], "cases": [case]})
    done = project.run("run", "s.yaml", env={"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary.md"})
    for text in (done.err, project.read("summary.md")):
        assert "2 | [redacted],stray" in text and "ann@" not in text


def test_strict_reaches_every_report(project):
    project.write("s.yaml", 'cases:\n  - name: a\n    prompt: x\n    assertions:\n      - warn: output contains "y"\n')
    lenient = project.run("run", "s.yaml")
    assert lenient.code == 0 and "warning: not met" in lenient.err
    done = project.run(
        "run", "s.yaml", "--strict", "--json", "--junit", "o/j.xml", "--md", "o/m.md", "--html", "h.html"
    )
    assert (done.code, done.json["passed"]) == (1, False)
    for text in (done.err, *map(project.read, ("o/j.xml", "o/m.md", "h.html"))):
        assert "--strict turns 1 warning into a failure" in text


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        ("--md s.yaml", "one of the inputs"),
        ("--html link.html", "one of the inputs"),
        ("--md out --junit ./out", "--junit writes the same file"),
        ("--md .", "it is a folder"),
        ("--md s.yaml/r.md", "s.yaml is not a folder"),
        ("--md --json", "needs a file name"),
        ("--json --md /dev/stdout", "--json already takes standard output"),
    ],
)
def test_a_bad_report_path_is_refused_before_any_call(project, flags, why):
    (project.folder / "link.html").symlink_to(project.write("s.yaml", MARKING_BOT))
    done = project.run("run", "s.yaml", *flags.split())
    assert done.code == 2 and why in done.err
    assert project.read("s.yaml") == MARKING_BOT
    assert not (project.folder / "called").exists()


@pytest.mark.parametrize(
    ("command", "victim"),
    [("run s.yaml", "d.csv"), ("run s.yaml", "p.md"), ("trace logs --policy p.md", "logs/t.jsonl")],
)
def test_a_report_never_overwrites_an_input_that_is_named_indirectly(project, command, victim):
    project.write("s.yaml", "cases: [{name: a, prompt: '{q}', dataset: d.csv, policy: p.md}]")
    project.write("d.csv", "q\nhello\n")
    project.write("p.md", "rules: [never call wipe]")
    project.write("logs/t.jsonl", {"type": "tool_call", "tool": "read"})
    before = project.read(victim)
    done = project.run(*command.split(), "--md", victim)
    assert done.code == 2 and ("not a report" if victim == "d.csv" else "input") in done.err
    assert project.read(victim) == before


def test_a_report_that_cannot_be_written_loses_no_other(project):
    project.write("s.yaml", MARKING_BOT)
    done = project.run("run", "s.yaml", "--junit", "called", "--md", "r.md")
    assert done.code == 2 and "called: error: cannot write" in done.err
    assert "1 passed" in done.out and "1 passed" in project.read("r.md")


def on_a_terminal(project, **env):
    pty = pytest.importorskip("pty")
    reader, writer = pty.openpty()
    env = os.environ | {"TERM": "xterm"} | env
    with subprocess.Popen([COMMAND, "run", "s.yaml"], cwd=project.folder, env=env, stdout=writer, stderr=writer):
        os.close(writer)
        seen = b""
        with suppress(OSError):
            while chunk := os.read(reader, 4096):
                seen += chunk
    os.close(reader)
    return seen.decode()


def test_colour_and_the_progress_bar_need_a_terminal(project):
    project.write("s.yaml", FAILING)
    piped = project.run("run", "s.yaml")
    assert "\x1b" not in piped.said and piped.err == ""
    live = on_a_terminal(project)
    assert "\x1b[1;31mFAILED" in live and "\rRunning [" in live
    assert "\x1b[0m" not in on_a_terminal(project, NO_COLOR="1")


def test_a_log_gets_a_progress_line_now_and_then(monkeypatch, capsys):
    clock = iter(range(0, 1000, 10))
    monkeypatch.setattr(console, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    with console.progress_bar("Running") as update:
        for done in range(1, 8):
            update(done, 7)
    assert capsys.readouterr().err == "Running: 3/7 after 30.0 s\nRunning: 6/7 after 1 min 0 s\n"


def test_the_time_left_ignores_starting_up_and_resumed_work(monkeypatch, capsys):
    clock = iter([0, 0, 20, 30])
    monkeypatch.setattr(console, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    monkeypatch.setattr(console, "_is_terminal", lambda err: True)
    with console.progress_bar("Running") as update:
        for done in (900, 960, 970):
            update(done, 1000)
    assert "970/1,000, 30.0 s left" in capsys.readouterr().err
