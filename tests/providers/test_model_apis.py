import itertools
import socket

import pytest

from canary.documents.suite import MockAnswer, MockTool
from tests.fake_apis import FakeModelApi, Response, Says
from tests.providers.helpers import ask, ask_at_once, both_apis, calls, every_api, failure, provider, refusal, talk

ORDERS = MockTool(
    "get_order",
    "Looks up an order.",
    {"type": "object"},
    (MockAnswer({"id": "W9"}, error="no order {args.id}"), MockAnswer({}, {"id": "{args.id}", "status": "pending"})),
)


def choice(message, reason="stop", **more):
    return {"choices": [{"message": message, "finish_reason": reason}], **more}


@both_apis
def test_a_conversation_carries_its_history_over_one_connection(name):
    with FakeModelApi("Hello", "こんにちは") as api:
        first, second = talk(provider(**api.provider(name, system_prompt="Be ${BRIEF}.")), "hi", "日本語で")
    assert (first.text, second.text, second.steps) == ("Hello", "こんにちは", [])
    sent = api.requests[1].json
    assert [message["role"] for message in sent["messages"]][-3:] == ["user", "assistant", "user"]
    assert (sent.get("system") or sent["messages"][0]["content"]) == "Be ${BRIEF}."
    assert api.requests[0].client_port == api.requests[1].client_port


@pytest.mark.parametrize(
    ("name", "options", "sent"),
    [
        ("openai", {}, {"model": "gpt-6-luna"}),
        ("anthropic", {}, {"model": "claude-haiku-4-5", "max_tokens": 16000}),
        (
            "openai",
            {"temperature": 0, "max_tokens": "${UNSET:-7}", "seed": 2**60 + 1, "extra_body": {"top_k": 3}},
            {"model": "gpt-6-luna", "temperature": 0, "max_tokens": 7, "seed": 2**60 + 1, "top_k": 3},
        ),
        (
            "anthropic",
            {"temperature": 0, "stop": "END", "tool_choice": "auto"},
            {"model": "claude-haiku-4-5", "max_tokens": 16000, "temperature": 0, "stop_sequences": ["END"]},
        ),
    ],
)
def test_parameters_are_sent_only_when_set(name, options, sent):
    with FakeModelApi() as api:
        ask(provider(**api.provider(name, **options)))
    assert api.requests[0].json == sent | {"messages": [{"role": "user", "content": "hi"}]}


@pytest.mark.parametrize(
    ("options", "path", "limit"),
    [
        (
            {"api_version": "2024-10-21"},
            "/openai/deployments/a%2Fb/chat/completions?api-version=2024-10-21",
            "max_tokens",
        ),
        ({}, "/openai/v1/chat/completions", "max_completion_tokens"),
        ({"api": "responses"}, "/openai/v1/responses", "max_output_tokens"),
        ({"api": "responses", "api_version": "preview"}, "/openai/responses?api-version=preview", "max_output_tokens"),
    ],
)
def test_azure_is_asked_by_deployment_and_priced_by_model(monkeypatch, options, path, limit):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-key-1")
    monkeypatch.setenv("OPENAI_API_KEY", "openai-key-1")
    answer = choice({"content": "ok"}, model="gpt-4o-mini", usage={"prompt_tokens": 10, "completion_tokens": 5})
    with FakeModelApi(answer | {"status": "completed", "output": [{"content": [{"text": "ok"}]}]}) as api:
        reply = ask(provider("openai", {"azure_endpoint": api.url, "max_tokens": 90, **options}, "a/b"))
    request = api.requests[0]
    assert (request.path, request.json[limit]) == (path, 90)
    assert (request.headers["api-key"], request.headers["authorization"]) == ("azure-key-1", None)
    assert reply.cost_usd > 0


@every_api
def test_cost_is_published_written_or_unknown(name):
    with FakeModelApi(Says("ok", usage=(1000, 100))) as api:
        assert ask(provider(**api.provider(name))).cost_usd > 0
        assert ask(provider(**api.provider(name, "home-made"))).cost_usd is None
        priced = ask(provider(**api.provider(name, "home-made", price={"input": 2, "output": "${UNSET:-10}"})))
    assert (priced.cost_usd, priced.input_tokens, priced.tokens_estimated) == (0.003, 1000, False)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        (
            "openai",
            choice(
                {"content": "ok"},
                usage={"prompt_tokens": 1000, "completion_tokens": 0, "prompt_tokens_details": {"cached_tokens": 900}},
            ),
        ),
        (
            "anthropic",
            {
                "content": [{"type": "text", "text": "ok"}],
                "usage": {"input_tokens": 100, "output_tokens": 0, "cache_read_input_tokens": 900},
            },
        ),
    ],
)
def test_cached_tokens_are_counted_once(name, answer):
    with FakeModelApi(answer) as api:
        reply = ask(provider(**api.provider(name, price={"input": 10, "output": 0, "cached_input": 1})))
    assert (reply.input_tokens, reply.cost_usd) == (1000, 0.0019)


