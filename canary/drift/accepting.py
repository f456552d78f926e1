"""Accepts drifts without asking the bot again: builds what `record -k` would write from a check's own answers."""

from msgspec import Struct

from canary.diagnostics import Diagnostic, InputError, counted
from canary.drift.baseline import DEFAULT_SUITE_NAME, Baseline, RecordedCase, recorded_case
from canary.drift.recording import why_unrecordable
from canary.drift.updating import Update
from canary.results.check import CheckResult, Destination, Recordable, SuiteInBaseline
from canary.results.run import CaseResult


class AcceptableAnswers(Struct, frozen=True):
    check: CheckResult
    compared: Baseline
    destination: Destination
    answers: dict[str, RecordedCase | None]
    """The new answers by case key. None removes a case that is no longer in the suite."""
    obstacles: dict[str, Diagnostic]
    """Why the other cases that drifted cannot be recorded from this check."""

    def update(self, keys: list[str]) -> Update:
        vanished = [drift.key for drift in self.check.drifts if drift.kind == "vanished"]
        return Update.at(self.destination, self.compared, {key: self.answers[key] for key in keys}, vanished)


def acceptable_answers(check: CheckResult, compared: Baseline) -> AcceptableAnswers:
    """`compared` is the baseline as the check read it. Raises InputError if the check's suite is not in it."""
    offers = AcceptableAnswers(check, compared, check.destination or _only_destination(check, compared), {}, {})
    if offers.destination.replaces and not offers.update([]).before:
        raise _unclear(check)
    cases, seen = {case.key: case for case in check.run.results}, offers.update([]).seen
    plans = {each.key: each for each in check.recordable}
    for key, drift in {drift.key: drift for drift in check.drifts}.items():
        if case := cases.get(key):
            found = _recorded(case, plans.get(key) or _assumed(case, seen.get(key)), drift.accept)
            if isinstance(found, Diagnostic):
                offers.obstacles[key] = found
            else:
                offers.answers[key] = found
        elif drift.kind == "vanished":
            offers.answers[key] = None
    return offers


def _recorded(case: CaseResult, plan: Recordable, command: str | None) -> RecordedCase | Diagnostic:
    answers = [*case.samples, *plan.further]
    if fault := why_unrecordable(case, answers):
        return Diagnostic(f"there is no whole answer to record for {fault.message}", hint="run the check again")
    hint = f"record it with `{command}`" if command else "record the suite again"
    if len(answers) < plan.samples:
        got = counted(len(answers), "answer")
        return Diagnostic(f"{case.key} is recorded with {plan.samples} samples, and this check got {got}", hint=hint)
    if not plan.agreed:
        message = f"the tries of {case.key} disagree, and `check` would no longer enforce what they differ on"
        return Diagnostic(message, hint=f"mend the bot; or if it may answer either way, {hint}")
    return recorded_case(answers[: plan.samples])


# A check result from 1.0 has no `destination` or `recordable`, so the functions below infer them.


def _only_destination(check: CheckResult, compared: Baseline) -> Destination:
    named = [suite for suite in compared.suites if suite.name == check.suite]
    candidates = named or [suite for suite in compared.suites if not suite.file]
    # For an unnamed suite, a warning may mean that it was compared with another file's answers.
    if len(candidates) != 1 or (check.suite == DEFAULT_SUITE_NAME and candidates[0].file and check.warnings):
        raise _unclear(check)
    if named and named[0].file and named[0].cases.keys().isdisjoint(case.key for case in check.run.results):
        raise _unclear(check)
    found = SuiteInBaseline(candidates[0].name, candidates[0].file)
    return Destination(suite=found, compared=found, replaces=True)


def _assumed(case: CaseResult, recorded: RecordedCase | None) -> Recordable:
    samples = max(len(case.samples), len(recorded.samples) if recorded else 1)
    said = {(each.output, *each.replies, repr(each.tool_calls)) for each in case.samples}
    return Recordable(key=case.key, samples=samples, agreed=len(said) == 1)


def _unclear(check: CheckResult) -> InputError:
    return InputError(
        f"this check does not say which suite of the baseline '{check.baseline}' it is of",
        hint="run it again with this version of llm-canary, or accept the change with `llm-canary record`",
    )
