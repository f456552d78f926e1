"""`record` and `check` of a bot whose answers vary."""

import json

import pytest
from junitparser import JUnitXml

from tests.drift.bots import BASELINE, Bot, drifts
from tests.fake_apis import FakeModelApi, Says

TIPS = ("Keep the original box.", "Try our mobile app.", "Print a shipping label.", "Ask a neighbour for sticky tape.")
RULE = "Sale items are excluded from refunds."


def answers(days=30, rule=RULE):
    return [f"Returns take {days} days. {rule} {tip}" for tip in TIPS]


@pytest.fixture
def bot(project):
    return Bot(project)


def record(bot, *names, **settings):
    bot.suite(*names, **settings)
    bot.says(**dict.fromkeys(names, answers()[:3]))
    bot.record("--repeat", 3)


def counts(bot):
    (cases,) = bot.recorded().values()
    return {key.removeprefix("python/"): len(samples) for key, samples in cases.items()}


def test_auto_asks_twice_and_keeps_five_where_the_answers_differ(bot):
    def calling(query):
        return {"output": "Done.", "steps": [{"type": "tool_call", "tool": "search", "args": {"query": query}}]}

    bot.suite("steady", "text", "calls", "masked", drift={"mask": [{"regex": r"R\d+"}]})
    bot.says(steady="Yes.", text=answers(), calls=[calling("a"), calling("b")], masked=["See R1.", "See R2."])
    bot.record("--repeat", "auto")
    assert counts(bot) == {"steady": 2, "text": 5, "calls": 5, "masked": 2}
    assert len(bot.asked) == 14
    bot.says(steady="Yes.", text="Yes.", calls="Yes.", masked="Yes.")
    bot.record("--repeat", "auto", "--strict")


def test_the_suite_and_a_case_choose_their_samples_and_the_flag_wins(project, bot):
    bot.suite(
        "a", {"name": "b", "prompt": "b", "drift": {"samples": 3}}, drift={"samples": "auto", "engine": "lexical"}
    )
    bot.says(a=answers(), b=answers())
    bot.record()
    assert counts(bot) == {"a": 5, "b": 3}
    bot.says(a=answers(3), b=answers())
    assert bot.check()["drifts"][0]["accept"] == "llm-canary record s.yaml -k '=python/a'"
    bot.record("--repeat", 1)
    assert counts(bot) == {"a": 1, "b": 1}
    assert project.run("record", "s.yaml", "--repeat", "many").code == 2


def test_a_conflict_fails_alone_once_it_is_confirmed(project, bot):
    record(bot, "a", "b")
    bot.says(a=answers(3), b=answers()[3])
    result = bot.check()
    ((drift),) = result["drifts"]
    assert (result["exit_code"], drift["key"], drift["message"]) == (1, "python/a", "30 days became 3 days")
    assert drift["asked"] == bot.asked.count("a") == result["variation"]["further_answers"] + 1 >= 3
    assert bot.asked.count("b") == 1
    assert "1 case failed alone" in project.run("check", "s.yaml").out


def test_a_conflict_that_does_not_repeat_passes_and_is_named(project, bot):
    record(bot, "a")
    bot.says(a=[answers(3)[0], *answers()])
    result = bot.check("--strict")
    assert (result["passed"], result["variation"]["unconfirmed"], len(bot.asked)) == (True, ["python/a"], 2)
    assert [each["current"] for each in result["reworded"]] == [answers(3)[0]]


def test_many_cases_that_all_persist_are_asked_less_often(bot):
    record(bot, *"abcdef")
    bot.says(**dict.fromkeys("abcdef", answers(3)))
    assert {drift["asked"] for drift in bot.check()["drifts"]} == {3}


def test_a_bot_that_dies_when_asked_again_is_no_pass(bot):
    record(bot, "a")
    bot.says(a=[answers(3)[0], None])
    result = bot.check()
    assert result["exit_code"] == 3 and "the bot is down" in result["run"]["results"][0]["error"]


def test_soft_findings_fail_only_the_suite_and_name_what_weighed_most(project, bot):
    record(bot, *"abcdef")
    bot.says(**dict.fromkeys("abcdef", answers()[3]) | {"a": answers(rule="")[3]})
    result = bot.check("--strict")
    assert (result["passed"], result["variation"]["verdict"], result["drifts"]) == (True, "steady", [])

    bot.says(**dict.fromkeys("abcde", answers(rule="")[3]), f=answers()[3])
    done = project.run("check", "s.yaml", "--junit", "j.xml", "--md", "r.md", "--html", "r.html")
    assert done.code == 1 and len(bot.asked) == 6
    for report in (done.out, *map(project.read, ("j.xml", "r.md", "r.html"))):
        assert "The suite as a whole drifted" in report
        assert "python/a, python/b, python/c, python/d, python/e" in report and RULE in report
    assert JUnitXml.fromfile(str(project.folder / "j.xml")).failures == 1
    assert bot.check("--false-alarm-rate", "0.1%")["passed"]


