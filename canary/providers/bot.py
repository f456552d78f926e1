"""What the user's own bots have in common, whether they are a command, a URL or a function."""

import math
import re
import uuid
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

from msgspec import structs

from canary.diagnostics import InputError, UnavailableError, warning
from canary.providers.base import Attempt, Conversation, Reply
from canary.providers.crashes import crash_in
from canary.providers.ending import WHOLE, Ending
from canary.providers.gate import GatedProvider
from canary.providers.mocks import Mocks
from canary.providers.protocol import chat_call, chat_result, history_call_id, with_system_prompt
from canary.providers.replies import estimate_tokens, require_text
from canary.providers.retry import Retrier
from canary.providers.settings import Settings
from canary.providers.template import SLOT_NAME, as_text
from canary.providers.turn_steps import TurnSteps, without_turn_messages
from canary.results.common import total
from canary.support.files import decode_loosely
from canary.support.reasoning import split_reasoning
from canary.support.redaction import excerpt
from canary.support.token_usage import TokenUsage
from canary.traces.reading import read_bytes_log, read_value
from canary.traces.step import Segment, Step

TRACE_NAME = "the bot's trace"
_EMPTY_LOG = re.compile(r'\s*+(?:\[\s*\]|\{\s*"(?:messages|steps)"\s*:\s*\[\s*\]\s*\})?\s*')
_DOUBLE_BRACES = re.compile(rf"\{{\{{ *({SLOT_NAME.pattern}) *\}}\}}")

Slots = Mapping[str, Any]
"""`prompt`, `messages`, `conversation_id`, and `vars.NAME` for each of the case's variables.

There are also `system_prompt` and `mocks`, which only a function can take.
"""


@dataclass
class BotAnswer:
    text: str
    reasoning: str = ""
    ending: Ending = WHOLE
    latency_ms: float | None = None
    """Where it is less than the whole of `ask` took."""
    trace: Any = None
    """A log in any format, as bytes, text or parsed JSON. None if the bot handed back none."""
    cost_usd: Any = None
    """As the bot gave it."""
    usage: Sequence[TokenUsage] = ()
    """Of the model calls that its response tells of."""
    context: Any = None


class BotProvider(GatedProvider):
    empty_hint: str
    takes: Set[str] = frozenset()
    """The slots that reach the bot."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.retrier = Retrier(settings, self.gate)
        for option, value in settings.spec.options.items():
            if found := _DOUBLE_BRACES.search(str(value)):
                message = f"{found[0]} in `{option}` sends braces to the bot"
                self.warn(warning(message, settings.place(option), f"write {{{found[1]}}}, with single braces"))

    @property
    def runs_own_tools(self) -> bool:
        return "mocks" not in self.takes

    @abstractmethod
    async def ask(self, slots: Slots, session: dict[str, Any]) -> BotAnswer:
        """One try. `session` is the provider's own to keep things in, for one conversation."""

    def converse(self, attempt: Attempt) -> Conversation:
        hint = "pass it {messages}; for a Python function, add the parameter `messages`"
        if attempt.history and "messages" not in self.takes:
            raise UnavailableError("this case has a `history`, and the bot is sent only its prompt", hint=hint)
        if attempt.system_prompt and self.takes.isdisjoint(("messages", "system_prompt")):
            raise UnavailableError("this case has a system prompt, and the bot is sent only its prompt", hint=hint)
        return _BotConversation(self, attempt)

    def read_trace(self, trace: Any) -> list[Step]:
        if isinstance(trace, str):
            trace = trace.encode(errors="replace")
        if _is_empty(trace):
            return []
        read: Callable[..., Iterable[Segment]] = read_bytes_log if isinstance(trace, bytes) else read_value
        try:
            segments = read(trace, TRACE_NAME, warn=self.warn, whole_conversations=True)
            return [step for segment in segments for step in segment.steps]
        except InputError as error:
            problem = error.diagnostics[0]
            raise UnavailableError(f"{problem.place or TRACE_NAME}: {problem.message}", hint=problem.hint) from None


