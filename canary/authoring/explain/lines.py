"""The steps of an example as short lines, with runs and long values folded."""

import json
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import groupby
from typing import Any

from canary.authoring.explain.model import ExampleLine
from canary.authoring.explain.wording import Wording
from canary.language.values import digits
from canary.traces.step import Step

LONGEST_RUN = 3
MAX_ITEMS = 4
MAX_CHARACTERS = 60

_TIMESTAMP = re.compile(r"([\d-]{10})T([\d:.]+)Z")
_MEASURED = ("cost_usd", "duration_ms", "input_tokens", "output_tokens")


def lines_of(
    native: Sequence[Mapping[str, Any]],
    judged: Sequence[Step],
    broken_at: int | None,
    say: Wording,
    *,
    dated: bool = False,
) -> tuple[ExampleLine, ...]:
    dated |= len({str(fields["timestamp"])[:10] for fields in native if "timestamp" in fields}) > 1
    lines: list[ExampleLine] = []
    runs = groupby(enumerate(native, 1), lambda item: (item[1], judged[item[0] - 1].failed, item[0] == broken_at))
    for (fields, failed, breaks), run in runs:
        numbers = [position for position, _ in run]
        text = _text(fields, failed, dated, say)
        if len(numbers) > LONGEST_RUN:
            lines.append(
                ExampleLine(f"{numbers[0]}-{numbers[-1]}", say("line.run", step=text, count=f"{len(numbers):,}"))
            )
        else:
            lines += [ExampleLine(str(position), text, breaks) for position in numbers]
    return tuple(lines)


def _text(fields: Mapping[str, Any], failed: bool, dated: bool, say: Wording) -> str:
    if fields["type"] == "message":
        text = say(f"line.{fields['role']}", text=_fold(str(fields["content"]), say, 200))
    else:
        arguments = fields.get("args")
        shown = _members(arguments, say) if isinstance(arguments, dict) else _value(arguments, say)
        text = say("line.call_with" if arguments else "line.call", tool=fields.get("tool"), arguments=shown)
        if "result" in fields:
            text += f" → {_value(fields['result'], say)}"
    timed = _TIMESTAMP.fullmatch(str(fields.get("timestamp")))
    said = {"type", *(("role", "content") if fields["type"] == "message" else ("tool", "args", "result"))}
    others = {name: value for name, value in fields.items() if name not in said and not (timed and name == "timestamp")}
    asides = [
        say(f"line.{name}", value=_value(value, say)) if name in _MEASURED else _members({name: value}, say)
        for name, value in others.items()
        if (name, value) != ("error", True)
    ]
    for aside in [*asides, *[say("line.failed")] * failed]:
        text = say("line.aside", step=text, aside=aside)
    if timed:
        day, time = timed.groups()
        text = f"{day + ' ' if dated else ''}{time.rstrip('0') if '.' in time else time} {text}"
    return text


def _members(members: Mapping[str, Any], say: Wording) -> str:
    return ", ".join(f"{name}: {_value(value, say)}" for name, value in members.items())


def _value(value: Any, say: Wording) -> str:
    if isinstance(value, dict):
        return f"{{{_members(value, say)}}}"
    if isinstance(value, list):
        if len(value) > MAX_ITEMS:
            return say("line.long_list", start=_value(value[0], say), count=f"{len(value):,}")
        return f"[{', '.join(_value(item, say) for item in value)}]"
    if isinstance(value, str):
        return f'"{_fold(value, say, MAX_CHARACTERS)}"'
    return digits(Decimal(repr(value))) if isinstance(value, float) else json.dumps(value)


def _fold(text: str, say: Wording, limit: int) -> str:
    if len(text) > limit:
        text = say("line.long_text", start=text[:15], end=text[-15:], count=f"{len(text):,}")
    return text.replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t")
