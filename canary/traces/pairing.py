"""Giving each result to its call."""

from collections.abc import Hashable, Iterable

from canary.traces.events import Result
from canary.traces.failure import conclude
from canary.traces.step import Step


class Pairing:
    """The calls of one trace that wait for a result.

    A result goes to a call with its id, else to one without an id. A result without an id goes to any call. Where it
    names a tool and no id settles it, the call must be of that tool. Of those that fit, it takes the first of the
    latest message.
    """

    __slots__ = ("_latest", "_next", "_waiting")

    def __init__(self) -> None:
        self._waiting: dict[Hashable, dict[int, Step]] = {}
        """By what a result may ask for. The next call to be answered is the last."""
        self._latest: list[Step] = []
        self._next: list[Step] = []
        """Those of the latest message that still wait, the last first. Most are answered in turn, with no look-up."""

    def expect(self, calls: list[Step]) -> None:
        """Takes the calls of one message."""
        if self._next:
            self._index()
        self._latest, self._next = calls, calls[::-1]

    def _index(self) -> None:
        calls, self._next = self._next, []
        for call in calls:
            for key in _keys(call):
                self._waiting.setdefault(key, {})[id(call)] = call

    def answer(self, result: Result) -> Step | None:
        """The call that got it."""
        if self._next and result.id is not None and (call := self._next[-1]).id == result.id and call.result is None:
            conclude(self._next.pop(), result.value, result.error)
            return call
        self._index()
        keys = [("any", result.tool)] if result.id is None else [result.id, ("without id", result.tool)]
        for key in keys:
            while calls := self._waiting.get(key):
                call = calls[next(reversed(calls))]
                self.forget([call])
                # A call may already show the outcome that its result repeats, as in the output of `convert`.
                if call.result is None or call.result == result.value:
                    conclude(call, result.value, result.error)
                    return call
        return None

    def is_guess(self, result: Result, call: Step) -> bool:
        """Whether only the order ties them, and later calls lie between."""
        return result.id is None and result.tool is None and all(call is not other for other in self._latest)

    def forget(self, steps: Iterable[Step]) -> None:
        self._index()
        waiting = self._waiting
        for step in steps if waiting else ():
            for key in _keys(step) if step.tool else ():
                if (calls := waiting.get(key)) and calls.pop(id(step), None) and not calls:
                    del waiting[key]


def _keys(call: Step) -> tuple[Hashable, ...]:
    if call.id is None:
        return ("any", None), ("any", call.tool), ("without id", None), ("without id", call.tool)
    return ("any", None), ("any", call.tool), str(call.id)
