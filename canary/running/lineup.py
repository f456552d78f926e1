"""The providers and the judge that a suite's selected cases need, opened before any of them is called."""

import asyncio
from collections.abc import Sequence

from canary.diagnostics import Problems
from canary.documents.suite import MODEL_PROVIDERS, ProviderSpec, Suite
from canary.engine.observed import Judgement
from canary.language.ir import Judged, find
from canary.providers.base import Provider
from canary.providers.context import ProviderContext
from canary.providers.judge import ModelJudge
from canary.providers.registry import open_provider
from canary.providers.spend import BudgetExhaustedError
from canary.running.selection import Job
from canary.support.redaction import Redactor


class SampleJudge(ModelJudge):
    """Notes a refusal by the budget, which the engine reports like any other judge that is unavailable."""

    over_budget = False

    async def judgement(self, prompt: str) -> Judgement:
        try:
            return await super().judgement(prompt)
        except BudgetExhaustedError:
            self.over_budget = True
            raise


class Lineup:
    def __init__(
        self, suite: Suite, jobs: Sequence[Job], context: ProviderContext, problems: Problems, *, checked: bool
    ) -> None:
        self.suite = suite
        self.jobs = jobs
        self.providers: dict[str, Provider] = {}
        self.judge: Provider | None = None
        for spec in {job.provider.key: job.provider for job in jobs}.values():
            with problems.collecting():
                self.providers[spec.key] = open_provider(spec, context)
        if suite.judge and checked and any(next(find(tuple(job.rules), Judged), None) for job in jobs):
            with problems.collecting():
                self.judge = self._twin_of(suite.judge) or open_provider(suite.judge, context)

    @property
    def opened(self) -> list[Provider]:
        return list(dict.fromkeys(filter(None, [*self.providers.values(), self.judge])))

    @property
    def model_keys(self) -> set[str]:
        return {spec.key for spec in (*self.suite.providers, self.suite.judge) if spec and spec.name in MODEL_PROVIDERS}

    async def close(self) -> None:
        await asyncio.gather(*(provider.close() for provider in self.opened), return_exceptions=True)

    def _twin_of(self, judge: ProviderSpec) -> Provider | None:
        """A judge that is also under test shares its limits on workers and requests per minute."""
        for spec in self.suite.providers:
            if (spec.name, spec.model, spec.options) == (judge.name, judge.model, judge.options):
                return self.providers.get(spec.key)
        return None


def redactor_for(lineups: Sequence[Lineup]) -> Redactor:
    secrets = {secret for lineup in lineups for provider in lineup.opened for secret in provider.secrets}
    return Redactor(secrets, dict.fromkeys(pattern for lineup in lineups for pattern in lineup.suite.redact))
