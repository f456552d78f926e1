"""What runs of a suite leave under `.canary/` for later ones. It is a convenience, so losing it fails nothing."""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from canary.diagnostics import InputError
from canary.results.stored import decode_json, encode_json
from canary.running.sharding import fingerprint
from canary.support.files import make_ignored_folder, write_atomically

STATE_VERSION = 1
STATE_FOLDER = Path(".canary/runs")


def take_lock(path: Path, held: ExitStack, *, wait: bool) -> bool:
    """Holds the lock until `held` closes or the process dies. False if another run holds it."""
    from filelock import FileLock, Timeout

    try:
        held.enter_context(FileLock(path, timeout=-1 if wait else 0, thread_local=False))
    except Timeout:
        return False
    except (OSError, NotImplementedError):
        pass  # Some network file systems have no locks.
    return True


class SuiteState:
    def __init__(self, suite_file: str, command: str = "run") -> None:
        # By relative path, so that state survives a checkout that moves, as it does between CI jobs.
        path = os.path.realpath(suite_file)
        with suppress(ValueError):
            path = os.path.relpath(path)
        self.folder = STATE_FOLDER.absolute() / fingerprint([path] if command == "run" else [path, command])
        self._failed = self.folder / "failed.json"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Makes the folder, and keeps other runs out of it. Raises OSError."""
        make_ignored_folder(self.folder.parent)
        self.folder.mkdir(exist_ok=True)
        with ExitStack() as held:
            take_lock(self.folder / "lock", held, wait=True)
            yield

    def failed_keys(self) -> set[str]:
        with suppress(OSError, ValueError, LookupError, TypeError):
            stored = decode_json(self._failed.read_bytes())
            if stored["version"] == STATE_VERSION:
                return set(map(str, stored["failed"]))
        return set()

    def note_failures(self, ran: Collection[str], failed: Collection[str]) -> None:
        """Cases that did not run keep their earlier outcome."""
        if not failed and self.failed_keys().isdisjoint(ran):
            return
        with suppress(OSError, InputError), self.locked():
            keys = self.failed_keys().difference(ran).union(failed)
            write_atomically(self._failed, encode_json({"version": STATE_VERSION, "failed": sorted(keys)}))
