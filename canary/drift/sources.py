"""Reading and writing a baseline in a file. The server and its client implement the same protocol."""

import os
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from canary.diagnostics import InputError, Place
from canary.drift.baseline import EMPTY, Baseline, decode_baseline, encode_baseline
from canary.drift.updating import Update
from canary.support.files import read_text, write_atomically

DEFAULT_BASELINE = Path(".canary/baseline.json")
MAX_BASELINE_BYTES = 512 * 2**20
LOCK_SECONDS = 60


class Snapshot(Struct, frozen=True):
    """A baseline as it was read for one suite."""

    baseline: Baseline | None
    """None if nothing was recorded there yet."""
    name: str
    version: int | None = None
    """Set only for a baseline on a server."""
    suite_file: str | None = None
    """The suite's file relative to `root`, as a baseline stores it."""
    root: Path | None = None
    flags: tuple[str, ...] = ()
    """The flags that make a command use the same baseline."""
    server: str | None = None
    """The address of the server that the baseline was fetched from."""
    near_name: str | None = None
    """If the server has no such baseline, the closest name that it does have."""

    @property
    def place(self) -> Place | None:
        """None for a baseline on a server, which has no file to point at."""
        return None if self.server or self.suite_file is None else Place(self.name)

    @property
    def title(self) -> str:
        return f"the baseline '{self.name}' on {self.server}" if self.server else self.name


class BaselineSource(Protocol):
    def read(self, suite_file: Path) -> Snapshot: ...

    def write(self, update: Update) -> str:
        """Returns where the baseline was written, for a message."""


def relative_file(file: Path, root: Path) -> str:
    try:
        return Path(os.path.relpath(file.resolve(), root.resolve())).as_posix()
    except ValueError:  # on another drive
        return file.name


class BaselineFile(Struct, frozen=True):
    path: Path
    always_named: bool = False
    """Always put --baseline in suggested commands, because without it they would use the server's baseline."""

    def read(self, suite_file: Path) -> Snapshot:
        root = self.path.parent
        flags = () if self.path == DEFAULT_BASELINE and not self.always_named else ("--baseline", str(self.path))
        return Snapshot(self._load(), str(self.path), None, relative_file(suite_file, root), root, flags)

    def write(self, update: Update) -> str:
        from filelock import SoftFileLock, Timeout

        target = Path(os.path.realpath(self.path))
        lock = target.with_name(f".{target.name}.lock")
        try:
            with SoftFileLock(lock, timeout=LOCK_SECONDS):
                old = self._load()
                content = encode_baseline(update.apply(old or EMPTY))
                # Compared as encoded, so that a file whose line ends git changed is left alone too.
                if old is None or content != encode_baseline(old):
                    write_atomically(self.path, content)
        except Timeout:
            hint = f"if no other `record` is running, delete {lock}"
            raise InputError("this baseline is locked", Place(str(self.path)), hint) from None
        except OSError as error:
            raise self._unwritable(error.strerror) from None
        return str(self.path)

    def check_writable(self) -> None:
        """Called before the run, so that nobody pays for answers that cannot be saved."""
        folder = next(parent for parent in Path(os.path.realpath(self.path)).parents if os.path.exists(parent))
        if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
            raise self._unwritable(f"{folder} is not a folder that you may write to")

    def _unwritable(self, cause: str | None) -> InputError:
        return InputError(
            f"cannot write this file: {cause}", Place(str(self.path)), "choose another path with --baseline"
        )

    def _load(self) -> Baseline | None:
        if not os.path.exists(self.path):
            return None
        return decode_baseline(read_text(self.path, MAX_BASELINE_BYTES), str(self.path))
