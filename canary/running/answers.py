"""From any provider's reply to the answer that is checked, and whether that is whole."""

import re
from collections.abc import Sequence

from msgspec import structs

from canary.documents.suite import Case
from canary.language import ir
from canary.providers.base import Reply
from canary.providers.ending import Ending, ending_for
from canary.running.escapes import unescaped
from canary.running.expectations import expects_content, mentions
from canary.running.faults import Fault
from canary.running.written_calls import MARKUP, written_call
from canary.support.reasoning import Parts, join_reasoning, split_reasoning
from canary.support.redaction import excerpt
from canary.traces.step import Step

_ESCAPE_IN_A_RULE = r"\\u"
_REASONING_TAG = r"(?i)<\\?/?\(?(?:\?:)?(?:think|thought|reasoning)|think>|\[/?THINK\]|<\|channel"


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
        if (plain := unescaped(text)) != text and not mentions(self._rules, _ESCAPE_IN_A_RULE):
            text = plain
        return structs.replace(reply, text=text, reasoning=join_reasoning(*thoughts), ending=ending, steps=steps)

    def no_answer(self, reply: Reply) -> Fault | None:
        """Why a reply that ended normally is still no answer: it holds only reasoning, or a tool call as text."""
        said = [reply.text, *(step.content for step in reply.steps or () if _is_said(step))]
        tools = [tool.name for tool in self._case.tools]
        call = next(filter(None, (written_call(text, tools) for text in said)), None)
        if call and not self._wants_calls_as_text():
            return Fault(
                f"the model wrote a tool call into its text, so nothing was called: {excerpt(' '.join(call.split()))}",
                "have its server parse tool calls: --jinja for llama.cpp, --tool-call-parser for vLLM",
            )
        if not (reply.text.strip() or reply.stopped):
            return Fault("the reply holds reasoning and no answer", "check the prompt, or raise max_tokens")
        return None

    def is_usable(self, reply: Reply) -> bool:
        reply = self.settle(reply)
        return reply.ending.is_whole and not self.no_answer(reply)

    def _wants_calls_as_text(self) -> bool:
        """An app may describe its tools in the prompt and parse the calls itself, and a reply may quote its prompt."""
        if self._case.tools or not _only_about_replies(self._rules):
            return False
        quoted = any(re.search(MARKUP, turn.user) for turn in self._case.turns)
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
