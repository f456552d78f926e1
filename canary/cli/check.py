"""`llm-canary check`"""

import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import click

from canary.cli.console import progress_bar
from canary.cli.options import (
    PATH,
    NonNegativeNumber,
    Proportion,
    max_workers_option,
    resume_option,
    selection_options,
    shard_option,
    spend_options,
)
from canary.cli.remote import baseline_option, baseline_source, server_option
from canary.cli.report_paths import same_file
from canary.cli.reporting import ReportOptions, deliver, report_options
from canary.diagnostics import InputError, Place
from canary.drift.kinds import DEFAULT_ENGINE, DEFAULT_FALSE_ALARM_RATE, ENGINES
from canary.running.options import RunOptions


class Ratio(NonNegativeNumber):
    name = "ratio"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = str(value).strip()
        in_percent = text.endswith(("%", "％"))
        try:
            return super().convert(text[:-1], param, ctx) / 100 if in_percent else super().convert(text, param, ctx)
        except click.BadParameter:
            self.fail(f"'{value}' is not a rise of 0 or more, such as 0.2 or 20%.", param, ctx)


class FalseAlarmRate(Ratio):
    name = "rate"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        rate = 0.0
        with suppress(click.BadParameter):
            rate = super().convert(value, param, ctx)
        if not 0.0001 <= rate <= 0.5:
            self.fail(f"'{value}' is not a rate from 0.0001 to 0.5; one build in twenty is 0.05 or 5%.", param, ctx)
        return rate


@click.command("check")
@click.argument("file", metavar="SUITE", type=PATH)
@baseline_option
@click.option("--engine", type=click.Choice(ENGINES), help=f"How answers are compared. Default: {DEFAULT_ENGINE}.")
@click.option(
    "--similarity-threshold",
    type=Proportion(),
    help="Fail a whole answer that scores below this. Default: the engine's own.",
)
@click.option("--cost-drift", type=Ratio(), help="The rise in cost that is allowed, as 0.2 or 20%. Default: 0.2.")
@click.option(
    "--false-alarm-rate",
    type=FalseAlarmRate(),
    help=f"Where recorded answers vary, how often the check may fail by chance. Default: {DEFAULT_FALSE_ALARM_RATE}.",
)
@click.option("--no-assertions", is_flag=True, help="Only compare with the baseline.")
@selection_options
@shard_option
@max_workers_option
@spend_options
@resume_option
@report_options
@server_option
def command(
    file: Path,
    baseline: str | None,
    engine: str | None,
    similarity_threshold: float | None,
    cost_drift: float | None,
    false_alarm_rate: float | None,
    no_assertions: bool,
    reports: ReportOptions,
    **options: Any,
) -> None:
    """Ask again, and fail if an answer's meaning, cost or tool calls changed."""
    from canary.documents.suite_loader import load_suite
    from canary.drift.checking import Overrides, check_suite
    from canary.drift.sources import BaselineFile

    suite = load_suite(file)
    source = baseline_source(baseline, suite.name)
    for flag, path in reports.files.items():
        if isinstance(source, BaselineFile) and same_file(path, source.path):
            raise InputError(f"{flag} would overwrite the baseline", Place(str(path)), "name another file")
    snapshot = source.read(file)
    overrides = Overrides(
        engine=engine,
        similarity_threshold=similarity_threshold,
        cost_drift=cost_drift,
        false_alarm_rate=false_alarm_rate,
    )
    chosen = RunOptions(assertions=not no_assertions, keep_state=True, **options)
    with progress_bar("Checking") as progress, redirect_stdout(sys.stderr):
        result = check_suite(suite, snapshot, chosen, overrides, progress)
    deliver(result, reports)
