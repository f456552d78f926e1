"""Masking the secrets of a step before it is stored, wherever no later verdict depends on them."""

from collections.abc import Iterator
from typing import Any

from msgspec import json
from msgspec.structs import replace

from canary.documents.policy import Policy
from canary.engine.checker import Checker
from canary.engine.coverage import Coverage
from canary.engine.matching import StepConditions, Wiring, matcher
from canary.hooks.entries import HistoryEntry
from canary.language import ir
from canary.language.names import includes
from canary.language.reads import fields_read
from canary.support.redaction import MASK, Redactor
from canary.traces.step import Step


class Masker:
    """Masks a value only if no later verdict can change.

    Tests of a single step are run again on the masked step, and must give the same verdicts. Values that rules compare
    across steps are never masked.
    """

    def __init__(self, policy: Policy | None) -> None:
        ruleset = policy.ruleset if policy else ir.RuleSet()
        self._redactor = Redactor(patterns=policy.redact if policy else ())
        self._patterns: list[ir.Call | ir.Message] = []
        self._compared: list[tuple[ir.Tools, ir.Field]] = []
        self._kept_roles: set[str] = set()
        self._needs_consent = False
        statements: list[ir.Rule | ir.Failure] = [*ruleset.rules, *ruleset.failures]
        for statement in statements:
            self._note(statement)

    def _note(self, statement: ir.Rule | ir.Failure) -> None:
        body = statement.body if isinstance(statement, ir.Rule) else ir.Call(statement.tools, where=statement.condition)
        # `never` judges a step as it comes, and remembers nothing of it.
        forgotten = body.act if isinstance(body, ir.Never) else None
        tested: set[int] = set()
        for call in ir.find(body, ir.Call):
            for test in ir.tests_in(call.where) if call.where else ():
                if _is_of_one_step(test):
                    tested.update(map(id, ir.find(test, ir.Field)))
                    self._patterns += [] if call is forgotten else [ir.Call(call.tools, where=test)]
        for message in (each for each in ir.find(body, ir.Message) if each is not forgotten):
            self._needs_consent |= message.agrees
            self._patterns.append(ir.Message(message.role, message.texts))
            for test in ir.tests_in(message.where) if message.where else ():
                if _is_of_one_step(test):
                    self._patterns.append(ir.Message(message.role, where=test))
                else:
                    self._kept_roles.add(message.role)
        self._compared += ((tools, field) for tools, field in fields_read(statement) if id(field) not in tested)
        if isinstance(body, ir.Provenance):
            self._compared.append((body.sources, ir.Field("result")))
            self._kept_roles.update(["user"] * body.from_user)

    def masked(self, entry: HistoryEntry) -> HistoryEntry:
        step = entry.step
        for root, name, value in _parts(step):
            hidden = self._redactor.apply({name or root: value})
            if hidden == {name or root: value} or self._is_compared(step, root, name):
                continue
            verdicts = self._verdicts(step)
            # The digest keeps different arguments distinct. The second form still matches `a secret` in a rule.
            for stand_in in (f"[redacted {entry.digest}]", f"sk-redacted{entry.digest}"):
                [part] = json.decode(json.encode(hidden).replace(MASK.encode(), stand_in.encode())).values()
                trial = replace(step, **{root: step.args | {name: part} if name else part})
                if self._verdicts(trial) == verdicts:
                    step = trial
                    break
        return replace(entry, step=step)

    def _is_compared(self, step: Step, root: str, name: str | None) -> bool:
        if step.tool is None:
            return step.role in self._kept_roles
        names = (name, "command") if step.also_named and name in ("cmd", "input") else (name,)
        return any(
            includes(tools, step.tool, step.also_named)
            and (field.root, field.path[:1]) in _fields_holding(root, names if name else field.path[:1])
            for tools, field in self._compared
        )

    def _verdicts(self, step: Step) -> list[bool | None]:
        wiring, run = Wiring(Coverage()), Checker(ir.RuleSet()).start()
        matchers = (matcher(pattern, StepConditions(wiring)) for pattern in self._patterns if _concerns(pattern, step))
        verdicts = [matches(step, run) for matches in matchers if matches]
        if self._needs_consent and step.role == "user":
            from canary.support.consent import is_agreement

            verdicts.append(is_agreement(step.content or ""))
        return [verdict if isinstance(verdict, bool) else None for verdict in verdicts]


def _is_of_one_step(test: ir.SingleTest) -> bool:
    return not any(isinstance(source, ir.Latest | ir.CallCount) for source in ir.inputs_of(test))


def _fields_holding(root: str, names: tuple[Any, ...]) -> list[tuple[str, tuple[Any, ...]]]:
    return [(root, ()), ("step", (root,)), *((root, (name,)) for name in names)]


def _concerns(pattern: ir.Call | ir.Message, step: Step) -> bool:
    if isinstance(pattern, ir.Message):
        return pattern.role == step.role
    return step.tool is not None and includes(pattern.tools, step.tool, step.also_named)


def _parts(step: Step) -> Iterator[tuple[str, str | None, Any]]:
    """Yields each argument separately, so that one that must stay unmasked does not expose the others."""
    for root in ("content", "args", "result", "error"):
        value = getattr(step, root)
        if root == "args" and type(value) is dict and "" not in value:
            yield from ((root, name, item) for name, item in value.items())
        elif value is not None:
            yield root, None, value
