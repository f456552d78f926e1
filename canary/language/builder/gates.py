"""Building a suite's gates, which are about a whole run."""

from decimal import Decimal

from msgspec import Struct

from canary.language import ir
from canary.language.builder.conditions import Amount, ConditionBuilder
from canary.language.source import Span
from canary.language.values import digits
from canary.wording import phrase


class Figure(Struct, frozen=True):
    name: ir.GateFigure
    at: Span
    percentile: int | None = None


class Bound(Struct, frozen=True):
    sign: str | None
    """Such as `>=`. None for a bare `is`."""
    at: Span
    """Of the words for the sign."""
    amount: Amount
    percent_at: Span | None = None


def build_gate(
    build: ConditionBuilder, figure: Figure, tag: str | None, bound: Bound, *, warns: bool, reason: str | None
) -> ir.Gate:
    source, is_rate = build.source, figure.name == "pass rate"
    if figure.percentile is not None and not 0 < figure.percentile <= 100:
        build.refuse(phrase("sentence.gate.percentile"), figure.at, phrase("sentence.spelt.p95"))
    if bound.sign not in ((">=", ">") if is_rate else ("<=", "<")):
        side, name = "floor" if is_rate else "ceiling", " ".join(source.text_of(figure.at).casefold().split())
        meant = phrase(f"sentence.spelt.bound.{side}")
        build.refuse(phrase(f"sentence.gate.needs.{side}", figure=name), None, meant, replacing=bound.at)
    if is_rate:
        limit = _share(build, bound)
    elif bound.percent_at:
        build.refuse(phrase("sentence.gate.no_percentage"), bound.percent_at)
    else:
        limit = build.measured(bound.amount, figure.name)
    if limit < 0 or (limit == 0 and bound.sign == "<"):
        build.refuse(phrase("sentence.gate.never_under"), bound.amount.at)
    return ir.Gate(
        figure.name,
        limit,
        inclusive=bound.sign in (">=", "<="),
        percentile=figure.percentile,
        tag=tag,
        severity="warning" if warns else "error",
        reason=reason or None,
        text=source.text,
        place=source.place,
    )


def _share(build: ConditionBuilder, bound: Bound) -> Decimal:
    value, at = build.plain_number(bound.amount), bound.amount.at
    if not bound.percent_at:
        build.refuse(phrase("sentence.gate.needs_percent"), at, f"{digits(value * 100 if 0 < value <= 1 else value)}%")
    if value <= 0:
        build.refuse(phrase("sentence.gate.lets_all_fail"), at)
    if value < 1:
        build.refuse(phrase("sentence.gate.lets_most_fail", number=build.source.text_of(at)), at, digits(value * 100))
    if value > 100 or (value == 100 and bound.sign == ">"):
        build.refuse(phrase("sentence.gate.over_100"), at)
    return value / 100
