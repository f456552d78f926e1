"""Markdown for a pull request comment, failures first.

Users' text goes only in code spans and code blocks, since escaping would not stop GitHub's mentions and autolinks.
"""

import re
from collections.abc import Iterable, Sequence

from canary.diagnostics import Diagnostic
from canary.reports.diagnostics import format_diagnostics, source_window
from canary.reports.differences import marked
from canary.reports.explanation import Detail, ItemExplanation, Problem, explain, headline, more_problems
from canary.reports.items import (
    LEVEL_WORDS,
    NEEDS_EXPLAINING,
    Item,
    alike_together,
    by_urgency,
    pick_for_detail,
    tally_words,
)
from canary.reports.outline import ReportOutline, outline
from canary.reports.suite_verdicts import SuiteVerdict
from canary.reports.tables import Table
from canary.reports.terminal import step_lines
from canary.reports.text import BRIEF, TIGHT, one_line
from canary.results.stored import AnyResult
from canary.support.markdown import block, code
from canary.wording.labels import label, label_count

MAX_BYTES = 62_000
"""A GitHub comment holds 65,536 characters. The remainder is left for the tool that posts it."""
MAX_ITEM_BYTES = 15_000
MAX_DETAILED = 30
_ICONS = {"fail": "❌", "error": "❗", "warn": "⚠️", "waived": "☑️", "xfail": "☑️", "skip": "⏭️", "pass": "✅"}


def render(result: AnyResult) -> str:
    report = outline(result)
    detailed, rest = pick_for_detail(report.items, MAX_DETAILED)
    head = [
        f"## {_ICONS[report.status]} llm-canary {report.command} {label(report.verdict)}: {code(report.subject)}",
        *_within(map(_suite_verdict, report.verdicts), 12_000),
        report.summary,
        *(f"> **{_words(reason)}**" for reason in report.reasons[:10]),
        _table(report.table) if report.table and report.table.leads else "",
    ]
    tail = [
        _list(label("Flaky"), [item for item in report.items if item.flaky], 4000),
        f"### {label('Warnings')}\n\n{_diagnostics(report.warnings, 'warning', 6000)}" if report.warnings else "",
        _table(report.table) if report.table and not report.table.leads else "",
        "\n".join(_within((f"- {code(note)}" for note in report.notes), 3000)),
    ]
    details = _within(map(_item, detailed), MAX_BYTES - _size(head + tail) - 6000)
    rest = by_urgency([*detailed[len(details) :], *rest])
    title = label("{more} (`--html` and `--json` explain each)", more=label_count(len(rest), f"more {report.noun}"))
    blocks = [*head, *details, _list(title, rest, min(MAX_BYTES - _size(head + details + tail), 12_000)), *tail]
    blocks.append(_folded(report, min(MAX_BYTES - _size(blocks), 12_000)))
    return "\n\n".join(filter(None, blocks)) + "\n"


def render_error(diagnostics: Sequence[Diagnostic]) -> str:
    """For a command that ended without a result."""
    title = label("llm-canary stopped with an error")
    return f"## {_ICONS['error']} {title}\n\n{_diagnostics(diagnostics, 'problem', 30_000)}\n"


def _words(text: str) -> str:
    """Plain words stay plain, and anything that might be markup becomes code."""
    return text if re.fullmatch(r"(?:[A-Za-z0-9 ,;%/ぁ-ヶー一-鿿、。-]|\.(?![A-Za-z]))+", text) else code(text)


def _size(blocks: Iterable[str]) -> int:
    return sum(len(text.encode()) + 2 for text in blocks)


def _within(blocks: Iterable[str], room: int) -> list[str]:
    kept = []
    for text in blocks:
        room -= _size([text])
        if room < 0:
            break
        kept.append(text)
    return kept


def _suite_verdict(verdict: SuiteVerdict) -> str:
    where = f" ({code(one_line(verdict.place.short))})" if verdict.place else ""
    details = (f"- {name}: {code(text)}" for name, text in verdict.details)
    return "\n".join([f"{_ICONS[verdict.status]} **{_words(verdict.message)}**{where}", "", *details]).rstrip()


def _title(item: Item) -> str:
    remarks = f" ({_words(one_line('; '.join(item.remarks), 400))})" if item.remarks else ""
    return f"{_ICONS[item.status]} {code(one_line(item.title))}{remarks}"


