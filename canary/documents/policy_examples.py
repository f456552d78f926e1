"""The short way of writing steps, as in a rule's `allows` and `rejects`."""

from typing import Any

from canary.diagnostics import InputError, Place, nearest
from canary.traces.native import make_step
from canary.traces.step import LOGGED_FIELDS
from canary.wording import phrase

_KINDS = ("tool", "user", "assistant")


def native_step(short: Any, place: Place) -> dict[str, Any]:
    """A tool's name, {tool, …}, {user: text} or {assistant: text} as the fields of a native line."""
    given = short if isinstance(short, dict) else {"tool": short}
    kinds = [kind for kind in _KINDS if kind in given]
    if len(kinds) != 1:
        raise InputError(phrase("policy.step_kind"), place)
    for key in given.keys() - {*LOGGED_FIELDS, *_KINDS}:
        if close := nearest(key, LOGGED_FIELDS, 0.8):
            raise InputError(phrase("policy.step_field", name=key, close=close), place)
    if "tool" in given:
        fields = {"type": "tool_call", **given}
    else:
        rest = {key: value for key, value in given.items() if key != kinds[0]}
        fields = {"type": "message", "role": kinds[0], "content": given[kinds[0]], **rest}
    make_step(fields, place)
    return fields
