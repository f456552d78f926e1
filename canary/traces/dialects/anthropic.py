"""Anthropic Messages: calls and their results are blocks in a message's content."""

from typing import Any

from canary.traces.events import Message, call, result
from canary.traces.failure import logged_error
from canary.traces.format import Dialect
from canary.traces.nodes import Node, first_of, type_of


def claims(item: dict[str, Any]) -> bool:
    blocks = item.get("content")
    if "role" not in item or not isinstance(blocks, list):
        return False
    return "stop_reason" in item or any(type_of(block).endswith(("tool_use", "tool_result")) for block in blocks)


def read_block(block: Node, kind: str) -> Message | None:
    """Covers the tools that Anthropic runs too: server_tool_use, mcp_tool_use, web_search_tool_result and so on."""
    fields = block.value
    # The blocks of Claude's Agent SDK are dataclasses, which lose their type when they are logged.
    if kind.endswith("tool_use") or (not kind and fields.keys() >= {"id", "name", "input"}):
        return [call(block, fields.get("name"), fields.get("input"), fields.get("id"))]
    if not (kind.endswith("tool_result") or (not kind and "tool_use_id" in fields)):
        return None
    content, error = first_of(fields, ("content", "result", "run")), logged_error(fields)
    if type(content) is dict:
        if type_of(content).endswith("_error"):
            error = content.get("error_code") or True
        elif type_of(content).endswith("code_execution_result") and content.get("return_code"):
            error = f"exit code {content['return_code']}"
    return [result(block, first_of(fields, ("tool_use_id", "toolUseID", "id")), content, error)]


DIALECT = Dialect("anthropic", claims, read_block=read_block)
