"""Finding the reply, how it ended, the trace, the cost and the context in an HTTP bot's response."""

from contextlib import suppress
from typing import Any

import httpx2

from canary.diagnostics import UnavailableError
from canary.providers.bot import BotAnswer
from canary.providers.ending import WHOLE, Ending, with_refusal
from canary.providers.http_body import Stream, decode_body, read_stream
from canary.providers.http_document import Document
from canary.providers.http_stream import StreamedReply
from canary.providers.retry import carried_error
from canary.providers.settings import Settings
from canary.providers.template import as_text
from canary.support.json_in_text import parse_json
from canary.support.paths import MISSING, JsonPath, parse_path, path_text
from canary.support.redaction import excerpt
from canary.support.token_usage import AmountError, TokenUsage, read_usage


class ResponseReader:
    def __init__(self, settings: Settings, who: str) -> None:
        self._who = who
        self._reply_path = _path(settings, "response_path")
        self._trace_path = _path(settings, "trace_path")
        self._cost_path = _path(settings, "cost_path")
        self._context_path = _path(settings, "context_path")

    def read(self, response: httpx2.Response, body: bytes) -> BotAnswer:
        text = decode_body(response, body)
        stream = read_stream(response, text)
        answer, documents = self._streamed(stream, text) if stream else self._sent_at_once(text)
        answer.trace, answer.cost_usd = _last(documents, self._trace_path), _last(documents, self._cost_path)
        answer.usage, answer.context = _usage(documents), _last(documents, self._context_path)
        return answer

    def _sent_at_once(self, body: str) -> tuple[BotAnswer, list[Document]]:
        path, value = self._reply_path, parse_json(body)
        if value is MISSING and (path is not None or self._trace_path or self._cost_path or self._context_path):
            raise UnavailableError(
                f"the response is not JSON: {excerpt(body)!r}",
                hint="check `url`; for plain text, set no `response_path`",
            )
        document = Document(value, path)
        failure, ending = document.failure, document.ending or WHOLE
        if failure and failure.may_pass:
            raise carried_error(self._who, failure)
        if document.at(("done",)) is False and document.at(("model",)):
            ending = Ending("cut off", detail="it says that it is not done")
        # The suite may be after the calls themselves.
        if ending.kind == "wants tools" and (not path or path[-1] not in ("content", "text")):
            ending = Ending("whole", ending.reason)
        if not path:
            # An error here is the reply itself, which a case may assert on. If none does, the runner warns.
            ending = Ending("whole", ending.reason) if ending.kind == "unconfirmed" else ending
            return BotAnswer(body if path is None else as_text(value), ending=ending), [document]
        found = document.reply
        text = "" if found is None else as_text(found)
        if document.is_thought:
            raise UnavailableError(
                "`response_path` leads to the model's reasoning, not to its answer",
                hint="point it at the last part, with the index -1",
            )
        ending, text = with_refusal(failure.ending if failure else ending, text, document.refusal)
        if found is None and ending.is_whole and not text:
            raise self._nothing_at_path(body)
        return BotAnswer(text, document.reasoning, ending), [document]

    def _streamed(self, stream: Stream, body: str) -> tuple[BotAnswer, list[Document]]:
        reply = StreamedReply(stream, self._reply_path)
        # Once it has begun to answer, the bot may have acted too.
        if reply.failure and reply.failure.may_pass and not reply.text:
            raise carried_error(self._who, reply.failure)
        ending, text = with_refusal(reply.ending, reply.text, reply.refusal)
        if ending.is_whole and not self._reply_path and reply.documents and not reply.is_known_protocol:
            if not stream.of_lines:
                raise UnavailableError(
                    f"the bot's events are JSON: {excerpt(as_text(reply.documents[0].value))}",
                    hint="set `response_path` to the text in each, such as choices.0.delta.content",
                )
            text = body
        elif ending.is_whole and self._reply_path and not (reply.has_text or text):
            raise self._nothing_at_path(body)
        return BotAnswer(text, reply.reasoning, ending), reply.documents

    def _nothing_at_path(self, body: str) -> UnavailableError:
        return UnavailableError(
            f"the response has nothing at {path_text(self._reply_path or ()).removeprefix('.')}: {excerpt(body, 300)}",
            hint="set `response_path` to where the reply stands, such as choices.0.message.content",
        )


def _path(settings: Settings, option: str) -> JsonPath | None:
    written = settings.text(option)
    if not written:
        return None
    return () if written in ("$", ".") else parse_path(written.removeprefix("$"), settings.place(option))


def _last(documents: list[Document], path: JsonPath | None) -> Any:
    return next((value for document in reversed(documents) if (value := document.at(path)) is not None), None)


def _usage(documents: list[Document]) -> list[TokenUsage]:
    """One for each call of a model. Later counts of a call take the place of its earlier ones."""
    calls: dict[str | None, dict[str, Any]] = {}
    call = None
    for document in documents:
        if counts := document.usage:
            call = document.id or call
            calls.setdefault(call, {}).update((name, count) for name, count in counts.items() if count is not None)
    with suppress(AmountError):  # A bot's `usage` may be anything.
        return [usage for usage in map(read_usage, calls.values()) if usage.has_tokens]
    return []
