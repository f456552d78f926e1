"""The tables that sum a result up: a row per provider, or a row per rule."""

from collections import Counter

from msgspec import Struct

from canary.reports.figures import duration, money, percent
from canary.reports.items import Item, ItemStatus
from canary.reports.text import one_line
from canary.results.run import ProviderSummary
from canary.results.trace import RuleSummary
from canary.wording import phrase, say


class Table(Struct, kw_only=True):
    title: str
    headers: list[str]
    rows: list[list[str]]
    text_columns: int = 1
    """The leading columns that hold users' text. The others hold figures."""
    alerts: list[int] = []
    """The columns in which anything but 0 is bad news."""
    leads: bool = False
    """Whether the table comes before the items."""


def provider_table(providers: list[ProviderSummary], items: list[Item]) -> Table:
    # Count the items, not the summaries, so that a case that drifted counts as failed.
    tally = Counter((item.group, item.status) for item in items if item.case)

    def counted(*statuses: ItemStatus) -> list[int]:
        return [sum(tally[p.provider, status] for status in statuses) for p in providers]

    columns = {
        "provider": [one_line(p.provider, 60) for p in providers],
        "passed": [f"{number:,}" for number in counted("pass", "warn")],
        "failed": [f"{number:,}" for number in counted("fail")],
    }
    occasional = {
        "errors": counted("error"),
        "skipped": counted("skip"),
        "xfailed": counted("xfail"),
        "cache hits": [p.cache_hits for p in providers],
    }
    columns |= {name: [f"{number:,}" for number in numbers] for name, numbers in occasional.items() if any(numbers)}
    columns["cost"] = [money(p.cost_usd) for p in providers]
    if any(p.judge_cost_usd != 0 for p in providers):
        columns["judge cost"] = [money(p.judge_cost_usd) for p in providers]
    if any(p.judge_input_tokens for p in providers):
        columns["judge tokens"] = [f"{p.judge_input_tokens + p.judge_output_tokens:,}" for p in providers]
    columns["median latency"] = [duration(p.median_latency_ms) for p in providers]
    columns["p95 latency"] = [duration(p.p95_latency_ms) for p in providers]
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    alerts = [index for index, name in enumerate(columns) if name in ("failed", "errors")]
    return Table(title="Providers", headers=list(columns), rows=rows, alerts=alerts)


def rule_table(rules: list[RuleSummary], traces: int) -> Table:
    """The most often broken rule comes first. Percentages are of all traces."""

    def share(count: int) -> str:
        return f"{count:,} ({percent(count / traces)})" if count else "0"

    rules = sorted(rules, key=lambda rule: (rule.unchecked - rule.broken, -rule.unchecked))
    columns = {
        say(phrase("report.rules.rule")): [one_line(_rule_label(rule), 300) for rule in rules],
        say(phrase("report.rules.where")): [one_line(rule.place.short) if rule.place else "" for rule in rules],
        say(phrase("report.rules.exercised")): [share(rule.exercised) for rule in rules],
        say(phrase("report.rules.broken")): [share(rule.broken - rule.unchecked) for rule in rules],
    }
    if any(rule.unchecked for rule in rules):
        columns[say(phrase("report.rules.unchecked"))] = [share(rule.unchecked) for rule in rules]
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    title = say(phrase("report.rules.title"))
    return Table(title=title, headers=list(columns), rows=rows, text_columns=2, alerts=[3, 4], leads=True)


def _rule_label(rule: RuleSummary) -> str:
    warns = rule.severity == "warning" and not rule.rule.lower().startswith(("warn", "警告"))
    return ("warn: " if warns else "") + rule.rule
