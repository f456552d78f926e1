"""The default models."""

from msgspec import Struct


class DefaultModel(Struct, frozen=True):
    name: str
    licence: str
    revision: str
    """Pinned, so that a publisher's update changes no verdict."""


class Defaults(Struct, frozen=True):
    """The default models for one job, the best first."""

    english: tuple[DefaultModel, ...]
    multilingual: DefaultModel


EMBEDDING = Defaults(
    (DefaultModel("Xenova/all-MiniLM-L6-v2", "Apache-2.0", "751bff37182d3f1213fa05d7196b954e230abad9"),),
    DefaultModel(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "Apache-2.0",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ),
)
ENTAILMENT = Defaults(
    (
        DefaultModel("Xenova/DeBERTa-v3-base-mnli-fever-anli", "MIT", "72a1ce83a0144efaf828b3c3844320a61197a53d"),
        DefaultModel("cross-encoder/nli-deberta-v3-xsmall", "Apache-2.0", "a150876415327c80daeff35ca6f68f5ed8cf5c24"),
    ),
    DefaultModel(
        "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7", "MIT", "b5113eb38ab63efdd7f280f8c144ea8b13f978ce"
    ),
)
KNOWN = {model.name: model for job in (EMBEDDING, ENTAILMENT) for model in (*job.english, job.multilingual)}
