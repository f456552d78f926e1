"""Loading a policy, checking steps and running a suite from Python."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from msgspec.structs import replace

from canary.api.outcome import Outcome
from canary.diagnostics import Diagnostic, InputError
from canary.documents import policy_loader
from canary.documents.policy import Policy

FilePath: TypeAlias = str | os.PathLike[str]


def load_policy(path: FilePath | None = None, *, text: str | None = None, judge: FilePath | None = None) -> Policy:
    """From a YAML or `*.policy` file, or from `text` with a sentence a line. `judge` is a file, as for `--judge`."""
    if path is not None and text is None:
        policy = policy_loader.load_policy(Path(path))
    elif path is None and text is not None:
        policy = policy_loader.parse_policy(text, "<text>.policy")
    else:
        raise TypeError("load_policy takes either a path or text=")
    if judge is None:
        return policy
    from canary.documents.policy_judge import load_judge

    return replace(policy, judge=load_judge(Path(judge)))


def as_policy(policy: Policy | FilePath) -> Policy:
    return policy if isinstance(policy, Policy) else load_policy(policy)


def as_value(steps: Any) -> Any:
    """An SDK's response object is iterable too, but must be kept as one value."""
    whole = isinstance(steps, Mapping) or hasattr(steps, "model_dump") or not isinstance(steps, Iterable)
    return steps if whole else list(steps)


def check_steps(
    steps: Iterable[Any] | FilePath,
    policy: Policy | FilePath,
    *,
    strict: bool = False,
    whole_conversations: bool = False,
) -> Outcome:
    """`steps` are native steps, messages in any format that `trace` reads, or the path of a log or folder of logs."""
    from canary.auditing.logs import Log, LogReading
    from canary.auditing.report import build_report
    from canary.auditing.tally import Auditor, open_judge
    from canary.authoring.unbreakable_rules import unbreakable_rule_warnings
    from canary.traces.log import Options
    from canary.traces.log_files import find_logs
    from canary.traces.reading import read_value

    policy = as_policy(policy)
    judge = open_judge(policy)
    if isinstance(steps, str | os.PathLike):
        unread: list[Diagnostic] = []
        logs = find_logs([os.fspath(steps)], unread.append)
        tally = LogReading(policy, Options(whole_conversations=whole_conversations), judge=judge).tally(
            [Log(log, at) for at, log in enumerate(logs)]
        )
        if tally.is_interrupted:
            raise KeyboardInterrupt
        tally.diagnostics += unread
    else:
        auditor = Auditor(policy, judge)
        tally = auditor.tally
        value = as_value(steps)
        segments = read_value(value, "steps", warn=tally.diagnostics.append, whole_conversations=whole_conversations)
        auditor.check(segments, "steps")
    tally.diagnostics += unbreakable_rule_warnings(policy.ruleset.rules)
    return Outcome(build_report(tally, policy), strict)


def run_suite(
    path: FilePath,
    *,
    keywords: str | Iterable[str] = (),
    tags: str | Iterable[str] = (),
    max_workers: int | None = None,
    strict: bool = False,
) -> Outcome:
    """The arguments are those of `run`: `-k`, `--tag`, `--max-workers` and `--strict`. It writes no file."""
    from canary.authoring.unbreakable_rules import with_unbreakable_warnings
    from canary.documents.suite_loader import load_suite
    from canary.running.options import RunOptions
    from canary.running.runner import run_suites

    if max_workers is not None and max_workers < 1:
        raise InputError(f"max_workers must be 1 or more, not {max_workers}")
    options = RunOptions(keywords=_listed(keywords), tags=_listed(tags), max_workers=max_workers)
    result = run_suites([with_unbreakable_warnings(load_suite(Path(path)))], options)
    if result.stopped == "interrupted":
        raise KeyboardInterrupt
    return Outcome(result, strict)


def _listed(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)
