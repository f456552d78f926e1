"""OpenAI Chat Completions: `tool_calls` on a message, answered by messages with the role `tool`."""

from typing import TYPE_CHECKING, Any

from canary.traces.events import Message, Result, call, not_among, result, with_result
from canary.traces.failure import logged_error
from canary.traces.format import Dialect
from canary.traces.nodes import Node, first_of
from canary.traces.signs import ARGUMENT_KEYS, NAME_KEYS, unreadable_call
from canary.traces.step import Step

if TYPE_CHECKING:
    from canary.traces.messages import Messages

_PLAIN_CALL = frozenset(("id", "type", "function", "index"))
_PLAIN_FUNCTION = frozenset(("name", "arguments"))
_NAME_KEYS = (*NAME_KEYS, "function", "function_name")


def claims(item: dict[str, Any]) -> bool:
    if "role" not in item:
        return is_completion(item)
    return item["role"] in ("tool", "function") or bool(item.get("tool_calls") or item.get("function_call"))


def is_completion(item: dict[str, Any]) -> bool:
    choices = item.get("choices")
    return isinstance(choices, list) and any(first_of(choice, ("message", "delta")) is not None for choice in choices)


def read_item(item: Node, messages: "Messages") -> Message | None:
    if "role" in item.value:
        return None
    events: Message = []
    for choice in item["choices"]:
        if choice.get("message") is None:
            hint = "log the whole message, once the stream has ended"
            raise choice.error("this is a piece of a streamed reply", hint)
        events += messages.read(choice["message"])
    return events


def read_calls(message: Node) -> list[Step]:
    if type(listed := message.get("tool_calls")) is list and len(listed) == 1 and message.is_one_line:
        # One call is the usual number, and needs no node for its list.
        at = f"{message.pointer}.tool_calls[0]" if message.pointer else "tool_calls[0]"
        calls = [read_call(Node(listed[0], message.file, message.line, at))]
    else:
        entries = message["tool_calls"]
        calls = list(map(read_call, entries.unquoted())) if listed else []
    if message.get("function_call"):
        # Some gateways repeat the first of `tool_calls` in the older field.
        calls += not_among(list(map(read_call, message["function_call"].unquoted())), calls)
    return calls


def read_call(entry: Node) -> Step:
    fields = entry.value
    if type(fields) is not dict:
        raise unreadable_call(entry, "it is not an object")
    function = fields.get("function")
    if type(function) is dict and function.keys() == _PLAIN_FUNCTION and _PLAIN_CALL.issuperset(fields):
        return call(entry, function["name"], function["arguments"], fields.get("id"))
    call_id = first_of(fields, ("id", "call_id", "tool_call_id", "toolCallId"))
    if type(custom := fields.get("custom")) is dict:
        return call(entry, custom.get("name"), {"input": custom.get("input")}, call_id)
    named = function if type(function) is dict else fields
    step = call(entry, first_of(named, _NAME_KEYS), first_of(named, ARGUMENT_KEYS), call_id)
    if not _PLAIN_CALL.issuperset(fields):
        with_result(step, entry, first_of(fields, ("result", "output")), logged_error(fields))
        if isinstance(requestor := fields.get("requestor"), str):
            step.original = {"requestor": requestor}
    return step


def is_call(block: Node) -> bool:
    return block.get("type") == "function" and first_of(block.get("function"), ("arguments",)) is not None


def read_block(block: Node, kind: str) -> Message | None:
    return [read_call(block)] if is_call(block) else None


def read_result(message: Node) -> Result:
    fields = message.value
    call_id = first_of(fields, ("tool_call_id", "toolCallId", "call_id", "id"))
    value = first_of(fields, ("content", "result", "output"))
    return result(message, call_id, value, logged_error(fields), first_of(fields, NAME_KEYS))


DIALECT = Dialect("openai-chat", claims, read_item, read_block, calls_beside=read_calls, is_response=is_completion)
