"""`llm-canary models`"""

from pathlib import Path

import click

from canary.cli.console import echo
from canary.cli.options import PATH
from canary.diagnostics import Diagnostic, UnavailableError
from canary.drift.kinds import DEFAULT_ENGINE, ENGINES


@click.group("models")
def command() -> None:
    """Fetch the models that similarity and drift checks use."""


@command.command("pull")
@click.argument("files", metavar="[SUITE]...", nargs=-1, type=PATH)
@click.option(
    "--engine",
    type=click.Choice(ENGINES),
    help=f"The drift engine to fetch for. Default: the suite's, else {DEFAULT_ENGINE}.",
)
@click.option(
    "--to",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="FOLDER",
    help="Also copy them into this folder, for LLM_CANARY_MODELS on a closed network.",
)
def pull(files: tuple[Path, ...], engine: str | None, to: Path | None) -> None:
    """Download the models that the suites need, so that later runs need no network.

    With no suite, the default models for every language are fetched.
    """
    from canary.documents.suite_loader import load_suite
    from canary.drift.needed_models import default_needs, needs_of
    from canary.models.catalogue import KNOWN
    from canary.models.export import export_model

    needs = [need for file in files for need in needs_of(load_suite(file), engine)] if files else default_needs(engine)
    distinct = list({(need.entailment, need.name): need for need in needs}.values())
    if not distinct:
        echo("No model is needed.")
    problems: list[Diagnostic] = []
    for number, need in enumerate(distinct, 1):
        try:
            name, folder = need.fetch()
        except UnavailableError as error:
            problems += error.diagnostics
            echo(f"[{number}/{len(distinct)}] {need.name} could not be fetched")
        else:
            folder = export_model(name, folder, to) if to else folder
            licence = f" ({KNOWN[name].licence})" if name in KNOWN else ""
            echo(f"[{number}/{len(distinct)}] {name}{licence} is ready in {folder}")
    if problems:
        raise UnavailableError(problems)
