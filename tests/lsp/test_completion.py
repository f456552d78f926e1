import re

import pytest
import yaml

from canary.language.english.grammar import keywords
from canary.language.english.repair import QUOTED
from canary.language.syntax import statement_if_any, syntax_of
from tests.language.test_round_trip import CASES

SUITE = "cases:\n  - name: a\n    prompt: hi\n    assertions:\n"
TOOLS = [
    {
        "name": "refund",
        "description": "Pays money back.\nOnce only.",
        "input_schema": {
            "properties": {
                "order_id": {"description": "The order."},
                "items": {"type": "array", "items": {"properties": {"sku": {}}}},
            }
        },
    },
    {"type": "function", "function": {"name": "注文照会", "parameters": {"properties": {"注文番号": {}}}}},
    {"name": "send mail"},
]


def named(tab):
    return [label for label, item in tab.offers.items() if item["kind"] != 14]


@pytest.mark.parametrize(
    ("before", "offered"),
    [
        ("", "after|call|define|must call|must say|never call|never say|say|total|warn:"),
        ("never call any ", "tool"),
        ("call x ", "at least|at most|exactly|only after|only where|only with|or|successfully|where|with at most"),
        ("call each tool ", "at most|except|successfully|where"),
        ("call x at least once ", "because"),
        ("call x at most once per ", "day|hour|minute|second|turn"),
        ("CALL x ONLY ", "after|where|with"),
        ("call x only after y with the same ", "arguments"),
        ('call x only after user says "y" ', "because|each time|in the same turn|or|where|within"),
        ("call x only with id from ", "user"),
        ("never call x after y unless z ", "in between|or|where"),
        (
            "total cost is at most $3 ",
            "because|in the same turn|per day|per hour|per minute|per second|per turn|within",
        ),
        ('say "never ', ""),
        ("never call x # but ", ""),
        ("nevr call ", ""),
    ],
)
def test_only_words_that_lead_to_a_real_sentence_are_offered(before, offered):
    assert "|".join(sorted(syntax_of(before).complete(before, False).phrases)) == offered


def test_every_sentence_of_the_language_can_be_typed_from_what_is_offered():
    sentences = [case["rule"] for case in CASES if statement_if_any(case["rule"])]
    sentences += [
        'output does not contain "a" ignoring case or not output is similar to "b" at least 0.7',
        'judge says "polite" and latency is at most 2 seconds and finish reason is one of ["stop"]',
        "length of json is less than 3 and output tokens is at most 9 and output is not json",
        'define failure of pay as result starts with "no"',
    ]
    asked = set()
    for sentence in sentences:
        masked = QUOTED.sub(lambda quoted: "?" * len(quoted[0]), sentence)
        for word in re.finditer(r"(?<![^ (])[a-z]+(?![^ )])", masked):
            # A sentence's shape decides what follows, so each pair of words is asked about once.
            pair = (*masked[: word.start()].split()[-1:], word[0])
            if word[0] in keywords() and pair not in asked:
                asked.add(pair)
                following = syntax_of(sentence).complete(sentence[: word.start()], True)
                is_offered = word[0] in {phrase.split()[0] for phrase in following.phrases}
                assert is_offered or following.takes_tool or following.fields, sentence[: word.end()]
    assert len(asked) > 100


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.policy", "must call\nsay 「返金😀」 only af‸ lookup\n"),
        ("p.yaml", "rules:\n  - say '😀' only af‸  # why\n  - must call a\n"),
        ("p.yaml", "rules:\n  - warn: call a only af‸\n"),
        ("p.yaml", "rules:\n  - name: n\n    rule: 'say ''😀'' only af‸'\n"),
        ("p.yaml", 'rules:\n  - "say \\"\\u8fd4\\" only af‸"\n'),
        ("p.yaml", "rules: |\n  must call a\n  call a only af‸\n  must call b\n"),
        ("p.yaml", "rules:\n  - >-\n    call a\n    only af‸\n"),
        ("p.yaml", "rules:\n  - call a\n    only af‸\n"),
        ("p.yaml", "rules: [must call a, call a only af‸]"),
        ("p.json", '{"rules": ["call a only af‸"]}'),
        ("s.yaml", f"{SUITE}      - call a only af‸\n"),
        ("s.yaml", "cases:\n- name: a\n  turns:\n  - user: hi\n    assertions:\n    - warn: call a only af‸\n"),
        ("s.yaml", f"x-all: &all\n  - call a only af‸\n{SUITE}      *all\n"),
        # None of these is YAML yet.
        ("p.yaml", 'rules:\n  - "call a only af‸\n  - say "b" only after c\n'),
        ("p.yaml", "rules:\n  - 'call a only af‸"),
        ("p.yaml", 'rules: ["call a only af‸\nmax_steps: 3\n'),
        ("p.yaml", 'rules:\n  - "never call a\n  - call a only af‸\n'),
        ("p.yaml", "tools: [a, b\nmax_st\nrules:\n  - a: b: c\n  - call a only af‸\n  - *nothing\n"),
        ("s.yaml", "cases:\n  - {name: a, prompt: hi, assertions: [call a only af‸"),
    ],
)
def test_keywords_complete_wherever_a_sentence_can_stand(edit, name, text, line_end):
    text = text.replace("\n", line_end)
    tab = edit(name, text)
    assert "after" in tab.offers and "never call" not in tab.offers
    assert tab.accept("after") == text.replace("af‸", "after")


