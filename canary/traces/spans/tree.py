"""The spans of one trace as a tree, in which a parent often repeats what its children say."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate

from canary.traces.limits import MAX_SPAN_DEPTH
from canary.traces.spans import other_spans
from canary.traces.spans.span import Span


class SpanTree:
    def __init__(self, spans: Iterable[Span]) -> None:
        # An exporter that retries sends a span twice.
        unique = {(s.id, s.name, s.start) if s.id and not s.is_addition else id(s): s for s in spans}
        self.spans = [span for span in unique.values() if not span.is_addition]
        self._by_id = {span.id: span for span in self.spans if span.id}
        self._take_additions(span for span in unique.values() if span.is_addition)
        self.tools = {span for span in self.spans if span.kind == "tool"}
        self.tools |= self._other_tools()
        self.models = {span for span in self.spans if span.kind == "model"} - self.tools
        if all(span.start is not None for span in self.spans):
            self.spans.sort(key=lambda span: (span.start, -(span.duration_ms or 0)))
        times = sorted((span.start, span.end) for span in self.tools if span.start is not None)
        self._tool_starts = [start for start, _ in times]
        self._tool_ends = list(accumulate((end for _, end in times), max))

    def _take_additions(self, records: Iterable[Span]) -> None:
        for record in records:
            span = self._by_id.setdefault(record.id or "", record)
            if span is record:
                self.spans.append(record)
            else:
                span.take(record)
        self._by_id.pop("", None)

    def _other_tools(self) -> set[Span]:
        """Above or below a conventional tool span, such a span is only another layer of the same call."""
        others = {span for span in self.spans if span.kind != "tool" and other_spans.is_tool(span)}
        above = {ancestor for span in self.tools for ancestor in self.ancestors(span)} if others else set()
        return {span for span in others - above if self.tools.isdisjoint(self.ancestors(span))}

    def lacks_children(self, span: Span) -> bool:
        return any(str(child) not in self._by_id for child in span.child_ids)

    def put_under(self, outer: Span, inner: Span) -> None:
        """Makes a span the child of one that it repeats, unless either already stands under the other."""
        if outer.id and outer not in self.ancestors(inner) and inner not in self.ancestors(outer):
            inner.parent_id = outer.id

    def ancestors(self, span: Span) -> Iterator[Span]:
        """From the parent up. Parents that form a circle end the walk."""
        seen = {span}
        while (parent := self._by_id.get(span.parent_id or "")) and parent not in seen:
            if len(seen) > MAX_SPAN_DEPTH:
                message = f"spans are nested deeper than the limit of {MAX_SPAN_DEPTH} levels"
                raise span.node.error(message, "end each span before the next step starts")
            seen.add(span := parent)
            yield parent

    def within_tool(self, span: Span) -> bool:
        """Whether a tool started this work. Some instrumentations show that only by the times."""
        if any(ancestor in self.tools for ancestor in self.ancestors(span)):
            return True
        if span.start is None:
            return False
        earlier = bisect_left(self._tool_starts, span.start)
        return earlier > 0 and self._tool_ends[earlier - 1] > span.end

    def innermost(self, spans: Iterable[Span], *, totals: bool = False) -> set[Span]:
        """Those that repeat no descendant among them.

        What happens inside a tool is another conversation, which only the `totals` of an agent or a tool take in.
        """
        chosen = set(spans)
        repeating = set()
        for span in chosen:
            crossed_tool = False
            for ancestor in self.ancestors(span):
                crossed_tool = crossed_tool or ancestor in self.tools
                if not crossed_tool or (totals and ancestor not in self.models):
                    repeating.add(ancestor)
        return chosen - repeating
