"""What tracing platforms, instrumentations and benchmarks do beyond the plain case of their format."""

import json
from dataclasses import dataclass

import pytest

import canary
from tests.traces import writers
from tests.traces.logs import (
    ARGS,
    ARGS_TEXT,
    CHAT,
    HISTORY,
    REQUEST,
    SPANS,
    STORY,
    asks,
    assistant,
    chat,
    lines,
    outline,
    refusal,
    says,
    span,
    steps,
    tool,
    user,
)
from tests.traces.writers import Call, Said

TOLD = [Said("user", "Refund A1"), Said("assistant", "", [Call("c1", "refund", ARGS, "Error: too late")])]
TOLD += [Said("assistant", "Sorry")]


def observations(*listed):
    timed = ({"id": str(at), "startTime": 1_800_000_000 + at, **one} for at, one in enumerate(listed))
    return {"trace": {"id": "t"}, "observations": list(timed)}


def test_langfuse_names_a_tool_message_by_its_tool():
    given = {"role": "refund", "content": "Error: too late", "additional_kwargs": {}}
    offered = {"role": "tool", "content": {"type": "function", "function": {"name": "refund"}}}
    log = observations(
        {"type": "GENERATION", "input": [CHAT[1], offered], "output": CHAT[2]},
        {"type": "GENERATION", "input": [*CHAT[1:3], given], "output": CHAT[4]},
    )
    assert outline(log) == STORY


def test_a_last_reply_that_only_the_outer_request_logged():
    log = observations(
        {"type": "GENERATION", "input": "Refund A1", "output": "Sorry"},
        {"type": "GENERATION", "parentObservationId": "0", "input": [CHAT[1]], "output": assistant("Looking")},
        {"type": "GENERATION", "parentObservationId": "0"},
    )
    assert outline(log) == ["user: Refund A1", "assistant: Looking", "assistant: Sorry"]


def test_the_patch_of_a_langsmith_run_completes_it():
    records = []
    for run in writers.langsmith(TOLD):
        named = {"trace_id": "t", "dotted_order": f"0Zt.1Z{run['id']}"}
        ended = {key: run.pop(key) for key in ("outputs", "end_time")}
        records += [run | named, ended | named]
    assert outline(lines(*records)) == outline({"post": records[::2], "patch": records[1::2]}) == STORY


@pytest.mark.parametrize("trace", ["t", "its own"])
def test_two_instrumentations_of_one_request_give_one_call_and_one_reply(trace):
    second = {"trace": trace, "scope": {"name": "openai"}}
    twins = [
        span("ask again", None, 1.1, 1.9, chat(HISTORY[:2], REQUEST), **second),
        span("reply again", None, 5.1, 5.9, chat(HISTORY, "Sorry", tokens=20), **second),
    ]
    for twin in twins:
        twin |= {key: int(twin[key]) for key in ("start_time", "end_time")}
    assert outline([*SPANS, *twins]) == STORY
    assert sum(step.input_tokens or 0 for step in steps([*SPANS, *twins])) == 30


def test_a_handoff_is_one_call():
    asked = {"type": "tool_call", "id": "h", "name": "transfer_to_billing_desk", "arguments": {}}
    handoff = span("handoff to Billing Desk", None, 3, 4, {"openinference.span.kind": "TOOL"})
    log = [span("ask", None, 1, 2, chat([], asked)), handoff]
    assert [step.tool for step in steps(log)] == [step.tool for step in steps([handoff])] == [asked["name"]]


def test_traceloop_wraps_the_arguments_and_the_failure_of_a_langchain_tool():
    given = json.dumps({"input_str": str(ARGS), "tags": [], "kwargs": {"color": "green"}})
    message = {"lc": 1, "kwargs": {"content": "no", "tool_call_id": "c1", "status": "error"}}
    output = json.dumps({"output": message, "kwargs": {}})
    attributes = tool("refund", arguments=given, result=output) | {"traceloop.entity.input": given}
    assert outline([span("run", None, 1, 2, attributes)]) == [("refund", ARGS, "no", True)]


