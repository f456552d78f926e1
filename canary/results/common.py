"""The parts that every kind of result shares."""

import math
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct, field

from canary.diagnostics import Diagnostic, Place, Severity
from canary.version import __version__

FORMAT_VERSION = 1

PASSED, FAILED, UNEVALUATED, INTERRUPTED = 0, 1, 3, 130

UNCHECKED = "violation.unchecked"
UNJUDGED = "judge.unavailable"

Status = Literal["pass", "fail", "error"]
"""How a check came out. `error` is for one that could not be evaluated."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def exact(share: float) -> Decimal:
    """The number as the user wrote it, so that 7 of 100 is neither more nor less than 0.07."""
    return Decimal(repr(share))


def total(amounts: Iterable[float | None]) -> float | None:
    """The sum, which is unknown if any part is."""
    known = []
    for amount in amounts:
        if amount is None:
            return None
        known.append(amount)
    # Rounding drops the noise of binary fractions: 0.1 and 0.2 must not exceed a limit of 0.3.
    return round(math.fsum(known), 12)


def percentile(values: Sequence[float], percent: int) -> float:
    """By nearest rank, except that the median of an even number of values is the mean of the middle two."""
    ordered = sorted(values)
    if percent == 50:
        return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2
    return ordered[math.ceil(len(ordered) * percent / 100) - 1]


class Shard(Struct, frozen=True):
    index: int
    """From 1."""
    count: int
    fingerprint: str
    """Of everything that was split, so that `merge` can tell shards of different runs apart."""


class Result(Struct, kw_only=True, tag_field="kind"):
    format_version: int = FORMAT_VERSION
    tool_version: str = __version__
    passed: bool
    exit_code: int
    started_at: str = field(default_factory=now)
    duration_ms: float = 0
    shard: Shard | None = None
    warnings: list[Diagnostic] = []
    strict: bool = False
    """Whether warnings fail it, as `--strict` asks."""


class StepView(Struct, kw_only=True):
    """A step as a report shows it."""

    step: int
    line: int | None = None
    kind: Literal["user", "assistant", "tool_call", "other"]
    tool: str | None = None
    text: str = ""
    """A message's content, a call's arguments as JSON, or the type of any other step."""
    result: str | None = None
    failed: bool = False


class Violation(Struct, kw_only=True):
    rule: str
    """The rule's name, else its policy key, else the sentence as written."""
    severity: Severity
    step: int | None
    """None where only the end of the trace shows it."""
    line: int | None
    message: str
    code: str | None = None
    values: dict[str, Any] = {}
    """With `code`, the phrase that `message` words. Older results have neither."""
    sentence: str
    reason: str | None = None
    rule_place: Place | None = None
    pointer: str | None = None
    """The step's place within a JSON document."""
    hint: str | None = None
    context: list[StepView] = []
    """The offending step with a few around it."""
    waiver: str | None = None
    """The reason of the waiver that excuses it. A waived violation fails nothing."""

    @property
    def is_unchecked(self) -> bool:
        """The step could not be checked, which fails it too."""
        return self.code in (UNCHECKED, UNJUDGED)

    @property
    def is_unjudged(self) -> bool:
        """Only because the judge gave no answer. That is an error, and says nothing of the agent."""
        return self.code == UNJUDGED
