"""What changed between two results."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import Literal, NamedTuple

from canary.diagnostics import Diagnostic, InputError
from canary.reports.differences import DiffSpan, compare
from canary.reports.explanation import Problem, explain
from canary.reports.items import FAILING, Item, items_of
from canary.reports.suite_verdicts import SuiteVerdict, suite_verdicts
from canary.reports.text import BRIEF, shorten
from canary.results.comparing import comparable, compared_afresh
from canary.results.run import RunResult, ToolCall
from canary.results.stored import AnyResult, encode_json

Change = Literal["broke", "fixed", "changed", "added", "removed", "same"]

CHANGE_WORDS: dict[Change, str] = {
    "broke": "Newly failing",
    "fixed": "Fixed",
    "changed": "Changed",
    "added": "Only in the later",
    "removed": "Only in the earlier",
    "same": "Unchanged",
}
"""From the most pressing down."""
MAX_SHOWN = 4_000


class Pair(NamedTuple):
    change: Change
    old: Item | None
    new: Item | None

    @property
    def item(self) -> Item:
        item = self.new or self.old
        assert item
        return item

    @property
    def spans(self) -> list[DiffSpan]:
        old, new = (_told(item) if item else "" for item in (self.old, self.new))
        return shown_spans(old, new)

    @property
    def problems(self) -> list[list[Problem]]:
        return [explain(item, BRIEF).problems if item and item.case else [] for item in (self.old, self.new)]


class Judgement(NamedTuple):
    verdicts: list[SuiteVerdict]
    diagnostics: list[Diagnostic]
    """Its warnings, or why there is no verdict."""


def judge(old: AnyResult, new: AnyResult, old_name: str, new_name: str) -> Judgement | None:
    """What `llm-canary compare` says. None for checks and traces, which it does not take."""
    if not (isinstance(old, RunResult) and isinstance(new, RunResult)):
        return None
    try:
        judged = compared_afresh(comparable(old, old_name), comparable(new, new_name), old_name)
    except InputError as error:
        return Judgement([], list(error.diagnostics))
    return Judgement(suite_verdicts(judged), judged.warnings)


def shown_spans(old: str, new: str) -> list[DiffSpan]:
    """Cut after comparing, so that a change deep in a long text still shows."""
    return [DiffSpan(shorten(span.old, MAX_SHOWN), shorten(span.new, MAX_SHOWN)) for span in compare(old, new)]


def pair_up(old: AnyResult, new: AnyResult) -> list[Pair]:
    """The most pressing first."""
    olds, news = ([item for item in items_of(result) if item.case or item.trace] for result in (old, new))
    identity = _identity(olds, news)
    earlier = dict(_numbered(olds, identity))
    pairs = [_pair(earlier.pop(key, None), item) for key, item in _numbered(news, identity)]
    pairs += [Pair("removed", item, None) for item in earlier.values()]
    order = list(CHANGE_WORDS)
    return sorted(pairs, key=lambda pair: order.index(pair.change))


def _identity(olds: list[Item], news: list[Item]) -> Callable[[Item], Hashable]:
    """A suite, provider or log counts only if a run has several, so that two models or two days' logs line up."""

    def varies(part: Callable[[Item], str]) -> bool:
        return any(len(set(map(part, items))) > 1 for items in (olds, news))

    def suite(item: Item) -> str:
        return item.case.suite if item.case else ""

    by_suite, by_group = varies(suite), varies(lambda item: item.group)
    return lambda item: (
        by_suite and suite(item),
        by_group and item.group,
        item.case and item.case.case,
        item.trace and item.trace.id,
    )


def _numbered(items: list[Item], identity: Callable[[Item], Hashable]) -> Iterator[tuple[Hashable, Item]]:
    """Two suites of one name may have a case in common."""
    seen: Counter[Hashable] = Counter()
    for item in items:
        seen[key := identity(item)] += 1
        yield (key, seen[key]), item


def _pair(old: Item | None, new: Item) -> Pair:
    if old is None:
        return Pair("added", None, new)
    if new.status in FAILING and old.status not in FAILING:
        return Pair("broke", old, new)
    if old.status in FAILING and new.status in ("pass", "warn"):
        return Pair("fixed", old, new)
    return Pair("same" if _outcome(old) == _outcome(new) else "changed", old, new)


def _outcome(item: Item) -> tuple[object, ...]:
    """What is compared to tell whether an item changed. Times and costs are left out."""
    samples = item.case.samples if item.case else []
    unmet = {
        (each.expected or each.message, each.turn, each.status)
        for sample in samples
        for each in sample.assertions
        if not each.passed
    }
    passing = sum(sample.status == "pass" for sample in samples) / max(len(samples), 1)
    errors = {sample.error for sample in samples}
    return item.status, _told(item), unmet, errors, passing, {(drift.kind, drift.message) for drift in item.drifts}


def _told(item: Item) -> str:
    """A case's calls and replies, or the rules that a trace broke."""
    if item.trace:
        return "\n".join(dict.fromkeys(violation.rule for violation in item.trace.violations))
    assert item.case
    return transcript(item.case.tool_calls, item.case.replies or [item.case.output])


def transcript(calls: list[ToolCall] | None, replies: list[str]) -> str:
    return "\n".join([*(f"→ {call.tool} {encode_json(call.args).decode()}" for call in calls or ()), *replies])
