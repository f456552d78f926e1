"""What a run means whose input and output are whatever the traced function took and gave."""

import re
from typing import Any

from canary.traces.events import call, with_result
from canary.traces.failure import logged_error
from canary.traces.lenient_json import parsed
from canary.traces.native import ROLES
from canary.traces.nodes import first_of, object_in, type_of
from canary.traces.records import conversation_in
from canary.traces.signs import ARGUMENT_KEYS, NAME_KEYS
from canary.traces.spans.span import Kind, Side, Span
from canary.traces.step import Step

_NAMES = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name")
_CALL_IDS = ("tool.id", "tool_call.id", "gen_ai.tool.call.id", "ai.toolCall.id")
_TEXT_KEYS = {"input": ("input", "prompt", "question", "query", "contents"), "output": ("output", "answer", "text")}
# BeeAI makes a span of each event of a call.
_TOOL_EVENT = re.compile(r"tool\.(?:\w+\.)*(\w+)\.(start|success|error|retry|finish)-\d+")
# OpenLIT writes all the messages of a request as one text.
_SPEAKER = re.compile(r"^(system|developer|user|assistant|tool): ", re.MULTILINE)


def kind_of(span: Span) -> Kind:
    return span.run.kind if span.run else "other"


def read_tool(span: Span) -> Step:
    assert span.run is not None
    arguments = parsed(span.run.input, python=True)
    if isinstance(inner := first_of(arguments, ("input",)), dict | str) and len(arguments) == 1:
        arguments = inner if isinstance(inner := parsed(inner, python=True), dict) else arguments
    return tool_step(span, span.get(*_NAMES) or span.name.removeprefix("execute_tool "), arguments, span.run.output)


def tool_step(span: Span, name: Any, arguments: Any, output: Any) -> Step:
    """The call of a span that logged a Python function's input and output."""
    call_id, error = span.get(*_CALL_IDS), span.error
    if event := _TOOL_EVENT.fullmatch(span.name):
        name, call_id, error = event[1], span.parent_id, error or event[2] == "error" or None
        arguments = arguments or span.get("tool.parameters")
    if isinstance(arguments, str) and not arguments.lstrip().startswith("{") and arguments.strip():
        # A tool with one parameter may log just its value. The model's span then has the name.
        arguments = {"input": arguments}
    elif isinstance(arguments, dict) and isinstance(arguments.get("kwargs"), dict) and arguments.get("args") == []:
        arguments = arguments["kwargs"]
    elif type_of(arguments) == "tool_call" and "args" in arguments:
        arguments, call_id = arguments["args"], call_id or arguments.get("id")
    # LangChain logs the whole ToolMessage.
    whole = parsed(output) if not isinstance(output, str) or "tool" in output else None
    body = object_in(whole, "kwargs") or object_in(whole, "data") or object_in(whole)
    if "content" in body and (type_of(whole) == "tool" or body.get("tool_call_id")):
        output, error, call_id = body["content"], error or logged_error(body), call_id or body.get("tool_call_id")
    return with_result(call(span.node, name, arguments, call_id), span.node, output, error)


def items(span: Span, side: Side) -> list[Any]:
    if span.run is None:
        return []
    value = parsed(span.run.input if side == "input" else span.run.output, python=True)
    if found := items_in(span, side, value):
        return found
    if (
        isinstance(value, list)
        and value
        and all(first_of(one, NAME_KEYS) and first_of(one, ARGUMENT_KEYS) for one in value)
    ):
        return [{"role": "assistant", "tool_calls": value}] if span.kind == "model" else []
    text = value if isinstance(value, str) else first_of(value, _TEXT_KEYS[side])
    if not isinstance(text, str) or not text or (span.kind != "model" and span.parent_id):
        return []
    if side == "input" and _SPEAKER.match(text):
        _, *parts = _SPEAKER.split(text)
        return [{"role": role, "content": said.strip()} for role, said in zip(parts[::2], parts[1::2], strict=True)]
    return [{"role": "user" if side == "input" else "assistant", "content": text}]


def items_in(span: Span, side: Side, value: Any) -> list[Any]:
    """The messages of a request or a response, wherever they stand in it."""
    found = conversation_in(span.node.holding({side: value}))
    if found is None:
        return []
    # A response may tell its request too, and Langfuse lists the tools on offer among the messages.
    nodes = found.asked + found.answered
    values = [node.value for node in (nodes[-1:] if side == "output" and nodes[-1].value is value else nodes)]
    return [_with_role(one) for one in values if type_of(first_of(one, ("content",))) != "function"]


def _with_role(item: Any) -> Any:
    """Langfuse gives LangChain's tool messages the name of their tool for a role."""
    role = first_of(item, ("role",))
    is_named = type(role) is str and "additional_kwargs" in item and role.lower() not in ROLES
    return item | {"role": "tool", "name": role} if is_named else item
