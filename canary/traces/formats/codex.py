"""Codex: a session's rollout with those of its subagents, and the output of `codex exec --json`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from canary.traces.events import Message, Result, stamp, steps_in, without_user
from canary.traces.format import Claim, Format
from canary.traces.formats import codex_tools
from canary.traces.harness import HARNESS_TEXT
from canary.traces.log import Log
from canary.traces.messages import Messages
from canary.traces.nodes import Node, first_of, identifier, object_in, type_of
from canary.traces.pipeline import Passage, Trace
from canary.traces.side_files import by_parent, in_order_of_time
from canary.traces.step import Step
from canary.traces.usage import read_usage

_ROLLOUT_TYPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_STREAM_TYPES = ("thread.started", "turn.started", "turn.completed", "item.started", "item.updated", "item.completed")
# These retell what has a record of its own, or are said between agents.
_ECHOES = re.compile(
    r"compact|reasoning|world_state|inter_agent|^agent_message$|ghost_snapshot|additional_tools|raw_response|_delta$"
    r"|^task_|^turn[._]|^thread[._]|_request$|review_mode|^collab_|sub_agent|^guardian|^hook|^error$|^item_started"
    r"|^token_count$|^(?:UserMessage|AgentMessage|HookPrompt|Reasoning|Plan|FunctionCallOutput|SubAgentActivity)$"
)
_ROLLOUT_NAME = re.compile(r"rollout-.*-([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl(?:\.zst)?")
_SPEAKERS = {"user_message": "user", "agent_message": "assistant"}


def claims(record: dict[str, Any]) -> Claim:
    kind = type_of(record)
    is_own = (kind in _ROLLOUT_TYPES and type(record.get("payload")) is dict) or record.get("record_type") == "state"
    is_streamed = kind in _STREAM_TYPES and not record.keys().isdisjoint(("thread_id", "item"))
    return Claim.OWN if is_own or is_streamed else Claim.NONE


def side_files(log: Path) -> list[Path]:
    found = [log]
    for file in found:
        if named := _ROLLOUT_NAME.fullmatch(file.name):
            children = by_parent(log.parent, "rollout-*", _parent_thread).get(named[1], [])
            found += [child for child in children if child not in found]
    return found[1:]


def _parent_thread(record: Any) -> Any:
    return object_in(record, "payload", "source", "subagent", "thread_spawn").get("parent_thread_id")


def read(records: Iterable[Node], log: Log, name: str | None) -> Iterator[Passage]:
    trace = Trace(name)
    threads: dict[Path | None, _Thread] = {}
    last_file = None
    for record, file in in_order_of_time(records, side_files(log.path) if log.path else [], log):
        starts_session = file is None and type_of(record.value) in ("session_meta", "thread.started")
        if starts_session and None in threads and threads[None].is_other_session(record):
            yield Passage(trace, [threads.pop(None).finish()], ends=True)
            trace = Trace(name)
        if file not in threads:
            threads[file] = _Thread(log)
        if file != last_file:
            trace.batches.interrupt()
            last_file = file
        yield Passage(trace, [stamp(threads[file].read(record), record.get("timestamp"))])
    known = {thread.id for thread in threads.values()}
    for thread in threads.values():
        for record in (record for agent, record in thread.spawned.items() if agent not in known):
            log.missing_subagent(record)
    yield Passage(trace, [thread.finish() for thread in threads.values()], ends=True)


class _Thread:
    def __init__(self, log: Log) -> None:
        self._log, self._messages = log, Messages(log)
        self.id: str | None = None
        self.spawned: dict[str, Node] = {}
        self._is_subagent = False
        self._inherited = 0
        """A subagent's rollout starts with so many records of its parent's."""
        self._tools = codex_tools.Tools()
        self._last: Step | None = None
        self._announced: Step | None = None
        self._unpaid: Step | None = None
        self._total: Any = None
        self._has_usage_records = False

    def is_other_session(self, header: Node) -> bool:
        return self._last is not None and _thread_id(header) != self.id

    def read(self, record: Node) -> Message:
        if type(ordinal := record.get("ordinal")) is int and 0 < ordinal < self._inherited:
            self._log.pass_over("records of the parent")
            return []
        events = self._events(record)
        if self._is_subagent:
            events = without_user(events)
        for step in steps_in([events]):
            if self._announced and self._announced.role != step.role:
                events = [self._announced, *events]
            self._announced, self._last = None, step
            self._unpaid = self._unpaid or (step if step.role != "user" else None)
        return events

    def finish(self) -> Message:
        return [*filter(None, [self._announced]), *self._tools.finish()]

    def _events(self, record: Node) -> Message:
        kind, payload = type_of(record.value), record["payload"]
        if kind == "response_item":
            return self._item(payload)
        if kind == "event_msg":
            return self._event(payload)
        if kind.startswith("item."):
            return self._turn_item(record["item"], is_streamed=True)
        if kind == "token_usage_record":
            self._has_usage_records = True
            return self._usage(payload, payload.get("usage"))
        if kind == "turn.completed":
            return self._usage(record, record.get("usage"))
        if kind in ("session_meta", "thread.started") and self.id is None:
            self.id = _thread_id(record)
            self._is_subagent = "subagent" in object_in(payload.value, "source")
            self._inherited = start if type(start := payload.get("subagent_history_start_ordinal")) is int else 0
            self._tools.logs_nested_calls = payload.get("history_mode") == "paginated"
        if kind == "turn_context":
            self._messages.model = payload.get("model")
        if (
            kind in _ROLLOUT_TYPES
            or record.get("record_type")
            or (not kind and "instructions" in object_in(record.value))
        ):
            self._log.pass_over(kind or "state")
            return []
        # The oldest rollouts have their items bare.
        return self._item(record)

    def _item(self, item: Node) -> Message:
        if _ECHOES.search(kind := type_of(item.value)):
            self._log.pass_over(kind)
            return []
        if item.get("role") == "user":
            item = self._users_part(item)
        events: Message = []
        for event in self._messages.read(item):
            if isinstance(event, Result):
                events += self._tools.answered(event)
                self._note_spawned(event)
            elif isinstance(event, Step) and event.tool:
                events += self._tools.called(event, item)
            else:
                events.append(event)
        return events

    def _users_part(self, item: Node) -> Node:
        """Newer versions say where each part of a message came from."""
        parts = item.get("content")
        origins = object_in(item.value, "internal_chat_message_metadata_passthrough").get("content_item_metadata")
        if type(parts) is not list or type(origins) is not list or len(parts) != len(origins):
            return item
        kept = [
            part
            for part, origin in zip(parts, origins, strict=True)
            if type_of(first_of(origin, ("provenance",))) in ("", "user", "unknown")
        ]
        if len(kept) < len(parts):
            self._log.pass_over(HARNESS_TEXT)
        return item.holding({"role": "user", "content": kept})

    def _note_spawned(self, result: Result) -> None:
        if type(result.value) is str and (spawned := re.match(r'\{"agent_id": ?"([\w-]+)"', result.value)):
            self.spawned[spawned[1]] = result.node

    def _event(self, event: Node) -> Message:
        kind = type_of(event.value)
        if kind == "token_count":
            info = object_in(event.value, "info")
            # The same count is sent again with each update of the rate limits.
            is_new = info and not self._has_usage_records and (info.get("total_token_usage") or info) != self._total
            if is_new:
                earlier, self._total = self._total, info.get("total_token_usage") or info
                return self._usage(event, info.get("last_token_usage") or _since(earlier, self._total))
        elif kind == "item_completed":
            return self._turn_item(event["item"], is_streamed=False)
        elif kind in _SPEAKERS:
            return self._announce(event, _SPEAKERS[kind])
        elif (events := self._tools.reported(event)) is not None:
            return events
        self._pass_over(event, kind)
        return []

    def _announce(self, event: Node, role: str) -> Message:
        """An event repeats the message next to it, and counts only where that is missing."""
        self._log.pass_over(type_of(event.value))
        if (self._last and self._last.role == role) or (role == "user" and self._is_subagent):
            return []
        earlier, told = self._announced, self._messages.text(event, role, str(event.get("message") or ""))
        self._announced = None
        if earlier:
            self._last = earlier
        self._announced = next(steps_in([told]), None)
        return [earlier] if earlier else []

    def _turn_item(self, item: Node, *, is_streamed: bool) -> Message:
        kind = type_of(item.value) or str(item.get("item_type"))
        if is_streamed and kind in ("agent_message", "assistant_message"):
            return self._messages.text(item, "assistant", str(item.get("text") or ""))
        if (events := self._tools.reported(item)) is not None:
            for agent in item["receiver_thread_ids"] if item.get("tool") == "spawn_agent" else ():
                self.spawned[str(agent.value)] = item
            return events
        self._pass_over(item, kind)
        return []

    def _pass_over(self, node: Node, kind: str) -> None:
        if _ECHOES.search(kind):
            self._log.pass_over(kind)
        else:
            self._log.pass_over_unknown(node)

    def _usage(self, node: Node, counts: Any) -> Message:
        """It is logged after the steps that it paid for."""
        if not (usage := read_usage(node, counts, node.get("model") or self._messages.model)):
            return []
        usage.step, self._unpaid = self._unpaid, None
        return [usage]


def _thread_id(header: Node) -> str | None:
    return identifier(header.get("thread_id") or header["payload"].get("id"))


def _since(earlier: Any, total: Any) -> dict[str, int]:
    before = object_in(earlier)
    counts = {key: count for key, count in object_in(total).items() if type(count) is int}
    return {key: max(count - was, 0) if type(was := before.get(key)) is int else count for key, count in counts.items()}


FORMAT = Format("codex", frozenset(("type", "record_type")), claims, read, side_files=side_files)
