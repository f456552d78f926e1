"""The tests that a condition can make of a value. Each is an entry in a table."""

import operator
import posixpath
import re
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Any, Literal, TypeAlias, cast

from msgspec import Struct
from msgspec.structs import replace

from canary.language import dates, ir
from canary.language.functions import unfit
from canary.language.text_search import has_number, whole_finder
from canary.language.values import Logged, as_number, as_text, equal, leaves, spellings
from canary.language.verdicts import Undecided, Verdict, combine
from canary.support.paths import MISSING
from canary.support.patterns import PatternTimeoutError, compile_pattern
from canary.wording import phrase

Comparison: TypeAlias = Callable[[Any, Any], Verdict]
"""Takes the subject's value, which is neither missing nor null, and the value that it is tested against."""


class ValueTest(Struct, frozen=True):
    takes: Literal["nothing", "value", "values", "number", "text", "texts", "regex", "date", "folder"]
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

    def is_among(value: Any, options: Any) -> Verdict:
        if type(options) not in (list, dict):
            return unfit("not_a_list", test.value, options)
        return (type(value) is str and value in options) or any(same(value, option) for option in options)

    return is_among


def _ordering(holds: Callable[[Any, Any], bool], test: ir.Test) -> Comparison:
    def compare(value: Any, wanted: Any) -> Verdict:
        left, right = as_number(value), as_number(wanted)
        if left is None:
            return unfit("not_a_number", test.source, value)
        if right is None:
            limit = Logged(wanted, test.value)
            return Undecided(phrase("condition.undecided.limit_not_a_number", field=test.source, value=limit))
        return holds(left, right)

    return compare


def _contains(test: ir.Test) -> Comparison:
    if isinstance(test.value, ir.Personal):
        return lambda value, personal: has_personal(personal, value)
    text_of, is_of_result = _text_of(test), _is_of_whole_result(test)
    is_looked_up = isinstance(test.value, ir.Expression)

    def contains(value: Any, wanted: Any) -> Verdict:
        if wanted is None:
            return False
        if is_looked_up and type(wanted) is str:
            if not wanted.strip():
                return unfit("empty", test.value, wanted)
            # A made-up id must not pass for being the start of a real one.
            if type(value) in (list, dict):
                return whole_finder(text_of(wanted))(text_of(" ".join(map(as_text, _with_keys(value)))))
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


def _with_keys(value: Any) -> list[Any]:
    """The keys and the plain values in a document, in reading order."""
    found, waiting = [], [value]
    while waiting:
        if type(item := waiting.pop()) is dict:
            waiting += reversed([part for member in item.items() for part in member])
        elif type(item) is list:
            waiting += reversed(item)
        elif item is not None and item is not MISSING:
            found.append(item)
    return found


def has_personal(personal: ir.Personal, value: Any) -> bool:
    from canary.support.personal_data import personal_spans

    # In the JSON, a key can label a number. In the texts, a line end is not spelt as a letter.
    texts = [as_text(value), *(leaf for leaf in leaves(value) if leaf is not value and type(leaf) is str)]
    return any(personal_spans(personal.kind, text) for text in texts)


def _contains_some(any_will_do: bool, test: ir.Test) -> Comparison:
    contains = _contains(test)

    def contains_some(value: Any, options: Any) -> Verdict:
        if type(options) is not list:
            return unfit("not_a_list", test.value, options)
        return combine((contains(value, option) for option in options), any_will_do)

    return contains_some


def _dated(holds: Callable[[Any, Any], bool], test: ir.Test) -> Comparison:
    zone = dates.zone_of(test.clock)
    counts_hours = isinstance(test.value, ir.Now) and dates.counts_hours(test.value)

    def compare(value: Any, wanted: Any) -> Verdict:
        left, right = dates.read_date(value, zone), dates.read_date(wanted, zone)
        if left is None or right is None:
            return unfit("not_a_date", *((test.source, value) if left is None else (test.value, wanted)))
        if counts_hours and not isinstance(left, datetime) and left == dates.day_of(right):
            return unfit("no_time_of_day", test.source, value)
        if holds is operator.eq:
            return dates.day_of(left) == dates.day_of(right)
        return holds(*dates.comparable(left, right))

    return compare


