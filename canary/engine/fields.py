"""Reading a field, or a key, from a step."""

import json
from collections.abc import Callable, Hashable
from functools import lru_cache
from operator import itemgetter
from typing import Any, TypeAlias

import msgspec

from canary.engine.values import MISSING, Undecided, canonical, show
from canary.language import ir
from canary.language.printer import sentence
from canary.support.paths import value_at
from canary.traces.step import Step

StepReader: TypeAlias = Callable[[Step], Any]
"""Gives the value, MISSING, or Undecided."""

KeyReader: TypeAlias = Callable[[Step], Hashable]
"""Gives the key, MISSING where the step lacks it, or Undecided."""


def result_of(step: Step) -> Any:
    result = step.result
    return _parsed(result) if type(result) is str else MISSING if result is None else result


@lru_cache(maxsize=4)
def _parsed(text: str) -> Any:
    # A number stays text: it compares as a number anyway, and keeps its spelling.
    if not text.lstrip().startswith(("{", "[", '"', "true", "false", "null")):
        return text
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        pass
    try:
        return json.loads(text)  # NaN, as Python writes it
    except (ValueError, RecursionError):
        return text


def _invalid_arguments(step: Step) -> Undecided:
    return Undecided(f"its arguments are not valid JSON: {show(step.args)}")


def _plain_name(path: tuple[ir.PathPart, ...]) -> str | None:
    return path[0] if len(path) == 1 and isinstance(path[0], str) and path[0].isascii() else None


def plain_argument(field: ir.Field) -> str | None:
    """The name of an argument that one look-up finds."""
    return _plain_name(field.path) if field.root == "args" else None


def step_reader(field: ir.Field) -> StepReader:
    path = field.path
    if field.root == "result":
        member = _plain_name(path)
        return lambda step: (
            step.result.get(member, MISSING)
            if member and type(step.result) is dict
            else value_at(result_of(step), path)
        )
    if field.root == "step":
        return lambda step: value_at(step.own_fields(), path)

    def read_path(step: Step) -> Any:
        args = step.args
        return _invalid_arguments(step) if type(args) is str else value_at({} if args is None else args, path)

    if (name := plain_argument(field)) is None:
        return read_path

    def read_argument(step: Step) -> Any:
        args = step.args
        return args.get(name, MISSING) if type(args) is dict else read_path(step)

    return read_argument


def key_reader(same: ir.Same | None) -> KeyReader | None:
    if same is None:
        return None
    if not same.keys:
        return _whole_call
    parts = [_key_part(field) for field in same.keys]

    def read_all(step: Step) -> Hashable:
        key = []
        for read in parts:
            if (part := read(step)) is MISSING or type(part) is Undecided:
                return part
            key.append(part)
        return tuple(key)

    if len(parts) == 1:
        return parts[0]
    names = list(map(plain_argument, same.keys))
    pick = itemgetter(*names)

    def read_arguments(step: Step) -> Hashable:
        try:
            key: tuple[Any, ...] = pick(step.args)
        except (KeyError, TypeError):
            return read_all(step)
        for part in key:
            if type(part) is not str or part <= ":" or not part.isascii():
                return read_all(step)
        return key

    return read_arguments if all(names) else read_all


def _whole_call(step: Step) -> Hashable:
    args = step.args
    return _invalid_arguments(step) if type(args) is str else (step.tool, canonical({} if args is None else args))


def _key_part(field: ir.Field) -> KeyReader:
    read, name = step_reader(field), plain_argument(field)

    def read_key(step: Step) -> Hashable:
        value = step.args.get(name) if name and type(step.args) is dict else read(step)
        if type(value) is int or (type(value) is str and not "-" <= value < ":" and value.isascii()):
            return value
        return MISSING if value is None else canonical(value)

    return read_key


def key_names(same: ir.Same) -> str:
    return " and ".join(map(sentence, same.keys)) or "arguments"


def describe_key(same: ir.Same, step: Step) -> str:
    """Such as `order_id "W17"`."""
    if not same.keys:
        return f"the arguments {show(step.args or {})}"
    return " and ".join(f"{sentence(field)} {show(step_reader(field)(step))}" for field in same.keys)
