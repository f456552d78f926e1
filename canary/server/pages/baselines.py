"""Shared baselines: their versions, what each changed, and restoring one."""

from collections import Counter
from typing import Annotated, NamedTuple

from fastapi import Form, Request, Response
from fastapi.responses import RedirectResponse

from canary.drift.baseline import EMPTY, Baseline, RecordedCase
from canary.drift.updating import ConflictError
from canary.reports.differences import DiffSpan
from canary.reports.figures import money
from canary.server.api.parameters import Before, Name, Number
from canary.server.errors import NotFoundError
from canary.server.pages.comparison import shown_spans, transcript
from canary.server.pages.responses import PAGE_SIZE, PageNumber, page, page_router
from canary.server.pages.templating import baseline_path, link
from canary.server.state import Server
from canary.server.store.baselines import restoring_note

router = page_router()


class Entry(NamedTuple):
    """A case in two versions."""

    suite: str
    key: str
    old: RecordedCase | None
    new: RecordedCase | None

    @property
    def change(self) -> str:
        return (
            "" if self.old == self.new else "changed" if self.old and self.new else "added" if self.new else "removed"
        )

    @property
    def spans(self) -> list[DiffSpan]:
        return shown_spans(_told(self.old), _told(self.new))

    @property
    def costs(self) -> list[str]:
        return [money(case.samples[0].cost_usd) if case else "" for case in (self.old, self.new)]


@router.get("/baselines")
def list_baselines(server: Server, request: Request) -> Response:
    return page(request, "baselines.html", baselines=server.store.baselines.all())


@router.get("/baselines/{name}")
def list_versions(
    server: Server, request: Request, name: Name, before: Before = None, restored: int | None = None
) -> Response:
    if not (latest := server.store.baselines.versions(name, limit=1)):
        raise NotFoundError(f"there is no baseline {name!r}", hint="record it with `llm-canary record --server URL`")
    versions = server.store.baselines.versions(name, before=before, limit=PAGE_SIZE)
    older = versions[-1].version if versions and versions[-1].version > 1 else None
    restored = restored if restored is not None and latest[0].note == restoring_note(restored) else None
    return page(
        request, "versions.html", latest=latest[0], versions=versions, before=before, older=older, restored=restored
    )


@router.get("/baselines/{name}/versions/{version}")
def show_version(server: Server, request: Request, name: Name, version: Number, number: PageNumber = 1) -> Response:
    baselines = server.store.baselines
    shown, baseline = baselines.get(name, version)
    _, previous = baselines.find(name, version - 1) or (None, EMPTY)
    entries = _entries(previous, baseline)
    return page(
        request,
        "version.html",
        version=shown,
        latest=baselines.versions(name, limit=1)[0],
        changed=sum(bool(entry.change) for entry in entries),
        entries=entries[(number - 1) * PAGE_SIZE : number * PAGE_SIZE],
        number=number,
        has_more=len(entries) > number * PAGE_SIZE,
    )


@router.get("/baselines/{name}/versions/{version}/restore")
def preview_restore(
    server: Server, request: Request, name: Name, version: Number, number: PageNumber = 1, seen: int | None = None
) -> Response:
    """`seen` is the version that the page showed when a Restore was refused as out of date."""
    baselines = server.store.baselines
    (shown, baseline), (latest, current) = baselines.get(name, version), baselines.get(name)
    entries = [entry for entry in _entries(current, baseline) if entry.change]
    is_stale = seen is not None and seen != latest.version
    return page(
        request,
        "restore.html",
        409 if is_stale else 200,
        version=shown,
        latest=latest,
        is_stale=is_stale,
        changed=len(entries),
        entries=entries[(number - 1) * PAGE_SIZE : number * PAGE_SIZE],
        number=number,
        has_more=len(entries) > number * PAGE_SIZE,
    )


@router.post("/baselines/{name}/versions/{version}/restore")
def restore(
    server: Server, request: Request, name: Name, version: Number, base_version: Annotated[int | None, Form()] = None
) -> Response:
    """Only from a preview of the change to what is still the latest version."""
    if base_version is None:
        return RedirectResponse(f"{baseline_path(name, version)}/restore", 303)
    try:
        server.store.baselines.restore(name, version, base_version)
    except ConflictError:
        return preview_restore(server, request, name, version, seen=base_version)
    return RedirectResponse(link(baseline_path(name), restored=version), 303)


def _entries(earlier: Baseline, later: Baseline) -> list[Entry]:
    """Those that changed first."""
    old, new = _cases(earlier), _cases(later)
    shared_names = {
        name for name, files in Counter(name for name, _ in {place[:2] for place in new | old}).items() if files > 1
    }
    entries = (
        Entry(f"{name} ({file})" if file and name in shared_names else name, key, old.get(place), new.get(place))
        for place in new | old
        for name, file, key in [place]
    )
    return sorted(entries, key=lambda entry: not entry.change)


def _cases(baseline: Baseline) -> dict[tuple[str, str | None, str], RecordedCase]:
    return {(suite.name, suite.file, key): case for suite in baseline.suites for key, case in suite.cases.items()}


def _told(case: RecordedCase | None) -> str:
    return "\n\n".join(transcript(sample.tool_calls, sample.replies) for sample in case.samples) if case else ""
