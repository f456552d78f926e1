"""How the language compares and shows values: numbers, keys, whole words."""

import json
import math
import re
from collections.abc import Callable, Hashable, Iterator
from decimal import Decimal
from typing import Any, TypeAlias

from msgspec import Struct

from canary.language import ir
from canary.language.numerals import MAX_NUMBER_LENGTH, read_number
from canary.language.spelling import nfc, one_width
from canary.support.paths import MISSING
from canary.support.redaction import excerpt, masked_field
from canary.wording import Language, Phrase, in_words, phrase, say

Number: TypeAlias = int | float | Decimal

SHOWN_CHARACTERS = 120

PLACEHOLDER = re.compile(r"\{([^\W\d][\w-]*)\}")
NUMBER_IN_TEXT = re.compile(r"\s*([-+]?)\$?(\d{1,3}(?:,\d{3})+(?:\.\d*)?|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*")
# No leading zeros and no exponent: "007" and "12e4" are identifiers that must stay apart from 7 and 120000.
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
AFTER_NUMBERS = "A"
"""Digits and the minus sign sort before this, so no text from here on spells a number."""
_TIME_UNITS = (("hour", 3600), ("minute", 60), ("second", 1))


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
    if type(value) is str:
        value = read_number(value)
    return native_number(value) if type(value) is Decimal and value.is_finite() else None


def canonical(value: Any, normal: Callable[[str], str] = one_width) -> Hashable:
    """A key that is equal for values that the language holds to be one, such as 7, 7.0, "7" and "７"."""
    kind = type(value)
    if kind is str:
        text: str = value if value.isascii() else normal(value)
        if text < AFTER_NUMBERS and len(text) <= MAX_NUMBER_LENGTH and _PLAIN_NUMBER.fullmatch(text):
            return int(text) if text.isdigit() else native_number(Decimal(text))
        return text
    if kind is dict:
        members = []
        for member in value.items():
            name, item = member
            # ASCII text that spells no number is canonical already, as whole numbers are.
            is_plain = (item >= AFTER_NUMBERS and item.isascii()) if type(item) is str else type(item) is int
            members.append(member if is_plain and name.isascii() else (nfc(name), canonical(item, normal)))
        return frozenset(members)
    if kind is list:
        return tuple([canonical(item, normal) for item in value])
    key: Hashable = ir.Truth(value) if kind is bool else value
    return key


def equal(left: Any, right: Any) -> bool:
    """Unlike keys, texts of different widths differ: a tool that is given ／ｔｍｐ does not open /tmp."""
    if (type(left) is str) != (type(right) is str):
        number = as_number(left)
        return number is not None and number == as_number(right)
    return canonical(left, nfc) == canonical(right, nfc)


def as_text(value: Any) -> str:
    """A text as it is, anything else as its JSON."""
    if type(value) is str:
        return nfc(value)
    return str(value) if type(value) is Decimal else nfc(json.dumps(value, ensure_ascii=False, default=_plain))


def spellings(value: Any) -> list[str]:
    """Its text. JSON is logged both with spaces and without, and a rule may quote either."""
    if type(value) is not dict and type(value) is not list:
        return [as_text(value)]
    return [as_text(value), nfc(json.dumps(value, ensure_ascii=False, default=_plain, separators=(",", ":")))]


def _plain(value: object) -> object:
    return None if value is MISSING else str(value)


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


# --- in messages


class Logged(Struct, frozen=True):
    """A value from a log or a reply, as a message holds it: masked by the name of its field, and cut short."""

    value: Any
    source: object = None
    """The part of the rule that read it."""


@in_words.register
def _logged_in_words(logged: Logged, language: Language) -> str:
    if logged.value is MISSING:
        return say(phrase("condition.found.missing"), language)
    value = masked(logged.value, logged.source)
    return f'"{excerpt(value, SHOWN_CHARACTERS)}"' if type(value) is str else excerpt(as_text(value), SHOWN_CHARACTERS)


def masked(value: Any, source: object) -> Any:
    inputs = ir.inputs_of(source) if isinstance(source, ir.Expression) else ()
    fields = (each.part if isinstance(each, ir.Latest) else each for each in inputs)
    names = [part for field in fields if isinstance(field, ir.Field) for part in field.path if isinstance(part, str)]
    return masked_field(names, value, SHOWN_CHARACTERS)


def digits(value: Decimal) -> str:
    written = f"{value:f}"
    return written.rstrip("0").rstrip(".") if "." in written else written


def in_best_unit(seconds: Decimal) -> tuple[Decimal, str]:
    """Hours or minutes where they come out whole, else seconds, or `ms` below one."""
    for unit, size in _TIME_UNITS:
        count = seconds / size
        if count >= 1 and (size == 1 or count == int(count)):
            return count, unit
    return seconds * 1000, "ms"


def rate_unit(window: ir.Window) -> str | None:
    """`minute`, for a window of exactly one."""
    return next((unit for unit, size in _TIME_UNITS if window == ir.Window("seconds", Decimal(size))), None)


def with_unit(quantity: object, value: Decimal) -> Phrase | str:
    if quantity in ir.IN_MILLISECONDS:
        count, unit = in_best_unit(value / 1000)
        return phrase(f"common.unit.{unit}", count=digits(count))
    return phrase("common.unit.dollars", count=digits(value)) if quantity == "cost" and value >= 0 else digits(value)
