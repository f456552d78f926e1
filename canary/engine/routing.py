"""Turning what monitors watch for into the function that a step runs through."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest
from types import CodeType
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


def route(by_monitor: Iterable[Sequence[Handler | Watch]]) -> Handler | None:
    """One function that does all that these monitors ask for a kind of step, each in its own order.

    It is written out as Python, which takes half the time of looping over filters and handlers. Each key is read once,
    and monitors with the same filter share its test:

        def handle(step, run):
            states = run.states
            key0 = read_key(step)
            if not step.failed:
                if type(key0) is Undecided:
                    undecided(step, run, key0)
                else:
                    matched(states[3] or run.state(3), step, key0, run)
    """
    source = _Source()
    for hooks in zip_longest(*by_monitor):
        alike: dict[Filter, list[Watch]] = {}
        for hook in hooks:
            if isinstance(hook, Watch):
                alike.setdefault(hook.filter, []).append(hook)
            elif hook is not None:
                source.body.append(f"{source.name_of(hook)}(step, run)")
        for shared, watches in alike.items():
            source.body += source.filtered(shared, watches)
    return source.function() if source.body else None


class _Source:
    """Functions go into it under made-up names, so no text of a rule or a log is ever part of the code."""

    def __init__(self) -> None:
        self.body: list[str] = []
        self._names: dict[str, Any] = {"Undecided": Undecided}
        self._keys: dict[ir.Same, str] = {}

    def name_of(self, function: object) -> str:
        self._names[name := f"function{len(self._names)}"] = function
        return name

    def filtered(self, shared: Filter, watches: list[Watch]) -> list[str]:
        def undecided(why: str) -> list[str]:
            return [f"{self.name_of(watch.undecided)}(step, run, {why})" for watch in watches]

        key = self._keys.setdefault(shared.same, f"key{len(self._keys)}") if shared.same else "None"
        lines = [
            f"{self.name_of(watch.matched)}(states[{watch.slot}] or run.state({watch.slot}), step, {key}, run)"
            for watch in watches
        ]
        if shared.same:
            lines = _branch(f"type({key}) is Undecided", undecided(key), lines)
        unmatched = [f"{self.name_of(watch.unmatched)}(step, run)" for watch in watches if watch.unmatched]
        if shared.matches:
            test = f"(verdict := {self.name_of(shared.matches)}(step, run)) is True"
            lines = _branch(test, lines, _branch("verdict is not False", undecided("verdict"), []) + unmatched)
        return _branch("not step.failed", lines, unmatched) if shared.skips_failed else lines

    def function(self) -> Handler:
        keys = [f"{name} = {self.name_of(key_reader(same))}(step)" for same, name in self._keys.items()]
        lines = ["def handle(step, run):", *_indented(["states = run.states", *keys, *self.body])]
        exec(_compiled("\n".join(lines)), self._names)
        handle: Handler = self._names["handle"]
        return handle


def _branch(test: str, then: list[str], otherwise: list[str]) -> list[str]:
    return [f"if {test}:", *_indented(then), *(["else:", *_indented(otherwise)] if otherwise else ())]


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


@lru_cache(maxsize=256)
def _compiled(source: str) -> CodeType:
    """Every case of a suite has a checker of its own, with the same routes."""
    return compile(source, "<route>", "exec")
