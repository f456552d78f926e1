"""Writing out the characters that JSON in a reply has escaped, so that a test for a word can find it."""

import json
import re

from canary.support.json_in_text import MAX_ATTEMPTS, decode_at
from canary.support.paths import MISSING

MAX_DEPTH = 3
"""Of JSON within a string of JSON, as a gateway wraps a bot's body."""

_NEEDLESS_ESCAPE = re.compile(r"\\u|\\/")
_OPENING = re.compile(r'\{\s*"|\[\s*["\[{]|^"', re.MULTILINE)
_STRING = re.compile(r'"(?:\\.|[^"\\])*+"')


def unescaped(text: str, depth: int = MAX_DEPTH) -> str:
    """It stays the same JSON, in the same layout."""
    if not (depth and _NEEDLESS_ESCAPE.search(text)):
        return text
    pieces, done, position, broken = [], 0, 0, 0
    while broken < MAX_ATTEMPTS and (opening := _OPENING.search(text, position)):
        value, end = decode_at(text, opening.start())
        if value is MISSING:
            position, broken = opening.start() + 1, broken + 1
            continue
        strings = _STRING.sub(lambda string: _rewritten(string[0], depth), text[opening.start() : end])
        pieces += [text[done : opening.start()], strings]
        done = position = end
    return "".join(pieces) + text[done:]


def _rewritten(string: str, depth: int) -> str:
    if not _NEEDLESS_ESCAPE.search(string):
        return string
    written = json.dumps(unescaped(json.loads(string), depth - 1), ensure_ascii=False)
    return written.encode(errors="backslashreplace").decode()  # Half a surrogate pair stays an escape.
