"""A value that an answer states, in a form that does not depend on its spelling."""

from collections.abc import Hashable
from decimal import Decimal

from msgspec import Struct


class Fact(Struct, frozen=True):
    kind: str
    """The kind of drift finding that reports a change to this fact."""
    text: str
    measure: str
    """What the fact measures, such as a duration or a weekday. Only a fact of the same measure can replace it."""
    readings: frozenset[Hashable]
    """The possible values: "at 5" may be in the morning or the evening."""
    figure: Decimal | None = None
    """The number as written, which lets a bare "5" match "5 days"."""
    incidental: bool = False
    """True for words like "one" and "today", which rewording adds and drops. Only replacing one is a change."""

    @property
    def key(self) -> Hashable:
        return min(self.readings, key=str)

    @property
    def offers(self) -> set[Hashable]:
        """Two facts match if the `offers` of one and the `wants` of the other intersect."""
        return {*self.readings, *self._figure("bare" if self.measure == COUNT else "measured")}

    @property
    def wants(self) -> set[Hashable]:
        return {*self.readings, *self._figure("measured" if self.measure == COUNT else "bare")}

    def _figure(self, label: str) -> list[Hashable]:
        return [] if self.figure is None else [(label, self.figure)]


COUNT = "count"


def fact(
    kind: str, text: str, measure: str, *values: Hashable, figure: Decimal | None = None, incidental: bool = False
) -> Fact:
    return Fact(kind, text.strip(), measure, frozenset((measure, value) for value in values), figure, incidental)
