"""Answers of model APIs, kept on disk under a hash of what was asked."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from canary.diagnostics import Diagnostic, InputError, Place, warning
from canary.support.files import make_ignored_folder, read_bytes, write_atomically

VERSION = 2
CACHE_FOLDER = Path(".canary/cache")

T = TypeVar("T")


class _Entry(msgspec.Struct):
    version: int
    key: str
    value: msgspec.Raw


class ResponseCache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.warning: Diagnostic | None = None
        """Set once an answer could not be stored. The run goes on without it."""

    @staticmethod
    def key(*request: Any) -> str:
        # Keys are not sorted: the order of a schema's properties changes what a model writes.
        return hashlib.sha256(json.dumps([VERSION, *request], default=repr).encode()).hexdigest()

    def get(self, key: str, shape: type[T]) -> T | None:
        """None also for an entry that is damaged or of another version."""
        path = self._path(key)
        try:
            entry = msgspec.json.decode(read_bytes(path), type=_Entry) if path.is_file() else None
            if entry is None or (entry.version, entry.key) != (VERSION, key):
                return None
            return msgspec.json.decode(entry.value, type=shape)
        except (InputError, OSError, ValueError, RecursionError):
            return None

    def put(self, key: str, value: Any) -> None:
        entry = _Entry(VERSION, key, msgspec.Raw(msgspec.json.encode(value)))
        try:
            write_atomically(self._path(key), msgspec.json.encode(entry), private=True)
        except InputError:
            self.warning = warning(
                "answers could not be cached", Place(str(self.folder)), "make this folder writable, or drop --cache"
            )

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json"


def open_cache(folder: Path = CACHE_FOLDER) -> ResponseCache:
    with suppress(OSError):  # The cache warns when it cannot store an answer.
        make_ignored_folder(folder)
    return ResponseCache(folder.absolute())
