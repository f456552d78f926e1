"""Conditions compiled to functions, with three verdicts. Steps and replies share them."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, Generic, TypeVar, assert_never

from msgspec.structs import replace

from canary.language import ir
from canary.language.tests import FUNCTIONS, TESTS, not_one_value, takes_collections
from canary.language.values import Logged, native_number
from canary.language.verdicts import Undecided, Verdict, combine, negate
from canary.support.paths import MISSING
from canary.wording import Phrase, phrase

Subject = TypeVar("Subject")


class Conditions(Generic[Subject]):
    """A subclass says how fields are read from its kind of subject."""

    def reader(self, source: ir.Field | ir.Latest) -> Callable[[Subject], Any]:
        """Gives the value, MISSING, or Undecided."""
        raise NotImplementedError

    def when_missing(self, test: ir.Test, subject: Subject) -> Verdict:
        return False

    def reply_test(self, test: ir.ReplyTest) -> Callable[[Subject], Verdict]:
        raise TypeError(f"{type(test).__name__} is not a test of this subject")

    def compile(self, condition: ir.Condition) -> Callable[[Subject], Verdict]:
        match condition:
            case ir.Test():
                return self._test(condition)
            case ir.Not(negated):
                operand = self.compile(negated)
                return lambda subject: negate(operand(subject))
            case ir.And(joined) | ir.Or(joined):
                operands, decisive = list(map(self.compile, joined)), isinstance(condition, ir.Or)
                return lambda subject: combine((operand(subject) for operand in operands), decisive)
        return self.reply_test(condition)

    def evaluator(self, value: ir.Operand | tuple[ir.Constant, ...] | ir.Regex | None) -> Callable[[Subject], Any]:
        match value:
            case str() | Decimal() | ir.Truth() | tuple() | ir.Regex() | None:
                constant = _native(value)
                return lambda subject: constant
            case ir.Field() | ir.Latest():
                return self.reader(value)
            case ir.Computed(_, operands):
                readers = list(map(self.evaluator, operands))
                return lambda subject: _computed(value, [read(subject) for read in readers])
        assert_never(value)

    def _test(self, test: ir.Test) -> Callable[[Subject], Verdict]:
        entry, source = TESTS[test.operator], test.source
        compare, of_collections = entry.comparison(test), takes_collections(test)
        read, read_wanted = self.evaluator(source), self.evaluator(test.value)
        is_computed = test.subject is not source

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
            if wanted is MISSING:
                return Undecided(phrase("condition.undecided.nothing_to_compare", field=test.value))
            if test.quantifier and type(value) is list:
                return combine((of_one(item, wanted, subject) for item in value), test.quantifier == "any")
            return of_one(value, wanted, subject)

        return holds

    def culprits(self, condition: ir.Condition, subject: Subject, wanted: bool) -> Iterator[ir.Test | ir.ReplyTest]:
        """The tests that keep `condition` from being `wanted`."""
        if isinstance(condition, ir.Not):
            yield from self.culprits(condition.operand, subject, not wanted)
        elif self.compile(condition)(subject) is not wanted:
            if isinstance(condition, ir.And | ir.Or):
                for operand in condition.operands:
                    yield from self.culprits(operand, subject, wanted)
            else:
                yield condition

    def found(self, test: ir.Test, subject: Subject) -> Iterator[Phrase]:
        """The values that a test went by: its subject's, and the one that it was tested against."""
        for side in (test.subject, test.value):
            if not isinstance(side, ir.Expression):
                continue
            value = self.evaluator(side)(subject)
            has_no_result = value is MISSING or value is None or type(value) is Undecided
            if side is test.subject and (test.quantifier or has_no_result):
                side, value = test.source, self.evaluator(test.source)(subject)
            name = ir.transform(side, lambda node: replace(node, same=None) if isinstance(node, ir.Latest) else node)
            if isinstance(value, Undecided):
                yield value.why
            elif isinstance(side, ir.Computed):
                yield phrase("condition.found.computed", field=name, value=Logged(value))
            else:
                yield phrase("condition.found.value", field=name, value=Logged(value, side))


def _computed(node: ir.Computed, values: list[Any]) -> Any:
    """If an operand is undecided, missing or null, so is the result."""
    lacking: list[Any] = [value for value in values if type(value) is Undecided]
    lacking += [value for value in values if value is MISSING or value is None]
    return lacking[0] if lacking else FUNCTIONS[node.function](node, *values)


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
