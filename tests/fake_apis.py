"""Loopback stand-ins: any HTTP server, and one that speaks OpenAI's and Anthropic's formats.

with FakeModelApi(Says("Hello"), Response(429), Says(calls=[("get_order", {"id": 1})])) as api:
    suite = {"providers": [api.provider("openai")], ...}
    api.requests[0].json
"""

import json
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: bytes
    client_port: int
    arrived_at: float

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def last_user_text(self):
        texts = [
            message["content"]
            for message in self.json.get("input") or self.json["messages"]
            if message.get("role") == "user"
        ]
        return [text for text in texts if isinstance(text, str)][-1]


@dataclass
class Response:
    status: int = 200
    body: object = ""
    """Text and bytes are sent as they are, anything else as JSON."""
    headers: dict = field(default_factory=dict)
    delay: float = 0
    chunks: Iterable[bytes] | None = None
    """Streamed in place of `body`; it may never end."""


@dataclass
class Says:
    """A model's answer, written in the format of whichever API was asked."""

    text: str | None = None
    calls: list = field(default_factory=list)
    """Pairs of a tool's name and its arguments."""
    usage: tuple | None = (10, 5)
    cut_off: bool = False
    delay: float = 0


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Request(self.command, self.path, self.headers, body, self.client_address[1], time.monotonic())
        response = self.server.owner.handle(request)
        with suppress(OSError):
            self._send(response)

    do_GET = do_PUT = do_PATCH = do_POST

    def _send(self, response):
        body, headers = response.body, dict(response.headers)
        if not isinstance(body, str | bytes):
            body, headers = json.dumps(body), {"content-type": "application/json"} | headers
        body = body.encode() if isinstance(body, str) else body
        framing = {"content-length": len(body)} if response.chunks is None else {"connection": "close"}
        self.send_response(response.status)
        for name, value in (framing | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        for chunk in [body] if response.chunks is None else response.chunks:
            self.wfile.write(chunk)

    def log_message(self, *_):
        pass


class _Listener(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        with suppress(ConnectionError):
            raise


class FakeServer:
    """Gives its answers in order and then repeats the last. An answer may be a function of the request."""

    def __init__(self, *answers):
        self.answers = list(answers)
        self.requests = []
        self.most_at_once = 0
        self._at_once = 0
        self._lock = threading.Lock()
        self._listener = _Listener(("127.0.0.1", 0), _Handler)
        self._listener.owner = self
        self.host = f"127.0.0.1:{self._listener.server_port}"
        self.url = f"http://{self.host}"

    def over_tls(self, context):
        self._listener.socket = context.wrap_socket(self._listener.socket, server_side=True)
        self.url = f"https://{self.host}"
        return self

    def __enter__(self):
        threading.Thread(target=self._listener.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._listener.shutdown()
        self._listener.server_close()

    def handle(self, request):
        with self._lock:
            self.requests.append(request)
            answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        response = self.render(answer(request) if callable(answer) else answer, request)
        time.sleep(response.delay)
        with self._lock:
            self._at_once -= 1
        return response

    def render(self, answer, request):
        return answer if isinstance(answer, Response) else Response(body=answer)


class FakeModelApi(FakeServer):
    """Answers may also be `Says`, or text. With none, it repeats the user's last message."""

    def __init__(self, *answers):
        super().__init__(*(answers or [lambda request: request.last_user_text]))

    def base_url(self, name):
        return f"{self.url}/v1" if name == "openai" else self.url

    def provider(self, name="openai", model=None, **options):
        """An entry for a suite's `providers` or `judge`. The name `responses` is openai through that API."""
        if name == "responses":
            name, options = "openai", {"api": "responses", **options}
        named = {"name": name} | ({"model": model} if model else {})
        return named | {"options": {"base_url": self.base_url(name), **options}}

    def render(self, answer, request):
        answer = Says(answer) if isinstance(answer, str) else answer
        if not isinstance(answer, Says):
            return super().render(answer, request)
        route = request.path.partition("?")[0].rpartition("/")[2]
        write = {"messages": _anthropic_body, "responses": _responses_body, "completions": _openai_body}[route]
        calls = [(f"call_{len(self.requests)}_{n}", *call) for n, call in enumerate(answer.calls)]
        return Response(body=write(answer, calls, request.json["model"]), delay=answer.delay)


def _openai_body(says, calls, model):
    message = {"role": "assistant", "content": says.text}
    if calls:
        message["tool_calls"] = [
            {
                "id": call_id,
                "type": "function",
                "function": {"name": name, "arguments": args if isinstance(args, str) else json.dumps(args)},
            }
            for call_id, name, args in calls
        ]
    reason = "length" if says.cut_off else "tool_calls" if calls else "stop"
    usage = says.usage and {"prompt_tokens": says.usage[0], "completion_tokens": says.usage[1]}
    usage = usage and usage | {"total_tokens": sum(says.usage)}
    choice = {"index": 0, "message": message, "finish_reason": reason}
    return {"id": "c1", "object": "chat.completion", "created": 0, "model": model, "choices": [choice], "usage": usage}


def _responses_body(says, calls, model):
    part = {"type": "output_text", "text": says.text, "annotations": []}
    output = [{"type": "message", "id": "msg_1", "role": "assistant", "content": [part]}] if says.text else []
    output += [
        {"type": "function_call", "call_id": call_id, "name": name, "arguments": json.dumps(args)}
        for call_id, name, args in calls
    ]
    return {
        "id": "resp_1",
        "object": "response",
        "model": model,
        "output": output,
        "error": None,
        "status": "incomplete" if says.cut_off else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if says.cut_off else None,
        "usage": says.usage and {"input_tokens": says.usage[0], "output_tokens": says.usage[1]},
    }


def _anthropic_body(says, calls, model):
    content = [{"type": "text", "text": says.text}] if says.text else []
    content += [{"type": "tool_use", "id": call_id, "name": name, "input": args} for call_id, name, args in calls]
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": "max_tokens" if says.cut_off else "tool_use" if calls else "end_turn",
        "usage": says.usage and {"input_tokens": says.usage[0], "output_tokens": says.usage[1]},
    }
