"""Sentences that are still there and now say something else, or less, or more."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from canary.drift.text.alignment import Alignment
from canary.drift.text.change import Change, quoted
from canary.drift.text.contrasts import contrast
from canary.drift.text.lists import extra_item
from canary.drift.text.overall_changes import is_refusal
from canary.prose import vocabulary
from canary.prose.lexicon import ALTERNATIVES
from canary.prose.sentences import Sentence
from canary.prose.words import Word, abbreviates, words_missing

MAX_LABEL_WORDS = 3
MAX_SWAPPED_WORDS = 2
MIN_DETAIL_WORDS = 3
# Cosine limits: the UNRELATED ones compare two words, the others two sentences.
UNRELATED_ENGLISH = 0.35
UNRELATED_OTHER = 0.5
SHIFTED = 0.95
CLEARLY_SHIFTED = 0.85
ANOTHER_SUBJECT = 0.4

_CONDITION = vocabulary.pattern("conditions")
_ANY_LIMIT = vocabulary.pattern("conditions", "requirements", "provisos")


def compare_meaning(alignment: Alignment) -> Iterator[Change]:
    for before, after in alignment.pairs():
        if before.is_aside or after.is_aside or is_refusal(before):
            continue
        mutual = alignment.are_mutual(before, after)
        swap = _other_alternative(before, after, alignment) or _other_label(before, after, alignment)
        named = _spelled(swap, before, after) or (contrast(before, after, alignment) if mutual else None)
        if turned := named or (_spelled(_unrelated_swap(before, after, alignment), before, after) if mutual else None):
            message = f"{quoted(turned[0])} became {quoted(turned[1])}"
            yield Change("meaning", message, before.text, after.text, before.text, disputed=True, certain=bool(named))
        elif mutual:
            yield from islice(_less_or_more(before, after, alignment), 1)


def _less_or_more(before: Sentence, after: Sentence, alignment: Alignment) -> Iterator[Change]:
    """The most telling change comes first."""

    def change(message: str, *, certain: bool = False, elaborates: bool = False) -> Change:
        return Change("meaning", message, before.text, after.text, before.text, certain=certain, elaborates=elaborates)

    recorded, current = alignment.recorded, alignment.current
    if not alignment.are_one_to_one(before, after):
        return
    if item := extra_item(before, after, current):
        yield change(f"the list no longer has {quoted(item)}", certain=True)
    if item := extra_item(after, before, recorded):
        yield change(f"the list now also has {quoted(item)}", certain=True)
    lost, gained = recorded.words_lost(before), current.words_lost(after)
    if lost and gained:
        if not _share_a_fact(before, after) and _cosine(before, after, alignment) < ANOTHER_SUBJECT:
            yield change("the answer now says something else")
    elif _is_detail(lost, before, after):
        yield change(f"the sentence no longer says {quoted(before.spelling(lost))}")
    elif _is_detail(gained, after, before):
        message = f"the sentence now also says {quoted(after.spelling(gained))}"
        yield change(message, elaborates=not _CONDITION.search(after.wording))


def _share_a_fact(before: Sentence, after: Sentence) -> bool:
    return any(fact.key in after.keys for fact in before.facts if not fact.incidental)


def _cosine(before: Sentence, after: Sentence, alignment: Alignment) -> float:
    cosine = alignment.cosine(before.wording, after.wording)
    return 1 if cosine is None else cosine


_Swap = tuple[Sequence[Word], Sequence[Word]]


def _spelled(swap: _Swap | None, before: Sentence, after: Sentence) -> tuple[str, str] | None:
    return swap and (before.spelling(swap[0]), after.spelling(swap[1]))


def _other_alternative(before: Sentence, after: Sentence, alignment: Alignment) -> _Swap | None:
    """Finds one thing replaced by another of the same kind, such as "by phone" by "by email"."""
    recorded, current = _alternatives(before.words), _alternatives(after.words)
    if not recorded or not current:
        return None
    lost, gained = recorded.keys() - current.keys(), current.keys() - recorded.keys()
    if not alignment.are_mutual(before, after):
        lost -= _alternatives(alignment.current.words).keys()
        gained -= _alternatives(alignment.recorded.words).keys()
    swaps = (([recorded[old]], [current[new]]) for old in sorted(lost) for new in sorted(gained) if old[0] == new[0])
    return next(swaps, None)


def _alternatives(words: Sequence[Word]) -> dict[tuple[int, int], Word]:
    return {ALTERNATIVES[word.stem]: word for word in words if word.stem in ALTERNATIVES}


def _other_label(before: Sentence, after: Sentence, alignment: Alignment) -> _Swap | None:
    """An answer that is only a label, as from a classifier, cannot be reworded, so any other label is a change."""
    alone = len(alignment.recorded.sentences) == len(alignment.current.sentences) == 1
    if alone and _is_label(before) and _is_label(after):
        lost, gained = words_missing(before.words, after.words), words_missing(after.words, before.words)
        if lost and gained:
            return before.words, after.words
    return None


def _is_label(sentence: Sentence) -> bool:
    words = len(sentence.wording.split())
    if re.search("[ぁ-ん]{2}|。", sentence.wording) or words > MAX_LABEL_WORDS:
        return False
    return words == 1 or not sentence.wording.endswith((".", "!", "?"))


def _unrelated_swap(before: Sentence, after: Sentence, alignment: Alignment) -> _Swap | None:
    """Finds words that were replaced by non-synonyms in an otherwise identical sentence."""
    lost, gained = alignment.recorded.words_lost(before), alignment.current.words_lost(after)
    if not (0 < len(lost) <= MAX_SWAPPED_WORDS and 0 < len(gained) <= MAX_SWAPPED_WORDS):
        return None
    likeness = _cosine(before, after, alignment)
    if (
        likeness >= SHIFTED
        or abbreviates(lost[0].text, gained[0].text)
        or _frame(before, lost) != _frame(after, gained)
    ):
        return None
    if likeness < CLEARLY_SHIFTED:
        return lost, gained
    cosines = [alignment.cosine(old.text.lower(), new.text.lower()) for old in lost for new in gained]
    unrelated = UNRELATED_ENGLISH if lost[0].text.isascii() else UNRELATED_OTHER
    return (lost, gained) if all(cosine is not None and cosine < unrelated for cosine in cosines) else None


def _frame(sentence: Sentence, words: list[Word]) -> tuple[str, str]:
    """The text before the first of `words`, and after the last."""
    text = re.sub(r"\ban\b", "a", sentence.wording.lower())
    return text.partition(words[0].text.lower())[0], text.rpartition(words[-1].text.lower())[2]


def _is_detail(words: list[Word], sentence: Sentence, other: Sentence) -> bool:
    """Whether `words` are enough to say something, or state a condition that `other` lacks."""
    is_condition = _CONDITION.search(sentence.wording) and not _ANY_LIMIT.search(other.wording)
    return len(words) >= MIN_DETAIL_WORDS + (not sentence.wording.isascii()) or (len(words) > 1 and bool(is_condition))
