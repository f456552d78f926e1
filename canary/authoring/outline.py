"""Locates the sentences, tool names and file names in a suite or policy, even an unfinished one."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Literal

from msgspec import Struct

from canary.authoring.discovery import text_is_meant_for_us
from canary.authoring.file_kinds import Kind, kind_of
from canary.authoring.yaml_repair import repair_yaml
from canary.diagnostics import Place, Problems
from canary.documents.policy_loader import TEXT_SUFFIXES
from canary.documents.references import find_file
from canary.documents.schema import load_schema
from canary.documents.sentences import listed_sentences
from canary.documents.yaml_document import DataPath, Document
from canary.documents.yaml_nodes import YamlNode
from canary.language.source import SourceText
from canary.support.access import TRUSTED

Role = Literal["sentence", "tool", "policy file", "tools file", "other file"]

# Paths, with `#` for a position in a list.
_CASE = r"(defaults|cases/#)"
_ROLES: dict[Kind, dict[Role, str]] = {
    "policy": {
        "sentence": r"rules(/#(/rule|/warn|/警告)?)?",
        "tool": r"(forbidden_tools|required_tools|required_order)/#|rules/#/(allows|rejects)/#/#(/tool)?",
        "policy file": r"include(/#)?",
        "tools file": r"tools",
    },
    "suite": {
        "sentence": rf"{_CASE}(/turns/#)?/assertions/#(/warn|/警告)?",
        "tool": r"(providers/#|judge)/options/responses/#/tool_calls/#/tool",
        "policy file": rf"{_CASE}/policy(/#)?",
        "other file": r"cases/#/dataset|(providers/#|judge)/options/system_prompt_file|include(/#)?"
        rf"|{_CASE}/((system_)?prompt_file|var_files/[^/]+)",
    },
    "waivers": {},
}
_UNSAFE_PLAIN = re.compile(r"""^[-?:,\[\]{}#&*!|>'"%@`]|:(\s|$)|\s#""")


class Slot(Struct, frozen=True):
    role: Role
    source: SourceText
    path: DataPath = ()
    style: str = "|"
    """The YAML quote or block indicator; empty for a plain scalar. A line of a `*.policy` file counts as a block."""
    in_brackets: bool = False

    @property
    def ends(self) -> tuple[Place, Place]:
        """The places of the first and last character."""
        return self.source.locate(0, 1), self.source.locate(max(len(self.source.text) - 1, 0), 1)

    def holds(self, place: Place) -> bool:
        first, last = self.ends
        return (first.line, first.column) <= (place.line, place.column) < (last.line, last.column + last.length)

    def escaped(self, text: str) -> str:
        """`text` as it must be typed between this slot's quotes."""
        if self.style == '"':
            return json.dumps(text, ensure_ascii=False)[1:-1]
        return text.replace("'", "''") if self.style == "'" else text

    def spelt(self, text: str) -> str:
        """The source text to put in this slot so that YAML reads it as `text`."""
        if not self.style and (_UNSAFE_PLAIN.search(text) or (self.in_brackets and re.search(r"[,\[\]{}]", text))):
            return "'" + text.replace("'", "''") + "'"
        return self.escaped(text)


class DocumentOutline:
    def __init__(self, text: str, file: str) -> None:
        self.text, self.file = text, file
        self.is_text = file.lower().endswith(TEXT_SUFFIXES)
        self.document: Document | None = None if self.is_text else repair_yaml(text, file)
        self.kind: Kind | None = "policy" if self.is_text else kind_of(self.document and self.document.data)

    @cached_property
    def is_ours(self) -> bool:
        """Also tries the original text, in case the repair blanked the lines that identify the file."""
        texts = [self.document.lines.text, self.text] if self.document and self.kind else [self.text]
        return any(text_is_meant_for_us(text, Path(self.file).name) for text in dict.fromkeys(texts))

    @property
    def has_only_our_keys(self) -> bool:
        data = self.document.data if self.document else None
        return (
            self.kind is not None
            and isinstance(data, dict)
            and data.keys() <= load_schema(self.kind)["properties"].keys()
        )

    @cached_property
    def slots(self) -> list[Slot]:
        if self.is_text:
            return [Slot("sentence", line) for line in listed_sentences(SourceText.standalone(self.text, self.file))]
        if not self.document or not self.kind:
            return []
        roles = {role: re.compile(pattern) for role, pattern in _ROLES[self.kind].items()}
        slots = []
        for path, shape, node, holder in _scalars(self.document.node(()), (), ""):
            if role := next((role for role, pattern in roles.items() if pattern.fullmatch(shape, 1)), None):
                whole = self.document.source_text(path)
                in_brackets = self.document.lines.text[holder.start] in "[{"
                parts = listed_sentences(whole) if path == ("rules",) else [whole.part(0, len(whole.text))]
                slots += [Slot(role, part, path, node.style.strip("!"), in_brackets) for part in parts if part.text]
        return slots

    def slot_at(self, place: Place) -> Slot | None:
        return next((slot for slot in self.slots if slot.holds(place)), None)

    def files(self) -> Iterator[tuple[Slot, Path]]:
        """The existing files that the document refers to."""
        found: dict[str, Path | None] = {}
        for slot in self.slots:
            if self.document and slot.role.endswith("file"):
                if (written := slot.source.text) not in found:
                    found[written] = find_file(written, self.document, slot.path, TRUSTED, Problems())
                if file := found[written]:
                    yield slot, file

    def applies(self, slot: Slot, to: DataPath) -> bool:
        """Whether a definition or policy in `slot` applies at the path `to`. In a suite, each case has its own."""
        return self.kind != "suite" or slot.path[0] == "defaults" or slot.path[:2] == to[:2]


def _scalars(holder: YamlNode, path: DataPath, shape: str) -> Iterator[tuple[DataPath, str, YamlNode, YamlNode]]:
    children: list[tuple[str | int, YamlNode]] = []
    if isinstance(holder.content, dict):
        children = [(key, value) for key, (_, value) in holder.content.items()]
    elif isinstance(holder.content, list):
        children = list(enumerate(holder.content))
    for key, node in children:
        inner = f"{shape}/{'#' if isinstance(key, int) else key.replace('#', '').replace('/', '')}"
        if isinstance(node.content, str):
            yield (*path, key), inner, node, holder
        else:
            yield from _scalars(node, (*path, key), inner)
