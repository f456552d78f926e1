"""`llm-canary hook`"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click

from canary.hooks.agents import AGENTS, CODEX, Agent

DEFAULT_POLICY = "agent.policy"
BLOCKING_EXIT_CODE = 2

_FILE = click.Path(readable=False, path_type=Path)
_agent_argument = click.argument("agent", type=click.Choice(list(AGENTS)), callback=lambda _, __, name: AGENTS[name])
_report_only_option = click.option("--report-only", is_flag=True, help="Say what would be refused, and stop nothing.")


@click.group("hook", short_help="Hold a running coding agent to a policy.")
def command() -> None:
    """Hold a running coding agent to a policy. Start with: llm-canary hook install claude-code"""


def _answering(agent: Agent) -> click.Command:
    @click.command(agent.name, help=f"Answer one event of {agent.title}, which writes it to standard input.")
    @click.option("--policy", "-p", "policies", type=_FILE, metavar="FILE", required=True, multiple=True)
    @_report_only_option
    def answer_event(policies: tuple[Path, ...], report_only: bool) -> None:
        if len(policies) > 1:
            raise click.UsageError("Give --policy once; a YAML policy can `include` the others.")
        if sys.stdin is None or sys.stdin.isatty():
            raise click.UsageError(f"{agent.title} runs this command. Set it up: llm-canary hook install {agent.name}")
        try:
            from canary.hooks.answering import answer
            from canary.hooks.events import MAX_EVENT_BYTES

            data = sys.stdin.buffer.read(MAX_EVENT_BYTES + 1)
            output, error = answer(agent, data, policies[0], report_only=report_only)
        except BaseException as fault:
            output, error = {}, f"llm-canary refused this call: it failed with {fault!r}. Install llm-canary again."
        if output:
            click.echo(json.dumps(output))
        if error:
            click.echo(error, err=True)
            sys.exit(0 if report_only else BLOCKING_EXIT_CODE)

    return answer_event


for _agent in AGENTS.values():
    command.add_command(_answering(_agent))


@command.command()
@_agent_argument
@click.option("--policy", "-p", type=_FILE, metavar="FILE", help=f"Default: {DEFAULT_POLICY}, a starter if it is new.")
@_report_only_option
@click.option(
    "--command", "program", metavar="TEXT", help="How the agent starts llm-canary, such as `uv run llm-canary`."
)
def install(agent: Agent, policy: Path | None, report_only: bool, program: str | None) -> None:
    """Add the hook to the agent's settings in this folder."""
    from canary.cli.console import show_diagnostics
    from canary.documents.policy_loader import load_policy
    from canary.hooks import settings
    from canary.support.files import read_text, write_atomically

    needs_starter = policy is None and not os.path.lexists(DEFAULT_POLICY)
    policy = policy or Path(DEFAULT_POLICY)
    if not needs_starter:
        show_diagnostics(load_policy(policy).warnings)
    if policy.absolute().is_relative_to(Path.cwd()):
        policy = policy.absolute().relative_to(Path.cwd())
    started_by = program or _program()
    arguments = _joined(["hook", agent.name, "--policy", policy.as_posix(), *["--report-only"] * report_only])
    settings.install(agent, f"{started_by} {arguments}", report_only=report_only)
    if needs_starter:
        write_atomically(policy, read_text(Path(settings.__file__).with_name("starter.policy")))
        click.echo(f"Wrote {policy}. Put your own test command into it.")
    click.echo(f"Added the hook to {agent.settings_file}. It starts with the next session of {agent.title}.")
    if agent is CODEX:
        click.echo("Codex skips a new hook until you trust it: start Codex here, and type /hooks.")
    if not program and started_by != "llm-canary":
        click.echo(f"It runs {started_by}. For settings that a team shares, add: --command llm-canary")


@command.command()
@_agent_argument
def uninstall(agent: Agent) -> None:
    """Take the hook out of the agent's settings in this folder. The policy stays."""
    from canary.hooks import settings

    was_there = settings.uninstall(agent)
    click.echo(f"Took the hook out of {agent.settings_file}." if was_there else f"{agent.settings_file} has no hook.")


def _program() -> str:
    """The command that starts llm-canary: the bare name only if that works outside this virtual environment."""
    own = shutil.which("llm-canary", path=os.path.dirname(sys.executable))
    found = shutil.which("llm-canary")
    is_linked = own and found and os.path.samefile(own, found) and os.path.dirname(own) != os.path.dirname(found)
    return "llm-canary" if is_linked else _joined([Path(own).as_posix()] if own else [sys.executable, "-m", "canary"])


def _joined(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