def test_japanese_completes_without_spaces(edit):
    tools = "tools: [注文照会, 払い戻し]\nrules:\n"
    assert edit("p.yaml", f"{tools}  - 払い戻しは、注文‸\n").accept("注文照会").endswith("払い戻しは、注文照会\n")
    assert edit("p.yaml", f"{tools}  - 返金は、注文照会‸\n").accept("の後に限る").endswith("注文照会の後に限る\n")
    assert "必ず" in edit("p.policy", "返金は禁止\n‸").offers


def test_the_whole_word_under_the_cursor_is_replaced(edit):
    assert edit("a.policy", "call a only wh‸at b").accept("where") == "call a only where b"
    assert edit("a.policy", "after a,‸").accept("must call") == "after a, must call"


@pytest.mark.parametrize(
    ("name", "text"), [("a.policy", "‸"), ("p.yaml", "rules:\n  - ‸"), ("p.yaml", "rules:\n- ne‸")]
)
def test_a_first_rule_completes_and_is_not_about_a_reply(edit, name, text):
    offers = edit(name, text).offers
    assert "never call" in offers and "output" not in offers


def test_a_suite_also_has_sentences_about_the_reply(edit):
    assert {"output", "judge says", "never call"} <= edit("s.yaml", f"{SUITE}      - ‸").offers.keys()


@pytest.mark.parametrize(
    "text",
    [
        "name: never ‸\nrules: [must call a]",
        "rules:\n  - must call a  # or ‸",
        "rules: |\n  must call a\n  # never ‸",
        "rules:\n  - rule: must call a\n    because: never ‸",
        'rules:\n  - never say "call ‸"',
        "cases:\n  - name: a\n    prompt: never ‸",
        f"{SUITE}      - type: contains\n        value: never ‸",
    ],
)
def test_nothing_is_offered_in_text_that_is_no_sentence(edit, text):
    assert edit("p.yaml", text).offers == {}


def test_warn_is_not_offered_where_its_colon_would_break_the_yaml(edit):
    assert "warn:" in edit("p.yaml", "rules:\n  - ‸").offers
    assert "warn:" not in edit("p.yaml", "rules:\n  - rule: ‸").offers


def test_declared_tools_and_groups_are_offered_but_not_slips(edit, project):
    project.write("shared/tools.json", TOOLS)
    project.write("shared/base.yaml", "tools: tools.json\ninclude: ../p.yaml\nrules: [define money as refund]")
    tab = edit("p.yaml", 'include: shared/base.yaml\nrules:\n  - must call refnd\n  - "never call 注‸"\n')
    assert named(tab) == ["money", "refund", "注文照会", '"send mail"']
    assert tab.offers["refund"]["detail"] == "Pays money back."
    assert yaml.safe_load(tab.accept('"send mail"'))["rules"][1] == 'never call "send mail"'
    assert yaml.safe_load(tab.accept("注文照会"))["rules"][1] == "never call 注文照会"


def test_with_no_list_of_tools_the_names_in_use_are_offered(edit):
    text = """\
forbidden_tools: [wipe]
rules:
  - rule: call post only after db.query
    allows: [[{tool: login}, post]]
  - this is no sentence
  - never call db.q‸
"""
    tab = edit("p.yaml", text)
    assert named(tab) == ["wipe", "post", "db.query", "login"]
    assert tab.accept("db.query").endswith("never call db.query\n")


def test_tools_complete_in_shorthand_keys_and_examples(edit):
    start = "tools: [refund, 'a, b']\nrules:\n  - define money as refund\n"
    tab = edit("p.yaml", f"{start}forbidden_tools: [‸")
    assert list(tab.offers) == ["money", "refund", "a, b"]
    assert tab.accept("a, b").endswith("['a, b'")
    assert list(edit("p.yaml", f"{start}  - rule: must call money\n    allows: [[‸]]").offers) == ["refund", "a, b"]


@pytest.mark.parametrize(
    ("sentence", "fields"),
    [
        ("call refund only where ‸", ["order_id", "items", "items[*].sku", "reason"]),
        ("call money only where length of items[*].s‸", ["order_id", "items", "items[*].sku", "reason"]),
        ('call "注文*" only with ‸', ["注文番号", "result.total"]),
        ("call refund only where order_id is at most ‸", ["total"]),
        ("call refund only after 注文照会 where ‸", ["注文番号", "result.total"]),
        ("call refund ‸", []),
    ],
)
def test_the_fields_of_the_right_tools_are_offered(edit, project, sentence, fields):
    project.write("tools.json", TOOLS)
    known = ["define money as refund", "never call refund where reason is missing"]
    known += ["never call 注文照会 where result.total is 0"]
    tab = edit("p.yaml", "tools: tools.json\nrules:\n" + "".join(f"  - {each}\n" for each in [*known, sentence]))
    assert named(tab) == fields


def test_a_suite_knows_its_own_tools_and_those_of_its_policy(edit, project):
    project.write("a.policy", "define writes as refund")
    text = """\
defaults:
  policy: a.policy
  tools: [{name: get_order, parameters: {properties: {order_id: {}}}, result: {status: late}}]
cases:
  - {name: other, prompt: hi, assertions: [define elsewhere as refund]}
  - name: a
    prompt: hi
    assertions:
      - must call """
    assert named(edit("s.yaml", f"{text}‸")) == ["writes", "get_order", "refund"]
    assert named(edit("s.yaml", f"{text}get_order where ‸")) == ["order_id", "result.status"]
