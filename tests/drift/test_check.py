import json
import shlex

import pytest

from canary.documents.suite import DriftSettings
from canary.drift.baseline import RecordedCase, RecordedSample
from canary.drift.costs import cost_drift
from canary.results.run import Sample
from tests.drift.bots import BASELINE, Bot, drifts, warnings

THIRTY, THREE = "You can return it within 30 days.", "You can return it within 3 days."
REWORDED = "Within 30 days, you can return it."


@pytest.fixture
def bot(project):
    return Bot(project)


def costing(cost):
    return {"output": THIRTY, "cost_usd": cost}


def accept(project, drift):
    done = project.run(*shlex.split(drift["accept"])[1:])
    assert done.code == 0, done.said


def test_the_accept_command_takes_exactly_its_own_case(project):
    def suite(text, *names):
        providers = [{"name": "echo", "label": label} for label in ("old", "older")]
        project.write("my suite.yaml", {"providers": providers, "cases": [{"name": n, "prompt": text} for n in names]})

    def check():
        return project.run("check", "my suite.yaml", "--baseline", "my b.json", "--engine", "lexical", "--json").json

    suite(THIRTY, "it's $x", "it's $x too", "gone")
    project.run("record", "my suite.yaml", "--baseline", "my b.json", "--repeat", 2)
    suite(THREE, "it's $x", "it's $x too", "new")
    before = check()["drifts"]
    chosen = [next(each for each in before if each["kind"] == kind) for kind in ("output", "missing", "vanished")]
    assert (chosen[0]["finding"], chosen[0]["recorded"], chosen[0]["current"]) == ("number", THIRTY, THREE)
    assert chosen[0]["accept"].endswith("--repeat 2")

    for drift in chosen:
        accept(project, drift)
    assert check()["drifts"] == [drift for drift in before if drift not in chosen]


def test_selecting_or_skipping_makes_nothing_vanish_and_shards_add_up(project, bot):
    bot.suite("a", "b", "c")
    bot.says(a=THIRTY, b=THIRTY, c=THIRTY)
    bot.record()
    bot.suite({"name": "a", "prompt": "a", "tags": ["smoke"]}, "b", {"name": "c", "prompt": "c", "skip": "later"})
    for selection in (["-k", "a"], ["--tag", "smoke"]):
        result = bot.check("--strict", *selection)
        assert (result["passed"], result["compared"], result["drifts"]) == (True, 1, [])

    bot.says(a=THIRTY, b=THREE)
    shards = [project.write(f"{n}.json", bot.check("--shard", f"{n}/3")) for n in (1, 2, 3)]
    merged = project.run("merge", *shards, "--json").json
    assert (merged["exit_code"], merged["compared"], drifts(merged)) == (1, 2, [("python/b", "output")])


def test_a_new_case_fails_and_a_vanished_one_warns(bot):
    bot.suite("a", "b")
    bot.says(a=THIRTY, b=THIRTY, c=THIRTY)
    bot.record()
    bot.suite("a")
    result = bot.check()
    assert result["passed"] and drifts(result) == [("python/b", "vanished")]
    assert not bot.check("--strict")["passed"]
    bot.suite("a", "b", "c")
    result = bot.check()
    assert result["exit_code"] == 1 and drifts(result) == [("python/c", "missing")]


def test_comparing_nothing_never_passes(project, bot):
    bot.suite("a", name="one")
    bot.says(a=THIRTY)
    bot.record()
    bot.says(a=THIRTY)
    bot.suite({"name": "a", "prompt": "a", "skip": "later"}, name="one")
    assert project.run("check", "s.yaml").code == 2
    bot.suite("a", name="two")
    done = project.run("check", "s.yaml")
    assert (done.code, bot.asked) == (2, [])
    assert "only for 'one'" in done.err and "llm-canary record s.yaml" in done.err


def test_a_dead_bot_is_not_evaluated_and_a_drift_beside_it_fails(bot):
    bot.suite("a", "b")
    bot.says(a=THIRTY, b=THIRTY)
    bot.record()
    bot.says(a=THIRTY, b=None)
    result = bot.check()
    assert (result["exit_code"], result["compared"], result["drifts"]) == (3, 1, [])
    bot.says(a=THREE, b=None)
    assert bot.check()["exit_code"] == 1


