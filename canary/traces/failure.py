"""Whether a call failed. Every log format, a bot's steps and `Guard` go by this one rule."""

import json
import re
from typing import Any

from canary.traces.lenient_json import parsed
from canary.traces.nodes import first_of, type_of
from canary.traces.step import Step

TEXT_TYPES = ("text", "input_text", "output_text", "text-plain")
PYTHON_OPENINGS = ("{'", "[{'", "['")

# Frameworks that mark a failure only in the text that they hand to the model, whatever format then logs it.
_FAILURE_START = re.compile(
    r"(?i:error[:：])"
    r"|エラー(?![はも]?(?:あり|ござい|見つかり|検出され|発生し(?:てい)?)ません|[はも]?(?:なし|無し|ない|なく| ?0 ?件))"
    r"|An error occurred while (?:running the tool|parsing tool arguments)"  # OpenAI Agents SDK
    r"|Error (?:invoking|executing) tool "  # LangGraph, and MCP's servers
    r"|<tool_use_error>|Exit code:? -?[1-9]\d*(?:\n|$)"  # Claude Code, Codex
    r"|(?:Chunk ID: \w+\n)?Wall time: .*\nProcess exited with code -?[1-9]"
).match
_FAILURE_ENDS = (
    "\nFix the errors and try again.",  # Pydantic AI
    " isError=True",  # An MCP result as Python prints it
    " is_error=True",
)
REFUSAL = "llm-canary refused this call"
"""How the hook and the adapters open their answer to the model. Each agent puts a few words of its own before it."""
_IS_REFUSAL = re.compile(rf'(?:[^\n]{{0,200}}(?:: |>|: ?"))?{REFUSAL}').match
_FLAGS = ("is_error", "isError")
_DENIES_SUCCESS = re.compile(r"""(?:success|ok)["']\s*:\s*[Ff]alse""").search
_MARKS = frozenset(("error", "status", *_FLAGS))


def logged_error(fields: Any) -> Any:
    """The verdict that a result carries beside its content. A status of success is only a default, and says nothing."""
    if type(fields) is not dict or _MARKS.isdisjoint(fields):
        return None
    if fields.get("status") in ("error", "failed") and fields.get("error") is not False:
        return fields.get("error") or True
    return fields.get("error") or first_of(fields, (*_FLAGS, "error"))


def call_failed(error: Any, result: Any) -> bool:
    """Its `error` decides; only where there is none does its result."""
    if error is not None:
        return bool(error)
    if type(result) is not str:
        result = plain_result(result)
    if type(result) is str:
        text = result.lstrip()
        if not text.startswith("{"):
            return bool(_FAILURE_START(text)) or text.endswith(_FAILURE_ENDS)
        result = parsed(text, python=True) if "rror" in text or ("alse" in text and _DENIES_SUCCESS(text)) else None
    if type(result) is not dict:
        return False
    denies_success = result.get("success") is False or result.get("ok") is False
    return denies_success or bool(result.get("error")) or first_of(result, _FLAGS) is True


def conclude(call: Step, result: Any, error: Any) -> None:
    """Gives a call its outcome. An error that it already has stays."""
    call.result = result
    if error is not None:
        call.error = call.error or error
    call.failed = call_failed(call.error, result)
    if call.failed and any(type(told) is str and _IS_REFUSAL(told) for told in (result, call.error)):
        call.refused_by_policy = True


def refusal_cites(call: Step, sentence: str) -> bool:
    """A framework may have wrapped the refusal in JSON."""
    quoted = f"`{sentence}`"
    spellings = (quoted, json.dumps(quoted)[1:-1], json.dumps(quoted, ensure_ascii=False)[1:-1])
    return any(type(told) is str and each in told for told in (call.result, call.error) for each in spellings)


def plain_result(result: Any) -> Any:
    """Rules read a result as text or JSON, so text blocks are joined and Python's spelling is translated."""
    if type(result) is not str:
        blocks = result if type(result) is list else [result]
        if blocks and all(map(_is_text_block, blocks)):
            result = "\n".join([first_of(block, ("text", "content", "value")) for block in blocks])
    if type(result) is str and result.startswith(PYTHON_OPENINGS):
        return parsed(result, python=True)
    return result


def _is_text_block(block: Any) -> bool:
    return type_of(block) in TEXT_TYPES and type(first_of(block, ("text", "content", "value"))) is str
