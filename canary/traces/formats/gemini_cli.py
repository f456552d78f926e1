"""Gemini CLI: a session as one document or as lines, with its subagents, and `--output-format stream-json`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from canary.diagnostics import warning
from canary.traces.clock import seconds
from canary.traces.dialects.gemini import RESULT_KEYS
from canary.traces.events import (
    GOES_ON,
    Message,
    Result,
    call,
    in_batch,
    result,
    stamp,
    steps_in,
    with_result,
    without_user,
)
from canary.traces.failure import logged_error
from canary.traces.format import Claim, Format
from canary.traces.log import Log
from canary.traces.messages import Messages
from canary.traces.nodes import Node, first_of, identifier, object_in, type_of
from canary.traces.pipeline import Passage, Trace
from canary.traces.side_files import in_order_of_time
from canary.traces.usage import Usage, read_usage

_SESSION_NAME = re.compile(r"session-.*-([0-9a-f]{8})\.jsonl?")
_EXIT_CODE = re.compile(r"^Exit Code: (\S+)$|\ACommand exited with code: (\d+)", re.MULTILINE)
_CUT_SHORT = re.compile(
    r"\A(?:<untrusted_context>\n)?Command was (?:automatically )?cancelled"
    r"|^Signal: \w+\n(?:Background PIDs: .*\n)?Process Group PGID: ",
    re.MULTILINE,
)
_FENCED = re.compile(r"<untrusted_context[^<>]*>\n(.*?)\n</untrusted_context>", re.DOTALL)
_REFERENCED_FILES = "--- Content from referenced files ---"
_SHELL = "run_shell_command"
_QUICKEST_ANSWER_SECONDS = 0.5


def claims(record: dict[str, Any]) -> Claim:
    kind = type_of(record)
    if isinstance(messages := record.get("messages"), list):
        is_session = "projectHash" in record or any(type_of(message) == "gemini" for message in messages)
        return Claim.WHOLE if is_session and "sessionId" in record else Claim.NONE
    is_streamed = kind in ("tool_use", "tool_result") and "tool_id" in record and "tool" not in record
    is_start = record.keys() == {"type", "timestamp", "session_id", "model"} and kind == "init"
    is_header = "projectHash" in record and "sessionId" in record
    return Claim.OWN if kind == "gemini" or is_header or is_start or is_streamed else Claim.NONE


def side_files(log: Path) -> list[Path]:
    named = _SESSION_NAME.fullmatch(log.name)
    return sorted(log.parent.glob(f"{named[1]}-*/**/*.json*")) if named else []


def read(records: Iterable[Node], log: Log, name: str | None) -> Iterator[Passage]:
    session = _Session(log, name)
    for record, file in in_order_of_time(records, side_files(log.path) if log.path else [], log):
        if named := identifier(first_of(record.value, ("sessionId", "session_id"))):
            if not file and session.id not in (None, named):
                yield session.passage()
                session = _Session(log, name)
            session.start(named, record, file)
        session.take(record, file)
    yield session.passage()


class _Session:
    def __init__(self, log: Log, name: str | None) -> None:
        self._log, self._name, self._messages = log, name, Messages(log)
        self.id: str | None = None
        self._header: Node | None = None
        self._known_sessions: set[str] = set()
        self._is_subagent = False
        self._rows: dict[Any, tuple[Node, bool]] = {}
        """A message is written again whenever it changes. Each comes with whether it is a subagent's."""
        self._answered: set[Any] = set()
        self._replied_at: float | None = None
        self._has_streamed_command = False

    def start(self, session: str, header: Node, file: Path | None) -> None:
        self._known_sessions.add(session)
        if not file:
            self.id, self._header, self._is_subagent = session, header, header.get("kind") == "subagent"
            self._messages.model = header.get("model")

    def take(self, record: Node, file: Path | None, *, replaces: bool = True) -> None:
        if isinstance(record.get("messages"), list):
            for message in record["messages"]:
                self.take(message, file, replaces=replaces)
        elif record.get("$set") is not None:
            self._log.pass_over("$set")
            for message in record["$set"]["messages"]:
                self.take(message, file, replaces=False)
        elif record.get("projectHash") or record.get("$rewindTo") or record.get("$patch"):
            # Rewinding and trimming change what the model remembers, not what it did.
            self._log.pass_over("headers and changes of the history")
        elif (
            record.get("delta")
            and self._rows
            and (last := self._rows[key := next(reversed(self._rows))][0]).get("delta")
        ):
            text = f"{last.get('content') or ''}{record.get('content') or ''}"
            self._rows[key] = last.holding(last.value | {"content": text}), False
        else:
            key = (file, identifier(record.get("id")) or len(self._rows), type_of(record.value))
            if replaces or key not in self._rows:
                self._rows[key] = record, file is not None or self._is_subagent

    def passage(self) -> Passage:
        messages = [stamp(self._read(row, is_inner), row.get("timestamp")) for row, is_inner in self._rows.values()]
        return Passage(Trace(self.id or self._name, self._header), messages, ends=True)

    def _read(self, row: Node, is_subagents: bool) -> Message:
        kind = type_of(row.value)
        if kind == "gemini":
            return self._reply(row)
        if kind == "user":
            events = self._prompt(row)
            return without_user(events) if is_subagents else self._unless_hook(events, row)
        if kind == "tool_use":
            if row.get("tool_name") == _SHELL and not self._has_streamed_command:
                self._has_streamed_command = True
                message = "stream-json has no exit codes, so a command that failed counts as a success"
                self._log.warn(warning(message, row.place, "check the session's file in ~/.gemini/tmp instead"))
            return in_batch([call(row, row.get("tool_name"), row.get("parameters"), row.get("tool_id"))], GOES_ON)
        if kind == "tool_result":
            error = logged_error(row.value) or command_error(row.get("output"))
            return [result(row, row.get("tool_id"), row.get("output"), error)]
        if kind == "result":
            return [*filter(None, [read_usage(row, row.get("stats"), self._messages.model)])]
        if kind in ("info", "error", "warning", "init"):
            self._log.pass_over(kind)
            return []
        return self._messages.read(row)

    def _reply(self, row: Node) -> Message:
        events = self._messages.content(row, row["content"], "assistant")
        listed = {identifier(entry.get("id")) for entry in row["toolCalls"]}
        events = [event for event in events if not (listed and getattr(event, "tool", None))]
        events += map(self._call, row["toolCalls"])
        is_last = not any(step.tool for step in steps_in([events]))
        self._replied_at = seconds(row.get("timestamp")) if is_last else None
        return [*filter(None, [_usage(row)]), *events]

    def _call(self, entry: Node) -> Any:
        step = call(entry, entry.get("name"), entry.get("args"), entry.get("id"))
        responses = [first_of(first_of(part.value, RESULT_KEYS), ("response",)) for part in entry["result"]]
        response = next(filter(None, responses), None if any(responses) else entry.get("result"))
        output = first_of(response, ("output",)) or response
        error = logged_error(response) or entry.get("status") in ("error", "cancelled") or None
        if step.tool == _SHELL:
            error = error or command_error(output)
        if response is not None:
            self._answered.add(step.id)
        if (agent := identifier(entry.get("agentId"))) and agent not in self._known_sessions:
            self._log.missing_subagent(entry)
        return with_result(step, entry, tool_output(step.tool, output), error)

    def _prompt(self, row: Node) -> Message:
        """`displayContent` is what was typed, where files or a hook have added to it."""
        content = row["displayContent" if row.get("displayContent") else "content"]
        events = self._messages.content(row, content, "user")
        events = [event for event in events if not (type(event) is Result and event.id in self._answered)]
        for given in (event for event in events if type(event) is Result):
            given.error = given.error or command_error(first_of(given.value, ("output",)))
            given.value = tool_output(given.tool, given.value)
        for step in steps_in([events]):
            step.content = step.content and step.content.partition(_REFERENCED_FILES)[0].rstrip()
        return events

    def _unless_hook(self, events: Message, row: Node) -> Message:
        """The reason of a hook that blocks the end of a turn is logged just as the user's next message would be."""
        now, before = seconds(row.get("timestamp")), self._replied_at
        if not (now and before and 0 < now - before < _QUICKEST_ANSWER_SECONDS and any(steps_in([events]))):
            return events
        message = "this user message follows the reply at once, so it was taken for a hook's and left out"
        hint = "Gemini CLI logs both alike; if it was typed ahead, rules about the user's words may be wrong here"
        self._log.doubt("user messages were taken for a hook's", message, row.place, hint)
        return without_user(events)


