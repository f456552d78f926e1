"""Routes of the history."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from msgspec import structs

from canary.auditing.whole_steps import unpacked
from canary.diagnostics import InputError, Place
from canary.results.common import Status
from canary.results.stored import decode_json, decode_result, encode_json
from canary.server.accepting import accept_drifts
from canary.server.answers import json_answer, result_fields
from canary.server.api.document import shapes
from canary.server.api.parameters import MAX_PAGE, Before, Body, Limit, Number, link_next_page
from canary.server.bodies import BODY, AcceptBody, StepsBody, UploadBody, decode_body
from canary.server.state import Server
from canary.server.store.runs import Kind, Run, RunFilter
from canary.support.redaction import excerpt

router = APIRouter()

_KINDS: dict[str, Kind] = {"run": "run", "suite": "run", "check": "check", "trace": "trace"}


@router.get("/runs", openapi_extra=shapes(gives="Runs"))
def list_runs(
    server: Server,
    request: Request,
    limit: Limit = 50,
    before: Before = None,
    kind: Annotated[Literal["run", "suite", "check", "trace"] | None, Query(description="`suite` is `run`.")] = None,
    name: str | None = None,
    branch: str | None = None,
    verdict: Status | None = None,
) -> Response:
    """Newest first. A full page has a `Link` header that leads to the next."""
    only, limit = RunFilter(_KINDS.get(kind or ""), name, branch, verdict), min(limit, MAX_PAGE)
    runs = server.store.runs.page(only, before=before, limit=limit)
    response = json_answer([_fields(run) for run in runs])
    if runs and len(runs) == limit:
        link_next_page(request, response, runs[-1].id)
    return response


@router.get("/runs/{run_id}", openapi_extra=shapes(gives="RunWithPayload"))
def get_run(server: Server, run_id: Number) -> Response:
    """The same as in the list, with the whole result as `payload`."""
    run, stored = server.store.runs.get(run_id), server.store.runs.payload(run_id)
    try:
        payload = decode_json(stored)
    except ValueError:
        payload = stored.decode(errors="replace")
    if run.kind == "trace" and isinstance(payload, dict) and "format_version" in payload:
        payload = result_fields(server.store.runs.result(run_id))
    return json_answer({**_fields(run), "payload": payload})


@router.post("/results", openapi_extra=shapes("UploadBody", gives="Run"))
def upload_result(server: Server, body: Body) -> Response:
    """Stores what `run`, `check` or `trace` printed with `--json`. The answer is as in the list of runs."""
    upload = decode_body(body, UploadBody)
    result = decode_result(encode_json(upload.result), BODY)
    run_id = server.store.runs.add(result, upload.origin, upload_id=upload.upload_id)
    return json_answer(_fields(server.store.runs.get(run_id)))


@router.post("/runs/{run_id}/steps", openapi_extra=shapes("StepsBody", gives="Run"))
def upload_steps(server: Server, run_id: Number, body: Body) -> Response:
    """Adds whole steps and the policy to a `trace` result. What the run has already stays."""
    run, upload = server.store.runs.get(run_id), decode_body(body, StepsBody)
    if run.kind != "trace":
        raise InputError(f"run {run_id} is not a result of `trace`")
    for each in upload.traces:
        try:
            unpacked(each.steps)
        except ValueError as error:
            message = f"the steps of trace {each.trace} cannot be read: {excerpt(str(error))}"
            raise InputError(message, Place(BODY), "upload them with `llm-canary trace --server`") from None
    server.store.traces.attach(run_id, {each.trace: each.steps for each in upload.traces}, upload.policy)
    return json_answer(_fields(run))


@router.post("/runs/{run_id}/accept", openapi_extra=shapes("AcceptBody", gives="BaselineVersion"))
def accept(server: Server, run_id: Number, body: Body) -> Response:
    """Records one case, or all that can be, from this check. 409 if that case was recorded again since."""
    posted = decode_body(body, AcceptBody)
    if posted.all == (posted.key is not None):
        raise InputError("give either `key` or `all`", Place(BODY), 'send {"key": "PROVIDER/CASE"} or {"all": true}')
    return json_answer(accept_drifts(server.store, run_id, posted.key))


def _fields(run: Run) -> dict[str, Any]:
    kind_as_in_0_4 = {"run": "suite", "check": f"baseline:{run.baseline}", "trace": "trace"}[run.kind]
    return {**structs.asdict(run), "kind": kind_as_in_0_4, "passed": run.passed}
