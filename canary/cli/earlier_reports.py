"""Recognising the reports of an earlier run, and saying so when a command ends without replacing them."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from canary.cli.usage_hints import flag_values

_FLAGS = ("--junit", "--md", "--html", "--csv")
_OPENING = (
    r"\s*(?:(?:<\?xml[^>]*>\s*)?<testsuites?[\s>]"
    r"|## \S+ llm-canary (?:run|check|trace|stopped) "
    r"|log,trace,step,line,rule,"
    r"|<!doctype html>.*· llm-canary \w+</title>)"
)
_OPENING_BYTES = 2**14


def holds_report(path: Path) -> bool:
    """Whether the file is one of our reports, in any format. Never opens a pipe or a device."""
    if not os.path.isfile(path):
        return False
    try:
        with path.open("rb") as file:
            opening = file.read(_OPENING_BYTES).decode("utf-8-sig", "replace")
    except OSError:
        return False
    return re.match(_OPENING, opening, re.DOTALL) is not None


def is_job_summary(path: Path) -> bool:
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    return bool(summary and os.path.realpath(summary) == os.path.realpath(path))


@contextmanager
def noting_stale_reports(arguments: Sequence[str]) -> Iterator[None]:
    """If the command fails, notes each report that it did not replace, which could be mistaken for this run's."""
    named = [Path(value) for flag, value in flag_values(arguments) if flag in _FLAGS]
    before = {path: _version(path) for path in named if holds_report(path) and not is_job_summary(path)}
    try:
        yield
    except (click.exceptions.Exit, SystemExit) as ending:
        failed = ending.code if isinstance(ending, SystemExit) else ending.exit_code
        for path, version in before.items():
            if failed and _version(path) == version:
                from canary.cli.console import echo
                from canary.reports.text import one_line

                echo(f"note: {one_line(str(path), 1000)} is from an earlier run; this one did not write it", err=True)
        raise


def _version(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns
