"""OpenTelemetry spans, from OTLP JSON, Tempo, Jaeger and Zipkin exports, and flat or nested lists."""

from collections.abc import Iterable, Iterator
from typing import Any

from canary.traces.clock import seconds
from canary.traces.format import Claim, Format
from canary.traces.lenient_json import parsed
from canary.traces.log import Log
from canary.traces.nodes import Node, first_of, identifier
from canary.traces.pipeline import Passage
from canary.traces.spans.span import START_KEYS, Span, SpanEvent, times

_CONTAINER_KEYS = (
    "resourceSpans",
    "resource_spans",
    "resourceLogs",
    "batches",
    "scopeSpans",
    "scope_spans",
    "instrumentationLibrarySpans",
    "spans",
    "scopeLogs",
    "child_spans",
)
_NAME = ("name", "operationName", "span_name")
_SPAN_ID = ("spanId", "span_id", "spanID", "context.span_id")
_TRACE_ID = ("traceId", "trace_id", "traceID", "context.trace_id")
_PARENT_ID = ("parentSpanId", "parent_span_id", "parent_id", "parentId", "parentSpanID")
_SCOPE = ("scope", "instrumentation_scope", "instrumentationScope", "instrumentationLibrary")
_NAMESPACES = (
    "gen_ai",
    "llm",
    "openinference",
    "tool",
    "input",
    "output",
    "error",
    "exception",
    "gcp",
    "metadata",
    "session",
)
# The definitions of tools are large, and are repeated on every model span.
_UNUSED = ("llm.tools.", "llm.request.functions.", "gen_ai.tool.definitions", "gen_ai.system_instructions")


def claims(record: dict[str, Any]) -> Claim:
    return Claim.WHOLE if _holds_spans(record) else Claim.NONE


def read(records: Iterable[Node], log: Log, name: str | None) -> Iterator[Passage]:
    for record in records:
        log.span_store().add(_spans(record, "", log))
    return iter(())


