"""LangChain and LangGraph messages, as `dumpd`, `messages_to_dict` and `model_dump` write them."""

from typing import TYPE_CHECKING, Any

from canary.traces.dialects import openai_chat
from canary.traces.events import Message, call, not_among, with_result
from canary.traces.format import Dialect
from canary.traces.nodes import Node, first_of, identifier, type_of
from canary.traces.step import Step
from canary.traces.usage import read_usage

if TYPE_CHECKING:
    from canary.traces.messages import Messages

_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool", "function": "function", "chat": ""}
_OWN_KEYS = ("additional_kwargs", "response_metadata", "tool_call_id")


def claims(item: dict[str, Any]) -> bool:
    return _is_update(item) if len(item) == 1 else _is_message(item)


def _is_message(item: Any) -> bool:
    if type(item) is not dict or (kind := _kind(item)) not in _ROLES:
        return False
    if _body_key(item):
        return True
    if "role" in item and "additional_kwargs" not in item:
        return False
    return any(map(item.__contains__, ("content", "tool_calls") if kind in ("human", "ai") else _OWN_KEYS))


def _is_update(item: dict[str, Any]) -> bool:
    """The messages that one node of a streaming graph added. They go on from the update before."""
    added = first_of(next(iter(item.values())), ("messages",))
    added = added if isinstance(added, list) else [added]
    return bool(added) and all(_is_message(one) and _kind(one) != "human" for one in added)


def read_item(item: Node, messages: "Messages") -> Message:
    if len(item.value) == 1:
        return [event for update in item.children() for added in update["messages"] for event in messages.read(added)]
    key = _body_key(item.value)
    body = item[key] if key else item
    metadata = body.get("response_metadata")
    counts = body.get("usage_metadata") or first_of(metadata, ("token_usage", "tokenUsage", "usage"))
    usage = read_usage(body, counts, first_of(metadata, ("model_name", "model", "model_id")))
    if usage:
        usage.response_id = identifier(body.get("id"))
    events = messages.message(body, _ROLES[_kind(item.value)] or body.get("role"))
    return [usage, *events] if usage else events


def calls_beside(body: Node) -> list[Step]:
    """Those that are not in `tool_calls`. LlamaIndex keeps its calls in `additional_kwargs` too."""
    calls = []
    for entry in body["invalid_tool_calls"] if body.get("invalid_tool_calls") else ():
        step = call(entry, entry.get("name"), entry.get("args"), entry.get("id"))
        calls.append(with_result(step, entry, None, str(entry.get("error") or "the arguments could not be parsed")))
    if body.get("tool_call_chunks") and not (calls or body.get("tool_calls")):
        calls += (call(part, part.get("name"), part.get("args"), part.get("id")) for part in body["tool_call_chunks"])
    if body.get("additional_kwargs"):
        listed = calls + openai_chat.read_calls(body)
        calls += not_among(openai_chat.read_calls(body["additional_kwargs"]), listed)
    return calls


def _kind(item: dict[str, Any]) -> str:
    path = item.get("id")
    name = str(path[-1]) if "lc" in item and isinstance(path, list) and path else type_of(item)
    return name.removesuffix("Chunk").removesuffix("Message").lower()


def _body_key(item: dict[str, Any]) -> str | None:
    if "lc" in item and isinstance(item.get("kwargs"), dict):
        return "kwargs"
    return "data" if isinstance(data := item.get("data"), dict) and "content" in data else None


DIALECT = Dialect("langchain", claims, read_item, calls_beside=calls_beside)
