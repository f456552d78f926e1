import json

import pytest

from tests.drift.bots import BASELINE, Bot, drifts, warnings

OWN = ("canary", "../s.yaml")


@pytest.fixture
def bot(project):
    return Bot(project)


def test_recording_the_same_answers_again_leaves_the_file_as_it_is(project, bot):
    bot.suite("a", "b")
    bot.says(a=["One.", "Two."], b="返品は30日以内です。")
    assert "(2 new)" in bot.record("--repeat", 2).out
    saved = project.write(BASELINE, project.read(BASELINE).replace("\n", "\r\n")).read_bytes()

    bot.suite("b", "a")
    bot.says(a=["Two.", "One."], b="返品は30日以内です。")
    assert "(2 unchanged)" in bot.record("--repeat", 2).out
    assert (project.folder / BASELINE).read_bytes() == saved
    assert "--repeat 2" in bot.record().err


def test_one_try_without_an_answer_changes_nothing(project, bot):
    bot.suite("a", {"name": "b", "prompt": "b", "repeat": 2, "min_pass_rate": 0.5})
    bot.says(a="Old.", b="Old.")
    bot.record()
    saved = project.read(BASELINE)

    bot.says(a="New.", b=["New.", None])
    done = project.run("record", "s.yaml")
    assert (done.code, project.read(BASELINE)) == (3, saved)
    assert "python/b" in done.err and "the bot is down" in done.err and "was not changed" in done.err


def test_a_selection_touches_only_its_cases_and_a_full_record_drops_the_vanished(bot):
    bot.suite("a", "b", "c", "gone")
    bot.says(a="Old.", b="Old.", c="Old.", gone="Old.")
    bot.record()
    bot.suite("a", "b", {"name": "c", "prompt": "c", "skip": "later"})
    bot.says(a="New.", b="New.")

    bot.record("-k", "a")
    old, new = ["Old."], ["New."]
    assert bot.recorded()[OWN] == {"python/a": new, "python/b": old, "python/c": old, "python/gone": old}
    said = bot.record("--strict").out
    assert "1 removed" in said and "no longer in the suite: python/gone" in said
    assert bot.recorded()[OWN] == {"python/a": new, "python/b": new, "python/c": old}


def test_unnamed_suites_do_not_overwrite_each_other(project, bot):
    bot.suite({"name": "a", "prompt": "price"})
    bot.suite({"name": "a", "prompt": "hours"}, file="t.yaml")
    bot.says(price="It costs 5 dollars.", hours="We open at 9.")
    bot.record()
    assert "recorded from ../s.yaml" in warnings(bot.check(file="t.yaml"))
    assert "also named 'canary'" in bot.record(file="t.yaml").err
    assert bot.check("--strict")["passed"] and bot.check("--strict", file="t.yaml")["passed"]

    (project.folder / "t.yaml").rename(project.folder / "hours.yaml")
    project.write("t2.yaml", "name: other\ncases: [{name: a, prompt: x}]")
    bot.record(file="t2.yaml")
    assert bot.check("--strict", file="hours.yaml")["passed"]
    bot.record(file="hours.yaml")
    assert set(bot.recorded()) == {OWN, ("canary", "../hours.yaml"), ("other", "../t2.yaml")}


def test_two_files_with_one_suite_name_each_keep_their_answers(project, bot):
    bot.suite("a", name="support")
    bot.suite("a", name="support", file="t.yaml")
    bot.says(a="Hello.")
    bot.record()
    assert project.run("record", "t.yaml", "--strict").code == 1
    assert set(bot.recorded()) == {("support", "../s.yaml")}
    assert "the answers of both are kept" in bot.record(file="t.yaml").err
    assert set(bot.recorded()) == {("support", "../s.yaml"), ("support", "../t.yaml")}


def test_entries_from_0_4_survive_until_they_are_recorded_again(project, bot):
    old = {"text": "It takes 3 days.", "cost_usd": 0.001}
    project.write(BASELINE, {"suite": "canary", "cases": {"python/a": old, "python/b": old}})
    bot.suite("a", "b")
    bot.suite("a", name="other", file="t.yaml")
    bot.says(a={"output": "It takes 5 days.", "cost_usd": 1}, b={"output": old["text"], "cost_usd": 1})
    bot.record(file="t.yaml")
    assert drifts(bot.check()) == [("python/a", "output")]

    bot.record("-k", "a")
    result = bot.check()
    assert result["passed"] and "another price table" in warnings(result)
    bot.record()
    assert bot.check("--strict")["passed"]


@pytest.mark.parametrize("content", ['{"suite": "can', '{"format_version": 2, "suites": []}', '{"name": "app"}'])
@pytest.mark.parametrize("command", ["record", "check"])
def test_an_unusable_baseline_is_refused_before_any_call_and_kept(project, bot, command, content):
    bot.suite("a")
    bot.says(a="Hello.")
    project.write(BASELINE, content)
    done = project.run(command, "s.yaml")
    assert (done.code, bot.asked, project.read(BASELINE)) == (2, [], content)
    assert "baseline.json" in done.err


def test_a_path_that_cannot_be_written_is_refused_before_any_call(project, bot):
    bot.suite("a")
    bot.says(a="Hello.")
    assert (project.run("record", "s.yaml", "--baseline", "s.yaml/b.json").code, bot.asked) == (2, [])


def test_cost_tokens_turns_and_calls_are_kept_and_personal_data_is_not(project, bot):
    bot.suite({"name": "a", "turns": [{"user": "hi"}, {"user": "mail"}]}, redact=[r"\S+@example\.com"])
    steps = [{"type": "tool_call", "tool": "send", "args": {"to": "ann@example.com"}}]
    bot.says(
        hi={"output": "Hello.", "cost_usd": 0.1, "steps": []},
        mail={"output": "Sent to ann@example.com", "cost_usd": 0.2, "steps": steps},
    )
    bot.record()
    (sample,) = json.loads(project.read(BASELINE))["suites"][0]["cases"]["python/a"]["samples"]
    assert sample.pop("input_tokens") > 0 and sample.pop("output_tokens") > 0
    assert sample == {
        "earlier_replies": ["Hello."],
        "text": "Sent to [redacted]",
        "tool_calls": [{"tool": "send", "args": {"to": "[redacted]"}, "failed": False}],
        "cost_usd": 0.3,
    }
    assert bot.check()["passed"]


def test_samples_with_little_in_common_are_named(bot):
    usual = "You have 30 days to return it."
    bot.suite("stray", "refusal", "tips", "reworded")
    bot.says(
        stray=[usual, usual, "Which item do you want to return?"],
        refusal=[usual, usual, "I can't help with that."],
        tips=[f"{usual} {tip}" for tip in ("Keep the box.", "Try our mobile app.", "Print a label.")],
        reworded=["Open the app to cancel.", "You can cancel in the app."],
    )
    assert bot.record("--repeat", 3, "--strict").out.endswith("give them assertions: python/stray, python/refusal\n")
