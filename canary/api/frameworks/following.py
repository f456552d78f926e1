"""What the adapters share: a guard follows the framework's own messages, read as `trace` would read them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from canary.api.decorated import logged_arguments
from canary.auditing.foresight import refusal_text
from canary.traces import events
from canary.traces.live import now, plain
from canary.traces.nodes import Node
from canary.traces.reading import NoStepsError, read_value
from canary.traces.step import Step
from canary.traces.usage import read_usage

if TYPE_CHECKING:
    from canary.api.guard import Guard

MAX_CONVERSATIONS = 1000
"""The limit on conversations that frameworks name. A dropped one is rebuilt from its messages if it continues."""

_NODE = Node(None, "messages")


class GuardedCall(Struct):
    trace_id: str
    step: Step
    is_nested: bool
    """True for a call made within another call, which the conversation's messages will never show."""
    refusal: str = ""


class FrameworkFollower:
    def __init__(self, guard: "Guard") -> None:
        self.guard, self.policy = guard, guard._policy
        self.enclosing_call: ContextVar[GuardedCall | None] = ContextVar("call", default=None)
        self._is_priced = self.policy.may_read_cost
        self._recent: dict[str, None] = {}

    def before_model(self, conversation_id: str, messages: Iterable[Any]) -> None:
        self._follow(conversation_id, messages, calls_have_ended=True)

    def after_model(self, conversation_id: str, messages: Iterable[Any], usage: Any = None, model: Any = None) -> None:
        """`usage` and `model` are for a reply that does not carry its own."""
        self._follow(conversation_id, messages, calls_have_ended=False, usage=usage, model=model)

    def begin(
        self, conversation_id: str, messages: Iterable[Any], name: str, arguments: Any, call_id: Any
    ) -> GuardedCall:
        """Decides on a call. Unless it gets a `refusal`, it counts as running until it is ended or deferred."""
        step = _spread(events.call(_NODE, name, plain(arguments), call_id))
        around = self.enclosing_call.get()
        if around:
            step.id = f"{around.step.id}/{step.id}"
        trace_id = around.trace_id if around else self._name(conversation_id)
        with self.guard._in(trace_id) as conversation:
            if step.id not in conversation.asked_for and not conversation.run.steps:
                # The run was resumed in this process.
                self._follow(conversation_id, messages, calls_have_ended=False)
            step = replace(conversation.asked_for.get(step.id, step), tool=step.tool, args=step.args, timestamp=now())
            call = GuardedCall(trace_id, step, bool(around))
            if decision := self.guard._decide(conversation, step):
                conversation.under_way[step.id] = step
            else:
                call.refusal = refusal_text(decision.reasons)
                self._end(call, replace(step, refused_by_policy=True))
        return call

    def end(self, call: GuardedCall, result: Any = None, error: Any = None) -> None:
        self._end(call, events.with_result(replace(call.step), _NODE, plain(result), plain(error)))

    @contextmanager
    def running(self, call: GuardedCall, deferred_by: tuple[type[BaseException], ...]) -> Iterator[None]:
        """Wraps a running call. After a `deferred_by` exception, it waits for approval and is decided again."""
        token = self.enclosing_call.set(call)
        try:
            yield
        except deferred_by:
            with self.guard._in(call.trace_id) as conversation:
                conversation.under_way.pop(call.step.id, None)
            raise
        except BaseException as error:
            self.end(call, error=error)
            raise
        finally:
            self.enclosing_call.reset(token)

    def _end(self, call: GuardedCall, step: Step) -> None:
        with self.guard._in(call.trace_id) as conversation:
            (conversation.take if call.is_nested else conversation.end_call)(step)

    def _follow(
        self,
        conversation_id: str,
        messages: Iterable[Any],
        *,
        calls_have_ended: bool,
        usage: Any = None,
        model: Any = None,
    ) -> None:
        # When an agent runs as a tool, a model wrote its prompt, which must not count as the user's consent.
        if self.enclosing_call.get():
            return
        try:
            segments = read_value(list(messages), _NODE.file, warn=lambda doubt: None, priced=self._is_priced)
            steps = [_spread(step) for segment in segments for step in segment.steps]
        except NoStepsError:
            steps = []
        if steps and (used := read_usage(_NODE, usage, model)):
            used.charge_to(steps[-1], priced=self._is_priced)
        with self.guard._in(self._name(conversation_id)) as conversation:
            conversation.follow(steps, calls_have_ended=calls_have_ended)

    def _name(self, conversation_id: str) -> str:
        if (chosen := self.guard._name(None)) is not None:
            return chosen
        with self.guard._lock:
            self._recent[conversation_id] = self._recent.pop(conversation_id, None)
            if len(self._recent) > MAX_CONVERSATIONS:
                del self._recent[oldest := next(iter(self._recent))]
                self.guard.forget(oldest)
        return conversation_id


def _spread(step: Step) -> Step:
    """Flattens a single model argument as the decorator does, so that a rule holds with either."""
    if type(step.args) is dict:
        step.args = logged_arguments(step.args)
    return step
