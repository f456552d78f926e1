"""An answer as sentences, without its Markdown."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from sentencex import segment

from canary.prose.courtesy import is_courtesy, without_preface
from canary.prose.fact import Fact
from canary.prose.fact_extraction import STAND_IN, ExtractedFacts, read_facts
from canary.prose.words import Word, read_words
from canary.traces.lenient_json import whole_characters

MAX_CHARACTERS = 1000
MASK = "[masked]"
"""Replaces a part of an answer that is not to be compared."""

LIST_MARK = re.compile(
    r"\s*(?:>\s*)*(?:[-*+]\s+|[•・●■]\s*|(?:\(?\d{1,4}[.)]\s+|[(（]?\d{1,2}[.)）．](?!\d)|[①-⑳]\s*)|Step \d+[:.]\s)"
)
_HEADING = re.compile(r"\s*(?:#{1,6}\s.*|\*\*[^*.。]+\*\*:?|【[^】]*】|[^\n]*[:：])\s*")
_EMPHASIS = re.compile(r"^\s*(?:#{1,6}\s|>)|\*\*|(?<!\w)__|__(?!\w)|`|(?<![\w*])\*(?=\w)|(?<=[\w.])\*(?![\w*])")
_LINK = re.compile(r"\[([^\[\]]{0,300})\]\((?:mailto:)?([^\s()]{1,2000})\)")
_LIST_IN_LINE = re.compile(r"(?:[(（]|(?<!\S)(?=\d[.)]\s))(?P<mark>[\da-h])(?:[.)]\s|[)）])")
_WRAPPED = re.compile(r"(?<=[a-z,])\n(?=[a-z])")
_QUOTES = str.maketrans("‘’“”", "''\"\"")


def normalise(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_QUOTES)


@dataclass(frozen=True, eq=False)
class Sentence:
    text: str
    is_heading: bool = False
    ignored: Collection[str] = ()
    """Kinds of fact that are switched off."""
    is_list_item: bool = False
    number: int = 0
    """The item's number in a numbered list, else 0."""

    @cached_property
    def _stated(self) -> ExtractedFacts:
        return read_facts(without_preface(normalise(self.text)).replace(MASK, STAND_IN), self.ignored)

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self._stated.facts

    @property
    def wording(self) -> str:
        """What a model is shown."""
        return self._stated.wording

    @property
    def skeleton(self) -> str:
        """The text without its facts."""
        return self._stated.rest

    @cached_property
    def identity(self) -> str:
        """Equal for sentences that differ only in case, spacing and the final full stop."""
        return "".join(self.wording.casefold().split()).rstrip(".。!")

    @cached_property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for word in read_words(self.skeleton) if word.text != STAND_IN)

    @property
    def is_question(self) -> bool:
        return self.text.endswith(("?", "？"))

    @property
    def is_negated(self) -> bool:
        return any(word.negated for word in self.words)

    @cached_property
    def keys(self) -> frozenset[object]:
        """The sentence's words and facts, for measuring how much two sentences share."""
        keys: set[object] = {key for word in self.words for key in word.keys}
        return frozenset(keys | {fact.key for fact in self.facts})

    @cached_property
    def is_aside(self) -> bool:
        """Whether this is a heading or a courtesy, which may be added or dropped freely."""
        if any(not fact.incidental for fact in self.facts):
            return False
        return self.is_heading or is_courtesy(self.wording)

    def spelling(self, words: Collection[Word]) -> str:
        """The parts of the original text that hold `words`, including the function words between them."""
        text = normalise(self.text)
        stretches: list[tuple[int, int]] = []
        position, adjoins = 0, False
        for word in self.words:
            if not (found := _as_written(word).search(text, position)):
                continue
            if word in words:
                stretches.append((stretches.pop()[0] if adjoins else found.start(), found.end()))
            position, adjoins = found.end(), word in words
        written = self.text if len(self.text) == len(text) else text
        spelled = " … ".join(written[start:end] for start, end in stretches)
        return spelled or " ".join(word.text.replace("_", " ") for word in words)


def _as_written(word: Word) -> re.Pattern[str]:
    """A lone kanji is the stem of a verb or adjective, and is read with its ending."""
    ending = "[いうきくけしすちつみむめりるれえ]?" if len(word.text) == 1 else ""
    return re.compile(rf"(?<![A-Za-z]){re.escape(word.text).replace('_', '.{1,6}?')}{ending}", re.IGNORECASE)


@lru_cache(maxsize=256)
def read_sentences(text: str, ignored: frozenset[str] = frozenset()) -> list[Sentence]:
    """Cached, since each sample is compared with many others."""
    sentences = []
    lines = _WRAPPED.sub(" ", whole_characters(text)).splitlines()
    numbered = sum(map(bool, map(_number, lines))) > 1
    for line in lines:
        parts = [part for part in _split(_plain(line, numbered=numbered)) if any(map(str.isalnum, part))]
        heading = bool(_HEADING.fullmatch(line)) if len(line) <= MAX_CHARACTERS else False
        is_item = len(parts) == 1 and bool(LIST_MARK.match(line))
        number = _number(line) if numbered else 0
        sentences += [Sentence(part, heading and part is parts[-1], ignored, is_item, number) for part in parts]
    return sentences


def _plain(line: str, *, numbered: bool) -> str:
    """Strips Markdown. A number is a list mark only among others: "Press (1)" and a lone "(2) Cancel" state a fact."""
    line = _EMPHASIS.sub("", _LINK.sub(r"\1 (\2)", line))
    marks = [ord(mark["mark"]) for mark in _LIST_IN_LINE.finditer(line)]
    if len(marks) > 1 and marks == list(range(marks[0], marks[0] + len(marks))):
        line = _LIST_IN_LINE.sub("", line)
    if (mark := LIST_MARK.match(line)) and (numbered or not _number(line)):
        line = line[mark.end() :]
    if line.lstrip().startswith("|"):
        line = ", ".join(cell.strip() for cell in line.strip().strip("|").split("|"))
    return line


def _number(line: str) -> int:
    mark = LIST_MARK.match(_EMPHASIS.sub("", line[:20]))
    digits = mark and re.search(r"\d+", normalise(mark[0]))
    return int(digits[0]) if digits else 0


def _split(line: str) -> Iterator[str]:
    for sentence in segment("en", line):
        while len(sentence) > MAX_CHARACTERS:
            cut = max(sentence.rfind(mark, MAX_CHARACTERS // 2, MAX_CHARACTERS) for mark in " 、,") + 1
            yield sentence[: cut or MAX_CHARACTERS].strip()
            sentence = sentence[cut or MAX_CHARACTERS :]
        yield sentence.strip()
