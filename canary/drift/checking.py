"""`check`: run a suite, and compare its answers with the recorded ones."""

import shlex
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct, structs
from msgspec.structs import asdict, replace

from canary.diagnostics import Diagnostic, InputError
from canary.documents.suite import DriftSettings, Suite
from canary.drift import advice
from canary.drift.answers import Answer, CaseCheck
from canary.drift.baseline import RecordedSuite
from canary.drift.compare import compare_answers
from canary.drift.judging import DriftJudge
from canary.drift.kinds import DEFAULT_ENGINE
from canary.drift.matching import Match
from canary.drift.recording import refuse_all_skipped
from canary.drift.sources import Snapshot
from canary.results.check import CheckResult, Drift
from canary.results.common import FAILED, PASSED, total
from canary.results.run import RunResult
from canary.results.summaries import summarize_again, worst
from canary.running.options import RunOptions
from canary.running.runner import Progress, run_suites
from canary.running.selection import Job, select
from canary.support.redaction import Redactor


class Overrides(Struct, frozen=True, kw_only=True):
    """What the command line sets, over the suite's and the cases' own settings."""

    engine: str | None = None
    similarity_threshold: float | None = None
    cost_drift: float | None = None

    @property
    def _given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    @property
    def flags(self) -> list[str]:
        return [f"--{name.replace('_', '-')} {value}" for name, value in self._given.items()]

    def over(self, settings: DriftSettings) -> DriftSettings:
        return replace(settings, **self._given)


def check_suite(
    suite: Suite,
    snapshot: Snapshot,
    options: RunOptions,
    overrides: Overrides,
    progress: Progress | None = None,
) -> CheckResult:
    """Raises InputError before any call."""
    started = time.perf_counter()
    match = Match.of(suite, snapshot)
    recording = _require_recording(match)
    refuse_all_skipped(suite, options, "compared")
    jobs = {job.key: job for job in select([suite], options).jobs if job.case.skip is None}
    settings = {key: overrides.over(job.case.drift) for key, job in jobs.items()}
    judge = DriftJudge(suite, options) if any(map(_wants_judge, settings.values())) else None

    run = run_suites([suite], replace(options, warn_unchecked=False), progress)
    # A baseline of 0.4 may hold credentials, which are masked in today's answers.
    recorded = Redactor().apply(recording.cases)
    checks = [
        CaseCheck(jobs[result.key].case, result, recorded[result.key], settings[result.key])
        for result in run.results
        if result.key in jobs and result.key in recorded and run.stopped != "interrupted"
    ]
    answers = [answer for check in checks for answer in check.answers]
    engines, warnings = _compare_texts(answers, progress)
    if judge:
        _ask_judge(judge, [each for each in answers if each.differs and _wants_judge(each.pair.settings)], run)
    for check in checks:
        check.conclude()
    for result in run.results:
        result.rerun = match.command("check", result.key, overrides.flags)

    run = summarize_again(run, run.exit_code)
    drifts = list(_drifts(match, recording, jobs, checks))
    exit_code = worst(run.exit_code, FAILED if any(drift.severity == "error" for drift in drifts) else PASSED)
    return CheckResult(
        suite=suite.name,
        passed=exit_code == PASSED,
        exit_code=exit_code,
        started_at=run.started_at,
        duration_ms=(time.perf_counter() - started) * 1000,
        shard=run.shard,
        warnings=[*run.warnings, *(judge.warnings if judge else ()), *warnings, *advice.warnings_of(match, checks)],
        engine=", ".join(engines) or overrides.over(suite.drift).engine or DEFAULT_ENGINE,
        baseline=snapshot.name,
        baseline_version=snapshot.version,
        compared=sum(any(not answer.error for answer in check.answers) for check in checks),
        drifts=drifts,
        reworded=[rewording for check in checks for rewording in check.rewordings],
        notes=list(advice.notes_of(match, checks)),
        run=run,
    )


def _require_recording(match: Match) -> RecordedSuite:
    if match.recording:
        return match.recording
    command, snapshot = match.command("record"), match.snapshot
    hint = f"record one with `{command}`" if command else "record it first"
    if snapshot.near_name:
        hint = f"did you mean --baseline {shlex.quote(snapshot.near_name)}? If not, {hint}"
    where = "" if snapshot.place else f" under the name '{snapshot.name}' on {snapshot.server or 'this server'}"
    if snapshot.baseline is None:
        raise InputError(f"there is no baseline yet{where}", snapshot.place, hint)
    names = ", ".join(sorted({f"'{suite.name}'" for suite in snapshot.baseline.suites}))
    others = f", only for {names}" if names else ""
    raise InputError(f"there is no baseline for the suite '{match.suite.name}'{where}{others}", snapshot.place, hint)


def _wants_judge(settings: DriftSettings) -> bool:
    return settings.engine == "judge" and "judge" not in settings.ignore


def _compare_texts(answers: Sequence[Answer], progress: Progress | None) -> tuple[list[str], list[Diagnostic]]:
    """Gives each answer its findings. Returns the engines that really ran, and their warnings."""
    by_engine = defaultdict(list)
    for answer in answers:
        by_engine[answer.pair.settings.engine].append(answer)
    engines, warnings = [], []
    for engine, group in by_engine.items():
        comparison = compare_answers([answer.pair for answer in group], engine, progress=progress)
        for position, error in comparison.errors.items():
            group[position].error = error
        for answer, findings, differs in zip(group, comparison.findings, comparison.differs, strict=True):
            answer.findings, answer.differs = list(findings), differs
            if differs and not answer.error:
                answer.check.reworded_under = comparison.engine
        engines.append(comparison.engine)
        warnings += comparison.warnings
    return list(dict.fromkeys(engines)), list(dict.fromkeys(warnings))


def _ask_judge(judge: DriftJudge, answers: Sequence[Answer], run: RunResult) -> None:
    for answer, ruling in zip(answers, judge.rule([answer.pair for answer in answers], run), strict=True):
        answer.error = answer.error or ruling.error
        answer.findings += [ruling.finding] if ruling.finding else []
        sample = answer.check.answered[answer.attempt]
        sample.judge_cost_usd = total([sample.judge_cost_usd, ruling.cost_usd])


def _drifts(match: Match, recording: RecordedSuite, jobs: dict[str, Job], checks: list[CaseCheck]) -> Iterator[Drift]:
    found = {check.result.key: check.drifts for check in checks}
    for key, job in jobs.items():
        recorded = recording.cases.get(key)
        missing = [] if recorded else [Drift(key=key, kind="missing", message="this case has no recorded answer")]
        samples = len(recorded.samples) if recorded else 1
        for drift in missing or found.get(key, []):
            accept = match.command("record", key, [f"--repeat {samples}"] if samples > job.case.repeat else [])
            yield structs.replace(drift, place=job.case.row or job.case.place, accept=accept)
    for key in match.vanished:
        message = "this case is in the baseline, but no longer in the suite"
        yield Drift(key=key, kind="vanished", severity="warning", message=message, accept=match.command("record", key))
