"""The tables that sum a result up: a row per provider, or a row per rule."""

from collections import Counter

from msgspec import Struct

from canary.reports.figures import duration, money
from canary.reports.items import Item, ItemStatus
from canary.reports.text import one_line
from canary.results.run import ProviderSummary
from canary.results.trace import RuleSummary


class Table(Struct, kw_only=True):
    title: str
    headers: list[str]
    rows: list[list[str]]
    text_columns: int = 1
    """The leading columns that hold users' text. The others hold figures."""


def provider_table(providers: list[ProviderSummary], items: list[Item]) -> Table:
    # Counted from the items, in which a case that drifted has failed.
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
    return Table(title="Providers", headers=list(columns), rows=rows)


def rule_table(rules: list[RuleSummary]) -> Table:
    rows = [
        [
            one_line(_rule_label(rule), 300),
            one_line(rule.place.short) if rule.place else "",
            f"{rule.exercised:,}",
            f"{rule.broken:,}",
        ]
        for rule in rules
    ]
    return Table(title="Rules", headers=["rule", "where", "exercised", "broken"], rows=rows, text_columns=2)


def _rule_label(rule: RuleSummary) -> str:
    warns = rule.severity == "warning" and not rule.rule.lower().startswith("warn")
    return ("warn: " if warns else "") + rule.rule
