"""From a tally to the result of `trace`."""

from collections.abc import Sequence

from canary.auditing.tally import Tally
from canary.auditing.waiving import apply_waivers
from canary.diagnostics import Diagnostic, InputError
from canary.documents.policy import Policy
from canary.documents.waivers import Waiver
from canary.results.common import INTERRUPTED, PASSED
from canary.results.trace import RuleSummary, TraceReport, trace_exit_code
from canary.support.redaction import Redactor
from canary.wording.labels import label

MAX_TIMELINES = 500


def build_report(
    tally: Tally, policy: Policy, waivers: Sequence[Waiver] = (), max_violation_rate: float | None = None
) -> TraceReport:
    """Raises InputError if any log could not be read."""
    redactor = Redactor(tally.judge.secrets if tally.judge else (), policy.redact)
    if errors := [found for found in tally.diagnostics if found.severity == "error"]:
        raise InputError(map(redactor.diagnostic, errors))
    about_waivers = list(apply_waivers(tally.traces, waivers))
    for trace in tally.traces:
        trace.passed = all(found.severity != "error" or found.waiver for found in trace.violations)
    drawn = sorted((trace for trace in tally.traces if trace.timeline), key=lambda trace: not trace.violations)
    for trace in drawn[MAX_TIMELINES:]:
        trace.timeline = []
    exit_code = INTERRUPTED if tally.is_interrupted else trace_exit_code(tally.traces, max_violation_rate)
    interrupted = Diagnostic(label("The check was interrupted before every log had been read."))
    # That a tool was never called says nothing of logs that were read in part.
    about_logs = (
        [interrupted] if tally.is_interrupted else tally.coverage.warnings(policy.tools or (), len(tally.traces))
    )
    report = TraceReport(
        passed=exit_code == PASSED,
        exit_code=exit_code,
        warnings=[
            *policy.warnings,
            *tally.diagnostics,
            *tally.cut_traces(),
            *about_logs,
            *about_waivers,
            *(tally.judge.warnings() if tally.judge else ()),
        ],
        policy=policy.file,
        rules=[
            RuleSummary(
                rule=rule.label,
                sentence=rule.text,
                severity=rule.severity,
                place=rule.place,
                exercised=tally.exercised[number],
                broken=tally.broken[number],
                unchecked=tally.unchecked[number],
            )
            for number, rule in enumerate(policy.ruleset.rules)
        ],
        max_violation_rate=max_violation_rate,
        judge=tally.judge.usage() if tally.judge else None,
        traces=[],
    )
    report = redactor.apply(report)
    # Apart, so that a credential in one trace does not have them all rebuilt.
    report.traces = redactor.apply_each(tally.traces)
    return report
