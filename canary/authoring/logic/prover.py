"""Proves things about a list of trace rules. Rules are given by index, and None means "not proved"."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from math import inf

from canary.authoring.logic.automata import START, Automaton
from canary.authoring.logic.compiler import RuleCompiler
from canary.authoring.logic.facts import TRUE, CallsTool, SpokenBy
from canary.authoring.logic.formulas import Effort, Formula, Logic, facts_in
from canary.authoring.logic.limits import is_as_strict
from canary.authoring.logic.search import Trace, broken_at, find_trace
from canary.language import ir

# A unit of effort is a microsecond or two.
EFFORT_PER_QUESTION = 40_000
EFFORT_PER_CONTRADICTION = 400_000
EFFORT_IN_ALL = 2_500_000
MAX_SPELLED_OUT = 20_000
MAX_PREMISES_AGAINST_A_STEP = 6
MAX_ALIKE = 200


@dataclass(frozen=True, eq=False)
class _Premise:
    rule: int
    automaton: Automaton


class Prover:
    def __init__(self, bodies: Sequence[ir.TraceBody], defines_failures: bool, effort: Effort | None = None) -> None:
        self._bodies, self._logic = bodies, Logic()
        self._defines_failures = defines_failures
        self._effort = effort or Effort(EFFORT_IN_ALL)
        self._translation = RuleCompiler(self._logic, defines_failures)
        tools = dict.fromkeys(name.text for name in ir.find(tuple(bodies), ir.ToolName) if "*" not in name.text)
        per_tool = sum(isinstance(body, ir.Count) and body.per_tool for body in bodies)
        spelled_out = list(tools)[: MAX_SPELLED_OUT // max(per_tool, 1)]
        self._by_kind: dict[int, list[_Premise]] = {}
        self._of_any_trace: list[_Premise] = []
        self._demanding: set[int] = set()
        self._by_shape: dict[object, list[int]] = {}
        for rule, body in enumerate(bodies):
            self._by_shape.setdefault(_shape(body), []).append(rule)
            for automaton in self._translation.premises(body, spelled_out):
                self._index(_Premise(rule, automaton))

    def contradiction(self, among: Collection[int]) -> list[int] | None:
        """The fewest rules that no trace can keep together."""
        return smallest_core(self._any_contradiction, among)

    def ruling_out(self, pattern: ir.StepPattern, among: Collection[int]) -> list[int] | None:
        """Rules that together make such a step impossible.

        An empty list means that no step can match `pattern` at all.
        """
        if not self._effort.left:
            return None
        refute = partial(self._refute, [self._translation.occurrence(pattern)], most=MAX_PREMISES_AGAINST_A_STEP)
        return minimal_core(refute, set(among) - self._demanding if self._demanding else among)

    def implying(self, rule: int, among: Collection[int]) -> Iterator[int]:
        """Yields each rule of `among` that implies `rule` on its own."""
        body = self._bodies[rule]
        alike = [other for other in self._by_shape[_shape(body)][:MAX_ALIKE] if other != rule and other in among]
        stricter = [other for other in alike if is_as_strict(self._bodies[other], body, self._defines_failures)]
        yield from stricter
        if not self._effort.left or not (goal := self._translation.breaking(body)):
            return
        rejecting: list[_Premise] = []
        with self._effort.question(EFFORT_PER_QUESTION) as effort:
            # A rule that implies `rule` rejects every trace that breaks it, so one such trace eliminates most
            # candidates.
            if (trace := find_trace(self._logic, [goal], effort)) is not None:
                rejecting = self._rejecting(trace, among, effort)
        named = self._kinds_in(goal.watched or goal.signals)
        for other, automaton in {premise.rule: premise.automaton for premise in rejecting}.items():
            own = self._kinds_in(automaton.triggers)
            unrelated = named is not None and own is not None and not named & own
            if other not in (rule, *stricter) and not unrelated and self._refute([goal], {other}):
                yield other

    def always_holds(self, rule: int) -> bool:
        goal = self._translation.breaking(self._bodies[rule])
        return goal is not None and self._refute([goal], ()) is not None

    def is_implied(self, rule: int, among: Collection[int]) -> bool:
        """Whether the other rules of `among` together imply `rule`."""
        others = set(among) - {rule}
        if any(True for _ in self.implying(rule, others)):
            return True
        goal = self._translation.breaking(self._bodies[rule])
        return goal is not None and self._refute([goal], others) is not None

    def _any_contradiction(self, among: Collection[int]) -> set[int] | None:
        # Only a rule that asks for a step can be broken by the empty trace.
        demanding = sorted(self._demanding.intersection(among))
        others = set(among) - self._demanding
        for rule in takewhile(lambda _: self._effort.left, demanding):
            body = self._bodies[rule]
            step = body.act if isinstance(body, ir.Count) else ir.Call(next(ir.find(body, ir.Tools)))
            if (core := self._refute([self._translation.occurrence(step)], others | {rule})) is not None:
                return core | {rule}
        return self._refute([], among, EFFORT_PER_CONTRADICTION) if demanding else None

    def _refute(
        self, goal: list[Automaton], among: Collection[int], units: int = EFFORT_PER_QUESTION, most: float = inf
    ) -> set[int] | None:
        """Rules that no trace which meets the goal can keep.

        Starts with none and adds one that rejects the trace found so far, so unrelated rules cost nothing.
        """
        used: list[_Premise] = []
        with self._effort.question(units) as effort:
            while (trace := find_trace(self._logic, [*goal, *(each.automaton for each in used)], effort)) is not None:
                fresh = [premise for premise in self._rejecting(trace, among, effort) if premise not in used]
                if not fresh or len(used) >= most:
                    return None
                used.append(fresh[0])
            return {premise.rule for premise in used}
        return None

    def _rejecting(self, trace: Trace, among: Collection[int], effort: Effort) -> list[_Premise]:
        """The premises that reject `trace`, ordered by the step at which they do, with `never` rules first on a tie."""
        if not among:
            return []
        facts = sorted({fact for step in trace for fact, _ in step})
        concerned = [*(premise for fact in facts for premise in self._by_kind.get(fact, ())), *self._of_any_trace]
        premises = [premise for premise in dict.fromkeys(concerned) if premise.rule in among]
        effort.spend(len(premises) * (2 * len(set(trace)) + len(trace) // 4 + 2))
        broken = {premise: broken_at(self._logic, premise.automaton, trace) for premise in premises}
        positions = {premise: position for premise, position in broken.items() if position is not None}
        return sorted(positions, key=lambda premise: (positions[premise], not self._is_ban(premise), premise.rule))

    def _is_ban(self, premise: _Premise) -> bool:
        return isinstance(self._bodies[premise.rule], ir.Never)

    def _index(self, premise: _Premise) -> None:
        kinds = self._kinds_in(premise.automaton.triggers)
        if not premise.automaton.may_end(START):
            self._demanding.add(premise.rule)
        if kinds is None or premise.rule in self._demanding:
            self._of_any_trace.append(premise)
        for fact in kinds or ():
            self._by_kind.setdefault(fact, []).append(premise)

    def _kinds_in(self, formulas: Sequence[Formula]) -> set[int] | None:
        """The tool and speaker facts in `formulas`, or None if they can match steps that they do not name."""
        facts = {number: self._logic.facts[number] for formula in formulas for number in facts_in(formula)}
        if TRUE in formulas or any(isinstance(fact, CallsTool) and "*" in fact.pattern for fact in facts.values()):
            return None
        return {number for number, fact in facts.items() if isinstance(fact, CallsTool | SpokenBy)}


def _shape(body: ir.TraceBody) -> object:
    if isinstance(body, ir.Budget) and isinstance(body.quantity, ir.ArgumentSum):
        return body.quantity
    return type(body), getattr(body, "act", None), getattr(body, "key", None)


Refute = Callable[[Collection[int]], set[int] | None]


def minimal_core(refute: Refute, among: Collection[int]) -> list[int] | None:
    """Rules for which `refute` succeeds, none of which can be left out."""
    if (core := refute(among)) is None:
        return None
    for rule in sorted(core, reverse=True):
        if rule in core and (fewer := refute(core - {rule})) is not None:
            core = fewer
    return sorted(core)


def smallest_core(refute: Refute, among: Collection[int], max_tries: int = 60) -> list[int] | None:
    """Searches for the smallest core. A smaller one must lack a rule of the core found, so each is left out in turn."""
    best: list[int] | None = None
    tries: list[frozenset[int]] = [frozenset()]
    for left_out in tries:
        if (core := minimal_core(refute, set(among) - left_out)) is not None:
            best = core if best is None or len(core) < len(best) else best
            untried = [more for rule in core if (more := left_out | {rule}) not in tries]
            tries += untried[: max_tries - len(tries)]
    return best
