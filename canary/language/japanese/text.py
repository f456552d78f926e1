"""Normalises a sentence for the grammar, and maps positions back to what was typed."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

from canary.language.japanese.grammar import terminal
from canary.language.source import Span
from canary.language.spelling import COMMENT, LITERAL, nfc

QUOTED, REGEX, DECLARED = "\ue000", "\ue001", "\ue002"
"""The placeholders, as the grammar has them."""
KIND_OF_NAME = "(?<=.)ツール$|(?<=[a-z0-9*])(?:実行|処理|関数|機能|コール|使用|利用)$"
"""An ending that may be part of a name, or may only say what kind of thing it names."""

# A bare name that starts with one of these could be read as the word and a shorter name.
_LEADING_WORDS = (
    "_IN_A_ROW",
    "_EACH_TIME",
    "_TOGETHER",
    "ADVERB",
    "EVERY_UNIT",
    "_UP_TO",
    "_AT_LEAST",
    "_BECAUSE",
    "_PAST",
    "OPERATOR",
)
_WHOLE_WORDS = ("SPEAKER", "TRUTH", "JSON_PATH", "NUMBER", "NOW")
_PIECE = re.compile(rf"(?P<literal>{LITERAL})|(?P<comment>{COMMENT})|.[\u0300-\u036f\u3099\u309aﾞﾟ]*", re.DOTALL)
_PUNCTUATION = re.compile(r"[\s\u200b\u2060\ufeff,、.。]+")
_WORD_EDGE = re.compile(r"[^\Wぁ-ゟ]|[*\]¥$\ue000-\ue002-]")


class _Unit(NamedTuple):
    letter: str
    """One character, or a placeholder."""
    spelling: str
    """The text that `letter` stands for."""
    at: Span


class NormalizedSentence:
    """In ordinary width, with a placeholder for each quoted text, regex and declared name."""

    def __init__(self, typed: str, declared: Collection[str] = ()) -> None:
        self._length = len(typed)
        self._units = _without_punctuation(_with_declared(list(_units(typed)), declared))
        self.text = "".join(unit.letter for unit in self._units)

    def spelling(self, start: int, end: int) -> str:
        return "".join(unit.spelling for unit in self._units[start:end])

    def span(self, start: int, end: int) -> Span:
        """Where these characters were typed."""
        if start >= len(self._units):
            last = self._units[-1].at.end if self._units else self._length
            return Span(last, last)
        first = self._units[start].at.start
        return Span(first, self._units[min(end, len(self._units)) - 1].at.end if end > start else first)


def reads_bare(name: str) -> bool:
    """Whether `name` can be written without quotes or a declaration wherever a name can stand."""
    return bool(
        unicodedata.is_normalized("NFKC", name)
        and re.fullmatch(r"[^\W\d][\w.*\[\]-]*", name)
        and terminal("NAME").fullmatch(name)
        and not any(terminal(word).fullmatch(name) for word in _WHOLE_WORDS)
        and not any((found := terminal(word).match(name)) and found[0] != name for word in _LEADING_WORDS)
        and not terminal("FUNCTION").fullmatch(f"の{name}")
        and not re.search(KIND_OF_NAME, name)
    )


def names_no_tool(word: str) -> bool:
    """Whether the bare word is a keyword and so no tool's name, as in `個人情報は禁止`. It can still name a field."""
    is_own = any(terminal(name).fullmatch(word) for name in ("MEASURE", "PERSONAL", "_CONTENT"))
    return is_own or bool(re.fullmatch("(?i)json|検索結果|回答|応答|返答|敬語|丁寧語", word))


def _units(typed: str) -> Iterator[_Unit]:
    for piece in _PIECE.finditer(typed):
        at = Span(*piece.span())
        if piece["literal"]:
            yield _Unit(REGEX if piece[0][0] in "/／" else QUOTED, piece[0], at)
        elif not piece["comment"]:
            for letter in unicodedata.normalize("NFKC", piece[0]):
                yield _Unit("\ufffd" if letter in (QUOTED, REGEX, DECLARED) else letter, letter, at)


def _with_declared(units: list[_Unit], declared: Collection[str]) -> list[_Unit]:
    text = "".join(unit.letter for unit in units)
    spellings = {unicodedata.normalize("NFKC", name): nfc(name) for name in declared if not name.isascii()}
    needed = (name for name in spellings if name in text and not reads_bare(spellings[name]))
    if not (present := sorted(needed, key=len, reverse=True)):
        return units
    for found in reversed(list(re.finditer("|".join(map(re.escape, present)), text))):
        at = Span(units[found.start()].at.start, units[found.end() - 1].at.end)
        units[found.start() : found.end()] = [_Unit(DECLARED, spellings[found[0]], at)]
    return units


def _without_punctuation(units: list[_Unit]) -> list[_Unit]:
    """Drops spaces and punctuation, but keeps one mark between two words to separate them."""
    text = "".join(unit.letter for unit in units)
    kept: list[_Unit] = []
    position = 0
    for run in _PUNCTUATION.finditer(text):
        kept += units[position : run.start()]
        position = run.end()
        if run.start() and _WORD_EDGE.match(text, run.start() - 1) and _WORD_EDGE.match(text, position):
            mark = run[0] if run[0] in (".", ",") else "、" if re.search("[,、]", run[0]) else " "
            kept.append(_Unit(mark, mark, Span(units[run.start()].at.start, units[position - 1].at.end)))
    return kept + units[position:]
