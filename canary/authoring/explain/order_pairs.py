"""Pairs of traces for a rule about order: one meant to pass, one meant to fail.

Each function yields candidates, the most instructive first. The engine checks a candidate before it is shown.
"""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from typing import TypeAlias

from msgspec.structs import replace

from canary.authoring.explain.drafts import Draft, NoExampleError, TooLongError
from canary.authoring.explain.step_maker import StepMaker
from canary.authoring.explain.value_search import smallest_step
from canary.language import ir
from canary.language.syntax import sentence
from canary.language.values import as_text

MAX_STEPS = 10_000

Pair: TypeAlias = tuple[list[Draft], list[Draft]]
"""A passing trace and a failing one. Either may be empty, if the candidate has only the other."""
Candidate: TypeAlias = Callable[[], Pair]


def repeated(step: Draft, times: int | Decimal) -> list[Draft]:
    if times > MAX_STEPS:
        raise TooLongError
    return [step] * int(times)


def just_after(window: ir.Window) -> Decimal:
    return window.size + max(smallest_step(window.size.normalize()), Decimal("0.000001"))


def never(body: ir.Never, maker: StepMaker) -> Iterator[Candidate]:
    def near_miss() -> Pair:
        hit, miss = maker.near_miss(act, maker.step(act))
        return [miss], [hit]

    act = body.act
    yield near_miss
    if isinstance(act, ir.Call) and act.where:
        allowed = ir.Call(act.tools, act.outcome, ir.Not(act.where))
        yield lambda: ([maker.step(allowed)], [])
        yield lambda: ([], [maker.step(act)])
        # Where a condition cannot be checked, a bare call breaks the rule.
        yield lambda: ([], [maker.step(ir.Call(act.tools))])
        return
    if isinstance(act, ir.Call):
        yield lambda: ([maker.other_call(act.tools)], [maker.step(act)])
    yield lambda: ([maker.unrelated_step()], [maker.step(act)])


class _Linked:
    """A rule's event and a later act. Each pair is a trace where the rule links the two, and one where it does not."""

    def __init__(self, body: ir.Precedence | ir.Ban | ir.Response, maker: StepMaker) -> None:
        self._body, self._maker = body, maker
        self.event, self.act = maker.pair(body.event, body.act, body.same)

    def trace(self, *steps: Draft) -> list[Draft]:
        window = self._body.window
        if window is None or window.unit != "seconds":
            return list(steps)
        gap = window.size // len(steps)
        return [step.at(gap * place) for place, step in enumerate(steps)]

    @property
    def together(self) -> list[Draft]:
        return self.trace(self.event, self.act)

    def too_far(self) -> Pair:
        window, event, act = self._body.window, self.event, self.act
        if window is None:
            raise NoExampleError
        if window.unit == "seconds":
            return [event.at(0), act.at(window.size)], [event.at(0), act.at(just_after(window))]
        if window.unit == "turn":
            return [event, act], [event, self._maker.other_message("user"), act]
        between = repeated(self._maker.unrelated_step(), window.size)
        return [event, *between[1:], act], [event, *between, act]

    def other_key(self) -> Pair:
        other = self._maker.with_another_key(self._body.act, self.act, self._body.same)
        return self.together, self.trace(self.event, other)

    def other_event(self) -> Pair:
        hit, miss = self._maker.near_miss(self._body.event, self.event)
        return self.trace(hit, self.act), self.trace(miss, self.act)

    def other_act(self) -> Pair:
        hit, miss = self._maker.near_miss(self._body.act, self.act)
        return self.trace(self.event, hit), self.trace(self.event, miss)

    def swapped(self) -> Pair:
        return self.together, self.trace(self.act, self.event)


def _alone(pattern: ir.StepPattern, body: ir.Precedence | ir.Ban | ir.Response, maker: StepMaker) -> list[Draft]:
    step = maker.keyed(pattern, body.same)
    return [step.at(0) if body.window and body.window.unit == "seconds" else step]


