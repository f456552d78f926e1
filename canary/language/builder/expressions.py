"""Building the values that a test computes or looks up, and tests on the items of a list."""

from decimal import Decimal
from typing import TypeAlias

from msgspec import Struct

from canary.language import ir
from canary.language.builder.conditions import Amount, Check, ConditionBuilder
from canary.language.dates import SECONDS_A_DAY, SPAN_MONTHS, SPAN_SECONDS, SpanUnit
from canary.language.source import Span
from canary.language.spelling import nfc
from canary.support.paths import JsonPath, split_path
from canary.wording import phrase

MAX_OPERANDS = 50
MAX_YEARS = 1000

Term: TypeAlias = ir.Expression | Amount
Key: TypeAlias = tuple[ir.Field, ir.Field | None]
"""The later step's field, and the earlier step's if it has another name."""


class ItemBounds(Struct, frozen=True):
    """How many items must meet a condition. With neither bound, every one must."""

    minimum: int | None = None
    maximum: int | None = None


class ExpressionBuilder(ConditionBuilder):
    def whole(self, amount: Amount) -> int:
        if amount.value < 0 or amount.value != int(amount.value):
            self.refuse(phrase("sentence.not_a_count", number=self.source.text_of(amount.at)), amount.at)
        return int(amount.value)

    def keys(self, *keys: Key) -> ir.Same:
        later = tuple(key for key, _ in keys)
        # The earlier call has no current item, so an item's key is looked up in its arguments.
        earlier = tuple(other or key for key, other in keys)
        earlier = tuple(ir.Field("args", key.path, key.place) if key.root == "item" else key for key in earlier)
        if earlier == later:
            return self.same(*later)
        if ir.Field("args") in (*later, *earlier):
            self.refuse(phrase("sentence.arguments_and_more"))
        return ir.Same(later, earlier)

    def named(self, text: str, at: Span, part: JsonPath = ()) -> ir.Named:
        name, *path = split_path(nfc(text), place := self.source.place_of(at))
        return ir.Named(str(name), (*path, *part), place)

    def function(self, name: str, operand: ir.Expression) -> ir.Computed:
        return ir.Computed(name, (operand,))

    def percent(self, share: Decimal, whole: Term) -> ir.Computed:
        return ir.Computed("percent", (share, self._operand(whole)))

    def chain(self, first: Term, *rest: str | Term) -> ir.Operand:
        """`rest` is an operator, an operand, and so on. `times` binds first."""
        if len(rest) >= 2 * MAX_OPERANDS:
            self.refuse(phrase("sentence.too_deep"))
        terms, signs = [self._operand(first)], []
        for operator, term in zip(rest[::2], rest[1::2], strict=True):
            if operator == "times":
                terms[-1] = ir.Computed("times", (terms[-1], self._operand(term)))
            else:
                signs.append(str(operator))
                terms.append(self._operand(term))
        total = terms[0]
        for sign, operand in zip(signs, terms[1:], strict=True):
            total = ir.Computed(sign, (total, operand))
        return total

    def _operand(self, term: str | Term) -> ir.Operand:
        if isinstance(term, Amount) and term.unit:
            self.refuse(phrase("sentence.time_in_arithmetic"), term.unit.at)
        return term.value if isinstance(term, Amount) else term

    def call_count(self, tools: ir.Tools, *limits: ir.Same | ir.Window) -> ir.CallCount:
        sames = [limit for limit in limits if isinstance(limit, ir.Same)]
        windows = [limit for limit in limits if isinstance(limit, ir.Window)]
        if len(sames) > 1 or len(windows) > 1:
            self.refuse(phrase("sentence.limited_twice"))
        if ir.Window("row") in windows:
            self.refuse(phrase("sentence.misplaced_per"))
        return ir.CallCount(tools, next(iter(windows), None), next(iter(sames), None))

    def from_now(self, amount: Amount, unit: SpanUnit, *, ago: bool) -> ir.Now:
        if amount.value < 0:
            self.refuse(phrase("sentence.negative_time"), amount.at)
        sign = -1 if ago else 1
        if unit in SPAN_MONTHS:
            node = ir.Now(months=sign * self.whole(amount) * SPAN_MONTHS[unit])
        else:
            seconds = amount.value * SPAN_SECONDS[unit]
            node = ir.Now(
                sign * seconds, in_hours=bool(seconds) and unit not in ("day", "week") and not seconds % SECONDS_A_DAY
            )
        if abs(node.months) > 12 * MAX_YEARS or abs(node.seconds) > 366 * SPAN_SECONDS["day"] * MAX_YEARS:
            self.refuse(phrase("sentence.too_far", limit=MAX_YEARS), amount.at)
        return node

    def items(self, source: ir.Expression, share: ItemBounds, condition: ir.Condition) -> ir.Items:
        """In `condition`, an item's fields have the root `item`."""
        if any(ir.find(condition, ir.Judged)):
            self.refuse(phrase("sentence.judged_item"))
        if share == ItemBounds():
            return ir.Items(source, ir.Not(condition), maximum=0)
        if not share.minimum and share.maximum is None:
            self.refuse(phrase("sentence.at_least_no_items"))
        return ir.Items(source, condition, share.minimum or 0, share.maximum)

    def items_test(
        self,
        source: ir.Expression,
        share: ItemBounds,
        check: Check,
        *,
        of_length: bool = False,
        ignore_case: bool = False,
    ) -> ir.Condition:
        """A test of each item itself, as in `no item of tags is "sale"`."""
        is_plain = share in (ItemBounds(), ItemBounds(1))
        subject: ir.Expression = source if is_plain else ir.Field("item")
        subject = self.function("length", subject) if of_length else subject
        if is_plain:
            return self.test(subject, check, "any" if share.minimum else "every", ignore_case=ignore_case)
        return self.items(source, share, self.test(subject, check, ignore_case=ignore_case))
