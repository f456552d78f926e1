"""A session's steps, kept between processes in a SQLite file of its own.

Each event is one transaction, so parallel calls are decided one at a time, and a killed hook leaves no partial event.
"""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from canary.diagnostics import InputError, Place, UnavailableError
from canary.hooks.entries import HistoryEntry
from canary.wording import phrase

FORMAT_VERSION = 1
KEPT_DAYS = 30
LOCK_SECONDS = 20

_DECODER = msgspec.json.Decoder(HistoryEntry)
_MARKER_PREFIX = "llm-canary-hook-"


class LostHistoryError(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(phrase("hook.history.lost"), Place(str(path)))


def history_path(agent: str, session: str, policy: str) -> Path:
    """Each policy has its own history, since a session may have two hooks that mask different things."""
    base = os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA") or ""
    folder = Path(base) if os.path.isabs(base) else Path.home() / ".local/state"
    return folder / "llm-canary/hooks" / f"{agent}-{_hashed(f'{session} {policy}')}.sqlite"


class History:
    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self._database, self.path = database, path
        version = database.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise InputError(phrase("hook.history.newer"), Place(str(path)))
        self.exists: bool = version > 0
        rows = database.execute("SELECT entry FROM entries ORDER BY position") if self.exists else ()
        self.entries = [_DECODER.decode(row) for (row,) in rows]

    @property
    def is_lost(self) -> bool:
        return not self.exists and _marker_file(self.path).exists()

    def start_with(self, entries: list[HistoryEntry]) -> None:
        self._database.execute("DROP TABLE IF EXISTS entries")
        self._database.execute("CREATE TABLE entries (position INTEGER PRIMARY KEY, entry BLOB NOT NULL)")
        self._database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        self.exists, self.entries = True, []
        for entry in entries:
            self.put(entry)

    def put(self, entry: HistoryEntry, position: int | None = None) -> None:
        """Appends the entry, or replaces the one at `position`."""
        position = len(self.entries) if position is None else position
        self.entries[position : position + 1] = [entry]
        fields = msgspec.to_builtins(entry)
        fields["step"] = {name: value for name, value in fields["step"].items() if value is not None}
        self._database.execute("REPLACE INTO entries VALUES (?, ?)", (position, msgspec.json.encode(fields)))


@contextmanager
def opened(path: Path) -> Iterator[History]:
    """Holds the session's lock, and keeps the changes unless the block raises."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.parent.chmod(0o700)
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
        with closing(sqlite3.connect(path, timeout=LOCK_SECONDS, isolation_level=None)) as database:
            database.execute("BEGIN IMMEDIATE")
            history = History(database, path)
            is_new = not history.exists
            yield history
            database.execute("COMMIT")
    except (OSError, sqlite3.Error, msgspec.DecodeError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        damages = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
        if isinstance(error, msgspec.DecodeError) or code in damages:
            raise LostHistoryError(path) from None
        reason = getattr(error, "strerror", None) or str(error)
        raise UnavailableError(phrase("hook.history.unusable", reason=reason), Place(str(path))) from None
    if is_new:
        _prune(path)
        with suppress(OSError):
            os.close(os.open(_marker_file(path), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))


def _marker_file(path: Path) -> Path:
    """An empty file in another folder, by which a deleted history is told from one that has not begun."""
    return Path(tempfile.gettempdir(), _MARKER_PREFIX + _hashed(str(path)))


def _prune(current: Path) -> None:
    oldest = time.time() - KEPT_DAYS * 86_400
    for file in current.parent.glob("*.sqlite*"):
        with suppress(OSError):
            if file.stat().st_mtime < oldest:
                _marker_file(file).unlink(missing_ok=True)
                shutil.rmtree(file.with_suffix(".judge"), ignore_errors=True)
                file.unlink()


def _hashed(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:32]
