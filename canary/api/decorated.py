"""Describes a decorated function's call as its framework will log it, so that one policy fits both."""

import inspect
import sys
from types import FrameType
from typing import Any

from canary.traces.live import plain

_OURS = ("canary", "contextlib")
_THREADS = ("concurrent", "anyio", "asyncio")


def logged_arguments(given: dict[str, Any]) -> dict[str, Any]:
    """Pydantic AI flattens a single model argument into its fields and other frameworks do not, so give both forms."""
    arguments: dict[str, Any] = plain(given)
    if len(given) != 1:
        return arguments
    [(name, value)] = given.items()
    if type(fields := arguments[name]) is not dict:
        return arguments
    if hasattr(value, "__pydantic_serializer__"):
        fields = arguments[name] = fields | plain(value.__pydantic_serializer__.to_python(value, by_alias=True))
    return {**arguments, **fields}


def name_in_framework() -> str | None:
    """The name under which a framework is calling the function just now. None if other code calls it."""
    frame: FrameType | None = inspect.currentframe()
    while frame and _package(frame) in _OURS:
        frame = frame.f_back
    caller, name = _package(frame) if frame else "", None
    if frame and caller == "langchain_core":
        name = getattr(frame.f_locals.get("self"), "name", None)
    if caller in ("pydantic_ai", *_THREADS) and (module := sys.modules.get("pydantic_ai._run_context")):
        name = getattr(getattr(module, "get_current_run_context", lambda: None)(), "tool_name", None)
    if not name and caller in ("agents", *_THREADS) and (module := sys.modules.get("agents.tracing")):
        span = getattr(getattr(module, "get_current_span", lambda: None)(), "span_data", None)
        name = span.name if span and span.type == "function" else None
    return name if isinstance(name, str) else None


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]
