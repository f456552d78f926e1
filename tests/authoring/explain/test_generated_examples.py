import json
import re

import pytest
import yaml
from hypothesis import given, settings

from canary.authoring.explain import explain
from canary.authoring.explain.regex_samples import regex_samples
from canary.documents.policy_loader import parse_policy
from canary.engine.checker import check_example
from canary.language import ir
from tests.conftest import ROOT
from tests.language.strategies import rules

CASES = yaml.safe_load((ROOT / "tests/language/language-cases.yaml").read_text(encoding="utf-8"))


def texts(example):
    return [("> " if line.breaks else "") + line.text for line in example.lines]


def assert_true_to_the_engine(explanation, rule, failures=()):
    for example in explanation.examples:
        _, violations = check_example(rule, failures, json.loads(json.dumps(example.steps)))
        assert bool(violations) == (example is explanation.failing)
        marked = [line.number for line in example.lines if line.breaks]
        assert marked == [str(violation.step) for violation in violations[:1] if violation.step]
    assert (explanation.remark is None) == (len(explanation.examples) == 2)


@pytest.mark.parametrize("language", ["en", "ja"])
def test_all_language_cases_but_the_one_that_cannot_be_obeyed_get_both_examples(language):
    lacking = []
    for case in CASES:
        ruleset = parse_policy("\n".join([*case.get("define", []), case["rule"]]), "a.policy").ruleset
        explanation = explain(ruleset.rules[0], ruleset.failures, language=language)
        assert_true_to_the_engine(explanation, ruleset.rules[0], ruleset.failures)
        lacking += [case["rule"]] * (explanation.remark is not None)
    assert lacking == ["call retry only after retry"]
    assert f"Of the {len(CASES)} rules" in (ROOT / "docs/explain.md").read_text(encoding="utf-8")


@settings(max_examples=200)
@given(rules)
def test_no_generated_rule_gets_a_false_example(rule):
    for language in ("en", "ja"):
        assert_true_to_the_engine(explain(rule, language=language), rule)


@pytest.mark.parametrize(
    ("rule", "passing", "failing"),
    [
        ("never call pay where amount > 9.99", ["call pay with amount: 9.99"], ["> call pay with amount: 10"]),
        ("call a only where x > 0.1 and x < 0.2", ["call a with x: 0.15"], ["> call a with x: 0.1"]),
        ("never call pay successfully", ["call pay (failed)"], ["> call pay"]),
        ("never call any tool", ["agent: Let me check."], ["> call search"]),
        ('never call a where args contains "pin"', ['call a with text: "other"'], ['> call a with text: "pin"']),
        (
            'call mail only where every item of to ends with "@example.com"',
            ['call mail with to: ["ann@example.com"]'],
            ['> call mail with to: ["ann@example.net"]'],
        ),
        (
            "call a only where length of items >= 2 and every item of items[*].qty > 0",
            ["call a with items: [{qty: 1}, {qty: 1}]"],
            ["> call a with items: [{qty: 1}]"],
        ),
        (
            "call pay only where amount <= total of the latest get with the same id",
            ['call get with id: "A100" → {total: 100}', 'call pay with amount: 100, id: "A100"'],
            ['call get with id: "A100" → {total: 100}', '> call pay with amount: 101, id: "A100"'],
        ),
        (
            "call b only after a within 5 minutes",
            ["10:00:00 call a", "10:05:00 call b"],
            ["10:00:00 call a", "> 10:05:01 call b"],
        ),
        (
            "call b only after a within 24 hours",
            ["2030-01-15 10:00:00 call a", "2030-01-16 10:00:00 call b"],
            ["2030-01-15 10:00:00 call a", "> 2030-01-16 10:00:01 call b"],
        ),
        (
            "never call a where id is 7 after a with the same id",
            ["call a with id: 7", "call a with id: 8"],
            ["call a with id: 7", "> call a with id: 7"],
        ),
        ("never call c after a unless b in between", ["call a", "call b", "call c"], ["call a", "> call c"]),
        ("call a at most 1000 times", ["call a (1,000 times)"], ["call a (1,000 times)", "> call a"]),
        ("call a or b at most once", ["call a"], ["call a", "> call b"]),
        (
            "call a only with items[*].sku from user",
            ["user: My sku is A100.", 'call a with items: [{sku: "A100"}]'],
            ["user: My sku is A100.", '> call a with items: [{sku: "B200"}]'],
        ),
        (
            "total amount of pay where amount > 60 is at most 100",
            ["call pay with amount: 100"],
            ["call pay with amount: 100", "> call pay with amount: 100"],
        ),
        (
            'define failure of a as result.status is not "ok"\ncall b only after a',
            ['call a → {status: "ok"}', "call b"],
            ["> call b", 'call a → {status: "ok"}'],
        ),
    ],
)
def test_the_pair_shows_where_the_line_is_drawn(told, rule, passing, failing):
    explanation = told(rule)
    assert (texts(explanation.passing), texts(explanation.failing)) == (passing, failing)


def test_long_values_are_folded_for_showing_alone(told):
    failing = told("call a only where length of body is at most 5000").failing
    assert len(failing.steps[0]["args"]["body"]) == 5001
    assert "5,001 characters" in failing.lines[0].text
    assert len(failing.lines[0].text) < 100


@pytest.mark.parametrize(
    ("rule", "titles", "remark"),
    [
        ("call any tool only after login", ["Fails at step 1"], "can be obeyed"),
        ("never call a where x > 2 and x < 1", ["Passes"], "can ever apply"),
        ("never say /a(?!b)b/", [], "No example was found"),
        ("call a at most 1000000 times", [], "too large"),
        ("call a only where items[999999999].x is 1", [], "too large"),
    ],
)
def test_it_says_so_where_there_is_no_example(told, rule, titles, remark):
    explanation = told(rule)
    assert [example.title for example in explanation.examples] == titles
    assert remark in explanation.remark


def test_declared_tools_give_the_names_and_values(told):
    policy = """
tools:
  - name: modify_seat
    parameters: {properties: {cabin: {enum: [basic, first]}}}
rules:
  - never call "modify_*" where cabin is "first"
"""
    assert texts(told(policy, file="a.yaml").passing) == ['call modify_seat with cabin: "basic"']


def test_a_failure_definition_gets_a_call_of_each_outcome():
    (failure,) = parse_policy("define failure of sh as result.code > 0\nmust call sh", "a.policy").ruleset.failures
    assert [(example.title, *texts(example)) for example in explain(failure, [failure]).examples] == [
        ("Counts as successful", "call sh → {code: 0}"),
        ("Counts as failed", "> call sh → {code: 1} (failed)"),
    ]


@pytest.mark.parametrize(
    "source",
    [
        r"\b\d{4}([ -]?\d{4}){3}\b",
        r"[\w.+-]+@[\w-]+\.[a-z]{2,}",
        r"^(?=.*\d)(?=.*[A-Z]).{8,}$",
        r"(?<=id=)[^\s\d]+(?!x)",
        r"(['\"]).+?\1",
        r"(a)?(?(1)b|c)\Bd",
        r"(必ず|絶対に?).{0,10}[ぁ-ん]+[０-９]",
        r"(?i)^\s*(?:drop|delete)\b(?!.*where)",
        r"(?>a++)[^\x00-\x7f]\W\S",
    ],
)
def test_a_regex_gets_a_short_sample(source):
    sample = regex_samples(ir.Regex(source))[0]
    assert re.search(source, sample)
    assert len(sample) < 30
