"""One JSON document from an HTTP bot, be it the whole response or an event: what stands beside the text in it."""

from typing import Any

from canary.providers.ending import Ending
from canary.providers.signals import ERROR_FIELDS, Failure, failure_in, stated_ending
from canary.support.paths import MISSING, JsonPath, parse_path, value_at


def _paths(written: str) -> tuple[JsonPath, ...]:
    return tuple(map(parse_path, written.split()))


_ENDING_HOLDERS = _paths("choices.0 candidates.0 promptFeedback delta response response_metadata metadata details")
_ERROR_HOLDERS = _paths("choices.0 response")
_REASONING = _paths(
    """choices.0.delta.reasoning_content choices.0.delta.reasoning choices.0.message.reasoning_content
    choices.0.message.reasoning delta.thinking message.thinking thinking reasoning_content"""
)
_REFUSAL = _paths("choices.0.delta.refusal choices.0.message.refusal")
_STREAMED_TEXT = _paths(
    """choices.0.delta.content choices.0.text delta.text delta answer message.content response data.text
    candidates.0.content.parts.0.text"""
)
_USAGE = _paths("usage message.usage response.usage metadata.usage usageMetadata")
_THOUGHT_PARTS = ("reasoning", "reasoning_text", "summary_text", "thinking")
_IDS = _paths("message.id response.id id")


class Document:
    def __init__(self, value: Any, reply_path: JsonPath | None) -> None:
        self.value = value
        self._path = reply_path or ()
        around = (self.at(self._path[:depth]) for depth in range(len(self._path) or 1))
        self._around = [fields for fields in around if isinstance(fields, dict)]

    def at(self, path: JsonPath | None) -> Any:
        """None where there is nothing."""
        found = MISSING if path is None else value_at(self.value, path)
        return None if found is MISSING else found

    @property
    def reply(self) -> Any:
        """Without a path, the text of an event in one of the protocols that are known."""
        return self.at(self._path) if self._path else self._first(_STREAMED_TEXT, str)

    @property
    def is_thought(self) -> bool:
        """Whether the text stands in a part that is marked as reasoning."""
        part = self._around[-1] if self._path and self._around else self.at(("candidates", 0, "content", "parts", 0))
        return isinstance(part, dict) and (part.get("thought") is True or part.get("type") in _THOUGHT_PARTS)

    @property
    def reasoning(self) -> str:
        return self._first(_REASONING, str) or ""

    @property
    def refusal(self) -> str:
        return self._first(_REFUSAL, str) or ""

    @property
    def failure(self) -> Failure | None:
        """None also where the path leads into the error, which is then the reply that the suite asked for."""
        if not set(self._path).isdisjoint((*ERROR_FIELDS, "status", "ok", "success")):
            return None
        return next(filter(None, map(failure_in, self._objects(_ERROR_HOLDERS))), None)

    @property
    def ending(self) -> Ending | None:
        return stated_ending(self._objects(_ENDING_HOLDERS))

    @property
    def usage(self) -> dict[str, Any] | None:
        is_ollama = isinstance(self.value, dict) and "eval_count" in self.value
        counts: dict[str, Any] | None = self.value if is_ollama else self._first(_USAGE, dict)
        return counts

    @property
    def id(self) -> str | None:
        found: str | None = self._first(_IDS, str)
        return found

    def _objects(self, holders: tuple[JsonPath, ...]) -> list[dict[str, Any]]:
        """The objects that enclose the reply, and those at the paths in `holders`."""
        return [*self._around, *self._all(holders, dict)]

    def _first(self, paths: tuple[JsonPath, ...], kind: type) -> Any:
        return next(iter(self._all(paths, kind)), None)

    def _all(self, paths: tuple[JsonPath, ...], kind: type) -> list[Any]:
        fields = self.value if isinstance(self.value, dict) else {}
        return [found for path in paths if path[0] in fields and isinstance(found := self.at(path), kind)]
