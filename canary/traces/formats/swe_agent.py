"""The trajectories of SWE-agent and mini-SWE-agent, where the model made its calls through function calling."""

from collections.abc import Iterable, Iterator
from typing import Any

from canary.traces.events import Message, Result, steps_in
from canary.traces.format import Claim, Format
from canary.traces.harness import HARNESS_TEXT
from canary.traces.log import Log
from canary.traces.messages import Messages
from canary.traces.nodes import Node, first_of, identifier, object_in
from canary.traces.pipeline import Passage, Trace
from canary.traces.usage import read_usage, usage_of


def claims(record: dict[str, Any]) -> Claim:
    if str(record.get("trajectory_format")).startswith("mini-swe-agent"):
        return Claim.WHOLE
    history, trajectory = record.get("history"), record.get("trajectory")
    has_actions = isinstance(trajectory, list) and any(
        object_in(one).keys() >= {"action", "observation", "thought"} for one in trajectory
    )
    has_turns = isinstance(history, list) and any(
        object_in(one).keys() >= {"role", "agent", "action"} for one in history
    )
    return Claim.WHOLE if has_actions or has_turns else Claim.NONE


def read(records: Iterable[Node], log: Log, name: str | None) -> Iterator[Passage]:
    for record in records:
        told = list(_history(record, Messages(log)))
        calls = sum(step.tool is not None for step in steps_in(told))
        if not calls and (record.get("trajectory") or record.get("trajectory_format")):
            raise _only_text(record)
        if (acted := sum(bool(step.get("action")) for step in record["trajectory"])) > calls:
            message = f"the trajectory has {acted} actions, and its history has the calls of only {calls}"
            raise record.error(message, "run it again with a newer version of SWE-agent")
        stats = object_in(record.value, "info", "model_stats")
        totals = {"input_tokens": stats.get("tokens_sent"), "output_tokens": stats.get("tokens_received")}
        if any(totals.values()) and (usage := read_usage(record, totals, None, cost=stats.get("instance_cost"))):
            told.append([usage])
        yield Passage(Trace(identifier(record.get("instance_id")) or name, record), told, ends=True)


def _history(record: Node, messages: Messages) -> Iterator[Message]:
    has_task = False
    for item in record["history" if record.get("history") else "messages"]:
        fields, extra = object_in(item.value), object_in(item.value, "extra")
        # After the task, it is the harness that speaks in the user's role.
        if fields.get("is_demo") or (has_task and fields.get("role") == "user"):
            messages.log.pass_over(HARNESS_TEXT)
            continue
        has_task = has_task or fields.get("role") == "user"
        if fields.get("action") and not fields.get("tool_calls"):
            raise _only_text(item)
        if fields.get("tool_call_ids"):
            item = item.holding(fields | {"tool_call_id": item["tool_call_ids"][0].value})
        events = messages.read(item)
        for event in events:
            if isinstance(event, Result) and (code := first_of(extra, ("returncode",))):
                event.error = f"exit code {code}"
        yield [*filter(None, [usage_of(item["extra"]["response"], None)]), *events]


def _only_text(node: Node) -> Exception:
    return node.error(
        "this agent wrote its actions as text, in which no tool or arguments can be told",
        "run it with function calling",
    )


FORMAT = Format("swe-agent", frozenset(("history", "trajectory", "trajectory_format")), claims, read)
