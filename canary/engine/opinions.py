"""The tests that ask someone else: a judge, an embedding model, or a function of the user's."""

import asyncio
import json
from typing import Any, assert_never

from canary.diagnostics import CanaryError
from canary.engine.coverage import Coverage
from canary.engine.observed import Evidence, Judge, Observed
from canary.engine.reply_conditions import Opinion, unavailable
from canary.language import ir
from canary.support.redaction import excerpt
from canary.wording import phrase

MAX_EVIDENCE_CHARACTERS = 100_000


async def ask(test: ir.AskedTest, observed: Observed, judge: Judge | None, coverage: Coverage) -> Opinion:
    try:
        match test:
            case ir.Judged():
                return await _judged(test, observed, judge)
            case ir.Similar():
                return await _similar(test, observed, coverage)
            case ir.PythonCheck():
                from canary.engine.python_checks import run_check

                return await run_check(test, observed)
            case ir.Grounded() | ir.CitesRetrieved() | ir.Retrieved():
                from canary.engine.retrieval.opinions import retrieval_opinion

                return await asyncio.to_thread(retrieval_opinion, test, observed)
    except CanaryError as error:
        problem = error.diagnostics[0]
        return unavailable(phrase("reply.unavailable.other", problem=problem.message, advice=problem.hint))
    assert_never(test)


async def _judged(test: ir.Judged, observed: Observed, judge: Judge | None) -> Opinion:
    if judge is None:
        return unavailable(phrase("reply.unavailable.judge"))
    judgement = await judge.score(observed.question, observed.output, test.criteria, _evidence(observed))
    score, reason = judgement.score, excerpt(judgement.reason, 600)
    detail = phrase("reply.judged", score=f"{score:g}", threshold=test.threshold, reason=reason)
    return Opinion(score >= float(test.threshold), detail, score, "judge")


def _evidence(observed: Observed) -> Evidence:
    calls = [
        {"tool": step.tool, "args": step.args, "result": step.result} | ({"error": step.error} if step.error else {})
        for step in observed.steps or ()
        if step.tool is not None
    ]
    context = [observed.context] if isinstance(observed.context, dict) else observed.context
    evidence: Evidence = [] if context is None else [("context", _listed(context) or "(nothing was retrieved)")]
    return [*evidence, ("tool_calls", _listed(calls))] if calls else evidence


def _listed(items: list[Any]) -> str:
    text = "\n\n".join(
        item if isinstance(item, str) else json.dumps(item, ensure_ascii=False, default=str) for item in items
    )
    cut = "\n(the rest is left out)" if len(text) > MAX_EVIDENCE_CHARACTERS else ""
    return text[:MAX_EVIDENCE_CHARACTERS].encode(errors="replace").decode() + cut


async def _similar(test: ir.Similar, observed: Observed, coverage: Coverage) -> Opinion:
    from canary.models.similarity import similarity

    found = await asyncio.to_thread(similarity, test.text, observed.output, test.model)
    if found.warning:
        coverage.add_warning(found.warning)
    score = round(found.score, 4)
    detail = phrase("reply.similarity", score=f"{score:g}", threshold=test.threshold, measure=found.measure)
    return Opinion(score >= float(test.threshold), detail, score, found.measure)
