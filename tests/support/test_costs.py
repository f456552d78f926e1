import pytest

from canary.support.pricing import cost_of
from canary.support.token_usage import AmountError, read_usage

CHAT = {"prompt_tokens": 1000, "completion_tokens": 100}
PLAIN = {"input_tokens": 1000, "output_tokens": 100}


@pytest.mark.parametrize(
    ("counts", "tokens"),
    [
        (CHAT | {"total_tokens": 1100, "completion_tokens_details": {"reasoning_tokens": 60}}, (1000, 100, 60, 0, 0)),
        (CHAT | {"total_tokens": 1160, "completion_tokens_details": {"reasoning_tokens": 60}}, (1000, 160, 60, 0, 0)),
        (CHAT | {"completion_tokens_details": {"reasoning_tokens": 800}}, (1000, 900, 800, 0, 0)),
        (CHAT | {"total_tokens": 1500}, (1000, 500, 400, 0, 0)),
        (CHAT | {"cache_read_input_tokens": 300, "cache_creation_input_tokens": 200}, (1000, 100, 0, 300, 200)),
        (PLAIN | {"cache_read_input_tokens": 300, "cache_creation_input_tokens": 200}, (1500, 100, 0, 300, 200)),
        (PLAIN | {"input_tokens_details": {"cached_tokens": 300, "cache_write_tokens": 200}}, (1000, 100, 0, 300, 200)),
        (PLAIN | {"input_token_details": {"cache_read": 300, "cache_creation": 200}}, (1000, 100, 0, 300, 200)),
        (PLAIN | {"cached_input_tokens": 300, "total_tokens": 1400}, (1300, 100, 0, 300, 0)),
        ({"promptTokenCount": 10, "candidatesTokenCount": 50, "thoughtsTokenCount": 7}, (10, 57, 7, 0, 0)),
        ({"gen_ai.usage.input_tokens": "90", "gen_ai.usage.cache_write.input_tokens": 80}, (90, None, 0, 0, 80)),
        ({"prompt": "Hello", "reasoning": "Hm", "total_tokens": 9}, (None, None, 0, 0, 0)),
    ],
)
def test_every_token_is_counted_once(counts, tokens):
    usage = read_usage(counts)
    cached = usage.cache_read_tokens, usage.cache_write_tokens
    assert (usage.input_tokens, usage.output_tokens, usage.reasoning_tokens, *cached) == tokens


@pytest.mark.parametrize("value", [-1, "many", True, float("nan"), [1]])
def test_a_count_is_a_number(value):
    with pytest.raises(AmountError):
        read_usage({"input_tokens": value})


def one_hour(tokens):
    return {"cache_creation_input_tokens": tokens, "cache_creation": {"ephemeral_1h_input_tokens": tokens}}


@pytest.mark.parametrize(
    ("model", "counts", "cost"),
    [
        ("claude-haiku-4-5", PLAIN, 0.0015),
        ("claude-haiku-4-5", PLAIN | {"cache_creation_input_tokens": 1000}, 0.00275),
        ("claude-haiku-4-5", PLAIN | one_hour(1000), 0.0035),
        ("claude-haiku-4-5", PLAIN | {"server_tool_use": {"web_search_requests": 2}}, 0.0215),
        ("claude-haiku-4-5", PLAIN | {"service_tier": "batch"}, 0.00075),
        ("claude-haiku-4-5", PLAIN | {"service_tier": "priority"}, None),
        ("claude-haiku-4-5", PLAIN | {"speed": "fast"}, None),
        ("gpt-5.4-mini", CHAT | {"service_tier": "default"}, 0.0012),
        ("gpt-5.4-mini", CHAT | {"service_tier": "priority"}, 0.0024),
        ("gpt-5.4-mini", PLAIN | one_hour(1000), None),
        ("gpt-6-luna", PLAIN | {"input_tokens_details": {"cache_write_tokens_details": {"ttl_12h_tokens": 5}}}, None),
        ("home-made", CHAT | {"cost": 0.05}, 0.05),
        ("home-made", CHAT | {"cost_in_usd_ticks": 5 * 10**8}, 0.05),
        ("home-made", CHAT | {"cost": 0.01, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.2}}, 0.21),
        ("ollama/gpt-oss-20b", CHAT, None),
    ],
)
def test_a_cost_is_whole_or_unknown(model, counts, cost):
    assert cost_of(read_usage(counts), model) == pytest.approx(cost)
