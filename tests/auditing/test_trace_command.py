import json
import random
import time

import pytest

from canary.auditing import logs
from canary.auditing.report import build_report
from canary.documents.policy_loader import parse_policy


def log(*traces):
    return "".join(
        json.dumps({"trace_id": name, "type": "tool_call", "tool": tool}) + "\n"
        for name, *tools in traces
        for tool in tools
    )


@pytest.fixture
def trace(project):
    project.write("p.yaml", "rules:\n  - {name: read-first, rule: call post only after query, because: facts first}\n")
    project.write("logs/a.jsonl", log(["good", "query", "post"], ["bad", "search", "post"], ["idle", "search"]))
    return lambda *args, **options: project.run("trace", *args, "--policy", "p.yaml", **options)


def test_a_violation_explains_itself_and_rules_are_counted(trace):
    done = trace("logs")
    assert done.code == 1
    for part in ("p.yaml:2", "call post only after query", "facts first", "a.jsonl:4", "no earlier successful query"):
        assert part in done.out
    result = trace("logs", "--json").json
    assert [(each["id"], each["passed"]) for each in result["traces"]] == [
        ("good", True),
        ("bad", False),
        ("idle", True),
    ]
    assert (result["rules"][0]["exercised"], result["rules"][0]["broken"]) == (2, 1)


def test_standard_input_is_a_log(trace):
    assert trace("-", stdin=log(["t", "query", "post"])).code == 0
    assert trace("-", stdin="").code == 2


def test_one_unreadable_log_among_good_ones_is_no_pass(project, trace):
    project.write("more/good.jsonl", log(["t", "query"]))
    project.write("more/cut.jsonl", log(["t", "query"]) + '{"type": "tool_')
    done = trace("more")
    assert (done.code, "cut.jsonl:2" in done.err) == (2, True)


def test_a_second_policy_is_refused_rather_than_dropped(trace):
    assert trace("logs", "--policy", "other.yaml").code == 2


def test_strict_fails_on_a_name_that_is_nearly_right(project, trace):
    project.write("p.yaml", "forbidden_tools: [psot]")
    assert (trace("logs").code, trace("logs", "--strict").code) == (0, 1)


def test_the_rate_is_a_share_of_traces(trace):
    assert [trace("logs", "--max-violation-rate", rate).code for rate in ("0.33", "0.34", "nan")] == [1, 0, 2]


@pytest.mark.parametrize(
    ("change", "code", "said"),
    [
        ({}, 0, "known since spring"),
        ({"expires": "2020-01-01"}, 1, "expired on 2020-01-01"),
        ({"trace": "good"}, 1, "read-first"),
        ({"source": "other.jsonl"}, 1, "read-first"),
        ({"rule": "read-frist"}, 2, "did you mean `read-first`"),
        ({"expires": "2999-02-30"}, 2, "not a date"),
    ],
)
def test_a_waiver_excuses_one_rule_on_one_trace_until_a_date(project, trace, change, code, said):
    waiver = {"rule": "read-first", "trace": "bad", "reason": "known since spring", "expires": "2999-01-01"}
    project.write("waivers.yaml", {"waivers": [waiver | change]})
    done = trace("logs", "--waivers", "waivers.yaml")
    assert (done.code, said in done.said) == (code, True), done.said


def test_personal_data_is_masked_in_every_report_after_the_rules_saw_it(project, trace):
    project.write("p.yaml", {"redact": [r"\w+@example\.com"], "rules": ['never call mail where to starts with "ann"']})
    project.write("m.json", [{"type": "tool_call", "tool": "mail", "args": {"to": "annette@example.com"}}])
    done = trace("m.json", "--junit", "r.xml", "--md", "r.md", "--html", "r.html")
    assert done.code == 1
    for report in (done.said, trace("m.json", "--json").out, *map(project.read, ("r.xml", "r.md", "r.html"))):
        assert "redacted" in report
        assert "annette" not in report


def test_several_processes_give_the_result_of_one(project, monkeypatch):
    monkeypatch.setattr(logs, "PARALLEL_FROM_BYTES", 0)
    policy = parse_policy("call post only after query\nnever call serch\nmust call query where id exists", "p.policy")
    tools = ["post", "query", "search"]
    files = [logs.Log(project.write(f"{at}.jsonl", log(["t", *tools[at % 3 :]])), at) for at in range(7)]
    one, several = (
        build_report(logs.tally_logs(logs.LogReading(policy), files, workers, lambda *_: None), policy)
        for workers in (1, 3)
    )
    assert (several.traces, several.rules, several.warnings) == (one.traces, one.rules, one.warnings)
    assert len(one.warnings) == 3


