"""Tool spans that follow neither convention: those of MCP, MLflow, Langfuse and LangSmith, and hand-made ones."""

from canary.traces.events import call, with_result
from canary.traces.lenient_json import parsed
from canary.traces.spans.genai import is_summary_of_tools
from canary.traces.spans.span import Span
from canary.traces.step import Step

_KINDS = ("mlflow.spanType", "langfuse.observation.type", "langsmith.span.kind", "gen_ai.span.kind", "span.type")
_NAMES = ("tool.name", "tool_name", "mcp.tool.name", "gen_ai.tool.name")
_ARGUMENTS = (
    "tool.arguments",
    "tool.args",
    "tool.input",
    "mlflow.spanInputs",
    "langfuse.observation.input",
    "input.value",
    "gen_ai.prompt",
    "tool.parameters",
)
_RESULTS = (
    "tool.result",
    "tool.output",
    "mlflow.spanOutputs",
    "langfuse.observation.output",
    "output.value",
    "gen_ai.completion",
)


def is_tool(span: Span) -> bool:
    if span.get("openinference.span.kind") or is_summary_of_tools(span):
        return False
    if (kind := span.get(*_KINDS)) is not None:
        return str(kind).strip('"').lower() == "tool"
    if span.get("gen_ai.operation.name") is not None:
        return "tool" in str(span.get("gen_ai.operation.name")) and span.get(*_NAMES) is not None
    return span.get("mcp.method.name") == "tools/call" or span.get(*_NAMES) is not None


def read_tool(span: Span) -> Step:
    name = span.get(*_NAMES) or span.name.removeprefix("tools/call").strip()
    step = call(span.node, name, parsed(span.get(*_ARGUMENTS)), span.get("tool.id", "tool.call_id", "tool_call_id"))
    return with_result(step, span.node, span.get(*_RESULTS), span.error)
