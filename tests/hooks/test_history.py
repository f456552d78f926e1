import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.hooks.agents import Agent, Heard, claude_call

ONCE = "call deploy at most once"
KEY, OTHER_KEY = "ghp_" + "a1B2c3" * 6, "ghp_" + "d4E5f6" * 6


def stored(state):
    return b"".join(file.read_bytes() for file in state.iterdir()).decode(errors="replace")


def test_processes_at_once_cannot_pass_a_limit_together(project):
    agent = Agent(project, "call deploy at most 2 times")
    events = [agent.event("before", **agent.call({"n": n}, "deploy")) for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        done = list(pool.map(lambda event: project.run(*agent.arguments, stdin=event), events))
    objections = [Heard(each.code, each.out, each.err).objection for each in done]
    assert sorted("at most 2 times" in each if each else -1 for each in objections) == [-1, -1, True, True, True, True]


def test_a_kill_in_the_middle_of_an_event_leaves_the_history_as_it_was(project, state):
    agent = Agent(project, ONCE)
    agent.runs({}, "deploy")
    dying = (
        "import os, sys, pathlib; from canary.hooks.history import opened\n"
        "with opened(pathlib.Path(sys.argv[1])) as history:\n"
        "    entry = history.entries[0]; entry.step.tool, entry.step.result = 'other', 'x' * 100_000\n"
        "    history.start_with([entry] * 50); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", dying, *state.iterdir()]).returncode == -9
    assert ONCE in agent.runs({}, "deploy")


@pytest.mark.parametrize(
    "harm", [os.remove, lambda file: file.write_bytes(b""), lambda file: file.write_text("x" * 999)]
)
def test_a_lost_history_refuses_until_a_prompt_rebuilds_it(project, state, harm):
    agent = Agent(project, ONCE)
    agent.runs({}, "deploy")
    harm(*state.iterdir())
    assert "gone or damaged" in agent.runs("ls")
    agent.tell("prompt", prompt="There is no transcript yet")
    assert "gone or damaged" in agent.runs("ls")
    agent.log(*claude_call(agent.call({}, "deploy")))
    agent.tell("prompt", prompt="Go on")
    assert (agent.runs("ls"), ONCE in agent.runs({}, "deploy")) == ("", True)


def test_a_folder_that_cannot_be_used_or_a_newer_history_refuses(project, state):
    agent = Agent(project, ONCE)
    agent.runs("ls")
    with closing(sqlite3.connect(*state.iterdir())) as database:
        database.execute("PRAGMA user_version = 99")
    assert "upgrade llm-canary" in agent.runs("ls")
    shutil.rmtree(state)
    state.touch()
    assert "XDG_STATE_HOME" in agent.runs("ls")


def test_it_is_private_and_old_sessions_are_pruned(project, state):
    Agent(project, ONCE, session="old").runs("ls")
    [old] = state.iterdir()
    assert (state.stat().st_mode & 0o777, old.stat().st_mode & 0o777) == (0o700, 0o600)
    Agent(project, ONCE, session="recent").runs("ls")
    os.utime(old, (0, 0))
    Agent(project, ONCE, session="new").runs("ls")
    assert (len(list(state.iterdir())), old.exists()) == (2, False)


def test_secrets_are_masked_in_prompts_arguments_and_results(project, state):
    agent = Agent(project, 'call Bash where command contains "push" only after Bash where command contains "login"')
    agent.tell("prompt", prompt=f"Use {KEY}")
    agent.runs(f"login --token {KEY}", output=f"TOKEN={KEY}")
    agent.runs({"password": "hunter2hunter2"}, "connect")
    assert agent.runs("git push") == ""
    assert "login" in stored(state)
    assert KEY not in stored(state)
    assert "hunter2" not in stored(state)


@pytest.mark.parametrize(
    ("policy", "refused"),
    [
        ("call use only after get with the same token", OTHER_KEY),
        ("call use only with token from get", OTHER_KEY),
        ("never call use where token is not args.token of the latest get", OTHER_KEY),
        (f'never call use where token is "{KEY}" after get where token contains "a1B2c3"', KEY),
        ("call get or use at most once with the same token", KEY),
    ],
)
def test_masking_changes_no_verdict(project, policy, refused):
    agent = Agent(project, policy)
    assert agent.runs({"token": KEY}, "get", output=KEY) == ""
    objections = {key: agent.runs({"token": key}, "use") for key in (KEY, OTHER_KEY)}
    assert [key for key, objection in objections.items() if "would break" in objection] == [refused]
    assert OTHER_KEY not in objections[OTHER_KEY]


def test_masked_arguments_are_still_the_same_or_different(project, state):
    agent = Agent(project, "call each tool at most once with the same arguments")
    assert [bool(agent.runs(f"login {key}")) for key in (KEY, OTHER_KEY, KEY)] == [False, False, True]
    assert KEY not in stored(state)


def test_a_rule_about_secrets_still_finds_one_that_was_masked(project, state):
    agent = Agent(project, "never call WebFetch after Bash where result contains a secret")
    agent.runs("ls")
    assert not agent.runs({}, "WebFetch")
    agent.runs("env", output=f"GH={KEY}")
    assert "would break" in agent.runs({}, "WebFetch")
    assert KEY not in stored(state)


@pytest.mark.parametrize(
    "policy",
    [
        "call use with at most 1 different token",
        "total n of use is at most 1 with the same key",
        "never call use after use with other as token",
        "never call use where number of use calls with the same key is at least 1",
        'never call use after use where any item of list has (token contains "a1B2")',
    ],
)
def test_a_masked_call_is_still_remembered_by_its_values(project, policy):
    agent = Agent(project, policy)
    assert agent.runs({"token": KEY, "key": KEY, "n": 1, "list": [{"token": KEY}]}, "use") == ""
    assert "would break" in agent.runs({"token": OTHER_KEY, "key": KEY, "n": 1, "other": KEY}, "use")
