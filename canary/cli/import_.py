"""`llm-canary import`"""

import os
import shlex
from collections import Counter
from pathlib import Path

import click

from canary.cli.console import echo, show_diagnostics
from canary.diagnostics import InputError, Place, counted
from canary.reports.text import visible
from canary.support.files import write_atomically


@click.command("import", short_help="Make a suite of a promptfoo project.")
@click.argument("config", type=click.Path(readable=False, path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), help="The suite. [default: canary.yaml beside CONFIG]")
@click.option("--force", is_flag=True, help="Overwrite the files of an earlier import.")
def command(config: Path, output: Path | None, force: bool) -> None:
    """Make a suite of CONFIG, a promptfooconfig.yaml. It reads the same prompt and data files.

    What cannot be carried over is listed, and stays in the suite as a `todo`, with which a case cannot pass.
    """
    from canary.documents.suite_loader import load_suite
    from canary.importing.promptfoo.suite import import_promptfoo

    config = config / "promptfooconfig.yaml" if os.path.isdir(config) else config
    output = output or config.with_name("canary.yaml")
    output = output / "canary.yaml" if os.path.isdir(output) else output
    if os.path.realpath(output) == os.path.realpath(config):
        raise InputError("the suite would replace the configuration", Place(str(output)), "name another with --output")
    project = import_promptfoo(config, output)
    for file in () if force else filter(os.path.lexists, project.written):
        raise InputError(
            "this file already exists", Place(str(file)), "name another suite with --output, or add --force"
        )
    for file, text in project.written.items():
        write_atomically(file, text)
    show_diagnostics(project.left)
    left = Counter(kind for kind, carried in project.assertions.values() if not carried)
    total, kinds = len(project.assertions), ", ".join(f"{count} {kind}" for kind, count in left.most_common())
    lines = [*(f"note: {note}" for note in project.notes), *(f"Wrote {file}" for file in project.written)]
    rest = f"; left: {kinds}" if left else ""
    lines.append(f"Carried over {total - left.total():,} of {counted(total, 'assertion')}{rest}.")
    if project.left:
        lines.append(f"{counted(len(project.left), 'thing')} left to do; a case with a `todo` cannot pass.")
    echo("\n".join(map(visible, lines)))
    load_suite(output)
    echo(visible(f"Try it: llm-canary run {shlex.quote(output.as_posix())}"))
