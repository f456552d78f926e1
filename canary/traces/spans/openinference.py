"""What a span means in the OpenInference conventions."""

import re
from typing import Any

from canary.traces.events import call
from canary.traces.lenient_json import parsed
from canary.traces.nodes import first_of
from canary.traces.spans.genai import indexed
from canary.traces.spans.runs import items_in, tool_step
from canary.traces.spans.span import Kind, Side, Span
from canary.traces.step import Step

_WRAPPERS = ("message", "tool_call", "message_content")


def _kind(span: Span) -> str:
    return str(span.get("openinference.span.kind")).upper()


def kind_of(span: Span) -> Kind:
    kind = _kind(span)
    return "tool" if kind == "TOOL" else "model" if kind == "LLM" else "other"


def is_handoff(span: Span) -> bool:
    """The Agents SDK's instrumentation makes a tool span of it, with the agents' names for input and output."""
    return span.name.startswith("handoff to ")


def read_tool(span: Span) -> Step:
    arguments = span.get("input.value", "tool_call.function.arguments", "gen_ai.tool.call.arguments")
    name = span.get("tool.name", "gen_ai.tool.name") or span.name
    return tool_step(span, name, parsed(arguments, python=True), span.get("output.value", "gen_ai.tool.call.result"))


def read_handoff(span: Span) -> Step:
    """Under the name that the SDK gives the tool."""
    agent = re.sub(r"\W", "_", span.name.removeprefix("handoff to "), flags=re.ASCII).lower()
    return call(span.node, span.get("tool.name") or f"transfer_to_{agent}", {}, None)


def items(span: Span, side: Side) -> list[Any]:
    role = "user" if side == "input" else "assistant"
    if listed := [_unwrapped(item) for item in indexed(span, f"llm.{side}_messages")]:
        if ".chat.success-" in span.name:
            # BeeAI lists each token of a streamed reply as a message.
            return [{"role": role, "content": "".join(str(first_of(item, ("content",)) or "") for item in listed)}]
        return [{"role": role, **item} if isinstance(item, dict) else item for item in listed]
    text = span.get(f"{side}.value")
    if _kind(span) == "LLM" and (found := items_in(span, side, parsed(text))):
        return found
    speaks = _kind(span) in ("AGENT", "LLM") or (_kind(span) == "CHAIN" and span.parent_id is None)
    if speaks and isinstance(text, str) and text != "__REDACTED__" and parsed(text, python=True) is text:
        return [{"role": role, "content": text}]
    return []


def _unwrapped(value: Any) -> Any:
    """Takes `{"message": {…}}` and `{"message.role": …}` to the plain shape of a chat message."""
    if isinstance(value, list):
        return list(map(_unwrapped, value))
    if not isinstance(value, dict):
        return value
    inner = first_of(value, _WRAPPERS)
    fields = {}
    for key, item in (inner if isinstance(inner, dict) else value).items():
        wrapper, _, rest = key.partition(".")
        name = rest.removeprefix("function.") if wrapper in _WRAPPERS and rest else key
        fields[name] = _unwrapped(item) if name in ("tool_calls", "contents") else item
    if name := fields.pop("function_call_name", None):
        fields["function_call"] = {"name": name, "arguments": fields.pop("function_call_arguments_json", None)}
    return fields
