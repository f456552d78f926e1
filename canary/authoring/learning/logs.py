"""Logs that can be read twice, a bounded number of traces at a time: to propose rules, and to confirm them."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from operator import attrgetter
from pathlib import Path
from typing import Protocol, TypeVar

from canary.diagnostics import Diagnostic, InputError, Place, Problems
from canary.traces.log import Options
from canary.traces.reading import log_name, read_log
from canary.traces.step import Segment, Step

MAX_OPEN_TRACES = 5000
SPOOLS = 32

_FIELDS = attrgetter(*Step.__struct_fields__[: Step.__struct_fields__.index("original")])


class TraceConsumer(Protocol):
    def feed(self, steps: list[Step]) -> None: ...


Consumer = TypeVar("Consumer", bound=TraceConsumer)


class _Spool:
    """Stores segments in an anonymous temporary file, which is deleted when `owner` is closed."""

    def __init__(self, owner: ExitStack) -> None:
        self._file = owner.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._segments = 0

    def add(self, segment: Segment) -> None:
        pickle.dump((segment.trace_id, list(map(_FIELDS, segment.steps)), segment.ends_trace), self._file)
        self._segments += 1

    def __iter__(self) -> Iterator[Segment]:
        self._file.seek(0)
        for _ in range(self._segments):
            trace_id, steps, ends_trace = pickle.load(self._file)
            yield Segment(trace_id, [Step(*fields) for fields in steps], ends_trace)


class RereadableLogs(ExitStack):
    """Logs that can be read more than once. Piped input is kept in a temporary file until this is closed."""

    def __init__(
        self,
        sources: Sequence[Path | None],
        warn: Callable[[Diagnostic], None],
        options: Options | None = None,
    ) -> None:
        super().__init__()
        self._sources, self._warn, self._options = sources, warn, options or Options()
        self._piped: dict[Path | None, _Spool] = {}

    def follow(self, start: Callable[[], Consumer]) -> Iterator[Consumer]:
        """Starts a consumer for each trace, and yields it once it has been fed the last step."""
        problems = Problems()
        for source in self._sources:
            with problems.collecting():
                try:
                    yield from _follow(self._piped.get(source) or self._read(source), start)
                except OSError as error:
                    message = f"this log could not be set aside in a temporary file: {error.strerror}"
                    hint = "set TMPDIR to a folder with room for it"
                    raise InputError(message, Place(log_name(source)), hint) from None
        problems.raise_errors()
        self._warn = lambda already_said: None

    def _read(self, source: Path | None) -> Iterator[Segment]:
        if source is None or not source.is_file():
            self._piped[source] = _Spool(self)
        spool = self._piped.get(source)
        for segment in read_log(source, self._options, warn=self._warn):
            if spool:
                spool.add(segment)
            yield segment


def _follow(segments: Iterable[Segment], start: Callable[[], Consumer], depth: int = 0) -> Iterator[Consumer]:
    """Traces in a native log may interleave, so each stays open until the log ends.

    Once MAX_OPEN_TRACES are open, new traces are spooled to disk and followed afterwards.
    """
    going: dict[str, Consumer] = {}
    with ExitStack() as files:
        waiting: list[_Spool] = []
        for segment in segments:
            if segment.trace_id not in going:
                if waiting or len(going) >= MAX_OPEN_TRACES:
                    waiting = waiting or [_Spool(files) for _ in range(SPOOLS)]
                    waiting[hash(f"{depth}:{segment.trace_id}") % SPOOLS].add(segment)
                    continue
                going[segment.trace_id] = start()
            going[segment.trace_id].feed(segment.steps)
            if segment.ends_trace:
                yield going.pop(segment.trace_id)
        yield from going.values()
        going.clear()
        for spool in waiting:
            yield from _follow(spool, start, depth + 1)
