"""What a span means in the GenAI conventions of OpenTelemetry, old and new, and in the frameworks that extend them."""

import json
from typing import Any

from canary.traces.dialects.bedrock import plain_content
from canary.traces.events import call, with_result
from canary.traces.failure import logged_error
from canary.traces.lenient_json import parsed
from canary.traces.nodes import first_of
from canary.traces.spans.runs import tool_step
from canary.traces.spans.span import Kind, Side, Span
from canary.traces.step import Step
from canary.traces.usage import Usage, amount, read_usage

_MODEL_OPERATIONS = ("chat", "text_completion", "generate_content", "call_llm")
_TOOL_NAMES = ("gen_ai.tool.name", "ai.toolCall.name", "traceloop.entity.name")
_ARGUMENTS = (
    "gen_ai.tool.call.arguments",
    "gen_ai.tool.arguments",
    "gen_ai.tool.input",
    "gen_ai.tool.args",
    "tool_arguments",
    "gcp.vertex.agent.tool_call_args",
    "ai.toolCall.args",
    "ai.toolCall.input",
    "traceloop.entity.input",
    "input.value",
)
_RESULTS = (
    "gen_ai.tool.call.result",
    "gen_ai.tool.result",
    "gen_ai.tool.output",
    "gen_ai.output",
    "tool_response",
    "gcp.vertex.agent.tool_response",
    "ai.toolCall.result",
    "ai.toolCall.output",
    "traceloop.entity.output",
    "output.value",
)
_COUNT_PREFIXES = ("gen_ai.usage.", "llm.token_count.", "ai.usage.")
_EVENT_ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}


def is_summary_of_tools(span: Span) -> bool:
    """Google's ADK adds a span that only sums up parallel calls."""
    return "(merged" in span.name


def kind_of(span: Span) -> Kind:
    if (operation := span.get("gen_ai.operation.name")) == "execute_tool" or span.get("traceloop.span.kind") == "tool":
        return "tool"
    if operation is not None:
        return "model" if operation in _MODEL_OPERATIONS else "other"
    if span.get(*_TOOL_NAMES[:2]) is not None or span.name.startswith("execute_tool "):
        return "tool"
    names_model = span.get("gen_ai.request.model", "gen_ai.response.model") is not None
    return "model" if names_model and span.get("openinference.span.kind") != "AGENT" else "other"


def read_tool(span: Span) -> Step:
    prefix, _, named = span.name.partition(" ")
    name = span.get(*_TOOL_NAMES) or (named if prefix == "execute_tool" else None)
    arguments, result = span.get(*_ARGUMENTS), span.get(*_RESULTS)
    for event in span.events:
        if event.name == "gen_ai.tool.message" and arguments is None:
            arguments = event.attributes.get("content")
        elif event.name == "gen_ai.choice" and result is None:
            result = plain_content(parsed(event.attributes.get("message")))
    if span.get("traceloop.entity.input", "traceloop.entity.output") is not None:
        # Traceloop logs how the Python function was called, and puts LangChain's own arguments beside its output.
        given = parsed(result)
        result = given["output"] if type(given) is dict and given.keys() == {"output", "kwargs"} else result
        return tool_step(span, name, _keyword_arguments(parsed(arguments)), result)
    step = call(span.node, name, arguments, span.get("gen_ai.tool.call.id", "ai.toolCall.id"))
    error = span.error or logged_error({"status": span.get("gen_ai.tool.status", "tool.status")})
    return with_result(step, span.node, result, error)


def _keyword_arguments(logged: Any) -> Any:
    if first_of(logged, ("input_str",)):
        return logged.get("inputs") or parsed(logged["input_str"], python=True)
    return first_of(logged, ("inputs",)) or first_of(logged, ("kwargs",)) or logged


def usage_of(span: Span) -> Usage | None:
    """Knows the counts of OpenInference too."""
    model = span.get("llm.model_name", "gen_ai.response.model", "gen_ai.request.model")
    provider = span.get("llm.provider", "llm.system", "gen_ai.provider.name", "gen_ai.system")
    cost = span.get("llm.cost.total", "operation.cost")
    if cost is None and span.get("gen_ai.usage.cost") is None:
        cost = (
            sum(amount(span.get(f"gen_ai.usage.{side}_cost"), span.node) or 0 for side in ("input", "output")) or None
        )
    counts = {key: value for key, value in span.attributes.items() if key.startswith(_COUNT_PREFIXES)}
    return read_usage(span.node, counts, model, provider, cost)


def items(span: Span, side: Side) -> Any:
    return _input_messages(span) if side == "input" else _output_messages(span)


def _input_messages(span: Span) -> Any:
    if logged := _attribute(span, "gen_ai.input.messages") or _indexed_messages(span, "gen_ai.prompt"):
        return logged
    if contents := first_of(parsed(span.get("gcp.vertex.agent.llm_request")), ("contents",)):
        return contents
    events = [_event_message(fields, _EVENT_ROLES[name]) for name, fields in _events(span) if name in _EVENT_ROLES]
    return events or _whole_text(_attribute(span, "gen_ai.prompt") or span.get("ai.prompt.messages"), "user")


