"""What the examples of wider-cases.yaml cannot show: guards, replies, long logs and refused definitions."""

from datetime import UTC, datetime, timedelta

import pytest

import canary
from canary.diagnostics import InputError
from canary.documents.policy_loader import parse_policy
from canary.engine.checker import Checker
from canary.engine.observed import Observed
from canary.engine.reply_conditions import verdict_on
from canary.engine.windows import KEPT_BEHIND
from canary.language.variables import bind
from canary.language.verdicts import Undecided
from tests.engine.helpers import call, native, steps_of
from tests.language.test_round_trip import parse


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days)).isoformat()


def test_a_guard_goes_by_the_live_clock_and_counts_only_what_ran(project):
    rules = (
        "call pay only where due is at most 30 days ago\ntotal amount of pay is at most 100 per day with the same user"
    )
    guard = canary.Guard(project.write("p.policy", rules))
    bill = {"due": days_ago(29), "amount": 60, "user": "a"}
    assert not guard.check("pay", bill | {"due": days_ago(31)}).allowed
    assert guard.check("pay", bill).allowed
    assert guard.check("pay", bill).allowed
    guard.tool_call("pay", bill)
    assert [guard.check("pay", bill | {"user": user}).allowed for user in "ab"] == [False, True]


@pytest.mark.parametrize(
    ("text", "reply", "wanted"),
    [
        ("sum of json.items[*].price is json.total", '{"items": [{"price": 0.1}, {"price": 0.2}], "total": 0.3}', True),
        ("sum of json.items[*].price is json.total", '{"items": [{"price": 1}], "total": 2}', False),
        ("no item of json.items has (price is more than 5)", '{"items": [{"price": 6}]}', False),
        ("no item of json.items has (price is more than 5)", '{"items": [{"cost": 6}]}', None),
        ("no item of json.items has (price is more than 5)", '{"lines": []}', None),
        ("json.day is before today", '{"day": "2020-01-01"}', True),
        ("json.day is before today", '{"day": "2999-01-01"}', False),
        ("output is only json", ' {"a": 1}\n', True),
        ("output is only json", '```json\n{"a": 1}\n```', False),
        ('output contains all of "{words}"', "a lamp and a desk", True),
        ('output contains all of "{words}"', "a lamp", False),
        ('output contains none of "{words}"', "a desk", False),
    ],
)
def test_a_reply_is_held_to_computed_values_items_and_lists(text, reply, wanted):
    rule = bind(parse(text), {"words": '["lamp", "desk"]'})
    verdict = verdict_on(rule.body.condition, Observed("?", reply))
    assert (None if isinstance(verdict, Undecided) else verdict) is wanted


def test_a_sliding_total_forgets_what_has_left_its_window():
    policy = parse_policy("total amount of pay is at most 1 within 1 second with the same user", "p.policy")
    run = Checker(policy.ruleset).start()
    run.feed(steps_of(native(*(call("pay", amount=1, user=n) | {"timestamp": 2 * n} for n in range(5 * KEPT_BEHIND)))))
    (totals,) = run.states
    assert (run.violations(), len(totals.by_key)) == ([], 1)
    assert len(totals.entries) <= 2 * KEPT_BEHIND + 1
    run.feed(steps_of(native(call("pay", amount=1, user=0) | {"timestamp": 0})))
    assert "far earlier" in run.violations()[0].message


@pytest.mark.parametrize(
    ("policy", "problem"),
    [
        ("never call pay where the amount is more than 5", "no value is named `amount`"),
        ("define cap as 5\nnever call pay where cap is 1", "also the name of a value"),
        ("define cap as 5\nnever call pay where the cap is 1", "goes on the right"),
        ("define cap as 5\nnever call pay where amount is the cap.max", "has no parts"),
        ("define cap as 5\ndefine cap as 6\nnever call pay", "already defined"),
        ("define up as the down plus 1\ndefine down as the up minus 1\nnever call pay", "never end in a value"),
        ('define now as "03/04/2026"\nnever call pay', "reads one way"),
        ('define time zone as "Tokyo"\nnever call pay', "not a time zone"),
        ('never call pay where due is before "soon"', "reads one way"),
        ("total amount of pay is at most total of the latest get_order", "needs a name"),
        ("total cost is at most 500円", "in dollars"),
        (
            "\n".join(["define v0 as 1", *(f"define v{n + 1} as the v{n} plus the v{n}" for n in range(60))]),
            "nested too deeply",
        ),
    ],
    ids=lambda value: value[:40],
)
def test_a_value_that_could_mislead_is_refused(policy, problem):
    with pytest.raises(InputError, match=problem):
        parse_policy(policy, "p.policy")


def test_a_log_with_no_batches_draws_a_warning(project):
    project.write("p.policy", "call at most one tool at a time")
    project.write("t.jsonl", {"type": "tool_call", "tool": "pay"})
    assert "could not be broken" in project.run("trace", "t.jsonl", "-p", "p.policy").err
