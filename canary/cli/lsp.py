"""`llm-canary lsp`"""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import click

from canary.cli.options import PATH
from canary.diagnostics import InputError


@click.command("lsp", short_help="Start the language server for editors.")
@click.option("--lang", type=click.Choice(["en", "ja"]), help="The language of messages. Default: the editor's.")
@click.option("--logs", type=PATH, multiple=True, metavar="PATH", help="Try policies on this log, or folder of logs.")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # many clients always pass it
def command(lang: Literal["en", "ja"] | None, logs: Sequence[Path]) -> None:
    """Start the language server on standard input and output. Editors run this: see docs/editors.md."""
    if not find_spec("pygls"):
        hint = "in the llm-canary checkout, run: pip install '.[lsp]'"
        raise InputError("the language server is not installed", hint=hint)
    from canary.lsp.server import serve

    if not serve(lang, logs):
        raise SystemExit(1)  # The protocol's code for an exit with no shutdown before it.
