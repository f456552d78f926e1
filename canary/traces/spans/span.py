"""One span, whichever export it came from."""

import re
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from canary.traces.clock import seconds
from canary.traces.nodes import Node, first_of
from canary.traces.usage import Usage

START_KEYS = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime", "timestamp")
_END_KEYS = ("endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")
_ISO_DURATION = re.compile(r"PT(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,9}(?:\.\d+)?)S)?")

Kind: TypeAlias = Literal["model", "tool", "other"]
Side: TypeAlias = Literal["input", "output"]


class SpanEvent(Struct):
    name: str
    attributes: dict[str, Any]


class Run(Struct):
    """What Langfuse and LangSmith keep in fields of their own, in place of attributes."""

    kind: Kind
    input: Any
    output: Any
    usage: Usage | None = None


class Span(Struct, eq=False):
    node: Node
    """Only its place."""
    trace_id: str
    id: str | None
    parent_id: str | None
    name: str
    start: float | None = None
    duration_ms: float | None = None
    error: str | bool | None = None
    attributes: dict[str, Any] = {}
    events: list[SpanEvent] = []
    scope: str = ""
    """The instrumentation that made it."""
    run: Run | None = None
    child_ids: list[Any] = []
    """As an export lists them, whether it holds them or not."""
    is_addition: bool = False
    """A log record or a patch, which only adds to the span of its id."""
    kind: Kind = "other"
    """By the conventions. The store sets it."""

    @property
    def end(self) -> float:
        return (self.start or 0) + (self.duration_ms or 0) / 1000

    def take(self, addition: "Span") -> None:
        self.events += addition.events
        if self.run and addition.run:
            self.run.input = addition.run.input or self.run.input
            self.run.output = addition.run.output or self.run.output
            self.error = self.error or addition.error
            if self.start and addition.start:
                self.duration_ms = round(max(addition.start - self.start, 0) * 1000, 3)

    def get(self, *keys: str) -> Any:
        for key in keys:
            if key in self.attributes and (value := self.attributes[key]) is not None:
                return value
        return None


def times(fields: dict[str, Any]) -> tuple[float | None, float | None]:
    """The start in seconds, and the duration in milliseconds."""
    start, end = _moment(fields, START_KEYS), _moment(fields, _END_KEYS)
    if start is not None and end is not None and end >= start:
        return start, round((end - start) * 1000, 3)
    duration = fields.get("duration")
    if isinstance(duration, str) and (found := _ISO_DURATION.fullmatch(duration)):
        hours, minutes, rest = (float(part or 0) for part in found.groups())
        return start, round((hours * 3600 + minutes * 60 + rest) * 1000, 3)
    in_microseconds = isinstance(duration, int) and 0 <= duration < 2**53 and "attributes" not in fields
    return start, duration / 1000 if in_microseconds and duration is not None else None


def _moment(fields: dict[str, Any], keys: tuple[str, ...]) -> float | None:
    if (nanoseconds := first_of(fields, keys[:2])) is not None:
        digits = str(nanoseconds)
        return int(digits) / 10**9 if digits.isdecimal() and len(digits) < 21 else seconds(nanoseconds)
    moment = first_of(fields, keys[2:])
    if isinstance(moment, list) and [type(part) for part in moment] == [int, int]:
        return seconds(moment[0] * 10**9 + moment[1])
    return seconds(moment)
