"""A YAML or JSON file as plain data that remembers where each value stood and how it was spelt."""

import gc
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from canary.diagnostics import Diagnostic, InputError, Place
from canary.documents.positions import Lines, character_spans
from canary.documents.scalars import plain_value
from canary.documents.yaml_errors import TOO_DEEP, refuse_control_characters, syntax_problem
from canary.documents.yaml_nodes import Composer, YamlNode
from canary.language.source import SourceText
from canary.support.files import read_text
from canary.wording import phrase

DataPath = tuple[str | int, ...]


class Document:
    def __init__(self, lines: Lines, root: YamlNode, *, is_json: bool, repeated_keys: Sequence[Diagnostic]) -> None:
        self.file = lines.file
        self.folder = Path(lines.file).parent
        self.lines = lines
        self.data: Any = _plain_data(root)
        """None for an empty file. Keys are always text, and each alias is a copy."""
        self.repeated_keys = repeated_keys
        """Errors that `check_schema` reports beside its own."""
        self._root = root
        self._is_json = is_json

    def under(self, *keys: str) -> "Document":
        """A copy with the whole file nested under `keys`, so that it can be validated against a part of a schema."""
        root = self._root
        for key in reversed(keys):
            root = YamlNode({key: (root, root)}, root.start, root.end)
        return Document(self.lines, root, is_json=self._is_json, repeated_keys=self.repeated_keys)

    def node(self, path: DataPath, *, key: bool = False) -> YamlNode:
        """The node at `path`, or the last one on the way to it."""
        name = node = self._root
        for part in path:
            content = node.content
            if type(content) is dict and part in content:
                name, node = content[part]
            elif type(content) is list and type(part) is int and part < len(content):
                name = node = content[part]
            else:
                break
        return name if key else node

    def place(self, path: DataPath, *, key: bool = False) -> Place:
        """Where the value at `path` stands, or its key."""
        node = self.node(path, key=key)
        if node.start == node.end:
            node = self.node(path, key=True)
        return self.lines.place(node.start, node.end)

    def spelling(self, path: DataPath) -> str | None:
        """A scalar as it was typed. None where nothing was typed, and for JSON's null."""
        node = self.node(path)
        if not isinstance(node.content, str):
            return None
        return None if not node.style and node.content == ("null" if self._is_json else "") else node.content

    def source_text(self, path: DataPath) -> SourceText:
        """The scalar at `path`, able to point at any word of itself through quotes, escapes and folding."""
        node = self.node(path)
        value = node.content if isinstance(node.content, str) else ""
        style = node.style.strip("!")
        quote = len(style)
        if style not in ("|", ">") and self.lines.text[node.start + quote : node.end - quote] == value:
            start = node.start + quote
            return SourceText(value, lambda offset, length: self.lines.place(start + offset, start + offset + length))
        spans: list[tuple[int, int]] = []

        def locate(offset: int, length: int) -> Place:
            if not spans:
                spans.extend(character_spans(value, self.lines.text, node.start, node.end, style))
            first, last = min(offset, len(value)), min(offset + max(length, 1) - 1, len(value))
            return self.lines.place(spans[first][0], spans[last][1])

        return SourceText(value, locate)

    def rest_of_line(self, path: DataPath) -> str:
        """What follows an unquoted scalar on its last line, such as a comment."""
        node = self.node(path)
        if node.style or not isinstance(node.content, str) or self._is_json:
            return ""
        return self.lines.text[node.end : node.end + 500].partition("\n")[0].rstrip()


def _plain_data(node: YamlNode) -> Any:
    content = node.content
    if isinstance(content, str):
        return content if node.style else plain_value(content)
    if isinstance(content, list):
        return [_plain_data(item) for item in content]
    return {name: _plain_data(value) for name, (_, value) in content.items()}


@contextmanager
def collector_paused() -> Iterator[None]:
    """Loading makes many objects and no cycles, so collecting garbage meanwhile would only double its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def load_document(path: Path) -> Document:
    return parse_document(read_text(path), str(path))


def parse_document(text: str, file: str) -> Document:
    lines = Lines(text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), file)
    composer = Composer(lines)
    with collector_paused():
        is_json = _is_json(lines.text)
        root = composer.from_json() if is_json else _compose_yaml(composer, lines)
        return Document(lines, root, is_json=is_json, repeated_keys=composer.repeated_keys)


def document_from_data(data: Any, file: str) -> Document:
    """Places point into the data as indented JSON."""
    try:
        text = json.dumps(data, indent=1, ensure_ascii=False, default=str)
    except RecursionError:
        raise InputError(TOO_DEEP, Place(file)) from None
    except (TypeError, ValueError) as error:
        raise InputError(phrase("yaml.not_json_data", reason=str(error)), Place(file)) from None
    return parse_document(text.encode("utf-8", "backslashreplace").decode(), file)


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        json.loads(text, parse_int=len, object_pairs_hook=len)
    except (ValueError, RecursionError):
        return False
    return True


def _compose_yaml(composer: Composer, lines: Lines) -> YamlNode:
    refuse_control_characters(lines)
    try:
        return composer.from_yaml()
    except yaml.MarkedYAMLError as error:
        raise InputError([syntax_problem(error, lines)]) from None
    except UnicodeDecodeError:
        raise InputError(phrase("yaml.unreadable_tag"), Place(lines.file)) from None
