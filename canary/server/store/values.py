"""Values as the database holds and compares them."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

MAX_ID = 2**63 - 1

# Not the voicing marks of kana, without which ガス would find カス.
_ACCENTS = re.compile("[\u0300-\u036f]")


def storable(values: Sequence[Any]) -> list[Any]:
    """SQLite refuses half a surrogate pair, and integers of more than 64 bits."""

    def fit(value: Any) -> Any:
        if isinstance(value, str) and not value.isascii():
            return value.encode("utf-8", "backslashreplace").decode()
        return max(-MAX_ID, min(value, MAX_ID)) if isinstance(value, int) else value

    return [fit(value) for value in values]


def searchable(text: str) -> str:
    """Without case, accents or width."""
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).casefold()


def marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def equalities(**wanted: object) -> tuple[list[str], list[object]]:
    """The conditions and values for the columns that are given."""
    given = {column: value for column, value in wanted.items() if value not in (None, "")}
    return [f"{column} = ?" for column in given], list(given.values())
