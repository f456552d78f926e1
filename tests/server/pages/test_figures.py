"""The command uploads real runs, and each page must say what its `--json` says."""

import re

from playwright.sync_api import expect

from canary.reports.figures import duration, money
from tests.fake_apis import FakeModelApi, Says
from tests.server.serving import answering


def uploaded(tab, project, *args):
    done = project.run(*args, "--json", env=tab.site.env)
    return int(re.search(r"/runs/(\d+)", done.err)[1]), done.json


def row(page, run_id):
    return page.locator(".runs tr", has=page.get_by_label(f"Compare run {run_id}", exact=True))


def charted(page, title):
    return page.locator(".chart", has_text=title).locator("circle title")


def test_cut_off_and_cached_runs_cost_what_their_results_say(tab, project):
    def answer(request):
        return Says("Yes", usage=(100, 1000), cut_off=request.last_user_text == "long")

    with FakeModelApi(answer) as api:
        model = api.provider(model="m", price={"input": 100, "output": 100})
        project.write("s.yaml", answering("spending", short="", long="") | {"providers": [model]})
        runs = [uploaded(tab, project, "run", "s.yaml", "--cache") for _ in range(2)]
    assert money(runs[0][1]["total_cost_usd"]) == money(0.22)
    assert runs[1][1]["providers"][0]["cache_hits"] and runs[1][1]["total_cost_usd"] < 0.2

    page = tab.open("/?name=spending")
    for run_id, result in runs:
        latency = result["providers"][0]["median_latency_ms"]
        figures = ["1/2", money(result["total_cost_usd"]), "–" if latency is None else duration(latency)]
        expect(row(page, run_id).locator(".figure:not(.remarks)")).to_have_text(figures)
        expect(row(page, run_id).locator(".badge")).to_have_text("error")
    costs = [money(result["total_cost_usd"]) for _, result in runs]
    expect(charted(page, "Cost of a run")).to_contain_text(costs)
    expect(tab.open(f"/compare?run={runs[0][0]}&run={runs[1][0]}").locator(".totals div:nth-child(2)")).to_contain_text(
        costs
    )


def test_shards_and_selections_stay_out_of_trends_and_merged_shards_are_a_whole_run(tab, project):
    project.write("s.yaml", answering("parts", **dict.fromkeys("abcde", "fine"), f="sorry"))
    whole, _ = uploaded(tab, project, "run", "s.yaml")
    parts = {"selected cases": uploaded(tab, project, "run", "s.yaml", "-k", "=f")}
    for number in (1, 2):
        parts[f"shard {number}/2"] = uploaded(tab, project, "run", "s.yaml", "--shard", f"{number}/2")
        project.write(f"{number}.json", parts[f"shard {number}/2"][1])
    merged, result = uploaded(tab, project, "merge", "1.json", "2.json")

    page = tab.open("/?name=parts")
    for label, (run_id, part) in parts.items():
        expect(row(page, run_id)).to_contain_text(f"partial: {label}")
        expect(row(page, run_id).locator(".figure").first).to_have_text(f"{part['ok']}/{len(part['results'])}")
    expect(row(page, merged).locator(".figure").first).to_have_text(f"{result['ok']}/6")
    expect(charted(page, "Pass rate")).to_contain_text([f"#{whole} ", f"#{merged} "])
    expect(charted(page, "Pass rate")).to_have_count(2)
    previous = tab.open(f"/runs/{merged}").get_by_role("link", name="Compare with previous")
    expect(previous).to_have_attribute("href", f"/compare?run={whole}&run={merged}")
    tab.open(f"/runs/{merged - 1}")
    expect(previous).to_have_count(0)


def test_suites_that_ran_together_each_have_their_own_trend_and_cases(tab, project):
    project.write("a.yaml", answering("support", a="fine", b="fine"))
    project.write("b.yaml", answering("billing", a="fine", c="sorry"))
    run_id, result = uploaded(tab, project, "run", "a.yaml", "b.yaml")
    for name, rate in (("support", "100%"), ("billing", "50%")):
        page = tab.open(f"/?name={name}")
        expect(row(page, run_id).locator(".figure").first).to_have_text(f"{result['ok']}/4")
        expect(charted(page, "Pass rate")).to_contain_text([f"{name}: {rate}"])
        statuses = sorted(case["status"] for case in result["results"] if case["suite"] == name)
        expect(tab.open(f"/cases?name={name}").get_by_label("Cases", exact=True).locator(".badge")).to_have_text(
            statuses
        )


def test_two_runs_get_the_verdict_of_compare(tab, project):
    ids = []
    for name, failing in (("base", 0), ("one", 1), ("most", 10)):
        project.write("s.yaml", answering("compared", **{f"c{n}": "sorry" if n < failing else "ok" for n in range(12)}))
        run_id, result = uploaded(tab, project, "run", "s.yaml")
        project.write(f"{name}.json", result)
        ids.append(run_id)
    for run_id, name, verdict in ((ids[1], "one", "no difference shown"), (ids[2], "most", "worse")):
        assert (
            project.run("compare", "base.json", f"{name}.json", "--json").json["comparisons"][0]["verdict"] == verdict
        )
        page = tab.open(f"/compare?run={ids[0]}&run={run_id}")
        expect(page.get_by_label("Verdict")).to_contain_text(f"against run {ids[0]}: {verdict}.")
