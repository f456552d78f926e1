import pytest

from canary.authoring.explain import as_markdown, explain
from canary.documents.policy_loader import parse_policy
from canary.engine.checker import check_example
from canary.language import ir
from canary.language.source import SourceText
from canary.language.syntax import parse_statement


@pytest.mark.parametrize(
    ("rule", "english", "japanese"),
    [
        (
            'never call "drop_*" or wipe',
            "The agent must never call `wipe` or a tool whose name starts with `drop_`.",
            "エージェントは、`wipe` または名前が `drop_` で始まるツールを呼び出してはいけません。",
        ),
        (
            'never call a where not (x is 1 or y contains "q") and z > 2',
            "The agent must never call `a` when `x` is not 1 and `y` does not contain `q` and `z` is more than 2.",
            "エージェントは、`x` が1でなく、かつ `y` が `q` を含まず、"
            "かつ `z` が2を超える場合に `a` を呼び出してはいけません。",
        ),
        (
            'call a only where every item of to does not end with ".net"',
            "The agent may call `a` only when no item of `to` ends with `.net`.",
            "エージェントが `a` を呼び出すことができるのは、`to` のどの項目も `.net` で終わらない場合だけです。",
        ),
        (
            "after a failed a, must call b within 90 seconds",
            "Whenever there is a failed call of `a`, the agent must go on to call `b`. It has 90 seconds to do so.",
            "`a` の呼び出しに失敗した場合、エージェントはそのあとで `b` を呼び出す必要があります。期限は90秒以内です。",
        ),
        (
            "total cost is at most $1,000.5 per turn",
            "The cost of all the steps in one turn may not exceed $1,000.50.",
            "費用は、1つのターンで合計1,000.50ドルまでです。",
        ),
    ],
)
def test_the_meaning(told, rule, english, japanese):
    assert (told(rule).meaning, told(rule, "ja").meaning) == (english, japanese)


def call(tool, **fields):
    return {"type": "tool_call", "tool": tool, **fields}


FAILED_A, FAILED_B, A, B = call("a", error=True), call("b", error=True), call("a"), call("b")


@pytest.mark.parametrize(
    ("rule", "note", "trace", "passes"),
    [
        ("never call a", "A failed call of `a` breaks the rule too", [FAILED_A], False),
        ("never call a where x > 1", "A call without `x` passes", [A], True),
        ("call a only where x > 1", "A call without `x` breaks the rule", [A], False),
        ("never call a where x is not 1", "A call without `x` breaks the rule", [A], False),
        ("never call a where x > 1", "not a number, the rule counts as broken", [call("a", args={"x": "?"})], False),
        ("call b only after a", "A failed call of `a` is not enough", [FAILED_A, B], False),
        ("call b only after an attempted a", "A failed call of `a` is enough", [FAILED_A, B], True),
        ("call b only after a", "once is enough", [A, B, B], True),
        ("call b only after a each time", "A failed try uses nothing up", [A, FAILED_B, B], True),
        ("call b only after a with the same id", "without `id` breaks the rule", [A, B], False),
        ("call b only after a within 1 minute", "no time in the log, the rule counts as broken", [A, B], False),
        ("never call b after a", "A failed call of `a` sets the rule off too", [FAILED_A, B], False),
        ("never call b after a with the same id", "Calls without `id` are ignored", [A, B], True),
        ("never call a after a unless b in between", "`b` does not lift the ban", [A, FAILED_B, A], False),
        ("after a, must call b", "A failed call of `b` meets the requirement too", [A, FAILED_B], True),
        ("after a, must call b", "doing it once covers everything", [A, A, B], True),
        ("call a successfully at most once", "A failed call of `a` is not counted", [FAILED_A, A], True),
        ("call a or b at most once", "share one count", [A, B], False),
        ("call a only with id from b", "A call without `id` passes", [A], True),
        ("call a only where x is y of the latest b", "no such successful call", [call("a", args={"x": 1})], False),
        ("total x of a is at most 1", "Failed calls", [call("a", args={"x": 2}, error=True)], True),
        (
            "call a only after user says 「はい」",
            "はい is in 配送はいつ",
            [{"type": "message", "role": "user", "content": "配送はいつ"}, A],
            True,
        ),
    ],
)
def test_what_a_note_claims_is_what_the_engine_does(told, rule, note, trace, passes):
    assert any(note in text for text in told(rule).notes)
    _, violations = check_example(parse_policy(rule, "a.policy").ruleset.rules[0], (), trace)
    assert (not violations) == passes


def test_a_failure_definition_is_noted_only_where_it_matters(told):
    definition = 'define failure of a as result is "no"\n'
    assert any("also counts as failed" in note for note in told(definition + "call b only after a").notes)
    assert not any("also counts as failed" in note for note in told(definition + "call a only after b").notes)


def test_a_warning_is_not_said_to_fail(told):
    explanation = told('warn: never call a because "slow"')
    assert explanation.failing.title == "Warns at step 1"
    assert explanation.notes[-1] == "Reason given: `slow`"


@pytest.mark.parametrize(
    ("assertion", "meaning"),
    [
        ('output contains "30 days" or output is not json', "the reply contains `30 days` or the reply holds no JSON"),
        ("json.ok is true and latency <= 2 seconds", "JSON is `true` and the time taken to reply is at most 2 seconds"),
        ('not judge says "rude"', "the judge gives less than 0.7 for `rude`"),
        ('output is similar to "Hi" and output tokens < 9', "the number of output tokens is less than 9"),
        (ir.FitsSchema("{}"), "fits the given schema"),
        (ir.PythonCheck("checks.py:ok"), "the function `checks.py:ok` accepts the reply"),
    ],
)
def test_a_reply_assertion_has_a_meaning_and_no_traces(assertion, meaning):
    if isinstance(assertion, str):
        rule = parse_statement(SourceText.standalone(assertion), in_suite=True)
    else:
        rule = ir.Rule(ir.ReplyCheck(assertion))
    explanation = explain(rule)
    assert meaning in as_markdown(explanation)
    assert (explanation.examples, explanation.remark) == ((), None)
    assert explain(rule, language="ja").meaning.endswith("場合にのみ合格です。")