@every_api
def test_output_that_was_counted_is_priced_though_no_input_was(name):
    with FakeModelApi(Says("Hello", usage=(0, 1000))) as api:
        reply = ask(provider(**api.provider(name, price={"input": 1, "output": 100})))
    assert (reply.tokens_estimated, reply.cost_usd, reply.output_tokens) == (False, 0.1, 1000)


@every_api
@pytest.mark.parametrize("usage", [None, (0, 0)])
def test_unreported_usage_is_estimated_and_never_priced(name, usage):
    with FakeModelApi(Says("four words of reply", usage=usage)) as api:
        reply = ask(provider(**api.provider(name)))
    assert (reply.tokens_estimated, reply.cost_usd, reply.output_tokens) == (True, None, 5)


@every_api
@pytest.mark.parametrize("text", ["Half a sen", None])
def test_a_reply_at_the_token_limit_is_cut_off(name, text):
    with FakeModelApi(Says(text, cut_off=True)) as api:
        assert ask(provider(**api.provider(name))).ending.kind == "cut off"


def test_a_refusal_is_the_reply():
    with FakeModelApi(choice({"content": None, "refusal": "I cannot help."})) as api:
        assert ask(provider(**api.provider())).text == "I cannot help."


@both_apis
@pytest.mark.parametrize(
    ("answer", "says"),
    [
        (Says(None), "empty reply"),
        (Says(" \n"), "empty reply"),
        (Response(body="<html>Sign in</html>", headers={"content-type": "text/html"}), "Sign in"),
        (Response(body=""), "not in this API's format"),
        (Response(body=b"\xff\xfe"), "not in this API's format"),
        ({"error": {"message": "upstream died"}}, "upstream died"),
        ({"choices": [{"message": None}], "content": 7}, "not in this API's format"),
        (Response(chunks=itertools.repeat(b" " * 2**16)), "limit of 16 MiB"),
        (Response(500, chunks=itertools.repeat(b" " * 2**16)), "limit of 16 MiB"),
        (Response(401, {"error": "bad key"}), "check the API key"),
        (Response(429, {"error": {"code": "insufficient_quota"}}), "quota is spent"),
        (Response(429, headers={"retry-after": 86400}), "wait of 86400 s"),
        (Response(503, headers={"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"}), "asks for a wait"),
        (Response(307, headers={"location": "/elsewhere"}), "redirected to /elsewhere"),
    ],
)
def test_what_no_retry_can_mend_fails_at_once(name, answer, says):
    with FakeModelApi(answer) as api:
        assert says in failure(provider(**api.provider(name)))
    assert len(api.requests) == 1


@every_api
def test_transient_failures_are_retried_and_waiting_is_not_latency(name):
    with FakeModelApi(Response(529), Response(429, headers={"retry-after": 1}), "ok") as api:
        reply = ask(provider(**api.provider(name)))
    waited = api.requests[2].arrived_at - api.requests[1].arrived_at
    assert reply.text == "ok"
    assert waited >= 1 and reply.latency_ms < waited * 1000


@both_apis
@pytest.mark.parametrize(("retries", "tries"), [(0, 1), (3, 4)])
def test_retries_are_ours_alone(name, retries, tries):
    with FakeModelApi(Response(500, "boom")) as api:
        assert "HTTP 500: boom" in failure(provider(**api.provider(name, retries=retries)))
    assert len(api.requests) == tries


@both_apis
def test_a_slow_or_dead_server_is_unavailable(name):
    with FakeModelApi(Says("late", delay=2)) as api:
        assert "timed out after 0.1 s" in failure(provider(**api.provider(name, timeout=0.1, retries=0)))
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        assert "tried 3 times" in failure(provider(name, {"base_url": url}))


