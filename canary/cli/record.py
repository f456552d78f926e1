"""`llm-canary record`"""

import sys
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from canary.cli.console import echo, progress_bar, show_diagnostics, show_error
from canary.cli.options import MAX_REPEAT, PATH, max_workers_option, resume_option, selection_options, spend_options
from canary.cli.remote import baseline_option, baseline_source, server_option
from canary.cli.reporting import strict_option
from canary.diagnostics import CanaryError, Diagnostic, counted
from canary.reports.text import escape_ci_commands, visible
from canary.results.common import FAILED
from canary.running.options import RunOptions

if TYPE_CHECKING:
    from canary.drift.updating import Update


class SampleCount(click.ParamType[int | str]):
    name = "samples"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int | str:
        text = str(value).strip().lower()
        if text != "auto" and not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= MAX_REPEAT):
            self.fail(f"{value!r} is neither auto nor a whole number from 1 to {MAX_REPEAT}.", param, ctx)
        return text if text == "auto" else int(text)


@click.command("record")
@click.argument("file", metavar="SUITE", type=PATH)
@baseline_option
@selection_options
@click.option(
    "--repeat",
    type=SampleCount(),
    metavar="auto|N",
    help="Keep N samples of each answer; `check` enforces only what they agree on. "
    "For a real model use auto, which asks twice and keeps five where the answers differ.",
)
@max_workers_option
@spend_options
@resume_option
@strict_option
@server_option
def command(
    file: Path, baseline: str | None, repeat: int | Literal["auto"] | None, strict: bool, **options: Any
) -> None:
    """Keep the current answers as the baseline for `check`."""
    from canary.documents.suite_loader import load_suite
    from canary.drift.recording import record_suite
    from canary.drift.sources import BaselineFile

    suite = load_suite(file)
    source = baseline_source(baseline, suite.name)
    snapshot = source.read(file)
    if isinstance(source, BaselineFile):
        source.check_writable()
    with progress_bar("Recording") as progress, redirect_stdout(sys.stderr):
        recording = record_suite(suite, snapshot, RunOptions(keep_state=True, **options), repeat, progress)
    if recording.update is None:
        show_error(CanaryError(recording.diagnostics))
        sys.exit(recording.exit_code)
    if strict and recording.diagnostics:
        why = Diagnostic(f"--strict fails on warnings, so {snapshot.title} was not changed")
        show_error(CanaryError([*recording.diagnostics, why]))
        sys.exit(FAILED)
    show_diagnostics(recording.diagnostics)
    destination = source.write(recording.update)
    echo(visible(_summary(recording.update, destination)))
    for note in recording.notes:
        echo(escape_ci_commands(visible(note)))


def _summary(update: "Update", destination: str) -> str:
    before = update.before.cases if update.before else {}
    tally = Counter(
        "removed" if case is None else "new" if key not in before else "unchanged" if case == before[key] else "changed"
        for key, case in update.changes.items()
    )
    counts = ", ".join(f"{tally[word]:,} {word}" for word in ("new", "changed", "unchanged", "removed") if tally[word])
    return f"Recorded {counted(tally.total() - tally['removed'], 'case')} in {destination} ({counts})."