def test_assertions_see_the_same_replies(bot):
    bot.suite({"name": "a", "prompt": "a", "assertions": [{"type": "contains", "value": "refund"}]})
    bot.says(a=THIRTY)
    bot.record()
    bot.says(a=THIRTY)
    result = bot.check()
    assert (result["exit_code"], result["drifts"], bot.asked) == (1, [], ["a"])
    assert bot.check("--no-assertions")["passed"]


def test_every_turn_is_compared(bot):
    turns = [{"user": "first"}, {"user": "second"}]
    bot.suite({"name": "a", "turns": turns})
    bot.says(first=THIRTY, second="Goodbye.")
    bot.record()
    bot.says(first=THREE, second="Goodbye.")
    assert [(drift["turn"], drift["current"]) for drift in bot.check()["drifts"]] == [(1, THREE)]
    bot.suite({"name": "a", "turns": turns[:1]})
    bot.says(first=THIRTY)
    assert "turns went from 2 to 1" in bot.check()["drifts"][0]["message"]


def test_samples_are_suggested_for_variation_and_then_allow_it(bot):
    def calling(query, text=THIRTY):
        return {"output": text, "steps": [{"type": "tool_call", "tool": "search", "args": {"query": query}}]}

    bot.suite("a")
    bot.says(a=calling("returns"))
    bot.record()
    bot.says(a=calling("returns", THREE))
    assert bot.check()["notes"] == []
    bot.says(a=calling("refunds"))
    result = bot.check()
    assert drifts(result) == [("python/a", "tools")] and "record s.yaml --repeat auto" in result["notes"][0]

    bot.says(a=[calling("returns"), calling("return policy")])
    bot.record("--repeat", 3)
    bot.says(a=calling("refunds"))
    assert bot.check()["passed"]


@pytest.mark.parametrize(("replies", "code"), [([THIRTY, THREE], 0), ([THREE, THREE], 1), ([THREE, None], 3)])
def test_repeats_heed_the_pass_rate(bot, replies, code):
    bot.suite({"name": "a", "prompt": "a", "repeat": 2, "min_pass_rate": 0.5})
    bot.says(a=THIRTY)
    bot.record()
    bot.says(a=replies)
    assert bot.check()["exit_code"] == code


@pytest.mark.parametrize(
    ("recorded", "now", "allowed", "message"),
    [
        ([0.0006], 0.00072, None, None),
        ([0.0006], 0.000726, None, "the cost rose by 21%, more than the 20% allowed"),
        ([0.0006], 0.0001, 0, None),
        ([0.1], 0.3, 2, None),
        ([0.1, 0.2], 0.23, None, None),
        ([0], 0, 0, None),
        ([0], 0.01, None, "the cost was 0"),
    ],
)
def test_only_a_rise_beyond_the_allowance_is_cost_drift(recorded, now, allowed, message):
    case = RecordedCase(samples=[RecordedSample(text="x", cost_usd=cost) for cost in recorded])
    drift = cost_drift("a", case, [Sample(status="pass", cost_usd=now)], DriftSettings(cost_drift=allowed))
    assert (drift and drift.message) == message


def test_cost_drift_follows_the_flag_and_an_unknown_cost_is_said(bot):
    bot.suite("a", {"name": "b", "prompt": "a", "drift": {"ignore": ["cost"]}})
    bot.says(a=costing(0.01))
    bot.record()
    bot.says(a=costing(0.02))
    assert drifts(bot.check()) == [("python/a", "cost")]
    assert bot.check("--cost-drift", 1)["passed"]
    bot.says(a=THIRTY)
    assert "unknown now" in warnings(bot.check())


@pytest.mark.parametrize(
    ("verdict", "code"), [({"score": 0.9}, 0), ({"score": 0.1, "reason": "Not the same."}, 1), ("no score", 3)]
)
def test_the_judge_rules_on_the_answers_that_differ(project, bot, no_models, verdict, code):
    bot.suite("same", "reworded")
    bot.says(same="We open at nine.", reworded=THIRTY)
    bot.record()
    bot.says(same="We open at nine.", reworded=REWORDED)
    assert (project.run("check", "s.yaml", "--engine", "judge").code, bot.asked) == (2, [])

    response = {"match": f"{THIRTY}.*{REWORDED}", "text": json.dumps(verdict)}
    bot.suite("same", "reworded", judge={"name": "fixture", "options": {"responses": [response]}})
    result = bot.check("--engine", "judge")
    assert (result["exit_code"], result["engine"]) == (code, "judge")
    assert "the judge engine works without one of its local models" in warnings(result)
    assert [case["status"] for case in result["run"]["results"]] == ["pass", "error" if code == 3 else "pass"]
    assert [drift["message"].endswith("Not the same.") for drift in result["drifts"]] == [True] * (code == 1)


