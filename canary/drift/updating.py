"""Putting new answers into a baseline without losing anyone else's."""

from collections.abc import Collection, Mapping

from msgspec import Struct, field, structs

from canary.diagnostics import CanaryError
from canary.drift.baseline import Baseline, RecordedCase, RecordedSuite
from canary.results.check import Destination


class ConflictError(CanaryError):
    """The baseline changed under the cases that were to be written."""

    exit_code = 3


class Update(Struct, frozen=True):
    name: str
    file: str | None
    before: RecordedSuite | None
    """The recording that this update replaces, as it was read."""
    changes: Mapping[str, RecordedCase | None]
    """None removes the case."""
    inherited: Mapping[str, RecordedCase] = field(default_factory=dict)
    """What a new recording starts with."""

    @classmethod
    def at(
        cls,
        destination: Destination,
        baseline: Baseline,
        changes: Mapping[str, RecordedCase | None],
        vanished: Collection[str],
    ) -> "Update":
        """`baseline` is the one that was read, and `vanished` are its cases that the suite does not have."""
        suite, compared = destination.suite, destination.compared
        recording = compared and _suite_of(baseline, compared.name, compared.file)
        if recording and destination.replaces:
            return cls(suite.name, suite.file or recording.file, recording, changes)
        # Copy the cases that were not selected, so that they keep being compared with the same answers.
        gone = set(vanished)
        borrowed = {key: case for key, case in recording.cases.items() if key not in gone} if recording else {}
        return cls(suite.name, suite.file, None, {key: case for key, case in changes.items() if case}, borrowed)

    @property
    def seen(self) -> Mapping[str, RecordedCase]:
        """The suite's answers when the baseline was read."""
        return self.before.cases if self.before else self.inherited

    def target(self, baseline: Baseline) -> RecordedSuite | None:
        """The recording that this update changes. None if it makes a new one, or if that recording is gone."""
        own = _suite_of(baseline, self.name, self.file)
        return own or (self.before and _suite_of(baseline, self.before.name, self.before.file))

    def apply(self, baseline: Baseline) -> Baseline:
        """Raises ConflictError if another writer has since given one of these cases a different answer."""
        latest, seen = self.target(baseline), self.seen
        hint = "run `llm-canary check` to compare with their answers, then record again"
        if self.before and not latest:
            message = f"someone else moved or removed the answers of '{self.name}' in the meantime"
            raise ConflictError(f"{message}, so nothing was written", hint=hint)
        cases = {**self.inherited, **(latest.cases if latest else {})}
        if clashes := [key for key, new in self.changes.items() if cases.get(key) not in (seen.get(key), new)]:
            more = f" and {len(clashes) - 1} more" if len(clashes) > 1 else ""
            message = f"someone else recorded {clashes[0]}{more} in the meantime"
            raise ConflictError(f"{message}, so nothing was written", hint=hint)
        kept = {key: case for key, case in {**cases, **self.changes}.items() if case is not None}
        others = [suite for suite in baseline.suites if suite is not latest]
        return structs.replace(baseline, suites=[*others, RecordedSuite(name=self.name, file=self.file, cases=kept)])


def _suite_of(baseline: Baseline, name: str, file: str | None) -> RecordedSuite | None:
    return next((suite for suite in baseline.suites if (suite.name, suite.file) == (name, file)), None)
