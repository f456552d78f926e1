"""Finished samples, written as they come, so that a killed run can be continued.

Each run appends to a file of its own, and holds a lock beside it. A file that nobody holds is what a stopped run left.
"""

import os
import time
from collections.abc import Collection
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

import msgspec
from msgspec import Struct

from canary.diagnostics import InputError
from canary.results.run import Sample
from canary.results.stored import decode_json, encode_json
from canary.running.state import STATE_VERSION, SuiteState, take_lock
from canary.support.files import write_atomically


class Entry(Struct, kw_only=True):
    version: int = STATE_VERSION
    key: str
    repeat: int
    definition: str
    """A digest of all that decided the sample."""
    sample: Sample


class Journal:
    def __init__(self, state: SuiteState) -> None:
        self._state = state
        self._path = state.folder / f"{time.time_ns()}-{os.getpid()}.jsonl"
        self._file: IO[bytes] | None = None
        self._held = ExitStack()
        self._writable = True

    def read(self) -> dict[tuple[str, int], Entry]:
        """The latest entry for each key and repeat."""
        return {(entry.key, entry.repeat): entry for path in self._paths() for entry in _entries(path)}

    def add(self, entry: Entry) -> None:
        if not self._writable:
            return
        try:
            self._file = self._file or self._create()
            self._file.write(encode_json(entry) + b"\n")
        except OSError:
            self._writable = False

    def keep_only(self, keys: Collection[str]) -> None:
        """Forgets all other cases. Runs that are still going keep theirs."""
        if not self._paths():
            return
        with suppress(OSError), self._state.locked():
            for path in self._paths():
                with suppress(OSError, InputError):
                    _prune(path, keys)

    def close(self) -> None:
        self._held.close()

    def _paths(self) -> list[Path]:
        try:
            return sorted(self._state.folder.glob("*.jsonl"))
        except OSError:
            return []

    def _create(self) -> IO[bytes]:
        with self._state.locked():
            take_lock(self._path.with_suffix(".lock"), self._held, wait=False)
            descriptor = os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
            return self._held.enter_context(os.fdopen(descriptor, "ab", buffering=0))


def _entries(path: Path) -> list[Entry]:
    entries = []
    with suppress(OSError), path.open("rb") as file:
        for line in file:
            # A line that the kill tore, or that another version wrote, is a sample to run again.
            with suppress(ValueError, msgspec.ValidationError):
                entries.append(msgspec.convert(decode_json(line), Entry))
    return [entry for entry in entries if entry.version == STATE_VERSION]


def _prune(path: Path, keys: Collection[str]) -> None:
    with ExitStack() as held:
        if not take_lock(path.with_suffix(".lock"), held, wait=False):
            return
    path.with_suffix(".lock").unlink(missing_ok=True)
    kept = [entry for entry in _entries(path) if entry.key in keys] if keys else []
    # Deleted first, so that a rewrite which fails loses answers rather than keeps stale ones.
    path.unlink()
    if kept:
        write_atomically(path, b"".join(encode_json(entry) + b"\n" for entry in kept), private=True)
