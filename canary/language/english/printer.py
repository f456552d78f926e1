"""Printing the IR as English sentences that parse back to the same nodes."""

import re
from decimal import Decimal
from typing import assert_never, cast

from canary.language import ir
from canary.language.spelling import in_double_quotes, regex_literal
from canary.language.values import digits, in_best_unit, rate_unit
from canary.support.paths import path_text

WARNING_MARK = "warn: "

_PLAIN_NAME = re.compile(r"[^\W\d][\w-]*(\.[\w-]+)*")
# Bare, these would be taken for words of the language in some place where a name can stand.
_RESERVED_NAMES = (
    *("a", "all", "an", "any", "anything", "assistant", "call", "each", "every", "everything", "failure", "nothing"),
    *("something", "the", "tools", "user"),
)
_RESERVED_FIELDS = (
    *("any", "args", "arguments", "at", "every", "false", "json", "length", "less", "missing", "more", "not", "one"),
    *("result", "similar", "step", "true"),
)
# The tests whose names are not their words.
_TEST_WORDS = {"one of": "is one of", ">": "is more than", "<": "is less than", ">=": "is at least", "<=": "is at most"}


def sentence(node: ir.Node) -> str:
    part = cast(ir.Printable, node)
    if isinstance(part, ir.Condition):
        return _condition(part)
    if isinstance(part, ir.Expression | ir.Regex):
        return _value(part)
    if isinstance(part, ir.StepPattern):
        return _act(part)
    if isinstance(part, ir.TraceBody):
        return _trace_body(part)
    match part:
        case ir.Rule(body):
            return _whole(sentence(body), part)
        case ir.Gate():
            return _whole(_gate(part), part)
        case ir.Group(name, tools):
            return f"define {_name(name)} as {sentence(tools)}"
        case ir.Failure(tools, condition):
            return f"define failure of {sentence(tools)} as {_condition(condition)}"
        case ir.ReplyCheck(condition):
            return _condition(condition)
        case ir.Tools(names, inverted):
            listed = " or ".join(map(_name, names))
            return listed if not inverted else f"any tool except {listed}" if names else "any tool"
        case ir.Same(keys):
            return "with the same " + (" and ".join(map(_field, keys)) or "arguments")
        case ir.Window():
            return _window(part)
        case ir.ArgumentSum(key, calls):
            return f"{_field(key)} of {sentence(calls.tools)}{_where(calls)}"
        case ir.Quoted(text):
            return in_double_quotes(text)
    assert_never(part)


def _whole(body: str, statement: ir.Rule | ir.Gate) -> str:
    because = f" because {in_double_quotes(statement.reason)}" if statement.reason else ""
    return WARNING_MARK * (statement.severity == "warning") + body + because


def _join(*parts: str | ir.Node | None) -> str:
    return " ".join(part if isinstance(part, str) else sentence(part) for part in parts if part)


# --- values


def _duration(seconds: Decimal) -> str:
    count, unit = in_best_unit(seconds)
    return f"{digits(count)} {unit}{'' if count == 1 or unit == 'ms' else 's'}"


def _value(value: ir.Operand | tuple[ir.Constant, ...] | ir.Regex, quantity: object = None, items: str = "") -> str:
    """`quantity` gives a number its unit. `items` is a quantifier, which stands next to the field."""
    match value:
        case ir.Field():
            return items + _field(value)
        case str():
            return in_double_quotes(value)
        case ir.Latest(part, tools, same):
            return items + _join(f"{_field(part, 'result')} of the latest {sentence(tools)}", same)
        case ir.Computed(function, operands):
            return f"{function} of " + " and ".join(_value(operand, items=items) for operand in operands)
        case Decimal() if quantity in ir.IN_MILLISECONDS:
            return _duration(value / 1000)
        case Decimal():
            return "$" * (quantity == "cost" and value >= 0) + digits(value)
        case ir.Truth():
            return value.name.lower()
        case ir.Regex(source, ignore_case):
            return regex_literal(source, ignore_case)
        case tuple():
            return "[" + ", ".join(_value(item, quantity) for item in value) + "]"
    assert_never(value)


def _name(name: ir.ToolName) -> str:
    plain = _PLAIN_NAME.fullmatch(name.text) and name.text.casefold() not in _RESERVED_NAMES
    return name.text if plain else in_double_quotes(name.text)


def _field(field: ir.Field, default_root: str = "args") -> str:
    first = field.path[0] if field.path else None
    plain = isinstance(first, str) and _PLAIN_NAME.fullmatch(first) and first.casefold() not in _RESERVED_FIELDS
    return path_text(field.path)[1:] if plain and field.root == default_root else field.root + path_text(field.path)


# --- conditions


def _condition(node: ir.Condition, negated: bool = False) -> str:
    verb = "is not" if negated else "is"
    match node:
        case ir.Test():
            return _test(node, negated)
        case ir.Or(operands):
            return " or ".join(_grouped(operand, ir.Or) for operand in operands)
        case ir.And(operands):
            return " and ".join(_grouped(operand, ir.Or, ir.And) for operand in operands)
        case ir.Not(ir.Test() | ir.IsJson() | ir.IsRefusal() | ir.Similar() as test):
            return _condition(test, negated=True)
        case ir.Not(operand):
            return "not " + _grouped(operand, ir.Or, ir.And)
        case ir.IsJson():
            return f"output {verb} json"
        case ir.IsRefusal():
            return f"output {verb} a refusal"
        case ir.Similar(text, threshold):
            return f"output {verb} similar to {in_double_quotes(text)} at least {digits(threshold)}"
        case ir.Judged(criteria, threshold):
            return f"judge says {in_double_quotes(criteria)} at least {digits(threshold)}"
        # These two exist only as typed assertions.
        case ir.FitsSchema(schema):
            return f"json fits the schema {schema}"
        case ir.PythonCheck(function, _, params, least):
            claim = "accepts the output" if least is None else f"scores the output at least {digits(least)}"
            return f"{function} {claim}" if params == "{}" else f"{function} {claim}, given {params[1:-1]}"
    assert_never(node)


