"""What the user's own bots have in common, whether they are a command, a URL or a function."""

import math
import re
import uuid
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from canary.diagnostics import InputError, UnavailableError, warning
from canary.providers.base import Attempt, Conversation, Reply
from canary.providers.gate import GatedProvider
from canary.providers.replies import estimate_tokens, require_text
from canary.providers.settings import Settings
from canary.providers.template import SLOT_NAME, as_text
from canary.providers.turn_steps import TurnSteps, without_turn_messages
from canary.support.files import sniff_encoding
from canary.support.redaction import excerpt
from canary.traces.reading import read_bytes_log, read_value
from canary.traces.step import Segment, Step

TRACE_NAME = "the bot's trace"
_EMPTY_LOG = re.compile(r'\s*+(?:\[\s*\]|\{\s*"(?:messages|steps)"\s*:\s*\[\s*\]\s*\})?\s*')
_DOUBLE_BRACES = re.compile(rf"\{{\{{ *({SLOT_NAME.pattern}) *\}}\}}")

Slots = Mapping[str, Any]
"""`prompt`, `messages`, `conversation_id`, and `vars.NAME` for each of the case's variables."""


@dataclass
class BotAnswer:
    text: str
    latency_ms: float
    trace: Any = None
    """A log in any format, as bytes, text or parsed JSON. None if the bot handed back none."""
    cost_usd: Any = None
    """As the bot gave it."""


class BotProvider(GatedProvider):
    empty_hint: str

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        for option, value in settings.spec.options.items():
            if found := _DOUBLE_BRACES.search(str(value)):
                message = f"{found[0]} in `{option}` sends braces to the bot"
                self.warn(warning(message, settings.place(option), f"write {{{found[1]}}}, with single braces"))

    @abstractmethod
    async def ask(self, slots: Slots, session: dict[str, Any]) -> BotAnswer:
        """`session` is the provider's own to keep things in, for one conversation."""

    def converse(self, attempt: Attempt) -> Conversation:
        return _BotConversation(self, attempt)

    def read_trace(self, trace: Any) -> list[Step]:
        if isinstance(trace, str):
            trace = trace.encode(errors="replace")
        if _is_empty(trace):
            return []
        read: Callable[..., Iterable[Segment]] = read_bytes_log if isinstance(trace, bytes) else read_value
        try:
            return [step for segment in read(trace, TRACE_NAME, warn=self.warn) for step in segment.steps]
        except InputError as error:
            problem = error.diagnostics[0]
            raise UnavailableError(f"{problem.place or TRACE_NAME}: {problem.message}", hint=problem.hint) from None


class _BotConversation:
    def __init__(self, bot: BotProvider, attempt: Attempt) -> None:
        self._bot = bot
        self._constants = {f"vars.{name}": value for name, value in attempt.variables.items()}
        self._constants["conversation_id"] = str(uuid.uuid4())
        self._messages: list[dict[str, str]] = []
        self._session: dict[str, Any] = {}
        self._turns = TurnSteps()

    async def send(self, user: str) -> Reply:
        bot = self._bot
        self._messages.append({"role": "user", "content": user})
        slots = {**self._constants, "prompt": user, "messages": [dict(message) for message in self._messages]}
        answer = await bot.ask(slots, self._session)
        steps = None if answer.trace is None else self._turns.new(bot.read_trace(answer.trace), user)
        cost = _logged_cost(steps or []) if answer.cost_usd is None else _stated_cost(answer.cost_usd)
        bot.spend.add(cost, bot.key)
        # JSON and Python text may hold half a surrogate pair, which no report could store.
        text = require_text(answer.text.encode(errors="replace").decode(), "the bot", bot.empty_hint)
        self._messages.append({"role": "assistant", "content": text})
        tokens_in = sum(step.input_tokens or 0 for step in steps or ())
        tokens_out = sum(step.output_tokens or 0 for step in steps or ())
        return Reply(
            text,
            answer.latency_ms,
            cost,
            input_tokens=tokens_in or estimate_tokens(user),
            output_tokens=tokens_out or estimate_tokens(text),
            tokens_estimated=not (tokens_in and tokens_out),
            steps=None if steps is None else without_turn_messages(steps, user, text),
        )


def _is_empty(trace: Any) -> bool:
    """A log that the bot did write, to say that it made no calls."""
    if isinstance(trace, bytes):
        return _EMPTY_LOG.fullmatch(trace.decode(sniff_encoding(trace), "replace")) is not None
    return trace in ([], {"messages": []}, {"steps": []})


def _logged_cost(steps: list[Step]) -> float | None:
    costs = [step.cost_usd for step in steps if step.cost_usd is not None]
    unpriced = any(step.cost_usd is None and (step.input_tokens or step.output_tokens) for step in steps)
    return sum(costs) if costs and not unpriced else None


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
