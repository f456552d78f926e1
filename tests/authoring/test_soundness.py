"""No claim of the linter may be wrong. The real engine is the judge."""

import itertools
import random

import pytest

from canary.authoring.consistency import Flaw, find_flaws
from canary.authoring.logic.facts import FALSE, TRUE, UNDECIDED, verdicts_left, verdicts_of
from canary.engine.coverage import Coverage
from canary.engine.matching import StepConditions, Wiring
from canary.engine.observed import Observed
from canary.engine.reply_conditions import CheckedReply, ReplyConditions
from canary.traces.step import Step
from tests.authoring.brute_force import Oracle, parse


@pytest.mark.parametrize("seed", [0, 1])
def test_no_short_trace_refutes_a_claim_about_random_rules(seed):
    oracle = Oracle(seed, rules=30, longer=300, defines_failures=seed == 1)
    tally = oracle.compare(200)
    assert tally["contradiction"] and tally["implied"] and tally["ruled out"], tally
    kept = next(rule for rule in oracle.rules if oracle.keeping([rule]))
    assert oracle.counterexamples(Flaw("contradiction", kept, (kept,))), "the oracle must be able to object"


CONSTANTS = ["0", "7", "7.5", "true", '"7"', '"07"', '"ab"', '"AB"', '"a"', '"b"', '" ab"', '"true"', '"ß"', '"ss"']
CHECKS = [
    *(f"is {constant}{case}" for constant in CONSTANTS for case in ("", " ignoring case")),
    *(f"{sign} {number}" for sign in (">", ">=", "<", "<=") for number in (0, 2, 7)),
    *(
        f"{test} {text}{case}"
        for test in ("contains", "starts with", "ends with")
        for text in ('"a"', '"ab"', '"B"', '"7"', '" a"', '"s"')
        for case in ("", " ignoring case")
    ),
    *("contains 7", "exists", "matches /a/"),
]
TEXTS = ["", "7", "07", "7.0", " 7", "$7", "ab", "AB", " ab ", "a", "b", "ba", "true", "ß", "SS", "7 ab"]
VALUES = [*TEXTS, None, 0, -1, 2, 7, 7.0, 7.5, 8, True, False, [], [7], ["ab", 0], ["a", "b"], [None], [[7]], {"a": 7}]


def _on_steps(check):
    steps = [Step("tool_call", tool="t", args=args) for args in [{}, *({"k": value} for value in VALUES)]]
    for prefix in ("", "length of ", "every item of ", "any item of "):
        test = parse(f"never call t where {prefix}k {check}").body.act.where
        yield test, map(StepConditions(Wiring(Coverage())).compile(test), ((step, None) for step in steps))


def _on_replies(check):
    test = parse(f"output {check}").body.condition
    yield (
        test,
        map(ReplyConditions().compile(test), (CheckedReply(Observed(question="", output=text)) for text in TEXTS)),
    )


@pytest.mark.parametrize("subject", [_on_steps, _on_replies])
def test_what_one_test_says_about_another_holds_for_awkward_values(subject):
    seen = {
        test: [TRUE if verdict is True else FALSE if verdict is False else UNDECIDED for verdict in verdicts]
        for check in CHECKS
        for test, verdicts in subject(check)
    }
    for test, verdicts in seen.items():
        assert set(verdicts) <= verdicts_of(test), test
    rng = random.Random(0)
    for (one, verdicts), (other, others) in itertools.permutations(seen.items(), 2):
        alike = (one.quantifier, one.of_length) == (other.quantifier, other.of_length)
        if not alike and "exists" not in (one.operator, other.operator) and rng.random() > 0.03:
            continue
        for verdict, following in set(zip(verdicts, others, strict=True)):
            assert following in verdicts_left(one, verdict, other), (one, verdict, other, following)


def test_no_reply_refutes_a_claim_about_random_assertions():
    rng, answers, claims = random.Random(0), [CheckedReply(Observed(question="", output=text)) for text in TEXTS], set()

    def assertion():
        tests = [f"{rng.choice(['', 'not '])}output {rng.choice(CHECKS)}" for _ in range(rng.choice([1, 1, 2]))]
        return parse(rng.choice([" and ", " or "]).join(tests))

    def passing(rule):
        holds = ReplyConditions().compile(rule.body.condition)
        return {text for text, answer in zip(TEXTS, answers, strict=True) if holds(answer) is True}

    for _ in range(300):
        for flaw in find_flaws([assertion() for _ in range(3)], False):
            claims.add(flaw.kind)
            if flaw.kind != "always holds":
                allowed = set() if flaw.kind == "contradiction" else passing(flaw.rule)
                assert set.intersection(*map(passing, flaw.causes)) <= allowed, flaw
    assert claims >= {"contradiction", "implied"}


def test_a_search_that_runs_out_of_effort_claims_nothing():
    rules = [parse("call x at least 900,000,000 times"), parse("call x or y at most 900,000,001 times")]
    assert find_flaws(rules, False) == []
