"""The steps of a conversation or trace, chosen and cut for showing."""

from collections.abc import Collection

from msgspec import Struct

from canary.reports.text import SizeLimits, one_line, visible
from canary.results.common import StepView


class ShownStep(Struct):
    number: int
    actor: str
    """`user`, `assistant`, `call` or `event`."""
    tool: str
    text: str
    result: str | None
    failed: bool
    marked: bool
    skipped_before: int
    """The number of steps left out just before this one."""


def show_steps(steps: list[StepView], offending: Collection[int | None], room: SizeLimits) -> list[ShownStep]:
    """If there are too many steps, keeps the first, and those nearest to an offending step or to the end."""
    if len(steps) > room.steps:
        anchors = [steps[-1].step, *sorted(number for number in offending if number)[: room.problems]]
        nearest = sorted(steps[1:], key=lambda step: min(abs(step.step - anchor) for anchor in anchors))
        steps = [steps[0], *sorted(nearest[: room.steps - 1], key=lambda step: step.step)]
    shown: list[ShownStep] = []
    for step in steps:
        marked = step.step in offending
        shown.append(
            ShownStep(
                number=step.step,
                actor={"tool_call": "call", "other": "event"}.get(step.kind, step.kind),
                tool=one_line(step.tool or ""),
                text=_cut(step.text, room.characters if marked else room.step_characters),
                result=None if step.result is None else _cut(step.result or "(empty)", room.step_characters // 2),
                failed=step.failed,
                marked=marked,
                skipped_before=max(step.step - shown[-1].number - 1, 0) if shown else 0,
            )
        )
    return shown


def _cut(text: str, limit: int) -> str:
    return visible(text if len(text) <= limit else text[: limit - 1] + "…")
