"""A JSON value that knows where in its file it stands."""

import json
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from canary.diagnostics import InputError, Place
from canary.support.redaction import excerpt
from canary.traces.lenient_json import DECODER, parsed

_TO_ITEM = re.compile(r"[ \t\r\n,]*+(?=[^\]}])").match
_TO_MEMBER = re.compile(r'[ \t\r\n,]*+("(?:[^"\\]++|\\.)*+")\s*:\s*').match


def first_of(fields: Any, keys: tuple[str, ...]) -> Any:
    """The first of these fields that is not null. None if `fields` is no object."""
    if type(fields) is dict:
        for key in keys:
            if key in fields and (value := fields[key]) is not None:
                return value
    return None


def type_of(value: Any) -> str:
    kind = value.get("type") if type(value) is dict else None
    return kind if type(kind) is str else ""


def object_in(value: Any, *path: str) -> dict[str, Any]:
    """The object at this path, or an empty one."""
    for key in path:
        value = value.get(key) if type(value) is dict else None
    return value if type(value) is dict else {}


def identifier(value: Any) -> str | None:
    return (value or None) if type(value) is str else str(value) if type(value) is int else None


def shown(value: Any) -> str:
    if isinstance(value, dict | list):
        return "a list" if isinstance(value, list) else "an object"
    return excerpt(json.dumps(value, ensure_ascii=False, default=str), 60)


class Node(Struct, gc=False, eq=False):
    value: Any
    file: str
    line: int = 0
    pointer: str = ""
    _text: str = ""
    """A value that covers several lines comes with the text in which it starts at `_start`."""
    _start: int = 0
    _places: "_Places | None" = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Node, (self.value, self.file, self.line, self.pointer)

    @property
    def place(self) -> Place:
        return Place(self.file, self.line)

    @property
    def is_one_line(self) -> bool:
        return not self._text

    def get(self, key: str) -> Any:
        return self.value.get(key) if type(self.value) is dict else None

    def __getitem__(self, key: str | int) -> "Node":
        """The child, whose value is None if there is none."""
        if isinstance(key, int):
            value = self.value[key] if type(self.value) is list and 0 <= key < len(self.value) else None
            pointer = f"{self.pointer}[{key}]"
        else:
            value = self.value.get(key) if type(self.value) is dict else None
            pointer = f"{self.pointer}.{key}" if self.pointer else key
        if not self._text or value is None:
            return Node(value, self.file, self.line, pointer)
        if self._places is None:
            self._places = _Places(self._text, self._start, self.line)
        line, start = self._places[key]
        return Node(value, self.file, line, pointer, self._text if start else "", start)

    def __iter__(self) -> Iterator["Node"]:
        """The items of a list. Any other value but null is its own only item."""
        if type(self.value) is not list:
            return iter(() if self.value is None else (self,))
        if self._text:
            return map(self.__getitem__, range(len(self.value)))
        file, line, pointer = self.file, self.line, self.pointer
        if len(self.value) == 1:
            return iter((Node(self.value[0], file, line, pointer + "[0]"),))
        return iter([Node(item, file, line, f"{pointer}[{index}]") for index, item in enumerate(self.value)])

    def children(self) -> Iterator["Node"]:
        return (self[str(key)] for key in self.value) if isinstance(self.value, dict) else iter(self)

    def holding(self, value: Any) -> "Node":
        """Another value at the same place."""
        return Node(value, self.file, self.line, self.pointer)

    def unquoted(self) -> "Node":
        """With JSON that was logged as text taken apart."""
        return self.holding(parsed(self.value, python=True)) if type(self.value) is str else self

    def describe(self, message: str) -> str:
        return f"{message} (at {excerpt(self.pointer)})" if self.pointer else message

    def error(self, message: str, hint: str) -> InputError:
        return InputError(self.describe(message), self.place, hint)


class _Places(dict[str | int, tuple[int, int]]):
    """The line and offset of each child. The parser keeps none, so the text is parsed again, as far as it is asked."""

    def __init__(self, text: str, start: int, line: int) -> None:
        self._text, self._last, self._line = text, start, line
        self._to_child = {"[": _TO_ITEM, "{": _TO_MEMBER}.get(text[start])

    def __missing__(self, wanted: str | int) -> tuple[int, int]:
        text = self._text
        while self._to_child:
            end = DECODER.raw_decode(text, self._last)[1] if self else self._last + 1
            if not (found := self._to_child(text, end)):
                break
            key = DECODER.raw_decode(found[1])[0] if found.lastindex else len(self)
            self._line += text.count("\n", self._last, found.end())
            self._last = found.end()
            self[key] = self._line, self._last
            if key == wanted:
                return self[key]
        return self._line, 0
