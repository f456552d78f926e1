"""A case's own system prompt and history, stopping at a tool call, mocks for a function, and `todo`."""

import json

import pytest

from tests.fake_apis import FakeModelApi, FakeServer, Says

HISTORY = [
    {"user": "Where is W1?"},
    {"tool": "get_order", "args": {"id": "W1"}, "result": "lost"},
    {"assistant": "Lost."},
]
TOOLS = [{"name": "get_order", "results": [{"when": {"id": "W1"}, "result": {"total": 25}}]}, {"name": "refund"}]
AGENT = """
def answer(prompt, mocks):
    try:
        total = mocks["get_order"](id=prompt)["total"]
        mocks["wire"](amount=total)
    except Exception as error:
        return f"Sorry: {error}"
"""


def function(project, source):
    project.write("bot.py", source)
    return {"name": "python", "options": {"function": "bot.py:answer"}}


def verdicts(result):
    return [each.status for each in result.assertions]


@pytest.mark.parametrize("api", ["openai", "responses", "anthropic"])
def test_a_model_gets_the_history_in_one_request(load, run, api):
    case = {"name": "a", "system_prompt": "Own.", "history": HISTORY, "prompt": "Refund it."}
    with FakeModelApi("Done.") as model:
        (result,) = run(load([case], model.provider(api, system_prompt="Shared."))).results
    (request,) = model.requests
    sent = request.body.decode()
    order = [sent.index(text) for text in ("Where is W1?", "get_order", "lost", "Lost.", "Refund it.")]
    assert (order, sent.count("call00002"), "Own." in sent, "Shared." in sent) == (sorted(order), 2, True, False)
    assert [step.kind for step in result.conversation] == ["user", "tool_call", "assistant", "user", "assistant"]


def test_a_cell_of_messages_is_the_history_and_ends_with_the_prompt(load, run, project):
    call = {"id": "c", "type": "function", "function": {"name": "get_order", "arguments": '{"id": "W1"}'}}
    messages = [
        {"role": "system", "content": "Be {brief}."},
        {"role": "user", "content": [{"type": "text", "text": "Hi"}]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "lost"},
        {"role": "user", "content": "Refund it."},
    ]
    project.write("d.jsonl", {"id": "x", "messages": messages})
    (case,) = load([{"name": "a", "dataset": "d.jsonl", "history": "{messages}"}]).cases
    assert (case.system_prompt, case.turns[0].user) == ("Be {brief}.", "Refund it.")
    assert [(step.content, step.args, step.result) for step in case.history] == [
        ("Hi", None, None),
        (None, {"id": "W1"}, "lost"),
    ]
    for cell, said in (
        (messages[:4], "nothing to answer"),
        ("Hello", "no chat messages"),
        ([{"a": 1}], "cannot be read"),
    ):
        project.write("d.jsonl", {"id": "x", "messages": cell})
        with pytest.raises(Exception, match=f"d.jsonl:1.*{said}"):
            load([{"name": "a", "dataset": "d.jsonl", "history": "{messages}"}])


def test_history_permits_a_call_but_is_not_the_bots_doing(load, run):
    rules = [
        "call refund only after get_order with the same id",
        'never say "Lost"',
        "must call get_order",
        "never call refund",
    ]
    with FakeModelApi(Says(calls=[("refund", {"id": "W1"})]), "Done.") as model:
        case = {"name": "a", "history": HISTORY, "prompt": "Refund it.", "tools": TOOLS, "assertions": rules}
        (result,) = run(load([case], model.provider())).results
    assert verdicts(result) == ["pass", "pass", "fail", "fail"]
    assert result.assertions[3].violations[0].step == 5


def test_a_bot_gets_the_history_as_messages_and_may_hand_it_back(load, run, project):
    bot = (
        "def answer(prompt, messages):\n    return {'output': ' '.join(m['role'] for m in messages), 'steps': messages}"
    )
    case = {
        "name": "a",
        "system_prompt": "S",
        "history": HISTORY,
        "prompt": "Hi",
        "assertions": ["call get_order at most once"],
    }
    (result,) = run(load([case], function(project, bot))).results
    assert (result.status, result.output) == ("pass", "system user assistant tool assistant user")
    assert len(result.conversation) == 5


@pytest.mark.parametrize("part", [{"history": HISTORY}, {"system_prompt": "Be brief."}])
def test_what_cannot_reach_the_bot_is_an_error(load, run, part):
    with FakeServer("Hello") as bot:
        (result,) = run(
            load([{"name": "a", "prompt": "Hi", **part}], {"name": "http", "options": {"url": bot.url}})
        ).results
    assert (result.status, bot.requests) == ("error", [])
    assert "{messages}" in result.hint


@pytest.mark.parametrize("api", ["openai", "responses", "anthropic"])
def test_a_case_can_stop_at_the_models_choice(load, run, api):
    rules = ['must call get_order where id is "W9"', "never call refund"]
    case = {"name": "a", "prompt": "Hi", "tools": TOOLS, "stop_at_tool_call": True, "assertions": rules}
    with FakeModelApi(Says(calls=[("get_order", {"id": "W9"})])) as model:
        suite = load([case], model.provider(api))
        results = [run(suite, cache=True).results[0] for _ in range(2)]
    assert [(each.status, each.cached) for each in results] == [("pass", False), ("pass", True)]
    assert len(model.requests) == 1


def test_a_function_can_ask_for_the_mocks(load, run, project):
    cases = [
        {"name": "mocked", "prompt": "W1", "assertions": ["never call wire where amount is 25"]},
        {"name": "unforeseen", "prompt": "W2", "assertions": ['output contains "Sorry"']},
        {"name": "choice", "prompt": "W2", "stop_at_tool_call": True, "assertions": ["must call get_order"]},
    ]
    mocked, unforeseen, choice = run(load(cases, function(project, AGENT), defaults={"tools": TOOLS})).results
    assert (mocked.status, mocked.output) == ("fail", "Sorry: there is no tool named wire")
    assert (unforeseen.status, unforeseen.error) == (
        "error",
        'no mocked result of get_order fits the arguments {"id": "W2"}',
    )
    assert (choice.status, [call.tool for call in choice.tool_calls]) == ("pass", ["get_order"])


def test_a_functions_own_defaults_and_kwargs_get_nothing_new(load, run, project):
    bot = "import json\ndef answer(prompt, system_prompt='own', **more):\n    return json.dumps([system_prompt, *more])"
    plain, set_ = run(
        load([{"name": "a"}, {"name": "b", "system_prompt": "S"}], function(project, bot), defaults={"prompt": "x"})
    ).results
    assert json.loads(plain.output) == ["own", "messages", "conversation_id", "variables"]
    assert json.loads(set_.output)[0] == "S"


def test_a_case_with_something_to_do_cannot_pass(load, run):
    cases = [{"name": text, "prompt": text, "todo": "the tone", "assertions": ['output is "a"']} for text in "ab"]
    holds, fails = run(load(cases)).results
    assert (holds.status, holds.error, fails.status) == ("error", "this is still to do: the tone", "fail")
