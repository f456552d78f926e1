"""From the cells of a table to its rows, whether they come from text or from a workbook."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from typing import NamedTuple

from canary.diagnostics import InputError, Place, Problems
from canary.documents.datasets.rows import Dataset, Row, too_many_rows
from canary.language.spelling import folded

MAX_TITLE_ROWS = 20
MAX_COLUMNS = 1000
MAX_PROBLEMS = 20


class Record(NamedTuple):
    line: int
    """0 for a header that comes from the case's `columns`, not from the file."""
    cells: list[str]

    @property
    def names(self) -> list[str]:
        return [" ".join(cell.replace("\ufeff", "").split()).strip('"') for cell in self.cells]


def header_score(record: Record, wanted: Set[str], *, in_table: bool) -> tuple[int, bool, int, int]:
    """A sort key for finding the header: the row with the most wanted names, else the first with several cells."""
    names = [folded(name) for name in record.names if name]
    return len(set(map(folded, wanted)).intersection(names)), len(names) > 1 and in_table, -record.line, len(names)


def read_rows(
    header: Record, records: Iterable[Record], locate: Callable[[Record], Place], max_rows: int, stray_hint: str
) -> Dataset:
    columns = _columns(header, locate)
    rows, problems, refused = [], Problems(), 0
    for record in records:
        if record.cells == header.cells:
            continue  # Files that were joined end to end repeat their header.
        place = locate(record)
        if stray := _stray_cell(record.cells, columns, has_header=bool(header.line)):
            hint = f"name that column in {'the header' if header.line else '`columns`'}{stray_hint}"
            problems.error(f"cell {stray} of this row is under no column name", place, hint)
            if (refused := refused + 1) >= MAX_PROBLEMS:
                break
        # A cell of spaces looks empty, and as a `contains` it would be found in any reply.
        cells = {
            name: "" if cell.isspace() else cell for name, cell in zip(columns, record.cells, strict=False) if name
        }
        rows.append(Row(cells, place))
        if len(rows) > max_rows:
            raise too_many_rows(place.file, max_rows)
    problems.raise_errors()
    return Dataset(tuple(filter(None, columns)), rows)


def _columns(header: Record, locate: Callable[[Record], Place]) -> list[str]:
    columns = header.names
    if len(list(filter(None, columns))) > MAX_COLUMNS:
        raise InputError(f"this has more than the limit of {MAX_COLUMNS:,} columns", locate(header))
    for name, count in Counter(columns).items():
        if name and count > 1:
            raise InputError(f"two columns are named `{name}`", locate(header), "rename one of them")
    return columns


def _stray_cell(cells: Sequence[str], columns: Sequence[str], *, has_header: bool) -> int | None:
    """The 1-based position of a filled cell with no header. The first column is exempt: pandas puts its index there."""
    for index, cell in enumerate(cells):
        if index and (index >= len(columns) or (has_header and not columns[index])) and cell.strip():
            return index + 1
    return None
