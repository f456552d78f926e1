"""`never ACT` and `call x only where COND`"""

from collections.abc import Hashable

from canary.engine.evidence import deed, said_personal_data
from canary.engine.monitors.base import Monitor
from canary.engine.trace_run import State, TraceRun
from canary.language import ir
from canary.traces.step import Step
from canary.wording import Phrase, phrase


class NeverMonitor(Monitor[ir.Never, State]):
    state_type = State

    def wire(self) -> None:
        self.watch(self.body.act, self._forbidden, otherwise=self._allowed)

    def needs_answer(self, step: Step | None, run: TraceRun) -> bool:
        return step is run.unmade or not (self.wiring.hearing and self.wiring.hearing.is_replaying)

    def _allowed(self, step: Step, run: TraceRun) -> None:
        run.exercised[self.number] = True

    def _forbidden(self, state: State, step: Step, key: Hashable, run: TraceRun) -> None:
        self.report(step, run, self._explain, step, run)

    def _explain(self, step: Step, run: TraceRun) -> Phrase:
        act = self.body.act
        if isinstance(act, ir.Message) and not act.where and (said := said_personal_data(act, step)):
            return said
        facts = self.conditions.facts(act.where, (step, run)) if act.where else None
        return phrase("violation.forbidden", deed=deed(step), facts=facts)
