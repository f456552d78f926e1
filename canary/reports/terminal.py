"""The report for a terminal or a CI log. The verdict comes last, so that it does not scroll away."""

import textwrap
from collections.abc import Iterator

from canary.reports.diagnostics import source_lines
from canary.reports.differences import DiffSpan, marked
from canary.reports.explanation import Detail, ItemExplanation, Problem, explain, headline, more_problems
from canary.reports.items import FAILING, LEVEL_WORDS, NEEDS_EXPLAINING, Item, alike_together, pick_for_detail
from canary.reports.outline import ReportOutline, outline
from canary.reports.paint import Paint, plain
from canary.reports.steps import ShownStep
from canary.reports.suite_verdicts import SuiteVerdict
from canary.reports.tables import Table
from canary.reports.text import AMPLE, BRIEF, escape_ci_commands, one_line, padded, width
from canary.results.stored import AnyResult
from canary.wording.labels import label, label_count

MAX_DETAILED = 20
MAX_LISTED = 50
"""Lines in each list of items, without -v."""
MAX_COLUMN_WIDTH = 60
LABEL_WIDTH = len("expected: ")


def render(result: AnyResult, *, verbose: bool = False, paint: Paint = plain) -> str:
    report = outline(result)
    sections = [
        *(_everything(report, paint) if verbose else _essentials(report, paint)),
        _listing(
            label("Flaky:"), [item for item in report.items if item.flaky], paint, None if verbose else MAX_LISTED
        ),
        _closing(report, paint),
    ]
    if report.table:
        sections.insert(0 if report.table.leads else -1, _table(report.table, paint))
    return escape_ci_commands("\n\n".join("\n".join(lines) for lines in sections if lines))


def _closing(report: ReportOutline, paint: Paint) -> list[str]:
    # Warnings are printed first, and a long report scrolls them away.
    warnings = (
        [paint(label("See the {warnings} above.", warnings=label_count(len(report.warnings), "warning")), "warn")]
        if report.warnings
        else []
    )
    verdict = f"{paint(report.verdict.upper(), report.status)} {report.subject}: {report.summary}"
    whole = [line for each in report.verdicts for line in _suite_verdict(each, paint)]
    return [*report.notes, *warnings, *report.reasons, *whole, verdict]


def _suite_verdict(verdict: SuiteVerdict, paint: Paint) -> list[str]:
    where = f"{one_line(str(verdict.place), 1000)}: " if verdict.place and verdict.status in NEEDS_EXPLAINING else ""
    size = max((len(name) for name, _ in verdict.details), default=0) + 2
    details = [paint(f"{name}:".ljust(size), "faint") + text for name, text in verdict.details]
    return [where + paint(verdict.message, verdict.status), *_indent(details)]


def _essentials(report: ReportOutline, paint: Paint) -> Iterator[list[str]]:
    quiet = [item for item in report.items if item.status not in NEEDS_EXPLAINING and not item.flaky]
    if len(report.items) > MAX_LISTED:
        quiet = [item for item in quiet if item.status != "pass" or (item.case and item.case.repeats)]
    yield _listing(None, quiet, paint, MAX_LISTED)
    detailed, rest = pick_for_detail(report.items, MAX_DETAILED)
    for item in detailed:
        yield [_title(item, paint), *_indent(explanation_lines(explain(item, BRIEF), paint))]
    if rest:
        heading = label(
            "{more} (-v, --html and --json explain each):", more=label_count(len(rest), f"more {report.noun}")
        )
        yield _listing(heading, rest, paint, MAX_LISTED)


def _everything(report: ReportOutline, paint: Paint) -> Iterator[list[str]]:
    for item in sorted(report.items, key=lambda item: item.status in FAILING):
        yield [_title(item, paint), *_indent(explanation_lines(explain(item, AMPLE, with_passes=True), paint))]


def _listing(heading: str | None, items: list[Item], paint: Paint, limit: int | None) -> list[str]:
    listed = alike_together(items)[:limit]
    lines = [
        _title(item, paint)
        + (" " + label("and {count:,} more", count=more) if more else "")
        + (f": {headline(item)}" if item.status in NEEDS_EXPLAINING and not item.flaky else "")
        for item, more in listed
    ]
    if left_out := len(items) - sum(1 + more for _, more in listed):
        lines.append(label("and {count:,} more (-v lists them)", count=left_out))
    return [paint(heading, "strong"), *_indent(lines)] if heading and lines else lines


def _title(item: Item, paint: Paint) -> str:
    title = one_line(item.title, 400)
    remarks = paint(f" ({one_line('; '.join(item.remarks), 400)})", "faint") if item.remarks else ""
    status = paint(item.status.upper(), item.status) + " " * (5 - len(item.status))
    return f"{status} {paint(title, 'strong') if item.status in FAILING else title}{remarks}"


