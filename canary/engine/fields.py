"""Reading a field, or a key, from a step."""

import json
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, TypeAlias

import msgspec

from canary.language import ir
from canary.language.values import AFTER_NUMBERS, Logged, canonical
from canary.language.verdicts import Undecided
from canary.support.paths import MISSING, PathPart, value_at
from canary.traces.step import Step
from canary.wording import phrase

StepReader: TypeAlias = Callable[[Step], Any]
"""Gives the value, MISSING, or Undecided."""

KeyReader: TypeAlias = Callable[[Step], Hashable]
"""Gives the key, MISSING where the step lacks it, or Undecided."""

ITEM: ContextVar[Any] = ContextVar("item", default=MISSING)
"""The item of a list that a condition is being asked of."""


def item_reader(field: ir.Field) -> Callable[[object], Any]:
    def read(subject: object) -> Any:
        value = value_at(item := ITEM.get(), field.path)
        # A list that was sent as text is one item, which must not pass for lacking every field.
        is_no_object = value is MISSING and item is not None and item is not MISSING and type(item) is not dict
        return Undecided(phrase("condition.undecided.no_object", field=field)) if is_no_object else value

    return read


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
    return Undecided(phrase("violation.undecided.invalid_arguments", value=Logged(step.args)))


def step_reader(field: ir.Field) -> StepReader:
    path = field.path
    if field.root == "result":
        member = path[0] if len(path) == 1 and path[0] is not None else MISSING

        def read_result(step: Step) -> Any:
            result = step.result
            return result[member] if type(result) is dict and member in result else value_at(result_of(step), path)

        return read_result
    if field.root == "item":
        return item_reader(field)
    if field.root == "step":
        return lambda step: value_at(step.own_fields(), path)
    name = _argument_name(field)

    def read_argument(step: Step) -> Any:
        args = step.args
        if type(args) is dict and name in args:
            return args[name]
        if name == "command" and step.also_named in ("Bash", "apply_patch") and type(args) is dict:
            # Codex's hooks say `command` where its transcript says one of these.
            return args.get("cmd", args.get("input", MISSING))
        return _invalid_arguments(step) if type(args) is str else value_at({} if args is None else args, path)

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

    return parts[0] if len(parts) == 1 else read_all


def _whole_call(step: Step) -> Hashable:
    args = step.args
    return _invalid_arguments(step) if type(args) is str else (step.tool, canonical({} if args is None else args))


def _key_part(field: ir.Field) -> KeyReader:
    read, name = step_reader(field), _argument_name(field)

    def read_key(step: Step) -> Hashable:
        return MISSING if (value := read(step)) is None else canonical(value)

    def read_argument(step: Step) -> Hashable:
        try:
            value = step.args[name]
        except (LookupError, TypeError):
            return read_key(step)
        # Most keys are ASCII text that spells no number, and so are canonical already.
        if type(value) is str and value >= AFTER_NUMBERS and value.isascii():
            return value
        return MISSING if value is None else canonical(value)

    return read_argument if isinstance(name, str) else read_key


def _argument_name(field: ir.Field) -> PathPart:
    """None unless the field is one of the call's own arguments."""
    return field.path[0] if field.root == "args" and len(field.path) == 1 else None
