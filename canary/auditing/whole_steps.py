"""Keeping the steps of traces whole, masked and compressed, so that another policy can be tried on them later."""

import json
import pickle
import sys
import zlib
from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct, structs

from canary.documents.policy import Policy
from canary.results.trace import TraceResult
from canary.support.redaction import Redactor, masked_field
from canary.traces.lenient_json import parsed
from canary.traces.step import LOGGED_FIELDS, Segment, Step

CLEAN_TRACES_KEPT = 500
MAX_TRACE_BYTES = 16 * 2**20
MAX_HELD_BYTES = 256 * 2**20
"""For the traces that have not ended, and again for those that are kept."""
MAX_UNPACKED_BYTES = 7 * MAX_TRACE_BYTES
"""JSON may spell one byte with six."""


class KeptSteps(Struct, kw_only=True):
    format_version: Literal[1] = 1
    steps: list[Step]
    """As they were read, before any policy judged them. Of a trace that is too large, the first."""
    masked: list[int] = []
    """The steps, from 1, in which a mask stands for something."""
    outline: bool = False
    """They come from a report's timeline, which has no costs, times or fields of the user's own."""

    def packed(self) -> bytes:
        fields = msgspec.to_builtins(self, enc_hook=str)
        fields["steps"] = [{name: each for name, each in step.items() if each is not None} for step in fields["steps"]]
        return zlib.compress(json.dumps(fields, separators=(",", ":")).encode())

    def masked_by(self, redactor: Redactor) -> "KeptSteps":
        steps = [_masked_step(step, redactor) for step in self.steps]
        changed = {number for number, (old, new) in enumerate(zip(self.steps, steps, strict=True), 1) if old is not new}
        return structs.replace(self, steps=steps, masked=sorted(changed.union(self.masked)))


def unpacked(packed: bytes) -> KeptSteps:
    """Raises ValueError."""
    try:
        return msgspec.convert(json.loads(zlib.decompressobj().decompress(packed, MAX_UNPACKED_BYTES)), KeptSteps)
    except (zlib.error, RecursionError) as error:
        raise ValueError(str(error)) from None


def without_secrets(packed: bytes, secrets: Sequence[str]) -> bytes:
    text = zlib.decompress(packed).decode() if secrets else ""
    if any(json.dumps(secret)[1:-1] in text for secret in secrets):
        return unpacked(packed).masked_by(Redactor(secrets)).packed()
    return packed


class Audit(Struct, frozen=True):
    """What a server is given beside the report of `trace`."""

    policy: Policy
    steps: dict[int, bytes]
    """Packed, by the trace's index in the report."""


def worth_keeping(traces: Sequence[TraceResult]) -> list[int]:
    """The indexes of every trace that failed or broke a rule, and of the first clean ones."""
    clean = [number for number, trace in enumerate(traces) if trace.passed and not trace.violations]
    return sorted(set(range(len(traces))).difference(clean[CLEAN_TRACES_KEPT:]))


class StepKeeper:
    """Holds the steps of each trace until its verdict says whether they are worth masking and keeping."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._held: dict[str, list[bytes]] = {}
        self._sizes: dict[str, int] = {}
        self._cut: set[str] = set()
        self._held_bytes = self._kept_bytes = self._clean = 0

    def hold(self, segment: Segment) -> None:
        """Before the engine is fed these steps, since it marks what its policy counts as failed."""
        if (name := segment.trace_id) in self._cut:
            return
        frozen = pickle.dumps(segment.steps)
        size = self._sizes.get(name, 0) + len(frozen)
        if size > MAX_TRACE_BYTES or self._held_bytes + len(frozen) > MAX_HELD_BYTES:
            self._cut.add(name)
            return
        self._held.setdefault(name, []).append(frozen)
        self._sizes[name] = size
        self._held_bytes += len(frozen)

    def release(self, trace: TraceResult) -> bytes | None:
        held = self._held.pop(trace.id, [])
        self._held_bytes -= self._sizes.pop(trace.id, 0)
        self._cut.discard(trace.id)
        self._clean += not trace.violations
        if not held or self._kept_bytes > MAX_HELD_BYTES or (self._clean > CLEAN_TRACES_KEPT and not trace.violations):
            return None
        steps = [_with_own_fields(step) for frozen in held for step in pickle.loads(frozen)]
        packed = KeptSteps(steps=steps).masked_by(self._redactor).packed()
        self._kept_bytes += len(packed)
        return packed


def _with_own_fields(step: Step) -> Step:
    """Of the line as it was logged, only what the step does not hold already."""
    own = step.own_fields().items()
    step.original = {name: value for name, value in own if name not in LOGGED_FIELDS or getattr(step, name) is None}
    # A reader may have given it as a subclass with more fields.
    return Step(*(getattr(step, name) for name in Step.__struct_fields__))


def _masked_step(step: Step, redactor: Redactor) -> Step:
    """The step itself, if there is nothing to mask."""
    values = ((name, getattr(step, name)) for name in step.__struct_fields__)
    changes = {
        name: masked
        for name, value in values
        if value and isinstance(value, str | list | dict) and (masked := _masked(value, redactor)) is not value
    }
    if isinstance(own := changes.get("original"), str):
        changes["original"] = {own: None}
    return structs.replace(step, **changes) if changes else step


def _masked(value: Any, redactor: Redactor) -> Any:
    if isinstance(value, str):
        return value if (text := redactor.text(value)) == value else text
    # As JSON too, where a pattern can match a number, or a name with its value. What is then no JSON stays text.
    text = redactor.text(_json(redactor.apply(masked_field((), value, sys.maxsize))))
    return value if text == _json(value) else parsed(text)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
