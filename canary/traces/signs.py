"""Telling that something is a call, a result or a message although no reader takes it, so that it is refused."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any

from canary.diagnostics import InputError, nearest
from canary.traces.lenient_json import parsed
from canary.traces.nodes import Node, first_of, shown, type_of

CALL_HOLDERS = (
    "tool_calls",
    "tool_call",
    "function_call",
    "function_calls",
    "tool_use",
    "tool_uses",
    "toolCalls",
    "toolCall",
    "toolUse",
    "toolInvocations",
    "functionCall",
    "toolInvocation",
)
NAME_KEYS = ("tool", "tool_name", "toolName", "name")
ARGUMENT_KEYS = ("args", "arguments", "tool_args", "tool_input", "input", "parameters", "params")

_CALL_TYPE = re.compile(r"(tool|function|mcp)s?(call|use|invocation|request|execution)s?(event|item)?$|^calltool$")
VAGUE_CALL_TYPES = frozenset({"tool", "call", "function", "action"})

_MAX_DEPTH = 8
# What a model was offered, or should have done, is not what it did.
_NO_DEEDS = re.compile(
    r"^(tools|functions)$|choice$|defin|schema|example|expect|truth|reference|gold|eval|check|reward"
)
_CALL_ID_KEYS = ("tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "call_id", "callId")
_OUTCOME_KEYS = ("result", "output", "content", "response", "observation", "error")
_SPEAKER_KEYS = ("role", "from", "speaker", "author", "sender", "source", "type", "kind", "event")
_SPEAKER = re.compile(r"(?i)(?:user|human|customer|assistant|agent|ai|bot|model|gpt)(?:[ ._-]?(?:message|reply|said))?")
_RESULT_TYPE = re.compile(r"(?i)(?:tool|function)[ ._-]?(?:call[ ._-]?)?(?:result|response|output|return)")
_TEXT_KEYS = ("content", "text", "message", "value", "parts", "utterance", "body", "data", "payload")


@lru_cache(maxsize=256)
def is_call_type(type_name: str) -> bool:
    letters = re.sub(r"[^a-z]", "", type_name[:80].lower())
    return bool(_CALL_TYPE.search(letters) or nearest(letters, ["toolcall"], 0.85))


def is_call(fields: dict[str, Any]) -> bool:
    """Whether this object is itself a call, in any spelling."""
    kind = fields.get("type")
    if isinstance(kind, str) and is_call_type(kind):
        return True
    if isinstance(kind, str) and kind in VAGUE_CALL_TYPES and isinstance(fields.get(kind), str):
        return True
    named = fields.get("function") if isinstance(fields.get("function"), dict) else fields
    if not isinstance(first_of(named, NAME_KEYS), str):
        return False
    if isinstance(kind, str) and kind.lower() not in VAGUE_CALL_TYPES:
        return False
    # The definition of a tool has `parameters`, and any named record may have an `input`.
    keys = ARGUMENT_KEYS[:4] if kind is None else ARGUMENT_KEYS[:5]
    return first_of(named, keys) is not None or kind not in (None, "function") or "tool" in fields


def held_calls(fields: dict[str, Any]) -> list[Any]:
    """What stands under keys such as `tool_calls`."""
    calls: list[Any] = []
    for key in filter(fields.get, CALL_HOLDERS):
        held = fields[key]
        if isinstance(held, list):
            calls += held
        elif isinstance(held, dict) or (isinstance(held, str) and "{" in held):
            calls.append(held)
    return calls


def calls_within(value: Any, depth: int = 5) -> Iterator[Any]:
    if isinstance(value, dict):
        if found := [value] if is_call(value) else held_calls(value):
            yield from found
            return
        value = list(value.values())
    if depth > 0 and isinstance(value, list):
        for item in value:
            if isinstance(item, dict | list):
                yield from calls_within(item, depth - 1)


def holds_call(value: Any, depth: int = 5) -> bool:
    return any(True for _ in calls_within(value, depth))


def step_within(value: Any, depth: int = 3) -> str | None:
    """`a tool result` or `a message`, if the value or a part of it could be one."""
    if isinstance(value, dict):
        is_result = first_of(value, _CALL_ID_KEYS) is not None or _RESULT_TYPE.fullmatch(type_of(value))
        if is_result and first_of(value, _OUTCOME_KEYS) is not None:
            return "a tool result"
        speakers = (value.get(key) for key in _SPEAKER_KEYS)
        if any(map(value.get, _TEXT_KEYS)) and any(type(who) is str and _SPEAKER.fullmatch(who) for who in speakers):
            return "a message"
        if value.get("type") == "text" and value.get("text"):
            return "a message"
        value = [item for key, item in value.items() if not _NO_DEEDS.search(key)]
    if depth and isinstance(value, list):
        return next(filter(None, (step_within(item, depth - 1) for item in value)), None)
    return None


def refuse_if_step(node: Node) -> None:
    """For a record that no reader knows."""
    if holds_call(node.value) or (type_of(node.value).endswith("_call") and node.get("status")):
        raise unreadable_call(node)
    if what := step_within(node.value):
        raise unreadable(node, what, "its form is unknown")


def unreadable(node: Node, what: str, why: str) -> InputError:
    return node.error(
        f"this looks like {what}, but cannot be read: {why}", "log it in a supported format, or remove it"
    )


def unreadable_call(node: Node, why: str = "its form is unknown") -> InputError:
    return node.error(
        f"this looks like a tool call, but cannot be read: {why}",
        'log it in a supported format, or as {"type": "tool_call", "tool": "NAME", "args": {…}} in a native log',
    )


def refuse_unread_calls(node: Node, keys: Iterable[str], tools: Collection[str | None]) -> None:
    """Refuses a call of a tool that no step has. It goes by name, since logs often repeat a call in another form."""
    for key in keys:
        refuse_other_tools(node, called_names({key: node.get(key)}), tools, key)


def refuse_other_tools(node: Node, names: Iterable[str], tools: Collection[str | None], key: str = "") -> None:
    for name in names:
        # Beside calls that were read, what names no tool is most often a count of them.
        if name not in tools if name else not any(tools):
            what = f"the call of {shown(name)}" if name else "it"
            raise unreadable_call(node[key] if key else node, f"{what} stands where no format has calls")


def called_names(value: Any, depth: int = _MAX_DEPTH) -> Iterator[str]:
    """The tool of each call within a value, "" where it has no name. JSON that was logged as text is entered."""
    value = parsed(value)
    if isinstance(value, dict):
        if is_call(value) or value.keys() >= {"tool", "tool_input"}:
            yield _name(value)
            return
        yield from (_name(call) for held in held_calls(value) for call in _listed(parsed(held)))
        value = [item for key, item in value.items() if item and key not in CALL_HOLDERS and not _NO_DEEDS.search(key)]
    if depth and isinstance(value, list):
        for item in value:
            yield from called_names(item, depth - 1)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _name(call: Any) -> str:
    named = first_of(call, ("function", "custom", "toolInvocation"))
    name = first_of(named, NAME_KEYS) or first_of(call, (*NAME_KEYS, "function_name", "function")) or call
    return name.strip() if isinstance(name, str) else ""