def tool_output(tool: str | None, told: Any) -> Any:
    """An MCP server's own answer, whose fields rules read, without the tags that Gemini CLI puts around it."""
    if not (tool and tool.startswith("mcp_")):
        return told
    parts = told if type(told) is list else [told]
    texts = [part if type(part) is str else first_of(part, ("text", "output")) for part in parts]
    return _FENCED.sub(r"\1", "\n".join(texts)) if all(type(text) is str for text in texts) else told


def command_error(output: Any) -> str | None:
    """By the last exit code, since the command's own output comes before it. A command that was killed has none."""
    if isinstance(output, str) and _CUT_SHORT.search(output):
        return "the command was cut short"
    codes = _EXIT_CODE.findall(output) if isinstance(output, str) else []
    code = "".join(codes[-1]) if codes else "0"
    return None if code in ("0", "(none)") else f"exit code {code}"


def _usage(row: Node) -> Usage | None:
    counts = object_in(row.value, "tokens")
    names = {
        "input": "promptTokenCount",
        "output": "candidatesTokenCount",
        "cached": "cachedContentTokenCount",
        "thoughts": "thoughtsTokenCount",
        "tool": "toolUsePromptTokenCount",
    }
    return read_usage(row, {name: counts[key] for key, name in names.items() if key in counts}, row.get("model"))


FORMAT = Format("gemini-cli", frozenset(("type", "sessionId")), claims, read, side_files=side_files)