def _failing(pattern: ir.StepPattern, step: Draft) -> Draft:
    """When a rule links a tool to itself, a failed call may be the only step that matches just one side."""
    if not isinstance(pattern, ir.Call) or pattern.outcome != "attempted":
        raise NoExampleError
    return replace(step, failed=True)


def _is_narrowed(pattern: ir.StepPattern) -> bool:
    return not isinstance(pattern, ir.Call) or pattern.where is not None or pattern.outcome == "failed"


def precedence(body: ir.Precedence, maker: StepMaker) -> Iterator[Candidate]:
    yield lambda: ([], _alone(body.act, body, maker))
    steps = _Linked(body, maker)
    event, act = steps.event, steps.act
    if body.each_time:
        yield lambda: (steps.trace(event, act, event, act), steps.trace(event, act, act))
    yield from (steps.too_far, steps.other_key)
    if _is_narrowed(body.event):
        yield steps.other_event
    yield steps.swapped
    yield lambda: (steps.together, steps.trace(act))
    yield lambda: (steps.trace(_failing(body.event, event), act), steps.trace(act))


def ban(body: ir.Ban, maker: StepMaker) -> Iterator[Candidate]:
    def lifted(unless: ir.StepPattern) -> Pair:
        lift = maker.with_same_key(unless, steps.event, body.same if body.same and body.same.keys else None)
        return steps.trace(steps.event, lift, steps.act), steps.together

    def unlinked(part: Candidate) -> Pair:
        linked, parted = part()
        return parted, linked

    yield lambda: (_alone(body.event, body, maker), [])
    steps = _Linked(body, maker)
    if body.unless:
        yield partial(lifted, body.unless)
    narrowed = [steps.other_event] * _is_narrowed(body.event) + [steps.other_act] * _is_narrowed(body.act)
    for part in (steps.too_far, steps.other_key, *narrowed, steps.swapped):
        yield partial(unlinked, part)
    yield lambda: (steps.trace(steps.event), steps.together)


def response(body: ir.Response, maker: StepMaker) -> Iterator[Candidate]:
    yield lambda: ([], _alone(body.event, body, maker))
    steps = _Linked(body, maker)
    yield from (steps.too_far, steps.other_key, steps.other_act)
    yield lambda: (steps.together, steps.trace(steps.event))
    yield lambda: (steps.trace(steps.event, _failing(body.act, steps.act)), steps.trace(steps.event))


def order(body: ir.Order, maker: StepMaker) -> Iterator[Candidate]:
    calls = [maker.step(ir.Call(tools)) for tools in body.stages]
    yield lambda: (calls, [*calls[:-2], calls[-1], calls[-2]])
    yield lambda: (calls, calls[:-1])


def provenance(body: ir.Provenance, maker: StepMaker) -> Iterator[Candidate]:
    pattern = ir.Call(body.tools)
    call = maker.keyed(pattern, ir.Same((body.key,)))
    invented = maker.with_another_key(pattern, call, ir.Same((body.key,)))
    value = call.values[body.key]
    name = next((part for part in reversed(body.key.path) if isinstance(part, str)), sentence(body.key))

    def after(source: Draft) -> Pair:
        return [source, call], [source, invented]

    if body.sources != ir.Tools():
        yield lambda: after(maker.step(ir.Call(body.sources, "successful"), {ir.Field("result", (name,)): value}))
    if body.from_user:
        told = as_text(value[0] if isinstance(value, list) else value)
        yield lambda: after(Draft("user", maker.wording("sample.telling", name=name, value=told)))


def failure(definition: ir.Failure, maker: StepMaker) -> Iterator[Candidate]:
    failing = ir.Call(definition.tools, where=definition.condition)

    def near_miss() -> Pair:
        hit, miss = maker.near_miss(failing, maker.step(failing))
        return [miss], [hit]

    yield near_miss
    yield lambda: ([maker.step(ir.Call(definition.tools, where=ir.Not(definition.condition)))], [])
    yield lambda: ([], [maker.step(failing)])
