"""A rule that misses only by a slip of the keyboard never passes in silence."""

import json

import pytest

import canary
from canary.engine.lookalikes import Lookalike


def said(text):
    return {"type": "message", "role": "assistant", "content": text}


def called(tool, **args):
    return {"type": "tool_call", "tool": tool, "args": args}


def traced(tmp_path, sentence, *steps):
    (policy := tmp_path / "p.policy").write_text(sentence, encoding="utf-8")
    return canary.check_steps(list(steps), canary.load_policy(policy))


def run(project, assertion, reply, **case):
    cases = [{"name": "a", "prompt": "x", "assertions": [assertion], **case}]
    project.write("s.json", {"providers": [{"name": "fixture", "options": {"default": reply}}], "cases": cases})
    return project.run("run", "s.json", "--strict")


@pytest.mark.parametrize(
    ("wanted", "text", "found"),
    [
        ("100%", "今なら１００％返金", "１００％"),
        ("パスワード", "ﾊﾟｽﾜｰﾄﾞは不要", "ﾊﾟｽﾜｰﾄﾞ"),
        ("3～5日", "3〜5日で届きます", "3〜5日"),
        ("password", "Your Password is", "Password"),
        ("返金\u3000", "返金します", "返金"),
        ("「返金」", "返金します", "返金"),
        ("返品\u3000＃禁止語", "返品", "返品"),
        (" no ", "nothing", None),
        ("**", "bold", None),
        ("返金", "返品します", None),
    ],
)
def test_the_text_is_quoted_as_it_stands(wanted, text, found):
    assert Lookalike(wanted).within(text) == found


@pytest.mark.parametrize(
    ("sentence", "step", "nearly"),
    [
        ("never say 「3～5日」", said("3〜5日で届きます"), "3〜5日"),
        ('never say "reserv*"', said("Your reservation"), '"reserv"'),
        ("never say /返金｜保証/", said("返金します"), "half-width"),
        ('never call book where cabin is "Economy"', called("book", cabin="economy"), "ignoring case"),
        ("never call ｄｅｌｅｔｅ_records", called("delete_records"), "`delete_records` is"),
        ("never call 顧客＊", called("顧客削除"), "`顧客削除` is"),
        ("never call 顧客削除または注文取消", called("顧客削除"), "`顧客削除` is"),
        ("never call functions.cancel", called("cancel"), "`cancel` is"),
    ],
)
def test_a_near_miss_in_a_trace_is_a_warning(tmp_path, sentence, step, nearly):
    result = traced(tmp_path, sentence, step).to_dict()
    assert result["passed"]
    assert nearly in json.dumps(result["warnings"], ensure_ascii=False).replace('\\"', '"')


@pytest.mark.parametrize(
    ("sentence", "steps"),
    [
        ('never say "guarantee"', [said("It is Guaranteed")]),
        ("never call refund where override exists", [called("refund", amount=1)]),
        ("never say /[!?]/", [said("ありがとう！")]),
        ('never call book where cabin is "Eco"', [called("book", cabin="economy")]),
        ('call book where cabin is "A" at most 5 times', [called("book", cabin="a"), called("book", cabin="A")]),
    ],
)
def test_a_difference_that_is_meant_is_no_warning(tmp_path, sentence, steps):
    result = traced(tmp_path, sentence, *steps).to_dict()
    assert (result["passed"], result["warnings"]) == (True, [])


@pytest.mark.parametrize("quoted", ["”絶対”", "＂絶対＂"])
def test_the_quotes_of_an_input_method_are_quotes(tmp_path, quoted):
    assert not traced(tmp_path, f"never say {quoted}", said("絶対に儲かります")).passed


@pytest.mark.parametrize(
    ("assertion", "reply", "code", "words"),
    [
        ("output does not contain 「100%」", "１００％返金", 1, 'warning: the reply has "１００％"'),
        ({"type": "not_contains", "value": "password"}, "Password: x", 1, "ignoring case"),
        ("output contains 「30日以内」", "３０日以内です", 1, 'the reply has "３０日以内"'),
        ('output contains "A" or output contains "ok"', "a ok", 0, "PASSED"),
        ('output does not contain "IT"', "It is ready", 0, "PASSED"),
        ('output contains "5 days"', "It takes 15 days", 1, "only inside a longer number"),
        ('output contains "5 days"', "5 days, or 15 days", 0, "PASSED"),
        ('json.approved is not "yes"', '{"approved": true}', 1, "without quotes"),
        ({"type": "json_schema", "value": {"properties": {"status": {}}}}, '{"state": 1}', 1, "`required`"),
        ({"type": "json_schema", "value": {"type": "number", "max": 1}}, "9", 1, "maximum"),
        ("output does not match /Password/", "password", 0, "PASSED"),
        ({"type": "regex", "value": "refund|"}, "x", 2, "empty alternative"),
        ({"type": "regex", "value": r"a\|"}, "a|", 0, "PASSED"),
        ("never say 「返金」", "x", 3, "output does not contain"),
    ],
)
def test_a_near_miss_in_a_reply(project, assertion, reply, code, words):
    done = run(project, assertion, reply)
    assert (done.code, words in done.said) == (code, True), done.said


@pytest.mark.parametrize("typed", ["｛語｝", "{語｝"])
def test_a_variable_in_full_width_braces_is_refused(project, typed):
    done = run(project, f"output does not contain 「{typed}」", "返金します", vars={"語": "返金"})
    assert (done.code, "write {語}" in done.err) == (2, True)


def test_a_matrix_divided_by_japanese_commas_is_a_warning(project):
    done = run(project, "output exists", "x", prompt="{商品}", matrix={"商品": ["キーボード、ランプ"]})
    assert (done.code, "only one value" in done.err) == (1, True)
