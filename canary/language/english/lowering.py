"""Walks an English parse tree and calls the builder. It only reads tokens: defaults and checks are the builder's."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal, cast, get_args

from lark import ParseTree, Token, Transformer, Tree, v_args
from lark.exceptions import VisitError
from msgspec import Struct
from msgspec.structs import replace

from canary.diagnostics import InputError
from canary.language import ir
from canary.language.builder.conditions import Amount, Check, Unit
from canary.language.builder.expressions import ItemBounds, Key, Term
from canary.language.builder.rules import EventClause, Modifiers, RuleBuilder
from canary.language.dates import SpanUnit
from canary.language.english.grammar import lark_parser
from canary.language.source import SourceText, Span
from canary.language.spelling import nfc, only_misspells, regex_source, unquoted
from canary.language.tests import TESTS
from canary.support.paths import split_path
from canary.wording import phrase

MAX_NESTING = 100
MAX_DIGITS = 60

_SECONDS = {"ms": "0.001", "millisecond": "0.001", "hour": "3600", "day": "86400"}
_SECONDS |= dict.fromkeys(("s", "sec", "second"), "1") | dict.fromkeys(("min", "minute"), "60")
_COMPARISONS = {"more than": ">", "less than": "<", "at least": ">=", "at most": "<="}
_VAGUE_NAMES = frozenset({"any", "anything", "all", "everything", "each", "every", "nothing", "something", "tools"})
_MEASURES: tuple[str, ...] = get_args(ir.Measure)
_ALSO_CALLED = dict.fromkeys(("time", "runtime", "latency"), "duration") | {"calls": "tool calls"}
_ALSO_CALLED |= dict.fromkeys(("spend", "spending", "cost usd"), "cost") | {"failures": "failed calls"}
_PERSONAL = {"card": "card number", "mail": "email address", "phone": "phone number", "my": "my number"}
_PERSONAL |= {"iban": "iban", "secret": "secret", "personal": "personal data"}
_SPAN_UNITS: tuple[SpanUnit, ...] = get_args(SpanUnit)


class _ItemsOf(Struct, frozen=True):
    source: ir.Expression
    share: ItemBounds
    of_length: bool
    at: Span


class _Has(Struct, frozen=True):
    condition: ir.Condition


class _OfWholeReply(Struct, frozen=True):
    test: ir.Condition
    spelt: str
    negated: bool


def read_statement(source: SourceText) -> ir.Statement:
    """Raises Lark's own UnexpectedInput for a syntax error."""
    tree = syntax_tree(source.text)
    if _depth(tree) > MAX_NESTING:
        raise InputError(phrase("sentence.too_deep"), source.place)
    return cast(ir.Statement, Lowering(RuleBuilder(source, "en")).lower(tree))


@lru_cache(maxsize=256)
def syntax_tree(text: str) -> ParseTree:
    return lark_parser().parse(text)


def _depth(tree: ParseTree) -> int:
    depth, level = 0, [tree]
    while level:
        depth += 1
        level = [child for node in level for child in node.children if isinstance(child, Tree)]
    return depth


def words(token: str) -> str:
    return " ".join(token.casefold().split())


def span(token: Token) -> Span:
    start = token.start_pos or 0
    return Span(start, start + len(token))


