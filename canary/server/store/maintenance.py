"""Backing up and pruning. Both are safe while a server uses the file."""

import os
import secrets
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from canary.diagnostics import InputError, Place
from canary.server.store.database import Database, explained, open_read_only
from canary.server.store.migrations import STEPS, schema_version
from canary.server.store.values import MAX_ID

PRUNE_BATCH = 200


def back_up(source: Path, target: Path) -> None:
    """Writes one consistent file, leaving the source as it is, whatever release made it."""
    _require(source)
    if os.path.lexists(target):
        raise InputError("this file exists already", Place(str(target)), "name a new file for the backup")
    draft = target.with_name(f".{secrets.token_hex(6)}.tmp")
    with explained(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(0o600)
    try:
        with explained(source), closing(open_read_only(source)) as old, closing(sqlite3.connect(draft)) as new:
            old.backup(new)
            new.execute("PRAGMA journal_mode = DELETE")
        with explained(target):
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def prune_runs(path: Path, *, older_than_days: int | None, keep: int | None, dry_run: bool = False) -> int:
    """Deletes the runs that are old enough and not among the latest `keep`, and returns their number."""
    _require(path)
    with explained(path), closing(open_read_only(path)) as connection:
        # Upgrading it here would break an older server that still has it open.
        if schema_version(connection, path) < len(STEPS):
            hint = "start `llm-canary serve` on it once, which upgrades it"
            raise InputError("this database is from an earlier llm-canary", Place(str(path)), hint)
    cutoff = (datetime.now(UTC) - timedelta(days=older_than_days or 0)).isoformat(timespec="seconds")
    query = """
        SELECT id FROM (SELECT id, created_at FROM runs ORDER BY id DESC LIMIT ? OFFSET ?)
        WHERE ? OR datetime(created_at) <= datetime(?)
    """
    with closing(Database(path)) as database, explained(path):
        doomed = database.rows(query, [MAX_ID, keep or 0, older_than_days is None, cutoff])
        # In batches, so that a running server's writes get their turn.
        for start in range(0, 0 if dry_run else len(doomed), PRUNE_BATCH):
            with database.transaction() as connection:
                connection.execute("PRAGMA secure_delete = ON")
                connection.executemany("DELETE FROM runs WHERE id = ?", doomed[start : start + PRUNE_BATCH])
        if doomed and not dry_run:
            # What was deleted would otherwise linger in the write-ahead log.
            database.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    return len(doomed)


def _require(path: Path) -> None:
    if not path.is_file():
        raise InputError("there is no database here", Place(str(path)), "name the server's file with --db")
