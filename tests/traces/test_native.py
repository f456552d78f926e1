import json

import jsonschema
import pytest

from canary.diagnostics import InputError, Place
from canary.support.redaction import Redactor, redacting
from canary.support.resources import resource_path
from canary.traces.clock import seconds
from canary.traces.failure import call_failed
from canary.traces.limits import RESULT_REACH
from canary.traces.native import make_step
from canary.traces.reading import read_bytes_log
from canary.traces.step import LOGGED_FIELDS
from canary.traces.views import view
from tests.traces.logs import NATIVE, call, lines, refusal, result, steps, traces

WARM = call("a")
"""After this line, calls of `a` take the fast way."""


@pytest.mark.parametrize(
    ("error", "outcome", "failed"),
    [
        (True, None, True),
        ("timeout", "fine", True),
        (False, "Error: none", False),
        (None, " ERROR: no", True),
        (None, "Errors: 0", False),
        (None, {"error": "denied"}, True),
        (None, '{"error": "denied"}', True),
        (None, '{"error": null}', False),
        (None, '{"error": ', False),
        (None, [{"error": "denied"}], False),
    ],
)
def test_what_counts_as_a_failure(error, outcome, failed):
    assert call_failed(error, outcome) is failed
    assert steps(lines(WARM, call("a", error=error, result=outcome)))[1].failed is failed


@pytest.mark.parametrize(
    ("fields", "name", "value"),
    [
        ({"cost_usd": "0.25"}, "cost_usd", 0.25),
        ({"cost_usd": None}, "cost_usd", None),
        ({"input_tokens": 12.0}, "input_tokens", 12),
        ({"args": '{"n": 1}'}, "args", {"n": 1}),
        ({"args": '{"n": '}, "args", '{"n": '),
        ({"arguments": {"n": 1}}, "args", {"n": 1}),
        ({"args": {"n": float("nan")}}, "args", {"n": "NaN"}),
        ({"result": "half \ud83d"}, "result", "half \ufffd"),
        ({"is_error": True}, "failed", True),
        ({"\x7ffailed": True}, "failed", False),
        ({"\x7fline": 99}, "line", 2),
        ({"\x7fpointer": "elsewhere"}, "pointer", None),
        ({"\x7findex": 7}, "index", 0),
    ],
)
def test_unusual_calls(fields, name, value):
    assert getattr(steps(lines(WARM, call("a", **fields)))[1], name) == value


def test_messages_as_people_log_them():
    parts = [{"type": "text", "text": "one"}, {"type": "image_url"}, {"type": "text", "text": "two"}]
    log = lines(WARM, {"type": "message", "role": "Human", "content": parts}, {"role": "bot", "text": "Hi"})
    assert [(step.role, step.content) for step in steps(log)[1:]] == [("user", "one\ntwo"), ("assistant", "Hi")]


def test_unknown_types_and_fields_are_kept():
    thought = {"type": "thought", "mood": "calm"}
    assert [step.own_fields() for step in steps(lines(WARM, thought, thought))[1:]] == [thought, thought]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ({"tool": "a"}, 'no "type"'),
        ({"type": "tool_call"}, 'no "tool"'),
        ({"type": "tool_call", "name": "a"}, 'rename "name" to "tool"'),
        (call(""), "name of a tool"),
        (call(["a"]), "name of a tool"),
        *((call("a", cost_usd=cost), "cost_usd") for cost in (-1, float("nan"), float("inf"), "free", True, [1])),
        (call("a", output_tokens=1.5), "whole number"),
        *(
            ({"type": kind, "tool": "a"}, "looks like a tool call")
            for kind in ("toolcall", "tool_cal", "Tool-Use", "tool")
        ),
        ({"name": "a", "arguments": {}}, "looks like a tool call"),
        ({"type": "message", "tool_calls": [{"function": {"name": "wipe"}}]}, 'a call of "wipe"'),
        ({"type": "message", "content": [{"type": "tool_use", "name": "wipe"}]}, 'a call of "wipe"'),
        ({"type": "llm", "function_call": {"name": "wipe"}}, 'a call of "wipe"'),
        (7, "JSON object"),
    ],
)
def test_bad_lines_are_refused_with_their_place(line, says):
    message = refusal(lines(WARM, line))
    assert message.startswith("log:2: ")
    assert says in message


