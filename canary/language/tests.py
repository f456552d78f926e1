"""The tests that a condition can make of a value, and the functions that compute one. Each is an entry in a table."""

import operator
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any, Literal, TypeAlias, cast

from msgspec import Struct

from canary.language import ir
from canary.language.spelling import nfc
from canary.language.text_search import has_number
from canary.language.values import Logged, as_number, as_text, equal, spellings
from canary.language.verdicts import Undecided, Verdict, combine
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
    text_of, is_of_result = _text_of(test), _is_of_whole_result(test)

    def contains(value: Any, wanted: Any) -> bool:
        if wanted is None:
            return False
        if type(value) is not list:
            if type(wanted) in (int, float, Decimal):
                return has_number(as_text(value), wanted)
            return any(text_of(wanted) in text_of(text) for text in spellings(value))
        items = [item for item in value if item is not None and item is not MISSING]
        if type(wanted) is not str:
            return any(equal(item, wanted) for item in items)
        # A command is often logged as the list of its words.
        texts = [" ".join(items)] if items and all(type(item) is str for item in items) else items
        return any(text_of(wanted) in text_of(text) for text in texts + (spellings(value) if is_of_result else []))

    return contains


def _at_edge(holds: Callable[[str, str], bool], test: ir.Test) -> Comparison:
    text_of = _text_of(test)
    if test.quantity == "output":
        return lambda value, wanted: holds(text_of(value).strip(), text_of(wanted))
    return lambda value, wanted: any(holds(text_of(text), text_of(wanted)) for text in spellings(value))


def _matches(test: ir.Test) -> Comparison:
    find = searcher(cast(ir.Regex, test.value))
    return lambda value, wanted: combine(map(find, spellings(value)), decisive=True)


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


def takes_collections(test: ir.Test) -> bool:
    entry = TESTS[test.operator]
    return entry.of_collections or (entry.takes in ("text", "regex") and _is_of_whole_result(test))


def _is_of_whole_result(test: ir.Test) -> bool:
    """A text test reads it as text, since one tool answers now in prose and now in JSON."""
    field = test.subject.part if isinstance(test.subject, ir.Latest) else test.subject
    return field == ir.Field("result") and not test.quantifier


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
