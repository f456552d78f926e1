"""Building values and conditions."""

import re
from decimal import Decimal
from typing import Any, Literal, NoReturn, cast

from msgspec import Struct
from msgspec.structs import replace

from canary.diagnostics import InputError
from canary.language import ir
from canary.language.checks import check_condition
from canary.language.dates import SPAN_SECONDS
from canary.language.source import SourceText, Span
from canary.language.spelling import nfc
from canary.language.tests import TESTS
from canary.support.paths import split_path
from canary.support.patterns import compile_pattern
from canary.wording import Language, Phrase, phrase, say

_NOW_AS_A_FIELD: dict[object, ir.Now] = {
    ir.Field("args", ("now",)): ir.Now(),
    ir.Field("args", ("today",)): ir.Now(is_day=True),
}
_TURNED = {">": "<", "<": ">", ">=": "<=", "<=": ">=", "is": "is", "one of": "contains"}
_LATER = {">": "is after", "<": "is before", ">=": "is on or after", "<=": "is on or before", "is": "is on"}
_LONGER_AGO = {">": "is before", "<": "is after", ">=": "is on or before", "<=": "is on or after", "is": "is on"}


class Unit(Struct, frozen=True):
    seconds: Decimal | None
    """None for steps."""
    at: Span


class Amount(Struct, frozen=True):
    """A number as typed, until what it measures is known."""

    value: Decimal
    at: Span
    unit: Unit | None = None
    is_money: bool = False
    is_yen: bool = False


class Check(Struct, frozen=True):
    """A test, before its subject is known."""

    operator: str
    value: Any = None
    negated: bool = False


