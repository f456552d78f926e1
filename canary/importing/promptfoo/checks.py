"""The `assert` list of a promptfoo test as a case's assertions, with its sets, files and Python."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from canary.diagnostics import InputError, Place
from canary.documents.jinja_prompts import render
from canary.documents.promptfoo.assertions import SCORED_OTHERWISE, Written, translate
from canary.documents.promptfoo.templates import UntranslatableError, is_template
from canary.importing.promptfoo.bridge import Bridge, prints_a_variable
from canary.importing.promptfoo.config import CODE_SUFFIXES, ConfigValue, Project, is_file, split_function
from canary.importing.suite_text import RelativePath, UniqueNames, non_empty
from canary.support.files import read_text

Values = Mapping[str, str]


@dataclass
class ImportedChecks:
    assertions: list[Written] = field(default_factory=list)
    var_files: dict[str, RelativePath] = field(default_factory=dict)
    todo: list[str] = field(default_factory=list)
    deferred: list[ConfigValue] = field(default_factory=list)
    """The assertions of `defaultTest` that can be translated only once a test's values are known."""


class CheckImporter:
    def __init__(self, project: Project, bridge: Bridge) -> None:
        self._project, self._bridge = project, bridge
        self._file_names: dict[RelativePath, str] = {}
        self._names = UniqueNames("_")
        self.kinds: set[str] = set()
        """The types that were carried over."""
        self.graders: list[ConfigValue] = []

    def read(self, parts: list[ConfigValue], values: Values | None, *, defer: bool = False) -> ImportedChecks:
        checks = ImportedChecks()
        for part in (each for written in parts for each in self._project.listed(written)):
            self._read_one(part, values, checks, defer)
        return checks

    def count(self, part: ConfigValue, *, carried: bool) -> None:
        kind, key = str(part["type"].value or "without a type").removeprefix("not-"), (part.document.file, part.path)
        carried = carried and self._project.assertions.get(key, (kind, True))[1]
        self._project.assertions[key] = kind, carried
        if carried:
            self.kinds.add(kind)
        if carried and kind in SCORED_OTHERWISE:
            self._project.note(f"`{kind}` is scored by another prompt or model here, so check its threshold")
        if carried and kind.startswith("is-valid-"):
            self._project.note(f"`{kind}` asks for a call, but no longer holds its arguments to their schema")

    def _read_one(self, part: ConfigValue, values: Values | None, checks: ImportedChecks, defer: bool) -> None:
        if part["type"].value == "assert-set":
            self._read_set(part, values, checks, defer)
            return
        try:
            written = self._translate(part, values, checks)
        except UntranslatableError as why:
            if defer and is_template(str(part["value"].value)):
                checks.deferred.append(part)
                return
            value = part["value"].value if isinstance(part.value, dict) else part.value
            shown = value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)
            what = " ".join(filter(None, [str(part["type"].value or "the assertion"), shown and f"`{shown.strip()}`"]))
            checks.todo.append(self._project.todo(what, why, part.place))
            self.count(part, carried=False)
            return
        self.count(part, carried=True)
        self.graders += [part["provider"]] * bool(part["provider"].value and "similar" not in part["type"].value)
        is_advice = part["weight"].value == 0
        marked = [{"warn": each} if is_advice and isinstance(each, str) else each for each in written]
        checks.assertions += [each for each in marked if each not in checks.assertions]

    def _read_set(self, part: ConfigValue, values: Values | None, checks: ImportedChecks, defer: bool) -> None:
        inner = self.read([part["assert"]], values, defer=defer)
        checks.assertions += self.combined(inner, part)
        checks.var_files |= inner.var_files
        checks.todo += inner.todo
        checks.deferred += inner.deferred

    def combined(self, checks: ImportedChecks, holder: ConfigValue) -> list[Written]:
        """The assertions of a test or a set, which may ask for only a share of them to hold."""
        threshold, parts = holder["threshold"].value, holder["assert"].items
        if not isinstance(threshold, int | float) or threshold >= 1 or len(parts) < 2:
            return checks.assertions
        sentences = [
            each for each in checks.assertions if isinstance(each, str) and not each.startswith(("must", "never"))
        ]
        is_plain = len(sentences) == len(checks.assertions) == len(parts) and not any(
            each["weight"].value for each in parts
        )
        if is_plain and 0 < threshold <= 1 / len(parts):
            return [" or ".join(sentences)]
        self._project.note("where a `threshold` asked for a share of several assertions, all of them must now hold")
        return checks.assertions

    def _translate(self, part: ConfigValue, values: Values | None, checks: ImportedChecks) -> list[Written]:
        if not isinstance(part["type"].value, str):
            raise UntranslatableError("it has no `type`, or its file is missing")
        assertion, value = dict(part.value), part["value"]
        if assertion["type"] in ("python", "not-python") and not assertion.get("transform"):
            return [self._python(part, values)]
        assertion["value"] = value.as_typed
        if is_file(value.value) and not split_function(value.value)[0].endswith(CODE_SUFFIXES):
            assertion["value"] = self._from_file(value, assertion["type"], checks)
        try:
            return translate(assertion)
        except UntranslatableError:
            if values is None or not is_template(str(assertion["value"])):
                raise
        return translate(assertion | {"value": _rendered(assertion["value"], values)})

    def _python(self, part: ConfigValue, values: Values | None) -> Written:
        code, negated = str(part["value"].value), part["type"].value.startswith("not-")
        code = f"file://{code}" if re.fullmatch(r"[\w./-]+\.py(:\w+)?", code) else code
        if values is not None and prints_a_variable(code):
            code = _rendered(code, values)
        function = self._bridge.check(code, part, negated=negated, threshold=part["threshold"].value)
        return non_empty(type="python", value=function, params=part["config"].fields and part["config"].value)

    def _from_file(self, value: ConfigValue, kind: str, checks: ImportedChecks) -> Any:
        """Reads an assertion's value from a file. Plain text stays in the file, and is referred to as a variable."""
        if (data := self._project.data(value)) is not value:
            return data.value
        file = RelativePath(self._project.files(value.value, value)[0])
        if "{" in (text := read_text(file.path).strip()) or re.search("regex|json|-any|-all", kind):
            return text
        if file not in self._file_names:
            self._file_names[file] = self._names.new("file_" + re.sub(r"\W", "_", file.path.stem))
        checks.var_files[self._file_names[file]] = file
        return f"{{{{{self._file_names[file]}}}}}"


def _rendered(value: Any, values: Values) -> Any:
    if isinstance(value, list):
        return [_rendered(item, values) for item in value]
    try:
        return render(value, values, Place("")) if isinstance(value, str) else value
    except InputError as error:
        raise UntranslatableError(error.diagnostics[0].message) from None
