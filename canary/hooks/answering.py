"""Answers one hook event. An agent runs the call if its hook crashes, so every fault must end in a refusal."""

import os
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec import Struct

from canary.auditing.foresight import reasons, refusal_text
from canary.diagnostics import CanaryError, Diagnostic, UnavailableError, diagnostic
from canary.documents.policy import Policy
from canary.documents.policy_loader import load_policy
from canary.hooks.agents import CLAUDE_CODE, Agent
from canary.hooks.events import HookEvent, read_event
from canary.hooks.history import LostHistoryError, history_path, opened
from canary.hooks.session import AgentSession
from canary.results.common import Violation
from canary.support.redaction import Redactor, redacting
from canary.traces.failure import REFUSAL
from canary.traces.harness import SENT_BACK
from canary.wording import Phrase, phrase, say

MAX_PROBLEMS = 5
DEADLINE_SECONDS = 25
"""Shorter than the agents' own time limits, after which they would run the call."""


class HookAnswer(Struct):
    objection: str = ""
    """For the model: why the call is refused, or why the turn is not over."""
    notice: str = ""
    """For the user."""
    blocks: bool = False
    """Whether the notice is an error that stops whatever the event was about."""


def answer(agent: Agent, data: bytes, policy_file: Path, *, report_only: bool) -> tuple[dict[str, Any], str]:
    """Returns the JSON for standard output, and the text for standard error. Any such text blocks the event."""
    event = None
    try:
        event = read_event(agent, data)
        given = _in_time(event, policy_file, report_only) if event else HookAnswer()
    except Exception as error:
        given = _after_fault(event, error)
    if report_only and given.objection:
        given = HookAnswer(notice=_lines(phrase("hook.report_only", answer=given.objection), given.notice))
    if given.blocks and not report_only:
        return {}, given.notice
    output: dict[str, Any] = {"systemMessage": given.notice} if given.notice else {}
    if event and given.objection:
        is_call = event.moment == "before"
        output |= agent.refusal(given.objection) if is_call else {"decision": "block", "reason": given.objection}
    return output, ""


def _in_time(event: HookEvent, policy_file: Path, report_only: bool) -> HookAnswer:
    """Answers within the deadline. Uses a daemon thread, since the process would wait for an executor's at exit."""
    given: list[HookAnswer] = []

    def work() -> None:
        try:
            given.append(_EventHandler(event, policy_file, report_only).answer())
        except Exception as error:
            given.append(_after_fault(event, error))

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(DEADLINE_SECONDS)
    if not given:
        raise UnavailableError(phrase("hook.too_slow", seconds=DEADLINE_SECONDS))
    return given[0]


def find_policy(agent: Agent, written: Path) -> Path:
    """An agent may have been started in, or have moved to, a folder below the project's."""
    project = [Path(folder)] if agent is CLAUDE_CODE and (folder := os.environ.get("CLAUDE_PROJECT_DIR")) else []
    folders = [] if written.is_absolute() else [*project, Path(), *Path.cwd().parents]
    return next((folder / written for folder in folders if (folder / written).is_file()), written)


