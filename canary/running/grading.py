"""From a conversation to a sample: its assertions checked, its figures added up."""

from collections.abc import Sequence
from typing import Any

from msgspec import structs

from canary.documents.suite import Case, Todo
from canary.engine.assertions import check_rules
from canary.engine.coverage import Coverage
from canary.engine.observed import Judge, Observed
from canary.language.ir import Rule
from canary.providers.judge import ModelJudge
from canary.results.common import Status, total
from canary.results.run import AssertionResult, Sample, ToolCall
from canary.running.dialogue import Dialogue
from canary.running.faults import CaseFaults, Fault
from canary.support.reasoning import join_reasoning
from canary.support.redaction import MASK, excerpt
from canary.traces.step import Step
from canary.traces.views import view


async def grade(case: Case, dialogue: Dialogue, judge: ModelJudge | None, coverage: Coverage, *, check: bool) -> Sample:
    sample = Sample(status="error")
    with CaseFaults() as caught:
        if dialogue.exchanges:
            whole = dialogue.observe(range(len(dialogue.exchanges)), case)
            if check:
                sample.assertions = await _check(case, dialogue, whole, judge, coverage)
            _describe(sample, dialogue, whole)
        if dialogue.fault and len(dialogue.exchanges) == dialogue.usable < len(case.turns):
            _describe_unanswered_turn(sample, case, dialogue)
    deciding = [result for result in sample.assertions if result.severity == "error" and not result.passed]
    fault = dialogue.fault or caught.fault or _first_fault(deciding) or (None if deciding else dialogue.doubt)
    if fault:
        sample.error, sample.hint = fault.message or "no reason was given", fault.hint
    sample.status = _status(deciding, fault)
    if judge:
        sample.judge_cost_usd = judge.cost_usd
        sample.judge_input_tokens, sample.judge_output_tokens = judge.input_tokens, judge.output_tokens
    return sample


async def _check(
    case: Case, dialogue: Dialogue, whole: Observed, judge: Judge | None, coverage: Coverage
) -> list[AssertionResult]:
    async def check(rules: Sequence[Rule], observed: Observed, type_name: str | None = None) -> list[AssertionResult]:
        return await check_rules(
            rules, observed, judge=judge, failures=case.failures, type_name=type_name, coverage=coverage
        )

    results = []
    for index, turn in enumerate(case.turns[: dialogue.usable]):
        if turn.assertions:
            for result in await check(turn.assertions, dialogue.observe(range(index, index + 1), case)):
                result.turn = index + 1
                results.append(result)
    if case.assertions and not dialogue.fault:
        results += await check(case.assertions, whole)
    if case.policy_rules and not dialogue.fault:
        results += await check(case.policy_rules, whole, "policy")
    return [*results, *map(_left_to_do, case.todo)]


def _left_to_do(todo: Todo) -> AssertionResult:
    message, hint = f"this is still to do: {excerpt(todo.text)}", "do it, and then remove it from `todo`"
    return AssertionResult(type="todo", passed=False, status="error", message=message, hint=hint, place=todo.place)


def _describe(sample: Sample, dialogue: Dialogue, whole: Observed) -> None:
    replies = [exchange.reply for exchange in dialogue.exchanges]
    sample.output = whole.output
    sample.reasoning = join_reasoning(*(reply.reasoning for reply in replies))
    sample.finish_reason = whole.finish_reason
    sample.refused = replies[-1].ending.is_refusal
    sample.latency_ms = whole.latency_ms
    sample.cost_usd = whole.cost_usd
    sample.saved_usd = sum(reply.cost_usd or 0 for reply in replies if reply.cached)
    sample.input_tokens = whole.input_tokens
    sample.output_tokens = whole.output_tokens
    sample.reasoning_tokens = sum(reply.reasoning_tokens for reply in replies)
    sample.tokens_estimated = any(reply.tokens_estimated for reply in replies)
    sample.cached = all(reply.cached for reply in replies)
    if whole.steps is not None:
        sample.tool_calls = [
            ToolCall(step.tool, _numbers_masked(step.args), step.failed)
            for step in whole.steps
            if step.tool is not None
        ]
    several_turns = len(replies) > 1 or (dialogue.fault is not None and dialogue.usable > 0)
    if several_turns:
        sample.replies = [reply.text for reply in replies]
    if several_turns or replies[0].steps or dialogue.history:
        sample.conversation = [view(step) for step in whole.steps or dialogue.steps(len(replies))]


def _describe_unanswered_turn(sample: Sample, case: Case, dialogue: Dialogue) -> None:
    """A turn with no reply may still have been paid for, as when a model calls tools without end."""
    for reply in dialogue.unfinished:
        sample.cost_usd = total([sample.cost_usd if dialogue.exchanges else 0, reply.cost_usd])
        sample.input_tokens = (sample.input_tokens or 0) + reply.input_tokens
        sample.output_tokens = (sample.output_tokens or 0) + reply.output_tokens
        sample.reasoning_tokens += reply.reasoning_tokens
        sample.tokens_estimated |= reply.tokens_estimated
        sample.cached = False
    steps = [step for reply in dialogue.unfinished for step in reply.steps or ()]
    if steps or len(case.turns) > 1:
        asked = Step("message", role="user", content=case.turns[dialogue.usable].user)
        for index, step in enumerate([asked, *steps], len(sample.conversation) + 1):
            sample.conversation.append(view(structs.replace(step, index=index)))


def _numbers_masked(value: Any) -> Any:
    """Masking a result covers only its text, and a tool may take a card or phone number as a number."""
    if isinstance(value, dict):
        return {name: _numbers_masked(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_numbers_masked, value))
    if type(value) in (int, float) and MASK in (shown := excerpt(str(value))):
        return shown
    return value


def _first_fault(deciding: Sequence[AssertionResult]) -> Fault | None:
    return next((Fault(result.message, result.hint) for result in deciding if result.status == "error"), None)


def _status(deciding: Sequence[AssertionResult], fault: Fault | None) -> Status:
    """A failure stands whatever else could not be evaluated."""
    if any(result.status != "error" for result in deciding):
        return "fail"
    return "error" if fault else "pass"