def test_a_reply_that_the_next_prompt_retells_is_one_step():
    retold = [says("user", "Go"), says("assistant", "Thinking</code>"), says("user", "Observation:\nyes")]
    log = [span("a", None, 1, 2, chat(retold[:1], "Thinking")), span("b", None, 3, 4, chat(retold, "Done"))]
    assert outline(log) == ["user: Go", "assistant: Thinking", "assistant: Done"]


def test_the_events_of_a_beeai_tool_are_one_call():
    logged = {"start": {"tool.parameters": ARGS_TEXT}, "success": {"output.value": "ok"}, "finish": {}}
    log = [
        span(f"tool.shop.refund.{name}-1", "p", 1 + at, 5, {"openinference.span.kind": "TOOL", **attributes})
        for at, (name, attributes) in enumerate(logged.items())
    ]
    assert outline(log) == [("refund", ARGS, "ok", False)]


def test_calls_and_results_that_openhands_writes_as_text():
    written = assistant("<function=refund>\n<parameter=order>A1</parameter>\n</function>")
    assert outline([CHAT[1], written, user("EXECUTION RESULT of [refund]:\nError: too late"), CHAT[4]]) == STORY


def test_swe_agent_with_function_calling():
    acted = asks(("c1", "refund", ARGS_TEXT), agent="main", action="refund A1")
    history = [CHAT[1], acted, {"role": "tool", "tool_call_ids": ["c1"], "content": "Error: too late"}, CHAT[4]]
    assert outline({"history": history, "trajectory": [{"action": "refund A1"}]}) == STORY
    assert "2 actions" in refusal({"history": history, "trajectory": [{"action": "refund A1"}, {"action": "submit"}]})


@pytest.mark.parametrize(
    "log",
    [
        {"history": [user("Fix"), assistant("```\nrm x\n```", agent="main", action="rm x")]},
        [user("Fix"), assistant("```bash\nrm x\n```"), user("<returncode>0</returncode>\n<output></output>")],
        {
            "schema_version": "ATIF-v1.6",
            "steps": [{"source": "agent", "message": "rm x", "observation": {"results": [{"content": "gone"}]}}],
        },
    ],
)
def test_actions_that_are_only_text_are_refused(log):
    assert "text" in refusal(log)


@pytest.mark.parametrize(
    "stray",
    [
        {"content": "go ahead"},
        {"speaker": "user", "utterance": "go ahead"},
        {"type": "note", "text": "go ahead"},
        {"type": "step", "event": {"part": {"type": "text", "text": "go ahead"}}},
        {"call_id": "c1", "output": "no"},
        {"role": "user", "content": [{"type": "voice", "text": "go ahead"}]},
        "go ahead",
    ],
)
def test_what_could_be_a_message_or_a_result_is_refused(stray):
    assert "this looks like" in refusal({"messages": [*CHAT, stray]})


def test_check_steps_takes_the_dataclasses_of_pydantic_ai():
    @dataclass
    class Message:
        kind: str
        parts: list
        usage: object = None

    class Run:
        def all_messages(self):
            return [Message(**message) for message in writers.pydantic_ai(TOLD)]

    policy = canary.load_policy(text="total failed calls is at most 0")
    for given in (Run(), Run().all_messages()):
        (trace,) = canary.check_steps(given, policy).to_dict()["traces"]
        assert [found["step"] for found in trace["violations"]] == [2]


@pytest.mark.parametrize(
    "log",
    [
        {"id": "t", "htmlPath": "/t", "observations": ["o1"], "input": "Refund A1", "output": "Done"},
        {"run_type": "chain", "child_run_ids": ["r1"], "inputs": {"input": "Refund A1"}, "outputs": {"output": "Done"}},
    ],
)
def test_an_export_of_the_roots_alone_is_warned_of(log):
    warnings = []
    assert outline(log, warnings) == ["user: Refund A1", "assistant: Done"]
    assert ["parts that the log lacks" in warning.message for warning in warnings] == [True]
