import copy
import random
from collections import Counter

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from canary.engine.checker import Checker
from canary.language import ir
from canary.language.syntax import sentence
from tests.engine.helpers import steps_of
from tests.engine.naive import END, earliest_violation
from tests.language.strategies import random_trace, rules, wider_rules

QUICK = {"phases": [Phase.generate]}


def earliest(run, number=0):
    return min((found.step or END for found in run.violations_of(number)), default=None)


def test_the_monitors_agree_with_the_naive_evaluator():
    seen = Counter()

    @settings(max_examples=600, **QUICK)
    @given(st.lists(rules | wider_rules, min_size=2, max_size=2), st.integers())
    def agree(some, seed):
        chance, checker = random.Random(seed), Checker(ir.RuleSet(tuple(some)))
        for trace in (random_trace(chance) for _ in range(25)):
            run, steps, cut = checker.start(), steps_of(trace), chance.randint(0, len(trace))
            run.feed(steps[:cut])
            run.feed(steps[cut:])
            run.finish()
            for number, rule in enumerate(some):
                wanted = earliest_violation(rule.body, trace)
                assert earliest(run, number) == wanted, (sentence(rule), trace)
                seen[type(rule.body), wanted is None] += 1

    agree()
    # Agreement would mean little if some kind of rule were always kept, or always broken.
    assert all(seen[kind, kept] > 50 for kind in ir.TraceBody.__args__ for kept in (True, False)), seen


@settings(max_examples=300, **QUICK)
@given(rules | wider_rules, st.integers())
def test_trying_a_step_changes_nothing(rule, seed):
    chance, checker = random.Random(seed), Checker(ir.RuleSet((rule,)))
    for trace in (random_trace(chance) for _ in range(10)):
        plain, tried = checker.start(), checker.start()
        for step in steps_of(trace):
            for other in steps_of(random_trace(chance)[:2]):
                tried.try_step(other)
            tried.feed([copy.copy(step)])
            plain.feed([step])
        plain.finish()
        tried.finish()
        assert (tried.violations(), tried.omitted) == (plain.violations(), plain.omitted), (sentence(rule), trace)
