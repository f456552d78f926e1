"""Finding one value of which some tests are true and others false."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import chain, cycle, islice, pairwise
from typing import Any, TypeAlias

from msgspec.structs import replace

from canary.authoring.explain.regex_samples import regex_samples
from canary.authoring.explain.sample_values import EMAILS, NOW, PERSONAL_SAMPLES, SampleValues
from canary.authoring.supported import SUPPORTED_TESTS
from canary.engine.conditions import Conditions
from canary.language import ir
from canary.language.dates import read_date
from canary.language.tests import TESTS, takes_numbers
from canary.language.values import as_number, as_text, native_number
from canary.language.verdicts import UNKNOWN, Undecided, Verdict
from canary.support.paths import MISSING

MAX_LENGTH = 100_000
MAX_OPTIONS = 10

Source: TypeAlias = ir.Field | ir.Latest | ir.CallCount
Values: TypeAlias = Mapping[Source, Any]
Demand: TypeAlias = tuple[ir.Test, bool]
"""A test, and the verdict that it must get."""


class _OnValues(Conditions[Values]):
    def reader(self, source: Source) -> Callable[[Values], Any]:
        return lambda values: values.get(source, MISSING)

    def reply_test(self, test: ir.ReplyTest) -> Callable[[Values], Verdict]:
        return lambda values: UNKNOWN

    def evaluator(self, value: ir.Wanted | None) -> Callable[[Values], Any]:
        if isinstance(value, ir.Now) and not (value.clock and value.clock.now):
            value = replace(value, clock=replace(value.clock or ir.Clock(), now=NOW.isoformat()))
        return super().evaluator(value)


@lru_cache(maxsize=1024)
def decider(condition: ir.Condition) -> Callable[[Values], Verdict]:
    """The engine's own verdict, on values that are not yet part of a step."""
    return _OnValues().compile(condition)


def field_of(source: Source) -> ir.Field:
    if isinstance(source, ir.CallCount):
        return ir.Field("result", ("count",))
    return source.part if isinstance(source, ir.Latest) else source


def smallest_step(number: Decimal) -> Decimal:
    """1 for 100, and 0.01 for 0.05."""
    return Decimal(1).scaleb(min(int(number.as_tuple().exponent), 0))


def plain_number(number: Decimal) -> int | float | str:
    """As JSON can hold it: as text, where a float would round it."""
    native = native_number(number)
    return f"{native:f}" if isinstance(native, Decimal) else native


