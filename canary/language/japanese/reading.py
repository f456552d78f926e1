"""Reads a Japanese sentence as exactly one rule. An ambiguous sentence is refused, and its readings are shown."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

from canary.diagnostics import InputError
from canary.language import ir
from canary.language.builder.rules import RuleBuilder
from canary.language.japanese import printer
from canary.language.japanese.chart import TooAmbiguousError, Tree, parses
from canary.language.japanese.clauses import AmbiguityChoice, NoReadingError
from canary.language.japanese.lowering import Lowering
from canary.language.japanese.text import NormalizedSentence
from canary.language.source import SourceText
from canary.wording import Phrase, phrase

MAX_LENGTH = 5000
"""A quoted text counts as one character."""
MAX_NESTING = 20
MAX_READINGS_SHOWN = 4


def read_statement(source: SourceText) -> ir.Statement | None:
    return cast(ir.Statement | None, _read(source, "start"))


def read_gate(source: SourceText) -> ir.Gate:
    if gate := _read(source, "gate"):
        return cast(ir.Gate, gate)
    raise InputError(phrase("japanese.no_gate"), source.place)


def _read(source: SourceText, start: str) -> ir.Node | None:
    declared = NormalizedSentence(source.text, source.declared)
    found = _only_reading(source, declared, start)
    # A declared name may also be a word of the language, as 実行 is.
    if found is None and (plain := NormalizedSentence(source.text)).text != declared.text:
        return _only_reading(source, plain, start)
    return found


def _only_reading(source: SourceText, normal: NormalizedSentence, start: str) -> ir.Node | None:
    readings: dict[ir.Node, Phrase | None] = {}
    refusals: list[InputError] = []
    for tree in _trees(source, normal, start):
        try:
            for reading, problem in _readings(tree, source, normal):
                readings[reading] = readings.get(reading) or problem
        except InputError as refusal:
            refusals.append(refusal)
    if len(readings) > 1:
        problem = next(filter(None, readings.values()), phrase("japanese.two_ways.other"))
        sentences = [printer.sentence(reading) for reading in readings][:MAX_READINGS_SHOWN]
        raise InputError([source.offering(problem, source.place, sentences)])
    if refusals and not readings:
        raise refusals[0]
    return next(iter(readings), None)


def _trees(source: SourceText, normal: NormalizedSentence, start: str) -> tuple[Tree, ...]:
    if len(normal.text) > MAX_LENGTH:
        raise InputError(phrase("sentence.too_long", limit=MAX_LENGTH), source.locate(0, 1))
    depth = 0
    for letter in normal.text:
        if (depth := depth + (letter == "(") - (letter == ")")) > MAX_NESTING:
            raise InputError(phrase("sentence.too_deep"), source.place)
    try:
        return parses(normal.text, start).trees
    except TooAmbiguousError:
        raise InputError(phrase("japanese.too_many_parses"), source.place) from None


def _readings(tree: Tree, source: SourceText, normal: NormalizedSentence) -> Iterator[tuple[Any, Phrase | None]]:
    for second in (False, True):
        choice = AmbiguityChoice(second=second)
        with suppress(NoReadingError):
            yield Lowering(RuleBuilder(source, "ja"), normal, choice).lower(tree), choice.problem
        if choice.problem is None:
            return
