"""The log files that command-line arguments name."""

import glob
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from canary.diagnostics import Diagnostic, InputError, Place, warning
from canary.support.files import unreadable
from canary.traces.detection import SAMPLE_SIZE
from canary.traces.formats import FORMATS
from canary.traces.nodes import object_in
from canary.traces.scanning import records_in
from canary.traces.source import PACKINGS, ZIP_MARK

LOG_SUFFIXES = (".json", ".jsonl", ".ndjson")

_WHICH_ARE_READ = (
    f"logs end in {', '.join(LOG_SUFFIXES)}, perhaps followed by {', '.join(PACKINGS)}; name any other file itself"
)
_OTHER_LOG_NAME = re.compile(r"(?i)\.(log|txt|out|trace|traj|jsonlines|(nd)?jsonl?)\b|^[^.]*$")
_ARCHIVE_NAME = re.compile(r"(?i)\.(gz|zstd?|xz|bz2|lz4|lzma|br|zip|7z|tar|tgz|eval)$")
_LOG_START = re.compile(rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"')


def find_logs(arguments: Sequence[str], warn: Callable[[Diagnostic], None]) -> list[Path | None]:
    """Each file once, in the order named. None stands for standard input."""
    passed_over: list[Path] = []
    logs = dict.fromkeys(log for argument in arguments for log in _named_by(argument, passed_over))
    # A subagent's log is read with that of its session.
    attached = {file for log in logs if log and log.is_file() for file in _side_files(log)}
    if unread := [
        path for path in passed_over if path not in logs and path not in attached and _looks_like_a_log(path)
    ]:
        others = f", nor were {len(unread) - 1:,} more like it" * (len(unread) > 1)
        warn(warning(f"this file looks like a log and was not read{others}", Place(str(unread[0])), _WHICH_ARE_READ))
    return [log for log in logs if log not in attached] or list(logs)


def _side_files(log: Path) -> Iterator[Path]:
    for format in FORMATS:
        if format.side_files and (files := format.side_files(log)):
            with suppress(InputError):
                if any(format.claims(object_in(one.value)) for one in islice(records_in(log), SAMPLE_SIZE)):
                    yield from files


def _looks_like_a_log(path: Path) -> bool:
    if _ARCHIVE_NAME.search(path.name):
        return True
    if not _OTHER_LOG_NAME.search(path.name) or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            head = file.read(100)
        return bool(_LOG_START.match(head)) or head.startswith((ZIP_MARK, *(mark for mark, _ in PACKINGS.values())))
    except OSError:
        return True


def _named_by(argument: str, passed_over: list[Path]) -> Sequence[Path | None]:
    if argument == "-":
        return [None]
    if not argument:
        raise InputError("the name of a log is empty", hint="check the variable that should hold it")
    path = Path(argument)
    try:
        path.stat()
    except (OSError, ValueError) as error:
        # Windows shells leave wildcards to the program.
        matches = sorted(glob.glob(argument, recursive=True)) if "*" in argument else []
        if not matches:
            raise unreadable(path, error) from None
        return [
            log
            for match in map(Path, matches)
            for log in (_in_folder(match, passed_over) if match.is_dir() else [match])
        ]
    if not path.is_dir():
        return [path]
    if logs := sorted(_in_folder(path, passed_over)):
        return logs
    raise InputError("this folder holds no log", Place(argument), _WHICH_ARE_READ)


def _in_folder(folder: Path, passed_over: list[Path]) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise unreadable(Path(error.filename), error)

    visited = set()
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "__MACOSX")
        for name in sorted(name for name in files if not name.startswith(".")):
            stem, suffix = os.path.splitext(name.lower())
            if (stem if suffix in PACKINGS else stem + suffix).endswith(LOG_SUFFIXES):
                yield Path(parent, name)
            else:
                passed_over.append(Path(parent, name))
