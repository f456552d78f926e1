"""Cases across runs: the flakiest, those of one run, and one case's history."""

from typing import Annotated

from fastapi import Query, Request, Response

from canary.server.api.parameters import Before
from canary.server.errors import NotFoundError
from canary.server.pages.charts import Reading, draw
from canary.server.pages.responses import PAGE_SIZE, PageNumber, page, page_router
from canary.server.pages.tracking import WITH_CASES, flakiest, runs_with_cases, track
from canary.server.state import Server
from canary.server.store import Store
from canary.server.store.cases import CaseRun
from canary.server.store.runs import Run

CASE_RESULTS_READ = 100_000

router = page_router()


@router.get("/cases")
def list_cases(
    server: Server,
    request: Request,
    name: str = "",
    branch: str = "",
    run_id: Annotated[int | None, Query(alias="run")] = None,
    search: str = "",
    number: PageNumber = 1,
) -> Response:
    store, offset = server.store, (number - 1) * PAGE_SIZE
    names = store.runs.names(*WITH_CASES)
    if run_id is None:
        latest = {each: run for each in ([name] if name else names) if (run := _latest(store, each, branch))}
        runs, followed = list(dict.fromkeys(latest.values())), branch or None
    else:
        runs = [store.runs.get(run_id)]
        latest, followed = {}, runs[0].branch
    if run_id is not None or (runs and runs[0].name == name):
        found = store.cases.of_run(runs[0].id, search=search, limit=PAGE_SIZE + 1, offset=offset)
    else:
        ids = {each: run.id for each, run in latest.items()}
        found = store.cases.of_suites(ids, search=search, limit=PAGE_SIZE + 1, offset=offset)
    with_flaky = run_id is None and number == 1 and not search
    return page(
        request,
        "cases.html",
        query={"name": name, "branch": branch, "run": run_id, "search": search},
        names=names,
        branches=store.runs.branches(),
        branch=followed,
        runs=runs,
        cases=[track(store, case, followed, run_id) for case in found[:PAGE_SIZE]],
        number=number,
        has_more=len(found) > PAGE_SIZE,
        flaky=flakiest(store, name or None, followed, limit=20, case_results=CASE_RESULTS_READ) if with_flaky else None,
    )


@router.get("/cases/history")
def case_history(
    server: Server, request: Request, suite: str = "", key: str = "", branch: str = "", before: Before = None
) -> Response:
    cases = server.store.cases
    found = cases.history(suite, key, branch=branch or None, before=before, limit=PAGE_SIZE + 1)
    if not (history := found[:PAGE_SIZE]) and not cases.history(suite, key, limit=1):
        raise NotFoundError(f"no stored run of {suite!r} has the case {key!r}", hint="its runs may have been pruned")
    readings = [
        Reading(each.run_id, each.created_at, key, each.status in ("fail", "error"), each.cost_usd, each.latency_ms)
        for each in history
        if not each.part
    ]
    latest: dict[object, CaseRun] = {}
    earlier = {}
    for each in reversed(found):
        earlier[each.run_id] = latest.get((each.kind, each.branch))
        latest[each.kind, each.branch] = each
    return page(
        request,
        "case.html",
        query={"suite": suite, "key": key, "branch": branch},
        branches=server.store.runs.branches(),
        history=history,
        earlier=earlier,
        before=before,
        older=history[-1].run_id if len(found) > PAGE_SIZE else None,
        charts=[draw("Cost", readings, "cost_usd"), draw("Median latency", readings, "latency_ms")],
    )


def _latest(store: Store, name: str, branch: str) -> Run | None:
    """A partial run only for a suite that has no whole one."""
    found = (runs_with_cases(store, name, branch or None, 1, whole=whole) for whole in (True, False))
    return next((runs[0] for runs in found if runs), None)
