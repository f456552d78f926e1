"""Reading what 0.4 stored as the results of today."""

from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from canary.results.check import CheckResult, Drift
from canary.results.common import Violation
from canary.results.run import AssertionResult, CaseResult, RunResult
from canary.results.stored import AnyResult, decode_json
from canary.results.trace import TraceReport, TraceResult


class _Assertion(Struct):
    type: str
    passed: bool
    message: str = ""


class _Case(Struct):
    provider: str
    case: str
    passed: bool
    error: str | None = None
    output: str | None = None
    cost_usd: float | None = None
    latency_ms: float | None = None
    assertions: list[_Assertion] = []


class _Violation(Struct):
    rule: str
    message: str


class _Payload(Struct):
    results: list[_Case] = []
    drifts: list[Drift] = []
    violations: list[_Violation] = []
    steps: int = 0


def stored_result(payload: bytes, *, kind: str, name: str, passed: bool, created_at: str, baseline: str) -> AnyResult:
    """What 0.4 stored comes back in today's form too, and what cannot be read as a result with nothing in it."""
    known: dict[str, Any] = {
        "kind": kind,
        "name": name,
        "passed": passed,
        "created_at": created_at,
        "baseline": baseline,
    }
    with suppress(ValueError):
        fields = decode_json(payload)
        if isinstance(fields, dict) and "format_version" in fields:
            result: AnyResult = msgspec.convert(fields, AnyResult)
            return result
        return _old_result(fields, **known)
    return _old_result({}, **known)


def _old_result(payload: Any, *, kind: str, name: str, passed: bool, created_at: str, baseline: str) -> AnyResult:
    """Raises ValueError if 0.4 cannot have written `payload`."""
    old = msgspec.convert(payload, _Payload)
    shared: dict[str, Any] = {
        "passed": passed,
        "exit_code": int(not passed),
        "started_at": created_at,
        "tool_version": "0.4",
    }
    if kind == "trace":
        violations = [
            Violation(rule=each.rule, severity="error", step=None, line=None, message=each.message, sentence=each.rule)
            for each in old.violations
        ]
        trace = TraceResult(source=name, id="1", steps=old.steps, passed=passed, violations=violations)
        return TraceReport(policy=name, traces=[trace], **shared)
    results = [_case(case, name, position) for position, case in enumerate(old.results)]
    ok = sum(case.passed for case in results)
    run = RunResult(suite=name, ok=ok, failed=len(results) - ok, results=results, **shared)
    if kind == "run":
        return run
    return CheckResult(suite=name, engine="0.4", baseline=baseline, compared=0, drifts=old.drifts, run=run, **shared)


def _case(old: _Case, suite: str, position: int) -> CaseResult:
    return CaseResult(
        provider=old.provider,
        case=old.case,
        suite=suite,
        position=position,
        passed=old.passed,
        status="error" if old.error else "pass" if old.passed else "fail",
        error=old.error or "",
        output=old.output or "",
        cost_usd=old.cost_usd,
        latency_ms=old.latency_ms,
        # 0.4 counted no tokens, and a case without a count is taken to have had no answer.
        output_tokens=None if old.error else 0,
        assertions=[
            AssertionResult(
                type=each.type, passed=each.passed, message=each.message, status="pass" if each.passed else "fail"
            )
            for each in old.assertions
        ],
    )
