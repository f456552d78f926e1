"""An agent's tools, from names or from OpenAI, Anthropic or MCP definitions."""

from collections.abc import Iterator
from typing import Any

from canary.diagnostics import InputError
from canary.documents.policy import ToolDefinition
from canary.documents.yaml_document import DataPath, Document
from canary.wording import phrase

_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
_WRAPPERS = ("tools", "functions", "result")


def read_tools(document: Document, data: Any, path: DataPath = ()) -> list[ToolDefinition]:
    """`data` stands at `path` in the document."""
    if tools := list(_definitions(document, data, path)):
        return tools
    raise InputError(phrase("policy.no_tools"), document.place(path))


def _definitions(document: Document, data: Any, path: DataPath) -> Iterator[ToolDefinition]:
    if isinstance(data, list):
        for position, item in enumerate(data):
            yield _definition(document, item, (*path, position))
    elif isinstance(data, dict):
        if wrapper := next((key for key in _WRAPPERS if key in data), None):
            yield from _definitions(document, data[wrapper], (*path, wrapper))
        else:
            yield _definition(document, data, path)


def _definition(document: Document, item: Any, path: DataPath) -> ToolDefinition:
    if not isinstance(item, dict | list) and (name := document.spelling(path)):
        return ToolDefinition(name)
    if isinstance(item, dict):
        kind = item.get("type")
        # OpenAI's chat format nests the definition under its type, and a built-in tool is only a type.
        fields = item[kind] if isinstance(kind, str) and isinstance(item.get(kind), dict) else item
        name = fields.get("name") or (kind if kind not in ("function", "custom", "object") else None)
        if isinstance(name, str):
            schema = next((fields[key] for key in _SCHEMA_KEYS if isinstance(fields.get(key), dict)), None)
            return ToolDefinition(name, str(fields.get("description") or ""), schema)
    raise InputError(phrase("policy.unnamed_tool"), document.place(path))
