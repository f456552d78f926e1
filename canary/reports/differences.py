"""What changed between two texts: by word, and by character in scripts that have no spaces."""

import re
from bisect import bisect
from collections import Counter
from itertools import groupby, pairwise
from typing import Any, NamedTuple

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
_TOKEN = re.compile(rf"\d+(?:[.,:]\d+)+|[^\W{_UNSPACED}]+(?:['’][a-z]+)?|\s+|.", re.DOTALL)
MAX_COMPARED_TOKENS = 600
"""Matching takes quadratic time or worse, so longer texts are first split at points where they clearly agree."""
ANCHOR_TOKENS = 6
MAX_SPLITS = 3
CONTEXT = 24


class DiffSpan(NamedTuple):
    """A piece of the old text, and the piece of the new text that corresponds to it."""

    old: str
    new: str

    @property
    def changed(self) -> bool:
        return self.old != self.new


def compare(old: str, new: str) -> list[DiffSpan]:
    """Spans whose `old` parts join to `old`, and whose `new` parts join to `new`."""
    return _join_neighbours(_stretch(_TOKEN.findall(old), _TOKEN.findall(new)))


def _stretch(before: list[str], after: list[str], depth: int = 0) -> list[DiffSpan]:
    start = _shared_start(before, after)
    end = _shared_start(before[start:][::-1], after[start:][::-1])
    head, tail = "".join(before[:start]), "".join(before[len(before) - end :])
    middle = _match(before[start : len(before) - end], after[start : len(after) - end], depth)
    return [DiffSpan(head, head), *middle, DiffSpan(tail, tail)]


def _shared_start(first: list[str], second: list[str]) -> int:
    unequal = (index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(unequal, min(len(first), len(second)))


def _match(before: list[str], after: list[str], depth: int) -> list[DiffSpan]:
    if before and after and max(len(before), len(after)) <= MAX_COMPARED_TOKENS:
        from difflib import SequenceMatcher

        steps = SequenceMatcher(str.isspace, before, after, autojunk=False).get_opcodes()
        return [DiffSpan("".join(before[a:b]), "".join(after[c:d])) for _, a, b, c, d in steps]
    if not (before and after) or depth == MAX_SPLITS:
        return [DiffSpan("".join(before), "".join(after))]
    # A repetitive text has no unique anchors. Cutting both texts at the same proportions still finds replaced words.
    pieces = max(len(before), len(after)) // MAX_COMPARED_TOKENS + 1
    even = [(len(before) * piece // pieces, len(after) * piece // pieces) for piece in range(1, pieces)]
    cuts = _anchors(before, after) or (even if _are_alike(before, after) else [])
    if not cuts:
        return [DiffSpan("".join(before), "".join(after))]
    bounds = pairwise([(0, 0), *cuts, (len(before), len(after))])
    return [span for (a, c), (b, d) in bounds for span in _stretch(before[a:b], after[c:d], depth + 1)]


def _runs(tokens: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(tokens[start:] for start in range(ANCHOR_TOKENS)), strict=False))


def _are_alike(before: list[str], after: list[str]) -> bool:
    return 2 * (Counter(_runs(before)) & Counter(_runs(after))).total() > max(len(before), len(after))


def _anchors(before: list[str], after: list[str]) -> list[tuple[int, int]]:
    """The positions of token runs that occur once in each text: the longest sequence that is in order in both."""
    old, new = _runs(before), _runs(after)
    in_old, in_new = Counter(old), Counter(new)
    places = {run: place for place, run in enumerate(new) if in_new[run] == in_old[run] == 1}
    ends: list[int] = []
    chains: list[Any] = [None]
    for place, run in enumerate(old):
        if run in places:
            length = bisect(ends, places[run])
            ends[length : length + 1] = [places[run]]
            chains[length + 1 : length + 2] = [((place, places[run]), chains[length])]
    anchors, chain = [], chains[-1]
    while chain:
        anchor, chain = chain
        anchors.append(anchor)
    return anchors[::-1]


def _join_neighbours(spans: list[DiffSpan]) -> list[DiffSpan]:
    """Merges changes that have only a space between them, which reads better."""
    joined: list[DiffSpan] = []
    for _, alike in groupby(filter(any, spans), lambda span: span.changed):
        span = DiffSpan(*map("".join, zip(*alike, strict=True)))
        if span.changed and len(joined) > 1 and joined[-1] == (" ", " "):
            gap, earlier = joined.pop(), joined.pop()
            span = DiffSpan(earlier.old + gap.old + span.old, earlier.new + gap.new + span.new)
        joined.append(span)
    return joined


def abridge(spans: list[DiffSpan]) -> list[DiffSpan]:
    """Keeps only a little of the unchanged text around each change."""
    kept = []
    for index, span in enumerate(spans):
        if not span.changed and len(span.old) > 2 * CONTEXT + 10:
            head = re.sub(r" \S{0,12}$", " ", span.old[:CONTEXT]) if index else ""
            tail = re.sub(r"^\S{0,12} ", " ", span.old[-CONTEXT:]) if index < len(spans) - 1 else ""
            span = DiffSpan(f"{head}…{tail}", f"{head}…{tail}")
        kept.append(span)
    return kept


def marked(spans: list[DiffSpan]) -> str:
    """The changes in the notation of `git diff --word-diff`, which needs no colour."""
    return "".join(
        (f"[-{span.old}-]" if span.old else "") + (f"{{+{span.new}+}}" if span.new else "")
        if span.changed
        else span.old
        for span in abridge(spans)
    )
