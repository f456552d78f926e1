"""The rows that are derived from a result, by which lists, charts and filters find it."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from canary.auditing.whole_steps import worth_keeping
from canary.reports.items import items_of
from canary.results.stored import AnyResult, encode_json
from canary.results.trace import TraceReport
from canary.server.store.figures import case_rows, figures_by_suite, figures_of, part_of
from canary.server.store.outlines import outline_of
from canary.server.store.values import marks, storable

TRACE_STATUSES = ("fail", "error", "warn", "waived", "pass")
"""A stored trace's rank is its place here."""


class Index:
    """Worked out before the transaction starts, so that other writers need not wait for that."""

    def __init__(
        self, result: AnyResult, steps: Mapping[int, bytes] | None = None, ids: Mapping[int, int] | None = None
    ) -> None:
        """By a trace's index: its packed steps, or its timeline stands in; and the id that it must keep, if any."""
        self._ids = ids or {}
        self._figures, self._part = figures_of(result), part_of(result)
        self._suites, self._cases = figures_by_suite(result), case_rows(result)
        self._rules: list[tuple[Any, ...]] = []
        self._traces: dict[int, tuple[tuple[Any, ...], set[str]]] = {}
        if isinstance(result, TraceReport):
            self._index_traces(result, steps or {})

    def _index_traces(self, report: TraceReport, steps: Mapping[int, bytes]) -> None:
        # By name, as filters and waivers go, so the rules of one policy key count together.
        by_trace = ({each.rule for each in trace.violations if not each.is_unjudged} for trace in report.traces)
        broken = Counter(rule for rules in by_trace for rule in rules)
        names = dict.fromkeys(each.rule for each in report.rules)
        self._rules = [(number, name, broken[name]) for number, name in enumerate(names)]
        items = items_of(report)
        for number in sorted({*worth_keeping(report.traces), *self._ids}):
            trace = report.traces[number]
            packed = steps.get(number) or outline_of(trace.timeline).packed()
            digest = digest_of(packed if number in steps else encode_json([trace.source, trace.id]) + packed)
            rank = TRACE_STATUSES.index(items[number].status)
            row = (trace.source, trace.id, trace.steps, rank, number in steps, digest, packed)
            self._traces[number] = row, {violation.rule for violation in trace.violations}

    def write(self, connection: sqlite3.Connection, run_id: int) -> None:
        """The run's own row must be there."""

        def insert(table: str, rows: Iterable[Sequence[Any]]) -> None:
            if values := [storable(row) for row in rows]:
                connection.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({marks(values[0])})", values)

        update = "UPDATE runs SET ok = ?, total = ?, cost_usd = ?, latency_ms = ?, part = ? WHERE id = ?"
        connection.execute(update, storable([*self._figures, self._part, run_id]))
        query = "SELECT name, branch, kind, verdict FROM runs WHERE id = ?"
        name, branch, kind, verdict = connection.execute(query, [run_id]).fetchone()
        names = self._suites | {name: self._figures}
        insert("run_names", ((run_id, each, branch, kind, verdict, *figures) for each, figures in names.items()))
        insert("cases", ((run_id, *row, branch) for row in self._cases))
        insert("rules", ((run_id, *row) for row in self._rules))
        for number, (row, rules) in self._traces.items():
            values = storable([self._ids.get(number), run_id, number, *row])
            stored_id = connection.execute(f"INSERT INTO traces VALUES ({marks(values)})", values).lastrowid
            insert("broken_rules", ((stored_id, rule) for rule in rules))


def digest_of(packed: bytes) -> bytes:
    return hashlib.sha256(packed).digest()[:16]
