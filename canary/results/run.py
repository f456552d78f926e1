"""The result of `run`."""

from typing import Any, Literal

from msgspec import Struct

from canary.diagnostics import Place, Severity
from canary.results.common import Result, Status, StepView, Violation

CaseStatus = Literal[Status, "skip", "xfail"]
Stop = Literal["interrupted", "budget", "time"]


class AssertionResult(Struct, kw_only=True):
    type: str
    """The type of a typed assertion, else `sentence` or `policy`."""
    passed: bool
    message: str
    code: str | None = None
    """The code of the message, or of its first finding."""
    status: Literal[Status, "undecided"]
    """`undecided`: the reply lacks what the rule reads, which fails. `error`: a judge, model or price was missing."""
    severity: Severity = "error"
    """A `warning` that does not pass is reported and fails nothing."""
    expected: str = ""
    """The assertion as a sentence, with its variables put in."""
    actual: str | None = None
    hint: str | None = None
    reason: str | None = None
    place: Place | None = None
    turn: int | None = None
    """From 1; None for an assertion on the whole case."""
    score: float | None = None
    measure: str | None = None
    """The model or measure that gave the score."""
    violations: list[Violation] = []


class ToolCall(Struct, frozen=True):
    tool: str
    args: Any = None
    failed: bool | None = None
    """None where it was stored without its outcome."""


class Sample(Struct, kw_only=True):
    """One try of a case."""

    status: Status
    error: str = ""
    """Why it could not be evaluated; empty if it could."""
    hint: str | None = None
    output: str = ""
    """The last reply."""
    reasoning: str = ""
    """What the model showed of its thinking, in every turn. No assertion reads it."""
    replies: list[str] = []
    """The reply of every turn, where there are several."""
    cost_usd: float | None = None
    """None where the price is unknown. A cached answer keeps what it cost when it was made."""
    saved_usd: float = 0
    """The part of `cost_usd` that was not spent again, because those turns were cached."""
    judge_cost_usd: float | None = 0
    judge_input_tokens: int = 0
    judge_output_tokens: int = 0
    latency_ms: float | None = None
    """None where nothing was timed, as for a cached answer."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    """None where no reply came."""
    reasoning_tokens: int = 0
    """A part of `output_tokens`."""
    tokens_estimated: bool = False
    finish_reason: str | None = None
    refused: bool = False
    """The API reported a refusal or a filter."""
    cached: bool = False
    not_compared: bool = False
    """The answer is whole, and `error` says why `check` could not compare it."""
    assertions: list[AssertionResult] = []
    conversation: list[StepView] = []
    """Empty for a single prompt with no tool calls."""
    tool_calls: list[ToolCall] | None = None
    """None where the bot hands back no trace."""


class Repeats(Struct, kw_only=True):
    passes: int
    total: int
    min_pass_rate: float
    interval: tuple[float, float]
    """The 95% Wilson interval of the pass rate."""
    flaky: bool
    samples: list[Sample]


class CaseResult(Sample, kw_only=True):
    """With repeats, the inherited fields are those of the sample that best explains the status."""

    provider: str
    case: str
    suite: str
    passed: bool
    status: CaseStatus  # type: ignore[assignment]
    position: int = 0
    """In the unsharded run, from 0."""
    prompt: str = ""
    place: Place | None = None
    row: Place | None = None
    """The dataset row that it came from."""
    tags: list[str] = []
    reason: str | None = None
    """Why it is skipped or expected to fail."""
    rerun: str | None = None
    """The command that runs it alone."""
    resumed: bool = False
    repeats: Repeats | None = None

    @property
    def key(self) -> str:
        return f"{self.provider}/{self.case}"

    @property
    def samples(self) -> list[Sample]:
        return self.repeats.samples if self.repeats else [self]


class ProviderSummary(Struct, kw_only=True):
    provider: str
    passed: int
    failed: int
    errors: int
    skipped: int
    xfailed: int
    cost_usd: float | None
    """What this run spent, without cached answers. None where any price is unknown."""
    judge_cost_usd: float | None
    judge_input_tokens: int = 0
    judge_output_tokens: int = 0
    median_latency_ms: float | None
    p95_latency_ms: float | None
    cache_hits: int = 0


class GateResult(Struct, kw_only=True):
    """One sentence of a suite's gate, for one provider."""

    sentence: str
    suite: str
    provider: str
    first: int
    last: int
    """The positions of that suite's cases, since two suites may have one name."""
    figure: Literal["pass rate", "latency", "cost"]
    limit: float
    """A share, milliseconds or dollars."""
    inclusive: bool = True
    percentile: int | None = None
    tag: str | None = None
    severity: Severity = "error"
    place: Place | None = None
    status: Literal[Status, "skip"] = "error"
    """`error`: what is unknown could tip it either way. `skip`: none of its cases ran."""
    value: float | None = None
    counted: int = 0
    """Cases for a pass rate, else answers."""
    unknown: int = 0


class Side(Struct, kw_only=True):
    """One run's figures, on the cases that both runs have."""

    provider: str
    pass_rate: float | None
    cost_usd: float | None
    """Of one try of each case."""
    median_latency_ms: float | None
    p95_latency_ms: float | None


class Flip(Struct):
    suite: str
    case: str
    base_passes: int
    base_total: int
    new_passes: int
    new_total: int

    @property
    def change(self) -> float:
        return self.new_passes / max(self.new_total, 1) - self.base_passes / max(self.base_total, 1)


class Comparison(Struct, kw_only=True):
    against: str
    """The file or the branch of the base."""
    verdict: Literal["better", "worse", "no difference shown"] = "no difference shown"
    base: Side
    new: Side
    cases: int
    """Those with a verdict in both runs."""
    left_out: int = 0
    difference: float = 0
    """In pass rate, from -1 to 1."""
    interval: tuple[float, float] = (-1, 1)
    confidence: float
    p_value: float = 1
    could_show_worse: bool = False
    flips: list[Flip] = []
    """From the worst to the best."""


class RunResult(Result, kw_only=True, tag="run"):
    suite: str
    """The suite's name; the names of several are joined by commas."""
    ok: int
    failed: int
    """Cases that failed or could not be evaluated."""
    providers: list[ProviderSummary] = []
    total_cost_usd: float | None = None
    """Of every provider and the judge. None where any part is unknown."""
    stopped: Stop | None = None
    """Why the run was cut short. Cases that it never finished have the status `error`."""
    selected: bool = False
    """Some cases were left out by `-k`, `--tag` or `--last-failed`."""
    gates: list[GateResult] = []
    comparisons: list[Comparison] = []
    results: list[CaseResult]
