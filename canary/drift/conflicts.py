"""Compares a new answer with recorded samples that differ from each other."""

import random
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from canary.drift.text.answer import Answer
from canary.drift.text.change import Change
from canary.drift.text.sample_variation import SampleVariation
from canary.drift.text.substitutions import substitutions, tokens_in
from canary.models.similarity import character_overlap

MAX_SCORED = 9
"""The most samples to score, since scoring reviews every pair of answers."""
SAMPLES_TRIED = 3
"""How many of the nearest samples are searched for a conflict, in case the nearest is an outlier."""
MAX_SUBSTITUTIONS = 10
MOST_SILENT = 0.25
"""The share of the samples that may say nothing on a point on which the others agree."""

Changes = Callable[[Answer, Answer], list[Change]]
"""Gives the changes from a recorded answer to another answer."""


class Conflict(Struct, frozen=True):
    sample: Answer
    change: Change
    lost: frozenset[str] = frozenset()
    """The words that were replaced, for a conflict that was found as a substitution."""

    def persists(self, answer: Answer, changes: Callable[[Answer], Sequence[Change]]) -> bool:
        """Whether a later answer has this conflict too. `changes` gives the changes from a sample to that answer."""
        if self.lost:
            return self.lost.isdisjoint(tokens_in(answer))
        first = self.change
        alike = (
            each
            for each in changes(self.sample)
            if each.point == first.point and (each.disputed or each.kind == first.kind)
        )
        # An addition persists only if its words are the same. A different addition each time is just variation.
        is_addition = not first.subject and not first.disputed and first.score is None
        return any(not is_addition or each.current == first.current for each in alike)


def still_differs(to_confirm: Sequence[Conflict], answer: Answer, changes: Sequence[Change]) -> bool:
    """Whether a further answer repeats the differences from identical samples.

    If it differs in other ways each time, the bot varies, and the samples were identical by luck.
    """
    disputed = [each for each in to_confirm if each.change.disputed]
    persisting = (each.persists(answer, lambda _: changes) for each in disputed or to_confirm)
    return any(persisting) if disputed else all(persisting)


def standing_out(recorded: Sequence[Answer], current: Answer, changes: Changes) -> list[list[Change]]:
    """For each sample, and lastly the new answer, how it differs from what all the other answers agree on.

    All are treated alike, so that if the bot is unchanged, the new answer is no more likely than any sample to stand
    out.
    """
    drawn = recorded if len(recorded) <= MAX_SCORED else random.Random(0).sample(recorded, MAX_SCORED)
    answers = [*drawn, current]
    return [_unusual(answer, answers[:at] + answers[at + 1 :], changes) for at, answer in enumerate(answers)]


def _unusual(answer: Answer, others: Sequence[Answer], changes: Changes) -> list[Change]:
    if answer in others:
        return []
    nearest, *rest = _nearest_first(others, answer)
    variation = SampleVariation([change for other in rest for change in changes(nearest, other)])
    return [change for change in changes(nearest, answer) if not variation.covers(change)]


def conflicts(
    recorded: Sequence[Answer], current: Answer, by_rules: Changes, in_full: Changes, ignore: Collection[str]
) -> list[Conflict]:
    """The points on which the samples agree and the new answer contradicts them.

    `in_full` may run the slow inference model, so it looks for candidates only in the nearest sample.
    """
    samples = _nearest_first(recorded, current)
    for rank, sample in enumerate(samples[:SAMPLES_TRIED]):
        candidates = (
            Conflict(sample, each) for each in _disputed((by_rules if rank else in_full)(sample, current), ignore)
        )
        if found := [
            each
            for each in candidates
            if _is_settled(each, recorded, current, by_rules if each.change.certain else in_full)
        ]:
            return found
    return [
        Conflict(each.sample, replace(change, current=each.sentence), each.lost)
        for each in islice(substitutions(samples, current), MAX_SUBSTITUTIONS)
        for change in _disputed(in_full(each.sample, each.edited), ignore)
        # An embedding alone cannot tell another example from another fact.
        if change.certain or change.kind != "meaning"
        # The edit may have broken the grammar, so the model must also object to the real answer.
        if change.kind != "contradiction"
        or any(real.recorded == change.recorded for real in in_full(each.sample, current))
    ]


def _disputed(changes: Sequence[Change], ignore: Collection[str]) -> list[Change]:
    """Drops ignored kinds, and model findings on the same sentences, which would report them under another kind."""
    excused = {change.recorded for change in changes if change.kind in ignore}
    kept = (change for change in changes if change.certain or change.recorded not in excused)
    return [change for change in kept if change.disputed and change.kind not in ignore]


def _is_settled(conflict: Conflict, recorded: Sequence[Answer], current: Answer, changes: Changes) -> bool:
    """Whether the other samples agree with the conflict's sample on this point."""
    change, silent = conflict.change, 0
    for other, count in Counter(recorded).items():
        if other == conflict.sample:
            continue
        if any(each.disputed and each.point == change.point for each in changes(conflict.sample, other)):
            return False
        if not any(each.disputed and change.is_like(each) for each in changes(other, current)):
            silent += count
        if silent > MOST_SILENT * len(recorded):
            return False
    return True


def _nearest_first(samples: Collection[Answer], answer: Answer) -> list[Answer]:
    return sorted(set(samples), key=lambda sample: (-_overlap(frozenset({sample.whole, answer.whole})), repr(sample)))


@lru_cache(maxsize=256)
def _overlap(texts: frozenset[str]) -> float:
    return character_overlap(min(texts), max(texts))