class ValueSearch:
    """Searches for a value of `source`. `known` holds the values of the sources that it is compared with."""

    def __init__(self, source: Source, known: Values, samples: SampleValues) -> None:
        self._source, self._field, self._known, self._samples = source, field_of(source), known, samples

    def fitting(self, demands: Sequence[Demand]) -> Iterator[Any]:
        """Values nearest to a limit come first, and leaving the field out comes last."""
        listed = None in self._field.path or any(test.quantifier for test, _ in demands)
        if any(test.of_length for test, _ in demands) and self._samples.is_list(self._field):
            listed = True
        first, second = (self._lists, self._singles) if listed else (self._singles, self._lists)
        # What `the latest` lacks is undecided rather than missing.
        absent = [MISSING] if isinstance(self._source, ir.Field) else [None]
        drafts = chain(
            self._solutions(demands), first(demands), () if None in self._field.path else second(demands), absent
        )
        return (value for value in drafts if self.fits(value, demands))

    def fits(self, value: Any, demands: Sequence[Demand]) -> bool:
        values = {**self._known, self._source: value}
        return all(decider(test)(values) is wanted for test, wanted in demands)

    def _operands(self, test: ir.Test) -> list[Any]:
        if isinstance(test.value, ir.Expression):
            found = _OnValues().evaluator(test.value)(self._known)
            found = plain_number(found) if isinstance(found, Decimal) else found
            if type(found) is list and TESTS[test.operator].takes in ("values", "texts"):
                return found
            return [None if found is MISSING or isinstance(found, Undecided) else found]
        if isinstance(test.value, ir.Personal):
            return [PERSONAL_SAMPLES[test.value.kind]]
        if isinstance(test.value, ir.Regex):
            return list(regex_samples(test.value))
        given = test.value[:MAX_OPTIONS] if isinstance(test.value, tuple) else (test.value,)
        return [
            plain_number(item) if isinstance(item, Decimal) else item.value if isinstance(item, ir.Truth) else item
            for item in given
            if item is not None
        ]

    def _solutions(self, demands: Sequence[Demand]) -> Iterator[Any]:
        """For a source used in arithmetic: values near the one that makes the result equal the test's limit."""

        def as_source(number: Any) -> Any:
            return [number] if None in self._field.path or is_added_up else number

        for test, _ in demands:
            if isinstance(test.source, ir.Computed):
                is_added_up = ir.Computed("sum", (self._source,)) in ir.find(test.source, ir.Computed)
                result_of = _OnValues().evaluator(test.subject)
                results = [result_of({**self._known, self._source: as_source(number)}) for number in (0, 1)]
                numbers = [as_number(value) for value in (*results, *self._operands(test)[:1])]
                if len(numbers) == 3 and None not in numbers and numbers[0] != numbers[1]:
                    at_zero, at_one, limit = (Decimal(str(number)) for number in numbers)
                    yield from map(
                        as_source, _numbers_near([round((limit - at_zero) / (at_one - at_zero), 2).normalize()])
                    )

    def _singles(self, demands: Sequence[Demand]) -> Iterator[Any]:
        plain = [(test, wanted) for test, wanted in demands if not test.of_length]
        operands = [operand for test, _ in plain for operand in self._operands(test)]
        everyday = self._samples.of(self._field)
        if any(isinstance(operand, str) and "@" in operand for operand in operands):
            everyday = [*EMAILS, *everyday]
        for test, _ in plain:
            yield from (near for operand in self._operands(test) for near in _near(TESTS[test.operator].takes, operand))
        for test, wanted in plain:
            if wanted and (test.operator in ("is", "one of") or test.operator not in SUPPORTED_TESTS):
                yield from self._operands(test)
        yield from (not operand for operand in operands if isinstance(operand, bool))
        numeric = any(takes_numbers(test) for test, _ in plain)
        yield from _numbers_near([operand for operand in operands if numeric or not isinstance(operand, str)])
        for start, end in self._texts(plain):
            yield from [start + end] if start or end else everyday
            for length in self._lengths(demands):
                yield start + "x" * (length - len(start + end)) + end
            yield f"{start} x {end}".strip()
        yield from everyday

    def _texts(self, demands: Sequence[Demand]) -> Iterator[tuple[str, str]]:
        """Texts that meet the text tests, each split in two at a point where padding can be inserted."""
        asked = [(test.operator, self._operands(test)) for test, wanted in demands if wanted]
        for variant in range(3):
            parts: dict[str, list[str]] = {"starts with": [], "matches": [], "contains": [], "ends with": []}
            for operator, operands in asked:
                if operator in parts and operands:
                    parts[operator].append(as_text(operands[variant % len(operands)]))
            start, end = (max(parts[edge], key=len, default="") for edge in ("starts with", "ends with"))
            middle = [part for part in parts["matches"] + parts["contains"] if part not in start and part not in end]
            head = " ".join(filter(None, [start, *(reversed(middle) if variant == 2 else middle)]))
            if not head and (end or "x")[0] in "@.":
                head = "ann" if end[0] == "@" else "notes"
            yield ("ann" + head if not start and head[:1] == "@" and variant == 0 else head), end

    def _lengths(self, demands: Sequence[Demand]) -> list[int]:
        limits = [operand for test, _ in demands if test.of_length for operand in self._operands(test)]
        return [size for size in _numbers_near(limits) if isinstance(size, int) and 0 <= size <= MAX_LENGTH]

    def _lists(self, demands: Sequence[Demand]) -> Iterator[list[Any]]:
        of_all: list[Demand] = []
        of_some: list[Demand] = []
        for test, wanted in demands:
            if test.quantifier or (test.operator == "contains" and not test.of_length):
                (of_all if (test.quantifier == "every") == wanted else of_some).append(
                    (replace(test, quantifier=None), wanted)
                )
        spare = self._items(of_all, 3)
        needed = [item for demand in of_some for item in self._items([*of_all, demand], 1)]
        for length in self._lengths([demand for demand in demands if not demand[0].quantifier]):
            yield list(islice(chain(needed, cycle(spare)), length))
        yield from (needed or spare[:1], [])

    def _items(self, demands: Sequence[Demand], count: int) -> list[Any]:
        return list(islice((item for item in chain(self._singles(demands), [None]) if self.fits(item, demands)), count))


def _near(kind: str, operand: Any) -> list[str]:
    """Dates on either side of a date, or paths in and out of a folder."""
    if kind == "folder" and isinstance(operand, str):
        return [f"{operand.rstrip('/')}/{rest}" for rest in ("notes.txt", "../notes.txt")]
    if kind == "date" and (when := read_date(operand, UTC)) and 1 < when.year < 9999:
        return [(when + timedelta(days)).isoformat().replace("+00:00", "Z") for days in (0, 1, -1)]
    return []


def _numbers_near(operands: Sequence[Any]) -> list[int | float | str]:
    limits = [Decimal(str(number)) for operand in operands if (number := as_number(operand)) is not None]
    near = [limit + side * smallest_step(limit) for side in (0, 1, -1) for limit in limits]
    between = [(low + high) / 2 for low, high in pairwise(sorted(limits))]
    return [plain_number(number) for number in near + between]
