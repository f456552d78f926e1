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

    __slots__ = ("_latest", "_waiting")

    def __init__(self) -> None:
        self._waiting: dict[Hashable, dict[int, Step]] = {}
        """By what a result may ask for. The next call to be answered is the last."""
        self._latest: list[Step] = []

    def expect(self, calls: list[Step]) -> None:
        """Takes the calls of one message."""
        self._latest = calls
        for call in reversed(calls):
            for key in _keys(call):
                self._waiting.setdefault(key, {})[id(call)] = call

    def answer(self, result: Result) -> Step | None:
        """The call that got it."""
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
        waiting = self._waiting
        for step in steps:
            for key in _keys(step) if step.tool else ():
                if (calls := waiting.get(key)) and calls.pop(id(step), None) and not calls:
                    del waiting[key]


def _keys(call: Step) -> tuple[Hashable, ...]:
    if call.id is None:
        return ("any", None), ("any", call.tool), ("without id", None), ("without id", call.tool)
    return ("any", None), ("any", call.tool), str(call.id)
