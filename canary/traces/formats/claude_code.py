"""Claude Code: a session's transcript with those of its subagents, and the output of `--output-format stream-json`."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from canary.support.token_usage import TokenUsage
from canary.traces.events import Message, call, in_batch, stamp, steps_in, without_user
from canary.traces.failure import conclude
from canary.traces.format import Claim, Format
from canary.traces.harness import HARNESS_TEXT, background_end
from canary.traces.limits import RESULT_REACH
from canary.traces.log import Log
from canary.traces.messages import SESSION_KEYS, Messages
from canary.traces.nodes import Node, first_of, identifier, object_in, type_of
from canary.traces.pipeline import Passage, Sessions
from canary.traces.side_files import by_parent, in_order_of_time
from canary.traces.signs import held_calls, unreadable, unreadable_call
from canary.traces.step import Step
from canary.traces.usage import Usage, amount

_OWN_TYPES = ("queue-operation", "file-history-snapshot", "api-request-route", "last-prompt")
# These may quote a message or a call, which also has a record of its own.
_ECHOES = (*_OWN_TYPES, "summary", "system", "stream_event", "tool_progress", "tool_use_summary", "tools-used")
_NOT_THE_USERS = (
    *("isMeta", "isSidechain", "isCompactSummary", "isSynthetic", "isVisibleInTranscriptOnly"),
    *("parent_tool_use_id", "sourceToolUseID", "hookText"),
)


def claims(record: dict[str, Any]) -> Claim:
    kind = type_of(record)
    is_message = kind in ("user", "assistant") and first_of(record.get("message"), ("role", "content")) is not None
    return Claim.OWN if is_message or kind in _OWN_TYPES else Claim.NONE


def side_files(log: Path) -> list[Path]:
    if not log.name.endswith(".jsonl"):
        return []
    folder = log.with_suffix("")
    kept = sorted(
        file for part in ("subagents", "tool-results") for file in (folder / part).rglob("*") if file.is_file()
    )
    # Older versions kept them in the folder of the sessions.
    older = by_parent(log.parent, "agent-*.jsonl", _parent_session).get(log.stem, [])
    index = [log.with_name("sessions-index.json")] if len(log.stem) == 36 else []
    return [*kept, *older, *index]


def _parent_session(record: Any) -> Any:
    return first_of(record, ("isSidechain",)) and record.get("sessionId")


def read(records: Iterable[Node], log: Log, name: str | None) -> Iterator[Passage]:
    files = [file for file in side_files(log.path) if file.suffix == ".jsonl"] if log.path else []
    sessions, transcript, session = Sessions(log, name), _Transcript(log), ""
    for record, side_file in in_order_of_time(records, files, log):
        if not (side_file and session):
            session = identifier(first_of(record.value, SESSION_KEYS)) or session
        if events := transcript.read(record):
            yield Passage(sessions[session], [without_user(events) if side_file else events])
    yield Passage(sessions[session], [[lost] for lost in transcript.finish()])
    yield from sessions.ends()


class _Transcript:
    def __init__(self, log: Log) -> None:
        self._log, self._messages = log, Messages(log)
        self._rows: set[int] = set()
        self._calls: set[Any] = set()
        self._recent_calls: deque[Step] = deque(maxlen=RESULT_REACH)
        self._started: list[Node] = []
        self._agents_seen: set[str | None] = set()
        self._agents_started: dict[str | None, Node] = {}
        self._output_tokens: dict[tuple[str | None, str | None], int] = {}

    def read(self, record: Node) -> Message:
        kind = type_of(record.value)
        if kind in ("user", "attachment", "queue-operation"):
            self._note_background_end(record.value)
        if kind in ("user", "assistant"):
            return self._message(record)
        if kind == "progress" and "message" in object_in(record.value, "data", "message"):
            self._agents_seen.add(identifier(record["data"].get("agentId")))
            return without_user(self._message(record["data"]["message"]))
        if kind == "attachment":
            return self._attachment(record)
        if kind == "result":
            return self._uncounted_output(record)
        if kind == "call-started":
            self._started.append(record)
        if kind in _ECHOES or kind.startswith(("api-request", "call-started", "control_", "progress")):
            self._log.pass_over(kind)
            return []
        return self._messages.read(record)

    def _note_background_end(self, fields: dict[str, Any]) -> None:
        """A command in the background is answered at once, as if it had succeeded."""
        told = first_of(fields.get("message") or fields.get("attachment") or fields, ("content", "prompt"))
        if (end := background_end(told)) and end[1]:
            for step in self._recent_calls:
                if step.id == end[0]:
                    conclude(step, step.result, end[1])

    def _message(self, record: Node) -> Message:
        fields, message = record.value, record["message"]
        if type(message.value) is not dict:
            raise unreadable(record, "a message", 'its "message" is no object')
        if held_calls(fields):
            raise unreadable_call(record, "it stands beside its message, not in it")
        if fields.get("isApiErrorMessage") or message.get("model") == "<synthetic>" or self._is_repeat(fields):
            self._log.pass_over("repeated or synthetic messages")
            return []
        events = self._messages.read(
            message if "role" in message.value else message.holding({"role": fields["type"], **message.value})
        )
        in_batch(events, identifier(message.get("id")))
        self._agents_seen.add(identifier(first_of(fields, ("agentId", "agent_id"))))
        outcome = first_of(fields, ("toolUseResult", "tool_use_result"))
        if (agent := identifier(first_of(outcome, ("agentId",)))) and outcome.get("totalToolUseCount") != 0:
            self._agents_started[agent] = record
        for event in events:
            if type(event) is Usage:
                self._output_tokens[event.model, event.response_id] = event.used.output_tokens or 0
        for step in steps_in([events]):
            self._calls.add(step.id)
            self._recent_calls.append(step)
        if fields["type"] == "user" and not _is_from_user(fields) and (kept := without_user(events)) != events:
            self._log.pass_over(HARNESS_TEXT)
            events = kept
        return self._messages.with_details(events, record)

    def _is_repeat(self, fields: dict[str, Any]) -> bool:
        """A resumed session writes earlier rows again, and a subagent's may stand in two files."""
        if type(fields.get("uuid")) is not str:
            return False
        known = len(self._rows)
        self._rows.add(hash((fields["uuid"], msgspec.json.encode(fields["message"].get("content")))))
        return len(self._rows) == known

    def _attachment(self, record: Node) -> Message:
        """What the user types while the agent works is attached to its next request."""
        attached = record["attachment"]
        is_typed = type_of(attached.value) == "queued_command" and attached.get("commandMode") in (None, "prompt")
        if is_typed and _is_from_user(attached.value) and _is_from_user(record.value):
            return stamp(self._messages.content(attached, attached["prompt"], "user"), record.get("timestamp"))
        self._log.pass_over("attachment")
        return []

    def _uncounted_output(self, record: Node) -> Message:
        """A streamed message states its output tokens before it has any. The line that ends the run has them all."""
        self._log.pass_over("result")
        counted: Counter[str | None] = Counter()
        for (model, _), count in self._output_tokens.items():
            counted[model] += count
        used = object_in(record.value, "modelUsage").values()
        missing = round(sum(amount(first_of(one, ("outputTokens",)), record) or 0 for one in used)) - counted.total()
        if missing <= 0 or not counted:
            return []
        model = counted.most_common(1)[0][0]
        self._output_tokens[model, f"line {record.line}"] = missing
        return [Usage(TokenUsage(output_tokens=missing), model)]

    def finish(self) -> Message:
        """The calls that started, but whose message was never written."""
        for agent, record in self._agents_started.items():
            if agent not in self._agents_seen:
                self._log.missing_subagent(record)
        lost = (record for record in self._started if identifier(record.get("toolUseId")) not in self._calls)
        return [call(record, record.get("name"), record.get("input"), record.get("toolUseId")) for record in lost]


def _is_from_user(fields: dict[str, Any]) -> bool:
    origin = first_of(fields.get("origin"), ("kind",))
    return origin in (None, "human", "user") and not any(map(fields.get, _NOT_THE_USERS))


FORMAT = Format("claude-code", frozenset(["type"]), claims, read, side_files=side_files)
