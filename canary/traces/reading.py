"""Reading a log of any format as a stream of segments."""

import dataclasses
import io
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from datetime import date
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO

from canary.diagnostics import Diagnostic, InputError, Place, nearest
from canary.support.files import unreadable
from canary.support.paths import JsonPath, parse_path
from canary.traces.detection import FORMAT_NAMES, format_of_run, take_sample
from canary.traces.formats import native_log
from canary.traces.lenient_json import loads, whole_characters
from canary.traces.limits import too_deep
from canary.traces.log import Account, Log, Options
from canary.traces.nodes import Node
from canary.traces.pipeline import Passage, segments
from canary.traces.records import select
from canary.traces.scanning import LOOSE, Scanner
from canary.traces.source import read_chunks
from canary.traces.step import Segment
from canary.traces.walking import read_run

STDIN_NAME = "<stdin>"

Warn = Callable[[Diagnostic], None]
Progress = Callable[[int], None]


class NoStepsError(InputError):
    """A log that could be read, and holds nothing to check."""


def log_name(source: Path | None) -> str:
    """With `/` on every system, so that results and shards from different ones agree."""
    return STDIN_NAME if source is None else source.as_posix()


def read_log(
    source: Path | None,
    options: Options,
    *,
    warn: Warn,
    progress: Progress | None = None,
    account: Account | None = None,
) -> Iterator[Segment]:
    """None is standard input. `progress` gets the number of bytes read so far."""
    name = log_name(source)
    if source is None and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("nothing is piped to standard input", Place(name), "pipe a log in, or name its file")
    try:
        with nullcontext(sys.stdin.buffer) if source is None else source.open("rb") as file:
            yield from _checked(Log(name, source, options, warn, account), lambda log: _file(file, log, progress))
    except OSError as error:
        raise unreadable(Path(name), error) from None


def read_bytes_log(
    data: bytes, name: str, *, warn: Warn, progress: Progress | None = None, **options: Any
) -> Iterator[Segment]:
    """`options` are the fields of Options."""
    return _checked(Log(name, None, Options(**options), warn), lambda log: _file(io.BytesIO(data), log, progress))


def read_value(value: Any, name: str, *, warn: Warn, **options: Any) -> Iterator[Segment]:
    """Reads parsed JSON. Objects of the SDKs may stand in it, as they do in an agent's list of messages."""

    def passages(log: Log) -> Iterator[Passage]:
        root = Node(_as_json(value, name), name)
        group = 1 if isinstance(root.value, list) else LOOSE
        return _values(((group, node) for node in root), log)

    return _checked(Log(name, None, Options(**options), warn), passages)


def _as_json(value: Any, name: str) -> Any:
    try:
        return loads(whole_characters(json.dumps(value, ensure_ascii=False, default=_as_data)))
    except (TypeError, ValueError) as error:
        raise InputError(f"these steps are not JSON data: {error}", Place(name), "use lists and dicts") from None


def _as_data(other: Any) -> Any:
    if hasattr(other, "model_dump"):
        return other.model_dump(mode="json")
    # What a run of Pydantic AI or of the Agents SDK returns.
    for method in ("all_messages", "to_input_list"):
        if callable(history := getattr(other, method, None)):
            return history()
    if dataclasses.is_dataclass(other) and not isinstance(other, type):
        return {field.name: getattr(other, field.name) for field in dataclasses.fields(other)}
    return other.isoformat() if isinstance(other, date) else str(other)


def _checked(log: Log, read: Callable[[Log], Iterator[Passage]]) -> Iterator[Segment]:
    """Refuses a log without steps."""
    if (format := log.options.format) is not None and format not in FORMAT_NAMES:
        close = nearest(format, FORMAT_NAMES)
        raise InputError(f"unknown format {format!r}", hint=f"use {close or ', '.join(FORMAT_NAMES)}")
    try:
        yield from segments(read(log), log)
    except RecursionError:
        raise too_deep(Place(log.name)) from None
    finally:
        if log.spans:
            log.spans.close()
    if not log.has_traces:
        raise _no_steps(log.name, log.early_doubts)
    log.close()


def _no_steps(name: str, doubts: list[Diagnostic]) -> InputError:
    if not doubts:
        return NoStepsError("this log holds no steps", Place(name), "check that the agent ran, and logged to this file")
    first = doubts[0]
    return NoStepsError(
        f"no step was recognised in this log: {first.message}",
        first.place,
        f"{first.hint}; the formats are {', '.join(FORMAT_NAMES)}",
    )


def _file(file: BinaryIO, log: Log, progress: Progress | None) -> Iterator[Passage]:
    chunks = _Replay(read_chunks(file, log.name, progress))
    values = Scanner(chunks, log.name).values()
    head: list[tuple[int, Node]] = []
    sample = [] if log.options.place is not None else take_sample(_noting(values, head))
    one_a_line = len({node.line for group, node in head if group == LOOSE and node.is_one_line}) == len(head)
    if one_a_line and format_of_run(sample, log) is native_log.FORMAT:
        return native_log.read_lines(chunks.from_the_start(), log)
    chunks.stop_recording()
    return _values(chain(head, values), log)


def _noting(values: Iterator[tuple[int, Node]], seen: list[tuple[int, Node]]) -> Iterator[Node]:
    for value in values:
        seen.append(value)
        yield value[1]
        if value[0] != LOOSE:
            return


def _values(values: Iterable[tuple[int, Node]], log: Log) -> Iterator[Passage]:
    path = () if log.options.place is None else parse_path(log.options.place)
    for group, members in groupby(values, itemgetter(0)):
        nodes = map(itemgetter(1), members)
        yield from _selected(nodes, log, path, in_array=group != LOOSE) if path else read_run(nodes, log)
    if log.spans:
        from canary.traces.spans.traces import span_passages

        yield from span_passages(log.spans, log)


def _selected(nodes: Iterable[Node], log: Log, path: JsonPath, *, in_array: bool) -> Iterator[Passage]:
    """The path starts at each record. In a top-level array it may also start at the array."""
    names_item = in_array and not isinstance(path[0], str)
    for index, node in enumerate(nodes):
        if names_item and path[0] not in (None, index):
            continue
        for found, name in select(node, path[1:] if names_item else path):
            if found.value in (None, []):
                log.skip(found, "nothing stands at the place that --at names")
            else:
                yield from read_run(found, log, name)


class _Replay(Iterator[bytes]):
    """Remembers the chunks that detection reads, so that the native reader can start again."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._recorded: list[bytes] | None = []

    def __next__(self) -> bytes:
        chunk = next(self._chunks)
        if self._recorded is not None:
            self._recorded.append(chunk)
        return chunk

    def stop_recording(self) -> None:
        self._recorded = None

    def from_the_start(self) -> Iterator[bytes]:
        recorded, self._recorded = self._recorded or [], None
        return chain(recorded, self._chunks)
