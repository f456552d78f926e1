"""A trace laid out in full: its violations, and its steps with those marked."""

from typing import NamedTuple

from canary.reports.explanation import ItemExplanation, explain, violation_status
from canary.reports.html import Timeline
from canary.reports.items import Item, ItemStatus
from canary.reports.steps import show_steps
from canary.reports.text import AMPLE, one_line


class ShownTrace(NamedTuple):
    item: Item
    explanation: ItemExplanation
    timeline: Timeline


def show_trace(item: Item) -> ShownTrace:
    assert item.trace
    notes: dict[int | None, list[tuple[ItemStatus, str]]] = {}
    for found in item.trace.violations:
        notes.setdefault(found.step, []).append((violation_status(found), one_line(found.rule)))
    steps = show_steps(item.trace.timeline[: AMPLE.steps], notes, AMPLE)
    return ShownTrace(item, explain(item, AMPLE), Timeline(steps, notes, item.trace.steps - len(steps)))
