"""Talking to the user: colour, diagnostics and progress."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

import click

from canary.diagnostics import LEVELS, CanaryError, Diagnostic
from canary.reports.diagnostics import format_diagnostics
from canary.reports.figures import duration
from canary.reports.paint import Paint, coloured, plain
from canary.reports.text import one_line
from canary.wording.labels import label, label_count

MAX_DIAGNOSTICS = 200
REDRAW_SECONDS = 0.1
LOG_SECONDS = 30
BAR_WIDTH = 24


def _is_terminal(*, err: bool) -> bool:
    stream = sys.stderr if err else sys.stdout
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def paint_for(*, err: bool = False) -> Paint:
    if os.environ.get("NO_COLOR"):
        return plain
    if forced := os.environ.get("FORCE_COLOR"):
        return plain if forced in ("0", "false") else coloured
    return coloured if _is_terminal(err=err) else plain


def echo(text: str, *, err: bool = False) -> None:
    """Prints text that was painted with `paint_for`, unless there is none."""
    if text:
        click.echo(text, err=err, color=True)


def show_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    found = list(diagnostics)
    left_out = len(found) - MAX_DIAGNOSTICS
    if left_out > 0:
        found = sorted(found, key=lambda diagnostic: LEVELS.index(diagnostic.severity))[:MAX_DIAGNOSTICS]
    echo(format_diagnostics(found, paint_for(err=True)), err=True)
    if left_out > 0:
        echo(label("and {more}", more=label_count(left_out, "more problem")), err=True)


def show_error(error: CanaryError) -> None:
    from canary.reports import github

    show_diagnostics(error.diagnostics)
    if github.in_github_actions():
        echo(github.annotate(error.diagnostics), err=True)
    if summary := github.summary_path():
        from canary.reports.markdown import render_error

        with suppress(CanaryError):
            github.append_summary(summary, render_error(error.diagnostics))


@contextmanager
def progress_bar(title: str, *, in_bytes: bool = False) -> Iterator[Callable[[int, int], None]]:
    """Yields `update(done, total)`; a total of 0 means unknown. Without a terminal, prints an occasional line."""
    progress = _Progress(one_line(title, 40), in_bytes)
    try:
        yield progress.update
    finally:
        progress.clear()


class _Progress:
    def __init__(self, title: str, in_bytes: bool) -> None:
        self._label = title
        self._in_bytes = in_bytes
        self._live = _is_terminal(err=True)
        self._started = time.monotonic()
        self._due = self._started + (0 if self._live else LOG_SECONDS)
        self._drawn = False
        self._first: tuple[float, int] | None = None

    def update(self, done: int, total: int) -> None:
        now = time.monotonic()
        # Measure the rate from the first result, so that start-up and resumed work do not skew it.
        if self._first is None and done and self._drawn:
            self._first = now, done
        if now < self._due:
            return
        self._due = now + (REDRAW_SECONDS if self._live else LOG_SECONDS)
        amounts = [f"{amount / 1e6:,.1f}" if self._in_bytes else f"{amount:,}" for amount in (done, total)]
        figures = "/".join(amounts if total else amounts[:1]) + (" MB" if self._in_bytes else "")
        if not self._live:
            echo(f"{self._label}: {figures} after {duration((now - self._started) * 1000)}", err=True)
            return
        bar = f" [{'#' * (BAR_WIDTH * min(done, total) // total):-<{BAR_WIDTH}}]" if total else ""
        self._draw(f"{self._label}{bar} {figures}{self._time_left(now, done, total)}")

    def _time_left(self, now: float, done: int, total: int) -> str:
        since, done_then = self._first or (now, done)
        if now - since < 2 or not done_then < done < total:
            return ""
        return f", {duration((now - since) / (done - done_then) * (total - done) * 1000)} left"

    def clear(self) -> None:
        if self._drawn:
            self._draw("")

    def _draw(self, line: str) -> None:
        # A line that wrapped could not be drawn over.
        with suppress(OSError):
            line = line[: (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1]
        self._drawn = True
        click.echo(f"\r{line}\x1b[K", err=True, nl=False, color=True)
