"""Cases across runs."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from canary.results.stored import encode_json
from canary.server.store.database import Database
from canary.server.store.values import MAX_ID, marks, searchable

MAX_WORDS = 20


class CaseRun(Struct, frozen=True):
    run_id: int
    created_at: str
    kind: str
    branch: str | None
    commit: str | None
    status: str
    """As in a result, except that a case which drifted has `fail`."""
    flaky: bool
    """Its repeats within this run disagreed."""
    cost_usd: float | None
    """What all its tries spent."""
    latency_ms: float | None
    part: str | None


class RunCase(Struct, frozen=True):
    suite: str
    key: str
    status: str
    run_id: int


class FlakyCase(Struct, frozen=True):
    suite: str
    key: str
    runs: int
    failures: int
    flips: int
    """Changes between pass and fail from one run to the next of the same kind and branch."""
    flaky_runs: int
    """Runs in which its repeats disagreed."""


_HISTORY = """
SELECT run_id, created_at, kind, cases.branch, commit_sha, status, flaky, cases.cost_usd, cases.latency_ms, part
FROM cases INDEXED BY {index} JOIN runs ON runs.id = run_id
WHERE suite = ? AND key = ? AND run_id < ? {on_branch} ORDER BY run_id DESC LIMIT ?
"""

# One flip is a case that broke or was mended, so it takes two to be flaky.
_FLAKIEST = """
WITH outcomes AS (
    SELECT suite, key, status, flaky,
        status != lag(status) OVER (PARTITION BY suite, key, kind, runs.branch ORDER BY run_id) AS flipped
    FROM runs CROSS JOIN cases ON run_id = runs.id WHERE runs.id IN ({ids}) AND status IN ('pass', 'fail') {of_suite}
)
SELECT suite, key, count(*), sum(status = 'fail'), coalesce(sum(flipped), 0) AS flips, sum(flaky) AS flaky_runs
FROM outcomes GROUP BY suite, key HAVING flips > 1 OR flaky_runs > 0
ORDER BY flips + flaky_runs DESC, suite, key LIMIT ?
"""

_LISTED = """
SELECT cases.suite, cases.key, status, run_id FROM json_each(?) AS chosen
CROSS JOIN cases ON run_id = json_extract(chosen.value, '$[0]') {conditions}
ORDER BY status != 'fail', status != 'error', NOT flaky, cases.suite, cases.key LIMIT ? OFFSET ?
"""


class Cases:
    def __init__(self, database: Database) -> None:
        self._database = database

    def history(
        self, suite: str, key: str, *, branch: str | None = None, before: int | None = None, limit: int = 50
    ) -> list[CaseRun]:
        """Newest first. `key` is `PROVIDER/CASE`."""
        index, on_branch = ("cases_by_branch", "AND cases.branch = ?") if branch else ("cases_by_key", "")
        values = [suite, key, MAX_ID if before is None else before, *filter(None, [branch]), limit]
        return [
            msgspec.convert(dict(zip(CaseRun.__struct_fields__, row, strict=True)), CaseRun, strict=False)
            for row in self._database.rows(_HISTORY.format(index=index, on_branch=on_branch), values)
        ]

    def flakiest(self, run_ids: Sequence[int], *, suite: str | None = None, limit: int = 10) -> list[FlakyCase]:
        query = _FLAKIEST.format(ids=marks(run_ids), of_suite="AND suite = ?" if suite else "")
        return [FlakyCase(*row) for row in self._database.rows(query, [*run_ids, *filter(None, [suite]), limit])]

    def of_run(self, run_id: int, *, search: str = "", limit: int, offset: int = 0) -> list[RunCase]:
        """The most pressing first. Each word of `search` must be in a case's suite, provider or name."""
        return self._listed([(run_id,)], "", search, limit, offset)

    def of_suites(self, runs: dict[str, int], *, search: str = "", limit: int, offset: int = 0) -> list[RunCase]:
        """The same, with each suite's cases from a run of its own."""
        chosen = [(run_id, suite) for suite, run_id in runs.items()]
        return self._listed(chosen, "AND cases.suite = json_extract(chosen.value, '$[1]')", search, limit, offset)

    def _listed(self, chosen: Sequence[object], of_suite: str, search: str, limit: int, offset: int) -> list[RunCase]:
        words = searchable(search).split()[:MAX_WORDS]
        conditions = of_suite + " AND instr(searchable(cases.suite || ' ' || cases.key), ?)" * len(words)
        values = [encode_json(chosen).decode(), *words, limit, offset]
        return [RunCase(*row) for row in self._database.rows(_LISTED.format(conditions=conditions), values)]
