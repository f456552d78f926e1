"""The `llm-canary` command. Each subcommand is imported only when it is asked for."""

import atexit
import gc
import importlib
import keyword
import os
from typing import Any

import click

from canary.cli.earlier_reports import noting_stale_reports
from canary.cli.streams import discard_output, prepare_streams, reporting_lost_output
from canary.cli.usage_hints import hinting_at_redirection, refuse_wide_spaces
from canary.diagnostics import CanaryError, nearest
from canary.version import __version__
from canary.wording import LANGUAGE_VARIABLE, LANGUAGES, language_named

COMMANDS = (
    "init",
    "run",
    "record",
    "check",
    "trace",
    "hook",
    "validate",
    "explain",
    "learn",
    "convert",
    "import",
    "merge",
    "compare",
    "schema",
    "models",
    "serve",
    "db",
    "lsp",
)


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            module = f"canary.cli.{cmd_name}{'_' * keyword.iskeyword(cmd_name)}"
            command: click.Command = importlib.import_module(module).command
            return command
        if not ctx.resilient_parsing and (close := nearest(cmd_name, COMMANDS, 0.6)):
            ctx.fail(f"No such command {cmd_name!r}. Did you mean {close!r}?")
        return None

    def invoke(self, ctx: click.Context) -> Any:
        # Use the raw arguments, since a usage error leaves none parsed.
        with noting_stale_reports(ctx.args), hinting_at_redirection(ctx.args):
            return self._invoke(ctx)

    def _invoke(self, ctx: click.Context) -> Any:
        try:
            refuse_wide_spaces(ctx.args)
            return super().invoke(ctx)
        except click.UsageError as error:
            error.show()
            ctx.exit(error.exit_code)
        except CanaryError as error:
            from canary.cli.console import show_error

            show_error(error)
            ctx.exit(error.exit_code)
        except MemoryError:
            click.echo("error: the input needs more memory than this job has\n  hint: split it up", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)
        except BrokenPipeError:
            discard_output(1)  # The reader left, as `head` does.
            ctx.exit(141)


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="llm-canary", message="%(prog)s %(version)s")
def cli() -> None:
    """The CI gate for LLM apps and agents.

    Exit codes: 0 passed, 1 the behaviour failed, 2 bad usage or file, 3 something could not be evaluated.
    """
    if (named := os.environ.get(LANGUAGE_VARIABLE)) and not language_named(named):
        raise click.UsageError(f"{LANGUAGE_VARIABLE} is {named!r}; set it to {' or '.join(LANGUAGES)}.")


def main() -> None:
    # We create many objects and few cycles, so collect garbage rarely, and not at all at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    prepare_streams()
    with reporting_lost_output():
        cli(prog_name="llm-canary")
