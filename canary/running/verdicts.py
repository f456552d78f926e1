"""From the samples of a case to its verdict: repeats, `skip` and `xfail`."""

import math
from collections.abc import Sequence

from msgspec import structs

from canary.results.common import Status, exact
from canary.results.run import AssertionResult, CaseResult, CaseStatus, Repeats, Sample
from canary.running.selection import Job

_Z_95 = 1.959963984540054


def wilson_interval(passes: int, total: int) -> tuple[float, float]:
    square = _Z_95**2
    centre = (passes + square / 2) / (total + square)
    margin = _Z_95 * math.sqrt(passes * (total - passes) / total + square / 4) / (total + square)
    return round(abs(centre - margin), 4), round(centre + margin, 4)


def decide(outcomes: Sequence[Status], min_pass_rate: float) -> Status:
    """An error is no pass. The verdict is `error` only if the tries that erred could have changed it."""
    passes, errors = outcomes.count("pass"), outcomes.count("error")
    needed = exact(min_pass_rate) * len(outcomes)
    if passes >= needed and errors < len(outcomes):
        return "pass"
    return "error" if passes + errors >= needed else "fail"


def skipped(job: Job) -> CaseResult:
    return _case_result(job, Sample(status="pass"), "skip", job.case.skip)


def conclude(job: Job, samples: Sequence[Sample], *, checked: bool) -> CaseResult:
    xfail = job.case.xfail if checked else None
    # An expected failure must never hide a bot or judge that is down.
    outcomes: list[Status] = ["error" if xfail is not None and each.error else each.status for each in samples]
    verdict = decide(outcomes, job.case.min_pass_rate)
    shown = samples[outcomes.index(verdict if verdict in outcomes else "fail")]
    status: CaseStatus = verdict
    if xfail is not None and verdict == "fail":
        status = "xfail"
    elif xfail is not None and verdict == "pass":
        status = "fail"
        shown = structs.replace(shown, assertions=[*shown.assertions, _unexpected_pass(job)])
    result = _case_result(job, shown, status, xfail)
    if len(samples) > 1:
        result.repeats = _repeats(samples, job.case.min_pass_rate)
    return result


def _repeats(samples: Sequence[Sample], min_pass_rate: float) -> Repeats:
    passes = sum(sample.status == "pass" for sample in samples)
    return Repeats(
        passes=passes,
        total=len(samples),
        min_pass_rate=min_pass_rate,
        interval=wilson_interval(passes, len(samples)),
        flaky=0 < passes < len(samples),
        samples=list(samples),
    )


def _unexpected_pass(job: Job) -> AssertionResult:
    return AssertionResult(
        type="xfail",
        passed=False,
        status="fail",
        message="this case is marked xfail, but it passed",
        expected="a failure",
        actual="it passed",
        hint="if it is fixed, remove `xfail` from the case",
        place=job.case.place,
    )


def _case_result(job: Job, shown: Sample, status: CaseStatus, reason: str | None) -> CaseResult:
    case = job.case
    return CaseResult(
        **structs.asdict(structs.replace(shown, status=status)),
        provider=job.provider.key,
        case=case.name,
        suite=job.suite.name,
        passed=status not in ("fail", "error"),
        position=job.position,
        prompt=case.turns[-1].user,
        place=case.place,
        row=case.row,
        tags=list(case.tags),
        reason=reason,
    )
