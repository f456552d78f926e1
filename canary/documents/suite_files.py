"""Loads a case's prompts, variables and tools, whether inline or in files. Each file is read once."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from canary.diagnostics import InputError, Place, Problems
from canary.documents.placeholders import fill, names_in, with_parts
from canary.documents.references import find_file
from canary.documents.suite import MockTool
from canary.documents.suite_cases import WrittenCase
from canary.documents.suite_source import ValueRef
from canary.documents.suite_tools import completed, load_tools
from canary.language.source import SourceText
from canary.support.files import read_text

FoundFiles = Mapping[ValueRef, Path]
"""The file that each path of a case leads to, for one set of variables."""


class Contents(NamedTuple):
    prompts: tuple[SourceText | None, ...]
    system_prompt: SourceText | None
    tools: tuple[MockTool, ...]
    prompt_file: Path | None


def file_refs(written: WrittenCase) -> Iterator[ValueRef]:
    """The values of a case that name a prompt file or a tools file."""
    yield from (ref for ref in (*written.prompts, *written.parts.values()) if ref and _names_file(ref))
    yield from (ref for ref, tool in written.tools if tool is None)


def _names_file(ref: ValueRef) -> bool:
    return ref.path[-1] in ("prompt_file", "system_prompt_file")


class CaseFiles:
    def __init__(self) -> None:
        self._paths: dict[tuple[ValueRef, str], Path] = {}
        self._texts: dict[Path, str] = {}
        self._tools: dict[Path, list[MockTool]] = {}

    def find(self, ref: ValueRef, variables: Mapping[str, str]) -> Path:
        written = fill(ref.value, with_parts(variables, names_in(ref.value)))
        if (ref, written) not in self._paths:
            source, problems = ref.source, Problems()
            file = find_file(written, source.document, ref.path, source.access, problems)
            if file is None:
                raise InputError(problems.all)
            source.problems.add(*problems.all)
            self._paths[ref, written] = file
        return self._paths[ref, written]

    def text(self, file: Path) -> str:
        """The file's text, without trailing newlines."""
        if file not in self._texts:
            if not (text := read_text(file)).strip():
                raise InputError("this file is empty", Place(str(file)), "check that it is the right file")
            self._texts[file] = text.rstrip("\n")
        return self._texts[file]

    def variables(self, written: WrittenCase, given: Mapping[str, str], own: Mapping[str, str]) -> dict[str, str]:
        """`own` holds the variables of the row and the matrix, which override `var_files`."""
        variables = {**given, **own}
        read = {}
        for name, ref in written.var_files.items():
            if name not in own:
                read[name] = fill(self.text(self.find(ref, variables)), variables)
        return variables | read

    def contents(self, written: WrittenCase, found: FoundFiles) -> Contents:
        """Files that are not in `found` are left out."""
        prompts = tuple(self._source_text(ref, found) for ref in written.prompts)
        system_prompt = self._source_text(written.parts.get("system_prompt"), found)
        prompt_file = found.get(first) if (first := written.prompts[0]) else None
        return Contents(prompts, system_prompt, self._merged_tools(written, found), prompt_file)

    def _source_text(self, ref: ValueRef | None, found: FoundFiles) -> SourceText | None:
        if ref is None or ref.value is None:
            return None
        if not _names_file(ref):
            return ref.source.document.source_text(ref.path)
        return SourceText.standalone(self.text(found[ref]), str(found[ref])) if ref in found else None

    def _merged_tools(self, written: WrittenCase, found: FoundFiles) -> tuple[MockTool, ...]:
        """A later tool replaces an earlier one of the same name. If either comes from a file, the two are merged."""
        tools: dict[str, MockTool] = {}
        from_files: dict[str, MockTool] = {}
        for ref, own in written.tools:
            if own:
                tools[own.name] = completed(own, from_files.get(own.name, own))
            elif file := found.get(ref):
                if file not in self._tools:
                    self._tools[file] = load_tools(file, ref.source)
                for tool in self._tools[file]:
                    from_files[tool.name] = tool
                    tools[tool.name] = completed(tool, tools.get(tool.name, tool))
        return tuple(tools.values())
