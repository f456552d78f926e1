"""OpenHands: the actions and observations of its first versions, and the events of its SDK."""

from collections.abc import Iterable, Iterator
from typing import Any

from canary.traces.dialects import openai_chat
from canary.traces.events import Message, call, in_batch, result, stamp, without_user
from canary.traces.format import Claim, Format
from canary.traces.log import Log
from canary.traces.messages import Messages
from canary.traces.nodes import Node, first_of, identifier, object_in
from canary.traces.pipeline import Passage, Trace
from canary.traces.usage import usage_of

_ANSWERS = ("ObservationEvent", "AgentErrorEvent", "UserRejectObservation")
_NO_STEPS = (
    *("system", "recall", "null", "change_agent_state", "agent_state_changed", "condensation", "condense"),
    *("condensation_request", "SystemPromptEvent", "Condensation", "CondensationSummaryEvent"),
    *("ConversationStateUpdateEvent", "HookExecutionEvent", "LLMCompletionLogEvent"),
)


def claims(record: dict[str, Any]) -> Claim:
    if record.get("kind") in ("MessageEvent", "ActionEvent", *_ANSWERS):
        return Claim.OWN
    is_action = isinstance(record.get("action"), str) and "args" in record
    is_event = is_action or (isinstance(record.get("observation"), str) and "content" in record)
    return Claim.OWN if is_event and record.get("source") in ("agent", "user", "environment") else Claim.NONE


def read(records: Iterable[Node], log: Log, name: str | None) -> Iterator[Passage]:
    trace, reader = Trace(name), _Events(log)
    for record in records:
        yield Passage(trace, [stamp(reader.read(record), record.get("timestamp"))])
    yield Passage(trace, ends=True)


class _Events:
    def __init__(self, log: Log) -> None:
        self._log, self._messages = log, Messages(log)
        self._call_ids: dict[str | None, Any] = {}
        """By the id of the event that made the call."""

    def read(self, event: Node) -> Message:
        kind = first_of(event.value, ("kind", "action", "observation"))
        if kind in _NO_STEPS:
            self._log.pass_over(kind)
            return []
        if kind in ("message", "MessageEvent"):
            content = event["llm_message"]["content"] if kind == "MessageEvent" else event["args"]["content"]
            content = content if content.value else event["message"]
            events = self._messages.content(event, content, "assistant" if event.get("source") == "agent" else "user")
            return events if event.get("source") == "user" else without_user(events)
        if kind in _ANSWERS or isinstance(event.get("observation"), str):
            return self._observation(event, kind)
        if kind == "ActionEvent" or isinstance(event.get("action"), str):
            response = event.get("llm_response_id") or event["tool_call_metadata"]["model_response"].get("id")
            return in_batch(self._action(event), identifier(response))
        return self._messages.read(event)

    def _action(self, event: Node) -> Message:
        metadata = event["tool_call_metadata"]
        if event.get("source") == "user":
            self._log.pass_over("actions of the user")
            return []
        event_id = identifier(event.get("id"))
        call_id = self._call_ids[event_id] = metadata.get("tool_call_id") or event.get("tool_call_id") or event_id
        if event.get("kind"):
            parsed = {key: value for key, value in object_in(event.value, "action").items() if key != "kind"}
            step = call(event, event.get("tool_name"), event["tool_call"].get("arguments") or parsed, call_id)
            return [*self._messages.content(event, event["thought"], "assistant"), step]
        response = metadata["model_response"]
        # The action has OpenHands' own names for the arguments, and the response has the model's.
        written = openai_chat.read_calls(response["choices"][0]["message"])
        arguments = next((one.args for one in written if one.id == call_id), event.get("args"))
        step = call(event, metadata.get("function_name") or event.get("action"), arguments, call_id)
        said = event["args"]["final_thought" if event["args"].get("final_thought") else "thought"]
        return [*filter(None, [usage_of(response, None)]), *self._messages.content(event, said, "assistant"), step]

    def _observation(self, event: Node, kind: Any) -> Message:
        cause = identifier(first_of(event.value, ("cause", "action_id")))
        call_id = (
            event["tool_call_metadata"].get("tool_call_id") or event.get("tool_call_id") or self._call_ids.get(cause)
        )
        if call_id is None and (cause or kind == "error"):
            self._log.pass_over("observations of no call")
            return []
        body = object_in(event.value, "observation") or event.value
        extras = object_in(body, "extras") or body
        code = first_of(extras, ("exit_code",)) or object_in(extras, "metadata").get("exit_code")
        failed = kind in ("error", "user_rejected", *_ANSWERS[1:]) or body.get("is_error") or None
        content = first_of(body, ("content", "output", "error", "rejection_reason"))
        # -1 stands for a command that is still running.
        return [result(event, call_id, content, f"exit code {code}" if code not in (None, 0, -1) else failed)]


FORMAT = Format("openhands", frozenset(("kind", "source")), claims, read)
