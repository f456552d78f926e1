"""From the words of a Japanese parse tree to constants, fields and computed values."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, TypeVar, cast

from msgspec import Struct

from canary.language import ir
from canary.language.builder.conditions import Amount, Unit
from canary.language.builder.expressions import Term
from canary.language.builder.rules import Modifiers, RuleBuilder
from canary.language.dates import SpanUnit
from canary.language.japanese.chart import Token, Tree
from canary.language.japanese.clauses import AmbiguityChoice, NoReadingError
from canary.language.japanese.grammar import terminal
from canary.language.japanese.numbers import number_in
from canary.language.japanese.text import DECLARED, QUOTED, NormalizedSentence
from canary.language.source import Span
from canary.language.spelling import nfc, regex_source, unquoted
from canary.support.paths import split_path
from canary.wording import phrase

T = TypeVar("T")

MAX_DIGITS = 60
MAX_SUFFIXES = 5

_SECONDS = {"ミリ秒": "0.001", "ms": "0.001", "秒": "1", "分": "60", "時": "3600", "日": "86400", "週": "604800"}
_ROOTS: dict[str, ir.Root] = {"引数": "args", "結果": "result", "ステップ": "step", "(その)?項目": "item"}
_REPLY_FIELDS: dict[str, ir.ReplyRoot] = {
    "応答時間": "latency",
    "費用|コスト": "cost",
    "入力": "input tokens",
    "出力": "output tokens",
    "終了理由": "finish reason",
}
_PERSONAL = {
    ".*カード": "card number",
    "メール": "email address",
    "電話": "phone number",
    "マイナンバー|個人番号": "my number",
    "(?i)iban": "iban",
    "秘密|認証": "secret",
    "個人情報": "personal data",
}
_SPAN_UNITS: dict[str, SpanUnit] = {
    "秒": "second",
    "分": "minute",
    "時": "hour",
    "日": "day",
    "週": "week",
    ".月": "month",
    "年": "year",
}
_OPERATORS = {"[+]|プラス|を?足|を加": "plus", "[-−]|マイナス|を?(差し)?引": "minus", "": "times"}
_FUNCTIONS = {"の(合計|総和)": "sum", "の値": "values", "": "length"}


class Number(Struct, frozen=True):
    amount: Amount
    counter: str
    """A word after the number that does not change it, such as 円 or 件."""


class Key(Struct, frozen=True):
    """A field as typed, before its root is known."""

    text: str
    at: Span
    is_quoted: bool


class Suffix(Struct, frozen=True):
    """What a suffix does to the value before it."""

    operator: str
    operand: Term


def meaning_of(word: str, table: dict[str, T]) -> T:
    """The keys of the table are regexes for how the word starts."""
    return next(meaning for start, meaning in table.items() if re.match(start, word))


def of_type(kind: type[T], parts: Sequence[object]) -> list[T]:
    return [part for part in parts if isinstance(part, kind)]


class ValueLowering:
    """A method for each alias of the grammar. It raises NoReadingError where the parts mean nothing together."""

    def __init__(self, builder: RuleBuilder, normal: NormalizedSentence, choice: AmbiguityChoice) -> None:
        self._build, self._normal, self._choice = builder, normal, choice
        self._around: list[str] = []
        """The aliases of the trees that are being lowered."""

    def lower(self, tree: Tree) -> Any:
        self._around.append(tree.alias)
        parts = [self.lower(part) if isinstance(part, Tree) else part for part in tree.parts]
        self._around.pop()
        return (getattr(self, tree.alias, None) or getattr(self._build, tree.alias))(*parts)

    def plain(self, part: object) -> object:
        return part

    def _at(self, word: Token) -> Span:
        return self._normal.span(word.start, word.end)

    def _typed(self, word: Token) -> str:
        spelling = self._normal.spelling(word.start, word.end)
        return unquoted(spelling) if word.terminal == "STRING" else spelling

    # --- constants

    def string(self, word: Token) -> str:
        return self._typed(word)

    def regex(self, word: Token) -> ir.Regex:
        return self._build.regex(*regex_source(self._typed(word)), self._at(word))

    def truth(self, word: Token) -> ir.Truth:
        return ir.Truth(word.text.casefold() == "true")

    def amount(self, number: Token, unit: Token | None = None) -> Number:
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
        return Number(Amount(value, at, is_money=word in ("円", "ドル"), is_yen=word == "円"), word)

    def date(self, word: Token) -> str:
        return word.text

    def personal(self, word: Token) -> ir.Personal:
        return ir.Personal(meaning_of(word.text, _PERSONAL))

    def span(self, number: Token, unit: Token) -> tuple[Amount, SpanUnit]:
        return self.amount(number).amount, meaning_of(unit.text, _SPAN_UNITS)

    def moment(self, first: Token | tuple[Amount, SpanUnit], direction: Token | None = None) -> ir.Now:
        if isinstance(first, Token):
            return ir.Now(is_day=first.text in ("今日", "本日"))
        return self._build.from_now(*first, ago=direction is not None and direction.text == "前")

    # --- fields

    def field(self, word: Token) -> Key:
        return Key(self._typed(word), self._at(word), word.text in (QUOTED, DECLARED))

    def _field(self, key: Key | ir.Field, default_root: ir.StepRoot | None = None) -> ir.Field:
        if not isinstance(key, Key):
            return key
        if default_root or "of_item" in self._around:
            return self._build.field(key.text, key.at, default_root or "item")
        if "reply_check" in self._around and terminal("REPLY_FIELD").fullmatch(key.text):
            return ir.Field(meaning_of(key.text, _REPLY_FIELDS))
        return self._build.field(key.text, key.at)

    def _below(self, root: ir.Root, key: Key) -> ir.Field:
        place = self._build.source.place_of(key.at)
        return ir.Field(root, split_path(nfc(key.text), place), place)

    def rooted(self, word: Token, key: Key | None) -> ir.Field:
        root = meaning_of(word.text, _ROOTS)
        if (key is None and root == "step") or (root == "item" and "of_item" not in self._around):
            raise NoReadingError
        return self._below(root, key) if key else ir.Field(root, (), self._build.source.place_of(self._at(word)))

    def rooted_name(self, word: Token) -> ir.Field:
        return self._field(self.field(word))

    def reply_field(self, word: Token) -> ir.Field:
        return ir.Field(meaning_of(word.text, _REPLY_FIELDS))

    def output(self) -> ir.Field:
        return ir.Field("output")

    def json_field(self, word: Token, key: Key | None) -> ir.Field:
        if "reply_check" not in self._around:
            raise NoReadingError
        written = re.sub("^..の", "", self._typed(word))
        path = split_path(nfc(written), self._build.source.place_of(self._at(word)))[1:]
        root: ir.Root = "context" if written.startswith("検索") else "json"
        return ir.Field(root, path + (self._below(root, key).path if key else ()))

    # --- looking back

    def key(self, later: Key | ir.Field, earlier: Key | ir.Field | None = None) -> tuple[ir.Field, ir.Field | None]:
        return self._field(later), self._field(earlier) if earlier else None

    def latest(self, same: ir.Same | None, name: ir.ToolName, part: Key | ir.Field) -> ir.Latest:
        return ir.Latest(self._field(part, "result"), ir.Tools((name,)), same)

    def call_count(self, *parts: ir.Same | Modifiers | ir.Tools) -> ir.CallCount:
        windows = filter(None, (part.window or part.per for part in of_type(Modifiers, parts)))
        return self._build.call_count(of_type(ir.Tools, parts)[0], *of_type(ir.Same, parts), *windows)

    def named(self, name: Key, part: Key | None) -> ir.Named:
        return self._build.named(name.text, name.at, self._below("result", part).path if part else ())

    # --- computed values

    def _term(self, part: Key | Number | ir.Expression) -> Term:
        return self._field(part) if isinstance(part, Key) else part.amount if isinstance(part, Number) else part

    def chain(self, *parts: Any) -> ir.Operand:
        first, *rest = (
            meaning_of(part.text, _OPERATORS) if isinstance(part, Token) else self._term(part) for part in parts
        )
        return self._build.chain(cast(Term, first), *rest)

    def percent(self, number: Token) -> Suffix:
        return Suffix("percent", self.amount(number).amount)

    def worked(self, operand: Key | Number | ir.Expression, verb: Token) -> Suffix:
        return Suffix(meaning_of(verb.text, _OPERATORS), self._term(operand))

    def postfixed(self, first: Key | Number | ir.Expression, *suffixes: Token | Suffix) -> Term:
        if len(suffixes) > MAX_SUFFIXES:
            self._build.refuse(phrase("sentence.too_deep"))
        value = self._term(first)
        for suffix in suffixes:
            if isinstance(suffix, Token):
                value = self._function(suffix, value)
            elif suffix.operator == "percent":
                value = self._build.percent(cast(Amount, suffix.operand).value, value)
            else:
                value = cast(ir.Computed, self._build.chain(value, suffix.operator, suffix.operand))
        return value

    def _function(self, word: Token, operand: Term) -> ir.Computed:
        # `金額の合計` more likely means that of all calls than that of a list.
        is_one_field = (
            isinstance(operand, ir.Field) and operand.root not in ("json", "context") and None not in operand.path
        )
        if isinstance(operand, Amount) or (word.text == "の合計" and is_one_field):
            raise NoReadingError
        return self._build.function(meaning_of(word.text, _FUNCTIONS), operand)
