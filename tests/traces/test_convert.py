import gzip
import json

from tests.traces.logs import CHAT, SPANS, call, lines
from tests.traces.writers import Call, Said, claude_code

BROKEN = Call("c", "Bash", {}, "no", marked=True)


def printed(done):
    assert done.code == 0, done.err
    return [json.loads(line) for line in done.out.splitlines()]


def test_failed_calls_get_an_error_and_own_fields_stay(project):
    log = lines(call("返金", result="Error: no", team="billing"))
    done = project.run("convert", "-", stdin=gzip.compress(log.encode()))
    assert printed(done) == [call("返金", result="Error: no", error=True, team="billing", trace_id="1")]


def test_several_files_keep_their_traces_apart_and_their_verdicts(project):
    project.write("logs/a.json", CHAT)
    project.write("logs/b.json", CHAT[:2])
    project.write("logs/c.json", SPANS)
    project.write("p.policy", "total failed calls is at most 0")
    done = project.run("convert", "logs")
    assert len({step["trace_id"] for step in printed(done)}) == 3
    project.write("all.jsonl", done.out)
    for log in ("logs", "all.jsonl"):
        report = project.run("trace", log, "--policy", "p.policy", "--json").json
        assert [[violation["step"] for violation in trace["violations"]] for trace in report["traces"]] == [
            [2],
            [],
            [2],
        ]


def test_options_and_refusals(project):
    project.write("a.json", {"messages": CHAT[:2], "real": CHAT})
    assert len(printed(project.run("convert", "a.json", "--at", "real", "--format", "openai-chat"))) == 3
    done = project.run("convert", "a.json", "--at", "real", "--format", "anthropic")
    assert (done.code, done.out) == (2, "")
    assert "openai-chat, not anthropic" in done.err


def test_a_summary_names_the_reader_and_what_it_passed_over(project):
    story = [Said("user", "Hi<system-reminder>x</system-reminder>"), Said("assistant", "Bye", [BROKEN], (30, 4))]
    project.write("s.jsonl", lines(*claude_code(story)))
    assert [" ".join(line.split()) for line in project.run("convert", "--summary", "s.jsonl").out.splitlines()] == [
        "s.jsonl",
        "reader: claude-code, anthropic",
        "read: 1 trace, 1 user message, 1 assistant message, 1 call (1 failed, 0 without a result), 34 tokens",
        "tools: Bash (1)",
        "passed over: queue-operation (1), text from the agent's harness (1)",
    ]
