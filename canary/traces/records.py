"""Where a conversation stands in a record that wraps it, and the places that `--at` names."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct

from canary.support.paths import JsonPath, key_or_index
from canary.traces.events import Message, Result, marks, steps_in
from canary.traces.lenient_json import parsed
from canary.traces.messages import SESSION_KEYS, is_item, is_response
from canary.traces.nodes import Node, first_of, identifier
from canary.traces.signs import CALL_HOLDERS
from canary.traces.step import Step
from canary.traces.usage import Usage

CONVERSATION_KEYS = (
    "messages",
    "traj",
    "trajectory",
    "steps",
    "conversation",
    "chat_history",
    "history",
    "items",
    "conversations",
)
_REQUEST_KEYS = (
    "input",
    "inputs",
    "prompt",
    "contents",
    "request",
    "body",
    "responses_create_params",
    "original_input",
)
_RESPONSE_KEYS = (
    "output",
    "outputs",
    "response",
    "completion",
    "new_items",
    "generated_items",
    "result",
    "generations",
    "chosen",
)
RUN_KEYS = (*_RESPONSE_KEYS, *CONVERSATION_KEYS, *CALL_HOLDERS, "intermediate_steps", "observations", "child_runs")
"""Where a record tells what happened, as opposed to what was expected."""
_ID_KEYS = (*SESSION_KEYS, "id", "custom_id", "run_id", "task_id")
_MAX_WRAPPERS = 3


class Conversation(Struct):
    """The items that a record holds."""

    asked: list[Node]
    """A history, or a request."""
    answered: list[Node]


def record_id(record: Node) -> str | None:
    return identifier(first_of(record.value, _ID_KEYS))


def conversation_in(
    record: Node, is_step: Callable[[Any], bool] = is_item, depth: int = _MAX_WRAPPERS
) -> Conversation | None:
    """The one conversation that stands under the usual keys."""
    if type(record.value) is not dict or not depth:
        return None

    def first_found(keys: tuple[str, ...]) -> list[Node]:
        for key in filter(record.value.get, keys):
            inner = record[key].unquoted()
            if type(inner.value) is list:
                if len(inner.value) == 1 and type(inner.value[0]) is list and not is_step(inner.value[0]):
                    inner = inner[0]  # A batch of one.
                if any(is_step(parsed(item, python=True)) for item in inner.value):
                    return list(inner)
            elif found := conversation_in(inner, is_step, depth - 1):
                return found.asked + found.answered
            elif is_item(inner.value):
                return [inner]
        return []

    asked = first_found(CONVERSATION_KEYS) or first_found(_REQUEST_KEYS)
    answered = [record] if is_response(record.value) else first_found(_RESPONSE_KEYS)
    if answered and not asked:
        asked = _plain_text(record, _REQUEST_KEYS, "user")
    if asked and not answered and asked[-1].get("role") == "user":
        answered = _plain_text(record, _RESPONSE_KEYS[:4], "assistant")
    return Conversation(asked, answered) if asked or answered else None


def _plain_text(record: Node, keys: tuple[str, ...], role: str) -> list[Node]:
    for key in filter(record.get, keys):
        text = record[key] if isinstance(record.get(key), str) else record[key][keys[0]]
        if isinstance(text.value, str):
            return [text.holding({"role": role, "content": text.value})]
    return []


def joined(asked: list[Message], answered: list[Message]) -> list[Message]:
    """Each step once: a graph's output repeats its input, and a history may already end with the response."""
    told, new = _happenings(asked), _happenings(answered)
    if not told or not new:
        return asked + answered
    if len(new) > len(told) and all(map(_is_same, told, new)):
        return answered
    if len(new) > len(told) or not all(map(_is_same, repeated := told[-len(new) :], new)):
        return asked + answered
    usages = [event for message in answered for event in message if type(event) is Usage]
    if usages and not any(type(event) is Usage for event in asked[-1]):
        for usage in usages:
            usage.step = next(steps_in([[*repeated]]), None)
        return [*asked, [*usages]]
    return asked


def _happenings(messages: list[Message]) -> list[Step | Result]:
    return [event for message in messages for event in message if not isinstance(event, Usage)]


def _is_same(one: Step | Result, other: Step | Result) -> bool:
    if isinstance(one, Step) and isinstance(other, Step):
        return marks(one) == marks(other)
    return isinstance(one, Result) and isinstance(other, Result) and (one.id, one.value) == (other.id, other.value)


def select(node: Node, path: JsonPath, name: str | None = None) -> Iterator[tuple[Node, str | None]]:
    """What stands at the path, each with the id of the nearest record around it. A missing part gives a null node."""
    if not path or node.value is None:
        yield node.unquoted(), name
        return
    node, name = node.unquoted(), record_id(node) or name
    if path[0] is None:
        children = node.children()
    else:
        children = iter([node[path[0] if (key := key_or_index(node.value, path[0])) is None else key]])
    for child in children:
        yield from select(child, path[1:], name)
