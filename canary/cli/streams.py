"""Standard output and error: their encoding, and what happens when they cannot be written."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_CI_VARIABLES = ("CI", "TF_BUILD")


def prepare_streams() -> None:
    # Windows gives a pipe its legacy code page, but CI systems read their logs as UTF-8.
    in_ci = any(map(os.environ.get, _CI_VARIABLES)) and not os.environ.get("PYTHONIOENCODING")
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            # A console that cannot show Japanese must not turn a result into a crash.
            stream.reconfigure(encoding="utf-8" if in_ci else None, errors="backslashreplace")


@contextmanager
def reporting_lost_output() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        from canary.diagnostics import InputError
        from canary.reports.diagnostics import format_diagnostics
        from canary.reports.paint import plain
        from canary.wording import phrase

        problem = InputError(phrase("file.no_room", reason=error.strerror))
        with suppress(OSError):
            print(format_diagnostics(problem.diagnostics, plain), file=sys.stderr, flush=True)
        discard_output(1, 2)
        sys.exit(problem.exit_code)


def discard_output(*descriptors: int) -> None:
    """Redirects the descriptors to the null device, so that Python's flush at exit does not fail again."""
    for descriptor in descriptors:
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
