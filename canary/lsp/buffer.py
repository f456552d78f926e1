"""An open file, and conversion between our places and an editor's positions."""

from functools import cached_property

from lsprotocol import types
from pygls.workspace import PositionCodec

from canary.authoring.outline import DocumentOutline
from canary.diagnostics import Place


class Buffer:
    """One version of the text. pygls' own lines also end at U+2028 and form feeds, which an editor's do not."""

    def __init__(self, uri: str, file: str, text: str, version: int | None, codec: PositionCodec) -> None:
        self.uri, self.file, self.version, self.codec = uri, file, version, codec
        self.text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self.lines = self.text.split("\n")
        self._mark_units = codec.client_num_units(text[: len(text) - len(text.lstrip("\ufeff"))])

    @cached_property
    def outline(self) -> DocumentOutline:
        return DocumentOutline(self.text, self.file)

    def place(self, position: types.Position) -> Place:
        """The place of the character after the cursor."""
        number = min(position.line, len(self.lines) - 1)
        line = self.lines[number]
        column, units = 0, self._mark_units * (number == 0)
        while column < len(line) and (units < position.character or number < position.line):
            units += self.codec.client_num_units(line[column])
            column += 1
        return Place(self.file, number + 1, column + 1, source_line=line)

    def range(self, first: Place, last: Place | None = None) -> types.Range:
        """From the start of `first` to the end of `last`. A place with no column is its whole line."""
        last = last or first
        end = last.column - 1 + last.length if last.column else len(self.text)
        return types.Range(self._position(first.line, first.column - 1), self._position(last.line, end))

    def _position(self, line: int, column: int) -> types.Position:
        number = min(max(line, 1), len(self.lines)) - 1
        units = self.codec.client_num_units(self.lines[number][: max(column, 0)])
        return types.Position(number, units + self._mark_units * (number == 0))
