"""The Lark parser, built from grammar/rules.lark on first use."""

from collections.abc import Iterator
from functools import cache

from lark import Lark, Token
from lark.lark import PostLex

from canary.support.resources import cache_folder, resource_path


class _WholeWords(PostLex):
    """Has the lexer try WORD everywhere, so that `order` is never read as the keyword `or` and a rest."""

    always_accept = ("WORD",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        return stream


@cache
def lark_parser(start: str = "start") -> Lark:
    grammar = resource_path("grammar/rules.lark").read_text(encoding="utf-8")
    return Lark(grammar, start=start, parser="lalr", postlex=_WholeWords(), cache=_table_cache(start))


def _table_cache(start: str) -> str | bool:
    # The tables are a pickle, so they must not come from the shared temporary folder, Lark's default.
    folder = cache_folder()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return False
    return str(folder / f"grammar-{start}.tables")
