"""Running suites: the entry point that every front shares."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import groupby

from canary.diagnostics import Diagnostic, Problems
from canary.documents.suite import Suite
from canary.engine.coverage import Coverage
from canary.providers.cache import open_cache
from canary.providers.context import ProviderContext
from canary.providers.spend import Spend
from canary.results.common import PASSED, UNEVALUATED, now
from canary.results.run import CaseResult, GateResult, RunResult, Sample, Stop
from canary.results.summaries import summarize
from canary.running import cautions
from canary.running.blocking import run_blocking
from canary.running.dialogue import Dialogue, talk
from canary.running.failed_replies import failed_replies
from canary.running.grading import grade
from canary.running.lineup import Lineup, SampleJudge, redactor_for
from canary.running.options import RunOptions
from canary.running.resuming import Checkpoints
from canary.running.scheduling import work_through
from canary.running.selection import Job, jobs_of, select
from canary.running.state import SuiteState
from canary.running.verdicts import conclude, skipped
from canary.support.redaction import redacting

Progress = Callable[[int, int], None]
Try = tuple[Job, int]
"""A job, and the number of one of its repeats."""
FollowUp = Callable[["Run"], Awaitable[None]]
"""Work on a run's answers while its providers are still open, so that it can ask for more."""


def run_suites(
    suites: Sequence[Suite], options: RunOptions, progress: Progress | None = None, follow_up: FollowUp | None = None
) -> RunResult:
    """Raises InputError before any call. After Ctrl-C it returns what finished, with `stopped` set."""
    run = Run(suites, options, progress)
    if not run_blocking(lambda: run.execute(follow_up)):
        run.stopped = "interrupted"
    return run.finish()


