"""Short, readable texts that a regex matches."""

import re
import string
import warnings
from collections.abc import Iterator
from functools import lru_cache
from re import _parser
from typing import Any

from canary.language import ir
from canary.language.tests import searcher

VARIANTS = 6
MAX_LENGTH = 20_000

_ALPHABET = string.ascii_lowercase + "1234567890" + string.ascii_uppercase + " " + string.punctuation + "あア字\n\t"
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w", "NOT_DIGIT": r"\D", "NOT_SPACE": r"\S", "NOT_WORD": r"\W"}
_RUN = 3
"""How many characters stand for `+`."""


@lru_cache(maxsize=512)
def regex_samples(regex: ir.Regex) -> tuple[str, ...]:
    """Texts that are confirmed to match. There may be none, as when the regex contradicts itself."""
    with warnings.catch_warnings(action="ignore"):
        tree = _parser.parse(regex.source)
    matches = searcher(regex)
    return tuple(text for text in dict.fromkeys(_drafts(tree)) if matches(text) is True)


def _drafts(tree: Any) -> Iterator[str]:
    for variant in range(VARIANTS):
        try:
            text = _Writer(variant).write(tree)
        except RecursionError:
            return
        yield from (text.strip(), text)
        if variant == VARIANTS - 1:
            # The padding satisfies a lookahead for a length, or a \B.
            yield from (text + "a" * 32, f"a{text}a")


class _Writer:
    """Writes a text for a parsed regex.

    Variants pick different branches and characters, and alternate between writing out lookbehinds and lookaheads.
    """

    def __init__(self, variant: int) -> None:
        self._variant = variant
        self._groups: dict[int, str] = {}

    def write(self, tree: Any, position: int = 0) -> str:
        return "".join(self._part(operation.name, value, position) for operation, value in tree)[:MAX_LENGTH]

    def _part(self, operation: str, value: Any, position: int) -> str:
        match operation:
            case "LITERAL":
                return chr(value)
            case "NOT_LITERAL":
                return "b" if chr(value) in "aA" else "a"
            case "ANY":
                return "a"
            case "IN":
                members = _members(tuple((kind.name, member) for kind, member in value))
                return members[(position + self._variant // 2) % len(members)] if members else ""
            case "BRANCH":
                return self.write(value[1][self._variant % len(value[1])], position)
            case "SUBPATTERN":
                text = self._groups[value[0]] = self.write(value[3], position)
                return text
            case "ATOMIC_GROUP":
                return self.write(value, position)
            case "GROUPREF":
                return self._groups.get(value, "")
            case "GROUPREF_EXISTS":
                return self.write((value[1] if value[0] in self._groups else value[2]) or (), position)
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                return self._repeat(*value)
            case "ASSERT" if (value[0] < 0) != bool(self._variant % 2):
                return self.write(value[1], position)
        return ""

    def _repeat(self, least: int, most: int, tree: Any) -> str:
        first = self.write(tree)
        if least == 0:
            # `.*` between two words reads better as a space than as nothing.
            if self._variant == 0 and most > 1 and (first == " " or [part[0].name for part in tree] == ["ANY"]):
                return " "
            return first if most and self._variant == 3 else ""
        count = min(_RUN, most) if least == 1 and len(first) == 1 and first.isalnum() and self._variant < 4 else least
        count = min(count, MAX_LENGTH // max(len(first), 1))
        return first + "".join(self.write(tree, position) for position in range(1, count))


@lru_cache(maxsize=256)
def _members(items: tuple[tuple[str, Any], ...]) -> str:
    """Some characters of a class, all digits or all one case, so that a run of them reads like a number or word."""
    negated = items[0][0] == "NEGATE"
    own = "".join(
        chr(value) if kind == "LITERAL" else "".join(map(chr, range(value[0], min(value[0] + 9, value[1] + 1))))
        for kind, value in items
        if kind in ("LITERAL", "RANGE")
    )
    found = [char for char in dict.fromkeys(_ALPHABET + own) if any(_holds(*item, char) for item in items) != negated]
    if not found or not found[0].isalnum():
        return "".join(found[:1])
    sort = (found[0].isdigit(), found[0].islower(), True)
    return "".join(char for char in found if (char.isdigit(), char.islower(), char.isalnum()) == sort)


def _holds(kind: str, value: Any, char: str) -> bool:
    if kind == "CATEGORY":
        return bool(re.match(_CATEGORIES[value.name.removeprefix("CATEGORY_")], char))
    return bool(value[0] <= ord(char) <= value[1]) if kind == "RANGE" else kind == "LITERAL" and chr(value) == char
