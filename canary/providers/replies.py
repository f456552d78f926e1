"""What holds for the replies of every provider."""

import math
import sys

from canary.diagnostics import UnavailableError
from canary.support.redaction import excerpt

MAX_REPLY_BYTES = 16 * 2**20


class TimedOutError(UnavailableError):
    """No answer came in time."""


def too_long(what: str) -> UnavailableError:
    return UnavailableError(
        f"{what} went past the limit of {MAX_REPLY_BYTES // 2**20} MiB and was stopped",
        hint="look for a loop that never ends",
    )


def timed_out(what: str, seconds: float, last_words: str = "") -> TimedOutError:
    return TimedOutError(
        f"{what} timed out after {seconds:g} s{last_words}", hint="raise the provider's `timeout` if it needs longer"
    )


def require_text(text: str, who: str, hint: str) -> str:
    if not text.strip():
        raise UnavailableError(f"{who} gave an empty reply", hint=hint)
    return text


def masked(text: str) -> str:
    """The whole of `text`, without what the run keeps out of its reports."""
    return excerpt(text, sys.maxsize)


def estimate_tokens(text: str) -> int:
    """About four ASCII characters make a token, and about one of any other script."""
    plain = len(text.encode("ascii", "ignore"))
    return math.ceil(plain / 4) + len(text) - plain
