"""Deciding the usual keywords of our own schemas without jsonschema, whose import takes a quarter of a small run."""

import re
from collections.abc import Callable
from typing import Any

_TYPES = {
    dict: ("object",),
    list: ("array",),
    str: ("string",),
    bool: ("boolean",),
    type(None): ("null",),
    int: ("integer", "number"),
    float: ("number",),
}
ANNOTATIONS = frozenset(
    {"title", "description", "examples", "default", "defaultSnippets", "doNotSuggest", "enumDescriptions"}
    | {"errorMessage", "patternErrorMessage"}
)
_ALL, _NUMBERS = tuple(_TYPES), (int, float)

# For each keyword: the types that it is about, and whether a value of those meets its argument.
_KEYWORDS: dict[str, tuple[tuple[type, ...], Callable[[Any, Any], object]]] = {
    "type": (_ALL, lambda value, names: any(name in names for name in _TYPES[type(value)])),
    "required": ((dict,), lambda value, names: all(name in value for name in names)),
    "minProperties": ((dict,), lambda value, least: len(value) >= least),
    "minItems": ((list,), lambda value, least: len(value) >= least),
    "minLength": ((str,), lambda value, least: len(value) >= least),
    "pattern": ((str,), lambda value, pattern: re.search(pattern, value)),
    "minimum": (_NUMBERS, lambda value, least: value >= least),
    "exclusiveMinimum": (_NUMBERS, lambda value, below: value > below),
    "maximum": (_NUMBERS, lambda value, most: value <= most),
}


def plainly_fits(value: Any, schema: Any) -> bool | None:
    """None where only jsonschema can tell."""
    if isinstance(schema, bool):
        return schema
    if type(value) not in _TYPES or (type(value) is float and not value % 1 > 0):
        return None  # 1.0 is an integer too, and NaN is within every bound.
    return _all_of([_meets(value, keyword, schema) for keyword in schema.keys() - ANNOTATIONS])


def _meets(value: Any, keyword: str, schema: dict[str, Any]) -> bool | None:
    argument = schema[keyword]
    if keyword in _KEYWORDS:
        types, meets = _KEYWORDS[keyword]
        return type(value) not in types or bool(meets(value, argument))
    if keyword in ("const", "enum") and type(value) is str:
        return value == argument if keyword == "const" else value in argument
    if keyword == "properties":
        names = argument.keys() & value.keys() if type(value) is dict else ()
        return _all_of([plainly_fits(value[name], argument[name]) for name in names])
    if keyword in ("additionalProperties", "patternProperties") and _has_only_named_keys(value, schema):
        return True if all(each is True for each in schema.get("patternProperties", {}).values()) else None
    if keyword == "not" and (fits := plainly_fits(value, argument)) is not None:
        return not fits
    return None


def _has_only_named_keys(value: Any, schema: dict[str, Any]) -> bool:
    return type(value) is not dict or value.keys() <= schema.get("properties", {}).keys()


def _all_of(verdicts: list[bool | None]) -> bool | None:
    return False if False in verdicts else None if None in verdicts else True
