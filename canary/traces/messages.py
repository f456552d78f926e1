"""The items of a conversation. Most share the shape `{role, content}`; what differs is in `dialects/`."""

import re
from collections.abc import Callable
from typing import Any

from canary.traces.dialects import DIALECTS, NAMED_DIALECTS, openai_chat, written_calls
from canary.traces.events import STARTS, Message, Result, in_batch, not_among, result, said, stamp, steps_in
from canary.traces.failure import TEXT_TYPES
from canary.traces.format import Dialect
from canary.traces.harness import HARNESS_TEXT, OPENINGS, users_words
from canary.traces.log import Account, Log
from canary.traces.native import ROLES
from canary.traces.nodes import Node, first_of, shown, type_of
from canary.traces.signs import (
    CALL_HOLDERS,
    held_calls,
    holds_call,
    is_call,
    refuse_unread_calls,
    unreadable,
    unreadable_call,
)
from canary.traces.step import Step
from canary.traces.usage import USAGE_KEYS, Usage, amount, usage_of

SESSION_KEYS = ("trace_id", "conversation_id", "session_id", "sessionId", "thread_id")

_RESULT_ROLES = ("function", "tool-response", "tool_result", "toolresult", "observation", "environment", "ipython")
_ROLES = ROLES | dict.fromkeys(_RESULT_ROLES, "tool") | dict.fromkeys(("developer", "exit"), "system")
_CONTENT_KEYS = ("content", "parts", "contents", "blocks", "items", "text", "message", "refusal")
_TEXT_KEYS = ("text", "content", "refusal", "value")
_TIME_KEYS = ("timestamp", "created_at", "created")
_DURATION_KEYS = ("duration_ms", "durationMs", "latency_ms")
_DETAIL_KEYS = frozenset((*_TIME_KEYS, *_DURATION_KEYS, *USAGE_KEYS))
_PLAIN_KEYS = frozenset(
    ("role", "content", "name", "id", "type", "status", "model", "usage", "stop_reason", "timestamp", "refusal")
) | {"tool_calls", "function_call", "tool_call_id", *SESSION_KEYS}
_PLAIN_RESULT = frozenset(("role", "content", "name", "tool_call_id"))
_PLAIN_CALLS = frozenset(("role", "content", "tool_calls"))
_PRINTED_CALL = re.compile(r"tool_?calls?['\"]?\s*[=:]\s*\[\s*[^\s\]]|tool_?use|function_?call['\"(]", re.IGNORECASE)
_NO_WORDS = re.compile(
    r"(?i)think|thought|reason|image|audio|video|file|document|media|binary|blob|uri|url|source|search_result|citation"
    r"|cache|compaction|system|instruction|^data|^step-"
)
_OTHER_TEXT_KEYS = re.compile(r"(?i)cont|te?xt|body|value|utterance|msg|answer|reply|response|output")
_UNUSUAL_OPENING = re.compile("|".join((*map(re.escape, (*OPENINGS, *written_calls.OPENINGS)), r"\s*+$"))).match

_CLAIMS = [(dialect, dialect.claims) for dialect in DIALECTS if dialect.claims]
_BLOCK_READERS: list[tuple[str, Callable[[Node, str], Message | None]]] = [
    (dialect.name, dialect.read_block) for dialect in DIALECTS if dialect.read_block
]
_CALL_READERS = [dialect.calls_beside for dialect in DIALECTS if dialect.calls_beside]
_RESPONSE_TESTS = [dialect.is_response for dialect in DIALECTS if dialect.is_response]


def dialects_of(value: Any) -> list[Dialect]:
    """Those whose marks an item bears. A plain message bears none."""
    return [dialect for dialect, claims in _CLAIMS if claims(value)] if type(value) is dict else []


def is_marked(value: Any) -> bool:
    return bool(dialects_of(value)) or _is_wrapped(value)


def is_item(value: Any) -> bool:
    if type(value) is dict and type(role := value.get("role")) is str:
        # A customer's record may have a role too.
        return "content" in value or role.lower() in ROLES
    return is_marked(value) or _is_pair(value)


def is_response(value: Any) -> bool:
    return type(value) is dict and any(test(value) for test in _RESPONSE_TESTS)


def _is_wrapped(value: Any) -> bool:
    """Many programs put each message in a record of their own."""
    return (
        type(value) is dict and "role" not in value and type(value.get("message")) is dict and is_item(value["message"])
    )


def _is_pair(value: Any) -> bool:
    return type(value) is list and len(value) == 2 and value[0] in ("user", "human", "assistant", "ai", "system")


