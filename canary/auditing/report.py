"""From a tally to the result of `trace`."""

from collections.abc import Iterable, Sequence

from canary.auditing.tally import Auditor, Tally
from canary.auditing.waiving import apply_waivers
from canary.diagnostics import InputError
from canary.documents.policy import Policy
from canary.documents.waivers import Waiver
from canary.results.common import FAILED, PASSED
from canary.results.trace import RuleSummary, TraceReport, trace_verdict
from canary.support.redaction import Redactor
from canary.traces.step import Segment

MAX_TIMELINES = 500


def check_segments(segments: Iterable[Segment], policy: Policy, source: str, *, timelines: bool = False) -> TraceReport:
    """The report of one log that is already being read."""
    auditor = Auditor(policy, timelines=timelines)
    auditor.check(segments, source)
    return build_report(auditor.tally, policy)


def build_report(
    tally: Tally, policy: Policy, waivers: Sequence[Waiver] = (), max_violation_rate: float | None = None
) -> TraceReport:
    """Raises InputError if any log could not be read."""
    redactor = Redactor(patterns=policy.redact)
    if errors := [found for found in tally.diagnostics if found.severity == "error"]:
        raise InputError(map(redactor.diagnostic, errors))
    about_waivers = list(apply_waivers(tally.traces, waivers))
    for trace in tally.traces:
        trace.passed = all(found.severity != "error" or found.waiver for found in trace.violations)
    drawn = sorted((trace for trace in tally.traces if trace.timeline), key=lambda trace: not trace.violations)
    for trace in drawn[MAX_TIMELINES:]:
        trace.timeline = []
    passed = trace_verdict(tally.traces, max_violation_rate)
    report = TraceReport(
        passed=passed,
        exit_code=PASSED if passed else FAILED,
        warnings=[
            *policy.warnings,
            *tally.diagnostics,
            *tally.cut_traces(),
            *tally.usage.warnings(policy.tools or ()),
            *about_waivers,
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
            )
            for number, rule in enumerate(policy.ruleset.rules)
        ],
        max_violation_rate=max_violation_rate,
        traces=[],
    )
    report = redactor.apply(report)
    # Apart, so that a credential in one trace does not have them all rebuilt.
    report.traces = redactor.apply_each(tally.traces)
    return report
