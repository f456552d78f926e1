"""A promptfoo configuration's values with their places, and the record of what was imported and what was not."""

import glob
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from canary.diagnostics import Diagnostic, InputError, Place, warning
from canary.documents.promptfoo.templates import UntranslatableError
from canary.documents.yaml_document import DataPath, Document, load_document
from canary.importing.suite_text import RelativePath
from canary.support.redaction import excerpt

FILE = "file://"
DATA_SUFFIXES = (".yaml", ".yml", ".json")
CODE_SUFFIXES = (".js", ".cjs", ".mjs", ".ts", ".cts", ".mts", ".py", ".rb", ".sh", ".go")
MAX_DEPTH = 20


@dataclass(frozen=True)
class ConfigValue:
    value: Any
    document: Document
    path: DataPath = ()
    row: Place | None = None
    """Set for a value that was made from a table's row, and so has no place in the document."""

    @property
    def place(self) -> Place:
        return self.row or self.document.place(self.path)

    @property
    def fields(self) -> dict[str, "ConfigValue"]:
        """The keys whose value is not null."""
        keys = self.value if isinstance(self.value, dict) else ()
        return {key: part for key in keys if (part := self[key]).value is not None}

    @property
    def items(self) -> list["ConfigValue"]:
        """A lone value is a list of one."""
        if isinstance(self.value, list):
            return [self[index] for index, item in enumerate(self.value) if item is not None]
        return [] if self.value is None else [self]

    @property
    def as_typed(self) -> Any:
        """The value, except that a number such as 1.10 is returned as text, so as not to lose a digit."""
        spelling = self.document.spelling(self.path) if type(self.value) is float and not self.row else None
        return spelling if spelling and spelling != str(self.value) else self.value

    def __getitem__(self, key: str | int) -> "ConfigValue":
        has_it = isinstance(self.value, list) and isinstance(key, int) and key < len(self.value)
        has_it = has_it or (isinstance(self.value, dict) and key in self.value)
        part = ConfigValue(self.value[key] if has_it else None, self.document, (*self.path, key), self.row)
        return part._target() if isinstance(part.value, dict) and "$ref" in part.value else part

    def _target(self) -> "ConfigValue":
        """Follows a `$ref` within the file. A broken one is returned as is, and later reported as untranslatable."""
        pointer, value, path = str(self.value["$ref"]), self.document.data, []
        for name in pointer.split("/")[1:] if pointer.startswith("#/") else [""]:
            try:
                path.append(int(name) if isinstance(value, list) else name.replace("~1", "/"))
                value = value[path[-1]]
            except (LookupError, TypeError, ValueError):
                return self
        return ConfigValue(value, self.document, tuple(path))


def is_file(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(FILE)


def split_function(written: str) -> tuple[str, str | None]:
    """Splits `file://checks.py:polite` into the file and the function."""
    file, colon, name = written.removeprefix(FILE).strip().rpartition(":")
    return (file, name) if colon and file.endswith(CODE_SUFFIXES) else (file + colon + name, None)


@dataclass
class Project:
    config: ConfigValue
    output: Path
    written: dict[Path, str] = field(default_factory=dict)
    """The files that go beside the suite."""
    left: dict[Diagnostic, None] = field(default_factory=dict)
    """What is left to do."""
    notes: dict[str, None] = field(default_factory=dict)
    """What was carried over with another meaning."""
    assertions: dict[tuple[str, DataPath], tuple[str, bool]] = field(default_factory=dict)
    """Each assertion's type and whether it was carried over, keyed by where it is written."""

    @property
    def folder(self) -> Path:
        return self.config.document.folder

    def beside(self, ending: str) -> Path:
        return self.output.with_name(self.output.stem + ending)

    def write(self, file: Path, text: str) -> RelativePath:
        self.written[file] = text
        return RelativePath(file)

    def note(self, text: str) -> None:
        self.notes[text] = None

    def todo(self, what: str, why: str | UntranslatableError, place: Place) -> str:
        """Records something that was not carried over, and returns the text for the suite's `todo`."""
        self.left[warning(f"{excerpt(what, 100)} is not carried over: {why}", place)] = None
        return f"{what} ({Path(place.file).name}:{place.line}): {why}"

    def files(self, written: str, part: ConfigValue) -> list[Path]:
        """The files that a name or glob matches. Raises UntranslatableError if there are none."""
        name = written.removeprefix(FILE).strip().replace("\\", "/")
        for folder in () if "\0" in name else (self.folder, part.document.folder):
            matches = [name] if os.path.isfile(folder / name) else glob.glob(name, root_dir=folder, recursive=True)
            if found := [folder / match for match in sorted(matches) if os.path.isfile(folder / match)]:
                return found
        raise UntranslatableError(f"there is no file {excerpt(name)}")

    def data(self, part: ConfigValue) -> ConfigValue:
        """The content of the YAML or JSON file that `part` names, or `part` itself if it names none."""
        if not (is_file(part.value) and part.value.lower().endswith(DATA_SUFFIXES)):
            return part
        return load_config_value(self.files(part.value, part)[0])

    def listed(self, part: ConfigValue, depth: int = 0) -> Iterator[ConfigValue]:
        """The items of a list, with YAML and JSON files expanded in place. A missing file stays as an item."""
        if depth > MAX_DEPTH:
            raise InputError("these files name each other without end", part.place, "remove this reference")
        for item in part.items:
            try:
                is_data = is_file(item.value) and item.value.lower().endswith(DATA_SUFFIXES)
                inner = list(map(load_config_value, self.files(item.value, item))) if is_data else None
            except UntranslatableError:
                inner = None
            inner = [item] if isinstance(item.value, list) else inner
            yield from (each for part in inner for each in self.listed(part, depth + 1)) if inner else [item]


def load_config_value(file: Path) -> ConfigValue:
    document = load_document(file)
    return ConfigValue(document.data, document)
