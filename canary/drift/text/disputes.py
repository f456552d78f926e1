"""Decides which changes conflict with a recorded sentence, and which are merely about something else."""

from collections.abc import Iterable

from msgspec.structs import replace

from canary.drift.text.alignment import Alignment
from canary.drift.text.change import Change
from canary.prose.sentences import Sentence
from canary.prose.words import words_missing

SAME_POINT = 0.5
MAX_REWORDED = 8
"""If more words than this differ, some of them may express the negation in another way."""
MAX_NEW_WORDS = 2
MAX_DENIAL_KEYS = 6


def with_disputes(changes: Iterable[Change], alignment: Alignment) -> list[Change]:
    """Sets `disputed` on each change. Two sentences that share only a topic can differ without conflicting."""
    pairs = {(before.text, after.text): (before, after) for before, after in alignment.pairs()}

    def is_disputed(change: Change) -> bool:
        pair = pairs.get((change.recorded or "", change.current or ""))
        if change.score is not None or not pair:
            return change.disputed and change.score is not None
        if pair[0].is_question or pair[1].is_question:
            return False
        return _is_bare_denial(*pair) or (change.disputed and share_a_topic(*pair, negated=change.kind == "negation"))

    return [replace(change, disputed=is_disputed(change)) for change in changes]


def share_a_topic(before: Sentence, after: Sentence, *, negated: bool = False) -> bool:
    ours, theirs = _topic(before), _topic(after)
    if negated and len(ours ^ theirs) > MAX_REWORDED * (1 if before.wording.isascii() else 2):
        return False
    return 2 * len(ours & theirs) >= SAME_POINT * (len(ours) + len(theirs))


def _is_bare_denial(before: Sentence, after: Sentence) -> bool:
    """Catches a short denial such as "Returns are never accepted" against "You have 30 days to return it"."""
    denial, other = sorted((after, before), key=lambda sentence: not sentence.is_negated)
    if not denial.is_negated or other.is_negated or len(denial.keys) > MAX_DENIAL_KEYS:
        return False
    return bool(before.keys & after.keys) and len(words_missing(denial.words, other.words)) <= MAX_NEW_WORDS


def _topic(sentence: Sentence) -> set[str]:
    """The sentence's words, and what its facts measure, without their values."""
    return {key for word in sentence.words for key in word.keys} | {fact.measure for fact in sentence.facts}