class Messages:
    """Reads the items of one log."""

    def __init__(self, log: Log, model: Any = None, account: Account | None = None) -> None:
        """`model` is for the usage of items that name none."""
        self.log, self.model = log, model
        self.account = account or log.account
        self._readers = self.account.readers
        self._format = log.options.format if log.options.format in NAMED_DIALECTS else None

    def read(self, item: Node) -> Message:
        """The events of an item, a Usage before the steps that it paid for. An unknown item is accounted for."""
        fields = item.value
        if type(fields) is not dict:
            return self._read_other(item)
        if self._format:
            self._check_format(item)
        role, text = fields.get("role"), fields.get("content")
        # The three shapes that most of a chat log has: a message, a result, and calls.
        if len(fields) == 2 and role in ("user", "assistant", "system") and type(text) is str:
            if role == "system" or "<" in text or _UNUSUAL_OPENING(text):
                return self.text(item, role, text)
            step = Step("message", None, role, text)
            step.line, step.pointer = item.line, item.pointer or None
            return [step]
        if role == "tool" and "tool_call_id" in fields and _PLAIN_RESULT.issuperset(fields) and type(text) is str:
            return [result(item, fields["tool_call_id"], text, None, fields.get("name"))]
        if role == "assistant" and not text and _PLAIN_CALLS.issuperset(fields):
            if calls := openai_chat.read_calls(item):
                self._readers["openai-chat"] = None
            return [*calls]
        if type(role) is str and fields.get("type") in (None, "message"):
            events = self.message(item, role)
        elif (known := self._read_dialect(item)) is not None:
            events = known
        else:
            self.log.pass_over_unknown(item, has_words=_has_words(fields))
            return []
        return events if _DETAIL_KEYS.isdisjoint(fields) else self.with_details(events, item)

    def _read_other(self, item: Node) -> Message:
        item = item.unquoted()
        if type(item.value) is dict:
            return self.read(item)
        if _is_pair(item.value):
            return self.read(item.holding({"role": item.value[0], "content": item.value[1]}))
        if type(item.value) is str and _PRINTED_CALL.search(item.value):
            raise unreadable_call(item, "it was logged as a printed object, not as JSON")
        if type(item.value) is str and item.value.strip():
            raise unreadable(item, "a message", "it does not say who speaks")
        self.log.pass_over_unknown(item)
        return []

    def _read_dialect(self, item: Node) -> Message | None:
        fields = item.value
        for dialect in dialects_of(fields):
            if dialect.read_item and (events := dialect.read_item(item, self)) is not None:
                self._readers[dialect.name] = None
                return events
        if type(role := fields.get("role")) is str:
            return self.message(item, role)
        if not _is_wrapped(fields):
            return None
        if held_calls(fields):
            raise unreadable_call(item, "it stands beside its message, not in it")
        return self.read(item["message"])

    def _check_format(self, item: Node) -> None:
        found = [dialect.name for dialect in dialects_of(item.value) if dialect.name in NAMED_DIALECTS]
        if found and self._format not in found:
            raise item.error(f"this is the format {found[0]}, not {self._format}", "leave out --format")

    def with_details(self, events: Message, item: Node) -> Message:
        """Adds the time, duration and usage that an item states, unless what it wraps has stated them."""
        fields = item.value
        if (timestamp := first_of(fields, _TIME_KEYS)) is not None:
            stamp(events, timestamp)
        if (duration := first_of(fields, _DURATION_KEYS)) is not None:
            for step in steps_in([events]):
                if step.duration_ms is None:
                    step.duration_ms = amount(duration, item)
                    break
        if USAGE_KEYS.isdisjoint(fields) or Usage in map(type, events):
            return events
        usage = usage_of(item, self.model)
        return [usage, *events] if usage else events

    def message(self, node: Node, logged_role: Any) -> Message:
        """Reads the shape `{role, content}`."""
        fields = node.value
        role = _ROLES.get(logged_role) if type(logged_role) is str else None
        if role is None and (role := _ROLES.get(str(logged_role).strip().lower())) is None:
            raise node.error(f"the role {shown(logged_role)} is unknown", 'use "user", "assistant", "system" or "tool"')
        if role == "tool":
            return self._results(node)
        key = "parts" if len(fields) == 2 and "parts" in fields else "content"
        if key == "content" and not _PLAIN_KEYS.issuperset(fields):
            return self._less_plain(node, role)
        content = fields.get(key) or fields.get("refusal")
        is_one_block = type(content) is list and len(content) == 1
        if not content:
            events: Message = []
        elif type(text := _text(content[0]) if is_one_block else content) is str:
            events = self.text(node, role, text)
        else:
            only = self._block(node[key][0]) if is_one_block else None
            events = only or self.content(node, node[key], role)
        if "tool_calls" in fields or "function_call" in fields:
            self._add_calls(events, openai_chat.read_calls(node))
        return events

    def _less_plain(self, node: Node, role: str) -> Message:
        fields = node.value
        if role == "assistant" and (fields.get("tool") or is_call(fields)):
            raise unreadable_call(node)
        # Where a message has both text and parts, the parts are the whole of it.
        has_both = type(fields.get("content")) is str and type(fields.get("parts")) is list and fields["parts"]
        key = "parts" if has_both else next(filter(fields.get, _CONTENT_KEYS), None)
        events = self.content(node, node[key], role) if key else []
        if transcript := first_of(fields.get("audio"), ("transcript",)):
            events += self.text(node, role, str(transcript))
        for read_calls in _CALL_READERS:
            self._add_calls(events, read_calls(node))
        others = sorted(name for name in fields.keys() - _PLAIN_KEYS if fields[name] and name != key)
        unread = others if role == "assistant" else [name for name in others if name in CALL_HOLDERS]
        refuse_unread_calls(node, unread, {step.tool for step in steps_in([events])})
        if not events and role != "system" and fields.keys().isdisjoint(_CONTENT_KEYS):
            for name in filter(_OTHER_TEXT_KEYS.match, others):
                raise unreadable(node, "a message", f'its text stands in {shown(name)}, not in "content"')
        return events

    def _add_calls(self, events: Message, calls: list[Step]) -> None:
        if calls:
            self._readers["openai-chat"] = None
            events += not_among(calls, [step for step in steps_in([events]) if step.tool]) if events else calls

    def _results(self, node: Node) -> Message:
        fields = node.value
        if type(fields.get("content")) is str and _PLAIN_KEYS.issuperset(fields) and not fields.get("tool_calls"):
            return written_calls.results(node, fields["content"]) or [openai_chat.read_result(node)]
        if first_of(fields, ("args", "arguments")) is not None and fields.get("tool_call_id") is None:
            raise unreadable_call(node, "it has arguments, but the role of a result")
        blocks = node["parts" if fields.get("parts") else "content"]
        inner: Message = [event for block in blocks for event in self._block(block) or () if type(event) is Result]
        return [*openai_chat.read_calls(node), *(inner or [openai_chat.read_result(node)])]

    def text(self, node: Node, role: str, text: str) -> Message:
        if role == "system":
            return self._said(node, role, [text], "")
        if "<" in text or _UNUSUAL_OPENING(text):
            return self.content(node, node.holding(text), role)
        return [Step("message", None, role, text, line=node.line, pointer=node.pointer or None)]

    def content(self, node: Node, blocks: Node, role: str) -> Message:
        """In the order of the blocks. Text blocks that follow each other make one step, at the place of `node`."""
        events: Message = []
        texts: list[str] = []
        joint = "\n"
        waiting = [*blocks][::-1]
        starts: list[int] = []
        while waiting:
            block = waiting.pop()
            if (text := _text(block.value)) is None:
                if found := self._other_block(block, waiting):
                    events += self._said(node, role, texts, joint) + found if texts else found
                    texts = []
                elif not texts and block.get("type") == "step-start":  # Vercel's AI SDK
                    starts.append(len(events))
            elif pieces := role != "system" and written_calls.pieces(block, text, role):
                waiting += reversed(pieces)
            else:
                texts.append(text)
                # Citations cut a sentence into several blocks.
                joint = "" if block.get("citations") else joint
        if texts:
            events += self._said(node, role, texts, joint)
        for start in starts:
            in_batch(events[start : start + 1], STARTS)
        return events

    def _said(self, node: Node, role: str, texts: list[str], joint: str) -> Message:
        if role == "system":
            self.account.pass_over("system prompts")
            return []
        if role == "user" and (words := list(map(users_words, texts))) != texts:
            self.account.pass_over(HARNESS_TEXT)
            texts = list(filter(None, words))
        text = joint.join(texts)
        return [said(node, role, text)] if text and not text.isspace() else []

    def _other_block(self, block: Node, waiting: list[Node]) -> Message:
        if (events := self._block(block)) is not None:
            return events
        kind = _kind(block.value)
        if type(block.value) is list or (not kind and type(block.get("content")) is list):
            waiting += reversed(list(block if type(block.value) is list else block["content"]))
        elif holds_call(block.value):
            raise unreadable_call(block)
        elif kind and _has_words(block.value):
            raise unreadable(block, "part of a message", f"the type {shown(kind)} is unknown")
        else:
            self.account.pass_over(f"{kind or 'other'} blocks")
        return []

    def _block(self, block: Node) -> Message | None:
        if type(block.value) is dict:
            kind = _kind(block.value)
            for name, read in _BLOCK_READERS:
                if (events := read(block, kind)) is not None:
                    self._readers[name] = None
                    return events
        return None


def _has_words(unknown: Any) -> bool:
    return bool(first_of(unknown, _TEXT_KEYS)) and not _NO_WORDS.search(_kind(unknown))


def _kind(block: Any) -> str:
    return type_of(block) or str(first_of(block, ("part_kind", "block_type")) or "")


def _text(block: Any) -> str | None:
    if type(block) is not dict:
        return str(block) if isinstance(block, str | int | float) else None
    kind = block.get("type") or _kind(block)
    if kind == "text" and len(block) == 2 and type(text := block.get("text") or block.get("content")) is str:
        return text
    if (kind and kind not in TEXT_TYPES and kind != "refusal") or block.get("thought"):
        return None
    text = first_of(block, _TEXT_KEYS)
    text = first_of(text, ("value",)) or text
    if type(text) is not str or "tool_use_id" in block:
        return None
    return text if (len(block) <= 2 and kind) or not holds_call(block) else None