class _BotConversation:
    def __init__(self, bot: BotProvider, attempt: Attempt) -> None:
        self._bot, self._attempt = bot, attempt
        self._constants: dict[str, Any] = {f"vars.{name}": value for name, value in attempt.variables.items()}
        self._constants["conversation_id"] = str(uuid.uuid4())
        self._constants["system_prompt"] = attempt.system_prompt
        history = [
            structs.replace(step, id=history_call_id(number)) if step.tool else step
            for number, step in enumerate(attempt.history, 1)
        ]
        self._messages = [message for step in history for message in _chat_messages(step)]
        if "system_prompt" not in bot.takes:
            self._messages = with_system_prompt(self._messages, attempt.system_prompt)
        self._session: dict[str, Any] = {}
        self._turns = TurnSteps(history)
        self._turn = 0

    async def send(self, user: str) -> Reply:
        bot = self._bot
        self._messages.append({"role": "user", "content": user})
        self._turn += 1
        stops = self._turn == self._attempt.stops_in_turn
        slots = {**self._constants, "prompt": user, "messages": deepcopy(self._messages)}
        slots["mocks"] = Mocks(self._attempt.tools, stops=stops)
        answer, latency_ms = await bot.retrier.call(partial(bot.ask, slots, self._session))
        steps = None if answer.trace is None else self._turns.new(bot.read_trace(answer.trace), user)
        cost = _cost(answer, steps or [])
        bot.spend.add(cost, bot.key)
        text = _storable(answer.text)
        has_stopped = stops and any(step.tool is not None for step in steps or ())
        if answer.ending.is_whole and not (answer.reasoning or has_stopped):
            require_text(text, "the bot", bot.empty_hint)
        if (crash := crash_in(split_reasoning(text).answer)) and not any(
            crash in message["content"] for message in self._messages
        ):
            raise UnavailableError(f"the bot's reply is its own failure: {excerpt(crash, 400)}", hint="look at its log")
        bot.note_ending(answer.ending)
        self._messages.append({"role": "assistant", "content": text})
        counted: Sequence[Step | TokenUsage] = [step for step in steps or () if _has_tokens(step)] or answer.usage
        tokens_in = sum(each.input_tokens or 0 for each in counted)
        tokens_out = sum(each.output_tokens or 0 for each in counted)
        return Reply(
            text,
            latency_ms if answer.latency_ms is None else answer.latency_ms,
            cost,
            input_tokens=tokens_in or estimate_tokens(user),
            output_tokens=tokens_out or estimate_tokens(answer.reasoning + text),
            tokens_estimated=not (tokens_in and tokens_out),
            ending=structs.replace(answer.ending, detail=_storable(answer.ending.detail)),
            reasoning=_storable(answer.reasoning),
            reasoning_tokens=sum(usage.reasoning_tokens for usage in answer.usage),
            steps=None if steps is None else without_turn_messages(steps, user, text),
            context=answer.context,
        )


def _chat_messages(step: Step) -> list[dict[str, Any]]:
    return [chat_call(step), chat_result(step)] if step.tool else [{"role": step.role, "content": step.content}]


def _is_empty(trace: Any) -> bool:
    """A log that the bot did write, to say that it made no calls."""
    if isinstance(trace, bytes):
        return _EMPTY_LOG.fullmatch(decode_loosely(trace)) is not None
    return trace in ([], {"messages": []}, {"steps": []})


def _storable(text: str) -> str:
    """JSON and Python text may hold half a surrogate pair, which no report could store."""
    return text.encode(errors="replace").decode()


def _has_tokens(step: Step) -> bool:
    return bool(step.input_tokens or step.output_tokens)


def _cost(answer: BotAnswer, steps: list[Step]) -> float | None:
    if answer.cost_usd is not None:
        return _stated_cost(answer.cost_usd)
    logged = [step.cost_usd for step in steps if step.cost_usd is not None or _has_tokens(step)]
    costs = logged or [usage.stated_cost for usage in answer.usage]
    return total(costs) if costs else None


def _stated_cost(value: Any) -> float:
    try:
        cost = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        cost = math.nan
    if not (math.isfinite(cost) and cost >= 0):
        raise UnavailableError(
            f"the bot gave {excerpt(as_text(value))} as its cost", hint="hand back a number of US dollars, 0 or more"
        )
    return cost
