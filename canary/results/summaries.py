"""The totals and the verdict of a run, worked out from its cases alone, so that shards add up."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from canary.results.common import FAILED, INTERRUPTED, PASSED, UNEVALUATED, percentile, total
from canary.results.gates import allows_failure, judge_gate
from canary.results.run import CaseResult, Comparison, GateResult, ProviderSummary, RunResult, Stop

_WORST_LAST = (PASSED, UNEVALUATED, FAILED, INTERRUPTED)


def worst(*exit_codes: int) -> int:
    """A code that no result should have counts as the worst of all."""
    return max(exit_codes, key=lambda code: _WORST_LAST.index(code) if code in _WORST_LAST else len(_WORST_LAST))


def summarize(
    suite: str,
    cases: list[CaseResult],
    stopped: Stop | None = None,
    at_best: int = PASSED,
    gates: Sequence[GateResult] = (),
    comparisons: Sequence[Comparison] = (),
) -> RunResult:
    """`at_best` is an exit code that the run has earned apart from its cases."""
    counts = Counter(case.status for case in cases)
    gates = [judge_gate(gate, cases) for gate in gates]
    deciding = {gate.status for gate in gates if gate.severity == "error"}
    if comparisons:
        failed = any(comparison.verdict == "worse" for comparison in comparisons)
    else:
        failed = any(case.status == "fail" and not allows_failure(gates, case) for case in cases)
    incomplete = counts["error"] or stopped or "error" in deciding or not all(each.cases for each in comparisons)
    exit_code = worst(
        at_best,
        INTERRUPTED if stopped == "interrupted" else PASSED,
        FAILED if failed or "fail" in deciding else PASSED,
        UNEVALUATED if incomplete else PASSED,
    )
    by_provider: dict[str, list[CaseResult]] = {}
    for case in cases:
        by_provider.setdefault(case.provider, []).append(case)
    providers = [summarize_provider(*entry) for entry in by_provider.items()]
    return RunResult(
        suite=suite,
        passed=exit_code == PASSED,
        exit_code=exit_code,
        ok=counts["pass"],
        failed=counts["fail"] + counts["error"],
        providers=providers,
        total_cost_usd=total_cost(providers),
        stopped=stopped,
        gates=list(gates),
        comparisons=list(comparisons),
        results=cases,
    )


def total_cost(providers: Sequence[ProviderSummary]) -> float | None:
    return total(cost for provider in providers for cost in (provider.cost_usd, provider.judge_cost_usd))


def beyond_its_cases(run: RunResult) -> int:
    """The exit code that a run earned otherwise, such as by a budget that could not be enforced."""
    own = summarize(run.suite, run.results, run.stopped, gates=run.gates, comparisons=run.comparisons)
    return PASSED if run.exit_code == own.exit_code else run.exit_code


def summarize_again(run: RunResult, at_best: int) -> RunResult:
    """After its cases or its comparisons have changed."""
    totals = summarize(run.suite, run.results, run.stopped, at_best, run.gates, run.comparisons)
    return replace(
        totals,
        started_at=run.started_at,
        duration_ms=run.duration_ms,
        shard=run.shard,
        selected=run.selected,
        warnings=run.warnings,
    )


def summarize_provider(provider: str, cases: Sequence[CaseResult]) -> ProviderSummary:
    counts = Counter(case.status for case in cases)
    answered = [sample for case in cases for sample in case.samples if sample.output_tokens is not None]
    latencies = [sample.latency_ms for sample in answered if sample.latency_ms is not None]
    paid = [sample for sample in answered if not sample.cached]
    return ProviderSummary(
        provider=provider,
        passed=counts["pass"],
        failed=counts["fail"],
        errors=counts["error"],
        skipped=counts["skip"],
        xfailed=counts["xfail"],
        cost_usd=total(None if sample.cost_usd is None else sample.cost_usd - sample.saved_usd for sample in paid),
        judge_cost_usd=total(sample.judge_cost_usd for sample in answered),
        judge_input_tokens=sum(sample.judge_input_tokens for sample in answered),
        judge_output_tokens=sum(sample.judge_output_tokens for sample in answered),
        median_latency_ms=percentile(latencies, 50) if latencies else None,
        p95_latency_ms=percentile(latencies, 95) if latencies else None,
        cache_hits=len(answered) - len(paid),
    )
