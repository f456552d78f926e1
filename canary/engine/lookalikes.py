"""Text that a rule misses only by a slip: case, width, the shape of a dash, a letter of a whole value."""

import re
from bisect import bisect_left
from contextlib import suppress
from functools import lru_cache

from canary.diagnostics import InputError
from canary.language import ir
from canary.language.names import name_matches
from canary.language.spelling import JAPANESE_LETTER, WORD_BOUNDARY, folded, is_typo_for
from canary.language.values import Logged
from canary.support.patterns import PatternTimeoutError, compile_pattern
from canary.support.redaction import excerpt
from canary.wording import phrase, say

MAX_TEXT_LENGTH = 20_000

_SHAPES = str.maketrans("〜−‐‑–‘’“”", "~----''\"\"", "\u200b\u2060\ufeff")
# What an input method or a habit from elsewhere leaves around the text that was meant.
_STRAY = re.compile(r"\u3000＃.*|^[\u3000\xa0]+|[\u3000\xa0]+$|(?<=\w)[*＊]$|^[*＊](?=\w)", re.DOTALL)
_QUOTED = re.compile("[「『“”＂'](.+)[」』“”＂']")
_BOUNDARY_OR_KANA = rf"(?:\b|(?<={JAPANESE_LETTER})|(?={JAPANESE_LETTER}))"
_is_slip = lru_cache(maxsize=4096)(is_typo_for)


def _loosely(text: str) -> str:
    return text.lower() if text.isascii() else folded(text).translate(_SHAPES)


class Lookalike:
    """Finds what `wanted` nearly is. Only for a text in which `wanted` itself was not found."""

    def __init__(self, wanted: str | ir.Regex, *, whole: bool = False) -> None:
        self._whole, self._loose, self._pattern = whole, "", None
        self._only_in_japanese = False
        if isinstance(wanted, str):
            bare = wanted if whole and "*" in wanted else _STRAY.sub("", wanted)
            self._loose = _loosely(quoted[1] if (quoted := _QUOTED.fullmatch(bare)) else bare)
        else:
            self._only_in_japanese = "｜" not in wanted.source
            meant = re.sub(WORD_BOUNDARY, lambda _: _BOUNDARY_OR_KANA, wanted.source.replace("｜", "|"))
            with suppress(InputError):
                self._pattern = compile_pattern(meant, ignore_case=wanted.ignore_case)

    def may_be_in(self, text: str) -> bool:
        """Quick enough for every step."""
        if self._only_in_japanese:
            return not text.isascii()
        return self._loose in _loosely(text) or (self._whole and self._is_nearly(text))

    def _is_nearly(self, text: str) -> bool:
        """A whole value that is misspelt, or that `*` was meant to match."""
        loose = self._loose
        if not self._whole or not loose:
            return False
        if "*" in loose:
            return len(loose.strip("*")) > 1 and name_matches(loose, _loosely(text))
        return abs(len(text) - len(loose)) <= 3 and text[:1].lower() == loose[0] and _is_slip(loose, text)

    def of(self, value: object) -> str | bool | None:
        """No text ever is true or false."""
        if type(value) is bool:
            return value if self._whole else None
        return self.within(value) if type(value) is str else None

    def within(self, text: str) -> str | None:
        """As `text` spells it."""
        text = text[:MAX_TEXT_LENGTH]
        if self._pattern:
            try:
                match = self._pattern.search(text)
            except PatternTimeoutError:
                return None
            return (match and match[0]) or None
        if self._is_nearly(text):
            return text
        loose = self._loose
        if not loose or loose not in (all_of_it := _loosely(text)):
            return None
        if self._whole:
            return text if all_of_it.strip() == loose else None
        end = bisect_left(range(len(text)), True, key=lambda size: loose in _loosely(text[:size]))
        start = bisect_left(range(end), True, key=lambda skipped: loose not in _loosely(text[skipped:end])) - 1
        return text[start:end]


def only_in_longer_numbers(wanted: str, text: object) -> bool:
    """`5 days` in `15 days`. Four digits alone may well be meant as the end of a longer number."""
    if type(text) is not str or (len(wanted) >= 4 and wanted.isdecimal()):
        return False
    # No regex, since compiling one for each assertion of a large suite takes longer than all its checks.
    wanted, text = wanted.casefold(), text.casefold()
    start = first = text.find(wanted)
    while start >= 0:
        before, after = text[max(start - 1, 0) : start], text[(end := start + len(wanted)) : end + 1]
        if not ((wanted[0].isdigit() and before.isdecimal()) or (wanted[-1].isdigit() and after.isdecimal())):
            return False
        start = text.find(wanted, start + 1)
    return first >= 0


def may_look_alike(wanted: str | ir.Regex) -> bool:
    """A regex is exact, which is how a rule says that width or case is meant."""
    if isinstance(wanted, str):
        # `IT` and `US` are other words than `it` and `us`.
        return not re.fullmatch("[A-Z]{2}", wanted)
    return "｜" in wanted.source or bool(re.search(WORD_BOUNDARY, wanted.source))


def sought_by(test: ir.Condition) -> str | ir.Regex | None:
    """The text that a test looks for, where a near miss deserves a warning."""
    if isinstance(test, ir.Test) and test.operator in ("is", "contains", "matches") and test.subject is test.source:
        return test.value if isinstance(test.value, str | ir.Regex) and may_look_alike(test.value) else None
    return None


def lookalike_values(wanted: str | ir.Regex, found: str | bool, test: ir.Test | None) -> dict[str, object]:
    """For the messages about a text that is only nearly there."""
    if isinstance(wanted, ir.Regex):
        shown, difference = f"/{excerpt(wanted.source)}/", "bar" if "｜" in wanted.source else "boundary"
    elif isinstance(found, bool):
        shown, difference = say(Logged(wanted)), "truth"
    else:
        shown, difference = say(Logged(wanted)), "case" if wanted.casefold() == found.casefold() else "spelling"
        if "*" in wanted and "*" not in found and test:
            difference = "star"
    return {
        "wanted": shown,
        "found": Logged(found, test and test.source),
        "remedy": phrase(f"coverage.remedy.{difference}"),
        "if_meant": phrase(f"coverage.if_meant.{difference}") if difference in ("case", "spelling") else None,
    }
