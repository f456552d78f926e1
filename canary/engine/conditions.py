"""Conditions compiled to functions, with three verdicts. Steps and replies share them."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, Generic, TypeVar, assert_never

from msgspec.structs import replace

from canary.engine.fields import ITEM, item_reader
from canary.language import dates, ir
from canary.language.functions import FUNCTIONS
from canary.language.tests import TESTS, not_one_value, spelt_out, takes_collections
from canary.language.values import Logged, masked, native_number
from canary.language.verdicts import Undecided, Verdict, combine, negate
from canary.support.paths import MISSING
from canary.wording import Phrase, distinct, phrase

Subject = TypeVar("Subject")
T = TypeVar("T")

MAX_FACTS = 6


class Conditions(Generic[Subject]):
    """A subclass says how fields are read from its kind of subject."""

    def reader(self, source: ir.Field | ir.Latest | ir.CallCount) -> Callable[[Subject], Any]:
        """Gives the value, MISSING, or Undecided."""
        raise NotImplementedError

    def when_missing(self, test: ir.Test | ir.Items, subject: Subject) -> Verdict:
        return isinstance(test, ir.Items) and not test.minimum

    def timestamp(self, subject: Subject) -> float | str | None:
        return None

    def is_live(self) -> bool:
        """Whether the subject is happening now, so that the machine's clock may stand in for its time."""
        return True

    def reply_test(self, test: ir.ReplyTest) -> Callable[[Subject], Verdict]:
        raise TypeError(f"{type(test).__name__} is not a test of this subject")

    def compile(self, condition: ir.Condition) -> Callable[[Subject], Verdict]:
        match condition:
            case ir.Test():
                return self._test(condition)
            case ir.Items():
                return self._items(condition)
            case ir.Not(negated):
                operand = self.compile(negated)
                return lambda subject: negate(operand(subject))
            case ir.And(joined) | ir.Or(joined):
                operands, decisive = list(map(self.compile, joined)), isinstance(condition, ir.Or)
                return lambda subject: combine((operand(subject) for operand in operands), decisive)
        return self.reply_test(condition)

    def evaluator(self, value: ir.Wanted | None) -> Callable[[Subject], Any]:
        match value:
            case ir.Field():
                return item_reader(value) if value.root == "item" else self.reader(value)
            case str() | Decimal() | ir.Truth() | tuple() | ir.Regex() | ir.Personal() | None:
                constant = _native(value)
                return lambda subject: constant
            case ir.Latest() | ir.CallCount():
                return self.reader(value)
            case ir.Now():
                return lambda subject: self._now(value, subject)
            case ir.Named():
                return lambda subject: Undecided(phrase("sentence.value.unknown", name=value.name))
            case ir.Computed("sum", (ir.Field(path=path) as field,)) if None in path[:-1]:
                return self._sum_of_parts(value, field)
            case ir.Computed(_, operands):
                readers = list(map(self.evaluator, operands))
                return lambda subject: _computed(value, [read(subject) for read in readers])
        assert_never(value)

    def _sum_of_parts(self, node: ir.Computed, field: ir.Field) -> Callable[[Subject], Any]:
        """Items that all lack the part make the field missing, but are not a missing list."""
        read, read_list = (
            self.evaluator(field),
            self.evaluator(replace(field, path=field.path[: field.path.index(None)])),
        )

        def add_up(subject: Subject) -> Any:
            if (value := read(subject)) is MISSING and _items_of(read_list(subject)):
                return Undecided(phrase("condition.undecided.no_operand", field=field))
            return _computed(node, [value])

        return add_up

    def _now(self, node: ir.Now, subject: Subject) -> str | Undecided:
        zone, given = dates.zone_of(node.clock), self.timestamp(subject)
        given = node.clock.now if given is None and node.clock else given
        if given is None and not self.is_live():
            return Undecided(phrase("condition.undecided.no_clock"))
        start = datetime.now(UTC).astimezone(zone) if given is None else dates.read_date(given, zone)
        if start is None:
            return Undecided(phrase("condition.undecided.unreadable_clock", value=Logged(given)))
        try:
            return dates.counted_from(start, node, zone).isoformat()
        except (ValueError, OverflowError):
            return Undecided(phrase("condition.undecided.cannot_count_from", time=node, value=Logged(given)))

    def _items(self, items: ir.Items) -> Callable[[Subject], Verdict]:
        read, meets = self.evaluator(items.source), self.compile(items.condition)
        is_secret = _is_secret(items.source)

        def holds(subject: Subject) -> Verdict:
            if type(value := read(subject)) is Undecided:
                return value
            if value is MISSING:
                return self.when_missing(items, subject)
            verdicts = [_with_item(item, meets, subject) for item in _items_of(value)]
            doubts = [verdict for verdict in verdicts if isinstance(verdict, Undecided)]
            fewest = sum(verdict is True for verdict in verdicts)
            most, limit = fewest + len(doubts), len(verdicts) if items.maximum is None else items.maximum
            if most < items.minimum or fewest > limit:
                return False
            if fewest >= items.minimum and most <= limit:
                return True
            return Undecided(phrase("condition.undecided.item", field=items.source)) if is_secret else doubts[0]

        return holds

    def _test(self, test: ir.Test) -> Callable[[Subject], Verdict]:
        entry, source = TESTS[test.operator], test.source
        compare, of_collections = entry.comparison(test), takes_collections(test)
        read, read_wanted = self.evaluator(source), self.evaluator(test.value)
        is_computed, takes_null = test.subject is not source, not isinstance(test.value, ir.Field | ir.Computed)

        def of_one(value: Any, wanted: Any, subject: Subject) -> Verdict:
            if is_computed and type(value := _computed_from(test.subject, source, value)) is Undecided:
                return value
            if value is MISSING:
                return self.when_missing(test, subject)
            if not of_collections and (type(value) is list or type(value) is dict):
                return not_one_value(test, value)
            return value is not None and compare(value, wanted)

        def holds(subject: Subject) -> Verdict:
            value, wanted = read(subject), read_wanted(subject)
            if type(value) is Undecided:
                return value
            if type(wanted) is Undecided:
                return wanted
            if wanted is MISSING or (wanted is None and not takes_null):
                return Undecided(phrase("condition.undecided.nothing_to_compare", field=test.value))
            if test.quantifier and type(value) is list:
                return combine((of_one(item, wanted, subject) for item in value), test.quantifier == "any")
            return of_one(value, wanted, subject)

        return holds

    def culprits(self, condition: ir.Condition, subject: Subject, wanted: bool) -> Iterator[ir.SingleTest]:
        """The tests that keep `condition` from being `wanted`."""
        condition = spelt_out(condition)
        if isinstance(condition, ir.Not):
            yield from self.culprits(condition.operand, subject, not wanted)
        elif self.compile(condition)(subject) is not wanted:
            if isinstance(condition, ir.And | ir.Or):
                for operand in condition.operands:
                    yield from self.culprits(operand, subject, wanted)
            else:
                yield condition

    def facts(self, condition: ir.Condition, subject: Subject, verdict: bool = True) -> list[Phrase]:
        """The values that give `condition` its verdict."""
        tests = [
            test for test in self.culprits(condition, subject, not verdict) if isinstance(test, ir.Test | ir.Items)
        ]
        return distinct(fact for test in tests for fact in self.found(test, subject))

    def found(self, test: ir.Test | ir.Items, subject: Subject) -> Iterator[Phrase]:
        """The values that a test went by: its subject's, and the one that it was tested against."""
        if isinstance(test, ir.Items):
            yield self._found_in_items(test, subject)
            return
        for side in (test.subject, test.value):
            if not isinstance(side, ir.Expression):
                continue
            value = self.evaluator(side)(subject)
            has_no_result = value is MISSING or value is None or type(value) is Undecided
            if side is test.subject and (test.quantifier or has_no_result):
                side = test.source
            yield self._found_in(side, subject)
            if isinstance(side, ir.Computed) and side.function != "length" and not has_no_result:
                yield from [self._found_in(part, subject) for part in _parts(side)][:MAX_FACTS]

    def _found_in(self, side: ir.Expression, subject: Subject) -> Phrase:
        if isinstance(value := self.evaluator(side)(subject), Undecided):
            return value.why
        is_count = isinstance(side, ir.CallCount) or (isinstance(side, ir.Computed) and side.function == "length")
        field, shown = _short(side), Logged(value, None if is_count else side)
        if is_count or (isinstance(side, ir.Computed) and len(side.operands) == 1):
            return phrase("condition.found.computed", field=field, value=shown)
        return phrase("condition.found.value", field=field, value=shown)

    def _found_in_items(self, items: ir.Items, subject: Subject) -> Phrase:
        value, condition = self.evaluator(items.source)(subject), items.condition
        if type(value) is Undecided or not (listed := _items_of(value)):
            return self._found_in(items.source, subject)
        meets = self.compile(condition)
        numbers = [number for number, item in enumerate(listed, 1) if _with_item(item, meets, subject) is True]
        if items.maximum is None or len(numbers) <= items.maximum:
            shown = numbers[0] if numbers else 1
        else:
            shown = numbers[items.maximum]
        facts = _with_item(listed[shown - 1], lambda it: self.facts(condition, it, bool(numbers)), subject)
        facts, field = [] if _is_secret(items.source) else facts, _short(items.source)
        if numbers and items.maximum == 0 and isinstance(condition, ir.Not):
            return phrase("condition.found.unfit_item", field=field, number=shown, facts=facts)
        met = len(numbers)
        return phrase("condition.found.items", field=field, met=met, items=len(listed), number=shown, facts=facts)


