"""Finding the Japanese sentence that was meant, by the fewest known rewordings that make it parse."""

import re
import unicodedata
from collections import deque
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from canary.diagnostics import InputError
from canary.language import ir
from canary.language.japanese.phrasings import PHRASINGS, QUOTED, Phrasing
from canary.language.japanese.printer import sentence
from canary.language.japanese.reading import read_statement
from canary.language.source import SourceText
from canary.language.spelling import COMMENT, LITERAL
from canary.language.values import digits
from canary.wording import Phrase

MAX_LENGTH = 200
"""Not counting quoted texts."""
MAX_TRIES = 60
_FIRST_MASK = 0xE100


class Repair(NamedTuple):
    sentences: tuple[str, ...] = ()
    """Every reading, as a valid sentence."""
    used: tuple[Phrasing, ...] = ()

    @property
    def slip(self) -> Phrase | None:
        return next((phrasing.slip for phrasing in reversed(self.used) if phrasing.slip), None)

    @property
    def is_guess(self) -> bool:
        return any(phrasing.is_guess for phrasing in self.used)


def repair(source: SourceText, in_suite: bool) -> Repair:
    return _repair(source.text, source.declared, in_suite)


@lru_cache(maxsize=512)
def _repair(text: str, declared: frozenset[str], in_suite: bool) -> Repair:
    """Cached, since editors ask again at each keystroke."""
    search = _Search(declared, in_suite)
    start = search.masked(text).strip().rstrip("。.!").strip()
    if len(start) > MAX_LENGTH:
        return Repair()
    waiting = deque([Repair((start,))])
    tried = {waiting[0].sentences}
    for _ in range(MAX_TRIES):
        if not waiting:
            break
        so_far = waiting.popleft()
        meant = [search.meanings(reading) for reading in so_far.sentences]
        if so_far.used and all(meant):
            return so_far._replace(sentences=tuple(dict.fromkeys(each for found in meant for each in found)))
        for further in search.rewordings(so_far):
            if further.sentences not in tried:
                tried.add(further.sentences)
                waiting.append(further)
    return Repair()


class _Search:
    def __init__(self, declared: frozenset[str], in_suite: bool) -> None:
        self._declared, self._in_suite = declared, in_suite
        self._literals: dict[str, str] = {}

    def masked(self, text: str) -> str:
        def mask(found: re.Match[str]) -> str:
            if found["comment"]:
                return ""
            return self._literals.setdefault(found[0], chr(_FIRST_MASK + min(len(self._literals), 1000)))

        text = re.sub(r"([\d.]+)÷100", lambda found: digits(Decimal(found[1]) / 100), text)
        plain = unicodedata.normalize("NFKC", re.sub(f"{LITERAL}|(?P<comment>{COMMENT})", mask, text))
        return re.sub(r"\s+(?=[ぁ-ゟ、])|(?<=[ぁ-ゟ、])\s+", "", plain)

    def _unmasked(self, text: str) -> str:
        literals = {mask: literal for literal, mask in self._literals.items()}
        return re.sub(QUOTED, lambda found: literals.get(found[0], found[0]), text)

    def meanings(self, masked: str) -> list[str]:
        """The sentence's readings as the printer writes them, which shows how its words were understood."""
        source = replace(SourceText.standalone(self._unmasked(masked)), declared=self._declared)
        try:
            statement = read_statement(source)
        except InputError as refusal:
            found = refusal.diagnostics[0]
            return [fix.text for fix in found.fixes] if str(found.code).startswith("japanese.two_ways") else []
        is_rule = statement is not None and (self._in_suite or not ir.is_reply_rule(statement))
        return [sentence(statement)] if statement and is_rule else []

    def rewordings(self, so_far: Repair) -> Iterator[Repair]:
        for phrasing in PHRASINGS:
            may_divide = len(phrasing.readings) == 1 or len(so_far.sentences) == 1
            if may_divide and phrasing.pattern.search(so_far.sentences[0]):
                reworded = (phrasing.pattern.sub(new, old) for old in so_far.sentences for new in phrasing.readings)
                yield Repair(tuple(map(self.masked, reworded)), (*so_far.used, phrasing))
