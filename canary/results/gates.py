"""Holding a run to its gate. It needs the cases alone, so that merged shards are judged again."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import replace

from canary.results.common import exact, percentile, total
from canary.results.run import CaseResult, GateResult


def is_about(gate: GateResult, case: CaseResult) -> bool:
    if (gate.suite, gate.provider) != (case.suite, case.provider) or not gate.first <= case.position <= gate.last:
        return False
    return gate.tag is None or _folded(gate.tag) in map(_folded, case.tags)


def _folded(tag: str) -> str:
    return unicodedata.normalize("NFKC", tag).casefold()


def allows_failure(gates: Sequence[GateResult], case: CaseResult) -> bool:
    """A case that no pass rate counts fails the run, as it does without a gate."""
    return any(gate.figure == "pass rate" and gate.severity == "error" and is_about(gate, case) for gate in gates)


def judge_gate(gate: GateResult, cases: Sequence[CaseResult]) -> GateResult:
    """What is unknown is taken at its best and at its worst. If that makes a difference, the status is `error`."""
    left_out = ("skip", "xfail") if gate.figure == "pass rate" else ("skip",)
    counted = [case for case in cases if case.status not in left_out and is_about(gate, case)]
    if not counted:
        return replace(gate, status="skip", value=None, counted=0, unknown=0)
    if gate.figure == "pass rate":
        statuses = Counter(case.status for case in counted)
        size, unknown = len(counted), statuses["error"]
        worst, best = Fraction(statuses["pass"], size), Fraction(statuses["pass"] + unknown, size)
        limit = Fraction(exact(gate.limit))
        holds = [rate > limit or (gate.inclusive and rate == limit) for rate in (worst, best)]
        value: float | None = float(worst)
    else:
        samples = [sample for case in counted for sample in case.samples]
        if gate.figure == "cost":
            amounts = [amount for sample in samples for amount in (sample.cost_usd, sample.judge_cost_usd)]
            unknown = sum(None in (sample.cost_usd, sample.judge_cost_usd) for sample in samples)
        else:
            amounts = [sample.latency_ms for sample in samples]
            unknown = amounts.count(None)
        size = len(samples)
        figures = (_figure(gate, [guess if each is None else each for each in amounts]) for guess in (math.inf, 0))
        holds = [figure < gate.limit or (gate.inclusive and figure == gate.limit) for figure in figures]
        known = [amount for amount in amounts if amount is not None]
        value = _figure(gate, known) if known else None
    return replace(
        gate, status="pass" if holds[0] else "error" if holds[1] else "fail", value=value, counted=size, unknown=unknown
    )


def _figure(gate: GateResult, amounts: Sequence[float]) -> float:
    return percentile(amounts, gate.percentile) if gate.percentile else total(amounts) or 0
