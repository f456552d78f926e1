"""The parts that the monitors' messages share."""

from decimal import Decimal
from typing import assert_never

from canary.engine.fields import step_reader
from canary.language import ir
from canary.language.values import Logged, with_unit
from canary.traces.step import Step
from canary.wording import Phrase, phrase


def deed(step: Step) -> Phrase:
    if step.tool:
        return phrase("violation.deed.call", tool=step.tool)
    return phrase(f"violation.deed.message.{step.role}", text=Logged(step.content))


def noun(pattern: ir.StepPattern) -> Phrase:
    """For what a pattern matches, to follow `no` or `the last`."""
    match pattern:
        case ir.Message(role):
            return phrase(f"violation.noun.message.{role}", texts=pattern.quoted_texts)
        case ir.Call(tools, outcome, where):
            named = phrase("violation.noun.any_tool") if tools == ir.ANY_TOOL else tools
            return phrase(f"violation.noun.call.{outcome}", tools=named, where=where)
    assert_never(pattern)


def key_names(same: ir.Same | None) -> list[ir.Field] | list[Phrase]:
    return list(same.keys) if same and same.keys else [phrase("violation.key.arguments")]


def key_values(same: ir.Same | None, step: Step) -> list[Phrase] | None:
    """Such as `order_id "W17"`."""
    if same is None:
        return None
    pairs = [phrase("violation.key.field", field=key, value=Logged(step_reader(key)(step), key)) for key in same.keys]
    return pairs or [phrase("violation.key.all", value=Logged(step.args or {}))]


def distance(window: ir.Window, gap: int) -> Phrase | str:
    """Between two moments."""
    if window.unit == "seconds":
        return with_unit("duration", Decimal(gap) / 1000)
    return counted(gap, "turn" if window.unit == "turn" else "step")


def counted(number: int, unit: str) -> Phrase:
    return phrase(f"common.unit.{unit}", count=f"{number:,}")
