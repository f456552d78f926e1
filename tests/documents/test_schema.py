import copy
import json
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from canary.documents.plain_keywords import plainly_fits
from canary.documents.schema import _without_children, check_schema, load_schema, schema_names
from canary.documents.yaml_document import document_from_data, parse_document
from canary.drift.kinds import ENGINES, FINDINGS
from canary.providers.registry import PROVIDERS

SCHEMA = load_schema("suite")
PLAIN = Draft202012Validator(SCHEMA)
SUITE = {
    "providers": [
        {"name": "openai", "model": "m", "options": {"temperature": 0, "stop": ["x"], "timeout": "${T}"}},
        {"name": "command", "options": {"cmd": ["a"], "env": {"A": "b"}}},
        {"name": "fixture", "options": {"responses": [{"match": "a", "text": "b", "tool_calls": [{"tool": "t"}]}]}},
    ],
    "judge": {"name": "echo"},
    "drift": {"engine": "lexical", "ignore": ["date"], "mask": [{"regex": "a"}]},
    "cases": [
        {
            "name": "a",
            "prompt": "p",
            "repeat": 2,
            "assertions": [{"type": "contains", "value": "x"}, {"warn": "must call a"}],
        },
        {"name": "b", "turns": [{"user": "u", "assertions": [{"type": "judge", "value": "x", "threshold": 0.5}]}]},
    ],
}
KEYS = ["name", "type", "value", "prompt", "turns", "options", "warn", "threshold", "cmd", "json", "x-a", "other"]
VALUES = [None, True, 0, 1, 1.0, -1, 2.5, "", "x", "echo", "http", "json_valid", "max_cost_usd", [], ["x"], {}]


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for item in value.values() if isinstance(value, dict) else value:
            yield from containers(item)


@settings(max_examples=400)
@given(st.data())
def test_the_dispatching_walk_agrees_with_the_plain_validator(data):
    suite = copy.deepcopy(SUITE)
    target = data.draw(st.sampled_from(list(containers(suite))))
    key = data.draw(st.sampled_from([*target, *KEYS] if isinstance(target, dict) else range(len(target))))
    target[key] = copy.deepcopy(data.draw(st.sampled_from(VALUES)))
    if data.draw(st.integers(0, 4)) == 0:
        del target[key]
    document = document_from_data(suite, "s")
    accepted = not check_schema(document, "suite")
    assert accepted == PLAIN.is_valid(document.data)
    assert accepted or not PLAIN.is_valid(suite)


def test_a_remembered_shape_does_not_excuse_a_bad_value():
    assertions = [{"type": "judge", "value": "x", "threshold": threshold} for threshold in (1, 2, True, 1)]
    document = document_from_data({"cases": [{"name": "a", "prompt": "p", "assertions": assertions}]}, "s")
    assert [problem.place.source_line.split()[-1] for problem in check_schema(document, "suite")] == ["2", "true"]


def test_every_key_is_described_and_every_example_is_valid():
    Draft202012Validator.check_schema(SCHEMA)
    conditions = [part["if"] for part in containers(SCHEMA) if "if" in part]
    examples = [inner for part in containers(SCHEMA) if "examples" in part for inner in containers(part["examples"])]
    for part in containers(SCHEMA):
        if not isinstance(part, dict) or part in conditions or part in examples:
            continue
        for example in [*part.get("examples", ()), *([part["default"]] if {"default", "type"} <= part.keys() else ())]:
            assert PLAIN.evolve(schema=part).is_valid(example), example
        if part.get("additionalProperties") is False:
            for key, child in part["properties"].items():
                if child is not True:
                    target = SCHEMA["$defs"].get(child.get("$ref", "").removeprefix("#/$defs/"), {})
                    assert "description" in child | target, key


def test_the_schema_names_what_the_code_provides():
    definitions = SCHEMA["$defs"]
    assert definitions["provider"]["properties"]["name"]["enum"] == list(PROVIDERS)
    assert set(definitions["ignore"]["items"]["enum"]) == {*FINDINGS, "cost", "tools"}
    assert SCHEMA["properties"]["drift"]["properties"]["engine"]["enum"] == list(ENGINES)


def test_a_misspelt_key_is_offered_as_a_fix_and_not_also_missing():
    (problem,) = check_schema(parse_document("cases:\n- name: a\n  promt: x", "s"), "suite")
    (fix,) = problem.fixes
    assert (fix.text, fix.place.line, fix.place.column, fix.place.length) == ("prompt", 3, 3, 5)


def test_the_command_prints_each_schema(project):
    for name in schema_names():
        assert json.loads(project.run("schema", name).out) == load_schema(name)
    assert project.run("schema", "../pyproject").code == 2


def _subschemas(schema):
    if isinstance(schema, dict):
        yield schema
        inner = [schema.get(key) for key in ("if", "then", "else", "not", "items", "additionalProperties")]
        inner += [each for key in ("properties", "$defs") for each in schema.get(key, {}).values()]
        for each in [*inner, *schema.get("allOf", ())]:
            yield from _subschemas(each)


@pytest.mark.parametrize("name", schema_names())
def test_what_is_decided_without_jsonschema_is_what_it_decides(name):
    root = load_schema(name)
    validator, chance, decided = Draft202012Validator(root), random.Random(1), Counter()
    scalars = [None, True, False, 0, 1, -1, 10**9, 0.5, -0.5, 1.0, float("inf"), float("nan"), "", "a", "regex", "1"]
    for schema in _subschemas(root):
        names = [*schema.get("properties", ()), *schema.get("required", ()), "x-own", "other"]
        objects = [{key: chance.choice(scalars) for key in chance.choices(names, k=size % 4)} for size in range(12)]
        # As the walk asks: without the children, which have turns of their own.
        for asked in (schema, _without_children(schema)):
            for value in (*scalars, [], ["a"], *objects, *schema.get("examples", ()), *schema.get("enum", ())):
                if (fits := plainly_fits(value, asked)) is not None:
                    assert fits == validator.evolve(schema=asked).is_valid(value), (value, asked)
                    decided[fits] += 1
    assert min(decided[True], decided[False]) > 20
