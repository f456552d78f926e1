"""Checks the arguments that rules read against the tools' declared parameters."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from canary.authoring.parameters import Lookup, Schema, is_list, items_of, look_up
from canary.authoring.tool_names import listed, replacement
from canary.diagnostics import Diagnostic, Severity, diagnostic, nearest, warning
from canary.language import ir
from canary.language.names import includes
from canary.language.reads import fields_read
from canary.language.spelling import near_spelling
from canary.language.syntax import sentence
from canary.language.tests import TESTS
from canary.language.values import as_text
from canary.wording import phrase

Parameters = Mapping[str, Schema | None]
"""Each tool's JSON Schema by its name, or None if the tool declares no parameters."""


def wrong_arguments(statement: ir.Rule | ir.Failure, tools: Parameters, severity: Severity) -> Iterator[Diagnostic]:
    tests = {id(test.source): test for test in ir.find(statement, ir.Test)}
    for named, field in fields_read(statement):
        if field.root != "args" or not field.path:
            continue
        found = {tool: look_up(tools[tool], field.path) for tool in _selected(named, tools)}
        lacking = [tool for tool, lookup in found.items() if not lookup.schemas and not lookup.open]
        if found and len(lacking) == len(found):
            yield _undeclared(field, found, severity)
        elif lacking and _must_carry(statement, named, field):
            yield warning(phrase("lint.missing_key", field=field, tools=listed(lacking)), field.place)
        elif found and (test := tests.get(id(field))) and not any(lookup.open for lookup in found.values()):
            yield from _wrong_values(test, field, found, tools)


def _selected(named: ir.Tools, tools: Parameters) -> list[str]:
    if named.inverted or any("*" in name.text for name in named.names):
        return [tool for tool in tools if includes(named, tool)]
    # A tool that is not declared may have any argument.
    return [name.text for name in named.names] if all(name.text in tools for name in named.names) else []


def _must_carry(statement: ir.Rule | ir.Failure, named: ir.Tools, field: ir.Field) -> bool:
    match statement:
        case ir.Rule(ir.Precedence(act=step, same=ir.Same(keys)) | ir.Response(event=step, same=ir.Same(keys))):
            return isinstance(step, ir.Call) and step.tools is named and step.where is None and field in keys
    return False


def _undeclared(field: ir.Field, found: Mapping[str, Lookup], severity: Severity) -> Diagnostic:
    depth = max(lookup.depth for lookup in found.values())
    before, part, after = field.path[:depth], str(field.path[depth]), field.path[depth + 1 :]
    instead = {str(path[-1]): path for each in found.values() if each.depth == depth for path in each.instead}
    choices = [sentence(replace(field, path=(*before, *path))) for path in instead.values()]
    advice = phrase("lint.use_one_of", names=listed(choices)) if choices else phrase("lint.see_parameters")
    problem = phrase("lint.no_such_argument", field=field, tools=listed(found), advice=advice)
    close = part if part in instead else near_spelling(part, instead) or nearest(part, instead, 0.7)
    if close is None:
        return diagnostic(problem, field.place, None, severity)
    meant = sentence(replace(field, path=(*before, *instead[close], *after)))
    fixes = replacement(field.place, sentence(field), meant)
    return diagnostic(problem, field.place, phrase("common.did_you_mean", close=meant), severity, fixes)


def _wrong_values(
    test: ir.Test, field: ir.Field, found: Mapping[str, Lookup], tools: Parameters
) -> Iterator[Diagnostic]:
    schemas = [schema for lookup in found.values() for schema in lookup.schemas]
    if test.subject is not field or TESTS[test.operator].of_collections:
        return
    if test.quantifier:
        schemas = [item for tool, lookup in found.items() for item in items_of(lookup.schemas, tools[tool] or {})]
    elif None in field.path or all(map(is_list, schemas)):
        yield warning(phrase("lint.is_a_list", field=field), field.place)
        return
    if test.operator in ("is", "one of") and schemas and all(isinstance(each.get("enum"), list) for each in schemas):
        allowed = list(dict.fromkeys(as_text(option) for schema in schemas for option in schema["enum"]))
        fold = str.casefold if test.ignore_case else str
        for value in test.value if isinstance(test.value, tuple) else (test.value,):
            if isinstance(value, str) and "{" not in value and fold(value) not in map(fold, allowed):
                close = nearest(value, allowed)
                names = listed([sentence(ir.Quoted(option)) for option in allowed])
                problem = phrase("lint.undeclared_value", value=ir.Quoted(value), field=field, names=names)
                yield warning(problem, field.place, close and phrase("common.did_you_mean", close=ir.Quoted(close)))
