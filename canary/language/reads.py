"""Which fields a rule reads, and from the calls of which tools."""

from collections.abc import Iterator
from typing import TypeAlias, assert_never

from canary.language import ir

Read: TypeAlias = tuple[ir.Tools, ir.Field]


def fields_read(statement: ir.Rule | ir.Failure) -> Iterator[Read]:
    if isinstance(statement, ir.Failure):
        yield from _in_condition(statement.tools, statement.condition)
        return
    body = statement.body
    for call in ir.find(body, ir.Call):
        if call.where:
            yield from _in_condition(call.tools, call.where)
    for message in ir.find(body, ir.Message):
        if message.where:
            yield from _in_condition(None, message.where)
    match body:
        case ir.Provenance(tools, key) | ir.Distinct(ir.Call(tools), key):
            yield tools, key
        case ir.Budget(ir.ArgumentSum(key, calls), limit, same=same):
            if isinstance(limit, ir.Expression):
                yield from _in_condition(calls.tools, ir.Test(limit, "exists"))
            yield calls.tools, key
            yield from _keys(same, calls)
        case ir.Budget(same=same):
            yield from _keys(same, ir.Call(ir.ANY_TOOL))
        case ir.Count(act, same=same):
            yield from _keys(same, act)
        case ir.Precedence(act, event, same) | ir.Ban(act, event, same):
            # An `unless` step is left out: it need not carry the key.
            yield from (*_keys(same, act), *_keys(same and same.of_earlier, event))
        case ir.Response(event, act, same):
            yield from (*_keys(same, act), *_keys(same and same.of_earlier, event))
        case ir.Never() | ir.Order() | ir.Position() | ir.Alone() | ir.ReplyCheck():
            pass
        case _:
            assert_never(body)


def _keys(same: ir.Same | None, pattern: ir.StepPattern) -> Iterator[Read]:
    if same and isinstance(pattern, ir.Call):
        yield from ((pattern.tools, key) for key in same.keys)


def _in_condition(tools: ir.Tools | None, condition: ir.Condition, items: Read | None = None) -> Iterator[Read]:
    """`tools` is None for a message. `items` is the list whose items the condition is about, where that is a field."""

    def own(field: ir.Field) -> list[Read]:
        if field.root != "item":
            return [(tools, field)] if tools else []
        if items is None:
            return []
        each = items[1].path if items[1].path[-1:] == (None,) else (*items[1].path, None)
        return [(items[0], ir.Field(items[1].root, (*each, *field.path), field.place))] if field.path else []

    for test in ir.tests_in(condition):
        read: list[Read] = []
        for source in ir.inputs_of(test.source if isinstance(test, ir.Items) else test):
            if isinstance(source, ir.Field):
                read += own(source)
            elif isinstance(source, ir.Latest):
                read.append((source.tools, source.part))
            if isinstance(source, ir.Latest | ir.CallCount) and source.same:
                for key, earlier in zip(source.same.keys, source.same.of_earlier.keys, strict=True):
                    read += [*own(key), (source.tools, earlier)]
        yield from read
        if isinstance(test, ir.Items):
            is_field = read and isinstance(test.source, ir.Field | ir.Latest)
            yield from _in_condition(tools, test.condition, read[0] if is_field else None)
