"""The program of a worker process: it takes a job from the server, answers, and waits for the next."""

import os
import pickle
import signal
import struct
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO

from canary.diagnostics import CanaryError, InputError

HEADER = struct.Struct("!Q")
MAX_MEMORY_BYTES = 4 * 2**30
MAX_ANSWER_BYTES = 128 * 2**20
ORPHAN_SECONDS = 10
CLEAN_UP_SECONDS = 1


def frame(value: Any) -> bytes:
    data = pickle.dumps(value)
    return HEADER.pack(len(data)) + data


def _answer(function: Callable[..., Any], arguments: tuple[Any, ...]) -> bytes:
    try:
        if len(answer := frame((True, function(*arguments)))) <= MAX_ANSWER_BYTES:
            return answer
    except CanaryError as error:
        return frame((False, error))
    except (MemoryError, RecursionError):
        pass
    except Exception:
        return frame((False, traceback.format_exc()))
    return frame((False, InputError("this is too large or too deeply nested for the server", hint="post less at once")))


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Moves the pipes out of the way of a bot that reads standard input or prints."""
    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return jobs, answers


def _limit_priority_and_memory() -> None:
    if sys.platform != "win32":
        import resource

        # Only a little: on a busy machine, a worker of lower priority would never finish.
        os.nice(2)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))


def _die_after(seconds: float) -> None:
    """The server stops an overdue job; this ends a stuck one when the server is gone. 0 calls it off."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, seconds)


def _listen(pipe: BinaryIO, jobs: SimpleQueue[bytes]) -> None:
    """The pipe closes when the server ends, however that happens. The worker then ends too, in mid-job if need be."""
    with suppress(struct.error):
        while True:
            jobs.put(pipe.read(*HEADER.unpack(pipe.read(HEADER.size))))
    if sys.platform != "win32":
        # A run heeds this by stopping the bots that it started.
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(CLEAN_UP_SECONDS)
    os._exit(1)


def main() -> None:
    pipe, answers = _take_pipes()
    jobs: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, jobs), daemon=True).start()
    _limit_priority_and_memory()
    with suppress(BrokenPipeError), answers:
        while True:
            seconds, function, arguments = pickle.loads(jobs.get())
            answers.write(frame("started"))
            answers.flush()
            _die_after(seconds + ORPHAN_SECONDS)
            answers.write(_answer(function, arguments))
            # Whether the worker may be reused: a suite's Python, once imported, would miss edits to its file.
            answers.write(frame("canary.support.user_code" not in sys.modules))
            answers.flush()
            _die_after(0)


if __name__ == "__main__":
    main()
