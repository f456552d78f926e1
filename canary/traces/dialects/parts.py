"""The message parts of OpenTelemetry's GenAI conventions. LangChain, LlamaIndex and others spell calls alike."""

from canary.traces.events import Message, call, result
from canary.traces.failure import logged_error
from canary.traces.format import Dialect
from canary.traces.lenient_json import parsed
from canary.traces.nodes import Node, first_of
from canary.traces.signs import ARGUMENT_KEYS, NAME_KEYS

_CALL_TYPES = ("tool_call", "server_tool_call", "invalid_tool_call", "toolCall")
_RESULT_TYPES = ("tool_call_response", "server_tool_call_response")
_ID_KEYS = ("tool_call_id", "toolCallId", "id")


def read_block(part: Node, kind: str) -> Message | None:
    fields = part.value
    if kind in _CALL_TYPES:
        if type(written := parsed(fields.get("value"))) is dict:
            fields = written
        arguments = first_of(fields, (*ARGUMENT_KEYS, "server_tool_call", "tool_kwargs"))
        return [call(part, first_of(fields, NAME_KEYS), arguments, first_of(fields, _ID_KEYS))]
    if kind in _RESULT_TYPES:
        value = first_of(fields, ("response", "result", "output", "content", "server_tool_call_response"))
        return [result(part, first_of(fields, _ID_KEYS), value, logged_error(fields), first_of(fields, NAME_KEYS))]
    return None


DIALECT = Dialect("parts", read_block=read_block)
