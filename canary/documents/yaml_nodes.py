"""Builds a tree with positions from a parser's events.

PyYAML's own composer recurses in C, where deep nesting crashes the process, and lets a repeated key win.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from canary.diagnostics import Diagnostic, InputError, diagnostic
from canary.documents.positions import Lines
from canary.documents.yaml_errors import LOADER, MAX_DEPTH, TOO_DEEP, punctuation_typo
from canary.wording import Phrase, phrase

MAX_VALUES = 2_000_000
MAX_ALIASED_VALUES = 1_000_000
MAX_ALIASED_CHARACTERS = 100_000_000

_CORE_TAGS = frozenset(f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "map", "seq"))
_ENDS = (yaml.MappingEndEvent, yaml.SequenceEndEvent)
_PROPERTIES = re.compile(r"(?:[&!]\S*\s+(?:#.*\s+)*)*")
_JSON_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[\[\]{}]|[^\s,:\[\]{}]+')
# libyaml follows YAML 1.1, where these end a line. Stand-ins of the same length carry them through it.
_SEPARATORS, _STAND_INS = "\x85\u2028\u2029", "\U0010fffb\U0010fffc\U0010fffd"


class YamlNode:
    """A scalar's spelling, a list of nodes, or a mapping from each key to its key node and value node."""

    __slots__ = ("characters", "content", "depth", "end", "start", "style", "values")

    def __init__(self, content: Any, start: int, end: int, style: str = "") -> None:
        self.content = content
        self.start = start
        self.end = end
        self.style = style
        """A scalar's quote or block sign; `!` for unquoted text tagged as a string; empty if plain."""
        self.values, self.characters, self.depth = 1, len(content), 0


