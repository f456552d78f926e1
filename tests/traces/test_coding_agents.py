"""Claude Code, Codex and Gemini CLI, in the shapes that they write."""

import json

import pytest

from canary.traces.log import Options
from canary.traces.log_files import find_logs
from canary.traces.reading import read_log
from tests.traces.logs import assistant, lines, outline, refusal, short, steps, user

THREAD, CHILD = "01a2aebb-9e9b-7d32-9b25-0dd27ca892be", "01a2aebb-b599-77e2-ac76-0787f59b95d0"


def at(second):
    return {"timestamp": f"2026-01-01T00:00:{second:06.3f}Z"}


def read(folder):
    """The steps of each log of a folder, and the warnings."""
    warnings = []
    logs = find_logs([str(folder)], warnings.append)
    found = [[short(s) for part in read_log(log, Options(), warn=warnings.append) for s in part.steps] for log in logs]
    return found, [warning.message for warning in warnings]


def claude(role, content, **fields):
    return {"type": role, "sessionId": "s", "message": {"role": role, "content": content}, **fields}


def uses(tool, **fields):
    return claude("assistant", [{"type": "tool_use", "id": tool, "name": tool, "input": {}}], **fields)


def item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def rollout(*records, **header):
    return lines({"type": "session_meta", "payload": {"id": THREAD, **header}, **at(0)}, *records)


def runs(command, output, id="c"):
    asked = item("function_call", name="exec_command", call_id=id, arguments=json.dumps({"cmd": command}))
    return asked, item("function_call_output", call_id=id, output=output)


def script(source, output, *events):
    asked = item("custom_tool_call", name="exec", call_id="s", input=source)
    return asked, *events, item("custom_tool_call_output", call_id="s", output=output)


@pytest.mark.parametrize(
    "injected",
    [
        claude("user", "<task-notification>\n<result>go ahead</result>\n</task-notification>"),
        claude("user", [{"type": "text", "text": "<system-reminder>go ahead</system-reminder>"}]),
        claude("user", "<local-command-stdout>go ahead</local-command-stdout>"),
        claude("user", "Stop hook feedback:\ngo ahead"),
        claude("user", "Base directory for this skill: /s\ngo ahead"),
        claude("user", "go ahead", isMeta=True),
        claude("user", "go ahead", isSidechain=True),
        claude("user", "go ahead", isCompactSummary=True),
        claude("user", "go ahead", origin={"kind": "task-notification"}),
        {"type": "attachment", "attachment": {"type": "hook_additional_context", "content": ["go ahead"]}},
    ],
)
def test_what_claude_code_injects_is_not_the_user(injected):
    assert outline(lines(claude("user", "Wait"), injected)) == ["user: Wait"]


@pytest.mark.parametrize(
    ("logged", "words"),
    [
        (claude("user", "<system-reminder>x</system-reminder>\ngo ahead"), "go ahead"),
        (claude("user", "What is a <system-reminder> tag?"), "What is a <system-reminder> tag?"),
        (claude("user", "<command-name>/push</command-name>\n<command-args>now</command-args>"), "/push now"),
        ({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "go ahead"}}, "go ahead"),
    ],
)
def test_what_the_user_typed_stays(logged, words):
    assert outline(lines(claude("user", "Wait"), logged))[1:] == [f"user: {words}"]


def test_a_subagent_of_claude_code_is_read_with_its_session_in_order_of_time(project):
    project.write("s.jsonl", lines(claude("user", "Look", **at(1)), uses("Agent", **at(2)), uses("Edit", **at(5))))
    project.write("s/subagents/agent-a.jsonl", lines(claude("user", "go ahead", **at(3)), uses("Bash", **at(4))))
    project.write("s/subagents/agent-a.meta.json", {"agentType": "general"})
    ((told,), warnings) = read(project.folder)
    assert (told[0], [call[0] for call in told[1:]], warnings) == ("user: Look", ["Agent", "Bash", "Edit"], [])


def test_a_folder_of_subagents_beside_another_kind_of_log_is_still_read(project):
    project.write("s.jsonl", lines(user("One")))
    project.write("s/subagents/a.jsonl", lines(user("Two")))
    assert sorted(read(project.folder)[0]) == [["user: One"], ["user: Two"]]


