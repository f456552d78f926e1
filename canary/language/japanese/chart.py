"""Every parse of a text by the Japanese grammar.

Lark's Earley parser accepts the same sentences, as a test checks, but takes a tenth of a second for each sentence.
This one works from the top down, and remembers what each symbol spans at each position.
"""

from functools import cache, lru_cache
from typing import NamedTuple, TypeAlias

from canary.language.japanese.grammar import Production, grammar, terminal

MAX_PARSES = 128
MAX_SPANS = 150_000
"""An ordinary sentence has a few hundred, and a list of 500 words about 30,000."""
LONG_TEXT = 300


class TooAmbiguousError(Exception):
    pass


class Token(NamedTuple):
    terminal: str
    text: str
    start: int
    end: int


class Tree(NamedTuple):
    alias: str
    parts: "Parts"


Parts: TypeAlias = tuple[Tree | Token | None, ...]
_Spans: TypeAlias = dict[int, list[Parts]]
"""The parses of a symbol, by the position at which they end. Each list is cut at MAX_PARSES + 1."""


class Parses(NamedTuple):
    trees: tuple[Tree, ...]
    reached: int
    """The length of the longest prefix of the text that could start a sentence."""


@lru_cache(maxsize=256)
def parses(normal: str, start: str = "start") -> Parses:
    """Raises TooAmbiguousError past either limit."""
    chart = _Chart(normal)
    whole = chart.spans(start, 0).get(len(normal), [])
    trees = tuple(tree for parts in whole for tree in parts if isinstance(tree, Tree))
    if len(trees) > MAX_PARSES:
        raise TooAmbiguousError
    return Parses(trees, chart.reached)


class _Chart:
    def __init__(self, text: str) -> None:
        self._text, self._grammar = text, grammar()
        self._known: dict[tuple[str, int], _Spans] = {}
        self._size = 0
        self._occurs = cache(lambda name: terminal(name).search(text) is not None)
        self.reached = 0

    def spans(self, symbol: str, start: int) -> _Spans:
        if (found := self._known.get((symbol, start))) is None:
            productions = self._grammar.productions.get(symbol)
            found = self._rule(symbol, productions, start) if productions else self._word(symbol, start)
            self._known[symbol, start] = found
            self._size += len(found)
            if self._size > MAX_SPANS:
                raise TooAmbiguousError
        return found

    def _word(self, name: str, start: int) -> _Spans:
        found = terminal(name).match(self._text, start)
        self.reached = max(self.reached, found.end() if found else start)
        if found:
            return {found.end(): [() if name in self._grammar.unnamed else (Token(name, found[0], *found.span()),)]}
        gap = terminal(self._grammar.ignored).match(self._text, start)
        return self.spans(name, gap.end()) if gap else {}

    def _rule(self, name: str, productions: list[Production], start: int) -> _Spans:
        """The only left recursion is that into which Lark turns `*` and `+`. It is grown from its shortest span up."""
        found: _Spans = {}
        repeats = []
        for symbols, alias in ((production.symbols, production.alias) for production in productions):
            # A long list could start a form at each of its items, so forms whose words are absent are not tried.
            if len(self._text) > LONG_TEXT and not all(
                self._occurs(each) for each in symbols if each in self._grammar.terminals
            ):
                continue
            if symbols and symbols[0] == name:
                repeats.append(symbols[1:])
                continue
            for end, choices in self._sequence(symbols, {start: [()]}).items():
                _add(found, end, [(Tree(alias, parts),) for parts in choices] if alias else choices)
        waiting = set(found) if repeats else set()
        while waiting:
            waiting.remove(middle := min(waiting))
            for symbols in repeats:
                for end, choices in self._sequence(symbols, {middle: found[middle]}).items():
                    _add(found, end, choices)
                    waiting.add(end)
        return found

    def _sequence(self, symbols: tuple[str | None, ...], so_far: _Spans) -> _Spans:
        for symbol in symbols:
            further: _Spans = {}
            for middle, heads in so_far.items():
                for end, tails in self.spans(symbol, middle).items() if symbol else [(middle, [(None,)])]:
                    _add(further, end, [head + tail for head in heads for tail in tails])
            if not (so_far := further):
                break
        return so_far


def _add(spans: _Spans, end: int, choices: list[Parts]) -> None:
    spans[end] = (list(dict.fromkeys(spans[end] + choices)) if end in spans else choices)[: MAX_PARSES + 1]
