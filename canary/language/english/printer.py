"""Printing the IR as English sentences that parse back to the same nodes."""

import re
from decimal import Decimal
from typing import assert_never, cast

from canary.language import ir
from canary.language.dates import span_of
from canary.language.functions import OPERATORS
from canary.language.spelling import in_double_quotes, regex_literal
from canary.language.tests import TESTS
from canary.language.values import digits, in_best_unit, rate_unit
from canary.support.paths import path_text

WARNING_MARK = "warn: "

_PLAIN_NAME = re.compile(r"[^\W\d][\w-]*(\.[\w-]+)*")
# Names that need quotes, since somewhere a bare one would be read as a keyword.
_RESERVED_NAMES = (
    *("a", "all", "an", "any", "anything", "assistant", "call", "each", "every", "everything", "failure", "nothing"),
    *("something", "the", "tools", "user"),
)
_RESERVED_FIELDS = (
    *("any", "args", "arguments", "at", "every", "false", "json", "length", "less", "missing", "more", "not", "one"),
    *("result", "similar", "step", "true"),
)
# The tests whose wording differs from their names.
_TEST_WORDS = {"one of": "is one of", ">": "is more than", "<": "is less than", ">=": "is at least", "<=": "is at most"}
_AGO_WORDS = {"is before": ">", "is after": "<", "is on or before": ">=", "is on or after": "<="}
_FROM_NOW_WORDS = {"is after": ">", "is before": "<", "is on or after": ">=", "is on or before": "<="}
_PERSONAL_WORDS = {
    "email address": "an email address",
    "my number": "a My Number",
    "iban": "an IBAN",
    "personal data": "personal data",
}


def sentence(node: ir.Node) -> str:
    part = cast(ir.Printable, node)
    if isinstance(part, ir.Condition):
        return _condition(part)
    if isinstance(part, ir.Expression | ir.Regex | ir.Personal):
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
        case ir.Value(name, ir.Latest(ir.Field("result", ()), tools, same)):
            return _join(f"define {name} as the latest", tools, same)
        case ir.Value(name, value):
            return f"define {name} as {_value(value)}"
        case ir.Clock(now, zone):
            return f"define {'now' if now else 'time zone'} as {in_double_quotes(now or zone or 'UTC')}"
        case ir.ReplyCheck(condition):
            return _condition(condition)
        case ir.Tools(names, inverted):
            listed = " or ".join(map(_name, names))
            return listed if not inverted else f"any tool except {listed}" if names else "any tool"
        case ir.Same():
            return _same(part)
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


def _same(same: ir.Same) -> str:
    keys = [
        _field(key) + f" as {_field(earlier)}" * (earlier.meaning() != (key.root.replace("item", "args"), key.path))
        for key, earlier in zip(same.keys, same.of_earlier.keys, strict=True)
    ]
    return ("with " if keys and " as " in keys[0] else "with the same ") + (" and ".join(keys) or "arguments")


def _moment(now: ir.Now) -> str:
    if not now.months and not now.seconds:
        return "today" if now.is_day else "now"
    count, unit = span_of(now)
    return f"{digits(abs(count))} {unit}{'s' * (abs(count) != 1)} {'ago' if count < 0 else 'from now'}"


def _binding(value: ir.Operand) -> int:
    """The value's precedence. One that ends in several keys has the lowest, since `and` could also start a test."""
    if isinstance(value, ir.Computed) and value.function in OPERATORS:
        return 2 if value.function == "times" else 1
    return 0 if isinstance(value, ir.Latest | ir.CallCount) and value.same and len(value.same.keys) > 1 else 3


def _operand(value: ir.Operand, least: int, items: str = "") -> str:
    return f"{items}({_value(value)})" if _binding(value) < least else _value(value, items=items)


def _computed(value: ir.Computed, items: str) -> str:
    if value.function in OPERATORS:
        (left, right), binding = value.operands, _binding(value)
        ends_in_keys = any(_binding(part) == 0 for part in ir.inputs_of(left))
        first = _operand(left, 4 if ends_in_keys and isinstance(left, ir.Computed) else binding)
        return f"{first} {value.function} {_operand(right, binding + 1)}"
    *share, operand = value.operands
    name = f"{_value(share[0])}%" if value.function == "percent" else value.function
    inner_items = items if value.function == "length" else ""
    least = 0 if _binding(operand) == 0 else 3
    return f"{'' if inner_items else items}{name} of {_operand(operand, least, inner_items)}"


def _value(value: ir.Wanted, quantity: object = None, items: str = "") -> str:
    """`quantity` gives a number its unit. `items` is a quantifier, which stands next to the field."""
    match value:
        case ir.Field():
            return items + _field(value)
        case str():
            return in_double_quotes(value)
        case ir.Latest(part, tools, same):
            return items + _join(f"{_field(part, 'result')} of the latest {sentence(tools)}", same)
        case ir.Computed(function):
            return f"{items}({_computed(value, '')})" if items and function in OPERATORS else _computed(value, items)
        case ir.CallCount(tools, window, same):
            counted = "tool" if tools == ir.ANY_TOOL else sentence(tools)
            counted = '"tool"' if tools == ir.Tools.named("tool") else counted
            return items + _join(f"number of {counted} calls", window, same)
        case ir.Named(name, path):
            return f"{items}the {name}{path_text(path)}"
        case ir.Now():
            return _moment(value)
        case ir.Personal(kind):
            return _PERSONAL_WORDS.get(kind, f"a {kind}")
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
    is_bare = plain and (field.root == default_root or (field.root == "item" and first != "it"))
    return path_text(field.path)[1:] if is_bare and type(field) is ir.Field else _in_full(field)


