"""Matches tool names against patterns, and expands what `define` names in each rule."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from canary.diagnostics import InputError, Problems
from canary.language import ir
from canary.language.named_values import NamedValues
from canary.language.spelling import nfc
from canary.wording import phrase

MAX_GROUP_DEPTH = 50


def name_matches(pattern: str, tool: str) -> bool:
    if "*" not in pattern:
        return pattern == tool
    return fnmatchcase(tool, re.sub(r"[?\[]", r"[\g<0>]", pattern))


def includes(tools: ir.Tools, tool: str, also_named: str | None = None) -> bool:
    known_as = [nfc(tool), nfc(also_named)] if also_named else [nfc(tool)]
    return any(name_matches(name.text, each) for name in tools.names for each in known_as) != tools.inverted


def resolve(statements: Iterable[ir.Statement], known: ir.RuleSet = ir.RuleSet()) -> ir.RuleSet:  # noqa: B008
    """Expands the rules among `statements`, using the definitions there and in `known`."""
    statements = list(statements)
    problems = Problems()
    defined = {group.name.text: group for group in known.groups}
    for group in (statement for statement in statements if isinstance(statement, ir.Group)):
        first = defined.setdefault(group.name.text, group)
        if first != group:
            twice = phrase("sentence.group.defined_twice", name=group.name.text, first=first.name.place)
            problems.error(twice, group.name.place)
    groups = _Groups(defined)
    values = NamedValues(known, statements, problems)

    def spelled_out(statement: ir.N) -> ir.N:
        if ir.is_reply_rule(statement) and not values.clocks:
            return statement
        statement = values.spell_out(statement)
        return ir.transform(statement, groups.spell_out) if defined else statement

    rules, failures = [], list(known.failures)
    for statement in statements:
        with problems.collecting():
            if isinstance(statement, ir.Rule):
                rules.append(spelled_out(statement))
            elif isinstance(statement, ir.Failure):
                failures.append(spelled_out(statement))
            elif isinstance(statement, ir.Group):
                groups.members(statement.name)
            elif isinstance(statement, ir.Value):
                values.value_of(ir.Named(statement.name, place=statement.place))
    problems.raise_errors()
    return ir.RuleSet(
        tuple(rules), tuple(failures), tuple(defined.values()), tuple(values.defined.values()), values.clocks
    )


class _Groups:
    def __init__(self, defined: dict[str, ir.Group]) -> None:
        self._defined = defined
        self._members: dict[str, ir.Tools] = {}
        self._open: list[str] = []

    def spell_out(self, node: ir.Node) -> ir.Node:
        return self._tools(node) if isinstance(node, ir.Tools) else node

    def _tools(self, tools: ir.Tools) -> ir.Tools:
        names: list[ir.ToolName] = []
        for name in tools.names:
            members = self.members(name)
            if members.inverted:
                if len(tools.names) > 1:
                    raise InputError(phrase("sentence.group.any_tool", name=name.text), name.place)
                return ir.Tools(members.names, inverted=not tools.inverted)
            names += members.names
        return ir.Tools(tuple(dict.fromkeys(names)), tools.inverted)

    def members(self, name: ir.ToolName) -> ir.Tools:
        # In `define refund as refund or credit`, the second `refund` is the tool.
        if name.text not in self._defined or self._open[-1:] == [name.text]:
            return ir.Tools((name,))
        if name.text in self._open or len(self._open) > MAX_GROUP_DEPTH:
            chain = " → ".join([*self._open, name.text][-6:])
            raise InputError(phrase("sentence.group.endless", chain=chain), name.place)
        if name.text not in self._members:
            self._open.append(name.text)
            try:
                self._members[name.text] = self._tools(self._defined[name.text].tools)
            finally:
                self._open.pop()
        return self._members[name.text]
