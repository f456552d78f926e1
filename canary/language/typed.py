"""Lowering typed assertions and policy keys, to the nodes that their sentences have."""

import json
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from canary.diagnostics import InputError, Place
from canary.language import ir
from canary.language.checks import check_condition
from canary.language.syntax import sentence
from canary.wording import phrase

POLICY_KEYS = ("max_steps", "max_cost_usd", "forbidden_tools", "required_tools", "required_order", "max_tool_repeats")

_OUTPUT = ir.Field("output")
_LIMITED: dict[str, ir.ReplyRoot] = {
    "max_latency_ms": "latency",
    "max_cost_usd": "cost",
    "max_output_tokens": "output tokens",
}


def lower_typed(
    assertion: Mapping[str, Any], place: Place, *, folder: Path = Path(), value_place: Place | None = None
) -> ir.Rule:
    """`assertion` must have passed the suite schema."""
    condition = _condition(assertion, folder, value_place or place)
    check_condition(condition.operand if isinstance(condition, ir.Not) else condition, value_place or place)
    return ir.Rule(ir.ReplyCheck(condition), text=sentence(condition), name=assertion["type"], place=place)


def _condition(assertion: Mapping[str, Any], folder: Path, place: Place) -> ir.Condition:
    kind, value = assertion["type"], assertion.get("value", "")
    if kind == "json_valid":
        return ir.IsJson()
    if kind == "json_schema":
        from canary.support.user_schemas import check_user_schema

        check_user_schema(value, place)
        return ir.FitsSchema(json.dumps(value, ensure_ascii=False))
    if kind in _LIMITED:
        return ir.Test(ir.Field(_LIMITED[kind]), "<=", value if isinstance(value, str) else _decimal(value, place))
    if kind == "python":
        least = _decimal(assertion["threshold"], place) if "threshold" in assertion else None
        return ir.PythonCheck(
            str(value), str(folder), json.dumps(assertion.get("params", {}), ensure_ascii=False), least
        )
    text, ignore_case = unicodedata.normalize("NFC", str(value)), bool(assertion.get("case_insensitive"))
    if kind in ("similarity", "judge"):
        scored = ir.Judged(text) if kind == "judge" else ir.Similar(text, model=assertion.get("model"))
        threshold = assertion.get("threshold")
        return scored if threshold is None else replace(scored, threshold=_decimal(threshold, place))
    if kind == "regex":
        return ir.Test(_OUTPUT, "matches", ir.Regex(text, ignore_case))
    if kind == "equals":
        return ir.Test(_OUTPUT, "is", text.strip(), ignore_case=ignore_case)
    contains = ir.Test(_OUTPUT, "contains", text, ignore_case=ignore_case)
    tests: dict[str, ir.Condition] = {"contains": contains, "not_contains": ir.Not(contains)}
    return tests[kind]


def _decimal(value: float, place: Place) -> Decimal:
    number = Decimal(str(value))
    if not number.is_finite():
        raise InputError(phrase("sentence.no_limit", number=value), place)
    return number


def lower_policy_key(key: str, value: float | tuple[ir.ToolName, ...], place: Place) -> list[ir.Rule]:
    """One of POLICY_KEYS, with its number or its tool names."""
    bodies: list[ir.TraceBody]
    if not isinstance(value, tuple):
        limit = _decimal(value, place)
        if key == "max_tool_repeats":
            bodies = [ir.Count(ir.Call(ir.ANY_TOOL), maximum=int(limit), per_tool=True)]
        else:
            bodies = [ir.Budget("steps" if key == "max_steps" else "cost", limit)]
    elif not value:
        bodies = []
    elif key == "forbidden_tools":
        bodies = [ir.Never(ir.Call(ir.Tools(value)))]
    elif key == "required_order" and len(value) > 1:
        bodies = [ir.Order(tuple(ir.Tools((name,)) for name in value))]
    else:
        bodies = [ir.Count(ir.Call(ir.Tools((name,))), minimum=1) for name in value]
    return [ir.Rule(body, text=sentence(body), name=key, place=place) for body in bodies]
