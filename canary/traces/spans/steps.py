"""From spans to steps: each message, call and token once, in the order in which things happened."""

from collections.abc import Collection, Iterable
from itertools import chain, islice
from operator import eq
from typing import Any, TypeVar

from canary.traces.batches import Batches
from canary.traces.events import Message, Result, marks, steps_in
from canary.traces.messages import Messages
from canary.traces.nodes import first_of
from canary.traces.pairing import Pairing
from canary.traces.signs import called_names, refuse_other_tools
from canary.traces.spans.conventions import items_of, messages_of, read_items, read_tool, usage_of
from canary.traces.spans.openinference import is_handoff, read_handoff
from canary.traces.spans.span import Side, Span
from canary.traces.spans.tree import SpanTree
from canary.traces.spans.twins import Replies, are_made_apart, is_within
from canary.traces.step import Step
from canary.traces.usage import Usage

_UNREAD_OUTPUTS = ("output.value", "mlflow.spanOutputs", "langfuse.observation.output")
_PARALLEL_CALLS = 32

T = TypeVar("T")


class SpanSteps:
    def __init__(self, tree: SpanTree, said: set[int], batches: Batches, reader: Messages) -> None:
        self._tree, self._batches, self._reader = tree, batches, reader
        self._said = said
        """Marks of what the assistant said and called, in this trace and in earlier ones."""
        self._prompts: set[int] = set()
        self._heard: list[Any] = []
        self._history: list[tuple[int, bool]] = []
        """For each item of the last prompt: the mark of the prompt up to it, and whether it was said before."""
        self._steps: dict[int, Step] = {}
        self._requested: list[Step] = []
        self._unplaced: dict[int, list[Step]] = {}
        """For each call that has not run yet, the calls of its reply."""
        self._executed: dict[Span, Step] = {}
        self._waiting = Pairing()
        self._last_model: Span | None = None
        self._first_output: dict[Span, Step] = {}
        self._told_usage: dict[Span, Usage] = {}
        """What a reply itself says that it used."""
        self._steps_before: dict[Span, Step | None] = {}

    def steps(self) -> list[Step]:
        tree = self._tree
        agents = [span for span in tree.spans if span not in tree.tools and span not in tree.models]
        replies = self._replies(span for span in tree.spans if span in tree.models)
        alike = Replies()
        for span, messages in replies.items() if len(replies) > 1 else ():
            alike.add(span, messages)
        for outer, inner in alike.twins():
            tree.put_under(outer, inner)
        told = replies
        prompts, replies = self._innermost(self._items(tree.models, "input")), self._innermost(replies)
        # The spans of agents and chains repeat what their models heard and said. They serve where those are silent.
        if all(map(tree.within_tool, prompts)):
            prompts |= self._innermost(self._items(agents, "input"))
        for span in tree.spans:
            self._steps_before[span] = next(reversed(self._steps.values()), None)
            if span in tree.tools:
                self._execute(span)
            elif span.run and span not in tree.models:
                self._take_result(span)
            if span in prompts:
                self._take_prompt(span, prompts[span])
            if span in replies:
                self._take_reply(span, replies[span])
            if span in tree.models:
                self._last_model = span
        speakers = (span for span, said in replies.items() if any(step.role for step in steps_in(said)))
        if all(map(tree.within_tool, speakers)):
            for span, messages in self._innermost(self._replies(agents)).items():
                self._take_summary(span, messages)
        elif self._last_model and self._last_model not in replies:
            for span in islice(filter(told.__contains__, tree.ancestors(self._last_model)), 1):
                self._take_summary(span, told[span])
        self._refuse_unread_calls(replies)
        if self._steps:
            self._charge()
        return list(self._steps.values())

    def _refuse_unread_calls(self, replies: Collection[Span]) -> None:
        tools = {step.tool for step in self._steps.values()}
        for span in self._tree.spans:
            outputs = [first_of(event.attributes.get("body"), ("output",)) for event in span.events]
            if span not in replies and (span in self._tree.models or span.get(*_UNREAD_OUTPUTS[1:])):
                outputs += span.get(*_UNREAD_OUTPUTS), span.run and span.run.output
            if any(outputs) and span not in self._tree.tools:
                refuse_other_tools(span.node, called_names(outputs, depth=12), tools)

    def _items(self, spans: Iterable[Span], side: Side) -> dict[Span, list[Any]]:
        return {span: items for span in spans if (items := items_of(span, side))}

    def _replies(self, spans: Iterable[Span]) -> dict[Span, list[Message]]:
        return {span: messages for span in spans if (messages := messages_of(span, "output", self._reader))}

    def _innermost(self, found: dict[Span, T]) -> dict[Span, T]:
        kept = self._tree.innermost(found)
        return {span: told for span, told in found.items() if span in kept}

    def _add(self, step: Step, span: Span) -> None:
        step.timestamp = span.start
        self._steps[id(step)] = step
        if step.role != "user":
            self._said.update(marks(step))

    def _take(self, message: Message, span: Span) -> list[Step]:
        steps: list[Step] = []
        expected = 0
        for event in (*message, None):
            if isinstance(event, Step):
                self._add(event, span)
                steps.append(event)
            elif calls := [step for step in steps[expected:] if step.tool]:
                self._waiting.expect(calls)
                expected = len(steps)
            if isinstance(event, Result):
                self._waiting.answer(event)
        return steps

    def _take_prompt(self, span: Span, items: list[Any]) -> None:
        """Adds what is new at the end of a prompt. Its start is history, which is read only once."""
        history = self._history
        known = [*map(eq, self._heard, items), False].index(False)
        self._heard = items
        del history[known:]
        messages = read_items(items[known:], span, "input", self._reader)
        prefix = history[-1][0] if history else 0
        for message in messages:
            told = [(step.role, marks(step)) for step in steps_in([message])]
            prefix = hash((prefix, *(mark for _, some in told for mark in some))) if message else prefix
            was_said = any(role != "user" and not self._said.isdisjoint(some) for role, some in told)
            history.append((prefix, was_said))
        last_said = next((at for at in reversed(range(len(history))) if history[at][1]), -1)
        # A tool's prompt is not the user's, and frameworks retell in their own words a reply that is already a step.
        unheard = ["user"] * self._tree.within_tool(span) + ["assistant"] * (self._last_model in self._first_output)
        for at, message in enumerate(messages, known):
            is_repeat = history[at][0] in self._prompts
            self._prompts.add(history[at][0])
            is_new = at > last_said and not is_repeat
            self._batches.mark(message)
            self._take(
                [
                    event
                    for event in message
                    if (isinstance(event, Result) and (event.id or not is_repeat))
                    or (isinstance(event, Step) and is_new and event.role not in unheard)
                ],
                span,
            )

    def _take_reply(self, span: Span, messages: list[Message]) -> None:
        events = list(chain.from_iterable(messages))
        self._told_usage.update((span, event) for event in events if type(event) is Usage)
        self._batches.interrupt()
        self._batches.mark(events)
        self._batches.interrupt()
        steps = self._take(events, span)
        listed = [step for step in steps if step.tool]
        self._requested += listed
        self._unplaced.update((id(step), listed) for step in listed)
        if steps:
            self._first_output[span] = steps[0]
            steps[0].duration_ms = None if steps[0].tool else span.duration_ms

    def _take_summary(self, span: Span, messages: list[Message]) -> None:
        """An agent's span may tell its whole run. What is new goes before the next known call, else to the end."""
        known = {mark: step for step in reversed(self._steps.values()) for mark in marks(step)}
        before: dict[int, list[Step]] = {}
        fresh: list[Step] = []
        for message in messages:
            self._batches.mark(message)
        for event in chain.from_iterable(messages):
            if isinstance(event, Result):
                self._waiting.answer(event)
            elif isinstance(event, Step):
                if same := next(filter(None, map(known.get, reversed(marks(event)))), None):
                    for step in fresh:
                        step.timestamp = same.timestamp
                        del self._steps[id(step)]
                    before.setdefault(id(same), []).extend(fresh)
                    fresh = []
                else:
                    self._take([event], span)
                    event.timestamp = span.start and span.end
                    fresh.append(event)
        self._steps = {id(step): step for key, old in self._steps.items() for step in (*before.get(key, ()), old)}

    def _execute(self, span: Span) -> None:
        step = read_handoff(span) if is_handoff(span) else read_tool(span)
        if is_handoff(span) and self._requested and all(call.tool != step.tool for call in self._requested):
            # The handoff's tool was given a name of its own.
            step.tool = self._requested[-1].tool
        if twin := self._same_call_around(span, step) or self._same_call_beside(span, step):
            _complete(twin, step)
            step = twin
        elif request := self._request_for(step):
            step = self._carry_out(request, step, span)
        else:
            step.duration_ms = span.duration_ms
            self._take([step], span)
        self._executed[span] = step

    def _take_result(self, span: Span) -> None:
        """A plain span that is named after a call which the model asked for, and which no tool span carries out."""
        name = span.name.removeprefix("tool.")
        if any(call.tool == name for call in self._requested) and all(name != one.name for one in self._tree.tools):
            step = read_tool(span)
            step.tool = name
            if request := self._request_for(step):
                self._carry_out(request, step, span)

    def _carry_out(self, request: Step, step: Step, span: Span) -> Step:
        self._place(request)
        waits_anew = request.id is None and step.id is not None
        if waits_anew or step.result is not None:
            self._waiting.forget([request])
        _complete(request, step)
        request.line, request.pointer = step.line, step.pointer
        request.timestamp, request.duration_ms = span.start, span.duration_ms
        if waits_anew and request.result is None:
            self._waiting.expect([request])
        return request

    def _place(self, request: Step) -> None:
        """Moves a call to where it ran. Parallel calls keep the order in which the model listed them."""
        for call in self._unplaced.get(id(request), ()):
            if self._unplaced.pop(id(call), None):
                self._steps[id(call)] = self._steps.pop(id(call))
            if call is request:
                break

    def _same_call_around(self, span: Span, step: Step) -> Step | None:
        """Two instrumentations, or the client and server of a protocol, may each make a span for one call."""
        for ancestor in self._tree.ancestors(span):
            if outer := self._executed.get(ancestor):
                same = (
                    outer.id == step.id if outer.id and step.id else step.args in (None, outer.args) or not outer.args
                )
                return outer if same and outer.tool == step.tool else None
            if ancestor in self._tree.models:
                break
        return None

    def _same_call_beside(self, span: Span, step: Step) -> Step | None:
        """The same, where neither instrumentation knows of the other."""
        for other, known in islice(reversed(self._executed.items()), _PARALLEL_CALLS):
            is_same = (
                known.id == step.id if known.id and step.id else known.args == step.args and are_made_apart(span, other)
            )
            if is_same and known.tool == step.tool and (is_within(span, other) or is_within(other, span)):
                return known
        return None

    def _request_for(self, step: Step) -> Step | None:
        """The call on a model's span that this tool span carries out."""
        fitting = [call for call in self._requested if call.tool == step.tool]
        by_id = [call for call in self._requested if step.id is not None and call.id == step.id]
        unnamed = [call for call in fitting if call.id is None or step.id is None]
        candidates = [call for call in by_id if call.tool == step.tool] or by_id or unnamed or fitting
        if not candidates:
            return None
        same_arguments = [call for call in candidates if (call.args or {}) == (step.args or {})]
        if not (by_id or unnamed or same_arguments):
            return None
        request = (same_arguments or candidates)[0]
        self._requested = [call for call in self._requested if call is not request]
        return request

    def _charge(self) -> None:
        tree, steps = self._tree, list(self._steps.values())
        following = dict(zip(map(id, steps), steps[1:], strict=False))
        usages = {span: usage for span in tree.spans if (usage := usage_of(span) or self._told_usage.get(span))}
        counted = tree.innermost(usages, totals=True)
        for span in filter(counted.__contains__, tree.spans):
            usage, family = usages[span], [span, *tree.ancestors(span)]
            usage.model = usage.model or next((usages[s].model for s in family if s in usages), None)
            speaker = next((s for s in family if s in self._first_output or s not in tree.models), span)
            before = self._steps_before[span]
            nearest = steps[0] if before is None else following.get(id(before), before)
            usage.charge_to(self._first_output.get(speaker, nearest), priced=self._reader.log.options.priced)


def _complete(step: Step, other: Step) -> None:
    """Adds what another record of the same call knows. Arguments as the model wrote them are kept."""
    if not step.args or not isinstance(step.args, dict):
        step.args = other.args if other.args is not None else step.args
    step.id = step.id or other.id
    step.result = other.result if step.result is None else step.result
    step.error = step.error or other.error
    step.failed = step.failed or other.failed
