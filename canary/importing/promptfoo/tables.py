"""Tests that stand in a table. The suite reads the table itself, unless a row needs more than a dataset can say."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from canary.documents.datasets import Dataset, Layout, read_dataset
from canary.documents.promptfoo.assertions import from_cell, translate
from canary.documents.promptfoo.templates import UntranslatableError, is_template
from canary.documents.scalars import as_number
from canary.documents.yaml_document import Document
from canary.importing.promptfoo.config import ConfigValue, is_file
from canary.support.access import TRUSTED

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")

_EXPECTED = "__expected"
_LABELS = ("__description", "__metric", "__metadata")


def read_table(file: Path, sheet: str | None, wanted: set[str]) -> Dataset:
    return read_dataset(file, wanted, TRUSTED.max_cases, Layout(sheet=sheet))


def expected_columns(table: Dataset) -> list[str]:
    return [column for column in table.columns if column.lower().startswith(_EXPECTED)]


def is_self_contained(table: Dataset) -> bool:
    for row in table.rows:
        for column, cell in row.cells.items():
            if not cell.strip() or column.startswith(_LABELS):
                continue
            if column.lower().startswith(_EXPECTED):
                try:
                    translate(from_cell(cell))
                except UntranslatableError:
                    return False
            elif column.startswith("__") or is_file(cell) or is_template(cell):
                return False
    return True


def row_tests(table: Dataset, document: Document) -> Iterator[ConfigValue]:
    for row in table.rows:
        special = {column[2:]: cell for column, cell in row.cells.items() if column.startswith("__") and cell.strip()}
        test: dict[str, Any] = {
            "vars": {column: cell for column, cell in row.cells.items() if not column.startswith("__")},
            "assert": [from_cell(special[name]) for name in special if name.lower().startswith(_EXPECTED[2:])],
            "options": {
                name: cell for name, cell in special.items() if name.startswith(("prefix", "suffix", "config"))
            },
            "metadata": {name[9:]: cell for name, cell in special.items() if name.startswith("metadata:")},
            "description": special.get("description"),
            "providerOutput": special.get("providerOutput"),
            "threshold": as_number(special.get("threshold", "")),
        }
        yield ConfigValue(test, document, (row.place.file, row.place.line), row.place)
