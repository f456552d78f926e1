"""One answer of a model API, in terms that every API shares."""

from typing import Any

import msgspec
from msgspec import Struct

from canary.providers.ending import Ending
from canary.support.token_usage import TokenUsage

Message = dict[str, Any]


class Call(Struct):
    id: str
    tool: str
    args: Any
    """Text where it was not valid JSON."""


class Completion(Struct):
    text: str
    ending: Ending
    reasoning: str = ""
    calls: list[Call] = []
    messages: list[Message] = []
    """What stands for this answer in the next request."""
    usage: TokenUsage = TokenUsage()
    estimated: bool = False
    model: str | None = None
    cost_usd: float | None = None

    @property
    def wants_tools(self) -> bool:
        """Many servers end a call with an ordinary stop."""
        return bool(self.calls) and (self.ending.is_whole or self.ending.kind == "wants tools")


def read_arguments(written: Any) -> Any:
    try:
        return msgspec.json.decode(written) if written and isinstance(written, str) else written or {}
    except msgspec.DecodeError:
        return written
