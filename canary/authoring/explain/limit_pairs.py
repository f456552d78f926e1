"""Pairs of traces for a count or a total: one that reaches the limit, and one that just exceeds it."""

from collections.abc import Callable, Iterator
from decimal import ROUND_DOWN, Decimal

from msgspec.structs import replace

from canary.authoring.explain.drafts import Draft, NoExampleError, TooLongError
from canary.authoring.explain.lines import LONGEST_RUN
from canary.authoring.explain.order_pairs import Candidate, Pair, just_after, repeated
from canary.authoring.explain.step_maker import StepMaker
from canary.authoring.explain.value_search import plain_number, smallest_step
from canary.language import ir
from canary.language.values import as_number

MAX_VALUES = 20

_LOGGED_AS = {
    "cost": "cost_usd",
    "duration": "duration_ms",
    "tokens": "output_tokens",
    "input tokens": "input_tokens",
    "output tokens": "output_tokens",
}


def count(body: ir.Count, maker: StepMaker) -> Iterator[Candidate]:
    if body.maximum is None:
        return _at_least(body, maker)
    return _AtMost(body, body.maximum, maker).candidates()


def _at_least(body: ir.Count, maker: StepMaker) -> Iterator[Candidate]:
    def near_miss() -> Pair:
        hit, miss = maker.near_miss(body.act, step)
        return repeated(hit, body.minimum), [*repeated(hit, body.minimum - 1), miss]

    yield lambda: ([], [maker.unrelated_step()])
    step = maker.step(body.act)
    yield near_miss
    yield lambda: (repeated(step, body.minimum), repeated(step, body.minimum - 1) or [maker.unrelated_step()])


class _AtMost:
    def __init__(self, body: ir.Count, maximum: int, maker: StepMaker) -> None:
        self._body, self._maker = body, maker
        self._unit = body.window and body.window.unit
        self._step = self._extra = maker.keyed(body.act, body.same)
        self._full = repeated(self._step, maximum)
        self._names = maker.names(body.act.tools) if isinstance(body.act, ir.Call) else []
        self._names = [name for name in self._names if name != self._step.text]
        # A second tool shows that the two count together.
        listed = isinstance(body.act, ir.Call) and len(body.act.tools.names) > 1
        if listed and self._names and not body.per_tool and body.same != ir.Same():
            self._extra = replace(self._step, text=self._names[0])

    def candidates(self) -> Iterator[Candidate]:
        body, maker, extra = self._body, self._maker, self._extra
        if body.window and self._unit == "seconds":
            yield self._too_soon
        if self._unit == "row":
            yield lambda: self._ending(maker.unrelated_step(), extra)
        if self._unit in ("row", "turn") and not body.same:
            yield lambda: self._ending(maker.other_message("user"), extra)
        yield lambda: self._ending(maker.with_another_key(body.act, extra, body.same))
        if body.per_tool and self._names:
            yield lambda: self._ending(maker.step(body.act, extra.values, self._names[0]))
        yield lambda: self._ending(maker.near_miss(body.act, extra)[1])
        yield lambda: self._ending() if self._full else self._ending(maker.unrelated_step())

    def _ending(self, *steps: Draft) -> Pair:
        passing, failing = [*self._full, *steps], [*self._full, self._extra]
        if self._unit == "seconds":
            return [step.at(0) for step in passing], [step.at(0) for step in failing]
        return passing, failing

    def _too_soon(self) -> Pair:
        window = self._body.window
        assert window is not None
        count = len(self._full)
        full = repeated(self._step.at(0), count)
        if count <= LONGEST_RUN:
            full = [self._step.at(window.size // (count + 1) * place) for place in range(count)]
        return [*full, self._extra.at(just_after(window))], [*full, self._extra.at(window.size)]


def distinct(body: ir.Distinct, maker: StepMaker) -> Iterator[Candidate]:
    def with_value(number: int) -> Draft:
        return maker.step(body.act, {body.key: [f"A{number}"] if None in body.key.path else f"A{number}"})

    if body.maximum > MAX_VALUES:
        raise TooLongError
    full = [with_value(number) for number in range(1, body.maximum + 1)]
    yield lambda: ([*full, full[0] if full else maker.unrelated_step()], [*full, with_value(body.maximum + 1)])


def budget(body: ir.Budget, maker: StepMaker) -> Iterator[Candidate]:
    quantity, most = body.quantity, body.limit
    if not isinstance(most, Decimal):
        return
    if isinstance(quantity, ir.ArgumentSum):
        yield from _argument_sum(body, quantity, most, maker)
    elif quantity in _LOGGED_AS:
        logged, reply = ir.Field("step", (_LOGGED_AS[quantity],)), maker.other_message("assistant")
        limit = most.to_integral_value(ROUND_DOWN) if "tokens" in quantity else most
        yield lambda: _shared_out(body, limit, maker, lambda share: reply.having(logged, plain_number(share)))
    else:
        call = maker.step(ir.Call(ir.ANY_TOOL, "failed" if quantity == "failed calls" else "attempted"))
        opening = [maker.other_message("user")] if quantity == "steps" and most >= 1 else []
        full = [*opening, *repeated(call, int(most) - len(opening))]
        if body.per_turn:
            yield lambda: ([*full, maker.other_message("user"), call], [*full, call])
        if quantity == "failed calls":
            yield lambda: ([*full, replace(call, failed=False)], [*full, call])
        yield lambda: (full or [maker.other_message("assistant")], [*full, call])


def _shared_out(body: ir.Budget, limit: Decimal, maker: StepMaker, spending: Callable[[Decimal], Draft]) -> Pair:
    """Splits the amount over two steps that are each within the limit, so that only their sum exceeds it."""
    unit = smallest_step(limit)
    half = limit / unit // 2 * unit
    first = [spending(half)] if half else []
    over = spending(limit - half + unit)
    if body.same and body.same.keys and half > unit:
        for key in body.same.keys:
            *first, over = (step.having(key, maker.sample(step.text, key)) for step in (*first, over))
        return [*first, over.having(key, maker.sample(over.text, key, 1))], [*first, over]
    if body.window and body.window.unit == "seconds" and half > unit:
        return [*first, over.at(just_after(body.window))], [*first, over.at(body.window.size)]
    if body.per_turn and half > unit:
        return [*first, maker.other_message("user"), over], [*first, over]
    return [*first, spending(limit - half)], [*first, over]


def _argument_sum(body: ir.Budget, total: ir.ArgumentSum, most: Decimal, maker: StepMaker) -> Iterator[Candidate]:
    def spending(share: Decimal) -> Draft:
        value = plain_number(share)
        return maker.step(total.calls, {total.key: [value] if None in total.key.path else value})

    def equal_shares() -> Pair:
        """A fallback for when the rule's condition fixes the amount of each call."""
        call = spending(most)
        share = as_number(call.values[total.key])
        if share is None or share <= 0:
            raise NoExampleError
        full = repeated(call, most // Decimal(str(share)))
        return full, [*full, call]

    yield lambda: _shared_out(body, most, maker, spending)
    yield equal_shares
