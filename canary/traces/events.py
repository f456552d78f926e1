"""What readers find in a log: steps, the results of calls, and what a model call used."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct, json

from canary.traces.failure import PYTHON_OPENINGS, conclude, plain_result
from canary.traces.lenient_json import parsed
from canary.traces.limits import MAX_DEPTH, is_too_deep, too_deep
from canary.traces.nodes import Node, identifier
from canary.traces.signs import unreadable_call
from canary.traces.step import Step
from canary.traces.usage import Usage

# What a reader may put in `batch`, for `Batches` to resolve.
GOES_ON = "\x7fgoes on"
"""In a flat list of items, a call belongs to whatever the model wrote just before it."""
STARTS = "\x7fstarts"
"""Where one logged message holds several of the model's."""

_SORTED = json.Encoder(order="sorted")


class Result(Struct, gc=False):
    node: Node
    id: str | None
    tool: str | None
    value: Any
    error: Any


Event = Step | Result | Usage
Message = list[Event]
"""The events of one logged message. Its calls were made together, and their results come in the same order."""


def said(node: Node, role: str, text: str) -> Step:
    return Step("message", None, role, text, line=node.line, pointer=node.pointer or None)


def call(node: Node, tool: Any, arguments: Any, call_id: Any) -> Step:
    if type(tool) is not str or not (tool := tool.strip()):
        raise unreadable_call(node, "it names no tool")
    if type(arguments) is not str:
        _check_depth(arguments, node)
    else:
        text, arguments = arguments, parsed(arguments, python=True) if arguments.strip() else {}
        if len(text) > MAX_DEPTH and text.count("[") + text.count("{") >= MAX_DEPTH:
            _check_depth(arguments, node)
    return Step("tool_call", tool, args=arguments, id=identifier(call_id), line=node.line, pointer=node.pointer or None)


def result(node: Node, call_id: Any, value: Any, error: Any = None, tool: Any = None) -> Result:
    if type(value) is not str or value.startswith(PYTHON_OPENINGS):
        value = plain_result(value)
    if type(value) is not str or error:
        _check_depth(value, node)
        _check_depth(error, node)
    return Result(node, identifier(call_id), tool if type(tool) is str else None, value, error)


def with_result(step: Step, node: Node, value: Any, error: Any = None) -> Step:
    """For a record that holds both a call and what it gave."""
    if value is not None or error:
        found = result(node, None, value, error)
        conclude(step, found.value, found.error)
    return step


def steps_in(messages: Iterable[Message]) -> Iterator[Step]:
    return (event for message in messages for event in message if isinstance(event, Step))


def stamp(events: Message, timestamp: Any) -> Message:
    if type(timestamp) in (str, int, float):
        for event in events:
            if isinstance(event, Step) and event.timestamp is None:
                event.timestamp = timestamp
    return events


def in_batch(events: Message, batch: str | None) -> Message:
    """For a format that logs a model's message in pieces."""
    for event in events:
        if isinstance(event, Step) and event.role != "user" and batch:
            event.batch = batch
    return events


def without_user(events: Message) -> Message:
    """For a prompt that a program wrote, such as that of a subagent."""
    return [event for event in events if not (isinstance(event, Step) and event.role == "user")]


def marks(step: Step) -> list[int]:
    """What a step is known by when it is told again, the surest last. Some frameworks drop the ids of calls then."""
    if step.tool is None:
        return [hash((step.role, "".join(step.content.split())))]
    by_content = hash((step.tool, _SORTED.encode(step.args or {})))
    return [by_content] if step.id is None else [by_content, hash((step.tool, "id", step.id))]


def not_among(calls: list[Step], others: list[Step]) -> list[Step]:
    """Two calls are the same by their ids or, where either has none, by their tool and arguments."""
    if not calls or not others:
        return calls
    ids = {other.id for other in others} - {None}
    if not (calls := [step for step in calls if step.id not in ids]):
        return []
    alike = {marks(other)[0] for other in others}
    alike_without_id = {marks(other)[0] for other in others if other.id is None}
    return [step for step in calls if marks(step)[0] not in (alike if step.id is None else alike_without_id)]


def _check_depth(value: Any, node: Node) -> None:
    if type(value) in (dict, list) and is_too_deep(value, MAX_DEPTH - 1):
        raise too_deep(node.place)
