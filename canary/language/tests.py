"""The tests that a condition can make of a value, and the functions that compute one. Each is an entry in a table."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeAlias, cast

from msgspec import Struct

from canary.language import ir
from canary.language.spelling import nfc
from canary.language.values import Logged, as_number, as_text, equal
from canary.language.verdicts import Undecided, Verdict
from canary.support.paths import MISSING
from canary.support.patterns import PatternTimeoutError, compile_pattern
from canary.wording import phrase

Comparison: TypeAlias = Callable[[Any, Any], Verdict]
"""Takes the subject's value, which is neither missing nor null, and the value that it is tested against."""


class ValueTest(Struct, frozen=True):
    takes: Literal["nothing", "value", "values", "number", "text", "regex"]
    """What stands after the test. The builder refuses what cannot be that."""
    comparison: Callable[[ir.Test], Comparison]
    """Called once for each test of a rule."""
    of_collections: bool = False
    """Whether it can be asked of a whole list or object. Otherwise those are undecided."""


def _text_of(test: ir.Test) -> Callable[[Any], str]:
    return (lambda value: as_text(value).casefold()) if test.ignore_case else as_text


def _is(test: ir.Test) -> Comparison:
    text_of, is_prose = _text_of(test), test.quantity == "output"

    def same(value: Any, wanted: Any) -> bool:
        if type(value) is str and type(wanted) is str:
            # In a reply, "1.10" is not "1.1".
            if is_prose:
                return text_of(value).strip() == text_of(wanted).strip()
            if test.ignore_case:
                return equal(text_of(value), text_of(wanted))
        return equal(value, wanted)

    return same


def _one_of(test: ir.Test) -> Comparison:
    same = _is(test)
    return lambda value, options: any(same(value, option) for option in options)


def _ordering(holds: Callable[[Any, Any], bool], test: ir.Test) -> Comparison:
    def compare(value: Any, wanted: Any) -> Verdict:
        left, right = as_number(value), as_number(wanted)
        if left is None:
            return _undecided("not_a_number", test.source, value)
        if right is None:
            limit = Logged(wanted, test.value)
            return Undecided(phrase("condition.undecided.limit_not_a_number", field=test.source, value=limit))
        return holds(left, right)

    return compare


def _contains(test: ir.Test) -> Comparison:
    text_of = _text_of(test)

    def contains(value: Any, wanted: Any) -> bool:
        if wanted is None:
            return False
        if type(value) is not list:
            return text_of(wanted) in text_of(value)
        items = (item for item in value if item is not None and item is not MISSING)
        if type(wanted) is str:
            return any(text_of(wanted) in text_of(item) for item in items)
        return any(equal(item, wanted) for item in items)

    return contains


def _at_edge(holds: Callable[[str, str], bool], test: ir.Test) -> Comparison:
    text_of = _text_of(test)
    if test.quantity == "output":
        return lambda value, wanted: holds(text_of(value).strip(), text_of(wanted))
    return lambda value, wanted: holds(text_of(value), text_of(wanted))


def _matches(test: ir.Test) -> Comparison:
    find = searcher(cast(ir.Regex, test.value))
    return lambda value, wanted: find(as_text(value))


TESTS: dict[str, ValueTest] = {
    "is": ValueTest("value", _is),
    "one of": ValueTest("values", _one_of),
    ">": ValueTest("number", partial(_ordering, operator.gt)),
    "<": ValueTest("number", partial(_ordering, operator.lt)),
    ">=": ValueTest("number", partial(_ordering, operator.ge)),
    "<=": ValueTest("number", partial(_ordering, operator.le)),
    "contains": ValueTest("text", _contains, of_collections=True),
    "starts with": ValueTest("text", partial(_at_edge, str.startswith)),
    "ends with": ValueTest("text", partial(_at_edge, str.endswith)),
    "matches": ValueTest("regex", _matches),
    "exists": ValueTest("nothing", lambda test: lambda value, wanted: True, of_collections=True),
}
"""By `ir.Test.operator`. A new test is named by its English words, such as `starts with` or `is before`."""


def _length(node: ir.Computed, value: Any) -> int | Undecided:
    if type(value) not in (str, list, dict):
        return _undecided("no_length", node.operands[0], value)
    return len(nfc(value) if type(value) is str else value)


FUNCTIONS: dict[str, Callable[..., Any]] = {"length": _length}
"""By `ir.Computed.function`. Each takes its node and the operands' values, and gives a value or Undecided."""


def takes_numbers(test: ir.Test) -> bool:
    return TESTS[test.operator].takes == "number"


def not_one_value(test: ir.Test, value: list[Any] | dict[str, Any]) -> Undecided:
    return _undecided("a_list" if type(value) is list else "an_object", test.source, value)


def _undecided(why: str, field: ir.Operand, value: Any) -> Undecided:
    return Undecided(phrase(f"condition.undecided.value.{why}", field=field, value=Logged(value, field)))


def searcher(regex: ir.Regex) -> Callable[[str], Verdict]:
    pattern = compile_pattern(regex.source, ignore_case=regex.ignore_case)

    def find(text: str) -> Verdict:
        try:
            return pattern.search(text) is not None
        except PatternTimeoutError as error:
            return Undecided(error.why)

    return find
