"""`llm-canary db`"""

import re
from pathlib import Path
from typing import Any

import click

from canary.cli.console import echo
from canary.cli.options import PATH
from canary.diagnostics import counted

MAX_DAYS = 36_500


class Days(click.ParamType[int]):
    name = "days"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        match = re.fullmatch(r"\s*(\d{1,9})\s*(?:d|days?)?\s*", str(value), re.IGNORECASE)
        if not match or int(match[1]) > MAX_DAYS:
            self.fail(f"{value!r} is not a number of days from 0 to {MAX_DAYS:,}, such as 30 or 30d.", param, ctx)
        return int(match[1])


database_option = click.option(
    "--db",
    "database",
    type=click.Path(path_type=Path, dir_okay=False),
    default=Path(".canary/canary.db"),
    help="The server's SQLite file. Default: .canary/canary.db.",
)


@click.group("db")
def command() -> None:
    """Back up or prune the server's database, even while it runs."""


@command.command()
@click.argument("target", metavar="FILE", type=PATH)
@database_option
def backup(target: Path, database: Path) -> None:
    """Copy the database to a new file, which `serve --db` can use as it is."""
    from canary.server.store.maintenance import back_up

    back_up(database, target)
    echo(f"Backed up {database} to {target}.")


@command.command()
@click.option("--older-than", type=Days(), metavar="DAYS", help="Delete only runs this old.")
@click.option("--keep", type=click.IntRange(0), metavar="N", help="Never delete the latest N runs.")
@click.option("--dry-run", is_flag=True, help="Only count them.")
@database_option
def prune(older_than: int | None, keep: int | None, dry_run: bool, database: Path) -> None:
    """Delete old runs with their traces. Baselines and their versions stay."""
    from canary.server.store.maintenance import prune_runs

    if older_than is None and keep is None:
        raise click.UsageError("Say which runs to delete, with --older-than DAYS, --keep N or both.")
    number = prune_runs(database, older_than_days=older_than, keep=keep, dry_run=dry_run)
    echo(f"{'Would delete' if dry_run else 'Deleted'} {counted(number, 'run')}.")
