"""How to run suites. The defaults run everything once and leave nothing on disk."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct


class RunOptions(Struct, frozen=True, kw_only=True):
    max_workers: int | None = None
    """Calls at once per provider, in place of each provider's own number."""
    keywords: Sequence[str] = ()
    """A case is chosen if its `provider/name` holds any of them, ignoring case. `=NAME` asks for exactly that name."""
    tags: Sequence[str] = ()
    """A case is chosen if it has any of them, and fits `keywords` too."""
    repeat: int | None = None
    """In place of each case's own."""
    shard: tuple[int, int] | None = None
    """The index, from 1, and the count."""
    cache: bool = False
    keep_state: bool = False
    """Notes progress and failures under `.canary/`, for a later `resume` or `last_failed`. Either implies it."""
    command: Literal["run", "record", "check"] = "run"
    """Each has saved progress of its own."""
    resume: bool = False
    last_failed: bool = False
    budget_usd: float | None = None
    time_limit: float | None = None
    """In seconds. What is left by then is cancelled."""
    assertions: bool = True
    """False only gathers the replies: nothing is checked, and `xfail` is ignored."""
    warn_unchecked: bool = True
    """Warns about cases that have no assertions."""
