"""Tokenises sentences, to tell whether two are identical except in one place."""

import re

from canary.prose.lexicon import family_of

NOUN = "[\u3400-\u9fff々ァ-ヺーA-Za-z]"
"""A character of a Japanese noun. What is written in hiragana varies with politeness."""

_TOKEN = re.compile(r"[\u3400-\u9fff々]+|[ァ-ヺ][ァ-ヺー]+|'?[A-Za-zÀ-ɏ]+")
_FILLER = re.compile(r"\b(?:an?|the|of|please|also|either|do|does)\b|御|致(?=し)|頂(?=[きけく])|下(?=さ)|出来", re.I)
_SPELLINGS = {"'ll": "will", "'ve": "have", "has": "have", "'re": "is", "'m": "is", "are": "is", "am": "is"}


def tokens_of(text: str) -> list[str]:
    """Unlike `Sentence.words`, keeps function words. Inflections and known synonyms give the same token."""
    tokens = _TOKEN.findall(_FILLER.sub(" ", text).lower())
    return [family_of(_SPELLINGS.get(token, token)) for token in tokens]
