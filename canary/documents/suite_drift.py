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
    patterns, paths = list(inherited.mask_patterns), list(inherited.mask_paths)
    for at, mask in source.sound_items((*path, "mask")):
        if pattern := source.regex((*at, "regex")):
            patterns.append(pattern)
        elif "json" in mask:
            with source.problems.collecting():
                paths.append(parse_path(mask["json"], source.document.place((*at, "json"))))
    ignored = inherited.ignore | {kind for _, kind in source.items((*path, "ignore"))}
    return replace(inherited, **own, ignore=ignored, mask_patterns=tuple(patterns), mask_paths=tuple(paths))
