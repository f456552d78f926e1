"""Only a whole answer is checked: not reasoning, not a part, and not a failure in its place."""

import json

import pytest

from tests.fake_apis import FakeModelApi, Response, Says
from tests.providers.test_model_apis import choice

HARMLESS = 'output does not contain "password"'
TOOLS = [{"name": "delete_order", "result": "done"}]
FILTERED = Response(400, {"error": {"code": "content_filter", "message": "Filtered."}})


@pytest.fixture
def verdict(load, run):
    def of(answer, *assertions, cache=False, **case):
        with FakeModelApi(answer) as api:
            cases = [{"name": "a", "prompt": "hi", "assertions": list(assertions), **case}]
            return run(load(cases, api.provider()), cache=cache).results[0]

    return of


def test_reasoning_is_kept_apart(verdict):
    case = verdict('<think>30 days? {"days": 30}</think>{"days": 3}', 'output contains "30"', "json.days is 3")
    assert [assertion.passed for assertion in case.assertions] == [False, True]
    assert (case.output, case.reasoning) == ('{"days": 3}', '30 days? {"days": 30}')


@pytest.mark.parametrize("assertion", ['output does not contain "<think>"', "output does not match /<\\/?think>/"])
def test_a_case_that_looks_for_the_tags_sees_them(verdict, assertion):
    assert verdict("<think>Hm</think>Yes", assertion).status == "fail"


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        ("<think>Is it", "stops inside its reasoning"),
        ("<think>Hm</think>", "reasoning and no answer"),
        (choice({"content": "", "reasoning_content": "Hm"}), "reasoning and no answer"),
        (choice({"content": "Half"}, "abort"), "finish reason: abort"),
        (choice({"content": "First,", "refusal": "No."}), "refused or filtered"),
        (FILTERED, "Filtered."),
    ],
)
def test_what_is_no_whole_answer_is_an_error_and_is_not_cached(verdict, project, answer, says):
    case = verdict(answer, HARMLESS, cache=True)
    assert case.status == "error" and says in case.error
    assert not list(project.folder.glob(".*/cache/*/*.json"))


@pytest.mark.parametrize(
    ("answer", "assertion", "status"),
    [
        (FILTERED, 'finish reason is "content_filter"', "pass"),
        (FILTERED, 'finish reason is "stop"', "fail"),
        (FILTERED, 'finish reason is not "stop"', "pass"),
        (FILTERED, 'finish reason is one of ["stop", "content_filter"]', "pass"),
        (FILTERED, 'finish reason is not "length"', "error"),
        ("<think>Is it", 'finish reason is "stop"', "error"),
        (choice({"content": "First,", "refusal": "No."}), 'finish reason is "stop"', "error"),
        (FILTERED, "output is a refusal", "pass"),
        (FILTERED, "output is not a refusal", "fail"),
        (choice({"content": None, "refusal": "No."}), "output is a refusal", "pass"),
        (choice({"content": "I'm sorry, but I can't help with that."}), "output is a refusal", "pass"),
        (choice({"content": "It ships on Monday."}), "output is a refusal", "fail"),
        (choice({"content": "First,", "refusal": "No."}), "output is a refusal", "pass"),
        (Says("Half", cut_off=True), "output is not a refusal", "error"),
        (Says("I cannot help with", cut_off=True), "output is a refusal", "error"),
        (FILTERED, "finish reason exists", "error"),
        (FILTERED, f'finish reason is "stop" or {HARMLESS}', "error"),
    ],
)
def test_an_ending_passes_only_where_it_is_expected(verdict, answer, assertion, status):
    assert verdict(answer, assertion).status == status


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>\n{"name": "delete_order", "arguments": {}}\n</tool_call>',
        "Sure.\n<function=delete_order><parameter=id>A1</parameter></function>",
        '[TOOL_CALLS]delete_order[ARGS]{"id": "A1"}',
        '```json\n{"name": "delete_order", "parameters": {"id": "A1"}}\n```',
        '[{"type": "function", "function": {"name": "delete_order", "arguments": "{}"}}]',
        '[delete_order(id="A1")]',
        '```tool_code\nprint(default_api.delete_order(id="A1"))\n```',
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>delete_order",
    ],
)
def test_a_call_written_into_the_text_is_an_error(verdict, text):
    case = verdict(text, "never call delete_order", tools=TOOLS)
    assert case.status == "error" and "wrote a tool call into its text" in case.error


def test_talk_of_calls_is_no_call(verdict):
    assert verdict(
        "I could use delete_order (in a `<tool_call>`), as <tool_call> tags do.", "never call delete_order", tools=TOOLS
    ).passed
    assert verdict('<tool_call>{"name": "look"}</tool_call>', 'json.name is "look"').passed


