import json
import random
import tracemalloc

import pytest

from canary.authoring.learning.learner import MAX_RULES, learn
from canary.authoring.learning.logs import RereadableLogs
from canary.authoring.learning.policy_text import policy_text
from canary.authoring.validation import validate_text
from canary.diagnostics import Place
from canary.engine.checker import Checker
from canary.traces.native import make_step


def call(tool, error=None, **args):
    return {"type": "tool_call", "tool": tool, "args": args, "error": error}


def as_log(traces):
    return "".join(json.dumps(step | {"trace_id": n}) + "\n" for n, trace in enumerate(traces) for step in trace)


def broken(policy, trace):
    run = Checker(policy.ruleset).start()
    run.feed([make_step(step, Place("trace")) for step in trace])
    run.finish()
    return {violation.rule for violation in run.violations()}


@pytest.fixture
def learned(project):
    """Whatever is learned must be clean under `validate --strict`, short, and true of its input."""

    def run(traces):
        with RereadableLogs([project.write("log.jsonl", as_log(traces))], warn=lambda doubt: None) as logs:
            text = policy_text(learn(logs))
        found = validate_text(text, "learned.policy")
        assert found.diagnostics == (), text
        assert len(found.policy.ruleset.rules) <= MAX_RULES
        assert not any(broken(found.policy, trace) for trace in traces), text
        return text, found.policy

    return run


def orderings(text):
    return [line for line in text.splitlines() if " only after " in line]


def refund(number, tool="refund"):
    return [call("get_order", order_id=f"W{number}"), call(tool, order_id=f"W{number}", amount=number)]


def test_orderings_come_with_their_key_and_support(learned):
    text, policy = learned([*map(refund, range(6)), [call("get_order", order_id="W9")]])
    rule = "call refund only after get_order with the same order_id"
    assert orderings(text) == [rule]
    assert f"# Support: 6 of 7 traces.\n{rule}\n" in text
    assert "\nwarn: never call any tool except get_order or refund\n" in text
    assert broken(policy, [refund(1)[0], refund(2)[1]]) == {rule}


def test_a_key_that_rare_tools_share_covers_tools_never_seen(learned):
    text, policy = learned([refund(n, tool) for n, tool in enumerate(["refund", "refund", "cancel", "exchange"])])
    (rule,) = orderings(text)
    assert rule in broken(policy, refund(1, "upgrade")[1:])
    assert rule not in broken(policy, [call("search", query="hats")])


def test_one_exception_or_too_little_support_leaves_a_rule_out(learned):
    assert orderings(learned([*map(refund, range(20)), refund(1)[1:]])[0]) == []
    text, policy = learned([refund(1), refund(2)])
    assert len(policy.ruleset.rules) == 1
    assert "at least 3 traces" in text


def test_a_failed_attempt_does_not_hide_an_ordering(learned):
    text, _ = learned([*map(refund, range(5)), [call("refund", error="no such order", order_id="W0")]])
    assert orderings(text) == ["call refund successfully only after get_order with the same order_id"]


def test_an_ordering_that_follows_from_others_is_left_out(learned):
    for args in (lambda n: {}, lambda n: {"id": n}):
        text, _ = learned([[call(tool, **args(n)) for tool in ("open", "edit", "save")] for n in range(5)])
        assert sorted(rule.split(" with ")[0] for rule in orderings(text)) == [
            "call edit only after open",
            "call save only after edit",
        ]


def test_two_ways_to_do_one_thing_are_alternatives(learned):
    text, _ = learned([[call(f"log_in_by_{way}"), call("pay")] for way in ("code", "mail") * 3])
    assert orderings(text) == ["call pay only after log_in_by_code or log_in_by_mail"]


def test_limits_leave_room_and_catch_a_loop(learned):
    paid = {"cost_usd": 0.1, "input_tokens": 617}
    text, policy = learned([[call("search", q=n) | paid for n in range(3)] + [call("answer")]] * 4)
    assert "the most seen was $0.3.\ntotal cost is at most $0.6\n" in text
    assert "total tokens is at most 3800\n" in text
    assert broken(policy, [call("search", q=n) for n in range(5)]) == set()
    assert broken(policy, [call("search", q=1)] * 4) == {"call each tool at most 3 times with the same arguments"}


