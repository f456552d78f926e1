"""Putting a reply together from events, as OpenAI, Anthropic, Dify, Ollama, Vercel's AI SDK and AG-UI send them.

An event's type says what it is for. Types are matched by their words, so a home-made stream is read the same way.
"""

import re
from typing import Any

from canary.diagnostics import UnavailableError
from canary.providers.ending import NEVER_ENDED, WHOLE, Ending, ending_for
from canary.providers.http_body import END_OF_EVENTS, Event, Stream
from canary.providers.http_document import Document
from canary.providers.signals import Failure, as_failure, failure_in
from canary.providers.template import as_text
from canary.support.paths import MISSING, JsonPath
from canary.support.redaction import excerpt

# A tool or an inner step may fail, and the bot still answer.
_INNER_WORK = re.compile(r"tool|_call|mcp|subagent|^(?:node|iteration|loop)_")
_ERROR = re.compile(r"(?:^|[._-])(?:error|failed|exception)$")
_REASONING = re.compile(r"reasoning|think|thought")
_NO_TEXT = re.compile(
    r"ping|heartbeat|keep-?alive|status|progress|metadata|usage|sources?|citations?|(?:state|activity)_\w+"
    r"|.*(?:audio|tts_).*|data-.*|response\.refusal\.done"
)
_ENDS = re.compile(
    r"done|end|stop|finish(?:ed)?|completed?|message_(?:stop|end)|(?:run|workflow)_finished"
    r"|response\.(?:completed|incomplete)"
)
_SIGNS_OFF = re.compile(rf"\[?(?:{_ENDS.pattern}|ok|true|null)\]?", re.IGNORECASE)
_STOPS_SHORT = re.compile(r"abort(?:ed)?|cancell?ed|timeout")
_PROMISES_AN_END = re.compile(
    r"content_block_delta|response\..+|text-(?:start|delta)|start-step|text_message_\w+|workflow_started"
)
# After one of these, the `[DONE]` that a proxy adds on its way out does not stand for the protocol's own last event.
_STARTS = ("message_start", "response.created", "run_started")
_ERROR_IN_TEXT = re.compile(r"\s*\[ERROR\]")


