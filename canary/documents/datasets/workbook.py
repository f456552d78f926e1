"""Excel's .xlsx workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Set
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter, range_boundaries

from canary.diagnostics import InputError, Place, warning
from canary.documents.datasets.cell_text import cell_text
from canary.documents.datasets.rows import Dataset, Layout
from canary.documents.datasets.table import MAX_COLUMNS, MAX_TITLE_ROWS, Record, header_score, read_rows
from canary.documents.positions import MAX_SHOWN_LINE
from canary.language.spelling import folded
from canary.support.files import MAX_TEXT_BYTES
from canary.support.redaction import excerpt

MAX_SHEET_ROWS = 2**20

# Markers for a cell that has no value. XML cannot contain NUL, so they never collide with real text.
_UNCALCULATED, _FAILED = "\0formula", "\0error"
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")


def read_workbook(data: bytes, file: str, wanted: Set[str], max_rows: int, layout: Layout) -> Dataset:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # openpyxl warns of styles and extensions, which do not affect values
            return _read(data, file, wanted, max_rows, layout)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl raises arbitrary exceptions on a damaged file
        hint = "open it and save it again as .xlsx, or as CSV UTF-8"
        raise InputError(
            f"this is no .xlsx workbook that can be read: {excerpt(str(error))}", Place(file), hint
        ) from None


def _read(data: bytes, file: str, wanted: Set[str], max_rows: int, layout: Layout) -> Dataset:
    parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    if sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels"))) > MAX_TEXT_BYTES:
        message = f"this workbook unpacks to more than the limit of {MAX_TEXT_BYTES // 2**20} MiB"
        raise InputError(message, Place(file), "save the sheet as CSV UTF-8")
    sheets = _candidates(_open(data, values=True), file, layout.sheet)
    tops = {sheet.title: list(islice(_records(sheet, data), MAX_TITLE_ROWS + 1)) for sheet in sheets}
    headers = {title: _header(top, wanted) for title, top in tops.items() if top}
    if not headers:
        return Dataset((), [])
    merits = {title: header_score(header, wanted, in_table=True)[0] for title, header in headers.items()}
    title, *alike = (title for title, merit in merits.items() if layout.columns or merit == max(merits.values()))
    header = Record(0, list(layout.columns)) if layout.columns else headers[title]

    def locate(record: Record) -> Place:
        shown = " | ".join(" ".join(cell.replace("\0", "#").split()) for cell in record.cells).rstrip(" |")
        return Place(file, record.line, 1, len(shown), shown if len(shown) <= MAX_SHOWN_LINE else "")

    sheet = next(sheet for sheet in sheets if sheet.title == title)
    below = (record for record in _records(sheet, data) if record.line > header.line)
    dataset = read_rows(
        header, (_usable(record, header, wanted, locate(record)) for record in below), locate, max_rows, ""
    )
    if not alike:
        return dataset
    message = f"only the sheet `{title}` is read, and not {', '.join(f'`{other}`' for other in alike[:10])}"
    return Dataset(dataset.columns, dataset.rows, (warning(message, Place(file), "give each case its `sheet`"),))


def _open(data: bytes, *, values: bool) -> Any:
    return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=values, keep_links=False)


def _candidates(workbook: Any, file: str, name: str | None) -> list[Any]:
    if name is None:
        return [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    named = [sheet for sheet in workbook.worksheets if folded(sheet.title) == folded(name)]
    named = named or [sheet for number, sheet in enumerate(workbook.worksheets, 1) if str(number) == name]
    if not named:
        raise InputError(
            f"there is no sheet `{name}`", Place(file), f"the sheets are: {', '.join(workbook.sheetnames)}"
        )
    return named


def _header(top: list[Record], wanted: Set[str]) -> Record:
    in_table = sum(map(bool, top[-1].cells)) > 1
    return max(top, key=lambda record: header_score(record, wanted, in_table=in_table))


def _records(sheet: Any, data: bytes) -> Iterator[Record]:
    """The rows that are not blank. A cell that is merged down over several rows counts for each."""
    with sheet._get_source() as part:  # a read-only sheet does not expose its merged cells
        source = part.read()
    ranges = (range_boundaries(found.decode()) for found in _MERGED.findall(source))
    merged_until = {(top, left): bottom for left, top, _, bottom in ranges}
    sheet.reset_dimensions()  # Some writers state a size that leaves rows out.
    formulas = None
    if _FORMULA.search(source):
        (twin := _open(data, values=False)[sheet.title]).reset_dimensions()
        formulas = twin.iter_rows()
    carried: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(islice(sheet.iter_rows(), MAX_SHEET_ROWS), 1):
        written = next(formulas) if formulas else row
        cells = list(map(_text, row[: MAX_COLUMNS + 1], written))
        if not "".join(cells).strip():
            continue
        carried = {index: each for index, each in carried.items() if number <= each[0]}
        cells += [""] * (max(carried, default=0) + 1 - len(cells))
        for index, text in enumerate(cells):
            if index in carried:
                cells[index] = carried[index][1]
            elif bottom := merged_until.get((number, index + 1)):
                carried[index] = bottom, text
        while cells and not cells[-1]:
            cells.pop()
        yield Record(number, cells)


def _text(cell: Any, written: Any) -> str:
    if cell.data_type == "e":
        return _FAILED
    # A formula that gave empty text has the type of text.
    if cell.value is None and written.data_type == "f" and cell.data_type == "n":
        return _UNCALCULATED
    return cell_text(cell.value, cell.number_format)


def _usable(record: Record, header: Record, wanted: Set[str], place: Place) -> Record:
    """Pads the record to the header's width. Raises if a wanted column has an error or an uncalculated formula."""
    cells = record.cells + [""] * (len(header.cells) - len(record.cells))
    for index, (name, text) in enumerate(zip(header.names, cells, strict=False)):
        if text in (_FAILED, _UNCALCULATED):
            if folded(name) in map(folded, wanted):
                cell = f"{get_column_letter(index + 1)}{record.line}"
                what = "an error" if text == _FAILED else "a formula that was never calculated"
                raise InputError(f"the cell {cell} holds {what}", place, "open the workbook, check it and save it")
            cells[index] = ""
    return Record(record.line, cells)
