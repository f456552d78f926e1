"""Vercel's AI SDK: the messages that it sends a model, and those that it keeps for a chat window."""

from typing import Any

from canary.traces.events import STARTS, Message, call, result, with_result
from canary.traces.failure import logged_error
from canary.traces.format import Dialect
from canary.traces.nodes import Node, first_of, type_of
from canary.traces.signs import ARGUMENT_KEYS, NAME_KEYS
from canary.traces.step import Step

_ID_KEYS = ("toolCallId", "tool_call_id", "id")
_OUTPUT_COVERS = ("text", "json", "content", "error-text", "error-json")


def read_block(part: Node, kind: str) -> Message | None:
    fields = part.value
    if "part_kind" in fields or not kind.startswith(("tool-", "dynamic-tool")):
        return None
    if kind == "tool-call":
        return [_call(part, fields)]
    if kind in ("tool-result", "tool-error"):
        value, error = _outcome(fields)
        error = error or (kind == "tool-error") or error
        return [result(part, first_of(fields, _ID_KEYS), value, error, first_of(fields, NAME_KEYS))]
    if kind == "tool-invocation":
        fields = fields.get("toolInvocation")
    elif kind != "dynamic-tool" and not fields.get("state"):
        return None
    return [with_result(_call(part, fields, kind.removeprefix("tool-")), part, *_outcome(fields))]


def calls_beside(message: Node) -> list[Step]:
    shown = message["toolInvocations"] if message.get("toolInvocations") else ()
    calls = [with_result(_call(one, one.value), one, *_outcome(one.value)) for one in shown]
    rounds = [None, *(one.get("step") for one in shown)]
    for step, before, now in zip(calls, rounds, rounds[1:], strict=False):
        # The message's text is that of all its rounds.
        step.batch = None if now == before else STARTS
    return calls


def _call(part: Node, fields: Any, name: str | None = None) -> Step:
    name = first_of(fields, NAME_KEYS) or (name if name not in ("invocation", "dynamic-tool") else None)
    return call(part, name, first_of(fields, ARGUMENT_KEYS), first_of(fields, _ID_KEYS))


def _outcome(fields: Any) -> tuple[Any, Any]:
    value = first_of(fields, ("result", "output", "content"))
    kind = type_of(value)
    failed = first_of(fields, ("state",)) in ("output-error", "output-denied")
    if kind in _OUTPUT_COVERS and "value" in value:
        value, failed = value["value"], failed or kind.startswith("error")
    return value, first_of(fields, ("errorText",)) or failed or kind == "execution-denied" or logged_error(fields)


DIALECT = Dialect("vercel-ai", read_block=read_block, calls_beside=calls_beside)
