"""Reading log files into a tally, on several cores where that pays."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from canary.auditing.tally import Auditor, Tally
from canary.diagnostics import InputError, UnavailableError
from canary.documents.policy import Policy
from canary.traces.log import Options
from canary.traces.reading import log_name, read_log
from canary.wording import chosen_language, spoken

if TYPE_CHECKING:
    from canary.auditing.judging import PolicyJudge

PARALLEL_FROM_BYTES = 8 * 2**20
BATCHES_PER_WORKER = 16


class Log(Struct, frozen=True):
    path: Path | None
    """None is standard input."""
    position: int

    @property
    def name(self) -> str:
        return log_name(self.path)

    @property
    def size(self) -> int:
        """0 where it is unknown, as for a pipe."""
        return self.path.stat().st_size if self.path and self.path.is_file() else 0


class LogReading(Struct, frozen=True):
    policy: Policy
    options: Options = Options()
    timelines: bool = False
    whole_steps: bool = False
    lists_all: bool = False
    judge: "PolicyJudge | None" = None

    def tally(self, logs: Sequence[Log], progress: Callable[[int], None] = lambda done: None) -> Tally:
        """A log that cannot be read leaves its errors among the diagnostics. Ctrl-C leaves what was found so far."""
        auditor = Auditor(
            self.policy, self.judge, timelines=self.timelines, whole_steps=self.whole_steps, lists_all=self.lists_all
        )
        options = structs.replace(self.options, priced=self.whole_steps or self.policy.may_read_cost)
        diagnostics, finished = auditor.tally.diagnostics, 0

        def advance(done: int) -> None:
            progress(finished + done)

        try:
            for log in logs:
                segments = read_log(log.path, options, warn=diagnostics.append, progress=advance)
                try:
                    auditor.check(segments, log.name, log.position)
                except InputError as error:
                    diagnostics += error.diagnostics
                finished += log.size
        except KeyboardInterrupt:
            auditor.tally.interrupt(auditor.going.values())
        return auditor.tally


def tally_logs(
    reading: LogReading, logs: Sequence[Log], workers: int | None, progress: Callable[[int, int], None]
) -> Tally:
    sizes = [log.size for log in logs]
    total = sum(sizes) if all(sizes) else 0
    workers = min(workers or (reading.judge.max_workers if reading.judge else _cores()), len(logs))
    if workers < 2 or (total < PARALLEL_FROM_BYTES and not reading.judge):
        return reading.tally(logs, lambda done: progress(done, total))

    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor

    batches = _batches(logs, sizes, total // (workers * BATCHES_PER_WORKER))
    tally, done = reading.tally([]), 0
    # With a judge the time goes in waiting, and threads can share its budget and its limit on calls at once.
    pool = ThreadPoolExecutor(workers) if reading.judge else ProcessPoolExecutor(workers, initializer=_follow_parent)
    try:
        if reading.judge:
            context = copy_context()
            parts = pool.map(lambda batch: context.copy().run(reading.tally, batch), batches)
        else:
            with _holding_signals():
                parts = pool.map(partial(spoken, chosen_language(), reading.tally), batches)
        for batch, part in zip(batches, parts, strict=True):
            tally.merge(part)
            done += sum(log.size for log in batch)
            progress(done, total)
    except KeyboardInterrupt:
        tally.interrupt()
        if reading.judge:
            reading.judge.interrupt()
        for worker in multiprocessing.active_children():
            worker.kill()
    except BrokenExecutor:
        hint = "it may have run out of memory; try --max-workers 1"
        raise UnavailableError("a process that was reading logs was killed", hint=hint) from None
    finally:
        pool.shutdown(cancel_futures=True)
    return tally


@contextmanager
def _holding_signals() -> Iterator[None]:
    """Python drops an interrupt that arrives while it forks."""
    held: list[int] = []
    handlers = {
        number: signal.signal(number, lambda arrived, _: held.append(arrived))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if held:
        signal.raise_signal(held[0])


def _follow_parent() -> None:
    """A worker leaves Ctrl-C to the command, and ends when that does, however it ends."""
    from multiprocessing import parent_process

    def exit_after_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=exit_after_parent, daemon=True).start()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else min(os.cpu_count() or 1, 32)


def _batches(logs: Sequence[Log], sizes: Sequence[int], batch_bytes: int) -> list[list[Log]]:
    batches: list[list[Log]] = []
    filled = batch_bytes
    for log, size in zip(logs, sizes, strict=True):
        if filled >= batch_bytes:
            batches.append([])
            filled = 0
        batches[-1].append(log)
        filled += size
    return batches
