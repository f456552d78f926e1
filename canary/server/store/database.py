"""Connections and transactions."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from canary.diagnostics import InputError, Place
from canary.server.store.migrations import migrate, schema_version
from canary.server.store.values import searchable, storable

BUSY_SECONDS = 60


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: SimpleQueue[sqlite3.Connection] = SimpleQueue()
        # SQLite makes waiting writers poll; a lock hands over at once.
        self._writer = threading.Lock()
        with explained(path):
            self._prepare()

    def _prepare(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self.path.exists():
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        with closing(open_read_only(self.path)) as connection:
            schema_version(connection, self.path)
        with self.connection() as connection:
            connection.execute("PRAGMA journal_mode = WAL")
        with self.transaction() as connection:
            migrate(connection, self.path)

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        try:
            connection = self._idle.get_nowait()
        except Empty:
            connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            # FULL, so that a commit outlasts a power cut as well as a kill.
            connection.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
            connection.create_function("searchable", 1, searchable, deterministic=True)
        try:
            yield connection
        finally:
            self._idle.put(connection)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Commits at the end of the block, or rolls back if it raises."""
        with self._writer, self.connection() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def rows(self, query: str, values: Sequence[Any] = ()) -> list[Any]:
        with self.connection() as connection:
            return connection.execute(query, storable(values)).fetchall()

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()


def open_read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", timeout=BUSY_SECONDS, uri=True)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"cannot use this database: {cause}", Place(str(path)), "check the path, its permissions and the free space"
        ) from None
