"""OpenAI Responses and the Agents SDK: a flat list of items, with calls and their outputs beside the messages."""

from typing import TYPE_CHECKING, Any

from canary.traces.events import GOES_ON, Message, call, result, with_result
from canary.traces.failure import logged_error
from canary.traces.format import Dialect
from canary.traces.nodes import Node, first_of, type_of
from canary.traces.signs import is_call_type

if TYPE_CHECKING:
    from canary.traces.messages import Messages

_NAMED_CALLS = ("function_call", "custom_tool_call", "mcp_call", "hosted_tool_call")
_BUILT_IN_CALLS = (
    "apply_patch_call",
    "code_interpreter_call",
    "computer_call",
    "file_search_call",
    "image_generation_call",
    "local_shell_call",
    "shell_call",
    "tool_search_call",
    "web_search_call",
)
_OUTPUT_ENDINGS = ("_call_output", "_call_result", "tool_search_output", "program_output")
# A call that is approved comes again as an mcp_call.
_NO_STEPS = ("mcp_list_tools", "mcp_approval_request", "mcp_approval_response")
_NOT_INPUTS = ("type", "id", "call_id", "status", "caller", "error", "output", "outputs", "result", "results")
_ID_KEYS = ("call_id", "callId", "id")
_RUN_ITEM_KEYS = ("raw_item", "rawItem")


def claims(item: dict[str, Any]) -> bool:
    kind = type_of(item)
    if _is_call(kind, item) or kind.endswith(_OUTPUT_ENDINGS) or kind in _NO_STEPS or _is_run_item(kind, item):
        return True
    blocks = item.get("content")
    has_own_text = isinstance(blocks, list) and any(type_of(part) in ("input_text", "output_text") for part in blocks)
    return has_own_text or is_response(item)


def is_response(item: dict[str, Any]) -> bool:
    return item.get("object") == "response" and isinstance(item.get("output"), list)


def _is_call(kind: str, item: dict[str, Any]) -> bool:
    if kind in _NAMED_CALLS or kind in _BUILT_IN_CALLS:
        return True
    # A tool that is newer than this list. A request to a model is no tool.
    is_new = kind.endswith(("_call", "program")) and "call_id" in item
    return is_new and not is_call_type(kind) and not kind.startswith(("llm", "model", "api"))


def _is_run_item(kind: str, item: dict[str, Any]) -> bool:
    return kind.endswith("_item") and isinstance(first_of(item, _RUN_ITEM_KEYS), dict)


def read_item(item: Node, messages: "Messages") -> Message | None:
    kind = type_of(item.value)
    if is_response(item.value):
        return [event for inner in item["output"] for event in messages.read(inner)]
    if _is_run_item(kind, item.value):
        return messages.read(item[next(filter(item.get, _RUN_ITEM_KEYS), "raw_item")])
    if kind in _NO_STEPS:
        messages.log.pass_over(kind)
    return read_block(item, kind)


def read_block(item: Node, kind: str) -> Message | None:
    """An item that is no message. LangChain keeps these among the blocks of one."""
    fields = item.value
    if kind in _NO_STEPS:
        return []
    if kind.endswith(_OUTPUT_ENDINGS):
        output = first_of(fields, ("output", "result", "tools"))
        error = _exit_code(output) or logged_error(fields)
        return [result(item, first_of(fields, _ID_KEYS), output, error, fields.get("name"))]
    if not _is_call(kind, fields):
        return None
    if kind in _NAMED_CALLS:
        name = fields.get("name")
        arguments = {"input": fields.get("input")} if kind == "custom_tool_call" else fields.get("arguments")
    else:
        name = fields.get("name") or kind.removesuffix("_call")
        inputs = {key: value for key, value in fields.items() if key not in _NOT_INPUTS and value is not None}
        arguments = first_of(fields, ("action", "operation", "arguments")) or inputs
    step = call(item, name, arguments, first_of(fields, _ID_KEYS))
    step.batch = GOES_ON
    return [with_result(step, item, first_of(fields, ("output", "outputs", "results")), logged_error(fields))]


def _exit_code(output: Any) -> str | None:
    """The built-in shell tool gives an outcome for each command."""
    for command in output if type(output) is list else ():
        outcome = first_of(command, ("outcome",))
        if type_of(outcome) == "timeout" or first_of(outcome, ("exit_code",)):
            return f"exit code {outcome['exit_code']}" if outcome.get("exit_code") else "timed out"
    return None


DIALECT = Dialect("openai-responses", claims, read_item, read_block, is_response=is_response)
