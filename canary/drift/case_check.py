"""One case under comparison: its tries, and what has been found in each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from canary.diagnostics import CanaryError
from canary.documents.suite import Case, DriftSettings
from canary.drift.baseline import RecordedCase, is_answered, recorded_sample, withheld
from canary.drift.compare import ComparedReply, Finding
from canary.drift.conflicts import Conflict
from canary.drift.costs import Gap, cost_drift, cost_gap
from canary.drift.kinds import FACTS
from canary.drift.tool_calls import tool_changes
from canary.models.similarity import character_overlap
from canary.results.check import Drift, Rewording, VaryingCase, score_of
from canary.results.common import Status
from canary.results.run import CaseResult, Sample
from canary.results.stored import encode_json
from canary.running.verdicts import decide

MAX_EVIDENCE = 5


@dataclass(eq=False)
class ComparedTurn:
    """One reply of one try."""

    number: int | None
    """The turn's number, or None for a single prompt."""
    question: str
    recorded: Sequence[str]
    current: str
    settings: DriftSettings
    sample: Sample
    bot_varies: bool
    to_confirm: Sequence[Conflict] | None = None
    """For a further try, the conflicts that it has to confirm. Nothing else is looked for."""
    compared: ComparedReply = field(init=False)


@dataclass(eq=False)
class Try:
    sample: Sample
    turns: list[ComparedTurn]

    @property
    def error(self) -> CanaryError | None:
        """Why the try could not be compared."""
        return withheld(self.sample) or next((turn.compared.error for turn in self.turns if turn.compared.error), None)


