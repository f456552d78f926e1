"""Where a step stands in a window, and totals over a window that slides."""

from bisect import insort
from collections.abc import Callable, Hashable
from fractions import Fraction
from operator import itemgetter
from typing import TypeAlias

from canary.engine.trace_run import State, TraceRun
from canary.language import ir
from canary.language.verdicts import Undecided
from canary.traces.clock import seconds
from canary.traces.step import Step
from canary.wording import phrase

MICROSECONDS = 1_000_000
KEPT_BEHIND = 1000
"""Entries that have left the window are kept for a while, since timestamps may be a little out of order."""

Units: TypeAlias = int | Fraction

_NO_TIMESTAMP = Undecided(phrase("violation.undecided.no_timestamp"))
OUT_OF_ORDER = Undecided(phrase("violation.undecided.out_of_order"))

COUNTED_MOMENTS: dict[str | None, Callable[[Step, TraceRun], int]] = {
    "turn": lambda step, run: run.turn,
    "steps": lambda step, run: step.index,
    "row": lambda step, run: 0,
    None: lambda step, run: 0,
}
"""By the window's unit, for all but time."""


def moment(unit: str | None, step: Step, run: TraceRun) -> int | Undecided:
    """On the window's scale: two steps are within it if they are at most `reach_of` it apart."""
    if unit != "seconds":
        return COUNTED_MOMENTS[unit](step, run)
    time = seconds(step.timestamp)
    return _NO_TIMESTAMP if time is None else round(time * MICROSECONDS)


def reach_of(window: ir.Window | None) -> int:
    if window is None or window.unit in ("turn", "row"):
        return 0
    return int(window.size * MICROSECONDS if window.unit == "seconds" else window.size)


class Totals(State):
    """By key. With no window, it keeps nothing else."""

    by_key: dict[Hashable, Units] = {}
    entries: list[tuple[int, Hashable, Units]] = []
    """In the order of their moments. Those from `start` on are in the totals."""
    start: int = 0
    forgotten: int | None = None
    """The moment of the newest entry that was dropped."""

    def slide(self, window: ir.Window | None, step: Step, run: TraceRun) -> int | Undecided | None:
        """Moves the window to the step, and gives the step's moment. None if there is no window."""
        if window is None:
            return None
        if isinstance(now := moment(window.unit, step, run), Undecided):
            return now
        edge, entries = now - reach_of(window), self.entries
        if entries and entries[-1][0] > now + reach_of(window):
            return OUT_OF_ORDER
        while self.start < len(entries) and entries[self.start][0] < edge:
            self._change(entries[self.start][1], -entries[self.start][2])
            self.start += 1
        while self.start and entries[self.start - 1][0] >= edge:
            self.start -= 1
            self._change(*entries[self.start][1:])
        if (dropped := self.start - KEPT_BEHIND) > KEPT_BEHIND:
            self.forgotten, self.start = entries[dropped - 1][0], KEPT_BEHIND
            del entries[:dropped]
        return now if self.forgotten is None or self.forgotten < edge else OUT_OF_ORDER

    def add(self, now: int | None, key: Hashable, units: Units) -> None:
        """`now` is what `slide` has just given."""
        if now is not None:
            insort(self.entries, (now, key, units), key=itemgetter(0))
        self._change(key, units)

    def _change(self, key: Hashable, units: Units) -> None:
        if total := self.by_key.pop(key, 0) + units:
            self.by_key[key] = total
