import pytest
from junitparser import JUnitXml


def suite(gate, passing=9, failing=1, *extra, **settings):
    cases = [{"name": f"c{n}", "prompt": "yes" if n < passing else "no"} for n in range(passing + failing)]
    return {"defaults": {"assertions": ['output contains "yes"']}, "gate": gate, "cases": [*cases, *extra], **settings}


@pytest.mark.parametrize(
    ("sentence", "code"),
    [
        ("pass rate is at least 85%", 0),
        ("Pass rate is at least 90 percent.", 0),
        ("pass rate >= 90％", 0),
        ("pass rate is more than 90%", 1),
        ("pass rate is at least 90.1%", 1),
        ("p95 latency is at most 3 seconds", 1),
        ("warn: pass rate is at least 50%", 1),
    ],
)
def test_only_a_pass_rate_lets_a_case_fail(project, sentence, code):
    project.write("s.yaml", suite([sentence]))
    done = project.run("run", "s.yaml")
    assert done.code == code
    assert "FAIL  echo/c9" in done.out


def test_a_missed_gate_explains_itself_in_every_format(project):
    project.write(
        "s.yaml",
        'gate:\n  - pass rate is at least 85%\ncases:\n  - {name: <b>, prompt: a, assertions: [output is "b"]}\n',
    )
    done = project.run("run", "s.yaml", "--junit", "j.xml", "--md", "r.md", "--html", "r.html")
    said = "Gate not met: pass rate is at least 85%; it is 0% (0 of 1 case)."
    assert done.code == 1
    assert f"s.yaml:2:5: {said}" in done.out
    assert said in project.read("r.html")
    assert "Gate not met" in project.read("r.md").splitlines()[2]
    results = {case.name: case.result for each in JUnitXml.fromfile(str(project.folder / "j.xml")) for case in each}
    assert results["gate: pass rate is at least 85%"][0].message == said
    assert "::error file=s.yaml,line=2" in project.run("run", "s.yaml", env={"GITHUB_ACTIONS": "true"}).out


def test_an_allowed_failure_is_still_a_failure_in_junit(project):
    project.write("s.yaml", suite("pass rate is at least 85%"))
    assert project.run("run", "s.yaml", "--strict", "--junit", "j.xml").code == 0
    assert JUnitXml.fromfile(str(project.folder / "j.xml")).failures == 1


def test_a_tag_has_its_own_rate(load, run):
    unsafe = {"name": "unsafe", "prompt": "no", "tags": ["Safety"]}
    gate = ["pass rate is at least 50%", 'pass rate of "safety" is at least 100%']
    result = run(load(**suite(gate, 9, 1, unsafe)))
    assert [(each.status, each.counted) for each in result.gates] == [("pass", 11), ("fail", 1)]
    assert result.exit_code == 1


def test_a_failure_outside_every_pass_rate_fails_the_run(project):
    project.write(
        "s.yaml", suite(['pass rate of "new" is at least 50%'], 1, 1, {"name": "n", "prompt": "yes", "tags": ["new"]})
    )
    done = project.run("run", "s.yaml")
    assert done.code == 1
    assert "No pass rate in the gate counts 1 failed case" in done.out


def test_it_holds_for_each_provider(load, run):
    providers = [{"name": "fixture", "options": {"default": "yes"}}, {"name": "echo"}]
    result = run(load(**suite(["pass rate is at least 70%"], 5, 5, providers=providers)))
    assert [(each.provider, each.status) for each in result.gates] == [("fixture", "pass"), ("echo", "fail")]
    assert result.exit_code == 1


@pytest.mark.parametrize(("failing", "code"), [(0, 3), (9, 1)])
def test_what_was_not_evaluated_is_never_allowed(load, run, shell_bot, failing, code):
    bot = shell_bot('[ "$1" = dead ] && exit 1; echo "$1"')
    dead = {"name": "dead", "prompt": "dead"}
    assert run(load(**suite(["pass rate is at least 60%"], 9, failing, dead, providers=[bot]))).exit_code == code


@pytest.mark.parametrize(
    ("sentence", "code"), [("total cost is at most $0.30", 0), ("total cost is less than $0.30", 1)]
)
def test_the_cost_is_that_of_all_cases(load, run, model, sentence, code):
    assert run(load(**suite([sentence], 3, 0, providers=[model.provider()]))).exit_code == code


def test_an_unknown_cost_does_not_pass(load, run, shell_bot):
    assert run(load(**suite(["total cost is at most $2"], 1, 0, providers=[shell_bot("echo yes")]))).exit_code == 3


def test_a_latency_is_a_percentile(load, run, shell_bot):
    gate = ["median latency is at most 30 seconds", "p100 latency is at most 50 ms"]
    result = run(load(**suite(gate, 2, 0, providers=[shell_bot("sleep 0.1; echo yes")])))
    assert [each.status for each in result.gates] == ["pass", "fail"]


@pytest.mark.parametrize(("rate", "code"), [(90, 0), (91, 1)])
def test_merged_shards_are_judged_as_one_run(project, rate, code):
    project.write("s.yaml", suite([f"pass rate is at least {rate}%", "warn: pass rate is at least 90%"]))
    shards = [project.run("run", "s.yaml", "--strict", "--json", "--shard", f"{n}/2") for n in (1, 2)]
    assert sorted(shard.code for shard in shards) == [0, 1]
    merged = project.run("merge", "--json", *(project.write(f"{n}.json", each.out) for n, each in enumerate(shards)))
    assert (merged.code, merged.json["gates"][0]["value"]) == (code, 0.9)


@pytest.mark.parametrize(
    ("sentence", "said"),
    [
        ("pass rate is at least 0.85", "pass rate is at least 85%"),
        ("pass rate is at least 0.85%", "pass rate is at least 85%"),
        ("pass rate is at least 0%", "lets every case fail"),
        ("pass rate is at least 101%", "more than 100%"),
        ("pass rate is at most 85%", "pass rate is at least 85%"),
        ("total cost is at least $2", "total cost is at most $2"),
        ("p0 latency is at most 3 seconds", "p1 to p100"),
        ('pass rate of "safty" is at least 100%', 'did you mean "safety"'),
        ("accuracy is at least 85%", "a gate is written like one of these"),
    ],
)
def test_a_gate_that_cannot_be_meant_is_refused(project, sentence, said):
    project.write("s.yaml", suite([sentence], 1, 0, {"name": "s", "prompt": "yes", "tags": ["safety"]}))
    done = project.run("validate", "s.yaml")
    assert done.code != 0
    assert said in done.said


@pytest.mark.parametrize(("repeat", "warned"), [(1, True), (4, True), (5, False)])
def test_a_min_pass_rate_with_no_effect_is_a_warning(load, run, repeat, warned):
    case = {"name": "a", "prompt": "a", "repeat": repeat, "min_pass_rate": 0.8, "assertions": ['output is "a"']}
    assert any("has no effect" in each.message for each in run(load([case])).warnings) == warned
