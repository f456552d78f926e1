"""Whether one run is better or worse than another, case by case."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from statistics import fmean

from msgspec.structs import replace

from canary.diagnostics import Diagnostic, InputError, Place, counted, nearest, warning
from canary.results.chance import Tries, margin_of_change, paired_tails
from canary.results.common import percentile, total
from canary.results.run import CaseResult, Comparison, Flip, RunResult, Side
from canary.results.stored import AnyResult
from canary.results.summaries import beyond_its_cases, summarize, summarize_again

SIGNIFICANCE = 0.05
MAX_CASES_NAMED = 10


def comparable(result: AnyResult, name: str) -> RunResult:
    if not isinstance(result, RunResult):
        hint = "save one with `llm-canary run SUITE --json > result.json`"
        raise InputError("this is not a result of `run`, so it has no pass rate to compare", Place(name), hint)
    if result.shard:
        raise InputError("this is one shard of a run", Place(name), "join the shards with `llm-canary merge --json`")
    return result


def providers_of(run: RunResult) -> list[str]:
    return list(dict.fromkeys(case.provider for case in run.results))


def pair_providers(base: Sequence[str], new: Sequence[str]) -> list[tuple[str, str]]:
    """Each provider with itself. If each run has just one of its own, as when a model was changed, those two too."""
    own = [[name for name in ours if name not in theirs] for ours, theirs in ((base, new), (new, base))]
    pairs = [(name, name) for name in new if name in base]
    if len(own[0]) == len(own[1]) == 1:
        pairs.append((own[0][0], own[1][0]))
    if not pairs:
        hint = f"choose two with `compare --providers BASE NEW`: one of {', '.join(base)}, and one of {', '.join(new)}"
        raise InputError("the two runs have no provider in common", hint=hint)
    return pairs


def only_provider(run: RunResult, provider: str, name: str) -> RunResult:
    if provider not in (known := providers_of(run)):
        close = nearest(provider, known, 0.6)
        hint = f"did you mean {close!r}?" if close else f"it has {', '.join(known)}"
        raise InputError(f"this run has no provider {provider!r}", Place(name), hint)
    return replace(run, results=[case for case in run.results if case.provider == provider])


def compared(base: RunResult, new: RunResult, base_name: str) -> RunResult:
    """`new`, with its verdict given by the comparison in place of its failed cases. Raises InputError."""
    providers = pair_providers(providers_of(base), providers_of(new))
    by_suite = any(len({case.suite for case in run.results}) > 1 for run in (base, new))
    comparisons: list[Comparison] = []
    warnings: list[Diagnostic] = []
    unpaired = {id(case): case for case in new.results if case.status == "fail"}
    for base_provider, provider in providers:
        before, after = _by_name(base, base_provider, by_suite), _by_name(new, provider, by_suite)
        pairs = [(before[name], case) for name, case in after.items() if name in before]
        if not pairs:
            hint = "cases are paired by name; compare two runs of one suite"
            raise InputError(f"{base_name} and this run have no case of {provider} in common", hint=hint)
        usable = [pair for pair in pairs if all(map(_has_verdict, pair))]
        for _, case in usable:
            unpaired.pop(id(case), None)
        # Several providers share the chance of a false alarm.
        comparison = _comparison(usable, base_name, base_provider, provider, SIGNIFICANCE / len(providers))
        comparison.left_out = len(before.keys() | after.keys()) - len(usable)
        comparisons.append(comparison)
        warnings += _too_few(comparison)
    if unpaired:
        keys = [case.key for case in unpaired.values()]
        named = ", ".join(keys[:MAX_CASES_NAMED]) + (" and more" if len(keys) > MAX_CASES_NAMED else "")
        message = f"{counted(len(keys), 'failed case')} cannot be compared, having no verdict in {base_name}: {named}"
        warnings.append(warning(message, hint="mend them, or mark them `xfail`"))
    judged = replace(new, comparisons=comparisons, warnings=[*new.warnings, *warnings])
    return summarize_again(judged, beyond_its_cases(new))


def compared_afresh(base: RunResult, new: RunResult, base_name: str) -> RunResult:
    """For a finished run, whose own gate and warnings were already judged."""
    cases = summarize(new.suite, new.results, new.stopped)
    return compared(base, replace(cases, started_at=new.started_at, duration_ms=new.duration_ms), base_name)


def _by_name(run: RunResult, provider: str, by_suite: bool) -> dict[Hashable, CaseResult]:
    """Two suites of one name may have a case in common, so each name is numbered."""
    seen: Counter[Hashable] = Counter()
    cases: dict[Hashable, CaseResult] = {}
    for case in run.results:
        if case.provider == provider:
            seen[name := (by_suite and case.suite, case.case)] += 1
            cases[name, seen[name]] = case
    return cases


def _has_verdict(case: CaseResult) -> bool:
    return case.status in ("pass", "fail") and case.reason is None


def _tries(case: CaseResult) -> tuple[int, int]:
    return sum(sample.status == "pass" for sample in case.samples), len(case.samples)


def _comparison(
    pairs: Sequence[tuple[CaseResult, CaseResult]], base_name: str, base_provider: str, provider: str, level: float
) -> Comparison:
    tries = [Tries(*_tries(before), *_tries(after)) for before, after in pairs]
    comparison = Comparison(
        against=base_name,
        base=_side(base_provider, [before for before, _ in pairs]),
        new=_side(provider, [after for _, after in pairs]),
        cases=len(pairs),
        confidence=1 - level,
    )
    if not pairs:
        return comparison
    chance = paired_tails(tries)
    comparison.p_value = min(2 * min(chance), 1)
    comparison.difference = fmean(each.change for each in tries)
    margin = margin_of_change(tries, comparison.confidence)
    low, high = max(comparison.difference - margin, -1), min(comparison.difference + margin, 1)
    if comparison.p_value <= level:
        comparison.verdict = "worse" if chance.low < chance.high else "better"
    else:
        # The interval is approximate, and must not claim what the exact test did not find.
        low, high = min(low, 0), max(high, 0)
    comparison.interval = (low, high)
    comparison.could_show_worse = 2 * paired_tails([each._replace(new_passes=0) for each in tries]).low <= level
    flips = (Flip(after.suite, after.case, *each) for (_, after), each in zip(pairs, tries, strict=True) if each.change)
    comparison.flips = sorted(flips, key=lambda flip: flip.change)
    return comparison


def _side(provider: str, cases: Sequence[CaseResult]) -> Side:
    latencies = [sample.latency_ms for case in cases for sample in case.samples if sample.latency_ms is not None]
    # The mean of each case's tries, so that runs with different repeats can be compared.
    costs = [total(sample.cost_usd for sample in case.samples) for case in cases]
    return Side(
        provider=provider,
        pass_rate=fmean(passes / tries for passes, tries in map(_tries, cases)) if cases else None,
        cost_usd=total(cost and cost / len(case.samples) for cost, case in zip(costs, cases, strict=True)),
        median_latency_ms=percentile(latencies, 50) if latencies else None,
        p95_latency_ms=percentile(latencies, 95) if latencies else None,
    )


def _too_few(comparison: Comparison) -> Iterator[Diagnostic]:
    if comparison.cases and not comparison.could_show_worse:
        yield warning(
            f"too few cases of {comparison.new.provider} pass in {comparison.against} to tell: "
            "even if all of them failed now, that could be chance",
            hint="add cases, or make both runs with --repeat 5",
        )
