"""The schema, as the steps that lead to it. A released step is never changed: add another."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from canary.diagnostics import InputError, Place
from canary.server.store.reindexing import reindex

_SCHEMA_0_4 = """
CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY AUTOINCREMENT, created_at TEXT NOT NULL, kind TEXT NOT NULL,
    name TEXT NOT NULL, passed INTEGER NOT NULL, summary TEXT NOT NULL, payload TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS baselines (name TEXT PRIMARY KEY, updated_at TEXT NOT NULL, payload TEXT NOT NULL)
"""

_SCHEMA_1_0 = """
ALTER TABLE runs RENAME TO old_runs;
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, created_at TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
    verdict TEXT NOT NULL, summary TEXT NOT NULL, baseline TEXT, ok INTEGER, total INTEGER, cost_usd REAL,
    latency_ms REAL, commit_sha TEXT, branch TEXT, ci_url TEXT, upload_id TEXT UNIQUE);
CREATE INDEX runs_by_kind ON runs (kind, verdict);
CREATE INDEX runs_by_name ON runs (name, kind, verdict);
CREATE INDEX runs_by_branch ON runs (branch, kind, verdict);
CREATE INDEX runs_by_name_branch ON runs (name, branch, kind, verdict);
CREATE TABLE payloads (run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE, payload BLOB NOT NULL);
CREATE TABLE cases (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, suite TEXT NOT NULL, key TEXT NOT NULL,
    status TEXT NOT NULL, flaky INTEGER NOT NULL, cost_usd REAL, latency_ms REAL,
    PRIMARY KEY (run_id, suite, key)) WITHOUT ROWID;
CREATE INDEX cases_by_key ON cases (suite, key, run_id);
CREATE TABLE traces (
    id INTEGER PRIMARY KEY AUTOINCREMENT, run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    source TEXT NOT NULL, trace_id TEXT NOT NULL, step_count INTEGER NOT NULL, passed INTEGER NOT NULL,
    complete INTEGER NOT NULL, steps BLOB NOT NULL);
CREATE INDEX traces_by_run ON traces (run_id);
CREATE TABLE baseline_versions (
    name TEXT NOT NULL, version INTEGER NOT NULL, created_at TEXT NOT NULL, note TEXT NOT NULL,
    cases INTEGER NOT NULL, commit_sha TEXT, branch TEXT, ci_url TEXT, payload BLOB NOT NULL,
    PRIMARY KEY (name, version));
CREATE TABLE sessions (digest TEXT PRIMARY KEY, expires_at REAL NOT NULL);

INSERT INTO runs (id, created_at, kind, name, verdict, summary, baseline)
    SELECT id, created_at,
        CASE WHEN kind = 'trace' THEN 'trace' WHEN kind LIKE 'baseline:%' THEN 'check' ELSE 'run' END,
        name, CASE WHEN passed THEN 'pass' ELSE 'fail' END, summary,
        CASE WHEN kind LIKE 'baseline:%' THEN substr(kind, 10) END
    FROM old_runs;
INSERT INTO payloads SELECT id, CAST(payload AS BLOB) FROM old_runs;
INSERT INTO baseline_versions (name, version, created_at, note, cases, payload)
    SELECT name, 1, updated_at, 'recorded by llm-canary 0.4',
        CASE WHEN json_valid(payload) THEN (SELECT count(*) FROM json_each(payload, '$.cases')) ELSE 0 END,
        CAST(payload AS BLOB)
    FROM baselines;
DROP TABLE old_runs;
DROP TABLE baselines
"""

_SCHEMA_4 = """
ALTER TABLE runs ADD COLUMN part TEXT;
DROP INDEX runs_by_name;
DROP INDEX runs_by_name_branch;
CREATE TABLE run_names (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, name TEXT NOT NULL, branch TEXT, kind TEXT NOT NULL,
    verdict TEXT NOT NULL, ok INTEGER, total INTEGER, cost_usd REAL, latency_ms REAL,
    PRIMARY KEY (run_id, name)) WITHOUT ROWID;
CREATE INDEX runs_by_name ON run_names (name, kind, verdict, run_id);
CREATE INDEX runs_by_name_branch ON run_names (name, branch, kind, verdict, run_id);
DELETE FROM cases;
ALTER TABLE cases ADD COLUMN branch TEXT;
CREATE INDEX cases_by_branch ON cases (suite, key, branch, run_id);
CREATE TABLE acceptances (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, key TEXT NOT NULL, version INTEGER NOT NULL,
    PRIMARY KEY (run_id, key)) WITHOUT ROWID;
CREATE TABLE policies (run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE, text TEXT NOT NULL);
CREATE TABLE rules (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, number INTEGER NOT NULL, rule TEXT NOT NULL,
    broken INTEGER NOT NULL, PRIMARY KEY (run_id, number)) WITHOUT ROWID;
ALTER TABLE traces RENAME TO old_traces;
CREATE TABLE traces (
    id INTEGER PRIMARY KEY AUTOINCREMENT, run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    number INTEGER NOT NULL, source TEXT NOT NULL, trace_id TEXT NOT NULL, step_count INTEGER NOT NULL,
    rank INTEGER NOT NULL, has_steps INTEGER NOT NULL, digest BLOB NOT NULL, steps BLOB NOT NULL);
CREATE UNIQUE INDEX traces_of_run ON traces (run_id, number);
CREATE INDEX traces_by_rank ON traces (rank, run_id DESC, number);
INSERT INTO sqlite_sequence SELECT 'traces', seq FROM sqlite_sequence WHERE name = 'old_traces';
CREATE TABLE broken_rules (
    trace INTEGER NOT NULL REFERENCES traces ON DELETE CASCADE, rule TEXT NOT NULL,
    PRIMARY KEY (trace, rule)) WITHOUT ROWID;
CREATE INDEX traces_by_rule ON broken_rules (rule, trace)
"""


def _script(statements: str) -> Callable[[sqlite3.Connection], None]:
    def run(connection: sqlite3.Connection) -> None:
        # Not `executescript`, which would commit the transaction that makes a migration all or nothing.
        for statement in statements.split(";"):
            connection.execute(statement)

    return run


def _to_version_4(connection: sqlite3.Connection) -> None:
    _script(_SCHEMA_4)(connection)
    reindex(connection)
    connection.execute("DROP TABLE old_traces")


# Version 3 differs from 2 only in derived rows, which the step after it makes anew.
STEPS = (_script(_SCHEMA_0_4), _script(_SCHEMA_1_0), _script(""), _to_version_4)


def schema_version(connection: sqlite3.Connection, path: Path) -> int:
    """Raises InputError for a database that this release must leave alone."""
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(STEPS):
        raise InputError(
            f"this database is from a newer llm-canary: its version is {version}, and this reads up to {len(STEPS)}",
            Place(str(path)),
            "upgrade llm-canary, or name another file with --db",
        )
    tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    columns = {name for (name,) in connection.execute("SELECT name FROM pragma_table_info('runs')")}
    if version < 0 or ((tables or version) and not columns >= {"created_at", "kind", "name", "summary"}):
        raise InputError("this is another program's database", Place(str(path)), "name another file with --db")
    return version


def migrate(connection: sqlite3.Connection, path: Path) -> None:
    version = schema_version(connection, path)
    for number, step in enumerate(STEPS[version:], version + 1):
        step(connection)
        connection.execute(f"PRAGMA user_version = {number}")
