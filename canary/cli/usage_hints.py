"""Hints for command-line mistakes that would otherwise show only as a missing file or an unknown option."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

import click

from canary.diagnostics import InputError

_SPACE_NAMES = {"\u3000": "a full-width space", "\xa0": "a non-breaking space"}
_JOINED_FLAG = "([\u3000\xa0])(?:--[a-z]|-[a-z](?![!-~]))|^--?[a-z-]+([\u3000\xa0])"


def refuse_wide_spaces(arguments: Sequence[str]) -> None:
    """A flag joined to a report's name by such a space would otherwise be silently lost."""
    for argument in arguments:
        if not argument.isascii() and (found := re.search(_JOINED_FLAG, argument)) and not os.path.exists(argument):
            raise InputError(
                f"`{argument}` is one argument, as a shell does not split at {_SPACE_NAMES[found[1] or found[2]]}",
                hint=f"type an ordinary space: {' '.join(argument.split())}",
            )


def flag_values(arguments: Sequence[str]) -> list[tuple[str, ...]]:
    """Every pair that could be a flag and its value, written as `--flag value` or `--flag=value`."""
    return [*pairwise(arguments), *(argument.partition("=")[::2] for argument in arguments)]


@contextmanager
def hinting_at_redirection(arguments: Sequence[str]) -> Iterator[None]:
    """Adds a hint if `--json out.json` fails: unlike the other report flags, --json takes no file name."""
    # If the file is the only other argument, it is the command's input.
    named = [] if arguments[:1] == ["--json"] and len(arguments) == 2 else flag_values(arguments)
    try:
        yield
    except (click.exceptions.Exit, SystemExit) as ending:
        code = ending.code if isinstance(ending, SystemExit) else ending.exit_code
        for flag, value in named if code == InputError.exit_code else ():
            if flag == "--json" and value.lower().endswith(".json") and _is_expendable(value):
                from canary.cli.console import echo
                from canary.reports.text import one_line

                echo(f"  hint: --json takes no file name; to save it, write --json > {one_line(value, 1000)}", err=True)
        raise


def _is_expendable(path: str) -> bool:
    """Whether the file is safe to overwrite: not a suite, a log, or a shard's result that is to be merged."""
    if not os.path.isfile(path):
        return not os.path.exists(path)
    if click.get_current_context().invoked_subcommand == "merge":
        return False
    try:
        with open(path, "rb") as file:
            return re.match(rb'\Z|\{"kind":"\w+","format_version":', file.read(100)) is not None
    except OSError:
        return False
