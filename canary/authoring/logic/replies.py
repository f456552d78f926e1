"""The prover for assertions on one reply."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, takewhile

from canary.authoring.logic.facts import FALSE, TRUE, UNDECIDED, bears_on, fact_of
from canary.authoring.logic.formulas import Effort, Logic, all_of, facts_in
from canary.authoring.logic.prover import EFFORT_PER_QUESTION, smallest_core
from canary.language import ir

MAX_LOOKED_AT = 50


def are_unrelated(conditions: Sequence[ir.Condition]) -> bool:
    """A cheap check that lets most cases skip the prover."""
    tests = [condition.operand if isinstance(condition, ir.Not) else condition for condition in conditions]
    if any(isinstance(test, ir.And | ir.Or | ir.Not) or getattr(test, "operator", "") == "one of" for test in tests):
        return False
    return len(tests) <= MAX_LOOKED_AT and not any(bears_on(*pair) for pair in combinations(map(fact_of, tests), 2))


class ReplyProver:
    def __init__(self, conditions: Sequence[ir.Condition], effort: Effort) -> None:
        self._logic, self._effort = Logic(), effort
        self._formulas = list(map(self._logic.condition, conditions))
        self._facts = [list(facts_in(formula)) for formula in self._formulas]

    def contradiction(self, among: Collection[int]) -> list[int] | None:
        return smallest_core(self._refute, among)

    def implying(self, rule: int, among: Collection[int]) -> Iterator[int]:
        others = takewhile(lambda _: self._effort.left, among)
        return (other for other in others if other != rule and self._implies(other, rule))

    def always_holds(self, rule: int) -> bool:
        """Whether the assertion can never be false, though it may be undecided."""
        with self._effort.question(EFFORT_PER_QUESTION) as effort:
            return len(self._facts[rule]) > 1 and not self._logic.possible(self._formulas[rule], FALSE, effort)
        return False

    def _implies(self, rule: int, other: int) -> bool:
        with self._effort.question(EFFORT_PER_QUESTION) as effort:
            outcomes = self._logic.outcomes((self._formulas[rule], self._formulas[other]), effort)
            return (TRUE, FALSE) not in outcomes and (TRUE, UNDECIDED) not in outcomes
        return False

    def _refute(self, among: Collection[int]) -> set[int] | None:
        with self._effort.question(EFFORT_PER_QUESTION) as effort:
            if not self._logic.possible(all_of(*(self._formulas[rule] for rule in among)), TRUE, effort):
                return set(among)
        return None