def _indent(lines: list[str], prefix: str = "  ") -> list[str]:
    return [prefix + line if line else "" for line in lines]


def explanation_lines(explanation: ItemExplanation, paint: Paint = plain) -> list[str]:
    lines = [line for problem in explanation.problems for line in problem_lines(problem, paint)]
    if explanation.unlisted:
        lines.append(more_problems(explanation))
    if explanation.conversation:
        lines += [paint(label("conversation:"), "faint"), *step_lines(explanation.conversation, paint)]
    return lines + fact_lines(explanation.facts, paint)


def problem_lines(problem: Problem, paint: Paint = plain) -> list[str]:
    where = f"{one_line(str(problem.place), 1000)}: " if problem.place else ""
    first, *body = problem.message.split("\n")
    if problem.place:
        body += source_lines(problem.place, paint, problem.status)[:1]
    facts = [*_change_facts(problem.change, paint), *problem.facts]
    body += fact_lines(facts, paint) + step_lines(problem.steps, paint)
    return [f"{where}{paint(label(LEVEL_WORDS[problem.status]) + ':', problem.status)} {first}", *_indent(body)]


def _change_facts(change: list[DiffSpan], paint: Paint) -> list[Detail]:
    if not change:
        return []
    return [
        Detail("recorded", "".join(paint(span.old, "removed") if span.changed else span.old for span in change)),
        Detail("current", "".join(paint(span.new, "added") if span.changed else span.new for span in change)),
        Detail("change", marked(change)),
    ]


def fact_lines(facts: list[Detail], paint: Paint = plain) -> list[str]:
    lines = []
    for fact in facts:
        # Indenting the later lines of a command would change a quoted argument.
        first, *rest = [fact.text] if fact.kind == "command" else fact.text.split("\n")
        name = paint(padded(f"{label(fact.label)}:", LABEL_WIDTH), "faint" if fact.kind == "text" else "hint")
        lines += [name + first, *_indent(rest, " " * LABEL_WIDTH)]
    return lines


def step_lines(steps: list[ShownStep], paint: Paint = plain) -> list[str]:
    digits = max((len(str(step.number)) for step in steps), default=0)
    lines = []
    for step in steps:
        if step.skipped_before:
            gap = label("{steps} left out", steps=label_count(step.skipped_before, "step"))
            lines.append(paint(f"  {'':{digits}} ({gap})", "faint"))
        said = " ".join(f"{step.tool} {step.text}".split())
        line = f"{'>' if step.marked else ' '} {step.number:{digits}} {padded(label(step.actor), 9)} {said}".rstrip()
        lines.append(paint(line, "fail") if step.marked else line)
        if step.result is not None or step.failed:
            result = " ".join((step.result or "").split())
            outcome = padded(label("step|failed") if step.failed else label("result"), 7)
            lines.append(paint(f"  {'':{digits}}   {outcome} {result}", "faint"))
    return lines


def _table(table: Table, paint: Paint) -> list[str]:
    is_simple = len(table.rows) == 1 and all(
        cell.isascii() and len(cell) <= MAX_COLUMN_WIDTH for cell in (*table.headers, *table.rows[0])
    )
    header, rule, *rows = lone_row(table) if is_simple else tabulated(table)
    return [paint(header, "strong"), paint(rule, "faint"), *rows]


def tabulated(table: Table) -> list[str]:
    from tabulate import tabulate

    alignment = ["left" if index < table.text_columns else "right" for index in range(len(table.headers))]
    wrapped = [[_wrap(name), *cells] for name, *cells in table.rows]
    return tabulate(wrapped, table.headers, disable_numparse=True, colalign=alignment).split("\n")


def lone_row(table: Table) -> list[str]:
    """Lays out one ASCII row as tabulate would. Importing tabulate would take a tenth of a small run's time."""
    sizes = [max(len(header) + 2, len(cell)) for header, cell in zip(table.headers, table.rows[0], strict=True)]
    pads = [str.ljust if index < table.text_columns else str.rjust for index in range(len(sizes))]
    lines = (table.headers, ["-" * size for size in sizes], table.rows[0])
    return ["  ".join(pad(cell, size) for pad, cell, size in zip(pads, line, sizes, strict=True)) for line in lines]


def _wrap(text: str) -> str:
    # tabulate's own wrapping crashes on a cell such as "1,000".
    columns = width(text)
    return textwrap.fill(text, MAX_COLUMN_WIDTH * len(text) // columns) if columns > MAX_COLUMN_WIDTH else text
