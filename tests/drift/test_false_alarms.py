"""Seeded builds of a made-up bot that varies, through the real comparison and the real tests of chance."""

import asyncio
import random
from functools import cache
from statistics import fmean

import pytest

from canary.documents.suite import DriftSettings
from canary.drift.compare import compare
from canary.drift.confirming import confirm
from canary.drift.engines import Reviewer
from canary.results.chance import chance_of_standing_out
from canary.results.check import Variation, score_of

LIMIT = Variation(false_alarm_rate=0.05).limit_for(None)
TIPS = ("Keep the original box.", "Try our mobile app.", "Print a shipping label.")
REVIEWER = Reviewer()
REVIEWER.review = cache(REVIEWER.review)


def a_case(rng, *, weaker=False):
    """Each case has its own habits, some as bad as a wrong number in every third answer."""
    wrong, forgets = rng.choice([0, 0, 0.02, 0.1, 0.3]), 0.6 if weaker else rng.choice([0, 0.05, 0.2])

    def ask():
        days = 14 if rng.random() < wrong else 30
        rule = "" if rng.random() < forgets else "Sale items are excluded from refunds."
        return f"Returns take {days} days. {rule} {rng.choice(TIPS)}"

    return ask


@cache
def compared(samples, answer, doubts=None):
    return compare(samples, answer, DriftSettings(engine="lexical"), REVIEWER, doubts, bot_varies=True)


def recorded(ask, samples):
    first = [ask(), ask()]
    more = (3 if first[0] != first[1] else 0) if samples == "auto" else samples - 2
    return tuple(sorted(first + [ask() for _ in range(more)]))


def build(rng, size, samples, weaker=0):
    """Whether a case failed alone, and whether the suite drifted."""
    cases = [a_case(rng) for _ in range(size)]
    baseline = [recorded(ask, samples) for ask in cases]
    cases[:weaker] = [a_case(rng, weaker=True) for _ in range(weaker)]
    first = [compared(each, ask()) for each, ask in zip(baseline, cases, strict=True)]
    left = [n for n, each in enumerate(first) if each.findings]

    async def ask_again(suspects):
        left[:] = [n for n in suspects if compared(baseline[n], cases[n](), tuple(first[n].conflicts)).findings]
        return list(left)

    asyncio.run(confirm({n: len(baseline[n]) for n in left}, ask_again, size, LIMIT))
    scores = [[score_of(len(found)) for found in each.unusual] for each in first if each.unusual]
    return bool(left), chance_of_standing_out(scores) <= LIMIT


@pytest.mark.parametrize(("size", "samples"), [(1, 2), (10, "auto"), (30, 3), (60, "auto")])
def test_an_unchanged_bot_is_red_no_more_often_than_stated(size, samples):
    rng = random.Random(size)
    alone, together = zip(*(build(rng, size, samples) for _ in range(200)), strict=True)
    assert fmean(alone) <= LIMIT and fmean(together) <= LIMIT


def test_a_bot_that_forgets_more_is_red_although_nothing_conflicts():
    rng = random.Random(0)
    assert fmean(build(rng, 30, 3, weaker=30)[1] for _ in range(30)) >= 0.8


def test_equally_likely_scores_stand_out_at_the_stated_rate():
    rng = random.Random(1)
    chances = [chance_of_standing_out([[rng.randrange(30) for _ in range(4)] for _ in range(20)]) for _ in range(2000)]
    assert fmean(chance <= LIMIT for chance in chances) == pytest.approx(LIMIT, abs=0.008)
