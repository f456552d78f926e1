"""The warnings and notes of a check."""

from collections.abc import Iterator, Mapping, Sequence

from canary.diagnostics import Diagnostic, warning
from canary.documents.suite import MODEL_PROVIDERS
from canary.drift.baseline import DEFAULT_SUITE_NAME, recorded_case
from canary.drift.case_check import CaseCheck
from canary.drift.costs import Gap
from canary.drift.mask_checks import mask_warnings
from canary.drift.matching import BaselineMatch
from canary.running.selection import Job

LIKELY_A_PERCENTAGE = 5

# Findings that are typical of a bot with several right answers, unlike a single changed fact.
_VARIATION = frozenset({"dropped", "added", "meaning", "similarity", "unsupported", "judge"})

_RECORD_AGAIN = "record again to compare them from now on"
_STATE_PRICE = "set `price` in the provider's options, or have the bot report its cost"
_COST_WARNINGS: dict[Gap, tuple[str, str]] = {
    "imported": ("costs from a 0.4 baseline are not compared: they came from another price table", _RECORD_AGAIN),
    "unknown before": ("some costs are not compared: they were unknown when they were recorded", _RECORD_AGAIN),
    "unknown now": ("some costs are not compared: they were recorded, and are unknown now", _STATE_PRICE),
    "never known": ("some costs are not compared with the limit on cost drift: they are unknown", _STATE_PRICE),
}


def warnings_of(match: BaselineMatch, checks: Sequence[CaseCheck]) -> Iterator[Diagnostic]:
    place = match.snapshot.place
    if match.other_file and match.suite.name == DEFAULT_SUITE_NAME:
        hint = "if they are different suites, give each its own `name` and record it"
        yield warning(f"these answers were recorded from {match.other_file}, not from {match.suite.file}", place, hint)
    # Many bots never report a cost, which matters only to those who set a limit on it.
    gaps = {each.cost_gap for each in checks if each.cost_gap != "never known" or each.settings.cost_drift is not None}
    yield from (warning(message, place, hint) for gap, (message, hint) in _COST_WARNINGS.items() if gap in gaps)
    for ratio in sorted({check.settings.cost_drift or 0 for check in checks}):
        if ratio >= LIKELY_A_PERCENTAGE:
            hint = f"for {ratio:g}%, write {ratio / 100:g}, or --cost-drift {ratio:g}%"
            yield warning(f"a cost drift of {ratio:g} lets the cost rise by {ratio:,.0%}", hint=hint)
    if match.recording and any(check.settings.mask_places for check in checks):
        new = {each.result.key: recorded_case([one.sample for one in each.tries]) for each in checks if each.tries}
        yield from mask_warnings(match.suite, match.recording.cases, new)
    if any(map(_has_unrecorded_calls, checks)):
        yield warning("some tool calls are not compared: none were recorded", place, _RECORD_AGAIN)


def notes_of(
    match: BaselineMatch, jobs: Mapping[str, Job], checks: Sequence[CaseCheck], *, resumable: bool
) -> Iterator[str]:
    if any(_may_be_variation(check, jobs[check.result.key]) for check in checks):
        command = match.command("record", flags=["--repeat auto"]) or "set `drift.samples` to auto in the suite"
        yield (
            "A model seldom answers the same way twice, and one recorded sample makes every detail binding. "
            f"Record several of the good version, and only what they agree on is enforced: {command}"
        )
    reworded = (turn.compared for check in checks if not check.drifts for turn in check.turns)
    if any(each.differs and not each.error and each.engine == "semantic" for each in reworded):
        yield (
            "The entailment engine is stricter about rewordings, "
            "since it checks that each recorded claim still holds: --engine entailment"
        )
    if any(map(_has_unrecorded_outcomes, checks)):
        yield f"Some tool calls failed, and the baseline does not say whether they did before: {_RECORD_AGAIN}."
    if resumable and any(check.result.status == "error" for check in checks) and any(check.tries for check in checks):
        yield "To ask only for the answers that are missing, run the same command with --resume."


def _may_be_variation(check: CaseCheck, job: Job) -> bool:
    if len(check.recorded.samples) > 1:
        return False
    is_model = job.provider.name in MODEL_PROVIDERS
    return any(is_model or drift.finding in _VARIATION or drift.kind == "tools" for drift in check.drifts)


def _has_unrecorded_calls(check: CaseCheck) -> bool:
    unrecorded = all(sample.tool_calls is None for sample in check.recorded.samples)
    return unrecorded and any(each.sample.tool_calls for each in check.tries) and "tools" not in check.settings.ignore


def _has_unrecorded_outcomes(check: CaseCheck) -> bool:
    failed = {call.tool for each in check.tries for call in each.sample.tool_calls or () if call.failed}
    recorded = (call for sample in check.recorded.samples for call in sample.tool_calls or ())
    return "tools" not in check.settings.ignore and any(
        call.failed is None and call.tool in failed for call in recorded
    )
