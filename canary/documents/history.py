"""The earlier turns that a case starts from, as a suite writes them or as a log's messages."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from canary.diagnostics import InputError, Place
from canary.documents.placeholders import structured
from canary.support.paths import MISSING
from canary.support.redaction import excerpt
from canary.traces.failure import call_failed
from canary.traces.step import Step

_ROLES = ("user", "assistant", "system")
_FORM = 'write a list of messages, such as [{"role": "user", "content": "Hello"}]'


class Opening(NamedTuple):
    system_prompt: str | None
    history: tuple[Step, ...]
    prompt: str


def is_chat(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) and "role" in item for item in value)


def read_messages(written: Any, place: Place) -> list[Step]:
    """`written` is a list of messages, or text that parses as one. Blank text gives no messages."""
    messages = (structured(written) if written.strip() else []) if isinstance(written, str) else written
    if messages is MISSING or (isinstance(messages, list) and not all(isinstance(item, dict) for item in messages)):
        raise InputError(f"these are no chat messages: {excerpt(str(written), 80)}", place, _FORM)
    if isinstance(messages, list) and None not in (steps := list(map(_plain_step, messages))):
        return list(filter(None, steps))
    return _logged_steps(messages, place)


def _plain_step(message: dict[str, Any]) -> Step | None:
    if isinstance(tool := message.get("tool"), str) and message.keys() <= {"tool", "args", "result", "error"}:
        result, error = message.get("result"), message.get("error") or None
        args = message.get("args", {})
        return Step("tool_call", tool=tool, args=args, result=result, error=error, failed=call_failed(error, result))
    if message.keys() == {"role", "content"}:
        message = {str(message["role"]): message["content"]}
    for role, content in message.items() if len(message) == 1 else ():
        if role in _ROLES and isinstance(content, str):
            return Step("message", role=role, content=content)
    return None


def _logged_steps(messages: Any, place: Place) -> list[Step]:
    from canary.traces.reading import read_value

    doubts: list[Any] = []
    try:
        segments = list(read_value(messages, "history", warn=doubts.append, whole_conversations=True))
    except InputError as error:
        doubts += error.diagnostics
    if doubts:
        raise InputError(f"these messages cannot be read: {doubts[0].message}", place, _FORM)
    return [*_system_steps(messages)] + [
        Step(step.type, step.tool, step.role, step.content, step.args, step.result, step.error, failed=step.failed)
        for segment in segments
        for step in segment.steps
        if step.tool is not None or step.role in ("user", "assistant")
    ]


def _system_steps(messages: Any) -> Iterator[Step]:
    """Collects system messages, which the log readers skip because no rule applies to them."""
    for message in messages if isinstance(messages, list) else ():
        if message.get("role") in ("system", "developer") and (content := message.get("content")):
            parts = content if isinstance(content, list) else [content]
            texts = (part.get("text", "") if isinstance(part, dict) else part for part in parts)
            yield Step("message", role="system", content="".join(map(str, texts)))


def opening(steps: Sequence[Step], prompt: str | None, place: Place) -> Opening:
    """Splits the steps into system prompt, history and prompt. If `prompt` is None, the last message is used."""
    system = [step.content for step in steps if step.role == "system" and step.content]
    history = [step for step in steps if step.tool or (step.role in ("user", "assistant") and step.content)]
    if prompt is None:
        if not history or history[-1].role != "user":
            hint = "end them with what the user says, or give the case a `prompt`"
            raise InputError("these messages leave the model nothing to answer", place, hint)
        prompt = history.pop().content
    return Opening("\n\n".join(system) or None, tuple(history), prompt)
