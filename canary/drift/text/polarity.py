"""Statements that turned into their opposite."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec import Struct

from canary.drift.text.alignment import Alignment, overlap
from canary.drift.text.change import Change, quoted
from canary.prose import vocabulary
from canary.prose.lexicon import Sense
from canary.prose.sentences import Sentence
from canary.prose.words import Word, words_missing

CLOSE_REWORDING = 0.7
MIN_OVERLAP = 0.6
WORDS_FOR_A_NEGATION = 2

_EXCEPTION = vocabulary.pattern("exceptions")
_RESTRICTION = vocabulary.pattern("conditions", "requirements")


class _Use(Struct, frozen=True):
    word: Word
    sense: Sense

    @property
    def affirms(self) -> bool:
        return self.sense.positive != self.word.negated


def compare_polarity(alignment: Alignment) -> Iterator[Change]:
    for before, after in alignment.pairs():
        # Where sentences were merged or split, a negation may belong to another part.
        if not alignment.are_one_to_one(before, after) and overlap(before, after) < MIN_OVERLAP:
            continue
        if (
            before.is_question != after.is_question
            or _is_turned_around(before, after)
            or _is_turned_around(after, before)
        ):
            continue
        if flipped := _flipped_sense(before, after, alignment):
            message = _describe(*flipped, before, after)
            yield Change("negation", message, before.text, after.text, before.text, disputed=True)


def _is_turned_around(one: Sentence, other: Sentence) -> bool:
    """Whether `one` says "not unless X" where `other` says "only if X", which means the same."""
    excepts = _EXCEPTION.search(one.wording) and one.is_negated
    return bool(excepts and _RESTRICTION.search(other.wording) and not _EXCEPTION.search(other.wording))


def _describe(old: Word, new: Word, recorded: Sentence, current: Sentence) -> str:
    before, after = quoted(recorded.spelling([old])), quoted(current.spelling([new]))
    if old.stem == new.stem:
        return f"{before} is now negated" if new.negated else f"{before} is no longer negated"
    return f"{'negated ' * old.negated}{before} became {'negated ' * new.negated}{after}"


def _uses(sentence: Sentence) -> dict[str, list[_Use]]:
    uses = defaultdict(list)
    for word in sentence.words:
        for sense in word.senses:
            uses[sense.pair].append(_Use(word, sense))
    return uses


def _flipped_sense(before: Sentence, after: Sentence, alignment: Alignment) -> tuple[Word, Word] | None:
    """A word, or one of a pair of opposites, that one sentence affirms and the other denies."""
    recorded, current = _uses(before), _uses(after)
    # Where sentences were merged or split, the other stance may belong to the other part.
    merged = _stances(alignment.recorded.standing_for(after), but=before)
    split = _stances(alignment.current.standing_for(before), but=after)
    flips = [
        (old, new)
        for pair, uses in recorded.items()
        for old, new in _disagreements(uses, current.get(pair, []))
        if (pair, new.affirms) not in merged and (pair, old.affirms) not in split
        if _is_reversal(old, new, before, after)
    ]
    flips.sort(key=lambda flip: flip[0].word.is_auxiliary)
    return (flips[0][0].word, flips[0][1].word) if flips else None


def _stances(sentences: list[Sentence], *, but: Sentence) -> set[tuple[str, bool]]:
    others = (_uses(sentence) for sentence in sentences if sentence is not but)
    return {(pair, use.affirms) for uses in others for pair in uses for use in uses[pair]}


def _disagreements(recorded: list[_Use], current: list[_Use]) -> Iterator[tuple[_Use, _Use]]:
    """A use that is gone from one side, with a use that is new on the other."""
    for affirms in (True, False):
        old, still = ([use for use in uses if use.affirms == affirms] for uses in (recorded, current))
        already, new = ([use for use in uses if use.affirms != affirms] for uses in (recorded, current))
        if len(old) > len(still) and len(new) > len(already):
            yield old[-1], new[-1]


def _is_reversal(old: _Use, new: _Use, before: Sentence, after: Sentence) -> bool:
    if old.sense.depends_on_order or new.sense.depends_on_order:
        return _same_surroundings(old.word, before, new.word, after)
    if old.word.negated == new.word.negated and not old.sense.denies and not new.sense.denies:
        return True
    if old.word.negated and new.word.negated:
        return True
    # "Returning it is not allowed" and "you cannot return it" negate different words, and both say no.
    return _one_says_no(before, old.word, after, new.word) and not _is_made_up_for(old.word, before, new.word, after)


def _is_made_up_for(old: Word, before: Sentence, new: Word, after: Sentence) -> bool:
    """Whether other words replace the negation, as "fully booked" does for "no slots left"."""
    if old.is_auxiliary or len(old.senses) > 1:
        return False
    plain, sentence, other = (new, after, before) if old.negated else (old, before, after)
    clause = [word for word in sentence.words if word.clause == plain.clause]
    return len(words_missing(clause, other.words)) >= WORDS_FOR_A_NEGATION


def _one_says_no(before: Sentence, old: Word, after: Sentence, new: Word) -> bool:
    """Whether the two words' clauses have an odd number of negations between them."""
    return (_negations(before, old, after) + _negations(after, new, before)) % 2 == 1


def _negations(sentence: Sentence, word: Word, other: Sentence) -> int:
    """Words such as "forbidden" count too, unless the other sentence has them as well."""
    clause = [each for each in sentence.words if each.clause == word.clause]
    return sum(negated for negated, _ in groupby(each.negated for each in clause)) + len(
        _denials(clause) - _denials(other.words)
    )


def _denials(words: Iterable[Word]) -> set[str]:
    return {denied[-1] for word in words if (denied := [sense.pair for sense in word.senses if sense.denies])}


def _same_surroundings(old: Word, before: Sentence, new: Word, after: Sentence) -> bool:
    ours, theirs = before.keys - old.keys, after.keys - new.keys
    if 2 * len(ours & theirs) < CLOSE_REWORDING * (len(ours) + len(theirs)):
        return False
    order, new_order = ([word.stem for word in each.words if word.keys <= ours & theirs] for each in (before, after))
    return order == new_order
