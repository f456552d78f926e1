"""The HTML report: one self-contained page, and its body as a fragment for other pages.

The markup has no inline styles or event handlers, so it works under a strict content security policy.
"""

import base64
import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from msgspec import Struct

from canary.reports.diagnostics import source_window
from canary.reports.explanation import ItemExplanation, explain, more_problems, violation_status
from canary.reports.figures import duration, money
from canary.reports.items import (
    FAILING,
    LEVEL_WORDS,
    NEEDS_EXPLAINING,
    STATUS_WORDS,
    Item,
    ItemStatus,
    by_urgency,
    pick_for_detail,
)
from canary.reports.outline import ReportOutline, outline
from canary.reports.steps import ShownStep, show_steps
from canary.reports.text import AMPLE, BRIEF, one_line, shorten, visible
from canary.results.stored import AnyResult
from canary.results.trace import TraceResult
from canary.wording import phrase, reader_language, say
from canary.wording.labels import label, label_count

TEMPLATES = Path(__file__).with_name("templates")
ASSETS = Path(__file__).with_name("assets")
"""Holds report.css and report.js."""

MAX_ROWS = 10_000
MAX_IN_FULL = 500
"""The number of rows, most urgent first, that get a full explanation and a timeline."""
MAX_WARNINGS = 200

ItemAction = Callable[[Item], Markup | None]
"""Gives markup to put under an item's problems, such as a button that accepts its drift."""


class Timeline(Struct):
    steps: list[ShownStep]
    notes: dict[int | None, list[tuple[ItemStatus, str]]]
    """The status and the rule of each violation, by step."""
    steps_left_out: int


class ItemRow(Struct):
    id: str
    item: Item
    explanation: ItemExplanation
    timeline: Timeline | None
    open: bool
    rules: list[str]
    """The rules that the row's trace broke."""


class SideBySide(Struct):
    providers: list[str]
    cases: dict[str, dict[str, ItemRow]]
    """By case, then by provider."""


def render(result: AnyResult) -> str:
    report = outline(result)
    style, script = ((ASSETS / name).read_text(encoding="utf-8") for name in ("report.css", "report.js"))
    policy = (
        f"default-src 'none'; base-uri 'none'; form-action 'none'; style-src {_hash(style)}; script-src {_hash(script)}"
    )
    page = _own_environment().get_template("report/page.html")
    return page.render(
        report=report, body=_body(result, report, None), style=Markup(style), script=Markup(script), policy=policy
    )


def render_body(result: AnyResult, *, item_action: ItemAction | None = None) -> Markup:
    """The report without the page around it. The enclosing page must load both files in `ASSETS`."""
    return _body(result, outline(result), item_action)


def environment(*template_folders: Path) -> Environment:
    """An escaping environment in which other templates can import `report/macros.html`."""
    made = Environment(
        loader=FileSystemLoader([*template_folders, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    made.filters.update(
        duration=duration, money=money, one_line=one_line, shorten=shorten, counted=label_count, rule_key=_rule_key
    )
    made.globals.update(
        t=label,
        page_language=reader_language,
        STATUS_WORDS=STATUS_WORDS,
        LEVEL_WORDS=LEVEL_WORDS,
        source_window=source_window,
        more_problems=more_problems,
    )
    return made


_own_environment = cache(environment)


def _rule_key(rule: str) -> str:
    """A short id for the rule, for rows and the URL, that stays the same from report to report."""
    return hashlib.sha256(rule.encode(errors="replace")).hexdigest()[:8]


def _hash(asset: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(asset.encode()).digest()).decode()}'"


def _body(result: AnyResult, report: ReportOutline, item_action: ItemAction | None) -> Markup:
    rows = list(_rows(report.items))
    body = _own_environment().get_template("report/body.html")
    return Markup(
        body.render(
            result=result,
            report=report,
            rows=rows,
            rule_filter=say(phrase("report.rules.filter")),
            every_rule=say(phrase("report.rules.every")),
            broken_rules=Counter(rule for row in rows for rule in row.rules).most_common(),
            warnings=report.warnings[:MAX_WARNINGS],
            side_by_side=_side_by_side(rows),
            item_action=item_action,
        )
    )


def _rows(items: list[Item]) -> Iterator[ItemRow]:
    pressing, rest = pick_for_detail(items, MAX_IN_FULL)
    quiet = by_urgency([item for item in items if item.status not in NEEDS_EXPLAINING])
    for index, item in enumerate([*pressing, *rest, *quiet][:MAX_ROWS]):
        in_full = index < MAX_IN_FULL
        yield ItemRow(
            id=f"item-{index + 1}",
            item=item,
            explanation=explain(item, AMPLE if in_full else BRIEF, with_passes=True),
            timeline=_timeline(item.trace) if in_full and item.trace and item.trace.timeline else None,
            open=index < 3 and item.status in FAILING,
            rules=list(dict.fromkeys(found.rule for found in item.trace.violations)) if item.trace else [],
        )


def _timeline(trace: TraceResult) -> Timeline:
    notes = defaultdict(list)
    for violation in trace.violations:
        notes[violation.step].append((violation_status(violation), one_line(violation.rule)))
    steps = show_steps(trace.timeline[: AMPLE.steps], notes, AMPLE)
    return Timeline(steps, dict(notes), trace.steps - len(steps))


def _side_by_side(rows: list[ItemRow]) -> SideBySide | None:
    in_suite_order = sorted((row.item.case.position, index) for index, row in enumerate(rows) if row.item.case)
    cases: defaultdict[str, dict[str, ItemRow]] = defaultdict(dict)
    for _, index in in_suite_order:
        cases[rows[index].item.name][rows[index].item.group] = rows[index]
    providers = list(dict.fromkeys(rows[index].item.group for _, index in in_suite_order))
    return SideBySide(providers, dict(cases)) if any(len(cells) > 1 for cells in cases.values()) else None
