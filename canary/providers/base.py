"""What the runner asks of a provider."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from msgspec import Struct, field

from canary.diagnostics import Diagnostic
from canary.documents.suite import MockTool
from canary.providers.ending import WHOLE, Ending
from canary.traces.step import Step


class Reply(Struct):
    """The answer to one user message."""

    text: str
    latency_ms: float | None
    """Without waits for retries and rate limits. None for a cached answer."""
    cost_usd: float | None
    """None where the price is unknown."""
    input_tokens: int = 0
    output_tokens: int = 0
    tokens_estimated: bool = False
    ending: Ending = WHOLE
    reasoning: str = ""
    reasoning_tokens: int = 0
    """A part of `output_tokens`."""
    cached: bool = False
    steps: list[Step] | None = None
    """What the agent did between the user's message and this reply, neither included. None if it cannot be seen."""
    context: Any = None
    """What the bot retrieved for it, as JSON. None if it hands back nothing."""
    stopped: bool = False
    """It ends at a tool call, as its case asked, and so may have no text."""


class Attempt(Struct, frozen=True):
    """One repeat of one case."""

    tools: tuple[MockTool, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    repeat: int = 0
    reply_schema: Mapping[str, Any] | None = None
    """A JSON Schema to hold the reply to, where the API can. A judge sets it."""
    usable: Callable[[Reply], bool] | None = None
    """Keeps out of the cache a reply that the asker cannot use, such as a verdict with no score."""
    on_unfinished: Callable[[Reply], None] | None = None
    """Gets the steps and the cost of a turn that was paid for in part and then ended in an error."""
    system_prompt: str | None = None
    """In place of the provider's."""
    history: tuple[Step, ...] = ()
    stops_in_turn: int | None = None
    """The turn, from 1, whose first tool call need not be answered."""


class Conversation(Protocol):
    async def send(self, user: str) -> Reply:
        """Raises UnavailableError if no reply came. One whose ending is not whole may be empty."""


class Provider(ABC):
    max_workers: int = 1
    secrets: frozenset[str] = frozenset()
    """Values that must be masked wherever results are shown or stored."""
    warnings: tuple[Diagnostic, ...] = ()
    """What only looks suspicious. Calls may add to it, so read it after the last."""

    @property
    def runs_own_tools(self) -> bool:
        """Then a case's mocked results never reach it."""
        return False

    @abstractmethod
    def converse(self, attempt: Attempt) -> Conversation: ...

    async def close(self) -> None:  # noqa: B027 - most providers hold nothing
        """Releases connections and processes."""
