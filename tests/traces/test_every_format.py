"""The same conversation gives the same steps and verdicts in every format."""

import json
import random
from collections import Counter

import pytest

import canary
from tests.traces import writers
from tests.traces.logs import lines, short, steps
from tests.traces.writers import Call, Said

SEEDS = range(25)
TOOLS = ("get_order", "verify", "refund")
WORDS = ("yes", "Go ahead", "no", "返金してください", "Is 1 < 2?", "[1] see above", 'Say "done"\nnow', "{}", "Refunded")
RESULTS = (
    "ok",
    '{"total": 40}',
    "Errors: 0",
    '{"error": null}',
    "完了",
    "[1, 2]",
    '{"ok": true}',
    "エラーはありません",
)
FAILURES = (
    "Error: too late",
    "Error：遅すぎます",
    "エラー: 見つかりません",
    '{"success": false}',
    '{"ok":false,"code":7}',
    '{"error": "denied"}',
    '{"isError": true, "content": []}',
    "An error occurred while running the tool. Please try again.",
    "Wall time: 1.0 seconds\nProcess exited with code 2\nOutput:",
)
POLICY = canary.load_policy(
    text="""
    call refund only after get_order with the same id
    call refund only after user says "yes" in the same turn
    never call any tool after a failed call with the same arguments
    call each tool at most 2 times per turn
    say "Refunded" only after refund
    must call verify
    """
)


def conversation(seed, marks):
    chance, story = random.Random(seed), []

    def call():
        marked = marks and chance.random() < 0.3
        result = chance.choice(FAILURES if not marked and chance.random() < 0.3 else RESULTS)
        args = chance.choice([{}, {"id": "A1"}, {"id": "B2"}, {"id": "A1", "items": [{"n": 2}], "note": "急ぎ"}])
        return Call(f"call_{chance.getrandbits(64):x}", chance.choice(TOOLS), args, result, marked)

    def reply(text, calls):
        return Said("assistant", text, [call() for _ in range(calls)], (chance.randint(1, 900), chance.randint(1, 90)))

    for _ in range(chance.randint(1, 4)):
        story.append(Said("user", chance.choice(WORDS)))
        story += [reply(chance.choice(["", *WORDS]), chance.randint(1, 3)) for _ in range(chance.randint(0, 3))]
        story.append(reply(chance.choice(WORDS), 0))
    return story


def expected(story):
    for said in story:
        yield from [f"{said.role}: {said.text}"] * bool(said.text)
        yield from ((call.tool, call.args, call.result, call.marked or call.result in FAILURES) for call in said.calls)


def batch_sizes(read):
    return list(Counter(id(step) if step.batch is None else (step.batch,) for step in read).values())


def broken(outcome):
    return sorted(found["rule"] for trace in outcome.to_dict()["traces"] for found in trace["violations"])


def guarded(story):
    guard = canary.Guard(POLICY)
    for said in story:
        if said.text:
            (guard.user if said.is_user else guard.assistant)(said.text)
        for call in said.calls:
            guard.tool_call(call.tool, call.args, result=call.result, error=call.marked or None)
    return guard.outcome()


@pytest.mark.parametrize("write", writers.WRITERS, ids=lambda write: write.__name__)
def test_a_random_conversation_is_read_alike(write):
    verdicts = set()
    for seed in SEEDS:
        story = conversation(seed, marks=write in writers.WITH_MARKS)
        records = list(write(story))
        for log in (lines(*records), json.dumps(records, indent=1, ensure_ascii=False)):
            read = [step for step in steps(log) if step.type != "tool_result"]
            assert list(map(short, read)) == list(expected(story)), seed
            assert batch_sizes(read) == [bool(said.text) + len(said.calls) for said in story], seed
        if write in writers.WITH_TOKENS:
            counts = [(step.input_tokens, step.output_tokens) for step in read if step.input_tokens]
            assert counts == [said.tokens for said in story if not said.is_user], seed
        verdicts.add(tuple(found := broken(canary.check_steps(records, POLICY))))
        assert found == broken(guarded(story)), seed
    assert len(verdicts) > 10


def test_a_chat_windows_message_is_a_batch_for_each_round():
    def tool(name):
        return {"type": f"tool-{name}", "toolCallId": name, "state": "output-available", "input": {}, "output": "ok"}

    start, text = {"type": "step-start"}, {"type": "text", "text": "Hm"}
    parts = [start, text, tool("a"), tool("b"), start, tool("c"), start, text]
    assert batch_sizes(steps([{"role": "assistant", "parts": parts}])) == [3, 1, 1]


def test_a_native_logs_own_batch_field_of_another_kind_is_kept_and_groups_nothing():
    (step,) = steps(lines({"type": "tool_call", "tool": "a", "batch": {"size": 2}}))
    assert (step.batch, step.own_fields()["batch"]) == (None, {"size": 2})
