"""Which engine runs with which models, and how a finding reaches each report."""

import html
import re

import pytest

from tests.drift.bots import Bot, warnings
from tests.models.folders import ENGLISH, INFERENCE, MULTILINGUAL, write_embedder, write_inference_model

THIRTY, THREE = "You can return it within 30 days.", "You can return it within 3 days."
JAPANESE, JAPANESE_REWORDED = "返品は30日以内なら可能です。", "30日以内なら返品は可能です。"

pytestmark = pytest.mark.usefixtures("no_models")


@pytest.fixture
def bot(project):
    bot = Bot(project)
    bot.suite("en", "ja", drift={})
    bot.says(en=THIRTY, ja=JAPANESE)
    bot.record()
    return bot


def test_unchanged_answers_need_no_model(bot):
    result = bot.check("--engine", "entailment")
    assert result["passed"] and "model" not in warnings(result)


def test_the_default_steps_down_loudly_and_still_finds_a_fact(bot):
    bot.says(en=THREE, ja=JAPANESE)
    result = bot.check()
    assert (result["exit_code"], result["engine"]) == (1, "lexical")
    assert "stepped down to lexical" in warnings(result)


@pytest.mark.parametrize(("flags", "drift"), [(["--engine", "semantic"], {}), ([], {"engine": "semantic"})])
def test_a_named_engine_never_steps_down_and_compares_what_it_can(project, bot, flags, drift):
    write_embedder(project.folder / "models" / ENGLISH)
    bot.suite("en", "ja", drift=drift)
    bot.says(en=THREE, ja=JAPANESE_REWORDED)
    result = bot.check(*flags)
    assert [(drift["key"], drift["finding"]) for drift in result["drifts"]] == [("python/en", "number")]
    japanese = result["run"]["results"][1]
    assert (japanese["status"], result["compared"]) == ("error", 1) and MULTILINGUAL in japanese["error"]


def test_entailment_tells_a_contradiction_from_a_loss_of_support(project):
    write_embedder(project.folder / "models" / ENGLISH)
    bot = Bot(project)
    bot.suite("a", "b", "c", drift={"engine": "entailment", "ignore": ["meaning"]})
    recorded = "The landlord pays for all repairs to the boiler."
    bot.says(a=recorded, b=recorded, c=recorded)
    bot.record()
    bot.says(
        **{case: recorded.replace("landlord", word) for case, word in [("a", "tenant"), ("c", "owner")]},
        b=recorded.replace("pays", "perhaps pays"),
    )
    assert bot.check()["exit_code"] == 3
    write_inference_model(project.folder / "models" / INFERENCE)
    found = [(drift["key"], drift["finding"]) for drift in bot.check()["drifts"]]
    assert found == [("python/a", "contradiction"), ("python/b", "unsupported")]


def test_every_report_has_the_kind_the_sentences_and_the_command(project, bot):
    bot.says(en=THIRTY, ja=JAPANESE.replace("30", "14"))
    done = project.run("check", "s.yaml", "--junit", "r.xml", "--md", "r.md", "--html", "r.html")
    for report in (done.out, *map(project.read, ("r.xml", "r.md", "r.html"))):
        text = html.unescape(
            re.sub(r"</?(?:del|ins|span|mark|code|b)\b[^>]*>|\[-|-\]|\{\+|\+\}|\*\*|~~|\\", "", report)
        )
        for part in ("number", JAPANESE, JAPANESE.replace("30", "14"), "llm-canary record s.yaml -k"):
            assert part in text


def test_a_courtesy_that_joins_a_text_needs_no_vector_that_is_missing(project):
    write_embedder(project.folder / "models" / ENGLISH)
    bot = Bot(project)
    bot.suite("a", drift={"engine": "semantic"})
    bot.says(a='{"a": "Returns are free.", "b": "Your order has shipped."}')
    bot.record()
    bot.says(a='{"a": "Returns are free. Thank you.", "b": "Your order has now shipped."}')
    assert bot.check()["passed"]