class CaseCheck:
    def __init__(
        self, case: Case, result: CaseResult, recorded: RecordedCase, settings: DriftSettings, *, bot_varies: bool
    ) -> None:
        self.bot_varies = bot_varies and len(recorded.samples) > 1
        """Whether a drift must be confirmed by asking again. Never with one sample, which shows no variation."""
        self.case, self.result, self.recorded, self.settings = case, result, recorded, settings
        self.tries = [self._try(sample) for sample in result.samples if is_answered(sample)]
        self.drifts: list[Drift] = []
        self.cost_gap: Gap | None = None
        self.further: list[Try] = []

    def _try(self, sample: Sample) -> Try:
        replies, turns = sample.replies or [sample.output], []
        for index, (turn, reply) in enumerate(zip(self.case.turns, replies, strict=False)):
            recorded = [each.replies[index] for each in self.recorded.samples if index < len(each.replies)]
            if recorded and not withheld(sample):
                number = index + 1 if len(replies) > 1 else None
                turns.append(ComparedTurn(number, turn.user, recorded, reply, self.settings, sample, self.bot_varies))
        return Try(sample, turns)

    @property
    def turns(self) -> list[ComparedTurn]:
        return [turn for each in self.tries for turn in each.turns]

    def conclude(self) -> None:
        """With repeats, a case drifts when too few of its tries are free of drift for its `min_pass_rate`."""
        found = [list(self._drifts_of(each)) for each in self.tries]
        outcomes: list[Status] = ["error"] * (len(self.result.samples) - len(self.tries))
        for each, drifts in zip(self.tries, found, strict=True):
            outcomes.append("fail" if drifts else "error" if each.error else "pass")
        verdict = decide(outcomes, self.case.min_pass_rate)
        if verdict == "fail":
            self.drifts = list({encode_json(drift): drift for each in found for drift in each}.values())
        elif verdict == "error":
            error = next((each.error for each in self.tries if each.error), None)
            self._mark_unevaluated(error, self.result.samples)
        if self.tries and "cost" not in self.settings.ignore:
            self.cost_gap = cost_gap(self.recorded, [each.sample for each in self.tries])
            self.drifts += self._cost_drifts(self.tries)

    def further_try(self, sample: Sample) -> Try:
        further = self._try(sample) if is_answered(sample) else Try(sample, [])
        for turn in further.turns:
            turn.to_confirm = [
                each for old in self.turns if old.number == turn.number for each in old.compared.conflicts
            ]
        return further

    def keep_confirmed(self, further: Try) -> None:
        """Drops the drifts that a further try does not repeat. If that try has no answer, the case is undecided."""
        self.further.append(further)
        shown = {(each.kind, each.turn) for each in (*self._drifts_of(further), *self._cost_drifts([further]))}
        if further.error or not is_answered(further.sample):
            self._mark_unevaluated(further.error, [further.sample])
            shown = set()
        self.drifts = [drift for drift in self.drifts if (drift.kind, drift.turn) in shown]

    @property
    def tries_agree(self) -> bool:
        """Whether every try drifted with the same changes of fact, or none drifted.

        Recording tries that disagree on a fact would stop `check` from enforcing that fact.
        """
        found = (list(self._drifts_of(each)) for each in (*self.tries, *self.further))
        facts = (
            (bool(drifts), frozenset(each.message for each in drifts if each.kind == "tools" or each.finding in FACTS))
            for drifts in found
        )
        return len(set(facts)) < 2

    def _drifts_of(self, attempt: Try) -> Iterator[Drift]:
        key, turns, recorded_turns = self.result.key, len(self.case.turns), len(self.recorded.samples[0].replies)
        if turns != recorded_turns:
            message = f"the number of turns went from {recorded_turns} to {turns} since it was recorded"
            yield Drift(key=key, kind="output", message=message)
        for turn in attempt.turns:
            yield from (self._drift(finding, turn) for finding in turn.compared.findings)
        if "tools" not in self.settings.ignore and not withheld(attempt.sample):
            recorded = [each.tool_calls for each in self.recorded.samples]
            for change in tool_changes(recorded, recorded_sample(attempt.sample).tool_calls, self.settings):
                yield Drift(key=key, kind="tools", **change._asdict())

    def _drift(self, finding: Finding, turn: ComparedTurn, *, evidence: bool = False) -> Drift:
        return Drift(
            key=self.result.key,
            kind="output",
            message=finding.message,
            finding=finding.kind,
            severity="warning" if evidence else "error",
            recorded=finding.recorded,
            current=finding.current,
            turn=turn.number,
            evidence=evidence,
        )

    def _cost_drifts(self, tries: Sequence[Try]) -> list[Drift]:
        samples = [each.sample for each in tries]
        if "cost" in self.settings.ignore or cost_gap(self.recorded, samples):
            return []
        return list(filter(None, [cost_drift(self.result.key, self.recorded, samples, self.settings)]))

    def _mark_unevaluated(self, error: CanaryError | None, samples: Sequence[Sample]) -> None:
        result = self.result
        if not result.passed:
            return
        if error:
            why = error.diagnostics[0]
            result.error, result.hint, result.not_compared = (
                f"the answer could not be compared: {why.message}",
                why.hint,
                True,
            )
        else:
            result.error, result.hint = next((each.error, each.hint) for each in samples if each.error)
        result.status, result.passed = "error", False

    @property
    def evidence(self) -> VaryingCase | None:
        """This case's input to the suite-wide test. Only the first try is used, since each sample is one try too."""
        turns = [turn for each in self.tries[:1] for turn in each.turns if turn.compared.unusual]
        if not turns:
            return None
        counts = zip(*(map(len, reversed(turn.compared.unusual)) for turn in turns), strict=False)
        findings = [self._drift(each, turn, evidence=True) for turn in turns for each in turn.compared.unusual[-1]]
        return VaryingCase(
            key=self.result.key,
            scores=[score_of(sum(each)) for each in counts][::-1],
            findings=[] if self.drifts else findings[:MAX_EVIDENCE],
        )

    @property
    def rewordings(self) -> list[Rewording]:
        """The replies that differ from the recorded ones, and passed."""
        failed = {drift.turn for drift in self.drifts if drift.kind == "output"}
        passed = (
            Rewording(
                key=self.result.key,
                recorded=max(turn.recorded, key=lambda sample: character_overlap(sample, turn.current)),
                current=turn.current,
                turn=turn.number,
            )
            for turn in self.turns
            if turn.compared.differs and not turn.compared.error
            if not (turn.compared.findings and turn.number in failed)
        )
        return list(dict.fromkeys(passed))