class Run:
    def __init__(self, suites: Sequence[Suite], options: RunOptions, progress: Progress | None) -> None:
        self.started_at, self.started = now(), time.perf_counter()
        self.suites = suites
        self.options = options
        self.progress = progress
        self.selection = select(suites, options)
        self.spend = Spend(options.budget_usd)
        self.cache = open_cache() if options.cache else None
        self.coverage = Coverage()
        self.lineups = self._open_lineups()
        self.model_keys = {key for lineup in self.lineups for key in lineup.model_keys}
        self.redactor = redactor_for(self.lineups)
        self.total = sum(job.repeat for lineup in self.lineups for job in lineup.jobs)
        self.samples: dict[Try, Sample] = {}
        self.asked_again: Counter[Job] = Counter()
        self.resumed: set[Job] = set()
        self.noticed: dict[Diagnostic, None] = {}
        self.stopped: Stop | None = None
        self.checkpoints: dict[Lineup, Checkpoints] = {}
        if options.keep_state or options.resume or options.last_failed:
            self.checkpoints = {
                each: Checkpoints(each.suite, each.jobs, options, self.redactor) for each in self.lineups
            }

    def _open_lineups(self) -> list[Lineup]:
        problems = Problems()
        lineups = []
        for suite in self.suites:
            jobs = [job for job in self.selection.jobs if job.suite is suite and job.case.skip is None]
            context = ProviderContext(suite.access, self.cache, self.spend, self.options.max_workers)
            lineups.append(Lineup(suite, jobs, context, problems, checked=self.options.assertions))
        problems.raise_errors()
        return lineups

    async def execute(self, follow_up: FollowUp | None) -> None:
        try:
            with redacting(self.redactor):
                async with asyncio.timeout(self.options.time_limit):
                    await self._ask([attempt for lineup in self.lineups for attempt in _tries(lineup.jobs)])
                    if follow_up:
                        await follow_up(self)
        except TimeoutError:
            self.stopped = "time"
        finally:
            for checkpoints in self.checkpoints.values():
                checkpoints.close()
            await asyncio.gather(*(lineup.close() for lineup in self.lineups))

    async def ask_again(self, jobs: Collection[Job]) -> dict[Job, Sample]:
        """One more answer for each, masked. No assertion sees it, and it is no part of the case's result."""
        tries = [(job, job.repeat + self.asked_again[job]) for job in jobs]
        self.asked_again.update(jobs)
        self.total += len(tries)
        await self._ask(tries)
        samples = [self.samples.get(attempt) or self._unfinished() for attempt in tries]
        return dict(zip(jobs, self.redactor.apply_each(samples), strict=True))

    async def _ask(self, tries: Sequence[Try]) -> None:
        # One suite after another, since two may name the same stateful bot.
        for lineup in self.lineups:
            own = [(job, repeat) for job, repeat in tries if job.suite is lineup.suite]
            for job, repeat in own if self.options.resume else ():
                if sample := self.checkpoints[lineup].restore(job, repeat):
                    self.samples[job, repeat] = sample
                    self.resumed.add(job)
            self._show_progress()
            async with asyncio.TaskGroup() as providers:
                for key in lineup.providers:
                    providers.create_task(self._run_provider(lineup, key, own))

    async def _run_provider(self, lineup: Lineup, key: str, tries: Sequence[Try]) -> None:
        provider = lineup.providers[key]

        async def ask(attempt: Try) -> Dialogue | None:
            job, repeat = attempt
            if self._budget_is_blind:
                self.stopped = "budget"
                return None
            return await talk(provider, job.case, repeat)

        async def check(attempt: Try, dialogue: Dialogue | None) -> None:
            if dialogue:
                await self._take_sample(lineup, *attempt, dialogue)

        waiting = (each for each in tries if each[0].provider.key == key and each not in self.samples)
        await work_through(waiting, provider.max_workers, ask, check)

    async def _take_sample(self, lineup: Lineup, job: Job, repeat: int, dialogue: Dialogue) -> None:
        judge = SampleJudge(lineup.judge, repeat) if lineup.judge else None
        checked = self.options.assertions and repeat < job.repeat
        sample = await grade(job.case, dialogue, judge, self.coverage, check=checked)
        self.samples[job, repeat] = sample
        if (dialogue.fault and dialogue.fault.over_budget) or (judge and judge.over_budget):
            self.stopped = "budget"
        elif checkpoints := self.checkpoints.get(lineup):
            checkpoints.save(job, repeat, sample)
        if dialogue.has_gaps and checked:
            self.noticed.update(dict.fromkeys(cautions.trace_gaps(job)))
        self._show_progress()

    @property
    def _budget_is_blind(self) -> bool:
        """Whether a model has answered at a price that the budget cannot count."""
        return self.options.budget_usd is not None and not self.model_keys.isdisjoint(self.spend.unpriced)

    def _show_progress(self) -> None:
        if self.progress and self.total:
            self.progress(len(self.samples), self.total)

    def finish(self) -> RunResult:
        cases = self.results
        names = ", ".join(dict.fromkeys(suite.name for suite in self.suites))
        at_best = UNEVALUATED if self._budget_is_blind else PASSED
        gates = list(_gates(self.selection.unsharded)) if self.options.assertions else []
        result = summarize(names, list(cases.values()), self.stopped, at_best, gates)
        result.started_at = self.started_at
        result.duration_ms = (time.perf_counter() - self.started) * 1000
        result.shard = self.selection.shard
        result.selected = len(self.selection.unsharded) < sum(len(jobs_of(suite)) for suite in self.suites)
        with redacting(self.redactor):
            result.warnings = self.redactor.apply(list(dict.fromkeys([*self._warnings(), *failed_replies(cases)])))
        for lineup, checkpoints in self.checkpoints.items():
            if self.options.command == "run":
                failed = {job.key for job in lineup.jobs if not cases[job].passed}
                SuiteState(lineup.suite.file).note_failures({job.key for job in lineup.jobs}, failed)
            if not self._is_worth_resuming:
                checkpoints.forget()
        return result

    @property
    def _is_worth_resuming(self) -> bool:
        """`record` and `check` have no use for their answers until every one is there."""
        if self.stopped or self.options.command == "run":
            return bool(self.stopped)
        return any(each.error for each in (*self.samples.values(), *self.results.values()))

    @cached_property
    def results(self) -> dict[Job, CaseResult]:
        """Once every case has been asked, or the run has stopped."""
        jobs = self.selection.jobs
        cases = dict(zip(jobs, self.redactor.apply_each(list(map(self._conclude, jobs))), strict=True))
        for job, result in cases.items():
            # Names are keys for baselines and -k. The suite loader has masked what `redact` finds in them.
            result.suite, result.provider, result.case = job.suite.name, job.provider.key, job.case.name
            result.rerun = job.rerun
            result.resumed = job in self.resumed
        return cases

    def _conclude(self, job: Job) -> CaseResult:
        if job.case.skip is not None:
            return skipped(job)
        samples = [self.samples.get((job, repeat)) or self._unfinished() for repeat in range(job.repeat)]
        return conclude(job, samples, checked=self.options.assertions)

    def _unfinished(self) -> Sample:
        if self.stopped == "time":
            cause, hint = f"the run reached its limit of {self.options.time_limit:g} seconds", "select fewer cases"
        elif self.stopped == "budget":
            cause, hint = "--budget cannot be enforced on a model whose price is unknown", cautions.PRICE_HINT
        else:
            cause, hint = "the run was interrupted", "continue it with --resume" if self.checkpoints else "run it again"
        return Sample(status="error", error=f"not finished: {cause}", hint=hint)

    def _warnings(self) -> list[Diagnostic]:
        found = [each for suite in self.suites for each in suite.warnings]
        found += (each for lineup in self.lineups for provider in lineup.opened for each in provider.warnings)
        found += (each for lineup in self.lineups for each in cautions.unused_mocks(lineup.jobs, lineup.providers))
        found += cautions.all_skipped(self.selection.unsharded)
        if self.options.assertions:
            found += cautions.idle_pass_rates(self.selection.unsharded)
        if self.options.warn_unchecked and self.options.assertions:
            found += cautions.unchecked_cases(self.selection.unsharded)
        if self.options.budget_usd is not None:
            found += cautions.unpriced(self.spend.unpriced, self.model_keys)
        if self.cache and self.cache.warning:
            found.append(self.cache.warning)
        return [*found, *self.noticed, *self.coverage.warnings()]


def _gates(jobs: Sequence[Job]) -> Iterator[GateResult]:
    """Yet to be judged: each sentence, for each provider of its suite."""
    for _, together in groupby(jobs, key=lambda job: (id(job.suite), job.provider.key)):
        first, *others = together
        for gate in first.suite.gate:
            yield GateResult(
                sentence=gate.text,
                suite=first.suite.name,
                provider=first.provider.key,
                first=first.position,
                last=first.position + len(others),
                figure=gate.figure,
                limit=float(gate.limit),
                inclusive=gate.inclusive,
                percentile=gate.percentile,
                tag=gate.tag,
                severity=gate.severity,
                place=gate.place,
            )


def _tries(jobs: Sequence[Job]) -> list[Try]:
    return [(job, repeat) for job in jobs for repeat in range(job.repeat)]
