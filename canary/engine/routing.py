"""Turning what monitors watch for into the handlers that a step runs through."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import zip_longest
from typing import Any

from msgspec import Struct

from canary.engine.fields import key_reader
from canary.engine.matching import Matcher
from canary.engine.trace_run import Handler, TraceRun
from canary.language import ir
from canary.language.verdicts import Undecided
from canary.traces.step import Step


class Filter(Struct, frozen=True):
    """Which of the steps that a selector lets through match, and what their key is."""

    skips_failed: bool = False
    matches: Matcher | None = None
    same: ir.Same | None = None


class Watch(Struct, frozen=True):
    """One monitor's interest in some steps."""

    filter: Filter
    slot: int
    matched: Callable[[Any, Step, Hashable, TraceRun], None]
    unmatched: Handler | None
    undecided: Callable[[Step, TraceRun, Undecided], None]


def handlers(by_monitor: Iterable[Sequence[Handler | Watch]]) -> list[Handler]:
    """Keeps each monitor's own order. Monitors with the same filter share the work of applying it."""
    found: list[Handler] = []
    for hooks in zip_longest(*by_monitor):
        alike: dict[Filter, list[Watch]] = {}
        for hook in hooks:
            if isinstance(hook, Watch):
                alike.setdefault(hook.filter, []).append(hook)
            elif hook is not None:
                found.append(hook)
        found += (_handler(shared, watches) for shared, watches in alike.items())
    return found


def _handler(shared: Filter, watches: list[Watch]) -> Handler:
    skips_failed, matches, key_of = shared.skips_failed, shared.matches, key_reader(shared.same)
    matched = [(watch.slot, watch.matched) for watch in watches]
    unmatched = [watch.unmatched for watch in watches if watch.unmatched]

    def undecided(step: Step, run: TraceRun, why: Undecided) -> None:
        for watch in watches:
            watch.undecided(step, run, why)

    def handle(step: Step, run: TraceRun) -> None:
        # Most steps need neither test.
        if (matches or step.failed) and (
            verdict := not (skips_failed and step.failed) and (not matches or matches(step, run))
        ) is not True:
            if verdict is not False:
                undecided(step, run, verdict)
            for other in unmatched:
                other(step, run)
        elif type(key := key_of and key_of(step)) is Undecided:
            undecided(step, run, key)
        else:
            for slot, handler in matched:
                handler(run.states[slot] or run.state(slot), step, key, run)

    def handle_all(step: Step, run: TraceRun) -> None:
        for slot, handler in matched:
            handler(run.states[slot] or run.state(slot), step, None, run)

    return handle_all if shared == Filter() else handle
