"""Pairs the recorded sentences with the new sentences that correspond to them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct

from canary.prose.sentences import Sentence
from canary.prose.words import Word, words_missing

if TYPE_CHECKING:
    from canary.models.embedding import Vectors

CANDIDATES = 3
MAX_POSTINGS = 50
BLOCK_ROWS = 512
OVERLAP_WEIGHT = 0.5

Embed = Callable[[Sequence[str]], "Sequence[Vectors]"]


class SentenceMatch(Struct, frozen=True):
    sentence: Sentence
    overlap: float
    cosine: float | None

    @property
    def score(self) -> float:
        return (self.cosine or 0) + OVERLAP_WEIGHT * self.overlap


def overlap(first: Sentence, second: Sentence) -> float:
    """The share of their words and facts that they have in common."""
    return 2 * len(first.keys & second.keys) / (len(first.keys) + len(second.keys) or 1)


class AlignedAnswer:
    """One answer's sentences, and how they relate to the other answer's."""

    def __init__(self, sentences: list[Sentence], other: list[Sentence]) -> None:
        self.sentences = sentences
        kept = {sentence.identity for sentence in other}
        self.changed = list({each.identity: each for each in sentences if each.identity not in kept}.values())
        self.claims = [sentence for sentence in self.changed if not sentence.is_aside]
        self.nearest: dict[Sentence, list[SentenceMatch]] = {}
        """For each changed sentence, the changed sentences of the other answer that are most like it."""

    def counterpart(self, sentence: Sentence) -> Sentence | None:
        matches = self.nearest[sentence]
        return matches[0].sentence if matches else None

    def in_order(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        return sorted(sentences, key=self._positions.__getitem__)

    @cached_property
    def _positions(self) -> dict[Sentence, int]:
        return {sentence: position for position, sentence in enumerate(self.sentences)}

    @cached_property
    def keys(self) -> Counter[object]:
        """The number of sentences that each word or fact occurs in, not counting asides."""
        return Counter(key for sentence in self.sentences if not sentence.is_aside for key in sentence.keys)

    @cached_property
    def words(self) -> list[Word]:
        return list({(word.stem, word.negated): word for each in self.sentences for word in each.words}.values())

    def words_lost(self, sentence: Sentence) -> list[Word]:
        """The words of `sentence` that are in none of its nearest matches."""
        return words_missing(
            sentence.words, [word for match in self.nearest[sentence] for word in match.sentence.words]
        )

    def standing_for(self, other: Sentence) -> list[Sentence]:
        """The claims whose counterpart is `other`. There are several if `other` merges them."""
        return self._by_counterpart.get(other, [])

    @cached_property
    def _by_counterpart(self) -> dict[Sentence | None, list[Sentence]]:
        claims = defaultdict(list)
        for claim in self.claims:
            claims[self.counterpart(claim)].append(claim)
        return claims


class Alignment:
    def __init__(self, recorded: list[Sentence], current: list[Sentence]) -> None:
        self.recorded = AlignedAnswer(recorded, current)
        self.current = AlignedAnswer(current, recorded)
        self.embed: Embed | None = None

    def align(self, embed: Embed | None) -> None:
        """Matches sentences by shared words, and also by embeddings if `embed` is given."""
        self.embed = embed
        for side, other in ((self.recorded, self.current), (self.current, self.recorded)):
            side.nearest = self._nearest(side.changed, other.changed)

    def cosine(self, first: str, second: str) -> float | None:
        if not self.embed:
            return None
        one, other = self.embed([first, second])
        return float(one @ other)

    def pairs(self, *, asides: bool = False) -> list[tuple[Sentence, Sentence]]:
        """Each recorded and new claim with its counterpart, the recorded one first."""
        recorded = self.recorded.changed if asides else self.recorded.claims
        forward = [(claim, self.recorded.counterpart(claim)) for claim in recorded]
        backward = [(self.current.counterpart(claim), claim) for claim in self.current.claims]
        return [(before, after) for before, after in dict.fromkeys([*forward, *backward]) if before and after]

    def are_mutual(self, before: Sentence, after: Sentence) -> bool:
        return self.recorded.counterpart(before) is after and self.current.counterpart(after) is before

    def are_one_to_one(self, before: Sentence, after: Sentence) -> bool:
        """Neither was merged with another sentence, nor split."""
        return self.recorded.standing_for(after) == [before] and self.current.standing_for(before) == [after]

    def _nearest(self, sentences: list[Sentence], others: list[Sentence]) -> dict[Sentence, list[SentenceMatch]]:
        nearest = {}
        candidates = zip(_by_words(sentences, others), self._by_meaning(sentences, others), strict=True)
        for position, (sentence, (by_words, by_meaning)) in enumerate(zip(sentences, candidates, strict=True)):
            in_place = [position * len(others) // len(sentences)] if others else []
            matches = [
                SentenceMatch(others[n], overlap(sentence, others[n]), self.cosine(sentence.wording, others[n].wording))
                for n in dict.fromkeys([*in_place, *by_words, *by_meaning])
            ]
            nearest[sentence] = sorted(matches, key=lambda match: -match.score)[:CANDIDATES]
        return nearest

    def _by_meaning(self, sentences: list[Sentence], others: list[Sentence]) -> list[list[int]]:
        if not self.embed or not sentences or not others:
            return [[] for _ in sentences]
        import numpy as np

        columns = np.array(self.embed([other.wording for other in others])).T
        count = min(CANDIDATES, len(others))
        nearest: list[list[int]] = []
        for start in range(0, len(sentences), BLOCK_ROWS):
            rows = np.array(self.embed([sentence.wording for sentence in sentences[start : start + BLOCK_ROWS]]))
            nearest += np.argpartition(rows @ columns, -count)[:, -count:].tolist()
        return nearest


def _by_words(sentences: Sequence[Sentence], others: Sequence[Sentence]) -> list[list[int]]:
    """Skips very common words, which say little and would make long answers take quadratic time."""
    postings = defaultdict(list)
    for position, other in enumerate(others):
        for key in other.keys:
            postings[key].append(position)
    nearest = []
    for sentence in sentences:
        shared = Counter(n for key in sentence.keys if len(postings[key]) <= MAX_POSTINGS for n in postings[key])
        nearest.append(sorted(shared, key=lambda n: (-shared[n], n))[: 2 * CANDIDATES])
    return nearest
