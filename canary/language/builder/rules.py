"""Building whole rules and definitions."""

from decimal import Decimal
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from canary.language import ir
from canary.language.builder.conditions import Amount, ConditionBuilder, Unit
from canary.language.source import Span
from canary.wording import phrase


class Event(Struct, frozen=True):
    pattern: ir.StepPattern
    is_bare: bool = False
    """A call that does not say which outcome it means."""


class Modifiers(Struct, frozen=True):
    same: ir.Same | None = None
    window: ir.Window | None = None
    per: ir.Window | None = None
    each_time: bool = False


class RuleBuilder(ConditionBuilder):
    _each_tool: Span | None = None
    """An `each tool` that no count has claimed yet."""

    def statement(self, statement: ir.Statement) -> ir.Statement:
        """The last call for every sentence."""
        if self._each_tool:
            self.refuse(phrase("sentence.each_tool"), self._each_tool, ir.ANY_TOOL)
        may_recall = isinstance(statement, ir.Rule) and isinstance(statement.body, ir.Never)
        if not may_recall and any(ir.find(statement, ir.Latest)):
            self.refuse(phrase("sentence.misplaced_latest"))
        return statement

    def group(self, name: ir.ToolName, tools: ir.Tools) -> ir.Group:
        if "*" in name.text:
            self.refuse(phrase("sentence.group.wildcard"))
        return ir.Group(name, tools)

    def failure(self, tools: ir.Tools, condition: ir.Condition) -> ir.Failure:
        return ir.Failure(tools, condition)

    def rule(self, body: ir.TraceBody | ir.ReplyCheck, warns: bool, reason: str | None) -> ir.Rule:
        return ir.Rule(body, "warning" if warns else "error", reason or None, self.source.text, place=self.source.place)

    def reply_check(self, condition: ir.Condition) -> ir.ReplyCheck:
        return ir.ReplyCheck(condition)

    # --- steps

    def named_tools(self, names: tuple[ir.ToolName, ...]) -> ir.Tools:
        return ir.Tools(names)

    def all_tools(self, exceptions: tuple[ir.ToolName, ...], each: Span | None = None) -> ir.Tools:
        """`each` is where the sentence asks for a count of each tool."""
        self._each_tool = each or self._each_tool
        return ir.Tools(exceptions, inverted=True)

    def texts(self, *texts: str | ir.Regex) -> tuple[str | ir.Regex, ...]:
        if any(isinstance(text, str) and not text.strip() for text in texts):
            self.refuse(phrase("sentence.no_words"))
        return texts

    def say(self, texts: tuple[str | ir.Regex, ...]) -> ir.Message:
        return ir.Message("assistant", texts)

    def _permitting(self, event: Event) -> ir.StepPattern:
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
            if self._whole(amount) == 0:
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

    def _check_link(self, given: Modifiers, act: ir.StepPattern, event: Event, *, may_use_up: bool = False) -> None:
        if given.per:
            self.refuse(phrase("sentence.misplaced_per"))
        if given.each_time and not may_use_up:
            self.refuse(phrase("sentence.misplaced_each_time"))
        if given.same and any(isinstance(pattern, ir.Message) for pattern in (act, event.pattern)):
            self.refuse(phrase("sentence.same_of_message"))

    def _whole(self, amount: Amount) -> int:
        if amount.value < 0 or amount.value != int(amount.value):
            self.refuse(phrase("sentence.not_a_count", number=self.source.text_of(amount.at)), amount.at)
        return int(amount.value)

    # --- presence and order

    def never(self, act: ir.StepPattern) -> ir.Never:
        return ir.Never(act)

    def must(self, act: ir.StepPattern) -> ir.Count:
        return ir.Count(act, minimum=1)

    def only_where(self, act: ir.StepPattern, condition: ir.Condition) -> ir.Never:
        call = self._any_call(act, "only_where")
        broken = ir.Not(condition) if call.where is None else ir.And((call.where, ir.Not(condition)))
        return ir.Never(replace(call, where=broken))

    def provenance(self, act: ir.StepPattern, key: ir.Field, sources: ir.Tools, *, from_user: bool) -> ir.Provenance:
        return ir.Provenance(self._bare_call(act, "only_with").tools, key, sources, from_user)

    def ban(self, act: ir.StepPattern, event: Event, given: Modifiers, unless: Event | None) -> ir.Ban:
        self._check_link(given, act, event)
        return ir.Ban(act, event.pattern, given.same, given.window, self._permitting(unless) if unless else None)

    def precedence(self, act: ir.StepPattern, event: Event, given: Modifiers) -> ir.Precedence:
        self._check_link(given, act, event, may_use_up=True)
        return ir.Precedence(act, self._permitting(event), given.same, given.window, given.each_time)

    def response(self, event: Event, act: ir.StepPattern, given: Modifiers) -> ir.Response:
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
        return self._whole(amount)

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
        if minimum and (window or given.same):
            self.refuse(phrase("sentence.minimum_scope"))
        per_tool = self._each_tool is not None and not minimum
        if per_tool:
            self._each_tool = None
        count = ir.Count(call, minimum, maximum, per_tool, window, given.same)
        if call.tools.inverted and maximum and not self._each_tool and not per_tool and given.same != ir.Same():
            self._refuse_count_of_any_tool(count, call, maximum)
        return count

    def _refuse_count_of_any_tool(self, count: ir.Count, call: ir.Call, maximum: int) -> None:
        each, per_turn = replace(count, minimum=0, per_tool=True), count.window == ir.Window("turn")
        if count == ir.Count(ir.Call(ir.ANY_TOOL), 0, maximum, window=count.window if per_turn else None):
            self.refuse(phrase("sentence.each_or_all"), None, each, ir.Budget("tool calls", Decimal(maximum), per_turn))
        group = ir.Group(ir.ToolName("counted"), call.tools)
        together = replace(count, act=replace(call, tools=ir.Tools((group.name,))))
        self.refuse(phrase("sentence.each_or_group", group=group, together=together), None, each)

    def argument_sum(self, key: ir.Field, tools: ir.Tools, where: ir.Condition | None) -> ir.ArgumentSum:
        return ir.ArgumentSum(key, ir.Call(tools, "successful", where))

    def budget(self, quantity: ir.Measure | ir.ArgumentSum, amount: Amount, scope: Modifiers | None) -> ir.Budget:
        if scope and scope != self.per_turn():
            self.refuse(phrase("sentence.total_scope"))
        if (limit := self.measured(amount, quantity)) < 0:
            self.refuse(phrase("sentence.negative_total"), amount.at)
        return ir.Budget(quantity, limit, scope is not None)
