"""Giving the steps of one model message, its text and all its calls, the same `batch`."""

from canary.traces.events import GOES_ON, STARTS, Message, Result
from canary.traces.step import Step


class Batches:
    """Numbers the messages of one trace that have several steps. A step that has its own `batch` keeps it."""

    __slots__ = ("_count", "previous")

    def __init__(self) -> None:
        self._count = 0
        self.previous: Step | None = None
        """The model's latest step, unless a result or a user's message has come since."""

    def mark(self, message: Message) -> None:
        is_first = True
        for event in message:
            if isinstance(event, Step):
                if event.batch is not None or not is_first:
                    self._place(event)
                self.previous = None if event.role == "user" else event
                is_first = False
            elif type(event) is Result:
                self.previous = None

    def interrupt(self) -> None:
        """What follows was written by another agent."""
        self.previous = None

    def _place(self, step: Step) -> None:
        hint, previous = step.batch, self.previous
        if hint not in (None, GOES_ON, STARTS):
            return
        step.batch = None
        if previous is None or hint == STARTS or step.role == "user":
            return
        # Calls that are listed with their results were made together, but what follows them has seen those results.
        if (previous.result is not None or previous.failed) and (hint == GOES_ON or step.tool is None):
            return
        if previous.batch is None:
            self._count += 1
            previous.batch = self._count
        step.batch = previous.batch
