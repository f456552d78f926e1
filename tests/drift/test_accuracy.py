"""The engines with their real models, on model-labelled bot answers. The floors leave room for a few pairs to turn."""

import os
import warnings

import pytest

from benchmarks.drift_accuracy import PAIRS, read_pairs, score
from canary.models.languages import is_english


def pairs_in(folder):
    return [pair for path in sorted((PAIRS / folder).iterdir()) for pair in read_pairs(path)]


def test_no_held_out_answer_is_among_the_development_pairs():
    held_out, development = ({pair.recorded for pair in pairs_in(each)} for each in ("held_out", "development"))
    assert len(held_out) == 240 and held_out.isdisjoint(development)


@pytest.mark.parametrize(
    ("engine", "language", "least_caught", "most_alarms"),
    [
        ("lexical", "English", 0.43, 0.16),
        ("lexical", "Japanese", 0.48, 0.17),
        ("semantic", "English", 0.44, 0.14),
        ("semantic", "Japanese", 0.54, 0.14),
        ("entailment", "English", 0.8, 0.14),
        ("entailment", "Japanese", 0.8, 0.14),
    ],
)
def test_held_out_changes_are_caught_and_rewordings_pass(engine, language, least_caught, most_alarms):
    needs_large_models = engine == "entailment" or (engine, language) == ("semantic", "Japanese")
    if needs_large_models and not os.environ.get("LLM_CANARY_MODELS"):
        why = f"the accuracy of {engine} in {language} was NOT measured: `make accuracy` fetches its models and does"
        warnings.warn(why, stacklevel=1)
        pytest.skip(why)
    pairs = [pair for pair in pairs_in("held_out") if is_english(pair.recorded) == (language == "English")]
    caught, alarms = score(engine, pairs)
    assert caught >= least_caught and alarms <= most_alarms, (caught, alarms)
