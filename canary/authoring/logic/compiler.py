"""From rules to automata. Where no automaton is exact, a premise is made weaker and a conclusion stronger."""

from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import Literal

from msgspec.structs import replace

from canary.authoring.logic.automata import (
    Automaton,
    BanAutomaton,
    Complement,
    CountAutomaton,
    OrderAutomaton,
    PrecedenceAutomaton,
    ResponseAutomaton,
)
from canary.authoring.logic.facts import FALSE, TRUE, CallsTool, Failed, Focus, LikeFocus, Says, SpokenBy
from canary.authoring.logic.formulas import Formula, Logic, all_of, any_of, negated
from canary.language import ir
from canary.language.names import includes

_COUNTED = ("steps", "tool calls", "failed calls")


class RuleCompiler:
    def __init__(self, logic: Logic, defines_failures: bool) -> None:
        self._logic = logic
        self._failed = logic.fact(Failed(defines_failures))
        self._call, self._user, self._focus = (
            logic.fact(CallsTool("*")),
            logic.fact(SpokenBy("user")),
            logic.fact(Focus()),
        )

    def premises(self, body: ir.TraceBody, tools: Collection[str]) -> Iterator[Automaton]:
        """Automata that accept every trace that keeps the rule. `each tool` is expanded for the names in `tools`."""
        if _is_timed(body):
            if isinstance(body, ir.Precedence | ir.Response) or (isinstance(body, ir.Count) and not body.maximum):
                yield from self.premises(replace(body, window=None), tools)
            return
        if isinstance(body, ir.Precedence | ir.Response) and body.same:
            # A rule that holds with all its keys also holds with any one of them, and with none.
            link = replace(body, each_time=False) if isinstance(body, ir.Precedence) else body
            single = [ir.Same((key,)) for key in body.same.keys if len(body.same.keys) > 1]
            yield from (self._link(replace(link, same=same)) for same in (None, *single))
        elif isinstance(body, ir.Count) and body.per_tool and isinstance(body.act, ir.Call):
            for tool in tools:
                if includes(body.act.tools, tool):
                    one = replace(body, act=replace(body.act, tools=ir.Tools.named(tool)), per_tool=False)
                    yield from self.premises(one, ())
        if automaton := self._exact(body):
            yield automaton

    def breaking(self, body: ir.TraceBody) -> Automaton | None:
        """Accepts every trace that breaks the rule, for some step in focus."""
        match body:
            case ir.Precedence(act=trigger) | ir.Response(event=trigger) if _is_timed(body):
                watched = self.step(body.act), self.step(body.event)
                stronger: Automaton | None = CountAutomaton(watched, (self.step(trigger), FALSE), maximum=0)
            case ir.Ban() | ir.Count() if _is_timed(body):
                stronger = self._exact(replace(body, window=None))
            case ir.Provenance(tools, key, sources):
                carries = self.step(ir.Call(tools, where=ir.Test(key, "exists")))
                stronger = CountAutomaton((self.step(ir.Call(sources, "successful")),), (carries, FALSE), maximum=0)
            case ir.Budget(ir.ArgumentSum(calls=calls)):
                stronger = self._exact(ir.Never(calls))
            case _:
                stronger = self._exact(body)
        return stronger and Complement(stronger.watched, stronger.signals, stronger)

    def occurrence(self, pattern: ir.StepPattern) -> Automaton:
        """Accepts the traces that have such a step, and puts that step in focus."""
        return CountAutomaton((), (all_of(self.step(pattern), self._focus), FALSE), minimum=1)

    def step(self, pattern: ir.StepPattern) -> Formula:
        fact = self._logic.fact
        if isinstance(pattern, ir.Message):
            said = (fact(Says(text)) for text in pattern.texts if not isinstance(text, ir.Personal))
            return all_of(fact(SpokenBy(pattern.role)), any_of(*said))
        assert isinstance(pattern, ir.Call), "a rule with any other pattern is not known"
        named = any_of(*(fact(CallsTool(name.text)) for name in pattern.tools.names))
        return all_of(
            all_of(self._call, negated(named)) if pattern.tools.inverted else named,
            {"attempted": TRUE, "successful": negated(self._failed), "failed": self._failed}[pattern.outcome],
            TRUE if pattern.where is None else self._logic.condition(pattern.where),
        )

    def _exact(self, body: ir.TraceBody) -> Automaton | None:
        match body:
            case ir.Never(act):
                return self._count(ir.Count(act, maximum=0))
            case ir.Count():
                return self._count(body)
            case ir.Order(stages):
                return OrderAutomaton((), tuple(self.step(ir.Call(tools)) for tools in stages))
            case ir.Budget(quantity, Decimal() as limit, per_turn) if quantity in _COUNTED:
                calls = ir.Call(ir.ANY_TOOL, "failed" if quantity == "failed calls" else "attempted")
                counted = TRUE if quantity == "steps" else self.step(calls)
                return CountAutomaton((counted,), (counted, self._user if per_turn else FALSE), maximum=int(limit))
            case ir.Precedence() | ir.Ban() | ir.Response():
                return self._link(body)
        return None

    def _count(self, body: ir.Count) -> Automaton:
        act = self.step(body.act)
        counted = all_of(act, self._in_focus(body.same), self._like_focus("tool") if body.per_tool else TRUE)
        resets: Formula = FALSE
        if body.window:
            resets = any_of(self._user, all_of(self._call, negated(counted)) if body.window.unit == "row" else FALSE)
        return CountAutomaton((act,), (counted, resets), body.minimum, body.maximum)

    def _link(self, body: ir.Precedence | ir.Ban | ir.Response) -> Automaton:
        act, event = self.step(body.act), self.step(body.event)
        keyed = self._has_keys(body.same)
        if body.same == ir.Same():
            # The same arguments mean the same tool, so only a tool on both sides can be paired.
            sides = (side.tools for side in (body.act, body.event) if isinstance(side, ir.Call))
            keyed = all_of(*(self.step(ir.Call(tools)) for tools in sides))
        in_focus, keyless = all_of(keyed, self._in_focus(body.same)), negated(keyed)
        reach: int | Literal["turn"] | None = None
        if body.window:
            reach = "turn" if body.window.unit == "turn" else int(body.window.size)
        signals = all_of(act, in_focus), all_of(event, in_focus), self._user if reach == "turn" else FALSE
        if isinstance(body, ir.Response):
            return ResponseAutomaton((act, event), (*signals, all_of(event, keyless)), reach)
        if isinstance(body, ir.Precedence):
            spared = all_of(signals[0], self._call, self._failed) if body.each_time else TRUE
            return PrecedenceAutomaton((act, event), (*signals, all_of(act, keyless), spared), reach)
        unless = self.step(body.unless) if body.unless else FALSE
        by_key = isinstance(body.unless, ir.Call) and body.same and body.same.keys
        lifts = all_of(unless, any_of(in_focus, keyless) if by_key else TRUE)
        return BanAutomaton((act, event, unless), (*signals, lifts), reach)

    def _has_keys(self, same: ir.Same | None) -> Formula:
        return all_of(*(self._logic.fact(ir.Test(key, "exists")) for key in (same.keys if same else ())))

    def _in_focus(self, same: ir.Same | None) -> Formula:
        if same is None:
            return TRUE
        return all_of(self._has_keys(same), *map(self._like_focus, same.keys or ("tool", "arguments")))

    def _like_focus(self, part: ir.Field | str) -> Formula:
        return any_of(self._focus, self._logic.fact(LikeFocus(part)))


def _is_timed(body: ir.TraceBody) -> bool:
    window: ir.Window | None = getattr(body, "window", None)
    return window is not None and window.unit == "seconds"
