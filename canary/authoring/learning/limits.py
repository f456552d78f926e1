"""Proposing the list of tools, limits on repeats, and budgets."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, Context, Decimal
from math import inf

from canary.authoring.learning.habits import Habits
from canary.authoring.learning.proposal import Proposal
from canary.language import ir
from canary.language.values import with_unit
from canary.wording import say

HEADROOM = 2
SPARE_CALLS = 2
"""The least headroom on a count of calls: doubling a peak of 1 leaves too little room for retries."""

_TOTALS: tuple[ir.Measure, ...] = ("tool calls", "failed calls", "cost", "tokens", "duration")


def propose_tools(habits: Habits) -> Iterator[Proposal]:
    if not habits.has_more_tools:
        others = ir.Tools(ir.Tools.named(*sorted(habits.tools)).names, inverted=True)
        note = "" if habits.tools else "no tool was called"
        yield Proposal("tools", ir.Rule(ir.Never(ir.Call(others)), "warning"), note)


def propose_limits(habits: Habits) -> Iterator[Proposal]:
    peaks = {measure: peak for measure, peak in habits.peaks.items() if peak < inf}
    for measure, same in (("calls of one tool", None), ("identical calls", ir.Same())):
        if peak := peaks.get(measure):
            count = ir.Count(ir.Call(ir.ANY_TOOL), maximum=int(_limit(measure, peak)), per_tool=True, same=same)
            yield Proposal("repeats", ir.Rule(count), _seen(measure, peak))
    for total in _TOTALS:
        if peak := peaks.get(total):
            yield Proposal("budgets", ir.Rule(ir.Budget(total, _limit(total, peak))), _seen(total, peak))
        if peak := peaks.get(f"{total} per turn"):
            yield Proposal("budgets", ir.Rule(ir.Budget(total, _limit(total, peak), True)), _seen(total, peak))


def _limit(measure: str, peak: float) -> Decimal:
    spare = SPARE_CALLS if "calls" in measure else 0
    return Context(prec=2, rounding=ROUND_CEILING).plus(max(_tidy(peak) * HEADROOM, _tidy(peak) + spare))


def _seen(measure: str, peak: float) -> str:
    shown = Context(prec=3).plus(_tidy(peak)) if measure in ("cost", "duration") else _tidy(peak)
    return f"the most seen was {say(with_unit(measure, shown))}"


def _tidy(peak: float) -> Decimal:
    """Rounds away floating-point error."""
    return Context(prec=12).create_decimal(str(peak))
