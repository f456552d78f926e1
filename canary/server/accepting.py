"""Accepting a drift from a stored check."""

from pathlib import PurePath

from canary.diagnostics import InputError
from canary.drift.baseline import DEFAULT_SUITE_NAME, Baseline, RecordedSuite, is_answered, recorded_case
from canary.drift.updating import Update
from canary.results.check import CheckResult
from canary.server.errors import NotFoundError
from canary.server.origin import Origin
from canary.server.settings import POSTED_SUITE
from canary.server.store import Store
from canary.server.store.baselines import BaselineVersion


def accept_drift(store: Store, run_id: int, key: str) -> BaselineVersion:
    """Makes the check's answer for one case the recorded one, or removes a case that vanished.

    Raises ConflictError if that case has changed in the baseline since the check. Accepting twice changes nothing.
    """
    run, check = store.runs.get(run_id), store.runs.result(run_id)
    if not isinstance(check, CheckResult) or check.baseline_version is None:
        raise InputError(
            f"run {run_id} is not a check against a baseline of this server",
            hint="accept the change with `llm-canary record`",
        )
    kinds = {drift.kind for drift in check.drifts if drift.key == key}
    result = next((case for case in check.run.results if case.key == key), None)
    if not kinds or (result is None and kinds != {"vanished"}):
        raise NotFoundError(f"run {run_id} has no drift in {key}")
    if result and not all(map(is_answered, result.samples)):
        raise InputError(f"{key} did not answer every time in run {run_id}", hint="run the check again")
    _, compared = store.baselines.get(check.baseline, check.baseline_version)
    before = _recording_of(check, compared)
    update = Update(before.name, before.file, before, {key: recorded_case(result.samples) if result else None})
    origin = Origin(commit=run.commit, branch=run.branch, ci_url=run.ci_url)
    return store.baselines.update(check.baseline, update, f"accepted {key} from run {run_id}", origin)


def _recording_of(check: CheckResult, baseline: Baseline) -> RecordedSuite:
    """A result has its file as it was typed, which only ends like the file in the baseline."""
    file = next((case.place.file for case in check.run.results if case.place), "")
    found = baseline.find(check.suite, PurePath(file).as_posix(), [case.key for case in check.run.results])
    if found and found.file and found.name == DEFAULT_SUITE_NAME and file != POSTED_SUITE:
        alike = [
            suite
            for suite in baseline.suites
            if suite.name == found.name and suite.file and _same_ending(PurePath(suite.file), PurePath(file))
        ]
        if found.file != file:
            found = alike[0] if len(alike) == 1 else None
    if found is None:
        raise InputError(
            f"it is not clear which suite of baseline {check.baseline!r} this check is of",
            hint="give the suite a `name`, or accept the change with `llm-canary record`",
        )
    return found


def _same_ending(one: PurePath, other: PurePath) -> bool:
    return all(a == b for a, b in zip(one.parts[::-1], other.parts[::-1], strict=False) if ".." not in (a, b))