def _is_secret(source: ir.Expression) -> bool:
    """Then so are its items, whatever their own names."""
    return bool(masked("text", source) != "text")


def _items_of(value: Any) -> list[Any]:
    return value if type(value) is list else [] if value is None or value is MISSING else [value]


def _with_item(item: Any, ask: Callable[[Subject], T], subject: Subject) -> T:
    outer = ITEM.set(item)
    try:
        return ask(subject)
    finally:
        ITEM.reset(outer)


def _short(value: ir.Expression) -> ir.Node:
    def shorten(node: ir.Node) -> ir.Node:
        if not isinstance(node, ir.Latest):
            return node
        return ir.Named(*node.written_as) if node.written_as else replace(node, same=None)

    return ir.transform(value, shorten)


def _parts(value: ir.Computed) -> Iterator[ir.Expression]:
    """What went into it. A length stands for its list, which may be long."""
    for operand in value.operands:
        if isinstance(operand, ir.Computed) and operand.function != "length":
            yield from _parts(operand)
        elif isinstance(operand, ir.Expression):
            yield operand


def _computed(node: ir.Computed, values: list[Any]) -> Any:
    """A function of one missing value is missing too. Arithmetic on one cannot be checked."""
    for operand, value in zip(node.operands, values, strict=True):
        if type(value) is Undecided:
            return value
        if value is MISSING or value is None:
            return value if len(values) == 1 else Undecided(phrase("condition.undecided.no_operand", field=operand))
    return FUNCTIONS[node.function](node, *values)


def _computed_from(expression: ir.Operand, source: ir.Expression, value: Any) -> Any:
    """`expression`, with `value` standing for the source within it."""
    if expression is source or not isinstance(expression, ir.Computed):
        return value
    return _computed(expression, [_computed_from(expression.operands[0], source, value)])


def _native(constant: object) -> Any:
    if isinstance(constant, tuple):
        return list(map(_native, constant))
    if isinstance(constant, Decimal):
        return native_number(constant)
    return constant.value if isinstance(constant, ir.Truth) else constant
