"""Finding quoted words in a text: whole, whatever their case, width and emphasis."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import lru_cache

from canary.language.numerals import cuts_a_number, numbers_in
from canary.language.spelling import one_width
from canary.language.values import Number

_EMPHASIS = re.compile(
    r"(\*{1,3}+|~~|`)(?=\S)([^\n]{1,500}?)(?<=\S)\1|(?<![a-z0-9_])(_{1,3}+)(?=\S)([^\n]{1,500}?)(?<=\S)\3(?![a-z0-9_])"
)
_OPENING_UNDERSCORE = re.compile(r"_(?<![a-z0-9_]_)").search
_WHOLE_NUMBER = re.compile(r"0|[1-9][0-9]{0,30}").fullmatch


def comparable(text: str) -> str:
    return text.lower() if text.isascii() else one_width(text).replace("’", "'").casefold()


@lru_cache(maxsize=1)
def readings(text: str) -> tuple[str, ...]:
    """Comparable as it stands, and without its Markdown emphasis if it has any. Rule after rule asks about one text."""
    if text.isascii() and not ("*" in text or "_" in text or "`" in text or "~" in text):
        return (text.lower(),)
    found = [comparable(text)]
    while len(found) < 3 and _may_have_emphasis(last := found[-1]):
        if (plain := _EMPHASIS.sub(r"\2\4", last)) == last:
            break
        found.append(plain)
    return tuple(found)


def _may_have_emphasis(text: str) -> bool:
    """An underscore within a name, as in mia_li_3668, opens none."""
    return "*" in text or "`" in text or "~~" in text or ("_" in text and bool(_OPENING_UNDERSCORE(text)))


def words_finder(phrases: Iterable[str]) -> Callable[[str], bool]:
    """Whether a text has any of them. A phrase that is a whole number is found however the text spells it."""
    wanted = [comparable(phrase).strip() for phrase in phrases if phrase.strip()]
    finders = [(max(phrase.split(), key=len), whole_finder(phrase)) for phrase in wanted]
    numbers = {Decimal(phrase) for phrase in wanted if _WHOLE_NUMBER(phrase)}

    def has_any(text: str) -> bool:
        for reading in readings(text) if finders else ():
            for longest_word, find in finders:
                if longest_word in reading and find(reading):
                    return True
            if numbers and not numbers.isdisjoint(numbers_in(reading)):
                return True
        return False

    return has_any


def whole_finder(words: str) -> Callable[[str], bool]:
    """Whether a text has exactly `words`, not as part of a longer word or number."""
    parts = words.split()
    first, last = parts[0][0], parts[-1][-1]
    before = r"(?<![A-Za-z0-9_])" * _is_latin(first) + r"(?<![0-9]\.)" * first.isdigit()
    after = r"(?![A-Za-z0-9_])" * _is_latin(last) + r"(?!\.[0-9])" * last.isdigit()
    search = re.compile(before + r"\s+".join(map(re.escape, parts)) + after).search
    has_digits = any(map(str.isdigit, words))

    def is_in(text: str) -> bool:
        if (start := text.find(parts[0])) < 0:
            return False
        found = search(text, start)
        while found and has_digits and any(cuts_a_number(text, edge) for edge in found.span()):
            found = search(text, found.start() + 1)
        return found is not None

    return is_in


def has_number(text: str, number: Number) -> bool:
    """However it is spelt, and also beside letters, but not as a part of a longer number."""
    text = one_width(text)
    if Decimal(str(number)) in numbers_in(text):
        return True
    alone = re.finditer(rf"(?<![0-9])(?<![0-9]\.){re.escape(str(number))}(?!\.?[0-9])", text)
    return any(not any(cuts_a_number(text, edge) for edge in found.span()) for found in alone)


def _is_latin(character: str) -> bool:
    # Only such a word can continue into an ASCII letter: 暗証番号 is whole in PIN暗証番号1234.
    return character == "_" or (character.isalnum() and character < "\u0250")
