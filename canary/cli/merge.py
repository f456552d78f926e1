"""`llm-canary merge`"""

from collections.abc import Sequence
from pathlib import Path

import click
from msgspec.structs import replace

from canary.cli.options import PATH
from canary.cli.remote import server_option
from canary.cli.reporting import ReportOptions, csv_option, deliver, report_options
from canary.diagnostics import Problems
from canary.results.merging import merge_results
from canary.results.stored import load_result
from canary.results.trace import TraceReport


@click.command("merge")
@click.argument("files", metavar="RESULT.json...", nargs=-1, required=True, type=PATH)
@report_options
@csv_option
@server_option
def command(files: Sequence[Path], reports: ReportOptions) -> None:
    """Join the --json results of all shards into one verdict and report."""
    problems = Problems()
    named = []
    for file in files:
        with problems.collecting():
            named.append((str(file), load_result(file)))
    problems.raise_errors()
    merged = merge_results(named)
    if reports.csv and not isinstance(merged, TraceReport):
        raise click.UsageError("--csv lists the violations of `trace`, and these are the results of another command.")
    deliver(merged, replace(reports, strict=reports.strict or merged.strict))
