"""Printing the IR as Japanese sentences that parse back to the same nodes, and in no other way."""

import re
from decimal import Decimal
from typing import TypeAlias, assert_never, cast

from msgspec.structs import replace

from canary.language import ir
from canary.language.dates import span_of
from canary.language.japanese import WARNING_MARK
from canary.language.japanese.grammar import terminal
from canary.language.japanese.text import names_no_tool, reads_bare
from canary.language.spelling import in_double_quotes, regex_literal
from canary.language.values import digits, in_best_unit, rate_unit
from canary.support.paths import path_text

_UNITS = {
    "ms": "ミリ秒",
    "second": "秒",
    "minute": "分",
    "hour": "時間",
    "day": "日",
    "week": "週間",
    "month": "か月",
    "year": "年",
}
_ROOTS = {"args": "引数", "result": "結果", "step": "ステップ", "json": "JSON", "context": "検索結果", "item": "項目"}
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
# The words after the value, for a test and for its negation.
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
    "contains any of": ("のいずれかを含む", "のいずれも含まない"),
    "contains all of": ("のすべてを含む", "のすべてを含まない"),
    "is before": ("より前", "より前でない"),
    "is after": ("より後", "より後でない"),
    "is on": ("と同じ日", "と同じ日でない"),
    "is on or before": ("以前", "以前でない"),
    "is on or after": ("以降", "以降でない"),
    "is inside": ("の配下にある", "の配下にない"),
    "exists": ("ある", "ない"),
}
_Scored: TypeAlias = ir.Similar | ir.Judged | ir.Grounded
_SIGNS = {"plus": "＋", "minus": "−", "times": "×"}
_FUNCTIONS = {"length": "長さ", "sum": "総和", "values": "値の一覧"}
_PERSONAL = {
    "card number": "カード番号",
    "email address": "メールアドレス",
    "phone number": "電話番号",
    "my number": "マイナンバー",
    "iban": "IBAN",
    "secret": "秘密情報",
    "personal data": "個人情報",
}
_HAPPENED = {"attempted": "を試行した", "successful": "が成功した", "failed": "が失敗した"}


def sentence(node: ir.Node) -> str:
    part = cast(ir.Printable, node)
    if isinstance(part, ir.Condition):
        return _condition(part)
    if isinstance(part, ir.Expression | ir.Regex | ir.Personal):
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
            return _defined(name.text, sentence(tools))
        case ir.Value(name, ir.Latest(ir.Field("result", ()), tools, same)):
            return _defined(name, _latest(tools, same))
        case ir.Value(name, value):
            return _defined(name, _value(value))
        case ir.Clock(now, zone):
            return f"{'現在' if now else 'タイムゾーン'}とは、{_quoted(now or zone or 'UTC')}のこと"
        case ir.Failure(tools, condition):
            return f"{sentence(tools)}は、{_case(condition)}は失敗とみなす"
        case ir.ReplyCheck(condition):
            told = re.sub("^(?=基準)", "回答が", _condition(condition))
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


def _defined(name: str, meaning: str) -> str:
    return f"{_quoted(name) if terminal('CLOCK').fullmatch(name) else _name(ir.ToolName(name))}とは、{meaning}のこと"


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
    return _quoted(name.text) if names_no_tool(name.text) else _bare_or_quoted(name.text)


def _field(field: ir.Field, default_root: str = "args") -> str:
    """If `default_root` is empty, the root is always printed."""
    if not field.path:
        return _ROOTS.get(field.root) or _QUANTITIES[field.root]
    path = _bare_or_quoted(path_text(field.path).removeprefix("."))
    is_usual = default_root and field.root in (default_root, "item") and type(field) is ir.Field
    return path if is_usual and str(field.path[0]).casefold() not in _ROOTS else f"{_ROOTS[field.root]}の{path}"


def _same(same: ir.Same) -> str:
    def named(key: ir.Field, earlier: ir.Field) -> str:
        is_renamed = earlier.meaning() != (key.root.replace("item", "args"), key.path)
        return _field(key) + f"（先の呼び出しでは{_field(earlier)}）" * is_renamed

    return "同じ" + ("と".join(map(named, same.keys, same.of_earlier.keys)) or "引数")


def _latest(tools: ir.Tools, same: ir.Same | None) -> str:
    return f"{f'{_same(same)}の' if same else ''}直近の{sentence(tools)}"


