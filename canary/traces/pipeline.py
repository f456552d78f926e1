"""From the events of any format to segments: results go to their calls, and usage to the step that it paid for."""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator

from msgspec import Struct

from canary.traces.batches import Batches
from canary.traces.events import Message, Result
from canary.traces.limits import RESULT_REACH
from canary.traces.log import Log
from canary.traces.nodes import Node
from canary.traces.pairing import Pairing
from canary.traces.step import Segment, Step
from canary.traces.usage import Usage

BATCH_STEPS = 2000


class Trace:
    """One conversation, while it is being read."""

    __slots__ = (
        *("_bills", "_id", "_last", "_name", "_paid_by", "_pairing", "_unpaid"),
        *("batches", "has_ended", "record", "shared_name"),
    )

    def __init__(self, name: str | None, record: Node | None = None, shared_name: str | None = None) -> None:
        """`record` is the one that holds all of it. One that is logged piece by piece has a `shared_name` instead."""
        self._name, self.record, self.shared_name = name, record, shared_name
        self.has_ended = False
        self._id: str | None = None
        self.batches = Batches()
        self._pairing = Pairing()
        self._last: Step | None = None
        self._unpaid: dict[Hashable, Usage] = {}
        self._bills: dict[Hashable, Usage] = {}
        """Not yet charged, since a response that is logged block by block repeats its usage, and the last is whole."""
        self._paid_by: dict[int, list[Hashable]] = {}
        """For each step that is held back, the keys of its bills."""

    def take(self, messages: Iterable[Message], log: Log) -> list[Step]:
        """The steps that these add. Later messages may still change them."""
        steps: list[Step] = []
        batches, pairing = self.batches, self._pairing
        for message in messages:
            # Most messages are one step that stands alone and has no cost.
            if len(message) == 1 and type(step := message[0]) is Step and step.batch is None and not self._unpaid:
                steps.append(step)
                batches.previous = None if step.role == "user" else step
                if step.tool is not None:
                    pairing.expect([step])
                continue
            batches.mark(message)
            calls: list[Step] = []
            for event in message:
                if isinstance(event, Step):
                    steps.append(event)
                    if event.tool is not None:
                        calls.append(event)
                    if self._unpaid:
                        self._bill(event)
                elif isinstance(event, Result):
                    if calls:
                        pairing.expect(calls)
                        calls = []
                    self._answer(event, log)
                else:
                    self._note(event)
            if calls:
                pairing.expect(calls)
        self._last = steps[-1] if steps else self._last
        return steps

    def end(self) -> None:
        self.has_ended = True
        if self._last:
            self._bill(self._last)

    @property
    def has_steps(self) -> bool:
        return self._last is not None or self._id is not None

    def hand_on(self, steps: list[Step], log: Log, *, ends: bool) -> Segment:
        """After this, nothing changes these steps."""
        for step in steps if self._bills else ():
            for key in self._paid_by.pop(id(step), ()):
                self._bills.pop(key).charge_to(step, priced=log.options.priced)
        if self._last and not self.has_ended:
            self._pairing.forget(steps)
        self._id = self._id or log.new_trace(self._name)
        return Segment(self._id, steps, ends, self.shared_name)

    def _answer(self, result: Result, log: Log) -> None:
        if (call := self._pairing.answer(result)) is None:
            hint = "log the call before its result, with the same id and in the same trace"
            log.doubt("tool results answer no call", "this tool result answers no call", result.node.place, hint)
        elif result.id is None and self._pairing.is_guess(result, call):
            message = "this tool result names neither its call nor its tool, and several calls wait for one"
            log.doubt("tool results name no call", message, result.node.place, "log the call's id with its result")

    def _note(self, usage: Usage) -> None:
        key = (usage.response_id, usage.used.input_tokens) if usage.response_id else id(usage)
        if key in self._bills:
            self._bills[key] = usage
        else:
            self._unpaid[key] = usage
            if usage.step:
                self._bill(usage.step, [key])

    def _bill(self, step: Step, keys: Iterable[Hashable] = ()) -> None:
        for key in keys or list(self._unpaid):
            self._bills[key] = self._unpaid.pop(key)
            self._paid_by.setdefault(id(step), []).append(key)


class Passage(Struct):
    """What a reader yields: the next messages of a trace."""

    trace: Trace
    messages: Iterable[Message] = ()
    ends: bool = False
    settled: list[Step] | None = None
    """In place of messages: steps of which the reader knows that nothing later concerns them."""


class _Held(Struct):
    trace: Trace
    steps: list[Step]
    ends: bool
    is_settled: bool


def segments(passages: Iterable[Passage], log: Log) -> Iterator[Segment]:
    """Holds steps back for as long as a later record may still bring their result."""
    held: deque[_Held] = deque()
    size = 0
    for passage in passages:
        trace, is_settled = passage.trace, passage.settled is not None
        steps = passage.settled or trace.take(passage.messages, log)
        if passage.ends:
            trace.end()
        if not (steps or (passage.ends and trace.has_steps)):
            if passage.ends and trace.record:
                log.skip(trace.record, "this conversation has no user or assistant message and no call")
            continue
        size += len(steps)
        if held and (last := held[-1]).trace is trace and len(last.steps) < BATCH_STEPS:
            last.steps += steps
            last.ends, last.is_settled = passage.ends, last.is_settled and is_settled
        else:
            held.append(_Held(trace, steps, passage.ends, is_settled))
        while held and ((first := held[0]).is_settled or first.trace.has_ended or _is_out_of_reach(first, size)):
            size -= len(held.popleft().steps)
            yield first.trace.hand_on(first.steps, log, ends=first.ends)
    for rest in held:
        yield rest.trace.hand_on(rest.steps, log, ends=rest.ends)


def _is_out_of_reach(first: _Held, steps_held: int) -> bool:
    return steps_held - len(first.steps) >= RESULT_REACH


class Sessions:
    """The traces of records that follow each other, and that may each name their session."""

    def __init__(self, log: Log, name: str | None) -> None:
        """`name` is for the trace of those that name none."""
        self._log, self._name = log, name
        self._traces: dict[str, Trace] = {}

    def __getitem__(self, session: str) -> Trace:
        if (trace := self._traces.get(session)) is None:
            trace = self._traces[session] = Trace(session or self._name, None, self._log.shared_name(session))
        return trace

    @property
    def has_steps(self) -> bool:
        return any(trace.has_steps for trace in self._traces.values())

    def ends(self) -> Iterator[Passage]:
        return (Passage(trace, ends=True) for trace in self._traces.values())
