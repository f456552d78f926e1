"""`must call x then y then z`"""

from collections.abc import Hashable
from functools import lru_cache

from canary.engine.evidence import deed
from canary.engine.monitors.base import Monitor
from canary.engine.trace_run import State, TraceRun
from canary.language import ir
from canary.language.names import includes
from canary.traces.step import Step
from canary.wording import Phrase, phrase


class Progress(State):
    reached: int = 0
    """How many stages of the list have had their call."""


class OrderMonitor(Monitor[ir.Order, Progress]):
    state_type = Progress

    def wire(self) -> None:
        stages = self.body.stages
        self._places = lru_cache(maxsize=1024)(
            lambda *names: [place for place, tools in enumerate(stages) if includes(tools, *names)]
        )
        listed = ir.Tools(tuple(name for tools in stages for name in tools.names))
        calls = ir.ANY_TOOL if any(tools.inverted for tools in stages) else listed
        self.watch(calls, self._call, only_if=f"{{state}}.reached < {len(stages)}")

    def _call(self, progress: Progress, step: Step, key: Hashable, run: TraceRun) -> None:
        places = self._places(step.tool, step.also_named)
        if places and places[0] > progress.reached:
            self.report(step, run, self._explain_early, step, progress.reached)
        elif progress.reached in places:
            progress.reached += 1

    def finish(self, run: TraceRun) -> None:
        run.exercised[self.number] = True
        if (reached := self.state(run).reached) < len(self.body.stages):
            self.report(None, run, self._explain_end, reached)

    def _explain_early(self, step: Step, reached: int) -> Phrase:
        return phrase("violation.out_of_order", deed=deed(step), due=self.body.stages[reached])

    def _explain_end(self, reached: int) -> Phrase:
        stages = self.body.stages
        return phrase("violation.order_unfinished", due=stages[reached], after=stages[reached - 1] if reached else None)
