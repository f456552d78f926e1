"""How the language compares values: numbers, keys, whole words."""

import json
import math
import re
import unicodedata
from collections.abc import Hashable, Iterator
from decimal import Decimal
from typing import Any, NoReturn, TypeAlias

from msgspec import Struct

from canary.language.ir import Truth
from canary.language.spelling import nfc
from canary.language.validity import NUMBER_IN_TEXT
from canary.support.paths import MISSING as MISSING
from canary.support.redaction import excerpt

Number: TypeAlias = int | float | Decimal

MAX_NUMBER_LENGTH = 400

# No leading zeros and no exponent: "007" and "12e4" are identifiers that must stay apart from 7 and 120000.
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")


class Undecided(Struct, frozen=True):
    """The third verdict: the check could not be made."""

    why: str
    hint: str | None = None
    unavailable: bool = False
    """A judge, model or price was missing, rather than something in the data."""

    def __bool__(self) -> NoReturn:
        raise TypeError("an undecided verdict is neither true nor false")


Verdict: TypeAlias = bool | Undecided


def native_number(value: Decimal) -> Number:
    """The int or float that JSON would give for this number, where that loses nothing."""
    if value == value.to_integral_value():
        return int(value)
    approximate = float(value)
    return approximate if Decimal(repr(approximate)) == value else value


def as_number(value: Any) -> Number | None:
    if type(value) is int:
        return value
    if type(value) is float:
        return value if math.isfinite(value) else None
    if type(value) is str and len(value) <= MAX_NUMBER_LENGTH and (match := NUMBER_IN_TEXT.fullmatch(value)):
        return native_number(Decimal(match[1] + match[2].replace(",", "")))
    return native_number(value) if type(value) is Decimal and value.is_finite() else None


def canonical(value: Any) -> Hashable:
    """A key that is equal for values that the language holds to be one, such as 7, 7.0 and "7"."""
    kind = type(value)
    if kind is str:
        if value[:1] <= "9" and len(value) <= MAX_NUMBER_LENGTH and _PLAIN_NUMBER.fullmatch(value):
            return int(value) if value.isdigit() else native_number(Decimal(value))
        text: str = value if value.isascii() else unicodedata.normalize("NFC", value)
        return text
    if kind is dict:
        for name, item in value.items():
            if not (type(item) is int or (type(item) is str and item > ":" and item.isascii())) or not name.isascii():
                return frozenset([(nfc(name), canonical(item)) for name, item in value.items()])
        return frozenset(value.items())
    if kind is list:
        return tuple(map(canonical, value))
    key: Hashable = Truth(value) if kind is bool else value
    return key


def equal(left: Any, right: Any) -> bool:
    if (type(left) is str) != (type(right) is str):
        number = as_number(left)
        return number is not None and number == as_number(right)
    return canonical(left) == canonical(right)


def as_text(value: Any) -> str:
    """A text as it is, anything else as its JSON."""
    if type(value) is str:
        return nfc(value)
    return str(value) if type(value) is Decimal else nfc(json.dumps(value, ensure_ascii=False, default=_plain))


def _plain(value: object) -> object:
    return None if value is MISSING else str(value)


def show(value: Any, limit: int = 120) -> str:
    """A value for a message."""
    if value is MISSING:
        return "missing"
    return f'"{excerpt(value, limit)}"' if type(value) is str else excerpt(as_text(value), limit)


def leaves(value: Any) -> Iterator[Any]:
    """The values in a JSON document that are neither lists nor objects."""
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if type(item) is dict:
            waiting += item.values()
        elif type(item) is list:
            waiting += item
        elif item is not None and item is not MISSING:
            yield item


def whole_words(words: str) -> str:
    """A regex that finds `words` where they do not continue into a longer word or decimal number."""
    pattern = r"\s+".join(map(re.escape, words.split()))
    first, last = words.strip()[0], words.strip()[-1]
    before = r"(?<![A-Za-z0-9_])" * _is_latin(first) + r"(?<![0-9]\.)" * first.isdigit()
    after = r"(?![A-Za-z0-9_])" * _is_latin(last) + r"(?!\.[0-9])" * last.isdigit()
    return before + pattern + after


def _is_latin(character: str) -> bool:
    # Only such a word can continue into an ASCII letter: 暗証番号 is whole in PIN暗証番号1234.
    return character == "_" or (character.isalnum() and character < "\u0250")
