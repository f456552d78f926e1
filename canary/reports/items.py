"""The things that a result has a verdict on: cases, baseline entries and traces."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from canary.reports.figures import percent
from canary.results.check import CheckResult, Drift, Rewording
from canary.results.run import AssertionResult, CaseResult, CaseStatus, Repeats
from canary.results.stored import AnyResult
from canary.results.trace import TraceReport, TraceResult
from canary.wording.labels import label, label_count

ItemStatus = Literal[CaseStatus, "warn", "waived"]

STATUS_WORDS: dict[ItemStatus, str] = {
    "fail": "failed",
    "error": "not evaluated",
    "warn": "with warnings",
    "waived": "waived",
    "xfail": "failed as expected",
    "skip": "skipped",
    "pass": "passed",
}
"""Ordered by urgency, the most urgent first."""
LEVEL_WORDS: dict[ItemStatus, str] = {
    "fail": "failed",
    "error": "error",
    "warn": "warning",
    "waived": "waived",
    "xfail": "expected failure",
    "pass": "ok",
}
"""The word shown before the message of a single problem."""
FAILING = ("fail", "error")
NEEDS_EXPLAINING = (*FAILING, "warn", "waived")
MAX_ALIKE_NAMED = 5


class Item(Struct, kw_only=True):
    group: str
    """The provider, or the log file."""
    name: str
    title: str
    status: ItemStatus
    remarks: list[str] = []
    case: CaseResult | None = None
    drifts: list[Drift] = []
    reworded: list[Rewording] = []
    trace: TraceResult | None = None

    @property
    def flaky(self) -> bool:
        return bool(self.case and self.case.repeats and self.case.repeats.flaky)


def tally_words(status: ItemStatus, number: int) -> str:
    return label("{count:,} {status}", count=number, status=label(STATUS_WORDS[status]))


def items_of(result: AnyResult) -> list[Item]:
    if isinstance(result, TraceReport):
        per_file = Counter(trace.source for trace in result.traces)
        return [_trace_item(trace, alone=per_file[trace.source] == 1) for trace in result.traces]
    if isinstance(result, CheckResult):
        return list(_case_items(result.run.results, result.drifts, result.reworded))
    return list(_case_items(result.results, [], []))


def _case_items(cases: list[CaseResult], drifts: list[Drift], reworded: list[Rewording]) -> Iterator[Item]:
    by_key = defaultdict(list)
    for drift in drifts:
        by_key[drift.key].append(drift)
    rewordings = defaultdict(list)
    for rewording in reworded:
        rewordings[rewording.key].append(rewording)
    several_suites = len({case.suite for case in cases}) > 1
    for case in cases:
        own = by_key.pop(case.key, [])
        prefix = f"{case.suite}: " if several_suites else ""
        yield Item(
            group=case.provider,
            name=prefix + case.case,
            title=prefix + case.key,
            status=_case_status(case, own),
            remarks=_case_remarks(case) + (["reworded"] if rewordings[case.key] else []),
            case=case,
            drifts=own,
            reworded=rewordings[case.key],
        )
    providers = dict.fromkeys(case.provider for case in cases)
    for key, own in by_key.items():
        status: ItemStatus = "fail" if any(drift.severity == "error" for drift in own) else "warn"
        provider = next((name for name in providers if key.startswith(f"{name}/")), key.partition("/")[0])
        yield Item(group=provider, name=key.removeprefix(f"{provider}/"), title=key, status=status, drifts=own)


def _case_status(case: CaseResult, drifts: list[Drift]) -> ItemStatus:
    if any(drift.severity == "error" for drift in drifts):
        return "fail"
    if case.status == "pass" and (drifts or unmet_warnings(case)):
        return "warn"
    return case.status


def unmet_warnings(case: CaseResult) -> list[AssertionResult]:
    """The `warn:` assertions that did not hold in some try, each once."""
    unmet = {
        (assertion.place, assertion.expected, assertion.turn): assertion
        for sample in case.samples
        for assertion in sample.assertions
        if not assertion.passed and assertion.severity == "warning"
    }
    return list(unmet.values())


def _case_remarks(case: CaseResult) -> list[str]:
    remarks = [pass_rate(case.repeats)] if case.repeats else []
    if case.reason and case.status in ("skip", "xfail"):
        remarks.append(case.reason)
    if case.cached:
        remarks.append("cached")
    if case.resumed:
        remarks.append("resumed")
    return remarks


def pass_rate(repeats: Repeats) -> str:
    low, high = repeats.interval
    return (
        f"{repeats.passes}/{repeats.total} passed, needs {percent(repeats.min_pass_rate)}, "
        f"95% interval {low:.0%} to {high:.0%}"
    )


def _trace_item(trace: TraceResult, *, alone: bool) -> Item:
    status: ItemStatus = "pass"
    if not trace.passed:
        status = "error" if trace.is_unjudged else "fail"
    elif trace.violations:
        status = "warn" if any(violation.waiver is None for violation in trace.violations) else "waived"
    remarks = [label_count(trace.steps, "step")]
    if found := sum(not each.is_unjudged for each in trace.violations) + trace.omitted:
        remarks.append(label_count(found, "violation"))
    unnamed = alone and trace.id in ("", "1", trace.source)
    title = trace.source if unnamed else label("{log}, trace {id}", log=trace.source, id=trace.id)
    name = trace.source if unnamed else trace.id
    return Item(group=trace.source, name=name, title=title, status=status, remarks=remarks, trace=trace)


def pick_for_detail(items: list[Item], limit: int) -> tuple[list[Item], list[Item]]:
    """Splits the items that need explaining into those to explain in detail and the rest, the most urgent first.

    Each cause gets one item before any gets a second, so a thousand failures of one rule cannot hide another.
    """
    ranked = by_urgency([item for item in items if item.status in NEEDS_EXPLAINING])
    seen: set[object] = set()
    novel, repeated = [], []
    for index, item in enumerate(ranked):
        causes = set(_causes(item))
        if not causes or causes - seen:
            novel.append(index)
        elif not (item.case and item.case.error) and not (item.trace and item.trace.is_unjudged):
            # An unreachable bot or judge is explained only once.
            repeated.append(index)
        seen |= causes
    chosen = set((novel + repeated)[:limit])
    return [ranked[index] for index in sorted(chosen)], [item for i, item in enumerate(ranked) if i not in chosen]


def alike_together(items: list[Item]) -> list[tuple[Item, int]]:
    """Collapses items with the same error, as after Ctrl-C. Returns each item with how many more it stands for."""
    groups = defaultdict(list)
    for index, item in enumerate(items):
        error = item.case and item.status == "error" and not item.flaky and item.case.error
        is_unjudged = item.trace and item.trace.is_unjudged
        groups[(item.group, error) if error else "unjudged" if is_unjudged else index].append(item)
    listed = []
    for group in groups.values():
        listed += [(group[0], len(group) - 1)] if len(group) > MAX_ALIKE_NAMED else [(item, 0) for item in group]
    return listed


def by_urgency(items: list[Item]) -> list[Item]:
    order = list(STATUS_WORDS)
    return sorted(items, key=lambda item: order.index(item.status))


def _causes(item: Item) -> Iterator[object]:
    yield from ((drift.kind, drift.finding) for drift in item.drifts)
    if item.trace:
        yield from ((violation.rule, violation.is_unjudged) for violation in item.trace.violations)
    if item.case:
        yield from (assertion.place for assertion in item.case.assertions if not assertion.passed)
        if item.case.error:
            yield item.group, item.case.error
