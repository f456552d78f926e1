"""`--server`: uploading results, and choosing between a baseline file and a shared baseline."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from canary.cli.console import echo, show_diagnostics
from canary.cli.options import F
from canary.diagnostics import CanaryError, warning
from canary.reports.text import visible

if TYPE_CHECKING:
    from canary.auditing.whole_steps import Audit
    from canary.drift.sources import BaselineSource
    from canary.results.stored import AnyResult
    from canary.server.client import Client


_CLIENT = "canary.client"


def _remember(context: click.Context, _: click.Parameter, url: str | None) -> None:
    if url and not context.resilient_parsing:
        from canary.server.client import Client, checked_url

        context.meta[_CLIENT] = Client(checked_url(url), os.environ.get("CANARY_TOKEN", "").strip() or None)


def server_option(command: F) -> F:
    """Adds --server, which is not passed to the command: `current_client` returns the server, if there is one."""
    return click.option(
        "--server",
        metavar="URL",
        envvar="CANARY_SERVER",
        show_envvar=True,
        expose_value=False,
        callback=_remember,
        help="The team server that keeps results and baselines. Its token is read from CANARY_TOKEN.",
    )(command)


def baseline_option(command: F) -> F:
    """Passes `baseline`, for `baseline_source`."""
    return click.option(
        "--baseline",
        type=click.Path(readable=False),
        metavar="FILE",
        help="Default: .canary/baseline.json. With --server, a name on the server; default: the suite's name.",
    )(command)


def current_client() -> "Client | None":
    context = click.get_current_context(silent=True)
    return context.meta.get(_CLIENT) if context else None


def upload(result: "AnyResult", audit: "Audit | None" = None) -> None:
    """Does nothing without a server. A failed upload is only a warning, even under --strict."""
    if not (client := current_client()):
        return
    missing = "the result was"
    try:
        run_id = client.upload(result)
        echo(f"Uploaded to {client.url}/runs/{run_id}", err=True)
        missing = "the whole steps of the traces were"
        if audit:
            client.upload_audit(run_id, audit)
    except CanaryError as error:
        show_diagnostics(warning(f"{missing} not uploaded: {x.message}", hint=x.hint) for x in error.diagnostics)


def baseline_source(chosen: str | None, suite_name: str) -> "BaselineSource":
    """A path or a `.json` name means a file even with a server, so that setting CANARY_SERVER breaks no script."""
    from canary.drift.sources import DEFAULT_BASELINE, BaselineFile

    client = current_client()
    if not client or (chosen and re.search(r"[/\\]|\.json$", chosen, re.IGNORECASE)):
        if client:
            why = "a name there has no slash and does not end in .json"
            echo(visible(f"note: {chosen} is a local file, not a baseline on {client.url}: {why}"), err=True)
        return BaselineFile(Path(chosen or DEFAULT_BASELINE), always_named=bool(client))

    from canary.server.client import SharedBaseline

    name = re.sub(r"[/\\\x00-\x1f]|^\.+$", "-", chosen or suite_name)[:200]
    return SharedBaseline(client, name, ("--server", client.url, *(("--baseline", chosen) if chosen else ())))
