"""GitHub Actions: annotations on the lines of a pull request, and the job summary."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from canary.diagnostics import Diagnostic, InputError, Place
from canary.reports.explanation import explain
from canary.reports.items import FAILING, pick_for_detail
from canary.reports.outline import outline
from canary.reports.terminal import fact_lines, problem_lines
from canary.reports.text import BRIEF, escape_ci_commands, one_line, shorten, visible
from canary.results.stored import AnyResult
from canary.support.redaction import Redactor

MAX_PER_LEVEL = 10
"""GitHub shows at most this many errors for a step, and as many warnings."""
MAX_MESSAGE = 3500


def in_github_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def annotate(diagnostics: Iterable[Diagnostic]) -> str:
    """Workflow commands, one a line, with no line end after the last."""
    return _commands(("llm-canary", Redactor().diagnostic(diagnostic)) for diagnostic in diagnostics)


def annotate_result(result: AnyResult) -> str:
    return _commands(_findings(result))


def _findings(result: AnyResult) -> Iterator[tuple[str, Diagnostic]]:
    report = outline(result)
    if not result.passed:
        yield from (("llm-canary", Diagnostic(reason)) for reason in report.reasons)
    yield from ((each.title, Diagnostic(each.text, each.place)) for each in report.verdicts if each.status in FAILING)
    yield from (("llm-canary", found) for found in report.warnings[: MAX_PER_LEVEL // 2])
    explained = [(item, explain(item, BRIEF)) for item in pick_for_detail(report.items, 2 * MAX_PER_LEVEL)[0]]
    # Every item's first problem comes before any item's second.
    for rank in range(BRIEF.problems):
        for item, explanation in explained:
            for problem in explanation.problems[rank : rank + 1]:
                if problem.status in ("fail", "error", "warn"):
                    text = "\n".join([*problem_lines(problem), *fact_lines(explanation.facts)])
                    place = problem.place or (item.case.place if item.case else problem.log_place)
                    fails = problem.status != "warn" and item.status != "warn" and not result.passed
                    yield item.title, Diagnostic(text, place, severity="error" if fails else "warning")
    yield from (("llm-canary", found) for found in report.warnings[MAX_PER_LEVEL // 2 :])


def _commands(findings: Iterable[tuple[str, Diagnostic]]) -> str:
    lines: dict[str, list[str]] = {"error": [], "warning": [], "note": []}
    for title, diagnostic in findings:
        if len(level := lines[diagnostic.severity]) < MAX_PER_LEVEL:
            level.append(_command(title, diagnostic))
    return "\n".join(lines["error"] + lines["warning"] + lines["note"])


def _command(title: str, diagnostic: Diagnostic) -> str:
    properties = {**_location(diagnostic.place), "title": title}
    listed = ",".join(
        f"{name}={_escape(one_line(value, 1000)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    message = diagnostic.message + (f"\nhint: {diagnostic.hint}" if diagnostic.hint else "")
    level = "notice" if diagnostic.severity == "note" else diagnostic.severity
    return f"::{level} {listed}::{_escape(visible(shorten(message, MAX_MESSAGE)))}"


def _escape(text: str) -> str:
    return escape_ci_commands(text).replace("%", "%25").replace("\n", "%0A")


def _location(place: Place | None) -> dict[str, str]:
    if place is None:
        return {}
    # GitHub wants a path from the root of the repository, whatever the step's working directory.
    path, root = Path(os.path.abspath(place.file)), os.environ.get("GITHUB_WORKSPACE") or os.getcwd()
    location = {"file": path.relative_to(root).as_posix() if path.is_relative_to(root) else place.file}
    if place.line:
        location["line"] = str(place.line)
        if place.column:
            location["col"] = str(place.column)
    return location


def summary_path() -> Path | None:
    named = os.environ.get("GITHUB_STEP_SUMMARY")
    return Path(named) if named and in_github_actions() else None


def append_summary(path: Path, markdown: str) -> None:
    """Appends, since other commands of the same step write there too."""
    try:
        with path.open("a", encoding="utf-8", newline="\n") as file:
            file.write(f"\n{markdown}")
    except OSError as error:
        raise InputError(f"cannot write the job summary: {error.strerror}", Place(str(path))) from None
