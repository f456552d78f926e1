"""Hiding the parts of an answer that change on every call."""

import json
from collections.abc import Sequence
from typing import Any

from canary.diagnostics import UnavailableError
from canary.prose.sentences import MASK
from canary.support.paths import JsonPath, key_or_index
from canary.support.patterns import PatternTimeoutError, compile_pattern


def mask_text(text: str, patterns: Sequence[str]) -> str:
    try:
        for source in patterns:
            pattern = compile_pattern(source)
            # A later pattern must not match inside the mask of an earlier one.
            text = MASK.join(pattern.replace(part, lambda match: match[0] and MASK) for part in text.split(MASK))
    except PatternTimeoutError as error:
        raise UnavailableError(f"a drift mask could not be applied: {error}") from None
    return text


def mask_json(value: Any, patterns: Sequence[str], paths: Sequence[JsonPath], key: str | None = None) -> Any:
    if any(not path for path in paths):
        return MASK
    if isinstance(value, dict):
        return {name: mask_json(item, patterns, _below(paths, value, name), name) for name, item in value.items()}
    if isinstance(value, list):
        return [mask_json(item, patterns, _below(paths, value, n)) for n, item in enumerate(value)]
    return _mask_scalar(value, patterns, key) if patterns else value


def _below(paths: Sequence[JsonPath], container: Any, step: str | int) -> list[JsonPath]:
    return [path[1:] for path in paths if path[0] is None or key_or_index(container, path[0]) == step]


def _mask_scalar(value: Any, patterns: Sequence[str], key: str | None) -> Any:
    """A regex may be written for the value alone, or for the value as it stands after its key."""
    written = json.dumps(value, ensure_ascii=False)
    text = value if isinstance(value, str) else written
    if (masked := mask_text(text, patterns)) != text:
        return masked
    name = json.dumps(key, ensure_ascii=False)
    for member in (f"{name}: {written}", f"{name}:{written}"):
        masked = mask_text(member, patterns)
        if not masked.endswith(written):
            return masked.removeprefix(name).lstrip(": ")
    return value
