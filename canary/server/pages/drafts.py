"""What the playground does with a draft policy. These functions run in a worker process, and give markup."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from canary.auditing.report import build_report
from canary.auditing.tally import Auditor, open_judge
from canary.auditing.whole_steps import unpacked
from canary.authoring.explain import explain
from canary.authoring.validation import validate_text
from canary.diagnostics import Diagnostic, InputError
from canary.documents.policy import Policy
from canary.language.ir import Statement
from canary.reports.items import by_urgency, items_of
from canary.results.trace import TraceReport
from canary.server.audits import Selection
from canary.server.pages.templating import render
from canary.server.pages.timelines import show_trace
from canary.server.policy_text import file_name, written_lines
from canary.server.trial import AuditedRun, try_policy
from canary.support.access import Access
from canary.support.redaction import redacting
from canary.traces.reading import read_bytes_log
from canary.traces.step import Step
from canary.wording import reader_language
from canary.wording.labels import label

MAX_EXPLAINED = 100
MAX_TRACES_SHOWN = 20
QUESTIONS_WHILE_TYPING = 20
QUESTIONS_ON_STORED = 500
"""For a judge, which may be paid for each."""


class LogToTry(NamedTuple):
    name: str
    data: bytes
    at: str | None = None


def review(draft: str, log: LogToTry | AuditedRun | None, access: Access) -> str:
    """A stored trace comes as a run that holds it alone."""
    policy, diagnostics = _load(draft, access)
    statements: list[Statement] = (
        [*policy.ruleset.rules, *policy.ruleset.groups, *policy.ruleset.failures] if policy else []
    )
    failures, tools = (policy.ruleset.failures, policy.tools) if policy else ((), None)
    return render(
        "playground/review.html",
        diagnostics=diagnostics,
        is_blank=not written_lines(draft),
        policy=policy,
        explained=[(each, explain(each, failures, tools, reader_language())) for each in statements[:MAX_EXPLAINED]],
        unexplained=max(len(statements) - MAX_EXPLAINED, 0),
        outcome=_outcome(policy, log, access) if policy and policy.ruleset.rules and log else None,
    )


def try_on_stored(draft: str, selection: Selection, access: Access) -> str:
    policy, _ = _load(draft, access)
    outcome = (
        try_policy(policy, selection.runs, access, QUESTIONS_ON_STORED) if policy and policy.ruleset.rules else None
    )
    return render("playground/stored.html", outcome=outcome, selection=selection)


def _load(draft: str, access: Access) -> tuple[Policy | None, Sequence[Diagnostic]]:
    found = validate_text(draft, file_name(draft), access)
    if found.kind in ("suite", "waivers"):
        return None, [
            Diagnostic(label("this is not a policy"), hint=label("write a sentence a line, or YAML with `rules:`"))
        ]
    try:
        if found.policy and found.policy.judge:
            open_judge(found.policy)
    except InputError as error:
        return None, [*error.diagnostics, *found.diagnostics]
    return found.policy, found.diagnostics


def _outcome(policy: Policy, log: LogToTry | AuditedRun, access: Access) -> str:
    if isinstance(log, AuditedRun):
        return _stored_outcome(policy, log, access)
    auditor = Auditor(policy, open_judge(policy, most_questions=QUESTIONS_WHILE_TYPING) if policy.judge else None)
    steps: defaultdict[str, list[Step]] = defaultdict(list)
    with redacting(auditor.redactor):
        try:
            segments = list(read_bytes_log(log.data, log.name, place=log.at, warn=auditor.tally.diagnostics.append))
            auditor.check(segments, log.name)
            report = build_report(auditor.tally, policy)
        except InputError as error:
            return render("playground/outcome.html", report=None, diagnostics=error.diagnostics, retried=None)
        for segment in segments:
            steps[segment.trace_id] += segment.steps
        items = items_of(report)
        own_steps = dict(zip(map(id, items), steps.values(), strict=True))
        traces = [show_trace(item, own_steps[id(item)]) for item in by_urgency(items)[:MAX_TRACES_SHOWN]]
    return render(
        "playground/outcome.html", report=report, diagnostics=_news(report, policy), traces=traces, retried=None
    )


def _stored_outcome(policy: Policy, run: AuditedRun, access: Access) -> str:
    (audited,), outcome = run.traces, try_policy(policy, [run], access, QUESTIONS_WHILE_TYPING)
    (item,), (retried,) = items_of(outcome.report), outcome.traces
    if audited.stored.has_steps:
        shown = show_trace(item, unpacked(audited.steps).steps)
    else:
        retried.result.timeline = audited.result.timeline
        shown = show_trace(item)
    return render(
        "playground/outcome.html",
        report=outcome.report,
        diagnostics=_news(outcome.report, policy),
        traces=[shown],
        retried=retried,
        undecided=outcome.undecided,
    )


def _news(report: TraceReport, policy: Policy) -> list[Diagnostic]:
    """The policy's own warnings stand under the editor."""
    return [found for found in report.warnings if found not in policy.warnings]
