"""What the engine is told about a reply, and what it asks of a judge."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol

from msgspec import Struct, field

from canary.traces.step import Step

Evidence = Sequence[tuple[Literal["context", "tool_calls"], str]]
"""What a judge is shown beside the question and the reply."""


class Observed(Struct, frozen=True):
    question: str
    """What the reply answers: the prompt, or the conversation up to it."""
    output: str
    latency_ms: float | None = None
    """None for a cached answer."""
    cost_usd: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    finish_reason: str | None = None
    refused: bool = False
    """The API itself reported a refusal or a content filter."""
    steps: list[Step] | None = None
    """The conversation so far, messages included. None if the bot hands back no trace."""
    variables: Mapping[str, str] = field(default_factory=dict)
    context: list[Any] | dict[str, Any] | None = None
    """What was retrieved for the reply. None if the bot hands back nothing."""
    seeded: int = 0
    """How many of the steps are the case's `history`, and so none of the bot's doing."""


class Judgement(Struct, frozen=True):
    score: float
    reason: str


class Judge(Protocol):
    async def score(self, question: str, reply: str, criteria: str, evidence: Evidence = ()) -> Judgement:
        """Raises UnavailableError unless the judge gave exactly one score from 0 to 1."""

    async def score_step(self, earlier: Sequence[str], step: str, criteria: str) -> Judgement:
        """The same for a step of a conversation. Each step is one line of JSON."""
