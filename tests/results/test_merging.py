import pytest

from canary.diagnostics import InputError
from canary.results.check import CheckResult, Drift, Rewording
from canary.results.common import Shard
from canary.results.merging import merge_results
from canary.results.run import CaseResult
from canary.results.summaries import summarize
from canary.results.trace import RuleSummary, TraceReport, TraceResult, trace_exit_code

TIMES = {"started_at", "duration_ms", "latency_ms", "median_latency_ms", "p95_latency_ms"}


def timeless(value):
    if isinstance(value, dict):
        return {key: timeless(item) for key, item in value.items() if key not in TIMES}
    return list(map(timeless, value)) if isinstance(value, list) else value


def run_shard(index, count=2, status="pass", fingerprint="same", stopped=None):
    case = CaseResult(provider="p", case=f"c{index}", suite="s", passed=status == "pass", status=status)
    case.position = count - index
    result = summarize("s", [case], stopped)
    result.shard = Shard(index, count, fingerprint)
    return result


def trace_shard(index, verdicts, rate=None, sentence="never call wipe"):
    traces = [TraceResult(source=f"{index}", id="1", steps=1, passed=each, position=-index) for each in verdicts]
    passed = trace_exit_code(traces, rate) == 0
    rule = RuleSummary(
        rule="r", sentence=sentence, severity="error", exercised=len(traces), broken=verdicts.count(False)
    )
    return TraceReport(
        passed=passed,
        exit_code=int(not passed),
        policy="p",
        rules=[rule],
        traces=traces,
        max_violation_rate=rate,
        shard=Shard(index, 2, "same"),
    )


def merge(*shards):
    return merge_results([(f"{number}.json", shard) for number, shard in enumerate(shards)])


def run_shards(project, count, *flags):
    files = [f"{index}.json" for index in range(1, count + 1)]
    codes = []
    for index, file in enumerate(files, 1):
        done = project.run("run", "s.yaml", "--json", "--shard", f"{index}/{count}", *flags)
        project.write(file, done.out)
        codes.append(done.code)
    return files, codes


def test_four_shards_merged_equal_the_unsharded_result(project):
    cases = [
        {"name": "n", "prompt": "{n}", "matrix": {"n": list(range(20))}, "assertions": ['output contains "1"']},
        {"name": "bare", "prompt": "x", "repeat": 3},
        {"name": "also bare", "prompt": "x"},
        {"name": "later", "prompt": "x", "skip": "later"},
        {"name": "known", "prompt": "x", "xfail": "known", "assertions": ["output is json"]},
    ]
    project.write("s.yaml", {"providers": [{"name": "echo"}, {"name": "echo", "label": "other"}], "cases": cases})
    files, _ = run_shards(project, 4)
    merged = project.run("merge", *reversed(files), "--json", "--md", "all.md")
    assert merged.code == 1
    assert timeless(merged.json) == timeless(project.run("run", "s.yaml", "--json").json)
    assert r"other/n" in project.read("all.md")


def test_an_empty_shard_passes_and_a_strict_failure_is_kept(project):
    project.write("s.yaml", {"cases": [{"name": "a", "prompt": "x", "assertions": [{"warn": "output is json"}]}]})
    files, codes = run_shards(project, 2, "--strict")
    merged = project.run("merge", *files)
    assert (sorted(codes), merged.code) == ([0, 1], 1)
    assert "--strict" in merged.said
    assert project.run("merge", files[0]).code == 2


@pytest.mark.parametrize(
    ("shards", "said"),
    [
        ([run_shard(1)], "shard 2/2 is missing"),
        ([run_shard(2, 10**9)], "shards 1/1000000000, 3/.* more are missing"),
        ([run_shard(1), run_shard(2), run_shard(2)], "2/2 is given twice"),
        ([run_shard(1), run_shard(2, 3)], "the number of shards"),
        ([run_shard(1), run_shard(3)], "not a shard"),
        ([run_shard(1), summarize("s", [])], "not a shard"),
        ([run_shard(1), run_shard(2, fingerprint="other")], "the cases or files"),
        ([run_shard(1), trace_shard(2, [True])], "the command"),
        ([trace_shard(1, [True]), trace_shard(2, [True], sentence="must call x")], "their policy"),
        ([trace_shard(1, [True]), trace_shard(2, [True], 0.5)], "--max-violation-rate"),
    ],
)
def test_anything_but_the_shards_of_one_run_is_refused(shards, said):
    with pytest.raises(InputError, match=said):
        merge(*shards)


@pytest.mark.parametrize(
    ("first", "second", "code"),
    [
        ({}, {}, 0),
        ({"status": "error"}, {}, 3),
        ({"status": "error"}, {"status": "fail"}, 1),
        ({}, {"stopped": "budget"}, 3),
        ({"status": "fail"}, {"stopped": "interrupted"}, 130),
    ],
)
def test_the_worst_shard_decides(first, second, code):
    assert merge(run_shard(1, **first), run_shard(2, **second)).exit_code == code


@pytest.mark.parametrize(("rate", "passed"), [(None, False), (0.069, False), (0.07, True)])
def test_the_violation_rate_is_judged_on_all_traces(rate, passed):
    merged = merge(trace_shard(1, [False] * 7, rate), trace_shard(2, [True] * 93, rate))
    assert (merged.passed, merged.rules[0].exercised, merged.rules[0].broken) == (passed, 100, 7)
    assert merged.traces[0].source == "2"


def test_checks_keep_the_order_of_their_cases_and_list_a_vanished_one_once():
    def check_shard(index):
        run = run_shard(index)
        gone = Drift(key="p/gone", kind="vanished", message="gone", severity="warning")
        drifts = [Drift(key=f"p/c{index}", kind="output", message="changed"), gone]
        fields = {"suite": "s", "engine": "lexical", "baseline": "b.json", "compared": 1}
        fields["reworded"] = [Rewording(key=f"p/c{index}", recorded="a", current="b")]
        return CheckResult(passed=False, exit_code=1, shard=run.shard, run=run, drifts=drifts, **fields)

    merged = merge(check_shard(1), check_shard(2))
    assert [drift.key for drift in merged.drifts] == ["p/c2", "p/c1", "p/gone"]
    assert [answer.key for answer in merged.reworded] == ["p/c2", "p/c1"]
    assert (merged.exit_code, merged.compared, merged.run.ok) == (1, 2, 2)


def test_trace_shards_merged_equal_the_unsharded_result(project):
    project.write("p.policy", "never call wipe")
    for number in range(8):
        project.write(f"logs/{number}.jsonl", {"type": "tool_call", "tool": "read" if number else "wipe"})
    command = ("trace", "logs", "--policy", "p.policy", "--max-violation-rate", "0.125", "--json")
    shards = [project.run(*command, "--shard", f"{index}/3") for index in (1, 2, 3)]
    files = [project.write(f"{number}.json", shard.out) for number, shard in enumerate(shards)]
    merged = project.run("merge", *files, "--json")
    assert (sorted(shard.code for shard in shards), merged.code) == ([0, 0, 1], 0)
    assert timeless(merged.json) == timeless(project.run(*command).json)
