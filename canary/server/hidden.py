"""Whether a rule would read something that the stored steps of a trace lack."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from canary.auditing.whole_steps import KeptSteps
from canary.engine.fields import result_of
from canary.language import ir
from canary.language.names import includes
from canary.results.common import Violation
from canary.support.paths import JsonPath
from canary.support.redaction import MASK
from canary.traces.step import Step

# The nodes whose reads `Sight` can work out. A rule with any other node is taken to read all of every step.
_UNDERSTOOD = (
    *(ir.Never, ir.Precedence, ir.Ban, ir.Response, ir.Order, ir.Provenance, ir.Count, ir.Budget, ir.ArgumentSum),
    *(ir.Call, ir.Message, ir.Tools, ir.ToolName, ir.Window, ir.Same, ir.Failure),
    *(ir.Test, ir.Not, ir.And, ir.Or, ir.Field, ir.Latest, ir.Computed, ir.Regex),
    *(ir.Distinct, ir.Position, ir.Alone, ir.CallCount, ir.Items, ir.Now, ir.Clock, ir.Personal),
)
_BROKEN_AT_ONCE = (ir.Never, ir.Precedence, ir.Ban, ir.Provenance, ir.Count, ir.Distinct, ir.Budget)
"""Rules whose violation at a step does not depend on later steps."""
_IN_AN_OUTLINE = ("steps", "tool calls", "failed calls")


class Gap(Struct, frozen=True):
    why: Literal["masked", "cut", "outline"]
    first: int
    """The first step that the rule cannot see, from 1; 0 if the rule itself holds a mask."""
    steps: frozenset[int] | None = None
    """Where only the masks in these steps matter, and each only to its own step."""


class Sight:
    """What one rule looks at. It errs towards more, so that no verdict rests on a mask."""

    def __init__(self, rule: ir.Rule, failures: Sequence[ir.Failure]) -> None:
        nodes = list(ir.find((rule.body, *failures), ir.Node))
        # An item is a part of a list that another field names.
        fields = [node for node in nodes if isinstance(node, ir.Field) and node.root != "item"]
        asks_consent = any(isinstance(node, ir.Message) and node.agrees for node in nodes)
        self._tools = [node for node in nodes if isinstance(node, ir.Tools)]
        self._roles = {node.role for node in nodes if isinstance(node, ir.Message)}
        self._roles |= {"assistant"} if asks_consent else set()
        self._fields = [(field.root, field.path) for field in fields]
        if any(isinstance(node, ir.Same) and not node.keys for node in nodes):
            self._fields.append(("args", ()))
        if isinstance(rule.body, ir.Provenance):
            self._fields.append(("result", ()))
            self._roles |= {"user"} if rule.body.from_user else set()
        self._everything = not all(type(node) in _UNDERSTOOD for node in nodes) or any(
            field.root not in ("args", "result", "step") for field in fields
        )
        self._beyond_an_outline = self._everything or any(map(_is_beyond_an_outline, nodes))
        self._is_masked = MASK in rule.text
        self._at_once = isinstance(rule.body, _BROKEN_AT_ONCE) and not self._everything
        has_memory = failures or asks_consent or any(isinstance(node, ir.Latest | ir.CallCount) for node in nodes)
        self._step_by_step = isinstance(rule.body, ir.Never) and not has_memory

    def gap(self, kept: KeptSteps, step_count: int) -> Gap | None:
        """None if the rule gives these steps the verdict that it gives the log."""
        if self._is_masked:
            return Gap("masked", 0)
        if kept.outline and (self._beyond_an_outline or not kept.steps):
            return Gap("outline", 1)
        numbers = (number for number in kept.masked if 0 < number <= len(kept.steps))
        if hidden := [number for number in numbers if self._meets_a_mask(kept.steps[number - 1])]:
            why: Any = "outline" if kept.outline else "masked"
            return Gap(why, min(hidden), frozenset(hidden) if self._step_by_step else None)
        if len(kept.steps) < step_count:
            return Gap("outline" if kept.outline else "cut", len(kept.steps) + 1)
        return None

    def is_certain(self, violation: Violation, gap: Gap) -> bool:
        """Whether the violation holds whatever the gap hides."""
        if violation.step is None or not self._at_once:
            return False
        return violation.step < gap.first if gap.steps is None else violation.step not in gap.steps

    def _meets_a_mask(self, step: Step) -> bool:
        if self._everything or _holds_mask([step.type, step.tool, step.also_named, step.role, step.timestamp]):
            return True
        if step.tool is None:
            return step.role in self._roles and _holds_mask(step.content)
        if not any(includes(tools, step.tool, step.also_named) for tools in self._tools):
            return False
        roots = {"args": step.args, "result": result_of(step), "step": step.own_fields()}
        return any(_is_masked_at(roots[root], path) for root, path in self._fields)


def _is_beyond_an_outline(node: ir.Node) -> bool:
    if isinstance(node, ir.Budget):
        return isinstance(node.quantity, str) and node.quantity not in _IN_AN_OUTLINE
    is_timed = isinstance(node, ir.Window) and node.unit == "seconds"
    return is_timed or isinstance(node, ir.Now | ir.Alone) or (isinstance(node, ir.Field) and node.root == "step")


def _is_masked_at(value: Any, path: JsonPath) -> bool:
    for part in path:
        if not (isinstance(value, dict) and isinstance(part, str)):
            break
        if part not in value:
            return _holds_mask(list(value))
        value = value[part]
    return _holds_mask(value)


def _holds_mask(value: Any) -> bool:
    return MASK in repr(value)
