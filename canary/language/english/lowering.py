"""From an English parse tree to the builder: what the words and tokens stand for, and nothing of what they mean."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal, cast, get_args

from lark import ParseTree, Token, Transformer, Tree, v_args
from lark.exceptions import VisitError
from msgspec.structs import replace

from canary.diagnostics import InputError, nearest
from canary.language import ir
from canary.language.builder.conditions import Amount, Check, Unit
from canary.language.builder.rules import Event, Modifiers, RuleBuilder
from canary.language.english.grammar import lark_parser
from canary.language.source import SourceText, Span
from canary.language.spelling import nfc, regex_source, unquoted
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


def read_statement(source: SourceText) -> ir.Statement:
    """Leaves a syntax error as Lark raised it."""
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

    def lower(self, tree: ParseTree) -> Any:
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
        value = Decimal(number.replace("$", "").replace(",", ""))
        return Amount(value, span(number), self._unit(unit) if unit else None, is_money="$" in number)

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

    def field(self, token: Token, default_root: ir.StepRoot = "args") -> ir.Field:
        return self._build.field("args" if words(token) == "arguments" else str(token), span(token), default_root)

    def reply_field(self, token: Token) -> ir.Field:
        if words(token).startswith("json"):
            return ir.Field("json", split_path(nfc(str(token)), self._build.source.place_of(span(token)))[1:])
        return ir.Field(cast(ir.ReplyRoot, words(token)))

    def latest(self, part: Token, name: ir.ToolName, same: ir.Same | None) -> ir.Latest:
        return ir.Latest(self.field(part, "result"), ir.Tools((name,)), same)

    # --- tests

    def one_of(self, negation: Token | None, *values: Any) -> Check:
        for at in (value.at for value in values if isinstance(value, Amount)):
            if re.fullmatch(r"-?\d+(,[1-9]\d\d)+(\.\d+)?", number := self._build.source.text_of(at)):
                readings = (number.replace(",", comma) for comma in (", ", ""))
                self._build.refuse(phrase("sentence.one_number_or_several", number=number), at, *readings)
        return Check("one of", values, negation is not None)

    def comparison(self, *tokens: Token) -> str:
        return _COMPARISONS[words(" ".join(tokens))]

    def compares(self, negation: Token | None, sign: str, value: Any) -> Check:
        return Check(sign, value, negation is not None)

    def signed(self, sign: Token, value: Any) -> Check:
        return Check(str(sign), value)

    def missing(self, negation: Token | None) -> Check:
        return Check("exists", negated=negation is None)

    def does_not(self, check: Check) -> Check:
        return replace(check, negated=True)

    def test(
        self, length: Token | None, items: Token | None, subject: ir.Expression, check: Check, case: Token | None
    ) -> ir.Condition:
        quantifier: Literal["every", "any"] | None = None
        if items:
            quantifier = "every" if words(items).startswith("every") else "any"
        if length:
            subject = ir.Computed("length", (subject,))
        return self._build.test(subject, check, quantifier, ignore_case=case is not None)

    def is_json(self, length: Token | None, items: Token | None, subject: ir.Field, negation: Token | None) -> Any:
        return self._about_output(ir.IsJson(), "is json", length or items, subject, negation)

    def is_refusal(self, length: Token | None, items: Token | None, subject: ir.Field, negation: Token | None) -> Any:
        return self._about_output(ir.IsRefusal(), "is a refusal", length or items, subject, negation)

    def similar(
        self,
        length: Token | None,
        items: Token | None,
        subject: ir.Field,
        negation: Token | None,
        text: str,
        threshold: Token | None,
    ) -> ir.Condition:
        test = self._build.scored(ir.Similar(text), self._score(threshold))
        return self._about_output(test, "is similar to", length or items, subject, negation)

    def _about_output(
        self, test: ir.Condition, spelt: str, prefix: Token | None, subject: ir.Field, negation: Token | None
    ) -> ir.Condition:
        if prefix or subject.root != "output":
            self._build.refuse(phrase("english.whole_reply", test=spelt), span(prefix) if prefix else None)
        return test if negation is None else ir.Not(test)

    def judged(self, criteria: str, threshold: Token | None) -> ir.Condition:
        return self._build.scored(ir.Judged(criteria), self._score(threshold))

    def negation(self, *parts: Any) -> ir.Not:
        return ir.Not(parts[-1])

    # --- steps and rules

    def call(self, tools: ir.Tools, successfully: Token | None, where: ir.Condition | None) -> ir.Call:
        return ir.Call(tools, "attempted" if successfully is None else "successful", where)

    def call_event(self, outcome: Token | None, tools: ir.Tools, where: ir.Condition | None) -> Event:
        if outcome is None:
            return Event(ir.Call(tools, where=where), is_bare=True)
        if not tools.inverted and any(self._is_keyword(name, "call") for name in tools.names):
            tools = ir.ANY_TOOL
        return Event(ir.Call(tools, cast(ir.Outcome, words(outcome).split()[1]), where))

    def message_event(self, speaker: Token, texts: tuple[str | ir.Regex, ...]) -> Event:
        return Event(ir.Message("user" if "user" in words(speaker) else "assistant", texts))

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
            meant = [close for close in [nearest(spaced, _MEASURES, 0.6) or spaced] if close in _MEASURES]
            self._build.refuse(phrase("english.no_measure", word=token, measures=_MEASURES), span(token), *meant)
        return cast(ir.Measure, words(token))

    def argument_sum(self, key: Token, tools: ir.Tools, where: ir.Condition | None) -> ir.ArgumentSum:
        return self._build.argument_sum(self.field(key), tools, where)
