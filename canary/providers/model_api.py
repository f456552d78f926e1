"""Talking to a model API: the conversation, the tool loop and the cache. A protocol speaks one API's format."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

import msgspec
from msgspec import structs

from canary.diagnostics import UnavailableError
from canary.providers.base import Attempt, Conversation, Reply
from canary.providers.completion import Completion, Message
from canary.providers.ending import Ending
from canary.providers.endpoint import Endpoint
from canary.providers.gate import GatedProvider
from canary.providers.hosts import setting_up_client
from canary.providers.mocks import answer_call, call_step
from canary.providers.protocol import ApiProtocol, merged
from canary.providers.replies import estimate_tokens, masked, require_text
from canary.providers.retry import FilteredError, RejectedError, Retrier, carried_error
from canary.providers.sdk_client import SdkClient
from canary.providers.settings import Settings
from canary.providers.signals import failure_in
from canary.providers.tariff import Tariff
from canary.providers.template import as_text
from canary.results.common import total
from canary.support.json_in_text import parse_json
from canary.support.paths import value_at
from canary.support.reasoning import join_reasoning
from canary.support.redaction import Redactor, excerpt
from canary.support.source_secrets import names_credential
from canary.support.token_usage import AmountError, read_amount
from canary.traces.step import Step

DEFAULT_MAX_TOOL_STEPS = 10

_COST_HEADER = "x-litellm-response-cost"
_REFUSABLE = {
    **{name: name for name in ("temperature", "top_p", "top_k", "seed", "frequency_penalty", "presence_penalty")},
    **{name: name for name in ("thinking", "effort", "response_format", "tool_choice", "max_completion_tokens")},
    "stop": "'stop'",
    "reasoning_effort": "reasoning.effort",
    "max_tokens": r"max_(?:\w+_)?tokens",
}
"""Options, and how an API's error names each."""


