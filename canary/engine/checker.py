"""A set of rules made ready for traces: a monitor per rule, and the table that routes steps to them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, assert_never, cast

from canary.diagnostics import Place
from canary.engine.coverage import Coverage
from canary.engine.matching import Selector, StepConditions, Wiring
from canary.engine.monitors.alone import AloneMonitor
from canary.engine.monitors.ban import BanMonitor
from canary.engine.monitors.base import Monitor
from canary.engine.monitors.budget import BudgetMonitor, SlidingBudgetMonitor
from canary.engine.monitors.count import CountMonitor, RateMonitor, StreakMonitor
from canary.engine.monitors.distinct import DistinctMonitor
from canary.engine.monitors.never import NeverMonitor
from canary.engine.monitors.order import OrderMonitor
from canary.engine.monitors.position import PositionMonitor
from canary.engine.monitors.precedence import PrecedenceMonitor
from canary.engine.monitors.provenance import ProvenanceMonitor
from canary.engine.monitors.response import ResponseMonitor
from canary.engine.probes import AnyProbe, probes_for
from canary.engine.routing import route
from canary.engine.trace_run import Allowance, BatchHandler, Handler, RuleMonitor, State, ToolNames, TraceRun
from canary.language import ir
from canary.language.names import includes
from canary.language.verdicts import Undecided
from canary.results.common import Violation
from canary.traces.native import make_step
from canary.traces.step import Step
from canary.wording import phrase

if TYPE_CHECKING:
    from canary.engine.hearing import Ask, Hearing

T = TypeVar("T")


class Checker:
    """Checks any number of traces, in one thread."""

    def __init__(
        self, ruleset: ir.RuleSet, coverage: Coverage | None = None, ask: "Ask | None" = None, *, is_live: bool = False
    ) -> None:
        """Where steps are `is_live`, the machine's clock serves those that have no time."""
        self.coverage = coverage or Coverage()
        self.allowance = Allowance()
        wiring = Wiring(self.coverage, defines_failures=bool(ruleset.failures), is_live=is_live)
        self.hearing: Hearing | None = None
        if any(ir.find(ruleset.rules, ir.Judged)):
            from canary.engine import hearing

            self.hearing = wiring.hearing = hearing.Hearing(wiring.new_slot(hearing.Transcript), self.coverage, ask)
        monitors = [_monitor(rule, number, wiring) for number, rule in enumerate(ruleset.rules)]
        self.monitors: Sequence[RuleMonitor] = monitors
        self.by_batch: Sequence[BatchHandler] = [each.batch_handler for each in monitors if each.batch_handler]
        self._first: list[tuple[Selector, Handler]] = [("user", _start_turn)]
        self._first += [_failure_hook(failure, wiring) for failure in ruleset.failures]
        if self.hearing:
            self._first.append(("every step", self.hearing.note))
        self._by_monitor = [monitor.hooks for monitor in monitors]
        self._probes = probes_for(ruleset, coverage, self._retire) if coverage else []
        self.state_types: Sequence[type[State]] = wiring.state_types
        self.by_tool: dict[ToolNames, Handler | None] = {}
        self.by_role: dict[str | None, Handler | None] = {}
        """Both are filled as names are met, so a rule about other tools costs a step nothing."""
        self._without_probes: dict[tuple[tuple[str, ...], str | None], Handler | None] = {}

    def start(self) -> TraceRun:
        return TraceRun(self)

    def add_route(self, tool: ToolNames | None, role: str | None) -> Handler | None:
        """What takes the calls of `tool`, or else the steps of `role`."""
        names = () if tool is None else (tool,) if isinstance(tool, str) else tool
        self.coverage.tools.update(names)

        def selects(selector: Selector) -> bool:
            return isinstance(selector, ir.Tools) and includes(selector, *names) if names else selector == role

        def chosen(hooks: Iterable[tuple[Selector, T]]) -> list[T]:
            return [hook for selector, hook in hooks if selector == "every step" or selects(selector)]

        if (names, role) not in self._without_probes:
            self._without_probes[names, role] = route(chosen(self._first), map(chosen, self._by_monitor))
        handler = self._without_probes[names, role]
        if probes := chosen((probe.selector, probe.look) for probe in self._probes):
            handler = route([handler, *probes] if handler else probes, ())
        if tool is None:
            self.by_role[role] = handler
        else:
            self.by_tool[tool] = handler
        return handler

    def _retire(self, probe: AnyProbe) -> None:
        self._probes.remove(probe)
        self.by_tool.clear()
        self.by_role.clear()


def _monitor(rule: ir.Rule, number: int, wiring: Wiring) -> Monitor[Any, Any]:
    match body := cast(ir.TraceBody, rule.body):
        case ir.Never():
            return NeverMonitor(rule, body, number, wiring)
        case ir.Precedence():
            return PrecedenceMonitor(rule, body, number, wiring)
        case ir.Ban():
            return BanMonitor(rule, body, number, wiring)
        case ir.Response():
            return ResponseMonitor(rule, body, number, wiring)
        case ir.Order():
            return OrderMonitor(rule, body, number, wiring)
        case ir.Provenance():
            return ProvenanceMonitor(rule, body, number, wiring)
        case ir.Count(window=ir.Window("seconds")):
            return RateMonitor(rule, body, number, wiring)
        case ir.Count(window=ir.Window("row")):
            return StreakMonitor(rule, body, number, wiring)
        case ir.Count():
            return CountMonitor(rule, body, number, wiring)
        case ir.Distinct():
            return DistinctMonitor(rule, body, number, wiring)
        case ir.Position():
            return PositionMonitor(rule, body, number, wiring)
        case ir.Alone():
            return AloneMonitor(rule, body, number, wiring)
        case ir.Budget():
            is_plain = not (body.window or body.same or isinstance(body.limit, ir.Expression))
            return (BudgetMonitor if is_plain else SlidingBudgetMonitor)(rule, body, number, wiring)
    assert_never(body)


def _start_turn(step: Step, run: TraceRun) -> None:
    run.turn += 1


def _failure_hook(failure: ir.Failure, wiring: Wiring) -> tuple[Selector, Handler]:
    holds = StepConditions(wiring).compile(failure.condition)

    def mark(step: Step, run: TraceRun) -> None:
        if step.failed or step is run.unmade:
            return
        verdict = holds((step, run))
        if isinstance(verdict, Undecided):
            run.unknown_outcome = step, Undecided(phrase("violation.undecided.unknown_outcome", why=verdict.why))
        elif verdict:
            step.failed, run.unknown_outcome = True, None

    return failure.tools, mark


def check_example(
    rule: ir.Rule, failures: Sequence[ir.Failure], lines: Iterable[Mapping[str, Any]]
) -> tuple[list[Step], list[Violation]]:
    """`lines` are the fields of native steps. The steps come back as the engine judged them."""
    steps = [make_step(fields, Place("example")) for fields in lines]
    run = Checker(ir.RuleSet((rule,), tuple(failures))).start()
    run.feed(steps)
    run.finish()
    return steps, run.violations()