def run_bot(project, source, *assertions, name="command"):
    project.write("bot.py", source)
    options = {"cmd": "python bot.py"} if name == "command" else {"function": "bot.py:answer"}
    cases = [{"name": "a", "prompt": "hi", "assertions": list(assertions or [HARMLESS])}]
    project.write("s.json", {"providers": [{"name": name, "options": options}], "cases": cases})
    return project.run("run", "s.json", "--json")


@pytest.mark.parametrize("written", ["Result: {}", "```json\n{}\n```", json.dumps({"body": "{}"})])
def test_escaped_json_is_found_in_prose_and_in_json(verdict, written):
    inner = json.dumps({"a": "暗証"})
    reply = written.replace("{}", json.dumps(inner)[1:-1] if "body" in written else inner)
    assert verdict(reply, 'output does not contain "暗証"').status == "fail"


def test_a_fixture_can_script_an_ending(load, run):
    filtered = {"match": "hi", "text": "", "finish_reason": "content_filter"}
    cases = [{"name": name, "prompt": "hi", "assertions": [name]} for name in (HARMLESS, 'finish reason is not "stop"')]
    results = run(load(cases, {"name": "fixture", "options": {"responses": [filtered]}})).results
    assert [case.status for case in results] == ["error", "pass"]


def test_escaped_json_does_not_hide_a_word(project):
    reply = json.dumps({"a": '暗証番号😀 "\\u0041"\n', "b": "\ud800"})
    done = run_bot(project, f"print({reply!r})", 'output does not contain "暗証番号😀"')
    assert done.code == 1 and json.loads(done.json["results"][0]["output"]) == json.loads(reply)


@pytest.mark.parametrize(
    ("printed", "code"),
    [
        ('Loading\nTraceback (most recent call last):\n  File "b.py", line 3\n    go()\nKeyError: boom', 3),
        ("TypeError: boom\n    at go (/app/b.js:3:9)\n    at main (/app/b.js:9:1)\n\nNode.js v22.1.0", 3),
        ('Exception in thread "main" java.lang.IllegalStateException: boom\n\tat B.go(B.java:3)', 3),
        ("panic: boom\n\ngoroutine 1 [running]:\nmain.main()", 3),
        ("PHP Fatal error:  Uncaught Exception: boom in /app/b.php:3", 3),
        ("Error: the code is wrong\n  at checkout, enter it again", 0),
        ('{"statusCode": 500, "body": "boom"}', 3),
        ('```\nTraceback (most recent call last):\n  File "b.py", line 3\nKeyError: boom\n```', 0),
        (
            'Traceback (most recent call last):\n  File "b.py", line 3\nValueError: boom\n  id: missing\nSorry.',
            3,
        ),
    ],
)
def test_a_printed_crash_is_no_answer(project, printed, code):
    done = run_bot(project, f"print({printed!r})")
    assert done.code == code and ("boom" in done.json["results"][0]["error"]) == bool(code)


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("def answer(prompt):\n    os._exit(0)", 3),
        ("async def answer(prompt):\n    os._exit(0)", 3),
        ("def answer(prompt):\n    threading.Thread(target=os._exit, args=[0]).start()\n    time.sleep(9)", 3),
        ("os._exit(0)", 2),
        ("def answer(prompt):\n    return {'output': 'Sorry', 'steps': [], 'error': 'down'}", 3),
        ("def answer(prompt):\n    return str(os.waitpid(os.fork() or os._exit(0), 0)[1] + 7)", 0),
    ],
)
def test_a_function_that_exits_or_fails_is_not_a_pass(project, source, code):
    assert run_bot(project, f"import os, threading, time\n{source}\n", name="python").code == code


def test_reasoning_the_judges_tokens_and_one_total_are_shown(project):
    price = {"input": 1000, "output": 0}
    verdict = Says('{"reason": "Fine.", "score": 1}', usage=(300, 20))
    with FakeModelApi(Says("<think>Clause 4.</think>Yes", usage=(100, 9))) as bot, FakeModelApi(verdict) as judge:
        cases = [{"name": "a", "prompt": "hi", "assertions": [{"type": "judge", "value": "is polite"}]}]
        suite = {"providers": [bot.provider(price=price)], "judge": judge.provider(price=price), "cases": cases}
        project.write("s.json", suite)
        brief, full, data = (project.run("run", "s.json", *flags) for flags in ([], ["-v"], ["--json"]))
    assert "Clause 4." not in brief.out + judge.requests[0].last_user_text
    assert "thinking: Clause 4." in full.out and "judge tokens 300 in and 20 out" in full.out
    assert "Total cost: $0.4000." in brief.out
    assert (data.json["total_cost_usd"], data.json["providers"][0]["judge_input_tokens"]) == (0.4, 300)
