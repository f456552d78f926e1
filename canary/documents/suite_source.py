"""Access to one validated file of a suite. Invalid parts read as absent, so that loading can report more errors."""

import re
from typing import Any, NamedTuple

from canary.diagnostics import Place, Problems
from canary.documents.schema import MAX_FAULTS, find_faults
from canary.documents.sentences import is_sentence
from canary.documents.stray_syntax import lost_escapes
from canary.documents.yaml_document import DataPath, Document
from canary.support.access import Access
from canary.support.patterns import compile_pattern

_TIGHT_COMMENT = re.compile(r" #[^ #\n]")


class SuiteSource:
    def __init__(
        self,
        document: Document,
        access: Access,
        problems: Problems,
        *,
        needs_cases: bool = True,
        is_validated: bool = False,
    ) -> None:
        """The files of one suite share their `problems`."""
        self.document = document
        self.access = access
        self.problems = problems
        self.problems.add(*document.repeated_keys, *lost_escapes(document))
        self._may_be_cut = bool(_TIGHT_COMMENT.search(document.lines.text))
        self._refused: set[DataPath] = set()
        self._flawed: set[DataPath] = set()
        found = () if is_validated else find_faults(document, "suite")
        faults = [fault for fault in found if needs_cases or fault.path != ("cases",)]
        for path, diagnostic in faults:
            if not self._is_in_sentence(path):
                self.problems.add(diagnostic)
                self._refused.add(path)
                self._flawed.update(path[:length] for length in range(len(path) + 1))
        if len(faults) >= MAX_FAULTS:
            self.problems.error(f"stopped after {MAX_FAULTS} problems", Place(document.file), "mend these first")
        if len(faults) >= MAX_FAULTS or () in self._refused:
            self.problems.raise_errors()

    def _is_in_sentence(self, path: DataPath) -> bool:
        """YAML makes a mapping of a sentence with `: ` in it, which `sentence_at` explains better."""
        return path[-3:-2] in (("assertions",), ("gate",)) and is_sentence(self.get(path[:-1]))

    def get(self, path: DataPath, default: Any = None) -> Any:
        """The value at `path`; `default` if there is none, or if the schema refused it or one of its parents."""
        if self._refused and any(path[: length + 1] in self._refused for length in range(len(path))):
            return default
        value = self.document.data
        for part in path:
            if value is None or (isinstance(part, str) and part not in value):
                return default
            value = value[part]
        return value

    def is_valid(self, path: DataPath) -> bool:
        """Whether the schema found nothing wrong at `path` or within it."""
        return path not in self._flawed

    def items(self, path: DataPath) -> list[tuple[DataPath, Any]]:
        """The items of a list that the schema did not refuse, with their paths. Lone text is a list of one."""
        value = self.get(path, ())
        if isinstance(value, str):
            return [(path, value)]
        return [((*path, index), item) for index, item in enumerate(value) if (*path, index) not in self._refused]

    def valid_items(self, path: DataPath) -> list[tuple[DataPath, Any]]:
        return [(at, item) for at, item in self.items(path) if at not in self._flawed]

    def error(self, message: str, path: DataPath, hint: str) -> None:
        self.problems.error(message, self.document.place(path), hint)

    def regex(self, path: DataPath) -> str | None:
        """The regex at `path`, if it is a valid one."""
        if (pattern := self.get(path)) is not None:
            with self.problems.collecting():
                return compile_pattern(pattern, place=self.document.place(path)).source
        return None

    def warn_if_cut(self, path: DataPath) -> None:
        """Warns if YAML took part of the text for a comment: `value: Order #123` is only `Order`."""
        if self._may_be_cut and _TIGHT_COMMENT.match(self.document.rest_of_line(path)):
            hint = "put the whole text in quotes; if it is a comment, put a space after the #"
            self.problems.warn("YAML drops the rest of this line as a comment", self.document.place(path), hint)


class ValueRef(NamedTuple):
    """A reference to a value in one of a suite's files. A case may inherit values from another file's `defaults`."""

    source: SuiteSource
    path: DataPath

    @property
    def value(self) -> Any:
        return self.source.get(self.path)

    @property
    def place(self) -> Place:
        return self.source.document.place(self.path)

    def at(self, *keys: str | int) -> "ValueRef":
        return ValueRef(self.source, (*self.path, *keys))
