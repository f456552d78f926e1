"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from itertools import islice

from canary.diagnostics import InputError, Place
from canary.documents.datasets.rows import Dataset
from canary.documents.datasets.table import MAX_TITLE_ROWS, Record, header_score, read_rows
from canary.documents.positions import Lines
from canary.support.files import MAX_TEXT_BYTES

_DELIMITERS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "bar"}
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)


def read_delimited(lines: Lines, wanted: Set[str], max_rows: int, columns: Sequence[str]) -> Dataset:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    delimiter, first = _find_first_row(lines, wanted, len(columns))
    # `a, b` in the first row shows that the space after each comma is only for looks.
    spaced = len(first.cells) > 1 and all(cell.startswith(" ") for cell in first.cells[1:] if cell)
    records = islice(_records(lines, delimiter, first.line, spaced=spaced), 0 if columns else 1, None)
    hint = f", or put a cell that holds a {_DELIMITERS.get(delimiter, delimiter)} in double quotes"

    def locate(record: Record) -> Place:
        return lines.line(record.line) if record.line else Place(lines.file)

    return read_rows(Record(0, list(columns)) if columns else first, records, locate, max_rows, hint)


def _records(lines: Lines, delimiter: str, first_line: int, *, spaced: bool = False) -> Iterator[Record]:
    """The rows that are not blank, each with the line on which it starts."""
    text = (f"{line}\n" for line in islice(lines.all, first_line - 1, None))
    reader = csv.reader(text, delimiter=delimiter, strict=True, skipinitialspace=spaced)
    start = first_line
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield Record(start, cells)
            start = first_line + reader.line_num
    except csv.Error:
        hint = 'put the whole cell in double quotes, and write each " inside it as ""'
        raise InputError("a quote in this row is not closed where its cell ends", lines.line(start), hint) from None


def _find_first_row(lines: Lines, wanted: Set[str], width: int) -> tuple[str, Record]:
    """Returns the delimiter and the first row. `width` is the number of columns of a table with no header, else 0."""
    declared = _SEPARATOR_LINE.fullmatch(lines.all[0].strip(" "))
    first_line = 2 if declared else 1
    delimiters = [declared[1]] if declared and declared[1] != '"' else list(_DELIMITERS)
    if lines.file.lower().endswith((".tsv", ".tab")):
        delimiters.sort(key=lambda delimiter: delimiter != "\t")
    candidates = []
    for delimiter in delimiters:
        with suppress(InputError):
            for record in islice(_records(lines, delimiter, first_line), MAX_TITLE_ROWS + 1):
                candidates.append((delimiter, record))
    if not candidates:
        return delimiters[0], next(_records(lines, delimiters[0], first_line), Record(len(lines.all), []))
    if width:
        delimiter = max(delimiters, key=[each for each, record in candidates if len(record.cells) == width].count)
        return next((candidate for candidate in candidates if candidate[0] == delimiter), candidates[0])
    # In a single-column list, a row with a stray delimiter must not be taken for the header.
    is_table = {delimiter: len(record.cells) > 1 for delimiter, record in candidates}
    return max(candidates, key=lambda candidate: header_score(candidate[1], wanted, in_table=is_table[candidate[0]]))
