"""`record`: from a suite's answers to an update of the baseline."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from canary.diagnostics import Diagnostic, InputError, warning
from canary.documents.suite import Suite
from canary.drift.baseline import EMPTY, RecordedCase, is_answered, recorded_case, withheld
from canary.drift.matching import BaselineMatch
from canary.drift.sampling import Samples, gather, with_samples
from canary.drift.sources import Snapshot
from canary.drift.updating import Update
from canary.results.common import PASSED, UNEVALUATED
from canary.results.run import CaseResult, Sample
from canary.results.summaries import summarize
from canary.running.options import RunOptions
from canary.running.runner import Progress, run_suites
from canary.running.selection import EXACTLY, jobs_of, select

MAX_ERRORS_SHOWN = 10
MAX_CASES_NAMED = 20


class Recording(Struct, frozen=True):
    exit_code: int
    diagnostics: list[Diagnostic]
    update: Update | None = None
    """None if any answer is missing: then nothing may be written."""
    notes: Sequence[str] = ()
    """Shown after the baseline is written. Unlike warnings, notes do not fail under --strict."""


def record_suite(
    suite: Suite,
    snapshot: Snapshot,
    options: RunOptions,
    samples: Samples | None = None,
    progress: Progress | None = None,
) -> Recording:
    """Gathers the answers and writes nothing. Raises InputError before any call."""
    suite = with_samples(suite, samples)
    match = BaselineMatch.of(suite, snapshot)
    selective = bool(options.keywords or options.tags)
    # A vanished case matches no selection, so it can only be removed on its own by its exact key.
    removed = [key for key in match.vanished if not selective or EXACTLY + key in options.keywords]
    keywords = [each for each in options.keywords if not (each.startswith(EXACTLY) and each[1:] in removed)]
    asked: dict[str, list[Sample]] = {}
    if options.keywords and not keywords:
        run = summarize(suite.name, [])
    else:
        options = replace(options, keywords=keywords, assertions=False, command="record")
        refuse_all_skipped(suite, options, "recorded")
        run = run_suites([suite], options, progress, lambda run: gather(run, asked))
    faults = [fault for case in run.results if (fault := why_unrecordable(case, asked.get(case.key, case.samples)))]
    if run.exit_code != PASSED or faults:
        cause = f"{len(faults)} of {len(run.results)} cases gave no answer" if faults else "the run was cut short"
        hint = "to keep the answers that did come, run the same command with --resume" if options.keep_state else None
        unchanged = Diagnostic(f"{cause}, so {snapshot.title} was not changed", hint=hint)
        return Recording(run.exit_code or UNEVALUATED, [*run.warnings, *faults[:MAX_ERRORS_SHOWN], unchanged])
    answers = {key: recorded_case(each) for key, each in asked.items()}
    update = Update.at(match.destination, snapshot.baseline or EMPTY, dict.fromkeys(removed) | answers, match.vanished)
    warnings, notes = [*run.warnings, *_cautions(match, answers)], []
    if gone := [key for key, case in update.changes.items() if case is None]:
        # On a shared baseline, these cases may be a teammate's, from another branch.
        if snapshot.server and not selective:
            hint = "to keep them, record only some cases with -k or --tag, or use another --baseline"
            message = f"recording removes from {snapshot.title} what is not in this suite: {_named(gone)}"
            warnings.append(warning(message, hint=hint))
        else:
            notes.append(f"Removed, as no longer in the suite: {_named(gone)}")
    if loose := _cases_with_little_in_common(suite, answers):
        notes.append(
            "The samples of these cases have so little in common that `check` will require almost nothing of them. "
            f"Record them again if a sample is a stray, or give them assertions: {_named(loose)}"
        )
    return Recording(PASSED, warnings, update, notes)


def _named(keys: Sequence[str]) -> str:
    more = len(keys) - MAX_CASES_NAMED
    return ", ".join(keys[:MAX_CASES_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _cases_with_little_in_common(suite: Suite, answers: dict[str, RecordedCase]) -> list[str]:
    varied = {
        key: turns
        for key, case in answers.items()
        if (turns := [set(turn) for turn in zip(*(each.replies for each in case.samples), strict=False)])
        and any(len(replies) > 1 for replies in turns)
    }
    if not varied:
        return []
    from canary.drift.text.sample_overlap import share_little

    settings = {job.key: job.case.drift for job in jobs_of(suite)}
    return [key for key, turns in varied.items() if any(share_little(replies, settings[key]) for replies in turns)]


def refuse_all_skipped(suite: Suite, options: RunOptions, done: str) -> None:
    jobs = select([suite], options).unsharded
    if all(job.case.skip is not None for job in jobs):
        raise InputError(
            f"every selected case is skipped, so nothing can be {done}", jobs[0].case.place, "remove `skip` from a case"
        )


def why_unrecordable(case: CaseResult, samples: Sequence[Sample]) -> Diagnostic | None:
    """Why these answers cannot be recorded."""
    for sample in samples:
        if not is_answered(sample):
            return Diagnostic(f"{case.key}: {sample.error}", case.row or case.place, sample.hint)
        if error := withheld(sample):
            (why,) = error.diagnostics
            return Diagnostic(f"{case.key}: {why.message}", case.row or case.place, why.hint)
    return None


def _cautions(match: BaselineMatch, answers: dict[str, RecordedCase]) -> Iterator[Diagnostic]:
    if not (recording := match.recording):
        return
    own_name = "if they are different suites, give each its own `name`"
    if match.is_own and recording.cases and match.keys.isdisjoint(recording.cases):
        yield warning(f"none of the cases recorded for '{recording.name}' so far is in this suite", hint=own_name)
    elif not match.is_own and recording.name == match.suite.name:
        other = match.other_file or "another suite"
        yield warning(f"{other} is also named '{recording.name}'; the answers of both are kept", hint=own_name)
    chosen = {job.key for job in jobs_of(match.suite) if job.case.drift.samples != "auto"} if match.is_own else set()
    before = {key: len(case.samples) for key, case in recording.cases.items() if key in chosen}
    if lost := [before[key] for key, case in answers.items() if len(case.samples) < before.get(key, 0)]:
        yield warning(
            f"{len(lost)} of the cases now have fewer samples than before, so `check` allows them less variation",
            hint=f"record with --repeat {max(lost)} to keep as many",
        )
