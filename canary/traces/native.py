"""One native step from its fields: what is unambiguous is read, and the rest is refused with a fix."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from canary.diagnostics import Diagnostic, InputError, Place, nearest, warning
from canary.support.redaction import excerpt
from canary.traces.failure import call_failed, logged_error
from canary.traces.lenient_json import parsed
from canary.traces.limits import is_too_deep, too_deep
from canary.traces.nodes import first_of, shown
from canary.traces.signs import ARGUMENT_KEYS, NAME_KEYS, calls_within, held_calls, is_call, step_within
from canary.traces.step import LOGGED_FIELDS, Step

UNTYPED = "unknown"
ROLES = {
    **dict.fromkeys(("user", "human", "customer"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent", "bot"), "assistant"),
    **{role: role for role in ("system", "developer", "tool", "function")},
}
TEXT_KEYS = ("content", "text", "message")
_RESULT_ID_KEYS = ("tool_call_id", "call_id", "tool_use_id", "id")
_REPLY_KEYS = ("parts", "message", "response", "choices", "output")
OTHER_SPELLINGS = (*ARGUMENT_KEYS[1:], *_RESULT_ID_KEYS[:-1], *_REPLY_KEYS, "text", "is_error", "isError")
"""The keys that `make_step` reads beside a step's own."""
_CALL_EXAMPLE = 'write a call as {"type": "tool_call", "tool": "NAME", "args": {…}}'
_OTHER_FORMAT = f"{_CALL_EXAMPLE}, or name the log's format with --format"


class Doubts:
    """What looks wrong in one native log. Each kind of doubt is voiced once."""

    def __init__(self, warn: Callable[[Diagnostic], None]) -> None:
        self._warn = warn
        self._voiced: set[str] = set()
        self._embedded: dict[str, Place] = {}
        self._called: set[str | None] = set()

    def voice(self, message: str, place: Place, hint: str) -> None:
        if message not in self._voiced and len(self._voiced) < 20:
            self._voiced.add(message)
            self._warn(warning(message, place, hint))

    def note_embedded(self, tool: str, place: Place) -> None:
        """A model's step may list the calls that it asks for, as long as they get lines of their own."""
        self._embedded.setdefault(tool, place)
        self.voice("calls listed inside another step are not checked; only tool_call steps are", place, _OTHER_FORMAT)

    def note_steps(self, steps: Iterable[Step]) -> None:
        if self._embedded:
            self._called.update(step.tool for step in steps)

    def settle(self) -> None:
        for tool, place in self._embedded.items():
            if tool not in self._called:
                raise _embedded_call(tool, place)


def make_step(fields: Mapping[str, Any], place: Place, doubts: Doubts | None = None) -> Step:
    if not isinstance(fields, Mapping):
        raise InputError(f"a step must be a JSON object, not {shown(fields)}", place, _CALL_EXAMPLE)
    logged = dict(fields)
    step = Step(
        type=_type(logged, place),
        content=logged.get("content"),
        args=logged.get("args"),
        result=logged.get("result"),
        error=logged.get("error"),
        id=_identifier(logged.get("id")),
        trace_id=_trace_id(logged, place),
        cost_usd=_amount(logged, "cost_usd", place),
        input_tokens=_count(logged, "input_tokens", place),
        output_tokens=_count(logged, "output_tokens", place),
        model=model if isinstance(model := logged.get("model"), str) else None,
        duration_ms=_amount(logged, "duration_ms", place),
        timestamp=_timestamp(logged.get("timestamp")),
        batch=None if isinstance(batch := logged.get("batch"), dict | list | bool) else _identifier(batch),
        line=place.line,
        original=logged,
    )
    if is_too_deep(logged):
        raise too_deep(place)
    if step.type == "tool_call":
        _fill_call(step, logged, place)
    elif step.type == "tool_result":
        _fill_result(step, logged)
    else:
        _check_for_calls(step, logged, place, doubts)
        if step.type == "message":
            _fill_message(step, logged, place, doubts)
        elif doubts and (step_within(logged, 0) or _is_misspelt(step.type)):
            hint = 'the types that rules read are "message" (with a "role"), "tool_call" and "tool_result"'
            doubts.voice(f"steps of type {shown(step.type)} are only counted", place, hint)
    return step


def _is_misspelt(kind: str) -> bool:
    return kind.lower() in ("user", "assistant") or bool(nearest(kind, ["message", "tool_result"]))


def native_fields(step: Step) -> dict[str, Any]:
    """The step as a native line holds it, with `error` set on every failed call."""
    fields = step.own_fields()
    if step.failed and not step.error:
        fields["error"] = True
    return {name: fields[name] for name in LOGGED_FIELDS if name in fields} | fields


def parse_arguments(text: str, place: Place) -> Any:
    arguments = parsed(text) if text.strip() else {}
    if is_too_deep([arguments]):
        raise too_deep(place)
    return arguments


def _type(fields: dict[str, Any], place: Place) -> str:
    kind = fields.get("type")
    if kind is None or kind == "":
        if fields.get("tool") is not None:
            raise InputError('this step has a "tool" but no "type"', place, 'add "type": "tool_call"')
        return "message" if "role" in fields else UNTYPED
    if not isinstance(kind, str):
        raise InputError(f'"type" must be text, not {shown(kind)}', place, 'write "message" or "tool_call"')
    return kind


