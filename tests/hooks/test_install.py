import json
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

import canary.hooks
from canary.cli.main import cli
from tests.hooks.agents import AGENTS, Agent, Heard

FILES = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
STARTER = Path(canary.hooks.__file__).with_name("starter.policy").read_text()
THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}


@pytest.fixture
def hook(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    return lambda *arguments: CliRunner().invoke(cli, ["hook", *arguments], catch_exceptions=False)


def before_a_call(project, name, command):
    """What the agent hears from the command line in its settings."""
    agent = Agent(project, project.read("agent.policy"), name)
    event = agent.event("before", **agent.call(command))
    [group] = json.loads(project.read(FILES[name]))["hooks"][json.loads(event)["hook_event_name"]]
    done = subprocess.run(
        group["hooks"][0]["command"], shell=True, cwd=project.folder, input=event, capture_output=True, text=True
    )
    return Heard(done.returncode, done.stdout, done.stderr)


@pytest.mark.parametrize("name", AGENTS)
def test_from_install_to_a_refused_push_and_back(project, hook, name):
    assert project.run("hook", "install", name).code == 0
    assert "run the tests first" in before_a_call(project, name, "git push").objection
    assert hook("uninstall", name).exit_code == 0
    assert not (project.folder / FILES[name]).exists()
    assert "has no hook" in hook("uninstall", name).output


def test_a_hook_that_cannot_start_blocks_unless_it_only_reports(project, hook):
    hook("install", "gemini", "--command", "./gone")
    assert "gone" in before_a_call(project, "gemini", "ls").objection
    hook("install", "codex", "--command", "./gone", "--report-only")
    assert before_a_call(project, "codex", "ls").code == 127
    assert "onFailure" not in project.read(FILES["codex"])


@pytest.mark.parametrize(
    "written",
    [
        json.dumps({"model": "日本語", "hooks": {"PreToolUse": [THEIRS]}, "n": 1}, indent=2, ensure_ascii=False),
        '{\n\t"url": "https://a//b", // why\n\t/* "hooks": 1 */\n\t"n": 1.50\n}\n',
        '{\r\n    "env": {"hooks": "x"}\r\n}\r\n',
    ],
)
def test_whatever_else_is_in_the_settings_stays_as_written(project, hook, written):
    file = project.write(FILES["claude-code"], written)
    project.write("my rules.policy", "never call x")
    assert hook("install", "claude-code", "--report-only").exit_code == 0
    assert hook("install", "claude-code", "--policy", "my rules.policy").exit_code == 0
    text = file.read_text(encoding="utf-8")
    assert (text.count("hook claude-code"), text.count("'my rules.policy'")) == (6, 6)
    assert ('"lint"' in text) == ('"lint"' in written)
    hook("uninstall", "claude-code")
    assert file.read_bytes().decode() == written


@pytest.mark.parametrize("written", ['{"a": 1,}', "[]", '{"hooks": 1}', '{"hooks": {"Stop": {}}}'])
def test_settings_that_cannot_be_read_are_left_alone(project, hook, written):
    project.write(FILES["codex"], written)
    done = hook("install", "codex")
    assert (done.exit_code, FILES["codex"] in done.output, project.read(FILES["codex"])) == (2, True, written)


def test_a_policy_is_neither_overwritten_nor_installed_broken(project, hook):
    project.write("agent.policy", "nevr call x")
    assert "agent.policy:1" in hook("install", "codex").output
    assert (project.read("agent.policy"), (project.folder / ".codex").exists()) == ("nevr call x", False)


def test_the_starter_has_no_warnings(project):
    log = project.write("log.jsonl", {"type": "tool_call", "tool": "Bash", "args": {"command": "ls"}})
    assert project.run("trace", log, "--strict", "-p", project.write("agent.policy", STARTER)).code == 0
    assert project.run("validate", "--strict", project.write("agent.policy", STARTER)).code == 0


@pytest.mark.parametrize(
    ("command", "counts"),
    [
        *[(each, True) for each in ("pytest", "cd app && npm run test", "uv run pytest -q 2>&1", "go test ./...")],
        *[(each, True) for each in ("CI=1 .venv/bin/pytest", "python -m pytest && echo ok", "./gradlew test")],
        *[(each, False) for each in ("pytest | tail", "pytest || true", "pytest; echo done", "pytest &")],
        *[(each, False) for each in ("pip install pytest", "cat pytest.ini", "grep -r pytest .", "echo make test")],
    ],
)
def test_the_starter_counts_only_a_run_of_tests_whose_exit_code_survives(project, command, counts):
    agent = Agent(project, STARTER)
    assert agent.runs(command) == ""
    assert (agent.runs("git -C . push origin main") == "") == counts


@pytest.mark.parametrize(
    ("name", "tool", "edit"),
    [
        ("claude-code", "Edit", lambda path: {"file_path": f"/project/{path}"}),
        ("codex", "apply_patch", lambda path: {"command": f"*** Begin Patch\n*** Update File: {path}\n"}),
        ("gemini", "replace", lambda path: {"file_path": path}),
    ],
)
def test_the_starter_with_each_agents_tools(project, name, tool, edit):
    agent = Agent(project, STARTER, name)
    assert [agent.runs(each) for each in ("pytest", "git stash push", "git push --force-with-lease")] == [""] * 3
    assert all("forced push" in agent.runs(f"git push {how}") for how in ("-f", "origin +main", "--force"))
    assert "own checks" in agent.runs("git commit --no-verify")
    assert all("only a person" in agent.runs(edit(path), tool) for path in ("agent.policy", FILES[name]))
    assert agent.runs(edit("a.py"), tool) == ""
    assert "files have changed" in agent.runs("git push")
