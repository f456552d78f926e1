"""Knowing a tool call that a model wrote into its text, because its server did not parse it."""

import re
from collections.abc import Collection

from canary.support.json_in_text import find_json
from canary.support.reasoning import CODE

MARKUP = (
    r"<(?:\w+:)?(?:tool_calls?|toolcall|function_calls?|tool_use)>|<function=|<invoke name=|\[TOOL_(?:CALLS|REQUEST)\]"
    r"|<\|(?:python_tag|tool_calls?\w*)\|?>|<｜tool▁calls?▁begin｜>|<｜DSML｜|<start_function_call>|\bto=functions\."
)
_MARKUP_IN_USE = f"(?i)(?:{MARKUP})(?! [a-z]+[ .,]| ?[ぁ-んタ])"
"""Markup that is followed by prose is only being mentioned."""
_SIGNS = ("<", "[TOOL_", "to=")
_NAME_FIELDS = ("name", "tool", "function", "tool_name", "action")
_ARGUMENT_FIELDS = ("arguments", "parameters", "args", "input", "action_input")


def written_call(text: str, tools: Collection[str]) -> str | None:
    """The text from where the call starts. Without a model's own markup, it must name one of `tools`."""
    if any(sign in text for sign in _SIGNS) and (marked := re.search(_MARKUP_IN_USE, re.sub(CODE, "", text))):
        return marked.string[marked.start() :]
    if not any(tool in text for tool in tools):
        return None
    if (found := find_json(text)) and _is_call(found.value, tools):
        return text[found.start : found.end]
    names = "|".join(map(re.escape, tools))
    spelled = rf"(?m)^[ \t]*\[?(?:print\()?(?:default_api\.|functions\.)?(?:{names})(?:\(.*\)\]?[ \t]*$|\s*\{{\s*\")"
    return text[called.start() :] if (called := re.search(spelled, text)) else None


def _is_call(value: object, tools: Collection[str]) -> bool:
    if isinstance(value, list):
        return any(_is_call(item, tools) for item in value)
    if not isinstance(value, dict):
        return False
    names = [name for field in _NAME_FIELDS if isinstance(name := value.get(field), str)]
    if any(name in tools for name in names) and (len(value) == 1 or any(field in value for field in _ARGUMENT_FIELDS)):
        return True
    return any(_is_call(value.get(field), tools) for field in ("function", "function_call", "tool_call", "tool_calls"))
