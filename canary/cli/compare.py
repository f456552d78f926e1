"""`llm-canary compare`"""

from pathlib import Path

import click

from canary.cli.options import PATH
from canary.cli.reporting import ReportOptions, deliver, report_options
from canary.diagnostics import InputError, Place
from canary.results.comparing import comparable, compared_afresh, only_provider, providers_of
from canary.results.stored import load_result


@click.command("compare")
@click.argument("base_file", metavar="BASE.json", type=PATH)
@click.argument("new_file", metavar="[NEW.json]", type=PATH, required=False)
@click.option("--providers", nargs=2, metavar="BASE NEW", help="Compare these two providers, also within one run.")
@report_options
def command(base_file: Path, new_file: Path | None, providers: tuple[str, str] | None, reports: ReportOptions) -> None:
    """Say whether a run is better or worse than another. Only worse fails."""
    base = comparable(load_result(base_file), str(base_file))
    new = comparable(load_result(new_file), str(new_file)) if new_file else base
    if not new_file:
        known = providers_of(base)
        providers = providers or ((known[0], known[1]) if len(known) == 2 else None)
        if not providers or providers[0] == providers[1]:
            hint = f"name a second result, or two of these with --providers BASE NEW: {', '.join(known)}"
            raise InputError("there is nothing to compare this run with", Place(str(base_file)), hint)
    if providers:
        base = only_provider(base, providers[0], str(base_file))
        new = only_provider(new, providers[1], str(new_file or base_file))
    deliver(compared_afresh(base, new, str(base_file)), reports)
