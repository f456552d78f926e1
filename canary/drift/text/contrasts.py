"""Small words that change a sentence's meaning: who, how many, how surely, how far along."""

import re
from collections.abc import Sequence

from canary.drift.text.alignment import Alignment
from canary.drift.text.tokens import tokens_of
from canary.prose import vocabulary
from canary.prose.sentences import Sentence

Choices = re.Pattern[str]
"""A set of contrasting choices, with one regex group for each."""


def _rows(key: str) -> list[Choices]:
    choices = ("|".join(f"({words})" for words in row) for row in vocabulary.entries(key))
    return [re.compile(f"(?<![a-z])(?:{row})(?![a-z])", re.IGNORECASE) for row in choices]


_ALWAYS, _CLOSE, _MODAL, _CONJUNCTIONS = map(_rows, ("contrasts", "close_contrasts", "modal_contrasts", "conjunctions"))
_OFFER = vocabulary.pattern("offers")
_LIMIT = vocabulary.pattern("conditions", "provisos")


def contrast(before: Sentence, after: Sentence, alignment: Alignment) -> tuple[str, str] | None:
    """Returns the recorded words and the contrasting words that replaced them."""
    # Where sentences were merged or split, the old choice may be in the other part.
    recorded = [before, *alignment.recorded.standing_for(after)]
    current = [after, *alignment.current.standing_for(before)]
    rows = _CLOSE + _ALWAYS
    if not any(each.is_negated or _LIMIT.search(each.wording) for each in (*recorded, *current)):
        rows += _MODAL if _OFFER.search(before.wording) else _MODAL + _CONJUNCTIONS
    for row in rows:
        old, new = (list(row.finditer(sentence.skeleton)) for sentence in (before, after))
        changed = [(one[0], other[0]) for one, other in zip(old, new, strict=False) if one.lastindex != other.lastindex]
        if changed and _around(row, before) == _around(row, after):
            return changed[0]
        if old and new and row not in _CLOSE:
            lost, gained = _not_chosen(old, row, current), _not_chosen(new, row, recorded)
            if lost and gained:
                return lost[0], gained[0]
    return None


def _not_chosen(found: Sequence[re.Match[str]], row: Choices, others: Sequence[Sentence]) -> list[str]:
    chosen = {each.lastindex for sentence in others for each in row.finditer(sentence.skeleton)}
    return [each[0] for each in found if each.lastindex not in chosen]


def _around(row: Choices, sentence: Sentence) -> list[list[str]]:
    return [tokens_of(part) for part in row.split(sentence.skeleton)[:: row.groups + 1]]
