"""A file for each kind of log. Each recognises its own records, and yields their events."""

from canary.traces.formats import (
    adk,
    atif,
    claude_code,
    codex,
    gemini_cli,
    inspect_ai,
    langfuse,
    langsmith,
    native_log,
    openhands,
    otel,
    swe_agent,
)

_MODULES = (
    native_log,
    otel,
    claude_code,
    codex,
    gemini_cli,
    langfuse,
    langsmith,
    atif,
    adk,
    inspect_ai,
    openhands,
    swe_agent,
)
FORMATS = tuple(module.FORMAT for module in _MODULES)