class Composer:
    """Raises InputError past a limit, and PyYAML's own errors for bad syntax."""

    def __init__(self, lines: Lines) -> None:
        self.repeated_keys: list[Diagnostic] = []
        self._lines = lines
        self._anchors: dict[str, YamlNode] = {}
        self._aliased_values = self._aliased_characters = self._values = 0
        self._has_separators = any(separator in lines.text for separator in _SEPARATORS)

    def from_json(self) -> YamlNode:
        """For text known to be valid JSON, not all of which libyaml reads: tabs, surrogate pairs, long keys."""
        tokens = _JSON_TOKEN.finditer(self._lines.text)
        return self._json_node(next(tokens), tokens, 0)

    def _json_node(self, token: re.Match[str], tokens: Iterator[re.Match[str]], depth: int) -> YamlNode:
        self._values += 1
        if self._values > MAX_VALUES:
            raise self._too_many_values(token.start())
        if token[0][0] == '"':
            node = YamlNode(json.loads(token[0]), *token.span(), '"')
            if "\\u" in token[0] and re.search("[\ud800-\udfff]", node.content):
                raise self._error(phrase("yaml.half_surrogate"), node)
            return node
        if token[0] not in ("[", "{"):
            return YamlNode(token[0], *token.span())
        node = self._open({} if token[0] == "{" else [], token.start(), depth)
        children = []
        while (token := next(tokens))[0] not in ("]", "}"):
            children.append(self._json_node(token, tokens, depth + 1))
        return self._close(node, children, token.end())

    def from_yaml(self) -> YamlNode:
        text = self._lines.text
        parser: Any = LOADER(text.translate(str.maketrans(_SEPARATORS, _STAND_INS)) if self._has_separators else text)
        self._next_event = parser.get_event
        documents = []
        while not isinstance(event := self._next_event(), yaml.StreamEndEvent):
            if isinstance(event, yaml.DocumentStartEvent):
                root = self._yaml_node(self._next_event(), 0)
                if root.content != "":
                    documents.append(root)
                if len(documents) > 1:
                    start = YamlNode("", event.start_mark.index, event.end_mark.index)  # type: ignore[union-attr]
                    raise self._error(phrase("yaml.second_document"), start)
        return documents[0] if documents else YamlNode("", 0, 0)

    def _yaml_node(self, event: Any, depth: int) -> YamlNode:
        start = event.start_mark.index
        self._values += 1
        if self._values > MAX_VALUES:
            raise self._too_many_values(start)
        kind = type(event)
        if kind is yaml.ScalarEvent:
            node = YamlNode(event.value, start, event.end_mark.index, event.style or "")
            if self._has_separators:
                node.content = node.content.translate(str.maketrans(_STAND_INS, _SEPARATORS))
        elif kind is yaml.AliasEvent:
            return self._alias(event, depth)
        else:
            node = self._open({} if kind is yaml.MappingStartEvent else [], start, depth)
            children = []
            while type(inner := self._next_event()) not in _ENDS:
                children.append(self._yaml_node(inner, depth + 1))
            self._close(node, children, inner.end_mark.index)
        if event.anchor or event.tag:
            self._apply_properties(event, node)
        return node

    def _apply_properties(self, event: Any, node: YamlNode) -> None:
        if event.tag and event.tag not in _CORE_TAGS:
            raise self._error(phrase("yaml.tag"), node)
        if isinstance(node.content, str):
            if properties := _PROPERTIES.match(self._lines.text, node.start, node.end):
                node.start = properties.end()
            if event.tag and event.tag.endswith("str"):
                node.style = node.style or "!"
        if event.anchor:
            self._anchors[event.anchor] = node

    def _alias(self, event: Any, depth: int) -> YamlNode:
        here = YamlNode("", event.start_mark.index, event.end_mark.index)
        if (node := self._anchors.get(event.anchor)) is None:
            raise self._error(phrase("yaml.no_anchor", anchor=event.anchor), here)
        self._aliased_values += node.values
        self._aliased_characters += node.characters
        if self._aliased_values > MAX_ALIASED_VALUES or self._aliased_characters > MAX_ALIASED_CHARACTERS:
            limits = phrase("yaml.aliases_too_large", values=MAX_ALIASED_VALUES, characters=MAX_ALIASED_CHARACTERS)
            raise self._error(limits, here)
        self._check_depth(depth + node.depth, here)
        return node

    def _too_many_values(self, start: int) -> InputError:
        return InputError(phrase("yaml.too_many_values", limit=MAX_VALUES), self._lines.place(start, start))

    def _open(self, content: Any, start: int, depth: int) -> YamlNode:
        node = YamlNode(content, start, start + 1)
        self._check_depth(depth + 1, node)
        return node

    def _check_depth(self, depth: int, node: YamlNode) -> None:
        if depth > MAX_DEPTH:
            raise self._error(TOO_DEEP, node)

    def _close(self, node: YamlNode, children: list[YamlNode], end: int) -> YamlNode:
        node.end, node.depth = end, 1
        for child in children:
            node.values += child.values
            node.characters += child.characters
            if child.depth >= node.depth:
                node.depth = child.depth + 1
        if isinstance(node.content, list):
            node.content = children
        else:
            self._fill_mapping(node.content, children)
        return node

    def _fill_mapping(self, entries: dict[str, tuple[YamlNode, YamlNode]], children: list[YamlNode]) -> None:
        merged: list[YamlNode] = []
        for key, value in zip(children[::2], children[1::2], strict=True):
            name = key.content
            if not isinstance(name, str):
                raise self._error(phrase("yaml.brackets_as_key"), key)
            if (
                name[:1].isspace()
                and not key.style
                and (typo := punctuation_typo(self._lines.place(key.start, key.end)))
            ):
                raise InputError([typo])
            if name == "<<" and not key.style:
                merged += value.content if isinstance(value.content, list) else [value]
            elif name in entries:
                self._note_repeat(key, entries[name][0])
            else:
                entries[name] = key, value
        for source in merged:
            if not isinstance(source.content, dict):
                raise self._error(phrase("yaml.merge"), source)
            entries.update({name: entry for name, entry in source.content.items() if name not in entries})

    def _note_repeat(self, key: YamlNode, first: YamlNode) -> None:
        line = self._lines.place(first.start, first.end).line
        repeated = phrase("yaml.repeated_key", name=key.content, line=line)
        self.repeated_keys.append(diagnostic(repeated, self._lines.place(key.start, key.end)))

    def _error(self, problem: Phrase, node: YamlNode) -> InputError:
        return InputError(problem, self._lines.place(node.start, node.end))
