"""How large a log may be. The length of a file has no limit, since it is read as a stream."""

from typing import Any, AnyStr

from canary.diagnostics import InputError, Place

MAX_VALUE_BYTES = 64 * 2**20
"""Of one line, or of one item of a top-level array."""
MAX_VALUE_PARTS = 8_000_000
"""Of the commas and opening brackets there. Tiny values take some twenty times their size in memory."""
MAX_DEPTH = 100
"""Of the lists and objects within one step."""
MAX_SPAN_DEPTH = 500
MAX_PACKING_RATIO = 250
UNPACKED_ALLOWANCE_BYTES = 64 * 2**20
"""What a compressed file may unpack to, whatever its ratio."""
MAX_SKIPPED_AT_START = 100_000
"""Of the records that may hold no step before the first that does."""
RESULT_REACH = 10_000
"""How many steps of the file a call waits for its result, at least."""

_FLAT = frozenset((str, int, float, bool, type(None)))


def too_large(place: Place) -> InputError:
    return InputError(
        f"this line or JSON value is larger than the limit of {MAX_VALUE_BYTES // 2**20} MiB",
        place,
        "write one step or one conversation a line, and leave out very large results",
    )


def refuse_too_many_parts(text: AnyStr, place: Place) -> None:
    if len(text) > MAX_VALUE_PARTS:
        marks = ",[{" if isinstance(text, str) else (b",", b"[", b"{")
        if sum(map(text.count, marks)) > MAX_VALUE_PARTS:
            raise InputError(
                f"this line or JSON value has more parts than the limit of {MAX_VALUE_PARTS:,}",
                place,
                "write one step or one conversation a line, and leave out very long lists",
            )


def too_deep(place: Place) -> InputError:
    return InputError(
        f"lists and objects are nested deeper than the limit of {MAX_DEPTH} levels",
        place,
        "log the deep value as text, or leave it out",
    )


def is_too_deep(value: Any, limit: int = MAX_DEPTH) -> bool:
    if type(value) is dict and _FLAT.issuperset(map(type, value.values())):
        return False
    level = [value] if isinstance(value, (dict, list)) else []
    for _ in range(limit):
        if not level:
            return False
        # By identity, so that a value from Python that contains itself cannot multiply.
        inner = {
            id(item): item
            for holder in level
            for item in (holder.values() if isinstance(holder, dict) else holder)
            if isinstance(item, (dict, list))
        }
        level = list(inner.values())
    return bool(level)
