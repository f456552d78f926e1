"""The part of `check` that happens while the bot can still be asked: comparing its answers, and confirming drifts."""

import asyncio
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from canary.documents.suite import DriftSettings, Suite
from canary.drift.baseline import RecordedSuite
from canary.drift.case_check import CaseCheck, ComparedTurn
from canary.drift.compare import compare
from canary.drift.confirming import confirm
from canary.drift.engines import Reviewer
from canary.drift.judging import DriftJudge, wants_judge
from canary.drift.sampling import samples_differ
from canary.results.check import Variation
from canary.results.common import total
from canary.running.runner import Progress, Run
from canary.running.selection import Job, jobs_of
from canary.support.redaction import Redactor


class Examination:
    def __init__(
        self,
        suite: Suite,
        recording: RecordedSuite,
        settings_of: Callable[[Job], DriftSettings],
        judge: DriftJudge | None,
        variation: Variation,
        progress: Progress | None,
    ) -> None:
        self._suite, self._settings_of, self._judge, self._progress = suite, settings_of, judge, progress
        # A 0.4 baseline may hold credentials, which must be masked as they are in new answers.
        self._recorded = Redactor().apply(recording.cases)
        self.reviewer = Reviewer()
        self.variation = variation
        self.checks: list[CaseCheck] = []
        """Empty until every case is concluded, so that an interrupted run reports no verdicts."""

    async def follow_up(self, run: Run) -> None:
        varying = self._varying_providers()
        checks = {
            job: CaseCheck(
                job.case,
                result,
                self._recorded[job.key],
                self._settings_of(job),
                bot_varies=job.provider.key in varying,
            )
            for job, result in run.results.items()
            if job.case.skip is None and job.key in self._recorded
        }
        try:
            await self._compare([turn for check in checks.values() for turn in check.turns], run)
            for check in checks.values():
                check.conclude()
            await self._confirm(checks, run)
        finally:
            if self._judge:
                await self._judge.close()
        self.checks = list(checks.values())
        self.variation.cases = list(filter(None, (check.evidence for check in self.checks)))

    async def _compare(self, turns: Sequence[ComparedTurn], run: Run) -> None:
        for done, turn in enumerate(turns, 1):
            turn.compared = compare(
                turn.recorded, turn.current, turn.settings, self.reviewer, turn.to_confirm, bot_varies=turn.bot_varies
            )
            if self._progress and turn.compared.differs and turn.to_confirm is None:
                self._progress(done, len(turns))
            # Yield to the event loop, so that Ctrl-C and time limits take effect.
            await asyncio.sleep(0)
        if self._judge:
            await self._judge.rule(
                [each for each in turns if each.compared.differs and wants_judge(each.settings)], run
            )

    async def _confirm(self, checks: dict[Job, CaseCheck], run: Run) -> None:
        suspects = {job: len(each.recorded.samples) for job, each in checks.items() if each.drifts and each.bot_varies}
        variation = self.variation

        async def ask_again(jobs: Sequence[Job]) -> list[Job]:
            tries = {job: checks[job].further_try(sample) for job, sample in (await run.ask_again(jobs)).items()}
            await self._compare([turn for each in tries.values() for turn in each.turns], run)
            for job, further in tries.items():
                checks[job].keep_confirmed(further)
                sample = further.sample
                spent = [sample.cost_usd, -sample.saved_usd, sample.judge_cost_usd] if sample.output_tokens else []
                variation.further_cost_usd = total([variation.further_cost_usd, *spent])
            variation.further_answers += len(tries)
            return [job for job in jobs if checks[job].drifts]

        shard = run.selection.shard
        rounds = await confirm(
            suspects, ask_again, sum(each.bot_varies for each in checks.values()), variation.limit_for(shard)
        )
        for job in suspects:
            check = checks[job]
            check.drifts = [replace(drift, asked=rounds + 1) for drift in check.drifts]
            if not check.drifts and check.result.status != "error":
                variation.unconfirmed.append(job.key)

    def _varying_providers(self) -> set[str]:
        """Looks at the whole recording, so that -k and --shard do not change any case's verdict."""
        varying: set[str] = set()
        for job in jobs_of(self._suite):
            samples = case.samples if (case := self._recorded.get(job.key)) else []
            if job.provider.key not in varying and (
                len({each.cost_usd for each in samples}) > 1 or samples_differ(samples, job.case.drift)
            ):
                varying.add(job.provider.key)
        return varying