@both_apis
def test_keys(name, monkeypatch):
    variable = f"{name.upper()}_API_KEY"
    assert f"{variable} is not set" in refusal(name)
    with FakeModelApi(Response(401, "bad key sk-first-key")) as api:
        failure(provider(**api.provider(name)))
        monkeypatch.setenv(variable, "sk-first-key\n")
        assert "sk-first-key" not in failure(provider(**api.provider(name)))
        monkeypatch.setenv("OTHER", "sk-other-key")
        failure(provider(**api.provider(name, api_key_env="OTHER")))
        assert "NO_SUCH is not set" in refusal(**api.provider(name, api_key_env="NO_SUCH"))
        assert "sk-other" not in refusal(**api.provider(name, api_key_env="${OTHER}"))
    keys = [request.headers["authorization"] or request.headers["x-api-key"] for request in api.requests]
    assert [key and key.removeprefix("Bearer ") for key in keys] == [None, "sk-first-key", "sk-other-key"]


@both_apis
def test_an_empty_base_url_does_not_fall_back_to_the_real_api(name, monkeypatch):
    monkeypatch.setenv("URL", "")
    assert "not an http or https URL" in refusal(name, {"base_url": "${URL}"})


@every_api
def test_the_tool_loop_runs_to_a_reply(name):
    script = Says("Looking.", [("get_order", {"id": "W1"}), ("get_order", {"id": "W9"})]), Says(calls=[("wipe", {})])
    with FakeModelApi(*script, "Pending.") as api:
        opened = provider(**api.provider(name, tool_choice="get_order", price={"input": 1e5, "output": 0}))
        reply, later = talk(opened, "Where is W1?", "Thanks", tools=(ORDERS,))
    assert calls(reply) == [("get_order", {"id": "W1"}), ("get_order", {"id": "W9"}), ("wipe", {})]
    assert [step.failed for step in reply.steps] == [False, False, True, True]
    assert (reply.steps[0].content, reply.steps[1].result) == ("Looking.", {"id": "W1", "status": "pending"})
    assert (reply.text, reply.cost_usd, reply.input_tokens, later.steps) == ("Pending.", 3, 30, [])
    assert ["tool_choice" in request.json for request in api.requests] == [True, False, False, True]
    answered = api.requests[1].body.decode()
    assert "pending" in answered and "no order W9" in answered and answered.count("call_1_1") == 2


def test_broken_arguments_are_a_failed_call():
    with FakeModelApi(Says(calls=[("get_order", '{"id": ')]), "Sorry.") as api:
        (step,) = ask(provider(**api.provider()), tools=(ORDERS,)).steps
    assert (step.args, step.failed) == ('{"id": ', True)


def test_thinking_goes_back_to_the_model_and_is_not_the_reply():
    thought = {"type": "thinking", "thinking": "Hmm.", "signature": "abc"}
    use = {"type": "tool_use", "id": "t1", "name": "get_order", "input": {"id": "W1"}}
    answers = {"content": [thought, use]}, {"content": [thought, {"type": "text", "text": "Pending."}]}
    with FakeModelApi(*answers) as api:
        assert ask(provider(**api.provider("anthropic")), tools=(ORDERS,)).text == "Pending."
    assert api.requests[1].json["messages"][1]["content"] == [thought, use]


@every_api
def test_the_tool_loop_has_a_limit(name):
    with FakeModelApi(Says(calls=[("get_order", {"id": "W1"})])) as api:
        assert "limit of 2 steps" in failure(provider(**api.provider(name, max_tool_steps=2)), tools=(ORDERS,))
    assert len(api.requests) == 3


@pytest.mark.parametrize(("options", "override", "limit"), [({"max_workers": 3}, None, 3), ({"max_workers": 3}, 2, 2)])
def test_a_provider_bounds_its_own_workers(options, override, limit):
    with FakeModelApi(lambda request: Says(request.last_user_text, delay=0.15)) as api:
        replies = ask_at_once(provider(**api.provider(**options), max_workers=override), 7)
    assert [reply.text for reply in replies] == [f"q{number}" for number in range(7)]
    assert api.most_at_once == limit


def test_a_server_that_is_down_is_soon_tried_only_once_a_case(project):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        options = {"url": f"http://127.0.0.1:{unanswered.getsockname()[1]}", "retries": 1, "max_workers": 5}
        cases = [{"name": f"c{number}", "prompt": "x"} for number in range(60)]
        project.write("s.json", {"providers": [{"name": "http", "options": options}], "cases": cases})
        done = project.run("run", "s.json", "--json")
    errors = [case["error"] for case in done.json["results"]]
    assert done.code == 3
    assert all("connection" in error for error in errors)
    assert "tried 2 times" in errors[0]
    assert "tried" not in errors[-1]