class _EventHandler:
    def __init__(self, event: HookEvent, policy_file: Path, report_only: bool) -> None:
        self._event, self._report_only = event, report_only
        self._path = history_path(event.agent.name, event.session, str(policy_file))
        self._policy: Policy | None = None
        self._fault: CanaryError | None = None
        try:
            self._policy = load_policy(find_policy(event.agent, policy_file))
        except CanaryError as error:
            self._fault = error
        self._redactor = Redactor(patterns=self._policy.redact if self._policy else ())

    def answer(self) -> HookAnswer:
        with redacting(self._redactor):
            try:
                return self._in_session(was_damaged=False)
            except LostHistoryError:
                if self._event.moment not in ("start", "prompt"):
                    raise
                # Empty the damaged file. `was_damaged` still reports the loss if there is no transcript to rebuild
                # from.
                self._path.write_bytes(b"")
                return self._in_session(was_damaged=True)

    def _in_session(self, *, was_damaged: bool) -> HookAnswer:
        with opened(self._path) as history:
            session = AgentSession(self._event, history, self._policy)
            session.catch_up(was_damaged=was_damaged)
            try:
                return self._decide(session)
            except CanaryError as error:
                return _after_fault(self._event, error)

    def _decide(self, session: AgentSession) -> HookAnswer:
        moment = self._event.moment
        if moment == "after":
            session.keep(session.call())
            return HookAnswer()
        session.settle()
        if moment == "before":
            return self._before(session)
        if moment == "stop":
            return self._stop(session)
        if moment == "prompt" and (prompt := self._event.message()):
            session.keep(prompt)
        warnings = self._rules().warnings if moment == "start" or self._fault else ()
        return HookAnswer(notice=_shown(warnings))

    def _rules(self) -> Policy:
        if self._fault:
            raise self._fault
        assert self._policy
        return self._policy

    def _before(self, session: AgentSession) -> HookAnswer:
        call = session.call()
        is_refused = True
        try:
            found, is_unsure = session.objections_to(call, self._rules())
            errors = self._worded(found, "error")
            is_refused = bool(errors)
        finally:
            if self._report_only or not is_refused:
                session.keep(call)
        advice = [say(phrase("hook.unsettled"))] * is_unsure
        return HookAnswer(refusal_text([*errors, *advice]) if errors else "", self._warnings(found))

    def _stop(self, session: AgentSession) -> HookAnswer:
        reply = self._event.message()
        said = session.broken_by(reply, self._policy) if reply and self._policy else []
        if reply:
            session.keep(reply)
        found = session.owed(self._rules())
        owed = self._worded(found, "error", "hook.owed")
        notice = _lines(
            *self._worded(said, "error", "hook.broken"), *self._worded([*said, *found], "warning", "hook.broken")
        )
        if owed and not self._event.was_sent_back:
            return HookAnswer(_lines(f"{SENT_BACK}.", *owed, phrase("hook.sent_back")), notice)
        return HookAnswer(notice=_lines(notice, *self._worded(found, "error", "hook.broken")))

    def _warnings(self, found: list[Violation]) -> str:
        return _lines(*(phrase("hook.warning", reason=reason) for reason in self._worded(found, "warning")))

    def _worded(self, found: list[Violation], severity: str, code: str = "hook.would_break") -> tuple[str, ...]:
        return reasons(found, severity, self._redactor, code, with_place=True)


def _after_fault(event: HookEvent | None, error: Exception) -> HookAnswer:
    """Blocks a prompt only if it could not be stored, since the user must still be able to talk to the agent."""
    if isinstance(error, CanaryError):
        problems = _shown(error.diagnostics)
    else:
        problems = _shown([diagnostic(phrase("hook.crashed", error=f"{type(error).__name__}: {error}"))])
    notice = _lines(phrase("hook.fault.for_user"), problems)
    if event is None:
        return HookAnswer(notice=notice, blocks=True)
    if event.moment == "before":
        return HookAnswer(_lines(f"{REFUSAL}.", phrase("hook.fault.for_model"), problems))
    if event.moment == "stop" and not event.was_sent_back:
        return HookAnswer(_lines(f"{SENT_BACK}.", phrase("hook.fault.for_model"), problems))
    is_unkept = isinstance(error, UnavailableError) or not isinstance(error, CanaryError)
    return HookAnswer(notice=notice, blocks=event.moment == "prompt" and is_unkept)


def _shown(diagnostics: Iterable[Diagnostic]) -> str:
    if not (found := list(diagnostics)):
        return ""
    from canary.reports.diagnostics import format_diagnostics

    return format_diagnostics(sorted(found, key=lambda each: each.severity != "error")[:MAX_PROBLEMS])


def _lines(*parts: str | Phrase) -> str:
    return "\n".join(say(part) for part in parts if part)