def _grouped(condition: ir.Condition, *looser: type) -> str:
    return f"({_condition(condition)})" if isinstance(condition, looser) else _condition(condition)


def _test(test: ir.Test, negated: bool) -> str:
    items = test.quantifier and ("every item of " if (test.quantifier == "every") != negated else "any item of ")
    words = _TEST_WORDS.get(test.operator, test.operator)
    return _join(
        _value(test.subject, items=items or ""),
        _denied(words) if negated else words,
        None if test.value is None else _value(test.value, test.quantity),
        "ignoring case" if test.ignore_case else None,
    )


def _denied(words: str) -> str:
    verb, _, rest = words.partition(" ")
    if verb == "exists":
        return "is missing"
    infinitive = verb.removesuffix("es" if verb.endswith("ches") else "s")
    return _join("is not" if verb == "is" else f"does not {infinitive}", rest)


# --- steps and rules


def _where(call: ir.Call) -> str:
    return f" where {_condition(call.where)}" if call.where else ""


def _texts(message: ir.Message) -> str:
    return " or ".join(map(_value, message.texts))


def _act(pattern: ir.StepPattern) -> str:
    match pattern:
        case ir.Message():
            return f"say {_texts(pattern)}"
        case ir.Call(tools, outcome):
            return f"call {sentence(tools)}{' successfully' * (outcome == 'successful')}{_where(pattern)}"
    assert_never(pattern)


def _event(pattern: ir.StepPattern, bare: ir.Outcome) -> str:
    """`bare` is the outcome that goes without saying in this place."""
    match pattern:
        case ir.Message(role):
            return f"{role} says {_texts(pattern)}"
        case ir.Call(tools, outcome):
            if outcome == bare:
                return sentence(tools) + _where(pattern)
            called = "call" if tools == ir.ANY_TOOL else sentence(tools)
            return f"{'an' if outcome == 'attempted' else 'a'} {outcome} {called}{_where(pattern)}"
    assert_never(pattern)


def _window(window: ir.Window) -> str:
    if window.unit == "steps":
        return f"within {digits(window.size)} step{'' if window.size == 1 else 's'}"
    if window.unit == "seconds":
        return f"within {_duration(window.size)}"
    return "in the same turn" if window.unit == "turn" else "in a row"


def _trace_body(body: ir.TraceBody) -> str:
    match body:
        case ir.Never(ir.Call(tools, outcome, ir.Not(allowed))):
            return f"{_act(ir.Call(tools, outcome))} only where {_condition(allowed)}"
        case ir.Never(step):
            return f"never {_act(step)}"
        case ir.Precedence(step, earlier, same, window, each_time):
            fresh = "each time" if each_time else None
            return _join(_act(step), "only after", _event(earlier, "successful"), same, window, fresh)
        case ir.Ban(step, earlier, same, window, unless):
            lifted = unless and f"unless {_event(unless, 'successful')} in between"
            return _join("never", _act(step), "after", _event(earlier, "attempted"), same, window, lifted)
        case ir.Response(earlier, step, same, window):
            return _join(f"after {_event(earlier, 'attempted')}, must", _act(step), same, window)
        case ir.Order(stages):
            return "must call " + " then ".join(map(sentence, stages))
        case ir.Provenance(tools, key, sources, from_user):
            listed = " or ".join([*map(_name, sources.names), *["user"] * from_user])
            return f"call {sentence(tools)} only with {_field(key)} from {listed}"
        case ir.Count():
            return _count(body)
        case ir.Budget(quantity, limit, per_turn):
            return _join("total", quantity, "is at most", _value(limit, quantity), "per turn" if per_turn else None)
    assert_never(body)


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


def _count(count: ir.Count) -> str:
    counted = _act(count.act)
    if count.per_tool:
        counted = counted.replace("any tool", "each tool", 1)
    if count.maximum is None:
        return f"must {counted}" if count.minimum == 1 else f"{counted} at least {_times(count.minimum)}"
    bound = f"{'exactly' if count.minimum else 'at most'} {_times(count.maximum)}"
    unit = count.window and ("turn" if count.window.unit == "turn" else rate_unit(count.window))
    return _join(counted, bound, f"per {unit}" if unit else count.window, count.same)


def _gate(gate: ir.Gate) -> str:
    tag = None if gate.tag is None else f"of {in_double_quotes(gate.tag)}"
    if gate.figure == "pass rate":
        return _join(gate.figure, tag, _TEST_WORDS[">=" if gate.inclusive else ">"], f"{digits(gate.limit * 100)}%")
    figure = "total cost" if gate.figure == "cost" else f"p{gate.percentile} latency"
    return _join(figure, tag, _TEST_WORDS["<=" if gate.inclusive else "<"], _value(gate.limit, gate.figure))
