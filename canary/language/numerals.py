"""Numbers as people write them: with separators, a currency, a unit, or 万."""

import re
from collections.abc import Iterator
from decimal import Decimal

from canary.language.spelling import one_width

MAX_NUMBER_LENGTH = 400

_DIGITS = r"(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]++)(?:\.[0-9]++)?+"
_SCALED = rf"(?:{_DIGITS}[百千万億兆]++)++(?:{_DIGITS})?+"
_KANJI = "[一二三四五六七八九十百千万億]{1,30}+"
_UNITS = (
    "[kmgtp]i?b|[kmg]bps|[kmc]?m|[km]?g|[mc]?l|oz|lbs?|ft|in|mi|[kmg]?hz|k?wh?|m?ah|v|px|pt|mp|cc|x|pcs?|st|nd|rd|th"
    "|ms|s|secs?|mins?|h|hrs?|hours?|d|days?|weeks?|months?|yrs?|years?|am|pm|usd|eur|gbp|jpy|yen|dollars?"
)
# After a currency sign, `m` is no unit: `$5m` is not five of anything.
_UNIT = rf"(?i:{_UNITS})(?![A-Za-z0-9_])"
_IN_TEXT = re.compile(
    rf"(?<![A-Za-z0-9_])(?<![0-9]\.)(?P<currency>(?<=[$€£¥]))?+(?>{_SCALED}|{_DIGITS})"
    rf"(?:(?![A-Za-z0-9_]|\.[0-9])|(?(currency)(?![mM]))(?={_UNIT}))"
    rf"|(?<![数何0-9一二三四五六七八九十百千万億]){_KANJI}(?=円)"
).finditer
_ALONE = re.compile(
    r"\s*([-+]?)[$€£¥]?"
    rf"([0-9]{{1,3}}(?:,[0-9]{{3}})+(?:\.[0-9]*)?|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{{1,3}})?|{_SCALED}|{_KANJI}(?=円))"
    r"(?: ?円)?\s*"
).fullmatch


def _value(spelt: str) -> Decimal | None:
    spelt = spelt.replace(",", "")
    if spelt.isascii():
        return Decimal(spelt)
    from kanjize import kanji2number

    try:
        return Decimal(str(kanji2number(spelt)))
    except (ValueError, OverflowError):
        return None


def read_number(text: str) -> Decimal | None:
    """The value of a text that is one number and nothing else, such as `-1.5`, `$1,200` or `3万円`."""
    if len(text) > MAX_NUMBER_LENGTH or not (found := _ALONE(one_width(text))):
        return None
    value = _value(found[2])
    return value.copy_negate() if value and found[1] == "-" else value


def numbers_in(text: str) -> Iterator[Decimal]:
    """The unsigned numbers in a text that has been through `one_width`. One with a leading zero is a code."""
    for found in _IN_TEXT(text):
        is_code = found[0][0] == "0" and found[0][1:2].isdigit()
        if not is_code and len(found[0]) <= MAX_NUMBER_LENGTH and (value := _value(found[0])) is not None:
            yield value


def cuts_a_number(text: str, at: int) -> bool:
    """Whether the offset is inside a number, as after `$500` in `$500,000`. The text has been through `one_width`."""
    if not any(map(str.isdigit, text[max(at - 1, 0) : at + 1])):
        return False
    near = _IN_TEXT(text, max(at - MAX_NUMBER_LENGTH, 0), at + MAX_NUMBER_LENGTH)
    return any(found.start() < at < found.end() for found in near)
