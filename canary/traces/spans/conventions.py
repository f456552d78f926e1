"""What a span is, what it heard and said, and what it used, by whichever conventions it follows."""

from typing import Any

from canary.traces.events import Message
from canary.traces.messages import Messages, is_item
from canary.traces.nodes import first_of, type_of
from canary.traces.spans import genai, openinference, other_spans, runs
from canary.traces.spans.span import Kind, Side, Span
from canary.traces.step import Step
from canary.traces.usage import Usage

# A span may follow several, of which the first tells the most.
_CONVENTIONS = (runs, openinference, genai)


def kind_of(span: Span) -> Kind:
    if genai.is_summary_of_tools(span):
        return "other"
    kinds = [rules.kind_of(span) for rules in _CONVENTIONS]
    return "tool" if "tool" in kinds else "model" if "model" in kinds else "other"


def read_tool(span: Span) -> Step:
    rules = runs if span.run else next((one for one in _CONVENTIONS if one.kind_of(span) == "tool"), other_spans)
    step: Step = rules.read_tool(span)
    return step


def usage_of(span: Span) -> Usage | None:
    return (span.run and span.run.usage) or genai.usage_of(span)


def items_of(span: Span, side: Side) -> list[Any]:
    """Its messages, as they were logged."""
    logged: Any = next(filter(None, (rules.items(span, side) for rules in _CONVENTIONS)), None)
    if isinstance(logged, str) and logged.lstrip().startswith(("[", "{")):
        raise span.node.error(
            "the messages of this span are not valid JSON",
            "they may have been cut short: raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT",
        )
    return logged if isinstance(logged, list) else [logged] if logged else []


def read_items(items: list[Any], span: Span, side: Side, reader: Messages) -> list[Message]:
    role = "user" if side == "input" else "assistant"
    messages = []
    for item in items:
        if isinstance(item, str):
            item = {"role": role, "content": item}
        elif isinstance(item, dict) and "role" not in item and not type_of(item) and not is_item(item):
            item = {"role": role, **item}
        # smolagents retells each call in prose, under a role of its own.
        messages.append([] if first_of(item, ("role",)) == "tool-call" else reader.read(span.node.holding(item)))
    return messages


def messages_of(span: Span, side: Side, reader: Messages) -> list[Message]:
    return list(filter(None, read_items(items_of(span, side), span, side, reader)))
