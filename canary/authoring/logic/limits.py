"""Compares rules that differ only in a limit. This covers times, costs and large numbers, which automata cannot."""

from decimal import Decimal

from msgspec.structs import replace

from canary.language import ir
from canary.language.names import includes

_PARTS: dict[object, tuple[str, ...]] = {"steps": ("tool calls",), "tokens": ("input tokens", "output tokens")}


def is_as_strict(rule: ir.TraceBody, other: ir.TraceBody, defines_failures: bool) -> bool:
    match rule, other:
        case ir.Budget(limit=Decimal() as lower) as total, ir.Budget(limit=Decimal() as higher) as part:
            # An argument may be negative, so a turn can add up to more than its trace.
            never_falls = isinstance(total.quantity, str)
            scope = total.per_turn == part.per_turn or (part.per_turn and never_falls)
            covers = total.quantity == part.quantity or part.quantity in _PARTS.get(total.quantity, ())
            return scope and covers and lower <= higher
        case ir.Count(maximum=int(most)) as count, ir.Count(maximum=int(more), minimum=0) as looser:
            alike = replace(count, minimum=0, maximum=more, window=looser.window) == looser
            return alike and most <= more and _spans(count.window, looser.window)
        case ir.Count() as count, ir.Count(maximum=None) as looser:
            return count.act == looser.act and count.minimum >= looser.minimum
        case ir.Ban() as ban, ir.Ban() as shorter:
            return replace(ban, window=shorter.window) == shorter and _spans(ban.window, shorter.window)
        case (ir.Precedence() | ir.Response()) as link, (ir.Precedence() | ir.Response()) as longer:
            return replace(link, window=longer.window) == longer and _spans(longer.window, link.window)
        case ir.Provenance() as origin, ir.Provenance() as wider:
            sources = _is_among(origin.sources, wider.sources) and origin.from_user <= wider.from_user
            # With `define failure`, an extra source can also break the rule: its outcome may be undecided.
            sources &= not defines_failures or origin.sources == wider.sources
            return origin.key == wider.key and sources and _is_among(wider.tools, origin.tools)
    return False


def _spans(window: ir.Window | None, other: ir.Window | None) -> bool:
    return window is None or (other is not None and window.unit == other.unit and window.size >= other.size)


def _is_among(tools: ir.Tools, others: ir.Tools) -> bool:
    if tools.inverted:
        return others.inverted and _is_among(ir.Tools(others.names), ir.Tools(tools.names))
    # A pattern can be shown to lie within another, but not outside it.
    has_pattern = any("*" in name.text for name in tools.names)
    if others.inverted and others.names and has_pattern:
        return False
    return all(includes(others, name.text) for name in tools.names)
