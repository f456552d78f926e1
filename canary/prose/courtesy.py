"""Greetings, thanks, apologies and offers of more help: sentences that state nothing."""

import re

from canary.prose import vocabulary
from canary.prose.lexicon import stem
from canary.prose.words import read_words

MAX_CHARACTERS = 200
MAX_OWN_WORDS = 3
"""A courtesy may name what the thanks are for, but not say much about it."""

_COURTESY = vocabulary.pattern("courtesies")
_FEELINGS = frozenset(map(stem, vocabulary.words("feelings")))
_SMALL_TALK = _FEELINGS | frozenset(map(stem, vocabulary.words("small_talk")))
_PARTS = re.compile(rf"[,;:、—]| [-–] |{vocabulary.any_of('clause_openers')}", re.IGNORECASE)
_EDGES = re.compile(r"^\W+|\W+$")
_PREFACE = re.compile(rf"^{vocabulary.any_of('prefaces')}(?=\w)", re.IGNORECASE)


def without_preface(sentence: str) -> str:
    """Without the apology that leads into bad news or a request."""
    return _PREFACE.sub("", sentence)


def is_courtesy(sentence: str) -> bool:
    """Whether every clause is a courtesy. "Thanks for understanding that we keep your deposit" makes a claim."""
    if len(sentence) > MAX_CHARACTERS:
        return False
    return all(_is_courteous(part) for part in (_EDGES.sub("", part) for part in _PARTS.split(sentence)) if part)


def _is_courteous(clause: str) -> bool:
    words = read_words(clause)
    own = [word for word in words if word.stem not in _SMALL_TALK]
    if _COURTESY.fullmatch(clause):
        # The Japanese formulas have their own limits on length.
        return sum(word.text.isascii() for word in own) <= MAX_OWN_WORDS
    # Not if it is negated: "I can't help" is a refusal.
    return not own and any(word.stem in _FEELINGS for word in words) and not any(word.negated for word in words)
