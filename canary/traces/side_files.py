"""The logs of subagents, which coding agents write beside that of the session."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any

from canary.diagnostics import InputError
from canary.traces.clock import seconds
from canary.traces.log import Log
from canary.traces.nodes import Node
from canary.traces.scanning import records_in


def in_order_of_time(records: Iterable[Node], files: list[Path], log: Log) -> Iterator[tuple[Node, Path | None]]:
    """The records of a log and of its side files, each with its side file.

    A report names the log, so a side file's record gets the line that the log has come to, and its own as a pointer.
    """
    if not files:
        yield from ((record, None) for record in records)
        return
    log.account.side_files += files
    streams = [_timed(records, None, -math.inf), *(_timed(records_in(file), file, math.inf) for file in files)]
    line = 1
    for _, record, file in heapq.merge(*streams, key=itemgetter(0)):
        if file is None:
            line = record.line
            yield record, None
        else:
            yield Node(record.value, log.name, line, f"{file.name}:{record.line}"), file


def _timed(records: Iterable[Node], file: Path | None, time: float) -> Iterator[tuple[float, Node, Path | None]]:
    """A record without a time has that of the one before it. A side file is read at once, so that few are open."""
    timed = ((seconds(record.get("timestamp")), record) for record in records)
    if file:
        timed = (pair for pair in list(timed))
    waiting: list[Node] = []
    for own, record in timed:
        time = time if own is None else own
        waiting.append(record)
        if time < math.inf:
            yield from ((time, one, file) for one in waiting)
            waiting.clear()
    yield from ((time, one, file) for one in waiting)


def by_parent(folder: Path, pattern: str, parent_of: Callable[[Any], Any]) -> dict[str, list[Path]]:
    """The files of a folder, by the session that their first record names as its parent."""
    try:
        return _by_parent(folder, pattern, parent_of, folder.stat().st_mtime_ns)
    except OSError:
        return {}


@lru_cache(maxsize=64)
def _by_parent(folder: Path, pattern: str, parent_of: Callable[[Any], Any], changed: int) -> dict[str, list[Path]]:
    children: dict[str, list[Path]] = {}
    for file in sorted(filter(Path.is_file, folder.glob(pattern))):
        # One that cannot be read stays a log of its own, and is refused as one.
        with suppress(InputError, StopIteration):
            if isinstance(parent := parent_of(next(records_in(file)).value), str):
                children.setdefault(parent, []).append(file)
    return children
