import itertools
import re

import pytest
import yaml
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from lark import Lark

from canary.diagnostics import InputError
from canary.documents.policy_loader import parse_policy
from canary.language import ir
from canary.language.japanese.grammar import STARTS, grammar_text
from canary.language.japanese.text import NormalizedSentence
from canary.language.source import SourceText
from canary.language.syntax import parse_gate, parse_statement, sentence, syntax_of
from canary.wording import speaking
from tests.conftest import ROOT
from tests.language.strategies import rules, wider_rules
from tests.language.test_round_trip import SENTENCES, awkward_rules

FOLDER = ROOT / "tests/language"
CASES = yaml.safe_load((FOLDER / "japanese-cases.yaml").read_text(encoding="utf-8"))
REFUSED = CASES.pop("refused")
TWINS = [(english, japanese) for english, spellings in CASES.items() for japanese in spellings]
SLIPS = [line for line in (FOLDER / "japanese-slips.txt").read_text(encoding="utf-8").split("\n") if " => " in line][1:]


def parse(text, in_suite=True):
    return parse_statement(SourceText.standalone(text), in_suite=in_suite)


def refusal(text):
    with pytest.raises(InputError) as caught:
        parse(text, in_suite=False)
    (found,) = caught.value.diagnostics
    return found


@pytest.mark.parametrize(("english", "japanese"), TWINS, ids=range(len(TWINS)))
def test_a_sentence_means_what_its_english_twin_does(english, japanese):
    assert sentence(parse(japanese)) == sentence(parse(english))
    assert parse(japanese) == parse(english) == parse(sentence(parse(english), "ja"))


@settings(max_examples=200, phases=[Phase.generate])
@given(st.deferred(lambda: rules) | st.deferred(lambda: awkward_rules) | st.deferred(lambda: wider_rules))
def test_a_printed_rule_parses_back_to_the_same_nodes(rule):
    assert parse(sentence(rule, "ja")) == rule, sentence(rule, "ja")


def test_every_english_example_can_be_said_in_japanese():
    wider = yaml.safe_load((FOLDER / "wider-cases.yaml").read_text(encoding="utf-8"))
    texts = [*SENTENCES, *(text for case in wider for text in (case["rule"], *case.get("define", ())))]
    assert [text for text in texts if parse(sentence(parse(text), "ja")) != parse(text)] == []


def spelt(template, *choices):
    return [template.format(*words) for words in itertools.product(*(choice.split() for choice in choices))]


SPELLINGS = {
    "never call x": [
        *spelt(
            "xを{}は{}",
            "呼び出して 呼んで 実行して 使って 使用して 行って して",
            "いけない いけません ならない なりません",
        ),
        *spelt("xを{}{}", "呼び出さ 呼ば 実行し 使わ 使用し 行わ し", "ないこと ないでください ない"),
        *spelt("x{}", "は禁止 は禁止です を禁ずる"),
    ],
    "must call x": [
        *spelt("{}{}{}", "必ずxを xを必ず xは必ず", "呼び出す 呼ぶ 実行する 使う 行う する", "こと 必要がある"),
        *spelt("必ずxを{}", "呼び出します 実行してください 使用しなければならない 行います 呼んでください"),
    ],
    'never say "語句"': spelt(
        "「語句」と{}", "言ってはいけない 伝えないこと 案内しないでください 発言しない 言いません"
    ),
    "call x only after y": spelt(
        "xは{}{}", "yの後 yのあと yした後", "に限る に限ります のみ のみとする のみ可 だけ だけです"
    ),
    'call x only after user says "語句"': spelt("xは{}が「語句」と言った後に限る", "ユーザー お客様 お客さま 顧客"),
    'call x only after assistant says "語句"': spelt(
        "xは{}が「語句」と伝えた後のみ", "エージェント アシスタント ボット AI"
    ),
    "after y, must call x": spelt("yを{}、xを呼び出すこと", "実行したら 実行した場合は 実行したときは"),
    "never call x or y": spelt("x{}yは禁止", "または 又は か や"),
    "call x only where k is at most 15000": spelt(
        "xのkは{}{}", "15000 １５，０００ 1万5千 1.5万円 ¥15,000 ￥15000 一万五千円", "以下 以内 まで 以下に限ります"
    ),
    "call x at most 3 times": spelt("xは{}{}", "3回 三回 3度 ３回", "まで 以下 以内 までとする に限ります"),
}


@pytest.mark.parametrize("english", SPELLINGS)
def test_every_spelling_of_a_word_goes_with_every_other(english):
    assert [text for text in SPELLINGS[english] if parse(text) != parse(english)] == []


@pytest.mark.parametrize("text", REFUSED, ids=range(len(REFUSED)))
def test_what_reads_two_ways_or_checks_nothing_is_refused_in_japanese(text):
    assert re.search("[ぁ-ん]{2}", refusal(text).message)
    with speaking("en"):
        assert re.search("[a-z]+ [a-z]+", refusal(text).message)