@pytest.mark.parametrize(
    "name",
    [
        *("user", "call", "any", "or", "where", "successfully", "except", "only", "with", "because", "then", "unless"),
        *("注文 検索", "cafe\u0301", 'say "hi"', "a\\b", "x # y", "9lives", "end.", "a\nmust call b", "\x1b[31mred"),
        "x" * 60_000,
    ],
    ids=lambda name: name[:20],
)
def test_odd_tool_names(learned, name):
    text, _ = learned([[call(name, id=n), call("last", id=n)] for n in range(3)])
    assert "warn: never call any tool except" in text
    assert len(orderings(text)) == 1
    assert text.replace("\n", "").isprintable()


def test_nothing_personal_is_printed(learned):
    mail, phone = "hana@example.com", "090-1234-5678"
    trace = [
        {"type": "message", "role": "user", "content": "I am Hana"},
        call("find", **{mail: 1, "customer_id": "Hana", f"tel{phone}": 1}) | {"result": "Hana"},
        call("pay", **{mail: 1, "customer_id": "Hana", f"tel{phone}": 1}),
        *(call(name, error="no such tool") for name in (f"send {mail}", f"dial_{phone}", 'find(name="Hana")')),
    ]
    text, _ = learned([trace] * 5)
    assert "with the same customer_id" in text
    assert "hana" not in text.lower()
    assert "1234" not in text


def test_many_orderings_are_cut_to_a_readable_number(learned):
    text, _ = learned([[call(f"get{n}", id=k), call(f"put{n}", id=k)] for n in range(40) for k in range(3)])
    assert "Left out to keep this short" in text


@pytest.mark.parametrize("seed", range(10))
def test_whatever_is_learned_from_random_traces_holds_on_them(learned, seed):
    rng = random.Random(seed)

    def step(tool):
        made = call(tool, rng.random() < 0.1, id=rng.choice([1, "1", 1.0, 2, None, [1]]))
        return made | {"args": "{not json"} if rng.random() < 0.02 else made

    tools = ["get_a", "get_b", "put", "put", "end"]
    text, _ = learned([[step(tool) for tool in tools if rng.random() < 0.9] for _ in range(rng.randint(3, 12))])
    assert "total tool calls" in text


def test_memory_does_not_grow_with_finished_traces(project):
    def peak(traces):
        files = [project.write(f"{n}.jsonl", as_log([refund(n) * 20])) for n in range(traces)]
        tracemalloc.start()
        with RereadableLogs(files, warn=print) as logs:
            learn(logs)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(3)
    assert peak(100) < 1.3 * peak(10)


def test_traces_that_wait_on_disk_give_the_same_policy(project, monkeypatch):
    lines = as_log(map(refund, range(100))).splitlines(keepends=True)
    interleaved = project.write("log.jsonl", "".join(lines[::2] + lines[1::2]))

    def text():
        with RereadableLogs([interleaved], warn=print) as logs:
            return policy_text(learn(logs))

    in_memory = text()
    monkeypatch.setattr("canary.authoring.learning.logs.MAX_OPEN_TRACES", 3)
    assert text() == in_memory
    assert "100 of 100 traces.\ncall refund only after get_order with the same order_id" in in_memory


def test_the_command_reads_pipes_and_other_formats(project):
    def chat(number):
        calls = [
            {"id": step["tool"], "function": {"name": step["tool"], "arguments": json.dumps(step["args"])}}
            for step in refund(number)
        ]
        return {"log": [{"role": "user", "content": "hi"}, {"role": "assistant", "tool_calls": calls}]}

    project.write("chats.json", [chat(n) for n in range(3)])
    piped = as_log([refund(7), refund(8)])
    done = project.run("learn", "chats.json", "-", stdin=piped)
    assert done.code == 0
    assert "# Support: 5 of 5 traces.\ncall refund only after get_order with the same order_id\n" in done.out
    assert "from 3 traces" in project.run("learn", "chats.json", "--format", "openai-chat", "--at", "log").out


def test_an_unreadable_log_gives_no_policy(project):
    project.write("good.jsonl", as_log(map(refund, range(5))))
    project.write("empty.jsonl", "")
    done = project.run("learn", "good.jsonl", "empty.jsonl")
    assert (done.code, done.out) == (2, "")
    assert "empty.jsonl" in done.err
