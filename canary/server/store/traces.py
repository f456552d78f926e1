"""Traces with their steps and their policy, kept so that they can be read, and a draft tried on them."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from canary.server.errors import NotFoundError
from canary.server.store.database import Database
from canary.server.store.indexing import TRACE_STATUSES, digest_of
from canary.server.store.values import MAX_ID, equalities, marks, storable


class StoredTrace(Struct, frozen=True):
    id: int
    run_id: int
    number: int
    """Its index in the run's result."""
    created_at: str
    source: str
    trace_id: str
    step_count: int
    rank: int
    has_steps: bool
    """False if all that came was its timeline, or nothing."""
    digest: bytes
    """Of its steps, by which a log that is uploaded again is known."""

    @property
    def status(self) -> str:
        return TRACE_STATUSES[self.rank]

    @property
    def passed(self) -> bool:
        return self.status not in ("fail", "error")


class TraceFilter(Struct, frozen=True):
    run: int | None = None
    policy: str | None = None
    branch: str | None = None
    verdict: str | None = None
    """`pass` includes the traces that only warned or were waived."""
    rule: str | None = None


class RuleCount(Struct, frozen=True):
    run_id: int
    rule: str
    broken: int


_SELECT = """
SELECT traces.id, run_id, number, created_at, source, trace_id, step_count, rank, has_steps, digest
FROM traces JOIN runs ON runs.id = run_id WHERE {conditions} ORDER BY {order} LIMIT ? OFFSET ?
"""


class Traces:
    def __init__(self, database: Database) -> None:
        self._database = database

    def listed(self, only: TraceFilter, *, limit: int = 50, offset: int = 0) -> list[StoredTrace]:
        """Failures first, and within a verdict the latest run first."""
        conditions, values = equalities(run_id=only.run, name=only.policy, branch=only.branch)
        if only.verdict:
            compared, status = (">=", "warn") if only.verdict == "pass" else ("=", only.verdict)
            conditions.append(f"rank {compared} {TRACE_STATUSES.index(status)}")
        if only.rule:
            conditions.append("traces.id IN (SELECT trace FROM broken_rules WHERE rule = ?)")
            values.append(only.rule)
        return self._select(conditions, values, "rank, run_id DESC, number", limit, offset)

    def broken_rules(self, stored_ids: Sequence[int]) -> dict[int, list[str]]:
        rules: dict[int, list[str]] = {stored_id: [] for stored_id in stored_ids}
        query = f"SELECT trace, rule FROM broken_rules WHERE trace IN ({marks(stored_ids)})"
        for stored_id, rule in self._database.rows(query, stored_ids):
            rules[stored_id].append(rule)
        return rules

    def of_run(self, run_id: int) -> list[StoredTrace]:
        return self._select(["run_id = ?"], [run_id], "number", MAX_ID)

    def count(self, run_id: int) -> int:
        return int(self._database.rows("SELECT count(*) FROM traces WHERE run_id = ?", [run_id])[0][0])

    def get(self, stored_id: int) -> StoredTrace:
        if found := self._select(["traces.id = ?"], [stored_id], "number", 1):
            return found[0]
        raise _missing(stored_id)

    def steps(self, stored_id: int) -> bytes:
        """Packed."""
        if rows := self._database.rows("SELECT steps FROM traces WHERE id = ?", [stored_id]):
            return bytes(rows[0][0])
        raise _missing(stored_id)

    def size(self, stored_id: int) -> int:
        return sum(
            size for (size,) in self._database.rows("SELECT length(steps) FROM traces WHERE id = ?", [stored_id])
        )

    def policy(self, run_id: int) -> str | None:
        rows = self._database.rows("SELECT text FROM policies WHERE run_id = ?", [run_id])
        return rows[0][0] if rows else None

    def rule_counts(self, run_ids: Sequence[int]) -> list[RuleCount]:
        """The latest run first, and its rules in their order."""
        query = f"SELECT run_id, rule, broken FROM rules WHERE run_id IN ({marks(run_ids)})"
        return [RuleCount(*row) for row in self._database.rows(f"{query} ORDER BY run_id DESC, number", run_ids)]

    def attach(self, run_id: int, steps: Mapping[int, bytes], policy: str | None) -> None:
        """Adds what a run still lacks. `steps` are packed, by the trace's index."""
        rows = [storable([digest_of(packed), packed, run_id, number]) for number, packed in steps.items()]
        update = (
            "UPDATE traces SET has_steps = 1, digest = ?, steps = ? WHERE run_id = ? AND number = ? AND NOT has_steps"
        )
        with self._database.transaction() as connection:
            connection.executemany(update, rows)
            if policy is not None:
                insert = "INSERT OR IGNORE INTO policies SELECT id, ? FROM runs WHERE id = ?"
                connection.execute(insert, storable([policy, run_id]))

    def _select(
        self, conditions: Sequence[str], values: Sequence[Any], order: str, limit: int, offset: int = 0
    ) -> list[StoredTrace]:
        query = _SELECT.format(conditions=" AND ".join(conditions) or "true", order=order)
        return [StoredTrace(*row) for row in self._database.rows(query, [*values, limit, offset])]


def _missing(stored_id: int) -> NotFoundError:
    return NotFoundError(f"there is no stored trace {stored_id}", hint="it may have been pruned")
