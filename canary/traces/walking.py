"""Handing the records of a log to their formats, and reading the conversations of those that no format claims."""

from collections.abc import Iterable, Iterator
from itertools import chain

from canary.traces.detection import (
    SAMPLE_SIZE,
    accepted,
    format_of_run,
    is_record,
    is_step,
    leads_to_steps,
    take_sample,
    whole_format,
)
from canary.traces.dialects import NAMED_DIALECTS
from canary.traces.events import Message, steps_in
from canary.traces.log import AT_HINT, Log
from canary.traces.messages import SESSION_KEYS, Messages, is_item
from canary.traces.nodes import Node, first_of, identifier
from canary.traces.pipeline import Passage, Sessions, Trace
from canary.traces.records import (
    CONVERSATION_KEYS,
    RUN_KEYS,
    Conversation,
    conversation_in,
    joined,
    record_id,
)
from canary.traces.signs import holds_call, refuse_if_step, refuse_unread_calls, unreadable_call
from canary.traces.usage import Usage, usage_of

_COLLECTION_KEYS = ("simulations", "conversations", "results", "traces", "runs", "records", "data", "values")


def read_run(nodes: Iterable[Node], log: Log, name: str | None = None, depth: int = 0) -> Iterator[Passage]:
    """Reads values that follow each other: the lines of a file, or the items of a list."""
    nodes = iter(nodes)
    sample = take_sample(nodes)
    nodes = chain(sample, nodes)
    if format := format_of_run(sample, log):
        yield from format.read(nodes, log, name)
        return
    may_search = not any(map(whole_format, sample))
    has_items = any(is_item(node.value) and not _stands_alone(node) for node in sample)
    messages, sessions, session, first_item = Messages(log), Sessions(log, name), "", None
    for node in nodes:
        if format := whole_format(node):
            yield from accepted(format, node, log).read([node], log, name)
        elif not has_items and node.get("role") is None and (found := conversation_in(node, is_step)) and found.asked:
            yield from _conversation(node, found, log, record_id(node) or name)
        elif (has_items or is_item(node.value)) and not _stands_alone(node):
            # Messages that no record wraps make one conversation, or one for each session that they name.
            first_item = first_item or _as_message(node, log)
            session = identifier(first_of(node.value, SESSION_KEYS)) or session
            yield Passage(sessions[session], [messages.read(node)])
        else:
            yield from _record(node, log, record_id(node) or name, depth if may_search else None)
    yield from sessions.ends()
    if first_item and not sessions.has_steps:
        log.skip(first_item, "this conversation has no user or assistant message and no call")


def _stands_alone(node: Node) -> bool:
    return not is_item(node.value) if isinstance(node.value, list) else node.get("role") is None and is_record(node)


def _as_message(item: Node, log: Log) -> Node:
    if log.options.format not in (None, *NAMED_DIALECTS):
        raise item.error(f"this is a message, not the format {log.options.format}", "leave out --format")
    log.account.readers["messages"] = None
    return item


def _record(record: Node, log: Log, name: str | None, depth: int | None) -> Iterator[Passage]:
    """`depth` is that of the general search, which has no part in a file that a format claims."""
    if found := conversation_in(record, is_step):
        yield from _conversation(record, found, log, name)
    elif depth is not None and (places := _places_within(record, depth)):
        if isinstance(record.value, dict):
            log.account.readers["general search"] = None
        for place in places:
            yield from read_run(place, log, name, depth + 1)
    elif holds_call(first_of(record.value, CONVERSATION_KEYS)):
        raise unreadable_call(record)
    elif key := next((key for key in CONVERSATION_KEYS[:4] if record.get(key)), None):
        raise record[key].error("these are no messages of any known format", AT_HINT)
    else:
        refuse_if_step(record)
        log.skip(record, "no conversation was found in this record")


def _conversation(record: Node, found: Conversation, log: Log, name: str | None) -> Iterator[Passage]:
    items = found.asked + found.answered
    if format := format_of_run(items[:SAMPLE_SIZE], log):
        yield from format.read(items, log, name)
        return
    _as_message(items[0], log)
    read = Messages(log, record.get("model") or first_of(record.get("request"), ("model",))).read
    messages = list(map(read, found.asked))
    if found.answered:
        messages = joined(messages, list(map(read, found.answered)))
    if keys := _unread_keys(record, items):
        refuse_unread_calls(record, keys, {step.tool for step in steps_in(messages)})
    if (whole := usage_of(record, None)) and not any(type(event) is Usage for event in chain(*messages)):
        last: Message = [whole]
        messages.append(last)
    if name and log.has_trace(name) and (key := next(filter(record.get, SESSION_KEYS), None)):
        log.doubt(
            "records share their id with an earlier one",
            record.describe(f"an earlier record has the same {key}, but each is checked as a trace of its own"),
            record.place,
            f"for rules that span them, log the conversation as one record, or one message a line with its {key}",
        )
    yield Passage(Trace(name, record), messages, ends=True)


def _unread_keys(record: Node, items: list[Node]) -> list[str]:
    if items[-1] is record:
        return []
    start = len(record.pointer) + bool(record.pointer)
    read = {item.pointer[start:].partition("[")[0].partition(".")[0] for item in (items[0], items[-1])}
    return [key for key in filter(record.value.get, RUN_KEYS) if key not in read]


def _places_within(node: Node, depth: int) -> list[Node]:
    """The children that lead to a conversation. Where there is a usual key for many of them, only that one."""
    if isinstance(node.value, list):
        return [node] if leads_to_steps(node, depth) else []
    if not isinstance(node.value, dict):
        return []
    for key in filter(node.get, _COLLECTION_KEYS):
        if leads_to_steps(collection := node[key].unquoted(), depth):
            return [collection]
    return [child for child in map(Node.unquoted, node.children()) if leads_to_steps(child, depth)]
