"""The tokens and cost of one model call, and the step that carries them."""

from typing import Any

from msgspec import Struct, structs

from canary.diagnostics import InputError
from canary.support import token_usage
from canary.support.pricing import cost_of
from canary.support.token_usage import AmountError, TokenUsage
from canary.traces.nodes import Node, first_of, shown
from canary.traces.step import Step

_HOLDERS = ("usage", "usageMetadata", "usage_metadata")
_COUNTS = (
    *("input_tokens", "prompt_tokens", "inputTokens", "promptTokens"),
    *("output_tokens", "completion_tokens", "outputTokens", "completionTokens"),
)
_COST = ("cost_usd", "costUSD", "cost", "response_cost")
USAGE_KEYS = frozenset((*_HOLDERS, *_COUNTS, *_COST))


class Usage(Struct, gc=False):
    used: TokenUsage
    model: str | None = None
    provider: str | None = None
    response_id: str | None = None
    step: Step | None = None
    """The step that it paid for, where that is not the next one."""

    def charge_to(self, step: Step, *, priced: bool) -> None:
        """Adds to what the step already carries. A cost that is partly unknown stays unknown."""
        used = self.used
        cost = cost_of(used, self.model, self.provider) if priced else used.stated_cost
        unpriced = step.cost_usd is None and (step.input_tokens or step.output_tokens)
        if unpriced or (cost is None and (used.input_tokens or used.output_tokens)):
            step.cost_usd = None
        elif cost is not None:
            step.cost_usd = (step.cost_usd or 0) + cost
        if used.input_tokens is not None:
            step.input_tokens = (step.input_tokens or 0) + used.input_tokens
        if used.output_tokens is not None:
            step.output_tokens = (step.output_tokens or 0) + used.output_tokens
        step.model = step.model or self.model


def usage_of(item: Node, model: Any) -> Usage | None:
    """What a message or a response says that it used. `model` is for one that names none."""
    fields = item.value
    if type(fields) is not dict or USAGE_KEYS.isdisjoint(fields):
        return None
    model = first_of(fields, ("model", "model_name", "modelVersion", "model_version")) or model
    counts = first_of(fields, _HOLDERS) or {key: fields[key] for key in _COUNTS if key in fields}
    if usage := read_usage(item, counts, model, cost=first_of(fields, _COST)):
        usage.response_id = response_id if type(response_id := fields.get("id")) is str else None
    return usage


def read_usage(node: Node, counts: Any, model: Any, provider: Any = None, cost: Any = None) -> Usage | None:
    """`counts` is a usage object in any vendor's spelling, and `cost` one that is stated beside it."""
    if not counts and cost is None:
        return None
    try:
        used = token_usage.read_usage(counts, node.value if type(node.value) is dict else None)
    except AmountError as error:
        raise _no_amount(error, node) from None
    if cost is not None:
        used = structs.replace(used, stated_cost=amount(cost, node))
    if not used.has_tokens and used.stated_cost is None:
        return None
    return Usage(used, model if type(model) is str else None, provider if type(provider) is str else None)


def amount(value: Any, node: Node) -> float | None:
    try:
        return token_usage.read_amount(value)
    except AmountError as error:
        raise _no_amount(error, node) from None


def _no_amount(error: AmountError, node: Node) -> InputError:
    return node.error(
        f"a cost, duration or token count must be a number that is 0 or more, not {shown(error.value)}",
        "write null where it is unknown",
    )
