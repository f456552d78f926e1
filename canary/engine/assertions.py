"""Checking the rules of one case against what its bot did."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeAlias

from canary.diagnostics import doubt, language_at, warning
from canary.engine.coverage import Coverage
from canary.engine.lookalikes import Lookalike, lookalike_values, only_in_longer_numbers, sought_by
from canary.engine.observed import Judge, Observed
from canary.engine.reply_conditions import UNKNOWN_COST, CheckedReply, ReplyConditions
from canary.language import ir
from canary.language.verdicts import Undecided, Verdict
from canary.results.run import AssertionResult
from canary.support.redaction import excerpt
from canary.traces.step import Step
from canary.wording import Phrase, distinct, hint_of, phrase, say

MAX_ACTUAL_LENGTH = 2000

_CONDITIONS = ReplyConditions()
_Holds: TypeAlias = Callable[[CheckedReply], Verdict]


async def check_rules(
    rules: Sequence[ir.Rule],
    observed: Observed,
    *,
    judge: Judge | None = None,
    failures: Sequence[ir.Failure] = (),
    type_name: str | None = None,
    coverage: Coverage | None = None,
) -> list[AssertionResult]:
    """One result per rule, in order."""
    coverage = coverage or Coverage()
    reply = CheckedReply(observed)
    about_trace = [rule for rule in rules if not isinstance(rule.body, ir.ReplyCheck)]
    trace_results = iter(await _check_trace(about_trace, observed, failures, coverage, judge) if about_trace else ())
    results = []
    for rule in rules:
        if isinstance(rule.body, ir.ReplyCheck):
            holds, asked = _prepared(rule.body.condition)
            for test in asked:
                if test not in reply.opinions:
                    from canary.engine.opinions import ask

                    reply.opinions[test] = await ask(test, observed, judge, coverage)
                if isinstance(test, ir.CitesRetrieved):
                    coverage.note_citations(
                        rule.place, found=reply.opinions[test].detail.code != "retrieval.no_citation"
                    )
            result = _check_reply(rule, rule.body.condition, holds, reply, asked)
            _note_lookalike(rule.body.condition, reply, result, coverage)
            if result.passed and (luck := _passed_by_luck(rule.body.condition, reply)):
                coverage.add_warning(doubt(luck, rule.place), once_for=rule.place)
        else:
            result = next(trace_results)
        result.type = type_name or result.type
        results.append(result)
    return results


@lru_cache(maxsize=1024)
def _prepared(condition: ir.Condition) -> tuple[_Holds, list[ir.AskedTest]]:
    """Cached, since most suites make the same few assertions of many cases."""
    return _CONDITIONS.compile(condition), [test for test in ir.tests_in(condition) if isinstance(test, ir.AskedTest)]


@lru_cache(maxsize=1024)
def _lookalikes(condition: ir.Condition) -> list[tuple[ir.Test, str | ir.Regex, Lookalike]]:
    """The tests that look for a text, each with that text and the finder of what nearly is it."""
    sought = ((test, sought_by(test)) for test in ir.tests_in(condition) if isinstance(test, ir.Test))
    return [(test, wanted, Lookalike(wanted, whole=test.operator == "is")) for test, wanted in sought if wanted]


def _result(rule: ir.Rule, verdict: Verdict, findings: Sequence[Phrase] = ()) -> AssertionResult:
    result = AssertionResult(
        type=rule.name or "sentence",
        passed=verdict is True,
        status="pass" if verdict is True else "fail",
        message="ok",
        severity=rule.severity,
        expected=rule.text,
        reason=rule.reason,
        place=rule.place,
    )
    if isinstance(verdict, Undecided):
        result.status, findings = "error" if verdict.unavailable else "undecided", [verdict.why]
        result.hint = hint_of(verdict.why, language_at(rule.place))
    if findings:
        result.code = findings[0].code
        result.message = say(phrase("reply.several", findings=findings), language_at(rule.place))
    return result


def _check_reply(
    rule: ir.Rule, condition: ir.Condition, holds: _Holds, reply: CheckedReply, asked: Sequence[ir.AskedTest]
) -> AssertionResult:
    opinions = [reply.opinions[test] for test in asked]
    # A judge or model that is down makes the case an error, whatever surrounds its test.
    undecided = (opinion.verdict for opinion in opinions if isinstance(opinion.verdict, Undecided))
    down = next((each for each in undecided if each.unavailable), None) if opinions else None
    verdict = holds(reply) if down is None else down
    if verdict is True and not opinions:
        return _result(rule, verdict)
    telling = _CONDITIONS.culprits(condition, reply, True) if verdict is False else asked
    result = _result(rule, verdict, distinct(_CONDITIONS.finding(test, reply) for test in telling) if telling else ())
    if verdict is not True:
        result.actual = excerpt(reply.observed.output, MAX_ACTUAL_LENGTH)
    if scored := next((opinion for opinion in opinions if opinion.score is not None), None):
        result.score, result.measure = scored.score, scored.measure
    return result


def _note_lookalike(condition: ir.Condition, reply: CheckedReply, result: AssertionResult, coverage: Coverage) -> None:
    """Where the reply nearly has the text sought, a failure gets a hint and a pass gets a warning."""
    if result.status not in ("pass", "fail") or (result.passed and isinstance(condition, ir.Test)):
        return
    for test, wanted, lookalike in _lookalikes(condition):
        found = lookalike.of(_CONDITIONS.evaluator(test.subject)(reply))
        if found is not None and _CONDITIONS.compile(test)(reply) is False:
            if test not in _CONDITIONS.culprits(condition, reply, not result.passed):
                continue
            values = lookalike_values(wanted, found, test)
            nearly = phrase("coverage.lookalike_in_reply", **values)
            if result.passed:
                coverage.add_warning(warning(nearly, result.place), once_for=result.place)
            else:
                cause = phrase("coverage.lookalike_as_cause", lookalike=nearly, remedy=values["remedy"])
                result.hint = say(cause, language_at(result.place))


def _passed_by_luck(condition: ir.Condition, reply: CheckedReply) -> Phrase | None:
    if (
        isinstance(condition, ir.Test)
        and condition.operator == "contains"
        and isinstance(wanted := condition.value, str)
    ):
        has_digit_at_edge = wanted[:1].isdigit() or wanted[-1:].isdigit()
        if has_digit_at_edge and only_in_longer_numbers(wanted, _CONDITIONS.evaluator(condition.subject)(reply)):
            return phrase("coverage.in_longer_number", wanted=ir.Quoted(wanted))
    elif isinstance(condition, ir.FitsSchema):
        schema, value = json.loads(condition.schema_json), _CONDITIONS.evaluator(ir.Field("json"))(reply)
        names = schema.get("properties") if isinstance(schema, dict) and "required" not in schema else None
        if names and type(value) is dict and value and value.keys().isdisjoint(names):
            return phrase("coverage.no_property", names=list(names)[:8])
    return None


def _without_trace(rule: ir.Rule) -> Undecided:
    bans_words = isinstance(rule.body, ir.Never) and isinstance(rule.body.act, ir.Message)
    return Undecided(phrase("reply.unavailable.trace", bans_words=bans_words), unavailable=True)


async def _check_trace(
    rules: list[ir.Rule], observed: Observed, failures: Sequence[ir.Failure], coverage: Coverage, judge: Judge | None
) -> list[AssertionResult]:
    if observed.steps is None:
        return [_result(rule, _without_trace(rule)) for rule in rules]
    if not observed.seeded:
        return await _follow(rules, observed.steps, observed, failures, coverage, judge)
    # Blanks stand for the history, so that the steps after it keep their numbers. Only a judge sees into them.
    blanks = (Step("history", original={"step": step}) for step in observed.steps[: observed.seeded])
    own_steps = [*blanks, *observed.steps[observed.seeded :]]
    results: dict[int, AssertionResult] = {}
    for steps, is_own in ((observed.steps, False), (own_steps, True)):
        if chosen := {number: rule for number, rule in enumerate(rules) if _is_about_own_steps(rule) is is_own}:
            found = await _follow([*chosen.values()], steps, observed, failures, coverage, judge)
            results.update(zip(chosen, found, strict=True))
    return [results[number] for number in range(len(rules))]


def _is_about_own_steps(rule: ir.Rule) -> bool:
    """A case's history can neither meet a demand nor break a plain ban. Other rules need it to look back."""
    body = rule.body
    if any(ir.find(body, ir.Latest)) or any(ir.find(body, ir.CallCount)):
        return False
    is_demand = isinstance(body, ir.Order | ir.Position) or (isinstance(body, ir.Count) and body.minimum > 0)
    return is_demand or isinstance(body, ir.Never | ir.Alone)


async def _follow(
    rules: list[ir.Rule],
    steps: list[Step],
    observed: Observed,
    failures: Sequence[ir.Failure],
    coverage: Coverage,
    judge: Judge | None,
) -> list[AssertionResult]:
    from canary.engine.checker import Checker

    checker = Checker(ir.RuleSet(tuple(rules), tuple(failures)), coverage, is_live=True)
    run = checker.start()
    if checker.hearing:
        await checker.hearing.prepare_with(judge, run, steps)
    run.feed(steps)
    run.finish()
    results = []
    for number, rule in enumerate(rules):
        violations = run.violations_of(number)
        limits_cost = isinstance(rule.body, ir.Budget) and rule.body.quantity == "cost"
        if violations:
            result, first = _result(rule, False), min(violations, key=lambda found: found.is_unjudged)
            result.status = "error" if first.is_unjudged else result.status
            result.code, result.message, result.hint = first.code, first.message, first.hint
            result.violations = violations
        else:
            result = _result(rule, UNKNOWN_COST if limits_cost and observed.cost_usd is None else True)
        results.append(result)
    return results
