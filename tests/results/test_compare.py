import pytest
from junitparser import JUnitXml

from tests.server.serving import TOKEN, serving


def suite(failing=(), cases=20, **settings):
    listed = [{"name": f"c{n}", "prompt": "no" if n in failing else "yes"} for n in range(cases)]
    return {"name": "shop", "defaults": {"assertions": ['output contains "yes"']}, "cases": listed, **settings}


@pytest.fixture
def saved(project):
    def saved(name, content, *flags):
        project.write("s.yaml", content)
        return project.write(name, project.run("run", "s.yaml", "--json", *flags).out).name

    return saved


@pytest.mark.parametrize(
    ("before", "after", "verdict", "code"),
    [
        ((), range(6), "worse", 1),
        (range(6), (), "better", 0),
        ((), range(5), "no difference shown", 0),
        (range(6), range(6, 13), "no difference shown", 0),
    ],
)
def test_only_worse_fails(project, saved, before, after, verdict, code):
    done = project.run("compare", saved("a.json", suite(before)), saved("b.json", suite(after)), "--json")
    (comparison,) = done.json["comparisons"]
    assert (comparison["verdict"], done.code) == (verdict, code)
    assert comparison["difference"] == pytest.approx((len(before) - len(after)) / 20)
    assert comparison["interval"][0] < comparison["difference"] < comparison["interval"][1]
    assert {flip["case"] for flip in comparison["flips"]} == {f"c{n}" for n in {*before} ^ {*after}}


def test_repeats_show_the_fall_of_one_case(project, saved):
    base, new = saved("a.json", suite(), "--repeat", 5), saved("b.json", suite([3]), "--repeat", 5)
    done = project.run("compare", base, new)
    assert done.code == 1
    assert "c3 (5/5 to 0/5)" in done.out


def test_every_format_has_it_where_it_is_seen_first(project, saved):
    files = saved("a.json", suite()), saved("b.json", suite(range(8)))
    done = project.run("compare", *files, "--md", "r.md", "--html", "r.html", "--junit", "j.xml")
    said = "echo against a.json: worse."
    assert said in "\n".join(done.out.splitlines()[-9:])
    assert "worse" in project.read("r.md").splitlines()[2]
    assert said in project.read("r.html")
    cases = [case for each in JUnitXml.fromfile(str(project.folder / "j.xml")) for case in each]
    assert cases[-1].result[0].message == said
    assert all(label in done.out for label in ("cost:", "median latency:", "-40 points"))


def test_two_providers_of_one_run(project, saved):
    run = saved(
        "a.json", suite(range(8), providers=[{"name": "fixture", "options": {"default": "yes"}}, {"name": "echo"}])
    )
    assert project.run("compare", run).code == 1
    assert "better" in project.run("compare", run, "--providers", "echo", "fixture").out
    assert "did you mean 'echo'" in project.run("compare", run, "--providers", "eco", "fixture").err


def test_a_dead_bot_is_no_pass(project, saved):
    dead = suite(cases=8, providers=[{"name": "command", "options": {"cmd": "false"}}])
    base, new = saved("a.json", suite()), saved("b.json", dead)
    assert project.run("compare", base, new).code == 3
    assert project.run("compare", new, base).code == 3


@pytest.mark.parametrize(
    ("base", "new", "said"), [(suite(cases=3), suite(range(3), 3), "too few"), (suite(), suite([20], 21), "echo/c20")]
)
def test_what_it_cannot_tell_is_a_warning(project, saved, base, new, said):
    done = project.run("compare", saved("a.json", base), saved("b.json", new), "--strict")
    assert done.code == 1
    assert said in done.err


def test_what_cannot_be_compared_is_refused(project, saved):
    base = saved("a.json", suite())
    other = saved("other.json", {"cases": [{"name": "else", "prompt": "a"}]})
    shard = saved("shard.json", suite(), "--shard", "1/2")
    for name, said in [(other, "in common"), (shard, "one shard"), ("s.yaml", "s.yaml"), ("none.json", "none.json")]:
        done = project.run("compare", base, name)
        assert (done.code, said in done.err) == (2, True), done.said


def test_run_against_a_file_keeps_the_gate(project, saved):
    base = saved("a.json", suite(range(4)))
    assert project.run("run", "s.yaml", "--against", base).code == 0
    project.write("s.yaml", suite(range(4), gate=["pass rate is at least 90%"]))
    assert project.run("run", "s.yaml", "--against", base).code == 1


def test_a_missing_base_is_found_before_the_bot_is_asked(project):
    project.write("s.yaml", suite(providers=[{"name": "command", "options": {"cmd": "touch asked"}}]))
    assert [project.run("run", "s.yaml", "--against", base).code for base in ("base.json", "main")] == [2, 2]
    assert not (project.folder / "asked").exists()


def test_run_against_a_branch_takes_its_latest_whole_run(project):
    with serving(project.folder / "canary.db") as server:

        def run(content, branch, *flags):
            project.write("s.yaml", content)
            env = {"CI_COMMIT_REF_NAME": branch, "CANARY_TOKEN": TOKEN}
            return project.run("run", "s.yaml", "--server", server.url, *flags, env=env)

        run(suite(range(10)), "main")
        for shard in ("1/2", "2/2"):
            run(suite(), "main", "--shard", shard)
        run(suite(range(10)), "other")
        done = run(suite(range(10)), "topic", "--against", "main")
        assert done.code == 1, done.said
        assert "100% before, 50% now" in done.out
        assert "has no complete run" in run(suite(), "topic", "--against", "mian").err
