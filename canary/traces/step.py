"""One step of a trace, whatever format it came from."""

from typing import Any

from msgspec import Struct, field

from canary.traces.lenient_json import loads

TRACE_VARIABLE = "LLM_CANARY_TRACE"
"""Names the file to which a bot writes its steps."""


class Step(Struct, gc=False):
    """A struct rather than a dict, so that a native line decodes straight into one.

    Readers hand over steps in this state: `args` is parsed where it could be (text that is left was not valid JSON),
    results are folded into their calls, numbers are finite and not negative, and `failed` is set.
    """

    type: str
    tool: str | None = None
    """Set on `tool_call` steps alone."""
    role: str | None = None
    """Set on `message` steps alone."""
    content: Any = None
    """On a message, text or None."""
    args: Any = None
    result: Any = None
    error: Any = None
    id: str | int | None = None
    trace_id: str | int | None = None
    cost_usd: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    model: str | None = None
    duration_ms: float | None = None
    timestamp: float | str | None = None
    """As logged; `canary.traces.clock.seconds` reads it."""
    also_named: str | None = None
    """A second name by which rules may call the tool, such as the one that Codex gives it in hooks."""
    refused_by_policy: bool | None = None
    """The hook or a guard kept this call from running. It can break rules, but counts towards none."""
    batch: str | int | None = None
    """The same for the text and the calls of one model message. Without one, a step stands alone."""

    # Bookkeeping, under names that no log can hold by chance.
    failed: bool = field(default=False, name="\x7ffailed")
    line: int = field(default=0, name="\x7fline")
    """The line of the original file; 0 if there is none."""
    pointer: str | None = field(default=None, name="\x7fpointer")
    """The place within a JSON document, such as `[3].messages[7].tool_calls[0]`."""
    index: int = field(default=0, name="\x7findex")
    """The position in its trace, from 1. The engine sets it."""
    original: Any = field(default=None, name="\x7foriginal")
    """The step's JSON line as bytes, or its mapping: where fields of the user's own are kept."""

    def own_fields(self) -> dict[str, Any]:
        """Every field as logged, unknown ones included."""
        if isinstance(self.original, bytes):
            self.original = loads(self.original.decode(errors="replace"))
        known = {name: value for name in LOGGED_FIELDS if (value := getattr(self, name)) is not None}
        return {**(self.original or {}), **known}


LOGGED_FIELDS = Step.__struct_fields__[: Step.__struct_fields__.index("failed")]


class Segment(Struct):
    """Consecutive steps of one trace. Readers yield these, so that the cost of a yield is shared by many steps."""

    trace_id: str
    """Unique within its file."""
    steps: list[Step]
    ends_trace: bool = False
    """True where the reader knows that no more of this trace follows. The end of the file ends every trace."""
    shared_name: str | None = None
    """For a trace that was logged piece by piece: the name under which another file may hold more of it."""
