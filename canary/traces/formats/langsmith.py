"""LangSmith's runs, in a list or nested in `child_runs`."""

from collections.abc import Iterable, Iterator
from typing import Any

from canary.traces.clock import seconds
from canary.traces.format import Claim, Format
from canary.traces.log import Log
from canary.traces.nodes import Node, first_of, identifier, object_in
from canary.traces.pipeline import Passage
from canary.traces.spans.span import Kind, Run, Span, times
from canary.traces.usage import read_usage

_KINDS: dict[str, Kind] = {"llm": "model", "chat_model": "model", "tool": "tool"}


def claims(record: dict[str, Any]) -> Claim:
    is_run = isinstance(record.get("run_type"), str) and not record.keys().isdisjoint(("inputs", "outputs", "name"))
    return Claim.WHOLE if is_run or isinstance(record.get("dotted_order"), str) else Claim.NONE


def read(records: Iterable[Node], log: Log, name: str | None) -> Iterator[Passage]:
    for record in records:
        spans = list(_spans(record, None))
        if spans[0].parent_id and spans[0].trace_id == spans[0].id:
            log.span_store().parents[spans[0].trace_id] = spans[0].parent_id
        log.span_store().add(spans)
    return iter(())


def _spans(run: Node, parent: Span | None) -> Iterator[Span]:
    fields = run.value
    if not isinstance(fields, dict):
        raise run.error("a run must be a JSON object", "export the trace again")
    metadata = object_in(fields, "extra", "metadata") or object_in(fields, "metadata")
    # `dotted_order` lists the start and the id of each run from the root down.
    lineage = [part.partition("Z")[2] for part in str(fields.get("dotted_order") or "").split(".")]
    run_id = identifier(first_of(fields, ("id", "run_id"))) or lineage[-1] or f"{run.line}{run.pointer}"
    parent_id = parent.id if parent else identifier(fields.get("parent_run_id"))
    kind = _KINDS.get(str(fields.get("run_type")).lower(), "other")
    counts = {key: fields[key] for key in ("prompt_tokens", "completion_tokens") if fields.get(key)}
    counts |= {"cost": fields.get("total_cost"), "input_token_details": fields.get("prompt_token_details")}
    usage = read_usage(run, counts, metadata.get("ls_model_name")) if kind == "model" else None
    span = Span(
        run.holding(None),
        parent.trace_id if parent else identifier(fields.get("trace_id")) or lineage[0] or run_id,
        run_id,
        parent_id,
        str(fields.get("name") or ""),
        *times(fields),
        error=str(fields.get("error") or "") or fields.get("status") == "error" or None,
        attributes={
            "session.id": first_of(metadata, ("thread_id", "session_id", "conversation_id")),
            "tool_call.id": object_in(fields, "extra").get("tool_call_id"),
        },
        child_ids=[child.value for child in run["child_run_ids"]],
        run=Run(kind, _unwrapped(fields.get("inputs"), "input"), _unwrapped(fields.get("outputs"), "output"), usage),
    )
    if parent is None and "run_type" not in fields:
        # The SDK posts a run when it starts, and patches it when it ends.
        span.is_addition, span.start = True, seconds(fields.get("end_time"))
    yield span
    for child in run["child_runs"]:
        yield from _spans(child, span)


def _unwrapped(value: Any, key: str) -> Any:
    """LangSmith puts what is no object under a key."""
    return value[key] if isinstance(value, dict) and value.keys() == {key} else value


FORMAT = Format("langsmith", frozenset(("run_type", "dotted_order")), claims, read)
