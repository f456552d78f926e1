import pytest
import yaml
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from canary.language.source import SourceText
from canary.language.syntax import parse_statement, sentence
from tests.conftest import ROOT
from tests.language.strategies import rules, wider_rules
from tests.language.test_round_trip import awkward_rules

CASES = yaml.safe_load((ROOT / "tests/language/japanese-cases.yaml").read_text(encoding="utf-8"))
REFUSED = CASES.pop("refused")
TWINS = [(english, japanese) for english, spellings in CASES.items() for japanese in spellings]


def parse(text):
    return parse_statement(SourceText.standalone(text), in_suite=True)


@pytest.mark.parametrize(("english", "japanese"), TWINS, ids=range(len(TWINS)))
def test_a_sentence_means_what_its_english_twin_does(english, japanese):
    assert sentence(parse(japanese)) == sentence(parse(english))
    assert parse(japanese) == parse(english) == parse(sentence(parse(english), "ja"))


@settings(max_examples=250, phases=[Phase.generate])
@given(st.deferred(lambda: rules) | st.deferred(lambda: awkward_rules) | st.deferred(lambda: wider_rules))
def test_a_printed_rule_parses_back_to_the_same_nodes(rule):
    assert parse(sentence(rule, "ja")) == rule, sentence(rule, "ja")
