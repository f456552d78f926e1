"""`after EVENT, must ACT`"""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from canary.engine.evidence import distance, key_names, key_values, noun
from canary.engine.monitors.base import Monitor
from canary.engine.trace_run import LISTED_PER_RULE, State, TraceRun
from canary.language import ir
from canary.support.paths import MISSING
from canary.traces.step import Step
from canary.wording import Phrase, phrase

KEYS_WITH_CONTEXT = 20
WAITING_BEFORE_PRUNING = 1000


class Waiting(Struct, frozen=True):
    step: Step
    moment: int
    around: Sequence[Step]
    followers: int = 0
    """Later events of the same moment, which have the same verdict and are only counted."""


class Unanswered(State):
    by_key: dict[Hashable, list[Waiting]] = {}

    def copy(self) -> Self:
        return type(self)({key: waiting.copy() for key, waiting in self.by_key.items()})


class ResponseMonitor(Monitor[ir.Response, Unanswered]):
    state_type = Unanswered

    def wire(self) -> None:
        self._of_event = self.body.same and self.body.same.of_earlier
        # Under a limit in time, even an answer that nothing waits for must have a timestamp.
        is_awaited = "" if self.unit == "seconds" else "{key} in {state}.by_key"
        self.watch(self.body.act, self._act, self.body.same, only_if=is_awaited)
        self.watch(self.body.event, self._event, self._of_event)

    def _event(self, events: Unanswered, step: Step, key: Hashable, run: TraceRun) -> None:
        run.exercised[self.number] = True
        if key is MISSING:
            self.report(step, run, self._explain_keyless)
        elif (now := self.moment(step, run) if self.window else 0) is not None:
            self._wait(events, step, key, run, now)

    def _wait(self, events: Unanswered, step: Step, key: Hashable, run: TraceRun, now: int) -> None:
        waiting = events.by_key.setdefault(key, [])
        if len(waiting) >= LISTED_PER_RULE and (last := waiting[-1]).moment == now and not run.lists_all:
            waiting[-1] = replace(last, followers=last.followers + 1)
        elif len(events.by_key) <= KEYS_WITH_CONTEXT and not waiting:
            waiting.append(Waiting(step, now, run.around(step)))
        else:
            # Only its place is kept, since there may be very many.
            waiting.append(Waiting(Step(step.type, line=step.line, pointer=step.pointer, index=step.index), now, ()))
        if len(waiting) % WAITING_BEFORE_PRUNING == 0:
            events.by_key[key] = [event for event in waiting if now - event.moment <= self.reach]
            self._fail([event for event in waiting if now - event.moment > self.reach], run)

    def _act(self, events: Unanswered, step: Step, key: Hashable, run: TraceRun) -> None:
        if key is MISSING or (now := self.moment(step, run) if self.window else 0) is None:
            return
        for event in events.by_key.pop(key, ()):
            if now - event.moment > self.reach:
                self._fail([event], run, (step.index, now))

    def finish(self, run: TraceRun) -> None:
        for waiting in self.state(run).by_key.values():
            self._fail(waiting, run)

    def foresee(self, step: Step, before: TraceRun, after: TraceRun) -> None:
        """A step that takes the last place in which an answer could have come."""
        if self.unit == "steps":
            for waiting in self.state(after).by_key.values():
                self._fail([event for event in waiting if step.index - event.moment == self.reach], after)

    def _fail(self, events: list[Waiting], run: TraceRun, answer: tuple[int, int] | None = None) -> None:
        for event in events:
            run.broke(self, event.step, partial(self._explain, event, answer), event.around)
            run.omitted += event.followers

    def _explain_keyless(self) -> Phrase:
        return phrase("violation.event_without_key", fields=key_names(self._of_event), act=noun(self.body.act))

    def _explain(self, event: Waiting, answer: tuple[int, int] | None) -> Phrase:
        same, window = self.body.same, self.window
        as_in_act = ir.Same(same.earlier, same.keys) if same and same.earlier else same
        return phrase(
            "violation.unanswered",
            act=noun(self.body.act),
            having=key_values(as_in_act, event.step, as_earlier=True) if event.around else None,
            same=None if event.around else same,
            window=window,
            late_at=answer[0] if answer else None,
            gap=distance(window, answer[1] - event.moment) if window and answer else None,
        )
