import itertools
import random
from statistics import fmean

import pytest

from canary.results.chance import Tries, chance_of_standing_out, margin_of_change, paired_tails

FELL, ROSE, HELD = Tries(1, 1, 0, 1), Tries(0, 1, 1, 1), Tries(1, 1, 1, 1)


def test_with_one_try_a_case_it_is_mcnemars_exact_test():
    # Fagerland, Lydersen and Laake (2013), table 1: discordant pairs 1 and 7.
    assert 2 * paired_tails([ROSE] + [FELL] * 7 + [HELD] * 13).low == pytest.approx(0.0703, abs=5e-5)


def test_with_one_case_it_is_fishers_exact_test():
    # The lady tasting tea, as in R's fisher.test.
    assert paired_tails([Tries(3, 4, 1, 4)]).low == pytest.approx(0.2429, abs=5e-5)


def test_with_repeats_it_is_the_exact_mantel_haenszel_test():
    # Agresti's penicillin and rabbits, as in R's mantelhaen.test(exact = TRUE). The first stratum has no cures.
    rabbits = [Tries(0, 6, 0, 5), Tries(3, 6, 0, 6), Tries(6, 6, 2, 6), Tries(5, 6, 6, 6), Tries(2, 2, 5, 5)]
    assert paired_tails(rabbits).low == pytest.approx(0.01997, abs=5e-6)


def test_standing_out_is_the_share_of_all_relabellings():
    rng = random.Random(1)
    for _ in range(50):
        rows = [[rng.randrange(6) for _ in range(rng.randint(2, 4))] for _ in range(rng.randint(1, 5))]
        observed = sum(row[-1] for row in rows)
        assert chance_of_standing_out(rows) == pytest.approx(
            fmean(sum(p) >= observed for p in itertools.product(*rows))
        )


def two_runs(rng, cases, repeats, fall=0.0):
    """The tries, and the true mean change."""
    rates = [rng.betavariate(2, 0.7) for _ in range(cases)]

    def passes(rate, tries):
        return sum(rng.random() < rate for _ in range(tries))

    before, after = repeats
    tries = [Tries(passes(rate, before), before, passes(rate * (1 - fall), after), after) for rate in rates]
    return tries, -fall * fmean(rates)


@pytest.mark.parametrize(("cases", "repeats"), [(10, (5, 5)), (50, (1, 1)), (50, (3, 1)), (200, (2, 2))])
def test_unchanged_runs_differ_no_more_often_than_stated(cases, repeats):
    rng = random.Random(cases)
    alarms = [2 * min(paired_tails(two_runs(rng, cases, repeats)[0])) <= 0.05 for _ in range(600)]
    assert 0 < fmean(alarms) <= 0.06


def test_repeats_find_a_fall_that_one_try_misses():
    rng = random.Random(2)
    found = [
        fmean(2 * paired_tails(two_runs(rng, 50, (tries, tries), 0.15)[0]).low <= 0.05 for _ in range(100))
        for tries in (1, 5)
    ]
    assert found[0] < 0.5 < 0.8 < found[1]


@pytest.mark.parametrize(("cases", "repeats", "fall"), [(10, (1, 1), 0.3), (50, (1, 1), 0), (50, (4, 2), 0.2)])
def test_the_interval_holds_the_true_change(cases, repeats, fall):
    rng = random.Random(3)
    runs = [two_runs(rng, cases, repeats, fall) for _ in range(500)]
    held = [abs(fmean(each.change for each in tries) - true) <= margin_of_change(tries, 0.95) for tries, true in runs]
    # 95%, less two standard errors of this simulation.
    assert 0.93 <= fmean(held) < 1
