"""Refusing report paths that cannot be written or would destroy something, before any work is paid for."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from canary.cli.earlier_reports import holds_report, is_job_summary
from canary.diagnostics import Place, Problems

_LOG_SUFFIXES = (".json", ".jsonl", ".ndjson", ".gz", ".zst", ".xz", ".bz2")
_REPORT_SUFFIXES = {"--junit": (".xml",), "--md": (".md", ".markdown"), "--html": (".html", ".htm"), "--csv": (".csv",)}


def named_paths(context: click.Context, arguments: Mapping[str, Any]) -> list[Path]:
    """The files and folders among a command's other arguments."""
    positional = {param.name for param in context.command.params if isinstance(param, click.Argument)}
    paths = {param.name for param in context.command.params if isinstance(param.type, click.Path)}
    return [
        Path(value)
        for name, given in arguments.items()
        for value in (given if isinstance(given, tuple | list) else [given])
        if isinstance(value, Path) or (isinstance(value, str) and name in positional | paths)
    ]


def check_report_paths(reports: Mapping[str, Path], inputs: list[Path], *, json: bool) -> None:
    problems = Problems()
    earlier: dict[str, Path] = {}
    for flag, path in reports.items():
        for fault in _faults(path, earlier, inputs, json):
            problems.error(f"cannot write the {flag} report here: {fault}", Place(str(path)), "name another file")
            break
        else:
            if _holds_something_else(flag, path):
                message = f"{flag} would overwrite this file, which is not a report"
                hint = f"put the report's own name after {flag}, such as report{_REPORT_SUFFIXES[flag][0]}"
                problems.error(message, Place(str(path)), f"{hint}; or delete this file first")
        earlier[flag] = path
    problems.raise_errors()


def _faults(path: Path, earlier: Mapping[str, Path], inputs: list[Path], json: bool) -> Iterator[str]:
    if str(path).startswith("-"):
        yield "it needs a file name (/dev/stdout prints the report)"
    if json and _is_standard_output(path):
        yield "--json already takes standard output"
    if fault := _unwritable(path):
        yield fault
    if os.path.exists(path) and not os.path.isfile(path):
        return  # writing to a device or a pipe overwrites nothing
    yield from (f"{flag} writes the same file" for flag, other in earlier.items() if same_file(path, other))
    if any(same_file(path, given) or _is_log_in(given, path) for given in inputs):
        yield "it is one of the inputs"


def _holds_something_else(flag: str, path: Path) -> bool:
    if not os.path.isfile(path) or not os.path.getsize(path):
        return False
    # /dev/stdout is a file too, where the shell redirects it to one.
    if os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/")) or is_job_summary(path):
        return False
    return Path(os.path.realpath(path)).suffix.lower() not in _REPORT_SUFFIXES[flag] and not holds_report(path)


def _unwritable(path: Path) -> str | None:
    target = Path(os.path.realpath(path))
    try:
        if path.is_dir():
            return "it is a folder"
        if path.exists() and not path.is_file():
            return None
        folder = next(parent for parent in target.parents if parent.exists())
    except OSError as error:
        return error.strerror
    if not folder.is_dir():
        return f"{folder.name} is not a folder"
    return None if os.access(folder, os.W_OK | os.X_OK) else "you may not write to its folder"


def same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


def _is_log_in(folder: Path, path: Path) -> bool:
    inside = Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
    return inside and path.suffix.lower() in _LOG_SUFFIXES and path.exists()


def _is_standard_output(path: Path) -> bool:
    with suppress(OSError, ValueError):
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno())) and not same_file(path, Path(os.devnull))
    return False