@pytest.mark.parametrize("hidden", [{"tool_use": {"name": "wipe"}}, {"response": {"tool_calls": [{"name": "wipe"}]}}])
def test_a_hidden_call_is_found_after_a_harmless_line_of_its_type(hidden):
    assert 'log:3: error: this step holds a call of "wipe"' in refusal(
        lines(WARM, {"type": "llm"}, {"type": "llm"} | hidden)
    )


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ({"type": "note", "tool": "a"}, "not checked as calls"),
        ({"type": "message", "role": "asistant", "content": "Hi"}, "no rule reads"),
        ({"type": "mesage", "role": "user", "content": "Hi"}, "only counted"),
        ({"type": "llm", "tool_calls": [{"name": "a"}]}, "inside another step"),
    ],
)
def test_doubtful_lines_are_warned_of_once(line, says):
    warnings = []
    assert len(steps(lines(line, line, WARM), warnings)) == 3
    assert [says in warning.message for warning in warnings] == [True]


def test_a_step_made_alone_may_not_hide_a_call():
    with pytest.raises(InputError, match="wipe"):
        make_step({"type": "message", "tool_calls": [{"name": "wipe"}]}, Place("guard"))


def test_interleaved_traces_keep_their_order_and_stay_apart():
    found = traces(lines(call("a", trace_id="z"), call("b"), call("c", trace_id=1), call("d", trace_id="z")))
    assert [(name, [step.tool for step in some]) for name, some in found.items()] == [
        ("z", ["a", "d"]),
        ("1", ["b"]),
        ("1#2", ["c"]),
    ]


def test_a_result_goes_to_the_latest_unanswered_call_and_stays_a_step():
    log = lines(call("a", id=1), call("b", id="1"), result(id=1, error=True), result(id="1", result="ok"))
    first, second, *rest = steps(log)
    assert (first.result, first.failed, second.result, second.failed) == ("ok", False, None, True)
    assert [(step.type, step.failed) for step in rest] == [("tool_result", False)] * 2


def test_a_result_without_an_id_goes_to_the_call_before_it_in_its_trace():
    found = traces(lines(call("a", trace_id="x"), call("b", trace_id="y"), result(trace_id="x", content="Error: no")))
    assert (found["x"][0].failed, found["y"][0].failed) == (True, False)


@pytest.mark.parametrize(("distance", "reaches"), [(RESULT_REACH, True), (2 * RESULT_REACH, False)])
def test_how_far_a_result_reaches(distance, reaches):
    filler = lines(call("b", id="b", args={"pad": "x" * 60})) + "\n"
    log = filler * 5000 + lines(call("a", id="far")) + filler * (distance - 1) + lines(result(id="far", error=True))
    warnings = []
    streamed = [
        step.failed
        for segment in read_bytes_log(log.encode(), "log", warn=warnings.append)
        for step in segment.steps
        if step.tool == "a"
    ]
    assert (streamed, len(warnings)) == ([reaches], 0 if reaches else 1)


def test_results_without_a_call_are_counted_after_the_first_few():
    warnings = []
    steps(lines(call("a", id="c"), *[result(id="none")] * 50), warnings)
    assert (len(warnings), warnings[-1].message) == (6, "in all, 50 tool results answer no call")


def test_steps_of_other_types_alone_need_the_format_named():
    log = lines({"type": "info", "msg": "started"})
    assert "--format native" in refusal(log)
    assert len(steps(log, format="native")) == 1
    assert steps(lines({"type": "llm_call", "cost_usd": 0.5}))[0].cost_usd == 0.5


@pytest.mark.parametrize(
    "timestamp",
    [
        1_800_000_000,
        1.8e12,
        18 * 10**17,
        "1800000000",
        "2027-01-15T08:00:00Z",
        "2027-01-15 17:00+09:00",
        "2027/01/15 08:00",
    ],
)
def test_timestamps(timestamp):
    assert seconds(timestamp) == 1_800_000_000


@pytest.mark.parametrize("timestamp", [None, True, "", "soon", "nan", float("inf"), 10**400, "2027-13-01"])
def test_what_is_no_timestamp(timestamp):
    assert seconds(timestamp) is None


def test_a_view_masks_before_it_shortens():
    step = steps(lines(call("a", args={"n": "日本"}, error="x" * 495 + "secret-key")))[0]
    with redacting(Redactor(["secret-key"])):
        shown = view(step)
    assert (shown.kind, shown.text, shown.failed) == ("tool_call", '{"n": "日本"}', True)
    assert "secr" not in shown.result


def test_the_schema_describes_the_steps():
    schema = json.loads(resource_path("schemas/trace-step.schema.json").read_text(encoding="utf-8"))
    validator = jsonschema.Draft202012Validator(schema)
    assert set(schema["properties"]) == set(LOGGED_FIELDS)
    assert all(map(validator.is_valid, NATIVE))
    assert not any(map(validator.is_valid, [{"tool": "a"}, {"type": "tool_call"}, call("a", cost_usd=-1)]))
