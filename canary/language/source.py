"""A sentence together with where it stands, so that an error can point at one word of it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct

from canary.diagnostics import Diagnostic, Fix, Place, diagnostic, language_at
from canary.wording import Phrase, hint_of, phrase, say


class Span(NamedTuple):
    """Offsets within a sentence."""

    start: int
    end: int


class SourceText(Struct, frozen=True):
    text: str
    locate: Callable[[int, int], Place]
    """Turns an offset and a length within `text` into a place in the file."""
    declared: frozenset[str] = frozenset()
    """The names that the policy declares. In a language without spaces, they show where a name ends."""

    @classmethod
    def standalone(cls, text: str, file: str = "<rule>") -> "SourceText":
        """Text that is the whole of its file."""

        def locate(offset: int, length: int) -> Place:
            start = text.rfind("\n", 0, offset) + 1
            end = text.find("\n", offset)
            line = text[start:] if end < 0 else text[start:end]
            return Place(file, text.count("\n", 0, start) + 1, offset - start + 1, max(length, 1), line)

        return cls(text, locate)

    @property
    def place(self) -> Place:
        return self.locate(0, len(self.text))

    def place_of(self, span: Span | None) -> Place:
        return self.place if span is None else self.locate(span.start, span.end - span.start)

    def text_of(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def offering(
        self, problem: Phrase, place: Place, sentences: Sequence[str], advice: Sequence[Phrase] = ()
    ) -> Diagnostic:
        """A diagnostic that offers whole sentences in place of this one."""
        offers = [
            phrase(f"sentence.offer.{'other' if number else 'first'}", sentence=sentence)
            for number, sentence in enumerate(sentences)
        ]
        language = language_at(place)
        hint = "\n".join(
            filter(None, [*(say(line, language) for line in (*offers, *advice)), hint_of(problem, language)])
        )
        whole = self.place
        # Where YAML folded or escaped the sentence, its characters are not the file's, and cannot be replaced.
        replaceable = whole.source_line[whole.column - 1 :].startswith(self.text)
        fixes = tuple(Fix(whole, sentence) for sentence in sentences) if replaceable else ()
        return diagnostic(problem, place, hint, fixes=fixes)

    def part(self, start: int, end: int) -> "SourceText":
        """The text between two offsets, without the spaces around it."""
        piece = self.text[start:end]
        start += len(piece) - len(piece.lstrip())
        return SourceText(piece.strip(), lambda offset, length: self.locate(start + offset, length))

    def sentences(self) -> list["SourceText"]:
        """Each line that is neither blank nor a `#` comment."""
        parts, start = [], 0
        for line in self.text.split("\n"):
            if line.strip(" \t\u200b\ufeff").strip()[:1] not in ("", "#", "＃"):
                parts.append(self.part(start, start + len(line)))
            start += len(line) + 1
        return parts
