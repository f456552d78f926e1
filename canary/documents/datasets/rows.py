"""A dataset once it is read."""

from typing import NamedTuple

from msgspec import Struct

from canary.diagnostics import Diagnostic, InputError, Place


class Row(NamedTuple):
    cells: dict[str, str]
    """A short row has no entries for its missing columns."""
    place: Place


class Dataset(Struct, frozen=True):
    columns: tuple[str, ...]
    rows: list[Row]
    warnings: tuple[Diagnostic, ...] = ()


class Layout(NamedTuple):
    """A case's settings for reading its dataset."""

    columns: tuple[str, ...] = ()
    """For a table with no header. An empty name leaves its column out."""
    sheet: str | None = None


def too_many_rows(file: str, limit: int) -> InputError:
    return InputError(f"this dataset has more than the limit of {limit:,} rows", Place(file), "split it into several")