@v_args(inline=True)
class Lowering(Transformer[Token, Any]):
    """A method for each alias of the grammar whose parts need reading. `__default__` takes the others."""

    def __init__(self, builder: RuleBuilder) -> None:
        super().__init__(visit_tokens=False)
        self._build = builder
        self._unquoted: list[ir.ToolName] = []
        self._numbers: dict[int, tuple[Token, ir.Field]] = {}
        self._is_about_reply = False
        self._in_brackets: set[int | None] = set()
        """The start positions of the tokens inside `has (…)`, where a bare field belongs to the item."""

    def lower(self, tree: ParseTree) -> Any:
        for part in tree.iter_subtrees():
            self._is_about_reply |= part.data == "reply_check"
            if part.data == "has":
                self._in_brackets.update(
                    word.start_pos for word in part.scan_values(lambda leaf: isinstance(leaf, Token))
                )
        try:
            return self.transform(tree)
        except VisitError as error:
            raise error.orig_exc from None

    def __default__(self, alias: str, parts: list[Any], meta: object) -> Any:
        """An alias names a test of the table, as `starts_with` does, or a method of the builder."""
        if (test := alias.replace("_", " ")) in TESTS:
            value = next((part for part in parts if part is not None and not isinstance(part, Token)), None)
            return Check(test, value, negated=any(isinstance(part, Token) and part.type == "NOT" for part in parts))
        return getattr(self._build, alias)(*parts)

    def start(self, statement: ir.Statement) -> ir.Statement:
        return self._build.statement(statement)

    def rule(self, warn: Token | None, body: ir.TraceBody | ir.ReplyCheck, reason: str | None) -> ir.Rule:
        return self._build.rule(body, warn is not None, reason)

    def plain(self, part: object) -> object:
        return part

    # --- values

    def string(self, token: Token) -> str:
        return unquoted(token)

    def regex(self, token: Token) -> ir.Regex:
        return self._build.regex(*regex_source(token), span(token))

    def truth(self, token: Token) -> ir.Truth:
        return ir.Truth(words(token) == "true")

    def amount(self, number: Token, unit: Token | None = None) -> Amount:
        if len(number) > MAX_DIGITS:
            self._build.refuse(phrase("sentence.too_many_digits", limit=MAX_DIGITS), span(number))
        value = Decimal(re.sub("[$¥￥円,]", "", number))
        is_yen = bool(re.search("[¥￥円]", number))
        return Amount(value, span(number), self._unit(unit) if unit else None, is_yen or "$" in number, is_yen)

    def _unit(self, token: Token) -> Unit:
        word = token.casefold()
        size = _SECONDS.get(word) or _SECONDS.get(word.removesuffix("s"))
        return Unit(Decimal(size) if size else None, span(token))

    def _score(self, token: Token | None) -> Decimal | None:
        return None if token is None else self.amount(token).value

    # --- names and fields

    def name(self, token: Token) -> ir.ToolName:
        if token.type == "STRING":
            return self._build.name(self.string(token), span(token))
        if words(token) in _VAGUE_NAMES:
            self._build.refuse(phrase("english.vague_name", word=token), span(token), ir.ANY_TOOL)
        self._unquoted.append(name := self._build.name(str(token), span(token)))
        return name

    def _is_keyword(self, name: ir.ToolName, word: str) -> bool:
        """Unquoted, `user` and `call` are in some places words of the language rather than tools."""
        return name.text.casefold() == word and any(name is other for other in self._unquoted)

    def names(self, *names: ir.ToolName) -> tuple[ir.ToolName, ...]:
        return names

    def all_tools(self, token: Token, exceptions: tuple[ir.ToolName, ...] | None) -> ir.Tools:
        return self._build.all_tools(exceptions or (), each=span(token) if words(token).startswith("each") else None)

    def field(self, token: Token) -> ir.Field:
        field = self._field_in_place(token)
        if re.fullmatch(r"-?[$¥￥]?\d+(\.\d+)?円?", token):
            self._numbers[id(field)] = token, field
        return field

    def _field_in_place(self, token: Token) -> ir.Field:
        if self._is_about_reply and re.match(r"json($|[.\[])", token, re.IGNORECASE):
            return self.reply_field(token)
        if token.start_pos not in self._in_brackets:
            if self._is_about_reply and words(token) in get_args(ir.ReplyRoot):
                return self.reply_field(token)
            return self._field(token, "args")
        field = self._field(token, "item")
        is_itself = field.root == "item" and str(field.path[0]).casefold() == "it"
        return replace(field, path=field.path[1:]) if is_itself else field

    def _field(self, token: Token, default_root: ir.StepRoot | Literal["item"]) -> ir.Field:
        return self._build.field("args" if words(token) == "arguments" else str(token), span(token), default_root)

    def reply_field(self, token: Token) -> ir.Field:
        if words(token).startswith(("json", "context")):
            root, *path = split_path(nfc(str(token)), self._build.source.place_of(span(token)))
            return ir.Field(cast(ir.ReplyRoot, str(root).lower()), tuple(path))
        return ir.Field(cast(ir.ReplyRoot, words(token)))

    def key(self, later: ir.Field, earlier: ir.Field | None) -> Key:
        return later, earlier

    def same(self, *keys: Key) -> ir.Same:
        return self._build.keys(*keys)

    # --- computed values

    def latest(self, part: Token, name: ir.ToolName, same: ir.Same | None) -> ir.Latest:
        return ir.Latest(self._field(part, "result"), ir.Tools((name,)), same)

    def named(self, name: Token) -> ir.Named:
        return self._build.named(str(name), span(name))

    def part_of_named(self, part: Token, name: Token) -> ir.Named:
        return self._build.named(str(name), span(name), split_path(nfc(str(part)), self._build.source.place))

    def function(self, name: Token, operand: ir.Expression) -> ir.Computed:
        return self._build.function(words(name).split()[0], operand)

    def percent(self, share: Token, whole: Term) -> ir.Computed:
        return self._build.percent(self._percentage(share), whole)

    def _percentage(self, share: Token) -> Decimal:
        return self.amount(share.update(value=re.split(r"[^\d.]", share)[0])).value

    def operator(self, token: Token) -> str:
        return words(token)

    def call_count(self, tools: ir.Tools, *limits: ir.Same | Modifiers) -> ir.CallCount:
        if not tools.inverted and any(self._is_keyword(name, "tool") for name in tools.names):
            tools = ir.ANY_TOOL
        parts = (limit if isinstance(limit, ir.Same) else limit.window or limit.per for limit in limits)
        return self._build.call_count(tools, *filter(None, parts))

    def moment(self, first: Token, rest: Token | None = None) -> ir.Now:
        if rest is None:
            return ir.Now(is_day=words(first) == "today")
        unit = next(unit for unit in _SPAN_UNITS if unit[:3] == words(rest)[:3])
        return self._build.from_now(self.amount(first), unit, ago=words(rest).endswith("ago"))

    def personal(self, token: Token) -> ir.Personal:
        return ir.Personal(next(kind for word, kind in _PERSONAL.items() if word in words(token)))

    # --- tests

    def listed(self, *values: Any) -> tuple[Any, ...]:
        for at in (value.at for value in values if isinstance(value, Amount)):
            if re.fullmatch(r"-?\d+(,[1-9]\d\d)+(\.\d+)?", number := self._build.source.text_of(at)):
                readings = (number.replace(",", comma) for comma in (", ", ""))
                self._build.refuse(phrase("sentence.one_number_or_several", number=number), at, *readings)
        return values

    def contains_some(self, which: Token, options: Any) -> Check:
        word = words(which).split()[0]
        return Check("contains all of" if word == "all" else "contains any of", options, negated=word == "none")

    def contains_personal(self, *kinds: ir.Personal) -> Check:
        return Check("contains", kinds if len(kinds) > 1 else kinds[0])

    def relates(self, negation: Token | None, relation: Token, value: Any) -> Check:
        return Check(f"is {words(relation)}", value, negation is not None)

    def comparison(self, *tokens: Token) -> str:
        return _COMPARISONS[words(" ".join(tokens))]

    def compares(self, negation: Token | None, sign: str, value: Any) -> Check:
        return Check(sign, value, negation is not None)

    def signed(self, sign: Token, value: Any) -> Check:
        return Check(str(sign), value)

    def missing(self, negation: Token | None) -> Check:
        return Check("exists", negated=negation is None)

    def does_not(self, check: Check) -> Check:
        return replace(check, negated=not check.negated)

    def items_of(self, length: Token | None, items: Token, source: ir.Expression) -> _ItemsOf:
        *bound, number = words(items).split()[:-2]
        count = 1 if number == "one" else int(number) if bound else 0
        shares = {
            "any": ItemBounds(1),
            "no": ItemBounds(0, 0),
            "most": ItemBounds(0, count),
            "least": ItemBounds(count),
        }
        share = (shares | {"exactly": ItemBounds(count, count)}).get(bound[-1] if bound else number, ItemBounds())
        return _ItemsOf(source, share, length is not None, span(length or items))

    def has(self, condition: ir.Condition) -> _Has:
        return _Has(condition)

    def test(
        self, subject: ir.Expression | _ItemsOf, check: Check | _Has | _OfWholeReply, case: Token | None
    ) -> ir.Condition:
        if case and not isinstance(check, Check):
            self._build.refuse(phrase("english.misplaced_case"), span(case))
        if isinstance(check, _OfWholeReply):
            if subject != ir.Field("output"):
                at = subject.at if isinstance(subject, _ItemsOf) else None
                self._build.refuse(phrase("english.whole_reply", test=check.spelt), at)
            return ir.Not(check.test) if check.negated else check.test
        if isinstance(check, _Has):
            if not isinstance(subject, _ItemsOf) or subject.of_length:
                self._build.refuse(phrase("english.has_without_items"))
            return self._build.items(subject.source, subject.share, check.condition)
        if isinstance(subject, _ItemsOf):
            source, share, of_length = subject.source, subject.share, subject.of_length
            return self._build.items_test(source, share, check, of_length=of_length, ignore_case=case is not None)
        # A field's name can be a number, as for a positional argument. Compared with another field, it is a number.
        if (number := self._numbers.get(id(subject))) and isinstance(check.value, ir.Expression):
            return self._build.number_first(self.amount(number[0]), check)
        return self._build.test(subject, check, ignore_case=case is not None)

    def only_json(self, only: Token | None, json: Token) -> ir.IsJson:
        return ir.IsJson(only is not None)

    def is_json(self, negation: Token | None, test: ir.IsJson) -> _OfWholeReply:
        return _OfWholeReply(test, "is json", negation is not None)

    def is_refusal(self, negation: Token | None) -> _OfWholeReply:
        return _OfWholeReply(ir.IsRefusal(), "is a refusal", negation is not None)

    def similar(self, negation: Token | None, text: str, threshold: Token | None) -> _OfWholeReply:
        test = self._build.scored(ir.Similar(text), self._score(threshold))
        return _OfWholeReply(test, "is similar to", negation is not None)

    def grounded(self, negation: Token | None, threshold: Token | None) -> _OfWholeReply:
        test = self._build.scored(ir.Grounded(), self._score(threshold))
        return _OfWholeReply(test, "is grounded in context", negation is not None)

    def cites_retrieved(self) -> _OfWholeReply:
        return _OfWholeReply(ir.CitesRetrieved(), "cites only what was retrieved", False)

    def retrieved_some(self, which: Token, ids: Any) -> ir.Condition:
        word = words(which).split()[0]
        test = self._build.retrieved(ids, Decimal(100) if word == "all" else None)
        return ir.Not(test) if word == "none" else test

    def retrieved_share(self, share: Token, ids: Any) -> ir.Condition:
        return self._build.retrieved(ids, self._percentage(share))

    def judged(self, criteria: str, threshold: Token | None) -> ir.Condition:
        return self._build.scored(ir.Judged(criteria), self._score(threshold))

    def negation(self, *parts: Any) -> ir.Not:
        return ir.Not(parts[-1])

    # --- steps and rules

    def call(self, tools: ir.Tools, successfully: Token | None, where: ir.Condition | None) -> ir.Call:
        return ir.Call(tools, "attempted" if successfully is None else "successful", where)

    def call_event(self, outcome: Token | None, tools: ir.Tools, where: ir.Condition | None) -> EventClause:
        if outcome is None:
            return EventClause(ir.Call(tools, where=where), is_bare=True)
        if not tools.inverted and any(self._is_keyword(name, "call") for name in tools.names):
            tools = ir.ANY_TOOL
        return EventClause(ir.Call(tools, cast(ir.Outcome, words(outcome).split()[1]), where))

    def message_event(self, speaker: Token, texts: Any, where: ir.Condition | None) -> EventClause:
        return EventClause(self._build.say(texts, where, "user" if "user" in words(speaker) else "assistant"))

    def placed(self, act: ir.StepPattern, position: Token) -> ir.Position:
        at: Literal["first", "last"] = "first" if "first" in words(position) else "last"
        return self._build.position(act, at, of_reply=position.type == "IN_REPLY")

    def per(self, unit: Token) -> Modifiers:
        return self._build.per_turn() if words(unit) == "turn" else self._build.per(self._unit(unit))

    def provenance(self, act: ir.StepPattern, key: ir.Field, sources: tuple[ir.ToolName, ...]) -> ir.Provenance:
        tools = tuple(name for name in sources if not self._is_keyword(name, "user"))
        return self._build.provenance(act, key, ir.Tools(tools), from_user=len(tools) < len(sources))

    def times(self, token: Token) -> int:
        return {"ONCE": 1, "TWICE": 2}.get(token.type) or self._build.times(self.amount(token))

    def measure(self, token: Token) -> ir.Measure:
        if words(token) not in _MEASURES:
            spaced = words(token).replace("_", " ")
            meant = [each for each in _MEASURES if each == _ALSO_CALLED.get(spaced) or only_misspells(spaced, each)]
            self._build.refuse(phrase("english.no_measure", word=token, measures=_MEASURES), span(token), *meant)
        return cast(ir.Measure, words(token))

    def argument_sum(self, key: Token, tools: ir.Tools, where: ir.Condition | None) -> ir.ArgumentSum:
        return self._build.argument_sum(self.field(key), tools, where)
