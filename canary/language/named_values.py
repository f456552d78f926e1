"""Putting the values and the clock that `define` names into the rules that use them."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import islice

from msgspec.structs import replace

from canary.diagnostics import InputError, Problems, nearest
from canary.language import ir
from canary.language.checks import check_condition
from canary.language.tests import TESTS
from canary.wording import phrase

MAX_DEPTH = 10
MAX_NODES = 500
"""The limit for one expanded value, since each definition could double the size of the one before."""


class NamedValues:
    def __init__(self, known: ir.RuleSet, statements: Sequence[ir.Statement], problems: Problems) -> None:
        self.defined: dict[str, ir.Value] = {}
        clocks: dict[str, ir.Clock] = {}
        for statement in (*known.values, *known.clocks, *statements):
            if isinstance(statement, ir.Value):
                name, first = statement.name, self.defined.setdefault(statement.name, statement).place
                is_same = self.defined[name] == statement
            elif isinstance(statement, ir.Clock):
                name = "now" if statement.now else "time zone"
                first, is_same = clocks.setdefault(name, statement).place, clocks[name] == statement
            else:
                continue
            if not is_same:
                problems.error(phrase("sentence.group.defined_twice", name=name, first=first), statement.place)
        self.clocks = tuple(clocks.values())
        now, zone = clocks.get("now"), clocks.get("time zone")
        self._clock = ir.Clock(now.now if now else None, zone.zone if zone else None) if clocks else None
        self._spelt: dict[str, ir.Expression | Decimal | str] = {}
        self._open: list[str] = []

    def spell_out(self, statement: ir.N) -> ir.N:
        if not self.defined and not self.clocks and not any(ir.find(statement, ir.Named)):
            return statement
        for test in ir.find(statement, ir.Test):
            for field in ir.inputs_of(test):
                if (
                    isinstance(field, ir.Field)
                    and field.root == "args"
                    and field.path
                    and field.path[0] in self.defined
                ):
                    raise InputError(phrase("sentence.value.also_a_field", name=field.path[0]), field.place)
        spelt = ir.transform(statement, self._spelt_node)
        if isinstance(spelt, ir.Failure) and any(
            isinstance(part, ir.Latest | ir.CallCount) for part in ir.find(spelt, ir.Node)
        ):
            raise InputError(phrase("sentence.misplaced_latest"), next(ir.find(statement, ir.Named)).place)
        return spelt

    def _spelt_node(self, node: ir.Node) -> ir.Node:
        """A Named is replaced while visiting its parent, since its value may be a number, which is not a node."""
        match node:
            case ir.Now():
                return replace(node, clock=self._clock)
            case ir.Computed(_, operands):
                return replace(
                    node, operands=tuple(self.value_of(it) if isinstance(it, ir.Named) else it for it in operands)
                )
            case ir.Budget(limit=ir.Named() as name):
                if isinstance(limit := self.value_of(name), str):
                    raise InputError(phrase("sentence.not_a_number", value=ir.Quoted(limit)), name.place)
                return replace(node, limit=limit)
            case ir.Items(ir.Named() as name):
                return replace(node, source=self._varying(name))
            case ir.Test(subject, operator, value):
                test = replace(
                    node,
                    subject=self._varying(subject) if isinstance(subject, ir.Named) else subject,
                    value=self.value_of(value) if isinstance(value, ir.Named) else value,
                    clock=self._clock if TESTS[operator].takes == "date" else None,
                )
                if isinstance(value, ir.Named):
                    check_condition(test, value.place)
                return test
        return node

    def _varying(self, name: ir.Named) -> ir.Expression:
        if isinstance(value := self.value_of(name), Decimal | str):
            raise InputError(phrase("sentence.value.fixed_subject", name=name.name), name.place)
        return value

    def value_of(self, name: ir.Named) -> ir.Expression | Decimal | str:
        value = self._whole(name)
        if isinstance(value, ir.Latest):
            part = ir.Field(value.part.root, (*value.part.path, *name.path), name.place)
            return replace(value, part=part, written_as=(name.name, name.path))
        if name.path:
            raise InputError(phrase("sentence.value.has_no_parts", name=name.name), name.place)
        return value

    def _whole(self, name: ir.Named) -> ir.Expression | Decimal | str:
        if name.name not in self.defined:
            close = nearest(name.name, self.defined)
            hint = close and phrase("common.did_you_mean", close=ir.Named(close))
            raise InputError(phrase("sentence.value.unknown", name=name.name), name.place, hint)
        if name.name in self._open or len(self._open) > MAX_DEPTH:
            raise InputError(
                phrase("sentence.value.endless", chain=" → ".join([*self._open, name.name][-6:])), name.place
            )
        if name.name not in self._spelt:
            self._open.append(name.name)
            try:
                value = self.defined[name.name].value
                value = ir.transform(value, self._spelt_node) if isinstance(value, ir.Node) else value
                value = self.value_of(value) if isinstance(value, ir.Named) else value
            finally:
                self._open.pop()
            if any(islice(ir.find(value, ir.Node), MAX_NODES, None)):
                raise InputError(phrase("sentence.too_deep"), name.place)
            self._spelt[name.name] = value
        return self._spelt[name.name]
