"""Validates many files and folders, and reports each problem once."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from canary.authoring.discovery import files_in, is_meant_for_us
from canary.authoring.file_kinds import Kind
from canary.authoring.sample_logs import read_sample_logs
from canary.authoring.validation import Validation, validate_text
from canary.diagnostics import Diagnostic, InputError, Place
from canary.results.common import FAILED, PASSED, Result
from canary.support.files import read_text
from canary.support.redaction import Redactor
from canary.traces.log import Options
from canary.wording import Language, phrase


class ValidatedFile(Struct, kw_only=True):
    file: str
    kind: Kind | None
    passed: bool
    errors: int
    warnings: int
    entries: int | None
    """The number of cases, rules or waivers; None if the file did not load."""
    language: Language | None = None
    """The language of a policy's sentences, or of the problems in a file that did not load. None if mixed."""


class ValidationReport(Result, kw_only=True, tag="validate"):
    files: list[ValidatedFile]
    errors: list[Diagnostic]
    notes: list[Diagnostic] = []
    sample_traces: int | None = None
    """The number of sample traces that the policies were run on."""


def validate_paths(
    paths: Sequence[Path],
    *,
    strict: bool = False,
    skip_unrelated: bool = False,
    logs: Sequence[Path] = (),
    options: Options | None = None,
) -> ValidationReport:
    """With `skip_unrelated`, files named in `paths` are filtered like those found in a folder."""
    unusable: list[InputError] = []
    validations: dict[Path, Validation] = {}
    sample = None
    try:
        sample = read_sample_logs(logs, options or Options()) if logs else None
    except InputError as error:
        unusable.append(error)
    for path in _distinct_files(paths, skip_unrelated, unusable):
        try:
            validations[path] = validate_text(read_text(path), str(path), sample=sample)
        except InputError as error:
            unusable.append(error)
            validations[path] = Validation(diagnostics=tuple(error.diagnostics))
    files = [_summary(path, validation, strict) for path, validation in validations.items()]
    sources: list[Validation | InputError] = [*validations.values(), *unusable]
    diagnostics = _without_duplicates(
        [Redactor().diagnostic(found) for source in sources for found in source.diagnostics]
    )
    about_logs = sample.warnings if sample else []
    passed = all(file.passed for file in files) and not (strict and about_logs)
    exit_code = InputError.exit_code if unusable else PASSED if passed else FAILED
    return ValidationReport(
        passed=exit_code == PASSED,
        exit_code=exit_code,
        strict=strict,
        files=files,
        errors=[found for found in diagnostics if found.severity == "error"],
        warnings=[*about_logs, *(found for found in diagnostics if found.severity == "warning")],
        notes=_without_duplicates(
            [Redactor().diagnostic(found) for each in validations.values() for found in each.notes]
        ),
        sample_traces=len(sample.traces) if sample else None,
    )


def _distinct_files(paths: Sequence[Path], skip_unrelated: bool, unusable: list[InputError]) -> Iterator[Path]:
    by_real_path: dict[str, Path] = {}
    for path in paths:
        if not os.path.isdir(path):
            files = [] if skip_unrelated and os.path.exists(path) and not is_meant_for_us(path) else [path]
        elif not (files := list(files_in(path, unusable))):
            unusable.append(InputError(phrase("file.empty_folder"), Place(str(path))))
        for file in files:
            by_real_path.setdefault(os.path.realpath(file), file)
    return iter(by_real_path.values())


def _summary(path: Path, validation: Validation, strict: bool) -> ValidatedFile:
    errors = sum(found.severity == "error" for found in validation.diagnostics)
    warnings = len(validation.diagnostics) - errors
    policy, suite = validation.policy, validation.suite
    entries = policy.ruleset.rules if policy else suite.cases if suite else validation.waivers
    spoken = {found.place.language for found in validation.diagnostics if found.place}
    return ValidatedFile(
        file=str(path),
        kind=validation.kind,
        passed=not errors and not (strict and warnings),
        errors=errors,
        warnings=warnings,
        entries=None if entries is None else len(entries),
        language=policy.language if policy else spoken.pop() if len(spoken) == 1 else None,
    )


def _without_duplicates(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """Drops duplicates, which arise when two files include a third by different paths."""
    distinct: dict[object, Diagnostic] = {}
    for found in diagnostics:
        place = found.place or Place("")
        message = found.message.partition("\n")[0].replace(place.file, "")
        distinct.setdefault((os.path.realpath(place.file), place.line, place.column, message), found)
    return list(distinct.values())
