"""Pairs of traces for a rule about the shape of a conversation: what comes first or last, and what stands alone."""

from collections.abc import Iterator

from canary.authoring.explain.drafts import Draft
from canary.authoring.explain.order_pairs import Candidate
from canary.authoring.explain.step_maker import StepMaker
from canary.language import ir

_BATCH = ir.Field("step", ("batch",))


def position(body: ir.Position, maker: StepMaker) -> Iterator[Candidate]:
    step = maker.step(body.act)

    def beside(other: Draft) -> tuple[list[Draft], list[Draft]]:
        return ([step, other], [other, step]) if body.at == "first" else ([other, step], [step, other])

    if isinstance(act := body.act, ir.Call):
        yield lambda: beside(maker.other_call(act.tools))
    yield lambda: beside(maker.near_miss(body.act, step)[1])
    yield lambda: ([step], [maker.other_message("user")])


def alone(body: ir.Alone, maker: StepMaker) -> Iterator[Candidate]:
    call = maker.step(ir.Call(ir.ANY_TOOL))
    first = maker.other_call(ir.Tools.named(call.text)) if body.without == "calls" else maker.other_message("assistant")
    opening = first.having(_BATCH, 1)
    yield lambda: ([opening, call.having(_BATCH, 2)], [opening, call.having(_BATCH, 1)])
