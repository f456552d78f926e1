"""Exact tests. Each sums independent whole-number parts, one for a case, and asks how unusual the sum is."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple

NEGLIGIBLE = 1e-30
WEIGHT_STEPS = 12

Odds = Mapping[int, float]
"""The probability of each value."""


class Tails(NamedTuple):
    """The chance of a sum that is as low as the observed one, and of one as high."""

    low: float
    high: float


def tails(parts: Iterable[Odds], observed: int) -> Tails:
    import numpy as np

    least, odds = 0, np.ones(1)
    for part in parts:
        lowest = min(part)
        summed = np.zeros(len(odds) + max(part) - lowest)
        for value, chance in part.items():
            summed[value - lowest : value - lowest + len(odds)] += chance * odds
        # Dropping the far ends keeps the work near the square root of the number of parts.
        first, last = np.flatnonzero(summed > NEGLIGIBLE)[[0, -1]]
        least, odds = least + lowest + int(first), summed[first : last + 1]
    at = observed - least
    return Tails(min(float(odds[: max(at + 1, 0)].sum()), 1), min(float(odds[max(at, 0) :].sum()), 1))


def chance_of_standing_out(scores: Sequence[Sequence[int]]) -> float:
    """The chance that picking any one score from each row sums to as much as the last ones do."""
    parts = ({score: count / len(row) for score, count in Counter(row).items()} for row in scores)
    return tails(parts, sum(row[-1] for row in scores)).high


def chance_of_repeating(repeating: int, cases: int, samples: int, answers: int) -> float:
    """At most, the chance that so many of the cases say one thing in all their samples, and another in all new answers.

    A case that says the other thing a share p of the time does so with the chance (1 - p) ** samples * p ** answers.
    """
    worst = answers / (samples + answers)
    chance = (1 - worst) ** samples * worst**answers
    return tails([{0: 1 - chance, 1: chance}] * cases, repeating).high


class Tries(NamedTuple):
    """How one case did in two runs."""

    base_passes: int
    base_total: int
    new_passes: int
    new_total: int

    @property
    def change(self) -> float:
        return self.new_passes / self.new_total - self.base_passes / self.base_total

    @property
    def weight(self) -> float:
        """What `change` gains when one pass moves from the base to the new run."""
        return 1 / self.base_total + 1 / self.new_total

    @property
    def shuffled(self) -> Odds:
        """The distribution of the new run's passes if all the tries were split between the two runs at random."""
        passes, total = self.base_passes + self.new_passes, self.base_total + self.new_total
        ways = math.comb(total, self.new_total)
        possible = range(max(passes - self.base_total, 0), min(passes, self.new_total) + 1)
        return {n: math.comb(passes, n) * math.comb(total - passes, self.new_total - n) / ways for n in possible}

    @property
    def variance(self) -> float:
        """The variance of `change` if the tries were split between the two runs at random."""
        passes, total = self.base_passes + self.new_passes, self.base_total + self.new_total
        return self.weight * passes * (total - passes) / (total * (total - 1))


def paired_tails(cases: Sequence[Tries]) -> Tails:
    """The exact stratified test. It is McNemar's with one try a case, and Fisher's with one case."""
    mixed = [case for case in cases if case.variance]
    if not mixed:
        return Tails(1, 1)
    # Any fixed weights keep the test exact, so they may be rounded to whole numbers.
    lightest = min(case.weight for case in mixed)
    weights = [round(WEIGHT_STEPS * case.weight / lightest) for case in mixed]
    unit = math.gcd(*weights)
    weighted = [(case, weight // unit) for case, weight in zip(mixed, weights, strict=True)]
    parts = ({passes * weight: chance for passes, chance in case.shuffled.items()} for case, weight in weighted)
    return tails(parts, sum(case.new_passes * weight for case, weight in weighted))


def margin_of_change(cases: Sequence[Tries], confidence: float) -> float:
    """Half the width of an interval for the mean `change`.

    One more flip each way is counted in, or a run in which nothing flipped would seem to be known exactly.
    """
    flip = sum(case.weight for case in cases) / len(cases) / 2
    variance = sum(case.variance for case in cases) + 2 * flip**2
    return NormalDist().inv_cdf((1 + confidence) / 2) * math.sqrt(variance) / len(cases)
