"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator, Set
from typing import Any

from canary.diagnostics import InputError, Place
from canary.documents.datasets.rows import Dataset, Row, too_many_rows
from canary.documents.positions import Lines
from canary.documents.yaml_document import DataPath, Document, parse_document
from canary.documents.yaml_errors import TOO_DEEP, json_problem

_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")


def read_json_rows(lines: Lines, wanted: Set[str], max_rows: int) -> Dataset:
    rows = []
    for start, end in _value_spans(lines):
        lines_above = lines.place(start, end).line - 1
        document = _parse(lines, start, end, lines_above)
        for path, record in _records(document.data, wanted):
            place = lines.line(lines_above + document.place(path).line)
            cells = _cells(document, path, record, place)
            if isinstance(inner := record.get("vars"), dict) and (wanted - cells.keys()) & inner.keys():
                cells |= _cells(document, (*path, "vars"), inner, place)  # promptfoo's tests nest their variables
            if any(map(str.strip, cells.values())):
                rows.append(Row(cells, place))
            if len(rows) > max_rows:
                raise too_many_rows(lines.file, max_rows)
    return Dataset(tuple(dict.fromkeys(column for row in rows for column in row.cells)), rows)


def _value_spans(lines: Lines) -> Iterator[tuple[int, int]]:
    """The span of each top-level JSON value: one for a JSON file, many for JSON Lines."""
    decoder, end = json.JSONDecoder(parse_int=len), 0
    while (gap := _BETWEEN_VALUES.match(lines.text, end)) and (start := gap.end()) < len(lines.text):
        try:
            _, end = decoder.raw_decode(lines.text, start)
        except json.JSONDecodeError as error:
            # The decoder notices a truncated line only on the next one, so point back at the truncated line.
            at = error.pos if lines.text[start] == "[" else max(len(lines.text[: error.pos].rstrip()), start)
            raise InputError([json_problem(error, lines.place(at, at))]) from None
        except RecursionError:
            raise InputError(TOO_DEEP, lines.place(start, start)) from None
        yield start, end


def _parse(lines: Lines, start: int, end: int, lines_above: int) -> Document:
    try:
        document = parse_document(lines.text[start:end], lines.file)
    except InputError as error:
        problem = error.diagnostics[0]
        line = problem.place.line if problem.place else 1
        raise InputError(problem.message, lines.line(lines_above + line), problem.hint) from None
    for repeat in document.repeated_keys:
        line = repeat.place.line if repeat.place else 1
        raise InputError("a key is given twice in this row", lines.line(lines_above + line), "keep one of them")
    return document


def _records(data: Any, wanted: Set[str]) -> list[tuple[DataPath, Any]]:
    if isinstance(data, list):
        return [((index,), record) for index, record in enumerate(data)]
    if isinstance(data, dict) and not wanted & data.keys():
        # Exports often wrap the rows: {"data": [...]}.
        for key, value in data.items():
            if isinstance(value, list) and value and isinstance(value[0], dict) and wanted & value[0].keys():
                return [((key, index), record) for index, record in enumerate(value)]
    return [((), data)]


def _cells(document: Document, path: DataPath, record: Any, place: Place) -> dict[str, str]:
    if not isinstance(record, dict):
        raise InputError("this row is not a JSON object", place, 'write each row as {"column": "value"}')
    return {
        column: json.dumps(value, ensure_ascii=False)
        if isinstance(value, dict | list)
        else document.spelling((*path, column)) or ""
        for column, value in record.items()
    }
