"""The models that a suite needs, to fetch them ahead of a run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from canary.documents.suite import Case, DriftSettings, Suite
from canary.drift.kinds import DEFAULT_ENGINE, INFERRING_ENGINES
from canary.language.ir import Grounded, Similar, find
from canary.models.catalogue import EMBEDDING, ENTAILMENT
from canary.models.embedding import load_embedder
from canary.models.entailment import load_entailment_model
from canary.models.languages import is_english
from canary.models.store import default_names


class NeededModel(Struct, frozen=True):
    entailment: bool
    named: str | None
    english: bool

    @property
    def name(self) -> str:
        return self.named or default_names(ENTAILMENT if self.entailment else EMBEDDING, english=self.english)[0]

    def fetch(self) -> tuple[str, Path]:
        """Returns the model's name and folder. Also loads the model, so that a damaged file is noticed now."""
        model = (load_entailment_model if self.entailment else load_embedder)(self.named, english=self.english)
        return model.name, model.folder


def default_needs(engine: str | None) -> list[NeededModel]:
    return [need for english in (True, False) for need in _drift_needs(DriftSettings(), engine, english)]


def needs_of(suite: Suite, engine: str | None) -> Iterator[NeededModel]:
    """The answers are not known yet, so they are taken to be in the language of the prompts."""
    options_english = all(is_english(text) for provider in suite.providers for text in _texts(provider.options))
    for case in suite.cases:
        if case.skip is None:
            yield from _case_needs(case, engine, options_english)


def _case_needs(case: Case, engine: str | None, options_english: bool) -> Iterator[NeededModel]:
    english = options_english and all(is_english(turn.user) for turn in case.turns)
    for similar in find(case.own_rules, Similar):
        yield NeededModel(False, similar.model, english and is_english(similar.text))
    if any(find(case.own_rules, Grounded)):
        yield NeededModel(True, None, english)
    yield from _drift_needs(case.drift, engine, english)


def _drift_needs(settings: DriftSettings, engine: str | None, english: bool) -> Iterator[NeededModel]:
    engine = engine or settings.engine or DEFAULT_ENGINE
    if engine != "lexical":
        yield NeededModel(False, settings.embedding_model, english)
    if engine in INFERRING_ENGINES:
        yield NeededModel(True, settings.entailment_model, english)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
