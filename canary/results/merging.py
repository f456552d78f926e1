"""Joining the shards of a run, check or trace into the result that one machine would have given."""

from collections.abc import Iterable, Sequence
from typing import TypeVar, cast

from msgspec import structs

from canary.diagnostics import Place, Problems
from canary.results.check import CheckResult, Variation
from canary.results.common import FAILED, PASSED, Result, total
from canary.results.run import RunResult
from canary.results.stored import AnyResult, encode_json
from canary.results.summaries import beyond_its_cases, summarize, worst
from canary.results.trace import RULE_COUNTS, JudgeUsage, TraceReport, trace_exit_code
from canary.results.variation import concluded

T = TypeVar("T")
R = TypeVar("R", bound=Result)

_SAME_RUN = "every shard must run the same command on the same files; remove results left by earlier runs"


def merge_results(named: Sequence[tuple[str, AnyResult]]) -> AnyResult:
    """Takes each file's name and result. Raises InputError unless they are exactly the shards of one run."""
    if len(named) == 1 and named[0][1].shard is None:
        return named[0][1]
    _refuse_strangers(named)
    _refuse_gaps_and_doubles(named)
    shards = sorted((result for _, result in named), key=lambda result: result.shard.index if result.shard else 0)
    if isinstance(shards[0], RunResult):
        return _merge_runs(cast(list[RunResult], shards))
    if isinstance(shards[0], CheckResult):
        return _merge_checks(cast(list[CheckResult], shards))
    return _merge_traces(cast(list[TraceReport], shards))


def _refuse_strangers(named: Sequence[tuple[str, AnyResult]]) -> None:
    problems = Problems()
    for name, result in named:
        if result.shard is None or not 1 <= result.shard.index <= result.shard.count:
            problems.error("this result is not a shard", Place(name), "merge only results that were made with --shard")
    problems.raise_errors()
    first_name, expected = named[0][0], _identity(named[0][1])
    for name, result in named[1:]:
        if what := next((what for what, value in _identity(result).items() if value != expected.get(what)), None):
            problems.error(f"this shard and {first_name} differ in {what}", Place(name), _SAME_RUN)
    problems.raise_errors()


def _identity(result: AnyResult) -> dict[str, object]:
    """What the shards of one run have in common, under the words that name it in a message."""
    shared: dict[str, object] = {"the command that made them": type(result)}
    if result.shard:
        shared["the number of shards"] = result.shard.count
        shared["the cases or files that were split"] = result.shard.fingerprint
    if isinstance(result, TraceReport):
        shared["their policy"] = [(rule.rule, rule.sentence, rule.severity) for rule in result.rules]
        shared["--max-violation-rate"] = result.max_violation_rate
    else:
        run = result.run if isinstance(result, CheckResult) else result
        shared["their gate"] = [(gate.suite, gate.provider, gate.sentence) for gate in run.gates]
    if isinstance(result, CheckResult):
        shared["the version of their baseline"] = result.baseline_version
    return shared


def _refuse_gaps_and_doubles(named: Sequence[tuple[str, AnyResult]]) -> None:
    problems = Problems()
    shards = [(name, result.shard) for name, result in named if result.shard]
    count = shards[0][1].count
    seen: dict[int, str] = {}
    for name, shard in shards:
        if shard.index in seen:
            message = f"shard {shard.index}/{count} is given twice: it is also in {seen[shard.index]}"
            problems.error(message, Place(name), "give each shard once")
        seen.setdefault(shard.index, name)
    if absent := count - len(seen):
        listed = [f"{index}/{count}" for index in range(1, min(count, len(seen) + 10) + 1) if index not in seen]
        names = ", ".join(listed) + (f" and {absent - len(listed)} more" if absent > len(listed) else "")
        problems.error(
            f"shard {names} is missing" if absent == 1 else f"shards {names} are missing",
            hint="see whether every job finished and saved its --json result",
        )
    problems.raise_errors()


