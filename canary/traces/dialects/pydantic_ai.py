"""Pydantic AI's requests and responses, which have a kind in place of a role."""

from typing import TYPE_CHECKING, Any

from canary.traces.events import Message, call, result, stamp
from canary.traces.failure import logged_error
from canary.traces.format import Dialect
from canary.traces.nodes import Node

if TYPE_CHECKING:
    from canary.traces.messages import Messages


def claims(item: dict[str, Any]) -> bool:
    return item.get("kind") in ("request", "response") and isinstance(item.get("parts"), list)


def read_item(item: Node, messages: "Messages") -> Message:
    if item.get("kind") == "response":
        return messages.content(item, item["parts"], "assistant")
    events: Message = []
    for part in item["parts"]:
        is_prompt = part.get("part_kind") == "user-prompt"
        events += stamp(messages.content(part, part["content"] if is_prompt else part, "user"), part.get("timestamp"))
    return events


def read_block(part: Node, kind: str) -> Message | None:
    fields = part.value
    if "part_kind" not in fields:
        return None
    tool, call_id = fields.get("tool_name"), fields.get("tool_call_id")
    if kind.endswith("tool-call"):
        return [call(part, tool, fields.get("args"), call_id)]
    if kind.endswith("tool-return"):
        failed = fields.get("outcome") not in (None, "success")
        return [result(part, call_id, fields.get("content"), failed or logged_error(fields), tool)]
    if kind == "retry-prompt":
        # Without a tool, it asks the model to word its reply again.
        return [result(part, call_id, fields.get("content"), True, tool)] if tool else []
    return None


DIALECT = Dialect("pydantic-ai", claims, read_item, read_block)
