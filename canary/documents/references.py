"""Finding the files that a document names."""

import os
from pathlib import Path

from canary.diagnostics import Problems
from canary.documents.yaml_document import DataPath, Document
from canary.support.access import Access
from canary.support.files import unreadable
from canary.wording import phrase


def find_file(written: str, document: Document, path: DataPath, access: Access, problems: Problems) -> Path | None:
    """Returns the file named at `path`. If it cannot be used, adds the reason to `problems` and returns None."""
    place = document.place(path)
    if not access.files:
        problems.error(phrase("file.not_allowed", file=written), place)
        return None
    if "\0" in written:
        problems.error(phrase("file.nul"), place)
        return None
    # A path typed on Windows must also work in CI.
    spellings = [Path(os.path.expanduser(spelling)) for spelling in (written, written.replace("\\", "/"))]
    for spelling in spellings:
        if os.path.isfile(document.folder / spelling):
            return document.folder / spelling
    for spelling in spellings:
        if os.path.isfile(spelling):
            relative = Path(os.path.relpath(spelling, document.folder)).as_posix()
            problems.warn(phrase("file.from_working_directory", file=written, relative=relative), place)
            return spelling
    expected = document.folder / spellings[-1]
    if os.path.exists(expected):
        problems.error(phrase("file.not_a_file", file=written), place)
    else:
        hint = unreadable(expected, FileNotFoundError()).diagnostics[0].hint
        problems.error(phrase("file.not_found", file=expected, advice=hint), place)
    return None


def find_code_folder(function: str, document: Document, path: DataPath, access: Access, problems: Problems) -> Path:
    """The folder from which `file.py:function` or `module:function` is looked for. Nothing is imported."""
    file = function.rpartition(":")[0]
    if access.files and file.endswith(".py") and "${" not in file:
        found = find_file(file, document, path, access, problems)
        if found == Path(file):
            return Path()
    return document.folder


def find_model(written: str, document: Document, path: DataPath, access: Access, problems: Problems) -> str:
    """The path of a model's folder if there is one beside the document, else the name as written."""
    if not access.files:
        problems.error(phrase("file.model_not_allowed"), document.place(path))
    elif os.path.isdir(document.folder / written):
        return os.path.abspath(document.folder / written)
    return written
