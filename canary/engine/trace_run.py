"""One trace on its way through the monitors: their state, and the violations so far."""

from bisect import insort
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeAlias

from msgspec import Struct
from msgspec.structs import astuple, replace

from canary.diagnostics import language_at
from canary.language import ir
from canary.language.verdicts import Undecided
from canary.results.common import UNCHECKED, UNJUDGED, Violation
from canary.traces.failure import refusal_cites
from canary.traces.step import Step
from canary.traces.views import view
from canary.wording import Phrase, as_data, hint_of, phrase, say, speaking

if TYPE_CHECKING:
    from canary.engine.hearing import Hearing, Question

LISTED_PER_RULE = 10
"""In one trace; more are only counted."""
STEPS_BEFORE = 3
STEPS_AFTER = 1

Handler: TypeAlias = Callable[[Step, "TraceRun"], None]
BatchHandler: TypeAlias = Callable[[list[Step], "TraceRun"], None]
ToolNames: TypeAlias = str | tuple[str, str]

_NOT_KNOWN = (UNCHECKED, UNJUDGED)
_WAS_REFUSED = attrgetter("refused_by_policy")


class State(Struct):
    """What a monitor remembers of one trace. Its defaults are the state before the first step."""

    def copy(self) -> Self:
        """One that can change apart from this one. A state that changes containers within containers overrides it."""
        return type(self)(*map(copy, astuple(self)))


@dataclass
class Allowance:
    """What the traces of a log share, so that one full of violations does not fill the memory."""

    detailed: int = 500
    """Violations that still get the steps around them. After that, only a rule's first in each trace is listed."""
    lists_all: bool = False


class RuleMonitor(Protocol):
    rule: ir.Rule
    number: int

    def finish(self, run: "TraceRun") -> None: ...

    def foresee(self, step: Step, before: "TraceRun", after: "TraceRun") -> None: ...


class Router(Protocol):
    monitors: Sequence[RuleMonitor]
    by_batch: Sequence[BatchHandler]
    state_types: Sequence[type[State]]
    allowance: Allowance
    hearing: "Hearing | None"
    by_tool: dict[ToolNames, Handler | None]
    by_role: dict[str | None, Handler | None]

    def add_route(self, tool: ToolNames | None, role: str | None) -> Handler | None: ...


