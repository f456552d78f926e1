"""The steps of an example while it is being made."""

from datetime import timedelta
from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct, field
from msgspec.structs import replace

from canary.authoring.explain.sample_values import NOW
from canary.authoring.explain.value_search import Source, Values
from canary.language import ir
from canary.support.paths import MISSING, JsonPath

MAX_INDEX = 100


class NoExampleError(Exception):
    """A step that an example needs cannot be made."""


class TooLongError(NoExampleError):
    pass


class Draft(Struct, frozen=True):
    kind: Literal["call", "user", "assistant"]
    text: str
    """The tool of a call, or the words of a message."""
    values: Values = field(default_factory=dict)
    failed: bool = False
    seconds: Decimal | None = None

    def having(self, source: Source, value: Any) -> "Draft":
        return replace(self, values={**self.values, source: value})

    def at(self, seconds: Decimal | int) -> "Draft":
        return replace(self, seconds=Decimal(seconds))

    def native(self) -> dict[str, Any]:
        """The step as a line of the native log format."""
        step: dict[str, Any] = {"type": "message", "role": self.kind, "content": self.text}
        if self.kind == "call":
            step = {"type": "tool_call", "tool": self.text}
        own = [(source, value) for source, value in self.values.items() if isinstance(source, ir.Field)]
        # `items` goes in before `items[0].sku`, which then fills in a part of it.
        for source, value in sorted(own, key=lambda pair: len(pair[0].path)):
            if value is not MISSING and (source.path or source.root != "step"):
                if source == ir.Field("args") and not isinstance(value, dict):
                    value = {"text": value}
                step = put_at(step, source.path if source.root == "step" else (source.root, *source.path), value)
        if self.failed:
            step.setdefault("error", True)
        if self.seconds is not None:
            step["timestamp"] = _timestamp(self.seconds)
        return step


def _timestamp(seconds: Decimal) -> str:
    try:
        moment = NOW + timedelta(microseconds=int(seconds * 1_000_000))
    except OverflowError:
        raise TooLongError from None
    return moment.isoformat().replace("+00:00", "Z")


def put_at(holder: Any, path: JsonPath, value: Any) -> Any:
    """A copy of `holder` with the value at the path."""
    if not path:
        return value
    part, rest = path[0], path[1:]
    if isinstance(part, str):
        members = holder if isinstance(holder, dict) else {}
        return {**members, part: put_at(members.get(part), rest, value)}
    items = list(holder) if isinstance(holder, list) else []
    if part is None:
        given = value if isinstance(value, list) else [value]
        if not given:
            return []
        items += [items[-1] if items else None] * (len(given) - len(items))
        return [put_at(item, rest, given[place % len(given)]) for place, item in enumerate(items)]
    if abs(part) > MAX_INDEX:
        raise TooLongError
    part = max(len(items) + part, 0) if part < 0 else part
    filled = put_at(items[part] if part < len(items) else None, rest, value)
    items += [filled] * (part + 1 - len(items))
    items[part] = filled
    return items
