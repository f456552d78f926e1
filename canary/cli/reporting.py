"""The report flags that commands share, and the delivery of a result."""

import functools
import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click
from msgspec import Struct, structs

from canary.cli.console import echo, paint_for, show_diagnostics, show_error
from canary.cli.options import PATH
from canary.cli.remote import upload
from canary.cli.report_paths import check_report_paths, named_paths, same_file
from canary.diagnostics import InputError
from canary.reports import github, terminal
from canary.reports.strict import apply_strict, diagnostics_of, warn_level_findings
from canary.results.check import CheckResult
from canary.results.common import Result
from canary.results.stored import AnyResult
from canary.results.trace import TraceReport
from canary.support.files import reserved_for_output, write_atomically
from canary.support.redaction import Redactor

if TYPE_CHECKING:
    from canary.auditing.whole_steps import Audit

_FORMATS = {"--junit": "junit", "--md": "markdown", "--html": "html", "--csv": "spreadsheet"}


class ReportOptions(Struct, frozen=True):
    json: bool = False
    junit: Path | None = None
    md: Path | None = None
    html: Path | None = None
    strict: bool = False
    verbose: bool = False
    csv: Path | None = None

    @property
    def files(self) -> dict[str, Path]:
        """The report files by their flags."""
        return {flag: path for flag in _FORMATS if (path := getattr(self, flag.removeprefix("--")))}


strict_option = click.option("--strict", is_flag=True, help="Fail on warnings too.")
csv_option = click.option("--csv", type=PATH, metavar="FILE", help="Write every violation as a row, for a spreadsheet.")

_OPTIONS = (
    click.option("--json", is_flag=True, help="Print the result as one JSON document."),
    click.option("--junit", type=PATH, metavar="FILE", help="Write a JUnit XML report."),
    click.option("--md", type=PATH, metavar="FILE", help="Write a Markdown report, fit for a pull request comment."),
    click.option("--html", type=PATH, metavar="FILE", help="Write a self-contained HTML report."),
    strict_option,
    click.option("-v", "--verbose", is_flag=True, help="Explain everything in full, passes included."),
)


def report_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the report flags, and hands them to the command as `reports`, checked before it does any work."""

    @functools.wraps(command)
    def with_reports(*args: Any, **arguments: Any) -> Any:
        reports = ReportOptions(
            **{name: arguments.pop(name) for name in ReportOptions.__struct_fields__ if name in arguments}
        )
        check_report_paths(reports.files, named_paths(click.get_current_context(), arguments), json=reports.json)
        # The files that a suite or policy refers to are not known yet, so they are checked as they are read.
        with reserved_for_output(reports.files.values()):
            return command(*args, reports=reports, **arguments)

    decorated: Callable[..., Any] = with_reports
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def deliver(result: AnyResult, reports: ReportOptions, audit: "Audit | None" = None) -> NoReturn:
    if isinstance(result, CheckResult):
        # A check quotes the suite and the baseline, which the run's own masking did not cover.
        run = structs.replace(result.run, results=[])
        result = structs.replace(Redactor().apply(structs.replace(result, run=run)), run=result.run)
    if reports.strict or result.strict:
        result = apply_strict(result)
    # Write files first, so that a closed or blocked standard output cannot prevent it.
    unwritten = _write_files(result, reports)
    if reports.csv and isinstance(result, TraceReport) and (omitted := sum(trace.omitted for trace in result.traces)):
        echo(
            f"note: {reports.csv} lacks {omitted:,} violations that were only counted; give each shard --csv", err=True
        )
    # The terminal report shows the errors itself, as reasons for the verdict.
    diagnostics = [found for found in diagnostics_of(result) if reports.json or found.severity == "warning"]
    show_diagnostics([*warn_level_findings(result), *diagnostics])
    if github.in_github_actions():
        _tell_github(result, reports)
    if reports.json:
        print_json(result)
    else:
        echo(terminal.render(result, verbose=reports.verbose, paint=paint_for()))
    for error in unwritten:
        show_error(error)
    upload(result, audit)
    sys.exit(result.exit_code or (InputError.exit_code if unwritten else 0))


def _render(flag: str, result: AnyResult) -> str:
    text: str = importlib.import_module(f"canary.reports.{_FORMATS[flag]}").render(result)
    return text


def _write_files(result: AnyResult, reports: ReportOptions) -> list[InputError]:
    unwritten = []
    for flag, path in reports.files.items():
        try:
            write_atomically(path, _render(flag, result))
        except InputError as error:
            unwritten.append(error)
    return unwritten


def _tell_github(result: AnyResult, reports: ReportOptions) -> None:
    echo(github.annotate_result(result), err=reports.json)
    summary = github.summary_path()
    if summary and not (reports.md and same_file(summary, reports.md)):
        try:
            github.append_summary(summary, _render("--md", result))
        except InputError as error:
            # The user did not ask for the summary, so failing to write it is only a note.
            echo(f"note: {error.diagnostics[0].message}", err=True)


def print_json(result: Result) -> None:
    from canary.reports import json_document

    speaks_utf8 = (getattr(sys.stdout, "encoding", None) or "").lower().replace("-", "") == "utf8"
    click.echo(json_document.render(result, ascii_only=not speaks_utf8).encode())
