"""Google's Gemini API, in the spelling of its REST interface and of its Python SDK."""

from typing import TYPE_CHECKING, Any

from canary.traces.events import Message, call, result
from canary.traces.failure import logged_error
from canary.traces.format import Dialect
from canary.traces.nodes import Node, first_of, object_in
from canary.traces.signs import ARGUMENT_KEYS

if TYPE_CHECKING:
    from canary.traces.messages import Messages

RESULT_KEYS = ("functionResponse", "function_response")


def is_response(item: dict[str, Any]) -> bool:
    candidates = item.get("candidates")
    return isinstance(candidates, list) and any("parts" in object_in(one, "content") for one in candidates)


def read_item(item: Node, messages: "Messages") -> Message:
    return [
        event for one in item["candidates"] if one.get("content") for event in messages.message(one["content"], "model")
    ]


def read_block(block: Node, kind: str) -> Message | None:
    if (asked := first_of(block.value, ("functionCall", "function_call"))) is not None:
        return [call(block, first_of(asked, ("name",)), first_of(asked, ARGUMENT_KEYS), first_of(asked, ("id",)))]
    if (given := first_of(block.value, RESULT_KEYS)) is not None:
        call_id, tool = first_of(given, ("id",)), first_of(given, ("name",))
        return [result(block, call_id, first_of(given, ("response",)), logged_error(given), tool)]
    if (code := first_of(block.value, ("executableCode", "executable_code"))) is not None:
        return [call(block, "code_execution", code, None)]
    if (ran := first_of(block.value, ("codeExecutionResult", "code_execution_result"))) is not None:
        failed = first_of(ran, ("outcome",)) in ("OUTCOME_FAILED", "OUTCOME_DEADLINE_EXCEEDED")
        return [result(block, None, first_of(ran, ("output",)), failed or None, "code_execution")]
    return None


DIALECT = Dialect("gemini", is_response, read_item, read_block, is_response=is_response)
