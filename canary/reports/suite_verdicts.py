"""The wording of what is decided about a suite as a whole: its gate, a comparison, and the test of its drift."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from canary.diagnostics import Place, counted
from canary.reports.figures import duration, money, percent
from canary.reports.items import NEEDS_EXPLAINING, ItemStatus
from canary.reports.text import one_line
from canary.results.check import CheckResult, Variation
from canary.results.gates import allows_failure
from canary.results.run import Comparison, Flip, GateResult, RunResult
from canary.results.stored import AnyResult

MAX_CASES_NAMED = 15
_GATE_STATUS = {"pass": "met", "fail": "not met", "error": "not evaluated", "skip": "not applied"}
_WHY_UNKNOWN = {
    "pass rate": "could not be evaluated",
    "latency": "had no timing; a cached answer has none",
    "cost": "had no known cost; set `price` in the provider's options, or have the bot report its cost",
}


class SuiteVerdict(Struct, kw_only=True):
    title: str
    """Stays the same from run to run, as the name of a JUnit test must."""
    status: ItemStatus
    message: str
    details: list[tuple[str, str]] = []
    """Pairs of a label and a text."""
    place: Place | None = None

    @property
    def text(self) -> str:
        return "\n".join([self.message, *(f"  {label}: {text}" for label, text in self.details)])


def suite_verdicts(result: AnyResult) -> list[SuiteVerdict]:
    run = result.run if isinstance(result, CheckResult) else result
    if not isinstance(run, RunResult):
        return []
    verdicts = [*_gates(run), *(_comparison(each, run) for each in run.comparisons)]
    if isinstance(result, CheckResult) and result.variation:
        verdicts += _drift(result, result.variation)
    # Failures first, so that they survive when a report is cut to size.
    return sorted(verdicts, key=lambda verdict: verdict.status not in NEEDS_EXPLAINING)


def _named(names: Sequence[str]) -> str:
    more = len(names) - MAX_CASES_NAMED
    return ", ".join(one_line(name, 120) for name in names[:MAX_CASES_NAMED]) + f" and {more:,} more" * (more > 0)


# --- the gate


def _gates(run: RunResult) -> Iterator[SuiteVerdict]:
    several = len({(gate.suite, gate.provider) for gate in run.gates}) > 1
    several_suites = len({gate.suite for gate in run.gates}) > 1
    for gate in run.gates:
        whose = one_line(f" for {f'{gate.suite}: ' * several_suites}{gate.provider}") * several
        sentence = one_line(gate.sentence, 400)
        details = [] if gate.status == "pass" else list(_gate_details(gate, run))
        yield SuiteVerdict(
            title=f"gate{whose}: {sentence}",
            status="warn" if gate.severity == "warning" and gate.status in ("fail", "error") else gate.status,
            message=f"Gate {_GATE_STATUS[gate.status]}{whose}: {sentence}; {gate_actual(gate)}.",
            details=details,
            place=gate.place,
        )
    if run.gates and not run.comparisons:
        outside = [case.key for case in run.results if case.status == "fail" and not allows_failure(run.gates, case)]
        if outside:
            yield SuiteVerdict(
                title="cases outside the gate",
                status="fail",
                message=f"No pass rate in the gate counts {counted(len(outside), 'failed case')}, so the run fails.",
                details=[("cases", _named(outside)), ("hint", "to allow some, add: pass rate is at least 85%")],
            )


def gate_actual(gate: GateResult) -> str:
    if gate.status == "skip":
        return "none of its cases ran"
    if gate.value is None:
        return "it is unknown"
    if gate.figure == "pass rate":
        # Add digits if rounding would make the rate look equal to the limit that it missed.
        rate = percent(gate.value)
        rate = f"{gate.value:.3%}" if rate == percent(gate.limit) and gate.value != gate.limit else rate
        return f"it is {rate} ({round(gate.value * gate.counted):,} of {counted(gate.counted, 'case')})"
    if gate.figure == "cost":
        return f"it is {'at least ' * bool(gate.unknown)}{money(gate.value)}"
    return f"it is {gate.value:,.0f} ms ({counted(gate.counted - gate.unknown, 'answer')})"


def _gate_details(gate: GateResult, run: RunResult) -> Iterator[tuple[str, str]]:
    if gate.unknown:
        noun = "case" if gate.figure == "pass rate" else "answer"
        yield "unknown", f"{counted(gate.unknown, noun)} {_WHY_UNKNOWN[gate.figure]}"
    if run.shard:
        yield "hint", "this is one shard's figure; `llm-canary merge` judges the gate on all of them"
    elif gate.status == "fail":
        slowest = {"pass rate": "mend the failed cases", "latency": "-v shows each case's latency"}
        yield "hint", f"{slowest.get(gate.figure, '-v shows what each case cost')}, or change the limit"


# --- a comparison


def _comparison(comparison: Comparison, run: RunResult) -> SuiteVerdict:
    base, new = comparison.base, comparison.new
    title = one_line(f"{new.provider} against {comparison.against}", 400)
    if base.provider != new.provider:
        title = one_line(f"{new.provider} against {base.provider} in {comparison.against}", 400)
    if base.pass_rate is None or new.pass_rate is None:
        return SuiteVerdict(title=title, status="error", message=f"{title}: no case has a verdict in both runs.")
    low, high = map(_points, comparison.interval)
    by_suite = len({case.suite for case in run.results}) > 1
    details = [
        ("pass rate", f"{percent(base.pass_rate)} before, {percent(new.pass_rate)} now"),
        (
            "difference",
            f"{_points(comparison.difference)} points on {counted(comparison.cases, 'case')} "
            f"({percent(comparison.confidence)} interval {low} to {high}, {_p_value(comparison.p_value)})",
        ),
        ("fell", _named([_flip(flip, by_suite) for flip in comparison.flips if flip.change < 0])),
        ("rose", _named([_flip(flip, by_suite) for flip in reversed(comparison.flips) if flip.change > 0])),
        ("cost", f"{money(base.cost_usd)} before, {money(new.cost_usd)} now, for one try of each case"),
        ("median latency", f"{duration(base.median_latency_ms)} before, {duration(new.median_latency_ms)} now"),
        ("p95 latency", f"{duration(base.p95_latency_ms)} before, {duration(new.p95_latency_ms)} now"),
    ]
    if comparison.left_out:
        why = "in one run only, skipped, expected to fail or not evaluated"
        details.append(("left out", f"{counted(comparison.left_out, 'case')}: {why}"))
    return SuiteVerdict(
        title=title,
        status="fail" if comparison.verdict == "worse" else "pass",
        message=f"{title}: {comparison.verdict}.",
        details=[(label, text) for label, text in details if text],
    )


def _points(change: float) -> str:
    return f"{round(change * 100, 1) + 0:+g}" if change else "0"


def _p_value(chance: float) -> str:
    return "p < 0.001" if chance < 0.001 else f"p = {chance:.2g}"


def _flip(flip: Flip, by_suite: bool) -> str:
    name = f"{flip.suite}: " * by_suite + flip.case
    if flip.base_total == flip.new_total == 1:
        return name
    return f"{name} ({flip.base_passes}/{flip.base_total} to {flip.new_passes}/{flip.new_total})"


# --- drift where the recorded answers vary


def _drift(result: CheckResult, variation: Variation) -> Iterator[SuiteVerdict]:
    if confirmed := list(dict.fromkeys(drift.key for drift in result.drifts if drift.asked)):
        yield SuiteVerdict(
            title="drift in single cases",
            status="fail",
            message=(
                f"{counted(len(confirmed), 'case')} failed alone: the new answer conflicts with what the recorded "
                "samples agree on, and did so again when asked again."
            ),
            details=[("cases", _named(confirmed))],
        )
    details = [("weighed most", _named([case.key for case in variation.heaviest]))] if variation.heaviest else []
    if variation.unconfirmed:
        details.append(("did not repeat", _named(variation.unconfirmed)))
    if variation.further_answers:
        cost = f", for {money(variation.further_cost_usd)}" if variation.further_cost_usd else ""
        details.append(("asked again", counted(variation.further_answers, "time") + cost))
    if not variation.cases:
        if variation.unconfirmed:
            message = "Some answers differed from the recorded ones only until they were asked again."
            yield SuiteVerdict(title="drift of the whole suite", status="pass", message=message, details=details)
        return
    scope = f"the {counted(len(variation.cases), 'case')} whose recorded answers vary"
    odds = "under 0.1%" if variation.p_value < 0.001 else percent(round(variation.p_value, 3))
    chance = f"chance alone gives this {odds} of the time, and the limit is {percent(variation.limit)}"
    status: ItemStatus = "pass"
    if variation.verdict == "drifted":
        status, message = "fail", f"The suite as a whole drifted: in {scope}, the new answers stand out; {chance}."
        details.append(("hint", "read those cases; if the change is intended, record again"))
        details += [("accept", one_line(variation.accept, 1000))] if variation.accept else []
    elif variation.verdict == "too few":
        status, message = "skip", f"Too few cases or samples to tell drift from variation in {scope}."
        enough = "; 3 cases of 5 samples are enough at the default rate"
        details.append(("hint", f"only a conflict can fail them; add cases, or record with --repeat auto{enough}"))
    else:
        message = f"The suite as a whole did not drift: in {scope}, the new answers differ as the recorded ones do."
    yield SuiteVerdict(title="drift of the whole suite", status=status, message=message, details=details)
