"""What a guard knows of one conversation. Use it only while holding the guard's lock."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import TypeAlias

from msgspec.structs import replace

from canary.auditing.foresight import Unsettled, objections, reasons
from canary.diagnostics import Diagnostic, Place, warning
from canary.engine.trace_run import TraceRun
from canary.results.common import Violation
from canary.support.redaction import Redactor
from canary.traces.live import now
from canary.traces.step import Step
from canary.wording import phrase

LISTED_REFUSALS = 100

StepKey: TypeAlias = tuple[str | None, object]
"""Identifies a step that was seen before: its tool and id, or its role and text."""


class GuardedConversation:
    def __init__(self, run: TraceRun, redactor: Redactor) -> None:
        self.run, self._redactor = run, redactor
        self.under_way: dict[Hashable, Step] = {}
        self.asked_for: dict[Hashable, Step] = {}
        """By id: the calls of the model's latest message that have not ended."""
        self._refusals: Counter[tuple[str | None, str, Place | None]] = Counter()
        self._marks: list[StepKey] = []
        self._told_early: set[Hashable] = set()

    @property
    def is_empty(self) -> bool:
        return not (self.run.steps or self._refusals)

    def objections_to(self, step: Step) -> list[Violation]:
        others = [Unsettled(call) for key, call in self.under_way.items() if key != step.id]
        return objections(self.run, others, step)

    def note_refusal(self, step: Step, found: list[Violation]) -> None:
        for violation in found:
            for reason in reasons([violation], "error", self._redactor):
                refusal = step.tool, reason, violation.rule_place
                if refusal in self._refusals or len(self._refusals) < LISTED_REFUSALS:
                    self._refusals[refusal] += 1

    def refusals(self, name: str | None) -> Iterator[Diagnostic]:
        for (tool, reason, place), count in self._refusals.items():
            what = tool or phrase("hook.a_reply")
            yield warning(phrase("hook.refused", what=what, count=count, trace=name, reason=reason), place)

    def take(self, step: Step) -> None:
        """Records a step that has happened. For a refused call, only the model's tokens and cost count."""
        self.under_way.pop(step.id, None)
        self.asked_for.pop(step.id, None)
        if not step.refused_by_policy:
            self.run.feed([step])
        elif step.input_tokens or step.output_tokens or step.cost_usd:
            self.run.feed([replace(step, type="refused_call", tool=None, refused_by_policy=None)])

    def end_call(self, step: Step) -> None:
        """Records a call that the framework's messages will show later, so that it is not counted twice."""
        if step.id not in self.asked_for:
            self._told_early.add(step.id)
        self.take(step)

    def follow(self, steps: list[Step], *, calls_have_ended: bool, is_live: bool = True) -> None:
        """Records the new steps of a whole conversation from a framework or a log, which may have been trimmed."""
        marks: list[StepKey] = [(step.tool, step.id) if step.tool else (step.role, step.content) for step in steps]
        start = _first_new(self._marks, marks)
        if is_live:
            # Timestamp only the current turn. Earlier steps have unknown times, and must not look recent.
            turn = max((at for at, step in enumerate(steps) if step.role == "user"), default=0)
            for step in steps[max(start, turn) :]:
                step.timestamp = step.timestamp or now()
        self._marks = marks
        if calls_have_ended:
            # These never reached the guard: a person rejected them, or the provider ran them.
            logged = {step.id: step for step in steps[:start] if step.tool}
            for call in list(self.asked_for.values()):
                self._take_logged(replace(logged.get(call.id, call), timestamp=call.timestamp))
        waiting = len(steps)
        while not calls_have_ended and waiting > start and _is_unanswered(steps[waiting - 1]):
            waiting -= 1
        for step in steps[start:waiting]:
            if step.tool and step.id in self._told_early:
                self._told_early.remove(step.id)
            else:
                self._take_logged(step)
        self.asked_for.update((step.id, step) for step in steps[waiting:])

    def _take_logged(self, step: Step) -> None:
        if step.refused_by_policy:
            self.note_refusal(step, self.objections_to(replace(step, failed=False, refused_by_policy=None)))
        self.take(step)


def _is_unanswered(step: Step) -> bool:
    """A native step is written when its call has ended, whether or not it has a result."""
    return step.tool is not None and step.id is not None and step.result is None is step.error and not step.original


def _first_new(known: list[StepKey], marks: list[StepKey]) -> int:
    """The index of the first new step. If the history was trimmed or summarised, finds the last known steps in it."""
    if marks[: len(known)] == known:
        return len(known)
    for length in (3, 2, 1):
        for end in range(len(marks), length - 1, -1):
            if marks[end - length : end] == known[-length:]:
                return end
    # The answer is being regenerated, or no history was sent. Ignore user messages, which may repeat and still be new.
    ours = {mark for mark in known if mark[0] != "user"}
    return max((at + 1 for at, mark in enumerate(marks) if mark in ours), default=0)
