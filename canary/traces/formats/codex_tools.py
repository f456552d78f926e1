"""Codex's calls. It tells of one in up to three records, and of one that a script made only in an event."""

import re
import shlex
from collections import Counter
from contextlib import suppress
from typing import Any

from canary.traces.events import GOES_ON, STARTS, Message, Result, call, in_batch, with_result
from canary.traces.failure import conclude
from canary.traces.lenient_json import parsed, value_at
from canary.traces.nodes import Node, first_of, identifier, object_in, type_of
from canary.traces.step import Step

_KINDS = {
    "command": ("CommandExecution", "command_execution", "exec_command_begin", "exec_command_end"),
    "patch": ("FileChange", "file_change", "patch_apply_begin", "patch_apply_end"),
    "mcp": ("McpToolCall", "mcp_tool_call", "mcp_tool_call_begin", "mcp_tool_call_end"),
    "named": ("DynamicToolCall", "CollabAgentToolCall", "collab_tool_call", "dynamic_tool_call_response"),
    "web_search": ("web_search",),
    # These have an item of their own, or stand in a script.
    "echo": (
        *("WebSearch", "web_search_begin", "web_search_end", "Extension"),
        *("ImageGeneration", "image_generation_begin", "image_generation_end"),
    ),
    "view_image": ("ImageView", "view_image_tool_call"),
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names}
_SHELLS = ("exec_command", "shell", "shell_command", "local_shell", "container.exec")
HOOK_NAMES = {**dict.fromkeys(_SHELLS, "Bash"), "apply_patch": "apply_patch"}
"""What hooks call the tools whose argument they name `command`."""
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.MULTILINE)
_PRINTED_EXIT_CODE = re.compile(r'"exit_code": ?(-?[1-9]\d*)')
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_TIMING = re.compile(r"Wall time: .*\nOutput:\n?")
_REFUSED = re.compile(
    r"Script (?:failed|terminated)|unsupported (?:custom tool )?call|aborted\b|(?:Command|Tool call) blocked by"
    r"|\w+ (?:verification )?failed[: ]|failed (?:to parse function arguments|in sandbox)|execution error"
    r"|(?:exec command|patch) rejected|rejected by user|tool call error|command timed out|approval policy is"
)
_SCRIPT_CALL = re.compile(r"\btools\.(\w+)\(\s*")
_BARE_KEY = re.compile(r'("(?:\\.|[^"\\])*+")|(?<=[{,])\s*+(\w++)(?=\s*:)')
_LONGEST_ARGUMENTS = 2**16


class Tools:
    def __init__(self) -> None:
        self.logs_nested_calls = False
        """Whether each command, patch and MCP call of a script gets an event."""
        self._calls: dict[Any, Step] = {}
        self._from_events: set[Any] = set()
        self._running: dict[str, Step] = {}
        self._scripts: dict[Any, Node] = {}
        self._nested: Counter[str | None] = Counter()

    def called(self, step: Step, item: Node) -> Message:
        """Takes a call that the model made."""
        if isinstance(namespace := item.get("namespace"), str):
            step.original = {"namespace": namespace}
            if namespace.startswith("mcp__"):
                # As hooks and older versions name it.
                step.tool = f"{namespace.removesuffix('__')}__{str(step.tool).lstrip('_')}"
        step.also_named = HOOK_NAMES.get(str(step.tool))
        if step.id in self._from_events:
            known = self._calls[step.id]
            known.args = step.args
            return []
        self._calls[step.id] = step
        if step.tool == "exec" and type(item.get("input")) is str:
            self._scripts[step.id] = item
        return [step]

    def answered(self, result: Result) -> Message:
        """Takes what the model was told, whose first lines say how a command ended."""
        step = self._calls.get(result.id)
        text = result.value if type(result.value) is str else ""
        header = text[:400].partition("Output:")[0]
        code = first_of(
            first_of(parsed(text) if '"exit_code"' in text else result.value, ("metadata",)), ("exit_code",)
        )
        if found := _EXIT_CODE.search(header):
            code = int(found[1])
        if code or _REFUSED.match(header) or result.node.get("success") is False:
            result.error = result.error or (f"exit code {code}" if code else True)
        if step and step.tool in _SHELLS and (running := _RUNNING.search(header)):
            self._running[running[1]] = step
        elif step and code and (started := self._running.pop(str(first_of(step.args, ("session_id",))), None)):
            conclude(started, started.result, result.error)
        if step and str(step.tool).startswith("mcp__") and (timing := _TIMING.match(text)):
            # Rules read the fields of the server's own answer.
            result.value = text[timing.end() :]
        if step and step.id in self._from_events:
            conclude(step, result.value, result.error)
            return []
        return [result, *self._unreported(result.id, result)]

    def reported(self, event: Node) -> Message | None:
        """Takes an event about a call. None if it is about something else."""
        if (kind := _KIND_OF.get(type_of(event.value) or str(event.get("item_type")))) is None:
            return None
        call_id = identifier(first_of(event.value, ("call_id", "id")))
        is_known = call_id is not None and call_id in self._calls
        # What the user runs with `!` is not the agent's doing.
        if not is_known and (kind == "echo" or event.get("source") == "user_shell"):
            return []
        if not is_known:
            self._calls[call_id] = _call(event, *_tool_and_arguments(kind, event.value), call_id)
            self._from_events.add(call_id)
            # Those of a script are not in the model's message, and a stream does not show which calls share one.
            self._calls[call_id].batch = STARTS if self._scripts else GOES_ON
            self._nested[self._calls[call_id].tool] += 1
        step = self._calls[call_id]
        output = first_of(event.value, ("aggregated_output", "stdout", "result"))
        output = first_of(output, ("Ok",)) or output
        error = _error(event.value, output)
        with_result(
            step,
            event,
            first_of(output, ("content",)) or output if call_id in self._from_events else step.result,
            error,
        )
        return [] if is_known else [step]

    def finish(self) -> Message:
        return [step for call_id in list(self._scripts) for step in self._unreported(call_id)]

    def _unreported(self, call_id: Any, outcome: Result | None = None) -> Message:
        """The calls that a script spells out, and that get no event. Only the script's outcome is logged."""
        if (script := self._scripts.pop(call_id, None)) is None:
            return []
        source, reported = script.value["input"], self._nested
        self._nested = Counter()
        steps: list[Step] = []
        for found in _SCRIPT_CALL.finditer(source):
            has_events = found[1] in ("exec_command", "apply_patch") or found[1].startswith("mcp__")
            if not reported[found[1]] and not (has_events and self.logs_nested_calls):
                steps.append(
                    _call(script, found[1], _literal(source[found.end() : found.end() + _LONGEST_ARGUMENTS]), None)
                )
        for step in steps if outcome else ():
            printed = step.tool in _SHELLS and outcome and _PRINTED_EXIT_CODE.search(str(outcome.value))
            conclude(step, None, f"exit code {printed[1]}" if printed else outcome and outcome.error)
        return in_batch([*steps], STARTS)


