"""A logged conversation as a regression test: what the user said, and what the tools answered."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from canary.diagnostics import Diagnostic, InputError, Place, warning
from canary.documents.placeholders import names_in, root_of
from canary.documents.policy import ToolDefinition
from canary.documents.policy_loader import load_policy
from canary.importing.suite_text import RelativePath, UniqueNames, non_empty, suite_text
from canary.language.values import PLACEHOLDER
from canary.support.redaction import MASK, Redactor, excerpt
from canary.traces.log import Options
from canary.traces.reading import log_name, read_log
from canary.traces.step import Step

MAX_CONVERSATIONS = 1000

Warn = Callable[[Diagnostic], None]

_HEADING = """\
Made from a log. Credentials are masked; read it for personal data before you commit it.
Name the bot that it tests, or `include` this file in a suite that does. For example:

providers:
  - {name: python, options: {function: "bot.py:answer"}}   # def answer(prompt, messages, mocks)
"""
_JSON_TYPES = {str: "string", bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}
_MAX_KEY_LENGTH = 80


def incident_suite(sources: Sequence[Path | None], options: Options, policy_file: Path | None, warn: Warn) -> str:
    """Returns the suite's text, with paths relative to the working directory."""
    policy = load_policy(policy_file) if policy_file else None
    redactor = Redactor(patterns=policy.redact if policy else ())
    declared = (policy and policy.tools) or {}
    cases, names = [], UniqueNames()
    for log, trace_id, steps in _conversations(sources, options, warn):
        label = redactor.text(Path(log).stem.strip("<>") + (f"-{trace_id}" if trace_id else ""))
        if not (turns := _turns(steps)):
            message = f"the conversation {excerpt(label)} has no message from a user, so it cannot be replayed"
            warn(warning(message, Place(log), "log what the user says; `convert --summary` shows what was read"))
            continue
        said, tools = redactor.apply(turns), list(_tools(steps, declared, redactor, Place(log), warn))
        last = next((step.content for step in reversed(steps) if step.role == "assistant" and step.content), "")
        case = non_empty(
            name=names.new(label),
            description=last and f"The logged conversation ended: {excerpt(redactor.text(last), 300)}",
            vars=_kept_braces([said, tools]),
            turns=[{"user": text} for text in said],
            tools=tools,
            policy=policy_file and RelativePath(policy_file),
            todo=not policy and "write what must hold, as `assertions` or a `policy`",
        )
        cases.append(case)
    if not cases:
        raise InputError("no conversation in these logs can be made a case", hint="a case needs a user's message")
    return suite_text({"cases": cases}, Path(), _HEADING)


def _conversations(sources: Sequence[Path | None], options: Options, warn: Warn) -> list[tuple[str, str, list[Step]]]:
    """For each conversation: the log's name, the trace's id if the log has several, and the steps."""
    found: list[tuple[str, str, list[Step]]] = []
    for source in sources:
        traces: dict[str, list[Step]] = {}
        for segment in read_log(source, options, warn=warn):
            traces.setdefault(segment.trace_id, []).extend(segment.steps)
            if len(found) + len(traces) > MAX_CONVERSATIONS:
                message = f"these logs pass the limit of {MAX_CONVERSATIONS:,} conversations for one suite"
                hint = "keep those that went wrong: llm-canary convert LOG | grep ID | llm-canary convert - --as-suite"
                raise InputError(message, Place(log_name(source)), hint)
        found += ((log_name(source), name if len(traces) > 1 else "", steps) for name, steps in traces.items())
    return found


def _turns(steps: Sequence[Step]) -> list[str]:
    """Consecutive user messages got a single reply, so they become one turn."""
    turns: list[str] = []
    answered = True
    for step in steps:
        if step.role == "user" and (step.content or "").strip():
            turns.append(step.content if answered else f"{turns.pop()}\n\n{step.content}")
            answered = False
        elif step.tool is not None or step.role == "assistant":
            answered = True
    return turns


def _tools(
    steps: Sequence[Step], declared: Mapping[str, ToolDefinition], redactor: Redactor, place: Place, warn: Warn
) -> Iterator[dict[str, Any]]:
    """Includes the tools that the policy declares, since a fixed bot may call one that the logged bot did not."""
    calls: dict[str, list[Step]] = {name: [] for name in declared}
    for step in steps:
        if step.tool is not None:
            calls.setdefault(step.tool, []).append(step)
    for name, own in calls.items():
        definition = declared.get(name, ToolDefinition(name))
        arguments = [redactor.apply(step.args) if isinstance(step.args, dict) else {} for step in own]
        answers = [redactor.apply(_answer(step)) for step in own]
        results = _results(arguments, answers, _is_id_or_amount)
        if results is None and (results := _results(arguments, answers, lambda _: True)) is None:
            message = f"{excerpt(name)} answered the same arguments in different ways, and its mock keeps the first"
            warn(warning(message, place, "if a later answer matters, move the turns before it to `history`"))
            results = _results(arguments, answers, lambda _: True, keep_first=True)
        parameters = definition.parameters or _parameters(arguments)
        yield non_empty(name=name, description=definition.description, parameters=parameters, results=results)


def _answer(call: Step) -> dict[str, Any]:
    if call.error and not isinstance(call.error, str | bool):
        return {"error": json.dumps(call.error, ensure_ascii=False)}
    answer = {} if call.result is None else {"result": call.result}
    return answer | ({"error": call.error} if call.error else {})


def _is_id_or_amount(value: Any) -> bool:
    """Whether a value is an id or an amount, as opposed to free text, which a model words differently each time."""
    return not isinstance(value, str) or (len(value) <= _MAX_KEY_LENGTH and value.isascii() and " " not in value)


def _results(
    arguments: list[dict[str, Any]],
    answers: list[dict[str, Any]],
    counts: Callable[[Any], bool],
    keep_first: bool = False,
) -> list[dict[str, Any]] | None:
    """A mock's answers, keyed by the arguments for which `counts` is true. None if those are ambiguous."""
    results: dict[str, dict[str, Any]] = {}
    for args, answer in zip(arguments, answers, strict=True):
        when = {key: value for key, value in args.items() if counts(value) and MASK not in str(value)}
        result = non_empty(when=when) | answer
        if results.setdefault(json.dumps(when, sort_keys=True), result) != result and not keep_first:
            return None
    # The first answer that matches is used, so put the most specific first.
    return sorted(results.values(), key=lambda result: -len(result.get("when", ()))) if any(answers) else []


def _parameters(arguments: list[dict[str, Any]]) -> dict[str, Any] | None:
    properties = {key: _schema(value) for args in arguments for key, value in args.items() if value is not None}
    return {"type": "object", "properties": properties} if properties else None


def _schema(value: Any) -> dict[str, Any]:
    kind = _JSON_TYPES.get(type(value), "string")
    return {"type": kind, "items": _schema(value[0]) if value else {}} if kind == "array" else {"type": kind}


def _kept_braces(parts: Any) -> dict[str, str]:
    """Variables that keep each `{word}` of a log literal, by having that same text as their value."""
    names = names_in(json.dumps(parts, ensure_ascii=False))
    plain = {name for name in names if PLACEHOLDER.fullmatch(f"{{{name}}}")}
    return {name: f"{{{name}}}" for name in names if name in plain or root_of(name) in plain}
