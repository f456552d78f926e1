"""`check`: run a suite, and compare its answers with the recorded ones."""

import shlex
import time
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from canary.diagnostics import InputError
from canary.documents.suite import DriftSettings, Suite
from canary.drift import advice
from canary.drift.baseline import RecordedSuite
from canary.drift.case_check import CaseCheck
from canary.drift.examining import Examination
from canary.drift.judging import DriftJudge, wants_judge
from canary.drift.kinds import DEFAULT_ENGINE, DEFAULT_FALSE_ALARM_RATE, ENGINES
from canary.drift.matching import BaselineMatch
from canary.drift.recording import refuse_all_skipped
from canary.drift.sampling import samples_to_keep
from canary.drift.sources import Snapshot
from canary.results.check import CheckResult, Drift, Recordable, Variation
from canary.results.variation import concluded
from canary.running.options import RunOptions
from canary.running.runner import Progress, run_suites
from canary.running.selection import Job, select


class Overrides(Struct, frozen=True, kw_only=True):
    """What the command line sets, over the suite's and the cases' own settings."""

    engine: str | None = None
    similarity_threshold: float | None = None
    cost_drift: float | None = None
    false_alarm_rate: float | None = None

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
    match = BaselineMatch.of(suite, snapshot)
    recording = _require_recording(match)
    refuse_all_skipped(suite, options, "compared")
    jobs = {job.key: job for job in select([suite], options).jobs if job.case.skip is None}
    judged = any(wants_judge(overrides.over(job.case.drift)) for job in jobs.values())
    judge = DriftJudge(suite, options) if judged else None
    settings = overrides.over(suite.drift)
    variation = Variation(false_alarm_rate=settings.false_alarm_rate or DEFAULT_FALSE_ALARM_RATE)
    examination = Examination(suite, recording, lambda job: overrides.over(job.case.drift), judge, variation, progress)

    run = run_suites([suite], replace(options, warn_unchecked=False, command="check"), progress, examination.follow_up)

    checks = examination.checks
    for result in run.results:
        result.rerun = match.command("check", result.key, overrides.flags)
    for case in variation.cases:
        case.findings = [_placed(drift, match, recording, jobs[case.key]) for drift in case.findings]
    variation.accept = match.command("record", flags=[] if settings.samples else ["--repeat auto"])
    engines = (turn.compared.engine for check in checks for turn in check.turns)
    said = [*(judge.warnings if judge else ()), *examination.reviewer.warnings, *advice.warnings_of(match, checks)]
    checked = CheckResult(
        suite=suite.name,
        passed=run.passed,
        exit_code=run.exit_code,
        started_at=run.started_at,
        duration_ms=(time.perf_counter() - started) * 1000,
        shard=run.shard,
        warnings=[*run.warnings, *said],
        engine=min(engines, key=ENGINES.index, default=settings.engine or DEFAULT_ENGINE),
        baseline=snapshot.name,
        baseline_version=snapshot.version,
        compared=sum(any(not each.error for each in check.tries) for check in checks),
        drifts=list(_drifts(match, recording, jobs, checks)),
        variation=variation if checks and (variation.cases or variation.further_answers) else None,
        reworded=[rewording for check in checks for rewording in check.rewordings],
        notes=list(advice.notes_of(match, jobs, checks, resumable=options.keep_state and not run.stopped)),
        run=run,
    )
    if snapshot.version is not None:
        checked.destination = match.destination
        checked.recordable = list(_recordable(checked, recording, jobs, checks))
    return concluded(checked)


def _recordable(
    checked: CheckResult, recording: RecordedSuite, jobs: dict[str, Job], checks: list[CaseCheck]
) -> Iterator[Recordable]:
    """Includes cases that only stand out, since they become drifts if the suite-wide test fails."""
    standing_out = (case.key for case in checked.variation.cases if case.findings) if checked.variation else ()
    keys = {*(drift.key for drift in checked.drifts), *standing_out}
    by_key = {check.result.key: check for check in checks}
    for result in (result for result in checked.run.results if result.key in keys):
        check, recorded = by_key.get(result.key), recording.cases.get(result.key)
        further = [each.sample for each in check.further] if check else []
        before = len(recorded.samples) if recorded else 0
        samples = samples_to_keep(jobs[result.key].case, before, [*result.samples, *further])
        needed = max(samples - len(result.samples), 0)
        yield Recordable(
            key=result.key, samples=samples, further=further[:needed], agreed=not check or check.tries_agree
        )


def _require_recording(match: BaselineMatch) -> RecordedSuite:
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


def _drifts(
    match: BaselineMatch, recording: RecordedSuite, jobs: dict[str, Job], checks: list[CaseCheck]
) -> Iterator[Drift]:
    found = {check.result.key: check.drifts for check in checks}
    for key, job in jobs.items():
        missing = Drift(key=key, kind="missing", message="this case has no recorded answer")
        for drift in found.get(key, []) if key in recording.cases else [missing]:
            yield _placed(drift, match, recording, job)
    for key in match.vanished:
        message = "this case is in the baseline, but no longer in the suite"
        yield Drift(key=key, kind="vanished", severity="warning", message=message, accept=match.command("record", key))


def _placed(drift: Drift, match: BaselineMatch, recording: RecordedSuite, job: Job) -> Drift:
    """Adds the case's place, and a command that records the case again with as many samples."""
    samples = len(recording.cases[job.key].samples) if job.key in recording.cases else 1
    flags = [f"--repeat {samples}"] if samples > job.case.repeat and not job.case.drift.samples else []
    return replace(drift, place=job.case.row or job.case.place, accept=match.command("record", job.key, flags))
