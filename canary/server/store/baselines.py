"""Shared baselines. A version is never changed or removed: every write adds one."""

import sqlite3
from collections.abc import Callable, Sequence

from msgspec import Struct

from canary.drift.baseline import EMPTY, Baseline, decode_baseline, encode_baseline
from canary.drift.updating import ConflictError, Update
from canary.results.common import now
from canary.server.errors import NotFoundError
from canary.server.origin import Origin
from canary.server.store.database import Database
from canary.server.store.values import MAX_ID, storable


class BaselineVersion(Struct, frozen=True):
    name: str
    version: int
    """From 1."""
    created_at: str
    note: str
    cases: int
    commit: str | None
    branch: str | None
    ci_url: str | None


_SELECT = "SELECT name, version, created_at, note, cases, commit_sha, branch, ci_url FROM baseline_versions"

# Hops from name to name along the index, so that old versions are never read.
_LATEST = f"""
WITH RECURSIVE names (each) AS (
    SELECT min(name) FROM baseline_versions
    UNION ALL SELECT (SELECT min(name) FROM baseline_versions WHERE name > each) FROM names WHERE each IS NOT NULL
)
{_SELECT} WHERE rowid IN (
    SELECT (SELECT rowid FROM baseline_versions WHERE name = each ORDER BY version DESC LIMIT 1) FROM names
) ORDER BY name
"""


class Baselines:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[BaselineVersion]:
        """The latest version of each."""
        return [BaselineVersion(*row) for row in self._database.rows(_LATEST)]

    def versions(self, name: str, *, before: int | None = None, limit: int = 50) -> list[BaselineVersion]:
        """Newest first; empty for an unknown name."""
        query = f"{_SELECT} WHERE name = ? AND version < ? ORDER BY version DESC LIMIT ?"
        rows = self._database.rows(query, [name, MAX_ID if before is None else before, limit])
        return [BaselineVersion(*row) for row in rows]

    def find(self, name: str, version: int | None = None) -> tuple[BaselineVersion, Baseline] | None:
        """The latest, unless a version is named."""
        with self._database.connection() as connection:
            return _read(connection, name, version)

    def get(self, name: str, version: int | None = None) -> tuple[BaselineVersion, Baseline]:
        if found := self.find(name, version):
            return found
        if version is not None:
            raise NotFoundError(f"baseline {name!r} has no version {version}")
        raise no_such_baseline(name)

    def update(self, name: str, update: Update, note: str, origin: Origin | None = None) -> BaselineVersion:
        return self._write(name, lambda _, latest: update.apply(latest), note, origin)

    def replace(
        self, name: str, baseline: Baseline, base_version: int, note: str, origin: Origin | None = None
    ) -> BaselineVersion:
        """Raises ConflictError unless `base_version` is the latest; 0 stands for none."""

        def change(version: int, latest: Baseline) -> Baseline:
            # A retry of a write that went through is no conflict.
            if version != base_version and encode_baseline(latest) != encode_baseline(baseline):
                raise ConflictError(
                    f"baseline {name!r} is at version {version}, and this change was made to version {base_version}",
                    hint="fetch the latest version and make the change again",
                )
            return baseline

        return self._write(name, change, note, origin)

    def accept(
        self, name: str, update: Update, note: str, origin: Origin, *, run_id: int, keys: Sequence[str]
    ) -> BaselineVersion:
        """An update from a check, which remembers the version that it made."""

        def remember(connection: sqlite3.Connection, version: int) -> None:
            rows = (storable([run_id, key, version]) for key in keys)
            connection.executemany("INSERT OR REPLACE INTO acceptances VALUES (?, ?, ?)", rows)

        return self._write(name, lambda _, latest: update.apply(latest), note, origin, remember)

    def accepted(self, run_id: int) -> Callable[[str], int | None]:
        """Gives the version in which a case was last accepted from this check."""
        versions = dict(self._database.rows("SELECT key, version FROM acceptances WHERE run_id = ?", [run_id]))
        return lambda key: versions.get(storable([key])[0])

    def restore(self, name: str, version: int, base_version: int | None = None) -> BaselineVersion:
        """With `base_version`, raises ConflictError unless that is still the latest."""
        _, baseline = self.get(name, version)
        if base_version is None:
            return self._write(name, lambda *_: baseline, restoring_note(version), None)
        return self.replace(name, baseline, base_version, restoring_note(version))

    def _write(
        self,
        name: str,
        change: Callable[[int, Baseline], Baseline],
        note: str,
        origin: Origin | None,
        written: Callable[[sqlite3.Connection, int], None] = lambda *_: None,
    ) -> BaselineVersion:
        """Adds no version if nothing changes."""
        origin = origin or Origin()
        with self._database.transaction() as connection:
            previous, old = _read(connection, name, None) or (None, EMPTY)
            version = previous.version if previous else 0
            new = change(version, old)
            payload = encode_baseline(new)
            if previous and payload == encode_baseline(old):
                return previous
            row = storable(
                [name, version + 1, now(), note, new.case_count, origin.commit, origin.branch, origin.ci_url]
            )
            connection.execute("INSERT INTO baseline_versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", [*row, payload])
            written(connection, version + 1)
        return BaselineVersion(*row)


def restoring_note(version: int) -> str:
    return f"restored version {version}"


def no_such_baseline(name: str) -> NotFoundError:
    return NotFoundError(f"there is no baseline {name!r}", hint="record it first, with PUT or `llm-canary record`")


def _read(connection: sqlite3.Connection, name: str, version: int | None) -> tuple[BaselineVersion, Baseline] | None:
    bounds = (1, MAX_ID) if version is None else (version, version)
    query = f"{_SELECT} WHERE name = ? AND version BETWEEN ? AND ? ORDER BY version DESC LIMIT 1"
    if not (row := connection.execute(query, storable([name, *bounds])).fetchone()):
        return None
    query = "SELECT payload FROM baseline_versions WHERE name = ? AND version = ?"
    (payload,) = connection.execute(query, row[:2]).fetchone()
    return BaselineVersion(*row), decode_baseline(payload.decode("utf-8", "replace"), f"baseline {name!r}")