class TraceRun:
    __slots__ = (
        *("_acted", "_allowance", "_batch", "_listed", "_parent", "_router", "_tail", "_unfinished"),
        *("exercised", "omitted", "questions", "states", "steps", "turn", "unknown_outcome", "unmade"),
    )

    def __init__(self, router: Router) -> None:
        self._router, self._allowance = router, router.allowance
        self._parent: TraceRun | None = None
        self._acted = 0
        self._batch: list[Step] = []
        self._tail: list[Step] = []
        self._listed: dict[int, list[Violation]] = {}
        self._unfinished: list[Violation] | None = None
        self.states: list[Any] = [None] * len(router.state_types)
        """By slot. None until `state` is first asked for it."""
        self.exercised = bytearray(len(router.monitors))
        self.steps = 0
        self.turn = 0
        self.omitted = 0
        self.unmade: Step | None = None
        """The call that is being tried, which has no result yet."""
        self.unknown_outcome: tuple[Step, Undecided] | None = None
        """The last call of which `define failure` could not tell whether it failed."""
        self.questions: list[Question] | None = None
        """Set on a fork that is only fed to find what the judge must be asked."""

    def state(self, slot: int) -> Any:
        if self.states[slot] is None:
            self.states[slot] = self._parent.state(slot).copy() if self._parent else self._router.state_types[slot]()
        return self.states[slot]

    def feed(self, steps: list[Step]) -> None:
        if self._router.hearing and self.questions is None:
            self._router.hearing.before_feeding(self, steps)
        if not [step for step in steps if step.refused_by_policy]:
            self._take(steps)
            return
        for was_refused, some in groupby(steps, _WAS_REFUSED):
            if was_refused:
                for step in some:
                    self._take_refused(step)
            else:
                self._take(list(some))

    def _take(self, steps: list[Step]) -> None:
        index = self.steps
        self._batch = steps
        self._complete_contexts()
        by_tool, by_role = self._router.by_tool, self._router.by_role
        for step in steps:
            step.index = index = index + 1
            tool = (step.tool, step.also_named) if step.also_named and step.tool else step.tool
            try:
                handle = by_role[step.role] if tool is None else by_tool[tool]
            except KeyError:
                handle = self._router.add_route(tool, step.role)
            if handle is not None:
                handle(step, self)
        for handle_all in self._router.by_batch:
            handle_all(steps, self)
        self._acted = self._last_action(len(steps))
        self.steps += len(steps)
        self._tail = (self._tail + steps[-STEPS_BEFORE:])[-STEPS_BEFORE:]
        self._batch = []

    def _take_refused(self, step: Step) -> None:
        """The attempt is judged as it was when it was refused. Only what the model spent on it remains."""
        trial = self._trial(replace(step, result=None, error=None, failed=False, refused_by_policy=None))
        for monitor in self._router.monitors:
            # A log does not show which calls were still running then, so the refusal's own word counts.
            if not trial._listed.get(monitor.number) and refusal_cites(step, monitor.rule.text):
                trial.broke(monitor, replace(step, index=trial.steps), lambda: phrase("hook.was_refused"))
        for number, found in trial._listed.items():
            for violation in found:
                violation.context = [*violation.context[:-1], view(replace(step, index=trial.steps))]
                if len(listed := self._listed.setdefault(number, [])) < LISTED_PER_RULE or self.lists_all:
                    listed.append(violation)
                else:
                    self.omitted += 1
        self.exercised = trial.exercised
        self._take([replace(step, type="refused_call", tool=None)])
        step.index, self._tail[-1] = self.steps, step

    def finish(self) -> None:
        for monitor in self._router.monitors:
            monitor.finish(self)

    def fork(self) -> "TraceRun":
        """A copy that can go its own way while this run stands still. A state is copied when a step first needs it."""
        fork = copy(self)
        fork._parent, fork._allowance, fork._unfinished = self, Allowance(), None
        fork.states, fork.exercised = [None] * len(self.states), self.exercised.copy()
        fork._listed = {number: list(map(copy, listed)) for number, listed in self._listed.items()}
        return fork

    def try_step(self, step: Step) -> list[Violation]:
        """The violations that `step` would bring if it came next. It is fed to a fork, so nothing changes here."""
        found = self._trial(step).violations()
        if self._router.hearing:
            self._router.hearing.forget_failures(self)
        return found

    def try_end(self) -> list[Violation]:
        """What is still owed: the violations that only the end of the trace would bring, if it came now."""
        trial = self.fork()
        trial._listed = {}
        trial.finish()
        return trial.violations()

    def _trial(self, step: Step) -> "TraceRun":
        trial = self.fork()
        trial._listed, trial.unmade = {}, step
        trial.feed([step])
        # A step may show that an earlier one broke a rule, which refusing it would not mend.
        for listed in trial._listed.values():
            listed[:] = [found for found in listed if found.step == step.index]
        for monitor in self._router.monitors:
            monitor.foresee(step, self, trial)
        return trial

    def forget_recent_steps(self) -> None:
        """Frees the steps that are kept to show around a violation, for a trace that has had none for long."""
        self._tail = []

    # --- violations

    def broke(
        self, monitor: RuleMonitor, step: Step | None, explain: Callable[[], Phrase], around: Sequence[Step] = ()
    ) -> None:
        """`explain` is called only for a violation that is listed. `step` is None at the end of the trace."""
        self.exercised[monitor.number] = True
        listed = self._listed.setdefault(monitor.number, [])
        hearing = self._router.hearing
        # Once a step has gone unjudged, a rule with a memory no longer knows where it stands.
        if hearing and any(found.is_unjudged for found in listed):  # noqa: SIM102
            if not isinstance(monitor.rule.body, ir.Never) or explain().code == UNJUDGED:
                return
        detailed = self._allowance.detailed > 0
        is_full = len(listed) >= (LISTED_PER_RULE if detailed else 1) and not self.lists_all
        # Steps that could not be checked must not hide the first that is known to break the rule.
        if is_full and not (all(found.is_unchecked for found in listed) and explain().code not in _NOT_KNOWN):
            self.omitted += 1
            if step is None or step.index >= position_of(listed[-1]):
                return
            listed.pop()
        violation = _violation(monitor.rule, step, explain())
        if hearing and not violation.is_unchecked and (reasons := hearing.reasons(monitor.rule, step, self)):
            violation.values = {**violation.values, "judge": as_data(reasons)}
            told = phrase("judge.with_reasons", finding=violation.message, reasons=reasons)
            violation.message = say(told, language_at(monitor.rule.place))
        if detailed:
            self._allowance.detailed -= 1
            self._give_context(violation, around or self.around(step))
        insort(listed, violation, key=position_of)

    @property
    def lists_all(self) -> bool:
        return self._allowance.lists_all

    def around(self, step: Step | None) -> list[Step]:
        """The steps near one of those being fed, or the last ones of the trace."""
        if step is None:
            return self._tail
        offset = step.index - self.steps - 1
        if not 0 <= offset < len(self._batch):
            return []
        if offset >= STEPS_BEFORE:
            return self._numbered(offset - STEPS_BEFORE, offset + STEPS_AFTER + 1)
        return self._tail[offset - STEPS_BEFORE :] + self._numbered(0, offset + STEPS_AFTER + 1)

    def _numbered(self, start: int, end: int) -> list[Step]:
        """A part of the batch. Otherwise a step gets its position only when its turn comes."""
        for index, step in enumerate(steps := self._batch[start:end], self.steps + start + 1):
            step.index = index
        return steps

    def previous_action(self, step: Step) -> int:
        """The position of the last call or user message before one of the steps being fed."""
        return self._last_action(step.index - self.steps - 1)

    def _last_action(self, offset: int) -> int:
        while offset:
            offset -= 1
            if (step := self._batch[offset]).tool is not None or step.role == "user":
                return step.index
        return self._acted

    def _give_context(self, violation: Violation, steps: Sequence[Step]) -> None:
        violation.context = list(map(view, steps))
        if steps and steps[-1].index == violation.step == self.steps + len(self._batch):
            self._unfinished = [*(self._unfinished or ()), violation]

    def _complete_contexts(self) -> None:
        if self._unfinished:
            for violation in self._unfinished:
                violation.context = [*violation.context, *map(view, self._numbered(0, STEPS_AFTER))]
            self._unfinished = None

    def violations_of(self, rule_number: int) -> list[Violation]:
        return self._listed.get(rule_number, [])

    def broken_rules(self) -> list[int]:
        return sorted(self._listed)

    def violations(self) -> list[Violation]:
        return sorted((found for number in self.broken_rules() for found in self._listed[number]), key=position_of)


def position_of(violation: Violation) -> float:
    return violation.step or float("inf")


def _violation(rule: ir.Rule, step: Step | None, evidence: Phrase) -> Violation:
    with speaking(language := language_at(rule.place)):
        evidence = as_data(evidence)
    return Violation(
        rule=rule.label,
        severity=rule.severity,
        step=step.index if step else None,
        line=(step.line or None) if step else None,
        pointer=step.pointer if step else None,
        code=evidence.code,
        values=evidence.values,
        message=say(evidence, language),
        hint=hint_of(evidence, language),
        sentence=rule.text,
        reason=rule.reason,
        rule_place=rule.place,
    )
