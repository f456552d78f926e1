"""Runs the command without a shell, keeps its Markdown report, and ends with its exit code."""

import glob
import os
import re
import secrets
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from job import annotate, scratch, set_output

from canary.support.commands import local_spelling, split_command

_SHELL_OPERATOR = re.compile(r"\d?>.*|<.*|\|\|?|&&?|;")


def arguments_of(command: str) -> list[str]:
    command = command.replace("\\\n", " ")
    try:
        words = split_command(command)
    except ValueError:
        raise ValueError("the input `command` has a quote that is never closed") from None
    unquoted = set(command.split())
    arguments = []
    for word in words[1:] if words[:1] == ["llm-canary"] else words:
        if word in unquoted and _SHELL_OPERATOR.fullmatch(word):
            raise ValueError(f"no shell runs the input `command`, so {word!a} cannot work; `stdout` saves the output")
        matches = sorted(glob.glob(word, recursive=True)) if word in unquoted and "*" in word else []
        # A file that is named like a flag must not become one.
        arguments += [f"./{match}" if match.startswith("-") else match for match in matches] or [local_spelling(word)]
    if not arguments:
        raise ValueError("the input `command` is empty; write, for example, `run canary.yaml --strict`")
    return arguments


def run(report: Path) -> int:
    folder, command, saved = (os.environ.pop(f"ACTION_{name}") for name in ("FOLDER", "COMMAND", "STDOUT"))
    os.chdir(folder or ".")
    # -P keeps a folder named canary in the user's project from hiding ours.
    arguments = [sys.executable, "-P", "-m", "canary", *arguments_of(command)]
    # Every command that has a report writes it to the job summary, so none needs a flag added.
    environment = {**os.environ, "GITHUB_STEP_SUMMARY": str(report)}
    with ExitStack() as stack:
        if saved:
            Path(saved).parent.mkdir(parents=True, exist_ok=True)
        stdout = stack.enter_context(open(saved, "wb")) if saved else None
        child = subprocess.Popen(arguments, env=environment, stdin=subprocess.DEVNULL, stdout=stdout)
        # When a job is cancelled, the runner signals only this process.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: child.terminate())
        code = child.wait()
    return code if code >= 0 else 128 - code


def main() -> int:
    report = scratch() / f"report-{secrets.token_hex(8)}.md"
    try:
        code = run(report)
    except (OSError, ValueError) as error:
        annotate("error", f"The command was not started: {error}")
        return 2
    set_output("exit-code", code)
    if report.exists():
        set_output("report", report)
        with suppress(OSError), open(os.environ["GITHUB_STEP_SUMMARY"], "ab") as summary:
            summary.write(report.read_bytes())
    return code


if __name__ == "__main__":
    sys.exit(main())
