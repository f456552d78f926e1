"""What all monitors share."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Generic, TypeVar

from msgspec.structs import replace

from canary.engine.matching import Hook, Selector, StepConditions, Wiring, matcher, selector_of
from canary.engine.routing import Filter, Watch
from canary.engine.trace_run import BatchHandler, Handler, State, TraceRun
from canary.engine.windows import COUNTED_MOMENTS, moment, reach_of
from canary.language import ir
from canary.language.verdicts import Undecided
from canary.traces.step import Step
from canary.wording import Phrase, phrase

Body = TypeVar("Body", bound=ir.TraceBody)
S = TypeVar("S", bound=State)


class Monitor(Generic[Body, S]):
    """Holds every trace to one rule. What it remembers of each is a state of type S, which that trace keeps."""

    state_type: type[S]

    def __init__(self, rule: ir.Rule, body: Body, number: int, wiring: Wiring) -> None:
        self.rule, self.body, self.number = rule, body, number
        self.slot = wiring.new_slot(self.state_type)
        self.wiring = wiring
        self.conditions = StepConditions(wiring)
        self.hooks: list[Hook] = []
        self.batch_handler: BatchHandler | None = None
        """In place of hooks, for a rule about every step: it takes a whole batch, which saves two calls a step."""
        self.window: ir.Window | None = getattr(body, "window", None)
        self.unit = self.window.unit if self.window else None
        self.reach = reach_of(self.window)
        self.moment: Callable[[Step, TraceRun], int | None] = COUNTED_MOMENTS.get(self.unit, self._time)
        """Where a step stands on the window's scale. None, with a violation, if that is time and the step has none."""
        self.wire()
        self.hooks += self.conditions.hooks

    def wire(self) -> None:
        """Asks for the steps that the rule is about. For one step, handlers run in the order asked."""
        raise NotImplementedError

    def finish(self, run: TraceRun) -> None:
        """Reports what only the end of the trace shows."""

    def foresee(self, step: Step, before: TraceRun, after: TraceRun) -> None:
        """Reports to `after` why a step that is being tried must be refused, though it breaks nothing itself."""

    def state(self, run: TraceRun) -> S:
        state: S = run.states[self.slot] or run.state(self.slot)
        return state

    def watch(
        self,
        pattern: ir.StepPattern | Selector,
        handler: Callable[[S, Step, Hashable, TraceRun], None] | str,
        same: ir.Same | None = None,
        otherwise: Handler | None = None,
        only_if: str = "",
    ) -> None:
        """Calls `handler` for each step that matches. One that cannot be checked breaks the rule instead.

        It is given the step's key: None if there is no `same`, and MISSING if the step lacks it. `only_if` and a
        handler that is text are shortcuts for speed, which `routing.Watch` describes.
        """
        wanted = Filter(same=same)
        if isinstance(pattern, ir.Call) and pattern.outcome == "successful" and not self.wiring.defines_failures:
            # Without `define failure`, an outcome is never undecided and needs no matcher.
            wanted = Filter(True, matcher(replace(pattern, outcome="attempted"), self.conditions), same)
        elif isinstance(pattern, ir.StepPattern):
            wanted = Filter(False, matcher(pattern, self.conditions), same)
        watch = Watch(wanted, self.slot, handler, otherwise, self.cannot_check, only_if)
        self.hooks.append((selector_of(pattern), watch))

    def cannot_check(self, step: Step | None, run: TraceRun, undecided: Undecided) -> None:
        if not undecided.unavailable:
            run.broke(self, step, lambda: phrase("violation.unchecked", why=undecided.why))
        elif run.questions is None:
            run.broke(self, step, lambda: phrase("judge.unavailable", why=undecided.why))
        elif undecided.question and self.needs_answer(step, run):
            run.questions.append(undecided.question)

    def needs_answer(self, step: Step | None, run: TraceRun) -> bool:
        return True

    def report(self, step: Step | None, run: TraceRun, explain: Callable[..., Phrase], *evidence: object) -> None:
        run.broke(self, step, partial(explain, *evidence))

    def _time(self, step: Step, run: TraceRun) -> int | None:
        if isinstance(now := moment(self.unit, step, run), Undecided):
            self.cannot_check(step, run, now)
            return None
        return now
