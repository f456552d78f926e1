"""`llm-canary run`"""

import gc
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from canary.cli.console import progress_bar
from canary.cli.options import (
    MAX_REPEAT,
    PATH,
    max_workers_option,
    resume_option,
    selection_options,
    shard_option,
    spend_options,
)
from canary.cli.remote import current_client, server_option
from canary.cli.reporting import ReportOptions, deliver, report_options
from canary.diagnostics import InputError, Place, Problems
from canary.documents.suite import Suite
from canary.results.run import RunResult
from canary.running.options import RunOptions


@click.command("run")
@click.argument("files", metavar="SUITE...", nargs=-1, required=True, type=PATH)
@selection_options
@click.option("--last-failed", is_flag=True, help="Only cases that failed or erred when they last ran here.")
@click.option("--repeat", type=click.IntRange(1, MAX_REPEAT), metavar="N", help="Try every case N times.")
@shard_option
@max_workers_option
@spend_options
@resume_option
@click.option(
    "--against",
    type=click.Path(readable=False),
    metavar="FILE|BRANCH",
    help="Fail only if this run is worse than that --json result, or than the server's latest run of that branch.",
)
@report_options
@server_option
def command(files: Sequence[Path], against: str | None, reports: ReportOptions, **options: Any) -> None:
    """Send each case to each provider, and check the replies."""
    from canary.running.runner import run_suites

    suites = _load(files)
    chosen = RunOptions(keep_state=True, **options)
    base = None if against is None else _base(against, suites, chosen)
    with progress_bar("Running") as progress:
        result = run_suites(suites, chosen, progress)
    if base:
        from canary.results.comparing import compared

        result = compared(base[0], result, base[1])
    deliver(result, reports)


def _base(against: str, suites: Sequence[Suite], options: RunOptions) -> tuple[RunResult, str]:
    """The run to compare with, and its name. Raises now, before any call, if the comparison would be impossible."""
    from canary.results.comparing import comparable, compared
    from canary.results.stored import load_result
    from canary.results.summaries import summarize
    from canary.running.selection import select
    from canary.running.verdicts import skipped

    if options.shard:
        hint = "merge the shards with --json, then use `llm-canary compare`"
        raise InputError("--against needs the whole run, and --shard gives a part", hint=hint)
    if not against.strip():
        raise InputError("--against is empty", hint="name a --json result, or a branch")
    if os.path.isfile(against) or against.lower().endswith(".json") or against.startswith("/dev/"):
        result, name = load_result(Path(against)), against
    elif client := current_client():
        from canary.server.branches import latest_run

        result, name = latest_run(client, ", ".join(dict.fromkeys(suite.name for suite in suites)), against)
    else:
        hint = "name a --json result; for a branch, give --server or set CANARY_SERVER"
        raise InputError("there is no such result file", Place(against), hint)
    base = comparable(result, name)
    compared(base, summarize("", list(map(skipped, select(suites, options).jobs))), name)
    return base, name


def _load(files: Sequence[Path]) -> list[Suite]:
    """Loads each file once, and reports the problems of all of them together."""
    from canary.authoring.unbreakable_rules import with_unbreakable_warnings
    from canary.documents.suite_loader import load_suite

    # A run keeps nearly all that it makes, so collecting garbage frees little.
    gc.set_threshold(500_000)
    problems = Problems()
    suites = []
    for file in {os.path.realpath(file): file for file in files}.values():
        with problems.collecting():
            suites.append(with_unbreakable_warnings(load_suite(file)))
    problems.raise_errors()
    return suites
