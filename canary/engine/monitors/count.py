"""`call x at most N times`, `at least`, `exactly`, and `must ACT`: a monitor for each kind of scope."""

import sys
from collections.abc import Hashable
from heapq import heappush, heappushpop
from typing import Self

from canary.engine.evidence import counted, key_values, noun
from canary.engine.monitors.base import Monitor, S
from canary.engine.trace_run import State, TraceRun
from canary.language import ir
from canary.language.values import rate_unit
from canary.support.paths import MISSING
from canary.traces.step import Step
from canary.wording import Phrase, phrase


class _Counting(Monitor[ir.Count, S]):
    def wire(self) -> None:
        self.maximum = sys.maxsize if self.body.maximum is None else self.body.maximum
        # One act settles `must ACT`.
        is_open = "not {state}.by_key" if self.body == ir.Count(self.body.act, minimum=1) else ""
        if not self.batch_handler:
            self.watch(self.body.act, self.count, self.body.same, only_if=is_open)

    def count(self, state: S, step: Step, key: Hashable, run: TraceRun) -> None:
        raise NotImplementedError

    def explain_excess(self, step: Step, count: int | None) -> Phrase:
        body, limit = self.body, self.maximum
        act = step.tool if body.per_tool or body.same == ir.Same() else noun(body.act)
        unit = body.window and ("turn" if self.unit == "turn" else rate_unit(body.window))
        having, scope = key_values(body.same, step), phrase(f"violation.scope.{unit}") if unit else body.window
        if count is None:
            return phrase("violation.too_often", limit=counted(limit, "call"), act=act, having=having, scope=scope)
        return phrase("violation.too_many", number=count, act=act, having=having, scope=scope, limit=limit)


class Counts(State):
    by_key: dict[Hashable, int] = {}


class CountMonitor(_Counting[Counts]):
    """Over the whole trace, or per turn."""

    state_type = Counts

    def wire(self) -> None:
        if self.body == ir.Count(ir.Call(ir.ANY_TOOL), maximum=self.body.maximum, per_tool=True):
            self.batch_handler = self._count_each_tool
        super().wire()
        if self.unit == "turn":
            self.watch("user", "{state}.by_key.clear()")

    def count(self, counts: Counts, step: Step, key: Hashable, run: TraceRun) -> None:
        if key is MISSING:
            return
        if self.body.per_tool:
            key = step.tool if key is None else (step.tool, key)
        run.exercised[self.number] = True
        count = counts.by_key[key] = counts.by_key.get(key, 0) + 1
        if count > self.maximum:
            self.report(step, run, self.explain_excess, step, count)

    def _count_each_tool(self, steps: list[Step], run: TraceRun) -> None:
        counts, maximum = self.state(run).by_key, self.maximum
        for step in steps:
            if (tool := step.tool) is not None:
                count = counts[tool] = counts.get(tool, 0) + 1
                if count > maximum:
                    self.report(step, run, self.explain_excess, step, count)
        run.exercised[self.number] |= bool(counts)

    def finish(self, run: TraceRun) -> None:
        if self.body.minimum:
            run.exercised[self.number] = True
            if (count := sum(self.state(run).by_key.values())) < self.body.minimum:
                self.report(None, run, self._explain_lack, count)

    def _explain_lack(self, count: int) -> Phrase:
        act = noun(self.body.act)
        if count:
            return phrase("violation.too_few", calls=counted(count, "call"), act=act, minimum=self.body.minimum)
        return phrase("violation.never_done", act=act, is_call=isinstance(self.body.act, ir.Call))


class Streak(State):
    key: Hashable = None
    length: int = 0
    last_step: int = 0


class StreakMonitor(_Counting[Streak]):
    """`in a row`"""

    state_type = Streak

    def count(self, streak: Streak, step: Step, key: Hashable, run: TraceRun) -> None:
        if key is MISSING:
            return
        if self.body.per_tool:
            key = step.tool, key
        run.exercised[self.number] = True
        goes_on = streak.key == key and streak.last_step == run.previous_action(step)
        streak.key, streak.length, streak.last_step = key, streak.length + 1 if goes_on else 1, step.index
        if streak.length > self.maximum:
            self.report(step, run, self.explain_excess, step, streak.length)


class Recent(State):
    by_key: dict[Hashable, list[int]] = {}
    """A heap of the N latest moments."""

    def copy(self) -> Self:
        return type(self)({key: moments.copy() for key, moments in self.by_key.items()})


class RateMonitor(_Counting[Recent]):
    """Within a time."""

    state_type = Recent

    def count(self, recent: Recent, step: Step, key: Hashable, run: TraceRun) -> None:
        if key is MISSING or (now := self.moment(step, run)) is None:
            return
        run.exercised[self.number] = True
        latest = recent.by_key.setdefault((step.tool, key) if self.body.per_tool else key, [])
        is_full = len(latest) >= self.maximum
        # The limit is exceeded if even the oldest of the N is within reach.
        if is_full and (not latest or now - latest[0] <= self.reach):
            self.report(step, run, self.explain_excess, step, None)
        (heappushpop if is_full else heappush)(latest, now)
