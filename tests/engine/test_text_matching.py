import pytest

from canary.language.values import as_number
from tests.engine.helpers import call, violations


@pytest.mark.parametrize(
    ("said", "held", "not_held"),
    [
        ("I paid $1,200.", [1200, "1200", "1,200", "$1,200"], [200, "200", 1, "$1"]),
        ("１，２００円です", [1200, "1200円"], [200, 1]),
        ("3万円です", [30000, "3万円"], [3, "3"]),
        ("1億2,000万と3万5千円と1.5万", [120_000_000, 35000, 15000], [1, 2000, 5, 1.5, "5千円"]),
        ("三万円で", [30000], [3]),
        ("2GB, 500ml, at 3pm", [2, 500, 3, "2GB"], [50]),
        ("$5k or $6m, seat 12A, code 4WQ150, hash 7f3a", ["12A"], [5, 6, 12, 4, 150, 7]),
        ("1,2,3 and 40,5000", [1, 2, 3, 40, 5000], [123]),
        ("room 007, version 1.2.3", ["007", "1.2.3"], [7, 1.2, 3]),
        ("注文はＡ１２３、ｶﾀｶﾅ", ["A123", "Ａ１２３", "カタカナ"], ["A12", 123]),
        ("Order A123", ["Ａ１２３"], ["ａ１２３"]),
        ("10² tiles", [10], [102]),
    ],
)
def test_a_value_comes_from_a_text_that_holds_it_whole(said, held, not_held):
    def is_held(value):
        return not violations("call pay only with amount from user", {"user": said}, call("pay", amount=value))

    assert [value for value in held + not_held if is_held(value)] == held


@pytest.mark.parametrize(
    ("words", "found_in", "not_in"),
    [
        ("$500", ["It is $500, with tax.", "＄５００", "$500,000 or $500"], ["$500,000", "$5000", "$500.25", "$500万"]),
        ("200", ["200GB", "1, 200", "２００円"], ["$1,200", "200万", "3万200円"]),
        ("30000", ["3万円", "¥30,000"], ["3万1円"]),
        ("5000円", ["計5000円"], ["3万5000円"]),
        (
            "full refund",
            ["a **full** refund", "_full_ *refund*", "***full*** `refund`"],
            ["full_refund", "full * refund"],
        ),
        ("全額返金", ["**全額**返金します"], ["全額、返金"]),
        ("refund", ["__refund__", "**a _refund_**"], ["get_refund_status"]),
        ("__init__", ["see __init__.py"], ["init"]),
        ("100%", ["１００％です"], ["1,100%"]),
        ("ＡＣＭＥ", ["Acme™ tools"], ["Acmes"]),
    ],
)
def test_quoted_words_are_whole_in_any_width_and_emphasis(words, found_in, not_in):
    rule = f'never say "{words}"'
    assert [text for text in found_in + not_in if violations(rule, {"assistant": text})] == found_in


def test_amounts_of_money_are_numbers():
    spelt = ["3000円", "¥3,000", "￥３，０００", "3千円", "三千円", "€3000", "3,000 円"]
    assert set(map(as_number, spelt)) == {3000}
    assert list(map(as_number, ["-¥5", "2GB", "円", "万円", "3万3万", "10²"])) == [-5, None, None, None, None, None]


def test_keys_ignore_width_and_a_comparison_does_not():
    assert violations("call read at most once with the same id", call("read", id="Ａ１２３"), call("read", id="A123"))
    assert violations("call read at most once with the same id", call("read", id="７"), call("read", id=7))
    assert violations('call edit only where path is "/tmp"', call("edit", path="／ｔｍｐ"))


@pytest.mark.parametrize(
    ("condition", "true_of", "false_of"),
    [
        ("result matches /^失敗/", ["失敗しました"], [{"status": "失敗"}, ["失敗"]]),
        ('result matches /"ok":false/', ['{"ok":false}', {"ok": False}], [{"ok": True}]),
        ('result contains \'"state":"late"\'', ['{"state":"late"}', '[{"state":"late"}]'], ['{"state":"sent"}']),
        ('result starts with "["', [[], "[1]"], [{}]),
        ('result ends with "}"', [{}], [[]]),
        ('result.cmd contains "git push"', [{"cmd": ["git", "push", "-f"]}], [{"cmd": ["git", 1, "push"]}]),
        (
            "result contains 200",
            ["HTTP 200.", "E200", "２００円", [200], {"code": 200}],
            ["$1,200", "2001", "0.200", [1200]],
        ),
        ("result contains 30000", ["3万円", "¥30,000"], ["30000万"]),
        ('result contains "200"', ["$1,200"], []),
    ],
)
def test_text_tests_of_json_lists_and_numbers(condition, true_of, false_of):
    def holds(result):
        found = violations(f"never call x where {condition}", call("x", result))
        assert not any(each.is_unchecked for each in found)
        return bool(found)

    assert list(filter(holds, true_of + false_of)) == true_of


def test_only_a_whole_result_is_read_as_text():
    for condition in ('result.a starts with "x"', 'result is "x"'):
        assert violations(f"never call x where {condition}", call("x", {"a": {}}))[0].is_unchecked
