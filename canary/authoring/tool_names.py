"""Checks the tool names in rules against the tools that exist."""

from collections.abc import Collection, Iterable, Iterator
from typing import Literal

from msgspec import Struct

from canary.diagnostics import Diagnostic, Fix, Place, Severity, diagnostic, nearest
from canary.language import ir
from canary.language.names import name_matches
from canary.language.spelling import near_spelling
from canary.language.syntax import sentence
from canary.support.redaction import excerpt
from canary.wording import Phrase, phrase

MAX_LISTED = 12
MAX_SUGGESTIONS = 200

_QUOTES = "\"'“‘「『"


class UnknownTool(Struct, frozen=True):
    name: ir.ToolName
    typo_for: str | None
    """The known name that `name` is almost certainly a typo for."""
    known: Collection[str]

    def diagnostic(self, whose: Literal["policy", "case"], severity: Severity) -> Diagnostic:
        written, place = self.name.text, self.name.place
        close = self.typo_for or (nearest(written, self.known) if len(self.known) <= MAX_SUGGESTIONS else None)
        problem = phrase(
            "lint.unmatched_pattern" if "*" in written else "lint.unknown_tool",
            name=written,
            whose=phrase(f"lint.tools_of.{whose}"),
            close=close,
            names=None if close else listed(self.known),
        )
        # Offer no fix for a pattern, since a single tool cannot replace it.
        fixes = replacement(place, written, sentence(ir.Tools.named(close))) if close and "*" not in written else ()
        return diagnostic(problem, place, None, severity, fixes)


def unknown_tools(
    nodes: Iterable[ir.Node], tools: Collection[str], groups: Collection[str] = ()
) -> Iterator[UnknownTool]:
    """Reports each place once, although a group's names are copied into every rule that uses the group."""
    names = {(name.place, name.text): name for name in ir.find(tuple(nodes), ir.ToolName) if name.text not in tools}
    typos: dict[str, str | None] = {}
    for name in names.values():
        if "*" not in name.text or not any(name_matches(name.text, tool) for tool in tools):
            if name.text not in typos:
                typos[name.text] = near_spelling(name.text, [*tools, *groups]) if len(typos) < MAX_SUGGESTIONS else None
            yield UnknownTool(name, typos[name.text], tools)


def replacement(place: Place | None, written: str, text: str) -> tuple[Fix, ...]:
    """Offers a fix only if the source at `place` is exactly `written`: YAML may have folded or escaped it."""
    if place is None:
        return ()
    marked = place.source_line[place.column - 1 :][: place.length]
    if marked == written:
        return (Fix(place, text),)
    if marked[1:-1] == written and marked[0] in _QUOTES and "\\" not in text and "'" not in text:
        return (Fix(place, marked[0] + text.strip('"') + marked[-1]),)
    return ()


def listed(names: Collection[str]) -> Phrase:
    shown = [excerpt(name, 60) for name in list(names)[:MAX_LISTED]]
    return phrase("common.names", names=shown, more=len(names) - len(shown) or None)
