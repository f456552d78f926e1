"""Each protocol's stream, as its vendor's SDK or source defines the events."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from canary.diagnostics import UnavailableError
from tests.fake_apis import FakeServer, Response
from tests.providers.helpers import ask, failure, provider
from tests.providers.test_http import EVENTS, answered

LINES = {"content-type": "application/x-ndjson"}


def sse(*events, headers=EVENTS):
    written = (event if isinstance(event, str) else f"data: {json.dumps(event)}" for event in events)
    return Response(body="".join(f"{event}\n\n" for event in written), headers=headers)


def lines(*events, headers=LINES):
    return Response(body="".join(f"{json.dumps(event)}\n" for event in events), headers=headers)


def chunk(reason=None, **delta):
    return {"id": "c1", "choices": [{"delta": delta, "finish_reason": reason}]}


def typed(kind, **fields):
    return {"type": kind, **fields}


DONE = "data: [DONE]"
# For each protocol: its framing, the path to its text, the events up to the last, and the last.
PROTOCOLS = {
    "chat": (
        sse,
        "choices.0.delta.content",
        [chunk(reasoning_content="Hm"), chunk(content="30 "), chunk(content="days")],
        [chunk("stop"), DONE],
    ),
    "responses": (
        sse,
        "delta",
        [
            typed("response.created", response={"object": "response", "status": "in_progress", "error": None}),
            typed("response.reasoning_summary_text.delta", delta="Hm"),
            typed("response.function_call_arguments.delta", delta="{}"),
            typed("response.output_text.delta", delta="30 days"),
            typed("response.output_text.done", text="30 days"),
        ],
        [typed("response.completed", response={"object": "response", "status": "completed"})],
    ),
    "anthropic": (
        sse,
        "delta.text",
        [
            typed("message_start", message={"stop_reason": None, "content": []}),
            typed("content_block_delta", delta=typed("thinking_delta", thinking="Hm")),
            typed("content_block_stop"),
            typed("ping"),
            typed("content_block_delta", delta=typed("text_delta", text="30 days")),
            typed("content_block_stop"),
        ],
        [typed("message_delta", delta={"stop_reason": "end_turn"}), typed("message_stop")],
    ),
    "dify": (
        sse,
        "answer",
        [
            "event: ping",
            {"event": "node_finished", "data": {"status": "failed", "error": "retried"}},
            {"event": "agent_thought", "thought": "30 days"},
            {"event": "agent_message", "answer": "30 days"},
        ],
        [{"event": "message_end"}, {"event": "tts_message_end", "audio": ""}],
    ),
    "ollama": (
        lines,
        "message.content",
        [{"message": {"content": "", "thinking": "Hm"}, "done": False}, {"message": {"content": "30"}, "done": False}],
        [{"message": {"content": " days"}, "done": True, "done_reason": "stop"}],
    ),
    "ai sdk": (
        sse,
        "delta",
        [
            typed("start"),
            typed("reasoning-delta", delta="Hm"),
            typed("tool-output-error", errorText="no such order"),
            typed("finish-step"),
            typed("text-delta", delta="30 days"),
            typed("text-end"),
        ],
        [typed("finish", finishReason="stop"), DONE],
    ),
    "ag-ui": (
        sse,
        "delta",
        [
            typed("RUN_STARTED"),
            typed("REASONING_MESSAGE_CONTENT", delta="Hm"),
            typed("TOOL_CALL_ARGS", delta="{}"),
            typed("STATE_DELTA", delta=[{"op": "add"}]),
            typed("TEXT_MESSAGE_CONTENT", delta="30 days"),
            typed("TEXT_MESSAGE_END"),
        ],
        [typed("RUN_FINISHED")],
    ),
}


@pytest.mark.parametrize("name", PROTOCOLS)
@pytest.mark.parametrize("with_path", [True, False])
def test_a_stream_is_whole_only_with_its_last_event(name, with_path):
    frame, path, events, last = PROTOCOLS[name]
    options = {"response_path": path if with_path else None}
    reply = answered(frame(*events, *last), **options)
    assert (reply.text, reply.ending.kind) == ("30 days", "whole")
    assert reply.reasoning == ("" if name == "dify" else "Hm")
    assert answered(frame(*events), **options).ending.kind == "cut off"


@pytest.mark.parametrize(
    ("name", "last", "kind", "says"),
    [
        ("chat", [chunk("length"), DONE], "cut off", "length"),
        ("chat", [chunk("content_filter"), DONE], "refused", "content_filter"),
        ("chat", [chunk("tool_calls"), DONE], "wants tools", "tool_calls"),
        ("chat", [chunk(refusal="No."), chunk("stop")], "refused", "No."),
        ("chat", [{"error": {"code": 502, "message": "gone"}}, DONE], "failed", "gone"),
        ("chat", [DONE, "event: error\ndata: late"], "failed", "late"),
        ("responses", [DONE], "cut off", "last event"),
        ("responses", [typed("response.failed", response={"error": {"message": "busy"}})], "failed", "busy"),
        (
            "responses",
            [typed("response.incomplete", response={"incomplete_details": {"reason": "max_output_tokens"}})],
            "cut off",
            "length",
        ),
        ("anthropic", [typed("error", error=typed("overloaded_error", message="busy"))], "failed", "busy"),
        ("anthropic", [typed("message_delta", delta={"stop_reason": "refusal"})], "refused", "refusal"),
        ("dify", [{"event": "error", "status": 400, "message": "busy"}], "failed", "busy"),
        ("dify", [{"event": "workflow_finished", "data": {"status": "failed", "error": "busy"}}], "failed", "busy"),
        ("dify", [{"event": "workflow_finished", "data": {"status": "stopped"}}], "cut off", "stopped"),
        ("ollama", [{"done": True, "done_reason": "length"}], "cut off", "length"),
        ("ollama", [{"error": "out of memory"}], "failed", "out of memory"),
        ("ai sdk", [typed("error", errorText="busy"), typed("finish"), DONE], "failed", "busy"),
        ("ai sdk", [typed("abort"), DONE], "cut off", "abort"),
        ("ai sdk", [typed("finish", finishReason="content-filter")], "refused", "content-filter"),
        ("ag-ui", [typed("RUN_ERROR", message="busy")], "failed", "busy"),
        ("ag-ui", [typed("RUN_FINISHED", outcome=typed("cancelled"))], "cut off", "cancelled"),
    ],
)
def test_how_a_stream_breaks_off(name, last, kind, says):
    frame, path, events, _ = PROTOCOLS[name]
    ending = answered(frame(*events, *last), response_path=path).ending
    assert ending.kind == kind and says in ending.explain("it")[0]


SNAPSHOT = [{"role": role, "content": text} for role, text in [("assistant", "a"), ("user", "b"), ("assistant", "No")]]


@pytest.mark.parametrize(
    ("answer", "path"),
    [
        (sse(*PROTOCOLS["dify"][2], {"event": "message_replace", "answer": "No"}, {"event": "message_end"}), "answer"),
        (sse(*PROTOCOLS["ag-ui"][2], typed("MESSAGES_SNAPSHOT", messages=SNAPSHOT), typed("RUN_FINISHED")), "delta"),
        (sse(typed("status", t="Looking"), typed("token", t="N"), typed("token", t="o"), typed("done", t="No")), "t"),
        (sse(chunk("tool_calls"), chunk(content="No"), DONE), None),
        (sse("event: thinking\ndata: Hm", "data: No", "event: end\ndata: [END]"), None),
        (sse("data: N", "event: done\ndata: o"), None),
        (sse('data: "\\u004e"', 'data: "o"'), None),
        (sse({"t": "No"}, headers={"content-type": "text/plain"}), "t"),
        (lines({"t": "N"}, {"t": "o"}, headers={"content-type": "application/json"}), "t"),
        (Response(body='\ufeffdata:{"t": "N"}\r\r: hi\rdata: {"t":\rdata: "o"}', headers=EVENTS), "t"),
        (Response(body='f:{}\ng:"Hm"\n0:"N"\n0:"o"\nd:{"finishReason":"stop"}\n'), None),
        (Response(body='{"t": "No"}', headers=EVENTS), "t"),
    ],
)
def test_what_is_left_of_a_stream(answer, path):
    reply = answered(answer, response_path=path)
    assert (reply.text, reply.ending.kind) == ("No", "whole")


@pytest.mark.parametrize(
    ("answer", "path", "kind"),
    [
        (Response(body="data: Let me\n\ndata: che", headers=EVENTS), None, "cut off"),
        (Response(body='data: {"t": "a"}\n\ndata: {"t": "b', headers=EVENTS), "t", "cut off"),
        (Response(body='{"t": "a"}\n{"t": "b'), "t", "cut off"),
        (Response(body='0:"Let me"\n3:"busy"\n'), None, "failed"),
        (sse("data: Let me", "data: [ERROR] busy"), None, "failed"),
        ({"t": "Sorry", "error": "upstream timeout"}, "t", "failed"),
        ({"t": "Sorry", "status": "error"}, "t", "failed"),
        ({"t": "Sorry", "code": 401, "msg": "sign in"}, "t", "failed"),
        ({"data": {"status": "failed", "outputs": {"t": "Sorry"}}}, "data.outputs.t", "failed"),
        ({"choices": [{"message": {"content": "Half"}, "finish_reason": "length"}]}, None, "cut off"),
        ({"choices": [{"text": "Half", "finish_reason": "length"}]}, "choices.0.text", "cut off"),
        ({"content": [], "stop_reason": "refusal"}, "content.0.text", "refused"),
        ({"candidates": [{"finishReason": "SAFETY"}]}, "candidates.0.content.parts.0.text", "refused"),
        ({"object": "response", "status": "in_progress", "output_text": "Half"}, "output_text", "cut off"),
        (Response(400, {"error": {"code": "content_filter"}}), "t", "refused"),
        ({"t": "Yes", "finish_reason": "answered"}, "t", "unconfirmed"),
        ({"t": "Yes", "error": {"code": 0, "message": ""}, "errors": [], "code": 500, "done": False}, "t", "whole"),
        ({"t": "It failed", "order": {"status": "failed"}}, "t", "whole"),
        ({"error": {"message": "not found"}}, "error.message", "whole"),
    ],
)
def test_what_stands_beside_the_text(answer, path, kind):
    assert answered(answer, response_path=path).ending.kind == kind


def test_a_5xx_under_a_200_is_retried_unless_the_stream_has_begun():
    busy = {"error": {"code": 503, "message": "busy"}}
    with FakeServer(busy, sse(busy), sse({"t": "a"}, busy)) as bot:
        assert ask(provider("http", {"url": bot.url, "response_path": "t", "retries": 5})).ending.kind == "failed"
    assert len(bot.requests) == 3


@pytest.mark.parametrize(
    "body", ["1:[x] pack\n2:[ ] send", '{"task": "a", "done": false}\n{"task": "b", "done": false}']
)
def test_a_reply_that_only_resembles_a_stream_is_left_alone(body):
    reply = answered(body)
    assert (reply.text, reply.ending.kind) == (body, "whole")


def test_a_path_into_reasoning_is_an_error():
    answer = {"output": [{"content": [{"type": "reasoning_text", "text": "Hm"}]}]}
    assert "reasoning" in answered(answer, failure, response_path="output.0.content.0.text")


def test_events_of_no_known_protocol_need_a_path():
    assert "set `response_path`" in answered(sse({"t": "a"}), failure)


def test_a_streams_own_usage_counts_each_call_once():
    def call(name, *counts):
        start = typed("message_start", message={"id": name, "usage": {"input_tokens": 100, "output_tokens": 1}})
        text = typed("content_block_delta", delta={"text": "a"})
        return start, text, *(typed("message_delta", usage={"output_tokens": n}) for n in counts), typed("message_stop")

    reply = answered(sse(*call("m1", 5, 7), *call("m2", 3)))
    assert (reply.input_tokens, reply.output_tokens, reply.tokens_estimated, reply.cost_usd) == (200, 10, False, None)
    usage = {"prompt_tokens": 9, "completion_tokens": 2, "total_price": "0.002", "currency": "USD"}
    assert answered({"answer": "a", "metadata": {"usage": usage}}, response_path="answer").cost_usd == 0.002


@pytest.mark.parametrize(
    ("content_type", "body", "text"),
    [
        ("text/plain; charset=Shift_JIS", "返品①".encode("cp932"), "返品①"),
        ('text/plain; charset="Windows-31J"', "髙".encode("cp932"), "髙"),
        ("text/plain; charset=cp932", "髙".encode("cp932"), "髙"),
        ("text/plain; charset=utf8mb4", "髙".encode(), "髙"),
        ("text/plain; charset=rot13", b"abc", "abc"),
        ("text/plain; charset=EUC-JP", b"\xad\xa1", "①"),
        ("text/plain; charset=gb2312", "镕€".encode("gb18030"), "镕€"),
        ("text/plain; charset=ISO-8859-1", b"\x80 5", "€ 5"),
        ("text/plain; charset=ISO-8859-1", "返品".encode("utf-16"), "返品"),
        ("text/event-stream;charset=ISO-8859-1", "data: 返品\n\n".encode(), "返品"),
    ],
)
def test_a_charset_means_what_it_does_to_a_browser(content_type, body, text):
    assert answered(Response(body=body, headers={"content-type": content_type})).text == text


@pytest.fixture(scope="module")
def bot():
    with FakeServer("") as server:
        yield server


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from(list(PROTOCOLS)), st.floats(0, 1))
def test_a_stream_cut_anywhere_is_never_a_whole_wrong_reply(bot, name, share):
    frame, path, events, last = PROTOCOLS[name]
    whole = frame(*events, *last)
    bot.answers = [Response(body=whole.body[: int(len(whole.body) * share)], headers=whole.headers)]
    try:
        reply = ask(provider("http", {"url": bot.url, "response_path": path}))
    except UnavailableError:
        return
    assert reply.text == "30 days" or not reply.ending.is_whole