def _item(item: Item) -> str:
    text = _explained(item, explain(item, BRIEF))
    return text if _size([text]) <= MAX_ITEM_BYTES else _explained(item, explain(item, TIGHT))


def _explained(item: Item, explanation: ItemExplanation) -> str:
    blocks = [f"### {_title(item)}", *map(_problem, explanation.problems)]
    if explanation.unlisted:
        blocks.append(more_problems(explanation))
    if explanation.conversation:
        blocks += [label("Conversation") + ":", block("\n".join(step_lines(explanation.conversation)))]
    return "\n\n".join(filter(None, [*blocks, "\n".join(map(_fact, explanation.facts))]))


def _problem(problem: Problem) -> str:
    level = label(LEVEL_WORDS[problem.status]).capitalize()
    where = label(" at {place}", place=code(one_line(problem.place.short))) if problem.place else ""
    separator, message = ("\n", block(problem.message)) if "\n" in problem.message else (" ", code(problem.message))
    lines = [f"**{level}**{where}:{separator}{message}", ""]
    facts = list(problem.facts)
    if problem.place and problem.place.source_line.strip():
        facts.insert(0, Detail("source", "".join(source_window(problem.place)).strip()))
    if problem.change:
        old, new = ("".join(side) for side in zip(*problem.change, strict=True))
        signed = [f"{sign} {line}" for sign, text in (("-", old), ("+", new)) for line in text.split("\n")]
        lines.append(block("\n".join(signed), "diff"))
        facts.insert(0, Detail("change", marked(problem.change)))
    lines += map(_fact, facts)
    if problem.steps:
        lines += ["", block("\n".join(step_lines(problem.steps)))]
    return "\n".join(lines).rstrip()


def _fact(fact: Detail) -> str:
    if fact.kind == "command" or "\n" in fact.text:
        return f"- {label(fact.label)}:\n{block(fact.text, 'sh' if fact.kind == 'command' else 'text', '  ')}"
    return f"- {label(fact.label)}: {code(fact.text)}"


def _bullets(items: list[Item], room: int) -> str:
    listed = alike_together(items)
    bullets = (
        f"- {_title(item)}"
        + (" " + label("and {count:,} more", count=more) if more else "")
        + (f": {code(headline(item))}" if item.status in NEEDS_EXPLAINING else "")
        for item, more in listed
    )
    lines = _within(bullets, room - 300)
    left_out = sum(1 + more for _, more in listed[len(lines) :])
    return "\n".join(lines + (["- " + label("and {count:,} more", count=left_out)] if left_out else []))


def _list(title: str, items: list[Item], room: int) -> str:
    return f"### {title}\n\n{_bullets(items, room)}" if items else ""


def _folded(report: ReportOutline, room: int) -> str:
    quiet = by_urgency([item for item in report.items if item.status not in NEEDS_EXPLAINING])
    if not quiet:
        return ""
    counts = (tally_words(status, n) for status, n in report.tally.items() if status not in NEEDS_EXPLAINING)
    return f"<details><summary>{', '.join(counts)}</summary>\n\n{_bullets(quiet, room)}\n\n</details>"


def _diagnostics(diagnostics: Sequence[Diagnostic], noun: str, room: int) -> str:
    shown = _within((format_diagnostics([found]) for found in diagnostics), room)
    if len(shown) < len(diagnostics):
        shown.append(label("and {more}", more=label_count(len(diagnostics) - len(shown), f"more {noun}")))
    return block("\n".join(shown))


def _table(table: Table) -> str:
    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    def cell(index: int, text: str) -> str:
        if index >= table.text_columns:
            return text.replace("$", "\\$").replace("<", "&lt;")  # Two dollar signs would be read as mathematics.
        # Renderers disagree on a pipe that follows a backslash, so the two are kept apart.
        return code(text.replace("\\|", "\\ |")).replace("|", "\\|") if text else ""

    alignment = (":--" if index < table.text_columns else "--:" for index in range(len(table.headers)))
    rows = _within((row(cell(*pair) for pair in enumerate(cells)) for cells in table.rows), 10_000)
    left_out = len(table.rows) - len(rows)
    more = ["\n" + label("and {more}", more=label_count(left_out, "more row"))] if left_out else []
    return "\n".join([f"### {table.title}\n", row(table.headers), row(alignment), *rows, *more])
