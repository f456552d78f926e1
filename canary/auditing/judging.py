"""A policy's judge, for callers that wait: it answers many questions at once, on an event loop of its own."""

import asyncio
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from canary.diagnostics import Diagnostic, UnavailableError, warning
from canary.documents.suite import MODEL_PROVIDERS, ProviderSpec
from canary.engine.hearing import Answer, Question, put_all
from canary.engine.observed import Judgement
from canary.providers.base import Provider
from canary.providers.context import ProviderContext
from canary.providers.judge import ModelJudge
from canary.providers.registry import open_provider
from canary.providers.spend import BudgetExhaustedError
from canary.results.trace import JudgeUsage
from canary.support.redaction import Redactor
from canary.wording import phrase

CLOSING_SECONDS = 5


class _LimitedJudge(ModelJudge):
    def __init__(self, spec: ProviderSpec, context: ProviderContext, most_questions: int | None) -> None:
        self.provider = open_provider(spec, context)
        super().__init__(self.provider)
        self.answered = self._started = 0
        self._spec, self._spend, self._most_questions = spec, context.spend, most_questions
        self._redactor = Redactor(self.provider.secrets)
        # A prompt is long, so it is only made when its turn has come.
        self.turn = asyncio.Semaphore(self.provider.max_workers)

    async def score_step(self, earlier: Sequence[str], step: str, criteria: str) -> Judgement:
        async with self.turn:
            self._started += 1
            if self._most_questions is not None and self._started > self._most_questions:
                raise UnavailableError(phrase("judge.too_many", limit=self._most_questions))
            if self._spend.budget_usd is not None and self._spend.unpriced and self._spec.name in MODEL_PROVIDERS:
                raise UnavailableError(phrase("judge.unpriced", judge=self._spec.key))
            try:
                judgement = await super().score_step(earlier, step, criteria)
            except BudgetExhaustedError:
                raise UnavailableError(phrase("judge.budget_spent", budget=f"{self._spend.budget_usd:g}")) from None
            except UnavailableError as error:
                raise UnavailableError(self._redactor.apply(error.diagnostics)) from None
        self.answered += 1
        return replace(judgement, reason=self._redactor.text(judgement.reason))


class PolicyJudge:
    """Threads may share one. It is closed when it is let go of."""

    def __init__(self, spec: ProviderSpec, context: ProviderContext, most_questions: int | None = None) -> None:
        """Raises InputError for what can be known before the first question."""
        self._spec, self._context = spec, context
        self._judge = _LimitedJudge(spec, context, most_questions)
        self.max_workers, self.secrets = self._judge.provider.max_workers, self._judge.provider.secrets
        self._loop = asyncio.new_event_loop()
        stop = asyncio.Event()
        thread = threading.Thread(target=_serve, args=(self._loop, stop, self._judge.provider), daemon=True)
        thread.start()
        self._lock = threading.Lock()
        self._stop = weakref.finalize(self, _stop, self._loop, stop, thread)

    def ask(self, questions: Sequence[Question]) -> list[Answer]:
        with self._lock:
            if not self._stop.alive:
                raise KeyboardInterrupt
            asked = asyncio.run_coroutine_threadsafe(put_all(questions, self._judge), self._loop)
        try:
            return asked.result()
        except KeyboardInterrupt:
            asked.cancel()
            raise

    def interrupt(self) -> None:
        """Every thread that waits for an answer, or asks later, gets an exception."""
        with self._lock:
            self._stop()

    def usage(self) -> JudgeUsage:
        judge = self._judge
        return JudgeUsage(
            name=self._spec.key,
            answers=judge.answered,
            cached=judge.cache_hits,
            cost_usd=judge.cost_usd,
            input_tokens=judge.input_tokens,
            output_tokens=judge.output_tokens,
        )

    def warnings(self) -> list[Diagnostic]:
        provider, cache, spend = self._judge.provider, self._context.cache, self._context.spend
        found = [*provider.warnings, *([cache.warning] if cache and cache.warning else ())]
        if spend.budget_usd is not None and spend.unpriced:
            found.append(warning(phrase("judge.unpriced", judge=self._spec.key), self._spec.place))
        return found


def _serve(loop: asyncio.AbstractEventLoop, stop: asyncio.Event, provider: Provider) -> None:
    async def until_stopped() -> None:
        await stop.wait()
        asking = asyncio.all_tasks() - {asyncio.current_task()}
        for task in asking:
            task.cancel()
        await asyncio.gather(*asking, return_exceptions=True)
        with suppress(Exception):
            await provider.close()

    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.run(until_stopped())


def _stop(loop: asyncio.AbstractEventLoop, stop: asyncio.Event, thread: threading.Thread) -> None:
    loop.call_soon_threadsafe(stop.set)
    # The garbage collector may call this on the loop's own thread.
    if thread is not threading.current_thread():
        thread.join(CLOSING_SECONDS)
