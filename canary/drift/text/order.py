"""Two things that changed places: steps, values, parties, or the ends of a journey."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from canary.drift.text.alignment import Alignment
from canary.drift.text.change import Change, quoted
from canary.prose import vocabulary
from canary.prose.fact import Fact
from canary.prose.sentences import Sentence

MAX_TOKENS = 40
MAX_VALUES = 40

Keys = frozenset[object]

_SEQUENCES = [re.compile(pattern, re.IGNORECASE) for pattern in vocabulary.entries("sequences")]
_JOINS = frozenset([*vocabulary.words("joins"), *",、・/&"])
_TOKEN = re.compile(r"[\u3400-\u9fff々]+|[ァ-ヺー]+|[ぁ-ん]+|(?<![a-z])(?!(?:an?|the)\b)[a-z\d]+|[^\w\s]")
_PARTS = re.compile(r"[;、]|,(?!\d{3})|\b(?:and|but|while|whereas|or)\b")


class _Value(NamedTuple):
    fact: Fact
    sentence: Sentence
    around: Keys
    """The words in its part of the sentence."""


def compare_order(alignment: Alignment) -> Iterator[Change]:
    if values := list(_swapped_values(alignment)):
        yield from values
        return
    yield from _swapped_items(alignment)
    for before, after in alignment.pairs():
        if alignment.are_mutual(before, after) and (swapped := _exchanged(before, after) or _reversed(before, after)):
            yield _change("meaning", *swapped, before, after, before.text)


def _change(kind: str, one: str, other: str, before: Sentence, after: Sentence, subject: str) -> Change:
    message = f"{quoted(one)} and {quoted(other)} changed places"
    return Change(kind, message, before.text, after.text, subject, disputed=True, certain=True)


def _swapped_items(alignment: Alignment) -> Iterator[Change]:
    """Finds items of a numbered list that changed places."""
    kept = {each.identity: each for each in alignment.current.sentences}
    reworded = {before: after for before, after in alignment.pairs() if alignment.are_one_to_one(before, after)}
    pairs = ((each, kept.get(each.identity) or reworded.get(each)) for each in alignment.recorded.sentences)
    items = [(before, after) for before, after in pairs if before.number and after and after.number]
    for (one, one_now), (other, other_now) in pairwise(items):
        if one.number < other.number and one_now.number > other_now.number:
            message = f"item {one.number} of the list is now item {one_now.number}"
            yield Change("meaning", message, one.text, one_now.text, one.text, certain=True)
            return


def _swapped_values(alignment: Alignment) -> Iterator[Change]:
    """Finds two values that swapped contexts: each is now among the words that surrounded the other."""
    before, after = _values(alignment.recorded.claims), _values(alignment.current.claims)
    kept = [(before[key], after[key]) for key in before if key in after]
    for (one, one_now), (other, other_now) in combinations(kept[:MAX_VALUES], 2):
        if one.fact.measure == other.fact.measure and _are_crossed(
            one.around, other.around, one_now.around, other_now.around
        ):
            subject = f"{one.fact.text} in {one.sentence.text}"
            yield _change(one.fact.kind, one.fact.text, other.fact.text, one.sentence, other_now.sentence, subject)


def _values(sentences: Sequence[Sentence]) -> dict[object, _Value]:
    """The values that are stated exactly once."""
    found = defaultdict(list)
    for sentence in sentences:
        for part in _parts(sentence) if sentence.facts else ():
            around = part.keys - {fact.key for fact in part.facts}
            for fact in part.facts:
                if not fact.incidental:
                    found[fact.key].append(_Value(fact, sentence, around))
    return {key: places[0] for key, places in found.items() if len(places) == 1}


@lru_cache(maxsize=1024)
def _parts(sentence: Sentence) -> list[Sentence]:
    return [Sentence(text, ignored=sentence.ignored) for text in _PARTS.split(sentence.wording)]


def _are_crossed(first: Keys, second: Keys, first_now: Keys, second_now: Keys) -> bool:
    first, second = first - second, second - first
    return len(first & second_now) > len(first & first_now) and len(second & first_now) > len(second & second_now)


def _exchanged(before: Sentence, after: Sentence) -> tuple[str, str] | None:
    """Finds two phrases that swapped places in an otherwise identical sentence. List items may come in any order."""
    old, new = (_TOKEN.findall(each.wording.lower().rstrip(".。!")) for each in (before, after))
    differing = [at for at, token in enumerate(old) if token != new[at]] if sorted(old) == sorted(new) else []
    if not differing or differing[-1] - differing[0] > MAX_TOKENS:
        return None
    old, new = (each[differing[0] : differing[-1] + 1] for each in (old, new))
    for start, end in combinations(range(1, len(old)), 2):
        first, between, second = old[:start], old[start:end], old[end:]
        is_list = {between[0], between[-1]} <= _JOINS or not _JOINS.isdisjoint(first + second)
        if second + between + first == new and not is_list:
            gap = " " if before.wording.isascii() else ""
            return gap.join(first), gap.join(second)
    return None


def _reversed(before: Sentence, after: Sentence) -> tuple[str, str] | None:
    if (old := _steps(before)) and (new := _steps(after)) and _are_crossed(*(step.keys for step in (*old, *new))):
        return old[0].text, old[1].text
    return None


@lru_cache(maxsize=1024)
def _steps(sentence: Sentence) -> tuple[Sentence, Sentence] | None:
    """The earlier and later step that the sentence names. None if negated: "Do not A before B" puts B first."""
    match = next(filter(None, (pattern.match(sentence.wording) for pattern in _SEQUENCES)), None)
    if not match or sentence.is_negated:
        return None
    return Sentence(match["first"].strip(" ,.、。")), Sentence(match["second"].strip(" ,.、。"))
