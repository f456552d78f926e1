"""`total Q is at most V`"""

from collections.abc import Hashable
from contextlib import suppress
from decimal import Context, Decimal
from fractions import Fraction
from math import floor, fsum
from typing import Any, assert_never

from canary.engine.evidence import key_values
from canary.engine.fields import key_reader, step_reader
from canary.engine.monitors.base import Monitor, S
from canary.engine.trace_run import State, TraceRun
from canary.engine.windows import Totals, Units
from canary.language import ir
from canary.language.functions import unfit
from canary.language.values import Logged, Number, as_number, masked, with_unit
from canary.language.verdicts import Undecided
from canary.support.paths import MISSING
from canary.traces.step import Step
from canary.wording import Phrase, phrase

SCALE = 10**9
_KNOWN_AFTERWARDS = ("cost", "duration", "tokens", "input tokens", "output tokens", "failed calls")


def exact_units(value: Number) -> Units:
    """A number in billionths, as it was written: 0.1 + 0.2 is then 0.3. Nearly always an int, which is fast."""
    if type(value) is float and -1e6 < value < 1e6 and (units := floor(value * 1e9 + 0.5)) / 1e9 == value:
        return units
    if type(value) is int:
        return value * SCALE
    exact = Fraction(Decimal(str(value))) * SCALE
    return exact.numerator if exact.denominator == 1 else exact


def _cost_units(dollars: float) -> Units:
    """Twelve decimals hold any price. Past them is the noise of floats, as in 0.30000000000000004."""
    return exact_units(round(dollars, 12))


def _as_decimal(units: Units) -> Decimal:
    return Context(prec=80).divide(Decimal(units.numerator), Decimal(units.denominator * SCALE))


class _Adding(Monitor[ir.Budget, S]):
    """Says what each step adds. A subclass keeps the totals."""

    def wire(self) -> None:
        same = self.body.same
        match quantity := self.body.quantity:
            case ir.ArgumentSum(key, calls):
                self._key, self._read = key, step_reader(key)
                self.watch(calls, self._argument, same)
            case "steps" | "cost" if self.batch_handler:
                pass
            case "steps":
                self.watch("every step", self._one)
            case "tool calls":
                self.watch(ir.ANY_TOOL, self._one, same)
            case "failed calls":
                self.watch(ir.Call(ir.ANY_TOOL, "failed"), self._one, same)
            case "cost":
                self.watch("every step", self._cost)
            case "duration":
                self.watch("every step", self._duration)
            case "tokens" | "input tokens" | "output tokens":
                self.watch("every step", self._tokens)
            case _:
                assert_never(quantity)

    def add(self, total: S, units: Units, step: Step, key: Hashable, run: TraceRun) -> None:
        raise NotImplementedError

    def _one(self, total: S, step: Step, key: Hashable, run: TraceRun) -> None:
        self.add(total, SCALE, step, key, run)

    def _cost(self, total: S, step: Step, key: Hashable, run: TraceRun) -> None:
        if step.cost_usd is not None:
            self.add(total, _cost_units(step.cost_usd), step, key, run)
        elif step.model and step.input_tokens:
            self.wiring.coverage.unpriced_models.add(step.model)

    def _duration(self, total: S, step: Step, key: Hashable, run: TraceRun) -> None:
        if step.duration_ms is not None:
            self.add(total, exact_units(step.duration_ms), step, key, run)

    def _tokens(self, total: S, step: Step, key: Hashable, run: TraceRun) -> None:
        if step.input_tokens or step.output_tokens:
            read = (step.input_tokens or 0) * (self.body.quantity != "output tokens")
            written = (step.output_tokens or 0) * (self.body.quantity != "input tokens")
            self.add(total, (read + written) * SCALE, step, key, run)

    def _argument(self, total: S, step: Step, key: Hashable, run: TraceRun) -> None:
        if key is MISSING:
            return
        value = self._read(step)
        units: Units = 0
        # A list is added up only where the rule asks for its items, with `[*]`.
        for item in value if None in self._key.path and type(value) is list else (value,):
            if (number := as_number(item)) is not None:
                units += exact_units(number)
            elif type(item) is Undecided:
                self.cannot_check(step, run, item)
            elif item is not None and item is not MISSING:
                why = phrase("violation.undecided.cannot_add", value=Logged(item, self._key))
                self.cannot_check(step, run, Undecided(why))
        self.add(total, units, step, key, run)

    def _explain(self, code: str, units: Units, step: Step, limit: Units) -> Phrase:
        quantity = self.body.quantity
        return phrase(
            code,
            quantity=phrase(f"violation.quantity.{quantity}") if isinstance(quantity, str) else quantity,
            scope=phrase("violation.scope.turn") if self.body.per_turn else self.window,
            having=key_values(self.body.same, step),
            total=masked(with_unit(quantity, _as_decimal(units)), None if isinstance(quantity, str) else quantity.key),
            limit=masked(with_unit(quantity, _as_decimal(limit)), self.body.limit),
        )


