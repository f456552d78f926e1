"""Decides which tool and argument names from a log are safe to write into a policy. Values are never written."""

import re
import unicodedata
from functools import lru_cache

MAX_NAME_LENGTH = 128

# A model sometimes puts data where a name belongs.
_PERSONAL = re.compile(r"[\w.+-]+@[\w-]+\.[^\W\d][\w.-]*|\d[\d -]{5,}\d|[({]\s*\S.*", re.DOTALL)
_ARGUMENT = re.compile(r"[^\W\d][\w-]{0,63}")
_IDENTIFIER = re.compile(r"(^|[_-])(?i:id|uuid|key|number|no|code|path|name)$|[a-z](Id|ID)$|[^\x00-\x7f](ID|id)$|番号$")


@lru_cache(maxsize=4096)
def tool_pattern(tool: str) -> str:
    """The tool's name, with `*` in place of unprintable characters and anything that looks like personal data."""
    name = unicodedata.normalize("NFC", tool)
    name = name if len(name) <= MAX_NAME_LENGTH else name[: MAX_NAME_LENGTH // 4] + "*"
    name = "".join(letter if letter.isprintable() or letter == "\u3000" else "*" for letter in _PERSONAL.sub("*", name))
    return re.sub(r"\*+", "*", name)


@lru_cache(maxsize=4096)
def is_argument_name(name: str) -> bool:
    return bool(_ARGUMENT.fullmatch(name)) and not _PERSONAL.search(name) and unicodedata.is_normalized("NFC", name)


def names_an_identifier(argument: str) -> bool:
    return bool(_IDENTIFIER.search(argument))
