import asyncio

import pytest

from canary.diagnostics import UnavailableError
from canary.engine.assertions import check_rules
from canary.engine.observed import Judgement, Observed
from canary.language.typed import lower_typed
from tests.engine.helpers import PLACE
from tests.language.test_round_trip import parse


def check(assertion, output, judge=None, **facts):
    rule = parse(assertion) if isinstance(assertion, str) else lower_typed(assertion, PLACE)
    return asyncio.run(check_rules([rule], Observed("question", output, **facts), judge=judge))[0]


@pytest.mark.parametrize(
    ("assertion", "output", "status"),
    [
        ('output contains "30 days" or output contains "one month"', "in one month", "pass"),
        ('output does not contain "password" ignoring case', "PASSWORD", "fail"),
        ('output contains "ガ"', "\u30ab\u3099", "pass"),
        ('output is "1.1"', "1.10", "fail"),
        ('output starts with "Hi"', "\n Hi", "pass"),
        ("output matches /a.b/", "a\nb", "pass"),
        ("output does not contain 'say \"yes\"'", r'{"a": "say \"yes\""}', "fail"),
        (r"output matches /one\s+two/", r'["one\ntwo"]', "pass"),
        (r"output matches /one\s+two/", r'["one\\ntwo"]', "fail"),
        (r"output matches /one\s+two/", r"one\ntwo", "fail"),
        ("length of output is at most 3", "こんにちは", "fail"),
        ("output is json", '```json\n{"a": 1}\n```', "pass"),
        ("output is json", 'Here: {"a": [1]} and that is all', "pass"),
        ("output is json", "See [1] for more", "fail"),
        ("output is json", '{"a": {"b": 1}, "c": ', "fail"),
        ("output is json", "NaN", "fail"),
        ("json.ok is true", '{"ok": 1}', "fail"),
        ("every item of json.items[*].n is at least 1", '{"items": [{"n": 1}, {"n": 0}]}', "fail"),
        ("json.gone is missing", "{}", "pass"),
        ("json.gone is missing", "no JSON", "undecided"),
        ('json.status is not "failed"', '{"state": "failed"}', "undecided"),
        ("not not not json.n > 1", '{"n": "many"}', "undecided"),
        ('json.a is 1 or output contains "b"', '{"b": 2}', "pass"),
        ('not (json.a is 1 and output contains "z")', '{"b": 2}', "pass"),
        ("cost is at most $1", "x", "error"),
        ("not cost > 1", "x", "error"),
        ("never call wipe", "x", "error"),
        ({"type": "json_schema", "value": {"required": ["a"]}}, '{"b": 1}', "fail"),
        ({"type": "json_schema", "value": {"required": ["a"]}}, '{"a": 1}', "pass"),
    ],
)
def test_a_check_passes_fails_or_cannot_be_made(assertion, output, status):
    result = check(assertion, output)
    assert (result.status, result.passed) == (status, status == "pass"), result.message


def test_a_failure_gives_expected_actual_and_a_hint():
    result = check("json.eligable is true", '{"eligible": true}')
    assert (result.expected, result.actual) == ("json.eligable is true", '{"eligible": true}')
    assert result.hint == "did you mean json.eligible?"
    assert check("latency is at most 1 second", "x", latency_ms=1500).message == "latency was 1.5 seconds"


class Judge:
    def __init__(self, score):
        self._score = score

    async def score(self, question, reply, criteria, evidence=()):
        if self._score is None:
            raise UnavailableError("the judge is down")
        return Judgement(self._score, "its reason")


@pytest.mark.parametrize(
    ("assertion", "score", "status"),
    [
        ('judge says "polite"', 0.7, "pass"),
        ('judge says "polite" at least 0.9', 0.7, "fail"),
        ('not judge says "rude"', 0.1, "pass"),
        ('not judge says "rude"', None, "error"),
        ('output contains "x" or judge says "polite"', None, "error"),
    ],
)
def test_a_judge_that_is_down_is_an_error_whatever_surrounds_it(assertion, score, status):
    assert check(assertion, "x", Judge(score)).status == status