def _output_messages(span: Span) -> Any:
    if logged := _attribute(span, "gen_ai.output.messages") or _indexed_messages(span, "gen_ai.completion"):
        return logged
    if content := first_of(parsed(span.get("gcp.vertex.agent.llm_response")), ("content",)):
        return [content]
    if span.get("ai.response.text", "ai.response.toolCalls"):
        calls = parsed(span.get("ai.response.toolCalls"))
        return [{"role": "assistant", "content": span.get("ai.response.text"), "tool_calls": calls}]
    if (output := span.get("gen_ai.output")) is not None:
        return [_any_agent_reply(output)]
    events = [_choice(fields) for name, fields in _events(span) if name == "gen_ai.choice"]
    return events or _whole_text(_attribute(span, "gen_ai.completion"), "assistant")


def _any_agent_reply(output: Any) -> dict[str, Any]:
    """any-agent logs either the text of a reply or a list of its calls."""
    listed = parsed(output)
    if isinstance(listed, list) and listed and all(first_of(one, ("tool.name",)) for one in listed):
        return {
            "role": "assistant",
            "tool_calls": [{"name": one["tool.name"], "args": one.get("tool.args")} for one in listed],
        }
    return {
        "role": "assistant",
        "content": output if isinstance(output, str) else json.dumps(output, ensure_ascii=False),
    }


def _attribute(span: Span, key: str) -> Any:
    """Content may stand on the span, or on an event of it."""
    logged = span.get(key) or next(filter(None, (event.attributes.get(key) for event in span.events)), None)
    return parsed(logged, python=True)


def _events(span: Span) -> list[tuple[str, dict[str, Any]]]:
    # Pydantic AI once kept the events as JSON text in an attribute.
    inline = parsed(span.get("events"))
    listed = [event for event in inline if isinstance(event, dict)] if isinstance(inline, list) else []
    return [(event.name, event.attributes) for event in span.events] + [(str(e.get("event.name")), e) for e in listed]


def _event_message(fields: dict[str, Any], role: str) -> dict[str, Any]:
    body = parsed(fields.get("gen_ai.event.content"))
    fields = body if isinstance(body, dict) else fields
    return {**fields, "role": role, "content": _blocks(fields.get("content"))}


def _choice(fields: dict[str, Any]) -> dict[str, Any]:
    body = parsed(fields.get("gen_ai.event.content"))
    fields = body if isinstance(body, dict) else fields
    said = fields.get("message")
    if first_of(inner := parsed(said), ("role", "content", "tool_calls")) is not None:
        return {**inner, "role": "assistant"}
    flat = {key.removeprefix("message."): value for key, value in fields.items() if key.startswith("message.")}
    return {"content": _blocks(said), **flat, "role": "assistant"}


def _blocks(content: Any) -> Any:
    """Content blocks that were logged as JSON text. Any other JSON is what the message said."""
    blocks = parsed(content)
    keys = ("text", "type", "toolUse", "toolResult")
    return blocks if isinstance(blocks, list) and any(first_of(block, keys) for block in blocks) else content


def _whole_text(logged: Any, role: str) -> Any:
    logged = parsed(logged)
    if isinstance(logged, list) and all(first_of(item, ("role",)) for item in logged):
        return logged
    return [{"role": role, "content": logged}] if isinstance(logged, str) else first_of(logged, ("messages",))


def _indexed_messages(span: Span, prefix: str) -> list[Any]:
    role = "assistant" if prefix.endswith("completion") else "user"
    messages = [item for item in indexed(span, prefix) if isinstance(item, dict)]
    return [{"role": role, **item, "content": _blocks(item.get("content"))} for item in messages]


def indexed(span: Span, prefix: str) -> list[Any]:
    """The list that attributes such as `PREFIX.0.role` and `PREFIX.0.tool_calls.1.name` spell out."""
    if isinstance(whole := parsed(span.get(prefix)), list):
        return whole
    tree: dict[str, Any] = {}
    start = f"{prefix}."
    for key, value in span.attributes.items():
        if key.startswith(start):
            *parents, last = key[len(start) :].split(".")
            branch = tree
            for part in parents:
                if not isinstance(branch.get(part), dict):
                    branch[part] = {}
                branch = branch[part]
            branch[last] = value
    return list(_with_lists({key: value for key, value in tree.items() if key.isdecimal()})) if tree else []


def _with_lists(tree: Any) -> Any:
    if not isinstance(tree, dict):
        return tree
    if tree and all(key.isdecimal() for key in tree):
        return [_with_lists(tree[key]) for key in sorted(tree, key=lambda key: (len(key), key))]
    return {key: value if key == "arguments" else _with_lists(value) for key, value in tree.items()}
