"""Calls and results that stand in the text of a message: the tags of open models, and blocks logged as text."""

import re
from typing import Any

from canary.traces.dialects import openai_chat
from canary.traces.events import Message, result
from canary.traces.lenient_json import parsed, printed_fields
from canary.traces.nodes import Node, first_of, type_of
from canary.traces.signs import is_call_type, unreadable_call

# Hermes and Qwen write <tool_call>, Glaive <functioncall>, and OpenHands, Llama and Qwen Coder <function=NAME>.
_CALL = re.compile(
    r"<tool_call>\s*(?=\{|<function=)(?P<tagged>.*?)(?:</tool_call>|\Z)"
    r"|<functioncall>\s*(?P<glaive>\{.*?)(?:</functioncall>|<\|endoftext\|>|\Z)"
    r"|^(?P<bare><function=[\w.-]+>.*?)(?:</function>|\Z)",
    re.DOTALL | re.MULTILINE,
)
_FUNCTION = re.compile(r"<function=([^<>]+)>(.*?)(?:</function>\s*)?", re.DOTALL)
_PARAMETER = re.compile(r"<parameter=([^<>]+)>\n?(.*?)\n?(?:</parameter>|\Z)", re.DOTALL)
_BLOCK_KEY = re.compile(r"""['"](?:tool_|toolUse"|function")""")
_RESULT = re.compile(r"<tool_response>(.*?)(?:</tool_response>|\Z)", re.DOTALL)
_NAMED_RESULT = re.compile(r"EXECUTION RESULT of \[([^\]]+)\]:\n?(.*)", re.DOTALL)
# OpenTelemetry's instrumentation of the Agents SDK logs `str(item)` for each item that is no message.
_PRINTED_ITEM = re.compile(r"(Response[A-Z]\w+|McpCall)\(\w+=")


OPENINGS = ("[", "Response", "McpCall", "EXECUTION RESULT of [")
"""A text that starts otherwise, and has no tag, holds no call."""


def pieces(block: Node, text: str, role: str) -> list[Node]:
    """The blocks that a text spells. None of them if it is plain text."""
    if "<" not in text and not text.startswith(OPENINGS):
        return []
    if role == "user":
        if text.startswith("<returncode>"):
            raise unreadable_call(block, "this is a command's output, and the command is only in the text before it")
        if named := _NAMED_RESULT.fullmatch(text):
            return [block.holding({"type": "tool_call_response", "name": named[1], "response": named[2]})]
        return [block.holding({"type": "tool_call_response", **given}) for given in _responses(text)]
    if text.startswith("[") and _BLOCK_KEY.search(text):
        blocks = list(block.holding(text).unquoted())
        if any(is_call_type(type_of(one.value)) or one.get("toolUse") or openai_chat.is_call(one) for one in blocks):
            return blocks
    if printed := _PRINTED_ITEM.match(text):
        if "type" in (fields := printed_fields(text)):
            return [block.holding(fields)]
        if printed[1].endswith("Call"):
            raise unreadable_call(block, "it was logged as a printed object, and not whole")
    found: list[Any] = []
    position = 0
    for written in _CALL.finditer(text):
        found += text[position : written.start()].strip(), _call(block, written[written.lastgroup or 0].strip())
        position = written.end()
    return [block.holding(piece) for piece in (*found, text[position:].strip()) if piece] if found else []


def results(node: Node, text: str) -> Message:
    """Those that a tool's message wraps in tags."""
    if "<tool_response>" not in text or node.get("tool_call_id"):
        return []
    return [result(node, None, given["response"], None, given["name"]) for given in _responses(text)]


def _responses(text: str) -> list[dict[str, Any]]:
    if not text.lstrip().startswith("<tool_response>"):
        return []
    responses = []
    for written in map(str.strip, _RESULT.findall(text)):
        fields = parsed(written, python=True)
        is_named = type(fields) is dict and fields.keys() == {"name", "content"}
        responses.append(
            {"name": first_of(fields, ("name",)), "response": fields["content"]}
            if is_named
            else {"name": None, "response": written}
        )
    return responses


def _call(block: Node, written: str) -> dict[str, Any]:
    if function := _FUNCTION.fullmatch(written):
        arguments = dict(_PARAMETER.findall(function[2])) or function[2].strip()
        return {"type": "tool_call", "name": function[1], "arguments": arguments}
    entry = block.holding(written).unquoted()
    if not isinstance(entry.value, dict):
        raise unreadable_call(block, "what stands in its tag is not JSON")
    step = openai_chat.read_call(entry)
    return {"type": "tool_call", "name": step.tool, "arguments": step.args, "id": step.id}