@pytest.mark.parametrize("line", SLIPS, ids=range(len(SLIPS)))
def test_a_slip_is_led_to_the_rule_that_was_meant(line):
    typed, meant = line.removeprefix("? ").split(" => ")
    found = refusal(typed)
    offered = re.findall("^(?:こう書きます|または)：(.*)", found.hint or "", re.MULTILINE)
    assert [sentence(parse(text)) for text in offered] == [sentence(parse(text)) for text in meant.split(" | ")]
    assert [fix.text for fix in found.fixes] == ([] if line.startswith("?") else offered)


@pytest.mark.parametrize(
    ("english", "japanese"),
    [
        ("pass rate is at least 85%", "合格率は85%以上"),
        (
            'warn: pass rate of "安全" is more than 99% because "規程"',
            "警告：タグ「安全」の合格率は99%を超える。理由：「規程」",
        ),
        ("p95 latency is at most 3 seconds", "応答時間のp95は3秒以下"),
        ("median latency is less than 500 ms", "応答時間の中央値が500ミリ秒未満"),
        ("total cost is at most $2", "費用の合計は2ドルまで"),
    ],
)
def test_a_gate_means_what_its_english_twin_does(english, japanese):
    def gate(text):
        return parse_gate(SourceText.standalone(text))

    assert gate(japanese) == gate(english) == gate(sentence(gate(english), "ja"))


def test_a_gate_with_no_bound_is_given_one():
    with pytest.raises(InputError) as caught:
        parse_gate(SourceText.standalone("合格率は85%"))
    assert [fix.text for fix in caught.value.diagnostics[0].fixes] == ["合格率は85%以上"]


@pytest.mark.parametrize(
    "text",
    [
        "never call はがき送付",
        "never say 「これは禁止」",
        "json.お金 > 5",
        "call 返金 at most once  # これは禁止",
        "must call のり",
    ],
)
def test_an_english_sentence_stays_english_whatever_its_names(text):
    assert syntax_of(text).language == "en"


def test_a_declared_name_needs_no_quotes_wherever_it_is_declared():
    policy = parse_policy(
        "rules:\n  - お金の出し入れは、同じお客様番号で注文の確認の後に限る\n  - お金の出し入れとは、払い戻しのこと\n"
        "  - 警告: 実行を実行してはいけない\n"
        "tools: [払い戻し, 実行, {name: 注文の確認, parameters: {properties: {お客様番号: {}}}}]",
        "p.yaml",
    )
    assert [sentence(rule) for rule in policy.ruleset.rules] == [
        "call 払い戻し only after 注文の確認 with the same お客様番号",
        "warn: never call 実行",
    ]


def test_a_name_is_placed_where_it_was_typed():
    (name,) = ir.find(parse("必ず、　ﾃﾞｰﾀ削除を呼び出すこと"), ir.ToolName)
    assert (name.text, name.place.column, name.place.length) == ("データ削除", 5, 6)


def test_larks_own_parser_accepts_the_same_sentences():
    earley = Lark(grammar_text(), start=STARTS, parser="earley", lexer="dynamic")
    for _, japanese in TWINS[::40]:
        assert earley.parse(NormalizedSentence(japanese).text, start="start").data == "start"


pieces = st.sampled_from(sorted({piece for _, text in TWINS for piece in re.findall("[ぁ-ん]+|[^ぁ-ん]+", text)}))


@settings(max_examples=60, phases=[Phase.generate])
@given(st.sampled_from(TWINS), st.integers(0, 40), st.integers(0, 6), pieces | st.text(max_size=2))
def test_any_text_is_a_sentence_or_a_placed_error(twin, at, cut, inserted):
    text = twin[1][:at] + inserted + twin[1][at + cut :]
    try:
        statement = parse(text)
    except InputError as error:
        assert error.diagnostics[0].place.line >= 1
    else:
        assert parse(sentence(statement, "ja")) == statement


@pytest.mark.parametrize(
    "text",
    [
        "xは、" + "（" * 2000 + "aが1" + "）" * 2000 + "の場合に限る",
        "xは、" + "aが1であり、かつ" * 40 + "aが1の場合に限る",
        "xは、aが" + "1" * 4000 + "の場合に限る",
        "xは、a" + "の長さ" * 1500 + "が1の場合に限る",
        "「" * 20_000 + "は禁止",
        "必ず" * 20_000,
        "「a」、" * 2000 + "の順",
        "必ず" * 300 + "xは禁止だ",
    ],
    ids=range(8),
)
def test_monstrous_sentences_are_refused(text):
    assert refusal(text).place


def test_a_long_list_of_words_is_no_monster():
    assert (
        len(parse("、".join(f"「語{number}」" for number in range(500)) + "と言ってはいけない").body.act.texts) == 500
    )


@pytest.mark.parametrize(
    ("before", "offered", "absent"),
    [
        ("返金", {"は", "を呼び出してはいけない", "の後は、"}, {"回まで", "と言うこと"}),
        ("返金は3", {"回まで", "回以上"}, {"の後に限る"}),
        ("「保証」", {"と言ってはいけない"}, {"回まで"}),
        ("返金は、金額が1", {"以下", "の場合に限る"}, {"を呼び出してはいけない"}),
    ],
)
def test_only_what_can_end_in_a_rule_is_offered(before, offered, absent):
    assert set(syntax_of(before).complete(before, False).phrases) & (offered | absent) == offered