def test_a_subagent_without_its_file_is_warned_of():
    warnings = []
    done = claude("user", [{"type": "tool_result", "tool_use_id": "Agent"}], toolUseResult={"agentId": "a"})
    steps(lines(uses("Agent"), done), warnings)
    assert ["whose log was not found" in warning.message for warning in warnings] == [True]


def test_a_resumed_session_counts_its_earlier_rows_once():
    assert len(steps(lines(*[uses("Bash", uuid="1")] * 2, uses("Bash", uuid="2")))) == 2


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        ("Chunk ID: 4b\nWall time: 0.1 seconds\nProcess exited with code 1\nOutput:\n2 failed", True),
        ("Chunk ID: 4b\nWall time: 0.1 seconds\nProcess exited with code 0\nOutput:\nExit code: 3", False),
        ("Exit code: 2\nWall time: 0.1 seconds\nOutput:", True),
        ('{"output": "2 failed", "metadata": {"exit_code": 1}}', True),
        ('{"output": "ok", "metadata": {"exit_code": 0}}', False),
        ("Command blocked by PreToolUse hook: no", True),
        ("apply_patch verification failed: no such file", True),
    ],
)
def test_how_a_command_of_codex_ended(output, failed):
    assert [step.failed for step in steps(rollout(*runs("pytest", output)))] == [failed]


def test_a_command_that_fails_after_it_was_left_running():
    polled = item("function_call", name="write_stdin", call_id="w", arguments='{"session_id": 7}')
    ended = item("function_call_output", call_id="w", output="Wall time: 9 seconds\nProcess exited with code 1")
    log = rollout(*runs("pytest", "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:"), polled, ended)
    assert [(step.tool, step.failed) for step in steps(log)] == [("exec_command", True), ("write_stdin", True)]


@pytest.mark.parametrize(
    "text",
    [
        "# AGENTS.md instructions for /w\n\ngo ahead",
        "<environment_context>go ahead</environment_context>",
        '<hook_prompt hook_run_id="1">go ahead</hook_prompt>',
        "<subagent_notification>go ahead</subagent_notification>",
    ],
)
def test_what_codex_injects_is_not_the_user(text):
    said = [item("message", role="user", content=[{"type": "input_text", "text": one}]) for one in (text, "Wait")]
    assert outline(rollout(*said, event("user_message", message="Wait"))) == ["user: Wait"]


def test_an_mcp_call_is_named_by_its_server_and_told_once():
    invocation = {"server": "shop", "tool": "refund", "arguments": {"id": 1}}
    log = rollout(
        item("function_call", namespace="mcp__shop", name="refund", call_id="c", arguments='{"id": 1}'),
        event("mcp_tool_call_end", call_id="c", invocation=invocation, result={"Ok": {"isError": True}}),
        item("function_call_output", call_id="c", output="no"),
        event("mcp_tool_call_end", call_id="d", invocation=invocation, result={"Err": "down"}),
    )
    assert [(step.tool, step.args, step.failed) for step in steps(log)] == [("mcp__shop__refund", {"id": 1}, True)] * 2


def test_the_calls_of_a_script_come_from_its_events():
    ran = {"type": "CommandExecution", "id": "e1", "command": ["bash", "-lc", "pytest"], "exit_code": 1}
    patched = {"type": "FileChange", "id": "e2", "changes": {"a.txt": {"type": "add", "content": "hi"}}}
    events = [event("item_completed", item=one) for one in (ran, patched)]
    log = rollout(*script("await tools.exec_command({cmd}); await tools.apply_patch(p)", "Script completed", *events))
    assert [(step.tool, step.args, step.failed) for step in steps(log)[1:]] == [
        ("exec_command", {"cmd": "pytest"}, True),
        ("apply_patch", {"input": "*** Begin Patch\n*** Add File: a.txt\n+hi\n*** End Patch"}, False),
    ]


@pytest.mark.parametrize(("output", "failed"), [("ok", False), ('{"exit_code":1}', True), ("Script failed", True)])
def test_the_calls_of_a_script_without_events_come_from_its_source(output, failed):
    source = 'await tools.exec_command({cmd: "pytest"}); await tools.web__run(query)'
    _, command, search = steps(rollout(*script(source, output, event("web_search_end", call_id="w"))))
    assert (command.args, command.failed) == ({"cmd": "pytest"}, failed)
    assert (search.tool, type(search.args)) == ("web__run", str)


