"""Asking again, until chance no longer explains the drifts that remain."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TypeVar

from canary.results.chance import chance_of_repeating

MIN_ROUNDS = 2
MAX_ROUNDS = 20

Suspect = TypeVar("Suspect")


async def confirm(
    samples: Mapping[Suspect, int],
    ask_again: Callable[[Sequence[Suspect]], Awaitable[Sequence[Suspect]]],
    cases: int,
    limit: float,
) -> int:
    """Asks again in rounds, and returns the number of rounds.

    `samples` has the number of recorded samples for each suspect. `ask_again` returns the suspects that drifted again.
    One suspect among many cases needs more rounds than many suspects that all persist.
    """
    left: Sequence[Suspect] = list(samples)
    rounds = 0
    while left and rounds < MAX_ROUNDS:
        left, rounds = await ask_again(left), rounds + 1
        fewest = min((samples[each] for each in left), default=1)
        if rounds >= MIN_ROUNDS and chance_of_repeating(len(left), cases, fewest, rounds + 1) <= limit:
            break
    return rounds
