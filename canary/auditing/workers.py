"""Workers for checking logs, which stop when the command does."""

import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from typing import TypeVar

from canary.diagnostics import UnavailableError
from canary.wording import chosen_language, spoken

T = TypeVar("T")


@contextmanager
def started(jobs: Iterable[Callable[[], T]], workers: int, *, in_threads: bool = False) -> Iterator[Iterator[T]]:
    """Starts the jobs, and gives their results in order. Ctrl-C within the block kills the processes."""
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor

    pool = ThreadPoolExecutor(workers) if in_threads else ProcessPoolExecutor(workers, initializer=_follow_parent)
    try:
        if in_threads:
            context = copy_context()
            results = pool.map(lambda job: context.copy().run(job), jobs)
        else:
            with _holding_signals():
                results = pool.map(partial(spoken, chosen_language()), jobs)
        yield results
    except BrokenExecutor:
        hint = "it may have run out of memory; try --max-workers 1"
        raise UnavailableError("a process that was reading logs was killed", hint=hint) from None
    except KeyboardInterrupt:
        for worker in multiprocessing.active_children():
            worker.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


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


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else min(os.cpu_count() or 1, 32)
