import itertools
import json
import time
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from tests.fake_apis import FakeServer, Response
from tests.providers.helpers import ask, ask_at_once, calls, failure, provider, talk

HOSTILE = 'a "b" \\ &c=d #e ../%41 ${HOME} {messages}\r\nX-Admin: 日本語'
EVENTS = {"content-type": "text/event-stream"}


def sent(prompt=HOSTILE, path="", **options):
    with FakeServer("ok") as bot:
        ask(provider("http", {"url": bot.url + path, **options}), prompt)
    return bot.requests[0]


def answered(answer, check=ask, **options):
    with FakeServer(answer) as bot:
        return check(provider("http", {"url": bot.url, **options}))


@pytest.mark.parametrize(
    "body",
    [None, {"prompt": "{prompt}"}, {"prompt": {"prompt": None}}, '{"prompt": "{prompt}"}', '{"prompt": {prompt}}'],
)
def test_the_prompt_stays_text_in_json(body):
    request = sent(body=body)
    assert (request.json, request.headers["content-type"]) == ({"prompt": HOSTILE}, "application/json")


@pytest.mark.parametrize("body", ["q={prompt}", {"q": "{prompt}"}])
def test_the_prompt_stays_text_in_a_form(body):
    request = sent(body=body, headers={"Content-Type": "application/x-www-form-urlencoded"})
    assert parse_qs(request.body.decode()) == {"q": [HOSTILE]}


def test_the_prompt_and_variables_stay_text_in_the_url_and_headers(monkeypatch):
    monkeypatch.setenv("V", "x&y=#{prompt}")
    options = {
        "method": "get",
        "params": {"p": "{prompt}", "n": [1, True]},
        "headers": {"x-q": "{prompt}", "x-v": "$V"},
    }
    request = sent(path="/ask/{prompt}?q={prompt}&v=${V}", **options)
    url = urlsplit(request.path)
    assert [unquote(part) for part in url.path.split("/")] == ["", "ask", HOSTILE]
    assert parse_qs(url.query) == {"q": [HOSTILE], "v": ["x&y=#{prompt}"], "p": [HOSTILE], "n": ["1", "true"]}
    assert (request.method, request.headers["x-admin"], request.headers["x-v"]) == ("GET", None, "x&y=#{prompt}")
    assert sent("..", "/a/{prompt}/b").path == "/a/%2E%2E/b"


def test_variables_may_give_the_start_of_the_url(monkeypatch):
    with FakeServer("ok") as bot:
        monkeypatch.setenv("BASE", f"{bot.url}/api/")
        monkeypatch.setenv("HOST", bot.host)
        monkeypatch.setenv("PASSWORD", "a/b@c")
        ask(provider("http", {"url": "${BASE}/chat"}))
        ask(provider("http", {"url": "http://ann:${PASSWORD}@${HOST}/chat"}))
    assert [request.path for request in bot.requests] == ["/api/chat", "/chat"]
    assert bot.requests[1].headers["authorization"] == "Basic YW5uOmEvYkBj"


def test_a_request_without_the_prompt_is_a_warning():
    (found,) = provider("http", {"url": "http://127.0.0.1:1", "body": {"q": "{promt}"}}).warnings
    assert "never sends the prompt" in found.message


def test_a_conversation_has_its_messages_id_and_cookies():
    options = {"body": {"messages": "{messages}", "id": "{conversation_id}"}}
    with FakeServer(Response(body="ok", headers={"set-cookie": "session=1"})) as bot:
        talk(provider("http", {"url": bot.url, **options}), "a", "b")
        ask_at_once(provider("http", {"url": bot.url, **options}), 2)
    assert [message["content"] for message in bot.requests[1].json["messages"]] == ["a", "ok", "b"]
    assert [request.headers["cookie"] for request in bot.requests] == [None, "session=1", None, None]
    assert len({request.json["id"] for request in bot.requests}) == 3
    assert bot.requests[2].client_port == bot.requests[3].client_port


