"""ShareGPT, the format of many training sets: each item says whom it is `from`, and has a `value`."""

from typing import TYPE_CHECKING, Any

from canary.traces.dialects import openai_chat
from canary.traces.events import GOES_ON, Message, in_batch
from canary.traces.format import Dialect
from canary.traces.nodes import Node

if TYPE_CHECKING:
    from canary.traces.messages import Messages

_CALLERS = ("function_call", "function-call", "tool_call", "tool_calls")
_ROLES = {
    **dict.fromkeys(("gpt", "chatgpt", "bard", "bing"), "assistant"),
    **dict.fromkeys(("function_response", "function-response", "tool_response"), "tool"),
}


def claims(item: dict[str, Any]) -> bool:
    return isinstance(item.get("from"), str) and "value" in item


def read_item(item: Node, messages: "Messages") -> Message:
    speaker = item.value["from"].lower()
    if speaker in _CALLERS:
        return in_batch([openai_chat.read_call(entry) for entry in item["value"].unquoted()], GOES_ON)
    fields = {"content" if key == "value" else key: value for key, value in item.value.items() if key != "from"}
    return messages.message(item.holding(fields), _ROLES.get(speaker, speaker))


DIALECT = Dialect("sharegpt", claims, read_item)
