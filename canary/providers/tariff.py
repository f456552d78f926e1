"""What a model provider's calls cost: the suite's own `price`, else what the server states, else the published one."""

import ipaddress
import re
from collections.abc import Mapping
from typing import Any

from canary.providers.completion import Completion
from canary.providers.endpoint import Endpoint
from canary.providers.settings import Settings
from canary.support.pricing import cost_of
from canary.support.token_usage import TokenUsage

_NEVER_SELF_HOSTED = re.compile(r"(?:.*[/.])?(?:gpt-(?!oss)|o\d|claude|gemini|grok)(?!.*gguf)", re.IGNORECASE)


class Tariff:
    def __init__(self, settings: Settings, endpoint: Endpoint, model: str, seller: str) -> None:
        self._model, self._seller, self._url = model, seller, endpoint.url
        self._nearby = _is_nearby(endpoint.origin.host)
        written = settings.value("price", {})
        self._per_million = {kind: settings.number("price", least=0, value=written[kind]) or 0.0 for kind in written}
        if not written:
            # Reads the price table now, so that the pause falls in no call's latency.
            cost_of(TokenUsage(1, 1), model, seller, self._url)

    def cost(self, completion: Completion, response: Mapping[str, Any]) -> float | None:
        usage = completion.usage
        if self._per_million and not any(self._per_million.values()):
            return 0.0
        if completion.estimated:
            return usage.stated_cost
        if self._per_million:
            return self._at_own_price(usage)
        # On Azure, `model` is the name of a deployment, which may be anything.
        model = (self._seller == "azure" and completion.model) or self._model
        if self._nearby and not _came_through_a_gateway(model, completion.model or model, response):
            return usage.stated_cost
        return cost_of(usage, model, self._seller, self._url)

    def _at_own_price(self, usage: TokenUsage) -> float | None:
        rates = {"cached_input": self._per_million["input"], **self._per_million}
        tokens = {
            "input": (usage.input_tokens or 0) - usage.cache_read_tokens - usage.cache_write_tokens,
            "cached_input": usage.cache_read_tokens,
            "cache_write": usage.cache_write_tokens - usage.cache_write_1h_tokens,
            "cache_write_1h": usage.cache_write_1h_tokens,
            "output": usage.output_tokens or 0,
        }
        if usage.web_searches or any(count and kind not in rates for kind, count in tokens.items()):
            return usage.stated_cost
        return sum(count * rates[kind] for kind, count in tokens.items() if count) / 1e6


def _is_nearby(host: str) -> bool:
    """This machine, a container beside it, or the local network."""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal"))


def _came_through_a_gateway(asked: str, answered: str, response: Mapping[str, Any]) -> bool:
    # llama.cpp and Ollama can be told to answer under any name, but leave these marks.
    marked = "timings" in response or response.get("system_fingerprint") == "fp_ollama"
    return not marked and all(map(_NEVER_SELF_HOSTED.match, (asked, answered)))
