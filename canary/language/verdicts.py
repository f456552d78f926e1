"""Three-valued logic: a check is true, false or undecided, and what is undecided never passes."""

from collections.abc import Iterable
from typing import Any, NoReturn, TypeAlias

from msgspec import Struct

from canary.wording import Phrase


class Undecided(Struct, frozen=True):
    why: Phrase
    unavailable: bool = False
    """A judge, model or price was missing, rather than something in the data."""
    question: Any = None
    """What a judge has yet to be asked."""

    def __bool__(self) -> NoReturn:
        raise TypeError("an undecided verdict is neither true nor false")


Verdict: TypeAlias = bool | Undecided

UNKNOWN = Undecided(Phrase("condition.undecided.unknown"))
"""For reasoning about a test that has not been made."""


def negate(verdict: Verdict) -> Verdict:
    return False if verdict is True else True if verdict is False else verdict


def combine(verdicts: Iterable[Verdict], decisive: bool) -> Verdict:
    """Three-valued `or` if `decisive` is True, and `and` if it is False."""
    outcome: Verdict = not decisive
    for verdict in verdicts:
        if verdict is decisive:
            return decisive
        if type(verdict) is Undecided and (isinstance(outcome, bool) or verdict.unavailable > outcome.unavailable):
            outcome = verdict
    return outcome