def _holds_spans(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if _is_span(value) or isinstance(first_of(value, _CONTAINER_KEYS[:3]), list):
        return True
    inner = first_of(value, _CONTAINER_KEYS)
    return isinstance(inner, list) and any(map(_holds_spans, inner))


def _is_span(fields: dict[str, Any]) -> bool:
    if first_of(fields, _NAME) is None or "role" in fields or "run_type" in fields:
        return False
    if first_of(fields, _SPAN_ID) is not None or first_of(fields.get("context"), _SPAN_ID) is not None:
        return True
    if isinstance(fields.get("tags"), dict) and "traceId" in fields:
        return True
    placed = first_of(fields, (*START_KEYS[:-1], *_TRACE_ID)) is not None
    return placed and isinstance(fields.get("attributes"), dict | list)


def _spans(node: Node, scope: str, log: Log) -> Iterator[Span]:
    fields = node.value
    if not isinstance(fields, dict):
        raise node.error("a span must be a JSON object", "export the trace again")
    if named := first_of(fields, _SCOPE):
        scope = str(first_of(named, ("name",)) or scope)
    if "attributes" in fields or _is_span(fields):
        yield _span(node, scope)
    for key in filter(fields.get, _CONTAINER_KEYS):
        for inner in node[key]:
            yield from _spans(inner, scope, log)
    for child in node["children"] if fields.get("children") else ():
        if _holds_spans(child.value):
            yield from _spans(child, scope, log)
    for record in node["logRecords"] if fields.get("logRecords") else ():
        if addition := _log_record(record):
            yield addition
        else:
            log.pass_over("log records of no model")


def _log_record(node: Node) -> Span | None:
    """Instrumentations may send what was said as log records, apart from the spans."""
    event = _event(node)
    if not event.name.startswith("gen_ai.") and "body" not in event.attributes:
        return None
    trace_id, span_id = (identifier(first_of(node.value, keys)) for keys in (_TRACE_ID, _SPAN_ID))
    start = seconds(first_of(node.value, ("timeUnixNano", "observedTimeUnixNano")))
    place, attributes = node.holding(None), {"gen_ai.operation.name": "chat"}
    return Span(
        place, trace_id or "", span_id, None, "", start, attributes=attributes, events=[event], is_addition=True
    )


def _event(node: Node) -> SpanEvent:
    attributes, body = _attributes(node.get("attributes"), node), node.get("body")
    name = str(first_of(node.value, ("name", "event_name", "eventName")) or attributes.get("event.name"))
    if first_of(body, ("kvlistValue", "stringValue")) is not None:
        body = parsed(_any_value(body))
    if isinstance(body, dict):
        attributes |= body if name.startswith("gen_ai.") else {"body": body}
    return SpanEvent(name, attributes)


def _span(node: Node, scope: str) -> Span:
    fields, context = node.value, node.get("context") or node.get("spanContext")
    attributes = _attributes(first_of(fields, ("attributes", "tags", "span_attributes")), node)
    # A table exported from Phoenix has a column for each attribute.
    if columns := {key.partition(".")[2]: value for key, value in fields.items() if key.startswith("attributes.")}:
        attributes |= _attributes(columns, node)
    if fields.get("span_kind") in ("TOOL", "LLM", "AGENT", "CHAIN"):
        attributes.setdefault("openinference.span.kind", fields["span_kind"])
    events = list(map(_event, node["span_events" if "span_events" in fields else "events"].unquoted()))
    start, duration_ms = times(fields)
    return Span(
        node=node.holding(None),
        trace_id=identifier(first_of(fields, _TRACE_ID) or first_of(context, _TRACE_ID)) or "",
        id=identifier(first_of(fields, _SPAN_ID) or first_of(context, _SPAN_ID) or fields.get("id")),
        parent_id=identifier(first_of(fields, _PARENT_ID) or _parent_reference(node)),
        name=str(first_of(fields, _NAME) or ""),
        start=start,
        duration_ms=duration_ms,
        error=_error(fields, attributes, events),
        attributes={key: value for key, value in attributes.items() if not key.startswith(_UNUSED)},
        events=events,
        scope=scope,
    )


def _parent_reference(span: Node) -> Any:
    return first_of(span["references"][0].value or span.get("parentSpanContext") or span.get("parent"), _SPAN_ID)


def _error(fields: dict[str, Any], attributes: dict[str, Any], events: list[SpanEvent]) -> str | bool | None:
    status = fields.get("status")
    code = first_of(status, ("code", "status_code", "statusCode")) if isinstance(status, dict) else status
    code = code or fields.get("status_code") or attributes.get("otel.status_code")
    marked = attributes.get("error.type") or attributes.get("error") is True
    if not (str(code).upper().endswith("ERROR") or code in (2, "2") or marked):
        return None
    reasons = (
        first_of(status, ("message", "description")),
        fields.get("status_message"),
        *(event.attributes.get("exception.message") for event in events),
        attributes.get("error.type"),
    )
    return next((reason for reason in reasons if reason and isinstance(reason, str)), True)


def _attributes(logged: Any, node: Node) -> dict[str, Any]:
    """With dotted keys, whether they were logged as pairs, as a flat object or as a nested one."""
    logged = parsed(logged, python=True)
    if isinstance(logged, list):
        if not all(isinstance(pair, dict) and "key" in pair for pair in logged):
            raise node.error("the attributes of this span cannot be read", 'each needs a "key" and a "value"')
        return {str(pair["key"]): _any_value(pair.get("value")) for pair in logged}
    if logged is not None and not isinstance(logged, dict):
        raise node.error("the attributes of this span cannot be read", "they must be an object or a list")
    flat: dict[str, Any] = {}
    for key, value in (logged or {}).items():
        flat |= _flattened(key, value) if key in _NAMESPACES else {key: value}
    return flat


def _flattened(key: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict) or key.endswith((".value", ".arguments", ".result")):
        return {key: value}
    return {name: leaf for part, inner in value.items() for name, leaf in _flattened(f"{key}.{part}", inner).items()}


def _any_value(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if "stringValue" in value:
        return value["stringValue"]
    if (array := first_of(value, ("arrayValue", "array_value"))) is not None:
        items = first_of(array, ("values",))
        return [_any_value(item) for item in items] if isinstance(items, list) else []
    if (pairs := first_of(first_of(value, ("kvlistValue", "kvlist_value")), ("values",))) is not None:
        items = pairs if isinstance(pairs, list) else []
        return {str(first_of(pair, ("key",))): _any_value(first_of(pair, ("value",))) for pair in items}
    whole = first_of(value, ("intValue", "int_value"))
    if isinstance(whole, str) and whole.removeprefix("-").isdecimal() and len(whole) < 21:
        return int(whole)
    return next(iter(value.values()), None)


_KEYS = frozenset((*_CONTAINER_KEYS, *_SPAN_ID, "context", "attributes", "tags"))
FORMAT = Format("otel", _KEYS, claims, read, holds_messages=False)
