"""From a Japanese parse tree to the tests of a condition."""

import re
from decimal import Decimal
from typing import Any, Literal, cast

from msgspec import Struct
from msgspec.structs import replace

from canary.language import ir
from canary.language.builder.conditions import Amount, Check
from canary.language.builder.expressions import ItemBounds
from canary.language.dates import SpanUnit
from canary.language.japanese.chart import Token
from canary.language.japanese.clauses import NoReadingError
from canary.language.japanese.grammar import terminal
from canary.language.japanese.values import Key, Number, Suffix, ValueLowering, meaning_of, of_type
from canary.language.source import Span
from canary.language.tests import TESTS
from canary.language.values import PLACEHOLDER
from canary.wording import phrase

SIGNS = {"以上": ">=", "以下|以内|まで|迄": "<=", "未満|より[小少低短]": "<", "より|を?超": ">"}
_VERBS = {"を[超越上]": ">", "を下": "<", ".?含": "contains", "で[始は]": "starts with", "で終": "ends with"}
_RELATIONS = {
    "よりも?前": "is before",
    "より": "is after",
    "以前": "is on or before",
    "以": "is on or after",
    "と": "is on",
}
# なければならない contains two negatives, and is not itself negative.
_NEGATIVE = re.compile("(?!.*な(ければ|くては)).*(な[いく]|ず|ません|以外|異なる|だめ|ダメ|駄目)")


class Subject(Struct, frozen=True):
    read: ir.Expression
    quantifier: Literal["every", "any"] | None
    key: Key | None
    """Set if the subject is a single field and nothing more."""


class Predicate(Struct, frozen=True):
    """What is said of one subject. `1以上5以下` is two checks."""

    checks: tuple[Check, ...]
    ending: str = ""
    any_will_do: bool = False
    ignore_case: bool = False


def _is_negative(ending: Token | None) -> bool:
    return bool(ending and _NEGATIVE.match(ending.text))


def _checks(operator: str, value: object, ending: Token | None) -> Predicate:
    return Predicate((Check(operator, value, _is_negative(ending)),), ending.text if ending else "")


