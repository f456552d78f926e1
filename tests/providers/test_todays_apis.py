"""The Responses API, thinking, endings and costs."""

import inspect
import re
import warnings

import pytest

from canary.providers import anthropic_api, openai_api, openai_responses
from canary.support.pricing import cost_of
from canary.support.token_usage import TokenUsage
from tests.fake_apis import FakeModelApi, Response
from tests.providers.helpers import ask, every_api, failure, provider, refusal, talk
from tests.providers.test_judge import VERDICT, judged
from tests.providers.test_model_apis import ORDERS, choice

USAGE = {"prompt_tokens": 1000, "completion_tokens": 100}


def response(*output, **fields):
    return {"object": "response", "status": "completed", "output": list(output), **fields}


def said(text, **fields):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}], **fields}


def claude(text, reason, **fields):
    return {"content": [{"type": "text", "text": text}] if text else [], "stop_reason": reason, **fields}


def test_the_default_openai_model_is_not_going_away():
    chat_model = pytest.importorskip("openai", minversion="3.76").types.shared.chat_model

    listed, _, going = inspect.getsource(chat_model).partition("Deprecated values")
    assert '"gpt-4o-mini"' in going, "the SDK now marks models in another way"
    assert f'"{openai_api.DEFAULT_MODEL}"' in listed
    assert f'"{openai_api.DEFAULT_MODEL}"' not in going
    assert cost_of(TokenUsage(1, 1), openai_api.DEFAULT_MODEL)


def test_the_default_anthropic_model_is_not_going_away():
    from anthropic.resources.messages.messages import DEPRECATED_MODELS
    from anthropic.types import model

    assert f'"{anthropic_api.DEFAULT_MODEL}"' in inspect.getsource(model)
    assert not [name for name in DEPRECATED_MODELS if name.startswith(anthropic_api.DEFAULT_MODEL)]
    assert cost_of(TokenUsage(1, 1), anthropic_api.DEFAULT_MODEL)


def test_every_field_that_only_chat_completions_takes_is_known():
    from openai.types.chat.completion_create_params import CompletionCreateParamsBase as Chat
    from openai.types.responses.response_create_params import ResponseCreateParamsBase as Responses

    assert Chat.__annotations__.keys() - Responses.__annotations__.keys() == openai_responses._CHAT_FIELDS


@pytest.mark.parametrize(
    ("options", "resource"),
    [
        ({"temperature": 0, "max_tokens": 50, "extra_body": {"service_tier": "flex"}}, "responses"),
        ({"base_url": "https://eu.api.openai.com/v1"}, "responses"),
        ({"api": "chat"}, "chat.completions"),
        ({"seed": 0}, "chat.completions"),
        ({"max_tokens": 1}, "chat.completions"),
        ({"extra_body": {"logit_bias": {}}}, "chat.completions"),
        ({"base_url": "https://models.example/v1"}, "chat.completions"),
    ],
)
def test_which_api_is_the_default(monkeypatch, options, resource):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-never-sent")
    protocol = provider("openai", options).protocol
    assert protocol.resource == resource
    assert (protocol.parameters.get("reasoning_effort") or protocol.parameters["reasoning"]["effort"]) == "none"


def test_an_option_that_responses_lacks_is_refused():
    assert "s.yaml:2" in refusal("openai", {"seed": 1, "api": "responses", "base_url": "http://127.0.0.1:1"})


def test_options_are_put_in_the_words_of_responses():
    options = {"system_prompt": "Be brief.", "max_tokens": 99, "reasoning_effort": "low", "tool_choice": "get_order"}
    options["response_format"] = {"type": "json_schema", "json_schema": {"name": "a", "schema": {}}}
    with FakeModelApi() as api:
        opened = provider(**api.provider("responses", "m", extra_body={"reasoning": {"summary": "auto"}}, **options))
        ask(opened, tools=(ORDERS,))
    tool = {"name": "get_order", "description": "Looks up an order.", "parameters": {"type": "object"}}
    assert api.requests[0].json == {
        "model": "m",
        "input": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "hi"}],
        "store": False,
        "max_output_tokens": 99,
        "reasoning": {"effort": "low", "summary": "auto"},
        "text": {"format": {"type": "json_schema", "name": "a", "schema": {}}},
        "tools": [{"type": "function", **tool, "strict": False}],
        "tool_choice": {"type": "function", "name": "get_order"},
    }


@pytest.mark.parametrize("encrypted", ["opaque", None])
def test_reasoning_items_go_back_if_they_can_be_read_again(encrypted):
    thought = {"type": "reasoning", "id": "rs1", "summary": [{"type": "summary_text", "text": "Hm"}]}
    thought["encrypted_content"] = encrypted
    call = {"type": "function_call", "call_id": "c1", "name": "get_order", "arguments": '{"id": "W1"}'}
    last = response(said("Nearly there.", phase="commentary"), said("Pending.", phase="final_answer"))
    with FakeModelApi(response(thought, call | {"id": "f1"}), last) as api:
        reply = ask(provider(**api.provider("responses")), tools=(ORDERS,))
    *echoed, result = api.requests[1].json["input"][1:]
    assert echoed == ([thought, call | {"id": "f1"}] if encrypted else [call])
    assert (result["type"], result["call_id"]) == ("function_call_output", "c1")
    assert (reply.text, reply.reasoning) == ("Pending.", "Hm\n\nNearly there.")


