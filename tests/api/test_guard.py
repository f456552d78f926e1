import asyncio
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field

import canary
from canary.language import ir
from tests.engine.naive import earliest_violation
from tests.language.strategies import random_trace, rules


def guard_for(text):
    return canary.Guard(canary.load_policy(text=text))


def test_it_refuses_until_the_lookup_was_made_for_that_order():
    guard = guard_for('call refund only after get_order with the same id because "check first"')
    guard.tool_call("get_order", {"id": "W71"})
    decision = guard.check("refund", {"id": "W17"})
    assert not decision
    assert all(part in str(decision) for part in ("check first", 'had id "W17"', 'the nearest had "W71"'))
    assert guard.check("refund", '{"id": "W71"}').allowed
    assert guard.outcome()


def test_asking_uses_nothing_up():
    guard = guard_for('call pay only after user says "yes" each time\ncall pay at most once per minute')
    guard.user("Yes, please")
    assert guard.check("pay")
    assert guard.check("pay")
    guard.tool_call("pay")
    assert len(guard.check("pay").reasons) == 2


def test_a_reply_can_be_checked_and_warnings_refuse_nothing():
    guard = guard_for('say "refunded" only after refund\nwarn: never call search')
    assert not guard.check_reply("It is refunded.")
    decision = guard.check("search")
    assert (decision.allowed, len(decision.warnings)) == (True, 1)


def test_a_spent_budget_stops_further_calls_until_it_starts_again():
    guard = guard_for("total cost is at most $0.05 per turn")
    guard.assistant("Looking", cost_usd=0.05)
    assert guard.check("search")
    guard.assistant("Still looking", cost_usd=0.01)
    assert "$0.06" in str(guard.check("search"))
    guard.user("Go on")
    assert guard.check("search")


def test_the_last_step_of_a_window_is_kept_for_what_is_owed():
    guard = guard_for("after a failed deploy, must call rollback within 2 steps")
    guard.tool_call("deploy", error=True)
    assert guard.check("notify")
    guard.tool_call("notify")
    assert not guard.check("notify")
    assert guard.check("rollback")


def test_the_outcome_judges_obligations_and_the_conversation_can_go_on():
    guard = guard_for("must call log_ticket")
    with pytest.raises(canary.CanaryError, match="no steps"):
        guard.outcome()
    guard.user("Hello")
    assert "the trace ended with no call of log_ticket" in str(guard.outcome())
    guard.tool_call("log_ticket")
    assert guard.outcome(strict=True)


def test_a_decorated_tool_does_not_run_when_refused():
    guard, paid = guard_for("total amount of pay is at most 100"), []

    @guard.tool
    def pay(amount):
        paid.append(amount)

    pay(60)
    with pytest.raises(canary.RefusedError, match="120") as refused:
        pay(60)
    pay(amount=40)
    assert (paid, refused.value.decision.allowed, guard.outcome().passed) == ([60, 40], False, True)


def test_calls_under_way_count_against_limits_but_grant_nothing():
    guard = guard_for("call look at most 2 times\ncall pay only after look")

    @guard.tool
    async def look():
        await asyncio.sleep(0)

    @guard.tool
    async def pay():
        pass

    async def at_once():
        return await asyncio.gather(look(), look(), look(), pay(), return_exceptions=True)

    assert [isinstance(end, canary.RefusedError) for end in asyncio.run(at_once())] == [False, False, True, True]
    assert guard.check("pay")


def test_threads_cannot_pass_a_limit_together():
    guard = guard_for("call send at most 25 times")

    @guard.tool
    def send(number):
        return number

    with ThreadPoolExecutor(8) as pool:
        sent = [pool.submit(send, number) for number in range(200)]
    assert sum(future.exception() is None for future in sent) == 25


def test_reasons_are_masked(project):
    policy = project.write("p.yaml", {"redact": [r"\S+@\w+\.com"], "rules": ['never call mail where to contains "@"']})
    said = str(canary.Guard(policy).check("mail", {"to": "ann@example.com"}))
    assert "[redacted]" in said
    assert "ann@" not in said


def reads_results(rule):
    return any(field.root == "result" for field in ir.find(rule, ir.Field))


