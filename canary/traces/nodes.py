"""A JSON value that knows where in its file it stands."""

import json
import re
from collections.abc import Iterator
from typing import Any

from canary.diagnostics import InputError, Place
from canary.support.redaction import excerpt
from canary.traces.lenient_json import DECODER, parsed

_SEPARATORS = re.compile(r"[ \t\r\n,:]*")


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


class Node:
    __slots__ = ("_offsets", "_start", "_text", "file", "line", "pointer", "value")

    def __init__(self, value: Any, file: str, line: int = 0, pointer: str = "", text: str = "", start: int = 0) -> None:
        """A value that covers several lines comes with the text in which it starts at `start`."""
        self.value = value
        self.file = file
        self.line = line
        self.pointer = pointer
        self._text = text
        self._start = start
        self._offsets: dict[str | int, tuple[int, int]] | None = None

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
            value = self.value[key] if isinstance(self.value, list) and 0 <= key < len(self.value) else None
            pointer = f"{self.pointer}[{key}]"
        else:
            value = self.get(key)
            pointer = f"{self.pointer}.{key}" if self.pointer else key
        if not self._text or value is None:
            return Node(value, self.file, self.line, pointer)
        if self._offsets is None:
            self._offsets = dict(self._locate_children())
        line, start = self._offsets.get(key, (self.line, 0))
        return Node(value, self.file, line, pointer, self._text if start else "", start)

    def __iter__(self) -> Iterator["Node"]:
        """The items of a list. Any other value but null is its own only item."""
        if type(self.value) is not list:
            return iter(() if self.value is None else (self,))
        if self._text:
            return map(self.__getitem__, range(len(self.value)))
        file, line, pointer = self.file, self.line, self.pointer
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

    def _locate_children(self) -> Iterator[tuple[str | int, tuple[int, int]]]:
        """Parses the text again, since the parser keeps no positions. Only the nodes that a reader enters pay."""
        text, line, counted = self._text, self.line, self._start
        is_object = text[self._start] == "{"
        position, index = _after_separators(text, self._start + 1), 0
        while text[position] not in "]}":
            key: str | int = index
            if is_object:
                key, position = DECODER.raw_decode(text, position)
                position = _after_separators(text, position)
            line, counted = line + text.count("\n", counted, position), position
            yield key, (line, position)
            position, index = _after_separators(text, DECODER.raw_decode(text, position)[1]), index + 1


def _after_separators(text: str, position: int) -> int:
    match = _SEPARATORS.match(text, position)
    return match.end() if match else position
