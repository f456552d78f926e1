"""Telling a model's reasoning from its answer, where both stand in one text."""

import re
from typing import NamedTuple

_NAMES = r"(?:\w+:)?think|thinking|thought|reasoning"
_CHANNEL = r"(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>"
_OPENS = rf"<(?:{_NAMES})>|\[THINK\]|◁think▷|<\|channel>thought|{_CHANNEL}analysis<\|message\|>"
_CLOSES = rf"</(?:{_NAMES})>|\[/THINK\]|◁/think▷|<channel\|>|{_CHANNEL}final<\|message\|>"
_OBJECT = r'\{\s*"(?:\\.|[^"\\])*+"\s*:(?:"(?:\\.|[^"\\\n])*+"|[^"<`◁\[]|\[(?!/?THINK))*+'
"""JSON, up to the first markup that stands outside its strings."""
CODE = r"(?s:```.*?```)|`[^`\n]+`"
"""Markup that stands in Markdown code is being talked about."""

# Patterns stay text until a reply needs them: compiling them is a few percent of a small run.
_SIGNS = ("<", "THINK]", "◁")
_MARKER = f"(?i){_OPENS}|{_CLOSES}"
_QUOTED_OR_MARKER = f"(?i){CODE}|{_OBJECT}|(?P<opens>{_OPENS})|(?P<closes>{_CLOSES})"
_LINE_END = r"[ \t]*(?:[\r\n]|\Z)"
_BETWEEN_SENTENCES = r"[\n.!?。！？}][ \t]*\Z"


class Parts(NamedTuple):
    answer: str
    reasoning: str = ""
    unfinished: bool = False
    """The text ends inside a block of reasoning."""


def split_reasoning(text: str) -> Parts:
    """A text without reasoning comes back unchanged. So does a tag in code, in JSON or in the middle of a sentence."""
    if not (any(sign in text for sign in _SIGNS) and re.search(_MARKER, text)):
        return Parts(text)
    answer: list[str] = []
    reasoning: list[str] = []
    start = position = 0
    mentioned = False
    while found := re.compile(_QUOTED_OR_MARKER).search(text, position):
        position = found.end()
        if not found.lastgroup:
            continue
        before = text[max(start, found.start() - 80) : found.start()]
        stands_apart = not before.strip() or re.search(_BETWEEN_SENTENCES, before)
        ends_line = re.compile(_LINE_END).match(text, position)
        if found["opens"] and stands_apart:
            closing = re.compile(_CLOSES, re.IGNORECASE).search(text, position)
            answer.append(text[start : found.start()])
            reasoning.append(text[position : closing.start() if closing else None])
            if not closing:
                return _joined(answer, reasoning, unfinished=True)
            start = position = closing.end()
        elif found["closes"] and not (mentioned or reasoning) and (stands_apart or ends_line):
            # Some chat templates write the opening tag themselves, so all before this was reasoning.
            reasoning.append(text[: found.start()])
            start = position
        else:
            mentioned = True
    return _joined([*answer, text[start:]], reasoning) if reasoning else Parts(text)


def join_reasoning(*parts: str | None) -> str:
    return "\n\n".join(part.strip() for part in parts if part and not part.isspace())


def _joined(answer: list[str], reasoning: list[str], *, unfinished: bool = False) -> Parts:
    return Parts("".join(answer).strip(), join_reasoning(*reasoning), unfinished)
