"""Which recording in a baseline belongs to a suite."""

import os
import shlex
from collections.abc import Sequence

from msgspec import Struct

from canary.documents.suite import Suite
from canary.drift.baseline import EMPTY, RecordedSuite
from canary.drift.sources import Snapshot
from canary.results.check import Destination, SuiteInBaseline
from canary.running.selection import jobs_of, selector


class BaselineMatch(Struct, frozen=True):
    suite: Suite
    snapshot: Snapshot
    keys: frozenset[str]
    """The keys of all the suite's cases, selected or not."""
    recording: RecordedSuite | None
    """What `check` compares with."""
    other_file: str | None
    """The suite file that the recording was made from, if that is a different file that still exists."""

    @classmethod
    def of(cls, suite: Suite, snapshot: Snapshot) -> "BaselineMatch":
        keys = frozenset(job.key for job in jobs_of(suite))
        baseline, root = snapshot.baseline or EMPTY, snapshot.root
        others = {each.file for each in baseline.suites if each.file and each.file != snapshot.suite_file}
        taken = {file for file in others if root and os.path.exists(root / file)}
        recording = baseline.find(suite.name, snapshot.suite_file, keys, taken)
        return cls(suite, snapshot, keys, recording, recording.file if recording and recording.file in taken else None)

    @property
    def is_own(self) -> bool:
        """Whether `record` replaces the recording. A recording that may belong to another suite is kept."""
        if not self.recording:
            return False
        if (self.recording.name, self.recording.file) == (self.suite.name, self.snapshot.suite_file):
            return True
        if self.recording.name != self.suite.name or self.keys.isdisjoint(self.recording.cases):
            return False
        return not self.other_file

    @property
    def destination(self) -> Destination:
        compared = SuiteInBaseline(self.recording.name, self.recording.file) if self.recording else None
        suite = SuiteInBaseline(self.suite.name, self.snapshot.suite_file)
        return Destination(suite=suite, compared=compared, replaces=self.is_own)

    @property
    def vanished(self) -> list[str]:
        return [key for key in self.recording.cases if key not in self.keys] if self.recording else []

    def command(self, name: str, key: str | None = None, flags: Sequence[str] = ()) -> str | None:
        """The `record` or `check` command for this suite and baseline. None for a posted suite, which has no file."""
        if self.snapshot.suite_file is None:
            return None
        file = f"./{self.suite.file}" if self.suite.file.startswith("-") else self.suite.file
        start = shlex.join(["llm-canary", name, file, *self.snapshot.flags])
        return " ".join([start, *([selector(key)] if key else []), *flags])
