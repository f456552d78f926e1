"""What `validate` finds, each at a place in the open file."""

import os
from typing import NamedTuple

from lsprotocol import types
from pygls.uris import from_fs_path

from canary.authoring.outline import DocumentOutline
from canary.authoring.sample_logs import SampleLogs
from canary.authoring.validation import validate_text
from canary.diagnostics import LEVELS, Diagnostic, Place
from canary.lsp.buffer import Buffer
from canary.lsp.names import policies_from

MAX_SHOWN = 500

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


class ShownProblem(NamedTuple):
    problem: Diagnostic
    shown: types.Diagnostic


def problems_in(buffer: Buffer, sample: SampleLogs | None = None) -> list[ShownProblem]:
    if not buffer.outline.is_ours:
        return []
    found = validate_text(buffer.text, buffer.file, sample=sample)
    problems = [*found.diagnostics, *(note for note in found.notes if is_here(note.place, buffer))]
    kept = sorted(problems, key=lambda problem: (LEVELS.index(problem.severity), not is_here(problem.place, buffer)))
    has_others = any(not is_here(problem.place, buffer) for problem in kept)
    referring = _referring_places(buffer.outline) if has_others else {}
    return [ShownProblem(problem, _shown(problem, buffer, referring)) for problem in kept[:MAX_SHOWN]]


def is_here(place: Place | None, buffer: Buffer) -> bool:
    return place is None or place.file == buffer.file


def _shown(problem: Diagnostic, buffer: Buffer, referring: dict[str, Place]) -> types.Diagnostic:
    place, related = problem.place or Place(buffer.file), None
    message = "\n".join(filter(None, (problem.message, problem.hint)))
    if not is_here(place, buffer):
        related = [types.DiagnosticRelatedInformation(_location(place, buffer), problem.message)]
        message = f"{_nearby(place, buffer)}: {message}"
        place = referring.get(os.path.realpath(place.file), Place(buffer.file))
    severity = _SEVERITIES[problem.severity]
    return types.Diagnostic(buffer.range(place), message, severity, source="llm-canary", related_information=related)


def _referring_places(outline: DocumentOutline) -> dict[str, Place]:
    """For each file that this one refers to, directly or not, the place of the first reference that leads to it."""
    ways: dict[str, Place] = {}
    for slot, file in outline.files():
        if os.path.realpath(file) not in ways:
            policies = policies_from([file], outline.file) if slot.role == "policy file" else ()
            for reached in (file, *(named for policy in policies for _, named in policy.files())):
                ways.setdefault(os.path.realpath(reached), slot.source.place)
    return ways


def _nearby(place: Place, buffer: Buffer) -> str:
    folder = os.path.join(os.path.dirname(buffer.file), "")
    return place.short.removeprefix(folder)


def _location(place: Place, buffer: Buffer) -> types.Location:
    line, start = max(place.line - 1, 0), max(place.column - 1, 0)
    first, last = (buffer.codec.client_num_units(place.source_line[:end]) for end in (start, start + place.length))
    uri = from_fs_path(os.path.abspath(place.file)) or buffer.uri
    return types.Location(uri, types.Range(types.Position(line, first), types.Position(line, last)))
