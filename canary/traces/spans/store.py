"""The spans of a log, set aside until its end. They come in any order, and only one trace at a time is in memory."""

import pickle
import tempfile
from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter
from typing import Any

from msgspec import Struct

from canary.diagnostics import InputError, Place
from canary.traces.nodes import identifier
from canary.traces.spans.conventions import kind_of
from canary.traces.spans.span import Span

IN_MEMORY_BYTES = 8 * 2**20

_CONVERSATION_KEYS = ("gen_ai.conversation.id", "session.id", "langfuse.session.id")


class StoredTrace(Struct):
    """What is known of a trace without loading it."""

    offsets: list[int] = []
    start: float | None = None
    conversation: str | None = None
    models: int = 0
    tools: int = 0


class SpanStore:
    def __init__(self, name: str) -> None:
        self._name = name
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        self._size = 0
        self.traces: dict[str, StoredTrace] = {}
        self.instrumentations: set[tuple[str, str]] = set()
        """The scopes and names of the model spans."""
        self.parents: dict[str, str] = {}
        """For spans that name no trace, and so stand under their own id: the id of their parent."""

    def add(self, spans: Iterable[Span]) -> None:
        for trace_id, group in groupby(spans, attrgetter("trace_id")):
            members = list(group)
            trace = self.traces.get(trace_id) or self.traces.setdefault(trace_id, StoredTrace())
            for span in members:
                span.kind = kind_of(span)
                if span.kind == "model" and not span.is_addition:
                    trace.models += 1
                    self.instrumentations.add((span.scope, span.name))
                trace.tools += span.kind == "tool"
                trace.conversation = trace.conversation or identifier(span.get(*_CONVERSATION_KEYS))
                if span.start is not None and (trace.start is None or span.start < trace.start):
                    trace.start = span.start
            trace.offsets.append(self.put(members))

    def merge(self, trace_id: str, into: str) -> None:
        """Makes the spans of a trace part of another."""
        trace, other = self.traces.setdefault(into, StoredTrace()), self.traces.pop(trace_id)
        trace.offsets += other.offsets
        trace.models, trace.tools = trace.models + other.models, trace.tools + other.tools
        trace.conversation = trace.conversation or other.conversation
        trace.start = min(filter(None, (trace.start, other.start)), default=None)

    def spans(self, trace_id: str) -> list[Span]:
        return [span for offset in self.traces[trace_id].offsets for span in self.get(offset)]

    def put(self, value: Any) -> int:
        offset = self._size
        try:
            self._file.seek(offset)
            self._size += self._file.write(pickle.dumps(value))
        except OSError as error:
            message = f"the spans of this log could not be set aside in a temporary file: {error.strerror}"
            raise InputError(message, Place(self._name), "set TMPDIR to a folder with room for them") from None
        return offset

    def get(self, offset: int) -> Any:
        self._file.seek(offset)
        return pickle.load(self._file)

    def close(self) -> None:
        self._file.close()