class StreamedReply:
    def __init__(self, stream: Stream, path: JsonPath | None) -> None:
        self._path = path
        self._pieces: list[str] = []
        self._thoughts: list[str] = []
        self._refusal: list[str] = []
        self._stated: Ending | None = None
        self._ended = self._started = self._closed = False
        self.is_known_protocol = False
        self.failure: Failure | None = None
        self.documents: list[Document] = []
        texts = [event for event in stream.events if event.text not in ("", END_OF_EVENTS) and event.name != "ping"]
        self._in_quotes = all(isinstance(event.value, str) for event in texts if not isinstance(event.value, dict))
        for event in stream.events:
            self._take(event)
        self._torn = stream.torn and not self._closed

    @property
    def has_text(self) -> bool:
        return bool(self._pieces)

    @property
    def text(self) -> str:
        # Servers that cut text by UTF-16 units send the halves of an emoji in two events.
        return "".join(self._pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    @property
    def reasoning(self) -> str:
        return "".join(self._thoughts).strip()

    @property
    def refusal(self) -> str:
        return "".join(self._refusal)

    @property
    def ending(self) -> Ending:
        if self.failure:
            return self.failure.ending
        if self._stated and not self._stated.is_whole:
            return self._stated
        return NEVER_ENDED if self._torn or (self.is_known_protocol and not self._ended) else self._stated or WHOLE

    def _take(self, event: Event) -> None:
        fields = event.value if isinstance(event.value, dict) else {}
        types = [
            kind.lower() for kind in (fields.get("type"), fields.get("event"), event.name) if isinstance(kind, str)
        ]
        document = Document(event.value, self._path)
        is_json = isinstance(event.value, dict) or (bool(self._path) and isinstance(event.value, list))
        if is_json:
            self.documents.append(document)
        if any(map(_INNER_WORK.search, types)):
            return
        if any(map(_ERROR.search, types)) or _ERROR_IN_TEXT.match(event.text):
            failure = document.failure or (as_failure(fields) if fields else Failure(event.text))
            self.failure = self.failure or failure
        elif event.text.strip() == END_OF_EVENTS:
            self._closed, self._ended = True, self._ended or not self._started
        else:
            self.failure = self.failure or document.failure
            if not self._closed:
                self._take_text(types, document.reply if is_json else self._plain_text(event), document)
                self._take_ending(types, fields, document)

    def _plain_text(self, event: Event) -> str | None:
        if event.value is MISSING and event.text.lstrip().startswith(("{", "[{") if self._path else '{"'):
            raise UnavailableError(f"an event is not JSON: {excerpt(event.text)!r}", hint="look at the bot's log")
        if self._path or not event.text:
            return None
        return event.value if self._in_quotes else event.text

    def _take_text(self, types: list[str], found: Any, document: Document) -> None:
        self._thoughts.append(document.reasoning)
        self._refusal.append(document.refusal)
        if "messages_snapshot" in types and (last_turn := _last_turn(document.at(("messages",)))):
            self._pieces = last_turn
        if "response.refusal.delta" in types:
            self._refusal.append(as_text(document.at(("delta",))))
        elif found is None or any(map(_NO_TEXT.fullmatch, types)):
            return
        elif document.is_thought or any(map(_REASONING.search, types)):
            self._thoughts.append("" if document.reasoning else as_text(found))
        elif any("replace" in kind for kind in types) or "workflow_finished" in types:
            self._pieces = [as_text(found)]
        elif self._pieces and any(map(_ENDS.fullmatch, types)):
            # A last event may repeat the whole text, or say only that the stream is over.
            if as_text(found).startswith(self.text.strip()):
                self._pieces = [as_text(found)]
            elif not _SIGNS_OFF.fullmatch(as_text(found)):
                self._pieces.append(as_text(found))
        else:
            self._pieces.append(as_text(found))
            if found != "":
                self._ended = False
                if self._stated and self._stated.kind == "wants tools":
                    self._stated = None  # An agent went on after its calls.

    def _take_ending(self, types: list[str], fields: dict[str, Any], document: Document) -> None:
        if any(kind in _STARTS for kind in types):
            self._started, self._ended = True, False
        self.is_known_protocol |= self._started or _promises_an_end(types, fields, document)
        ends = any(map(_ENDS.fullmatch, types)) or fields.get("done") is True
        # Until its last event, the Responses API calls a response `in_progress`.
        stated = document.ending if ends or not any(kind.startswith("response.") for kind in types) else None
        if short := next(filter(_STOPS_SHORT.fullmatch, types), None):
            stated = ending_for(short, as_text(fields.get("reason", "")))
        elif "response.incomplete" in types:
            stated = stated if stated and not stated.is_whole else ending_for("incomplete")
        elif "run_finished" in types and isinstance(outcome := document.at(("outcome", "type")), str):
            stated = ending_for(outcome)
        elif "workflow_finished" in types and isinstance(status := document.at(("data", "status")), str):
            stated, self.failure = ending_for(status), self.failure or failure_in(fields["data"])
        if stated and (not self._stated or self._stated.is_whole or self._stated.kind == "wants tools"):
            self._stated = stated
        self._ended |= ends or stated is not None


def _promises_an_end(types: list[str], fields: dict[str, Any], document: Document) -> bool:
    is_dify = fields.get("event") in ("message", "agent_message") and "answer" in fields
    is_chunk = isinstance(fields.get("choices") or fields.get("candidates"), list)
    is_ollama = "done" in fields and document.reply is not None
    return is_dify or is_ollama or is_chunk or any(map(_PROMISES_AN_END.fullmatch, types))


def _last_turn(messages: Any) -> list[str]:
    """What the assistant said since the user last spoke, in AG-UI's snapshot of the conversation."""
    said: list[str] = []
    for message in messages if isinstance(messages, list) else ():
        role, content = (message.get("role"), message.get("content")) if isinstance(message, dict) else (None, None)
        if role == "user":
            said = []
        elif role == "assistant" and isinstance(content, str) and content:
            said.append(content)
    return said
