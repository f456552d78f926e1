"""The tools that rules name, held against the tools that exist."""

from collections.abc import Collection, Iterable, Iterator

from msgspec import Struct

from canary.diagnostics import Diagnostic, Fix, Place, Severity, nearest
from canary.language import ir
from canary.language.printer import sentence
from canary.language.spelling import near_spelling
from canary.language.tool_names import name_matches
from canary.support.redaction import excerpt
from canary.wording import phrase, say

MAX_LISTED = 12
MAX_SUGGESTIONS = 200

_QUOTES = "\"'“‘「『"


class UnknownTool(Struct, frozen=True):
    name: ir.ToolName
    slip_for: str | None
    """A name that it so nearly spells that it is hardly another tool's."""
    known: Collection[str]

    def diagnostic(self, whose: str, severity: Severity, remedy: str = "add it to `tools`") -> Diagnostic:
        written, place = self.name.text, self.name.place
        message = f"`{written}` matches none of {whose}" if "*" in written else f"`{written}` is not among {whose}"
        close = self.slip_for or (nearest(written, self.known) if len(self.known) <= MAX_SUGGESTIONS else None)
        if close is None:
            return Diagnostic(message, place, f"use one of {listed(self.known)}; or {remedy}", severity)
        # One tool is no replacement for a pattern.
        fixes = () if "*" in written else replacement(place, written, sentence(ir.Tools.named(close)))
        return Diagnostic(message, place, f"did you mean {close}? If not, {remedy}", severity, fixes)


def unknown_tools(
    nodes: Iterable[ir.Node], tools: Collection[str], groups: Collection[str] = ()
) -> Iterator[UnknownTool]:
    """Each place once, though a group's names stand in every rule that uses it."""
    names = {(name.place, name.text): name for name in ir.find(tuple(nodes), ir.ToolName) if name.text not in tools}
    slips: dict[str, str | None] = {}
    for name in names.values():
        if "*" not in name.text or not any(name_matches(name.text, tool) for tool in tools):
            if name.text not in slips:
                slips[name.text] = near_spelling(name.text, [*tools, *groups]) if len(slips) < MAX_SUGGESTIONS else None
            yield UnknownTool(name, slips[name.text], tools)


def replacement(place: Place | None, written: str, text: str) -> tuple[Fix, ...]:
    """No fix unless the place holds just what was written: YAML may have folded or escaped it."""
    if place is None:
        return ()
    marked = place.source_line[place.column - 1 :][: place.length]
    if marked == written:
        return (Fix(place, text),)
    if marked[1:-1] == written and marked[0] in _QUOTES and "\\" not in text and "'" not in text:
        return (Fix(place, marked[0] + text.strip('"') + marked[-1]),)
    return ()


def listed(names: Collection[str]) -> str:
    shown = [excerpt(name, 60) for name in list(names)[:MAX_LISTED]]
    return say(phrase("common.names", names=shown, more=len(names) - len(shown) or None))
