"""Finding values for a call's fields that make conditions true or false."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, TypeAlias

from canary.authoring.explain.samples import Samples
from canary.authoring.explain.value_search import Demand, Source, Values, ValueSearch, field_of
from canary.language import ir
from canary.language.tests import takes_numbers
from canary.support.paths import MISSING

MAX_WAYS = 32
MAX_DEMANDS = 200

Goal: TypeAlias = tuple[ir.Condition, bool]

_LIMIT = 100
"""What `the latest` gives, where a number is compared with it."""


def solve(goals: Sequence[Goal], liked: Values, samples: Samples) -> Values | None:
    """Changes as few of the `liked` values as it can."""
    best, fewest = None, 0
    for demands in islice(_ways(tuple(goals)), MAX_WAYS):
        values = _meet(demands, liked, samples) if len(demands) <= MAX_DEMANDS else None
        if values is not None:
            changes = sum(value is MISSING or value is not liked.get(source) for source, value in values.items())
            if best is None or changes < fewest:
                best, fewest = values, changes
            if fewest <= 1:
                break
    return best


def _ways(goals: tuple[Goal, ...]) -> Iterator[tuple[Demand, ...]]:
    """Each set of verdicts on single tests that would meet all the goals."""
    waiting: list[tuple[tuple[Demand, ...], tuple[Goal, ...]]] = [((), goals)]
    while waiting:
        settled, unsettled = waiting.pop()
        if not unsettled or len(settled) > MAX_DEMANDS:
            yield settled
            continue
        (condition, wanted), rest = unsettled[0], unsettled[1:]
        if isinstance(condition, ir.Test):
            waiting.append(((*settled, (condition, wanted)), rest))
        elif isinstance(condition, ir.Not):
            waiting.append((settled, ((condition.operand, not wanted), *rest)))
        elif isinstance(condition, ir.And | ir.Or):
            parts = tuple((operand, wanted) for operand in condition.operands)
            if isinstance(condition, ir.And) == wanted:
                waiting.append((settled, parts + rest))
            else:
                waiting += [(settled, (part, *rest)) for part in reversed(parts[:MAX_WAYS])]


def _meet(demands: Sequence[Demand], liked: Values, samples: Samples) -> Values | None:
    values: dict[Source, Any] = dict(liked)
    by_source: dict[Source, list[Demand]] = {}
    # A value that others are compared with is settled first.
    for test, _ in demands:
        if isinstance(test.value, Source):
            by_source.setdefault(test.value, [])
            numeric = takes_numbers(test) or test.of_length
            values.setdefault(test.value, _LIMIT if numeric else samples.of(field_of(test.value))[0])
    for test, wanted in demands:
        if not isinstance(test.source, Source) or (
            isinstance(test.value, ir.Expression) and not isinstance(test.value, Source)
        ):
            return None
        by_source.setdefault(test.source, []).append((test, wanted))
    for source, own in by_source.items():
        search = ValueSearch(source, values, samples)
        if source not in values or not search.fits(values[source], own):
            found = list(islice(search.fitting(own), 1))
            if not found:
                return None
            values[source] = found[0]
    return values
