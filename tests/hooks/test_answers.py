import json
import time

import pytest

from canary.hooks import answering
from tests.fake_apis import FakeModelApi
from tests.hooks.agents import AGENTS, Agent, Heard, claude, claude_call

PUSH = """define shell as Bash or run_shell_command
call shell where command contains "push" only after shell where command contains "pytest" because "test first"
"""


@pytest.mark.parametrize("name", AGENTS)
def test_the_installed_command_refuses_with_the_rule_its_place_and_its_reason(project, name):
    agent = Agent(project, PUSH, name)
    done = project.run("hook", name, "-p", "agent.policy", stdin=agent.event("before", **agent.call("git push")))
    objection = Heard(done.code, done.out, done.err).objection
    assert all(part in objection for part in ("only after", "test first", "agent.policy:2", "did not run"))
    assert ("decision" in done.json) == (name == "gemini")


@pytest.mark.parametrize("name", AGENTS)
def test_sessions_share_nothing(project, name):
    first, second = Agent(project, PUSH, name), Agent(project, PUSH, name, session="../s2")
    second.tell("SessionStart", source="startup")
    assert (first.runs("pytest"), first.runs("git push")) == ("", "")
    assert second.runs("git push")


def test_a_call_under_way_permits_nothing_and_counts_until_the_user_declines_it(project):
    agent = Agent(project, PUSH + 'call Bash where command contains "pytest" at most once')
    tests = agent.call("pytest")
    agent.tell("before", **tests)
    assert "still running" in agent.runs("git push")
    assert "at most once" in agent.runs("pytest -x")
    agent.log(*claude_call(tests, "The user doesn't want to proceed with this tool use.", is_error=True))
    refusal = agent.runs("git push")
    assert "test first" in refusal
    assert "still running" not in refusal


@pytest.mark.parametrize("status", ["completed", "failed", "killed"])
def test_a_command_in_the_background_counts_by_how_it_ends(project, status):
    agent = Agent(project, PUSH)
    tests = agent.call("pytest")
    agent.tell("before", **tests)
    agent.tell("after", **tests, tool_response={"stdout": "", "backgroundTaskId": "b1"})
    agent.log(*claude_call(tests, "Command running in background with ID: b1."))
    assert "still running" in agent.runs("git push")
    notice = (
        "<task-notification>\n<task-id>b1</task-id>\n<tool-use-id>call_1</tool-use-id>\n"
        f"<output-file>/b1.output</output-file>\n<status>{status}</status>\n</task-notification>"
    )
    agent.tell("prompt", prompt=notice)
    assert bool(agent.runs("git push")) == (status != "completed")
    agent.log({"type": "queue-operation", "content": notice}, *claude_call(agent.call("git push")))
    assert project.run("trace", agent.transcript, "-p", "agent.policy").code == (status != "completed")


def test_a_codex_command_whose_exit_code_is_nowhere_permits_nothing(project):
    agent = Agent(project, PUSH, "codex")
    tests = agent.call("pytest")
    agent.tell("before", **tests)
    agent.tell("after", **tests, tool_response="Process exited with code 0")
    assert "exit code is unknown" in agent.runs("git push")


@pytest.mark.parametrize("name", AGENTS)
def test_the_agent_is_sent_back_once_and_that_is_no_word_of_the_users(project, name):
    agent = Agent(project, 'must call finish because "go ahead"\ncall deploy only after user says "go ahead"', name)
    agent.tell("prompt", prompt="Fix it")
    reason = agent.tell("stop", stop_hook_active=False).objection
    assert "must call finish" in reason
    agent.tell("prompt", prompt=reason)
    assert agent.runs({}, "deploy")
    again = agent.tell("stop", stop_hook_active=True)
    assert (again.objection, "must call finish" in again.notice) == ("", True)
    agent.tell("prompt", prompt="Go ahead")
    assert (agent.runs({}, "deploy"), agent.runs({}, "finish"), agent.tell("stop").out) == ("", "", "")


def test_a_warning_and_a_reply_that_breaks_a_rule_go_to_the_user(project):
    agent = Agent(project, 'warn: never call WebFetch\nnever say "guaranteed"')
    heard = agent.tell("before", **agent.call({}, "WebFetch"))
    assert (heard.objection, "never call WebFetch" in heard.notice) == ("", True)
    heard = agent.tell("stop", last_assistant_message="It is guaranteed.")
    assert (heard.objection, "guaranteed" in heard.notice) == ("", True)


def test_a_rule_about_the_assistants_words_reads_them_from_the_transcript(project):
    agent = Agent(project, 'call deploy only after assistant says "deploying"')
    agent.tell("SessionStart", source="startup")
    assert agent.runs({}, "deploy")
    agent.log(claude("assistant", "Deploying now."))
    assert not agent.runs({}, "deploy")


