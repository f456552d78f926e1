"""The tests that ask someone else: a judge, an embedding model, or a function of the user's."""

import asyncio
import inspect
from pathlib import Path
from typing import Any, assert_never

from canary.diagnostics import CanaryError
from canary.engine.coverage import Coverage
from canary.engine.observed import Judge, Observed
from canary.engine.reply_conditions import Opinion
from canary.language import ir
from canary.language.values import Logged
from canary.language.verdicts import Undecided
from canary.support.redaction import excerpt
from canary.wording import Phrase, phrase

FUNCTION_TIMEOUT_SECONDS = 60


async def ask(test: ir.AskedTest, observed: Observed, judge: Judge | None, coverage: Coverage) -> Opinion:
    try:
        match test:
            case ir.Judged():
                return await _judged(test, observed, judge)
            case ir.Similar():
                return await _similar(test, observed, coverage)
            case ir.PythonCheck():
                return await _function(test, observed)
    except CanaryError as error:
        problem = error.diagnostics[0]
        return _unavailable(phrase("reply.unavailable.other", problem=problem.message, advice=problem.hint))
    assert_never(test)


def _unavailable(why: Phrase) -> Opinion:
    return Opinion(Undecided(why, unavailable=True), why)


async def _judged(test: ir.Judged, observed: Observed, judge: Judge | None) -> Opinion:
    if judge is None:
        return _unavailable(phrase("reply.unavailable.judge"))
    judgement = await judge.score(observed.question, observed.output, test.criteria)
    score, reason = judgement.score, excerpt(judgement.reason, 600)
    detail = phrase("reply.judged", score=f"{score:g}", threshold=test.threshold, reason=reason)
    return Opinion(score >= float(test.threshold), detail, score, "judge")


async def _similar(test: ir.Similar, observed: Observed, coverage: Coverage) -> Opinion:
    from canary.models.similarity import similarity

    found = await asyncio.to_thread(similarity, test.text, observed.output, test.model)
    if found.warning:
        coverage.add_warning(found.warning)
    score = round(found.score, 4)
    detail = phrase("reply.similarity", score=f"{score:g}", threshold=test.threshold, measure=found.measure)
    return Opinion(score >= float(test.threshold), detail, score, found.measure)


async def _function(test: ir.PythonCheck, observed: Observed) -> Opinion:
    from canary.support.user_code import call_function, describe_error, load_function

    function = load_function(test.function, Path(test.folder))
    offered = {
        "prompt": observed.question,
        "vars": dict(observed.variables),
        "steps": None if observed.steps is None else [step.own_fields() for step in observed.steps],
    }
    try:
        names = list(inspect.signature(function).parameters)[1:]
        wanted = {name: offered[name] for name in names if name in offered}
        returned = await call_function(function, observed.output, timeout=FUNCTION_TIMEOUT_SECONDS, **wanted)
    except AssertionError as error:
        reason = excerpt(str(error)) or phrase("reply.function_assert")
        return Opinion(False, phrase("reply.function_failed", function=test.function, reason=reason))
    except Exception as error:
        crash = describe_error(error)
        return _unavailable(phrase("reply.unavailable.function_raised", function=test.function, error=crash))
    return _read_return(test, returned)


def _read_return(test: ir.PythonCheck, returned: Any) -> Opinion:
    passed, reason = returned if isinstance(returned, tuple) and len(returned) == 2 else (returned, "")
    # numpy's boolean is `bool` by name alone.
    if type(passed).__name__ not in ("bool", "bool_"):
        return _unavailable(phrase("reply.unavailable.function_result", function=test.function, value=Logged(returned)))
    if said := excerpt(str(reason), 600):
        return Opinion(bool(passed), phrase("reply.function_said", reason=said))
    return Opinion(bool(passed), phrase("reply.function_returned", function=test.function, value=str(bool(passed))))
