"""The Lark parser, built from grammar/rules.lark on first use, and its terminals as people would name them."""

import sys
import zlib
from collections.abc import Iterable, Iterator
from functools import cache

from lark import Lark, Token, UnexpectedInput
from lark import __version__ as lark_version
from lark.lark import PostLex
from lark.lexer import PatternStr

from canary.support.resources import cache_folder, resource_path

# What each regex of the grammar stands for. One that is not listed spells its name, as LENGTH_OF does.
_PHRASES = {
    "WARN": ("warn:",),
    "UNIT": ("steps", "ms", "seconds", "minutes", "hours", "days"),
    "ALL_TOOLS": ("any tool", "each tool"),
    "OUTCOME": ("a successful", "a failed", "an attempted"),
    "PERSONAL": (
        *("a card number", "an email address", "a phone number", "a My Number", "an IBAN", "a secret", "personal data"),
    ),
    "RELATION": ("before", "after", "on", "on or before", "on or after", "inside"),
    "FROM_NOW": tuple(
        f"{unit}s {way}" for way in ("ago", "from now") for unit in ("hour", "day", "week", "month", "year")
    ),
    "NOW": ("now", "today"),
    "FUNCTION": ("sum of", "values of"),
    "SOME_OF": ("any of", "all of", "none of"),
    "_GROUNDED": ("grounded in context",),
    "_CITES_RETRIEVED": ("cites only what was retrieved",),
    "IN_REPLY": ("in the first reply", "in the last reply"),
    "_AT_LEAST_SCORE": ("at least",),
    **dict.fromkeys(("FULL_FIELD", "FIRST_NUMBER", "PERCENT_OF", "_THE", "_OR_PERSONAL", "_WITH_RENAMED"), ()),
    "SPEAKER": ("user says", "assistant says"),
    "MEASURE": ("steps", "tool calls", "failed calls", "cost", "tokens", "input tokens", "output tokens", "duration"),
    "ITEM_OF": ("every item of", "any item of", "no item of"),
    "REPLY_FIELD": ("output", "json", "context", "latency", "cost", "input tokens", "output tokens", "finish reason"),
    "SIGN": ("<", "<=", ">", ">="),
    "_AND_KEY": ("and",),
    "_COMMA": (),
    "_STOP": (),
}
_OPEN_TERMINALS = ("WORD", "STRING", "NUMBER", "REGEX")


class _WholeWords(PostLex):
    """Makes the lexer try WORD everywhere, so that `order` is never read as the keyword `or` followed by `der`."""

    always_accept = ("WORD",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        return stream


@cache
def lark_parser(start: str = "start") -> Lark:
    grammar = resource_path("grammar/rules.lark").read_text(encoding="utf-8")
    return Lark(grammar, start=start, parser="lalr", postlex=_WholeWords(), cache=_table_cache(grammar, start))


def _table_cache(grammar: str, start: str) -> str | bool:
    # The tables are a pickle, so they must not come from the shared temporary folder, Lark's default.
    folder = cache_folder()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return False
    # A file for each grammar, Lark and Python, or two installations would keep overwriting each other's.
    mark = zlib.crc32(f"{lark_version}{sys.version_info[:2]}{grammar}".encode())
    return str(folder / f"grammar-{start}-{mark:08x}.tables")


def stop_position(error: UnexpectedInput, text: str) -> int:
    ended = getattr(getattr(error, "token", None), "type", None) == "$END"
    return len(text) if ended else error.pos_in_stream or 0


@cache
def _phrases_by_terminal() -> dict[str, tuple[str, ...]]:
    parser = lark_parser()
    fixed = (each for each in parser.terminals if each.name not in (*_OPEN_TERMINALS, *parser.lexer_conf.ignore))
    return {
        each.name: (each.pattern.value if isinstance(each.pattern, PatternStr) else _spelt_out(each.name),)
        for each in fixed
    } | _PHRASES


def _spelt_out(terminal: str) -> str:
    return terminal.lower().replace("_", " ").strip()


def phrases(terminals: Iterable[str]) -> list[str]:
    """The fixed words that these terminals stand for."""
    return sorted({phrase for terminal in terminals for phrase in _phrases_by_terminal().get(terminal, ())})


def kinds(terminals: Iterable[str]) -> list[str]:
    """The open choices among these terminals, such as NUMBER."""
    return [terminal for terminal in _OPEN_TERMINALS if terminal in set(terminals)]


@cache
def keywords() -> frozenset[str]:
    every = (word for phrase in phrases(_phrases_by_terminal()) for word in phrase.split() if word.isalpha())
    return frozenset({*every, "arguments"})
