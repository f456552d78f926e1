"""Building whole rules and definitions."""

import re
from datetime import UTC
from decimal import Decimal
from typing import Any, Literal, get_args

from msgspec import Struct
from msgspec.structs import asdict, replace

from canary.language import ir
from canary.language.builder.conditions import Amount, Unit
from canary.language.builder.expressions import ExpressionBuilder
from canary.language.dates import read_date, zone_named
from canary.language.source import Span
from canary.wording import phrase

_TEXT_OF_A_MESSAGE = [ir.Field("args", (name,)) for name in ("text", "content", "message")]
_NAMES_NO_TOOL = re.compile(r"^\d|[\s/+]")


class EventClause(Struct, frozen=True):
    pattern: ir.StepPattern
    is_bare: bool = False
    """A call that does not say which outcome it means."""


class Modifiers(Struct, frozen=True):
    same: ir.Same | None = None
    window: ir.Window | None = None
    per: ir.Window | None = None
    each_time: bool = False


class RuleBuilder(ExpressionBuilder):
    _each_tool: Span | None = None
    """An `each tool` that no count has claimed yet."""

    def statement(self, statement: ir.Statement) -> ir.Statement:
        """Runs the final checks. Every sentence ends with this call."""
        if self._each_tool:
            self.refuse(phrase("sentence.each_tool"), self._each_tool, ir.ANY_TOOL)
        if looked_back := _looking_back(statement):
            body = statement.body if isinstance(statement, ir.Rule) else statement
            # Anywhere else, a following `with the same` or window could belong to either the look-back or the rule.
            own = body.act if isinstance(body, ir.Never | ir.Precedence | ir.Ban | ir.Count | ir.Distinct) else body
            if not isinstance(own, ir.StepPattern | ir.Value) or len(_looking_back(own)) < len(looked_back):
                self.refuse(phrase("sentence.misplaced_latest"))
        if isinstance(statement, ir.Failure) and any(ir.find(statement, ir.Judged)):
            self.refuse(phrase("sentence.judged_failure"))
        return statement

    def group(self, name: ir.ToolName, tools: ir.Tools) -> ir.Definition:
        """Also handles `define NAME as "DATE"` and the clock, which parse like a group."""
        if "*" in name.text:
            self.refuse(phrase("sentence.group.wildcard"))
        text = tools.names[0].text if len(tools.names) == 1 and not tools.inverted else ""
        if name.text.casefold() in ("now", "today") and _NAMES_NO_TOOL.search(text):
            return self.now(text)
        if name.text.casefold() in ("timezone", "time_zone") and text and zone_named(text):
            return self.time_zone(text)
        if re.match(r"\d{4}\D\d", text) and read_date(text, UTC):
            return self.named_value(name, text)
        return ir.Group(name, tools)

    def now(self, text: str) -> ir.Clock:
        if read_date(text, UTC) is None:
            self.refuse(phrase("sentence.not_a_date", value=ir.Quoted(text)))
        return ir.Clock(now=text, place=self.source.place)

    def time_zone(self, text: str) -> ir.Clock:
        if zone_named(text) is None:
            self.refuse(phrase("sentence.not_a_zone", value=ir.Quoted(text)))
        return ir.Clock(zone=text, place=self.source.place)

    def named_value(self, name: ir.ToolName, value: ir.Expression | Amount | str) -> ir.Value:
        if not re.fullmatch(r"[^\W\d][\w-]*", name.text) or name.text.casefold() in ("now", "today", "latest", "same"):
            self.refuse(phrase("sentence.value.unfit_name", name=name.text))
        return ir.Value(name.text, self.plain_number(value) if isinstance(value, Amount) else value, name.place)

    def named_call(self, name: ir.ToolName, tool: ir.ToolName, same: ir.Same | None) -> ir.Value:
        return self.named_value(name, ir.Latest(ir.Field("result"), ir.Tools((tool,)), same))

    def failure(self, tools: ir.Tools, condition: ir.Condition) -> ir.Failure:
        return ir.Failure(tools, condition)

    def rule(self, body: ir.TraceBody | ir.ReplyCheck, warns: bool, reason: str | None) -> ir.Rule:
        return ir.Rule(body, "warning" if warns else "error", reason or None, self.source.text, place=self.source.place)

    def reply_check(self, condition: ir.Condition) -> ir.ReplyCheck:
        for source in ir.inputs_of(condition):
            is_of_a_call = isinstance(source, ir.Field) and source.root in get_args(ir.StepRoot)
            if is_of_a_call or isinstance(source, ir.Latest | ir.CallCount | ir.Named):
                self.refuse(phrase("sentence.not_of_a_reply", value=source))
        return ir.ReplyCheck(condition)

    # --- steps

    def named_tools(self, names: tuple[ir.ToolName, ...]) -> ir.Tools:
        return ir.Tools(names)

    def all_tools(self, exceptions: tuple[ir.ToolName, ...], each: Span | None = None) -> ir.Tools:
        """`each` is where the sentence asks for a count of each tool."""
        self._each_tool = each or self._each_tool
        return ir.Tools(exceptions, inverted=True)

    def texts(self, *texts: str | ir.Regex | ir.Personal) -> tuple[str | ir.Regex | ir.Personal, ...]:
        """An empty tuple stands for `anything`."""
        if any(isinstance(text, str) and not text.strip() for text in texts):
            self.refuse(phrase("sentence.no_words"))
        return texts

    def say(
        self,
        texts: tuple[str | ir.Regex | ir.Personal, ...],
        where: ir.Condition | None = None,
        role: Literal["user", "assistant"] = "assistant",
    ) -> ir.Message:
        return ir.Message(role, texts, where and self._about_message(where))

    def agreement(self) -> EventClause:
        return EventClause(ir.Message("user", agrees=True))

    def _about_message(self, condition: ir.Condition) -> ir.Condition:
        content = ir.Field("step", ("content",))
        condition = ir.transform(condition, lambda node: content if node in _TEXT_OF_A_MESSAGE else node)
        for source in ir.inputs_of(condition):
            if isinstance(source, ir.Field) and source.root in ("args", "result"):
                self.refuse(phrase("sentence.not_of_a_message", field=source))
            same = source.same if isinstance(source, ir.Latest | ir.CallCount) else None
            if same and (not same.keys or any(key.root == "args" for key in same.keys)):
                self.refuse(phrase("sentence.same_of_message"))
        return condition

    def _permitting(self, event: EventClause) -> ir.StepPattern:
        """Where an event permits something, a bare name means a call that succeeded."""
        return replace(event.pattern, outcome="successful") if event.is_bare else event.pattern

    def _any_call(self, act: ir.StepPattern, form: str) -> ir.Call:
        if not isinstance(act, ir.Call):
            self.refuse(phrase("sentence.about_calls", form=phrase(f"sentence.form.{form}")))
        return act

    def _bare_call(self, act: ir.StepPattern, form: str) -> ir.Call:
        call = self._any_call(act, form)
        if call != ir.Call(call.tools):
            self.refuse(phrase("sentence.plain_names", form=phrase(f"sentence.form.{form}")))
        return call

    # --- modifiers

    def within(self, amount: Amount) -> Modifiers:
        if amount.unit and amount.unit.seconds is None:
            if self.whole(amount) == 0:
                self.refuse(phrase("sentence.zero_steps"), amount.at, "1")
            return Modifiers(window=ir.Window("steps", amount.value))
        if amount.value < 0:
            self.refuse(phrase("sentence.negative_time"), amount.at)
        return Modifiers(window=ir.Window("seconds", self.seconds(amount, "steps")))

    def same_turn(self) -> Modifiers:
        return Modifiers(window=ir.Window("turn"))

    def in_a_row(self) -> Modifiers:
        return Modifiers(per=ir.Window("row"))

    def per_turn(self) -> Modifiers:
        return Modifiers(per=ir.Window("turn"))

    def per(self, unit: Unit) -> Modifiers:
        if unit.seconds is None:
            self.refuse(phrase("sentence.per_step", unit=self.source.text_of(unit.at)), unit.at)
        return Modifiers(per=ir.Window("seconds", unit.seconds))

    def each_time(self) -> Modifiers:
        return Modifiers(each_time=True)

    def modifiers(self, *parts: ir.Same | Modifiers) -> Modifiers:
        chosen: dict[str, Any] = {}
        for part in parts:
            for name, value in asdict(Modifiers(same=part) if isinstance(part, ir.Same) else part).items():
                if value and name in chosen:
                    self.refuse(phrase("sentence.limited_twice"))
                if value:
                    chosen[name] = value
        return Modifiers(**chosen)

    def _check_link(
        self, given: Modifiers, act: ir.StepPattern, event: EventClause, *, may_use_up: bool = False
    ) -> None:
        if given.per:
            self.refuse(phrase("sentence.misplaced_per"))
        if given.each_time and not may_use_up:
            self.refuse(phrase("sentence.misplaced_each_time"))
        if given.same and any(isinstance(pattern, ir.Message) for pattern in (act, event.pattern)):
            self.refuse(phrase("sentence.same_of_message"))

    # --- presence and order

    def never(self, act: ir.StepPattern) -> ir.Never:
        return ir.Never(act)

    def must(self, act: ir.StepPattern) -> ir.Count:
        return ir.Count(act, minimum=1)

    def only_where(self, act: ir.StepPattern, condition: ir.Condition) -> ir.Never:
        unmet = ir.Not(self._about_message(condition) if isinstance(act, ir.Message) else condition)
        return ir.Never(replace(act, where=unmet if act.where is None else ir.And((act.where, unmet))))

    def position(self, act: ir.StepPattern, at: Literal["first", "last"], *, of_reply: bool = False) -> ir.Position:
        if of_reply and isinstance(act, ir.Call):
            self.refuse(phrase("sentence.call_in_reply"), None, ir.Position(act, at))
        return ir.Position(act, at)

    def silent_calls(self, act: ir.StepPattern) -> ir.Alone:
        if act != ir.Message("assistant"):
            self.refuse(phrase("sentence.while_calling", meant=ir.Alone("text")))
        return ir.Alone("text")

    def single_calls(self) -> ir.Alone:
        return ir.Alone("calls")

    def provenance(self, act: ir.StepPattern, key: ir.Field, sources: ir.Tools, *, from_user: bool) -> ir.Provenance:
        return ir.Provenance(self._bare_call(act, "only_with").tools, key, sources, from_user)

    def ban(self, act: ir.StepPattern, event: EventClause, given: Modifiers, unless: EventClause | None) -> ir.Ban:
        self._check_link(given, act, event)
        return ir.Ban(act, event.pattern, given.same, given.window, self._permitting(unless) if unless else None)

    def precedence(self, act: ir.StepPattern, event: EventClause, given: Modifiers) -> ir.Precedence:
        self._check_link(given, act, event, may_use_up=True)
        return ir.Precedence(act, self._permitting(event), given.same, given.window, given.each_time)

    def response(self, event: EventClause, act: ir.StepPattern, given: Modifiers) -> ir.Response:
        self._check_link(given, act, event)
        return ir.Response(event.pattern, act, given.same, given.window)

    def order(self, act: ir.StepPattern, *stages: ir.Tools) -> ir.Order:
        return ir.Order((self._bare_call(act, "then").tools, *stages))

    def bare_order(self, act: ir.StepPattern, *stages: ir.Tools) -> None:
        order = self.order(act, *stages)
        precedence = ir.Precedence(ir.Call(order.stages[1]), ir.Call(order.stages[0], "successful"))
        self.refuse(phrase("sentence.required_or_ordered"), None, order, precedence)

    # --- counts and totals

    def times(self, amount: Amount) -> int:
        if amount.is_money:
            self.refuse(phrase("sentence.money_as_times", number=self.source.text_of(amount.at)), amount.at)
        return self.whole(amount)

    def at_most(self, times: int) -> tuple[int, int | None]:
        return 0, times

    def at_least(self, times: int) -> tuple[int, int | None]:
        if times == 0:
            self.refuse(phrase("sentence.at_least_zero"))
        return times, None

    def exactly(self, times: int) -> tuple[int, int | None]:
        return times, times

    def count(self, act: ir.StepPattern, bounds: tuple[int, int | None], given: Modifiers) -> ir.Count:
        call, (minimum, maximum) = self._any_call(act, "times"), bounds
        window = given.per or given.window
        if given.each_time or (given.per and given.window) or (window and window.unit == "steps"):
            self.refuse(phrase("sentence.count_scope"))
        self._check_own_keys(given)
        if minimum and (window or given.same):
            self.refuse(phrase("sentence.minimum_scope"))
        per_tool = self._each_tool is not None and not minimum
        if per_tool:
            self._each_tool = None
        count = ir.Count(call, minimum, maximum, per_tool, window, given.same)
        if call.tools.inverted and maximum and not self._each_tool and not per_tool and given.same != ir.Same():
            self._refuse_count_of_any_tool(count, call, maximum)
        return count

    def _check_own_keys(self, given: Modifiers) -> None:
        if given.same and given.same.earlier:
            self.refuse(phrase("sentence.renamed_in_count"))

    def distinct(self, act: ir.StepPattern, amount: Amount, key: ir.Field) -> ir.Distinct:
        self.plain_number(amount)
        return ir.Distinct(self._any_call(act, "different"), key, self.whole(amount))

    def _refuse_count_of_any_tool(self, count: ir.Count, call: ir.Call, maximum: int) -> None:
        each, per_turn = replace(count, minimum=0, per_tool=True), count.window == ir.Window("turn")
        if count == ir.Count(ir.Call(ir.ANY_TOOL), 0, maximum, window=count.window if per_turn else None):
            self.refuse(phrase("sentence.each_or_all"), None, each, ir.Budget("tool calls", Decimal(maximum), per_turn))
        group = ir.Group(ir.ToolName("counted"), call.tools)
        together = replace(count, act=replace(call, tools=ir.Tools((group.name,))))
        self.refuse(phrase("sentence.each_or_group", group=group, together=together), None, each)

    def argument_sum(self, key: ir.Field, tools: ir.Tools, where: ir.Condition | None) -> ir.ArgumentSum:
        return ir.ArgumentSum(key, ir.Call(tools, "successful", where))

    def budget(
        self, quantity: ir.Measure | ir.ArgumentSum, amount: Amount | ir.Expression, scope: Modifiers | None
    ) -> ir.Budget:
        given = scope or Modifiers()
        window = given.per or given.window
        if given.each_time or (given.per and given.window) or window == ir.Window("row"):
            self.refuse(phrase("sentence.total_scope"))
        if given.same and quantity not in ("tool calls", "failed calls") and isinstance(quantity, str):
            self.refuse(phrase("sentence.total_without_keys", quantity=phrase(f"violation.quantity.{quantity}")))
        self._check_own_keys(given)
        limit = self._limit(amount, quantity)
        per_turn = window == ir.Window("turn")
        return ir.Budget(quantity, limit, per_turn, None if per_turn else window, given.same)

    def _limit(self, amount: Amount | ir.Expression, quantity: ir.Measure | ir.ArgumentSum) -> Decimal | ir.Named:
        if isinstance(amount, Amount):
            if (limit := self.measured(amount, quantity)) < 0:
                self.refuse(phrase("sentence.negative_total"), amount.at)
            return limit
        # Require a named value, since a following `with the same` could otherwise belong to the limit or the total.
        if not isinstance(amount, ir.Named):
            self.refuse(phrase("sentence.unnamed_limit", definition=ir.Value("limit", amount), name=ir.Named("limit")))
        if isinstance(quantity, str):
            self.refuse(phrase("sentence.fixed_limit", quantity=phrase(f"violation.quantity.{quantity}")))
        return amount


def _looking_back(node: ir.Node) -> list[ir.Node]:
    return [part for part in ir.find(node, ir.Node) if isinstance(part, ir.Latest | ir.CallCount)]