def _call(node: Node, tool: Any, arguments: Any, call_id: Any) -> Step:
    step = call(node, tool, arguments, call_id)
    step.also_named = HOOK_NAMES.get(tool)
    return step


def _literal(source: str) -> Any:
    """The JavaScript value that a text starts with. Text, on which no rule can decide, unless it is plain data."""
    if source.startswith(")"):
        return {}
    with suppress(ValueError, RecursionError):
        quoted = _BARE_KEY.sub(lambda found: found[1] or f'"{found[2]}"', source)
        value, end = value_at(quoted, 0)
        if quoted[end:].lstrip().startswith(")"):
            return value if isinstance(value, dict) else {"input": value}
    return "(" + source.partition("\n")[0][:200]


def _tool_and_arguments(kind: str, fields: dict[str, Any]) -> tuple[Any, Any]:
    if kind == "command":
        return "exec_command", {"cmd": _command_line(fields.get("command"))}
    if kind == "patch":
        return "apply_patch", {"input": _patch(fields.get("changes"))}
    if kind == "mcp":
        named = object_in(fields, "invocation") or fields
        return named.get("tool") and f"mcp__{named.get('server')}__{named['tool']}", named.get("arguments")
    inputs = {key: fields[key] for key in ("query", "path", "prompt") if fields.get(key)}
    return fields.get("tool") if kind == "named" else kind, fields.get("arguments") or inputs


def _command_line(command: Any) -> Any:
    """Without the shell that Codex puts around it."""
    words = command
    with suppress(ValueError):
        words = shlex.split(command) if isinstance(command, str) else command
    if isinstance(words, list) and len(words) == 3 and words[1] in ("-lc", "-c", "-Command"):
        return words[2]
    return shlex.join(map(str, command)) if isinstance(command, list) else command


def _patch(changes: Any) -> str:
    """As the model would have written it."""
    listed = (
        changes
        if isinstance(changes, list)
        else [object_in(one) | {"path": path} for path, one in object_in(changes).items()]
    )
    lines = ["*** Begin Patch"]
    for change in map(object_in, listed):
        lines.append(f"*** {str(first_of(change, ('type', 'kind')) or 'update').title()} File: {change.get('path')}")
        lines += [f"*** Move to: {change['move_path']}"] if change.get("move_path") else []
        lines += [f"+{line}" for line in str(change.get("content") or "").splitlines() if change.get("type") == "add"]
        lines += str(change.get("unified_diff") or "").splitlines()
    return "\n".join([*lines, "*** End Patch"])


def _error(fields: dict[str, Any], output: Any) -> Any:
    if code := fields.get("exit_code"):
        return f"exit code {code}"
    failed = fields.get("status") in ("failed", "declined") or fields.get("success") is False
    return fields.get("error") or first_of(output, ("Err", "isError", "is_error")) or failed or None
