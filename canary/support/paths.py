"""Paths into JSON, such as `items[0].sku`: one syntax for rules, masks, options and flags."""

import re
import unicodedata
from enum import Enum
from typing import Any, TypeAlias

from canary.diagnostics import InputError, Place
from canary.support.redaction import excerpt
from canary.wording import phrase


class _Missing(Enum):
    MISSING = "missing"


MISSING = _Missing.MISSING
"""A field that is not there, as opposed to one that is null."""

PathPart: TypeAlias = str | int | None
"""A key, an index, or None for every item. In a list, a key that spells a whole number is an index too."""
JsonPath: TypeAlias = tuple[PathPart, ...]

_PART = re.compile(r"\.?\[(?P<index>-?\d{1,9})\]|\.?\[\*?\]|\.?\[(?P<bracketed>[^.\[\]]+)\]|\.?(?P<key>[^.\[\]]+)")
_INDEX = re.compile(r"-?\d{1,9}")
_ROOT = re.compile(r"^\$(?=[.\[])")


def parse_path(text: str, place: Place | None = None) -> JsonPath:
    """Also takes JSONPath's `$.` before a path, and its `.*` for every item."""
    return tuple(None if part == "*" else part for part in split_path(_ROOT.sub("", text.strip()), place))


def split_path(text: str, place: Place | None = None) -> JsonPath:
    """`items[0].sku` as ("items", 0, "sku"). Whatever follows a dot is a key."""
    parts: list[PathPart] = []
    position = 0
    while found := _PART.match(text, position):
        parts.append(int(found["index"]) if found["index"] else found["bracketed"] or found["key"])
        position = found.end()
    if not parts or position < len(text):
        raise InputError(phrase("sentence.no_path", text=excerpt(text)), place)
    return tuple(parts)


def path_text(path: JsonPath) -> str:
    """Each key with its dot before it."""
    return "".join(f".{part}" if isinstance(part, str) else f"[{'*' if part is None else part}]" for part in path)


def key_or_index(container: Any, part: str | int) -> str | int | None:
    """Where one part of a path leads in an object or a list. None if nothing is there."""
    name = str(part)
    if type(container) is dict:
        if name in container:
            return name
        return None if name.isascii() else next((key for key in container if _composed(key) == name), None)
    if type(container) is list and _INDEX.fullmatch(name) and -len(container) <= int(name) < len(container):
        return int(name) % len(container)
    return None


def value_at(value: Any, path: JsonPath) -> Any:
    """MISSING if nothing is there. A path with `[*]` gives a list, and takes a lone value for one item."""
    for position, part in enumerate(path):
        if part is None:
            return _in_each_item(value, path[position + 1 :])
        if type(value) is dict and part in value:
            value = value[part]
        elif (key := key_or_index(value, part)) is None:
            return MISSING
        else:
            value = value[key]
    return value


def _in_each_item(value: Any, rest: JsonPath) -> Any:
    if value is None or value is MISSING:
        return MISSING
    found: list[Any] = []
    for item in value if type(value) is list else [value]:
        part = value_at(item, rest)
        found += part if None in rest and type(part) is list else [part]
    return MISSING if found and all(part is MISSING for part in found) else found


def _composed(key: object) -> str:
    return unicodedata.normalize("NFC", str(key))
