"""From the words of a Japanese parse tree to values, fields and conditions."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from canary.language import ir
from canary.language.builder.conditions import Amount, Check, Unit
from canary.language.builder.rules import RuleBuilder
from canary.language.japanese.chart import Tree, Word
from canary.language.japanese.clauses import Fork, NoReadingError
from canary.language.japanese.numbers import number_in
from canary.language.japanese.text import DECLARED, QUOTED, Tidied
from canary.language.source import Span
from canary.language.spelling import nfc, regex_source, unquoted
from canary.support.paths import split_path
from canary.wording import phrase

T = TypeVar("T")

MAX_DIGITS = 60

_SECONDS = {"ミリ秒": "0.001", "ms": "0.001", "秒": "1", "分": "60", "時": "3600", "日": "86400", "週": "604800"}
_ROOTS: dict[str, ir.StepRoot] = {"引数": "args", "結果": "result", "ステップ": "step"}
_REPLY_FIELDS: dict[str, ir.ReplyRoot] = {
    "応答時間": "latency",
    "費用|コスト": "cost",
    "入力": "input tokens",
    "出力": "output tokens",
    "終了理由": "finish reason",
}
SIGNS = {"以上": ">=", "以下|以内|まで|迄": "<=", "未満|より[小少低短]": "<", "より|超": ">"}
_VERBS = {"を[超越上]": ">", "を下": "<", ".含": "contains", "で[始は]": "starts with", "で終": "ends with"}
# なければならない holds two negatives, and is none.
_NEGATIVE = re.compile("(?!.*な(ければ|くては)).*(な[いく]|ず|ません|以外|異なる|だめ|ダメ|駄目)")


class Number(Struct, frozen=True):
    amount: Amount
    counter: str
    """A word after the number that does not change it, such as 円 or 件."""

    @property
    def is_yen(self) -> bool:
        return self.counter == "円"


class Key(Struct, frozen=True):
    """A field as typed, until it is known whose it is."""

    text: str
    at: Span
    is_quoted: bool


class Subject(Struct, frozen=True):
    read: ir.Expression
    quantifier: Literal["every", "any"] | None
    key: Key | None
    """Where the subject is one field and no more."""


class Checks(Struct, frozen=True):
    """What is said of one subject. `1以上5以下` is two checks."""

    checks: tuple[Check, ...]
    ending: str = ""
    any_will_do: bool = False
    ignore_case: bool = False


def meaning_of(word: str, table: dict[str, T]) -> T:
    """The keys of the table are regexes for how the word starts."""
    return next(meaning for start, meaning in table.items() if re.match(start, word))


def only(kind: type[T], parts: Sequence[object]) -> list[T]:
    return [part for part in parts if isinstance(part, kind)]


def is_negative(ending: Word | None) -> bool:
    return bool(ending and _NEGATIVE.match(ending.text))


class ValueLowering:
    """A method for each alias of the grammar. It raises NoReadingError where the parts mean nothing together."""

    def __init__(self, builder: RuleBuilder, tidied: Tidied, fork: Fork) -> None:
        self._build, self._tidied, self._fork = builder, tidied, fork

    def lower(self, tree: Tree) -> Any:
        parts = [self.lower(part) if isinstance(part, Tree) else part for part in tree.parts]
        return (getattr(self, tree.alias, None) or getattr(self._build, tree.alias))(*parts)

    def plain(self, part: object) -> object:
        return part

    def _at(self, word: Word) -> Span:
        return self._tidied.span(word.start, word.end)

    def _typed(self, word: Word) -> str:
        spelling = self._tidied.spelling(word.start, word.end)
        return unquoted(spelling) if word.terminal == "STRING" else spelling

    # --- constants

    def string(self, word: Word) -> str:
        return self._typed(word)

    def regex(self, word: Word) -> ir.Regex:
        return self._build.regex(*regex_source(self._typed(word)), self._at(word))

    def truth(self, word: Word) -> ir.Truth:
        return ir.Truth(word.text.casefold() == "true")

    def amount(self, number: Word, unit: Word | None = None) -> Number:
        at = self._at(number)
        if len(number.text) > MAX_DIGITS:
            self._build.refuse(phrase("sentence.too_many_digits", limit=MAX_DIGITS), at)
        if (value := number_in(number.text)) is None:
            self._build.refuse(phrase("japanese.no_number", number=number.text), at)
        word = "円" if re.search(r"[¥\\]", number.text) else "ドル" if "$" in number.text else ""
        word = unit.text if unit else word
        seconds = _SECONDS.get(word.removesuffix("間"))
        if unit and (seconds or word == "ステップ"):
            return Number(Amount(value, at, Unit(Decimal(seconds) if seconds else None, self._at(unit))), "")
        return Number(Amount(value, at, is_money=word in ("円", "ドル")), word)

    def _amount_of(self, number: Number, quantity: object) -> Amount:
        if number.is_yen and quantity == "cost":
            self._build.refuse(phrase("japanese.cost_in_dollars"), number.amount.at)
        return number.amount

    def threshold(self, number: Word) -> Decimal:
        return self.amount(number).amount.value

    # --- fields

    def field(self, word: Word) -> Key:
        return Key(self._typed(word), self._at(word), word.text in (QUOTED, DECLARED))

    def _field(self, key: Key | ir.Field, default_root: ir.StepRoot = "args") -> ir.Field:
        return self._build.field(key.text, key.at, default_root) if isinstance(key, Key) else key

    def _below(self, root: ir.StepRoot | ir.ReplyRoot, key: Key) -> ir.Field:
        place = self._build.source.place_of(key.at)
        return ir.Field(root, split_path(nfc(key.text), place), place)

    def rooted(self, word: Word, key: Key | None) -> ir.Field:
        root = _ROOTS[word.text]
        if key is None and root == "step":
            raise NoReadingError
        return self._below(root, key) if key else ir.Field(root, (), self._build.source.place_of(self._at(word)))

    def rooted_name(self, word: Word) -> ir.Field:
        return self._field(self.field(word))

    def keys(self, *keys: Key | ir.Field) -> ir.Same:
        return self._build.same(*map(self._field, keys))

    def latest(self, same: ir.Same | None, name: ir.ToolName, part: Key | ir.Field) -> ir.Latest:
        return ir.Latest(self._field(part, "result"), ir.Tools((name,)), same)

    def reply_field(self, word: Word) -> ir.Field:
        return ir.Field(meaning_of(word.text, _REPLY_FIELDS))

    def output(self) -> ir.Field:
        return ir.Field("output")

    def json_field(self, word: Word, key: Key | None) -> ir.Field:
        written = re.sub("^..の", "", self._typed(word))
        path = split_path(nfc(written), self._build.source.place_of(self._at(word)))[1:]
        return ir.Field("json", path + (self._below("json", key).path if key else ()))

    def subject(self, read: Key | ir.Expression, items: Word | None, length: Word | None) -> Subject:
        found = self._field(read) if isinstance(read, Key) else read
        quantifier: Literal["every", "any"] | None = None
        if items:
            quantifier = "any" if "かの" in items.text else "every"
        key = read if isinstance(read, Key) and not items and not length else None
        return Subject(ir.Computed("length", (found,)) if length else found, quantifier, key)

    # --- checks

    def _checks(self, operator: str, value: object, ending: Word | None) -> Checks:
        return Checks((Check(operator, value, is_negative(ending)),), ending.text if ending else "")

    def equals(self, value: object, copula: Word | None) -> Checks:
        return self._checks("is", value, copula)

    def one_of(self, *parts: Any) -> Checks:
        return self._checks("one of", tuple(part for part in parts[:-1] if not isinstance(part, Word)), parts[-1])

    def compares(self, value: object, sign: Word, copula: Word | None) -> Checks:
        return self._checks(meaning_of(sign.text, SIGNS), value, copula)

    def between(self, low: object, high: object, sign: Word, copula: Word | None) -> Checks:
        if (upper := meaning_of(sign.text, SIGNS)) not in ("<", "<="):
            raise NoReadingError
        outside = is_negative(copula)
        return Checks((Check(">=", low, outside), Check(upper, high, outside)), any_will_do=outside)

    def verb(self, value: object, verb: Word, ending: Word | None) -> Checks:
        return self._checks(meaning_of(verb.text, _VERBS), value, ending)

    def verb_of_any(self, *parts: Any) -> Checks:
        *listed, which, verb, ending = parts
        operator, negated = meaning_of(verb.text, _VERBS), is_negative(ending)
        joints = {word.text in ("と", "も", "・") for word in only(Word, listed)}
        if operator in ("<", ">") or len(joints) > 1:
            raise NoReadingError
        if negated:
            says_neither = which or joints != {True} or verb.text.startswith("も")
            any_will_do = not says_neither and self._fork.takes_second(phrase("japanese.two_ways.all_or_any"))
        elif which or joints:
            any_will_do = which.text.endswith("か") if which else joints == {False}
        else:
            any_will_do = self._fork.takes_second(phrase("japanese.two_ways.all_or_any"))
        checks = tuple(Check(operator, value, negated) for value in listed if not isinstance(value, Word))
        return Checks(checks, ending.text if ending else "", any_will_do)

    def matches(self, regex: ir.Regex, verb: Word, ending: Word | None) -> Checks:
        return self._checks("matches", regex, ending)

    def exists(self, word: Word) -> Checks:
        return self._checks("exists", None, word)

    def cased_check(self, ignoring: Word | None, said: Checks) -> Checks:
        return replace(said, ignore_case=ignoring is not None)

    # --- conditions

    def test(self, ignoring: Word | None, subject: Subject, said: Checks) -> ir.Condition:
        tests = [self._test(subject, check, bool(ignoring) or said.ignore_case) for check in said.checks]
        return self._build.any_of(*tests) if said.any_will_do else self._build.all_of(*tests)

    def _test(self, subject: Subject, check: Check, ignore_case: bool) -> ir.Condition:
        read, quantity = subject.read, ir.Test(subject.read, check.operator).quantity

        def value(part: object) -> object:
            return self._amount_of(part, quantity) if isinstance(part, Number) else part

        wanted = check.value
        if isinstance(wanted, Number) and wanted.counter == "文字" and not isinstance(read, ir.Computed):
            read = ir.Computed("length", (read,))
        wanted = tuple(map(value, wanted)) if isinstance(wanted, tuple) else value(wanted)
        return self._build.test(read, replace(check, value=wanted), subject.quantifier, ignore_case=ignore_case)

    def joined(self, *parts: Any) -> ir.Condition:
        is_and = [bool(re.search("かつ|且つ|^で", joint.text)) for joint in parts[1::2]]
        or_first = len(set(is_and)) > 1 and self._fork.takes_second(phrase("japanese.two_ways.and_or"))
        groups = [[parts[0]]]
        for joins_by_and, operand in zip(is_and, parts[2::2], strict=True):
            if joins_by_and == or_first:
                groups.append([])
            groups[-1].append(operand)
        inner, outer = (self._build.all_of, self._build.any_of)[:: -1 if or_first else 1]
        return outer(*(inner(*group) for group in groups))

    def negation(self, operand: ir.Condition) -> ir.Not:
        return ir.Not(operand)

    def _unless_denied(self, test: ir.Condition, ending: Word | None) -> ir.Condition:
        return ir.Not(test) if is_negative(ending) else test

    def is_json(self, copula: Word | None) -> ir.Condition:
        return self._unless_denied(ir.IsJson(), copula)

    def is_refusal(self, copula: Word | None) -> ir.Condition:
        return self._unless_denied(ir.IsRefusal(), copula)

    def similar(self, text: str, ending: Word | None, threshold: Decimal | None) -> ir.Condition:
        return self._unless_denied(self._build.scored(ir.Similar(text), threshold), ending)

    def judged(self, criteria: str, ending: Word | None, threshold: Decimal | None) -> ir.Condition:
        return self._unless_denied(self._build.scored(ir.Judged(criteria), threshold), ending)
