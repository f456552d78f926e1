"""Which fields a rule reads, and from the calls of which tools."""

from collections.abc import Iterator
from typing import assert_never

from canary.language import ir


def fields_read(statement: ir.Rule | ir.Failure) -> Iterator[tuple[ir.Tools, ir.Field]]:
    if isinstance(statement, ir.Failure):
        yield from _in_condition(statement.tools, statement.condition)
        return
    body = statement.body
    for call in ir.find(body, ir.Call):
        if call.where:
            yield from _in_condition(call.tools, call.where)
    match body:
        case ir.Provenance(tools, key) | ir.Budget(ir.ArgumentSum(key, ir.Call(tools))):
            yield tools, key
        case ir.Count(act, same=same):
            yield from _keys(same, act)
        case ir.Precedence() | ir.Ban() | ir.Response():
            # An `unless` step is left out: it need not carry the key.
            yield from _keys(body.same, body.act, body.event)
        case ir.Never() | ir.Order() | ir.Budget() | ir.ReplyCheck():
            pass
        case _:
            assert_never(body)


def _keys(same: ir.Same | None, *patterns: ir.StepPattern) -> Iterator[tuple[ir.Tools, ir.Field]]:
    for pattern in patterns:
        if same and isinstance(pattern, ir.Call):
            yield from ((pattern.tools, key) for key in same.keys)


def _in_condition(tools: ir.Tools, condition: ir.Condition) -> Iterator[tuple[ir.Tools, ir.Field]]:
    for source in (source for test in ir.find(condition, ir.Test) for source in ir.inputs_of(test)):
        match source:
            case ir.Field():
                yield tools, source
            case ir.Latest(part, earlier, same):
                yield earlier, part
                for key in same.keys if same else ():
                    yield from ((tools, key), (earlier, key))
            case _:
                assert_never(source)
