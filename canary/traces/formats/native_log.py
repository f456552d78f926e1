"""The native format: a step a line. A line decodes straight into a step, and only an unusual one takes the slow way."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, field

from canary.diagnostics import InputError, Place
from canary.traces.events import Message, Result
from canary.traces.failure import call_failed
from canary.traces.format import Claim, Format
from canary.traces.lenient_json import load_line
from canary.traces.limits import MAX_DEPTH, RESULT_REACH, is_too_deep, too_deep
from canary.traces.log import Log
from canary.traces.native import OTHER_SPELLINGS, Doubts, make_step, parse_arguments
from canary.traces.nodes import Node, first_of, type_of
from canary.traces.pipeline import BATCH_STEPS, Passage, Sessions
from canary.traces.signs import CALL_HOLDERS, VAGUE_CALL_TYPES
from canary.traces.source import whole_lines
from canary.traces.step import Step

Batch = tuple[list[Step], bool]
"""Steps, and whether it is known that no tool_result lies within reach of them or of any before them."""

_MAX_REMEMBERED_NAMES = 10_000
_LINES_IN_CACHE = 200
"""So few steps stay in the processor's cache from their decoding until they are freed."""
_RESULT_MARK = b"tool_result"
_LACKS_FAILURE_KEYS = frozenset(("error", "isError", "is_error", "type", "success", "ok")).isdisjoint

_Amount = Annotated[float, Meta(ge=0)] | None
_Count = Annotated[int, Meta(ge=0, le=2**53)] | None

# A field typed None makes the decoder refuse a line that sets it, at no cost to the lines that do not.
_FIELDS: list[Any] = [
    ("role", Literal["user", "assistant", "system"] | None, None),
    ("content", str | None, None),
    ("cost_usd", _Amount, None),
    ("duration_ms", _Amount, None),
    ("input_tokens", _Count, None),
    ("output_tokens", _Count, None),
    ("status", Literal["ok", "success", "completed"] | None, None),
    ("failed", None, field(default=False, name="\x7ffailed")),
    ("pointer", None, field(default=None, name="\x7fpointer")),
    ("index", None, field(default=0, name="\x7findex")),
    *((key, None, None) for key in (*CALL_HOLDERS, *OTHER_SPELLINGS)),
]
# Under its own name, by which pickle finds it.
PlainStep = msgspec.defstruct("PlainStep", _FIELDS, bases=(Step,), gc=False, module=__name__)
_DECODER: msgspec.json.Decoder[Any] = msgspec.json.Decoder(PlainStep)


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
    return _passages(_LineReader(log.name, doubts).batches(chunks), Sessions(log, None), log, doubts)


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


class _LineReader:
    def __init__(self, name: str, doubts: Doubts) -> None:
        self._name = name
        self._doubts = doubts
        self._has_results = False
        # Names that the slow way has seen once and found nothing wrong with.
        self._tools: set[str] = set()
        self._other_types: set[str] = set()

    def batches(self, chunks: Iterable[bytes]) -> Iterator[Batch]:
        """Looks ahead for results in the raw lines, which are far cheaper to hold back than steps."""
        ahead: deque[tuple[int, list[bytes], int]] = deque()
        steps_ahead = 0
        for first, lines in whole_lines(self._watching(chunks), self._name):
            count = len(lines) - lines.count(b"") - sum(map(bytes.isspace, lines))
            ahead.append((first, lines, count))
            steps_ahead += count
            while ahead and (self._has_results or not ahead[0][2] or steps_ahead - ahead[0][2] >= RESULT_REACH):
                first, lines, count = ahead.popleft()
                steps_ahead -= count
                if count:
                    yield from self._decoded(first, lines)
        for first, lines, _ in ahead:
            yield from self._decoded(first, lines)

    def _decoded(self, first: int, lines: list[bytes]) -> Iterator[Batch]:
        # Interleaved traces are better served by large batches, which give each of them several steps.
        size = len(lines) if b'"trace_id"' in lines[0] else _LINES_IN_CACHE
        for start in range(0, len(lines), size):
            yield self._steps(first + start, lines[start : start + size]), not self._has_results

    def _watching(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        seam = b""
        for chunk in chunks:
            if not self._has_results:
                self._has_results = _RESULT_MARK in chunk or _RESULT_MARK in seam + chunk[: len(_RESULT_MARK)]
                seam = chunk[-len(_RESULT_MARK) :]
            yield chunk

    def _steps(self, first: int, lines: list[bytes]) -> list[Step]:
        steps: list[Step] = []
        decode, tools, shortest_deep = _DECODER.decode, self._tools, 2 * MAX_DEPTH
        for number, line in enumerate(lines, first):
            try:
                step = decode(line)
            except (ValueError, RecursionError):
                if line.strip(b" \t\r\f\xef\xbb\xbf"):
                    steps.append(self._careful_step(line, number))
                continue
            step.line = number
            step.original = line
            if step.type == "tool_call" and step.tool in tools and step.role is None:
                result = step.result
                if step.error is not None or not (
                    result is None or (type(result) is dict and _LACKS_FAILURE_KEYS(result))
                ):
                    step.failed = call_failed(step.error, result)
                if type(step.args) is str:
                    step.args = parse_arguments(step.args, Place(self._name, number))
            elif step.type != "message" or not (step.role and step.content and step.tool is None is step.args):
                step = self._less_usual(step, line, number)
            if len(line) > shortest_deep and line.count(b"[") + line.count(b"{") > MAX_DEPTH:
                self._check_depth(line, number)
            steps.append(step)
        return steps

    def _less_usual(self, step: Step, line: bytes, number: int) -> Step:
        if step.type == "tool_result":
            self._has_results = True
            if step.content is None is step.tool:
                step.role = None
                return step
        if step.type in self._other_types and step.tool is None and step.args is None:
            step.role = None
            return step
        return self._careful_step(line, number)

    def _careful_step(self, line: bytes, number: int) -> Step:
        place = Place(self._name, number)
        step = make_step(load_line(line, place), place, self._doubts)
        if len(self._tools) + len(self._other_types) < _MAX_REMEMBERED_NAMES:
            if step.tool is not None:
                self._tools.add(step.tool)
            elif step.type.lower() not in ("message", "tool_result", *VAGUE_CALL_TYPES):
                self._other_types.add(step.type)
        return step

    def _check_depth(self, line: bytes, number: int) -> None:
        place = Place(self._name, number)
        if is_too_deep(load_line(line, place)):
            raise too_deep(place)


FORMAT = Format("native", frozenset(("type", "tool")), claims, read, holds_messages=False)