class ConditionBuilder:
    """Builds the conditions of one sentence. Fixes are written in `language`, the language of that sentence."""

    def __init__(self, source: SourceText, language: Language) -> None:
        self.source, self._language = source, language

    def refuse(
        self, problem: Phrase, at: Span | None = None, *instead: ir.Node | Phrase | str, replacing: Span | None = None
    ) -> NoReturn:
        """Raises InputError, offering each of `instead` in place of the words `at`, or of the whole sentence."""
        text = self.source.text
        start, end = replacing or at or (0, len(text))
        sentences = [(text[:start] + say(part, self._language) + text[end:]).strip() for part in instead]
        raise InputError([self.source.offering(problem, self.source.place_of(at), sentences)])

    # --- values

    def regex(self, source: str, ignore_case: bool, at: Span) -> ir.Regex:
        compile_pattern(nfc(source), place=self.source.place_of(at))
        return ir.Regex(nfc(source), ignore_case)

    def plain_number(self, amount: Amount) -> Decimal:
        if amount.unit:
            # Do not offer to drop a unit of time, which would change the quantity.
            unitless = [""] * (amount.unit.seconds is None)
            problem = phrase("sentence.needless_unit", unit=self.source.text_of(amount.unit.at))
            self.refuse(problem, amount.unit.at, *unitless)
        return amount.value

    def seconds(self, amount: Amount, *other_units: str) -> Decimal:
        if amount.unit is None:
            number = self.source.text_of(amount.at)
            meant = (phrase(f"sentence.spelt.unit.{unit}", number=number) for unit in (*other_units, "seconds", "ms"))
            self.refuse(phrase("sentence.needs_unit", number=number), amount.at, *meant)
        if amount.unit.seconds is None:
            self.refuse(phrase("sentence.not_a_time"), amount.unit.at)
        return amount.value * amount.unit.seconds

    def measured(self, amount: Amount, quantity: object) -> Decimal:
        if amount.is_yen and quantity == "cost":
            self.refuse(phrase("sentence.cost_in_yen"), amount.at)
        return self.seconds(amount) * 1000 if quantity in ir.IN_MILLISECONDS else self.plain_number(amount)

    # --- names and fields

    def name(self, text: str, at: Span) -> ir.ToolName:
        if not text.strip():
            self.refuse(phrase("sentence.empty_name"), at)
        return ir.ToolName(nfc(text), self.source.place_of(at))

    def field(self, text: str, at: Span, default_root: ir.StepRoot | Literal["item"] = "args") -> ir.Field:
        place = self.source.place_of(at)
        first, *rest = path = split_path(nfc(text), place)
        root = str(first).casefold()
        if root in ("args", "result") or (root == "step" and rest):
            return ir.Field(cast(ir.StepRoot, root), tuple(rest), place)
        return ir.Field(default_root, path, place)

    def same(self, *keys: ir.Field) -> ir.Same:
        if ir.Field("args") not in keys:
            return ir.Same(keys)
        if len(keys) > 1:
            self.refuse(phrase("sentence.arguments_and_more"))
        return ir.Same()

    # --- conditions

    def test(
        self,
        subject: ir.Expression,
        check: Check,
        quantifier: Literal["every", "any"] | None = None,
        *,
        ignore_case: bool = False,
    ) -> ir.Condition:
        if check.operator == "contains" and isinstance(check.value, tuple):
            each = (self.test(subject, replace(check, value=kind), quantifier) for kind in check.value)
            return self.all_of(*each) if check.negated else self.any_of(*each)
        if quantifier and check.negated:
            # `every item does not` is `not any item does`.
            quantifier = "any" if quantifier == "every" else "every"
        test = ir.Test(subject, _operator_for(check), None, quantifier, ignore_case)
        if TESTS[test.operator].takes == "date" and subject in _NOW_AS_A_FIELD:
            test = replace(test, subject=_NOW_AS_A_FIELD[subject])
        value = self._value(check.value, test)
        if isinstance(value, ir.Regex) and ignore_case:
            value, ignore_case = replace(value, ignore_case=True), False
        test = replace(test, value=value, ignore_case=ignore_case)
        check_condition(test, self.source.place)
        return ir.Not(test) if check.negated else test

    def number_first(self, number: Amount, check: Check) -> ir.Condition:
        """Builds `100 is less than args.amount` with its sides swapped."""
        if check.operator not in _TURNED:
            self.refuse(phrase("sentence.number_first"), number.at)
        return self.test(check.value, Check(_TURNED[check.operator], number, check.negated))

    def _value(self, value: Any, test: ir.Test) -> Any:
        if isinstance(value, tuple):
            return tuple(self._value(item, test) for item in value)
        if not isinstance(value, Amount):
            return value
        if value.unit and test.quantity not in ir.IN_MILLISECONDS:
            self._refuse_unit(value, value.unit, test)
        return self.measured(value, test.quantity)

    def _refuse_unit(self, amount: Amount, unit: Unit, test: ir.Test) -> NoReturn:
        """`30 days` may be a text, a date's age, or a number in a field that is named for the unit."""
        both, takes = Span(amount.at.start, unit.at.end), TESTS[test.operator].takes
        unit_word = self.source.text_of(unit.at)
        meant: list[ir.Node | str] = [ir.Quoted(self.source.text_of(both))] * (takes in ("value", "text"))
        if takes != "text" and isinstance(test.source, ir.Field):
            if unit.seconds is None or unit_word.casefold() in re.findall("[a-z]+", str(test.source.path).casefold()):
                meant.append(self.source.text_of(amount.at))
            elif unit.seconds >= SPAN_SECONDS["day"] and amount.value > 0:
                meant.append(ir.Now(-amount.value * unit.seconds))
        problem = phrase("sentence.needs_quotes") if takes == "text" else phrase("sentence.field_unit", unit=unit_word)
        self.refuse(problem, amount.at if takes == "text" else unit.at, *meant, replacing=both)

    def retrieved(self, ids: Any, percent: Decimal | None) -> ir.Retrieved:
        if isinstance(ids, tuple):
            ids = tuple(self.plain_number(each) if isinstance(each, Amount) else each for each in ids)
        test = ir.Retrieved(ids, percent)
        check_condition(test, self.source.place)
        return test

    def scored(self, test: ir.Similar | ir.Judged | ir.Grounded, threshold: Decimal | None) -> ir.Condition:
        test = test if threshold is None else replace(test, threshold=threshold)
        check_condition(test, self.source.place)
        return test

    def all_of(self, *operands: ir.Condition) -> ir.Condition:
        return ir.And(operands) if len(operands) > 1 else operands[0]

    def any_of(self, *operands: ir.Condition) -> ir.Condition:
        return ir.Or(operands) if len(operands) > 1 else operands[0]


def _operator_for(check: Check) -> str:
    """Comparing with a time from now is a date test: `more than 8 days ago` means before that time."""
    if not isinstance(now := check.value, ir.Now):
        return check.operator
    return (_LONGER_AGO if now.seconds < 0 or now.months < 0 else _LATER).get(check.operator, check.operator)
