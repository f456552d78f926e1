"""What a new test, function or operator gets without asking."""

from decimal import Decimal
from typing import get_args

import pytest

from canary.authoring import supported
from canary.authoring.consistency import find_flaws
from canary.authoring.explain import explain
from canary.authoring.explain.ir_json import ir_document
from canary.engine.checker import check_example
from canary.language import ir
from canary.language.functions import FUNCTIONS
from canary.language.source import SourceText
from canary.language.syntax import parse_gate, sentence
from canary.language.tests import TESTS, ValueTest
from canary.wording import catalogue
from tests.engine.helpers import call, native
from tests.language.test_round_trip import parse

A, B = ir.Field("args", ("a",)), ir.Field("args", ("b",))


def never(condition):
    return ir.Rule(ir.Never(ir.Call(ir.Tools.named("pay"), where=condition)))


def messages(rule, **args):
    return [found.message for found in check_example(rule, (), native(call("pay", **args)))[1]]


def test_every_node_is_printable_or_part_of_one_that_is():
    nodes = {kind for kind in vars(ir).values() if isinstance(kind, type) and issubclass(kind, ir.Node)}
    assert nodes - set(get_args(ir.Printable)) == {ir.Node, ir.Placed, ir.ToolName, ir.RuleSet}


@pytest.mark.parametrize("name", TESTS)
@pytest.mark.parametrize("negated", [False, True])
def test_every_test_of_the_table_is_parsed_printed_and_explained(name, negated):
    values = {"nothing": None, "values": ("x", "y"), "texts": ("x", "y"), "number": Decimal(5), "regex": ir.Regex("x")}
    test = ir.Test(A, name, values.get(TESTS[name].takes, "2030-01-15"))
    rule = never(ir.And((ir.Not(test) if negated else test, ir.Test(B, "exists"))))
    assert parse(sentence(rule)) == rule
    assert explain(rule, language="en").meaning != explain(rule, language="ja").meaning


@pytest.mark.parametrize(
    "text", ['warn: pass rate of "a b" > 85.5% because "x"', "median latency < 1.5 s", "total cost is at most $2"]
)
def test_a_gate_survives_being_printed(text):
    gate = parse_gate(SourceText.standalone(text))
    assert parse_gate(SourceText.standalone(sentence(gate))) == gate


@pytest.fixture
def is_part(monkeypatch):
    monkeypatch.setitem(TESTS, "is part of", ValueTest("text", lambda test: lambda value, wanted: value in wanted))
    monkeypatch.setitem(catalogue("en", "condition"), "condition.test.is part of.yes", "{subject} is part of {value}")
    return lambda text: ir.Test(A, "is part of", text)


def test_a_new_test_is_decided_and_printed(is_part):
    rule = never(is_part("xyz"))
    assert (messages(rule, a="y"), messages(rule, a="q")) == (['pay was called although a was "y"'], [])
    assert "a list, not one value" in messages(rule, a=["y"])[0]
    assert sentence(ir.Not(is_part("xyz"))) == 'a is not part of "xyz"'


def test_the_prover_relates_a_new_test_only_to_itself(is_part):
    assert find_flaws([never(is_part("xy")), never(is_part("xyz")), never(ir.Test(A, "is", "x"))], False) == []
    demanded = ir.Rule(ir.Count(never(is_part("xy")).body.act, minimum=1))
    assert [flaw.kind for flaw in find_flaws([never(is_part("xy")), demanded], False)] == ["contradiction"]


def test_the_example_maker_tries_a_new_test_and_casts_no_doubt_if_it_fails(is_part):
    assert explain(never(is_part("xyz"))).failing.steps[0]["args"] == {"a": "xyz"}
    told = explain(never(ir.And((is_part("xyz"), ir.Test(A, "is", "q")))))
    assert (told.failing, told.remark) == (None, None)


def test_the_prover_leaves_out_a_rule_with_a_field_that_it_does_not_know(monkeypatch):
    rules = [parse("total steps is at most 5 per turn"), parse("total steps is at most 4")]
    assert find_flaws(rules, False)
    monkeypatch.setitem(supported._FIELDS, ir.Budget, ("quantity", "limit"))
    assert not find_flaws(rules, False)


def test_a_value_may_be_computed_on_either_side(monkeypatch):
    monkeypatch.setitem(FUNCTIONS, "half", lambda node, value: value / 2)
    monkeypatch.setitem(catalogue("en", "explain"), "explain.function.half", "half of {first}")
    rule = never(ir.Test(ir.Computed("half", (A,)), ">", ir.Computed("length", (B,))))
    assert messages(rule, a=4, b="xy") == []
    assert messages(rule, a=5, b="xy") == [
        "pay was called although the half of a was 2.5, and a was 5, and the length of b was 2"
    ]
    assert "nothing to compare with" in messages(rule, a=2)[0]
    assert (find_flaws([rule], False), explain(rule).remark) == ([], None)
    test = ir_document(ir.RuleSet((rule,)))["rules"][0]["body"]["act"]["where"]
    assert (test["subject"]["kind"], test["of_length"]) == ("computed", False)
