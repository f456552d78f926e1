"""One event's view of its session: the history, brought up to date from the transcript where it must be."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from canary.auditing.foresight import Unsettled, objections
from canary.auditing.tally import open_judge
from canary.diagnostics import InputError, UnavailableError
from canary.documents.policy import Policy
from canary.engine.checker import Checker
from canary.engine.trace_run import TraceRun
from canary.hooks.agents import CODEX, GEMINI
from canary.hooks.entries import HistoryEntry, entry_of
from canary.hooks.events import HookEvent
from canary.hooks.history import History, LostHistoryError
from canary.hooks.masking import Masker
from canary.hooks.transcripts import counterparts, counts_usage, look_up, merged, needs_transcript, read_transcript
from canary.results.common import Violation
from canary.traces.step import Step
from canary.wording import phrase


class AgentSession:
    def __init__(self, event: HookEvent, history: History, policy: Policy | None) -> None:
        """Steps are stored even if the policy fails to load, so that none is missing once it is fixed."""
        self._event, self._history, self._masker = event, history, Masker(policy)
        self._agent, self._transcript = event.agent, event.transcript

    def catch_up(self, *, was_damaged: bool = False) -> None:
        """Builds the history from the transcript, since the session may have started or continued without the hook."""
        event, history = self._event, self._history
        if history.exists and event.moment != "start":
            return
        logged = [] if event.starts_afresh else read_transcript(self._agent, self._transcript)
        can_rebuild = event.moment in ("start", "prompt") and logged is not None
        if (was_damaged or history.is_lost) and not can_rebuild:
            raise LostHistoryError(history.path)
        for entry in logged or () if self._agent is GEMINI else ():
            entry.step.id = None
        entries = merged(logged or [], history.entries)
        history.start_with([self._masker.masked(entry) for entry in entries if not entry.step.refused_by_policy])

    def keep(self, entry: HistoryEntry) -> None:
        """Stores an entry. A call that has ended replaces the entry for its start, and keeps that timestamp."""
        position = self._position(entry)
        if position is not None:
            entry.step.timestamp = self._history.entries[position].step.timestamp
        if self._event.is_subagents and entry.is_open and self._transcript:
            entry.transcript = str(self._transcript)
        self._history.put(self._masker.masked(entry), position)

    def call(self) -> HistoryEntry:
        entry = self._event.call()
        step = entry.step
        if self._agent is not CODEX or step.also_named != "Bash" or step.id is None:
            return entry
        # The event has neither the tool's own name, nor its other arguments, nor the exit code.
        logged = look_up(CODEX, self._transcript, [str(step.id)]).get(str(step.id))
        if logged is None or type(arguments := logged.step.args) is not dict:
            return entry
        if arguments.get("cmd", arguments.get("command")) == step.args.get("cmd") and logged.step.also_named:
            entry = replace(entry_of(replace(step, tool=logged.step.tool, args=arguments)), progress=entry.progress)
        return _ended_as(entry, logged) if self._event.moment == "after" else entry

    def settle(self) -> None:
        """Reads the outcomes of open calls from the transcript. Refused calls, and some failed ones, send no event."""
        entries = self._history.entries
        if end := self._event.background_end:
            self._end_in_background(*end)
        # Except in Codex, the transcript adds nothing about a call that has reported that it is still running.
        waiting = [
            position
            for position, entry in enumerate(entries)
            if entry.is_open and (entry.step.result is None or self._agent is CODEX)
        ]
        found = self._find_by_content(waiting) if self._agent is GEMINI else self._find_by_id(waiting)
        for position, logged in found.items():
            if not logged.is_open:
                self._history.put(self._masker.masked(_ended_as(entries[position], logged)), position)

    def _end_in_background(self, call_id: str, error: str | None) -> None:
        for position, entry in enumerate(self._history.entries):
            if entry.step.id == call_id:
                self._history.put(
                    HistoryEntry(replace(entry.step, error=error, failed=bool(error)), entry.digest), position
                )

    def _find_by_id(self, waiting: list[int]) -> dict[int, HistoryEntry]:
        entries, found = self._history.entries, dict[int, HistoryEntry]()
        for file in {entries[position].transcript for position in waiting}:
            ids = {str(entries[at].step.id): at for at in waiting if entries[at].transcript == file}
            logged = look_up(self._agent, Path(file) if file else self._transcript, ids)
            found |= {ids[call_id]: entry for call_id, entry in logged.items()}
        return found

    def _find_by_content(self, waiting: list[int]) -> dict[int, HistoryEntry]:
        """Reads the whole transcript, so it is only done for this turn's calls."""
        entries = self._history.entries
        turn = max((position for position, entry in enumerate(entries) if entry.step.role == "user"), default=-1)
        waiting = [position for position in waiting if position > turn]
        logged: list[HistoryEntry] = []
        with suppress(InputError):
            logged = (waiting and read_transcript(GEMINI, self._transcript)) or []
        places = counterparts(logged, entries) if logged else []
        return {at: logged[place] for at, place in enumerate(places) if place is not None and at in waiting}

    def objections_to(self, call: HistoryEntry, policy: Policy) -> tuple[list[Violation], bool]:
        """Returns the violations that the call would cause, and whether they may depend on an unfinished call."""
        again = self._position(call)
        known = [entry for position, entry in enumerate(self._history.entries) if position != again]
        entries, step = self._whole(known, policy, call)
        # Unmask the arguments of identical earlier calls, so that they compare as equal to this one.
        entries = [_with_arguments(entry, step) if entry.digest == call.digest else entry for entry in entries]
        first = next((position for position, entry in enumerate(entries) if entry.is_open), len(entries))
        later = [Unsettled(each.step, each.progress == "unknown") if each.is_open else each.step for each in entries]
        found = objections(self._replayed(entries[:first], policy), later[first:], step)
        return found, bool(found) and any(entry.is_open for entry in entries[-20:])

    def owed(self, policy: Policy) -> list[Violation]:
        """The violations if the session ended now. Unfinished calls count as failed."""
        entries, _ = self._whole(self._history.entries, policy)
        entries = [replace(each, step=replace(each.step, failed=True)) if each.is_open else each for each in entries]
        return self._replayed(entries, policy).try_end()

    def broken_by(self, reply: HistoryEntry, policy: Policy) -> list[Violation]:
        return self._replayed(self._history.entries, policy).try_step(replace(reply.step))

    def _replayed(self, entries: list[HistoryEntry], policy: Policy) -> TraceRun:
        """Replays the steps. No monitor state is stored, so new monitors and edited policies need no migration."""
        judge = open_judge(policy, cache=self._history.path.with_suffix(".judge"))
        checker = Checker(policy.ruleset, ask=judge.ask if judge else None)
        if checker.hearing:
            checker.hearing.is_replaying = True
        run = checker.start()
        run.feed([replace(entry.step) for entry in entries])
        return run

    def _whole(
        self, known: list[HistoryEntry], policy: Policy, call: HistoryEntry | None = None
    ) -> tuple[list[HistoryEntry], Step]:
        """The session's entries and the step of `call`, completed from the transcript if a rule needs that."""
        rules, step = policy.ruleset.rules, replace(call.step) if call else Step("none")
        if not any(map(needs_transcript, rules)):
            return known, step
        logged = read_transcript(self._agent, self._transcript, priced=policy.may_read_cost)
        if logged is None:
            if rule := next((rule for rule in rules if counts_usage(rule) and rule.severity == "error"), None):
                raise UnavailableError(phrase("hook.no_transcript"), rule.place)
            return known, step
        if call and (place := counterparts(logged, [*known, call])[-1]) is not None and logged[place].is_open:
            step = replace(logged.pop(place).step, tool=step.tool, args=step.args, timestamp=step.timestamp)
        return merged(logged, known), step

    def _position(self, entry: HistoryEntry) -> int | None:
        """The position of the same call in the history. Without an id, only the end of a call can be matched."""
        step, has_ended = entry.step, self._event.moment == "after"
        if step.tool is None or (step.id is None and not has_ended):
            return None
        for position in reversed(range(len(entries := self._history.entries))):
            if (other := entries[position]).step.id == step.id:
                is_same, is_waiting = other.digest == entry.digest, other.is_open and other.step.result is None
                if (is_same or is_waiting) if has_ended and step.id is not None else (is_same and is_waiting):
                    return position
        return None


def _ended_as(entry: HistoryEntry, logged: HistoryEntry) -> HistoryEntry:
    if logged.is_open:
        return entry
    told = logged.step
    result = told.result if entry.step.result is None else entry.step.result
    outcome = {"error": told.error, "failed": told.failed, "refused_by_policy": told.refused_by_policy}
    return HistoryEntry(replace(entry.step, result=result, **outcome), entry.digest)


def _with_arguments(entry: HistoryEntry, step: Step) -> HistoryEntry:
    return replace(entry, step=replace(entry.step, args=step.args))
