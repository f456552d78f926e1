"""Splitting a command that no shell runs, as it was typed on any system."""

import os
import re
import shlex
import sys
from pathlib import Path

# A shell just drops a backslash before a letter, so one written there must be a separator in a Windows path.
_FOLDER_MARK = r"\\(?=\w|\.\.\\)"
# On Windows every backslash is literal, except one that escapes a double quote.
_WINDOWS_MARK = r'\\(?!")'


def split_command(command: str) -> list[str]:
    """Raises ValueError for a quote that is never closed."""
    kept = _WINDOWS_MARK if sys.platform == "win32" else _FOLDER_MARK
    # NUL, which no argument can hold, stands for the backslashes that shlex must leave alone.
    if "\0" in command:
        raise ValueError("it holds a null character")
    hidden = re.sub(
        rf"(\\\r?\n)|({kept})|\\.", lambda found: "" if found[1] else "\0" if found[2] else found[0], command
    )
    return [word.replace("\0", "\\") for word in shlex.split(hidden)]


def local_spelling(argument: str, folder: Path | None = None) -> str:
    """A path typed on Windows must also work in CI. Whatever names no file there stays as it is."""
    root, path = folder or Path(), argument.replace("\\", "/")
    is_path = re.search(rf"[\w.]{_FOLDER_MARK}", argument) and not os.path.exists(root / argument)
    return path if is_path and os.path.exists(root / path) else argument
