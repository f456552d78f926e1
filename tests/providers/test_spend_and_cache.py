import time

import pytest

from canary.documents.suite import MockAnswer, MockTool
from canary.providers.cache import ResponseCache
from canary.providers.spend import BudgetExhaustedError, Spend
from tests.fake_apis import FakeModelApi, FakeServer, Response, Says
from tests.providers.helpers import ask, ask_at_once, both_apis, failure, provider, talk

TEN_CENTS_A_CALL = {"input": 10_000, "output": 0}


@pytest.fixture
def cache(tmp_path):
    return ResponseCache(tmp_path / "cache")


def entries(cache):
    return list(cache.folder.rglob("*.json"))


def test_no_call_starts_once_the_budget_is_reached():
    spend = Spend(1.0)
    with FakeModelApi() as api:
        replies = ask_at_once(provider(**api.provider(price=TEN_CENTS_A_CALL, max_workers=1), spend=spend), 12)
    assert len(api.requests) == 10
    assert [isinstance(reply, BudgetExhaustedError) for reply in replies] == [False] * 10 + [True] * 2


def test_an_empty_reply_is_still_paid_for_and_an_unknown_price_is_recorded():
    spend = Spend(1.0)
    with FakeModelApi(Says(None), "ok") as api:
        failure(provider(**api.provider(price=TEN_CENTS_A_CALL), spend=spend))
        ask(provider(**api.provider("anthropic", "home-made"), spend=spend))
    assert (spend.spent, spend.unpriced) == (0.1, {"anthropic"})


def test_requests_are_paced_and_the_wait_is_not_latency():
    start = time.monotonic()
    replies = ask_at_once(provider("echo", {"requests_per_minute": 240, "max_workers": 4}), 4)
    assert time.monotonic() - start >= 0.74
    assert max(reply.latency_ms for reply in replies) < 250


@both_apis
def test_a_hit_is_neither_latency_nor_spend(name, cache):
    tools = (MockTool("look", "", {}, (MockAnswer({}, "found"),)),)
    spent = Spend(0)
    with FakeModelApi(Says(calls=[("look", {})]), "One.", "Two.") as api:
        fresh = talk(provider(**api.provider(name), cache=cache), "a", "b", tools=tools)
        again = talk(provider(**api.provider(name), cache=cache, spend=spent), "a", "b", tools=tools)
    assert (len(api.requests), spent.spent) == (3, 0)
    for first, second in zip(fresh, again, strict=True):
        assert (second.text, second.steps, second.cost_usd) == (first.text, first.steps, first.cost_usd)
        assert (first.cached, second.cached, second.latency_ms) == (False, True, None)


def test_the_key_covers_the_whole_request_and_the_repeat(cache, monkeypatch):
    def mocked(result):
        return (MockTool("look", "", {}, (MockAnswer({}, result),)),)

    with FakeModelApi() as api, FakeModelApi() as other:
        variants = [
            (api.provider(), "a", {}),
            (api.provider(), "b", {}),
            (api.provider(), "a", {"repeat": 1}),
            (api.provider(), "a", {"tools": mocked(1)}),
            (api.provider(), "a", {"tools": mocked(2)}),
            (api.provider(model="gpt-4o"), "a", {}),
            (api.provider(system_prompt="Be brief."), "a", {}),
            (api.provider(temperature=0), "a", {}),
            (api.provider(headers={"x-route": "beta"}), "a", {}),
            (other.provider(), "a", {}),
        ]
        for cached in (False, True):
            monkeypatch.setenv("OPENAI_API_KEY", f"sk-rotated-{cached}")
            for entry, prompt, attempt in variants:
                assert ask(provider(**entry, cache=cache), prompt, **attempt).cached is cached


def test_failures_and_secrets_are_never_stored(cache, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    with FakeModelApi(Response(400), Says(None), Says("Half", cut_off=True), "It is sk-very-secret", "Fine") as api:
        for check in (failure, failure, ask, ask):
            check(provider(**api.provider(), cache=cache))
            assert not entries(cache)
        ask(provider(**api.provider(), cache=cache), "a private question")
    (entry,) = entries(cache)
    assert "sk-very" not in entry.read_text() and "private" not in entry.read_text()


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[:40],
        lambda text: "[]",
        lambda text: text.replace('"version":', '"version":9'),
        lambda text: text.replace('"text":"hi"', '"text":7'),
        lambda text: text.replace('"text":"hi"', '"text":""'),
    ],
)
def test_a_damaged_entry_is_a_miss_and_is_replaced(cache, damage):
    with FakeModelApi() as api:
        ask(provider(**api.provider(), cache=cache))
        (entry,) = entries(cache)
        entry.write_text(damage(entry.read_text()))
        assert [ask(provider(**api.provider(), cache=cache)).cached for _ in range(2)] == [False, True]


def test_a_cache_that_cannot_be_written_is_a_warning(cache):
    cache.folder.write_text("a file")
    with FakeModelApi() as api:
        assert ask(provider(**api.provider(), cache=cache)).text == "hi"
    assert "could not be cached" in cache.warning.message


def test_the_bot_under_test_is_never_cached(cache):
    with FakeServer("one", "two") as bot:
        assert [ask(provider("http", {"url": bot.url}, cache=cache)).text for _ in range(2)] == ["one", "two"]
