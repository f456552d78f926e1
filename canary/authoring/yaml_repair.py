"""Repairs half-typed YAML so that it parses, keeping the remaining text at its line and column."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from canary.diagnostics import InputError
from canary.documents.yaml_document import Document, parse_document
from canary.documents.yaml_errors import LOADER, MAX_DEPTH

MAX_REPAIRS = 12
MAX_REREAD_CHARACTERS = 4_000_000

_CLOSERS = {'"': '"', "'": "'", "[": "]", "{": "}"}


def repair_yaml(text: str, file: str) -> Document | None:
    """Closes open quotes and brackets, and blanks the lines that still cause errors."""
    closed: set[int] = set()
    for _ in range(max(2, min(MAX_REPAIRS, MAX_REREAD_CHARACTERS // (len(text) + 1)))):
        try:
            return parse_document(text, file)
        except InputError as error:
            place = error.diagnostics[0].place
        opening = _left_open(text)
        if opening is not None and opening not in closed:
            closed.add(opening)
            end = _end_of_item(text, opening)
            text = text[:end] + _CLOSERS[text[opening]] + text[end:]
            continue
        lines = text.split("\n")
        if not place or not 0 < place.line <= len(lines) or not lines[place.line - 1]:
            break
        lines[place.line - 1] = ""
        text = "\n".join(lines)
    return None


def _left_open(text: str) -> int | None:
    """The offset of the unclosed quote or bracket that causes the YAML error, or None if that is not the cause."""
    runaway, depth = None, 0
    try:
        events: Iterator[Any] = yaml.parse(text, LOADER)
        for event in events:
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                break
            # An open quote ends at the next one in the file, so the error comes later.
            start, end = event.start_mark.index, event.end_mark.index
            if runaway is None and isinstance(event, yaml.ScalarEvent) and text.startswith(('"', "'"), start):
                runaway = start if end > _end_of_item(text, start) else None
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark
        if runaway is None and mark and text[mark.index : mark.index + 1] in _CLOSERS:
            return mark.index if re.search("flow|quoted", error.context or "") else None
        return runaway
    except (yaml.YAMLError, ValueError):
        pass
    return None


def _end_of_item(text: str, offset: int) -> int:
    """The end of this line, and of those under it that are indented further."""
    start = text.rfind("\n", 0, offset) + 1
    lead = re.compile(r" *(?:- +(?=\w+: ))?").match(text, start)
    indent = len(lead[0]) if lead else 0
    item = re.compile(rf".*(?:\n+ {{{indent + 1},}}[^\s#].*)*").match(text, offset)
    return item.end() if item else offset
