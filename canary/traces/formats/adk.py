"""Google's Agent Development Kit: a session, or its events alone."""

from collections.abc import Iterable, Iterator
from typing import Any

from canary.traces.events import Message, without_user
from canary.traces.format import Claim, Format
from canary.traces.log import Log
from canary.traces.messages import Messages
from canary.traces.nodes import Node, first_of, identifier, object_in
from canary.traces.pipeline import Passage, Trace
from canary.traces.signs import unreadable


def claims(record: dict[str, Any]) -> Claim:
    if _is_event(record):
        return Claim.OWN
    return (
        Claim.WHOLE if isinstance(events := record.get("events"), list) and any(map(_is_event, events)) else Claim.NONE
    )


def _is_event(record: Any) -> bool:
    if not isinstance(first_of(record, ("author",)), str):
        return False
    return (
        "invocation_id" in record
        or "invocationId" in record
        or ("parts" in object_in(record, "content") and "role" not in record)
    )


def read(records: Iterable[Node], log: Log, name: str | None) -> Iterator[Passage]:
    messages, loose = Messages(log), Trace(name)
    for record in records:
        if isinstance(record.get("events"), list):
            events = [_event(event, messages) for event in record["events"]]
            yield Passage(Trace(identifier(record.get("id")) or name, record), events, ends=True)
        else:
            yield Passage(loose, [_event(record, messages)])
    yield Passage(loose, ends=True)


def _event(event: Node, messages: Messages) -> Message:
    content, author = event["content"], event.get("author")
    if not isinstance(author, str):
        return messages.read(event)
    if event.get("partial") or not content.value:
        messages.log.pass_over("partial events" if event.get("partial") else "events without content")
        return []
    if not isinstance(content.value, dict):
        raise unreadable(event, "a message", "its content has no parts")
    # An agent hands a model its tools' results in the user's role.
    role = "user" if author == "user" or content.get("role") == "user" else "assistant"
    events = messages.content(content, content["parts"], role)
    return messages.with_details(events if author == "user" else without_user(events), event)


FORMAT = Format("adk", frozenset(("author", "events")), claims, read)