def _inside(test: ir.Test) -> Comparison:
    text_of = _text_of(test)

    def resolved(path: str) -> tuple[bool, list[str]]:
        normal = posixpath.normpath(re.sub(r"[\\/]+", "/", text_of(path).removeprefix("file://")))
        normal = normal.casefold() if re.match(r"\w:", normal) else normal  # Windows ignores case.
        return bool(re.match(r"[/~$%]|\w+:", normal)), [part for part in normal.split("/") if part not in ("", ".")]

    def is_inside(value: Any, wanted: Any) -> Verdict:
        for side, path in ((test.source, value), (test.value, wanted)):
            if type(path) is not str or not path.strip():
                return unfit("not_a_path", side, path)
        (path_is_rooted, parts), (is_rooted, folder) = resolved(value), resolved(wanted)
        # A path that climbs out of where it starts may come back in by name.
        if path_is_rooted != is_rooted or parts.count("..") > folder.count(".."):
            return unfit("absolute" if path_is_rooted else "relative", test.source, value)
        return parts[: len(folder)] == folder

    return is_inside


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
    "contains any of": ValueTest("texts", partial(_contains_some, True), of_collections=True),
    "contains all of": ValueTest("texts", partial(_contains_some, False), of_collections=True),
    "is before": ValueTest("date", partial(_dated, operator.lt)),
    "is after": ValueTest("date", partial(_dated, operator.gt)),
    "is on": ValueTest("date", partial(_dated, operator.eq)),
    "is on or before": ValueTest("date", partial(_dated, operator.le)),
    "is on or after": ValueTest("date", partial(_dated, operator.ge)),
    "is inside": ValueTest("folder", _inside),
    "starts with": ValueTest("text", partial(_at_edge, str.startswith)),
    "ends with": ValueTest("text", partial(_at_edge, str.endswith)),
    "matches": ValueTest("regex", _matches),
    "exists": ValueTest("nothing", lambda test: lambda value, wanted: True, of_collections=True),
}
"""By `ir.Test.operator`. A new test is named by its English words, such as `starts with` or `is before`."""


def takes_numbers(test: ir.Test) -> bool:
    return TESTS[test.operator].takes == "number"


def spelt_out(test: ir.Condition) -> ir.Condition:
    """`contains any of [a, b]` as `contains a or contains b`, so that each text can be named. Others as they are."""
    if not isinstance(test, ir.Test) or TESTS[test.operator].takes != "texts" or test.quantifier:
        return test
    if not isinstance(test.value, tuple):
        return test
    each = tuple(replace(test, operator="contains", value=text) for text in test.value)
    return ir.Or(each) if test.operator == "contains any of" else ir.And(each)


def takes_collections(test: ir.Test) -> bool:
    entry = TESTS[test.operator]
    return entry.of_collections or (entry.takes in ("text", "regex") and _is_of_whole_result(test))


def _is_of_whole_result(test: ir.Test) -> bool:
    """A text test reads it as text, since one tool answers now in prose and now in JSON."""
    field = test.subject.part if isinstance(test.subject, ir.Latest) else test.subject
    return field == ir.Field("result") and not test.quantifier


def not_one_value(test: ir.Test, value: list[Any] | dict[str, Any]) -> Undecided:
    return unfit("a_list" if type(value) is list else "an_object", test.source, value)


def searcher(regex: ir.Regex) -> Callable[[str], Verdict]:
    pattern = compile_pattern(regex.source, ignore_case=regex.ignore_case)

    def find(text: str) -> Verdict:
        try:
            return pattern.search(text) is not None
        except PatternTimeoutError as error:
            return Undecided(error.why)

    return find
