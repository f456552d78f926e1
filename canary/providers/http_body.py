"""From the bytes of an HTTP bot's response to its text, and to its events if it is a stream."""

import codecs
import re
from contextlib import suppress
from typing import Any, NamedTuple

import httpx2
import webencodings

from canary.diagnostics import UnavailableError
from canary.support.json_in_text import parse_json
from canary.support.paths import MISSING
from canary.support.redaction import excerpt

END_OF_EVENTS = "[DONE]"
EVENT_STREAM = "text/event-stream"

# Browsers decode these two with more characters than Python's codecs of the same name have.
_WIDER_CODECS = {"gbk": "gb18030", "euc-jp": "euc_jis_2004"}
_JSON_LINES_TYPE = re.compile(r"ndjson|jsonl|json-seq|stream\+json")
_LINE_END = re.compile(r"\r\n|\r|\n")
_EVENT_FIELD = re.compile(r"(?:data|event|id|retry|):")
_AI_SDK_LINE = re.compile(r'[0-9a-k]:["\[{]')
_AI_SDK_TYPES = {"0": "text-delta", "g": "reasoning-delta", "3": "error", "d": "finish", "f": "start-step"}


class Event(NamedTuple):
    name: str
    text: str
    value: Any
    """MISSING where the text is not JSON."""


class Stream(NamedTuple):
    events: list[Event]
    torn: bool
    """It stops in the middle of an event, which is left out."""
    of_lines: bool = False


def decode_body(response: httpx2.Response, body: bytes) -> str:
    label = response.charset_encoding or "utf-8"
    if re.search(f"json|{EVENT_STREAM}", _content_type(response)) and label.lower() in ("iso-8859-1", "us-ascii"):
        # These formats are UTF-8 by their standards, and Java servers add the label unasked.
        with suppress(UnicodeError):
            return body.decode("utf-8-sig")
    try:
        text: str = webencodings.decode(body, _encoding(label), "strict")[0]
    except UnicodeError:
        hint = "have the bot send UTF-8, or name its charset"
        raise UnavailableError(f"the response is not {excerpt(label)} text", hint=hint) from None
    return text


def _encoding(label: str) -> Any:
    """A label that browsers do not know may be one of Python's, such as cp932. Any other is ignored."""
    known = webencodings.lookup(label)
    if known and known.name not in _WIDER_CODECS:
        return known
    name = _WIDER_CODECS[known.name] if known else label
    with suppress(LookupError, ValueError):
        b"  ".decode(name, "ignore")  # Refuses a codec that does not give text.
        return webencodings.Encoding(name, codecs.lookup(name))
    return webencodings.UTF8


def is_event_stream(response: httpx2.Response) -> bool:
    return EVENT_STREAM in _content_type(response)


def read_stream(response: httpx2.Response, text: str) -> Stream | None:
    """None for one JSON document, or plain text. Servers often mislabel a stream, so its lines decide."""
    lines = [line for line in _LINE_END.split(text.replace("\x1e", "")) if line.strip()]
    if not lines:
        return None
    if is_event_stream(response):
        if any(map(_EVENT_FIELD.match, lines)):
            return _server_sent_events(response, text)
    elif re.search(r"(?m)^data:.*(?:\n\n|\r\n\r\n)|^data: ?\{", text) and all(map(_EVENT_FIELD.match, lines)):
        return _server_sent_events(response, text)
    says_something = any(line.startswith(('0:"', '3:"')) for line in lines)
    if "x-vercel-ai-data-stream" in response.headers or (says_something and all(map(_AI_SDK_LINE.match, lines))):
        return _lines([_ai_sdk_event(line) for line in lines])
    labelled = _JSON_LINES_TYPE.search(_content_type(response))
    several = len(lines) > 1 and lines[1].startswith("{") and isinstance(parse_json(lines[0]), dict)
    return _lines([Event("", line, parse_json(line)) for line in lines]) if labelled or several else None


def _content_type(response: httpx2.Response) -> str:
    return str(response.headers.get("content-type", "")).lower()


def _server_sent_events(response: httpx2.Response, text: str) -> Stream:
    # Many servers leave out the blank line after their last event.
    whole = httpx2.Response(200, headers={"content-type": EVENT_STREAM}, text=text + "\n\n", request=response.request)
    events = [Event(each.event, each.data, parse_json(each.data)) for each in httpx2.EventSource(whole, None)]
    if text.endswith(("\n", "\r")) or not events:
        return Stream(events, torn=False)
    last = events[-1]
    torn = not (last.text == END_OF_EVENTS or last.name == "error" or isinstance(last.value, dict))
    return Stream(events[:-1] if torn else events, torn)


def _lines(events: list[Event]) -> Stream:
    torn = events[-1].value is MISSING and events[-1].text.strip() != END_OF_EVENTS
    return Stream(events[:-1] if torn else events, torn, of_lines=True)


def _ai_sdk_event(line: str) -> Event:
    """A line such as `0:"Hello"` of Vercel's AI SDK 4, as the event that later versions send for it."""
    kind, value = _AI_SDK_TYPES.get(line[0], "metadata"), parse_json(line[2:])
    if value is MISSING:
        return Event("", line, MISSING)
    fields = value if kind == "finish" and isinstance(value, dict) else {}
    if isinstance(value, str):
        fields = {"errorText" if kind == "error" else "delta": value}
    return Event("", line, {**fields, "type": kind})
