"""Native lines as steps. A line decodes straight into a step, and only an unusual one takes the slow way."""

import io
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, field

from canary.diagnostics import Place
from canary.traces.failure import call_failed
from canary.traces.lenient_json import load_line
from canary.traces.limits import (
    MAX_DEPTH,
    MAX_VALUE_BYTES,
    RESULT_REACH,
    is_too_deep,
    refuse_too_many_parts,
    too_deep,
    too_large,
)
from canary.traces.native import OTHER_SPELLINGS, Doubts, make_step, parse_arguments
from canary.traces.signs import CALL_HOLDERS, VAGUE_CALL_TYPES
from canary.traces.step import Step

Batch = tuple[list[Step], bool]
"""Steps, and whether it is known that no tool_result lies within reach of them or of any before them."""

_MAX_REMEMBERED_NAMES = 10_000
_LINES_IN_CACHE = 200
"""So few steps stay in the processor's cache from their decoding until they are freed."""
_BLANK = b" \t\r\n\f\xef\xbb\xbf"
_RESULT_MARK = b"tool_result"
_LACKS_FAILURE_KEYS = frozenset(("error", "isError", "is_error", "type", "success", "ok")).isdisjoint

_Amount = Annotated[float, Meta(ge=0)] | None
_Count = Annotated[int, Meta(ge=0, le=2**53)] | None

# A field typed None makes the decoder refuse a line that sets it.
_FIELDS: list[Any] = [
    ("role", Literal["user", "assistant", "system"] | None, None),
    ("content", str | None, None),
    ("cost_usd", _Amount, None),
    ("duration_ms", _Amount, None),
    ("input_tokens", _Count, None),
    ("output_tokens", _Count, None),
    ("failed", None, field(default=False, name="\x7ffailed")),
    ("pointer", None, field(default=None, name="\x7fpointer")),
    ("index", None, field(default=0, name="\x7findex")),
]
_OTHER_FIELDS: list[Any] = [
    ("status", Literal["ok", "success", "completed"] | None, None),
    *((key, None, None) for key in (*CALL_HOLDERS, *OTHER_SPELLINGS)),
]
# Under their own names, by which pickle finds them.
PlainStep = msgspec.defstruct("PlainStep", _FIELDS, bases=(Step,), forbid_unknown_fields=True, module=__name__)
"""Has no field but ours, and decodes in four fifths of the time."""
WideStep = msgspec.defstruct("WideStep", _FIELDS + _OTHER_FIELDS, bases=(Step,), module=__name__)
"""May have fields of the user's own, unless they could hold a call or a failure."""
_DECODE_PLAIN: Callable[[bytes], Any] = msgspec.json.Decoder(PlainStep).decode
_DECODE_WIDE: Callable[[bytes], Any] = msgspec.json.Decoder(WideStep).decode


class LineReader:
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
        for first, lines in _whole_lines(self._watching(chunks), self._name):
            steps = len(lines) - sum(map(bytes.isspace, lines))
            ahead.append((first, lines, steps))
            steps_ahead += steps
            while ahead and (self._has_results or not ahead[0][2] or steps_ahead - ahead[0][2] >= RESULT_REACH):
                first, lines, steps = ahead.popleft()
                steps_ahead -= steps
                if steps:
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
        try:
            steps: list[Step] = list(map(_DECODE_PLAIN, lines))
        except (ValueError, RecursionError):
            steps = _decoded_one_by_one(lines)
        tools, has_blanks = self._tools, False
        for step, number, line in zip(steps, count(first), lines):
            step.line, step.original = number, line
            if step.type == "tool_call" and step.tool in tools and step.role is None:
                result = step.result
                if step.error is not None or not (
                    (type(result) is dict and _LACKS_FAILURE_KEYS(result)) or result is None
                ):
                    step.failed = call_failed(step.error, result)
                if type(step.args) is str:
                    step.args = parse_arguments(step.args, Place(self._name, number))
            elif step.type != "message" or not (step.role and step.content and step.tool is None is step.args):
                if line.strip(_BLANK):
                    steps[number - first] = self._less_usual(step, line, number)
                else:
                    has_blanks = True
        if max(map(len, lines)) > 2 * MAX_DEPTH:
            self._check_depths(first, lines)
        return [step for step in steps if step.type] if has_blanks else steps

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
        step = make_step(load_line(line.removesuffix(b"\n"), place), place, self._doubts)
        if len(self._tools) + len(self._other_types) < _MAX_REMEMBERED_NAMES:
            if step.tool is not None:
                self._tools.add(step.tool)
            elif step.type.lower() not in ("message", "tool_result", *VAGUE_CALL_TYPES):
                self._other_types.add(step.type)
        return step

    def _check_depths(self, first: int, lines: list[bytes]) -> None:
        for number, line in enumerate(lines, first):
            if len(line) > 2 * MAX_DEPTH and line.count(b"[") + line.count(b"{") > MAX_DEPTH:
                place = Place(self._name, number)
                if is_too_deep(load_line(line, place)):
                    raise too_deep(place)


def _decoded_one_by_one(lines: list[bytes]) -> list[Step]:
    """With a step of no type for each line that needs the slow way or is blank."""
    steps = []
    for line in lines:
        try:
            steps.append(_DECODE_WIDE(line))
        except (ValueError, RecursionError):
            steps.append(Step(type=""))
    return steps


def _whole_lines(chunks: Iterable[bytes], name: str) -> Iterator[tuple[int, list[bytes]]]:
    """Lists of lines, each with the number of its first."""
    number, size = 1, 0
    unfinished: list[bytes] = []
    for chunk in chunks:
        if not size and chunk.isspace():
            number += chunk.count(b"\n")
            continue
        lines = io.BytesIO(chunk).readlines()  # Twice as fast as `split`.
        rest = lines.pop() if lines and not chunk.endswith(b"\n") else b""
        if size + len(lines[0] if lines else rest) > MAX_VALUE_BYTES:
            raise too_large(Place(name, number))
        if lines:
            lines[0] = b"".join([*unfinished, lines[0]])
            refuse_too_many_parts(lines[0], Place(name, number))
            unfinished, size = [], 0
            yield number, lines
            number += len(lines)
        unfinished.append(rest)
        size += len(rest)
    if size:
        refuse_too_many_parts(last := b"".join(unfinished), Place(name, number))
        yield number, [last]
