"""The ways in which recorded samples differ from each other. A new answer may differ in the same ways."""

from collections.abc import Sequence

from canary.drift.text.change import Change

SCORE_MARGIN = 0.15

_OPEN_ENDED = frozenset({"added", "dropped", "meaning", "unsupported", "similarity"})


class SampleVariation:
    """Built from the changes from one sample to each of the others."""

    def __init__(self, changes: Sequence[Change]) -> None:
        self._subjects = {(change.path, change.subject) for change in changes if change.subject}
        self._kinds = {(change.path, change.kind) for change in changes}
        self._open_ended = {change.path for change in changes if change.kind in _OPEN_ENDED}
        self._incomparable = {change.path for change in changes if _hides_the_rest(change)}
        self._scores = sorted((change.score, change.path) for change in changes if change.score is not None)

    def covers(self, change: Change) -> bool:
        if change.score is not None:
            # Dissimilar samples lower the required score, but do not switch the check off.
            return any(path == change.path and change.score >= score - SCORE_MARGIN for score, path in self._scores)
        if change.kind in ("language", "refusal", "truncation"):
            return (change.path, change.kind) in self._kinds
        if any(path in self._incomparable for path in _enclosing(change.path)):
            return True
        if change.subject:
            return (change.path, change.subject) in self._subjects
        return change.path in self._open_ended or (change.path, change.kind) in self._kinds


def _hides_the_rest(change: Change) -> bool:
    """After such a change, the parts below it were not compared."""
    return change.kind in ("language", "refusal") or (change.kind == "json" and change.subject != "value")


def _enclosing(path: str) -> list[str]:
    return ["", path, *(path[:end] for end, character in enumerate(path) if character in ".[")]
