"""Finding the spans that two instrumentations made of one request or one call."""

from collections.abc import Iterator

from canary.traces.events import Message, marks, steps_in
from canary.traces.spans.span import Span

_CLOCK_SLACK_SECONDS = 0.005
_NEIGHBOURS = 8


def is_within(inner: Span, outer: Span) -> bool:
    if inner.start is None or outer.start is None:
        return False
    return (
        outer.start - _CLOCK_SLACK_SECONDS <= inner.start < outer.end and inner.end <= outer.end + _CLOCK_SLACK_SECONDS
    )


def are_made_apart(one: Span, other: Span) -> bool:
    """Whether different instrumentations made them. One that makes two alike at once has seen two."""
    return (one.scope, one.name) != (other.scope, other.name)


class Replies:
    """Model spans, by what they said."""

    def __init__(self) -> None:
        self._alike: dict[int, list[tuple[Span, frozenset[object]]]] = {}

    def add(self, span: Span, said: list[Message]) -> None:
        if steps := list(steps_in(said)):
            mark = hash(tuple(marks(step)[0] for step in steps))
            self._alike.setdefault(mark, []).append((span, frozenset(step.id for step in steps if step.id)))

    def twins(self) -> Iterator[tuple[Span, Span]]:
        """Each span that says the same as another while that one lasts, after that one."""
        for alike in self._alike.values():
            alike.sort(key=lambda one: (one[0].start or 0, -one[0].end))
            for at, (inner, ids) in enumerate(alike):
                for outer, outer_ids in reversed(alike[max(at - _NEIGHBOURS, 0) : at]):
                    is_same = ids == outer_ids if ids and outer_ids else are_made_apart(inner, outer)
                    if is_same and is_within(inner, outer):
                        yield outer, inner
                        break
