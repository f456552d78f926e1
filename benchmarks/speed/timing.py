"""Timing whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median


@dataclass(frozen=True)
class Process:
    arguments: Sequence[str | Path | int]
    says: str
    """Text in its output which shows that it did all the work."""
    rounds: int | None = None
    """In place of the run's own number, for one that is very slow."""
    reads: Path | None = None


@dataclass(frozen=True)
class Figure:
    seconds: float
    peak_mib: float
    """Of its largest process."""
    cpu_seconds: float


def side_by_side(processes: Mapping[str, Process], rounds: int, folder: Path) -> dict[str, Figure]:
    """Medians. The processes take turns, so that a noisy moment falls on all of them alike."""
    taken: dict[str, list[Figure]] = {name: [] for name in processes}
    for done in range(rounds):
        for name, process in processes.items():
            if done < (process.rounds or rounds):
                taken[name].append(_measure(process, folder))
    return {
        name: Figure(
            median(each.seconds for each in figures),
            max(each.peak_mib for each in figures),
            median(each.cpu_seconds for each in figures),
        )
        for name, figures in taken.items()
    }


def _measure(process: Process, folder: Path) -> Figure:
    # Without CI's variables and the user's keys, and with the bytecode that an installed package has.
    environment = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    arguments = list(map(str, process.arguments))
    environment |= {"OPENAI_API_KEY": "unused", "XDG_STATE_HOME": str(folder), "TMPDIR": str(folder)}
    with tempfile.TemporaryFile() as output, open(process.reads or os.devnull, "rb") as given:
        started = time.perf_counter()
        child = subprocess.Popen(arguments, cwd=folder, env=environment, stdin=given, stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        said = output.read().decode(errors="replace")
    if child.returncode or process.says not in said:
        raise SystemExit(f"{' '.join(arguments)} exited {child.returncode}, wanted {process.says!r}:\n{said[-2000:]}")
    return Figure(
        seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), usage.ru_utime + usage.ru_stime
    )