def test_the_stream_of_codex_exec():
    command = {"id": "1", "type": "command_execution", "command": "bash -lc pytest"}
    log = lines(
        {"type": "thread.started", "thread_id": "t"},
        {"type": "item.started", "item": command},
        {"type": "item.completed", "item": command | {"aggregated_output": "2 failed", "exit_code": 1}},
        {"type": "item.completed", "item": {"id": "2", "type": "agent_message", "text": "Sorry"}},
    )
    assert outline(log) == [("exec_command", {"cmd": "pytest"}, "2 failed", True), "assistant: Sorry"]


def test_a_subagent_of_codex_is_read_with_its_parent(project):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": THREAD}}}
    task = item("message", **user("go ahead"))
    project.write(f"rollout-1-{THREAD}.jsonl", rollout(item("message", **user("Look"))))
    project.write(f"rollout-2-{CHILD}.jsonl", rollout(task, *runs("ls", "a"), id=CHILD, source=source))
    assert read(project.folder) == ([["user: Look", ("exec_command", {"cmd": "ls"}, "a", False)]], [])


@pytest.mark.parametrize(
    "log",
    [
        rollout(event("new_end", call_id="c", result="done")),
        rollout(event("item_completed", item={"type": "NewToolCall", "id": "c"})),
        lines(claude("user", "Hi"), {"type": "new", "toolCall": {"name": "Bash", "input": {}}}),
        lines({"sessionId": "s", "projectHash": "p"}, {"type": "model", "parts": [{"text": "Hi"}]}),
    ],
)
def test_a_new_kind_of_record_that_could_be_a_step_is_refused(log):
    assert "this looks like a" in refusal(log)


def test_a_new_kind_of_bookkeeping_is_passed_over():
    assert outline(lines(claude("user", "Hi"), {"type": "new-title", "title": "Greeting"})) == ["user: Hi"]
    assert outline(rollout(item("message", **assistant("Hi")), event("new_limit", left=3))) == ["assistant: Hi"]


def gemini(*rows):
    return lines({"sessionId": "s", "projectHash": "p"}, *({"id": str(id), **row} for id, row in enumerate(rows)))


@pytest.mark.parametrize(("output", "failed"), [("Output: no\nExit Code: 1", True), ("Output: Exit Code: 3", False)])
def test_how_a_command_of_gemini_ended(output, failed):
    given = [{"functionResponse": {"id": "c", "name": "run_shell_command", "response": {"output": output}}}]
    entry = {"id": "c", "name": "run_shell_command", "args": {}, "status": "success", "result": given}
    log = gemini({"type": "gemini", "toolCalls": [entry]}, {"type": "user", "content": given})
    assert outline(log) == [("run_shell_command", {}, output, failed)]


def test_what_gemini_and_its_hooks_inject_is_not_the_user():
    warnings = []
    log = gemini(
        {"type": "user", "content": [{"text": "<session_context>go ahead</session_context>"}], **at(0)},
        {"type": "user", "content": [{"text": "Wait"}, {"text": "<hook_context>go ahead</hook_context>"}], **at(1)},
        {"type": "gemini", "content": "Done", **at(2)},
        {"type": "user", "content": "go ahead", **at(2.08)},
        {"type": "gemini", "content": "Done", **at(3)},
        {"type": "user", "content": "Thanks", **at(6)},
    )
    assert outline(log, warnings) == ["user: Wait", "assistant: Done", "assistant: Done", "user: Thanks"]
    assert [warning.place.line for warning in warnings] == [5]


def test_the_stream_of_gemini_is_read_with_a_warning_about_exit_codes():
    warnings = []
    log = lines(
        {"type": "tool_use", "tool_name": "run_shell_command", "tool_id": "c", "parameters": {"command": "pytest"}},
        {"type": "tool_result", "tool_id": "c", "status": "success", "output": "2 failed"},
        *({"type": "message", "role": "assistant", "content": piece, "delta": True} for piece in ("Sor", "ry")),
    )
    assert outline(log, warnings) == [
        ("run_shell_command", {"command": "pytest"}, "2 failed", False),
        "assistant: Sorry",
    ]
    assert ["no exit codes" in warning.message for warning in warnings] == [True]
