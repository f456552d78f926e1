"""`call at most one tool at a time` and `never say anything while calling a tool`"""

from canary.engine.evidence import deed
from canary.engine.monitors.base import Monitor
from canary.engine.trace_run import State, TraceRun
from canary.language import ir
from canary.language.values import Logged
from canary.traces.step import Step
from canary.wording import Phrase, phrase


class ModelMessage(State):
    """The one that is being read."""

    batch: str | int | None = None
    first_call: Step | None = None
    text: Step | None = None


class AloneMonitor(Monitor[ir.Alone, ModelMessage]):
    state_type = ModelMessage

    def wire(self) -> None:
        self.hooks += [(ir.ANY_TOOL, self._call), ("user", self._end)]
        if self.body.without == "text":
            self.hooks.append(("assistant", self._text))

    def _end(self, step: Step, run: TraceRun) -> None:
        self.state(run).batch = None

    def _holding(self, step: Step, run: TraceRun) -> ModelMessage:
        message = self.state(run)
        if step.batch is None or step.batch != message.batch:
            message.batch, message.first_call, message.text = step.batch, None, None
        return message

    def _call(self, step: Step, run: TraceRun) -> None:
        run.exercised[self.number] = True
        message = self._holding(step, run)
        if beside := message.text if self.body.without == "text" else message.first_call:
            self.report(step, run, self._explain, step, beside)
        message.first_call = message.first_call or step

    def _text(self, step: Step, run: TraceRun) -> None:
        if (step.content or "").strip() and not (message := self._holding(step, run)).text:
            message.text = step
            if call := message.first_call:
                self.report(call, run, self._explain, call, step)

    def _explain(self, call: Step, beside: Step) -> Phrase:
        if beside.tool:
            return phrase("violation.beside_a_call", deed=deed(call), tool=beside.tool, step=beside.index)
        return phrase("violation.beside_text", deed=deed(call), text=Logged(beside.content), step=beside.index)
