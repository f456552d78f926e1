"""Every parse of a text by the Japanese grammar.

Lark's Earley parser accepts the same sentences, as a test checks, but takes a tenth of a second for each sentence.
This one works from the top down, and remembers what each symbol spans at each position.
"""

from functools import lru_cache
from typing import NamedTuple, TypeAlias

from canary.language.japanese.grammar import Production, grammar, terminal

MAX_PARSES = 128


class Word(NamedTuple):
    terminal: str
    text: str
    start: int
    end: int


class Tree(NamedTuple):
    alias: str
    parts: "Parts"


Parts: TypeAlias = tuple[Tree | Word | None, ...]
_Spans: TypeAlias = dict[int, list[Parts]]
"""By the position at which they end. A list is cut one past MAX_PARSES."""


class Parses(NamedTuple):
    trees: tuple[Tree, ...]
    reached: int
    """How much of the text is the start of some sentence."""
    expected: frozenset[str]
    """The terminals that could stand there."""


@lru_cache(maxsize=256)
def parses(tidied: str, start: str = "start") -> Parses:
    chart = _Chart(tidied)
    whole = chart.spans(start, 0).get(len(tidied), [])
    trees = tuple(tree for parts in whole for tree in parts if isinstance(tree, Tree))
    return Parses(trees, chart.reached, frozenset(chart.expected))


class _Chart:
    def __init__(self, text: str) -> None:
        self._text, self._grammar = text, grammar()
        self._known: dict[tuple[str, int], _Spans] = {}
        self.reached = 0
        self.expected: set[str] = set()

    def spans(self, symbol: str, start: int) -> _Spans:
        if (found := self._known.get((symbol, start))) is None:
            productions = self._grammar.productions.get(symbol)
            found = self._rule(symbol, productions, start) if productions else self._word(symbol, start)
            self._known[symbol, start] = found
        return found

    def _word(self, name: str, start: int) -> _Spans:
        found = terminal(name).match(self._text, start)
        if (furthest := found.end() if found else start) > self.reached:
            self.reached, self.expected = furthest, set()
        if start == self.reached:
            self.expected.add(name)
        if found:
            return {found.end(): [() if name in self._grammar.unnamed else (Word(name, found[0], *found.span()),)]}
        gap = terminal(self._grammar.ignored).match(self._text, start)
        return self.spans(name, gap.end()) if gap else {}

    def _rule(self, name: str, productions: list[Production], start: int) -> _Spans:
        """The only left recursion is that into which Lark turns `*` and `+`. It is grown from its shortest span up."""
        found: _Spans = {}
        repeats = []
        for symbols, alias in ((production.symbols, production.alias) for production in productions):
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
