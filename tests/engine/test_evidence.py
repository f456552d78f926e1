import pytest

from canary.documents.policy_loader import parse_policy
from canary.engine.checker import Checker
from canary.engine.coverage import Coverage
from tests.engine.helpers import call, native, steps_of, violations


@pytest.mark.parametrize(
    ("rule", "steps", "evidence"),
    [
        (
            "call refund only after get_order with the same order_id",
            [call("get_order", order_id="A2"), call("get_order", order_id="W71"), call("refund", order_id="W17")],
            'no earlier successful get_order had order_id "W17"; the nearest had "W71"',
        ),
        ("call post only after query", [{"tool": "query", "error": True}, "post"], "the call at step 1 failed"),
        ('call pay only after user says "yes" each time', [{"user": "yes"}, "pay", "pay"], "step 2 had used up"),
        ("call pay only after quote within 1 step", ["quote", "x", "pay"], "was 2 steps earlier"),
        (
            "never call commit after edit unless test in between",
            ["edit", "commit"],
            "at step 1, with no successful test",
        ),
        ("after deploy, must call notify within 1 step", ["deploy", "x", "notify"], "step 3 came 2 steps later"),
        (
            "call pay only where amount <= 100 and to exists",
            [call("pay", amount=150, to="a")],
            "although amount was 150",
        ),
        ("never call pay where amount > 100", [call("pay", amount="lots")], '"lots", which is not a number'),
        ("call pay only where n <= total of the latest quote", [call("pay", n=1)], "no earlier successful quote"),
        ("call pay only with id from find", [call("find", {"id": "AB-12"}), call("pay", id="AB-21")], '"AB-12"'),
        ("call each tool at most once", ["a1", "b1", "a1"], "this is call 2 of a1; the limit is 1"),
        ("must call a1 then b1", ["a1"], "ended with no call of b1 after a1"),
        ("total amount of pay is at most 0.3", [call("pay", amount=0.1)] * 4, "to 0.4; the limit is 0.3"),
        ("call a1 at most once per minute", ["a1"], "has no timestamp"),
    ],
)
def test_a_violation_gives_its_evidence(rule, steps, evidence):
    assert evidence in violations(rule, *steps)[0].message


def test_a_violation_has_the_steps_around_it():
    (found,) = violations("never call wipe", *"abcde", "wipe", "f", "g")
    assert [step.tool for step in found.context] == ["c", "d", "e", "wipe", "f"]


def test_later_violations_are_counted_and_the_earliest_is_listed():
    run = Checker(parse_policy("after open, must call close with the same id", "p.policy").ruleset).start()
    run.feed(steps_of(native(*(call("open", id=number % 50) for number in range(100)))))
    run.finish()
    assert (run.violations()[0].step, len(run.violations()) + run.omitted) == (1, 100)


def test_a_failure_that_cannot_be_decided_grants_nothing():
    policy = "define failure of test as result.failed is more than 0\ncall commit only after test"
    assert not violations(policy, call("test", {"failed": 0}), "commit")
    assert (
        "unknown whether the call failed" in violations(policy, call("test", {"failed": "some"}), "commit")[0].message
    )


def warnings(sentences, *traces):
    coverage = Coverage()
    checker = Checker(parse_policy(sentences, "p.policy").ruleset, coverage)
    for trace in traces:
        checker.start().feed(steps_of(native(*trace)))
    return [str(found) for found in coverage.warnings()]


@pytest.mark.parametrize(
    ("rule", "steps", "said"),
    [
        ("never call delete_record", ["delete_records"], "did you mean delete_records?"),
        ("never call deleteUser", ["delete_user"], "did you mean delete_user?"),
        ("never call pay where amonut > 5", [call("pay", amount=9)], "did you mean amount?"),
        ('never call get where status is "x"', [call("get", {"status": "x"})], "did you mean result.status?"),
        ("never call a1 after b1 with the same orderId", [call("b1", order_id=1)], "did you mean order_id?"),
        ("total cost is at most $1", ["a1"], "nothing to add up"),
        ("total amount of pay is at most 5", [call("pay", sum=9)], "no call of pay has `amount`"),
        ('never say "sorry"', ["a1"], "nothing to read"),
    ],
)
def test_a_rule_that_could_not_have_fired_is_a_warning(rule, steps, said):
    (only,) = warnings(rule, steps)
    assert said in only


def test_warnings_are_judged_over_all_the_input():
    assert warnings("never call pay where amount > 5", [call("pay")], [call("pay", amount=1)]) == []
    assert warnings("call post_a only after search", ["post_b"], ["post_a"]) == []
    assert warnings("never call drop_table", ["search"]) == []
