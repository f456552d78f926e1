"""A trace laid out in full: its violations, and its steps with those marked."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec import structs

from canary.reports.explanation import ItemExplanation, explain, violation_status
from canary.reports.html import Timeline
from canary.reports.items import Item, ItemStatus
from canary.reports.steps import show_steps
from canary.reports.text import AMPLE, one_line, visible
from canary.results.common import Violation
from canary.traces.step import Step
from canary.traces.views import view
from canary.wording import LANGUAGES, from_data, hint_of, say


class ShownTrace(NamedTuple):
    item: Item
    explanation: ItemExplanation
    timeline: Timeline


def reworded(found: Violation) -> Violation:
    """In the reader's language. One from another version, whose code or values are not ours, stays as it is."""
    with suppress(KeyError, TypeError, ValueError, AttributeError):
        said = from_data({"code": found.code, "values": found.values})
        # The message may have been masked where its values, each alone, gave nothing away.
        if found.message in (say(said, language) for language in LANGUAGES):
            return structs.replace(found, message=say(said), hint=hint_of(said))
    return found


def show_trace(item: Item, steps: Sequence[Step] = ()) -> ShownTrace:
    """With its whole `steps`, a marked one is not cut at all. Without them, the result's timeline is shown."""
    assert item.trace
    notes: dict[int | None, list[tuple[ItemStatus, str]]] = {}
    for found in item.trace.violations:
        notes.setdefault(found.step, []).append((violation_status(found), one_line(found.rule)))
    # Stored steps are as they were read, without what the policy's `define failure` found.
    failed = {each.step for each in item.trace.timeline if each.failed}
    views = [
        view(
            structs.replace(step, index=number, failed=step.failed or number in failed),
            sys.maxsize if number in notes else AMPLE.step_characters,
        )
        for number, step in enumerate(steps, 1)
    ]
    shown = show_steps(views or item.trace.timeline, notes, AMPLE)
    for step in shown if views else ():
        if step.marked:
            whole = views[step.number - 1]
            step.text, step.result = visible(whole.text), visible(whole.result) if whole.result else step.result
    left_out = item.trace.steps - (shown[-1].number if shown else 0)
    return ShownTrace(item, explain(item, AMPLE), Timeline(shown, notes, left_out))
