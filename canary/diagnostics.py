"""One record for every kind of problem, the errors that carry it, and the wording that messages share."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import ClassVar, Literal

from msgspec import Struct, structs

from canary.wording import Language, Phrase, hint_of, phrase, reader_language, say

Severity = Literal["error", "warning"]
Level = Literal[Severity, "note"]
"""A note is advice from `validate`, and fails nothing."""
LEVELS: tuple[Level, ...] = ("error", "warning", "note")

_INTENDED = r"(?i)\s[#＃]\s*(?:intended|意図どおり|意図通り)\s*(?:$|[:：])"


class Place(Struct, frozen=True, omit_defaults=True):
    """A spot in a file. Lines and columns count from 1, in characters; 0 means unknown."""

    file: str
    line: int = 0
    column: int = 0
    length: int = 1
    source_line: str = ""
    language: ClassVar[Language] = "en"
    """Of the messages about this place, unless the reader has chosen one."""

    @property
    def short(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    def __str__(self) -> str:
        return f"{self.short}:{self.column}" if self.line and self.column else self.short


class JapanesePlace(Place, frozen=True):
    """A spot in a Japanese sentence. A type rather than a field, so that results store it as any other place."""

    language: ClassVar[Language] = "ja"


def language_at(place: Place | None) -> Language:
    """The language in which to word a message about a place."""
    return reader_language(place.language if place else "en")


class Fix(Struct, frozen=True):
    """Text that an editor can put in place of the characters at `place`."""

    place: Place
    text: str


class Diagnostic(Struct, frozen=True):
    message: str
    place: Place | None = None
    hint: str | None = None
    severity: Level = "error"
    fixes: tuple[Fix, ...] = ()
    code: str | None = None
    """Of its message in the catalogue, which is the same in every language."""

    @property
    def is_intended(self) -> bool:
        """Whether the author has answered it with a comment at the end of its line. No error can be."""
        return self.severity != "error" and bool(self.place and re.search(_INTENDED, self.place.source_line))

    def __str__(self) -> str:
        where = f"{self.place}: " if self.place else ""
        return f"{where}{self.severity}: {self.message}" + (f" ({self.hint})" if self.hint else "")


def diagnostic(
    problem: str | Phrase,
    place: Place | None = None,
    hint: str | Phrase | None = None,
    severity: Level = "error",
    fixes: tuple[Fix, ...] = (),
) -> Diagnostic:
    """Words a problem for the reader. A phrase brings its own hint, unless it is given another."""
    language = language_at(place)
    advice = None if hint is None else say(hint, language)
    if isinstance(problem, str):
        return Diagnostic(problem, place, advice, severity, fixes)
    return Diagnostic(
        say(problem, language), place, advice or hint_of(problem, language), severity, fixes, problem.code
    )


def warning(problem: str | Phrase, place: Place | None = None, hint: str | Phrase | None = None) -> Diagnostic:
    return diagnostic(problem, place, hint, "warning")


def note(problem: Phrase, place: Place | None) -> Diagnostic:
    return diagnostic(problem, place, severity="note")


def doubt(
    problem: Phrase, place: Place | None, hint: str | Phrase | None = None, fixes: tuple[Fix, ...] = ()
) -> Diagnostic:
    """A warning about something that may be meant, whose hint ends with how to say so."""
    takes_comment = place and place.source_line and not place.file.lower().endswith(".json")
    found = diagnostic(problem, place, hint, "warning", fixes)
    if not takes_comment:
        return found
    advice = filter(None, [found.hint, say(phrase("doubt.if_intended"), language_at(place))])
    return structs.replace(found, hint="\n".join(advice))


class CanaryError(Exception):
    """Something that the user can put right. Fronts show its diagnostics, never a traceback."""

    exit_code = 2

    def __init__(
        self, problem: str | Phrase | Iterable[Diagnostic], place: Place | None = None, hint: str | Phrase | None = None
    ):
        self.diagnostics = [diagnostic(problem, place, hint)] if isinstance(problem, str | Phrase) else list(problem)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class InputError(CanaryError):
    """Bad usage, or a file that cannot be used."""


class UnreadableFileError(InputError):
    """A file that could not be read as text at all."""


class UnavailableError(CanaryError):
    """A provider, judge, model or server that gave no usable answer."""

    exit_code = 3


class Problems:
    """Collects diagnostics, so that everything wrong with a file is reported at once."""

    def __init__(self) -> None:
        self._found: dict[Diagnostic, None] = {}

    def add(self, *diagnostics: Diagnostic) -> None:
        for found in diagnostics:
            if not found.is_intended:
                self._found[found] = None

    def error(self, problem: str | Phrase, place: Place | None = None, hint: str | Phrase | None = None) -> None:
        self.add(diagnostic(problem, place, hint))

    def warn(self, problem: str | Phrase, place: Place | None = None, hint: str | Phrase | None = None) -> None:
        self.add(warning(problem, place, hint))

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Keeps the diagnostics of an InputError raised inside, and goes on after the block."""
        try:
            yield
        except InputError as error:
            self.add(*error.diagnostics)

    @property
    def all(self) -> list[Diagnostic]:
        return sorted(self._found, key=_position)

    @property
    def has_errors(self) -> bool:
        return any(found.severity == "error" for found in self._found)

    def raise_errors(self) -> None:
        if self.has_errors:
            raise InputError(self.all)


def _position(diagnostic: Diagnostic) -> tuple[str, int, int]:
    place = diagnostic.place or Place("")
    return place.file, place.line, place.column


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.75) -> str | None:
    """The choice that `word` most likely misspells, if any is close."""
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in choices if choice != word}
    close = get_close_matches(word.casefold()[:200], by_folded, n=1, cutoff=cutoff)
    return by_folded[close[0]] if close else None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