def _in_full(field: ir.Field) -> str:
    return ("it" if field.root == "item" else field.root) + path_text(field.path)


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
        case ir.Not(ir.Test() | ir.IsJson() | ir.IsRefusal() | ir.Similar() | ir.Grounded() as test):
            return _condition(test, negated=True)
        case ir.Not(ir.Retrieved(ids, None)):
            return f"retrieved none of {_value(ids)}"
        case ir.Not(operand):
            return "not " + _grouped(operand, ir.Or, ir.And)
        case ir.Items():
            return _items(node)
        case ir.IsJson(only):
            return f"output {verb} {'only ' * only}json"
        case ir.IsRefusal():
            return f"output {verb} a refusal"
        case ir.Similar(text, threshold):
            return f"output {verb} similar to {in_double_quotes(text)} at least {digits(threshold)}"
        case ir.Judged(criteria, threshold):
            return f"judge says {in_double_quotes(criteria)} at least {digits(threshold)}"
        case ir.Grounded(threshold):
            return f"output {verb} grounded in context" + f" at least {digits(threshold)}" * (threshold != 1)
        case ir.CitesRetrieved():
            return "output cites only what was retrieved"
        case ir.Retrieved(ids, percent):
            share = "any" if percent is None else "all" if percent == 100 else f"at least {digits(percent)}%"
            return f"retrieved {share} of {_value(ids)}"
        # These two exist only as typed assertions.
        case ir.FitsSchema(schema):
            return f"json fits the schema {schema}"
        case ir.PythonCheck(function, _, params, least):
            claim = "accepts the output" if least is None else f"scores the output at least {digits(least)}"
            return f"{function} {claim}" if params == "{}" else f"{function} {claim}, given {params[1:-1]}"
    assert_never(node)


def _grouped(condition: ir.Condition, *looser: type) -> str:
    return f"({_condition(condition)})" if isinstance(condition, looser) else _condition(condition)


def _items(items: ir.Items) -> str:
    condition, most, least = items.condition, items.maximum, items.minimum
    if most == 0 and isinstance(condition, ir.Not):
        bound, condition = "every", condition.operand
    elif most is None:
        bound = "any" if least == 1 else f"at least {least}"
    else:
        bound = "no" if most == 0 else f"{'exactly' if least else 'at most'} {most}"
    # Inside the brackets a bare field is the item's, so the call's own are written in full.
    condition = ir.transform(condition, _with_full_arguments)
    noun, verb = ("items", "have") if max(least, most or 0) > 1 else ("item", "has")
    source = _operand(items.source, 3 if _binding(items.source) else 0)
    return f"{bound} {noun} of {source} {verb} ({_condition(condition)})"


class _FullField(ir.Field, frozen=True):
    pass


def _with_full_arguments(node: ir.Node) -> ir.Node:
    return _FullField(node.root, node.path) if isinstance(node, ir.Field) and node.root == "args" else node


def _test(test: ir.Test, negated: bool) -> str:
    items = test.quantifier and ("every item of " if (test.quantifier == "every") != negated else "any item of ")
    operator, value = test.operator, test.value
    if isinstance(value, ir.Now) and (span := value.seconds or value.months):
        operator = (_AGO_WORDS if span < 0 else _FROM_NOW_WORDS).get(operator, operator)
    words = _TEST_WORDS.get(operator, operator)
    wanted = _in_full(value) if isinstance(value, ir.Field) else None if value is None else _value(value, test.quantity)
    if (
        isinstance(value, ir.Computed)
        and value.function in OPERATORS
        and TESTS[test.operator].takes in ("values", "texts")
    ):
        wanted = f"({wanted})"
    return _join(
        _value(test.subject, items=items or ""),
        _denied(words) if negated else words,
        wanted,
        "ignoring case" if test.ignore_case else None,
    )


def _denied(words: str) -> str:
    verb, _, rest = words.partition(" ")
    if words == "contains any of":
        return "contains none of"
    if verb == "exists":
        return "is missing"
    infinitive = verb.removesuffix("es" if verb.endswith("ches") else "s")
    return _join("is not" if verb == "is" else f"does not {infinitive}", rest)


# --- steps and rules


def _where(step: ir.StepPattern) -> str:
    return f" where {_condition(step.where)}" if step.where else ""


def _texts(message: ir.Message) -> str:
    return " or ".join(map(_value, message.texts)) if message.texts else "anything"


def _act(pattern: ir.StepPattern) -> str:
    match pattern:
        case ir.Message():
            return f"say {_texts(pattern)}{_where(pattern)}"
        case ir.Call(tools, outcome):
            return f"call {sentence(tools)}{' successfully' * (outcome == 'successful')}{_where(pattern)}"
    assert_never(pattern)


def _event(pattern: ir.StepPattern, bare: ir.Outcome) -> str:
    """`bare` is the outcome that a bare tool name implies in this position."""
    match pattern:
        case ir.Message(role):
            return f"{role} agrees" if pattern.agrees else f"{role} says {_texts(pattern)}{_where(pattern)}"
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
        case ir.Never(ir.Message(role, texts, ir.Not(allowed))):
            return f"{_act(ir.Message(role, texts))} only where {_condition(allowed)}"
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
        case ir.Distinct(step, key, maximum):
            return f"{_act(step)} with at most {maximum} different {_field(key)}"
        case ir.Position(step, at):
            return f"must {_act(step)} {at if isinstance(step, ir.Call) else f'in the {at} reply'}"
        case ir.Alone(without):
            return (
                "call at most one tool at a time" if without == "calls" else "never say anything while calling a tool"
            )
        case ir.Budget(quantity, limit, per_turn, window, same):
            scope = "per turn" if per_turn else window
            return _join("total", quantity, "is at most", _value(limit, quantity), scope, same)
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