def test_reasoning_details_go_back_in_a_tool_loop():
    details = [
        {"type": "reasoning.text", "text": "Hm", "signature": "abc"},
        {"type": "reasoning.encrypted", "data": "x"},
    ]
    calling = {"tool_calls": [{"id": "c1", "function": {"name": "get_order"}}], "reasoning_details": details}
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "So"}]}, {"type": "text", "text": "Pending."}]
    with FakeModelApi(choice(calling, "tool_calls"), choice({"content": parts})) as api:
        reply = ask(provider(**api.provider()), tools=(ORDERS,))
    assert api.requests[1].json["messages"][1]["reasoning_details"] == details
    assert (reply.text, reply.reasoning) == ("Pending.", "Hm\n\nSo")


REFUSING = {"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}
FILTERED = Response(400, {"error": {"code": "content_filter", "message": "Filtered.", "status": 400}})


@pytest.mark.parametrize(
    ("name", "answer", "kind", "reason", "refused"),
    [
        ("openai", choice({"content": "a"}, "eos"), "whole", "eos", False),
        ("openai", choice({"content": "a"}, "abort"), "cut off", "abort", False),
        ("openai", choice({"content": "a"}, "brand_new"), "cut off", "brand_new", False),
        ("openai", choice({"content": "a"}, None), "cut off", None, False),
        ("openai", choice({"content": "a"}, "tool_calls"), "wants tools", "tool_calls", False),
        ("openai", {"choices": [{"message": {"content": "a"}}]}, "unconfirmed", None, False),
        (
            "openai",
            {"choices": [{"message": {"content": "a"}, "finish_reason": "stop", "native_finish_reason": "SAFETY"}]},
            "refused",
            "SAFETY",
            True,
        ),
        ("openai", choice({"content": None, "refusal": "No."}), "whole", "stop", True),
        ("openai", choice({"content": "First,", "refusal": "No."}), "refused", "stop", True),
        ("openai", choice({}, "content_filter"), "refused", "content_filter", True),
        ("openai", FILTERED, "refused", "content_filter", True),
        ("responses", FILTERED, "refused", "content_filter", True),
        ("responses", response(said("a")), "whole", "stop", False),
        ("responses", response(REFUSING), "whole", "stop", True),
        ("responses", response(said("First,"), REFUSING), "refused", "stop", True),
        ("responses", response(said("a"), status="cancelled"), "cut off", "cancelled", False),
        ("responses", response(said("a", status="incomplete")), "cut off", "incomplete", False),
        ("responses", response(said("a"), usage={"input_tokens": 1, "output_tokens": 50}), "cut off", "length", False),
        ("responses", response(said("a"), {"type": "computer_call"}), "wants tools", "tool_calls", False),
        ("responses", response(incomplete_details={"reason": "content_filter"}), "refused", "content_filter", True),
        ("anthropic", claude("", "refusal"), "refused", "refusal", True),
        ("anthropic", claude("First,", "refusal"), "refused", "refusal", True),
        ("anthropic", claude("a", "stop_sequence"), "whole", "stop_sequence", False),
        ("anthropic", claude("a", "pause_turn"), "cut off", "pause_turn", False),
    ],
)
def test_how_a_reply_ended(name, answer, kind, reason, refused):
    with FakeModelApi(answer) as api:
        opened = provider(**api.provider(name, max_tokens=50))
        ending = ask(opened).ending
    assert (ending.kind, ending.reason, ending.is_refusal) == (kind, reason, refused)
    assert bool(opened.warnings) == (kind == "unconfirmed")


def test_a_conversation_goes_on_after_a_refusal_with_no_text():
    with FakeModelApi(claude("", "refusal"), "ok") as api:
        talk(provider(**api.provider("anthropic")), "a", "b")
    assert [message["content"] for message in api.requests[1].json["messages"]] == ["a", "b"]


@every_api
@pytest.mark.parametrize(
    "busy",
    [
        {"error": {"code": 502, "message": "busy"}},
        {"choices": [{"message": {"content": "Half"}, "error": {"code": "503", "message": "busy"}}]},
        {"type": "error", "error": {"type": "overloaded_error", "message": "busy"}},
        response(status="failed", error={"code": "server_error", "message": "busy"}),
    ],
)
def test_a_200_that_carries_a_5xx_is_retried(name, busy, monkeypatch):
    monkeypatch.setattr("canary.providers.retry.FIRST_WAIT_SECONDS", 0)
    with FakeModelApi(busy, "ok", busy) as api:
        assert ask(provider(**api.provider(name))).text == "ok"
        assert "busy (tried 3 times)" in failure(provider(**api.provider(name)))


ENABLED = {"type": "enabled", "budget_tokens": 2000}


@pytest.mark.parametrize(
    ("model", "options", "limit"),
    [
        ("claude-opus-4-6", {"thinking": ENABLED}, 18000),
        ("claude-opus-5", {}, 16000),
        ("claude-opus-5", {"max_tokens": 64000}, 64000),
        ("small", {}, 1024),
    ],
)
def test_thinking_has_room(model, options, limit):
    with FakeModelApi() as api, warnings.catch_warnings(action="error", category=UserWarning):
        ask(provider(**api.provider("anthropic", model, **options)))
    assert api.requests[0].json["max_tokens"] == limit


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"max_tokens": 2000, "thinking": ENABLED}, "s.yaml:2.*no room"),
        ({"max_tokens": 2000, "extra_body": {"thinking": ENABLED}}, "no room"),
        ({"thinking": {"type": "enabled"}}, "only with `enabled`"),
        ({"thinking": ENABLED | {"type": "adaptive"}}, "only with `enabled`"),
        ({"thinking": ENABLED | {"budget_tokens": "${UNSET:-100}"}}, "at least 1024"),
        ({"temperature": 0, "thinking": {"type": "adaptive"}}, "s.yaml:2.*`temperature` cannot"),
        ({"top_k": 5, "thinking": ENABLED}, "`top_k` cannot"),
        ({"tool_choice": "required", "thinking": ENABLED}, "`tool_choice` cannot"),
    ],
)
def test_thinking_that_cannot_work_is_refused_before_the_call(options, says):
    assert re.search(says, refusal("anthropic", options | {"base_url": "http://127.0.0.1:1"}))


