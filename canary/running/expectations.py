"""What a case's assertions show that it expects of a reply, where that is otherwise a fault."""

import re
from collections.abc import Iterator, Sequence

from canary.engine.observed import Observed
from canary.engine.reply_conditions import verdict_on
from canary.language import ir
from canary.providers.ending import Ending, ending_for

_ORDINARY_ENDINGS = (Ending(reason="stop"), Ending(reason="end_turn"), Ending(reason="any other"))


def reads_ending(rules: Sequence[ir.Rule]) -> bool:
    return any(_is_about_ending(test) for condition in _conditions(rules) for test, _ in _tests(condition))


def expects_ending(rules: Sequence[ir.Rule], ending: Ending) -> bool:
    """Whether a test singles it out. `finish reason is not "length"` does not excuse every other way to break off."""
    tests = (each for condition in _conditions(rules) for each in _tests(condition) if _is_about_ending(each[0]))
    if ending_for(ending.reason).is_whole:  # The server said `stop`, so its word cannot show that this is expected.
        tests = (each for each in tests if not _reads(each[0], "finish reason"))
    return any(
        _holds(test, ending) is wanted and any(_holds(test, other) is not wanted for other in _ORDINARY_ENDINGS)
        for test, wanted in tests
    )


def expects_content(rules: Sequence[ir.Rule]) -> bool:
    return any(map(_asks_for_content, _conditions(rules)))


def mentions(rules: Sequence[ir.Rule], markup: str) -> bool:
    """Whether a test looks for such markup, which must then stay in the reply to be found."""
    values = (test.value for test in ir.find(tuple(rules), ir.Test))
    return any(re.search(markup, value.source if isinstance(value, ir.Regex) else str(value)) for value in values)


def _conditions(rules: Sequence[ir.Rule]) -> Iterator[ir.Condition]:
    return (rule.body.condition for rule in rules if rule.severity == "error" and isinstance(rule.body, ir.ReplyCheck))


def _tests(condition: ir.Condition, wanted: bool = True) -> Iterator[tuple[ir.Condition, bool]]:
    """Each with the verdict that would help the condition hold."""
    if isinstance(condition, ir.Not):
        yield from _tests(condition.operand, not wanted)
    elif isinstance(condition, ir.And | ir.Or):
        for operand in condition.operands:
            yield from _tests(operand, wanted)
    else:
        yield condition, wanted


def _is_about_ending(test: ir.Condition) -> bool:
    return isinstance(test, ir.IsRefusal) or _reads(test, "finish reason")


def _reads(test: ir.Condition, *roots: str) -> bool:
    return isinstance(test, ir.Test) and test.quantity in roots


def _holds(test: ir.Condition, ending: Ending) -> object:
    return verdict_on(test, Observed("", "", finish_reason=ending.reason, refused=ending.is_refusal))


def _asks_for_content(condition: ir.Condition) -> bool:
    """Whether it requires something of the text. Even an error page passes `does not contain` or a length limit."""
    if isinstance(condition, ir.And | ir.Or):
        return (any if isinstance(condition, ir.And) else all)(map(_asks_for_content, condition.operands))
    if isinstance(condition, ir.Test):
        return _reads(condition, "output", "json") and not condition.of_length
    return isinstance(condition, ir.FitsSchema | ir.Similar | ir.PythonCheck | ir.Grounded)