@pytest.mark.parametrize("scope", ["", " per turn"])
@pytest.mark.parametrize(("last", "code"), [(0.1 + 0.2, 0), (0.300000000001, 1)])
def test_the_noise_of_floats_does_not_break_a_budget(project, scope, last, code):
    project.write("p.policy", f"total cost is at most $0.5{scope}")
    project.write("t.json", [{"type": "tool_call", "tool": "query", "cost_usd": cost} for cost in (0.2, last)])
    assert project.run("trace", "t.json", "-p", "p.policy").code == code


SHARED_RULES = """\
define failure of post as result contains "no"
call post only after query
never call serch
must call query where id exists
warn: after query, must call post within 2 steps
call search at most once
call each tool at most 2 times in a row
never call search after post
call post only where size is at most 3
after a failed post, must call search
"""


@pytest.fixture
def share_rules(monkeypatch):
    monkeypatch.setattr(logs, "RULES_SHARED_FROM_BYTES", 0)
    monkeypatch.setattr(logs, "RULES_PER_WORKER", 2)
    policy = parse_policy(SHARED_RULES, "p.policy")

    def check(path, workers, progress=lambda *_: None):
        reading = logs.LogReading(policy, timelines=True)
        return build_report(logs.tally_logs(reading, [logs.Log(path, 0)], workers, progress), policy)

    return check


@pytest.mark.parametrize("workers", [2, 4])
def test_processes_that_share_the_rules_give_the_result_of_one(project, share_rules, workers):
    chance = random.Random(workers)
    steps = [
        {"trace_id": f"t{number % 5}", "type": "tool_call", "tool": chance.choice(["post", "query", "search"])}
        | {"args": {"size": chance.choice([1, 9, "big"])}, "result": chance.choice(["ok", "no"])}
        for number in range(300)
    ]
    path = project.write("long.jsonl", "\n".join(map(json.dumps, steps)))
    one, several = share_rules(path, 1), share_rules(path, workers)
    assert (several.traces, several.rules, several.warnings) == (one.traces, one.rules, one.warnings)
    assert sum(rule.broken > 0 for rule in one.rules) >= 7
    assert all(trace.omitted for trace in one.traces)


def test_a_log_that_grows_while_its_rules_are_shared_is_checked_to_one_end(project, share_rules):
    path = project.write("live.jsonl", log(["t", "query", "post"]))

    def append_once(done, total):
        if len(path.read_text().splitlines()) == 2:
            # Long enough for the other process to have read the short log, most times.
            time.sleep(1)
            path.write_text(log(["t", "query", "post", "search"]))

    grown, whole = share_rules(path, 2, append_once), share_rules(path, 1)
    assert (grown.traces, grown.rules) == (whole.traces, whole.rules)
    assert "never call search after post" in [found.rule for found in grown.traces[0].violations]


def test_no_trace_passes_when_shared_rules_are_interrupted(project, share_rules):
    calls = [
        {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "query", "arguments": '{"id": 1}'}}]}
    ]
    bad = [{"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "post", "arguments": "{}"}}]}]
    lines = [{"id": "bad", "messages": bad}, *({"messages": calls} for _ in range(10_000))]
    path = project.write("chats.jsonl", "\n".join(map(json.dumps, lines)))

    def interrupt_late(done, total):
        if done == total:
            raise KeyboardInterrupt

    report = share_rules(path, 2, interrupt_late)
    assert (report.exit_code, [(trace.id, trace.passed) for trace in report.traces]) == (130, [("bad", False)])


def test_a_file_in_a_folder_that_looks_like_a_log_is_not_passed_over_in_silence(project, trace):
    project.write("good/a.jsonl", log(["good", "query", "post"]))
    project.write("good/notes.txt", "Monday's logs")
    assert trace("good", "--strict").code == 0
    project.write("good/b.log", log(["bad", "post"]))
    done = trace("good", "--strict")
    assert (done.code, "b.log: warning: this file looks like a log" in done.err) == (1, True)
    assert "looks like a log" not in trace("good", "good/b.log").err


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ({"type": "message", "role": "assistant", "contnet": "x"}, 1, 'rename it to "content"'),
        ({"type": "action", "action": "post", "params": {}}, 2, "looks like a tool call"),
    ],
)
def test_a_step_that_hides_what_it_holds_does_not_pass(project, trace, line, code, words):
    project.write("t.jsonl", log(["a", "query"]) + json.dumps(line))
    done = trace("t.jsonl", "--strict")
    assert (done.code, words in done.err) == (code, True)


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [("p.policy", "{\\rtf1\\ansi never call x}", "plain text"), ("s.yaml", "cases: []", "a suite, not a policy")],
)
def test_a_file_of_another_kind_is_named_as_such(project, trace, file, text, words):
    done = project.run("trace", "logs", "--policy", project.write(file, text))
    assert (done.code, words in done.err) == (2, True)
