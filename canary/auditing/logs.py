"""Reading log files into a tally, on several cores where that pays."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from canary.auditing.tally import Auditor, Tally
from canary.auditing.workers import cores, started
from canary.diagnostics import InputError
from canary.documents.policy import Policy
from canary.traces.log import Options
from canary.traces.reading import Progress, log_name, read_log

if TYPE_CHECKING:
    from canary.auditing.judging import PolicyJudge

PARALLEL_FROM_BYTES = 8 * 2**20
BATCHES_PER_WORKER = 16
RULES_SHARED_FROM_BYTES = 32 * 2**20
RULES_PER_WORKER = 12
"""Fewer rules take less time than reading the log once more."""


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
    share: slice | None = None
    """Which of the policy's rules to check, if not all."""

    def tally(self, logs: Sequence[Log], progress: Progress = lambda done: None) -> Tally:
        """A log that cannot be read leaves its errors among the diagnostics. Ctrl-C leaves what was found so far."""
        rules = self.policy.ruleset.rules[self.share or slice(None)]
        policy = structs.replace(self.policy, ruleset=structs.replace(self.policy.ruleset, rules=rules))
        auditor = Auditor(
            policy, self.judge, timelines=self.timelines, whole_steps=self.whole_steps, lists_all=self.lists_all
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
    workers = workers or (reading.judge.max_workers if reading.judge else cores())
    if len(logs) > 1 and workers > 1 and (total >= PARALLEL_FROM_BYTES or reading.judge):
        batches = _batches(logs, sizes, total // (workers * BATCHES_PER_WORKER))
        return _tally_by_files(reading, batches, min(workers, len(logs)), lambda done: progress(done, total))
    shares = min(workers, len(reading.policy.ruleset.rules) // RULES_PER_WORKER)
    if shares > 1 and total >= RULES_SHARED_FROM_BYTES and not (reading.judge or reading.whole_steps):
        return _tally_by_rules(reading, logs, shares, lambda done: progress(done, total))
    return reading.tally(logs, lambda done: progress(done, total))


def _tally_by_files(reading: LogReading, batches: list[list[Log]], workers: int, progress: Progress) -> Tally:
    tally, done = reading.tally([]), 0
    jobs = [partial(reading.tally, batch) for batch in batches]
    # With a judge the time goes in waiting, and threads can share its budget and its limit on calls at once.
    with suppress(KeyboardInterrupt), started(jobs, workers, in_threads=bool(reading.judge)) as parts:
        try:
            for batch, part in zip(batches, parts, strict=True):
                tally.merge(part)
                progress(done := done + sum(log.size for log in batch))
        except KeyboardInterrupt:
            if reading.judge:
                reading.judge.interrupt()
            raise
        return tally
    tally.interrupt()
    return tally


def _tally_by_rules(reading: LogReading, logs: Sequence[Log], shares: int, progress: Progress) -> Tally:
    """A trace cannot be cut into pieces, so each process reads the whole log and checks a share of the rules."""
    edges = [len(reading.policy.ruleset.rules) * share // shares for share in range(shares + 1)]
    own, *others = (structs.replace(reading, share=slice(*ends)) for ends in pairwise(edges))
    tally = reading.tally([])
    with suppress(KeyboardInterrupt), started([partial(each.tally, logs) for each in others], shares - 1) as parts:
        tally.merge(first := own.tally(logs, progress))
        if first.is_interrupted:
            raise KeyboardInterrupt
        for first_rule, part in zip(edges[1:-1], parts, strict=True):
            # A log that is still being written can end at another step for each process.
            if [(each.id, each.steps) for each in part.traces] != [(each.id, each.steps) for each in tally.traces]:
                return reading.tally(logs, progress)
            tally.add_rules(part, first_rule)
        return tally
    # Some rules are unchecked, so no trace is known to have passed.
    tally.traces = [trace for trace in tally.traces if any(found.severity == "error" for found in trace.violations)]
    tally.interrupt()
    return tally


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
