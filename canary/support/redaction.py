"""Keeping secrets and personal data out of everything that is shown or stored."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import Any, TypeAlias, TypeVar, cast
from urllib.parse import quote, quote_plus

from msgspec import Struct, structs

from canary.diagnostics import Diagnostic, Place
from canary.support.patterns import PatternTimeoutError, compile_pattern
from canary.support.secret_spotting import Span, may_hold_secret, names_secret, secret_spans, secret_start
from canary.support.source_secrets import source_spans
from canary.wording import Language, in_words

MASK = "[redacted]"
WITHHELD = f"{MASK} (a redact pattern took too long)"
MIN_SECRET_LENGTH = 4
_BATCH = 100
_SCALARS = frozenset({int, float, bool})

# Fields whose values are our own vocabulary or bookkeeping, which readers of a result match on.
_UNMASKED_FIELDS = frozenset(
    {"kind", "status", "severity", "type", "engine", "started_at", "tool_version", "file", "source", "fingerprint"}
    | {"code"}
)

T = TypeVar("T")


class PersonalKind(Struct, frozen=True):
    name: str
    """One of `personal_data.KINDS`."""


ToMask: TypeAlias = str | PersonalKind
"""A regex, or a kind of personal data that some rule looks for."""


class Redactor:
    """Masks the given secrets, what the patterns match, and whatever is plainly a credential."""

    def __init__(self, secrets: Iterable[str] = (), patterns: Collection[ToMask] = ()) -> None:
        spellings = {form for secret in secrets if len(secret) >= MIN_SECRET_LENGTH for form in _spellings(secret)}
        self._secrets = sorted(spellings, key=len, reverse=True)
        self._patterns = [compile_pattern(source) for source in patterns if isinstance(source, str)]
        self._kinds = [kind.name for kind in patterns if isinstance(kind, PersonalKind)]

    def text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return self._without_matches(_without(text, [*secret_spans(text), *self._personal_spans(text)]))

    def _personal_spans(self, text: str) -> Iterator[Span]:
        for kind in self._kinds:
            from canary.support.personal_data import personal_spans

            yield from personal_spans(kind, text)

    def diagnostic(self, found: Diagnostic) -> Diagnostic:
        """Its message, hint and fixes may repeat a credential from its line, without the name that gives it away."""
        line = found.place.source_line if found.place else ""
        values = {line[start:end] for start, end in _merged(source_spans(line)) if end - start >= MIN_SECRET_LENGTH}

        def masked(text: str) -> str:
            for value in sorted(values, key=len, reverse=True):
                whole, cut_short = re.escape(value).replace("'", "''?"), re.escape(value[:MIN_SECRET_LENGTH])
                text = re.sub(rf"(?<![A-Za-z0-9])(?:{whole}(?![A-Za-z0-9])|{cut_short}[^`…]*…)", MASK, text)
            return self.text(text)

        # Applying a masked fix would write the mask into the file.
        fixes = (
            structs.replace(fix, place=self._place(fix.place)) for fix in found.fixes if masked(fix.text) == fix.text
        )
        return structs.replace(
            found,
            message=masked(found.message),
            hint=found.hint and masked(found.hint),
            place=found.place and self._place(found.place),
            fixes=tuple(fixes),
        )

    def _place(self, place: Place) -> Place:
        """A star for each character, so that columns still fit both the line and the file."""
        line = place.source_line
        for start, end in _merged([*source_spans(line), *self._personal_spans(line)]):
            line = line[:start] + "*" * (end - start) + line[end:]
        for secret in self._secrets:
            line = line.replace(secret, "*" * len(secret))
        return structs.replace(place, source_line=self._without_matches(line))

    def _without_matches(self, text: str) -> str:
        # Split on the mask, so that masking twice changes nothing.
        return MASK.join(map(self._mask_patterns, text.split(MASK))) if self._patterns else text

    def _mask_patterns(self, text: str) -> str:
        try:
            for pattern in self._patterns:
                text = pattern.replace(text, lambda match: MASK if match[0] else "")
        except PatternTimeoutError:
            return WITHHELD
        return text

    def apply(self, value: T) -> T:
        """A result, or any part of one, with every text in it masked. It is a copy if anything had to change."""
        return value if self._is_clean(value) else cast(T, self._walk(value))

    def apply_each(self, values: Sequence[T]) -> list[T]:
        """For many values, of which few need masking."""
        masked: list[T] = []
        for start in range(0, len(values), _BATCH):
            batch = values[start : start + _BATCH]
            masked += batch if self._is_clean(batch) else map(self.apply, batch)
        return masked

    def _is_clean(self, value: Any) -> bool:
        """One look at all its texts together costs a fraction of rebuilding it."""
        if self._patterns or self._kinds:
            return False
        texts = "\n".join(_texts(value))
        return not (may_hold_secret(texts) or any(secret in texts for secret in self._secrets))

    def _walk(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list | tuple):
            return type(value)(map(self._walk, value))
        if isinstance(value, dict):
            return {self._walk(key): self._walk(self._labelled(key, _named(key, item))) for key, item in value.items()}
        if isinstance(value, Place):
            return self._place(value)
        if isinstance(value, Diagnostic):
            return self.diagnostic(value)
        if isinstance(value, Struct):
            names = (name for name in value.__struct_fields__ if name not in _UNMASKED_FIELDS)
            return structs.replace(value, **{name: self._field(name, getattr(value, name)) for name in names})
        return value

    def _labelled(self, name: Any, value: Any) -> Any:
        """Ten digits are a phone number only under a name that says so, and a card number may come as a number."""
        if not self._kinds or type(value) not in (str, int):
            return value
        label, text = f"{name}: ", str(value)
        found = self._personal_spans(label + text)
        spans = [(start - len(label), end - len(label)) for start, end in found if start >= len(label)]
        return _without(text, spans) if spans else value

    def _field(self, name: str, value: Any) -> Any:
        # The names of a phrase's values are ours too.
        return {key: self._walk(item) for key, item in value.items()} if name == "values" else self._walk(value)


def _texts(value: Any) -> set[str]:
    texts, parts = set(), [value]
    for part in parts:
        if isinstance(part, str):
            texts.add(part)
        elif type(part) in _SCALARS:
            continue  # Scalars are common, and the isinstance checks below are slow.
        elif isinstance(part, Struct):
            parts += filter(None, structs.astuple(part))
        elif isinstance(part, (list, tuple)):
            parts += part
        elif isinstance(part, dict):
            texts.update(f"{key}:" for key in part)
            parts += part.values()
    return texts


def _named(name: Any, value: Any) -> Any:
    if isinstance(name, str) and type(value) in (str, int) and (start := secret_start(name, value)) is not None:
        return value[:start] + MASK if start else MASK
    return value


def masked_field(names: Sequence[str], value: Any, room: int) -> Any:
    """The value of a field without its credentials, going by the names that lead to it and those within it.

    What lies beyond the first `room` items or levels is left out, since no more characters than that are shown.
    """
    if isinstance(value, dict):
        members = islice(value.items(), room)
        return {key: masked_field([*names, str(key)], item, room - 1) for key, item in members}
    if isinstance(value, list):
        return [masked_field(names, item, room - 1) for item in value[:room]]
    if type(value) in (int, float) and any(map(names_secret, names)):
        return MASK
    for name in names:
        value = _named(name, value)
    return value


def _without(text: str, spans: Iterable[Span]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end in _merged(spans):
        # A number in JSON becomes text, so that the document can still be read.
        is_number = text[start:end].isdigit() and text[max(start - 4, 0) : start].rstrip().endswith('":')
        pieces += text[position:start], f'"{MASK}"' if is_number else MASK
        position = end
    return "".join([*pieces, text[position:]]) if pieces else text


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _spellings(secret: str) -> set[str]:
    encoded = secret.encode("utf-8", "replace")
    return {secret, json.dumps(secret)[1:-1], quote(encoded, safe=""), quote_plus(encoded)}


_active: ContextVar[Redactor | None] = ContextVar("redactor", default=None)


@contextmanager
def redacting(redactor: Redactor) -> Iterator[None]:
    """Makes `excerpt` mask with this redactor, in this thread and the tasks that it starts."""
    token = _active.set(redactor)
    try:
        yield
    finally:
        _active.reset(token)


def excerpt(text: str, limit: int = 200) -> str:
    """Shortens user text for a message. It masks first, since half a secret could no longer be found."""
    if redactor := _active.get():
        text = redactor.text(text)
    return text if len(text) <= limit else text[: limit - 1] + "…"


class Excerpt(Struct, frozen=True):
    """The same for a value of a phrase, such as a part of a rule, that becomes text only when it is worded."""

    value: object


@in_words.register
def _excerpt_in_words(long: Excerpt, language: Language) -> str:
    return excerpt(in_words(long.value, language))
