"""What the readers of one log share: its name, its trace ids, its warnings, and the account of its records."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct, field

from canary.diagnostics import Diagnostic, InputError, Place, warning
from canary.traces.limits import MAX_SKIPPED_AT_START
from canary.traces.nodes import Node, type_of
from canary.traces.signs import refuse_if_step, unreadable

if TYPE_CHECKING:
    from canary.traces.spans.store import SpanStore

AT_HINT = "if its messages stand in an unusual place, name that with --at"

_WARNINGS_OF_A_KIND = 5
_MAX_KINDS = 100
_ROTATED = re.compile(r"(?i)(.*\.(?:jsonl?|ndjson|log))(?:[.-][\d_-]+)?(?:\.(?:gz|zst|bz2|xz))?")


class Options(Struct, frozen=True):
    """How to read logs."""

    format: str | None = None
    place: str | None = None
    whole_conversations: bool = False
    priced: bool = True
    """Whether to look up what replies cost, which takes longer than reading them."""


class Account(Struct):
    """What became of the records of a log."""

    readers: dict[str, None] = {}
    passed_over: Counter[str] = field(default_factory=Counter)
    side_files: list[Path] = []

    def pass_over(self, kind: str) -> None:
        """Counts what the reader knows to be no step."""
        counts = self.passed_over
        counts[kind if kind in counts or len(counts) < _MAX_KINDS else "other"] += 1


class Log:
    def __init__(
        self,
        name: str,
        path: Path | None,
        options: Options,
        warn: Callable[[Diagnostic], None],
        account: Account | None = None,
    ) -> None:
        self.name, self.path, self.options, self._warn = name, path, options, warn
        self.account = account or Account()
        self.pass_over = self.account.pass_over
        self.early_doubts: list[Diagnostic] = []
        """Warnings wait for the first step, since without one they would only be noise."""
        self.spans: SpanStore | None = None
        self._ids: Counter[str] = Counter()
        self._unnamed = 0
        self._doubts: Counter[str] = Counter()

    @property
    def has_traces(self) -> bool:
        return bool(self._ids)

    def span_store(self) -> "SpanStore":
        from canary.traces.spans.store import SpanStore

        self.spans = self.spans or SpanStore(self.name)
        return self.spans

    def warn(self, doubt: Diagnostic) -> None:
        if self._ids:
            self._warn(doubt)
        else:
            self.early_doubts.append(doubt)

    def new_trace(self, wanted: str | None) -> str:
        """An id that no other trace of this log has. Traces without one are numbered from 1."""
        if not wanted:
            self._unnamed += 1
            wanted = str(self._unnamed)
        unique = wanted
        while unique in self._ids:
            self._ids[wanted] += 1
            unique = f"{wanted}#{self._ids[wanted]}"
        self._ids[unique] = 1
        while self.early_doubts:
            self._warn(self.early_doubts.pop(0))
        return unique

    def shared_name(self, logged_id: str) -> str | None:
        """What the pieces of a trace have in common once a log is rotated: its id, else the name of the file."""
        if not logged_id:
            return rotated[1] if (rotated := _ROTATED.fullmatch(self.name)) else None
        # A small number is a counter, which starts again in each file.
        return None if logged_id.isdecimal() and len(logged_id) < 6 else logged_id

    def has_trace(self, name: str) -> bool:
        return name in self._ids

    def pass_over_unknown(self, record: Node, *, has_words: bool = False) -> None:
        """Refuses a record that the reader does not know if it could be a step. Programs add bookkeeping often."""
        refuse_if_step(record)
        if has_words:
            raise unreadable(record, "a message", "it does not say who speaks")
        if kind := type_of(record.value):
            self.pass_over(kind)
        else:
            self.pass_over("unknown records")
            hint = 'a message is an object with a "role" and a "content"'
            message = record.describe("this is no message, and was skipped")
            self.doubt("items are no messages, and were skipped", message, record.place, hint)

    def skip(self, record: Node, why: str) -> None:
        self.pass_over("records without a conversation")
        self.doubt("records were skipped", record.describe(f"{why}, so it was skipped"), record.place, AT_HINT)

    def doubt(self, kind: str, message: str, place: Place, hint: str) -> None:
        """Warns of the first few of a kind. `kind` is a plural, such as "records were skipped"."""
        self._doubts[kind] += 1
        if self._doubts[kind] <= _WARNINGS_OF_A_KIND:
            self.warn(warning(message, place, hint))
        elif self._doubts[kind] > MAX_SKIPPED_AT_START and not self._ids:
            raise InputError(f"no step was recognised, and more than {MAX_SKIPPED_AT_START:,} {kind}", place, hint)

    def missing_subagent(self, record: Node) -> None:
        message = record.describe("this starts a subagent whose log was not found, so its calls are not checked")
        self.doubt("subagents have no log", message, record.place, "keep its file where the agent wrote it")

    def close(self) -> None:
        for kind, count in self._doubts.items():
            if count > _WARNINGS_OF_A_KIND:
                self.warn(warning(f"in all, {count} {kind}", Place(self.name)))
