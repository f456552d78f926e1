"""Holding one conversation with a bot, and laying it out as the engine reads it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec import structs

from canary.documents.suite import Case
from canary.engine.observed import Observed
from canary.providers.base import Attempt, Provider, Reply
from canary.providers.ending import Ending
from canary.results.common import total
from canary.running.answers import AnswerReader, broken_ending
from canary.running.expectations import expects_ending, reads_ending
from canary.running.faults import CaseFaults, Fault
from canary.traces.step import Step


@dataclass(slots=True)
class Exchange:
    user: str
    reply: Reply
    asked_at: float
    answered_at: float


@dataclass(slots=True)
class Dialogue:
    history: Sequence[Step] = ()
    exchanges: list[Exchange] = field(default_factory=list)
    fault: Fault | None = None
    """What ended it early."""
    doubt: Fault | None = None
    """A reply was not whole, and no assertion expected that. It is the error unless an assertion fails."""
    usable: int = 0
    """How many replies can be checked: all but a last one that is no answer."""
    unfinished: list[Reply] = field(default_factory=list)
    """What a model did, and charged for, in the turn that gave no reply."""

    @property
    def has_trace(self) -> bool:
        """Many bots write steps only when they call a tool, so steps on any turn show that this one has a trace."""
        return any(exchange.reply.steps is not None for exchange in self.exchanges)

    @property
    def has_gaps(self) -> bool:
        return self.has_trace and any(exchange.reply.steps is None for exchange in self.exchanges)

    def steps(self, turns: int) -> list[Step]:
        """New objects each time, because the engine writes to them."""
        steps = [structs.replace(step) for step in self.history]
        steps += (step for exchange in self.exchanges[:turns] for step in _steps_of(exchange))
        for index, step in enumerate(steps, 1):
            step.index = index
        return steps

    def observe(self, turns: range, case: Case) -> Observed:
        """The last reply of `turns`, with the latency, cost and tokens of them all."""
        replies = [self.exchanges[turn].reply for turn in turns]
        context = case.context if replies[-1].context is None else replies[-1].context
        return Observed(
            question=_question(self.history, self.exchanges[: turns.stop]),
            output=replies[-1].text,
            latency_ms=total(reply.latency_ms for reply in replies),
            cost_usd=total(reply.cost_usd for reply in replies),
            input_tokens=sum(reply.input_tokens for reply in replies),
            output_tokens=sum(reply.output_tokens for reply in replies),
            finish_reason=replies[-1].ending.reason,
            refused=replies[-1].ending.is_refusal,
            steps=self.steps(turns.stop) if self.has_trace else None,
            variables=case.variables,
            context=context if isinstance(context, list | dict | None) else [context] if str(context).strip() else [],
            seeded=len(self.history),
        )


async def talk(provider: Provider, case: Case, repeat: int) -> Dialogue:
    dialogue, reader = Dialogue(case.history), AnswerReader(case)
    attempt = Attempt(
        case.tools,
        case.variables,
        repeat,
        usable=reader.is_usable,
        on_unfinished=dialogue.unfinished.append,
        system_prompt=case.system_prompt,
        history=case.history,
        stops_in_turn=len(case.turns) if case.stop_at_tool_call else None,
    )
    with CaseFaults() as caught:
        conversation = provider.converse(attempt)
        for number, turn in enumerate(case.turns, 1):
            asked_at = time.time()
            reply = await conversation.send(turn.user)
            reply = reader.settle(_up_to_first_call(reply) if number == attempt.stops_in_turn else reply)
            dialogue.exchanges.append(Exchange(turn.user, reply, asked_at, time.time()))
            rules = turn.assertions + (case.assertions if number == len(case.turns) else ())
            if reply.ending.is_whole:
                dialogue.fault = reader.no_answer(reply)
            elif not reads_ending(rules):
                dialogue.fault = broken_ending(reply.ending)
            elif not expects_ending(rules, reply.ending):
                dialogue.doubt = dialogue.doubt or _in_turn(broken_ending(reply.ending), number, case)
            if dialogue.fault:
                break
            dialogue.usable += 1
    if fault := dialogue.fault or caught.fault:
        dialogue.fault = _in_turn(fault, dialogue.usable + 1, case)
    return dialogue


def _up_to_first_call(reply: Reply) -> Reply:
    """Cuts the reply at its first tool call, for a bot that could not be stopped there."""
    steps = reply.steps or []
    first = next((number for number, step in enumerate(steps, 1) if step.tool is not None), None)
    if reply.stopped or first is None:
        return reply
    return structs.replace(reply, text="", ending=Ending("whole", "tool_calls"), steps=steps[:first], stopped=True)


def _in_turn(fault: Fault, number: int, case: Case) -> Fault:
    if len(case.turns) > 1:
        fault.message = f"turn {number}: {fault.message}"
    return fault


def _question(history: Sequence[Step], exchanges: Sequence[Exchange]) -> str:
    *earlier, last = exchanges
    said = [f"{step.role.title()}: {step.content}\n" for step in history if step.role]
    said += (f"User: {exchange.user}\nAssistant: {exchange.reply.text}\n" for exchange in earlier)
    return f"{''.join(said)}User: {last.user}" if said else last.user


def _steps_of(exchange: Exchange) -> list[Step]:
    reply = exchange.reply
    between = [structs.replace(step) for step in reply.steps or ()]
    answer = Step(
        "message",
        role="assistant",
        content=reply.text,
        timestamp=exchange.answered_at,
        cost_usd=_rest(reply.cost_usd, between, "cost_usd"),
        input_tokens=_rest(reply.input_tokens, between, "input_tokens", estimated=reply.tokens_estimated),
        output_tokens=_rest(reply.output_tokens, between, "output_tokens", estimated=reply.tokens_estimated),
        duration_ms=_rest(reply.latency_ms, between, "duration_ms"),
    )
    return [Step("message", role="user", content=exchange.user, timestamp=exchange.asked_at), *between, answer]


def _rest(whole: float | None, steps: Sequence[Step], name: str, *, estimated: bool = False) -> Any:
    """The part of a reply's total that its steps do not already carry, so that sums count everything once."""
    carried = [amount for step in steps if (amount := getattr(step, name)) is not None]
    if whole is None or not carried:
        return whole
    return None if estimated else max(round(whole - sum(carried), 12), 0)
