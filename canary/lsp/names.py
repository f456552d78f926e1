"""The tools, groups and fields that a file knows of: declared, defined, or just used."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from canary.authoring.outline import DocumentOutline, Slot
from canary.diagnostics import InputError
from canary.documents.policy import ToolDefinition
from canary.documents.tool_definitions import read_tools
from canary.documents.yaml_document import DataPath, Document, load_document
from canary.language import ir
from canary.language.names import includes, resolve
from canary.language.reads import fields_read
from canary.language.syntax import defined_names, statement_if_any
from canary.support.files import read_text
from canary.support.paths import JsonPath

MAX_FILES = 200
MAX_FIELD_DEPTH = 4

# Most sentences of a large suite are about a reply, and need not be parsed for names.
_ABOUT_TOOLS = re.compile(r"\b(call|after|define|total)\b|[ぁ-ん]", re.IGNORECASE)


class KnownNames:
    """The names that are visible at the path `at`, leaving out the slot that is being typed."""

    def __init__(self, outline: DocumentOutline, at: DataPath, typing: Slot | None = None) -> None:
        self.declared: dict[str, ToolDefinition] = {}
        self.lists_every_tool = False
        """True if a policy has `tools`. A suite's `tools` lists only the tools that it mocks."""
        self.used: dict[str, None] = {}
        self.spellings: frozenset[str] = frozenset()
        """For `SourceText.declared`."""
        self.groups: dict[str, ir.Group] = {}
        self._definitions: list[ir.Failure | ir.Value | ir.Clock] = []
        self._reads: dict[tuple[ir.Tools, ir.Field], None] = {}
        self._typing = typing
        files = [file for slot, file in outline.files() if slot.role == "policy file" and outline.applies(slot, at)]
        for each in (outline, *policies_from(files, outline.file)):
            known = len(self.declared)
            self._read(each, at)
            self.lists_every_tool |= each.kind == "policy" and len(self.declared) > known

    def _read(self, outline: DocumentOutline, at: DataPath) -> None:
        for slot, file in outline.files():
            if slot.role == "tools file":
                with suppress(InputError):
                    listing = load_document(file)
                    self._declare(listing, listing.data)
        if outline.document and isinstance(data := outline.document.data, dict):
            holders = [data] if outline.kind == "policy" else [data.get("defaults"), *_listed(data.get("cases"))]
            for holder in holders:
                for tool in _listed(holder.get("tools") if isinstance(holder, dict) else None):
                    self._declare_inline(outline.document, tool)
        names = [name for tool in self.declared.values() for name in tool.names]
        names += defined_names(slot.source.text for slot in outline.slots if slot.role == "sentence")
        self.spellings |= frozenset(name for name in names if not name.isascii())
        for slot in outline.slots:
            if slot is self._typing:
                continue
            if slot.role == "tool":
                self.used[slot.source.text] = None
            elif slot.role == "sentence" and (statement := _statement(slot.source.text, self.spellings)):
                self._note(statement, outline.applies(slot, at))

    def _note(self, statement: ir.Statement, applies: bool) -> None:
        if isinstance(statement, ir.Group):
            self.used.update((name.text, None) for name in statement.tools.names)
            if applies:
                self.groups.setdefault(statement.name.text, statement)
            return
        self.used.update((name.text, None) for name in ir.find(statement, ir.ToolName))
        if isinstance(statement, ir.Rule | ir.Failure):
            self._reads.update(dict.fromkeys(fields_read(statement)))
        if not isinstance(statement, ir.Rule) and applies:
            self._definitions.append(statement)

    def _declare_inline(self, document: Document, tool: Any) -> None:
        if isinstance(tool, str):
            self.declared.setdefault(tool, ToolDefinition(tool))
        elif isinstance(tool, dict):
            with suppress(InputError):
                self._declare(document, [tool])
            if isinstance(name := tool.get("name"), str) and isinstance(result := tool.get("result"), dict):
                self._reads.update(((ir.Tools.named(name), ir.Field("result", (key,))), None) for key in result)

    def _declare(self, document: Document, data: Any) -> None:
        for tool in read_tools(document, data):
            self.declared.setdefault(tool.name, tool)

    def resolved(self, rule: ir.Rule) -> ir.RuleSet:
        """The rule with its groups expanded, and the definitions that affect it. Raises InputError."""
        return resolve([*self._definitions, rule], ir.RuleSet(groups=tuple(self.groups.values())))

    def fields(self, tools: ir.Tools) -> dict[ir.Field, str]:
        """The known fields of `tools`, each with its description if it has one."""
        tools = self._spelled_out(tools)
        found: dict[ir.Field, str] = {}
        for tool in self.declared.values():
            if includes(tools, tool.name):
                found.update((ir.Field("args", path), text) for path, text in _properties(tool.parameters, ()))
        for others, field in self._reads:
            others = self._spelled_out(others)
            if field.path and (tools.inverted or others.inverted or _overlap(tools, others)):
                found.setdefault(field, "")
        return found

    def _spelled_out(self, tools: ir.Tools) -> ir.Tools:
        if any(name.text in self.groups for name in tools.names):
            with suppress(InputError):
                known = ir.RuleSet(groups=tuple(self.groups.values()))
                return next(ir.find(resolve([ir.Rule(ir.Never(ir.Call(tools)))], known).rules, ir.Tools))
        return tools


def policies_from(files: list[Path], leaving_out: str) -> Iterator[DocumentOutline]:
    """The saved versions of these policies, and of all that they include."""
    seen, waiting = {os.path.realpath(leaving_out)}, list(files)
    while waiting and len(seen) <= MAX_FILES:
        if (real := os.path.realpath(file := waiting.pop(0))) not in seen:
            seen.add(real)
            with suppress(InputError):
                outline = DocumentOutline(read_text(file), str(file))
                waiting += [included for slot, included in outline.files() if slot.role == "policy file"]
                yield outline


@lru_cache(maxsize=10_000)
def _statement(text: str, declared: frozenset[str]) -> ir.Statement | None:
    return statement_if_any(text, declared) if _ABOUT_TOOLS.search(text) else None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _overlap(one: ir.Tools, other: ir.Tools) -> bool:
    return any(includes(a, name.text) for a, b in ((one, other), (other, one)) for name in b.names)


def _properties(schema: Any, path: JsonPath) -> Iterator[tuple[JsonPath, str]]:
    if not isinstance(schema, Mapping) or len(path) >= MAX_FIELD_DEPTH:
        return
    yield from _properties(schema.get("items"), (*path, None))
    properties = schema.get("properties")
    for key, inner in properties.items() if isinstance(properties, Mapping) else ():
        yield (*path, key), str(inner.get("description") or "") if isinstance(inner, Mapping) else ""
        yield from _properties(inner, (*path, key))
