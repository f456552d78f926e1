"""Compares one recorded answer with one new answer, in stages, so that the caller loads models only if needed."""

from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from canary.diagnostics import UnavailableError
from canary.documents.suite import DriftSettings
from canary.drift.kinds import DEFAULT_ENGINE
from canary.drift.text.alignment import Alignment, Embed
from canary.drift.text.answer import Answer
from canary.drift.text.change import Change
from canary.drift.text.claims import Infer, judged_by_inference
from canary.drift.text.coverage import compare_coverage
from canary.drift.text.disputes import with_disputes
from canary.drift.text.fact_changes import compare_facts, compare_names
from canary.drift.text.meaning import compare_meaning
from canary.drift.text.order import compare_order
from canary.drift.text.overall_changes import compare_language_and_refusal, compare_verdicts, is_cut_off
from canary.drift.text.polarity import compare_polarity
from canary.drift.text.similarity import below_floor, below_threshold
from canary.drift.text.structure import ProsePair, compare_structure
from canary.models.languages import is_english
from canary.prose.sentences import read_sentences

_COMPARISONS = (compare_facts, compare_names, compare_order, compare_polarity, compare_coverage, compare_meaning)


class Review:
    def __init__(self, recorded: Answer, current: Answer, settings: DriftSettings) -> None:
        self.settings = settings
        self.engine = settings.engine or DEFAULT_ENGINE
        self.error: UnavailableError | None = None
        """Why the review could not be finished. Changes found before the error still count."""
        self._wholes = recorded.whole, current.whole
        self._threshold = None if "similarity" in settings.ignore else settings.similarity_threshold
        self._overall: list[Change] = []
        self._alignments: dict[str, Alignment] = {}
        self._in_sentences: dict[str, list[Change]] = {}
        """Keyed like `_alignments`, by the path of each passage in a JSON answer."""
        if recorded.whole and not current.whole:
            self._overall.append(Change("truncation", "the answer is empty", recorded.whole, "", disputed=True))
        else:
            for part in compare_structure(recorded, current):
                self._read_passage(part) if isinstance(part, ProsePair) else self._overall.append(part)

    @property
    def changes(self) -> list[Change]:
        return [*self._overall, *(each for path, found in self._in_sentences.items() for each in _at(path, found))]

    def _read_passage(self, passage: ProsePair) -> None:
        ignore = self.settings.ignore
        recorded, current = read_sentences(passage.recorded, ignore), read_sentences(passage.current, ignore)
        if overall := [
            change for change in compare_language_and_refusal(recorded, current) if change.kind not in ignore
        ]:
            self._overall += _at(passage.path, overall)
            return
        if recorded and current and is_cut_off(passage.recorded, passage.current):
            message = "the answer stops in the middle of a sentence"
            cut = Change("truncation", message, recorded[-1].text, current[-1].text, disputed=True)
            self._overall += _at(passage.path, [cut])
        self._overall += _at(passage.path, compare_verdicts(recorded, current))
        self._alignments[passage.path] = Alignment(recorded, current)

    @property
    def needs_vectors(self) -> bool:
        reworded = (each.recorded.changed and each.current.changed for each in self._alignments.values())
        return bool(self._threshold) or any(reworded)

    @property
    def has_claims(self) -> bool:
        return any(each.pairs() for each in self._alignments.values())

    @cached_property
    def is_english(self) -> bool:
        sides = (side for each in self._alignments.values() for side in (each.recorded, each.current))
        texts = [" ".join(sentence.wording for sentence in side.sentences) for side in sides]
        return all(map(is_english, self._wholes if self._threshold else texts))

    def compare_sentences(self, embed: Embed | None) -> None:
        """If `embed` is None, this is the lexical engine."""
        for path, alignment in self._alignments.items():
            alignment.align(embed)
            found = [change for compare in _COMPARISONS for change in compare(alignment)]
            if self.settings.similarity_threshold is None and "similarity" not in self.settings.ignore:
                found += below_floor(alignment, english=self.is_english)
            self._in_sentences[path] = with_disputes(found, alignment)
        if self._threshold:
            self._overall += below_threshold(*self._wholes, self._threshold, embed)

    def judge_claims(self, infer: Infer, *, only_conflicts: bool) -> None:
        for path, alignment in self._alignments.items():
            self._in_sentences[path] = judged_by_inference(
                self._in_sentences[path], alignment, infer, only_conflicts=only_conflicts
            )


def _at(path: str, changes: Iterable[Change]) -> list[Change]:
    return [replace(change, path=path) for change in changes]
