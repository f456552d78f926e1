"""The case files that a suite includes."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from canary.diagnostics import InputError, Place
from canary.documents.references import find_file
from canary.documents.suite_source import SuiteSource
from canary.documents.yaml_document import DataPath, Document, load_document, parse_document
from canary.support.files import read_text

MAX_DEPTH = 20
MAX_FOLDERS_UP = 3

SUITE_ONLY_KEYS = ("providers", "judge", "drift", "gate")
_SUFFIXES = (".yaml", ".yml", ".json")
_INCLUDE_KEY = re.compile(r"""^(?:\s*")?include"?\s*:""", re.MULTILINE)


class Includes:
    def __init__(self, suite: SuiteSource, edited: Document | None = None) -> None:
        """`edited` is an editor's unsaved buffer, which is used in place of its file."""
        self.sources = [suite]
        """The suite and every file that has been read for it."""
        self._seen = {os.path.realpath(suite.document.file)}
        self._edited = {os.path.realpath(edited.file): edited} if edited else {}

    def of(self, source: SuiteSource, depth: int) -> Iterator[SuiteSource]:
        """A file is read once, however many patterns match it."""
        for path, pattern in source.items(("include",)):
            if depth >= MAX_DEPTH:
                source.error(f"this passes the limit of {MAX_DEPTH} includes within includes", path, "flatten them")
                return
            for file in self._files(source, path, pattern):
                if (key := os.path.realpath(file)) not in self._seen:
                    self._seen.add(key)
                    if included := self._open(self._edited.get(key) or file, source):
                        self.sources.append(included)
                        yield included

    def _files(self, source: SuiteSource, path: DataPath, pattern: str) -> list[Path]:
        document = source.document
        if not source.access.files or "\0" in pattern or not _is_pattern(pattern, document.folder):
            return list(filter(None, [find_file(pattern, document, path, source.access, source.problems)]))
        own = os.path.realpath(document.file)
        files = [file for file in _matches(pattern, document.folder) if os.path.realpath(file) != own]
        if not files:
            hint = "paths start from this file's folder, and case files end in .yaml, .yml or .json"
            source.error(f"no case file matches `{pattern}`", path, hint)
        return files

    def _open(self, file: Path | Document, suite: SuiteSource) -> SuiteSource | None:
        with suite.problems.collecting():
            document = file if isinstance(file, Document) else load_document(file)
            if document.data is None:
                raise InputError("this case file is empty", Place(document.file), "give it `cases`, or remove it")
            listed = document.under("cases") if isinstance(document.data, list) else document
            source = SuiteSource(listed, suite.access, suite.problems)
            for key in filter(listed.data.__contains__, SUITE_ONLY_KEYS):
                hint = f"move it to {self.sources[0].document.file}, or leave this file out of `include`"
                suite.problems.error(f"an included file cannot have `{key}`", listed.place((key,), key=True), hint)
            return source
        return None


def _is_pattern(written: str, folder: Path) -> bool:
    return bool(re.search(r"[*?\[]", written)) and not os.path.isfile(folder / written)


def _matches(pattern: str, folder: Path) -> list[Path]:
    names = glob.glob(pattern.replace("\\", "/"), root_dir=folder, recursive=True)
    files = (folder / name for name in sorted(names) if name.lower().endswith(_SUFFIXES))
    return list(filter(os.path.isfile, files))


def including_suite(document: Document) -> Document | None:
    """The suite that includes this file, directly or not."""
    chain = {os.path.realpath(document.file): document}
    while parent := _parent_of([*chain.values()][-1]):
        if (key := os.path.realpath(parent.file)) in chain:
            return None  # the files include each other, so there is no top-level suite
        chain[key] = parent
    return [*chain.values()][-1] if len(chain) > 1 else None


def _parent_of(document: Document) -> Document | None:
    """Looks for a file that includes `document`, in its folder and a few folders above."""
    is_suite = isinstance(document.data, dict) and any(key in document.data for key in SUITE_ONLY_KEYS)
    if is_suite or not os.path.isfile(document.file):
        return None
    own = Path(document.file).resolve()
    for folder in own.parents[: MAX_FOLDERS_UP + 1]:
        for file in sorted(folder.glob("*.y*ml")):
            if file != own and (suite := _if_it_includes(file, own)):
                return suite
        if os.path.exists(folder / ".git"):
            break
    return None


def _if_it_includes(file: Path, included: Path) -> Document | None:
    with suppress(InputError, OSError, ValueError):
        if os.path.isfile(file) and _INCLUDE_KEY.search(text := read_text(file)):
            document = parse_document(text, os.path.relpath(file))
            written = document.data.get("include") if isinstance(document.data, dict) else None
            patterns = [each for each in (written if isinstance(written, list) else [written]) if isinstance(each, str)]
            if any(match.resolve() == included for pattern in patterns for match in _matches(pattern, file.parent)):
                return document
    return None
