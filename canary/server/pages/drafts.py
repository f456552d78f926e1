"""What the playground does with a draft policy. These functions run in a worker process, and give markup."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

from canary.auditing.report import build_report
from canary.auditing.tally import Auditor, open_judge
from canary.auditing.whole_steps import unpacked
from canary.authoring.explain import explain
from canary.authoring.validation import validate_text
from canary.diagnostics import Diagnostic, InputError
from canary.documents.policy import Policy
from canary.reports.items import by_urgency, items_of
from canary.server.audits import Selection
from canary.server.pages.advice import Advice, advice_on
from canary.server.pages.templating import render
from canary.server.pages.timelines import show_trace
from canary.server.policy_text import file_name, statements_of, written_lines
from canary.server.trial import AuditedRun, Outcome, try_policy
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
    statements = statements_of(policy.ruleset) if policy else []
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
    if not (policy and policy.ruleset.rules):
        return render("playground/stored.html", outcome=None)
    outcome = try_policy(policy, selection.runs, access, QUESTIONS_ON_STORED)
    advice = _advice(policy, outcome, selection.runs)
    return render("playground/stored.html", outcome=outcome, selection=selection, advice=advice)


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
    return found.policy, [*found.diagnostics, *found.notes]


def _outcome(policy: Policy, log: LogToTry | AuditedRun, access: Access) -> str:
    if isinstance(log, AuditedRun):
        return _stored_outcome(policy, log, access)
    auditor = Auditor(policy, open_judge(policy, most_questions=QUESTIONS_WHILE_TYPING) if policy.judge else None)
    steps: defaultdict[str, list[Step]] = defaultdict(list)
    with redacting(auditor.redactor):
        try:
            segments = list(read_bytes_log(log.data, log.name, place=log.at, warn=auditor.tally.diagnostics.append))
            # Before the check, which marks the steps.
            as_read: defaultdict[str, list[Step]] = defaultdict(list)
            for segment in segments:
                as_read[segment.trace_id] += map(copy, segment.steps)
                steps[segment.trace_id] += segment.steps
            auditor.check(segments, log.name)
            report = build_report(auditor.tally, policy)
        except InputError as error:
            return render("playground/outcome.html", report=None, diagnostics=error.diagnostics, retried=None)
        items = items_of(report)
        own_steps = dict(zip(map(id, items), steps.values(), strict=True))
        traces = [show_trace(item, own_steps[id(item)]) for item in by_urgency(items)[:MAX_TRACES_SHOWN]]
    advice = advice_on(policy, report, as_read.values())
    return render("playground/outcome.html", report=report, advice=advice, traces=traces, retried=None)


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
        advice=_advice(policy, outcome, [run]),
        traces=[shown],
        retried=retried,
        undecided=outcome.undecided,
    )


def _advice(policy: Policy, outcome: Outcome, runs: Sequence[AuditedRun]) -> Advice:
    traces = (unpacked(each.steps).steps for run in runs for each in run.traces)
    return advice_on(policy, outcome.report, traces, outcome.blind)
