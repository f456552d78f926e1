"""The rules of grammar/japanese.lark. Lark takes a second to compile them, so they are kept in the user's cache."""

import re
import zlib
from contextlib import suppress
from functools import cache

import msgspec
from msgspec import Struct

from canary.diagnostics import InputError
from canary.support.files import write_atomically
from canary.support.resources import cache_folder, resource_path
from canary.version import __version__

STARTS = ["start", "gate"]


class Production(Struct, frozen=True, array_like=True):
    symbols: tuple[str | None, ...]
    """None stands for an optional part that is left out."""
    alias: str | None
    """None if the rule is inlined into its parent, as Lark does for `_rule`, and for `?rule` with one part."""


class Grammar(Struct, frozen=True):
    productions: dict[str, list[Production]]
    terminals: dict[str, str]
    unnamed: frozenset[str]
    """The terminals that are left out of a tree."""
    ignored: str


def grammar_text() -> str:
    return resource_path("grammar/japanese.lark").read_text(encoding="utf-8")


@cache
def grammar() -> Grammar:
    text = grammar_text()
    file = cache_folder() / f"japanese-{zlib.crc32(f'{__version__}{text}'.encode()):08x}.json"
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(file.read_bytes(), type=Grammar)
    compiled = _compiled(text)
    with suppress(OSError, InputError):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(file, msgspec.json.encode(compiled))
    return compiled


@cache
def terminal(name: str) -> re.Pattern[str]:
    return re.compile(grammar().terminals[name])


def _compiled(text: str) -> Grammar:
    from lark import Lark
    from lark.grammar import Terminal

    lark = Lark(text, start=STARTS, parser="earley", lexer="dynamic")
    productions: dict[str, list[Production]] = {}
    for rule in lark.rules:
        name, written = str(rule.origin.name), iter(rule.expansion)
        gaps = rule.options.empty_indices or [False] * len(rule.expansion)
        symbols = tuple(None if gap else str(next(written).name) for gap in gaps)
        inline = name.startswith("_") or (rule.options.expand1 and not rule.alias)
        alias = None if inline else str(rule.alias or rule.options.template_source or name)
        productions.setdefault(name, []).append(Production(symbols, alias))
    used = (symbol for rule in lark.rules for symbol in rule.expansion if isinstance(symbol, Terminal))
    return Grammar(
        productions,
        {str(each.name): each.pattern.to_regexp() for each in lark.terminals},
        frozenset(str(symbol.name) for symbol in used if symbol.filter_out),
        str(lark.ignore_tokens[0]),
    )
