"""A result's figures, as its own totals and reports give them, so that no list or chart has to open it."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from canary.reports.items import items_of
from canary.results.check import CheckResult
from canary.results.run import CaseResult, RunResult
from canary.results.stored import AnyResult
from canary.results.summaries import summarize_provider, total_cost
from canary.results.trace import TraceReport


class Figures(NamedTuple):
    ok: int | None
    total: int | None
    cost_usd: float | None
    latency_ms: float | None


class CaseRow(NamedTuple):
    suite: str
    key: str
    status: str
    flaky: bool
    cost_usd: float | None
    latency_ms: float | None


def case_rows(result: AnyResult) -> list[CaseRow]:
    return [
        CaseRow(case.suite, case.key, status, bool(case.repeats and case.repeats.flaky), *_spent([case]))
        for case, status in _judged(result)
    ]


def figures_of(result: AnyResult) -> Figures:
    if isinstance(result, TraceReport):
        return Figures(sum(trace.passed for trace in result.traces), len(result.traces), None, None)
    run = _run_of(result)
    figures = _figures(_judged(result))
    if len(run.providers) == 1:
        figures = figures._replace(latency_ms=_finite(run.providers[0].median_latency_ms))
    # A result of 1.0 has no total of its own, and one of 0.4 no providers.
    return figures._replace(cost_usd=_finite(total_cost(run.providers))) if run.providers else figures


def figures_by_suite(result: AnyResult) -> dict[str, Figures]:
    """Each suite's share of a run."""
    by_suite = defaultdict(list)
    for case, status in _judged(result):
        by_suite[case.suite].append((case, status))
    return {suite: _figures(cases) for suite, cases in by_suite.items()}


def part_of(result: AnyResult) -> str | None:
    """What keeps it from standing for its whole suite, or for all its logs."""
    if result.shard and result.shard.count > 1:
        return f"shard {result.shard.index}/{result.shard.count}"
    return "selected cases" if not isinstance(result, TraceReport) and _run_of(result).selected else None


def _run_of(result: RunResult | CheckResult) -> RunResult:
    return result.run if isinstance(result, CheckResult) else result


def _judged(result: AnyResult) -> list[tuple[CaseResult, str]]:
    """With the status that reports show, in which a drift has failed. A warning is a pass."""
    items = [] if isinstance(result, TraceReport) else items_of(result)
    return [(item.case, "pass" if item.status == "warn" else item.status) for item in items if item.case]


def _figures(judged: Sequence[tuple[CaseResult, str]]) -> Figures:
    counts = Counter(status for _, status in judged)
    total = counts["pass"] + counts["fail"] + counts["error"]
    return Figures(counts["pass"], total, *_spent([case for case, _ in judged]))


def _spent(cases: Sequence[CaseResult]) -> tuple[float | None, float | None]:
    """The cost and the median latency."""
    try:
        summary = summarize_provider("", cases)
        return _finite(total_cost([summary])), _finite(summary.median_latency_ms)
    except (OverflowError, ValueError):  # An upload may hold any number at all.
        return None, None


def summary_of(result: AnyResult) -> str:
    """In the words that 0.4 used."""
    if isinstance(result, RunResult):
        return f"{result.ok} passed, {result.failed} failed"
    if isinstance(result, TraceReport):
        count = sum(trace.omitted + sum(not each.waiver for each in trace.violations) for trace in result.traces)
        return f"{count} violation(s)" if count else "no violations"
    count = sum(drift.severity == "error" for drift in result.drifts)
    as_a_whole = result.variation and result.variation.verdict == "drifted"
    drifts = f"{count} drift(s)" if count else "the suite drifted" if as_a_whole else "no drift"
    return f"{drifts}, {result.run.failed} failed" if result.run.failed else drifts


def _finite(number: float | None) -> float | None:
    return number if number is not None and math.isfinite(number) else None
