"""From a Japanese parse tree to the builder: names, steps, clauses and whole statements."""

import re
from decimal import Decimal
from typing import Any, NoReturn

from msgspec import Struct
from msgspec.structs import replace

from canary.diagnostics import InputError
from canary.language import ir
from canary.language.builder.conditions import Amount, Unit
from canary.language.builder.gates import Bound, Figure, build_gate
from canary.language.builder.rules import EventClause, Modifiers
from canary.language.japanese.chart import Token, Tree
from canary.language.japanese.clauses import (
    Act,
    Adverb,
    Bounds,
    Clauses,
    Given,
    Link,
    NoReadingError,
    OnlyIf,
    Placing,
    Together,
    Unless,
)
from canary.language.japanese.conditions import SIGNS, ConditionLowering, Predicate, Subject
from canary.language.japanese.grammar import terminal
from canary.language.japanese.text import KIND_OF_NAME, names_no_tool
from canary.language.japanese.values import Key, Number, meaning_of, of_type
from canary.language.source import Span
from canary.wording import phrase

_MEASURES: dict[str, ir.Measure] = {
    "ステップ": "steps",
    ".*失敗": "failed calls",
    ".*呼": "tool calls",
    "費用|コスト": "cost",
    "入力": "input tokens",
    "出力": "output tokens",
    "トークン": "tokens",
    "所要": "duration",
}
_OUTCOMES: dict[str, ir.Outcome | None] = {
    ".*(成功|完了)": "successful",
    ".*失敗": "failed",
    ".*試": "attempted",
    "": None,
}
# In `返金の…は`, these speak of the calls, and name no argument.
_OF_THE_CALLS = re.compile("(合計|累計)額?|総額|上限(金?額)?|限度額|.*回数|件数|実行|使用|利用|成功|失敗")
_NAMES_A_THING = "(?i)(番号|理由|名|id|コード|額|日|日時|住所|先|類|数|アドレス|reason|name|number)$"
_SUM_OF = re.compile("(?:合計|累計|総)(.+)|(.+?)(?:合計|累計|総額)")


class Listed(Struct, frozen=True):
    """Names or texts, and the words between them."""

    items: tuple[Any, ...]
    spans: tuple[Span, ...]
    says_and: bool
    says_or: bool
    where: ir.Condition | None = None
    """The condition on the message that has the texts."""


