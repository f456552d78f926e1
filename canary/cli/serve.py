"""`llm-canary serve`"""

import re
import socket
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import click

from canary.cli.console import echo
from canary.cli.db import database_option
from canary.cli.options import NonNegativeNumber
from canary.diagnostics import InputError
from canary.server.settings import DEFAULT_TIME_LIMIT, Settings, is_loopback
from canary.server.tokens import checked_token, kept_token, token_file

MAX_TIME_LIMIT = 24 * 3600

_HOST = re.compile(r"(?:[\w.-]+|\[[0-9a-f:.]+\])(?::[1-9]\d{0,4})?", re.IGNORECASE)


def _hosts(_: click.Context, __: click.Parameter, hosts: tuple[str, ...]) -> frozenset[str]:
    if not all(map(_HOST.fullmatch, hosts)):
        raise click.BadParameter("write one host, like bot.example.com or [::1]:9000, with no http://, path or *.")
    return frozenset(hosts)


def _variables(_: click.Context, __: click.Parameter, names: tuple[str, ...]) -> frozenset[str]:
    from canary.providers.credentials import MODEL_KEY_VARIABLES

    if not all(name.isascii() and name.isidentifier() for name in names):
        raise click.BadParameter("write the name of one variable, with no $ and no value.")
    if own := MODEL_KEY_VARIABLES.intersection(names):
        raise click.BadParameter(f"{min(own)} goes only to its own endpoint, and needs no flag for that.")
    if "CANARY_TOKEN" in names:
        raise click.BadParameter("no suite may read the server's token.")
    return frozenset(names)


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any address but loopback needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8080, metavar="N", help="Default: 8080. 0 picks one.")
@database_option
@click.option("--token", envvar="CANARY_TOKEN", show_envvar=True, help="What every request must carry.")
@click.option(
    "--allow-command",
    is_flag=True,
    envvar="CANARY_ALLOW_COMMAND",
    show_envvar=True,
    help="Let posted suites run commands and Python on this machine.",
)
@click.option(
    "--allow-host",
    multiple=True,
    metavar="HOST[:PORT]",
    callback=_hosts,
    help="Let posted suites call it. May be repeated.",
)
@click.option(
    "--allow-env",
    multiple=True,
    metavar="NAME",
    callback=_variables,
    help="Let posted suites read it. May be repeated.",
)
@click.option(
    "--time-limit",
    type=NonNegativeNumber(),
    default=DEFAULT_TIME_LIMIT,
    metavar="SECONDS",
    help=f"For one posted suite or trace. Default: {DEFAULT_TIME_LIMIT:g}.",
)
def command(
    host: str,
    port: int,
    database: Path,
    token: str | None,
    allow_command: bool,
    allow_host: frozenset[str],
    allow_env: frozenset[str],
    time_limit: float,
) -> None:
    """Share history, baselines and a dashboard with your team."""
    if not all(map(find_spec, ("fastapi", "uvicorn", "python_multipart"))):
        raise InputError("the server is not installed", hint="in the llm-canary checkout, run: pip install '.[server]'")
    if not 0 < time_limit <= MAX_TIME_LIMIT:
        raise click.BadParameter(f"it must be above 0, and at most {MAX_TIME_LIMIT}.", param_hint="--time-limit")
    from canary.server.app import create_app
    from canary.server.listening import serve

    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        makes_token = token is None and not is_loopback(address)
        settings = Settings(
            database=database,
            token=kept_token(database) if makes_token else token if token is None else checked_token(token),
            allow_command=allow_command,
            allow_hosts=allow_host,
            allow_env=allow_env,
            time_limit=time_limit,
        )
        app = create_app(settings)
        _keep_out_of_git(database)
        echo(f"Serving {database} at http://{f'[{address}]' if ':' in address else address}:{port}")
        if makes_token:
            echo(f"Token: {settings.token}\nIt is kept in {token_file(database)}. Clients read it from CANARY_TOKEN.")
        serve(app, listener)


def _keep_out_of_git(database: Path) -> None:
    """People commit `.canary/` for its baseline, so make git ignore the database and the token."""
    if database.parent.name == ".canary":
        with suppress(OSError), database.with_name(".gitignore").open("x", encoding="utf-8") as file:
            file.write(f"/{database.name}*\n")


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError, ValueError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise InputError(f"cannot listen on {host}:{port}: {cause}", hint="choose another --host or --port") from None
    # Connections inherit this. Without it, each answer on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
