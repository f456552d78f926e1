"""The content that every report format shares: the verdict and its reasons, the items, the table and the notes."""

from collections import Counter

from msgspec import Struct

from canary.diagnostics import Diagnostic, counted
from canary.reports.figures import duration, money, percent
from canary.reports.items import STATUS_WORDS, Item, ItemStatus, items_of, tally_words
from canary.reports.strict import diagnostics_of
from canary.reports.suite_verdicts import SuiteVerdict, suite_verdicts
from canary.reports.tables import Table, provider_table, rule_table
from canary.reports.text import one_line, visible
from canary.results.check import CheckResult
from canary.results.common import INTERRUPTED, PASSED, UNEVALUATED
from canary.results.stored import AnyResult
from canary.results.summaries import total_cost
from canary.results.trace import TraceReport
from canary.wording import phrase, say
from canary.wording.labels import label, label_count

_VERDICTS: dict[int, tuple[ItemStatus, str]] = {
    PASSED: ("pass", "passed"),
    UNEVALUATED: ("error", "incomplete"),
    INTERRUPTED: ("error", "interrupted"),
}
_STOPPED = {
    "interrupted": "The run was interrupted before every case had finished.",
    "budget": "The budget ran out before every case had finished.",
    "time": "The time limit was reached before every case had finished.",
}


class ReportOutline(Struct, kw_only=True):
    command: str
    subject: str
    """The suite or the policy."""
    noun: str
    """What an item is: `case` or `trace`."""
    status: ItemStatus
    verdict: str
    tally: dict[ItemStatus, int]
    summary: str
    reasons: list[str]
    """What decided the verdict besides the items. Like the summary, these contain no user text."""
    verdicts: list[SuiteVerdict]
    notes: list[str]
    warnings: list[Diagnostic]
    items: list[Item]
    table: Table | None


def outline(result: AnyResult) -> ReportOutline:
    items = items_of(result)
    diagnostics = diagnostics_of(result)
    reasons = [one_line(found.message, 500) for found in diagnostics if found.severity == "error"]
    notes = (
        [label("Shard {index} of {count}.", index=result.shard.index, count=result.shard.count)] if result.shard else []
    )
    if isinstance(result, TraceReport):
        command, subject, noun = "trace", result.policy, "trace"
        table = rule_table(result.rules, len(items)) if len(items) > 1 and result.rules else None
        reasons = [*_violation_rate(result), *reasons]
        if judge := result.judge:
            cost, name = (
                phrase("judge.unknown_cost") if judge.cost_usd is None else money(judge.cost_usd),
                one_line(judge.name),
            )
            notes.append(
                say(phrase("judge.usage", judge=name, count=judge.answers, cached=judge.cached or None, cost=cost))
            )
    else:
        run = result.run if isinstance(result, CheckResult) else result
        command, subject, noun = "run" if run is result else "check", result.suite, "case"
        table = provider_table(run.providers, items) if run.providers else None
        costs = [cost for each in run.providers for cost in (each.cost_usd, each.judge_cost_usd) if cost != 0]
        if len(costs) > 1:
            notes.append(f"Total cost: {money(total_cost(run.providers))}.")
        if resumed := sum(case.resumed for case in run.results):
            notes.append(
                f"Reused {counted(resumed, 'case')} from the run that was stopped; the figures cover both runs."
            )
        if run.stopped:
            reasons.insert(0, _STOPPED[run.stopped])
    if isinstance(result, CheckResult):
        notes += [_comparison(result), *_rewordings(result), *map(visible, result.notes)]
    statuses = Counter(item.status for item in items)
    tally = {status: statuses[status] for status in STATUS_WORDS if statuses[status]}
    status, verdict = _VERDICTS.get(result.exit_code, ("fail", "failed"))
    return ReportOutline(
        command=command,
        subject=one_line(subject),
        noun=noun,
        status=status,
        verdict=verdict,
        tally=tally,
        summary=_summary(result, tally, noun),
        reasons=reasons,
        verdicts=suite_verdicts(result),
        notes=notes,
        warnings=[found for found in diagnostics if found.severity == "warning"],
        items=items,
        table=table,
    )


def _summary(result: AnyResult, tally: dict[ItemStatus, int], noun: str) -> str:
    scope = label_count(sum(tally.values()), noun)
    if isinstance(result, TraceReport):
        scope += f", {label_count(sum(trace.steps for trace in result.traces), 'step')}"
        scope += f", {label_count(len(result.rules), 'rule')}" if result.rules else ""
    counts = ", ".join(tally_words(status, number) for status, number in tally.items())
    return f"{counts or label('nothing to check')} ({scope}, {duration(result.duration_ms)})"


def _violation_rate(report: TraceReport) -> list[str]:
    if report.max_violation_rate is None or not report.traces:
        return []
    share = sum(not (trace.passed or trace.is_unjudged) for trace in report.traces) / len(report.traces)
    shares = {"share": percent(share), "allowed": percent(report.max_violation_rate)}
    if share <= report.max_violation_rate:
        return [label("{share} of the traces failed, which is within the {allowed} allowed.", **shares)]
    return [label("{share} of the traces failed, which is over the {allowed} allowed.", **shares)]


def _comparison(result: CheckResult) -> str:
    version = "" if result.baseline_version is None else f" (version {result.baseline_version})"
    return one_line(
        f"Compared {counted(result.compared, 'case')} with {result.baseline}{version}, by the {result.engine} engine.",
        1000,
    )


def _rewordings(result: CheckResult) -> list[str]:
    if not result.reworded:
        return []
    return [f"{counted(len(result.reworded), 'answer')} changed and passed; -v, --html and --json show how."]
