"""Finds words that every sample has, and that a new answer replaces with words that no sample has."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from canary.drift.text.answer import Answer
from canary.prose.lexicon import stem
from canary.prose.words import FUNCTION_WORDS

MAX_TOKENS = 3000
MAX_REPLACED = 3
SHARED = 0.5
MIN_AROUND = 3
"""The number of unchanged tokens needed around a substitution, on both sides together."""

_TOKEN = re.compile(r"[\u3400-\u9fff々]+|[ァ-ヺー]+|[ぁ-ん]+|\d+(?:[.,:]\d+)*|[^\W\d_ぁ-ヿ\u3400-\u9fff]+|[^\w\s]")
_BREAK = re.compile(r"(?<=[.!?])\s|(?<=[。！？])|\n")
_SMALL = re.compile(r"[ぁ-ん]+|\W")


class Substitution(Struct, frozen=True):
    sample: Answer
    edited: Answer
    """The sample with only this substitution applied. One change is far easier to judge than a whole rewording."""
    lost: frozenset[str]
    sentence: str
    """The sentence of the new answer that has the substitution."""


def tokens_in(answer: Answer) -> list[str]:
    return [stem(token.lower()) for token in _TOKEN.findall(answer.prose)]


def substitutions(samples: Sequence[Answer], current: Answer) -> Iterator[Substitution]:
    """Yields each substitution once, from the first sample that shows it."""
    now, recorded = tokens_in(current), list(map(tokens_in, samples))
    lost = _content_words(set(recorded[0]).intersection(*recorded).difference(now))
    new = _content_words(set(now).difference(*recorded))
    for sample, before in zip(samples, recorded, strict=True):
        if not lost or not new:
            return
        blocks = SequenceMatcher(None, before[:MAX_TOKENS], now[:MAX_TOKENS], autojunk=False).get_matching_blocks()
        for left, right in pairwise(blocks):
            old, put = slice(left.a + left.size, right.a), slice(left.b + left.size, right.b)
            gone = lost.intersection(before[old])
            is_small = max(len(before[old]), len(now[put])) <= MAX_REPLACED and left.size + right.size >= MIN_AROUND
            if gone and is_small and not new.isdisjoint(now[put]):
                (start, end), (new_start, new_end) = _span(sample.prose, old), _span(current.prose, put)
                sentence = _sentence_at(current.prose, new_start)
                # A term in another script is a translation, which models mistake for a different term.
                is_gloss = sample.prose[start:end].isascii() != current.prose[new_start:new_end].isascii()
                if not is_gloss and _are_alike(_sentence_at(sample.prose, start), sentence):
                    lost -= gone
                    edited = sample.prose[:start] + current.prose[new_start:new_end] + sample.prose[end:]
                    yield Substitution(sample, replace(sample, prose=edited), frozenset(gone), sentence)


def _sentence_at(text: str, position: int) -> str:
    return _BREAK.split(text[:position])[-1] + _BREAK.split(text[position:])[0]


def _are_alike(*sentences: str) -> bool:
    ours, theirs = (_content_words(set(tokens_in(Answer(sentence)))) for sentence in sentences)
    return len(ours & theirs) >= SHARED * min(len(ours), len(theirs))


def _content_words(tokens: set[str]) -> set[str]:
    return {token for token in tokens if token not in FUNCTION_WORDS and not _SMALL.fullmatch(token)}


def _span(text: str, tokens: slice) -> tuple[int, int]:
    found = list(_TOKEN.finditer(text))[tokens]
    return found[0].start(), found[-1].end()
