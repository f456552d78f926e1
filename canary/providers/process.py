"""Running a command under limits on time and output, and ending all that it started."""

import asyncio
import os
import signal
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from canary.providers.gate import milliseconds_since
from canary.providers.replies import MAX_REPLY_BYTES, masked, timed_out, too_long

PIPE_GRACE_SECONDS = 1.0
"""How long a command's children may hold its output open after it has ended."""
LOG_CHECK_SECONDS = 0.1

_STDOUT, _STDERR = 1, 2


@dataclass
class Finished:
    exit_code: int
    stdout: bytes
    stderr: bytes
    latency_ms: float


class _Watcher(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.output = {_STDOUT: bytearray(), _STDERR: bytearray()}
        self.flooded = False
        self.exited = asyncio.Event()
        self.stopped = asyncio.Event()
        """It has exited, or printed too much."""
        self.drained = asyncio.Event()
        self._open_pipes = {_STDOUT, _STDERR}

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if len(self.output[fd]) + len(data) > MAX_REPLY_BYTES:
            self.flooded = True
            self.stopped.set()
            self.drained.set()
        else:
            self.output[fd] += data

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self._open_pipes.discard(fd)
        if not self._open_pipes:
            self.drained.set()

    def process_exited(self) -> None:
        self.exited.set()
        self.stopped.set()


async def run_process(
    argv: Sequence[str], stdin: bytes, cwd: Path | None, env: Mapping[str, str], timeout: float, log_file: Path
) -> Finished:
    """Raises OSError or ValueError if it cannot be started. `log_file` is one that the command may write to."""
    start = time.perf_counter()
    transport, watcher = await asyncio.get_running_loop().subprocess_exec(
        _Watcher, *argv, cwd=cwd, env=env, start_new_session=True
    )
    ended_cleanly = False
    try:
        pipe = cast(asyncio.WriteTransport, transport.get_pipe_transport(0))
        if not pipe.is_closing():
            pipe.write(stdin)
            pipe.close()
        await _wait_for_end(watcher, timeout, log_file)
        latency_ms = milliseconds_since(start)
        drained = await _within(PIPE_GRACE_SECONDS, watcher.drained)
        if watcher.flooded:
            raise too_long("the command's output")
        ended_cleanly = drained
        stdout, stderr = map(bytes, watcher.output.values())
        return Finished(cast(int, transport.get_returncode()), stdout, stderr, latency_ms)
    finally:
        try:
            if not ended_cleanly:
                _kill_tree(transport.get_pid(), running=not watcher.exited.is_set())
                await _within(PIPE_GRACE_SECONDS, watcher.exited)
        finally:
            transport.close()


async def _wait_for_end(watcher: _Watcher, timeout: float, log_file: Path) -> None:
    deadline = time.monotonic() + timeout
    while not await _within(min(LOG_CHECK_SECONDS, deadline - time.monotonic()), watcher.stopped):
        if time.monotonic() >= deadline:
            raise timed_out("the command", timeout, last_words(watcher.output[_STDERR]))
        with suppress(OSError):
            if log_file.stat().st_size > MAX_REPLY_BYTES:
                raise too_long("the command's trace")


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


def _kill_tree(pid: int, *, running: bool) -> None:
    import psutil

    # The process group holds the orphans; the family tree holds those that made a group of their own.
    family = []
    if running:
        with suppress(psutil.Error):
            root = psutil.Process(pid)
            family = [root, *root.children(recursive=True)]
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    for process in family:
        with suppress(psutil.Error):
            process.kill()


def last_words(stderr: bytes | bytearray, limit: int = 600) -> str:
    """The end of what a command said, where the cause of a crash stands, to follow a message."""
    text = masked(stderr[-(2**16) :].decode(errors="replace")).strip()
    return f": {'…' if len(text) > limit else ''}{text[-limit:]}" if text else ""
