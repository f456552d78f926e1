"""promptfoo's tests as cases."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from canary.diagnostics import InputError, Place
from canary.documents.promptfoo.templates import VARIABLE, UntranslatableError
from canary.importing.promptfoo import tables
from canary.importing.promptfoo.bridge import Bridge
from canary.importing.promptfoo.checks import CheckImporter
from canary.importing.promptfoo.config import (
    CODE_SUFFIXES,
    DATA_SUFFIXES,
    MAX_DEPTH,
    ConfigValue,
    Project,
    is_file,
    load_config_value,
)
from canary.importing.promptfoo.prompts import Prompts
from canary.importing.suite_text import RelativePath, UniqueNames, non_empty
from canary.support.files import read_text
from canary.support.json_in_text import parse_json
from canary.support.redaction import Redactor

MAX_NAME_LENGTH = 80

_MEDIA = re.compile(r"\.(?:png|jpe?g|gif|webp|bmp|tiff?|svg|pdf|mp[34]|wav|ogg|webm|mov|m4a|flac)$", re.IGNORECASE)
_READ_KEYS = ("description", "name", "vars", "assert", "options", "metadata", "threshold")
_IDLE_OPTIONS = ("provider", "disableVarExpansion", "disableConversationVar", "runSerially", "showThinking")
_INSTEAD = {
    "transform": "the assertions see the reply as it came; test its parts with `json.…` or a Python check",
    "provider": "every case runs on every provider; move this one to a suite of its own",
    "providers": "every case runs on every provider; move this one to a suite of its own",
    "prompts": "every case runs on every prompt; give this one its own `prompt_file`",
    "providerOutput": "script that reply with a `fixture` provider",
    "storeOutputAs": "write these tests as the `turns` of one case",
    "prefix": "add it to the prompt",
    "suffix": "add it to the prompt",
}


@dataclass
class Variables:
    plain: dict[str, Any] = field(default_factory=dict)
    files: dict[str, RelativePath] = field(default_factory=dict)
    matrix: dict[str, list[str]] = field(default_factory=dict)

    @property
    def names(self) -> set[str]:
        return {*self.plain, *self.files, *self.matrix}

    @property
    def texts(self) -> dict[str, str]:
        return {
            name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for name, value in self.plain.items()
        }


class CaseImporter:
    def __init__(self, project: Project, bridge: Bridge, prompts: Prompts) -> None:
        self._project, self._bridge = project, bridge
        self._wanted, self._bare = prompts.variables, prompts.bare
        self.checks = CheckImporter(project, bridge)
        self._names = UniqueNames()
        self.lacking: set[str] = set()
        """The prompts' variables to which some test gives no value."""
        self.defined: set[str] = set()
        self._shared, self._deferred = Variables(), list[ConfigValue]()
        try:
            self.default_test, todo = project.data(project.config["defaultTest"]), []
        except UntranslatableError as why:
            self.default_test = project.config["defaultTest"]
            todo = [project.todo("`defaultTest`", why, self.default_test.place)]
        self._shared = self._variables([self.default_test], todo)
        checks = self.checks.read([self.default_test["assert"]], None, defer=True)
        self._deferred = checks.deferred
        self.defaults = non_empty(
            vars=self._shared.plain,
            var_files=self._shared.files | checks.var_files,
            matrix=self._shared.matrix,
            assertions=self.checks.combined(checks, self.default_test),
            todo=[*todo, *checks.todo, *self._left_of(self.default_test)],
        )

    def cases(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yields each case with the file that it came from."""
        config = self._project.config
        for part in config["tests"].items:
            yield from self._read(part, [], 0)
        for scenario in self._project.listed(config["scenarios"]):
            for setting in list(self._project.listed(scenario["config"])) or [scenario["config"]]:
                for part in scenario["tests"].items or [scenario]:
                    yield from self._read(part, [setting], 0)
        if not (config["tests"].items or config["scenarios"].items):
            yield config.document.file, self._case([config["tests"]])

    def _read(self, part: ConfigValue, around: list[ConfigValue], depth: int) -> Iterator[tuple[str, dict[str, Any]]]:
        if depth > MAX_DEPTH:
            raise InputError("these files name each other without end", part.place, "remove this reference")
        if isinstance(part.value, dict) and not {"path", "$ref"} & part.value.keys():
            yield part.place.file, self._case([*around, part])
            return
        try:
            for test in part.items if isinstance(part.value, list) else self._in_files(part, around):
                if isinstance(test, ConfigValue):
                    yield from self._read(test, around, depth + 1)
                else:
                    yield part.place.file, test
        except UntranslatableError as why:
            todo = self._project.todo(f"the tests of {part['path'].value or part.value}", why, part.place)
            self.lacking.update(self._wanted)
            yield part.place.file, {"name": self._names.new("missing tests"), "prompt": "Hello", "todo": [todo]}

    def _in_files(self, part: ConfigValue, around: list[ConfigValue]) -> Iterator[ConfigValue | dict[str, Any]]:
        """Yields the tests in the files that `part` names, or one `dataset` case for a file that is usable as it is."""
        written, _, sheet = str(part.value).partition("#")
        if not isinstance(part.value, str) or re.search(r"^(?!file)\w+://|\.([cm]?[jt]s|py)(:\w+)?$", written):
            raise UntranslatableError(
                "code or a service makes them; export them as a table, and name that in `dataset`"
            )
        for file in self._project.files(written, part):
            may_stay = not (around or self._deferred)
            if file.suffix.lower() in tables.TABLE_SUFFIXES:
                table = tables.read_table(file, sheet or None, set(self._wanted))
                tests = list(tables.row_tests(table, part.document))
                if may_stay and tables.is_self_contained(table):
                    for assertion in (each for test in tests for each in test["assert"].items):
                        self.checks.count(assertion, carried=True)
                    yield self._dataset(
                        file, set(table.columns), sheet=sheet, expected_columns=tables.expected_columns(table)
                    )
                    continue
            else:
                tests = (
                    self._json_lines(file, part) if file.suffix.lower() == ".jsonl" else load_config_value(file).items
                )
                if not tests:
                    raise UntranslatableError(f"{file.name} is empty")
                if may_stay and file.suffix.lower().startswith(".json") and self._are_only_values(tests):
                    yield self._dataset(file, set(tests[0]["vars"].value))
                    continue
            yield from tests

    def _json_lines(self, file: Path, part: ConfigValue) -> list[ConfigValue]:
        lines = enumerate(read_text(file).split("\n"), 1)
        tests = [
            ConfigValue(parse_json(line), part.document, (str(file), number), Place(str(file), number))
            for number, line in lines
            if line.strip()
        ]
        if broken := next((test for test in tests if not isinstance(test.value, dict)), None):
            raise InputError("this line is no JSON object", broken.place, "write one test on each line")
        return tests

    def _are_only_values(self, tests: list[ConfigValue]) -> bool:
        values = (part.value for test in tests for part in test["vars"].fields.values())
        return (
            all(test["vars"].fields and test.fields.keys() <= {"vars", "description", "metadata"} for test in tests)
            and len({frozenset(test["vars"].fields) for test in tests}) == 1
            and not tests[0]["vars"].fields.keys().isdisjoint(self._wanted)
            and not any(isinstance(value, list) or is_file(value) or "{{" in str(value) for value in values)
        )

    def _dataset(self, file: Path, columns: set[str], **layout: Any) -> dict[str, Any]:
        self._note_names(columns)
        return non_empty(name=self._names.new(file.stem), dataset=RelativePath(file), **layout)

    def _note_names(self, names: set[str]) -> None:
        self.defined |= names | self._shared.names
        self.lacking |= set(self._wanted) - names - self._shared.names

    def _case(self, layers: list[ConfigValue]) -> dict[str, Any]:
        """`layers` are a scenario's setting, if there is one, and the test."""
        todo = [left for layer in layers for left in self._left_of(layer)]
        variables = self._variables(layers, todo)
        self._note_names(variables.names)
        known = {name: text for name, text in self._shared.texts.items() if name not in variables.names}
        texts, others = known | variables.texts, (variables.names | self._shared.names) - {*known, *variables.plain}
        for names in self._bare:
            if not any(name in others or texts.get(name, "").strip() for name in names):
                variables.plain[names[0]] = "(nothing)"
                why = "a prompt cannot be blank; give it some text"
                todo.append(self._project.todo(f"the empty `{names[0]}`", why, layers[-1].place))
        written = [*self._deferred, *(layer["assert"] for layer in layers)]
        checks = self.checks.read(written, texts)
        shared = self.defaults.get("assertions", ())
        tags = [
            f"{key}:{item.value}" if key != "tags" else str(item.value)
            for layer in layers
            for key, part in layer["metadata"].fields.items()
            for item in part.items
            if re.fullmatch(r"[\w.:/-]{1,40}", str(item.value))
        ]
        return non_empty(
            name=self._names.new(self._name(layers, variables)),
            tags=list(dict.fromkeys(tags)),
            vars=variables.plain,
            var_files=variables.files | checks.var_files,
            matrix=variables.matrix,
            assertions=[each for each in self.checks.combined(checks, layers[-1]) if each not in shared],
            todo=[*todo, *checks.todo],
        )

    def _name(self, layers: list[ConfigValue], variables: Variables) -> str:
        labels = (layer["description"].value or layer["name"].value for layer in layers)
        described = ": ".join(str(label) for label in labels if label)
        values = {**{name: file.path.stem for name, file in variables.files.items()}, **variables.texts}
        # Shortest first: that variable tends to be the question, and the longer ones its background.
        used = [text for name, text in values.items() if name in self._wanted and text.strip()] or [*values.values()]
        words = " ".join(Redactor().text(described or ", ".join(sorted(used, key=len))).split())
        limit = MAX_NAME_LENGTH if described else MAX_NAME_LENGTH // 2
        return (words if len(words) <= limit else words[:limit].rsplit(" ", 1)[0].rstrip(",") + "…") or "case"

    def _left_of(self, test: ConfigValue) -> Iterator[str]:
        unread = {key: part for key, part in test.fields.items() if key not in _READ_KEYS}
        unread |= {key: part for key, part in test["options"].fields.items() if key not in _IDLE_OPTIONS}
        if (grader := test["options"]["provider"]).value:
            self.checks.graders.append(grader)
        for key, part in unread.items():
            is_known = (
                key in _INSTEAD or part.path[-2:-1] == ("options",) or key in ("assertScoringFunction", "asserts")
            )
            if is_known and (key, part.value) != ("transform", "output.trim()"):
                yield self._project.todo(f"`{key}`", _INSTEAD.get(key, "a case has nothing like it"), part.place)
            elif not is_known:
                self._project.note(f"a test's `{key}` is left out, as promptfoo ignores it too")

    def _variables(self, layers: list[ConfigValue], todo: list[str]) -> Variables:
        found, parts = Variables(), dict[str, ConfigValue]()
        expands = not any(layer["options"]["disableVarExpansion"].value for layer in (self.default_test, *layers))
        for written in (each for layer in layers for each in layer["vars"].items):
            try:
                files = self._project.files(written.value, written) if isinstance(written.value, str) else []
                for holder in map(load_config_value, files) if files else [written]:
                    parts |= {name: holder[name] for name in (holder.value if isinstance(holder.value, dict) else ())}
            except UntranslatableError as why:
                todo.append(self._project.todo("`vars`", why, written.place))
        for name, part in parts.items():
            try:
                self._read_variable(name, part, found, expands)
            except UntranslatableError as why:
                found.plain[name] = f"(the value of {name})"
                todo.append(self._project.todo(f"the variable `{name}`", why, part.place))
        known = self._shared.texts | found.texts
        for name, value in found.plain.items():
            if isinstance(value, str):
                found.plain[name] = VARIABLE.sub(lambda named: known.get(named[1], named[0]), value)
                if (named := VARIABLE.search(found.plain[name])) and named[1].partition(".")[0] in {"env", *parts}:
                    why_not = "a variable cannot read a file, a list or the environment; put that in the prompt"
                    todo.append(self._project.todo(f"{named[0]} in `{name}`", why_not, parts[name].place))
        return found

    def _read_variable(self, name: str, part: ConfigValue, found: Variables, expands: bool) -> None:
        value = "" if part.value is None else part.as_typed
        is_choice = expands and isinstance(value, list) and bool(value) and isinstance(value[0], str)
        choices = value if is_choice else [value]
        if all(map(is_file, choices)):
            if any(_MEDIA.search(each) or each.partition(".py:")[0].endswith(CODE_SUFFIXES) for each in choices):
                raise UntranslatableError("only text files can be read into a variable")
            files = [file for each in choices for file in self._project.files(each, part)]
            if len(files) > 1:
                found.matrix[f"{name}_file"] = [
                    RelativePath(file).seen_from(self._project.output.parent) for file in files
                ]
                found.files[name] = RelativePath(self._project.output.parent / f"{{{name}_file}}")
            elif files[0].suffix.lower() in DATA_SUFFIXES[:2]:
                found.plain[name] = load_config_value(files[0]).value
            else:
                found.files[name] = RelativePath(files[0])
        elif len(choices) > 1:
            if any(map(is_file, choices)):
                raise UntranslatableError("its values are partly files and partly text")
            found.matrix[name] = list(dict.fromkeys(map(str, choices)))
        else:
            found.plain[name] = choices[0]
            self._bridge.typed_variables.update([name] * (not isinstance(choices[0], str)))
