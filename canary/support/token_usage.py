"""What one model call used, from any vendor's spelling of it. Providers and log readers share this."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from msgspec import Struct

_TICKS_PER_DOLLAR = 10**10
_STANDARD = frozenset({"", "auto", "default", "standard", "standard_only", "on_demand", "global", "not_available"})
_TERMS = ("service_tier", "speed", "inference_geo")
_PREFIXES = ("gen_ai.usage.", "llm.token_count.", "ai.usage.")
_DETAILS = frozenset(
    """prompt_tokens_details input_tokens_details input_token_details inputTokenDetails completion_tokens_details
    output_tokens_details output_token_details outputTokenDetails cache_creation server_tool_use cost_details
    cache_write_tokens_details""".split()  # noqa: SIM905
)
_SPELLINGS = {
    # Under these names the cached tokens are part of the count. Under the next, that depends on their own name.
    "prompt": "prompt_tokens promptTokens prompt promptTokenCount prompt_token_count prompt_eval_count",
    "input": "input_tokens inputTokens",
    "output": """output_tokens completion_tokens outputTokens completionTokens completion candidatesTokenCount
        candidates_token_count eval_count""",
    "total": "total_tokens totalTokens total totalTokenCount total_token_count",
    "reasoning": """reasoning_tokens reasoningTokens reasoning reasoning_output_tokens thinking_tokens
        reasoning.output_tokens completion_details.reasoning""",
    "reasoning apart": "thoughtsTokenCount thoughts_token_count",
    "input apart": "toolUsePromptTokenCount tool_use_prompt_token_count",
    "read": """cached_tokens cache_read cache_read_tokens cacheReadTokens cached_input_tokens cachedInputTokens
        prompt_cache_hit_tokens cachedContentTokenCount cached_content_token_count cache_read.input_tokens
        prompt_details.cache_read""",
    "written": """cache_write_tokens cacheWriteTokens cache_creation cache_creation_tokens cache_write_input_tokens
        cache_write.input_tokens cache_creation.input_tokens prompt_details.cache_write""",
    "read apart": "cache_read_input_tokens cacheReadInputTokens input_tokens_cache_read",
    "written apart": """cache_creation_input_tokens cacheCreationInputTokens cacheWriteInputTokens
        input_tokens_cache_write""",
    "written 5m": "ephemeral_5m_input_tokens",
    "written 1h": "ephemeral_1h_input_tokens",
    "written 12h": "ttl_12h_tokens",
    "searches": "web_search_requests webSearchRequests num_search_queries",
    "cost": "cost_usd costUSD cost response_cost total_cost",
    "ticks": "cost_in_usd_ticks",
    "upstream cost": "upstream_inference_cost",
}
_MEANINGS = {name: meaning for meaning, names in _SPELLINGS.items() for name in names.split()}
_MEANINGS |= {prefix + name: meaning for prefix in _PREFIXES for name, meaning in _MEANINGS.items()}
# Names that count tokens only under a prefix or among details: a message's own `prompt` or `reasoning` is text.
_AMBIGUOUS = frozenset({"prompt", "completion", "total", "reasoning"})


class AmountError(ValueError):
    """A count or a cost that is no number from 0 up."""

    def __init__(self, value: Any) -> None:
        super().__init__("a token count or a cost must be a number that is 0 or more")
        self.value = value


class TokenUsage(Struct, frozen=True):
    input_tokens: int | None = None
    """Those read from or written to a cache included."""
    output_tokens: int | None = None
    """Reasoning included, whether it was shown or not."""
    reasoning_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cache_write_1h_tokens: int = 0
    """A part of `cache_write_tokens`."""
    web_searches: int = 0
    terms: tuple[tuple[str, str], ...] = ()
    """What changes the rates, such as ("service_tier", "flex"). Without a rate for each, the cost is unknown."""
    stated_cost: float | None = None
    """In US dollars, as the server gave it."""

    @property
    def has_tokens(self) -> bool:
        return self.input_tokens is not None or self.output_tokens is not None


def read_usage(counts: Any, response: Mapping[str, Any] | None = None) -> TokenUsage:
    """`counts` is a usage object or a span's attributes. `response` holds it, and may name the service tier.

    Raises AmountError.
    """
    if not isinstance(counts, dict):
        return TokenUsage()
    found: dict[str, float] = {}
    _gather(counts, found, _AMBIGUOUS)

    def count(meaning: str, other: str = "") -> int:
        return round(max(found.get(meaning, 0), found[other]) if other in found else found.get(meaning, 0))

    read = count("read", "read apart")
    written = max(count("written", "written apart"), count("written 5m") + count("written 1h"))
    tokens_in = count("prompt", "input") + count("input apart")
    cached_apart = count("read apart", "written apart") and not ("prompt" in found or count("read", "written"))
    if cached_apart or tokens_in < read + written:
        tokens_in += read + written
    reasoning = count("reasoning", "reasoning apart")
    tokens_out = count("output") + count("reasoning apart")
    if tokens_out < reasoning:
        tokens_out += reasoning
    has_input = "prompt" in found or "input" in found or tokens_in > 0
    # What only the total holds was paid for too: cached input if it is just that much, else hidden reasoning.
    hidden = count("total") - tokens_in - tokens_out if has_input else 0
    if hidden > 0 and hidden == read + written:
        tokens_in += hidden
    elif hidden > 0:
        tokens_out += hidden
        reasoning = max(reasoning, hidden) if "output" in found else reasoning
    return TokenUsage(
        tokens_in if has_input else None,
        tokens_out if "output" in found or tokens_out else None,
        reasoning,
        read,
        written,
        count("written 1h"),
        count("searches"),
        _terms(counts, response or {}) + ((("cache_ttl", "12h"),) if count("written 12h") else ()),
        _stated_cost(counts, found),
    )


def read_amount(value: Any) -> float | None:
    """Raises AmountError."""
    if isinstance(value, dict):
        value = value.get("total", value.get("total_cost"))
    if value is None:
        return None
    number = math.nan
    with suppress(TypeError, ValueError, OverflowError):
        number = math.nan if isinstance(value, bool) else float(value)
    if not 0 <= number < 2**53:
        raise AmountError(value)
    return number


def _gather(counts: dict[str, Any], found: dict[str, float], skipped: frozenset[str] = frozenset()) -> None:
    for name, value in counts.items():
        if name in _DETAILS and isinstance(value, dict):
            _gather(value, found)
        elif (meaning := _MEANINGS.get(name)) and name not in skipped and (amount := read_amount(value)) is not None:
            found[meaning] = max(amount, found.get(meaning, 0))


def _terms(counts: Mapping[str, Any], response: Mapping[str, Any]) -> tuple[tuple[str, str], ...]:
    terms = []
    for name in _TERMS:
        value = counts.get(name) or response.get(name)
        if isinstance(value, str) and value not in _STANDARD:
            terms.append(("processing" if value == "batch" else name, value))
    return tuple(terms)


def _stated_cost(counts: Mapping[str, Any], found: Mapping[str, float]) -> float | None:
    if "ticks" in found:
        return found["ticks"] / _TICKS_PER_DOLLAR
    if counts.get("currency") == "USD":  # Dify, which writes 0 for a model that it has no price for.
        return read_amount(counts.get("total_price")) or found.get("cost")
    if counts.get("is_byok") and "cost" in found:  # OpenRouter's `cost` is then only its own fee.
        return found["cost"] + found["upstream cost"] if "upstream cost" in found else None
    return found.get("cost")
