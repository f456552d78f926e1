"""Spans, which OpenTelemetry, Langfuse and LangSmith all log: what each one means, and the steps of a tree of them."""
