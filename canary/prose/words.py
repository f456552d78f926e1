"""The words that carry a sentence's meaning, and which of them are negated."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from canary.prose import vocabulary
from canary.prose.lexicon import JAPANESE_ENTRIES, PHRASES, Sense, family_of, senses_of, stem

FUNCTION_WORDS = frozenset(vocabulary.words("function_words"))
_NEGATORS = frozenset(vocabulary.words("negators"))
_NEGATIVE_OBJECTS = frozenset(vocabulary.words("negative_objects"))
_AUXILIARIES = frozenset(map(stem, vocabulary.words("auxiliaries")))

_KANJI = "\u3400-\u9fff々"
_CLAUSE_BREAK = re.compile(
    r"[,;:()、—]| [-–] |\b(?=(?:but|because|although|though|while|whereas|unless|if|when|however|so)\b)|(?<=ので)",
    re.IGNORECASE,
)
_REWRITES = [(re.compile(old, re.IGNORECASE), new) for old, new in vocabulary.entries("rewrites")]
_ENTRY = "|".join(entry for entry in JAPANESE_ENTRIES if len(entry) > 1)
_TOKEN = re.compile(
    rf"""(?P<idiom>{vocabulary.any_of("not_negations")})
    |(?P<only>しか(?![しね]))
    |(?P<japanese>[不非未](?!要|可|満)(?:{_ENTRY})|{_ENTRY}|(?:(?!{_ENTRY}|無[いく])[{_KANJI}])+|[ァ-ヺ][ァ-ヺー]+)
    |(?P<suffix>ません|ない|無[いく]|なかっ|なく|なけれ|かね(?:ま|る)|ず)
    |(?P<word>[^\W\d_ぁ-ヿ{_KANJI}]+)""",
    re.VERBOSE,
)


class Word(Struct, frozen=True, dict=True):
    text: str
    clause: int
    negated: bool = False

    @cached_property
    def stem(self) -> str:
        return stem(self.text.lower())

    @cached_property
    def senses(self) -> tuple[Sense, ...]:
        return senses_of(self.text.lower())

    @cached_property
    def is_auxiliary(self) -> bool:
        return self.stem in _AUXILIARIES

    @cached_property
    def keys(self) -> set[str]:
        """Keys shared with the word's inflections, synonyms and opposites. In Japanese, each kanji is a key."""
        if self.is_auxiliary:
            return set()
        if re.match(f"[{_KANJI}]", self.text):
            return set(self.text)
        return {family_of(self.text.lower()).rstrip("ー")}

    def agrees_with(self, other: "Word") -> bool:
        """Whether the two words take the same side, as "not allowed" and "prohibited" do."""
        return bool(self._stances & other._stances)

    @cached_property
    def _stances(self) -> set[tuple[str, bool]]:
        return {(sense.pair, sense.positive != self.negated) for sense in self.senses}


def words_missing(words: Iterable[Word], others: Sequence[Word]) -> list[Word]:
    """The words that have no equal, synonym or opposite among the others."""
    keys = {key for other in others for key in other.keys}
    return [
        word
        for word in words
        if 2 * len(word.keys & keys) <= len(word.keys) > 0 and not any(map(word.agrees_with, others))
    ]


def abbreviates(one: str, other: str) -> bool:
    """Whether either may be an abbreviation of the other, as "DM" is of "diffusion model"."""
    short, long = sorted((one, other), key=len)
    return short.isupper() and not long.isupper() and short[0] == long[0].upper()


def clauses_of(text: str) -> list[str]:
    return [clause.strip() for clause in _CLAUSE_BREAK.split(text) if clause.strip()]


def read_words(text: str) -> tuple[Word, ...]:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return tuple(word for number, clause in enumerate(clauses_of(text)) for word in _clause_words(clause, number))


def _clause_words(clause: str, number: int) -> list[Word]:
    words: list[Word] = []
    negating = restricted = whole_phrase = False
    for role, text in _tokens(clause):
        if role == "only":
            restricted = True
        elif role == "suffix" and not restricted:
            _negate_last(words)
        elif text.lower() == "without" and any(word.negated for word in words):
            # "You cannot enter without a ticket" says that you can with one.
            words, negating = [replace(word, negated=False) for word in words], False
        elif text.lower() in _NEGATIVE_OBJECTS and words:
            _negate_last(words)
        elif text.lower() in _NEGATORS:
            negating, whole_phrase = True, text.lower() in ("no", "without")
        elif role == "japanese" or (role == "word" and text.lower() not in FUNCTION_WORDS):
            words.append(Word(text, number, negating))
            negating = negating and (whole_phrase or words[-1].is_auxiliary or text.endswith("ly"))
        elif whole_phrase and words and words[-1].negated and not words[-1].is_auxiliary:
            # In "no late fee", the negation covers each word up to the next function word.
            negating = whole_phrase = False
    if negating and not any(word.negated for word in words):
        _negate_last(words)
    return _negate_modals(words)


def _negate_last(words: list[Word]) -> None:
    """Japanese negates what came before, as does "it is not" at the end of a clause."""
    for position in reversed(range(len(words))):
        words[position] = replace(words[position], negated=not words[position].negated)
        if not words[position].is_auxiliary:
            return


def _negate_modals(words: list[Word]) -> list[Word]:
    """In "can not go", the negation follows the word that it denies."""
    denied = {n for n, word in enumerate(words[:-1]) if word.text.lower() in ("can", "may") and words[n + 1].negated}
    return [replace(word, negated=True) if n in denied else word for n, word in enumerate(words)]


def _tokens(clause: str) -> Iterator[tuple[str, str]]:
    """Each token with its role. A phrase such as "out of stock" is one token."""
    tokens = [(match.lastgroup or "", match[0]) for match in _TOKEN.finditer(clause)]
    position = 0
    while position < len(tokens):
        phrases = (
            (size, phrase)
            for size in (3, 2)
            if stem(phrase := "_".join(text for _, text in tokens[position : position + size]).lower()) in PHRASES
        )
        size, text = next(phrases, (1, tokens[position][1]))
        yield tokens[position][0], text
        position += size