class Lowering(ConditionLowering):
    def start(self, statement: ir.Statement) -> ir.Statement:
        return self._build.statement(statement)

    def rule(self, warn: Token | None, body: ir.TraceBody | ir.ReplyCheck, reason: str | None) -> ir.Rule:
        return self._build.rule(body, warn is not None, reason)

    def group(self, name: ir.ToolName, tools: ir.Tools | Listed) -> ir.Definition:
        if terminal("CLOCK").fullmatch(self._normal.text.partition("とは")[0]):
            raise NoReadingError
        return self._build.group(name, ir.Tools(tools.items) if isinstance(tools, Listed) else tools)

    def named_value(self, name: ir.ToolName, value: Number | ir.Expression | str) -> ir.Value:
        if isinstance(value, ir.Field):
            raise NoReadingError
        return self._build.named_value(name, value if isinstance(value, str) else self._term(value))

    def named_call(self, name: ir.ToolName, same: ir.Same | None, tool: ir.ToolName) -> ir.Value:
        return self._build.named_call(name, tool, same)

    def clock(self, word: Token, text: str) -> ir.Clock:
        return self._build.time_zone(text) if word.text == "タイムゾーン" else self._build.now(text)

    def failure(self, tools: ir.Tools | None, condition: ir.Condition) -> ir.Failure:
        return self._build.failure(tools or ir.ANY_TOOL, condition)

    # --- names and texts

    def lower(self, tree: Tree) -> Any:
        if tree.alias == "calls" and tree.parts[0] and not re.match("[ぁ-ゟ、) ]", self._letter_before(tree.parts[1])):
            raise NoReadingError  # Only a verb or a particle ties a condition to a name.
        if tree.alias not in ("names", "texts"):
            return super().lower(tree)
        items, joints = of_type(Tree, tree.parts), of_type(Token, tree.parts)
        spans = tuple(self._at(word) for item in items for word in of_type(Token, item.parts))
        says_and = any(joint.terminal == "AND" for joint in joints)
        return Listed(tuple(map(self.lower, items)), spans, says_and, says_or=bool(joints) and not says_and)

    def _letter_before(self, part: Tree | Token | None) -> str:
        while isinstance(part, Tree):
            part = part.parts[0]
        return self._normal.text[part.start - 1] if part else ""

    def name(self, word: Token) -> ir.ToolName:
        if names_no_tool(word.text):
            raise NoReadingError
        kind = re.search(KIND_OF_NAME, word.text)
        if kind and self._choice.takes_second(phrase("japanese.two_ways.part_of_name", word=kind[0])):
            word = word._replace(end=word.start + kind.start())
        return self._build.name(self._typed(word), self._at(word))

    def words(self, *parts: Any) -> Listed:
        texts: Listed = parts[-1]
        return replace(texts, where=parts[0]) if len(parts) > 1 else texts

    def any_words(self, where: ir.Condition | None = None) -> Listed:
        return Listed((), (), False, False, where)

    def _any_of(self, listed: Listed) -> tuple[Any, ...]:
        if listed.says_and:
            self._refuse_list(listed)
        return listed.items

    def _refuse_list(self, listed: Listed) -> NoReturn:
        source, whole = self._build.source, Span(listed.spans[0].start, listed.spans[-1].end)
        items = list(map(source.text_of, listed.spans))
        either, *each = (
            source.text[: whole.start] + words + source.text[whole.end :] for words in ("または".join(items), *items)
        )
        problem = phrase("japanese.all_or_any", rules=[f"  {rule}" for rule in each], either=either)
        raise InputError(problem, source.place_of(whole))

    def named_tools(self, names: Listed) -> ir.Tools:
        return self._build.named_tools(self._any_of(names))

    def all_tools(self, word: Token) -> ir.Tools:
        return self._build.all_tools((), self._at(word) if re.match("各|それぞれ|同じ", word.text) else None)

    def all_except(self, names: Listed, word: Token) -> ir.Tools:
        return self._build.all_tools(names.items, self._at(word) if "各" in word.text else None)

    # --- steps

    def calls(self, where: ir.Condition | None, tools: ir.Tools) -> ir.Call:
        return ir.Call(tools, where=where)

    def owned(self, tools: ir.Tools, condition: ir.Condition) -> ir.Call:
        return ir.Call(tools, where=condition)

    def call_act(self, call: ir.Call) -> Act:
        return Act(call)

    def call_topic(self, call: ir.Call) -> Act:
        return Act(call, is_topic=True)

    def successful_act(self, call: ir.Call) -> Act:
        return Act(replace(call, outcome="successful"))

    def say_act(self, texts: Listed) -> Act:
        return Act(self._message(False, texts).pattern)

    def owed_words(self, texts: Listed) -> Act:
        """In an obligation, 「a」「b」 with no "or" may mean both, so such a list is refused."""
        if len(texts.items) > 1 and not texts.says_or:
            self._refuse_list(texts)
        return self.say_act(texts)

    def silence(self) -> Act:
        return self.say_act(self.any_words())

    def agreed(self) -> Act:
        return Act(self._build.agreement().pattern)

    def needed(self, event: EventClause) -> Act:
        """`注文番号が必要` more likely asks for an argument than for a call."""
        names = list(ir.find(event.pattern, ir.ToolName))
        if len(names) == 1 and event.is_bare and re.search(_NAMES_A_THING, names[0].text):
            return Act(event.pattern, as_field=self._build.field(names[0].text, Span(0, 1)))
        return Act(event.pattern)

    def call_event(self, call: ir.Call, word: Token | None) -> EventClause:
        outcome = meaning_of(word.text if word else "", _OUTCOMES)
        return EventClause(replace(call, outcome=outcome)) if outcome else EventClause(call, is_bare=True)

    def _message(self, by_user: bool, texts: Listed) -> EventClause:
        return EventClause(
            self._build.say(self._build.texts(*self._any_of(texts)), texts.where, "user" if by_user else "assistant")
        )

    def message_event(self, speaker: Token, texts: Listed) -> EventClause:
        return self._message(_is_user(speaker), texts)

    def said_event(self, speaker: Token | None, particle: Token | None, texts: Listed, verb: Token) -> EventClause:
        was_told = "言われ" in verb.text
        if speaker is None or particle is None:
            # The sentence may have named the speaker or the hearer in a clause of its own.
            named = re.search(
                "(様|さま|顧客|ユーザー?)に|^(警告:)?(エージェント|アシスタント|ボット|AI)は",
                self._normal.text[: verb.start],
            )
            is_open = not was_told and not named and re.match(".(言|い|答|発言|回答|返答)", verb.text)
            return self._message(
                self._choice.takes_second(phrase("japanese.two_ways.who_says")) if is_open else was_told, texts
            )
        if particle.text in ("が", "は") and (_is_user(speaker) or not was_told):
            return self._message(_is_user(speaker), texts)
        if was_told and particle.text in ("に", "から"):
            return self._message(_is_user(speaker), texts)
        if particle.text == "に":
            return self._message(not _is_user(speaker), texts)
        raise NoReadingError

    # --- clauses

    def given(self, condition: ir.Condition) -> Given:
        return Given(condition)

    def given_of(self, call: ir.Call) -> Given:
        assert call.where
        return Given(call.where, call.tools)

    def only_if(self, condition: ir.Condition) -> OnlyIf:
        return OnlyIf(Given(condition))

    def only_if_of(self, call: ir.Call) -> OnlyIf:
        return OnlyIf(self.given_of(call))

    def after(self, event: EventClause, word: Token) -> Link:
        return Link("after", event, word.text)

    def trigger(self, event: EventClause) -> Link:
        return Link("trigger", event)

    def before(self, event: EventClause) -> Link:
        return Link("before", event)

    def before_calls(self, call: ir.Call) -> Link:
        return Link("in order to", EventClause(call, is_bare=True))

    def without(self, event: EventClause) -> Link:
        return Link("without", event)

    def exception(self, event: EventClause) -> Unless:
        return Unless(event)

    def adverb(self, word: Token) -> Adverb:
        return Adverb(word.text)

    def position(self, word: Token) -> Placing:
        return Placing(
            "last" if "最後" in word.text else "first", of_reply=word.text.endswith(("答で", "言で", "ジで", "では"))
        )

    def together(self) -> Together:
        return Together()

    def within(self, number: Number) -> Modifiers:
        if number.counter:
            raise NoReadingError
        return self._build.within(number.amount)

    def per(self, number: Number) -> Modifiers:
        unit = number.amount.unit
        if unit is None or unit.seconds is None or number.amount.value <= 0:
            raise NoReadingError
        return self._build.per(Unit(unit.seconds * number.amount.value, unit.at))

    def every_unit(self, word: Token) -> Modifiers:
        return self._build.per(Unit(Decimal({"毎秒": 1, "毎分": 60, "毎時": 3600}[word.text]), self._at(word)))

    # --- counts

    def times(self, number: Token) -> int:
        return self._build.times(self.amount(number).amount)

    def at_most(self, times: int) -> Bounds:
        return Bounds(*self._build.at_most(times))

    def at_least(self, times: int) -> Bounds:
        return Bounds(*self._build.at_least(times))

    def exactly(self, times: int) -> Bounds:
        return Bounds(*self._build.exactly(times))

    def fewer_than(self, times: int) -> Bounds:
        if not times:
            raise NoReadingError
        return self.at_most(times - 1)

    def plain_times(self, times: int) -> Bounds:
        or_more = self._choice.takes_second(phrase("japanese.two_ways.exactly_or_more"))
        return self.at_least(times) if or_more else self.exactly(times)

    # --- bodies

    def ban(self, *parts: object) -> ir.TraceBody:
        return Clauses(parts, self._build, self._choice).ban()

    def duty(self, *parts: object) -> ir.TraceBody:
        return Clauses(parts, self._build, self._choice).duty()

    def only(self, *parts: object) -> ir.TraceBody:
        return Clauses(parts, self._build, self._choice).only()

    def count(self, *parts: object) -> ir.TraceBody:
        return Clauses(parts, self._build, self._choice).count()

    def distinct(self, succeeded: Token | None, call: ir.Call, key: Key | ir.Field, number: Token) -> ir.Distinct:
        act = replace(call, outcome="successful") if succeeded else call
        return self._build.distinct(act, self.amount(number).amount, self._field(key))

    def silent_calls(self) -> ir.Alone:
        return self._build.silent_calls(ir.Message("assistant"))

    def order(self, first: ir.Tools, *stages: ir.Tools) -> ir.Order:
        return self._build.order(ir.Call(first), *stages)

    def source(self, names: Listed) -> tuple[ir.ToolName, ...]:
        return self._any_of(names)

    def from_user(self) -> tuple[ir.ToolName, ...]:
        return ()

    def provenance(self, tools: ir.Tools, key: Key | ir.Field, *sources: tuple[ir.ToolName, ...]) -> ir.Provenance:
        names = ir.Tools(tuple(name for source in sources for name in source))
        return self._build.provenance(ir.Call(tools), self._field(key), names, from_user=not all(sources))

    def limit(
        self, call: ir.Call, subject: Subject, particle: Token, said: Predicate, ending: Token | None
    ) -> ir.TraceBody:
        """`返金の金額は1万円まで`"""
        check = said.checks[0]
        bare = subject.key if subject.key and not subject.key.is_quoted else None
        is_a_count = isinstance(check.value, Number) and check.value.counter == "回"
        is_unfinished = (check.operator == "is" or particle.text == "が") and not said.ending and not ending
        is_a_total = (
            isinstance(subject.read, ir.Computed) and subject.read.function == "sum" and "の合計は" in self._normal.text
        )
        if is_a_count or is_a_total or is_unfinished or (bare and _OF_THE_CALLS.fullmatch(bare.text)):
            raise NoReadingError
        summed = bare and check.operator == "<=" and isinstance(check.value, Number) and _SUM_OF.fullmatch(bare.text)
        if bare and summed and self._choice.takes_second(phrase("japanese.two_ways.each_or_total")):
            return self.budget(self.argument_sum(call, replace(bare, text=summed[1] or summed[2])), check.value)
        condition = self.test(None, subject, said)
        if isinstance(condition, ir.Not) and re.match("(であって)?は", said.ending):
            banned = self._build.all_of(*filter(None, [call.where, condition.operand]))
            return self._build.never(replace(call, where=banned))
        return self._build.only_where(call, condition)

    def measure(self, word: Token, *clauses: object) -> tuple[object, ...]:
        return meaning_of(word.text, _MEASURES), *clauses

    def counted_measure(self, word: Token) -> tuple[object, ...]:
        """Without 合計, the other measures are those of one reply."""
        if meaning_of(word.text, _MEASURES) not in ("steps", "tool calls", "failed calls"):
            raise NoReadingError
        return self.measure(word)

    def argument_sum(self, call: ir.Call, key: Key | ir.Field, *clauses: object) -> tuple[object, ...]:
        return self._build.argument_sum(self._field(key), call.tools, call.where), *clauses

    def budget(self, *parts: Any) -> ir.Budget:
        *clauses, number = (part for each in parts for part in (each if type(each) is tuple else [each]))
        quantity = next(part for part in clauses if isinstance(part, str | ir.ArgumentSum))
        amount = self._term(number)
        if quantity == "steps" and isinstance(amount, Amount) and amount.unit and amount.unit.seconds is None:
            amount = replace(amount, unit=None)
        scope = [part for part in clauses if isinstance(part, ir.Same | Modifiers)]
        return self._build.budget(quantity, amount, self._build.modifiers(*scope) if scope else None)  # type: ignore[arg-type]

    # --- gates

    def tag(self, word: Token) -> str:
        return self._typed(word)

    def gate_bound(self, number: Number, percent: Token | None, sign: Token | None) -> Bound:
        unit = number.amount.unit
        end = self._at(percent).end if percent else unit.at.end if unit else number.amount.at.end + len(number.counter)
        at = self._at(sign) if sign else Span(end, end)
        return Bound(sign and meaning_of(sign.text, SIGNS), at, number.amount, percent and self._at(percent))

    def gate(self, warn: Token | None, tag: str | None, word: Token, bound: Bound, reason: str | None) -> ir.Gate:
        figure = Figure("pass rate" if word.text == "合格率" else "cost", self._at(word))
        if "応答時間" in word.text:
            figure = Figure("latency", figure.at, int(re.sub(r"\D", "", word.text) or 50))
        return build_gate(self._build, figure, tag, bound, warns=warn is not None, reason=reason)


def _is_user(speaker: Token) -> bool:
    return not re.match("エージェント|アシスタント|ボット|AI", speaker.text)
