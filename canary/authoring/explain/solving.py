"""Finding values for a call's fields that make conditions true or false."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, TypeAlias

from canary.authoring.explain.drafts import put_at
from canary.authoring.explain.sample_values import NOW, NUMBERS, SampleValues
from canary.authoring.explain.value_search import Demand, Source, Values, ValueSearch, decider, field_of
from canary.language import ir
from canary.language.tests import TESTS, spelt_out, takes_numbers
from canary.support.paths import MISSING

MAX_WAYS = 32
MAX_DEMANDS = 200
MAX_ITEMS = 20

Goal: TypeAlias = tuple[ir.Condition, bool]

_ITEM = "[item]"
"""A placeholder field of the step, which holds a list item while that item is being solved for."""
_LIMIT = 100
"""The default for a numeric value that another is compared with."""


def solve(goals: Sequence[Goal], preferred: Values, samples: SampleValues) -> Values | None:
    """Finds values that meet every goal, changing as few of the `preferred` values as possible."""
    best, fewest = None, 0
    for demands in islice(_ways(tuple(goals)), MAX_WAYS):
        values = _meet(demands, preferred, samples) if len(demands) <= MAX_DEMANDS else None
        if values is not None:
            changes = sum(value is MISSING or value is not preferred.get(source) for source, value in values.items())
            if best is None or changes < fewest:
                best, fewest = values, changes
            if fewest <= 1:
                break
    return best


def _ways(goals: tuple[Goal, ...]) -> Iterator[tuple[Goal, ...]]:
    """Each set of verdicts on single tests that would meet all the goals."""
    waiting: list[tuple[tuple[Goal, ...], tuple[Goal, ...]]] = [((), goals)]
    while waiting:
        settled, unsettled = waiting.pop()
        if not unsettled or len(settled) > MAX_DEMANDS:
            yield settled
            continue
        (condition, wanted), rest = unsettled[0], unsettled[1:]
        condition = spelt_out(condition)
        if isinstance(condition, ir.Test | ir.Items):
            waiting.append(((*settled, (condition, wanted)), rest))
        elif isinstance(condition, ir.Not):
            waiting.append((settled, ((condition.operand, not wanted), *rest)))
        elif isinstance(condition, ir.And | ir.Or):
            parts = tuple((operand, wanted) for operand in condition.operands)
            if isinstance(condition, ir.And) == wanted:
                waiting.append((settled, parts + rest))
            else:
                waiting += [(settled, (part, *rest)) for part in reversed(parts[:MAX_WAYS])]


def _meet(goals: Sequence[Goal], preferred: Values, samples: SampleValues) -> Values | None:
    values: dict[Source, Any] = dict(preferred)
    demands = [(test, wanted) for test, wanted in goals if isinstance(test, ir.Test)]
    by_source: dict[Source, list[Demand]] = {}
    # A value that others are compared with is settled first.
    for test, _ in demands:
        for given in (*_sources(test.value), *_sources(test.subject)[1:]):
            by_source.setdefault(given, [])
            values.setdefault(given, _everyday(given, test, samples))
    for test, wanted in demands:
        if not (sources := _sources(test.subject)):
            return None
        by_source.setdefault(sources[0], []).append((test, wanted))
    for source, own in by_source.items():
        search = ValueSearch(source, values, samples)
        if source not in values or not search.fits(values[source], own):
            found = list(islice(search.fitting(own), 1))
            if not found:
                return None
            values[source] = found[0]
    lists = [(test, wanted) for test, wanted in goals if isinstance(test, ir.Items)]
    for items, _ in lists:
        drafts = ({**values, **draft} for draft in _with_items(items, values, samples))
        about_it = [(other, wanted) for other, wanted in lists if other.source == items.source]
        fitting = (draft for draft in drafts if all(decider(test)(draft) is wanted for test, wanted in about_it))
        if (chosen := next(fitting, None)) is None:
            return None
        values = chosen
    return values


def _sources(value: ir.Wanted | None) -> list[Source]:
    return [source for source in ir.inputs_of(value) if isinstance(source, Source)]


def _everyday(source: Source, test: ir.Test, samples: SampleValues) -> Any:
    takes, sample = TESTS[test.operator].takes, samples.of(field_of(source))[0]
    functions = {node.function for node in ir.find(test, ir.Computed) if node.operands == (source,)}
    if isinstance(source, ir.CallCount):
        return 1
    if functions or None in field_of(source).path or takes in ("values", "texts"):
        return list(NUMBERS[:2]) if "sum" in functions else [sample]
    if takes == "date":
        return NOW.date().isoformat()
    return _LIMIT if takes_numbers(test) or any(ir.find(test, ir.Computed)) else sample


def _with_items(items: ir.Items, known: Values, samples: SampleValues) -> Iterator[Values]:
    """Yields values with a list in which the number of matching items is at the bound, one over or one under."""
    if (
        not isinstance(items.source, Source)
        or any(ir.find(items.condition, ir.Items))
        or any(ir.find(items.condition, ir.Same))
    ):
        return

    def as_own_field(node: ir.Node) -> ir.Node:
        return ir.Field("step", (_ITEM, *node.path)) if isinstance(node, ir.Field) and node.root == "item" else node

    condition, made, values = ir.transform(items.condition, as_own_field), {}, dict(known)
    for wanted in (True, False):
        item = None
        for source, value in (solve([(condition, wanted)], values, samples) or {}).items():
            if not (isinstance(source, ir.Field) and source.path[:1] == (_ITEM,)):
                values[source] = value
            elif value is not MISSING:
                item = put_at(item, source.path[1:], value)
        made[wanted] = {} if item is None else item
    limit = items.minimum if items.maximum is None else items.maximum
    for count in (limit, limit + 1, limit - 1):
        if 0 <= count <= MAX_ITEMS:
            yield {**values, items.source: [made[False], *[made[True]] * count]}
