"""Users' regexes: Python's syntax, with `.` matching line ends and a limit on time."""

import re
import warnings
from collections.abc import Callable
from functools import lru_cache, partial
from math import prod
from time import perf_counter
from typing import TYPE_CHECKING, TypeVar

from canary.diagnostics import InputError, Place
from canary.wording import phrase, say

if TYPE_CHECKING:
    import regex

TIME_LIMIT_SECONDS = 1.0
"""For one text."""
RESERVE_SECONDS = 2.0
"""What a regex may take over all its texts, beyond its allowance for each text and character."""
SECONDS_PER_TEXT = 0.0002
SECONDS_PER_CHARACTER = 0.00002
MAX_REPEATS = 100_000

_COUNTED_REPEAT = re.compile(r"(\)?)\{(\d+)")

T = TypeVar("T")


class PatternTimeoutError(Exception):
    def __init__(self, source: str, seconds: float = TIME_LIMIT_SECONDS) -> None:
        self.why = phrase("regex.often_slow", source=source)
        if seconds >= TIME_LIMIT_SECONDS:
            self.why = phrase("regex.too_slow", source=source, seconds=f"{seconds:g}")
        super().__init__(say(self.why))


class Pattern:
    """Every method raises PatternTimeoutError rather than run on."""

    def __init__(self, source: str, ignore_case: bool) -> None:
        import regex

        # `re` checks the syntax; `regex` runs it, because only that can be stopped.
        with warnings.catch_warnings(action="ignore"):
            re.compile(source)
        _refuse_huge_repeats(source)
        self.source = source
        self._reserve = RESERVE_SECONDS
        self._compiled = regex.compile(source, regex.DOTALL | (regex.IGNORECASE if ignore_case else 0))

    def search(self, text: str) -> "regex.Match[str] | None":
        return self._timed(self._compiled.search, text)

    def replace(self, text: str, replacement: "Callable[[regex.Match[str]], str]") -> str:
        return self._timed(partial(self._compiled.sub, replacement), text)

    def _timed(self, run: Callable[..., T], text: str) -> T:
        """A text's allowance is far more than a sound regex needs, so only a runaway one uses up the reserve."""
        allowed = self._reserve + SECONDS_PER_TEXT + SECONDS_PER_CHARACTER * len(text)
        seconds = allowed if allowed < TIME_LIMIT_SECONDS else TIME_LIMIT_SECONDS
        started = perf_counter()
        try:
            return run(text, timeout=seconds)
        except (TimeoutError, MemoryError):
            raise PatternTimeoutError(self.source, seconds) from None
        finally:
            spent = perf_counter() - started
            left = allowed - (spent if spent < seconds else seconds)
            self._reserve = left if left < RESERVE_SECONDS else RESERVE_SECONDS


def _refuse_huge_repeats(source: str) -> None:
    # `regex` unrolls the least count of a repeat when it compiles, and nested counts multiply.
    counts = [(bool(group), max(int(digits), 1)) for group, digits in _COUNTED_REPEAT.findall(source)]
    innermost = max((count for on_group, count in counts if not on_group), default=1)
    if innermost * prod(count for on_group, count in counts if on_group) > MAX_REPEATS:
        raise re.error(say(phrase("regex.huge_repeats", limit=MAX_REPEATS)))


@lru_cache(maxsize=4096)
def _compile(source: str, ignore_case: bool) -> Pattern:
    return Pattern(source, ignore_case)


def compile_pattern(source: str, *, ignore_case: bool = False, place: Place | None = None) -> Pattern:
    import regex

    try:
        return _compile(source, ignore_case)
    except (re.error, regex.error, OverflowError, RecursionError, ValueError) as error:
        raise InputError(phrase("regex.invalid", reason=getattr(error, "msg", error)), place) from None