@settings(max_examples=200, phases=[Phase.generate])
@given(
    rules.filter(lambda rule: isinstance(rule.body, ir.Never | ir.Precedence | ir.Ban | ir.Provenance)), st.integers()
)
def test_it_refuses_exactly_the_calls_that_would_break_the_rule(rule, seed):
    if reads_results(rule):
        return
    guard, made = canary.Guard(canary.Policy("generated", ir.RuleSet((rule,)))), []
    chance = random.Random(seed)
    for line in sorted(random_trace(chance) + random_trace(chance), key=lambda line: line.get("timestamp", 0)):
        if "tool" in line and "timestamp" in line:
            asked = {name: line[name] for name in ("type", "tool", "args", "timestamp")}
            allowed = guard.check(line["tool"], line["args"], timestamp=line["timestamp"]).allowed
            assert allowed == (earliest_violation(rule.body, [*made, asked]) is None)
            if allowed:
                guard.tool_call(line["tool"], line["args"], timestamp=line["timestamp"])
                made.append(asked)


def test_the_reply_that_a_rule_demands_may_take_the_last_place(project):
    guard = canary.Guard(project.write("p.policy", 'after refund, must say "refunded" within 1 step'))
    guard.tool_call("refund")
    assert guard.check_reply("It is refunded.")
    assert not guard.check_reply("Anything else?")


@pytest.mark.parametrize("name", ["amount", "id", "model"])
def test_a_keyword_is_an_argument(name):
    guard = guard_for(f"never call refund where {name} is more than 100")
    assert (guard.check("refund", **{name: 500}).allowed, guard.check("refund", **{name: 5}).allowed) == (False, True)


def test_a_model_is_seen_by_its_fields_and_their_aliases():
    class Refund(BaseModel):
        amount: int = Field(alias="totalAmount")

    for field in ("amount", "totalAmount", "request.amount"):
        guard = guard_for(f"never call refund where {field} is more than 100")
        refund = guard.tool(lambda request: "done", name="refund")
        assert refund(Refund(totalAmount=40)) == "done"
        with pytest.raises(canary.RefusedError):
            refund(Refund(totalAmount=400))


def test_each_trace_id_is_a_conversation():
    guard = guard_for('call refund only after user says "yes"')
    refund = guard.tool(lambda: "done", name="refund")
    guard.user("Yes", trace_id="ann")
    guard.user("Hello", trace_id=7)
    assert [guard.check("refund", trace_id=name).allowed for name in ("ann", "7", "new")] == [True, False, False]
    with pytest.raises(canary.CanaryError, match="names none"):
        refund()
    with guard.conversation("ann"):
        assert refund() == "done"
    assert [trace["id"] for trace in guard.outcome().to_dict()["traces"]] == ["ann", "7", "new"]
    guard.forget("ann")
    assert not guard.check("refund", trace_id="ann")


def test_a_step_that_names_no_conversation_cannot_dodge_a_limit():
    guard = guard_for("call refund at most once")
    guard.tool_call("refund", trace_id="ann")
    assert not guard.check("refund")
    guard.user("Hello", trace_id="bob")
    guard.forget("ann")
    with pytest.raises(canary.CanaryError, match="names none"):
        guard.check("refund")


def test_refused_attempts_are_warnings_of_the_outcome():
    guard = guard_for("never call wipe")
    guard.check("wipe")
    guard.check("wipe")
    assert (guard.outcome().passed, guard.outcome(strict=True).passed) == (True, False)
    assert "wipe was refused 2 times" in str(guard.outcome())


def test_it_resumes_from_a_file_or_from_messages(project):
    policy = canary.load_policy(text='call refund only after user says "yes"\ncall refund at most 2 times')
    recorder = canary.Recorder(project.folder / "log.jsonl")
    recorder.user("Yes")
    recorder.tool_call("refund")
    asked = {"id": "c1", "type": "function", "function": {"name": "refund", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "Yes"},
        {"role": "assistant", "tool_calls": [asked]},
        {"role": "tool", "tool_call_id": "c1", "content": "done"},
    ]
    for log in (project.folder / "log.jsonl", messages):
        guard = canary.Guard.from_log(log, policy)
        assert guard.check("refund")
        guard.tool_call("refund")
        assert "at most 2" in str(guard.check("refund"))
    assert canary.Guard.from_log(messages, policy, trace_id="ann").check("refund", trace_id="ann")
    assert not canary.Guard.from_log([], policy).check("refund")
    with pytest.raises(canary.CanaryError, match=r"gone\.jsonl"):
        canary.Guard.from_log(project.folder / "gone.jsonl", policy)
