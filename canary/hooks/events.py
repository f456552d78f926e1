"""Reading the event that an agent writes to a hook's standard input."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from canary.diagnostics import InputError, Place
from canary.hooks.agents import AGENTS, CLAUDE_CODE, CODEX, GEMINI, Agent, Moment
from canary.hooks.entries import HistoryEntry, entry_of
from canary.traces.events import call, said, with_result
from canary.traces.harness import background_end, users_words
from canary.traces.lenient_json import load_line
from canary.traces.live import now
from canary.traces.nodes import Node, first_of, object_in
from canary.traces.step import Step
from canary.wording import phrase

MAX_EVENT_BYTES = 64 * 2**20

_PLACE = Place("<stdin>")
# Claude Code adds these for its own display. The model is not shown them, and they can be very large.
_DISPLAY_ONLY = frozenset(("originalFile", "structuredPatch", "gitDiff", "base64"))


class HookEvent(Struct, frozen=True):
    agent: Agent
    moment: Moment
    fields: dict[str, Any]

    @property
    def session(self) -> str:
        return self._text("session_id")

    @property
    def transcript(self) -> Path | None:
        return Path(path) if isinstance(path := self.fields.get("transcript_path"), str) and path else None

    @property
    def starts_afresh(self) -> bool:
        return self.moment == "start" and self.fields.get("source") in ("startup", "clear")

    @property
    def is_subagents(self) -> bool:
        return bool(self.fields.get("agent_id"))

    @property
    def was_sent_back(self) -> bool:
        return bool(self.fields.get("stop_hook_active"))

    @property
    def background_end(self) -> tuple[str, str | None] | None:
        return background_end(self.fields.get("prompt")) if self.moment == "prompt" else None

    def message(self) -> HistoryEntry | None:
        """The user's prompt, unless a program wrote it. For a stop event, the reply that ends the turn."""
        if self.moment == "stop":
            role, text = "assistant", first_of(self.fields, ("last_assistant_message", "prompt_response"))
        else:
            role, text = "user", users_words(self._text("prompt", may_be_empty=True))
            if self.is_subagents or self.fields.get("source") not in (None, "user", "sdk"):
                return None
        return entry_of(self._stamped(said(self._node, role, text))) if text and isinstance(text, str) else None

    def call(self) -> HistoryEntry:
        """The call as the agent's transcript will log it, with its outcome if it has run."""
        name, arguments = self._text("tool_name"), self.fields.get("tool_input")
        if arguments is None:
            raise _lacking("tool_input")
        step = self._stamped(call(self._node, name, arguments, self.fields.get("tool_use_id")))
        step.id = None if self.agent is GEMINI else step.id
        if self.agent is CODEX and name in ("Bash", "apply_patch") and type(step.args) is dict:
            step.tool, key = ("exec_command", "cmd") if name == "Bash" else (name, "input")
            step.args = {key if each == "command" else each: value for each, value in step.args.items()}
            step.also_named = name
        if self.moment == "before":
            return entry_of(step)
        result, error = self._outcome()
        entry = entry_of(with_result(step, self._node, "" if result is None else result, error))
        if object_in(self.fields, "tool_response").get("backgroundTaskId"):
            entry.progress = "running"
        elif self.agent is CODEX and name == "Bash":
            # Only the transcript has the exit code, which cannot be told from the command's output.
            step.failed, entry.progress = False, "unknown"
        return entry

    def _outcome(self) -> tuple[Any, Any]:
        if self.fields["hook_event_name"] == "PostToolUseFailure":
            return self.fields.get("error"), True
        if "tool_response" not in self.fields:
            raise _lacking("tool_response")
        response = self.fields["tool_response"]
        if self.agent is CLAUDE_CODE:
            return _shown_by_claude(response), object_in(response).get("interrupted") is True
        if type(response) is not dict:
            return response, None
        if self.agent is CODEX:
            return response.get("content", response), response.get("isError") or None
        from canary.traces.formats.gemini_cli import command_error, tool_output

        content = tool_output(self.fields["tool_name"], response.get("llmContent"))
        is_shell = self.fields["tool_name"] == "run_shell_command"
        return content, response.get("error") or (command_error(content) if is_shell else None)

    @property
    def _node(self) -> Node:
        return Node(self.fields, _PLACE.file)

    def _stamped(self, step: Step) -> Step:
        step.timestamp = stated if isinstance(stated := self.fields.get("timestamp"), str) else now()
        return step

    def _text(self, key: str, *, may_be_empty: bool = False) -> str:
        if not isinstance(value := self.fields.get(key), str) or not (may_be_empty or value.strip()):
            raise _lacking(key)
        return value


def read_event(agent: Agent, data: bytes) -> HookEvent | None:
    """None for an event that no rule concerns, such as a notification."""
    if len(data) > MAX_EVENT_BYTES:
        raise InputError(phrase("hook.event.too_large", limit=MAX_EVENT_BYTES // 2**20), _PLACE)
    fields = load_line(data, _PLACE) if data.strip() else None
    if type(fields) is not dict or not isinstance(name := fields.get("hook_event_name"), str):
        raise _lacking("hook_event_name")
    senders = [other for other in AGENTS.values() if name in other.events]
    # Codex's events look like Claude Code's, but read that way, its failed commands would count as successes.
    if senders and Path(str(fields.get("transcript_path"))).name.startswith("rollout-"):
        senders = [CODEX] if CODEX in senders else senders
    if senders and agent not in senders:
        raise InputError(phrase("hook.event.other_agent", event=name, agent=senders[0].name), _PLACE)
    return HookEvent(agent, agent.events[name], fields) if senders else None


def _lacking(key: str) -> InputError:
    return InputError(phrase("hook.event.lacks", key=key), _PLACE)


def _shown_by_claude(response: Any) -> Any:
    if type(response) is not dict:
        return response
    if "stdout" in response:
        return "\n".join(str(part) for part in (response["stdout"], response.get("stderr")) if part)
    if type(file := response.get("file")) is dict:
        return file.get("content", "")
    return {key: value for key, value in response.items() if key not in _DISPLAY_ONLY}
