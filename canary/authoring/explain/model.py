"""What an explanation holds. In every text, users' words stand between backticks, as Markdown code spans."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct


class ExampleLine(Struct, frozen=True):
    """One step of an example, or a run of identical steps. The text is plain, with no code spans."""

    number: str
    """Such as `3`, or `1-100`."""
    text: str
    breaks: bool = False


class Example(Struct, frozen=True):
    """A trace that the engine has judged."""

    steps: tuple[Mapping[str, Any], ...]
    """Every step, in the native log format."""
    lines: tuple[ExampleLine, ...]
    title: str
    """Such as `Passes`, or `Fails at step 2`."""

    def rows(self) -> list[str]:
        """The lines as plain text, with `>` before the one that breaks the rule."""
        width = max(len(line.number) for line in self.lines)
        return [f"{'>' if line.breaks else ' '} {line.number:>{width}}  {line.text}" for line in self.lines]


class Explanation(Struct, frozen=True):
    sentence: str
    meaning: str
    notes: tuple[str, ...] = ()
    """What the sentence leaves unsaid: whether failed calls count, how far back it looks, what a missing field does."""
    passing: Example | None = None
    failing: Example | None = None
    remark: str | None = None
    """Why an example is missing. Replies and groups have neither examples nor a remark."""

    @property
    def examples(self) -> tuple[Example, ...]:
        return tuple(example for example in (self.passing, self.failing) if example)
