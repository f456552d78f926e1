"""`llm-canary init`"""

import os
import shlex
from pathlib import Path
from typing import Literal

import click

from canary.cli.options import language_option
from canary.diagnostics import InputError, Place
from canary.documents.schema import schema_text
from canary.support.files import write_atomically
from canary.wording import Language, reader_language
from canary.wording.labels import label

DEFAULT_NAME = "canary.yaml"
SCHEMA_COPY = "llm-canary.schema.json"
DEFAULT_POLICY_NAME = "policy.yaml"
POLICY_SCHEMA_COPY = "llm-canary.policy.schema.json"

STARTERS = Path(__file__).with_name("starters")


def starter(kind: Literal["suite", "policy", "rules"], language: Language) -> str:
    """A policy in YAML ends in the rules of one in text."""
    text = (STARTERS / f"{kind}.{language}.{'txt' if kind == 'rules' else 'yaml'}").read_text(encoding="utf-8")
    rules = starter("rules", language).splitlines(keepends=True) if kind == "policy" else []
    return text + "".join(f"  {line}" if line[0] == "#" else f"  - {line}" for line in rules)


@click.command("init", short_help="Write a starter suite or policy.")
@click.argument("path", default="", type=click.Path(readable=False))
@click.option("--policy", is_flag=True, help=f"Write a policy ({DEFAULT_POLICY_NAME}). A PATH in .policy implies it.")
@language_option
def command(path: str, policy: bool) -> None:
    """Write a starter suite that passes offline to PATH (canary.yaml), and its schema for editors beside it.

    No file is ever overwritten.
    """
    names_folder = os.path.isdir(path or ".") or path.endswith(("/", os.sep))
    file = Path(path, DEFAULT_POLICY_NAME if policy else DEFAULT_NAME) if names_folder else Path(path)
    if os.path.lexists(file):
        hint = label("name another: {command}", command=f"llm-canary init {'--policy ' * policy}other{file.suffix}")
        raise InputError(label("this file already exists"), Place(str(file)), hint)
    is_text = file.suffix.lower() == ".policy" or (policy and file.suffix.lower() == ".txt")
    write_atomically(file, starter("rules" if is_text else "policy" if policy else "suite", reader_language()))
    click.echo(label("Wrote {file}", file=file))
    schema = file.with_name(POLICY_SCHEMA_COPY if policy else SCHEMA_COPY)
    if not is_text and not os.path.lexists(schema):
        write_atomically(schema, schema_text("policy" if policy else "suite"))
        click.echo(label("Wrote {file}, for completion in editors", file=schema))
    trial = f"llm-canary {'explain' if policy or is_text else 'run'} {shlex.quote(file.as_posix())}"
    click.echo(label("Try it: {command}", command=trial))
