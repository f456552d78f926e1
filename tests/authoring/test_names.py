import json

import pytest

from canary.authoring.validation import validate_text

ITEM = {"type": "object", "properties": {"sku": {"type": "string"}}}
REFUND = {
    "type": "object",
    "$defs": {"Item": ITEM, "Loop": {"$ref": "#/$defs/Loop"}},
    "properties": {
        "amount": {"type": "number"},
        "order_id": {"type": "string"},
        "reason": {"enum": ["damaged", "late"]},
        "items": {"type": "array", "items": {"$ref": "#/$defs/Item"}},
        "gift": {"anyOf": [{"$ref": "#/$defs/Item"}, {"type": "null"}]},
        "extra": {"type": "object"},
        "loop": {"$ref": "#/$defs/Loop"},
    },
}
TOOLS = [
    {"name": "refund", "input_schema": REFUND},
    {"name": "get_order", "input_schema": {"type": "object", "properties": {"order_id": {"type": "string"}}}},
    {"name": "ping", "input_schema": {"type": "object", "properties": {}}},
    {"name": "anything_goes", "input_schema": {"properties": {}, "additionalProperties": True}},
    "注文を取消",
]


def lint(*rules):
    text = f"tools: {json.dumps(TOOLS)}\nrules: |\n" + "".join(f"  {rule}\n" for rule in rules)
    return validate_text(text, "p.yaml").diagnostics


def fixed(diagnostic):
    (fix,) = diagnostic.fixes
    line, start = fix.place.source_line, fix.place.column - 1
    return (line[:start] + fix.text + line[start + fix.place.length :]).strip()


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("never call refnd", "never call refund"),
        ("never call 'Refund'", "never call 'refund'"),
        ("never call 注文を取消し", "never call 注文を取消"),
        ("call refund only after getOrder", "call refund only after get_order"),
        ("never call refund where amont > 5", "never call refund where amount > 5"),
        ("never call refund where gift.skuu exists", "never call refund where gift.sku exists"),
        ("never call refund where items.sku exists", "never call refund where items[*].sku exists"),
        ("call refund only with orderId from user", "call refund only with order_id from user"),
        ("total amuont of refund is at most 5", "total amount of refund is at most 5"),
    ],
)
def test_a_slip_is_an_error_whose_fix_mends_it(wrong, right):
    (found,) = lint(wrong)
    assert found.severity == "error"
    assert fixed(found) == right
    assert lint(right) == ()


@pytest.mark.parametrize(
    "rule",
    [
        'never call "get_*"',
        "never call any tool where whatever exists",
        "never call refund where extra.whatever is 1",
        "never call refund where loop.whatever is 1",
        'never call refund where items[0].sku is "x" or length of items > 3',
        'never call refund where any item of items[*].sku is "x"',
        'never call refund where reason is "LATE" ignoring case',
        "never call refund where result.whatever is 1 or step.agent is 2",
        "never call refund or get_order where amount > 5",
        "never call anything_goes or 注文を取消 where whatever is 1",
        "call refund only where amount is at most total of the latest get_order with the same order_id",
    ],
)
def test_what_may_exist_is_accepted(rule):
    assert lint(rule) == ()


def test_a_slip_in_a_group_is_reported_once_where_it_stands():
    (found,) = lint("define writes as refnd or ping", "call writes at most once", "call writes only after get_order")
    assert fixed(found) == "define writes as refund or ping"


def test_a_slip_in_the_name_of_a_group_is_noticed_without_tools():
    (found,) = validate_text("define writes as x or y\nnever call write\n", "p.policy").diagnostics
    assert (found.severity, fixed(found)) == ("warning", "never call writes")


def test_an_included_policy_may_speak_of_other_agents_tools(project):
    project.write("company.policy", "never call drop_database\ncall refnd at most once\n")
    found = validate_text("include: [company.policy]\ntools: [refund]\n", str(project.folder / "p.yaml")).diagnostics
    assert [each.severity for each in found] == ["warning", "error"]


@pytest.mark.parametrize("odd", [None, True, 3, "x", [1], {"$ref": 3}, {"type": 3, "items": [1]}, {"properties": []}])
def test_a_malformed_schema_is_not_held_against_the_rule(odd):
    tools = [{"name": "t", "parameters": {"properties": {"k": odd}}}]
    text = json.dumps({"tools": tools, "rules": ["never call t where every item of k is 1 or k[0] is 1"]})
    assert validate_text(text, "p.json").diagnostics == ()
