"""How many answers `record` keeps for each case."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from canary.diagnostics import UnavailableError
from canary.documents.suite import Case, DriftSettings, Suite
from canary.drift.baseline import RecordedSample, is_answered, recorded_sample
from canary.drift.text.answer import read_answer
from canary.drift.tool_calls import masked_calls
from canary.results.run import Sample
from canary.running.runner import Run

FIRST_ASKED = 2
KEPT_WHERE_THEY_DIFFER = 5

Samples = int | Literal["auto"]


def most_samples(case: Case) -> int:
    return KEPT_WHERE_THEY_DIFFER if case.drift.samples == "auto" else case.drift.samples or case.repeat


def samples_to_keep(case: Case, recorded: int, answers: Sequence[Sample]) -> int:
    """The number of samples for re-recording a case: at least as many as now, unless the suite sets a number."""
    if case.drift.samples != "auto":
        return case.drift.samples or max(case.repeat, recorded)
    differ = samples_differ([recorded_sample(each) for each in answers if is_answered(each)], case.drift)
    return KEPT_WHERE_THEY_DIFFER if differ else FIRST_ASKED


def with_samples(suite: Suite, samples: Samples | None) -> Suite:
    """Sets each case's `repeat` to the number of answers that `record` asks for first.

    `samples` overrides the suite.
    """

    def repeated(case: Case) -> Case:
        wanted = samples or case.drift.samples or case.repeat
        repeat = FIRST_ASKED if wanted == "auto" else wanted
        return replace(case, repeat=repeat, min_pass_rate=1, drift=replace(case.drift, samples=wanted))

    return replace(suite, cases=tuple(map(repeated, suite.cases)))


async def gather(run: Run, answers: dict[str, list[Sample]]) -> None:
    """Fills `answers` by case key. Stops asking once an answer is missing, since nothing will be recorded."""
    jobs = [job for job in run.results if job.case.skip is None]
    answers.update({job.key: list(run.results[job].samples) for job in jobs})
    varying = [
        job
        for job in jobs
        if job.case.drift.samples == "auto"
        and samples_differ(list(map(recorded_sample, answers[job.key])), job.case.drift)
    ]
    for _ in range(KEPT_WHERE_THEY_DIFFER - FIRST_ASKED):
        if not all(is_answered(sample) for samples in answers.values() for sample in samples):
            return
        for job, sample in (await run.ask_again(varying)).items():
            answers[job.key].append(sample)


def samples_differ(samples: Sequence[RecordedSample], settings: DriftSettings) -> bool:
    """Whether the samples differ in their replies or tool calls, after masking."""
    if len({(tuple(each.replies), repr(each.tool_calls)) for each in samples}) < 2:
        return False
    try:
        seen = [
            ([read_answer(reply, settings) for reply in each.replies], masked_calls(each.tool_calls, settings))
            for each in samples
        ]
    except UnavailableError:
        return True
    return any(each != seen[0] for each in seen)
