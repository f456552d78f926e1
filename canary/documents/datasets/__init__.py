"""Reads datasets: tables of variables with one case per row, in CSV, TSV, .xlsx, JSON or JSON Lines."""

import re
from collections.abc import Set
from pathlib import Path

from canary.diagnostics import InputError, Place
from canary.documents.datasets.delimited import read_delimited
from canary.documents.datasets.json_rows import read_json_rows
from canary.documents.datasets.rows import Dataset, Layout, Row
from canary.documents.positions import Lines
from canary.documents.yaml_errors import code_fence
from canary.language.spelling import folded
from canary.support.files import decode_text, read_bytes

__all__ = ["Dataset", "Layout", "Row", "read_dataset"]

MAX_PARTS = 8_000_000
"""The limit on lines or JSON values. Checked before parsing, since tiny rows take many times their size in memory."""

_SAVE_AGAIN = "save it as .xlsx or CSV UTF-8, and name that file"
_ZIP = b"PK\x03\x04"
_BINARY_FORMATS = {
    _ZIP: ("a workbook other than .xlsx, or a zip archive", _SAVE_AGAIN),
    b"\xd0\xcf\x11\xe0": ("an older workbook (.xls), or one with a password", _SAVE_AGAIN),
    b"\x1f\x8b": ("compressed with gzip", "unpack it, and name that file"),
    b"PAR1": ("a Parquet file", "export it as CSV or JSON Lines"),
}


def read_dataset(path: Path, wanted: Set[str], max_rows: int, layout: Layout = Layout()) -> Dataset:  # noqa: B008
    """`wanted` holds the variable names that the case uses. They tell the header row from a title row above it."""
    data, file = read_bytes(path), str(path)
    if data.startswith(_ZIP) and b"xl/workbook.xml" in data:
        from canary.documents.datasets.workbook import read_workbook

        dataset = read_workbook(data, file, wanted, max_rows, layout)
    else:
        dataset = _read_text_table(data, path, wanted, max_rows, layout)
    if not dataset.rows:
        raise InputError("this dataset has no rows", Place(file), "add a row for each case, below the column names")
    return _spelt_as_wanted(dataset, wanted)


def _read_text_table(data: bytes, path: Path, wanted: Set[str], max_rows: int, layout: Layout) -> Dataset:
    file = str(path)
    for signature, (kind, hint) in _BINARY_FORMATS.items():
        if data.startswith(signature):
            raise InputError(f"this file is {kind}, which cannot be read", Place(file), hint)
    if path.suffix.lower() in (".yaml", ".yml"):
        raise InputError("a dataset cannot be YAML", Place(file), "use CSV, TSV, .xlsx, JSON or JSON Lines")
    lines = Lines(decode_text(data, file, or_shift_jis=True).lstrip("\ufeff").rstrip("\x1a"), file)
    is_json = path.suffix.lower() in (".json", ".jsonl", ".ndjson") or re.match(r'\s*(\[\s*)?\{\s*"', lines.text)
    if sum(map(lines.text.count, "\n,[{" if is_json else "\n")) > MAX_PARTS:
        message = f"this dataset has more than the limit of {MAX_PARTS:,} lines or JSON values"
        raise InputError(message, Place(file), "split it into several")
    if fence := code_fence(lines):
        raise InputError([fence])
    if layout.sheet is not None:
        raise InputError(
            "this dataset is no workbook, so it has no sheets", Place(file), "remove `sheet` from its case"
        )
    if is_json and layout.columns:
        raise InputError(
            "the rows of this dataset name their own columns", Place(file), "remove `columns` from its case"
        )
    if not lines.text.strip():
        return Dataset((), [])
    return (
        read_json_rows(lines, wanted, max_rows) if is_json else read_delimited(lines, wanted, max_rows, layout.columns)
    )


def _spelt_as_wanted(dataset: Dataset, wanted: Set[str]) -> Dataset:
    """Renames columns to the case's spelling, so that the heading `Question` fills `{question}`."""
    lacking = {folded(name): name for name in sorted(wanted - set(dataset.columns))}
    names = {column: column if column in wanted else lacking.pop(folded(column), column) for column in dataset.columns}
    if tuple(names.values()) == dataset.columns:
        return dataset
    rows = [Row({names[column]: cell for column, cell in row.cells.items()}, row.place) for row in dataset.rows]
    return Dataset(tuple(names.values()), rows, dataset.warnings)
