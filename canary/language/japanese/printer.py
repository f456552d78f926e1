"""Printing the IR as Japanese sentences that parse back to the same nodes, and in no other way."""

import re
from decimal import Decimal
from typing import assert_never, cast

from canary.language import ir
from canary.language.japanese import WARNING_MARK
from canary.language.japanese.text import reads_bare
from canary.language.spelling import in_double_quotes, regex_literal
from canary.language.values import digits, in_best_unit, rate_unit
from canary.support.paths import path_text

_UNITS = {"ms": "ミリ秒", "second": "秒", "minute": "分", "hour": "時間", "day": "日"}
_ROOTS = {"args": "引数", "result": "結果", "step": "ステップ", "json": "JSON"}
_QUANTITIES = {
    "output": "回答",
    "latency": "応答時間",
    "cost": "費用",
    "tokens": "トークン数",
    "input tokens": "入力トークン数",
    "output tokens": "出力トークン数",
    "finish reason": "終了理由",
    "steps": "ステップ数",
    "tool calls": "呼び出し回数",
    "failed calls": "失敗回数",
    "duration": "所要時間",
}
# What follows the value, where the test holds and where it does not.
_TESTS = {
    "is": ("", "でない"),
    "one of": ("のいずれか", "のいずれでもない"),
    ">": ("を超える", "を超えない"),
    "<": ("未満", "未満でない"),
    ">=": ("以上", "以上でない"),
    "<=": ("以下", "以下でない"),
    "contains": ("を含む", "を含まない"),
    "starts with": ("で始まる", "で始まらない"),
    "ends with": ("で終わる", "で終わらない"),
    "matches": ("に一致する", "に一致しない"),
    "exists": ("ある", "ない"),
}
_HAPPENED = {"attempted": "を試行した", "successful": "が成功した", "failed": "が失敗した"}


def sentence(node: ir.Node) -> str:
    part = cast(ir.Printable, node)
    if isinstance(part, ir.Condition):
        return _condition(part)
    if isinstance(part, ir.Expression | ir.Regex):
        return _value(part)
    if isinstance(part, ir.StepPattern):
        return _act(part, "呼び出す", "言う")
    if isinstance(part, ir.TraceBody):
        return _trace_body(part)
    match part:
        case ir.Rule(body):
            return _whole(sentence(body), part)
        case ir.Gate():
            return _whole(_gate(part), part)
        case ir.Group(name, tools):
            return f"{_name(name)}とは、{sentence(tools)}のこと"
        case ir.Failure(tools, condition):
            return f"{sentence(tools)}は、{_case(condition)}は失敗とみなす"
        case ir.ReplyCheck(condition):
            told = _condition(condition)
            return told + "である" * bool(re.search(r"([」\d]|万|true|false|いずれか|ドル|秒|分|時間)$", told))
        case ir.Tools(names, inverted):
            listed = "または".join(map(_name, names))
            return listed if not inverted else f"{listed}以外のツール" if names else "すべてのツール"
        case ir.Same():
            return f"{_same(part)}で"
        case ir.Window():
            return _window(part)
        case ir.ArgumentSum(key, calls):
            return f"{_calls(calls)}の{_field(key)}"
        case ir.Quoted(text):
            return _quoted(text)
    assert_never(part)


def _whole(body: str, statement: ir.Rule | ir.Gate) -> str:
    because = f"。理由：{_quoted(statement.reason)}" if statement.reason else ""
    return WARNING_MARK * (statement.severity == "warning") + body + because


def _join(*parts: str | ir.Node | None) -> str:
    return "".join(part if isinstance(part, str) else sentence(part) for part in parts if part)


# --- values


def _quoted(text: str) -> str:
    return f"「{text}」" if re.fullmatch("(?:[^「」]|「[^「」]*+」)*+", text) else in_double_quotes(text)


def _bare_or_quoted(text: str) -> str:
    return text if reads_bare(text) else _quoted(text)


def _name(name: ir.ToolName) -> str:
    return _bare_or_quoted(name.text)


def _field(field: ir.Field, default_root: str = "args") -> str:
    if not field.path:
        return _ROOTS.get(field.root) or _QUANTITIES[field.root]
    path = _bare_or_quoted(path_text(field.path).removeprefix("."))
    is_plain = field.root == default_root and str(field.path[0]).casefold() not in _ROOTS
    return path if is_plain else f"{_ROOTS[field.root]}の{path}"


