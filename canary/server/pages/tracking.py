"""A case's latest results, and the flakiest cases, for the pages that show them."""

from itertools import accumulate
from typing import NamedTuple

from canary.server.store import Store
from canary.server.store.cases import CaseRun, FlakyCase, RunCase
from canary.server.store.runs import Kind, Run, RunFilter

FLAKY_RUNS = 50
FEWEST_FLAKY_RUNS = 3
"""It takes three runs to flip twice."""
STRIP_LENGTH = 20
WITH_CASES: tuple[Kind, ...] = ("run", "check")


class Tracked(NamedTuple):
    case: FlakyCase | RunCase
    strip: list[CaseRun]
    """Its latest results, the oldest first."""


class Flakiest(NamedTuple):
    cases: list[Tracked]
    runs: int


def flakiest(store: Store, name: str | None, branch: str | None, *, limit: int, case_results: int) -> Flakiest:
    """Looks at fewer runs where suites are large, so as to read about `case_results` rows at most."""
    recent = runs_with_cases(store, name, branch, FLAKY_RUNS)
    sizes = accumulate(run.total or 0 for run in recent)
    runs = recent[: sum(size <= case_results or index < FEWEST_FLAKY_RUNS for index, size in enumerate(sizes))]
    suite = name if any(run.name != name for run in runs) else None
    cases = store.cases.flakiest([run.id for run in runs], suite=suite, limit=limit)
    return Flakiest([track(store, case, branch) for case in cases], len(runs))


def track(store: Store, case: FlakyCase | RunCase, branch: str | None, up_to: int | None = None) -> Tracked:
    before = None if up_to is None else up_to + 1
    history = store.cases.history(case.suite, case.key, branch=branch, before=before, limit=STRIP_LENGTH)
    return Tracked(case, history[::-1])


def runs_with_cases(store: Store, name: str | None, branch: str | None, limit: int, *, whole: bool = True) -> list[Run]:
    pages = (store.runs.page(RunFilter(kind, name, branch), limit=limit, whole=whole) for kind in WITH_CASES)
    return sorted((run for page in pages for run in page), key=lambda run: -run.id)[:limit]