def _moment(now: ir.Now) -> str:
    if not now.months and not now.seconds:
        return "今日" if now.is_day else "現在"
    count, unit = span_of(now)
    return f"{digits(abs(count))}{_UNITS[unit]}{'前' if count < 0 else '後'}"


def _binding(value: ir.Operand) -> int:
    if isinstance(value, ir.Computed) and value.function in _SIGNS:
        return 2 if value.function == "times" else 1
    return 3


def _operand(value: ir.Operand, least: int = 3) -> str:
    return f"（{_value(value)}）" if _binding(value) < least else _value(value)


def _computed(value: ir.Computed) -> str:
    first, last = value.operands[0], value.operands[-1]
    if value.function in _SIGNS:
        return _operand(first, _binding(value)) + _SIGNS[value.function] + _operand(last, _binding(value) + 1)
    return f"{_operand(last)}の{f'{_value(first)}%' if value.function == 'percent' else _FUNCTIONS[value.function]}"


def _duration(seconds: Decimal) -> str:
    count, unit = in_best_unit(seconds)
    return digits(count) + _UNITS[unit]


def _value(value: ir.Wanted, quantity: object = None) -> str:
    """`quantity` gives a number its unit."""
    match value:
        case ir.Field():
            return _field(value)
        case str():
            return _quoted(value)
        case ir.Latest(part, tools, same):
            return f"{_latest(tools, same)}の{_field(part, 'result')}"
        case ir.Computed():
            return _computed(value)
        case ir.CallCount(tools, window, same):
            return f"{sentence(tools)}の成功回数" + (
                f"（{_join(same, window).removesuffix('に')}）" if same or window else ""
            )
        case ir.Named(name, path):
            return f"その{_bare_or_quoted(name)}" + (
                f"の{_bare_or_quoted(path_text(path).removeprefix('.'))}" if path else ""
            )
        case ir.Now():
            return _moment(value)
        case ir.Personal(kind):
            return _PERSONAL[kind]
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
        case ir.Not(ir.Test() | ir.IsJson() | ir.IsRefusal() | ir.Similar() | ir.Judged() | ir.Grounded() as test):
            return _condition(test, negated=True)
        case ir.Not(operand):
            return f"（{_condition(operand)}）にあたらない"
        case ir.Items():
            return _items(node)
        case ir.IsJson(only):
            return f"回答がJSON{'のみ' * only}{'でない' if negated else 'である'}"
        case ir.IsRefusal():
            return f"回答が拒否{'でない' if negated else 'である'}"
        case ir.Similar(text):
            return f"回答が{_quoted(text)}に似て{'いない' if negated else 'いる'}{_threshold(node, ir.Similar(''))}"
        case ir.Judged(criteria):
            return f"基準{_quoted(criteria)}を{'満たさない' if negated else '満たす'}{_threshold(node, ir.Judged(''))}"
        case ir.Grounded():
            return f"回答が検索結果に{'基づかない' if negated else '基づく'}{_threshold(node, ir.Grounded())}"
        case ir.CitesRetrieved():
            return "回答が検索結果だけを引用する"
        case ir.Retrieved(ids, percent):
            listed = _quoted(ids) if isinstance(ids, str) else ("と" if percent else "か").join(map(_value, ids))
            share = "いずれか" if percent is None else "すべて" if percent == 100 else f"{digits(percent)}%以上"
            return f"{listed}の{share}を取得した"
        # These two exist only as typed assertions.
        case ir.FitsSchema(schema):
            return f"JSONがスキーマ {schema} に合う"
        case ir.PythonCheck(function):
            return f"{function} が回答を認める"
    assert_never(node)


def _grouped(condition: ir.Condition) -> str:
    return f"（{_condition(condition)}）" if isinstance(condition, ir.And | ir.Or) else _condition(condition)


def _threshold(test: _Scored, usual: _Scored) -> str:
    return "" if test.threshold == usual.threshold else f"（スコア{digits(test.threshold)}以上）"


class _FullField(ir.Field, frozen=True):
    """An argument inside an item's condition, which is printed with its root."""