def _fill_call(step: Step, fields: dict[str, Any], place: Place) -> None:
    tool = fields.get("tool")
    if tool is None:
        other = next((key for key in (*NAME_KEYS[1:], "function") if fields.get(key)), None)
        raise InputError(
            'this tool_call has no "tool"', place, f'rename "{other}" to "tool"' if other else _CALL_EXAMPLE
        )
    if not isinstance(tool, str) or not tool.strip():
        raise InputError(f'"tool" must be the name of a tool, not {shown(tool)}', place, _CALL_EXAMPLE)
    step.tool = tool.strip()
    step.args = first_of(fields, ARGUMENT_KEYS)
    if isinstance(step.args, str):
        step.args = parse_arguments(step.args, place)
    step.result = first_of(fields, ("result", "output"))
    step.error = logged_error(fields)
    step.id = _identifier(first_of(fields, _RESULT_ID_KEYS[::-1]))
    step.failed = call_failed(step.error, step.result)
    step.also_named = other_name if isinstance(other_name := fields.get("also_named"), str) else None
    step.refused_by_policy = fields.get("refused_by_policy") is True or None


def _fill_result(step: Step, fields: dict[str, Any]) -> None:
    step.id = _identifier(first_of(fields, _RESULT_ID_KEYS))
    step.result = first_of(fields, ("result", "output", "content"))
    step.error = logged_error(fields)


def _fill_message(step: Step, fields: dict[str, Any], place: Place, doubts: Doubts | None) -> None:
    step.content = _text(first_of(fields, TEXT_KEYS))
    role = fields.get("role")
    if isinstance(role, str):
        step.role = ROLES.get(role.strip().lower(), role)
    if doubts and step.content is None and (close := nearest("content", fields.keys() - {"content"}, 0.8)):
        doubts.voice(f'a message has "{excerpt(close, 40)}", which no rule reads', place, 'rename it to "content"')
    if doubts and step.content and step.role not in ROLES:
        whose = "no role" if role is None else f"the role {shown(role)}"
        doubts.voice(f"no rule reads messages with {whose}", place, 'set "role" to "user" or "assistant"')


def _text(content: Any) -> str | None:
    if content is None or isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    if isinstance(content, dict):
        if isinstance(text := content.get("text"), str):
            return text
        if str(content.get("type")).endswith(("image", "image_url", "audio", "file", "thinking")):
            return None
    return json.dumps(content, ensure_ascii=False, default=str, skipkeys=True)


def _check_for_calls(step: Step, fields: dict[str, Any], place: Place, doubts: Doubts | None) -> None:
    if is_call(fields):
        said = 'it has no "type"' if step.type == UNTYPED else f"its type is {shown(step.type)}"
        raise InputError(f'this step looks like a tool call, but {said}, not "tool_call"', place, _OTHER_FORMAT)
    embedded = [*held_calls(fields), *calls_within([fields.get(key) for key in ("content", *_REPLY_KEYS)])]
    for call in embedded:
        name = first_of(first_of(call, ("function",)), NAME_KEYS) or first_of(call, NAME_KEYS) or call
        if not doubts or not isinstance(name, str):
            raise _embedded_call(name, place)
        doubts.note_embedded(name, place)
    if doubts and fields.get("tool"):
        doubts.voice(
            f'steps of type {shown(step.type)} have a "tool", but are not checked as calls',
            place,
            'if they are calls, write "type": "tool_call"; if results, "type": "tool_result"',
        )


def _embedded_call(tool: Any, place: Place) -> InputError:
    what = f"a call of {shown(tool)}" if isinstance(tool, str) else "a tool call"
    return InputError(f"this step holds {what}, which has no tool_call step of its own", place, _OTHER_FORMAT)


def _identifier(value: Any) -> str | int | None:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if value is None or type(value) in (str, int) else str(value)


def _trace_id(fields: dict[str, Any], place: Place) -> str | int | None:
    value = fields.get("trace_id")
    if isinstance(value, dict | list | bool):
        raise InputError(f'"trace_id" must be text or a number, not {shown(value)}', place, 'write it like "run-17"')
    return _identifier(value)


def _timestamp(value: Any) -> float | str | None:
    if isinstance(value, datetime):
        return value.isoformat()
    return value if type(value) in (str, int, float) else None


def _amount(fields: dict[str, Any], key: str, place: Place) -> float | None:
    if (value := fields.get(key)) is None:
        return None
    number = math.nan
    with suppress(TypeError, ValueError, OverflowError):
        number = math.nan if isinstance(value, bool) else float(value)
    if not 0 <= number < math.inf:
        raise InputError(
            f'"{key}" must be a number that is 0 or more, not {shown(value)}', place, "write null where it is unknown"
        )
    return number


def _count(fields: dict[str, Any], key: str, place: Place) -> int | None:
    number = _amount(fields, key, place)
    if number is not None and not number.is_integer():
        raise InputError(f'"{key}" must be a whole number, not {number}', place, "round it")
    return None if number is None else int(number)