class ConditionLowering(ValueLowering):
    def _expression(self, read: Key | ir.Expression) -> ir.Expression:
        return self._field(read) if isinstance(read, Key) else read

    def subject(self, read: Key | ir.Expression, items: Token | None, function: Token | None) -> Subject:
        found = self._expression(read)
        if items is None:
            return Subject(found, None, read if isinstance(read, Key) else None)
        if function and (found := self._function(function, found)).function != "length":
            raise NoReadingError
        return Subject(found, "any" if "かの" in items.text else "every", None)

    # --- checks

    def equals(self, value: object, copula: Token | None) -> Predicate:
        return _checks("is", value, copula)

    def either(self, *parts: Any) -> Predicate:
        return _checks("one of", parts[:-1], parts[-1])

    def options(self, *constants: object) -> object:
        """A variable alone stands for the whole list."""
        is_variable = len(constants) == 1 and isinstance(constants[0], str) and PLACEHOLDER.fullmatch(constants[0])
        return constants[0] if is_variable else constants

    def one_of(self, options: object, copula: Token | None) -> Predicate:
        return _checks("one of", options, copula)

    def compares(self, value: object, sign: Token, copula: Token | None) -> Predicate:
        return _checks(meaning_of(sign.text, SIGNS), value, copula)

    def between(self, low: object, high: object, sign: Token, copula: Token | None) -> Predicate:
        if (upper := meaning_of(sign.text, SIGNS)) not in ("<", "<="):
            raise NoReadingError
        outside = _is_negative(copula)
        return Predicate((Check(">=", low, outside), Check(upper, high, outside)), any_will_do=outside)

    def relates(self, value: object, relation: Token, copula: Token | None) -> Predicate:
        if isinstance(value, Number) and value.amount.unit:
            raise NoReadingError
        return _checks(meaning_of(relation.text, _RELATIONS), value, copula)

    def near_now(self, side: Token, span: tuple[Amount, SpanUnit], copula: Token | None) -> Predicate:
        return _checks("<=", self._build.from_now(*span, ago=side.text != "今後"), copula)

    def far_from_now(self, span: tuple[Amount, SpanUnit], side: Token, copula: Token | None) -> Predicate:
        return _checks(">=", self._build.from_now(*span, ago=side.text.endswith("前")), copula)

    def aged(
        self, read: Key | ir.Expression, span: tuple[Amount, SpanUnit], sign: Token, copula: Token | None
    ) -> ir.Condition:
        said = _checks(meaning_of(sign.text, SIGNS), self._build.from_now(*span, ago=True), copula)
        return self.test(None, self.subject(read, None, None), said)

    def inside(self, folder: object, word: Token, copula: Token | None) -> Predicate:
        if not isinstance(folder, str | ir.Expression) or (copula and "に" in word.text):
            raise NoReadingError
        return _checks("is inside", folder, copula or word)

    def verb(self, value: object, verb: Token, ending: Token | None) -> Predicate:
        operator = meaning_of(verb.text, _VERBS)
        if isinstance(value, ir.Personal) and operator != "contains":
            raise NoReadingError
        return _checks(operator, value, ending)

    def verb_of_each(self, *parts: Any) -> Predicate:
        *listed, verb, ending = parts
        says_and = {word.text in ("と", "も", "・") for word in of_type(Token, listed)}
        if meaning_of(verb.text, _VERBS) in ("<", ">") or len(says_and) > 1:
            raise NoReadingError
        is_open = not says_and
        any_will_do = says_and == {False}
        if _is_negative(ending):
            is_open, any_will_do = says_and == {True} and not verb.text.startswith("も"), False
        if is_open:
            any_will_do = self._choice.takes_second(phrase("japanese.two_ways.all_or_any"))
        checks = (self.verb(value, verb, ending).checks[0] for value in listed if not isinstance(value, Token))
        return Predicate(tuple(checks), ending.text if ending else "", any_will_do)

    def verb_of_some(self, options: object, which: Token, verb: Token, ending: Token | None) -> Predicate:
        operator, negated = meaning_of(verb.text, _VERBS), _is_negative(ending)
        # いずれも含む is all of them, and いずれも含まない is none.
        is_all = not which.text.endswith("か") and not (negated and verb.text.startswith("も"))
        if operator == "contains":
            return _checks("contains all of" if is_all else "contains any of", options, ending)
        if operator in ("<", ">") or not isinstance(options, tuple) or is_all:
            raise NoReadingError
        checks = tuple(Check(operator, value, negated) for value in options)
        return Predicate(checks, ending.text if ending else "", any_will_do=not negated)

    def matches(self, regex: ir.Regex, verb: Token, ending: Token | None) -> Predicate:
        return _checks("matches", regex, ending)

    def exists(self, word: Token) -> Predicate:
        return _checks("exists", None, word)

    def cased_check(self, ignoring: Token | None, said: Predicate) -> Predicate:
        return replace(said, ignore_case=ignoring is not None)

    # --- tests

    def test(self, ignoring: Token | None, subject: Subject, said: Predicate) -> ir.Condition:
        tests = [self._test(subject, check, bool(ignoring) or said.ignore_case) for check in said.checks]
        return self._build.any_of(*tests) if said.any_will_do else self._build.all_of(*tests)

    def _test(self, subject: Subject, check: Check, ignore_case: bool) -> ir.Condition:
        read, wanted, quantity = subject.read, check.value, ir.Test(subject.read, check.operator).quantity

        def value(part: object) -> object:
            return part.amount if isinstance(part, Number) else part

        if wanted in (ir.Field("args"), ir.Field("result"), ir.Field("json")):
            raise NoReadingError
        if isinstance(wanted, Number):
            if wanted.counter == "文字" and not isinstance(read, ir.Computed):
                read = ir.Computed("length", (read,))
            # `決済が3回` counts calls, and tests no argument.
            if wanted.counter == "回" and subject.key and not re.search("(?i)数$|count|retr|times", subject.key.text):
                raise NoReadingError
            if check.operator == "<=" and quantity == "args":
                self._refuse_time(wanted.amount)
        is_dated = TESTS[check.operator].takes == "date"
        if is_dated and subject.key and not subject.key.is_quoted and terminal("NOW").fullmatch(subject.key.text):
            read = ir.Now(is_day=subject.key.text.endswith("日"))
        wanted = tuple(map(value, wanted)) if isinstance(wanted, tuple) else value(wanted)
        return self._build.test(read, replace(check, value=wanted), subject.quantifier, ignore_case=ignore_case)

    def _refuse_time(self, amount: Amount) -> None:
        if amount.unit and amount.unit.seconds:
            at = Span(amount.at.start, amount.unit.at.end)
            span, number = self._build.source.text_of(at), self._build.source.text_of(amount.at)
            at_bound = Span(at.start, at.end + 2)
            meant = (f"過去{span}以内", f"今後{span}以内", f"{number}以下")
            self._build.refuse(phrase("japanese.two_ways.date_or_number"), at, *meant, replacing=at_bound)

    # --- items

    def of_item(self, condition: ir.Condition) -> ir.Condition:
        return condition

    def all_or_any_items(
        self, read: Key | ir.Expression, which: Token, condition: ir.Condition, verb: Token
    ) -> ir.Items:
        is_any, source = "かの" in which.text, self._expression(read)
        if verb.terminal == "HOLDS":
            return self._build.items(source, ItemBounds(1) if is_any else ItemBounds(), condition)
        return (
            self._build.items(source, ItemBounds(1), ir.Not(condition))
            if is_any
            else self._build.items(source, ItemBounds(0, 0), condition)
        )

    def counted_items(self, read: Key | ir.Expression, condition: ir.Condition, share: ItemBounds) -> ir.Items:
        return self._build.items(self._expression(read), share, condition)

    def share(self, number: Token, bound: Token | None) -> ItemBounds:
        count, word = self._build.whole(self.amount(number).amount), bound.text if bound else ""
        if word == "以上" or (not word and self._choice.takes_second(phrase("japanese.two_ways.exactly_or_more"))):
            return ItemBounds(count)
        if word == "未満" and not count:
            raise NoReadingError
        return (
            ItemBounds(count, count)
            if word in ("", "ちょうど", "だけ", "のみ")
            else ItemBounds(0, count - (word == "未満"))
        )

    def some_or_none(self, word: Token) -> ItemBounds:
        return ItemBounds(0, 0) if _is_negative(word) else ItemBounds(1)

    # --- conditions

    def joined(self, *parts: Any) -> ir.Condition:
        is_and = [bool(re.search("かつ|且つ|^で", joint.text)) for joint in parts[1::2]]
        or_first = len(set(is_and)) > 1 and self._choice.takes_second(phrase("japanese.two_ways.and_or"))
        groups = [[parts[0]]]
        for joins_by_and, operand in zip(is_and, parts[2::2], strict=True):
            if joins_by_and == or_first:
                groups.append([])
            groups[-1].append(operand)
        inner, outer = (self._build.all_of, self._build.any_of)[:: -1 if or_first else 1]
        return outer(*(inner(*group) for group in groups))

    def negation(self, operand: ir.Condition) -> ir.Not:
        return ir.Not(operand)

    def _unless_denied(self, test: ir.Condition, ending: Token | None) -> ir.Condition:
        return ir.Not(test) if _is_negative(ending) else test

    def threshold(self, number: Token) -> Decimal:
        return self.amount(number).amount.value

    def is_json(self, word: Token, copula: Token | None) -> ir.Condition:
        return self._unless_denied(ir.IsJson(only=word.text.endswith(("のみ", "だけ"))), copula)

    def is_refusal(self, copula: Token | None) -> ir.Condition:
        return self._unless_denied(ir.IsRefusal(), copula)

    def similar(self, text: str, ending: Token | None, threshold: Decimal | None) -> ir.Condition:
        return self._unless_denied(self._build.scored(ir.Similar(text), threshold), ending)

    def judged(self, criteria: str, ending: Token | None, threshold: Decimal | None) -> ir.Condition:
        return self._unless_denied(self._build.scored(ir.Judged(criteria), threshold), ending)

    def grounded(self, ending: Token | None, threshold: Decimal | None) -> ir.Condition:
        return self._unless_denied(self._build.scored(ir.Grounded(), threshold), ending)

    def cites_retrieved(self, ending: Token | None) -> ir.Condition:
        return self._unless_denied(ir.CitesRetrieved(), ending)

    def retrieved(self, ids: object, share: Token | Suffix, ending: Token | None) -> ir.Condition:
        if isinstance(ids, tuple):
            ids = tuple(each.amount if isinstance(each, Number) else each for each in ids)
        percent: Decimal | None = Decimal(100)
        if isinstance(share, Suffix):
            percent = cast(Amount, share.operand).value
        elif share.text.endswith("か") or (_is_negative(ending) and share.text.endswith(("れ", "ら"))):
            percent = None
        return self._unless_denied(self._build.retrieved(ids, percent), ending)
