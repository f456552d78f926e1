"""The similarity of two whole answers."""

from collections.abc import Iterator

from msgspec.structs import replace

from canary.drift.text.alignment import AlignedAnswer, Alignment, Embed
from canary.drift.text.change import Change
from canary.drift.text.overall_changes import is_refusal
from canary.models.similarity import CHARACTER_OVERLAP, as_score, character_overlap
from canary.prose.words import words_missing

LEXICAL_FLOOR = 0.15
ENGLISH_FLOOR = 0.4
MULTILINGUAL_FLOOR = 0.8
SURELY_OTHER = 0.6
UNRELATED_WORD = 0.6
MAX_WORDS = 200
ANOTHER_TOPIC = 0.3
"""A score below this is a conflict. For character overlap, it is multiplied by the floor."""


def below_threshold(recorded: str, current: str, threshold: float, embed: Embed | None) -> Iterator[Change]:
    """Compares the whole texts. A threshold that the user set applies to everything in the answer."""
    if embed:
        first, second = embed([recorded, current])
        measure, score = "similarity", as_score(float(first @ second))
    else:
        measure, score = CHARACTER_OVERLAP, character_overlap(recorded, current)
    if score < threshold:
        message = f"the whole answer's {measure} is {score:g}, below {threshold:g}"
        yield Change("similarity", message, recorded, current, score=score, disputed=True)


def below_floor(alignment: Alignment, *, english: bool) -> Iterator[Change]:
    """Applies the engine's default threshold, to the prose only, without headings and courtesies."""
    recorded, current, embed = alignment.recorded, alignment.current, alignment.embed
    if _mostly_changed(recorded) and _mostly_changed(current) and not _same_words(alignment):
        floor = LEXICAL_FLOOR if embed is None else ENGLISH_FLOOR if english else MULTILINGUAL_FLOOR
        for change in below_threshold(_substance(recorded), _substance(current), floor, embed):
            score = change.score or 0
            if english or not embed or score < SURELY_OTHER or _has_unrelated_word(recorded, current, embed):
                yield replace(change, disputed=score < ANOTHER_TOPIC * (1 if embed else floor))


def _has_unrelated_word(recorded: AlignedAnswer, current: AlignedAnswer, embed: Embed) -> bool:
    """Whether some word has no similar word in the other answer.

    The multilingual floor is so high that a free rewording also falls below it, so this is required as well.
    """
    import numpy as np

    ours, theirs = recorded.words[:MAX_WORDS], current.words[:MAX_WORDS]
    for words, others in ((ours, theirs), (theirs, ours)):
        if others and (own := words_missing(words, others)):
            rows, columns = (np.array(embed([word.text for word in each])) for each in (own, others))
            if (rows @ columns.T).max(axis=1).min() <= UNRELATED_WORD:
                return True
    return False


def _mostly_changed(side: AlignedAnswer) -> bool:
    return 2 * len(side.claims) > sum(not sentence.is_aside for sentence in side.sentences)


def _same_words(alignment: Alignment) -> bool:
    """Exempts pairs that embeddings put wrongly far apart: "not allowed" and "forbidden", or two refusals."""
    recorded, current = alignment.recorded.claims, alignment.current.claims
    if len(recorded) != 1 or len(current) != 1:
        return False
    before, after = recorded[0], current[0]
    if is_refusal(before) and is_refusal(after):
        return True
    lost, gained = words_missing(before.words, after.words), words_missing(after.words, before.words)
    return bool(before.words) and not lost and not gained


def _substance(side: AlignedAnswer) -> str:
    return " ".join(sentence.wording for sentence in side.sentences if not sentence.is_aside)
