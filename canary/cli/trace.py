"""`llm-canary trace`"""

import signal
import time
from collections.abc import Sequence
from pathlib import Path

import click
from msgspec import structs

from canary.cli.console import progress_bar
from canary.cli.convert import log_options
from canary.cli.options import (
    MAX_WORKERS,
    PATH,
    Tolerance,
    ToleratedProportion,
    language_option,
    shard_option,
    spend_options,
    use_default_language,
)
from canary.cli.remote import current_client, server_option
from canary.cli.reporting import ReportOptions, csv_option, deliver, report_options
from canary.diagnostics import Diagnostic
from canary.results.common import Shard
from canary.traces.log import Options


def _once(context: click.Context, parameter: click.Parameter, given: Sequence[Path]) -> Path:
    # click would keep the last, and the rules of the others would go unchecked.
    if len(given) > 1:
        raise click.BadParameter("give it once; a YAML policy can `include` the others.")
    return given[0]


@click.command("trace")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False, allow_dash=True))
@click.option(
    "--policy",
    "-p",
    "policy_file",
    type=PATH,
    metavar="FILE",
    required=True,
    multiple=True,
    callback=_once,
    help="The rules: YAML, or *.policy text.",
)
@log_options
@click.option("--judge", "judge_file", type=PATH, metavar="FILE", help="YAML with the `judge` for judged clauses.")
@spend_options
@click.option("--waivers", "waiver_files", type=PATH, metavar="FILE", multiple=True, help="Violations to excuse.")
@click.option(
    "--max-violation-rate",
    type=ToleratedProportion(),
    help="Pass while no more than this share of traces fails, as 1%.",
)
@shard_option
@click.option(
    "--max-workers", type=click.IntRange(1, MAX_WORKERS), metavar="N", help="Processes at once. Default: one per core."
)
@server_option
@report_options
@csv_option
@language_option
def command(
    files: Sequence[str],
    policy_file: Path,
    options: Options,
    judge_file: Path | None,
    cache: bool,
    budget_usd: float | None,
    waiver_files: Sequence[Path],
    max_violation_rate: Tolerance | None,
    shard: tuple[int, int] | None,
    max_workers: int | None,
    reports: ReportOptions,
) -> None:
    """Hold an agent's logs to a policy. FILE is a log, a folder of logs, or - for standard input."""
    from canary.auditing.logs import Log, LogReading, tally_logs
    from canary.auditing.report import build_report
    from canary.auditing.tally import open_judge
    from canary.auditing.whole_steps import Audit
    from canary.authoring.unbreakable_rules import unbreakable_rule_warnings
    from canary.documents.policy_loader import load_policy
    from canary.documents.waivers import load_waivers
    from canary.running.sharding import fingerprint, shard_of
    from canary.traces.log_files import find_logs

    started = time.perf_counter()
    policy = load_policy(policy_file)
    use_default_language(policy.language)
    if judge_file:
        from canary.documents.policy_judge import load_judge

        policy = structs.replace(policy, judge=load_judge(judge_file))
    judge = open_judge(policy, cache=cache, budget_usd=budget_usd)
    labels = {rule.label for rule in policy.ruleset.rules}
    waivers = [waiver for file in waiver_files for waiver in load_waivers(file, labels)]
    unread: list[Diagnostic] = []
    logs = [Log(path, position) for position, path in enumerate(find_logs(files, unread.append))]
    chosen = [log for log in logs if shard is None or shard_of(log.name, shard[1]) == shard[0]]
    uploads = bool(current_client())
    reading = LogReading(
        policy, options, bool(reports.html or uploads), whole_steps=uploads, lists_all=bool(reports.csv), judge=judge
    )
    # Treat SIGTERM like Ctrl-C, so that a cancelled CI job still writes its reports.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with progress_bar("Checking", in_bytes=True) as progress:
        tally = tally_logs(reading, chosen, max_workers, progress)
    tolerance = max_violation_rate or Tolerance()
    tally.diagnostics += [*unread, *tolerance.warnings, *unbreakable_rule_warnings(policy.ruleset.rules)]
    report = build_report(tally, policy, waivers, tolerance.share)
    report.shard = shard and Shard(*shard, fingerprint(log.name for log in logs))
    report.duration_ms = (time.perf_counter() - started) * 1000
    deliver(report, reports, Audit(policy, tally.kept_steps()) if uploads else None)