@pytest.mark.parametrize("rate", ["0", "5", "nan"])
def test_a_rate_that_cannot_be_meant_is_refused(project, bot, rate):
    record(bot, "a")
    assert project.run("check", "s.yaml", "--false-alarm-rate", rate).code == 2


def test_too_few_cases_are_said_to_be_too_few(project, bot):
    record(bot, "a")
    bot.says(a=answers(rule="")[3])
    assert "Too few cases or samples" in project.run("check", "s.yaml").out


def test_merged_shards_are_tested_as_one_suite(project, bot):
    record(bot, *"abcd")
    bot.says(**dict.fromkeys("abcd", answers(rule="")[3]))
    shards = [bot.check("--shard", f"{n}/3") for n in (1, 2, 3)]
    assert all(shard["passed"] for shard in shards)
    merged = project.run("merge", "--json", *(project.write(f"{n}.json", each) for n, each in enumerate(shards))).json
    assert (merged["exit_code"], merged["variation"]) == (1, bot.check()["variation"])


@pytest.mark.parametrize(("samples", "others_vary", "asked"), [(1, True, 1), (3, False, 1), (3, True, 4)])
def test_one_sample_or_equal_samples_stay_strict(bot, samples, others_vary, asked):
    bot.suite({"name": "a", "prompt": "a", "drift": {"samples": samples}}, {"name": "b", "prompt": "b", "repeat": 3})
    others = answers() if others_vary else "Yes."
    bot.says(a=answers()[0], b=others)
    bot.record()
    bot.says(a=answers(rule="")[0], b=others)
    result = bot.check()
    assert (result["exit_code"], drifts(result), bot.asked.count("a")) == (1, [("python/a", "output")], asked)


@pytest.mark.parametrize(("tips", "code"), [(TIPS[3:], 1), (TIPS[1:], 0)])
def test_equal_samples_of_a_bot_that_varies_fail_on_an_addition_that_stays_the_same(bot, tips, code):
    bot.suite("a", "b")
    bot.says(a=RULE, b=answers())
    bot.record("--repeat", 3)
    bot.says(a=[f"{RULE} {tip}" for tip in tips], b=answers())
    assert bot.check()["exit_code"] == code


@pytest.mark.parametrize(("costs", "code"), [([0.05, 0.01], 0), ([0.05], 1)])
def test_one_dear_answer_is_no_cost_drift(bot, costs, code):
    bot.suite("a")
    bot.says(a=[{"output": "Yes.", "cost_usd": cost} for cost in (0.01, 0.012)])
    bot.record("--repeat", 3)
    bot.says(a=[{"output": "Yes.", "cost_usd": cost} for cost in costs])
    result = bot.check()
    assert result["exit_code"] == code and result["variation"]["further_cost_usd"] >= 0.01


def test_record_resumes_without_paying_twice(project, bot):
    bot.suite("a", "b")
    bot.says(a=answers(), b=[*answers()[:3], None])
    done = project.run("record", "s.yaml", "--repeat", "auto")
    assert done.code == 3 and "--resume" in done.err and not (project.folder / BASELINE).exists()
    bot.says(a=answers(), b=answers())
    bot.record("--repeat", "auto", "--resume")
    assert (sorted(bot.asked), counts(bot)) == (["a", "b", "b"], {"a": 5, "b": 5})
    bot.says(a=answers(), b=answers())
    bot.record("--repeat", "auto", "--resume")
    assert len(bot.asked) == 10


def test_check_resumes_and_leaves_the_state_of_run_alone(project, bot):
    record(bot, "a", "b")
    bot.says(a=answers(), b=None)
    assert project.run("run", "s.yaml").code == 3
    assert "--resume" in bot.check()["notes"][-1]
    bot.says(a=answers(), b=answers())
    assert bot.check("--resume")["passed"] and bot.asked == ["b"]
    assert [case["case"] for case in project.run("run", "s.yaml", "--last-failed", "--json").json["results"]] == ["b"]


def test_a_failed_one_sample_check_of_a_model_points_to_auto(project):
    replies = iter([*answers()[:1], *answers(3)])
    with FakeModelApi(lambda request: Says(next(replies))) as api:
        project.write("s.yaml", {"providers": [api.provider("openai", "m")], "cases": [{"name": "a", "prompt": "a"}]})
        project.run("record", "s.yaml")
        done = project.run("check", "s.yaml", "--engine", "lexical")
    assert done.code == 1 and "llm-canary record s.yaml --repeat auto" in done.out


def test_a_redact_pattern_that_times_out_hides_no_change(project, bot):
    slow = "a" * 40 + "!"
    bot.suite("k", redact=[r"(a|aa|a)+$"])
    bot.says(k=f"It takes 30 days. {slow}")
    done = project.run("record", "s.yaml")
    assert done.code == 3 and "`redact` pattern took too long" in done.err
    recorded = {"name": "canary", "cases": {"python/k": {"samples": [{"text": "[redacted]"}]}}}
    project.write(BASELINE, json.dumps({"format_version": 1, "suites": [recorded]}))
    assert bot.check()["exit_code"] == 3
