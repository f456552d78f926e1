"""Sentences with a `{name}` outside quotes, where it stands for a text, a list or a number."""

import re
from collections.abc import Mapping
from decimal import Decimal
from itertools import combinations

from msgspec.structs import replace

from canary.diagnostics import InputError, Place
from canary.documents.scalars import as_number
from canary.language import ir
from canary.language.source import SourceText
from canary.language.syntax import parse_statement, statement_if_any, without_warning_mark
from canary.language.values import Logged
from canary.wording import phrase

MAX_VARIABLES = 8

_PIECE = re.compile(
    r""""(?:[^"\\]|\\.)*+"|(?<!\w)'[^']*'|“[^”]*”|「[^」]*」|『[^』]*』|(?<![A-Za-z0-9])/(?:[^/\\]|\\.)++/|\s[#＃].*"""
    r"""|(?<!\{)\{(?P<name>[^{}"\n\d][^{}"\n]*)\}"""
)


class SentenceTemplate:
    """A sentence with unquoted variables.

    A text or list variable is substituted into the parsed rule, like a quoted one. A number may be a count or a
    threshold, or have a unit, so the sentence is parsed again with the digits filled in.
    """

    def __init__(self, source: SourceText, slots: list[re.Match[str]], numbers: tuple[re.Match[str], ...]) -> None:
        self._source, self._slots, self.numbers = source, slots, numbers

    @classmethod
    def of(cls, source: SourceText) -> "SentenceTemplate | None":
        """Returns None if the sentence has no unquoted variable."""
        slots = [piece for piece in _PIECE.finditer(source.text) if piece["name"]] if "{" in source.text else []
        if not 0 < len(slots) <= MAX_VARIABLES or statement_if_any(source.text):
            return None
        choices = (numbers for count in range(len(slots) + 1) for numbers in combinations(slots, count))
        readings = [cls(source, slots, numbers) for numbers in choices]
        fitting = (each for each in readings if isinstance(statement_if_any(each._filled(None).text), ir.Rule))
        return next(fitting, None) or max(readings[0], readings[-1], key=cls._reach)

    def template(self) -> ir.Rule:
        """The rule, with 1 for each number. Raises InputError if the sentence is invalid whatever the values are."""
        statement = parse_statement(self._filled(None), in_suite=True)
        if not isinstance(statement, ir.Rule):
            raise InputError(phrase("sentence.variable_in_definition"), self._source.place)
        return replace(statement, text=without_warning_mark(self._source.text))

    def with_numbers(self, variables: Mapping[str, str]) -> ir.Statement:
        return parse_statement(self._filled(variables), in_suite=True)

    def _reach(self) -> int:
        try:
            self.template()
        except InputError as error:
            return place.column if (place := error.diagnostics[0].place) else 0
        return 0

    def _filled(self, variables: Mapping[str, str] | None) -> SourceText:
        text, end, shifts = "", 0, [(0, 0)]
        for slot in self._slots:
            text += self._source.text[end : slot.start()]
            if slot not in self.numbers:
                text += f'"{slot[0]}"'
            else:
                text += "1" if variables is None else self._digits(slot, variables)
            end = slot.end()
            shifts.append((len(text), end - len(text)))

        def original(offset: int) -> int:
            return min(offset + [shift for start, shift in shifts if start <= offset][-1], len(self._source.text))

        def locate(offset: int, length: int) -> Place:
            return self._source.locate(original(offset), max(original(offset + length) - original(offset), 0))

        return SourceText(text + self._source.text[end:], locate)

    def _digits(self, slot: re.Match[str], variables: Mapping[str, str]) -> str:
        place = self._source.locate(slot.start(), len(slot[0]))
        if (value := variables.get(slot["name"])) is None:
            raise InputError(phrase("sentence.no_number_variable", variable=slot[0]), place)
        if (number := as_number(value)) is None:
            raise InputError(phrase("sentence.variable_is_no_number", variable=slot[0], value=Logged(value)), place)
        return f"{Decimal(str(number)).normalize():f}"