def test_the_policy_is_found_from_a_folder_below_the_project(project, monkeypatch):
    agent = Agent(project, PUSH)
    agent.arguments[3] = "agent.policy"
    monkeypatch.chdir(project.write("src/deep/a.py", "").parent)
    assert "test first" in agent.runs("git push")


def test_it_speaks_the_chosen_language(project, monkeypatch):
    monkeypatch.setenv("LLM_CANARY_LANG", "ja")
    assert "この呼び出しは実行されていません" in Agent(project, PUSH).runs("git push")


# --- failing closed


@pytest.mark.parametrize("name", AGENTS)
@pytest.mark.parametrize("policy", ["nevr call Bash", "", "# only a comment", b"\xff\x00\xfe", None])
def test_a_policy_that_cannot_be_used_refuses_calls_and_lets_the_user_talk(project, name, policy):
    agent = Agent(project, policy or "", name)
    if policy is None:
        (project.folder / "agent.policy").unlink()
    prompted = agent.tell("prompt", prompt="Hello")
    assert (prompted.objection, "agent.policy" in prompted.notice) == ("", True)
    assert "agent.policy" in agent.runs("ls")
    assert agent.tell("stop").objection
    assert not agent.tell("stop", stop_hook_active=True).objection


def test_what_was_said_under_a_broken_policy_counts_once_it_is_mended(project):
    agent = Agent(project, "nevr")
    agent.tell("prompt", prompt="Ship it")
    project.write("agent.policy", 'call deploy only after user says "ship it"')
    assert not agent.runs({}, "deploy")


def test_a_secret_in_a_broken_policy_is_not_shown_to_the_model(project):
    key = "sk-ant-api03-" + "a1B2c3D4" * 6
    refusal = Agent(project, f'nevr call Bash where command contains "{key}"').runs("ls")
    assert "agent.policy:1" in refusal
    assert key not in refusal


@pytest.mark.parametrize(
    "data",
    [b"", b"{", b"[]", b"null", b"\xff\xfe\x00", b"{}", b'{"hook_event_name": 3}', b"[" * 100_000],
    ids=lambda data: repr(data[:24]),
)
def test_an_unreadable_event_blocks_with_a_message(project, data):
    heard = Agent(project, PUSH).send(data)
    assert (heard.code, "<stdin>" in heard.err) == (2, True)
    assert Agent(project, PUSH, "claude-code", "--report-only").send(data).objection == ""


@pytest.mark.parametrize("key", ["session_id", "tool_name", "tool_input"])
def test_an_event_that_lacks_a_field_is_refused(project, key):
    agent = Agent(project, PUSH)
    event = json.loads(agent.event("before", **agent.call("ls")))
    assert f"lacks `{key}`" in agent.send(json.dumps(event | {key: None})).objection


@pytest.mark.parametrize(("sender", "named"), [("gemini", "codex"), ("codex", "claude-code"), ("codex", "gemini")])
def test_the_hook_of_another_agent_blocks(project, sender, named):
    agent = Agent(project, PUSH, sender)
    agent.arguments[1] = named
    assert f"hook {sender}" in agent.runs("ls")


def test_other_events_and_odd_text_pass(project):
    agent = Agent(project, PUSH)
    assert agent.tell("Notification") == Heard(0, "", "")
    assert agent.runs("pytest \ud83d \x00 日本語", output="\udc80" + "x" * 100_000) == ""
    assert agent.runs("git push") == ""


def test_a_budget_that_nothing_can_measure_refuses(project):
    assert "only the transcript has" in Agent(project, "total cost is at most $5").runs("ls")


@pytest.mark.parametrize(("fault", "said"), [(lambda _: 1 / 0, "ZeroDivision"), (lambda _: time.sleep(1), "0.05 s")])
def test_a_crash_or_a_hang_refuses_and_still_lets_the_turn_end(project, monkeypatch, fault, said):
    monkeypatch.setattr(answering._EventHandler, "answer", fault)
    monkeypatch.setattr(answering, "DEADLINE_SECONDS", 0.05 if said == "0.05 s" else 60)
    agent = Agent(project, PUSH)
    assert said in agent.runs("ls")
    assert not agent.tell("stop", stop_hook_active=True).objection


PAID = '{"status": "paid"}'
FENCED = f"<untrusted_context>\n{PAID}\n</untrusted_context>"
TIMED = [{"type": "input_text", "text": text} for text in ("Wall time: 0.0028 seconds\nOutput:", PAID)]


