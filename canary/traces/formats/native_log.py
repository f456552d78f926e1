"""The native format: a step a line."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from canary.diagnostics import InputError, Place
from canary.traces.events import Message, Result
from canary.traces.format import Claim, Format
from canary.traces.log import Log
from canary.traces.native import Doubts, make_step
from canary.traces.native_lines import Batch, LineReader
from canary.traces.nodes import Node, first_of, type_of
from canary.traces.pipeline import BATCH_STEPS, Passage, Sessions
from canary.traces.step import Step


def claims(record: dict[str, Any]) -> Claim:
    kind = type_of(record)
    if kind in ("tool_call", "tool_result"):
        return Claim.OWN
    if kind == "message":
        return Claim.LIKELY
    return Claim.POSSIBLE if kind or record.get("tool") is not None else Claim.NONE


def read(records: Iterable[Node], log: Log, name: str | None) -> Iterator[Passage]:
    doubts, sessions = Doubts(log.warn), Sessions(log, name)

    def step_of(record: Node) -> Step:
        step = make_step(record.value, record.place, doubts)
        step.pointer = record.pointer or None
        return step

    steps = map(step_of, records)
    batches = iter(lambda: list(islice(steps, BATCH_STEPS)), [])
    yield from _passages(((batch, False) for batch in batches), sessions, log, doubts)
    yield from sessions.ends()


def read_lines(chunks: Iterable[bytes], log: Log) -> Iterator[Passage]:
    """The same as `read`, for a file that has one step on each line."""
    doubts = Doubts(log.warn)
    return _passages(LineReader(log.name, doubts).batches(chunks), Sessions(log, None), log, doubts)


def _passages(batches: Iterable[Batch], sessions: Sessions, log: Log, doubts: Doubts) -> Iterator[Passage]:
    recognised, count = log.options.format == "native", 0
    for batch, is_settled in batches:
        doubts.note_steps(batch)
        count += len(batch)
        recognised = recognised or any(map(_is_recognised, batch))
        for key, steps in _by_trace(batch).items():
            if is_settled:
                yield Passage(sessions[key], settled=steps)
            else:
                yield Passage(sessions[key], [_events(step, log) for step in steps])
    doubts.settle()
    if count and not recognised:
        raise InputError(
            "no step in this log is a message or a tool call",
            Place(log.name),
            'rules read the types "message" and "tool_call"; to count other steps alone, add --format native',
        )


def _events(step: Step, log: Log) -> Message:
    """A tool_result line is a result, and stays a step too."""
    if step.type != "tool_result":
        return [step]
    tool = first_of(step.original, ("tool",))
    call_id = None if step.id is None else str(step.id)
    place = Node(None, log.name, step.line)
    return [Result(place, call_id, tool.strip() or None if type(tool) is str else None, step.result, step.error), step]


def _is_recognised(step: Step) -> bool:
    if step.type == "tool_call" or (step.type == "message" and (step.role or not step.content)):
        return True
    return (step.cost_usd, step.input_tokens, step.output_tokens) != (None, None, None)


def _by_trace(batch: list[Step]) -> dict[str, list[Step]]:
    """In order of first appearance. Steps without a trace id stand under ""."""
    first = batch[0].trace_id if batch else None
    if batch and batch[-1].trace_id == first and [step.trace_id for step in batch].count(first) == len(batch):
        return {"" if first is None else str(first): batch}
    traces: defaultdict[str, list[Step]] = defaultdict(list)
    for step in batch:
        key = step.trace_id
        traces[key if type(key) is str else "" if key is None else str(key)].append(step)
    return traces


FORMAT = Format("native", frozenset(("type", "tool")), claims, read, holds_messages=False)
