"""`llm-canary validate`"""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from canary.cli.console import echo, paint_for, show_diagnostics
from canary.cli.convert import log_options
from canary.cli.options import PATH, language_option, use_default_language
from canary.cli.reporting import print_json, strict_option
from canary.reports.github import annotate, in_github_actions
from canary.reports.text import escape_ci_commands, one_line
from canary.traces.log import Options
from canary.wording.labels import label, label_count

if TYPE_CHECKING:
    from canary.authoring.batch import ValidatedFile, ValidationReport

_ENTRIES = {"suite": "case", "policy": "rule", "waivers": "waiver"}


@click.command("validate")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=PATH)
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON document.")
@strict_option
@language_option
@click.option("--skip-unrelated", is_flag=True, help="Pass over named files of other tools, as in a folder.")
@click.option(
    "--logs", type=PATH, multiple=True, metavar="PATH", help="Try the policies on this log, or folder of logs."
)
@log_options
def command(
    paths: Sequence[Path], as_json: bool, strict: bool, skip_unrelated: bool, logs: Sequence[Path], options: Options
) -> None:
    """Find the faults in suites, policies and waivers, without calling anything. FILE may be a folder."""
    from canary.authoring.batch import validate_paths

    started = time.perf_counter()
    report = validate_paths(paths, strict=strict, skip_unrelated=skip_unrelated, logs=logs, options=options)
    report.duration_ms = (time.perf_counter() - started) * 1000
    diagnostics = [*report.errors, *report.warnings, *report.notes]
    use_default_language("ja" if {file.language for file in report.files} == {"ja"} else None)
    show_diagnostics(diagnostics)
    if in_github_actions():
        echo(annotate(diagnostics), err=as_json)
    if as_json:
        print_json(report)
    else:
        echo(escape_ci_commands("\n".join([*map(_file_line, report.files), _verdict(report)])))
    sys.exit(report.exit_code)


def _file_line(file: "ValidatedFile") -> str:
    facts: list[str] = [label(file.kind)] if file.kind else []
    if file.kind and file.entries is not None:
        only_defines = file.kind == "policy" and not file.entries
        facts.append(label("definitions only") if only_defines else label_count(file.entries, _ENTRIES[file.kind]))
    status = paint_for()("ok  ", "pass") if file.passed else paint_for()("FAIL", "fail")
    return f"{status} {one_line(file.file, 1000)}: {', '.join([*facts, *_problems(file.errors, file.warnings)])}"


def _verdict(report: "ValidationReport") -> str:
    valid = sum(file.passed for file in report.files)
    parts = [label("{valid:,} of {files} valid", valid=valid, files=label_count(len(report.files), "file"))]
    parts += _problems(len(report.errors), len(report.warnings))
    parts += [label_count(len(report.notes), "note")] * bool(report.notes)
    if report.sample_traces is not None:
        parts.append(label("tried on {traces}", traces=label_count(report.sample_traces, "trace")))
    return ", ".join(parts) + (label(" (--strict fails on warnings)") if report.strict and report.warnings else "")


def _problems(errors: int, warnings: int) -> list[str]:
    return [label_count(number, noun) for number, noun in ((errors, "error"), (warnings, "warning")) if number]
