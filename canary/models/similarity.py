"""How alike two whole texts are."""

import math
import unicodedata
from collections import Counter
from functools import lru_cache

from msgspec import Struct

from canary.diagnostics import Diagnostic, UnavailableError, warning
from canary.models.embedding import load_embedder
from canary.models.languages import is_english

IDENTICAL = "identical text"
CHARACTER_OVERLAP = "character overlap"


class Similarity(Struct, frozen=True):
    score: float
    """From 0 to 1."""
    measure: str
    """The model's name, or what stood in for it."""
    warning: Diagnostic | None = None


def similarity(expected: str, actual: str, model: str | None = None) -> Similarity:
    """A default model that cannot be had is replaced, with a warning. A named one raises UnavailableError."""
    expected, actual = expected.strip(), actual.strip()
    if expected == actual:
        return Similarity(1.0, IDENTICAL)
    if not expected or not actual:
        return Similarity(0.0, CHARACTER_OVERLAP)
    try:
        embedder = load_embedder(model, english=is_english(expected) and is_english(actual))
    except UnavailableError as error:
        if model:
            raise
        consequence = f"similarity is measured by {CHARACTER_OVERLAP}, which sees spelling and not meaning"
        return Similarity(character_overlap(expected, actual), CHARACTER_OVERLAP, stepped_down(consequence, error))
    first, second = embedder.embed([expected, actual])
    return Similarity(as_score(float(first @ second)), embedder.name)


def as_score(cosine: float) -> float:
    """Rounded, since the last digits differ between processors."""
    return round(min(max(cosine, 0.0), 1.0), 4)


def stepped_down(consequence: str, error: UnavailableError) -> Diagnostic:
    cause = error.diagnostics[0]
    return warning(f"{consequence}, because {cause.message}", hint=cause.hint)


def character_overlap(first: str, second: str) -> float:
    """The cosine of the counts of short runs of characters. It needs no word breaks, so it suits every script."""
    ours, theirs = _runs(first), _runs(second)
    norms = math.hypot(*ours.values()) * math.hypot(*theirs.values())
    return as_score(sum(count * theirs[run] for run, count in ours.items()) / norms)


@lru_cache(maxsize=32)
def _runs(text: str) -> Counter[str]:
    folded = f" {' '.join(unicodedata.normalize('NFKC', text).casefold().split())} "
    runs = Counter(folded[start : start + size] for size in (2, 3) for start in range(len(folded) - size + 1))
    # Unrelated long texts share their commonest runs, which must not outweigh the rest.
    return Counter({run: count.bit_length() for run, count in runs.items()})
