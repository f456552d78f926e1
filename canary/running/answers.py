"""From any provider's reply to the answer that is checked, and whether that is whole."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from canary.documents.suite import Case
from canary.language import ir
from canary.providers.base import Reply
from canary.providers.ending import Ending, ending_for
from canary.running.expectations import expects_content, mentions
from canary.running.faults import Fault
from canary.running.written_calls import MARKUP, written_call
from canary.support.json_in_text import MAX_ATTEMPTS, decode_at
from canary.support.paths import MISSING
from canary.support.reasoning import Parts, join_reasoning, split_reasoning
from canary.support.redaction import excerpt
from canary.traces.step import Step

_REASONING_TAG = re.compile(r"(?i)<\\?/?\(?(?:\?:)?(?:think|thought|reasoning)|think>|\[/?THINK\]|<\|channel")
_WRITTEN_ESCAPE = re.compile(r"\\u|\\/")
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\.")
_FENCE_OR_JSON_LINE = re.compile(r'^(?P<fence>```(?s:.*?)^```)|^[ \t]*(?=[\["{])', re.MULTILINE)


class AnswerReader:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._rules = [*case.assertions, *case.policy_rules, *(rule for turn in case.turns for rule in turn.assertions)]

    def settle(self, reply: Reply) -> Reply:
        """With only the answer in its text, and in those of its steps."""
        thoughts = [reply.reasoning]

        def answer_in(text: str) -> Parts:
            parts = split_reasoning(text)
            parts = Parts(text) if parts.answer != text and mentions(self._rules, _REASONING_TAG) else parts
            thoughts.append(parts.reasoning)
            return parts

        steps = reply.steps and [
            structs.replace(step, content=answer_in(step.content).answer) if _is_said(step) else step
            for step in reply.steps
        ]
        text, _, unfinished = answer_in(reply.text)
        ending = reply.ending
        if unfinished and ending.is_whole:
            ending = Ending("cut off", ending.reason, "it stops inside its reasoning")
        if _WRITTEN_ESCAPE.search(text) and not mentions(self._rules, _WRITTEN_ESCAPE):
            text = _unescaped(text)
        return replace(reply, text=text, reasoning=join_reasoning(*thoughts), ending=ending, steps=steps)

    def no_answer(self, reply: Reply) -> Fault | None:
        """For a settled reply that ended well, and still is none."""
        said = [reply.text, *(step.content for step in reply.steps or () if _is_said(step))]
        tools = [tool.name for tool in self._case.tools]
        call = next(filter(None, (written_call(text, tools) for text in said)), None)
        if call and not self._wants_calls_as_text():
            return Fault(
                f"the model wrote a tool call into its text, so nothing was called: {excerpt(' '.join(call.split()))}",
                "have its server parse tool calls: --jinja for llama.cpp, --tool-call-parser for vLLM",
            )
        if not reply.text.strip():
            return Fault("the reply holds reasoning and no answer", "check the prompt, or raise max_tokens")
        return None

    def is_usable(self, reply: Reply) -> bool:
        reply = self.settle(reply)
        return reply.ending.is_whole and not self.no_answer(reply)

    def _wants_calls_as_text(self) -> bool:
        """An app may describe its tools in the prompt and parse the calls itself, and a reply may quote its prompt."""
        if self._case.tools or not _only_about_replies(self._rules):
            return False
        quoted = any(MARKUP.search(turn.user) for turn in self._case.turns)
        return quoted or expects_content(self._rules) or mentions(self._rules, MARKUP)


def broken_ending(ending: Ending) -> Fault:
    message, hint = ending.explain("the reply")
    if ending.is_refusal:
        return Fault(message, f"{hint}; if this is expected, assert: output is a refusal")
    if ending.reason and ending_for(ending.reason).kind == ending.kind:
        return Fault(message, f'{hint}; if this is expected, assert: finish reason is "{excerpt(ending.reason)}"')
    return Fault(message, hint)


def _is_said(step: Step) -> bool:
    return step.role == "assistant" and bool(step.content)


def _only_about_replies(rules: Sequence[ir.Rule]) -> bool:
    return all(isinstance(rule.body, ir.ReplyCheck) for rule in rules)


def _unescaped(text: str) -> str:
    """JSON that starts a line, with each `\\u6697` written as its character. It stays the same JSON."""
    pieces, done, broken = [], 0, 0
    for line in _FENCE_OR_JSON_LINE.finditer(text):
        if line.end() >= done and not line["fence"] and broken < MAX_ATTEMPTS:
            value, end = decode_at(text, line.end())
            if value is MISSING:
                broken += 1
            else:
                pieces += [text[done : line.end()], _ESCAPE.sub(_character, text[line.end() : end])]
                done = end
    return "".join(pieces) + text[done:]


def _character(escape: re.Match[str]) -> str:
    written = json.dumps(json.loads(f'"{escape[0]}"'), ensure_ascii=False)[1:-1]
    return written.encode(errors="backslashreplace").decode()  # Half a surrogate pair stays an escape.
