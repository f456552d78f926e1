"""Deriving every run's rows again from its result, for a database of version 3. Results stay as they are."""

import re
import sqlite3
from collections import defaultdict
from contextlib import suppress

from canary.auditing.whole_steps import KeptSteps
from canary.diagnostics import InputError, Place
from canary.results.check import CheckResult
from canary.results.stored import decode_json
from canary.results.trace import TraceReport
from canary.server.store.figures import summary_of
from canary.server.store.indexing import Index
from canary.server.store.legacy import stored_result
from canary.server.store.outlines import with_masks
from canary.server.store.values import storable
from canary.traces.native import make_step

_ACCEPTED = re.compile(r"accepted (.+) from run (\d{1,18})", re.DOTALL)


def reindex(connection: sqlite3.Connection) -> None:
    runs = connection.execute("SELECT id, kind, name, verdict, created_at, baseline FROM runs").fetchall()
    for run_id, kind, name, verdict, created_at, baseline in runs:
        (payload,) = connection.execute("SELECT payload FROM payloads WHERE run_id = ?", (run_id,)).fetchone()
        result = stored_result(
            payload, kind=kind, name=name, passed=verdict == "pass", created_at=created_at, baseline=baseline or ""
        )
        ids, steps = _old_traces(connection, run_id, result) if isinstance(result, TraceReport) else ({}, {})
        Index(result, steps, ids).write(connection, run_id)
        if isinstance(result, CheckResult) and result.engine == "0.4":
            connection.execute("UPDATE runs SET ok = NULL, total = NULL WHERE id = ?", (run_id,))
        elif isinstance(result, CheckResult):
            connection.execute("UPDATE runs SET summary = ? WHERE id = ?", (summary_of(result), run_id))
    versions = connection.execute("SELECT name, version, note FROM baseline_versions ORDER BY version").fetchall()
    for name, version, note in versions:
        if found := _ACCEPTED.fullmatch(note):
            insert = "INSERT OR REPLACE INTO acceptances SELECT id, ?, ? FROM runs WHERE id = ? AND baseline = ?"
            connection.execute(insert, (found[1], version, int(found[2]), name))


def _old_traces(
    connection: sqlite3.Connection, run_id: int, report: TraceReport
) -> tuple[dict[int, int], dict[int, bytes]]:
    """By the trace's index: its id, which links hold, and its steps if it was posted, and so kept whole."""
    numbers = defaultdict(list)
    for number, trace in reversed(list(enumerate(report.traces))):
        numbers[tuple(storable([trace.source, trace.id]))].append(number)
    ids, steps = {}, {}
    query = "SELECT id, source, trace_id, complete, steps FROM old_traces WHERE run_id = ? ORDER BY id"
    for stored_id, source, trace_id, complete, lines in connection.execute(query, (run_id,)).fetchall():
        if numbers[source, trace_id]:
            ids[number := numbers[source, trace_id].pop()] = stored_id
            # A mask may have left a step that no longer reads. Its timeline then stands in.
            with suppress(ValueError, InputError):
                if complete:
                    whole = [make_step(fields, Place(source)) for fields in decode_json(lines)]
                    steps[number] = KeptSteps(steps=whole, masked=with_masks(whole)).packed()
    return ids, steps
