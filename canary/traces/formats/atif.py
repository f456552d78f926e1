"""The Agent Trajectory Interchange Format, which Harbor and Terminal-Bench write."""

from collections.abc import Iterable, Iterator
from typing import Any

from canary.traces.dialects import openai_chat
from canary.traces.events import Message, result, stamp, steps_in, without_user
from canary.traces.failure import logged_error
from canary.traces.format import Claim, Format
from canary.traces.log import Log
from canary.traces.messages import Messages
from canary.traces.nodes import Node, first_of, identifier, object_in, shown
from canary.traces.pipeline import Passage, Trace
from canary.traces.signs import unreadable, unreadable_call
from canary.traces.usage import Usage, read_usage

_ID_KEYS = ("trajectory_id", "session_id")


def claims(record: dict[str, Any]) -> Claim:
    return Claim.WHOLE if str(record["schema_version"]).startswith("ATIF") and "steps" in record else Claim.NONE


def read(records: Iterable[Node], log: Log, name: str | None) -> Iterator[Passage]:
    for record in records:
        trace = Trace(identifier(first_of(record.value, _ID_KEYS[::-1])) or name, record)
        yield Passage(trace, list(_trajectory(record, log)), ends=True)


def _trajectory(record: Node, log: Log) -> Iterator[Message]:
    messages = Messages(log, record["agent"].get("model_name"))
    embedded = {
        identifier(first_of(one.value, _ID_KEYS)) or one.pointer: one for one in record["subagent_trajectories"]
    }
    has_usage, lists_calls = False, any(step.get("tool_calls") for step in record["steps"])
    for step in record["steps"]:
        events = stamp(_step(step, messages, lists_calls=lists_calls), step.get("timestamp"))
        has_usage = has_usage or any(isinstance(event, Usage) for event in events)
        yield events
        for reference in (one for given in step["observation"]["results"] for one in given["subagent_trajectory_ref"]):
            if subagent := embedded.pop(identifier(first_of(reference.value, _ID_KEYS)) or "", None):
                yield from map(without_user, _trajectory(subagent, log))
            elif step.get("source") == "agent":
                log.missing_subagent(reference)
    for subagent in embedded.values():
        yield from map(without_user, _trajectory(subagent, log))
    totals = {key.removeprefix("total_"): value for key, value in object_in(record.value, "final_metrics").items()}
    if not has_usage and (usage := read_usage(record, totals, messages.model)):
        yield [usage]


def _step(step: Node, messages: Messages, *, lists_calls: bool) -> Message:
    source = step.get("source")
    if source not in ("system", "user", "agent"):
        raise unreadable(step, "a message", f"its source is {shown(source)}")
    events = messages.content(step, step["message"], "assistant" if source == "agent" else source)
    if listed := openai_chat.read_calls(step):
        # Where the calls were parsed from the message, that still spells them.
        events = [*(said for said in steps_in([events]) if not said.tool), *listed]
    calls = [called for called in steps_in([events]) if called.tool]
    for number, given in enumerate(step["observation"]["results"]):
        call_id, content = given.get("source_call_id"), given.get("content")
        if content is None and call_id is None:
            continue
        if source == "agent" and not (calls or lists_calls or call_id):
            raise unreadable_call(step, "the step has an observation, but its action is only in its text")
        if call_id is not None or number < len(calls):
            events.append(result(given, call_id, content, logged_error(given.get("extra"))))
        else:
            messages.log.pass_over("observations of no call")
    usage = read_usage(step, step.get("metrics"), step.get("model_name") or messages.model)
    return [usage, *events] if usage else events


FORMAT = Format("atif", frozenset(["schema_version"]), claims, read)