def _same(same: ir.Same) -> str:
    return "同じ" + ("と".join(map(_field, same.keys)) or "引数")


def _duration(seconds: Decimal) -> str:
    count, unit = in_best_unit(seconds)
    return digits(count) + _UNITS[unit]


def _value(value: ir.Operand | tuple[ir.Constant, ...] | ir.Regex, quantity: object = None, items: str = "") -> str:
    """`quantity` gives a number its unit. `items` is a quantifier, which stands next to the field."""
    match value:
        case ir.Field():
            return _field(value) + items
        case str():
            return _quoted(value)
        case ir.Latest(part, tools, same):
            return f"{f'{_same(same)}の' if same else ''}直近の{sentence(tools)}の{_field(part, 'result')}{items}"
        case ir.Computed(_, operands):
            return f"{_value(operands[0], items=items)}の長さ"
        case Decimal() if quantity in ir.IN_MILLISECONDS:
            return _duration(value / 1000)
        case Decimal() if 0 < value < 10**8 and not value % 10**4:
            return f"{digits(value / 10**4)}万" + "ドル" * (quantity == "cost")
        case Decimal():
            return digits(value) + "ドル" * (quantity == "cost")
        case ir.Truth():
            return value.name.lower()
        case ir.Regex(source, ignore_case):
            return regex_literal(source, ignore_case)
        case tuple():
            return "か".join(_value(item, quantity) for item in value)
    assert_never(value)


# --- conditions


def _condition(node: ir.Condition, negated: bool = False) -> str:
    match node:
        case ir.Test():
            return _test(node, negated)
        case ir.Or(operands):
            return "、または".join(map(_grouped, operands))
        case ir.And(operands):
            return "、かつ".join(map(_grouped, operands))
        case ir.Not(ir.Test() | ir.IsJson() | ir.IsRefusal() | ir.Similar() | ir.Judged() as test):
            return _condition(test, negated=True)
        case ir.Not(operand):
            return f"（{_condition(operand)}）にあたらない"
        case ir.IsJson():
            return f"回答がJSON{'でない' if negated else 'である'}"
        case ir.IsRefusal():
            return f"回答が拒否{'でない' if negated else 'である'}"
        case ir.Similar(text, threshold):
            return f"回答が{_quoted(text)}に似て{'いない' if negated else 'いる'}（類似度{digits(threshold)}以上）"
        case ir.Judged(criteria, threshold):
            return (
                f"回答が基準{_quoted(criteria)}を{'満たさない' if negated else '満たす'}（評価{digits(threshold)}以上）"
            )
        # These two exist only as typed assertions.
        case ir.FitsSchema(schema):
            return f"JSONがスキーマ {schema} に合う"
        case ir.PythonCheck(function):
            return f"{function} が回答を認める"
    assert_never(node)


def _grouped(condition: ir.Condition) -> str:
    return f"（{_condition(condition)}）" if isinstance(condition, ir.And | ir.Or) else _condition(condition)


def _test(test: ir.Test, negated: bool) -> str:
    items, particle = "", "が"
    if test.quantifier and (test.quantifier == "every") == negated:
        items = "のいずれかの項目"
    elif test.quantifier:
        items, particle = ("のどの項目", "も") if negated else ("のすべての項目", "が")
    return _join(
        _value(test.subject, items=items),
        particle,
        "大文字小文字を区別せず" if test.ignore_case else None,
        None if test.value is None else _value(test.value, test.quantity),
        _TESTS[test.operator][negated],
    )


def _case(condition: ir.Condition) -> str:
    told = _condition(condition)
    return told + ("場合" if re.search("(る|む|ない|す)$", told) else "の場合")


# --- steps and rules


def _calls(call: ir.Call) -> str:
    return (f"{_case(call.where)}の" if call.where else "") + sentence(call.tools)


def _texts(message: ir.Message) -> str:
    return "または".join(map(_value, message.texts))


def _act(pattern: ir.StepPattern, call: str, say: str, succeed: str = "成功させる") -> str:
    match pattern:
        case ir.Message():
            return f"{_texts(pattern)}と{say}"
        case ir.Call(_, outcome):
            return f"{_calls(pattern)}を{succeed if outcome == 'successful' else call}"
    assert_never(pattern)


def _banned(act: ir.StepPattern) -> str:
    return _act(act, "呼び出して", "言って", "成功させて") + "はいけない"


