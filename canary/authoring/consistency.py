"""Rules that contradict each other, say nothing new, or can never apply."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal, cast

from msgspec import Struct

from canary.authoring.logic.formulas import Effort
from canary.authoring.logic.prover import EFFORT_IN_ALL, Prover
from canary.authoring.logic.replies import ReplyProver
from canary.authoring.supported import is_supported_rule
from canary.language import ir
from canary.language.triggers import triggers

MAX_CONTRADICTIONS = 10

FlawKind = Literal["contradiction", "repeated", "implied", "ruled out", "always holds"]


class Flaw(Struct, frozen=True):
    kind: FlawKind
    rule: ir.Rule
    causes: tuple[ir.Rule, ...] = ()
    """The rules that prove the flaw, which may include `rule` itself."""
    step: ir.StepPattern | None = None
    """For `ruled out`, the step that cannot occur."""


def find_flaws(rules: Sequence[ir.Rule], defines_failures: bool, effort: Effort | None = None) -> list[Flaw]:
    """Finds at most one flaw per rule. It is safe to remove all the rules reported as redundant at once."""
    effort = effort or Effort(EFFORT_IN_ALL)
    flaws, first = [], dict[ir.Node, ir.Rule]()
    for rule in sorted(rules, key=lambda rule: rule.severity != "error"):
        if (original := first.setdefault(rule.body, rule)) is not rule:
            flaws.append(Flaw("repeated", rule, (original,)))
    kept = set(map(id, first.values()))
    distinct = list({id(rule): rule for rule in rules if id(rule) in kept}.values())
    if on_replies := [rule for rule in distinct if isinstance(rule.body, ir.ReplyCheck)]:
        conditions = [cast(ir.ReplyCheck, rule.body).condition for rule in on_replies]
        flaws += _FlawFinder(on_replies, ReplyProver(conditions, effort)).flaws()
    if on_traces := [
        rule for rule in distinct if not isinstance(rule.body, ir.ReplyCheck) and is_supported_rule(rule.body)
    ]:
        bodies = [cast(ir.TraceBody, rule.body) for rule in on_traces]
        flaws += _FlawFinder(on_traces, Prover(bodies, defines_failures, effort)).flaws()
    return flaws


class _FlawFinder:
    def __init__(self, rules: Sequence[ir.Rule], prover: Prover | ReplyProver) -> None:
        self._rules, self._prover = rules, prover
        self._remaining = set(range(len(rules)))
        self._error_level = {number for number, rule in enumerate(rules) if rule.severity == "error"}

    def flaws(self) -> list[Flaw]:
        found = list(self._contradictions())
        # Go backwards, so that of two equivalent rules the later one is reported.
        for number in sorted(self._remaining, reverse=True):
            if flaw := self._redundancy(number):
                found.append(flaw)
                self._withdraw([number])
        if isinstance(self._prover, Prover):
            found += self._impossible_steps(self._prover)
        return found

    def _contradictions(self) -> Iterator[Flaw]:
        for among in (self._error_level, self._remaining)[: 1 + (self._error_level != self._remaining)]:
            for _ in range(MAX_CONTRADICTIONS):
                if not (core := self._prover.contradiction(among)):
                    break
                yield self._flaw("contradiction", core[-1], core)
                self._withdraw(core)

    def _redundancy(self, number: int) -> Flaw | None:
        prover, body = self._prover, self._rules[number].body
        if isinstance(prover, Prover):
            for step in triggers(body):
                if isinstance(step, ir.Call) and step.where and prover.ruling_out(step, ()) is not None:
                    return self._flaw("ruled out", number, (), step)
        if prover.always_holds(number):
            return self._flaw("always holds", number, ())
        for other in prover.implying(number, self._premises_for(number)):
            if isinstance(prover, Prover) and not isinstance(body, ir.Never):
                for step in triggers(body):
                    if prover.ruling_out(step, [other]):
                        return self._flaw("ruled out", number, [other], step)
            return self._flaw("implied", number, [other])
        return None

    def _impossible_steps(self, prover: Prover) -> Iterator[Flaw]:
        """Rules about a step that several rules together make impossible."""
        seen: list[set[int]] = []
        asked: set[tuple[ir.StepPattern, str]] = set()
        for number in sorted(self._remaining):
            rule = self._rules[number]
            for step in _expected(rule.body):
                if (step, rule.severity) in asked:
                    continue
                core = prover.ruling_out(step, self._premises_for(number))
                if core is None:
                    asked.add((step, rule.severity))
                elif not any(known <= {number, *core} for known in seen):
                    seen.append({number, *core})
                    yield self._flaw("ruled out", number, core, step)
                    break

    def _premises_for(self, number: int) -> set[int]:
        """A rule that only warns cannot make an error-level rule redundant."""
        return self._error_level if number in self._error_level else self._remaining

    def _withdraw(self, numbers: Collection[int]) -> None:
        self._remaining.difference_update(numbers)
        self._error_level.difference_update(numbers)

    def _flaw(self, kind: FlawKind, number: int, causes: Collection[int], step: ir.StepPattern | None = None) -> Flaw:
        return Flaw(kind, self._rules[number], tuple(self._rules[cause] for cause in causes), step)


def _expected(body: ir.Node) -> list[ir.StepPattern]:
    """The steps that the rule assumes can occur."""
    match body:
        case ir.Never(ir.Call(tools, outcome, where)) | ir.Count(ir.Call(tools, outcome, where), maximum=0):
            return [ir.Call(tools, outcome)] if where else []
        case ir.Never():
            return []
    return triggers(body)
