"""Routes that make the server run something."""

from collections.abc import Callable
from typing import Any, TypeVar

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool

from canary.drift.sources import Snapshot
from canary.results.stored import AnyResult
from canary.server import posted
from canary.server.answers import json_answer, result_fields
from canary.server.api.document import shapes
from canary.server.api.parameters import Body, Name
from canary.server.state import Server, Services

GRACE_SECONDS = 3
"""For a run that heeds its time limit to report which cases it finished."""

T = TypeVar("T")

router = APIRouter()


@router.post("/runs", openapi_extra=shapes("Suite", gives="RunAnswer"))
async def run_suite(server: Server, body: Body) -> Response:
    """Runs a suite. The answer is the `run` result with its `id`."""
    result = await _in_worker(server, posted.run_posted, body)
    return await _stored(server, result)


@router.post("/traces/check", openapi_extra=shapes("TraceBody", gives="TraceAnswer"))
async def check_trace(server: Server, body: Body) -> Response:
    """Holds steps to a policy. The answer is the `trace` result with `id`, `steps` and `violations`."""
    report, steps, policy = await _in_worker(server, posted.trace_posted, body)
    return await _stored(server, report, steps=steps, policy=policy)


@router.put("/baselines/{name}", openapi_extra=shapes("Suite", gives="Recorded"))
async def record_baseline(server: Server, name: Name, body: Body) -> Response:
    """Runs a suite and keeps its answers as a new version. If any case gives none, nothing changes."""
    _, baseline = await run_in_threadpool(server.store.baselines.find, name) or (None, None)
    update = await _in_worker(server, posted.record_posted, body, Snapshot(baseline, name))
    version = await run_in_threadpool(server.store.baselines.update, name, update, f"recorded {update.name}")
    return json_answer({"name": name, "cases": sum(map(bool, update.changes.values())), "version": version.version})


@router.post("/baselines/{name}/check", openapi_extra=shapes("CheckBody", gives="CheckAnswer"))
async def check_baseline(server: Server, name: Name, body: Body) -> Response:
    """Runs a suite and compares it with the latest version. The answer is the `check` result with its `id`."""
    version, baseline = await run_in_threadpool(server.store.baselines.get, name)
    result = await _in_worker(server, posted.check_posted, body, Snapshot(baseline, name, version.version))
    return await _stored(server, result)


async def _in_worker(server: Services, function: Callable[..., T], *arguments: Any) -> T:
    allowance = posted.Allowance(server.settings.access, server.settings.time_limit)
    return await server.workers.call(function, *arguments, allowance, seconds=allowance.seconds + GRACE_SECONDS)


async def _stored(server: Services, result: AnyResult, **attached: Any) -> Response:
    run_id = await run_in_threadpool(server.store.runs.add, result, **attached)
    return await run_in_threadpool(json_answer, {"id": run_id, **result_fields(result)})
