"""Reviewing one answer against another with the models of an engine."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal

from canary.diagnostics import Diagnostic, UnavailableError
from canary.documents.suite import DriftSettings
from canary.drift.kinds import INFERRING_ENGINES
from canary.drift.text.answer import Answer
from canary.models.embedding import Embedder, load_embedder
from canary.models.entailment import load_entailment_model
from canary.models.similarity import stepped_down

if TYPE_CHECKING:
    from canary.drift.text.review import Review
    from canary.models.embedding import Vectors

MAX_VECTORS_KEPT = 50_000

Inferring = Literal["all", "conflicts", "nothing"]
"""What the inference model is asked about, if the engine has one."""

_TO_LEXICAL = "the semantic engine stepped down to lexical, which catches less"
_JUDGE_ALONE = "the judge engine works without one of its local models"


class Reviewer:
    """Caches embeddings across reviews."""

    def __init__(self) -> None:
        self.warnings: dict[Diagnostic, None] = {}
        self._vectors: dict[tuple[Embedder, str], Vectors] = {}

    def review(self, recorded: Answer, current: Answer, settings: DriftSettings, infer: Inferring = "all") -> "Review":
        """If a model is missing, sets the review's error, or falls back to a weaker engine with a warning."""
        from canary.drift.text.review import Review

        review = Review(recorded, current, settings)
        try:
            self._compare_sentences(review)
            if infer != "nothing" and review.engine in INFERRING_ENGINES and review.has_claims:
                self._infer(review, infer)
        except UnavailableError as error:
            review.error = error
        return review

    def _compare_sentences(self, review: "Review") -> None:
        named, embedder = review.settings.embedding_model, None
        try:
            if review.engine != "lexical" and review.needs_vectors:
                embedder = load_embedder(named, english=review.is_english)
        except UnavailableError as error:
            if named or review.settings.engine not in (None, "judge"):
                raise
            self.warnings[stepped_down(_JUDGE_ALONE if review.settings.engine else _TO_LEXICAL, error)] = None
            review.engine = review.settings.engine or "lexical"
        review.compare_sentences(partial(self._embed, embedder) if embedder else None)

    def _infer(self, review: "Review", infer: Inferring) -> None:
        named = review.settings.entailment_model
        try:
            model = load_entailment_model(named, english=review.is_english)
        except UnavailableError as error:
            if named or review.engine != "judge":
                raise
            self.warnings[stepped_down(_JUDGE_ALONE, error)] = None
        else:
            review.judge_claims(model.infer, only_conflicts=infer == "conflicts")

    def _embed(self, embedder: Embedder, texts: Sequence[str]) -> "list[Vectors]":
        if len(self._vectors) > MAX_VECTORS_KEPT:
            self._vectors.clear()
        if new := [text for text in texts if (embedder, text) not in self._vectors]:
            self._vectors.update(zip(((embedder, text) for text in new), embedder.embed(new), strict=True))
        return [self._vectors[embedder, text] for text in texts]