class Total(State):
    units: Units = 0


class BudgetMonitor(_Adding[Total]):
    """One total, over the whole trace or per turn."""

    state_type = Total

    def wire(self) -> None:
        assert isinstance(self.body.limit, Decimal)
        self._limit = exact_units(self.body.limit)
        if self.body.per_turn:
            self.watch("user", "{state}.units = 0")
        elif self.body.quantity in ("steps", "cost"):
            self.batch_handler = self._steps_of_batch if self.body.quantity == "steps" else self._cost_of_batch
        super().wire()

    def _steps_of_batch(self, steps: list[Step], run: TraceRun) -> None:
        total = self.state(run)
        if steps and total.units + len(steps) * SCALE <= self._limit:
            self.add(total, len(steps) * SCALE, steps[-1], None, run)
        else:
            for step in steps:
                self._one(total, step, None, run)

    def _cost_of_batch(self, steps: list[Step], run: TraceRun) -> None:
        """Adds the batch up at once, unless it crosses the limit or holds a call that has no price."""
        total = self.state(run)
        costs: list[Any] = [step.cost_usd for step in steps if step.cost_usd or step.model]
        with suppress(TypeError, OverflowError):
            if 0 < (cost := fsum(costs)) < 1000 and total.units + (units := _cost_units(cost)) <= self._limit:
                self.add(total, units, steps[-1], None, run)
                return
        for step in steps:
            self._cost(total, step, None, run)

    def add(self, total: Total, units: Units, step: Step, key: Hashable, run: TraceRun) -> None:
        run.exercised[self.number] = True
        before, total.units = total.units, total.units + units
        if before <= self._limit < total.units:
            self.report(step, run, self._explain, "violation.over_budget", total.units, step, self._limit)

    def foresee(self, step: Step, before: TraceRun, after: TraceRun) -> None:
        """A trace gets one violation for each crossing of the limit, but no further step may add to the excess."""
        if (spent := self.state(before).units) <= self._limit:
            return
        if (total := self.state(after).units) > spent:
            self.report(step, after, self._explain, "violation.over_budget", total, step, self._limit)
        # What a call will cost is unknown until it has run, so it is refused once there is nothing left.
        if step.tool and self.body.quantity in _KNOWN_AFTERWARDS:
            self.report(step, after, self._explain, "violation.budget_spent", spent, step, self._limit)


class SlidingBudgetMonitor(_Adding[Totals]):
    """Totals by key, over a window, or under a limit that varies. Each step that adds to an excess breaks the rule."""

    state_type = Totals

    def wire(self) -> None:
        self._scope = ir.Window("turn") if self.body.per_turn else self.window
        self._read_limit = self.conditions.evaluator(self.body.limit)
        super().wire()

    def add(self, total: Totals, units: Units, step: Step, key: Hashable, run: TraceRun) -> None:
        if key is MISSING or not units:
            return
        run.exercised[self.number] = True
        if isinstance(now := total.slide(self._scope, step, run), Undecided):
            self.cannot_check(step, run, now)
            return
        total.add(now, key, units)
        if (
            units > 0
            and (limit := self._limit(step, run)) is not None
            and (reached := total.by_key.get(key, 0)) > limit
        ):
            self.report(step, run, self._explain, "violation.over_budget", reached, step, limit)

    def _limit(self, step: Step, run: TraceRun) -> Units | None:
        """None, with a violation, if it is not known."""
        if (number := as_number(value := self._read_limit((step, run)))) is not None:
            return exact_units(number)
        self.cannot_check(
            step, run, value if isinstance(value, Undecided) else unfit("not_a_number", self.body.limit, value)
        )
        return None

    def foresee(self, step: Step, before: TraceRun, after: TraceRun) -> None:
        if step.tool and self.body.quantity in _KNOWN_AFTERWARDS:
            totals, key_of = self.state(after), key_reader(self.body.same)
            totals.slide(self._scope, step, after)
            spent, limit = totals.by_key.get(key_of and key_of(step), 0), self._limit(step, after)
            if limit is not None and spent > limit:
                self.report(step, after, self._explain, "violation.budget_spent", spent, step, limit)
