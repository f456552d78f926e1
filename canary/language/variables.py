"""Putting a case's variables into a rule, as values and never as syntax."""

import json
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from canary.diagnostics import InputError
from canary.language import ir
from canary.language.checks import check_condition
from canary.language.spelling import nfc
from canary.language.syntax import syntax_of
from canary.language.tests import TESTS
from canary.language.values import PLACEHOLDER, Logged
from canary.wording import phrase

# `{{name}}` is the text `{name}`; otherwise any column heading may be a name.
_BRACES = re.compile(r"\{\{([^{}\n]+)\}\}|\{([^{}\n]+)\}")
_LISTS = ("values", "texts")
_QUANTIFIER = re.compile(r"\d*,?\d*")


def bind(rule: ir.Rule, variables: Mapping[str, str]) -> ir.Rule:
    def fill(text: str, is_regex: bool) -> str:
        def value_for(match: re.Match[str]) -> str:
            if match[1] in variables or (match[1] and PLACEHOLDER.fullmatch(match[0][1:-1])):
                value = match[0][1:-1]
            elif match[2] in variables and not (is_regex and _QUANTIFIER.fullmatch(match[2])):
                value = nfc(variables[match[2]])
            else:
                return match[0]
            return f"(?:{re.escape(value)})" if is_regex and value else value

        return _BRACES.sub(value_for, text)

    if "{" not in rule.text:
        return rule
    bound = ir.transform(_map_texts(rule, fill), lambda node: _with_list(node, rule))
    if bound == rule:
        return rule
    for node in ir.find(bound, ir.Node):
        check_condition(node, rule.place)
    return replace(bound, text=syntax_of(rule.text).print(bound))


def _with_list(node: ir.Node, rule: ir.Rule) -> ir.Node:
    """Where a test takes a list, a variable stands for one."""
    if isinstance(node, ir.Test) and isinstance(node.value, str) and TESTS[node.operator].takes in _LISTS:
        return replace(node, value=_listed(node.value, rule))
    if isinstance(node, ir.Retrieved) and isinstance(node.ids, str):
        return replace(node, ids=_listed(node.ids, rule))
    return node


def _listed(text: str, rule: ir.Rule) -> tuple[ir.Constant, ...]:
    try:
        items = json.loads(text, parse_float=Decimal, parse_int=Decimal)
    except (ValueError, RecursionError):
        items = None
    if type(items) is not list or not items or not all(isinstance(item, str | Decimal | bool) for item in items):
        raise InputError(phrase("sentence.not_a_list", value=Logged(text)), rule.place)
    listed = (ir.Truth(item) if type(item) is bool else nfc(item) if type(item) is str else item for item in items)
    return tuple(listed)


def _map_texts(rule: ir.Rule, change: Callable[[str, bool], str]) -> ir.Rule:
    def texts(value: Any, is_regex: bool = False) -> Any:
        if isinstance(value, tuple | list):
            return type(value)(map(texts, value))
        if isinstance(value, dict):
            return {key: texts(item, key == "pattern") for key, item in value.items()}
        return change(value, is_regex) if isinstance(value, str) else value

    def visit(node: ir.Node) -> ir.Node:
        match node:
            case ir.Regex():
                return replace(node, source=change(node.source, True))
            case ir.Test():
                return replace(node, value=texts(node.value))
            case ir.Message():
                return replace(node, texts=texts(node.texts))
            case ir.Similar() | ir.ToolName():
                return replace(node, text=texts(node.text))
            case ir.Retrieved():
                return replace(node, ids=texts(node.ids))
            case ir.Judged():
                return replace(node, criteria=texts(node.criteria))
            case ir.FitsSchema():
                return ir.FitsSchema(json.dumps(texts(json.loads(node.schema_json)), ensure_ascii=False))
            case ir.PythonCheck():
                return replace(node, params_json=json.dumps(texts(json.loads(node.params_json)), ensure_ascii=False))
        return node

    return ir.transform(rule, visit)
