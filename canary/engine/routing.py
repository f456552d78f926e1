"""Turning what monitors watch for into the function that a step runs through."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest
from types import CodeType
from typing import Any, TypeAlias

from msgspec import Struct

from canary.engine.fields import key_reader
from canary.engine.trace_run import Handler, TraceRun
from canary.language import ir
from canary.language.verdicts import Undecided, Verdict
from canary.support.paths import MISSING
from canary.traces.step import Step

Matcher: TypeAlias = Callable[[Step, TraceRun], Verdict]
Action: TypeAlias = Callable[[Any, Step, Hashable, TraceRun], None] | str
"""Takes the monitor's state, the step, its key and the run.

A call costs more than a simple action does, so it may be a Python statement instead, in which `{state}` and `{key}`
stand for the first and the third.
"""


class Filter(Struct, frozen=True):
    """Which of the steps that a selector lets through match, and what their key is."""

    skips_failed: bool = False
    matches: Matcher | None = None
    same: ir.Same | None = None


class Watch(Struct, frozen=True):
    """One monitor's interest in some steps."""

    filter: Filter
    slot: int
    matched: Action
    unmatched: Handler | None = None
    undecided: Callable[[Step, TraceRun, Undecided], None] | None = None
    only_if: str = ""
    """Written as a statement of `Action` is. Where it is false, `matched` would do nothing, and is not called."""


def route(first: Iterable[Handler], by_monitor: Iterable[Sequence[Handler | Watch]]) -> Handler | None:
    """One function that calls `first`, and then does all that the monitors ask for a kind of step, each in its order.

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
    source.body += map(source.call, first)
    for hooks in zip_longest(*by_monitor):
        alike: dict[Filter, list[Watch]] = {}
        for hook in hooks:
            if isinstance(hook, Watch):
                alike.setdefault(hook.filter, []).append(hook)
            elif hook is not None:
                source.body.append(source.call(hook))
        for shared, watches in alike.items():
            source.body += source.filtered(shared, watches)
    return source.function() if source.body else None


class _Source:
    """Functions go into it under made-up names, so no text of a rule or a log is ever part of the code."""

    def __init__(self) -> None:
        self.body: list[str] = []
        self._names: dict[str, Any] = {"Undecided": Undecided, "MISSING": MISSING}
        self._keys: dict[ir.Same, tuple[str, str]] = {}
        """The variable of each key, and the expression that reads it."""

    def _name(self, function: object) -> str:
        self._names[name := f"function{len(self._names)}"] = function
        return name

    def call(self, handler: Handler) -> str:
        return f"{self._name(handler)}(step, run)"

    def filtered(self, shared: Filter, watches: list[Watch]) -> list[str]:
        def undecided(why: str) -> list[str]:
            return [f"{self._name(watch.undecided)}(step, run, {why})" for watch in watches if watch.undecided]

        key = self._key(shared.same) if shared.same else "None"
        lines = [line for watch in watches for line in self._action(watch, key)]
        if shared.same:
            lines = _branch(f"type({key}) is not Undecided", lines, undecided(key))
        unmatched = [self.call(watch.unmatched) for watch in watches if watch.unmatched]
        if shared.matches:
            test = f"(verdict := {self._name(shared.matches)}(step, run)) is True"
            lines = _branch(test, lines, _branch("verdict is not False", undecided("verdict")) + unmatched)
        return _branch("not step.failed", lines, unmatched) if shared.skips_failed else lines

    def _action(self, watch: Watch, key: str) -> list[str]:
        state, action = f"(states[{watch.slot}] or run.state({watch.slot}))", watch.matched
        line = action if isinstance(action, str) else f"{self._name(action)}({{state}}, step, {{key}}, run)"
        return [
            each.format(state=state, key=key) for each in (_branch(watch.only_if, [line]) if watch.only_if else [line])
        ]

    def _key(self, same: ir.Same) -> str:
        if same not in self._keys:
            if len(same.keys) > 1:
                parts = [self._key(ir.Same((field,))) for field in same.keys]
                unusable = "".join(f"{part} if {part} is MISSING or type({part}) is Undecided else " for part in parts)
                reading = f"{unusable}({', '.join(parts)})"
            else:
                reading = f"{self._name(key_reader(same))}(step)"
            self._keys[same] = f"key{len(self._keys)}", reading
        return self._keys[same][0]

    def function(self) -> Handler:
        keys = [f"{name} = {reading}" for name, reading in self._keys.values()]
        lines = ["def handle(step, run):", *_indented(["states = run.states", *keys, *self.body])]
        exec(_compiled("\n".join(lines)), self._names)
        handle: Handler = self._names["handle"]
        return handle


def _branch(test: str, then: list[str], otherwise: Sequence[str] = ()) -> list[str]:
    return [f"if {test}:", *_indented(then or ["pass"]), *(["else:", *_indented(otherwise)] if otherwise else ())]


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" for line in lines]


@lru_cache(maxsize=256)
def _compiled(source: str) -> CodeType:
    """Every case of a suite has a checker of its own, with the same routes."""
    return compile(source, "<route>", "exec")