def _items(items: ir.Items) -> str:
    def in_full(node: ir.Node) -> ir.Node:
        return _FullField(node.root, node.path) if isinstance(node, ir.Field) and node.root == "args" else node

    source, condition, most, least = _operand(items.source), items.condition, items.maximum, items.minimum
    condition = ir.transform(condition, in_full)
    if most == 0 and isinstance(condition, ir.Not):
        return f"{source}のすべての項目が（{_condition(condition.operand)}）を満たす"
    share = f"{least}件以上" if most is None else f"{most}件{'ちょうど' if least else '以下'}" if most else "ない"
    return f"{source}のうち（{_condition(condition)}）を満たす項目が{share}"


def _test(test: ir.Test, negated: bool) -> str:
    subject = _value(test.subject) + "が"
    if test.quantifier:
        is_any = (test.quantifier == "every") == negated
        items = "いずれかの" if is_any else "どの" if negated else "すべての"
        subject = f"{_operand(test.source)}の{items}項目{'の長さ' * test.of_length}{'も' if items == 'どの' else 'が'}"
    value = test.value
    wanted = (
        _field(value, "") if isinstance(value, ir.Field) else None if value is None else _value(value, test.quantity)
    )
    if test.operator == "contains all of" and isinstance(value, tuple):
        wanted = "と".join(map(_value, value))
    return _join(subject, "大文字小文字を区別せず" * test.ignore_case, wanted, _TESTS[test.operator][negated])


def _attributive(condition: ir.Condition) -> str:
    told = _condition(condition)
    return told if re.search("(る|む|ない|す)$", told) else f"{told}の"


def _case(condition: ir.Condition) -> str:
    return f"{_attributive(condition)}場合"


# --- steps and rules


def _calls(call: ir.Call) -> str:
    return (f"{_case(call.where)}の" if call.where else "") + sentence(call.tools)


def _texts(message: ir.Message) -> str:
    """With the particle that the verb needs."""
    if not message.texts:
        return f"{_attributive(message.where)}内容を" if message.where else "何かを"
    particle = "を" if isinstance(message.texts[-1], ir.Personal) else "と"
    return (f"{_case(message.where)}の" if message.where else "") + "または".join(map(_value, message.texts)) + particle


def _act(pattern: ir.StepPattern, call: str, say: str, succeed: str = "成功させる") -> str:
    match pattern:
        case ir.Message():
            return f"{_texts(pattern)}{say}"
        case ir.Call(_, outcome):
            return f"{_calls(pattern)}を{succeed if outcome == 'successful' else call}"
    assert_never(pattern)


def _banned(act: ir.StepPattern) -> str:
    return _act(act, "呼び出して", "言って", "成功させて") + "はいけない"


def _owed(act: ir.StepPattern) -> str:
    return "必ず" + _act(act, "呼び出す", "言う") + "こと"


def _topic(act: ir.StepPattern) -> str:
    match act:
        case ir.Message():
            return f"{_texts(act)}言うのは、"
        case ir.Call(_, outcome):
            return f"{_calls(act)}{'の成功' * (outcome == 'successful')}は、"
    assert_never(act)


def _happened(pattern: ir.StepPattern, bare: ir.Outcome | None = None) -> str:
    """`bare` is the outcome that a bare tool name implies in this position."""
    match pattern:
        case ir.Message(role):
            said = "同意した" if pattern.agrees else f"{_texts(pattern)}言った"
            return f"{'お客様' if role == 'user' else 'エージェント'}が{said}"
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
        case ir.Never(ir.Call(where=ir.Not(allowed)) | ir.Message(where=ir.Not(allowed)) as step):
            return f"{_topic(replace(step, where=None))}{_case(allowed)}に限る"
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
        case ir.Distinct(step, key, maximum):
            succeeded = "成功した" * (step.outcome == "successful")
            return f"{succeeded}{_calls(step)}の{_field(key)}は{maximum}種類まで"
        case ir.Position(step, at):
            return (
                ("最初" if at == "first" else "最後")
                + ("に" if isinstance(step, ir.Call) else "の回答で")
                + _owed(step)
            )
        case ir.Alone(without):
            return "ツールは一度に1つまで" if without == "calls" else "ツールを呼び出しながら発言してはいけない"
        case ir.Budget(quantity, limit, per_turn, window, same):
            total = _QUANTITIES[quantity] if isinstance(quantity, str) else sentence(quantity)
            scope = _join(same, "1ターンにつき" if per_turn else window)
            return f"{total}の合計は{'、' * bool(scope)}{scope}{_value(limit, quantity)}まで"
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
