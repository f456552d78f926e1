"""JSON as programs really write it: with NaN, half an emoji, or Python's own spelling."""

import json
import math
import re
from contextlib import suppress
from typing import Any

import msgspec

from canary.diagnostics import InputError, Place
from canary.support.files import encoding_error
from canary.traces.limits import too_deep

_MAX_LITERAL_LENGTH = 2**18
_NO_LITERAL = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, OverflowError)
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def _finite(spelling: str) -> float | str:
    return number if math.isfinite(number := float(spelling)) else spelling


# NaN and Infinity become text: as numbers they would slip under every limit that a rule sets.
DECODER = json.JSONDecoder(parse_constant=str, parse_float=_finite)


def value_at(text: str, start: int) -> tuple[Any, int]:
    """The value that starts at `start`, and where it ends. Raises ValueError or RecursionError."""
    value, end = DECODER.raw_decode(text, start)
    if _SURROGATE_ESCAPE.search(text, start, end):
        value = json.loads(whole_characters(json.dumps(value, ensure_ascii=False)))
    return value, end


def whole_characters(text: str) -> str:
    """Replaces the halves of surrogate pairs, which UTF-8 cannot hold and tokenizers refuse."""
    return _SURROGATE.sub("\ufffd", text)


def loads(text: str) -> Any:
    """Raises ValueError or RecursionError."""
    try:
        return msgspec.json.decode(text)
    except ValueError:
        text = text.rstrip()
    value, end = value_at(text, len(text) - len(text.lstrip()))
    if end < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return value


def load_line(line: bytes, place: Place) -> Any:
    try:
        return loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data":
            raise not_json("it is cut off", place) from None
        raise encoding_error(line, place) from None
    except RecursionError:
        raise too_deep(place) from None
    except json.JSONDecodeError as error:
        raise not_json(syntax_fault(error), Place(place.file, place.line, error.pos + 1)) from None
    except ValueError:
        raise not_json("a number is too long", place) from None


def is_cut_off(error: json.JSONDecodeError) -> bool:
    return error.msg.startswith("Unterminated") or error.pos >= len(error.doc)


def syntax_fault(error: json.JSONDecodeError) -> str:
    if is_cut_off(error):
        return "it is cut off"
    if error.msg.startswith("Invalid control") and error.doc[error.pos] in "\r\n":
        return "the line ends inside a string"
    if error.msg == "Extra data":
        return "more follows the end of the value"
    return error.msg[0].lower() + error.msg[1:].removesuffix(" at")


def not_json(fault: str, place: Place) -> InputError:
    return InputError(
        f"this is not valid JSON: {fault}", place, "a log is JSON or JSON Lines; mend or remove this line"
    )


def parsed(value: Any, *, python: bool = False) -> Any:
    """The list or object that a text spells in JSON or, if allowed, in Python. Anything else comes back as it is."""
    if not isinstance(value, str) or not value.lstrip().startswith(("{", "[", '"{')):
        return value
    try:
        inner = loads(value)
    except (ValueError, RecursionError):
        return _python_literal(value) if python else value
    return parsed(inner, python=python) if type(inner) is str else inner


def printed_fields(text: str) -> dict[str, Any]:
    """The fields of an object as Python prints it, `Name(a=1, b='x')`. Empty if it is none. Nothing is run."""
    import ast
    import warnings

    def plain(node: ast.expr) -> Any:
        if isinstance(node, ast.Call):
            return {str(field.arg): plain(field.value) for field in node.keywords}
        return list(map(plain, node.elts)) if isinstance(node, ast.List) else ast.literal_eval(node)

    if len(text) <= _MAX_LITERAL_LENGTH:
        with suppress(*_NO_LITERAL), warnings.catch_warnings(action="ignore"):
            if isinstance(fields := loads(json.dumps(plain(ast.parse(text, mode="eval").body))), dict):
                return fields
    return {}


def _python_literal(text: str) -> Any:
    import ast
    import warnings

    if len(text) > _MAX_LITERAL_LENGTH:
        return text
    try:
        with warnings.catch_warnings(action="ignore"):
            return loads(json.dumps(ast.literal_eval(text.strip())))
    except _NO_LITERAL:
        return text