class ModelProvider(GatedProvider):
    max_workers = 8

    def __init__(self, settings: Settings, endpoint: Endpoint, protocol: ApiProtocol, seller: str) -> None:
        super().__init__(settings)
        self.protocol = protocol
        self.max_tool_steps = settings.integer("max_tool_steps", least=1) or DEFAULT_MAX_TOOL_STEPS
        self.cache = settings.context.cache
        self._settings = settings
        self._tool_choice = settings.value("tool_choice")
        self._extra_body = settings.value("extra_body", {})
        self._retrier = Retrier(settings, self.gate, repeats_timeouts=True)
        self._tariff = Tariff(settings, endpoint, protocol.model, seller)
        self._takes_schema = True
        self._endpoint = endpoint
        # Credentials stay out, so that a new key does not empty the cache.
        headers = {name: value for name, value in endpoint.headers.items() if not names_credential(name)}
        self.address = [endpoint.url, settings.text("api_version"), headers, protocol.resource]

    def connect(self, settings: Settings, sdk_name: str, client_class: str, **options: Any) -> None:
        """The last step of opening: importing an SDK takes a second, so bad options are reported first."""
        sdk = import_module(sdk_name)
        with setting_up_client(settings):
            self._client = SdkClient(sdk, client_class, self._endpoint, self.timeout, **options)

    def converse(self, attempt: Attempt) -> Conversation:
        return _ModelConversation(self, attempt)

    async def close(self) -> None:
        await self._client.close()

    def body(self, messages: list[Message], attempt: Attempt, *, opens_turn: bool) -> dict[str, Any]:
        body = self.protocol.request_body(messages, attempt.system_prompt or self.protocol.system_prompt)
        if attempt.tools:
            # A choice that forces a call holds only at first, or the model could never reply.
            body |= self.protocol.tool_fields(attempt.tools, self._tool_choice if opens_turn else None)
        return merged(body, self._extra_body)

    async def complete(self, body: dict[str, Any], schema: Mapping[str, Any] | None) -> tuple[Completion, float]:
        """The completion, paid for, and its latency."""
        if schema and self._takes_schema:
            with suppress(RejectedError):  # Older models and many compatible servers have no structured output.
                return await self._pay_for(merged(self.protocol.schema_fields(schema), body))
        try:
            answer = await self._pay_for(body)
        except RejectedError as error:
            message = error.diagnostics[0].message
            raise UnavailableError(message, hint=self._rejection_hint(message)) from None
        if schema:
            self._takes_schema = False
        return answer

    async def _pay_for(self, body: dict[str, Any]) -> tuple[Completion, float]:
        (completion, response), latency_ms = await self._retrier.call(partial(self._request, body))
        counts = completion.usage.input_tokens, completion.usage.output_tokens
        if None in counts or not any(counts):
            asked = as_text([body.get(part, "") for part in ("system", "messages", "input", "tools")])
            written = completion.reasoning + completion.text + "".join(as_text(call.args) for call in completion.calls)
            completion.estimated = True
            completion.usage = structs.replace(
                completion.usage, input_tokens=estimate_tokens(asked), output_tokens=estimate_tokens(written)
            )
        completion.cost_usd = self._tariff.cost(completion, response)
        self.spend.add(completion.cost_usd, self.key)
        return completion, latency_ms

    async def _request(self, body: dict[str, Any]) -> tuple[Completion, dict[str, Any]]:
        try:
            answer = await self._client.create(self.protocol, body)
            response = parse_json(answer.content)
            if failure := failure_in(response) or failure_in(value_at(response, ("choices", 0))):
                raise carried_error(str(self._endpoint.origin), failure)
        except FilteredError as error:
            return Completion("", error.ending), {}
        try:
            if not isinstance(response, dict):
                raise ValueError("it is no JSON object")
            completion = self.protocol.read_completion(response)
            msgspec.json.encode(completion)  # Refuses half a surrogate pair, which no report could store.
        except (ValueError, RecursionError) as error:
            raise UnavailableError(
                f"the response is not in this API's format ({error}): {excerpt(answer.text)}",
                hint="check `base_url`: it ends in /v1 for openai, and not for anthropic",
            ) from None
        with suppress(AmountError):
            if completion.usage.stated_cost is None and (stated := read_amount(answer.headers.get(_COST_HEADER))):
                completion.usage = structs.replace(completion.usage, stated_cost=stated)
        return completion, response

    def _rejection_hint(self, message: str) -> str:
        settings = self._settings
        if self.protocol.resource == "chat.completions" and re.search(r"v1/responses|Responses API", message):
            return "set `api: responses`, and remove any `seed`, `stop` or penalty"
        named = [
            f"`{option}` ({settings.place(option)})"
            for option, written in _REFUSABLE.items()
            if settings.tree(option) is not None and re.search(rf"(?<!\w){written}(?!\w)", message)
        ]
        if not named:
            return "check the model's name and the options"
        return f"{self.protocol.model} refuses {' with '.join(named)}: remove it or change it, or choose another model"


