"""`llm-canary convert`, and the options of every command that reads logs."""

import functools
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click
import msgspec

from canary.cli.console import echo, show_diagnostics
from canary.diagnostics import Diagnostic, counted
from canary.reports.text import visible
from canary.support.redaction import Redactor
from canary.traces.detection import FORMAT_NAMES
from canary.traces.log import Account, Options
from canary.traces.log_files import find_logs
from canary.traces.native import native_fields
from canary.traces.reading import log_name, read_log
from canary.traces.step import Segment


def log_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the flags for reading logs, and passes them to the command as `options`."""

    @click.option(
        "--format",
        "log_format",
        type=click.Choice(FORMAT_NAMES, case_sensitive=False),
        help="The format of the logs. By default it is detected from their content.",
    )
    @click.option(
        "--at",
        "place",
        metavar="PATH",
        help="Where the messages stand in each record, such as 'runs[*].log', if they are not found without it.",
    )
    @click.option(
        "--whole-conversations", is_flag=True, help="Take the spans of one conversation or session id as one trace."
    )
    @functools.wraps(command)
    def with_options(log_format: str | None, place: str | None, whole_conversations: bool, **others: Any) -> Any:
        return command(options=Options(log_format, place, whole_conversations), **others)

    return with_options


def show_warning(doubt: Diagnostic) -> None:
    show_diagnostics([doubt])


@click.command("convert")
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path(readable=False, allow_dash=True))
@log_options
@click.option(
    "--summary", is_flag=True, help="In place of the steps, say which reader read what, and what it passed over."
)
@click.option("--as-suite", is_flag=True, help="Print a suite that replays each conversation, with its tools mocked.")
@click.option(
    "--policy",
    type=click.Path(readable=False, path_type=Path),
    help="With --as-suite: the policy that the cases keep to.",
)
def command(files: tuple[str, ...], options: Options, summary: bool, as_suite: bool, policy: Path | None) -> None:
    """Print the steps of logs as native JSON Lines, or as a suite.

    These are the steps that a policy is checked against. FILE is a log, a folder of logs, or - for standard input.
    """
    if policy and not as_suite:
        raise click.UsageError("--policy needs --as-suite. To hold a log to a policy, use `llm-canary trace`.")
    if summary and as_suite:
        raise click.UsageError("--summary and --as-suite cannot be used together.")
    sources = find_logs(files, show_warning)
    if as_suite:
        from canary.importing.incidents import incident_suite

        # A suite is UTF-8, whatever the console's encoding.
        click.echo(incident_suite(sources, options, policy, show_warning).encode(), nl=False)
        return
    encoder = msgspec.json.Encoder()
    for source in sources:
        name, account = log_name(source).encode(errors="replace").decode(), Account()
        segments = read_log(source, options, warn=show_warning, account=account)
        if summary:
            echo("\n".join(visible(Redactor().text(line)) for line in (name, *_summary(segments, account))))
            continue
        prefix = f"{name}:" if len(sources) > 1 else ""
        for segment in segments:
            trace = {"trace_id": prefix + segment.trace_id}
            sys.stdout.buffer.write(encoder.encode_lines([native_fields(step) | trace for step in segment.steps]))
    sys.stdout.buffer.flush()


def _summary(segments: Iterable[Segment], account: Account) -> list[str]:
    traces: set[str] = set()
    steps: Counter[str] = Counter()
    tools: Counter[str] = Counter()
    failed = unanswered = tokens = 0
    for segment in segments:
        traces.add(segment.trace_id)
        for step in segment.steps:
            tokens += (step.input_tokens or 0) + (step.output_tokens or 0)
            if step.tool is None:
                steps[f"{step.role} message" if step.role in ("user", "assistant") else "other step"] += 1
            else:
                tools[step.tool] += 1
                failed += step.failed
                unanswered += step.result is None and not step.failed
    calls = f"{counted(tools.total(), 'call')} ({failed:,} failed, {unanswered:,} without a result)"
    read = [counted(len(traces), "trace"), *(counted(count, kind) for kind, count in steps.items()), calls]
    rows = {
        "reader": ", ".join(account.readers),
        "with": ", ".join(map(str, account.side_files)),
        "read": ", ".join([*read, counted(tokens, "token")]),
        "tools": _listed(tools),
        "passed over": _listed(account.passed_over) or "nothing",
    }
    return [f"  {label + ':':<13}{text}" for label, text in rows.items() if text]


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.most_common())
