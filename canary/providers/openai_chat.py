"""OpenAI's Chat Completions API, which many other servers speak too."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from canary.documents.suite import MockTool
from canary.providers.completion import Call, Completion, Message, read_arguments
from canary.providers.ending import Ending, ending_for, with_refusal
from canary.providers.protocol import ApiProtocol, chat_call, chat_result, with_system_prompt
from canary.providers.settings import Settings
from canary.providers.template import as_text
from canary.support.reasoning import join_reasoning
from canary.support.token_usage import read_usage
from canary.traces.step import Step

_SENT_BACK = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks")


class _Function(Struct):
    name: str
    arguments: Any = None


class _ToolCall(Struct):
    function: _Function
    id: str | None = None
    extra_content: Any = None
    """Gemini's thought signature, which it wants back."""


class _Part(Struct):
    type: str = "text"
    text: str | None = None
    refusal: str | None = None
    summary: Any = None
    thinking: "str | list[_Part] | None" = None


class _Message(Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None
    reasoning_content: str | None = None
    reasoning: Any = None
    reasoning_details: list[_Part] | None = None


class _Choice(Struct):
    message: dict[str, Any]
    finish_reason: str | None = ""
    native_finish_reason: str | None = None
    """The model's own reason, which OpenRouter may round to `stop`."""


class _Response(Struct):
    choices: list[_Choice] = []
    model: str | None = None


class ChatProtocol(ApiProtocol):
    resource = "chat.completions"
    required = ("model", "messages")

    def __init__(self, settings: Settings, model: str, effort: Any, *, own_api: bool) -> None:
        numbers = ("temperature", "top_p", "frequency_penalty", "presence_penalty")
        parameters = {
            **{name: settings.number(name) for name in numbers},
            **{name: settings.integer(name, least=1) for name in ("max_tokens", "max_completion_tokens")},
            "stop": settings.value("stop"),
            "response_format": response_format(settings),
            "reasoning_effort": effort,
            "seed": settings.integer("seed"),
        }
        if own_api:  # Its reasoning models refuse `max_tokens`, while other servers know nothing else.
            older = parameters.pop("max_tokens")
            parameters["max_completion_tokens"] = parameters["max_completion_tokens"] or older
        super().__init__(settings, model, parameters)

    def request_body(self, messages: list[Message], system_prompt: str | None) -> dict[str, Any]:
        return {"model": self.model, "messages": with_system_prompt(messages, system_prompt), **self.parameters}

    def tool_fields(self, tools: Sequence[MockTool], choice: Any) -> dict[str, Any]:
        fields: dict[str, Any] = {"tools": [{"type": "function", "function": function(tool)} for tool in tools]}
        return fields | ({"tool_choice": tool_choice(choice)} if choice else {})

    def schema_fields(self, schema: Mapping[str, Any]) -> dict[str, Any]:
        return {"response_format": schema_format(schema)}

    def call_message(self, call: Step) -> Message:
        return chat_call(call)

    def result_messages(self, calls: Sequence[Step]) -> list[Message]:
        return list(map(chat_result, calls))

    def read_completion(self, response: dict[str, Any]) -> Completion:
        parsed = msgspec.convert(response, _Response, strict=False)
        if not parsed.choices:
            raise ValueError("it has no choices")
        choice = parsed.choices[0]
        message = msgspec.convert(choice.message, _Message, strict=False)
        parts = message.content if isinstance(message.content, list) else [_Part(text=message.content)]
        refusal = message.refusal or "".join(part.refusal or "" for part in parts)
        ending, text = with_refusal(_ending(choice), _text(parts), refusal)
        for number, call in enumerate(message.tool_calls or (), 1):
            call.id = call.id or f"call_{number}"
        calls = [
            Call(str(call.id), call.function.name, read_arguments(call.function.arguments))
            for call in message.tool_calls or ()
        ]
        usage = read_usage(response.get("usage"), response)
        echoed = _echoed(choice.message, message.tool_calls or [], text)
        return Completion(text, ending, _reasoning(message, parts), calls, echoed, usage, model=parsed.model)


def function(tool: MockTool) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, "parameters": tool.parameters}


def response_format(settings: Settings) -> Any:
    written = settings.value("response_format")
    return {"type": written} if isinstance(written, str) else written


def schema_format(schema: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "json_schema", "json_schema": {"name": "verdict", "strict": True, "schema": schema}}


def tool_choice(written: Any) -> Any:
    if not isinstance(written, str) or written in ("auto", "none", "required"):
        return written
    return "required" if written == "any" else {"type": "function", "function": {"name": written}}


def _ending(choice: _Choice) -> Ending:
    # A server that has no such field says nothing. One that writes null says that the model had not finished.
    ending = Ending("unconfirmed") if choice.finish_reason == "" else ending_for(choice.finish_reason)
    native = ending_for(choice.native_finish_reason, unknown="whole")
    return native if ending.is_whole and native.kind not in ("whole", "wants tools") else ending


def _text(parts: list[_Part]) -> str:
    return "".join(part.text or "" for part in parts if part.type == "text")


def _reasoning(message: _Message, parts: list[_Part]) -> str:
    """Gateways give the same reasoning under several names."""
    if isinstance(plain := message.reasoning_content or message.reasoning, str) and plain:
        return plain.strip()
    details = [part.text or part.summary for part in message.reasoning_details or ()]
    details += [_text(part.thinking) if isinstance(part.thinking, list) else part.thinking for part in parts]
    return join_reasoning(*(detail for detail in details if isinstance(detail, str)))


def _echoed(message: Message, tool_calls: list[_ToolCall], text: str) -> list[Message]:
    if not tool_calls:
        return [{"role": "assistant", "content": text}] if text else []
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.function.name, "arguments": as_text(call.function.arguments or {})},
            **({"extra_content": call.extra_content} if call.extra_content else {}),
        }
        for call in tool_calls
    ]
    reasoning = {name: message[name] for name in _SENT_BACK if message.get(name) is not None}
    return [{"role": "assistant", "content": text or None, "tool_calls": calls, **reasoning}]
