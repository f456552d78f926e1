"""The parts of a rule that must be found for it ever to break. A typo in one makes the rule pass silently."""

from collections.abc import Iterator
from typing import TypeAlias

from canary.language import ir
from canary.language.tests import spelt_out

Text: TypeAlias = str | ir.Regex


def triggers(body: ir.Node) -> list[ir.StepPattern]:
    """The steps that must all occur for the rule to apply."""
    match body:
        case ir.Never(step) | ir.Precedence(act=step) | ir.Response(event=step) | ir.Count(step, minimum=0):
            return [step]
        case ir.Distinct(call):
            return [call]
        case ir.Ban(act, event):
            return [act, event]
        case ir.Provenance(tools):
            return [ir.Call(tools)]
        case ir.Budget(ir.ArgumentSum(calls=calls)):
            return [calls]
    return []


def deciding_conditions(statement: ir.Rule | ir.Failure) -> Iterator[tuple[ir.Condition, bool]]:
    """Each condition and each part of it, with the verdict that it must have to help break the rule."""
    if isinstance(statement, ir.Failure):
        yield from _parts(statement.condition, True)
    elif isinstance(statement.body, ir.ReplyCheck):
        yield from _parts(statement.body.condition, False)
    else:
        for step in triggers(statement.body):
            if step.where:
                yield from _parts(step.where, True)


def _parts(condition: ir.Condition, verdict: bool) -> Iterator[tuple[ir.Condition, bool]]:
    condition = spelt_out(condition)
    yield condition, verdict
    if isinstance(condition, ir.Not):
        yield from _parts(condition.operand, not verdict)
    elif isinstance(condition, ir.And | ir.Or):
        for operand in condition.operands:
            yield from _parts(operand, verdict)


def triggering_texts(statement: ir.Rule | ir.Failure) -> Iterator[tuple[Text, ir.Test | None]]:
    """The texts that must be found for the rule to be broken, each with its test, or None in a message."""
    for step in triggers(statement.body) if isinstance(statement, ir.Rule) else ():
        if isinstance(step, ir.Message):
            yield from ((text, None) for text in step.texts if isinstance(text, Text))
    for test, verdict in deciding_conditions(statement):
        if verdict and isinstance(test, ir.Test):
            yield from ((text, test) for text in texts_of(test))


def texts_of(test: ir.Test) -> list[Text]:
    return [text for text in (test.value if isinstance(test.value, tuple) else (test.value,)) if isinstance(text, Text)]
