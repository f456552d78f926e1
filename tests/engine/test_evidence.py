import json
import random

import msgspec
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from canary.documents.policy_loader import parse_policy
from canary.engine.checker import Checker, check_example
from canary.engine.coverage import Coverage
from canary.language import ir
from canary.wording import Phrase, say
from tests.engine.helpers import call, native, steps_of, violations
from tests.language.strategies import random_trace, rule_bodies, wider_bodies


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


def test_warnings_are_judged_over_all_the_input():
    assert warnings("never call pay where amount > 5", [call("pay")], [call("pay", amount=1)]) == []
    assert warnings("call post_a only after search", ["post_b"], ["post_a"]) == []
    assert warnings("never call drop_table", ["search"]) == []


def test_no_evidence_shows_the_value_of_a_credential():
    """With no redactor at work, so the name of the field alone must do it."""
    fields = st.sampled_from(["password", "api_key"]).map(lambda name: ir.Field("args", (name,)))
    masked = set()

    def with_secret_names(body):
        names = {
            ir.Field("args", (old,)): ir.Field("args", (new,)) for old, new in [("k", "password"), ("n", "api_key")]
        }
        return ir.transform(body, lambda node: names.get(node, node))

    def with_secrets(line, chance):
        secrets = ["SECRET", "a SECRET", 31337, ["SECRET"], {"new": "SECRET"}]
        return line | {"args": {name: chance.choice(secrets) for name in ("password", "api_key")}}

    @settings(max_examples=600, phases=[Phase.generate])
    @given(rule_bodies(fields=fields) | wider_bodies().map(with_secret_names), st.integers())
    def check(body, seed):
        chance = random.Random(seed)
        for trace in (random_trace(chance) for _ in range(10)):
            lines = [with_secrets(line, chance) if "tool" in line else line for line in trace]
            for found in check_example(ir.Rule(body), (), lines)[1]:
                said = msgspec.json.encode([found.message, found.hint, found.values]).decode()
                assert "SECRET" not in said and "31337" not in said, said
                masked.update([type(body)] * ("[redacted]" in said))

    check()
    assert masked == set(ir.TraceBody.__args__) - {ir.Order, ir.Position, ir.Alone}


def test_a_stored_violation_can_be_worded_again(project):
    def phrases(fields):
        return Phrase(**fields) if fields.keys() == {"code", "values"} else fields

    project.write("p.yaml", {"rules": ["call refund only after get_order with the same id"], "redact": ["W\\d+|event"]})
    project.write("t.jsonl", {"type": "tool_call", "tool": "refund", "args": {"id": "W17"}})
    printed = project.run("trace", "t.jsonl", "--policy", "p.yaml", "--json").out
    (found,) = json.loads(printed, object_hook=phrases)["traces"][0]["violations"]
    assert found["code"] == "violation.no_matching_event"
    assert say(Phrase(found["code"], found["values"])) == found["message"]
    assert "W17" not in printed
