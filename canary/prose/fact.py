"""A value that an answer states, in a form that does not depend on its spelling."""

from collections.abc import Hashable
from decimal import Decimal

from msgspec import Struct


class Fact(Struct, frozen=True):
    kind: str
    """The finding that reports a change to it."""
    text: str
    measure: str
    """What it tells, such as a duration or a weekday: only a fact of the same measure can take its place."""
    readings: frozenset[Hashable]
    """What it may mean; "at 5" is in the morning or in the evening."""
    figure: Decimal | None = None
    """The number as written, by which "5" stands for "5 days"."""
    passing: bool = False
    """Words such as "one" and "today" come and go in a rewording, so only their replacement is a change."""

    @property
    def key(self) -> Hashable:
        return min(self.readings, key=str)

    @property
    def offers(self) -> set[Hashable]:
        """It is the same as another fact that wants any of these."""
        return {*self.readings, *self._figure("bare" if self.measure == COUNT else "measured")}

    @property
    def wants(self) -> set[Hashable]:
        return {*self.readings, *self._figure("measured" if self.measure == COUNT else "bare")}

    def _figure(self, label: str) -> list[Hashable]:
        return [] if self.figure is None else [(label, self.figure)]


COUNT = "count"


def fact(
    kind: str, text: str, measure: str, *values: Hashable, figure: Decimal | None = None, passing: bool = False
) -> Fact:
    return Fact(kind, text.strip(), measure, frozenset((measure, value) for value in values), figure, passing)
