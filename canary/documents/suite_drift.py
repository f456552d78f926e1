"""The `drift` settings of a suite, its defaults or a case."""

from typing import Any

from msgspec.structs import replace

from canary.documents.references import find_model
from canary.documents.suite import DriftSettings
from canary.documents.suite_source import SuiteSource
from canary.documents.yaml_document import DataPath
from canary.support.paths import parse_path

_REPLACING = (
    "engine",
    "similarity_threshold",
    "cost_drift",
    "false_alarm_rate",
    "samples",
    "embedding_model",
    "entailment_model",
)


def read_drift(source: SuiteSource, path: DataPath, inherited: DriftSettings) -> DriftSettings:
    """`ignore` and `mask` add to what is inherited; the other settings replace it."""
    if not source.get(path):
        return inherited
    own: dict[str, Any] = {}
    for key in _REPLACING:
        if (value := source.get((*path, key))) is not None:
            if key.endswith("_model"):
                value = find_model(value, source.document, (*path, key), source.access, source.problems)
            own[key] = value
    masks = list(inherited.mask_places)
    for at, mask in source.valid_items((*path, "mask")):
        if pattern := source.regex((*at, "regex")):
            masks.append((pattern, source.document.place((*at, "regex"))))
        elif "json" in mask:
            with source.problems.collecting():
                place = source.document.place((*at, "json"))
                masks.append((parse_path(mask["json"], place), place))
    return replace(
        inherited,
        **own,
        ignore=inherited.ignore | {kind for _, kind in source.items((*path, "ignore"))},
        mask_patterns=tuple(mask for mask, _ in masks if isinstance(mask, str)),
        mask_paths=tuple(mask for mask, _ in masks if not isinstance(mask, str)),
        mask_places=tuple(masks),
    )