@pytest.mark.parametrize(
    ("name", "options", "group", "kept"),
    [
        ("anthropic", {"effort": "low"}, "output_config", "effort"),
        ("anthropic", {"extra_body": {"output_config": {"effort": "low"}}}, "output_config", "effort"),
        ("responses", {"extra_body": {"text": {"verbosity": "low"}}}, "text", "verbosity"),
    ],
)
def test_an_option_beside_the_judges_schema_keeps_it(name, options, group, kept):
    with FakeModelApi(VERDICT) as api:
        judged(provider(**api.provider(name, **options)))
    sent = api.requests[0].json[group]
    assert (sent[kept], sent["format"]["schema"]["required"]) == ("low", ["reason", "score"])


@pytest.mark.parametrize(
    ("name", "message", "hint"),
    [
        ("anthropic", "`temperature` is deprecated for this model.", "m refuses `temperature` (s.yaml:3)"),
        ("responses", "Unsupported parameter: 'temperature' is not supported", "m refuses `temperature` (s.yaml:3)"),
        ("openai", "Function tools are not supported. Use /v1/responses", "set `api: responses`"),
    ],
)
def test_a_parameter_that_a_model_refuses_is_named(name, message, hint):
    with FakeModelApi(Response(400, {"error": {"message": message}})) as api:
        entry = api.provider(name, "m", temperature=0)
        entry["options"] = dict(sorted(entry["options"].items(), key=lambda option: option[0] == "api"))
        assert hint in failure(provider(**entry))


WRITES = USAGE | {"prompt_tokens_details": {"cache_write_tokens": 500}}
OWN = {"input": 1000, "output": 0}


@pytest.mark.parametrize(
    ("model", "fields", "price", "cost"),
    [
        ("gpt-5.4-mini", {"usage": USAGE}, None, 0.0012),
        ("gpt-5.4-mini", {"usage": USAGE, "service_tier": "flex"}, None, 0.0006),
        ("gpt-5.4-mini", {"usage": USAGE, "service_tier": "scale"}, None, None),
        ("gpt-5.4-mini", {"usage": USAGE | {"total_tokens": 2100}}, None, 0.0057),
        ("gpt-5.4-mini", {"usage": USAGE | {"cost": 0.05}}, None, 0.05),
        ("gpt-5.4-mini", {"usage": USAGE, "model": "smollm2.gguf"}, None, None),
        ("gpt-5.4-mini", {"usage": USAGE, "system_fingerprint": "fp_ollama"}, None, None),
        ("gpt-oss-20b", {"usage": USAGE}, None, None),
        ("deepseek-chat", {"usage": USAGE}, None, None),
        ("m", {"usage": WRITES}, OWN, None),
        ("m", {"usage": WRITES}, OWN | {"cache_write": 2000}, 1.5),
        ("m", {"usage": WRITES}, {"input": 0, "output": 0}, 0),
    ],
)
def test_the_cost_of_a_reply(model, fields, price, cost):
    with FakeModelApi(choice({"content": "ok"}, **fields)) as api:
        assert ask(provider(**api.provider("openai", model, price=price))).cost_usd == pytest.approx(cost)


def test_a_gateway_may_state_the_cost_in_a_header():
    with FakeModelApi(Response(200, choice({"content": "ok"}), {"x-litellm-response-cost": "0.25"})) as api:
        assert ask(provider(**api.provider())).cost_usd == 0.25
