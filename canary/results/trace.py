"""The result of `trace`."""

from collections.abc import Sequence

from msgspec import Struct

from canary.diagnostics import Place, Severity
from canary.results.common import FAILED, PASSED, UNEVALUATED, Result, StepView, Violation, exact


class TraceResult(Struct, kw_only=True):
    source: str
    id: str
    steps: int
    passed: bool
    violations: list[Violation] = []
    omitted: int = 0
    """Violations that were counted and not listed. Each rule's earliest is always listed."""
    timeline: list[StepView] = []
    """Its first steps, kept only for reports that draw them."""
    position: int = 0
    """Of its file in the unsharded run, from 0."""

    @property
    def is_unjudged(self) -> bool:
        """It has not passed, but only because the judge gave no answer."""
        failing = (found for found in self.violations if found.severity == "error" and not found.waiver)
        return not self.passed and {found.is_unjudged for found in failing} == {True}


class RuleSummary(Struct, kw_only=True):
    rule: str
    sentence: str
    severity: Severity
    place: Place | None = None
    exercised: int = 0
    """Traces with a step that the rule had to judge."""
    broken: int = 0
    """Traces that broke it, waived or not."""
    unchecked: int = 0
    """Those of them in which no step is known to break it, but some could not be checked."""


RULE_COUNTS = ("exercised", "broken", "unchecked")


class JudgeUsage(Struct, kw_only=True):
    name: str
    answers: int
    cached: int
    """How many of the answers came from the cache. Cost and tokens leave them out."""
    cost_usd: float | None
    input_tokens: int
    output_tokens: int


class TraceReport(Result, kw_only=True, tag="trace"):
    policy: str
    rules: list[RuleSummary] = []
    max_violation_rate: float | None = None
    """The share of traces that may fail before the report does."""
    judge: JudgeUsage | None = None
    traces: list[TraceResult]


def trace_exit_code(traces: Sequence[TraceResult], max_violation_rate: float | None) -> int:
    """A share of traces may fail, or none if there is no rate. No rate excuses a trace that was not judged."""
    unjudged = sum(trace.is_unjudged for trace in traces)
    if sum(not trace.passed for trace in traces) - unjudged > exact(max_violation_rate or 0) * len(traces):
        return FAILED
    return UNEVALUATED if unjudged else PASSED
