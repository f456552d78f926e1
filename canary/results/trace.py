"""The result of `trace`."""

from collections.abc import Sequence

from msgspec import Struct

from canary.diagnostics import Place, Severity
from canary.results.common import Result, StepView, Violation, exact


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


class TraceReport(Result, kw_only=True, tag="trace"):
    policy: str
    rules: list[RuleSummary] = []
    max_violation_rate: float | None = None
    """The share of traces that may fail before the report does."""
    traces: list[TraceResult]


def trace_verdict(traces: Sequence[TraceResult], max_violation_rate: float | None) -> bool:
    """Whether no more than the allowed share of traces failed. With no rate, none may."""
    failed = sum(not trace.passed for trace in traces)
    return failed <= exact(max_violation_rate or 0) * len(traces)
