"""Trying a policy on stored traces. This runs in a worker process."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from msgspec import Struct, structs

from canary.auditing.report import build_report
from canary.auditing.tally import Auditor, open_judge
from canary.auditing.whole_steps import unpacked
from canary.diagnostics import InputError
from canary.documents.policy import Policy
from canary.documents.policy_loader import parse_policy
from canary.language import ir
from canary.results.common import Violation
from canary.results.trace import RuleSummary, TraceReport, TraceResult
from canary.server.hidden import Gap, Sight
from canary.server.policy_text import file_name
from canary.server.store.traces import StoredTrace
from canary.support.access import Access
from canary.traces.step import Segment


class Audited(NamedTuple):
    stored: StoredTrace
    result: TraceResult
    """From its own run."""
    steps: bytes


class AuditedRun(Struct, frozen=True):
    policy: str
    is_rebuilt: bool
    """The policy was not uploaded, so this is only the sentences in the result, without any definitions."""
    rules: list[RuleSummary]
    traces: list[Audited]


class Retried(NamedTuple):
    stored: StoredTrace
    result: TraceResult
    undecided: list[tuple[ir.Rule, Gap]]

    @property
    def verdict(self) -> Literal["fail", "undecided", "pass"]:
        if not self.result.passed:
            return "undecided" if self.result.is_unjudged else "fail"
        return "undecided" if any(rule.severity == "error" for rule, _ in self.undecided) else "pass"


class Outcome(NamedTuple):
    report: TraceReport
    traces: list[Retried]
    undecided: Counter[int]
    """Traces by the number of the rule."""
    blind: frozenset[int]
    """The lines of the rules that could not see all of some trace."""


def try_policy(policy: Policy, runs: Sequence[AuditedRun], access: Access, most_questions: int) -> Outcome:
    trial = _Trial(policy, access, most_questions)
    tried = [(each.stored, trial.check(each, run)) for run in runs for each in run.traces]
    report, rules = build_report(trial.auditor.tally, policy), policy.ruleset.rules
    traces = [
        Retried(stored, result, [(rules[number], gap) for number, gap in gaps.items()])
        for (stored, gaps), result in zip(tried, report.traces, strict=True)
    ]
    blind = frozenset(place.line for number in trial.with_gaps if (place := rules[number].place))
    return Outcome(report, traces, Counter(number for _, gaps in tried for number in gaps), blind)


class _Trial:
    def __init__(self, policy: Policy, access: Access, most_questions: int) -> None:
        self.auditor = Auditor(policy, open_judge(policy, most_questions=most_questions) if policy.judge else None)
        self._ruleset, self._access = policy.ruleset, access
        self._sights = [Sight(rule, policy.ruleset.failures) for rule in policy.ruleset.rules]
        self.with_gaps: set[int] = set()
        self._unchanged: dict[str, dict[int, int]] = {}

    def check(self, audited: Audited, run: AuditedRun) -> dict[int, Gap]:
        """Adds the trace to the tally. Gives the rules that have no verdict on it, by their number."""
        stored, kept, tally = audited.stored, unpacked(audited.steps), self.auditor.tally
        gaps = [sight.gap(kept, stored.step_count) for sight in self._sights]
        self.with_gaps.update(number for number, gap in enumerate(gaps) if gap)
        self.auditor.check([Segment(stored.trace_id, kept.steps)], stored.source)
        result, unchanged = tally.traces[-1], self._unchanged_rules(run)
        violations, undecided = [], {}
        for number, (rule, sight, gap) in enumerate(zip(self._ruleset.rules, self._sights, gaps, strict=True)):
            found = kept_found = _violations_of(result, rule.label, rule.text)
            own = run.rules[unchanged[number]] if number in unchanged else None
            earlier = _violations_of(audited.result, own.rule, own.sentence) if own else []
            if own and (gap or run.is_rebuilt or any(each.is_unjudged for each in found)):
                # The run held the whole log to this very rule.
                kept_found = [_as_of(rule, each) for each in earlier]
            elif gap:
                kept_found = [each for each in found if sight.is_certain(each, gap)]
            waiver = _waiver([*earlier, *(each for each in audited.result.violations if each.rule == rule.label)])
            if gap and not (own or kept_found or waiver):
                undecided[number] = gap
            tally.broken[number] += bool(kept_found) - bool(found)
            violations += [structs.replace(each, waiver=waiver) for each in kept_found]
        result.violations = sorted(violations, key=lambda each: each.step or stored.step_count + 1)
        result.steps, result.omitted = stored.step_count, 0 if any(gaps) else result.omitted
        return undecided

    def _unchanged_rules(self, run: AuditedRun) -> dict[int, int]:
        """For each rule that the run's policy has too, its number there."""
        if run.policy not in self._unchanged:
            same = self._unchanged[run.policy] = {}
            with suppress(InputError):
                own = parse_policy(run.policy, file_name(run.policy), self._access).ruleset
                if own.failures == self._ruleset.failures:
                    numbers = {rule.body: number for number, rule in enumerate(own.rules)}
                    rules = enumerate(self._ruleset.rules)
                    same |= {number: numbers[rule.body] for number, rule in rules if rule.body in numbers}
        return {number: own for number, own in self._unchanged[run.policy].items() if own < len(run.rules)}


def _violations_of(trace: TraceResult, label: str, sentence: str) -> list[Violation]:
    """Two rules that are the same word for word have the same violations, which count once."""
    found = (each for each in trace.violations if (each.rule, each.sentence) == (label, sentence))
    return list({(each.step, each.message): each for each in found}.values())


def _as_of(rule: ir.Rule, violation: Violation) -> Violation:
    return structs.replace(
        violation,
        rule=rule.label,
        sentence=rule.text,
        severity=rule.severity,
        reason=rule.reason,
        rule_place=rule.place,
    )


def _waiver(violations: Sequence[Violation]) -> str | None:
    return next((each.waiver for each in violations if each.waiver), None)
