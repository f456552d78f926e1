"""Making native steps from an agent's own loop, as they happen."""

import dataclasses
import functools
import inspect
import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from enum import Enum
from typing import Any, TypeVar, overload

from canary.traces.limits import MAX_DEPTH

Tool = TypeVar("Tool", bound=Callable[..., Any])

_CONTEXTS = (("pydantic_ai", "RunContext"), ("agents", "RunContextWrapper"), ("langgraph", "ToolRuntime"))


class StepListener:
    """What an agent tells a recorder or a guard."""

    _is_listening = True

    def user(self, text: str, **fields: Any) -> None:
        self._note({"type": "message", "role": "user", "content": text}, fields)

    def assistant(self, text: str | None, **fields: Any) -> None:
        """`fields` are those of a step, such as `cost_usd` and `model`, or any of your own."""
        self._note({"type": "message", "role": "assistant", "content": text}, fields)

    def tool_call(self, name: str, args: Any = None, *, result: Any = None, error: Any = None, **fields: Any) -> None:
        """`error` is true, a message or an exception."""
        self._note({"type": "tool_call", "tool": name, "args": args, "result": result, "error": error}, fields)

    @overload
    def tool(self, function: Tool, *, name: str | None = None) -> Tool: ...
    @overload
    def tool(self, *, name: str) -> Callable[[Tool], Tool]: ...
    def tool(self, function: Tool | None = None, *, name: str | None = None) -> Any:
        """Decorates a function, sync or async, so that each call is recorded when it ends. `name` replaces its own."""
        if function is None:
            return functools.partial(self.tool, name=name)
        if not callable(function):
            raise TypeError(f"tool takes a function; to name it, write tool(name={function!r})")

        @functools.wraps(function)
        def recorded(*args: Any, **kwargs: Any) -> Any:
            with self._calling(name or recorded.__name__, _by_name(function, args, kwargs)) as outcome:
                outcome["result"] = function(*args, **kwargs)
            return outcome["result"]

        @functools.wraps(function)
        async def recorded_async(*args: Any, **kwargs: Any) -> Any:
            with self._calling(name or recorded_async.__name__, _by_name(function, args, kwargs)) as outcome:
                outcome["result"] = await function(*args, **kwargs)
            return outcome["result"]

        return recorded_async if inspect.iscoroutinefunction(function) else recorded

    @contextmanager
    def _calling(self, name: str, arguments: dict[str, Any]) -> Iterator[dict[str, Any]]:
        outcome: dict[str, Any] = {}
        with self._running(name, arguments, outcome):
            started = time.perf_counter()
            try:
                yield outcome
            except BaseException as error:
                outcome["error"] = error
                raise
            finally:
                outcome["duration_ms"] = round((time.perf_counter() - started) * 1000, 3)

    @contextmanager
    def _running(self, name: str, arguments: dict[str, Any], outcome: dict[str, Any]) -> Iterator[None]:
        """Around a decorated tool, which fills in `outcome`. Raising before the yield keeps it from running."""
        # Copied now, since the tool may change its arguments.
        given = plain(arguments) if self._is_listening else None
        try:
            yield
        finally:
            self.tool_call(name, given, **outcome)

    def _note(self, step: dict[str, Any], fields: dict[str, Any]) -> None:
        if self._is_listening:
            self._record(stamped({**step, **fields}))

    def _record(self, step: dict[str, Any]) -> None:
        raise NotImplementedError


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def stamped(step: Mapping[str, Any]) -> dict[str, Any]:
    """The step as JSON data, with the time unless it has its own."""
    step = {**step, "timestamp": step.get("timestamp", now())}
    return {key: plain(value, (0,)) for key, value in step.items() if value is not None}


def _by_name(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """The arguments as the tool sees them, defaults included."""
    try:
        bound = inspect.signature(function).bind(*args, **kwargs)
    except (TypeError, ValueError):
        return {"args": args, **kwargs} if args else kwargs
    bound.apply_defaults()
    named: dict[str, Any] = {}
    for name, value in bound.arguments.items():
        if bound.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
            named |= value
        elif name not in ("self", "cls") and not _is_context(value):
            named[name] = value
    return named


def _is_context(value: Any) -> bool:
    """What a framework hands to a tool beside the model's arguments. It holds the whole run, and its credentials."""
    return any((kind.__module__.partition(".")[0], kind.__name__) in _CONTEXTS for kind in type(value).__mro__)


def plain(value: Any, parents: tuple[int, ...] = ()) -> Any:
    """JSON data. What JSON cannot hold becomes text."""
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if id(value) in parents or len(parents) >= MAX_DEPTH - 1:
        return "…"
    parents = (*parents, id(value))
    if isinstance(value, BaseException):
        return f"{type(value).__name__}: {value}".removesuffix(": ")
    if isinstance(value, Enum):
        return plain(value.value, parents)
    if not isinstance(value, type):
        if dataclasses.is_dataclass(value):
            value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        elif hasattr(value, "model_dump"):
            value = value.model_dump()
    if isinstance(value, Mapping):
        return {str(key): plain(item, parents) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [plain(item, parents) for item in value]
    return value.isoformat() if isinstance(value, datetime) else str(value)
