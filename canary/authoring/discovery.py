"""Finding the suites, policies and waivers in a folder."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from canary.authoring.file_kinds import broken_text_is_ours, is_ours
from canary.diagnostics import InputError
from canary.documents.yaml_document import parse_document
from canary.support.files import MAX_TEXT_BYTES, decode_loosely, read_bytes, unreadable

_NOT_THE_USERS = ("node_modules", "site-packages", "__pycache__", "__MACOSX")
_TEXT_NAMES = (".policy", ".policy.txt")
_OUR_NAME = re.compile(r"(^|[._-])(canary|policy|suite|waivers)\.(ya?ml|json)$")
_OUR_SCHEMA = re.compile(r"\$schema=\S*\b(llm-canary|suite|policy|waivers)\.schema\.json")
# Polkit and Java have files named *.policy too.
_FOREIGN_POLICY = re.compile(r"\A\s*<|^\s*grant\b[^\n]*\{", re.MULTILINE)


def files_in(folder: Path, errors: list[InputError]) -> Iterator[Path]:
    """Yields files sorted by name. Folders that cannot be listed are added to `errors`."""

    def note(error: OSError) -> None:
        errors.append(unreadable(Path(error.filename), error))

    for parent, folders, names in os.walk(folder, onerror=note):
        folders[:] = sorted(name for name in folders if _holds_own_files(Path(parent, name)))
        yield from filter(is_meant_for_us, (Path(parent, name) for name in sorted(names)))


def _holds_own_files(folder: Path) -> bool:
    hidden = folder.name.startswith(".")
    return not hidden and folder.name not in _NOT_THE_USERS and not os.path.exists(folder / "pyvenv.cfg")


def is_meant_for_us(path: Path) -> bool:
    name = path.name.lower()
    if not _may_be_ours(name):
        return False
    if os.path.exists(path) and not os.path.isfile(path):
        return False  # Opening a pipe would wait for ever.
    if name.endswith(".json") and os.path.isfile(path) and path.stat().st_size > MAX_TEXT_BYTES:
        return False
    try:
        data = read_bytes(path)
    except InputError:
        return not name.endswith(".json")  # It might be ours, so it must be reported.
    return text_is_meant_for_us(decode_loosely(data), name)


def _may_be_ours(name: str) -> bool:
    if name.startswith(("._", ".#", "~$")) or name.endswith(".schema.json"):
        return False
    return name.endswith((*_TEXT_NAMES, ".yaml", ".yml", ".json"))


def text_is_meant_for_us(text: str, name: str) -> bool:
    """`name` is the file's name, without its folder."""
    name = name.lower()
    if not _may_be_ours(name):
        return False
    if name.endswith(_TEXT_NAMES):
        return not _FOREIGN_POLICY.search(text)
    return (_json_is_ours if name.endswith(".json") else _yaml_is_ours)(text, name)


def _json_is_ours(text: str, name: str) -> bool:
    try:
        return is_ours(json.loads(text), named_as_ours=bool(_OUR_NAME.search(name)))
    except (ValueError, RecursionError):
        if '"format_version"' in text[:200]:  # A result that was cut off.
            return False
        return bool(re.search(r'"(assertions|forbidden_tools|required_tools|required_order)"\s*:\s*\[', text[:100_000]))


def _yaml_is_ours(text: str, name: str) -> bool:
    if _OUR_SCHEMA.search(text[:1000]):
        return True
    named = bool(_OUR_NAME.search(name))
    try:
        data = parse_document(text, name).data
    except InputError:
        return broken_text_is_ours(text, named_as_ours=named) or name in ("canary.yaml", "canary.yml")
    if isinstance(data, str):  # a full-width colon after the only key makes the file parse as a string
        return broken_text_is_ours(text, named_as_ours=named)
    return is_ours(data, named_as_ours=named) if data else named
