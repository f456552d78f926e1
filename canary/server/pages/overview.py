"""The first page: runs, their trends, and the flakiest cases."""

from typing import Literal

from fastapi import Request, Response
from msgspec.structs import asdict, replace

from canary.results.common import Status
from canary.server.api.parameters import Before
from canary.server.pages.charts import Reading, draw
from canary.server.pages.responses import page, page_router
from canary.server.pages.tracking import flakiest
from canary.server.state import Server
from canary.server.store.runs import Kind, Run, RunFilter

RUNS_LISTED = 25
RUNS_CHARTED = 100
CASE_RESULTS_READ = 10_000

router = page_router()


@router.get("/")
def overview(
    server: Server,
    request: Request,
    name: str = "",
    branch: str = "",
    kind: Kind | Literal[""] = "",
    verdict: Status | Literal[""] = "",
    before: Before = None,
) -> Response:
    store, only = server.store, RunFilter(kind or None, name or None, branch or None, verdict or None)
    runs = store.runs.page(only, before=before, limit=RUNS_LISTED + 1)
    if not runs and not store.runs.page(limit=1):
        return page(request, "welcome.html")
    charted = store.runs.page(only, before=before, limit=RUNS_CHARTED, whole=True)
    shares = store.runs.shares(name, [run.id for run in charted]) if name else {}
    # Of suites that ran together, only the one that was asked for.
    readings = [_reading(replace(run, name=name, **shares[run.id]._asdict()) if name else run) for run in charted]
    return page(
        request,
        "overview.html",
        only=asdict(only),
        names=store.runs.names(),
        branches=store.runs.branches(),
        runs=runs[:RUNS_LISTED],
        before=before,
        older=runs[RUNS_LISTED - 1].id if len(runs) > RUNS_LISTED else None,
        charted=len(charted),
        charts=[
            draw("Pass rate", readings, "pass_rate"),
            draw("Cost of a run", readings, "cost_usd"),
            draw("Median latency", readings, "latency_ms"),
        ],
        flaky=flakiest(store, only.name, only.branch, limit=5, case_results=CASE_RESULTS_READ),
    )


def _reading(run: Run) -> Reading:
    series = f"{run.name} (check)" if run.kind == "check" else run.name
    return Reading(run.id, run.created_at, series, not run.passed, run.cost_usd, run.latency_ms, run.pass_rate)
