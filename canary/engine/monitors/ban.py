"""`never ACT after EVENT`"""

from collections.abc import Hashable

from canary.engine.evidence import deed, key_values, noun
from canary.engine.fields import key_reader
from canary.engine.monitors.base import Monitor
from canary.engine.trace_run import State, TraceRun
from canary.language import ir
from canary.language.verdicts import Undecided
from canary.support.paths import MISSING
from canary.traces.step import Step
from canary.wording import Phrase, phrase


class Bans(State):
    by_key: dict[Hashable, tuple[int, int]] = {}
    """The moment and the step of the latest EVENT whose ban stands."""
    unjudged: Undecided | None = None
    """Why a step that may have been an EVENT got no answer from the judge."""


class BanMonitor(Monitor[ir.Ban, Bans]):
    state_type = Bans

    def wire(self) -> None:
        body = self.body
        self._key_as_in_event = key_reader(body.same.of_earlier) if body.same and body.same.earlier else None
        # In this order, so that one step neither lifts the ban on itself nor the ban that it starts.
        self.watch(body.act, self._act, body.same)
        if body.unless:
            by_key = isinstance(body.unless, ir.Call) and body.same and body.same.keys
            self.watch(body.unless, self._lift, body.same if by_key else None, only_if="{state}.by_key")
        self.watch(body.event, self._event, body.same and body.same.of_earlier)

    def cannot_check(self, step: Step | None, run: TraceRun, undecided: Undecided) -> None:
        super().cannot_check(step, run, undecided)
        if undecided.unavailable and any(ir.find(self.body.event, ir.Judged)):
            self.state(run).unjudged = Undecided(undecided.why, unavailable=True)

    def _event(self, bans: Bans, step: Step, key: Hashable, run: TraceRun) -> None:
        if key is MISSING:
            return
        run.exercised[self.number] = True
        now = self.moment(step, run) if self.window else 0
        if now is not None and (key not in bans.by_key or bans.by_key[key][0] <= now):
            bans.by_key[key] = now, step.index

    def _lift(self, bans: Bans, step: Step, key: Hashable, run: TraceRun) -> None:
        if key is MISSING and self._key_as_in_event:
            key = self._key_as_in_event(step)
        if key is None or key is MISSING:
            bans.by_key.clear()
        else:
            bans.by_key.pop(key, None)

    def _act(self, bans: Bans, step: Step, key: Hashable, run: TraceRun) -> None:
        if key is MISSING or (now := self.moment(step, run) if self.window else 0) is None:
            return
        if (ban := bans.by_key.get(key)) and now - ban[0] <= self.reach:
            self.report(step, run, self._explain, step, ban[1])
        elif bans.unjudged is not None:
            self.cannot_check(step, run, bans.unjudged)

    def _explain(self, step: Step, since: int) -> Phrase:
        body = self.body
        return phrase(
            "violation.banned",
            deed=deed(step),
            event=noun(body.event),
            since=since,
            having=key_values(body.same, step),
            unless=noun(body.unless) if body.unless else None,
        )