class _ModelConversation:
    def __init__(self, provider: ModelProvider, attempt: Attempt) -> None:
        self._provider = provider
        self._attempt = attempt
        self._messages = provider.protocol.history_messages(attempt.history)
        self._turn = 0

    @property
    def _stops(self) -> bool:
        return self._turn == self._attempt.stops_in_turn

    async def send(self, user: str) -> Reply:
        self._messages.append({"role": "user", "content": user})
        self._turn += 1
        cache = self._provider.cache
        if cache is None:
            return (await self._ask())[0]
        # A turn is cached whole, so that its latency and spend are either all real or not counted at all.
        key = cache.key(*self._identity())
        stored = cache.get(key, list[Completion])
        if stored and (self._stops if stored[-1].calls else stored[-1].text.strip()):
            steps = [step for completion in stored for step in self._take(completion)]
            return self._reply(stored, steps, None)
        reply, completions = await self._ask()
        if self._may_be_stored(reply, completions):
            await asyncio.to_thread(cache.put, key, completions)
        return reply

    def _identity(self) -> list[Any]:
        provider, attempt = self._provider, self._attempt
        body = provider.body(self._messages, attempt, opens_turn=True)
        limit = 0 if self._stops else provider.max_tool_steps if attempt.tools else None
        return [provider.address, body, attempt.reply_schema, attempt.tools, limit, attempt.repeat]

    def _may_be_stored(self, reply: Reply, completions: list[Completion]) -> bool:
        if reply.ending.kind != "whole" or (self._attempt.usable and not self._attempt.usable(reply)):
            return False
        texts = "\n".join(
            [*(part.text for part in completions), reply.reasoning, msgspec.json.encode(completions).decode()]
        )
        return masked(Redactor(self._provider.secrets).text(texts)) == texts

    async def _ask(self) -> tuple[Reply, list[Completion]]:
        provider = self._provider
        completions: list[Completion] = []
        steps: list[Step] = []
        latency_ms = 0.0
        try:
            while not completions or (completions[-1].wants_tools and not self._stops):
                if len(completions) > provider.max_tool_steps:
                    raise _endless_loop(provider.max_tool_steps, steps)
                body = provider.body(self._messages, self._attempt, opens_turn=not completions)
                completion, took_ms = await provider.complete(body, self._attempt.reply_schema)
                latency_ms += took_ms
                completions.append(completion)
                steps += self._take(completion)
            if (last := completions[-1]).ending.is_whole and not (last.reasoning or last.calls):
                hint = f"it stopped for the reason {last.ending.reason!r}; check the prompt"
                require_text(last.text, "the model", hint)
            provider.note_ending(last.ending)
        except UnavailableError:
            if completions and self._attempt.on_unfinished:
                self._attempt.on_unfinished(self._reply(completions, steps, latency_ms))
            raise
        return self._reply(completions, steps, latency_ms), completions

    def _take(self, completion: Completion) -> list[Step]:
        """Adds a completion to the conversation and answers its calls. The final reply gives no steps."""
        self._messages += completion.messages
        if not completion.wants_tools:
            return []
        if self._stops:
            steps = [call_step(call.tool, call.args, call_id=call.id) for call in completion.calls]
        else:
            steps = [answer_call(self._attempt.tools, call.tool, call.args, call.id) for call in completion.calls]
        self._messages += self._provider.protocol.result_messages(steps)
        if completion.text.strip() and not self._stops:
            steps.insert(0, Step("message", role="assistant", content=completion.text))
        for step in steps if len(steps) > 1 else ():
            step.batch = len(self._messages)
        first = steps[0]
        first.model, first.cost_usd = completion.model or self._provider.protocol.model, completion.cost_usd
        first.input_tokens, first.output_tokens = completion.usage.input_tokens, completion.usage.output_tokens
        return steps

    def _reply(self, completions: list[Completion], steps: list[Step], latency_ms: float | None) -> Reply:
        last = completions[-1]
        stopped = self._stops and last.wants_tools
        return Reply(
            last.text,
            latency_ms,
            cost_usd=total(completion.cost_usd for completion in completions),
            input_tokens=sum(completion.usage.input_tokens or 0 for completion in completions),
            output_tokens=sum(completion.usage.output_tokens or 0 for completion in completions),
            tokens_estimated=any(completion.estimated for completion in completions),
            ending=Ending("whole", last.ending.reason) if stopped else last.ending,
            reasoning=join_reasoning(*(completion.reasoning for completion in completions)),
            reasoning_tokens=sum(completion.usage.reasoning_tokens for completion in completions),
            cached=latency_ms is None,
            steps=steps,
            stopped=stopped,
        )


def _endless_loop(limit: int, steps: list[Step]) -> UnavailableError:
    calls = ", ".join(step.tool for step in steps if step.tool)
    return UnavailableError(
        f"the model was still calling tools after the limit of {limit} steps: {excerpt(calls)}",
        hint="check that the mocked results let it finish, or raise `max_tool_steps`",
    )
