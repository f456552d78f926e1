"""Anthropic's Messages API."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from canary.documents.suite import MockTool
from canary.providers.anthropic_thinking import check_thinking, default_max_tokens, read_thinking
from canary.providers.completion import Call, Completion, Message
from canary.providers.ending import Ending, ending_for
from canary.providers.endpoint import Service, find_endpoint
from canary.providers.model_api import ModelProvider
from canary.providers.protocol import ApiProtocol
from canary.providers.settings import Settings
from canary.providers.template import as_text
from canary.support.reasoning import join_reasoning
from canary.support.token_usage import read_usage
from canary.traces.step import Step

DEFAULT_MODEL = "claude-haiku-4-5"

_ANTHROPIC = Service(
    "base_url",
    "ANTHROPIC_BASE_URL",
    "https://api.anthropic.com",
    ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "ANTHROPIC_CUSTOM_HEADERS",
)
_CHOICES = {"auto": "auto", "none": "none", "any": "any", "required": "any"}


class _Text(Struct):
    text: str


class _Thinking(Struct):
    thinking: str | None = None


class _ToolUse(Struct):
    id: str
    name: str
    input: Any = None


class _StopDetails(Struct):
    category: str | None = None
    explanation: str | None = None


class _Response(Struct):
    content: list[dict[str, Any]] | None
    stop_reason: str | None = ""
    stop_details: _StopDetails | None = None
    model: str | None = None


class AnthropicProvider(ModelProvider):
    def __init__(self, settings: Settings) -> None:
        protocol = MessagesProtocol(settings, settings.text("model") or DEFAULT_MODEL)
        super().__init__(settings, find_endpoint(settings, _ANTHROPIC), protocol, "anthropic")
        self.connect(settings, "anthropic", "AsyncAnthropic", open_telemetry=False)


class MessagesProtocol(ApiProtocol):
    resource = "messages"
    required = ("model", "messages", "max_tokens")

    def __init__(self, settings: Settings, model: str) -> None:
        stop = settings.value("stop_sequences") or settings.value("stop")
        thinking, effort, is_claude = read_thinking(settings), settings.text("effort"), "claude" in model.lower()
        limit = settings.integer("max_tokens", least=1) or default_max_tokens(settings, thinking, is_claude=is_claude)
        parameters = {
            "max_tokens": limit,
            "temperature": settings.number("temperature"),
            "top_p": settings.number("top_p"),
            "top_k": settings.integer("top_k"),
            "stop_sequences": [stop] if isinstance(stop, str) else stop,
            "thinking": thinking,
            "output_config": {"effort": effort} if effort else None,
        }
        super().__init__(settings, model, parameters)
        choice = {"tool_choice": _tool_choice(settings.value("tool_choice"))}
        check_thinking(settings, self.parameters | choice | settings.value("extra_body", {}), is_claude=is_claude)

    def request_body(self, messages: list[Message], system_prompt: str | None) -> dict[str, Any]:
        system = {"system": system_prompt} if system_prompt else {}
        return {"model": self.model, "messages": list(messages), **self.parameters, **system}

    def tool_fields(self, tools: Sequence[MockTool], choice: Any) -> dict[str, Any]:
        offered = [
            {"name": tool.name, "description": tool.description, "input_schema": {"type": "object", **tool.parameters}}
            for tool in tools
        ]
        return {"tools": offered} | ({"tool_choice": _tool_choice(choice)} if choice else {})

    def schema_fields(self, schema: Mapping[str, Any]) -> dict[str, Any]:
        return {"output_config": {"format": {"type": "json_schema", "schema": schema}}}

    def call_message(self, call: Step) -> Message:
        use = {"type": "tool_use", "id": call.id, "name": call.tool, "input": call.args or {}}
        return {"role": "assistant", "content": [use]}

    def result_messages(self, calls: Sequence[Step]) -> list[Message]:
        results = [
            {
                "type": "tool_result",
                "tool_use_id": call.id,
                "content": as_text(call.result if call.error is None else call.error),
                **({"is_error": True} if call.failed else {}),
            }
            for call in calls
        ]
        return [{"role": "user", "content": results}]

    def read_completion(self, response: dict[str, Any]) -> Completion:
        parsed = msgspec.convert(response, _Response)
        blocks = parsed.content or []

        def of_type(name: str) -> list[Message]:
            return [block for block in blocks if block.get("type") == name]

        text = "".join(block.text for block in msgspec.convert(of_type("text"), list[_Text]))
        reasoning = join_reasoning(*(block.thinking for block in msgspec.convert(of_type("thinking"), list[_Thinking])))
        uses = msgspec.convert(of_type("tool_use"), list[_ToolUse])
        calls = [Call(use.id, use.name, {} if use.input is None else use.input) for use in uses]
        # Thinking blocks must go back unchanged, and an empty text block or message is refused.
        kept = [block for block in blocks if block.get("type") != "text" or block["text"].strip()]
        echoed = [{"role": "assistant", "content": kept}] if calls or text.strip() else []
        usage = read_usage(response.get("usage"))
        return Completion(text, _ending(parsed), reasoning, calls, echoed, usage, model=parsed.model)


def _tool_choice(written: Any) -> Any:
    if not isinstance(written, str):
        return written
    return {"type": _CHOICES[written]} if written in _CHOICES else {"type": "tool", "name": written}


def _ending(response: _Response) -> Ending:
    if response.stop_reason == "":
        return Ending("unconfirmed")
    details = response.stop_details or _StopDetails()
    return ending_for(response.stop_reason, details.explanation or details.category or "")
