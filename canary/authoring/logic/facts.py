"""The facts that may hold of one step or reply, and what one fact says about another."""

from typing import TypeAlias, get_args

from msgspec import Struct

from canary.authoring.logic import comparisons
from canary.authoring.supported import is_supported_test
from canary.language import ir
from canary.language.names import name_matches
from canary.language.text_search import comparable, whole_finder
from canary.language.verdicts import UNKNOWN, Verdict

# The three verdicts are negative numbers, so that a formula can mix them with facts, which are numbered from 0.
FALSE, UNDECIDED, TRUE = -3, -2, -1
AS_VERDICT: dict[int, Verdict] = {FALSE: False, UNDECIDED: UNKNOWN, TRUE: True}
Verdicts: TypeAlias = frozenset[int]
ANY_VERDICT: Verdicts = frozenset((FALSE, UNDECIDED, TRUE))
DECIDED: Verdicts = frozenset((FALSE, TRUE))


def number_of(verdict: Verdict) -> int:
    return TRUE if verdict is True else FALSE if verdict is False else UNDECIDED


class CallsTool(Struct, frozen=True):
    """The step is a call of a tool whose name matches `pattern`."""

    pattern: str


class SpokenBy(Struct, frozen=True):
    role: str


class Says(Struct, frozen=True):
    text: str | ir.Regex


class Failed(Struct, frozen=True):
    may_be_unknown: bool
    """True if the policy has `define failure`, whose condition can be undecided."""


class Focus(Struct, frozen=True):
    """The step is the focus: the one step that the current question is about."""


class LikeFocus(Struct, frozen=True):
    """The step has the same `part` as the focus.

    A rule with keys holds for every value of them, so it is enough to follow the focus's value.
    """

    part: ir.Field | str


class Opaque(Struct, frozen=True):
    """An unsupported test. All that is known is that it has one verdict per step."""

    test: ir.Condition


StepFact: TypeAlias = CallsTool | SpokenBy | Says | Failed | Focus | LikeFocus | Opaque | ir.Test


def fact_of(test: ir.Condition) -> StepFact:
    return test if isinstance(test, ir.Test) and is_supported_test(test) else Opaque(test)


def verdicts_of(fact: StepFact) -> Verdicts:
    match fact:
        case CallsTool() | SpokenBy() | Focus() | LikeFocus() | Says(str()) | Failed(False):
            return DECIDED
        case ir.Test(operator="contains" | "exists", of_length=False) if _is_plain_step_test(fact):
            return DECIDED
    return ANY_VERDICT


def topic_of(fact: StepFact) -> object:
    """Facts on different topics say nothing about each other."""
    if isinstance(fact, CallsTool | SpokenBy):
        return "kind"
    return "words" if isinstance(fact, Says) else fact.source if isinstance(fact, ir.Test) else fact


def verdicts_left(known: StepFact, verdict: int, other: StepFact) -> Verdicts:
    """What `other` can still be, given the verdict on another fact of its topic."""
    left = ANY_VERDICT
    if verdict == TRUE:
        if _follows(known, other):
            return frozenset((TRUE,))
        if _excludes(known, other) or _excludes(other, known):
            left -= {TRUE}
    elif _follows(other, known):
        left -= {TRUE}
    if isinstance(known, ir.Test) and isinstance(other, ir.Test):
        if comparisons.undecided_together(known, other):
            left &= {UNDECIDED} if verdict == UNDECIDED else DECIDED
        if verdict == FALSE and _is_presence(known) and _is_plain_step_test(other):
            left &= {FALSE}
        if verdict == UNDECIDED and _is_presence(other) and _is_plain_step_test(known):
            left &= {TRUE}
    return left


def bears_on(one: StepFact, other: StepFact) -> bool:
    """Whether one fact being true decides the other."""
    if topic_of(one) != topic_of(other):
        return False
    return (
        one == other or _follows(one, other) or _follows(other, one) or _excludes(one, other) or _excludes(other, one)
    )


def _is_presence(test: ir.Test) -> bool:
    return test == ir.Test(test.source, "exists") and _is_plain_step_test(test)


def _is_plain_step_test(test: ir.Test) -> bool:
    of_step = isinstance(test.source, ir.Field) and test.source.root in get_args(ir.StepRoot)
    return of_step and not isinstance(test.value, ir.Latest)


def _follows(known: StepFact, other: StepFact) -> bool:
    match known, other:
        case CallsTool(narrow), CallsTool(wide):
            # Only a `*` can match a `*`, so this holds for a narrower pattern as it does for a name.
            return name_matches(wide, narrow)
        case Says(str(phrase)), Says(str(part)):
            # "5." is found in "5.3", where "5" is not.
            words = comparable(phrase).strip()
            return words == words.strip(".") and whole_finder(comparable(part))(words)
        case ir.Test() as test, ir.Test() as weaker:
            return comparisons.follows(test, weaker)
    return False


def _excludes(known: StepFact, other: StepFact) -> bool:
    match known, other:
        case CallsTool(name), CallsTool(pattern) if "*" not in name:
            return not name_matches(pattern, name)
        case CallsTool(one), CallsTool(another) if "*" in another:
            (start, *_, end), (other_start, *_, other_end) = one.split("*"), another.split("*")
            return comparisons.diverge(start, other_start) or comparisons.diverge(end[::-1], other_end[::-1])
        case SpokenBy(), CallsTool() | SpokenBy():
            return True
        case ir.Test() as test, ir.Test() as rival:
            return comparisons.excludes(test, rival)
    return False
