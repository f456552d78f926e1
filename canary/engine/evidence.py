"""The parts that the monitors' messages share."""

import sys
from decimal import Decimal
from itertools import takewhile
from operator import eq
from typing import assert_never

from canary.engine.fields import step_reader
from canary.language import ir
from canary.language.values import Logged, with_unit
from canary.support.redaction import excerpt
from canary.traces.step import Step
from canary.wording import Phrase, phrase

CHARACTERS_BEFORE = 60


def deed(step: Step) -> Phrase:
    if step.tool:
        return phrase("violation.deed.call", tool=step.tool)
    return phrase(f"violation.deed.message.{step.role}", text=Logged(step.content))


def said_personal_data(message: ir.Message, step: Step) -> Phrase | None:
    """Its kind and the words around it, since the data itself is masked and may stand far into a long reply."""
    for sought in ir.find(message, ir.Personal):
        from canary.support.personal_data import first_personal

        if found := first_personal(sought.kind, step.content):
            kind, start = found
            # Only what was masked as a whole is shown: a part could lack what gives a secret away.
            whole, before = excerpt(step.content, sys.maxsize), excerpt(step.content[:start], sys.maxsize)
            shared = sum(takewhile(bool, map(eq, whole, before)))
            cut = max(shared - CHARACTERS_BEFORE, 0)
            text = Logged("…" * bool(cut) + whole[cut:])
            return phrase("violation.said_personal", kind=ir.Personal(kind), text=text)
    return None


def noun(pattern: ir.StepPattern) -> Phrase:
    """For what a pattern matches, to follow `no` or `the last`."""
    match pattern:
        case ir.Message(agrees=True):
            return phrase("violation.noun.agreement")
        case ir.Message(role, (), where):
            return phrase(f"violation.noun.any_message.{role}", where=where)
        case ir.Message(role, _, where):
            return phrase(f"violation.noun.message.{role}", texts=pattern.quoted_texts, where=where)
        case ir.Call(tools, outcome, where):
            named = phrase("violation.noun.any_tool") if tools == ir.ANY_TOOL else tools
            return phrase(f"violation.noun.call.{outcome}", tools=named, where=where)
    assert_never(pattern)


def key_names(same: ir.Same | None) -> list[ir.Field] | list[Phrase]:
    return list(same.keys) if same and same.keys else [phrase("violation.key.arguments")]


def key_values(same: ir.Same | None, step: Step, *, as_earlier: bool = False) -> list[Phrase] | None:
    """Such as `order_id "W17"`. `as_earlier` gives each value the name that it has in the earlier step."""
    if same is None:
        return None
    pairs = [
        phrase("violation.key.field", field=name, value=Logged(step_reader(key)(step), key))
        for key, name in zip(same.keys, (same.of_earlier if as_earlier else same).keys, strict=True)
    ]
    return pairs or [phrase("violation.key.all", value=Logged(step.args or {}))]


def plain_key(key: object) -> object:
    """A canonical key as the JSON that it came from."""
    if isinstance(key, frozenset):
        return {name: plain_key(item) for name, item in sorted(key, key=lambda member: member[0])}
    if isinstance(key, tuple):
        return list(map(plain_key, key))
    return key.value if isinstance(key, ir.Truth) else key


def distance(window: ir.Window, gap: int) -> Phrase | str:
    """Between two moments."""
    if window.unit == "seconds":
        return with_unit("duration", Decimal(gap) / 1000)
    return counted(gap, "turn" if window.unit == "turn" else "step")


def counted(number: int, unit: str) -> Phrase:
    return phrase(f"common.unit.{unit}", count=f"{number:,}")
