"""Langfuse: a trace with its observations, as its interface and its API give them, or observations alone."""

from collections.abc import Iterable, Iterator
from typing import Any

from canary.traces.format import Claim, Format
from canary.traces.lenient_json import parsed
from canary.traces.log import Log
from canary.traces.nodes import Node, first_of, identifier, object_in
from canary.traces.pipeline import Passage
from canary.traces.spans.span import Kind, Run, Span, times
from canary.traces.usage import Usage, amount, read_usage

_KINDS: dict[str, Kind] = {"GENERATION": "model", "TOOL": "tool"}
_TYPES = (*_KINDS, "SPAN", "EVENT", "AGENT", "CHAIN", "RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL")
_TRACE_ID = ("traceId", "trace_id")


def claims(record: dict[str, Any]) -> Claim:
    listed = record.get("observations") or object_in(record, "trace").get("observations")
    is_trace = isinstance(listed, list) and any(map(_is_observation, listed))
    # A list of traces has only the ids of their observations.
    is_trace = is_trace or (isinstance(listed, list) and "htmlPath" in record)
    return Claim.WHOLE if is_trace or _is_observation(record) else Claim.NONE


def _is_observation(record: Any) -> bool:
    if first_of(record, ("type",)) not in _TYPES or "id" not in record or "attributes" in record:
        return False
    return first_of(record, (*_TRACE_ID, "startTime", "start_time")) is not None


def read(records: Iterable[Node], log: Log, name: str | None) -> Iterator[Passage]:
    for record in records:
        log.span_store().add([_span(record, {})] if _is_observation(record.value) else _trace(record))
    return iter(())


def _trace(record: Node) -> Iterator[Span]:
    trace = record["trace"] if isinstance(record.get("trace"), dict) else record
    listed = list((record if record.get("observations") else trace)["observations"])
    spans = [_span(one, trace.value) for one in listed if type(one.value) is not str]
    # The trace may be all that knows what was asked and answered.
    starts = [span.start for span in spans if span.start is not None]
    trace_id = spans[0].trace_id if spans else identifier(trace.get("id")) or ""
    root = Span(trace.holding(None), trace_id, "trace", None, "trace", min(starts, default=None))
    root.child_ids = [one.value for one in listed if type(one.value) is str]
    root.run = Run("other", parsed(trace.get("input")), parsed(trace.get("output")))
    root.duration_ms = (max(span.end for span in spans) - root.start) * 1000 + 1 if root.start else None
    for span in spans:
        span.parent_id = span.parent_id or root.id
    return iter([root, *spans])


def _span(observation: Node, trace: dict[str, Any]) -> Span:
    fields = observation.value
    if not isinstance(fields, dict):
        raise observation.error("an observation must be a JSON object", "export the trace again")
    # One that came through OpenTelemetry keeps its attributes, which know the tool's own name and the call's id.
    attributes = dict(object_in(parsed(fields.get("metadata")), "attributes"))
    attributes["session.id"] = first_of(fields, ("sessionId", "session_id")) or first_of(
        trace, ("sessionId", "session_id")
    )
    failed = fields.get("level") == "ERROR"
    kind = _KINDS.get(str(fields.get("type")), "other")
    return Span(
        observation.holding(None),
        identifier(first_of(fields, _TRACE_ID) or trace.get("id")) or "",
        identifier(fields.get("id")),
        identifier(first_of(fields, ("parentObservationId", "parent_observation_id"))),
        str(fields.get("name") or ""),
        *times(fields),
        error=str(first_of(fields, ("statusMessage", "status_message")) or "") or True if failed else None,
        attributes=attributes,
        run=Run(kind, fields.get("input"), fields.get("output"), _usage(observation) if kind == "model" else None),
    )


def _usage(observation: Node) -> Usage | None:
    fields = observation.value
    details = object_in(first_of(fields, ("usageDetails", "usage_details")) or fields.get("usage"))

    def total(word: str) -> float:
        """Each token stands under one key, such as `input` or `input_cached_tokens`."""
        return sum(
            amount(count, observation) or 0 for key, count in details.items() if word in key and "ost" not in key
        )

    counts = {
        "prompt_tokens": total("input") or first_of(fields, ("promptTokens", "inputUsage")),
        "completion_tokens": total("output") or first_of(fields, ("completionTokens", "outputUsage")),
        "cached_tokens": total("cached") or total("cache_read"),
        "cache_write_tokens": total("cache_creation") or total("cache_write"),
    }
    cost = first_of(fields, ("costDetails", "cost_details")) or first_of(fields, ("totalCost", "calculatedTotalCost"))
    # Where Langfuse knows no price or count, it says 0.
    counts["cost"] = amount(cost, observation) or None
    model = first_of(fields, ("model", "providedModelName", "provided_model_name"))
    return read_usage(observation, counts, model) if any(counts.values()) else None


FORMAT = Format("langfuse", frozenset(("observations", "trace", "traceId", "trace_id", "startTime")), claims, read)
