"""Sorting the spans of a log into its traces, and those into conversations."""

from collections.abc import Iterator

from canary.diagnostics import Place
from canary.traces.batches import Batches
from canary.traces.events import marks, steps_in
from canary.traces.log import Account, Log
from canary.traces.messages import Messages
from canary.traces.pipeline import Passage, Trace
from canary.traces.spans.conventions import messages_of
from canary.traces.spans.span import Span
from canary.traces.spans.steps import SpanSteps
from canary.traces.spans.store import SpanStore
from canary.traces.spans.tree import SpanTree
from canary.traces.spans.twins import Replies
from canary.traces.step import Step


def span_passages(store: SpanStore, log: Log) -> Iterator[Passage]:
    # Prompts repeat each other, so what is passed over in them would be counted many times.
    reader = Messages(log, account=Account(log.account.readers))
    _join_by_parents(store)
    _join_twins(store, reader)
    _join_tool_loops(store, reader)
    members: dict[str, list[str]] = {}
    for trace_id, stored in store.traces.items():
        members.setdefault((log.options.whole_conversations and stored.conversation) or trace_id, []).append(trace_id)
    listed = iter(members.items())
    name, wanted = next(listed, ("", []))
    # They are read from the oldest on, and handed on in the order of the file. Those that are early wait in the store.
    done: dict[str, int] = {}
    for trace_id, steps in _steps_by_trace(store, log, reader):
        fresh = {trace_id: steps}
        done[trace_id] = 0 if wanted == [trace_id] else store.put(steps)
        while wanted and all(map(done.__contains__, wanted)):
            oldest_first = sorted(wanted, key=lambda member: store.traces[member].start or 0)
            whole = [step for one in oldest_first for step in (fresh[one] if one in fresh else store.get(done[one]))]
            yield Passage(Trace(name, None, log.shared_name(name)), ends=True, settled=whole)
            name, wanted = next(listed, ("", []))


def _steps_by_trace(store: SpanStore, log: Log, reader: Messages) -> Iterator[tuple[str, list[Step]]]:
    """A later turn repeats earlier ones in its prompt, so they are read first."""
    said: set[int] = set()
    batches = Batches()
    conversations: set[str] = set()
    without_model: Span | None = None
    has_steps = False
    for trace_id in _oldest_first(store):
        tree = SpanTree(store.spans(trace_id))
        steps = SpanSteps(tree, said, batches, reader).steps()
        has_steps = has_steps or bool(steps)
        for span in tree.spans:
            if span not in tree.tools and span not in tree.models:
                log.pass_over("spans of no model or tool")
        if partial := next(filter(tree.lacks_children, tree.spans), None):
            message = partial.node.describe("this trace lists parts that the log lacks, so their calls are not checked")
            log.doubt("traces lack parts", message, partial.node.place, "export it with its child runs or observations")
        conversation = store.traces[trace_id].conversation
        if not steps and tree.models:
            _warn_of_silence(tree.spans[0], log)
        elif not steps:
            without_model = without_model or tree.spans[0]
        elif conversation in conversations and not log.options.whole_conversations:
            _warn_of_split(tree.spans[0].node.place, log)
        elif conversation:
            conversations.add(conversation)
        yield trace_id, steps
    if without_model and not has_steps:
        _warn_of_silence(without_model, log)


def _warn_of_silence(span: Span, log: Log) -> None:
    log.doubt(
        "traces were skipped",
        span.node.describe("the spans of this trace hold no message and no tool call, so it was skipped"),
        span.node.place,
        "instrument the agent with the GenAI or OpenInference conventions, and let it capture message content",
    )


def _warn_of_split(place: Place, log: Log) -> None:
    log.doubt(
        "traces go on with the conversation of an earlier one",
        "this trace has the conversation or session id of an earlier one, but each is checked by itself",
        place,
        "add --whole-conversations to check each conversation as one trace",
    )


def _oldest_first(store: SpanStore) -> list[str]:
    return sorted(store.traces, key=lambda trace_id: store.traces[trace_id].start or 0)


def _lone_requests(store: SpanStore) -> Iterator[tuple[str, Span]]:
    """Where the model's client is instrumented by itself, each request is a trace."""
    for trace_id in _oldest_first(store) if len(store.traces) > 1 else ():
        if (stored := store.traces.get(trace_id)) and stored.models <= 1 and not stored.tools:
            tree = SpanTree(store.spans(trace_id))
            if len(tree.models) == 1 and not tree.tools:
                yield trace_id, next(iter(tree.models))


def _join_by_parents(store: SpanStore) -> None:
    for trace_id in list(store.traces) if store.parents else ():
        root, seen = trace_id, set()
        while root in store.parents and root not in seen:
            seen.add(root)
            root = store.parents[root]
        if root != trace_id:
            store.merge(trace_id, root)


def _join_twins(store: SpanStore, reader: Messages) -> None:
    """Of two instrumentations that see one request, the client's may know nothing of the framework's trace."""
    lone = {trace_id for trace_id, stored in store.traces.items() if stored.models and not stored.tools}
    if len(store.instrumentations) < 2 or len(store.traces) < 2 or not lone:
        return
    replies = Replies()
    for trace_id in store.traces:
        for span in SpanTree(store.spans(trace_id)).models:
            replies.add(
                Span(span.node, trace_id, None, None, span.name, span.start, span.duration_ms, scope=span.scope),
                messages_of(span, "output", reader),
            )
    for outer, inner in replies.twins():
        if inner.trace_id in lone and inner.trace_id != outer.trace_id and outer.trace_id in store.traces:
            lone.remove(inner.trace_id)
            store.merge(inner.trace_id, outer.trace_id)


def _join_tool_loops(store: SpanStore, reader: Messages) -> None:
    """The requests of one tool loop belong to the trace of the first."""
    waiting: dict[int, str] = {}
    for trace_id, span in _lone_requests(store):
        heard, said = (list(steps_in(messages_of(span, side, reader))) for side in ("input", "output"))
        if (first := waiting.pop(_story_mark(heard), None)) is not None:
            store.merge(trace_id, first)
        if any(step.tool for step in said):
            waiting[_story_mark(heard + said)] = trace_id if first is None else first


def _story_mark(steps: list[Step]) -> int:
    return hash(tuple(marks(step)[-1] for step in steps if step.role != "assistant"))
