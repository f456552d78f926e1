"""The `judge` engine's calls: the suite's judge rules on the answers that differ from every recorded one."""

import asyncio
import json
from collections.abc import Sequence
from contextlib import suppress

from canary.diagnostics import Diagnostic, InputError, UnavailableError, warning
from canary.documents.suite import DriftSettings, Suite
from canary.documents.suite_providers import borrow_judge
from canary.drift.case_check import ComparedTurn
from canary.drift.compare import Finding
from canary.drift.text.masks import mask_json, mask_text
from canary.providers.cache import open_cache
from canary.providers.context import ProviderContext
from canary.providers.judge import ModelJudge
from canary.providers.registry import open_provider
from canary.providers.spend import Spend
from canary.results.common import total
from canary.running.options import RunOptions
from canary.running.runner import Run
from canary.support.reasoning import split_reasoning
from canary.support.redaction import Redactor, excerpt, redacting

PASSING_SCORE = 0.7

_CRITERIA = """\
The reply means the same as the approved {answers} below. Other wording, order, tone or formatting is fine. \
A fact, amount, date, name, decision or instruction that is changed, missing or new is not.{several}

{recorded}"""
_SEVERAL = " They are samples of one bot: require only what all of them agree on."


def wants_judge(settings: DriftSettings) -> bool:
    return settings.engine == "judge" and "judge" not in settings.ignore


class DriftJudge:
    def __init__(self, suite: Suite, options: RunOptions) -> None:
        """Raises InputError if the judge is missing or misconfigured. Makes no calls."""
        spec = suite.judge or borrow_judge(suite.providers)
        if spec is None:
            raise InputError(
                "the judge engine needs a judge, and this suite has none",
                suite.providers[0].place,
                "add one, such as `judge: {name: anthropic, model: claude-haiku-4-5}`, or choose another engine",
            )
        borrowed = f"no `judge` is set, so {spec.key} judges the drift of its own answers"
        self.warnings: list[Diagnostic] = [] if suite.judge else [warning(borrowed, spec.place, "add a `judge`")]
        self._spend = Spend(options.budget_usd)
        cache = open_cache() if options.cache else None
        self._provider = open_provider(spec, ProviderContext(suite.access, cache, self._spend, options.max_workers))
        self._redactor = Redactor(self._provider.secrets, suite.redact)

    async def rule(self, turns: Sequence[ComparedTurn], run: Run) -> None:
        """Adds to each turn's findings. The judge and the run spend from one budget."""
        waiting = iter(turns)

        async def take_turns() -> None:
            for turn in waiting:
                await self._ask(turn)

        self._spend.spent = run.spend.spent
        with redacting(self._redactor):
            await asyncio.gather(*(take_turns() for _ in range(self._provider.max_workers)))
        run.spend.spent = self._spend.spent

    async def close(self) -> None:
        await self._provider.close()

    async def _ask(self, turn: ComparedTurn) -> None:
        judge, compared, sample = ModelJudge(self._provider), turn.compared, turn.sample
        try:
            judgement = await judge.score(turn.question, _masked(turn.current, turn.settings), _criteria(turn))
        except UnavailableError as error:
            compared.error = compared.error or UnavailableError(self._redactor.apply(error.diagnostics))
        else:
            if judgement.score < PASSING_SCORE:
                message = f"the judge scored it {judgement.score:g}, below {PASSING_SCORE}"
                reason = f": {excerpt(judgement.reason, 500)}" if judgement.reason else ""
                compared.findings.append(Finding("judge", message + reason, turn.recorded[0], turn.current))
        sample.judge_cost_usd = total([sample.judge_cost_usd, judge.cost_usd])
        sample.judge_input_tokens += judge.input_tokens
        sample.judge_output_tokens += judge.output_tokens


def _criteria(turn: ComparedTurn) -> str:
    answers = list(dict.fromkeys(_masked(answer, turn.settings) for answer in turn.recorded))
    return _CRITERIA.format(
        answers="answers" if len(answers) > 1 else "answer",
        several=_SEVERAL if len(answers) > 1 else "",
        recorded="\n\n".join(f"<approved>\n{answer}\n</approved>" for answer in answers),
    )


def _masked(answer: str, settings: DriftSettings) -> str:
    answer = split_reasoning(answer).answer
    if settings.mask_paths:
        with suppress(ValueError, RecursionError):
            masked = mask_json(json.loads(answer), settings.mask_patterns, settings.mask_paths)
            return json.dumps(masked, ensure_ascii=False)
    return mask_text(answer, settings.mask_patterns)
