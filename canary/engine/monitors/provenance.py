"""`call x only with k from SOURCE`"""

import re
from collections.abc import Hashable, Iterable
from itertools import islice
from typing import Any, Self

from canary.diagnostics import nearest
from canary.engine.fields import result_of, step_reader
from canary.engine.monitors.base import Monitor
from canary.engine.trace_run import State, TraceRun
from canary.language import ir
from canary.language.numerals import numbers_in, read_number
from canary.language.spelling import one_width
from canary.language.text_search import whole_finder
from canary.language.values import Logged, Number, as_number, as_text, canonical, leaves, native_number
from canary.language.verdicts import Undecided
from canary.support.paths import MISSING
from canary.traces.step import Step
from canary.wording import Phrase, phrase

WORDS_COMPARED = 300
MAX_UNREAD = 30

_WORD = r"[A-Za-z0-9_]+(?:(?<=[0-9])\.(?=[0-9])[A-Za-z0-9_]+)*"
_IS_WORD = re.compile(_WORD).fullmatch
# Outside ASCII there are no word boundaries to go by, so each character is a piece.
_PIECES = re.compile(rf"{_WORD}|[^\x00-\x7f]").findall


class SeenValues(State):
    """Everything that the sources have said, indexed so that a look-up does not read it all again."""

    _earlier: "SeenValues | None" = None
    _numbers: set[Number] = set()
    _texts: dict[str, None] = {}
    _with_piece: dict[str, list[str]] = {}
    _unread: list[Step] = []
    """Texts wait until a look-up needs them, which in a short trace is rare."""
    _unindexed: list[str] = []
    """Their words and numbers wait for a look-up of a value that is no whole text."""

    def copy(self) -> Self:
        """The index is large and only grows, so a copy holds just what is added to it."""
        return type(self)(self)

    def add(self, step: Step, key: Hashable, run: TraceRun) -> None:
        """Takes a user's message or a call's result."""
        if step.tool and type(step.result) is dict:
            self._take_apart(step.result)
        elif step.tool or step.content:
            self._unread.append(Step(step.type, step.tool, content=step.content, result=step.result))
            if len(self._unread) > MAX_UNREAD:
                self._read_all()

    def _read(self, step: Step) -> None:
        self._take_apart(result_of(step) if step.tool else step.content)

    def _read_all(self) -> None:
        unread, self._unread = self._unread, []
        for step in unread:
            self._read(step)

    def _take_apart(self, document: Any) -> None:
        """Takes a JSON document apart into its keys and values."""
        waiting, texts = [document], self._texts
        for holder in waiting:
            if type(holder) is dict:
                for name in holder:
                    if name not in texts:
                        self._add_text(name if type(name) is str else as_text(name))
                values: Iterable[Any] = holder.values()
            else:
                values = holder if type(holder) is list else (holder,)
            for value in values:
                kind = type(value)
                if kind is str:
                    if value not in texts:
                        self._add_text(value)
                elif kind is int or kind is float:
                    self._numbers.add(value)
                elif kind is dict or kind is list:
                    waiting.append(value)
                elif value is not None and value is not MISSING:
                    self._add_text(as_text(value))

    def _add_text(self, text: str) -> None:
        if not text.isascii():
            text = one_width(text)
        if text not in self._texts:
            self._texts[text] = None
            if not text.isidentifier() or not text.isascii():
                self._unindexed.append(text)

    def _index(self, text: str) -> None:
        for piece in set(_PIECES(text)):
            self._with_piece.setdefault(piece, []).append(text)
        self._numbers.update(map(native_number, numbers_in(text)))
        if isinstance(whole := canonical(text), int | float):
            self._numbers.add(whole)

    def has(self, value: Any) -> bool:
        if type(value) is str:
            if value in self._texts:
                return True
            # Indexing only the first text that holds the value is usually enough.
            for at, step in enumerate(self._unread):
                if value in (text := str(step.result if step.tool else step.content)):
                    # A name that stands whole in a plain message needs no index at all.
                    if not step.tool and text.isascii() and value.isidentifier() and value in _PIECES(text):
                        return True
                    self._read(self._unread.pop(at))
                    break
        if self._is_indexed(value) or (self._earlier and self._earlier.has(value)):
            return True
        self._read_all()
        return self._is_indexed(value)

    def _is_indexed(self, value: Any) -> bool:
        if value in self._texts:
            return True
        for text in self._unindexed:
            self._index(text)
        self._unindexed.clear()
        text = one_width(as_text(value))
        if text in self._texts or canonical(value) in self._numbers:
            return True
        if _IS_WORD(text) and not text[0].isdigit():
            return text in self._with_piece
        if not text.strip():
            return False
        if as_number(text) in self._numbers and [read_number(text)] == list(numbers_in(text)):
            return True
        holders = [self._with_piece.get(piece, []) for piece in _PIECES(text)]
        return any(map(whole_finder(text), reversed(min(holders, key=len) if holders else self._texts)))

    def nearest(self, value: Any) -> str | None:
        recent = (*islice(reversed(self._texts), WORDS_COMPARED), *islice(reversed(self._with_piece), WORDS_COMPARED))
        close = nearest(as_text(value), (text for text in recent if len(text) <= 80), 0.6)
        return close or (self._earlier.nearest(value) if self._earlier else None)


class ProvenanceMonitor(Monitor[ir.Provenance, SeenValues]):
    state_type = SeenValues

    def wire(self) -> None:
        body = self.body
        self._read = step_reader(body.key)
        self.watch(body.tools, self._call)
        if body.sources != ir.Tools():
            self.watch(ir.Call(body.sources, "successful"), SeenValues.add)
        if body.from_user:
            self.watch("user", SeenValues.add)

    def _call(self, seen: SeenValues, step: Step, key: Hashable, run: TraceRun) -> None:
        value = self._read(step)
        if type(value) is Undecided:
            self.cannot_check(step, run, value)
            return
        for item in (value,) if type(value) is str else leaves(value):
            run.exercised[self.number] = True
            if not seen.has(item):
                self.report(step, run, self._explain, item, value, seen)
                break

    def _explain(self, item: Any, whole: Any, seen: SeenValues) -> Phrase:
        body, close = self.body, seen.nearest(item)
        sources = [phrase("violation.source.result", tools=body.sources)] * (body.sources != ir.Tools())
        sources += [phrase("violation.source.user")] * body.from_user
        field = _field_holding(item, whole, body.key)
        near = None if close is None else Logged(close, field)
        return phrase("violation.no_source", field=body.key, value=Logged(item, field), sources=sources, nearest=near)


def _field_holding(item: Any, whole: Any, field: ir.Field) -> ir.Field:
    """With the names within `whole` that lead to the item, by which it may be a credential."""
    waiting = [(whole, field.path)]
    for value, path in waiting:
        if value is item:
            return ir.Field(field.root, path)
        if type(value) is dict:
            waiting += ((member, (*path, name)) for name, member in value.items())
        elif type(value) is list:
            waiting += ((member, path) for member in value)
    return field
