"""The top-level values of a JSON or JSON Lines file, one at a time. A top-level array is read item by item."""

import codecs
import json
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from canary.diagnostics import InputError, Place
from canary.support.files import encoding_error, unreadable
from canary.traces.lenient_json import is_cut_off, not_json, syntax_fault, value_at
from canary.traces.limits import MAX_VALUE_BYTES, refuse_too_many_parts, too_deep, too_large
from canary.traces.nodes import Node
from canary.traces.source import read_chunks

LOOSE = 0
"""The group of the values that stand in no array."""

# Files that were joined have byte order marks inside.
_CONTENT = re.compile("[^ \t\r\n\f\ufeff]")
_LONGEST_TOKEN = 16
_LONGEST_QUICK_LINE = 2**19


class Scanner:
    def __init__(self, chunks: Iterator[bytes], name: str) -> None:
        self._chunks = chunks
        self._name = name
        self._decoder = codecs.getincrementaldecoder("utf-8")()
        self._text = ""
        self._position = 0
        self._line = 1
        self._line_tried = 0

    def values(self) -> Iterator[tuple[int, Node]]:
        """Each value with its group: LOOSE, or the number of its array."""
        arrays = 0
        while mark := self._next_mark():
            if mark == "[":
                arrays += 1
                for item in self._items():
                    yield arrays, item
            else:
                yield LOOSE, self._whole_line() or self._value("")

    def _whole_line(self) -> Node | None:
        """The quick way for JSON Lines. None if the rest of the line is not one plain value."""
        if self._line == self._line_tried:
            return None
        self._line_tried = self._line
        while (end := self._text.find("\n", self._position)) < 0:
            if len(self._text) - self._position > _LONGEST_QUICK_LINE or not self._read_more():
                return None
        try:
            value = msgspec.json.decode(self._text[self._position : end])
        except (ValueError, RecursionError):
            return None
        node = Node(value, self._name, self._line)
        self._position, self._line = end + 1, self._line + 1
        return node

    def _items(self) -> Iterator[Node]:
        self._position += 1
        if self._next_mark() == "]":
            self._position += 1
            yield Node([], self._name, self._line)
            return
        index, mark = 0, ","
        while mark == ",":
            self._next_mark()
            yield self._value(f"[{index}]")
            mark = self._next_mark()
            self._position += 1
            index += 1
        if mark != "]":
            raise not_json("expecting ',' or ']'" if mark else "it is cut off", Place(self._name, self._line))

    def _next_mark(self) -> str:
        """Moves to the next character that is no space, and returns it; "" at the end."""
        while not (found := _CONTENT.search(self._text, self._position)):
            self._move_to(len(self._text))
            if not self._read_more():
                return ""
        self._move_to(found.start())
        return found[0]

    def _move_to(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self._position = position

    def _value(self, pointer: str) -> Node:
        line = self._line
        while True:
            try:
                value, end = value_at(self._text, self._position)
            except json.JSONDecodeError as error:
                may_go_on = is_cut_off(error) or len(self._text) - error.pos < _LONGEST_TOKEN
                if not (may_go_on and self._read_more()):
                    raise self._syntax_error(error) from None
            except RecursionError:
                raise too_deep(Place(self._name, line)) from None
            except ValueError:
                raise not_json("a number is too long", Place(self._name, line)) from None
            else:
                if isinstance(value, dict | list) or len(self._text) - end > _LONGEST_TOKEN or not self._read_more():
                    break
        start = self._position
        if end - start > MAX_VALUE_BYTES:
            raise too_large(Place(self._name, line))
        self._move_to(end)
        return Node(value, self._name, line, pointer, self._text[start:end] if self._line > line else "")

    def _read_more(self) -> bool:
        """Doubles what is unread, so that a large value is parsed only a few times."""
        unread = len(self._text) - self._position
        if unread > MAX_VALUE_BYTES:
            raise too_large(Place(self._name, self._line))
        pieces, size = [], 0
        while size <= min(unread, MAX_VALUE_BYTES - unread) and (chunk := next(self._chunks, None)) is not None:
            pieces.append(chunk)
            size += len(chunk)
        data = b"".join(pieces)
        try:
            more = self._decoder.decode(data, final=not data)
        except UnicodeDecodeError as error:
            line = self._line + self._text.count("\n", self._position) + data.count(b"\n", 0, error.start)
            place = Place(self._name, line)
            raise (encoding_error(data, place) if data else not_json("it is cut off", place)) from None
        if data:
            self._text, self._position = self._text[self._position :] + more, 0
            refuse_too_many_parts(self._text, Place(self._name, self._line))
        return bool(data)

    def _syntax_error(self, error: json.JSONDecodeError) -> InputError:
        before = self._text[self._position : error.pos]
        lines = before.rstrip().count("\n")
        # In JSON Lines, a line that stops short is noticed only on the next one.
        stops_short = before.endswith("\n") and not lines
        if stops_short or is_cut_off(error):
            return not_json("it is cut off", Place(self._name, self._line + lines))
        lines = before.count("\n")
        column = len(before) - before.rfind("\n") if lines else 0
        return not_json(syntax_fault(error), Place(self._name, self._line + lines, column))


def records_in(path: Path) -> Iterator[Node]:
    """The values of a file that belongs to the log that is being read."""
    try:
        with path.open("rb") as file:
            for _, record in Scanner(read_chunks(file, str(path), None), str(path)).values():
                yield record
    except OSError as error:
        raise unreadable(path, error) from None
