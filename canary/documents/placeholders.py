"""`{name}` and `{name.part}` in a case's texts."""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from canary.diagnostics import InputError
from canary.support.paths import MISSING, split_path, value_at

# Wider than a variable's usual name: a spreadsheet's column may be called anything.
BRACED = re.compile(r"\{([^{}\n]+)\}")
MAX_PYTHON_LITERAL = 1_000_000

_PART = re.compile(r"([^\s.\[\]\"':,][^.\[\]\"':,]*)((?:\.[^\s.\[\]\"':,()]+|\[(?:-?\d{1,9}|\*)\])+)")


def names_in(text: str) -> list[str]:
    return BRACED.findall(text) if "{" in text else []


def root_of(name: str) -> str | None:
    """`inputs`, for `inputs.question` and `inputs[0]`. None for a name with no path."""
    return found[1] if (found := _PART.fullmatch(name)) else None


def fill(value: Any, variables: Mapping[str, str]) -> Any:
    if isinstance(value, str):
        return BRACED.sub(lambda found: variables.get(found[1], found[0]), value) if "{" in value else value
    if isinstance(value, list):
        return [fill(item, variables) for item in value]
    if isinstance(value, dict):
        return {key: fill(item, variables) for key, item in value.items()}
    return value


@lru_cache(maxsize=16)
def structured(text: str) -> Any:
    """Parses a list or object written as JSON, or as the Python literal that pandas writes. Else returns MISSING."""
    if not text.lstrip().startswith(("[", "{")):
        return MISSING
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if len(text) <= MAX_PYTHON_LITERAL:
            return json.loads(json.dumps(ast.literal_eval(text.strip())))
    return MISSING


def look_up(variables: Mapping[str, str], name: str) -> str | None:
    if name in variables or not (root := root_of(name)) or root not in variables:
        return variables.get(name)
    value = value_at(structured(variables[root]), split_path(name[len(root) :]))
    if value is MISSING or (type(value) is list and MISSING in value):
        return None
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def with_parts(variables: Mapping[str, str], names: Iterable[str]) -> Mapping[str, str]:
    """The variables, plus an entry for each path in `names`, such as `inputs.question`."""
    parts = {name: value for name in names if name not in variables and (value := look_up(variables, name)) is not None}
    return {**variables, **parts} if parts else variables


def missing_part(name: str, variables: Mapping[str, str]) -> InputError | None:
    """The error for a path that is not found. None for a plain-text variable, where the braces may be literal."""
    root = root_of(name) or name
    text, hint = variables[root], "add it, or correct the name"
    if text.strip() and not text.lstrip().startswith(("[", "{")):
        return None
    value, path = structured(text), split_path(name[len(root) :])
    while path and value_at(value, path) is MISSING:
        path = path[:-1]
    nearest_part = value_at(value, path)
    if nearest_part is MISSING:
        hint = f"`{root}` must hold a JSON list or object"
    elif isinstance(nearest_part, dict) and nearest_part:
        hint = f"the keys there are: {', '.join(list(nearest_part)[:20])}"
    elif isinstance(nearest_part, list):
        hint = f"the list there has a length of {len(nearest_part)}, and its first item is [0]"
    return InputError(f"there is no `{name}`", hint=hint)
