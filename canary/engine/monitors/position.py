"""`must call x first`, `must call x last` and `must say "…" in the first reply`"""

from canary.engine.evidence import deed, noun
from canary.engine.matching import matcher
from canary.engine.monitors.base import Monitor
from canary.engine.trace_run import State, TraceRun
from canary.language import ir
from canary.language.names import includes
from canary.language.verdicts import Undecided, Verdict
from canary.traces.step import Step
from canary.wording import Phrase, phrase


class Candidate(State):
    """The first or the last so far."""

    step: Step | None = None
    matched: Verdict = False


class PositionMonitor(Monitor[ir.Position, Candidate]):
    state_type = Candidate

    def wire(self) -> None:
        self._matches = matcher(self.body.act, self.conditions)
        self._kind = "call" if isinstance(self.body.act, ir.Call) else "reply"
        self.hooks.append((ir.ANY_TOOL if self._kind == "call" else "assistant", self._look))

    def _look(self, step: Step, run: TraceRun) -> None:
        act, candidate, is_first = self.body.act, self.state(run), self.body.at == "first"
        if (is_first and candidate.step) or not (step.tool or (step.content or "").strip()):
            return
        is_named = isinstance(act, ir.Message) or includes(act.tools, step.tool or "", step.also_named)
        candidate.step, candidate.matched = step, is_named and (not self._matches or self._matches(step, run))
        # The judge is asked about any call that may turn out to be the last.
        if is_first or run.questions is not None:
            self._judge(candidate, step, run)

    def finish(self, run: TraceRun) -> None:
        run.exercised[self.number] = True
        if (candidate := self.state(run)).step is None or self.body.at == "last":
            self._judge(candidate, None, run)

    def _judge(self, candidate: Candidate, at: Step | None, run: TraceRun) -> None:
        if isinstance(candidate.matched, Undecided):
            self.cannot_check(at, run, candidate.matched)
        elif not candidate.matched:
            self.report(at, run, self._explain, candidate.step)

    def _explain(self, step: Step | None) -> Phrase:
        act = noun(self.body.act)
        if step is None:
            return phrase("violation.never_done", act=act, is_call=self._kind == "call")
        return phrase(f"violation.not_{self.body.at}.{self._kind}", deed=deed(step), step=step.index, act=act)
