import json

import pytest

from canary.authoring import sample_logs as samples
from canary.authoring.validation import validate_text
from canary.traces.log import Options


def call(tool, result=None, trace="a", **args):
    return {"type": "tool_call", "tool": tool, "args": args, "result": result, "trace_id": trace}


def said(text, role="assistant", trace="a"):
    return {"type": "message", "role": role, "content": text, "trace_id": trace}


def lines(*steps):
    return "".join(json.dumps(step) + "\n" for step in steps)


@pytest.fixture
def tried(project):
    def findings(policy, *steps, file="p.policy"):
        sample = samples.read_sample_logs([project.write("t.jsonl", lines(*steps))], Options())
        found = validate_text(policy, file, sample=sample)
        return [f"{each.severity}: {each.message} {each.hint}" for each in (*found.diagnostics, *found.notes)]

    return findings


ORDER = call("get_order", {"order": {"status": "shipped"}}, id=1)
TALK = [said("hi", "user", trace) for trace in "ab"]


@pytest.mark.parametrize(
    ("policy", "steps", "level", "words"),
    [
        (
            'never call cancel where status is "x"',
            [ORDER, call("cancel", id=1)],
            "warning",
            "order.status of the latest get_order",
        ),
        ('never call book where cabin is "buisness"', [call("book", cabin="business")], "warning", '"business" is'),
        (
            'never call book where state is one of ["cancelled", "void"]',
            [call("book", state="canceled")],
            "warning",
            "canceled",
        ),
        (
            'never call book where cabin is "basic economy"',
            [call("book", cabin="basic_economy")],
            "warning",
            "basic_economy",
        ),
        ('never call book where vip is "true"', [call("book", vip=True)], "warning", "without quotes"),
        ('never call read where path is "*.env"', [call("read", path="app/.env")], "warning", "only a star"),
        ("never call refund", [call("shop_refund"), call("shop_search")], "warning", "`shop_refund` is"),
        ("never call cancel_order", [call("Shop-cancel_order"), call("x")], "warning", "`Shop-cancel_order` is"),
        ("call refund only after get_order", TALK, "warning", "none of the 2 traces"),
        ("never call refund", [call("get_refund"), call("get_order")], "note", "no call of refund"),
        ("never call refund", TALK[:1], "note", "no call of refund"),
        ('never call go where env is "prod1"', [call("go", env="prod2")], "note", 'it has "prod2"'),
        ('never call go where state is "unpaid"', [call("go", state="paid")], "note", 'it has "paid"'),
        ('never call go where mode is "write"', [call("go", mode="white")], "note", 'it has "white"'),
        ('never call sh where cmd is "rm -rf"', [call("sh", cmd="rm -rf /")], "note", "`contains`"),
        ('never call sh where cmd starts with "drop"', [call("sh", cmd="DROP TABLE a")], "note", "`ignoring case`"),
        ("never call cut where rate > 20", [call("cut", rate=0.1), call("cut", rate=0.5)], "note", "0.1 to 0.5"),
        ("never call pay where overide exists", [call("pay", override=1)], "warning", "did you mean override"),
        ("never call pay where amount > 5", [call("pay", amount="five")], "note", "not always a number"),
        (
            'never say "competitor"',
            [said("Our competitors are dear")],
            "note",
            'never say "competitor" or "competitors"',
        ),
        ('never say "pasword"', [said("Your password is x")], "note", '"password"'),
        ("never call go", [call("go", trace=trace) for trace in "abc"], "note", "all 3 traces"),
    ],
)
def test_what_a_rule_names_and_the_logs_lack(tried, policy, steps, level, words):
    (found,) = tried(policy, *steps)
    assert found.startswith(level)
    assert words in found


@pytest.mark.parametrize(
    ("policy", "steps"),
    [
        ('never call cancel where order.status of the latest get_order is "shipped"', [ORDER, call("cancel")]),
        ('never call go where n is "7" or tags[*] contains "a"', [call("go", n=7, tags=["a"])]),
        ('never call go where cabin is "Eco" ignoring case', [call("go", cabin="eco")]),
        ('never call book where cabin is "buisness"  # intended', [call("book", cabin="business")]),
        ('never say "refund" or "refunded"', [said("It is refunded")]),
    ],
)
def test_a_rule_that_fits_the_logs_draws_nothing(tried, policy, steps):
    assert tried(policy, *steps) == []


def test_secrets_of_the_logs_are_not_shown(tried):
    policy = 'redact: [\'W\\d+\']\nrules:\n  - never call go where password is "a" or id is "b"\n'
    found = tried(policy, call("go", password="walnut-tree-9", id="W123"), file="p.yaml")
    assert len(found) == 2
    assert not any("walnut" in each or "W123" in each for each in found)


def test_a_draft_leaves_the_sample_as_it_was(project):
    sample = samples.read_sample_logs([project.write("t.jsonl", lines(call("test", {"code": 1})))], Options())
    validate_text("define failure of test as result.code is 1\nnever call test", "p.policy", sample=sample)
    assert not sample.traces[0][0].failed


def test_long_logs_are_cut_with_a_note(tried, monkeypatch):
    monkeypatch.setattr(samples, "MAX_STEPS", 2)
    assert "only the first" in tried("call go at most 9 times", *[call("go")] * 3)[0]


def test_the_command_fails_on_warnings_and_unreadable_logs_and_never_on_notes(project):
    project.write("logs/t.jsonl", lines(ORDER, call("cancel", id=1)))
    project.write("notes.policy", "never call wipe\nmust call get_order then cancel")
    project.write("warns.policy", 'never call cancel where status is "shipped"')
    done = project.run(
        "validate", "notes.policy", "--logs", "logs", "--strict", "--json", env={"GITHUB_ACTIONS": "true"}
    )
    assert (done.code, len(done.json["notes"]), done.json["warnings"], done.json["sample_traces"]) == (0, 2, [], 1)
    assert done.err.count("::notice ") == 2
    assert project.run("validate", "warns.policy", "--logs", "logs", "--strict").code == 1
    done = project.run("validate", "notes.policy", "--logs", "missing.jsonl", "--json")
    assert (done.code, done.json["passed"], len(done.json["errors"])) == (2, False, 1)