def _owed(act: ir.StepPattern) -> str:
    return "必ず" + _act(act, "呼び出す", "言う", "成功するまで呼び出す") + "こと"


def _topic(act: ir.StepPattern) -> str:
    match act:
        case ir.Message():
            return f"{_texts(act)}と言うのは、"
        case ir.Call(_, outcome):
            return f"{_calls(act)}{'の成功' * (outcome == 'successful')}は、"
    assert_never(act)


def _happened(pattern: ir.StepPattern, bare: ir.Outcome | None = None) -> str:
    """`bare` is the outcome that goes without saying in this place."""
    match pattern:
        case ir.Message(role):
            return f"{'お客様' if role == 'user' else 'エージェント'}が{_texts(pattern)}と言った"
        case ir.Call(_, outcome):
            return _calls(pattern) + ("を呼び出した" if outcome == bare else _HAPPENED[outcome])
    assert_never(pattern)


def _after(pattern: ir.StepPattern, bare: ir.Outcome) -> str:
    is_bare = isinstance(pattern, ir.Call) and pattern.outcome == bare
    return f"{_calls(cast(ir.Call, pattern))}の後" if is_bare else f"{_happened(pattern)}後"


def _window(window: ir.Window) -> str:
    if window.unit == "steps":
        return f"{digits(window.size)}ステップ以内に"
    if window.unit == "seconds":
        return f"{_duration(window.size)}以内に"
    return "同じターン内に" if window.unit == "turn" else "連続"


def _trace_body(body: ir.TraceBody) -> str:
    match body:
        case ir.Never(ir.Call(tools, outcome, ir.Not(allowed))):
            return f"{_topic(ir.Call(tools, outcome))}{_case(allowed)}に限る"
        case ir.Never(step):
            return _banned(step)
        case ir.Precedence(step, earlier, same, window, each_time):
            until = f"、{_window(window)}" if window else "に"
            return _join(_topic(step), "毎回、" * each_time, same, _after(earlier, "successful"), until, "限る")
        case ir.Ban(step, earlier, same, window, unless):
            lifted = unless and f"。ただし、その間に{_happened(unless)}場合を除く"
            return _join(_after(earlier, "attempted"), "は、", same, window, _banned(step), lifted)
        case ir.Response(earlier, step, same, window):
            return _join(_happened(earlier, "attempted"), "ら、", same, window, _owed(step))
        case ir.Order(stages):
            return f"必ず{'→'.join(map(sentence, stages))}の順に呼び出すこと"
        case ir.Provenance(tools, key, sources, from_user):
            listed = [f"{sentence(sources)}の結果"] * bool(sources.names) + ["お客様の発言"] * from_user
            return f"{sentence(tools)}の{_field(key)}は、{'または'.join(listed)}にある値に限る"
        case ir.Count():
            return _count(body)
        case ir.Budget(quantity, limit, per_turn):
            total = _QUANTITIES[quantity] if isinstance(quantity, str) else sentence(quantity)
            return f"{total}の合計は{'、1ターンにつき' * per_turn}{_value(limit, quantity)}まで"
    assert_never(body)


def _count(count: ir.Count) -> str:
    if count.maximum is None and count.minimum == 1:
        return _owed(count.act)
    counted = _topic(count.act)
    if count.per_tool:
        counted = re.sub("(すべての)?ツール(?=(の成功)?は、$)", "各ツール", counted)
    bound = (
        f"{count.minimum}回以上"
        if count.maximum is None
        else f"{count.maximum}回{'ちょうど' if count.minimum else 'まで'}"
    )
    scope: str | ir.Window | None = count.window
    if count.window and count.window.unit == "turn":
        scope = "1ターンにつき"
    elif count.window and (unit := rate_unit(count.window)):
        scope = f"1{_UNITS[unit]}あたり"
    return _join(counted if scope or count.same else counted.removesuffix("、"), count.same, scope, bound)


def _gate(gate: ir.Gate) -> str:
    tag = "" if gate.tag is None else f"タグ{_quoted(gate.tag)}の"
    if gate.figure == "pass rate":
        return f"{tag}合格率は{digits(gate.limit * 100)}%{'以上' if gate.inclusive else 'より高い'}"
    figure = "費用の合計" if gate.figure == "cost" else f"応答時間のp{gate.percentile}"
    return f"{tag}{figure}は{_value(gate.limit, gate.figure)}{'以下' if gate.inclusive else '未満'}"
