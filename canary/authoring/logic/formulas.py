"""Three-valued formulas over the facts of one step, and the combinations of verdicts that they can have."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Literal, TypeAlias

from msgspec.structs import replace

from canary.authoring.logic.facts import (
    AS_VERDICT,
    FALSE,
    UNDECIDED,
    StepFact,
    Verdicts,
    fact_of,
    number_of,
    topic_of,
    verdicts_left,
    verdicts_of,
)
from canary.language import ir
from canary.language.verdicts import UNKNOWN, combine, negate

MAX_OPTIONS = 50
"""A `one of` with more options is treated as one fact, to avoid comparing every pair of them."""

Formula: TypeAlias = "int | tuple[Literal['not', 'and', 'or'], tuple[Formula, ...]]"
"""A verdict (negative), the number of a fact, or a connective with its operands."""

Situation: TypeAlias = frozenset[tuple[int, int]]
"""An abstract step: the facts that are true or undecided for it, each with its verdict."""


class OutOfEffortError(Exception):
    pass


class Effort:
    """Work is counted rather than timed, so that every machine gives the same answers."""

    def __init__(self, units: int) -> None:
        self.left = units

    def spend(self, units: int) -> None:
        self.left -= units
        if self.left < 0:
            raise OutOfEffortError

    @contextmanager
    def question(self, units: int) -> Iterator["Effort"]:
        """Gives the block a budget of up to `units`, and silently leaves the block when that runs out."""
        granted = min(units, self.left)
        lent = Effort(granted)
        try:
            with suppress(OutOfEffortError):
                yield lent
        finally:
            self.left -= granted - max(lent.left, 0)


def negated(formula: Formula) -> Formula:
    return number_of(negate(AS_VERDICT[formula])) if isinstance(formula, int) and formula < 0 else ("not", (formula,))


def all_of(*operands: Formula) -> Formula:
    return _joined("and", operands)


def any_of(*operands: Formula) -> Formula:
    return _joined("or", operands)


def _joined(connective: Literal["and", "or"], operands: Iterable[Formula]) -> Formula:
    """Joins the operands, folding constant verdicts by the engine's three-valued logic."""
    decisive = connective == "or"
    verdicts, kept = [], []
    for operand in operands:
        if isinstance(operand, int) and operand < 0:
            verdicts.append(AS_VERDICT[operand])
        else:
            kept.append(operand)
    settled = combine(verdicts, decisive)
    if settled is decisive or not kept:
        return number_of(settled)
    kept += [UNDECIDED] * (settled is UNKNOWN)
    return (connective, tuple(kept)) if len(kept) > 1 else kept[0]


def facts_in(formula: Formula) -> Iterator[int]:
    if not isinstance(formula, int):
        for operand in formula[1]:
            yield from facts_in(operand)
    elif formula >= 0:
        yield formula


def _given(formula: Formula, known: Mapping[int, int]) -> Formula:
    if isinstance(formula, int):
        return known.get(formula, formula)
    connective, operands = formula
    if connective == "not":
        return negated(_given(operands[0], known))
    return _joined(connective, (_given(operand, known) for operand in operands))


class Logic:
    """Numbers the facts, and remembers what was worked out about them."""

    def __init__(self) -> None:
        self.facts: list[StepFact] = []
        self._numbers: dict[StepFact, int] = {}
        self._topics: dict[object, int] = {}
        self._topic_of: list[int] = []
        self._verdicts_of: list[Verdicts] = []
        self._left: dict[tuple[int, int, int], Verdicts] = {}
        self._outcomes: dict[tuple[Formula, ...], dict[tuple[int, ...], Situation]] = {}
        self._verdicts: dict[tuple[Formula, Situation], int] = {}

    def fact(self, fact: StepFact) -> int:
        number = self._numbers.setdefault(fact, len(self.facts))
        if number == len(self.facts):
            self.facts.append(fact)
            self._topic_of.append(self._topics.setdefault(topic_of(fact), len(self._topics)))
            self._verdicts_of.append(verdicts_of(fact))
        return number

    def condition(self, condition: ir.Condition) -> Formula:
        match condition:
            case ir.Not(operand):
                return negated(self.condition(operand))
            case ir.And(operands):
                return all_of(*map(self.condition, operands))
            case ir.Or(operands):
                return any_of(*map(self.condition, operands))
            case ir.Test(operator="one of", value=tuple(options), quantifier=None | "any") if (
                len(options) <= MAX_OPTIONS
            ):
                return any_of(*(self.condition(replace(condition, operator="is", value=option)) for option in options))
        return self.fact(fact_of(condition))

    def verdicts_left(self, known: int, verdict: int, other: int) -> Verdicts:
        if known == other:
            return frozenset((verdict,))
        if self._topic_of[known] != self._topic_of[other]:
            return self._verdicts_of[other]
        if (left := self._left.get(key := (known, verdict, other))) is None:
            left = verdicts_left(self.facts[known], verdict, self.facts[other]) & self._verdicts_of[other]
            self._left[key] = left
        return left

    def outcomes(self, formulas: tuple[Formula, ...], effort: Effort) -> dict[tuple[int, ...], Situation]:
        """Every combination of verdicts that one step can give the formulas, each with an example of such a step."""
        if formulas not in self._outcomes:
            found: dict[tuple[int, ...], Situation] = {}
            for verdicts, situation in self._cases(formulas, effort):
                found.setdefault(verdicts, situation)
            self._outcomes[formulas] = found
        return self._outcomes[formulas]

    def possible(self, formula: Formula, verdict: int, effort: Effort) -> bool:
        return any(outcome == verdict for (outcome,), _ in self._cases((formula,), effort))

    def _cases(self, formulas: tuple[Formula, ...], effort: Effort) -> Iterator[tuple[tuple[int, ...], Situation]]:
        facts = {fact: self._verdicts_of[fact] for formula in formulas for fact in facts_in(formula)}
        waiting: list[tuple[tuple[Formula, ...], dict[int, Verdicts], Situation]] = [(formulas, facts, frozenset())]
        while waiting:
            remaining, open_facts, situation = waiting.pop()
            fact = next((fact for formula in remaining for fact in facts_in(formula)), None)
            if fact is None:
                yield tuple(formula for formula in remaining if isinstance(formula, int)), situation
                continue
            for verdict in sorted(open_facts[fact], reverse=True):
                effort.spend(10 + len(open_facts) + 2 * len(remaining))
                narrowed = {
                    other: left & self.verdicts_left(fact, verdict, other) for other, left in open_facts.items()
                }
                if all(narrowed.values()):
                    # Only false facts are settled here. A fact forced to be true may force others, so it is branched on
                    # later.
                    known = {other: FALSE for other, left in narrowed.items() if left == {FALSE}} | {fact: verdict}
                    waiting.append(
                        (
                            tuple(_given(formula, known) for formula in remaining),
                            {other: left for other, left in narrowed.items() if other not in known},
                            situation if verdict == FALSE else situation | {(fact, verdict)},
                        )
                    )

    def verdict(self, formula: Formula, situation: Situation) -> int:
        """The formula's verdict, taking as false every fact that `situation` does not force."""
        if (verdict := self._verdicts.get(key := (formula, situation))) is None:
            known = {
                fact: max((min(self.verdicts_left(*holding, fact)) for holding in situation), default=FALSE)
                for fact in facts_in(formula)
            }
            outcome = _given(formula, known)
            assert isinstance(outcome, int)
            verdict = self._verdicts[key] = outcome
        return verdict
