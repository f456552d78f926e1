"""What a file in `formats/` or `dialects/` gives the pipeline."""

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from canary.traces.events import Message
from canary.traces.log import Log
from canary.traces.nodes import Node
from canary.traces.pipeline import Passage
from canary.traces.step import Step

if TYPE_CHECKING:
    from canary.traces.messages import Messages


class Claim(IntEnum):
    """How surely a record is of a format. The surest claim on the first records of a file decides."""

    NONE = 0
    POSSIBLE = 1
    SHARED = 2
    """The shape that most chat logs have."""
    LIKELY = 3
    MARKED = 4
    """A message with the marks of a dialect."""
    WHOLE = 5
    """A record that can be read by itself, among records of any other kind."""
    OWN = 6
    """A record that only this format has, and that makes the records around it this format's too."""


class Format(Struct, frozen=True):
    """A kind of log, with records of its own."""

    name: str
    keys: frozenset[str]
    """A record that it claims has one of these, so that `claims` is rarely asked in vain."""
    claims: Callable[[dict[str, Any]], Claim]
    read: Callable[[Iterable[Node], Log, str | None], Iterator[Passage]]
    """Accounts for every record. The name is for a trace that has none of its own."""
    holds_messages: bool = True
    """Whether `--format` may name the dialect of its messages instead."""
    side_files: Callable[[Path], list[Path]] | None = None
    """The files that belong to a log, and are no logs of their own."""


class Dialect(Struct, frozen=True):
    """How an API or a framework spells messages. Any format may hold them, and one conversation may mix them."""

    name: str
    claims: Callable[[dict[str, Any]], bool] | None = None
    """Whether an item bears its marks."""
    read_item: Callable[[Node, "Messages"], Message | None] | None = None
    """Gets the items that it claims. None leaves one to be read as a plain `{role, content}`."""
    read_block: Callable[[Node, str], Message | None] | None = None
    """Gets a block of content that is no text, with its type. None if it is not of this dialect."""
    calls_beside: Callable[[Node], list[Step]] | None = None
    """The calls in a message's other fields."""
    is_response: Callable[[dict[str, Any]], bool] | None = None
    """Whether an item is a model's whole response, which may tell its request too."""
