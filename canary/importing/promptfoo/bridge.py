"""Generates the Python file that adapts a project's promptfoo checks and providers to our signatures."""

import ast
import re
import textwrap
from importlib.resources import files
from pathlib import Path
from typing import Any

from canary.documents.promptfoo.templates import UntranslatableError
from canary.importing.promptfoo.config import ConfigValue, Project, is_file, split_function
from canary.importing.suite_text import RelativePath, UniqueNames


class Bridge:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._file = project.beside("_bridge.py")
        self._names = UniqueNames("_")
        self._functions: dict[str, str] = {}
        """Each function's name, keyed by its source, in which `{name}` stands for the name."""
        self.typed_variables: set[str] = set()
        """The variables that promptfoo passes as something other than text."""

    def check(self, code: str, part: ConfigValue, *, negated: bool, threshold: Any) -> RelativePath:
        if prints_a_variable(code):
            raise UntranslatableError("its code is a template; read the variable from context['vars']")
        options = [f"threshold={threshold!r}"] * (type(threshold) in (int, float)) + ["negated=True"] * negated
        decorator = f"@_assertion({', '.join(options)})\n"
        if is_file(code):
            file, name = self._locate(code, part, "get_assert")
            body, wanted = f"return _load({file!r}).{name}(output, context)", Path(file).stem
            wanted = wanted if name == "get_assert" else name
        else:
            body, wanted = textwrap.dedent(code).strip(), "inline"
            body = f"return {body}" if _parses(f"return {body}") and _parses(body, "eval") else body
        if not _parses(source := f"{decorator}def {{name}}(output, context):\n{_indented(body)}\n", name="f"):
            raise UntranslatableError("its code is not valid Python")
        return self._add(f"check_{wanted}", source)

    def provider(self, written: str, part: ConfigValue, config: dict[str, Any]) -> RelativePath:
        file, name = self._locate(written, part, "call_api")
        call = f"_ask(_load({file!r}).{name}, {config!r}, prompt, messages, variables)"
        return self._add(f"ask_{Path(file).stem}", f"def {{name}}(prompt, messages, variables):\n    return {call}\n")

    def finish(self) -> None:
        if self._functions:
            opening = files(__package__).joinpath("bridge.py.txt").read_text(encoding="utf-8")
            sources = (source.replace("{name}", name, 1) for source, name in self._functions.items())
            text = opening.replace("_NOT_TEXT = []", f"_NOT_TEXT = {sorted(self.typed_variables)!r}")
            self._project.write(self._file, "\n\n".join([text, *sources]))

    def _locate(self, written: str, part: ConfigValue, default: str) -> tuple[str, str]:
        file, name = split_function(written)
        if not all(map(str.isidentifier, (name or default).split("."))):
            raise UntranslatableError("it names no function")
        return RelativePath(self._project.files(file, part)[0]).seen_from(self._file.parent), name or default

    def _add(self, wanted: str, source: str) -> RelativePath:
        if source not in self._functions:
            self._functions[source] = self._names.new(re.sub(r"\W+", "_", wanted, flags=re.ASCII))
        return RelativePath(self._file, f":{self._functions[source]}")


def prints_a_variable(code: str) -> bool:
    """Whether Python code is a template. Other doubled braces may be its own, as in an f-string."""
    return bool(re.search(r"\{\{\s*\w[\w.]*\s*(\|.*?)?\}\}", code))


def _indented(body: str) -> str:
    return textwrap.indent(body, "    ")


def _parses(source: str, mode: str = "exec", name: str | None = None) -> bool:
    try:
        ast.parse(source.replace("{name}", name, 1) if name else source, mode=mode)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
