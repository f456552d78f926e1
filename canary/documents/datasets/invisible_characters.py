"""Warns of characters that a spreadsheet hides. With one in its cell, a `does not contain` passes any reply."""

import re
from collections.abc import Iterator, Set

from canary.diagnostics import Diagnostic, warning
from canary.documents.datasets.rows import Dataset

_INVISIBLE = re.compile("[\u00a0\u202f\u200b\u2060\ufeff]")


def invisible_character_warnings(dataset: Dataset, checked: Set[str]) -> Iterator[Diagnostic]:
    """Gives one warning per column that assertions use, at the first affected cell."""
    for column in filter(checked.__contains__, dataset.columns):
        flawed = [(row, flaw) for row in dataset.rows if (flaw := _flaw(row.cells.get(column, "")))]
        if flawed:
            row, flaw = flawed[0]
            others = f" (the first of {len(flawed):,} such rows)" if len(flawed) > 1 else ""
            hint = "an assertion looks for the cell exactly as it is; type it again without that"
            yield warning(f"the cell under `{column}` has {flaw}{others}", row.place, hint)


def _flaw(cell: str) -> str | None:
    if found := _INVISIBLE.search(cell):
        return f"a no-break or zero-width space (U+{ord(found[0]):04X})"
    return "a space or line end at its start or end" if cell != cell.strip() else None
