"""A case's mocked tools, from the suite itself and from files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from canary.documents.suite import MockAnswer, MockTool
from canary.documents.suite_source import SuiteSource, ValueRef
from canary.documents.tool_definitions import read_tools
from canary.documents.yaml_document import DataPath, load_document

NO_PARAMETERS = {"type": "object", "properties": {}}
_ANSWER_KEYS = frozenset({"result", "results", "error"})


class ToolEntry(NamedTuple):
    ref: ValueRef
    tool: MockTool | None
    """None where the entry names a file."""


def tool_entries(source: SuiteSource, path: DataPath) -> list[ToolEntry]:
    entries, names = [], set()
    for at, item in source.valid_items(path):
        if isinstance(item, str):
            entries.append(ToolEntry(ValueRef(source, at), None))
            continue
        if (name := item["name"]) in names:
            source.error(f"two tools are named `{name}`", (*at, "name"), "keep one, and list its answers in `results`")
        names.add(name)
        answers = [*item.get("results", ()), *([item] if "result" in item or "error" in item else ())]
        parameters = item.get("parameters", NO_PARAMETERS)
        tool = MockTool(name, item.get("description", ""), parameters, tuple(map(_answer, answers)))
        entries.append(ToolEntry(ValueRef(source, at), tool))
    return entries


def _answer(written: Mapping[str, Any]) -> MockAnswer:
    error = written.get("error")
    return MockAnswer(
        written.get("when", {}), written.get("result"), "the call failed" if error is True else error or None
    )


def load_tools(file: Path, suite: SuiteSource) -> list[MockTool]:
    """Reads a list of mocked tools as a case writes them, or the definitions that an agent's own code loads."""
    document = load_document(file)
    listed = document.data.get("tools") if isinstance(document.data, dict) else document.data
    if not (isinstance(listed, list) and any(isinstance(item, dict) and _ANSWER_KEYS & item.keys() for item in listed)):
        found = read_tools(document, document.data)
        return [MockTool(tool.name, tool.description, tool.parameters or NO_PARAMETERS, ()) for tool in found]
    wrapped = document.under("defaults") if isinstance(document.data, dict) else document.under("defaults", "tools")
    source = SuiteSource(wrapped, suite.access, suite.problems, needs_cases=False)
    entries = tool_entries(source, ("defaults", "tools"))
    for ref, tool in entries:
        if tool is None:
            source.error("a file of tools cannot name another", ref.path, "name both in the suite's `tools`")
    return [tool for _, tool in entries if tool]


def completed(tool: MockTool, other: MockTool) -> MockTool:
    """Fills the gaps in `tool` from `other`, as when a file defines a tool and a case mocks it."""
    parameters = other.parameters if tool.parameters is NO_PARAMETERS else tool.parameters
    return MockTool(tool.name, tool.description or other.description, parameters, tool.answers or other.answers)
