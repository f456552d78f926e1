"""Finding the JSON in a reply: the whole reply, else a fenced block, else an object or array of objects in prose."""

import json
import re
from typing import Any, Literal, NoReturn

from msgspec import Struct

from canary.support.paths import MISSING

MAX_ATTEMPTS = 200

_FENCE = re.compile(r"```[\w+-]*+(.*?)```", re.DOTALL)
_OPENING = re.compile(r'\[\s*\{|\{\s*["}]')
_STRING_OR_BRACKET = re.compile(r'"(?:\\.|[^"\\])*+"?|[][{}]', re.DOTALL)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


_STRICT = json.JSONDecoder(parse_constant=_refuse)


class FoundJson(Struct, frozen=True):
    value: Any
    form: Literal["whole", "fenced", "in prose"]
    start: int
    end: int
    """The span that it takes in the text, with its fence."""


def find_json(text: str) -> FoundJson | None:
    if (value := _all_of(text)) is not MISSING:
        return FoundJson(value, "whole", 0, len(text))
    for fence in _FENCE.finditer(text):
        if (value := _all_of(fence[1])) is not MISSING:
            return FoundJson(value, "fenced", *fence.span())
    return _in_prose(text)


def parse_json(text: str | bytes) -> Any:
    """MISSING unless all of it is JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return MISSING


def decode_at(text: str, start: int, decoder: json.JSONDecoder = _STRICT) -> tuple[Any, int]:
    """The JSON value that starts there, and where it ends. For broken JSON: MISSING, and where it breaks."""
    try:
        return decoder.raw_decode(text, start)
    except (ValueError, RecursionError) as error:
        return MISSING, getattr(error, "pos", len(text))


def _all_of(text: str) -> Any:
    text = text.strip().removeprefix("\ufeff").lstrip()
    value, end = decode_at(text, 0)
    return value if end == len(text) else MISSING


def _in_prose(text: str) -> FoundJson | None:
    position = 0
    for _ in range(MAX_ATTEMPTS):
        if not (opening := _OPENING.search(text, position)):
            break
        value, end = decode_at(text, opening.start())
        if isinstance(value, dict) or (isinstance(value, list) and all(isinstance(item, dict) for item in value)):
            return FoundJson(value, "in prose", opening.start(), end)
        # A whole object inside a broken or cut-off one is not the reply's JSON.
        position = _end_of_brackets(text, opening.start())
    return None


def _end_of_brackets(text: str, start: int) -> int:
    depth = 0
    for piece in _STRING_OR_BRACKET.finditer(text, start):
        depth += (piece[0] in "[{") - (piece[0] in "]}")
        if depth == 0:
            return piece.end()
    return len(text)