def _merge_runs(shards: Sequence[RunResult]) -> RunResult:
    cases = sorted((case for shard in shards for case in shard.results), key=lambda case: case.position)
    stops = [shard.stopped for shard in shards if shard.stopped]
    stopped = "interrupted" if "interrupted" in stops else next(iter(stops), None)
    # The gate is judged again on all cases: one shard may miss it while the whole does not.
    merged = summarize(shards[0].suite, cases, stopped, worst(*map(beyond_its_cases, shards)), shards[0].gates)
    merged.selected = any(shard.selected for shard in shards)
    return _joined(merged, shards, merged.exit_code)


def _merge_checks(shards: Sequence[CheckResult]) -> CheckResult:
    run = _merge_runs([shard.run for shard in shards])
    positions = {case.key: case.position for case in run.results}
    drifts = [drift for shard in shards for drift in shard.drifts if drift.kind != "vanished"]
    drifts.sort(key=lambda drift: positions.get(drift.key, len(positions)))
    # A case that left the suite belongs to no shard, so several may report it.
    drifts += _distinct(drift for shard in shards for drift in shard.drifts if drift.kind == "vanished")
    reworded = [answer for shard in shards for answer in shard.reworded]
    working = [shard for shard in shards if shard.compared] or shards
    merged = structs.replace(
        shards[0],
        engine=", ".join(_distinct(shard.engine for shard in working)),
        compared=sum(shard.compared for shard in shards),
        drifts=drifts,
        reworded=sorted(reworded, key=lambda answer: positions.get(answer.key, len(positions))),
        notes=_distinct(note for shard in shards for note in shard.notes),
        variation=_merge_variations([shard.variation for shard in shards if shard.variation], positions),
        recordable=[each for shard in shards for each in shard.recordable],
        shard=None,
        run=run,
    )
    merged = concluded(merged)
    otherwise = (shard.exit_code for shard in shards if shard.exit_code != concluded(shard).exit_code)
    return _joined(merged, shards, worst(merged.exit_code, *otherwise))


def _merge_variations(parts: Sequence[Variation], positions: dict[str, int]) -> Variation | None:
    if not parts:
        return None
    cases = sorted((case for part in parts for case in part.cases), key=lambda case: positions.get(case.key, 0))
    unconfirmed = sorted((key for part in parts for key in part.unconfirmed), key=lambda key: positions.get(key, 0))
    further, cost = sum(part.further_answers for part in parts), total(part.further_cost_usd for part in parts)
    return structs.replace(
        parts[0], cases=cases, unconfirmed=unconfirmed, further_answers=further, further_cost_usd=cost
    )


def _merge_traces(shards: Sequence[TraceReport]) -> TraceReport:
    traces = sorted((trace for shard in shards for trace in shard.traces), key=lambda trace: trace.position)
    rules = [
        structs.replace(same[0], **{name: sum(getattr(rule, name) for rule in same) for name in RULE_COUNTS})
        for same in zip(*(shard.rules for shard in shards), strict=True)
    ]
    merged = structs.replace(shards[0], traces=traces, rules=rules, judge=_merge_usage(shards))
    # The rate is judged again on all traces: one shard may be over it while the whole is not.
    verdict = trace_exit_code(traces, merged.max_violation_rate)
    return _joined(merged, shards, worst(verdict, *(shard.exit_code for shard in shards if not _over_its_rate(shard))))


def _merge_usage(shards: Sequence[TraceReport]) -> JudgeUsage | None:
    if not (parts := [shard.judge for shard in shards if shard.judge]):
        return None
    counts = ("answers", "cached", "input_tokens", "output_tokens")
    sums = {name: sum(getattr(part, name) for part in parts) for name in counts}
    return structs.replace(parts[0], cost_usd=total(part.cost_usd for part in parts), **sums)


def _over_its_rate(shard: TraceReport) -> bool:
    return shard.exit_code == FAILED == trace_exit_code(shard.traces, shard.max_violation_rate)


def _joined(merged: R, shards: Sequence[Result], exit_code: int) -> R:
    return structs.replace(
        merged,
        passed=exit_code == PASSED,
        exit_code=exit_code,
        shard=None,
        strict=any(shard.strict for shard in shards),
        started_at=min(shard.started_at for shard in shards),
        duration_ms=max(shard.duration_ms for shard in shards),
        warnings=_distinct(each for shard in shards for each in shard.warnings),
    )


def _distinct(items: Iterable[T]) -> list[T]:
    return list({encode_json(item): item for item in items}.values())
