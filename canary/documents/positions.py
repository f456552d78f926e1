"""From offsets in a file, or in one of its YAML strings, to lines and columns."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from canary.diagnostics import Place

MAX_SHOWN_LINE = 2000

_ESCAPE = r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\x\w{2}|\\u\w{4}|\\U\w{8}|\\."
_UNITS = {'"': re.compile(rf"{_ESCAPE}|\S", re.DOTALL), "'": re.compile(r"''|\S")}
_VISIBLE = re.compile(r"\S")
_BLANK_ESCAPES = frozenset("tnvfrN_LP \t\n")


class Lines:
    def __init__(self, text: str, file: str) -> None:
        self.text = text
        self.file = file

    @cached_property
    def all(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.all[:-1]), initial=0))

    def place(self, start: int, end: int) -> Place:
        """The place between two offsets, cut off at the end of its first line."""
        number = bisect_right(self._starts, start)
        line, column = self.all[number - 1], start - self._starts[number - 1]
        length = max(min(end - start, len(line) - column), 1)
        return Place(self.file, number, column + 1, length, line if len(line) <= MAX_SHOWN_LINE else "")

    def line(self, number: int) -> Place:
        return self.place(self._starts[number - 1], len(self.text))


def character_spans(value: str, text: str, start: int, end: int, style: str) -> list[tuple[int, int]]:
    """The source span of each character of a YAML string `value`, which is written at `text[start:end]`.

    Folding and indentation only change white space, so the other characters can be matched up in order.
    """
    if style in ("|", ">"):
        start = text.find("\n", start, end) + 1 or end
    elif style:
        start, end = start + 1, end - 1
    units = (unit.span() for unit in _UNITS.get(style, _VISIBLE).finditer(text, start, end) if not _is_blank(unit[0]))
    spans, last = [], start
    for character in value:
        span = (last, last) if character.isspace() else next(units, (last, last))
        spans.append(span)
        last = span[1]
    return [*spans, (last, last)]


def _is_blank(unit: str) -> bool:
    if len(unit) < 2 or unit[0] != "\\":
        return False
    return unit[1] in _BLANK_ESCAPES or (len(unit) in (4, 6, 10) and chr(int(unit[2:], 16)).isspace())
