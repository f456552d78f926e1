"""The words of each language, which are data in `languages/`."""

import re
import tomllib
from pathlib import Path
from typing import Any

_LANGUAGES = [
    tomllib.loads(path.read_text("utf-8")) for path in sorted(Path(__file__).with_name("languages").glob("*.toml"))
]


def entries(key: str) -> list[Any]:
    """The entries of all languages together, since one answer may mix them."""
    return [entry for language in _LANGUAGES for entry in language.get(key, ())]


def words(key: str) -> list[str]:
    return " ".join(entries(key)).split()


def any_of(*keys: str) -> str:
    return "(?:" + ("|".join(entry for key in keys for entry in entries(key)) or "(?!)") + ")"


def pattern(*keys: str) -> re.Pattern[str]:
    return re.compile(any_of(*keys), re.IGNORECASE)