@pytest.mark.parametrize(
    ("answer", "path", "text"),
    [
        ({"choices": [{"text": "a"}]}, "choices.0.text", "a"),
        ({"choices": [{"text": "a"}, {"text": "b"}]}, "$.choices[-1].text", "b"),
        ({"data": {"答え": True}}, "data", '{"答え": true}'),
        ({"n": 0}, "n", "0"),
        ('\ufeff{"a": "b"}', "a", "b"),
        ("plain text", None, "plain text"),
        (
            Response(body="はい".encode("cp932"), headers={"content-type": "text/plain; charset=shift_jis"}),
            None,
            "はい",
        ),
        (
            Response(body=": hello\r\ndata: Hel\r\n\r\ndata: lo\r\ndata:  you\r\n\r\n", headers=EVENTS),
            None,
            "Hello\n you",
        ),
        (
            Response(body='data: {}\n\ndata: {"t": "a"}\n\ndata: {"t": "b"}\n\ndata: [DONE]\n\n', headers=EVENTS),
            "t",
            "ab",
        ),
    ],
)
def test_where_the_reply_stands(answer, path, text):
    reply = answered(answer, response_path=path)
    assert (reply.text, reply.cost_usd, reply.steps) == (text, None, None)


def test_events_end_at_done_though_the_stream_stays_open():
    def stream():
        yield b"data: a\n\ndata: [DONE]\n\n"
        time.sleep(30)

    assert answered(Response(headers=EVENTS, chunks=stream()), timeout=10).text == "a"


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        ({"other": "a"}, 'nothing at text: {"other": "a"}'),
        ({"text": None}, "nothing at text"),
        ({"text": ""}, "empty reply"),
        ("<html>", "not JSON"),
        (b"\xff", "not utf-8 text"),
        ({"text": "a", "cost": -1}, "-1 as its cost"),
        ({"text": "a", "steps": [{"type": "tool_call"}]}, "the bot's trace"),
        ({"text": "a", "steps": 7}, "the bot's trace"),
        (Response(404, "no such route"), "HTTP 404: no such route"),
        (Response(302, headers={"location": "/login"}), "redirected to /login"),
        (Response(307, headers={"location": "/loop"}), "redirected to /loop"),
        (Response(body='{"text": "a"}', headers={"content-length": 99, "connection": "close"}), "connection"),
        (Response(chunks=itertools.repeat(b"x" * 2**16)), "limit of 16 MiB"),
        (Response(body='data: {"text": "a"}\n\ndata: {"text": "b\n\n', headers=EVENTS), "not JSON"),
        (Response(202, {"text": "queued"}), "HTTP 202"),
        ({"text": "Sorry", "statusCode": 503}, "HTTP 200 with the error 503"),
    ],
)
def test_failures(answer, says):
    assert says in answered(answer, failure, response_path="text", trace_path="steps", cost_path="cost")


def test_the_timeout_covers_a_body_that_trickles_and_is_not_retried():
    def trickle():
        while True:
            yield b"."
            time.sleep(0.02)

    with FakeServer(Response(chunks=trickle())) as bot:
        assert "timed out after 0.5 s" in failure(provider("http", {"url": bot.url, "timeout": 0.5}))
    assert len(bot.requests) == 1


def test_steps_and_cost_after_a_retry():
    call = {"id": "1", "type": "function", "function": {"name": "look", "arguments": json.dumps({"id": 1})}}
    busy = {"text": "a", "steps": [{"role": "assistant", "tool_calls": [call]}], "usage": {"usd": "0.5"}}
    paths = {"response_path": "text", "trace_path": "steps", "cost_path": "usage.usd"}
    with FakeServer(Response(503), busy, {"text": "b", "steps": []}, {"text": "c"}) as bot:
        first, second, third = talk(provider("http", {"url": bot.url, **paths}), "1", "2", "3")
    assert (calls(first), first.cost_usd) == ([("look", {"id": 1})], 0.5)
    assert (second.steps, second.cost_usd, third.steps) == ([], None, None)
