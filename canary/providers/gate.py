"""What every call passes before it starts: the limits on workers, pace and spend."""

import asyncio
import time

from canary.diagnostics import Diagnostic, warning
from canary.providers.base import Provider
from canary.providers.ending import Ending
from canary.providers.settings import Settings
from canary.providers.spend import Spend
from canary.support.redaction import excerpt

DEFAULT_TIMEOUT_SECONDS = 60.0
MAX_WARNINGS = 20


class Gate:
    """`async with gate:` around one request. Start the clock inside it, so that waiting is not latency."""

    def __init__(self, max_workers: int, requests_per_minute: float | None, spend: Spend) -> None:
        self._workers = asyncio.Semaphore(max_workers)
        self._interval = 60 / requests_per_minute if requests_per_minute else 0.0
        self._queue = asyncio.Lock()
        self._next_start = 0.0
        self._spend = spend

    async def __aenter__(self) -> None:
        await self._workers.acquire()
        try:
            if self._interval:
                await self._keep_pace()
            self._spend.refuse_if_exhausted()
        except BaseException:
            self._workers.release()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._workers.release()

    async def _keep_pace(self) -> None:
        # Requests are spaced evenly, because APIs enforce a minute's limit over shorter spans.
        async with self._queue:
            self._spend.refuse_if_exhausted()
            await asyncio.sleep(self._next_start - time.monotonic())
            self._next_start = time.monotonic() + self._interval


class GatedProvider(Provider):
    """Reads the options that every provider takes."""

    def __init__(self, settings: Settings) -> None:
        context = settings.context
        self.key = settings.spec.key
        self._place = settings.spec.place
        self.spend = context.spend
        own_limit = settings.integer("max_workers", least=1)
        self.max_workers = context.max_workers or own_limit or self.max_workers
        self.timeout = settings.number("timeout", least=0.001) or DEFAULT_TIMEOUT_SECONDS
        self.gate = Gate(self.max_workers, settings.number("requests_per_minute", least=0.001), self.spend)

    def warn(self, diagnostic: Diagnostic) -> None:
        if diagnostic not in self.warnings and len(self.warnings) < MAX_WARNINGS:
            self.warnings += (diagnostic,)

    def note_ending(self, ending: Ending) -> None:
        if ending.kind == "unconfirmed":
            said = f"the unknown finish reason {excerpt(ending.reason)!r}" if ending.reason else "no finish reason"
            message = f"{self.key} gave {said}, so its reply may not be whole"
            self.warn(warning(message, self._place, 'have the server say "stop" when a reply is complete'))


def milliseconds_since(start: float) -> float:
    """`start` is a reading of `time.perf_counter`."""
    return (time.perf_counter() - start) * 1000
