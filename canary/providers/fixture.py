"""Answers from a script in the suite, tool calls included."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from canary.diagnostics import UnavailableError
from canary.documents.suite import MockTool
from canary.providers.base import Attempt, Conversation, Reply
from canary.providers.ending import WHOLE, ending_for
from canary.providers.gate import GatedProvider, milliseconds_since
from canary.providers.mocks import answer_call, call_step
from canary.providers.replies import estimate_tokens, require_text
from canary.providers.settings import Settings
from canary.support.patterns import PatternTimeoutError, compile_pattern
from canary.support.redaction import excerpt
from canary.traces.step import Step


class FixtureProvider(GatedProvider):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        place = settings.place("responses")
        self._responses = [
            (compile_pattern(response.get("match", ""), ignore_case=True, place=place), response)
            for response in settings.value("responses", [])
        ]
        self._default = settings.text("default")
        self.scripts_calls = any("tool_calls" in response for _, response in self._responses)

    def converse(self, attempt: Attempt) -> Conversation:
        return _ScriptedConversation(self, attempt.tools)

    def response_to(self, user: str) -> Mapping[str, Any]:
        try:
            found = next((response for pattern, response in self._responses if pattern.search(user)), None)
        except PatternTimeoutError as error:
            raise UnavailableError(str(error)) from None
        if found is None and self._default is None:
            raise UnavailableError(
                f"no response of the fixture matches {excerpt(user)!r}",
                hint="add a response whose `match` is found in the prompt, or a `default`",
            )
        return {"text": self._default} if found is None else found


@dataclass
class _ScriptedConversation:
    fixture: FixtureProvider
    tools: Sequence[MockTool]

    async def send(self, user: str) -> Reply:
        async with self.fixture.gate:
            start = time.perf_counter()
            response = self.fixture.response_to(user)
        text = response.get("text", "")
        ending = ending_for(response["finish_reason"]) if "finish_reason" in response else WHOLE
        if ending.is_whole:
            require_text(text, "the fixture", "give the response a `text`")
        steps = [self._step(call) for call in response.get("tool_calls", ())]
        # A fixture that knows nothing of tools says nothing about them: `never call x` must not pass on it.
        visible = self.fixture.scripts_calls or self.tools
        tokens = estimate_tokens(user), estimate_tokens(text)
        shown = steps if visible else None
        reply = Reply(text, milliseconds_since(start), 0.0, *tokens, tokens_estimated=True, ending=ending, steps=shown)
        return replace(reply, context=response.get("context"))

    def _step(self, call: Mapping[str, Any]) -> Step:
        name, args = call["tool"], call.get("args", {})
        if "result" in call or "error" in call or all(tool.name != name for tool in self.tools):
            return call_step(name, args, call.get("result"), call.get("error"))
        return answer_call(self.tools, name, args)
