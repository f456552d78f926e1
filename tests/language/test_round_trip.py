import unicodedata
from decimal import Decimal
from functools import partial

import pytest
import yaml
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from canary.diagnostics import InputError, Place
from canary.language import ir
from canary.language.english.grammar import keywords
from canary.language.source import SourceText
from canary.language.syntax import parse_statement, sentence
from tests.conftest import ROOT
from tests.language.strategies import rule_bodies, rules, wider_rules

CASES = [
    case
    for file in (ROOT / "tests/language/language-cases.yaml", ROOT / "tests/language/wider-cases.yaml")
    for case in yaml.safe_load(file.read_text(encoding="utf-8"))
]
SENTENCES = [case["rule"] for case in CASES]

words = st.sampled_from(sorted(keywords()))
texts = (
    (words | st.text("ab \"'\\/#*.-7$「」。顧客", min_size=1, max_size=5) | st.text(min_size=1, max_size=4))
    .map(lambda text: unicodedata.normalize("NFC", text))
    .filter(str.strip)
)
keys = words | st.sampled_from(["order_id", "注文", "x-y", "Result", "7"])
paths = st.tuples(keys) | st.tuples(keys, keys | st.integers(0, 9) | st.none())
fields = st.builds(ir.Field, st.sampled_from(["args", "args", "result", "step"]), paths)
numbers = st.decimals(0, 10**7, places=3) | st.integers(0, 5000).map(Decimal)
awkward_rules = st.builds(
    ir.Rule, rule_bodies(texts, fields, texts, numbers), st.sampled_from(["error", "warning"]), st.none() | texts
)


def parse(text):
    return parse_statement(SourceText.standalone(text), in_suite=True)


@settings(max_examples=700, phases=[Phase.generate])
@given(st.deferred(lambda: rules) | st.deferred(lambda: awkward_rules) | st.deferred(lambda: wider_rules))
def test_a_printed_rule_parses_back_to_the_same_nodes(rule):
    assert parse(sentence(rule)) == rule, sentence(rule)


@pytest.mark.parametrize(
    "text",
    [
        *SENTENCES,
        'not (output is json or json.items[*].sku does not contain "a" ignoring case) and latency is at most 1.5 s',
        'output is not similar to "Hi" at least 0.7 or not judge says "Is polite"',
        'cost <= $0.002 and finish reason is one of ["stop", "end_turn"] and output tokens < 1,000',
        "call pay only after quote with the same account and amount",
        'define writes as any tool except "get_*"',
        "define booking as the latest get_booking with the same id",
        "define room as 10% of (limit of the booking minus number of tool calls within 2 days)",
        'define now as "2024-05-15 15:00"',
        'define time zone as "Asia/Tokyo"',
        'output is not only json and output contains none of ["a", 1] and output does not contain all of "{words}"',
        "sum of json.items[*].price plus json.tax is json.total and json.due is at most 2 months from now",
        "every item of json.items has (qty is at most json.limit and it.it exists) or output contains an IBAN",
        'call a1 where judge says "x" at most 2 times',
        'call a1 where judge says "x" at least 2 times',
        "define failure of shell as result.exit_code is not 0",
    ],
)
def test_a_sentence_survives_being_printed(text):
    assert parse(sentence(parse(text))) == parse(text)


pieces = st.sampled_from(sorted({word for text in SENTENCES for word in text.split()})) | st.text(max_size=3)


@st.composite
def damaged_sentences(draw):
    parts = draw(st.sampled_from(SENTENCES)).split()
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(parts)))
        parts[at : at + draw(st.integers(0, 2))] = draw(st.lists(pieces, max_size=2))
    return draw(st.sampled_from([" ", " ", " ", "", "\u3000"])).join(parts)


@settings(max_examples=400)
@given(damaged_sentences() | st.text())
def test_any_text_is_a_sentence_or_a_placed_error_whose_fixes_are_sentences(text):
    try:
        statement = parse(text)
    except InputError as error:
        (found,) = error.diagnostics
        assert found.place.line >= 1
        assert not any(jargon in found.message for jargon in ("$END", "Token(", "__ANON"))
    else:
        assert parse(sentence(statement)) == statement


@pytest.mark.parametrize(
    "text",
    [
        "never call x where " + "(" * 5000 + "a is 1" + ")" * 5000,
        "never call x where " + "not " * 5000 + "a is 1",
        'never say "' + "\\" * 40_001,
        "never say /" + "[" * 40_000,
        "never call x where a is " + "1" * 40_000,
        "never call x where a is 1" + ",000" * 10_000 + "x",
        "do not " * 7000,
        "x" * 60_000,
    ],
    ids=lambda text: text[:30],
)
def test_monstrous_sentences_are_refused(text):
    with pytest.raises(InputError):
        parse(text)


def test_where_a_node_stands_is_no_part_of_what_it_is():
    here, there = Place("a.policy", 1), Place("b.policy", 2)
    for make in (partial(ir.ToolName, "refund"), partial(ir.Field, "output"), partial(ir.Rule, ir.Order(()))):
        one, other = make(place=here), make(place=there)
        assert (one == other, one != other) == (True, False)
        assert (hash(one), repr(one)) == (hash(other), repr(other))
    assert ir.Field("output") != ir.Field("json")
