"""The result of `check`."""

import math
from typing import Annotated, Literal

from msgspec import Meta, Struct

from canary.diagnostics import Place, Severity
from canary.results.common import Result, Shard
from canary.results.run import RunResult, Sample

HEAVIEST_CASES = 10
MAX_SCORE = 100


class Drift(Struct, kw_only=True):
    key: str
    kind: Literal["output", "cost", "tools", "missing", "vanished"]
    """`missing`: the case is not in the baseline. `vanished`: it is there, and no longer in the suite."""
    message: str
    finding: str | None = None
    """For `output`, what changed: the name by which it can be switched off."""
    severity: Severity = "error"
    recorded: str | None = None
    """The recorded sentence or value, for reports to compare with `current`."""
    current: str | None = None
    turn: int | None = None
    place: Place | None = None
    accept: str | None = None
    """The command that accepts the change."""
    asked: int | None = None
    """Where the bot varies, how many answers in a row showed it."""
    evidence: bool = False
    """It fails nothing alone, and is listed because the suite as a whole drifted."""


def score_of(findings: int) -> int:
    """By the square root, so that one answer with many findings does not outweigh many answers with one."""
    return min(round(10 * math.sqrt(findings)), MAX_SCORE)


class VaryingCase(Struct, kw_only=True):
    key: str
    scores: Annotated[list[Annotated[int, Meta(ge=0, le=MAX_SCORE)]], Meta(min_length=2)]
    """How far each recorded sample stands out from the other answers; last, how far the new answer does."""
    findings: list[Drift] = []

    @property
    def excess(self) -> float:
        return self.scores[-1] - sum(self.scores[:-1]) / len(self.scores[:-1])


class Variation(Struct, kw_only=True):
    """The test of all the cases whose recorded samples vary."""

    false_alarm_rate: Annotated[float, Meta(gt=0, le=1)]
    verdict: Literal["steady", "drifted", "too few"] = "too few"
    p_value: float = 1
    limit: float = 0
    """The suite has drifted if `p_value` is no more than this."""
    cases: list[VaryingCase] = []
    unconfirmed: list[str] = []
    """The cases whose conflict was gone when they were asked again."""
    further_answers: int = 0
    """How many were asked for, to confirm conflicts. They and their cost are no part of the run."""
    further_cost_usd: float | None = 0
    accept: str | None = None

    def limit_for(self, shard: Shard | None) -> float:
        """Half of the rate is for cases that fail alone and half for the suite, and each shard may fail by chance."""
        return self.false_alarm_rate / 2 / (shard.count if shard else 1)

    @property
    def heaviest(self) -> list[VaryingCase]:
        standing_out = (case for case in self.cases if case.excess > 0)
        return sorted(standing_out, key=lambda case: -case.excess)[:HEAVIEST_CASES]


class Rewording(Struct, frozen=True, kw_only=True):
    """An answer that changed and passed."""

    key: str
    recorded: str
    """The sample that is most like it."""
    current: str
    turn: int | None = None


class SuiteInBaseline(Struct, frozen=True):
    name: str
    file: str | None
    """As baselines spell it, which does not depend on the folder that the command ran in."""


class Destination(Struct, frozen=True, kw_only=True):
    """Where in a baseline `record` puts a suite's answers."""

    suite: SuiteInBaseline
    compared: SuiteInBaseline | None
    """The recording that `check` compares with."""
    replaces: bool
    """False if that may be another suite's, and so is left as it is."""


class Recordable(Struct, kw_only=True):
    """What it takes to record a case from the answers of a check."""

    key: str
    samples: Annotated[int, Meta(ge=1)]
    """How many its `accept` command would keep."""
    further: list[Sample] = []
    """Answers beyond the case's own tries, which were asked for to confirm its drift."""
    agreed: bool = True
    """Whether they all drifted in the same way."""


class CheckResult(Result, kw_only=True, tag="check"):
    suite: str
    engine: str
    """The engine that really ran."""
    baseline: str
    """Its file, or its name on a server."""
    baseline_version: int | None = None
    """The version on the server that was compared."""
    compared: int
    drifts: list[Drift]
    variation: Variation | None = None
    """None where no recorded answers vary."""
    reworded: list[Rewording] = []
    notes: list[str] = []
    """Advice that is no warning, such as when to record several samples."""
    destination: Destination | None = None
    recordable: list[Recordable] = []
    """With `destination`, what a server needs to accept a drift. A check against a file has neither."""
    run: RunResult
    """The replies that were compared, with their assertions and errors."""