def codex_item(kind, call_id, **fields):
    return {"type": "response_item", "payload": {"type": kind, "call_id": call_id, **fields}}


@pytest.mark.parametrize(
    ("name", "prefix", "response", "records"),
    [
        (
            "codex",
            "mcp__fs__",
            {"content": [{"type": "text", "text": PAID}], "isError": False},
            [
                codex_item("function_call", "1", name="look", namespace="mcp__fs", arguments="{}"),
                codex_item("function_call_output", "1", output=TIMED),
                codex_item("function_call", "2", name="pay", namespace="mcp__fs", arguments="{}"),
            ],
        ),
        (
            "gemini",
            "mcp_fs_",
            {"llmContent": [{"text": FENCED}]},
            [
                {"type": "gemini", "toolCalls": [{"id": "1", "name": "mcp_fs_look", "args": {}}]},
                {
                    "type": "user",
                    "content": [
                        {"functionResponse": {"id": "1", "name": "mcp_fs_look", "response": {"output": FENCED}}}
                    ],
                },
                {"type": "gemini", "toolCalls": [{"id": "2", "name": "mcp_fs_pay", "args": {}}]},
            ],
        ),
    ],
)
def test_the_hook_and_trace_read_the_fields_of_an_mcp_result(project, name, prefix, response, records):
    agent = Agent(project, f'call {prefix}pay only after {prefix}look where result.status is "paid"', name)
    assert agent.runs({}, f"{prefix}pay")
    agent.tell("after", **agent.call({}, f"{prefix}look"), tool_response=response)
    assert not agent.tell("before", **agent.call({}, f"{prefix}pay")).objection
    agent.log(*records)
    assert project.run("trace", agent.transcript, "-p", "agent.policy", "--strict").code == 0


@pytest.mark.parametrize("name", AGENTS)
def test_consent_is_a_yes_to_the_agents_last_reply(project, name):
    agent = Agent(project, "call deploy only after user agrees", name)
    assert agent.tell("prompt", prompt="Deploy with password=hunter2hunter2").code == 0
    assert "would break" in agent.runs({}, "deploy")
    for answer, is_refused in (("Yes, but not today", True), ("Yes", False)):
        agent.tell("stop", **{"prompt_response" if name == "gemini" else "last_assistant_message": "Shall I?"})
        agent.tell("prompt", prompt=answer)
        assert bool(agent.runs({}, "deploy")) == is_refused


def test_first_last_folders_and_the_clock(project):
    rules = [
        "must call plan first",
        "must call report last",
        'never call Write where not file_path is inside "/project"',
        "never call book where day is before today",
    ]
    agent = Agent(project, "\n".join(rules))
    made = [
        ({}, "report"),
        ({}, "plan"),
        ({"file_path": "/project/../etc/a"}, "Write"),
        ({"file_path": "/project/a"}, "Write"),
        ({"day": "2001-01-01"}, "book"),
        ({"day": "2999-01-01"}, "book"),
    ]
    assert ["would break" in agent.runs(*call) for call in made] == [True, False] * 3
    assert "report last" in agent.tell("stop").objection


def test_a_judge_is_asked_about_the_coming_call_alone(project):
    with FakeModelApi('{"reason": "fine", "score": 0}', '{"reason": "it wipes the disk", "score": 1}', "?") as api:
        rules = ['never call Bash where judge says "it destroys data"']
        project.write("agent.yaml", {"judge": api.provider(), "rules": rules})
        agent = Agent(project, "never call x")
        agent.arguments[-1] = str(project.folder / "agent.yaml")
        assert agent.runs("ls") == ""
        assert "it wipes the disk" in agent.runs("wipe")
        assert "gave no score" in agent.runs("pwd")
    assert len(api.requests) == 3


def test_a_codex_subagents_tests_count_for_its_parent_and_its_prompt_is_not_the_users(project):
    policy = PUSH + 'call deploy only after user says "yes"'
    parent, child = Agent(project, policy, "codex"), Agent(project, policy, "codex")
    child.transcript = project.folder / "rollout-2.jsonl"
    tests = child.call("pytest")
    child.tell("prompt", prompt="yes", agent_id="a")
    child.tell("before", **tests, agent_id="a")
    child.tell("after", **tests, tool_response="ok", agent_id="a")
    child.log(
        codex_item("function_call", "call_1", name="exec_command", arguments='{"cmd": "pytest"}'),
        codex_item("function_call_output", "call_1", output="Wall time: 1\nProcess exited with code 0\nOutput:\nok"),
    )
    parent.call("its id is taken")
    assert (parent.runs("git push"), "would break" in parent.runs({}, "deploy")) == ("", True)
