"""What a model call costs, from the offline table of genai-prices."""

from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING

from canary.support.token_usage import TokenUsage

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider

_LOCAL_RUNTIMES = frozenset({"ollama", "ollama_chat", "lmstudio", "lm_studio", "vllm", "hosted_vllm", "llamacpp"})


@lru_cache(maxsize=4096)
def cost_of(usage: TokenUsage, model: str | None, provider: str | None = None, url: str | None = None) -> float | None:
    """US dollars: what the server stated, else the published price. None where any part of it has no known price."""
    if usage.stated_cost is not None or not model or not usage.has_tokens:
        return usage.stated_cost
    if (listing := _listing(model, provider, url)) is None:
        return None
    from genai_prices import Usage

    seller, listed = listing
    terms = dict(usage.terms)
    variants = {term for variant in listed.price_variants or () for term in variant.when.items()}
    if not variants.issuperset(usage.terms):
        return None
    if usage.cache_write_1h_tokens or usage.web_searches:
        rates = vars(listed.get_prices(datetime.now(UTC), terms))
        needed = {"cache_write_1h_mtok": usage.cache_write_1h_tokens, "web_searches_kcount": usage.web_searches}
        if any(amount and rates.get(rate) is None for rate, amount in needed.items()):
            return None
    try:
        counts = Usage(
            input_tokens=max(usage.input_tokens or 0, usage.cache_read_tokens + usage.cache_write_tokens),
            output_tokens=usage.output_tokens or 0,
            output_reasoning_tokens=usage.reasoning_tokens or None,
            cache_read_tokens=usage.cache_read_tokens or None,
            cache_write_tokens=usage.cache_write_tokens or None,
            cache_write_1h_tokens=usage.cache_write_1h_tokens or None,
            web_searches=usage.web_searches or None,
        )
        return float(listed.calc_price(counts, seller, price_context=terms).total_price)
    except (ValueError, ArithmeticError):
        return None


@lru_cache(maxsize=1024)
def _listing(model: str, provider: str | None, url: str | None) -> "tuple[Provider, ModelInfo] | None":
    from genai_prices.data_snapshot import get_snapshot

    # Gateways write `openai/gpt-4o`, and Google `models/gemini-2.5-flash`.
    prefix, _, name = model.partition("/")
    if not _LOCAL_RUNTIMES.isdisjoint((prefix, (provider or "").lower())):
        return None
    guesses: list[tuple[str, str | None, str | None]] = [(model, None, url)] if url else []
    guesses += [(model, provider, None), (model, None, None)]
    if name:
        guesses += [(name, prefix, None), (name, None, None)]
    for written, seller, address in guesses:
        try:
            return get_snapshot().find_provider_model(written, None, seller, address)
        except (LookupError, ValueError):
            continue
    return None
