"""What changed between recorded answers and a new one."""

from collections.abc import Sequence
from functools import cache

from msgspec import Struct

from canary.diagnostics import UnavailableError
from canary.documents.suite import DriftSettings
from canary.drift.conflicts import Changes, Conflict, conflicts, standing_out, still_differs
from canary.drift.engines import Inferring, Reviewer
from canary.drift.kinds import DEFAULT_ENGINE, ENGINES, INFERRING_ENGINES
from canary.drift.text.answer import Answer, read_answer
from canary.drift.text.change import Change


class Finding(Struct, frozen=True):
    kind: str
    message: str
    recorded: str | None = None
    current: str | None = None


class ComparedReply(Struct, kw_only=True):
    engine: str
    """The engine that actually ran, which may be weaker than the one asked for."""
    differs: bool = False
    """False where the masked answer equals a recorded sample."""
    findings: list[Finding] = []
    """If the samples vary, only conflicts with what they all agree on."""
    conflicts: list[Conflict] = []
    """What a further answer must show, to confirm the findings."""
    unusual: list[list[Finding]] = []
    """If the samples vary: how each sample, and lastly the new answer, differs from all the others."""
    error: UnavailableError | None = None
    """Why the comparison could not be finished. Findings made before the error still count."""


def compare(
    recorded: Sequence[str],
    current: str,
    settings: DriftSettings,
    reviewer: Reviewer,
    to_confirm: Sequence[Conflict] | None = None,
    *,
    bot_varies: bool = False,
) -> ComparedReply:
    """Compares a new answer with the recorded samples.

    If `to_confirm` is given, this is a further answer, and only those conflicts are checked. `bot_varies` means that
    identical samples may be identical by luck, so an answer that only adds detail is allowed.
    """
    compared = ComparedReply(engine=settings.engine or DEFAULT_ENGINE)
    if set(recorded) == {current}:
        return compared
    try:
        samples, answer = [read_answer(text, settings) for text in recorded], read_answer(current, settings)
        compared.differs = answer not in samples
        if len(set(samples)) > 1:
            _compare_with_several(compared, samples, answer, settings, reviewer, to_confirm)
        elif compared.differs:
            review = reviewer.review(samples[0], answer, settings)
            compared.engine, compared.error = review.engine, review.error
            changes = [change for change in review.changes if not (bot_varies and change.elaborates)]
            if to_confirm is None or (to_confirm and still_differs(to_confirm, answer, changes)):
                compared.findings = _findings(changes, settings)
                compared.conflicts = [Conflict(samples[0], each) for each in _reported(changes, settings)]
    except UnavailableError as error:
        compared.error = None if current in recorded else error
    return compared


def _compare_with_several(
    compared: ComparedReply,
    samples: Sequence[Answer],
    answer: Answer,
    settings: DriftSettings,
    reviewer: Reviewer,
    to_confirm: Sequence[Conflict] | None,
) -> None:
    def changes(infer: Inferring) -> Changes:
        @cache
        def between(recorded: Answer, current: Answer) -> list[Change]:
            review = reviewer.review(recorded, current, settings, infer)
            compared.engine = min(compared.engine, review.engine, key=ENGINES.index)
            if review.error:
                raise review.error
            return review.changes

        return between

    by_rules = changes("nothing")
    in_full = changes("conflicts") if compared.engine in INFERRING_ENGINES else by_rules
    if to_confirm is not None:
        compared.conflicts = [
            each
            for each in to_confirm
            if compared.differs and each.persists(answer, lambda sample: in_full(sample, answer))
        ]
    else:
        compared.unusual = [_findings(found, settings) for found in standing_out(samples, answer, by_rules)]
        found = conflicts(samples, answer, by_rules, in_full, settings.ignore) if compared.differs else []
        compared.conflicts = found
    compared.findings = _findings([each.change for each in compared.conflicts], settings)


def _findings(changes: Sequence[Change], settings: DriftSettings) -> list[Finding]:
    findings = (
        Finding(each.kind, _message(each), each.recorded, each.current) for each in _reported(changes, settings)
    )
    return list(dict.fromkeys(findings))


def _reported(changes: Sequence[Change], settings: DriftSettings) -> list[Change]:
    return [change for change in _without_repeats(changes, settings) if change.kind not in settings.ignore]


def _message(change: Change) -> str:
    return f"in {change.path}, {change.message}" if change.path and change.kind != "json" else change.message


def _without_repeats(changes: Sequence[Change], settings: DriftSettings) -> list[Change]:
    """Drops findings that repeat another: for a dropped sentence, its numbers and the lower similarity score."""
    dropped = {change.recorded for change in changes if change.kind == "dropped"}
    added = {change.current for change in changes if change.kind == "added"}
    explained = {change.path for change in changes if change.kind != "similarity"}
    by_rules = [change for change in changes if change.kind not in ("contradiction", "similarity")]
    explained_by_rules = {change.recorded for change in by_rules}
    named = {change.recorded for change in by_rules if change.kind != "meaning"}

    def is_echo(change: Change) -> bool:
        if change.kind == "similarity":
            return settings.similarity_threshold is None and change.path in explained
        if change.kind == "contradiction":
            return change.recorded in explained_by_rules
        if change.kind == "meaning":
            return change.recorded in named
        if change.kind in ("dropped", "added", "truncation"):
            return False
        return change.recorded in dropped if change.subject else change.current in added

    kept = [change for change in changes if not is_echo(change)]
    first = {change.recorded: change for change in reversed(kept) if change.kind == "meaning"}
    return [change for change in kept if change.kind != "meaning" or change is first[change.recorded]]