def test_a_rewording_passes_with_a_note_and_a_named_model_that_is_missing_does_not(project, bot):
    bot.suite("a")
    bot.says(a=THIRTY)
    bot.record()
    assert bot.check("--engine", "semantic")["notes"] == []
    bot.says(a=REWORDED)
    result = bot.check("--engine", "semantic")
    assert result["passed"] and "--engine entailment" in result["notes"][0]

    project.write("empty/README", "no model here")
    bot.suite("a", drift={"engine": "semantic", "embedding_model": "./empty"})
    result = bot.check()
    assert (result["exit_code"], result["compared"]) == (3, 0)
    assert "could not be compared" in result["run"]["results"][0]["error"]


def test_a_report_cannot_overwrite_the_baseline(project, bot):
    bot.suite("a")
    bot.says(a=THIRTY)
    bot.record()
    saved = project.read(BASELINE)
    assert (project.run("check", "s.yaml", "--md", BASELINE).code, project.read(BASELINE)) == (2, saved)


def test_an_answer_that_changed_and_passed_can_be_reviewed(project, bot):
    bot.suite("a", "b", "c")
    bot.says(a=THIRTY, b=THIRTY, c=THIRTY)
    bot.record()
    bot.says(a=THIRTY.replace("can", "may"), b=THIRTY, c=THREE)
    (listed,) = bot.check()["reworded"]
    assert listed == {"key": "python/a", "recorded": THIRTY, "current": THIRTY.replace("can", "may"), "turn": None}
    brief = project.run("check", "s.yaml", "--html", "r.html").out
    assert "1 answer changed and passed" in brief and "{+may+}" not in brief
    assert "<ins>may</ins>" in project.read("r.html")
    assert "[-can-]{+may+}" in project.run("check", "s.yaml", "-v").out


def test_accepting_is_said_to_be_too_little_where_an_assertion_fails_too(project, bot):
    bot.suite({"name": "a", "prompt": "a", "assertions": [{"type": "contains", "value": "30 days"}]})
    bot.says(a=THIRTY)
    bot.record()
    bot.says(a=THREE)
    assert "the assertion must change too" in project.run("check", "s.yaml").out
    assert "must change too" not in project.run("check", "s.yaml", "--no-assertions").out


def test_cost_drift_takes_a_percentage_and_warns_of_one_without_its_sign(project, bot):
    bot.suite("a")
    bot.says(a=costing(0.01))
    bot.record()
    bot.says(a=costing(0.013))
    assert not bot.check("--cost-drift", "20%")["passed"]
    assert bot.check("--cost-drift", "40%", "--strict")["passed"]
    assert "rise by 2,000%" in warnings(bot.check("--cost-drift", 20))
    assert project.run("check", "s.yaml", "--cost-drift", "nan%").code == 2


def test_a_name_keeps_its_full_width_space(project, bot):
    bot.suite("a", name="返品\u3000窓口")
    bot.says(a=THIRTY)
    bot.record()
    bot.suite("a", name="配送\u3000窓口")
    assert "'配送\u3000窓口', only for '返品\u3000窓口'" in project.run("check", "s.yaml").err


def test_a_credential_in_an_old_baseline_is_no_drift_and_is_not_shown(project):
    text = "Connect to postgres://app:madeUpPw123@db.example/shop within 30 days."
    project.write(BASELINE, {"suite": "canary", "cases": {"echo/a": {"text": text, "cost_usd": 0}}})
    for days, code in (("30", 0), ("3", 1)):
        project.write("s.json", {"cases": [{"name": "a", "prompt": text.replace("30", days)}]})
        done = project.run("check", "s.json", "--engine", "lexical", "--json")
        assert (done.code, "madeUpPw123" in done.said) == (code, False)
