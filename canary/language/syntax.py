"""Sentences to the IR and back, in whichever syntax they are written. Other packages use the language through here."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib import import_module

from msgspec import Struct
from msgspec.structs import astuple, replace

from canary.diagnostics import Diagnostic, InputError, Place
from canary.language import ir
from canary.language.source import SourceText
from canary.language.spelling import COMMENT, LITERAL
from canary.wording import Language, phrase

MAX_SENTENCE_LENGTH = 50_000

SYNTAXES: dict[Language, str] = {"ja": "canary.language.japanese", "en": "canary.language.english"}
"""The package whose `SYNTAX` spells each language. The first that claims a sentence reads it; English claims all."""


class Continuations(Struct, frozen=True):
    phrases: tuple[str, ...] = ()
    takes_tool: bool = False
    fields: tuple[tuple[ir.Tools, str], ...] = ()
    """The fields that can come next, as pairs of tools and a root (`args` or `result`)."""


class Syntax(ABC):
    """One way to spell rules. It leaves defaults and checks to the builder, and loads its grammar on first use."""

    language: Language
    warning_mark: str
    """What starts a rule that only warns."""
    place_type: type[Place] = Place
    """Sets the language of messages about a sentence, unless the reader has chosen one."""
    word_gap = " "
    last_word = r"""(?:[^\s"'“”‘’「」『』()\[\],、，:：<>=\\]|(?<=\w)\[[\d*]*\]?)*\Z"""
    """A regex for the word that is being typed."""

    def defined_name(self, text: str) -> str | None:
        """The group that the sentence seems to define, where other sentences cannot be read without knowing it."""
        return None

    @abstractmethod
    def claims(self, text: str) -> bool:
        """Whether the text is meant to be in this syntax, rightly written or not."""

    @abstractmethod
    def starts_like_a_rule(self, text: str) -> bool:
        """A quick check, used to tell a policy from another tool's file."""

    @abstractmethod
    def parse(self, source: SourceText) -> ir.Statement | None:
        """None if it is not in the grammar. Raises InputError for what the builder refuses."""

    @abstractmethod
    def parse_gate(self, source: SourceText) -> ir.Gate:
        """Raises InputError."""

    @abstractmethod
    def print(self, node: ir.Node) -> str:
        """A statement parses back to the same nodes."""

    @abstractmethod
    def complete(self, before: str, in_suite: bool, declared: frozenset[str] = frozenset()) -> Continuations:
        """`before` is the sentence up to the word that is being typed."""

    @abstractmethod
    def explain_error(self, source: SourceText, in_suite: bool) -> Diagnostic:
        """Why a sentence is not in the grammar."""

    @abstractmethod
    def rewordings(self, text: str, in_suite: bool) -> tuple[str, ...]:
        """The sentences that were probably meant."""


@cache
def _syntax(language: Language) -> Syntax:
    found: Syntax = import_module(SYNTAXES[language]).SYNTAX
    return found


def syntax_of(text: str) -> Syntax:
    return next(syntax for syntax in map(_syntax, SYNTAXES) if syntax.claims(text[:MAX_SENTENCE_LENGTH]))


def syntax_being_typed(start: str, others: Iterable[str] = ()) -> Syntax:
    """The syntax of `start`, or if nothing is typed yet, that of the last of the other sentences."""
    if start.strip():
        return syntax_of(start)
    return syntax_of(next(reversed([text for text in others if text.strip()]), ""))


def parse_statement(source: SourceText, *, in_suite: bool = False) -> ir.Statement:
    """Rules about a reply are accepted only `in_suite`."""
    syntax, source = _claimed(source)
    if in_suite and (known := _reply_rule(source.text)):
        return replace(known, place=source.place)
    if (statement := syntax.parse(source)) is None:
        raise InputError([syntax.explain_error(source, in_suite)])
    if not in_suite and ir.is_reply_rule(statement):
        meant = syntax.rewordings(source.text, in_suite)
        raise InputError([source.offering(phrase("sentence.about_a_reply"), source.place, meant)])
    return statement


def parse_gate(source: SourceText) -> ir.Gate:
    syntax, source = _claimed(source)
    return syntax.parse_gate(source)


def statement_if_any(text: str, declared: frozenset[str] = frozenset()) -> ir.Statement | None:
    """Returns None for an invalid sentence, without the cost of explaining why."""
    try:
        syntax, source = _claimed(replace(SourceText.standalone(text), declared=declared))
        return syntax.parse(source)
    except InputError:
        return None


def sentence(node: ir.Node, language: Language = "en") -> str:
    return _syntax(language).print(node)


def language_of(statement: ir.Statement) -> Language:
    """The language in which the statement was written."""
    places = (getattr(node, "place", None) for node in ir.find(statement, ir.Placed))
    return next(filter(None, places), Place("")).language


def comment_of(text: str) -> str:
    """What follows the sentence on its line, with the space before it."""
    comments = (found.start() for found in re.finditer(f"(?s){LITERAL}|({COMMENT})", text) if found[1])
    return text[len(text[: next(comments, len(text))].rstrip()) :]


def defined_names(texts: Iterable[str]) -> list[str]:
    """The names of the groups that these sentences define, for `SourceText.declared`."""
    return [name for text in texts if (name := syntax_of(text).defined_name(text))]


def without_warning_mark(text: str) -> str:
    return text.removeprefix(syntax_of(text).warning_mark)


def _claimed(source: SourceText) -> tuple[Syntax, SourceText]:
    if len(source.text) > MAX_SENTENCE_LENGTH:
        raise InputError(phrase("sentence.too_long", limit=MAX_SENTENCE_LENGTH), source.locate(0, 1))
    syntax = syntax_of(source.text)
    if syntax.place_type is Place:
        return syntax, source
    return syntax, replace(source, locate=lambda at, length: syntax.place_type(*astuple(source.locate(at, length))))


@lru_cache(maxsize=1024)
def _reply_rule(text: str) -> ir.Rule | None:
    """Cached, since a suite repeats its sentences. A reply rule has only one place, which the caller replaces."""
    statement = statement_if_any(text)
    return statement if isinstance(statement, ir.Rule) and ir.is_reply_rule(statement) else None
