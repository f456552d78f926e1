"""Routes that read and write the versions of shared baselines."""

from fastapi import APIRouter, Request, Response
from msgspec import structs

from canary.drift.baseline import Baseline, baseline_from_data
from canary.server.answers import json_answer
from canary.server.api.document import shapes
from canary.server.api.parameters import MAX_PAGE, Before, Body, Limit, Name, Number, link_next_page
from canary.server.bodies import BODY, VersionBody, decode_body
from canary.server.state import Server
from canary.server.store.baselines import BaselineVersion, no_such_baseline

router = APIRouter(prefix="/baselines")


@router.get("", openapi_extra=shapes(gives="Versions"))
def list_baselines(server: Server) -> Response:
    """The latest version of each, without its answers."""
    return json_answer(server.store.baselines.all())


@router.get("/{name}", openapi_extra=shapes(gives="VersionWithBaseline"))
def get_baseline(server: Server, name: Name) -> Response:
    """The latest version, with the content of a baseline file as `baseline`."""
    return _with_content(*server.store.baselines.get(name))


@router.get("/{name}/versions", openapi_extra=shapes(gives="Versions"))
def list_versions(server: Server, request: Request, name: Name, limit: Limit = 50, before: Before = None) -> Response:
    """Newest first."""
    versions = server.store.baselines.versions(name, before=before, limit=min(limit, MAX_PAGE))
    if not versions and not server.store.baselines.versions(name, limit=1):
        raise no_such_baseline(name)
    response = json_answer(versions)
    if versions and versions[-1].version > 1:
        link_next_page(request, response, versions[-1].version)
    return response


@router.post("/{name}/versions", openapi_extra=shapes("VersionBody", gives="BaselineVersion"))
def add_version(server: Server, name: Name, body: Body) -> Response:
    """Stores a baseline that was recorded elsewhere. 409 unless `base_version` is the latest."""
    posted = decode_body(body, VersionBody)
    baseline = baseline_from_data(posted.baseline, BODY)
    return json_answer(server.store.baselines.replace(name, baseline, posted.base_version, posted.note, posted.origin))


@router.get("/{name}/versions/{version}", openapi_extra=shapes(gives="VersionWithBaseline"))
def get_version(server: Server, name: Name, version: Number) -> Response:
    return _with_content(*server.store.baselines.get(name, version))


@router.post("/{name}/versions/{version}/restore", openapi_extra=shapes(gives="BaselineVersion"))
def restore_version(server: Server, name: Name, version: Number, base_version: int | None = None) -> Response:
    """Adds a version that equals an earlier one. With `base_version`, 409 unless that is the latest."""
    return json_answer(server.store.baselines.restore(name, version, base_version))


def _with_content(version: BaselineVersion, baseline: Baseline) -> Response:
    return json_answer({**structs.asdict(version), "baseline": baseline})
