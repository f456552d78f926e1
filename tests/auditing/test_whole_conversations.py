"""A conversation that stands in several traces or files, and what a policy is told of costs."""

import importlib

import pytest

import canary
from canary.traces.source import PACKINGS
from tests.traces.logs import assistant, call, lines, span, tool


@pytest.fixture
def trace(project):
    project.write("p.policy", "call refund at most once")
    return lambda *args: project.run("trace", *args, "--policy", "p.policy")


@pytest.mark.parametrize("key", ["gen_ai.conversation.id", "session.id"])
def test_the_spans_of_a_conversation_are_one_trace_on_request_and_warned_of_otherwise(project, trace, key):
    spans = [span("s", None, at, at + 1, tool("refund") | {key: id}, trace=str(at)) for at, id in enumerate("aba")]
    project.write("spans.jsonl", lines(*spans))
    apart = trace("spans.jsonl")
    assert (apart.code, apart.err.count("--whole-conversations")) == (0, 1)
    for given in (spans, project.folder / "spans.jsonl"):
        assert not canary.check_steps(given, project.folder / "p.policy", whole_conversations=True)
    whole = trace("spans.jsonl", "--whole-conversations", "--json").json
    assert ([(one["id"], one["passed"]) for one in whole["traces"]], whole["warnings"]) == (
        [("a", False), ("b", True)],
        [],
    )


@pytest.mark.parametrize(
    ("names", "fields", "is_cut"),
    [
        (("a.jsonl", "b.jsonl"), {"trace_id": "4bf92f35"}, True),
        (("a.jsonl", "a.jsonl.1"), {}, True),
        (("a.jsonl", "b.jsonl"), {"trace_id": 1}, False),
        (("a.jsonl", "b.jsonl"), {}, False),
    ],
)
def test_a_trace_that_rotation_cut_is_warned_of(project, trace, names, fields, is_cut):
    for name in names:
        project.write(name, lines(call("refund", **fields)))
    done = trace(*names, "--strict")
    assert (done.code, "is also in a.jsonl" in done.err) == (is_cut, is_cut)


@pytest.mark.parametrize("suffix", PACKINGS)
def test_a_compressed_log_in_a_folder_is_read(project, trace, suffix):
    packed = importlib.import_module(PACKINGS[suffix][1]).compress(lines(call("refund"), call("refund")).encode())
    project.write(f"logs/a.jsonl{suffix}", packed)
    project.write(f"cut/a.jsonl{suffix}", packed[:-12])
    assert (trace("logs").code, trace("cut").code) == (1, 2)


@pytest.mark.parametrize("name", ["old.zip", "a.jsonl.lz4", "a.jsonl.1.gz", "run.eval"])
def test_an_archive_in_a_folder_is_named(project, trace, name):
    project.write("logs/a.jsonl", lines(call("refund")))
    project.write(f"logs/{name}", b"\x00\x01")
    done = trace("logs", "--strict")
    assert (done.code, name in done.err) == (1, True)


@pytest.mark.parametrize(
    "rule", ["total cost is at most $0.01", "call refund only where step.cost_usd is at most 0.01"]
)
def test_replies_are_priced_for_any_rule_that_reads_a_cost(project, rule):
    project.write("p.policy", rule)
    uses = [{"type": "tool_use", "id": "c", "name": "refund", "input": {}}]
    for tokens, code in ((10, 0), (100_000, 1)):
        project.write("a.json", [assistant(uses, model="gpt-4o", usage={"input_tokens": tokens, "output_tokens": 1})])
        assert project.run("trace", "a.json", "--policy", "p.policy", "--strict").code == code
