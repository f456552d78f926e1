"""The history: a row for each result, with the result itself kept apart."""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args

from msgspec import Struct

from canary.results.check import CheckResult
from canary.results.common import UNEVALUATED, Status, now
from canary.results.stored import AnyResult, encode_result
from canary.results.trace import TraceReport
from canary.server.errors import NotFoundError
from canary.server.origin import Origin
from canary.server.store.database import Database
from canary.server.store.figures import Figures, summary_of
from canary.server.store.indexing import Index
from canary.server.store.legacy import stored_result
from canary.server.store.values import MAX_ID, marks, storable

Kind = Literal["run", "check", "trace"]

RECENT_RUNS = 1_000


class Run(Struct, frozen=True):
    id: int
    created_at: str
    kind: Kind
    name: str
    verdict: Status
    summary: str
    baseline: str | None
    ok: int | None
    total: int | None
    """Cases, without those skipped or expected to fail; or traces. None for a check by 0.4, which kept no cases."""
    cost_usd: float | None
    """What it spent, judges included."""
    latency_ms: float | None
    """The median."""
    commit: str | None
    branch: str | None
    ci_url: str | None
    part: str | None
    """Such as `shard 1/4` or `selected cases`. None for a whole run."""

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    @property
    def pass_rate(self) -> float | None:
        return (self.ok or 0) / self.total if self.total else None


_COLUMNS = (
    "id, created_at, kind, name, verdict, summary, baseline, ok, total, cost_usd, latency_ms, commit_sha, branch, "
    "ci_url, part"
)


class RunFilter(Struct, frozen=True):
    kind: Kind | None = None
    name: str | None = None
    """Suites that ran together are also found under each one's name."""
    branch: str | None = None
    verdict: Status | None = None


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self,
        result: AnyResult,
        origin: Origin | None = None,
        *,
        upload_id: str | None = None,
        steps: Mapping[int, bytes] | None = None,
        policy: str | None = None,
    ) -> int:
        """The id, once the result is on disk. A second result with one `upload_id` gives the id of the first."""
        origin = origin or Origin()
        values = {
            "created_at": now(),
            "kind": result.__struct_config__.tag,
            "name": result.policy if isinstance(result, TraceReport) else result.suite,
            "verdict": "pass" if result.passed else "error" if result.exit_code >= UNEVALUATED else "fail",
            "summary": summary_of(result),
            "baseline": result.baseline if isinstance(result, CheckResult) else None,
            "commit_sha": origin.commit,
            "branch": origin.branch,
            "ci_url": origin.ci_url,
            "upload_id": upload_id,
        }
        row, payload, index = storable(list(values.values())), encode_result(result), Index(result, steps)
        with self._database.transaction() as connection:
            if (run_id := _uploaded(connection, upload_id)) is not None:
                return run_id
            run_id = connection.execute(f"INSERT INTO runs ({', '.join(values)}) VALUES ({marks(row)})", row).lastrowid
            assert run_id is not None
            connection.execute("INSERT INTO payloads VALUES (?, ?)", (run_id, payload))
            index.write(connection, run_id)
            if policy is not None:
                connection.execute("INSERT INTO policies VALUES (?, ?)", storable([run_id, policy]))
        return run_id

    def page(
        self, only: RunFilter | None = None, *, before: int | None = None, limit: int = 50, whole: bool = False
    ) -> list[Run]:
        """Newest first. For the next page, pass the last id as `before`. `whole` leaves out partial runs."""
        only = only or RunFilter()
        table, key = ("run_names", "run_id") if only.name else ("runs", "id")
        index, conditions, values = "", [f"{key} < ?"], list[object]([MAX_ID if before is None else before])
        if only != RunFilter():
            # With every kind and verdict spelled out, SQLite reads one page from each stretch of an index and stops.
            named = {column: [value] for column, value in (("name", only.name), ("branch", only.branch)) if value}
            wanted: dict[str, Sequence[str]] = {
                **named,
                "kind": [only.kind] if only.kind else get_args(Kind),
                "verdict": [only.verdict] if only.verdict else get_args(Status),
            }
            index = f"INDEXED BY runs_by_{'_'.join(named) or 'kind'}"
            conditions += [f"{column} IN ({marks(choices)})" for column, choices in wanted.items()]
            values += [choice for choices in wanted.values() for choice in choices]
        if whole:
            conditions.append("(SELECT part FROM runs WHERE id = run_id) IS NULL" if only.name else "part IS NULL")
        ids = f"SELECT {key} FROM {table} {index} WHERE {' AND '.join(conditions)} ORDER BY {key} DESC LIMIT ?"
        query = f"SELECT {_COLUMNS} FROM runs WHERE id IN ({ids}) ORDER BY id DESC"
        return [Run(*row) for row in self._database.rows(query, [*values, limit])]

    def shares(self, name: str, run_ids: Sequence[int]) -> dict[int, Figures]:
        """One suite's figures in each of these runs, in which others may have run too."""
        query = f"SELECT run_id, ok, total, cost_usd, latency_ms FROM run_names WHERE run_id IN ({marks(run_ids)})"
        return {
            run_id: Figures(*row) for run_id, *row in self._database.rows(f"{query} AND +name = ?", [*run_ids, name])
        }

    def get(self, run_id: int) -> Run:
        return Run(*self._one(f"SELECT {_COLUMNS} FROM runs WHERE id = ?", run_id))

    def payload(self, run_id: int) -> bytes:
        """The result's JSON as it was stored."""
        return bytes(self._one("SELECT payload FROM payloads WHERE run_id = ?", run_id)[0])

    def result(self, run_id: int) -> AnyResult:
        run = self.get(run_id)
        known = {"kind": run.kind, "name": run.name, "created_at": run.created_at, "baseline": run.baseline or ""}
        return stored_result(self.payload(run_id), passed=run.passed, **known)

    def names(self, *kinds: Kind) -> list[str]:
        """Those of recent runs, to offer as filters: each suite's, and not the joint name of several."""
        query = f"""
            SELECT DISTINCT each.name FROM (SELECT id, name, kind FROM runs ORDER BY id DESC LIMIT {RECENT_RUNS}) AS run
            CROSS JOIN run_names AS each ON run_id = id WHERE run.kind IN ({marks(kinds or get_args(Kind))})
            AND (each.name != run.name OR (SELECT count(*) FROM run_names WHERE run_id = id) < 3) ORDER BY 1
        """
        return [name for (name,) in self._database.rows(query, kinds or get_args(Kind))]

    def branches(self) -> list[str]:
        recent = f"SELECT branch FROM runs ORDER BY id DESC LIMIT {RECENT_RUNS}"
        rows = self._database.rows(f"SELECT DISTINCT branch FROM ({recent}) WHERE branch IS NOT NULL ORDER BY 1")
        return [branch for (branch,) in rows]

    def _one(self, query: str, run_id: int) -> Any:
        if rows := self._database.rows(query, [run_id]):
            return rows[0]
        raise NotFoundError(f"there is no run {run_id}", hint="it may have been pruned")


def _uploaded(connection: sqlite3.Connection, upload_id: str | None) -> int | None:
    row = connection.execute("SELECT id FROM runs WHERE upload_id = ?", storable([upload_id])).fetchone()
    return row[0] if row else None
