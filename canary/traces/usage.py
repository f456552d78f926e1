"""The tokens and cost of one model call, in each vendor's spelling."""

import math
from contextlib import suppress
from typing import Any

from msgspec import Struct

from canary.support.pricing import price
from canary.traces.nodes import Node, first_of, shown
from canary.traces.step import Step

_INPUT = ("input_tokens", "prompt_tokens", "inputTokens", "promptTokens")
_OUTPUT = ("output_tokens", "completion_tokens", "outputTokens", "completionTokens")
_INPUT_DETAILS = ("prompt_tokens_details", "input_tokens_details", "input_token_details")
_COST = ("cost_usd", "costUSD", "cost", "response_cost")
USAGE_KEYS = frozenset(("usage", "usageMetadata", "usage_metadata", *_INPUT, *_OUTPUT, *_COST))


class Usage(Struct):
    input_tokens: int | None = None
    """Cached ones included."""
    output_tokens: int | None = None
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float | None = None
    model: str | None = None
    provider: str | None = None
    response_id: str | None = None
    step: Step | None = None
    """The step that it paid for, where that is not the next one."""

    @property
    def has_tokens(self) -> bool:
        return self.input_tokens is not None or self.output_tokens is not None

    def cost(self) -> float | None:
        if self.cost_usd is not None or not self.model or not self.has_tokens:
            return self.cost_usd
        return price(
            self.model,
            input_tokens=self.input_tokens or 0,
            output_tokens=self.output_tokens or 0,
            cache_read_tokens=self.cache_read_tokens,
            cache_write_tokens=self.cache_write_tokens,
            provider=self.provider,
        )

    def charge(self) -> None:
        assert self.step is not None
        self.charge_to(self.step)

    def charge_to(self, step: Step) -> None:
        """Adds to what the step already carries. A cost that is partly unknown stays unknown."""
        cost = self.cost()
        unpriced = step.cost_usd is None and (step.input_tokens or step.output_tokens)
        if unpriced or (cost is None and (self.input_tokens or self.output_tokens)):
            step.cost_usd = None
        elif cost is not None:
            step.cost_usd = (step.cost_usd or 0) + cost
        if self.input_tokens is not None:
            step.input_tokens = (step.input_tokens or 0) + self.input_tokens
        if self.output_tokens is not None:
            step.output_tokens = (step.output_tokens or 0) + self.output_tokens
        step.model = step.model or self.model


def usage_of(item: Node, model: Any) -> Usage | None:
    """What a message or a response says that it used. `model` is for one that names none."""
    counts = first_of(item.value, ("usage", "usageMetadata", "usage_metadata")) or item.value
    return read_usage(
        item, counts, first_of(item.value, ("model", "model_name", "modelVersion", "model_version")) or model
    )


def read_usage(node: Node, counts: Any, model: Any) -> Usage | None:
    """`node` is the message or response, which may state its own cost; `counts` is its usage object."""
    details = first_of(counts, _INPUT_DETAILS)
    cost = first_of(node.value, _COST)
    usage = Usage(
        input_tokens=tokens(first_of(counts, _INPUT), node),
        output_tokens=tokens(first_of(counts, _OUTPUT), node),
        cache_read_tokens=tokens(first_of(details, ("cached_tokens", "cache_read")), node) or 0,
        cache_write_tokens=tokens(first_of(details, ("cache_creation", "cache_write_tokens")), node) or 0,
        cost_usd=amount(first_of(counts, _COST) if cost is None else cost, node),
        model=model if isinstance(model, str) else None,
        response_id=response_id if isinstance(response_id := node.get("id"), str) else None,
    )
    if details is None and first_of(counts, ("input_tokens",)) is not None:
        # Anthropic counts cached tokens on top of input_tokens.
        usage.cache_read_tokens = tokens(counts.get("cache_read_input_tokens"), node) or 0
        usage.cache_write_tokens = tokens(counts.get("cache_creation_input_tokens"), node) or 0
        usage.input_tokens = (usage.input_tokens or 0) + usage.cache_read_tokens + usage.cache_write_tokens
    return usage if usage.has_tokens or usage.cost_usd is not None else None


def amount(value: Any, node: Node) -> float | None:
    if isinstance(value, dict):
        value = first_of(value, ("total", "total_cost"))
    if value is None:
        return None
    number = math.nan
    with suppress(TypeError, ValueError, OverflowError):
        number = math.nan if isinstance(value, bool) else float(value)
    if not 0 <= number < 2**53:
        raise node.error(
            f"a cost, duration or token count must be a number that is 0 or more, not {shown(value)}",
            "write null where it is unknown",
        )
    return number


def tokens(value: Any, node: Node) -> int | None:
    number = amount(value, node)
    return None if number is None else round(number)
