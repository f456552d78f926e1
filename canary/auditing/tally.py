"""Feeding the traces of logs through the engine, and adding up what it finds."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field
from itertools import compress, count
from pathlib import Path
from typing import TYPE_CHECKING

from canary.auditing.whole_steps import StepKeeper, worth_keeping
from canary.diagnostics import Diagnostic, InputError, Place, counted, warning
from canary.documents.policy import Policy
from canary.engine.checker import Checker
from canary.engine.coverage import Coverage
from canary.engine.trace_run import Allowance, TraceRun, position_of
from canary.results.common import StepView
from canary.results.trace import TraceResult
from canary.support.redaction import Redactor, excerpt, redacting
from canary.traces.step import Segment, Step
from canary.traces.views import view
from canary.wording import phrase

if TYPE_CHECKING:
    from canary.auditing.judging import PolicyJudge

TIMELINE_STEPS = 300
TIMELINES_PER_LOG = 300
TRACES_WITH_CONTEXT = 1000
STEPS_JUDGED_TOGETHER = 2000


def open_judge(
    policy: Policy, *, cache: Path | bool = False, budget_usd: float | None = None, most_questions: int | None = None
) -> "PolicyJudge | None":
    """None if no rule has a judged clause. `cache` is a folder, or True for the usual one. Raises InputError."""
    if not (place := policy.judge_needed_at):
        return None
    if not policy.judge:
        raise InputError(phrase("judge.needed"), place)
    from canary.auditing.judging import PolicyJudge
    from canary.providers.cache import open_cache
    from canary.providers.context import ProviderContext
    from canary.providers.spend import Spend

    answers = open_cache(cache) if isinstance(cache, Path) else open_cache() if cache else None
    context = ProviderContext(policy.access, answers, Spend(budget_usd))
    return PolicyJudge(policy.judge, context, most_questions)


@dataclass
class Tally:
    """What some logs held. It crosses from one process to another."""

    traces: list[TraceResult] = field(default_factory=list)
    exercised: Counter[int] = field(default_factory=Counter)
    broken: Counter[int] = field(default_factory=Counter)
    unchecked: Counter[int] = field(default_factory=Counter)
    """Traces by the number of the rule."""
    coverage: Coverage = field(default_factory=Coverage)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    pieces: list[tuple[str, str]] = field(default_factory=list)
    """For each trace that another log may hold more of: the name that they would share, and its log."""
    whole_steps: dict[tuple[int, str], bytes] = field(default_factory=dict)
    """Packed, by the log's position and the trace's id."""
    is_interrupted: bool = False
    judge: "PolicyJudge | None" = None
    """With one, it stays in its process."""

    def add_ended(self, run: TraceRun, result: TraceResult) -> None:
        """Ends a trace, and fills in its result, which already stands among `traces`."""
        run.finish()
        self.add(run, result)

    def add(self, run: TraceRun, result: TraceResult) -> None:
        for number in compress(count(), run.exercised):
            self.exercised[number] += 1
        result.steps, result.omitted = run.steps, run.omitted
        if broken := run.broken_rules():
            self.broken.update(broken)
            self.unchecked.update(rule for rule in broken if all(each.is_unchecked for each in run.violations_of(rule)))
            result.violations = run.violations()

    def interrupt(self, going: Iterable[tuple[TraceRun, TraceResult]] = ()) -> None:
        """A trace that was read in part has failed if it broke a rule. Otherwise it has no verdict, and is left out."""
        for run, result in going:
            if any(found.severity == "error" for found in run.violations()):
                self.add(run, result)
        self.traces = [trace for trace in self.traces if trace.steps or trace.violations]
        self.is_interrupted = True

    def merge(self, other: "Tally") -> None:
        self.traces += other.traces
        self.exercised += other.exercised
        self.broken += other.broken
        self.unchecked += other.unchecked
        self.coverage.merge(other.coverage)
        self.diagnostics += other.diagnostics
        self.pieces += other.pieces
        self.whole_steps |= other.whole_steps

    def add_rules(self, other: "Tally", first_rule: int) -> None:
        """Takes in what later rules of the policy, from that number on, found in the same traces."""
        for trace, same in zip(self.traces, other.traces, strict=True):
            trace.violations = sorted([*trace.violations, *same.violations], key=position_of)
            trace.omitted += same.omitted
        for own, more in (
            (self.exercised, other.exercised),
            (self.broken, other.broken),
            (self.unchecked, other.unchecked),
        ):
            own.update({first_rule + number: traces for number, traces in more.items()})
        self.coverage.merge(other.coverage)

    def kept_steps(self) -> dict[int, bytes]:
        """By the index of the trace."""
        keys = ((number, self.traces[number]) for number in worth_keeping(self.traces))
        return {
            number: packed for number, trace in keys if (packed := self.whole_steps.get((trace.position, trace.id)))
        }

    def cut_traces(self) -> Iterator[Diagnostic]:
        """Warns of traces that stand in several logs, as after log rotation."""
        first: dict[str, str] = {}
        if cut := [(name, source) for name, source in self.pieces if first.setdefault(name, source) != source]:
            name, source = cut[0]
            others = f" (and so are {counted(len(cut) - 1, 'more piece')})" * (len(cut) > 1)
            yield warning(
                f"`{excerpt(name)}` is also in {first[name]}, and each piece is checked as a trace of its own{others}",
                Place(source),
                "if they are one conversation, join the files, oldest first: cat OLD NEW | llm-canary trace -",
            )


class Auditor:
    def __init__(
        self,
        policy: Policy,
        judge: "PolicyJudge | None" = None,
        *,
        timelines: bool = False,
        whole_steps: bool = False,
        lists_all: bool = False,
    ) -> None:
        self.tally = Tally(judge=judge)
        self.redactor = Redactor(patterns=policy.redact)
        self._checker = Checker(policy.ruleset, self.tally.coverage)
        self._timelines, self._lists_all = timelines, lists_all
        self._keeper = StepKeeper(self.redactor) if whole_steps else None
        self.going: dict[str, tuple[TraceRun, TraceResult]] = {}
        """The traces of the current log that have not ended."""
        self._started: dict[str, TraceRun] = {}
        """Those that the judge was asked about before their first step was fed."""

    def check(self, segments: Iterable[Segment], source: str, position: int = 0) -> None:
        """Checks the traces of one log."""
        # For each log anew, so that its result does not depend on which logs share a process or a shard.
        self._checker.allowance = Allowance(lists_all=self._lists_all)
        going = self.going = {}
        self._started = {}
        recent: deque[TraceRun] = deque()
        first = len(self.tally.traces)
        timelines: dict[str, list[StepView]] = {}
        with redacting(self.redactor):
            for segment in self._prepared(segments) if self.tally.judge else segments:
                if segment.trace_id not in going:
                    result = TraceResult(source=source, id=segment.trace_id, steps=0, passed=True, position=position)
                    early = self._started.pop(segment.trace_id, None)
                    going[segment.trace_id] = early or self._checker.start(), result
                    self.tally.traces.append(result)
                    if segment.shared_name:
                        self.tally.pieces.append((segment.shared_name, source))
                    if self._timelines and len(self.tally.traces) - first <= TIMELINES_PER_LOG:
                        timelines[segment.trace_id] = result.timeline
                    recent.append(going[segment.trace_id][0])
                    if len(recent) > TRACES_WITH_CONTEXT:
                        recent.popleft().forget_recent_steps()
                if self._keeper:
                    self._keeper.hold(segment)
                going[segment.trace_id][0].feed(segment.steps)
                if (timeline := timelines.get(segment.trace_id)) is not None:
                    timeline += map(view, segment.steps[: TIMELINE_STEPS - len(timeline)])
                if segment.ends_trace:
                    self._end(*going.pop(segment.trace_id))
            for trace_id in list(going):
                self._end(*going.pop(trace_id))

    def _prepared(self, segments: Iterable[Segment]) -> Iterator[Segment]:
        """Reads ahead, so that the judge is asked about many traces at once."""
        for group in _groups(segments):
            coming: dict[TraceRun, list[Step]] = {}
            for segment in group:
                name = segment.trace_id
                run = (
                    self.going[name][0] if name in self.going else self._started.setdefault(name, self._checker.start())
                )
                # Copies, since the steps that are kept whole must be as they were read.
                coming.setdefault(run, []).extend(map(copy, segment.steps))
            if self._checker.hearing and self.tally.judge:
                self._checker.hearing.prepare(coming, self.tally.judge.ask)
            yield from group

    def _end(self, run: TraceRun, result: TraceResult) -> None:
        self.tally.add_ended(run, result)
        if self._keeper and (packed := self._keeper.release(result)):
            self.tally.whole_steps[result.position, result.id] = packed


def _groups(segments: Iterable[Segment]) -> Iterator[list[Segment]]:
    group, steps = [], 0
    for segment in segments:
        group.append(segment)
        if (steps := steps + len(segment.steps)) >= STEPS_JUDGED_TOGETHER:
            yield group
            group, steps = [], 0
    yield group
