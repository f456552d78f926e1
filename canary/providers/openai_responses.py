"""OpenAI's Responses API. Nothing is stored there: each request carries the whole conversation."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct, structs

from canary.documents.suite import MockTool
from canary.providers.completion import Call, Completion, Message, read_arguments
from canary.providers.ending import Ending, ending_for, with_refusal
from canary.providers.openai_chat import function, response_format, schema_format, tool_choice
from canary.providers.protocol import ApiProtocol, result_text, with_system_prompt
from canary.providers.settings import Settings
from canary.providers.signals import response_ending
from canary.providers.template import as_text
from canary.support.reasoning import join_reasoning
from canary.support.token_usage import TokenUsage, read_usage
from canary.traces.step import Step

MIN_OUTPUT_TOKENS = 16

_LIMITS = ("max_completion_tokens", "max_tokens")
CHAT_OPTIONS = ("stop", "seed", "frequency_penalty", "presence_penalty")
_CHAT_FIELDS = frozenset(
    """messages n logit_bias logprobs audio modalities prediction verbosity web_search_options functions function_call
    response_format reasoning_effort""".split()  # noqa: SIM905
).union(_LIMITS, CHAT_OPTIONS)
_UNPRICED_TOOLS = ("file_search_call", "code_interpreter_call", "image_generation_call")


class _Part(Struct):
    type: str = "output_text"
    text: str | None = None
    refusal: str | None = None


class _Item(Struct):
    type: str = "message"
    status: str | None = None
    phase: str | None = None
    content: list[_Part] | None = None
    summary: list[_Part] | None = None


class _FunctionCall(Struct):
    call_id: str
    name: str
    arguments: Any = None


class _Response(Struct):
    output: list[dict[str, Any]]
    model: str | None = None


def only_chat_takes(settings: Settings) -> str | None:
    """The first option whose value the Responses API would refuse."""
    refused = [name for name in CHAT_OPTIONS if settings.value(name) is not None]
    refused += [name for name in _LIMITS if 0 < (settings.integer(name, least=1) or 0) < MIN_OUTPUT_TOKENS]
    extra = settings.value("extra_body", {})
    tools = extra.get("tools")
    has_chat_tools = isinstance(tools, list) and any(isinstance(tool, dict) and "function" in tool for tool in tools)
    return refused[0] if refused else "extra_body" if has_chat_tools or _CHAT_FIELDS & extra.keys() else None


class ResponsesProtocol(ApiProtocol):
    resource = "responses"
    required = ()

    def __init__(self, settings: Settings, model: str, effort: Any) -> None:
        text_format = response_format(settings)
        parameters = {
            "store": False,
            **{name: settings.number(name) for name in ("temperature", "top_p")},
            "max_output_tokens": next(filter(None, map(settings.integer, _LIMITS)), None),
            "reasoning": None if effort is None else {"effort": effort},
            "text": text_format and {"format": _flattened(text_format)},
        }
        super().__init__(settings, model, parameters)

    def request_body(self, messages: list[Message], system_prompt: str | None) -> dict[str, Any]:
        # Not `instructions`: JSON mode wants the word JSON among the messages.
        return {"model": self.model, "input": with_system_prompt(messages, system_prompt), **self.parameters}

    def tool_fields(self, tools: Sequence[MockTool], choice: Any) -> dict[str, Any]:
        # Unless told otherwise, this API makes every parameter required.
        offered = [{"type": "function", **function(tool), "strict": False} for tool in tools]
        return {"tools": offered} | ({"tool_choice": _flattened(tool_choice(choice))} if choice else {})

    def schema_fields(self, schema: Mapping[str, Any]) -> dict[str, Any]:
        return {"text": {"format": _flattened(schema_format(schema))}}

    def call_message(self, call: Step) -> Message:
        return {"type": "function_call", "call_id": call.id, "name": call.tool, "arguments": as_text(call.args or {})}

    def result_messages(self, calls: Sequence[Step]) -> list[Message]:
        return [{"type": "function_call_output", "call_id": call.id, "output": result_text(call)} for call in calls]

    def read_completion(self, response: dict[str, Any]) -> Completion:
        parsed = msgspec.convert(response, _Response)
        items = msgspec.convert(parsed.output, list[_Item])
        made = [msgspec.convert(item, _FunctionCall) for item in parsed.output if item.get("type") == "function_call"]
        calls = [Call(call.call_id, call.name, read_arguments(call.arguments)) for call in made]
        said: list[_Part] = []
        thought: list[_Part] = []
        for item in items:
            # Commentary announces work. With no call after it, it is no part of the answer.
            if item.type == "reasoning" or (item.phase == "commentary" and not calls):
                thought += item.content or item.summary or ()
            elif item.type == "message":
                said += item.content or ()
        usage = _usage(response, items)
        text, refusal = "".join(part.text or "" for part in said), "".join(part.refusal or "" for part in said)
        ending, text = with_refusal(self._ending(response, items, usage), text, refusal)
        reasoning = join_reasoning(*(part.text for part in thought))
        return Completion(text, ending, reasoning, calls, _echoed(parsed.output), usage, model=parsed.model)

    def _ending(self, response: Mapping[str, Any], items: list[_Item], usage: TokenUsage) -> Ending:
        ending = response_ending(response)
        if not ending.is_whole:
            return ending
        # llama.cpp says `completed` even when it ran into the limit.
        if usage.output_tokens and usage.output_tokens == self.parameters.get("max_output_tokens"):
            return ending_for("length")
        if any(item.status == "incomplete" for item in items):
            return ending_for("incomplete")
        waits = items and items[-1].type.endswith(("_call", "_request"))
        return ending_for("tool_calls") if waits else ending


def _flattened(value: Any) -> Any:
    """Chat Completions writes {type: X, X: {…}} where this API writes {type: X, …}."""
    if isinstance(value, list):
        return list(map(_flattened, value))
    if not (isinstance(value, dict) and isinstance(inner := value.get(str(value.get("type"))), dict)):
        return value
    return {"type": value["type"], **inner} | ({"tools": _flattened(inner["tools"])} if "tools" in inner else {})


def _usage(response: Mapping[str, Any], items: list[_Item]) -> TokenUsage:
    usage = read_usage(response.get("usage"), response)
    searches = sum(item.type == "web_search_call" for item in items)
    unpriced = tuple(("tool", item.type) for item in items if item.type in _UNPRICED_TOOLS)
    return structs.replace(usage, web_searches=searches, terms=usage.terms + unpriced)


def _echoed(output: list[Message]) -> list[Message]:
    """Reasoning that is only an id cannot be looked up again, and nor can the ids of the items that depend on it."""

    def is_hollow(item: Message) -> bool:
        return item.get("type") == "reasoning" and not (item.get("encrypted_content") or item.get("content"))

    if not any(map(is_hollow, output)):
        return output
    return [{name: value for name, value in item.items() if name != "id"} for item in output if not is_hollow(item)]
