"""The history: a row for each result, with the result itself kept apart."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct

from canary.results.check import CheckResult
from canary.results.common import UNEVALUATED, Status, now
from canary.results.stored import AnyResult, decode_json, encode_result
from canary.results.trace import TraceReport
from canary.server.errors import NotFoundError
from canary.server.origin import Origin
from canary.server.store.database import MAX_ID, Database, storable
from canary.server.store.figures import case_rows, figures_of, summary_of
from canary.server.store.legacy import old_result
from canary.server.store.traces import NewTrace, insert_traces, traces_of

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
    latency_ms: float | None
    """The median."""
    commit: str | None
    branch: str | None
    ci_url: str | None

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    @property
    def pass_rate(self) -> float | None:
        return (self.ok or 0) / self.total if self.total else None


_COLUMNS = (
    "created_at, kind, name, verdict, summary, baseline, ok, total, cost_usd, latency_ms, commit_sha, branch, ci_url"
)


class RunFilter(Struct, frozen=True):
    kind: Kind | None = None
    name: str | None = None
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
        traces: Sequence[NewTrace] | None = None,
    ) -> int:
        """The id, once the result is on disk. A second result with one `upload_id` gives the id of the first.

        Without `traces`, the steps that are kept come from the result's timelines.
        """
        origin = origin or Origin()
        values = (
            now(),
            result.__struct_config__.tag,
            result.policy if isinstance(result, TraceReport) else result.suite,
            "pass" if result.passed else "error" if result.exit_code >= UNEVALUATED else "fail",
            summary_of(result),
            result.baseline if isinstance(result, CheckResult) else None,
            *figures_of(result),
            origin.commit,
            origin.branch,
            origin.ci_url,
            upload_id,
        )
        payload, cases = encode_result(result), [storable(row) for row in case_rows(result)]
        traces = traces_of(result) if traces is None else traces
        with self._database.transaction() as connection:
            if (run_id := _uploaded(connection, upload_id)) is not None:
                return run_id
            insert = f"INSERT INTO runs ({_COLUMNS}, upload_id) VALUES ({_marks(values)})"
            run_id = connection.execute(insert, storable(values)).lastrowid or 0
            connection.execute("INSERT INTO payloads VALUES (?, ?)", (run_id, payload))
            connection.executemany(
                "INSERT OR IGNORE INTO cases VALUES (?, ?, ?, ?, ?, ?, ?)", [(run_id, *row) for row in cases]
            )
            insert_traces(connection, run_id, traces)
        return run_id

    def page(self, only: RunFilter | None = None, *, before: int | None = None, limit: int = 50) -> list[Run]:
        """Newest first. For the next page, pass the last id as `before`."""
        only = only or RunFilter()
        index, conditions, values = "", ["id < ?"], list[object]([MAX_ID if before is None else before])
        if only != RunFilter():
            # With every kind and verdict spelled out, SQLite reads one page from each stretch of an index and stops.
            named = {column: [value] for column, value in (("name", only.name), ("branch", only.branch)) if value}
            wanted: dict[str, Sequence[str]] = {
                **named,
                "kind": [only.kind] if only.kind else get_args(Kind),
                "verdict": [only.verdict] if only.verdict else get_args(Status),
            }
            index = f"INDEXED BY runs_by_{'_'.join(named) or 'kind'}"
            conditions += [f"{column} IN ({_marks(choices)})" for column, choices in wanted.items()]
            values += [choice for choices in wanted.values() for choice in choices]
        query = f"SELECT id, {_COLUMNS} FROM runs {index} WHERE {' AND '.join(conditions)} ORDER BY id DESC LIMIT ?"
        return [Run(*row) for row in self._database.rows(query, [*values, limit])]

    def get(self, run_id: int) -> Run:
        return Run(*self._one(f"SELECT id, {_COLUMNS} FROM runs WHERE id = ?", run_id))

    def payload(self, run_id: int) -> bytes:
        """The result's JSON as it was stored."""
        return bytes(self._one("SELECT payload FROM payloads WHERE run_id = ?", run_id)[0])

    def result(self, run_id: int) -> AnyResult:
        """What 0.4 stored comes back in today's form too."""
        run, fields = self.get(run_id), {}
        with suppress(ValueError):
            fields = decode_json(self.payload(run_id))
        if isinstance(fields, dict) and "format_version" in fields:
            result: AnyResult = msgspec.convert(fields, AnyResult)
            return result

        def upgraded(payload: object) -> AnyResult:
            known = {"kind": run.kind, "name": run.name, "created_at": run.created_at, "baseline": run.baseline or ""}
            return old_result(payload, passed=run.passed, **known)

        try:
            return upgraded(fields)
        except ValueError:
            return upgraded({})

    def names(self) -> list[str]:
        """Those of recent runs, to offer as filters."""
        return self._recent("name")

    def branches(self) -> list[str]:
        return self._recent("branch")

    def _recent(self, column: str) -> list[str]:
        recent = f"SELECT {column} AS value FROM runs ORDER BY id DESC LIMIT {RECENT_RUNS}"
        rows = self._database.rows(f"SELECT DISTINCT value FROM ({recent}) WHERE value IS NOT NULL ORDER BY value")
        return [value for (value,) in rows]

    def _one(self, query: str, run_id: int) -> Any:
        if rows := self._database.rows(query, [run_id]):
            return rows[0]
        raise NotFoundError(f"there is no run {run_id}", hint="it may have been pruned")


def _uploaded(connection: sqlite3.Connection, upload_id: str | None) -> int | None:
    row = connection.execute("SELECT id FROM runs WHERE upload_id = ?", storable([upload_id])).fetchone()
    return row[0] if row else None


def _marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))
