"""What the logs that a draft is tried on say about the draft itself, as `validate --logs` does."""

from collections.abc import Iterable
from typing import NamedTuple

from canary.authoring.sample_checks import check_against_logs
from canary.authoring.sample_logs import MAX_STEPS, SampleLogs
from canary.diagnostics import Diagnostic
from canary.documents.policy import Policy
from canary.results.trace import TraceReport
from canary.traces.step import Step


class Advice(NamedTuple):
    warnings: list[Diagnostic]
    notes: list[Diagnostic]


def advice_on(
    policy: Policy, report: TraceReport, traces: Iterable[list[Step]], blind: frozenset[int] = frozenset()
) -> Advice:
    """Nothing is said of the lines in `blind`: what their rules look for may be behind a mask or a cut."""

    def is_news(found: Diagnostic) -> bool:
        # The policy's own warnings stand under the editor.
        return found not in policy.warnings and not (found.place and found.place.line in blind)

    tried = check_against_logs(policy, _sample(traces))
    with_hints = {(each.message, each.place): each for each in tried}
    return Advice(
        [with_hints.get((each.message, each.place), each) for each in report.warnings if is_news(each)],
        [each for each in tried if each.severity == "note" and is_news(each)],
    )


def _sample(traces: Iterable[list[Step]]) -> SampleLogs:
    taken, steps = [], 0
    for trace in traces:
        taken.append(trace)
        if (steps := steps + len(trace)) > MAX_STEPS:
            break
    sample = SampleLogs(taken)
    sample.is_cut = steps > MAX_STEPS
    return sample
