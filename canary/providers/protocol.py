"""What a model provider needs to know of one API's format."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import structs

from canary.documents.suite import MockTool
from canary.providers.completion import Completion, Message
from canary.providers.settings import Settings
from canary.providers.template import as_text
from canary.traces.step import Step

_GROUPS = ("output_config", "text", "reasoning")


class ApiProtocol(ABC):
    resource: str
    """The SDK client's attribute that has the `create` method."""
    required: tuple[str, ...]
    """The arguments that `create` insists on."""

    def __init__(self, settings: Settings, model: str, parameters: Mapping[str, Any]) -> None:
        self.model = model
        self.system_prompt = settings.text("system_prompt")
        self.parameters = {name: value for name, value in parameters.items() if value is not None}

    @abstractmethod
    def request_body(self, messages: list[Message], system_prompt: str | None) -> dict[str, Any]: ...

    @abstractmethod
    def tool_fields(self, tools: Sequence[MockTool], choice: Any) -> dict[str, Any]: ...

    @abstractmethod
    def schema_fields(self, schema: Mapping[str, Any]) -> dict[str, Any]: ...

    @abstractmethod
    def call_message(self, call: Step) -> Message:
        """The message that the model would have sent to make this call."""

    @abstractmethod
    def result_messages(self, calls: Sequence[Step]) -> list[Message]: ...

    @abstractmethod
    def read_completion(self, response: dict[str, Any]) -> Completion:
        """Raises ValueError, or msgspec's ValidationError, for a response that is not in the API's format."""

    def history_messages(self, history: Sequence[Step]) -> list[Message]:
        messages: list[Message] = []
        for number, step in enumerate(history, 1):
            if step.tool is None:
                messages.append({"role": step.role, "content": step.content})
            else:
                call = structs.replace(step, id=history_call_id(number))
                messages += [self.call_message(call), *self.result_messages([call])]
        return messages


def history_call_id(number: int) -> str:
    """Nine letters and digits, which is all that Mistral takes."""
    return f"call{number:05}"


def with_system_prompt(messages: list[Message], system_prompt: str | None) -> list[Message]:
    return [{"role": "system", "content": system_prompt}, *messages] if system_prompt else list(messages)


def chat_call(call: Step) -> Message:
    """In the format of Chat Completions, which bots get too."""
    made = {"id": call.id, "type": "function", "function": {"name": call.tool, "arguments": as_text(call.args or {})}}
    return {"role": "assistant", "content": "", "tool_calls": [made]}


def chat_result(call: Step) -> Message:
    return {"role": "tool", "tool_call_id": call.id, "content": result_text(call)}


def result_text(call: Step) -> str:
    """For an API with no field that marks a failed call."""
    return as_text(call.result) if call.error is None else f"Error: {call.error}"


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """One level deep, since one object such as `output_config` holds both the effort and the judge's schema."""
    shared = (name for name in _GROUPS if isinstance(base.get(name), dict) and isinstance(over.get(name), dict))
    return {**base, **over, **{name: base[name] | over[name] for name in shared}}
