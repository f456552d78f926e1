"""Inspect's evaluation logs in JSON. A sample's messages are its conversation, and its events know the rest."""

from collections.abc import Iterable, Iterator
from typing import Any

from canary.traces.events import Message, call, stamp, steps_in, with_result
from canary.traces.format import Claim, Format
from canary.traces.log import Log
from canary.traces.messages import Messages
from canary.traces.nodes import Node, identifier, object_in
from canary.traces.pipeline import Passage, Trace
from canary.traces.step import Step
from canary.traces.usage import Usage, amount, read_usage


def claims(record: dict[str, Any]) -> Claim:
    is_log = "task" in object_in(record, "eval") and "samples" in record
    return Claim.WHOLE if is_log or record.keys() >= {"epoch", "messages", "model_usage"} else Claim.NONE


def read(records: Iterable[Node], log: Log, name: str | None) -> Iterator[Passage]:
    for record in records:
        for sample in record["samples"] if "samples" in record.value else [record]:
            yield Passage(Trace(identifier(sample.get("id")) or name, sample), _sample(sample, log), ends=True)


def _sample(sample: Node, log: Log) -> list[Message]:
    items = list(sample["messages"])
    told = list(map(Messages(log).read, items))
    # By message id, and by call id: the position in `told`.
    replies = {identifier(item.get("id")): at for at, item in enumerate(items) if item.get("role") == "assistant"}
    calls = {step.id: at for at, message in enumerate(told) for step in steps_in([message]) if step.tool}
    position = next((at - 1 for at, item in enumerate(items) if item.get("role") == "assistant"), len(told) - 1)
    after: dict[int, list[Message]] = {}
    usages: Message = []
    for event in _events(sample["events"]):
        if event.get("event") == "model":
            output = event["output"]
            reply_id = identifier(output["choices"][0]["message"].get("id"))
            reply = told[position := replies[reply_id]] if reply_id and reply_id in replies else []
            stamp(reply, event.get("timestamp"))
            if usage := _usage(output, output.get("usage"), output.get("model") or event.get("model")):
                usage.step = next(steps_in([reply]), None)
                usages.append(usage)
        elif event.get("event") != "tool":
            log.pass_over(f"{event.get('event')} events")
        elif (call_id := identifier(event.get("id"))) in calls:
            position = calls[call_id]
        else:
            # A subagent's call, or one that was trimmed from the history.
            after.setdefault(position, []).append([_call(event, object_in(sample.value, "attachments"))])
    if not usages:
        usages += filter(
            None, (_usage(sample, used, model) for model, used in object_in(sample.value, "model_usage").items())
        )
    woven = [message for at, own in enumerate(told) for message in (own, *after.get(at, ()))]
    return [*after.get(-1, ()), *woven, usages]


def _events(events: Node) -> Iterator[Node]:
    for event in events:
        yield event
        if event.get("events"):
            yield from _events(event["events"])


def _call(event: Node, attachments: dict[str, Any]) -> Step:
    def resolved(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: resolved(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(resolved, value))
        is_reference = isinstance(value, str) and value.startswith("attachment://")
        return attachments.get(value.removeprefix("attachment://"), value) if is_reference else value

    step = call(event, event.get("function"), resolved(event.get("arguments")), event.get("id"))
    stamp([step], event.get("timestamp"))
    return with_result(step, event, resolved(event.get("result")), event.get("error"))


def _usage(node: Node, logged: Any, model: Any) -> Usage | None:
    """Whether the input includes what was cached differs by provider and version, and the total shows which."""
    counts = object_in(logged)
    fresh, output, total = (amount(counts.get(f"{part}_tokens"), node) or 0 for part in ("input", "output", "total"))
    return read_usage(node, counts | {"prompt_tokens": fresh} if total and total == fresh + output else counts, model)


FORMAT = Format("inspect", frozenset(("eval", "epoch")), claims, read)
