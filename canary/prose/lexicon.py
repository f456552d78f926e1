"""Stems, and words that mean the same or the opposite."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct
from snowballstemmer.english_stemmer import EnglishStemmer

from canary.prose import vocabulary


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    # A stemmer has mutable state, so threads cannot share one.
    return "_".join(EnglishStemmer().stemWords(word.split("_"))) if word.isascii() else word


class Sense(Struct, frozen=True):
    """One side of a pair of opposites."""

    pair: str
    positive: bool
    denies: bool = False
    depends_on_order: bool = False


def _rows(key: str) -> Iterator[tuple[str, list[list[str]]]]:
    """Each row with the stems between its bars."""
    for line in vocabulary.entries(key):
        sides = (side.replace("-", "_").split() for side in line.lstrip("!~").split("|"))
        yield line, [list(dict.fromkeys(map(stem, side))) for side in sides]


def _read_opposites() -> dict[str, list[Sense]]:
    senses = defaultdict(list)
    for number, (line, sides) in enumerate(_rows("opposites")):
        for positive, words in zip((True, False), sides, strict=True):
            for word in words:
                senses[word].append(Sense(str(number), positive, line[0] == "!" and not positive, line[0] == "~"))
    return dict(senses)


_SENSES = _read_opposites()
ALTERNATIVES = {
    word: (kind, choice)
    for kind, (_, sides) in enumerate(_rows("alternatives"))
    for choice, words in enumerate(sides)
    for word in words
}
"""For a stem, the kind of thing that it names, and which one of that kind."""

PHRASES = frozenset(word for word in (*_SENSES, *ALTERNATIVES) if "_" in word)
JAPANESE_ENTRIES = sorted((word for word in (*_SENSES, *ALTERNATIVES) if not word.isascii()), key=len, reverse=True)

_NEGATIVE_AFFIX = re.compile(r"(?:non_?|un|in|im|il|ir|dis)(\w{3,})|(\w{3,})less|[不非未無](\w+)")
_NOT_AN_AFFIX = vocabulary.pattern("not_affixes")
_SURELY_NEGATIVE = re.compile(r"non|un\w+(?:ed|able|ible|ary|al)$|[不非未]")


@lru_cache(maxsize=65536)
def senses_of(word: str) -> tuple[Sense, ...]:
    """Each word is the opposite of itself with a negative affix: "refundable" of "non-refundable"."""
    own = (Sense(stem(word), True), *_SENSES.get(stem(word), ()))
    affixed = _NEGATIVE_AFFIX.fullmatch(word)
    if not affixed or _NOT_AN_AFFIX.match(word):
        return own
    base = stem(affixed[affixed.lastindex or 1])
    denies = base in _SENSES or bool(_SURELY_NEGATIVE.match(word))
    reversed_senses = (Sense(sense.pair, not sense.positive, denies) for sense in _SENSES.get(base, ()))
    return (*own, Sense(base, False, denies), *reversed_senses)


def family_of(word: str) -> str:
    """One name for a word, its inflections, and the synonyms and opposites that are known."""
    senses = [sense for sense in senses_of(word) if not sense.depends_on_order]
    return senses[-1].pair
