"""One stored result, and accepting its drifts."""

from collections import Counter

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from markupsafe import Markup

from canary.diagnostics import InputError
from canary.reports import html
from canary.reports.items import Item
from canary.results.check import CheckResult
from canary.server.accepting import Standing, accept_drifts, standings
from canary.server.api.parameters import Number
from canary.server.audits import not_kept
from canary.server.errors import NotFoundError
from canary.server.pages.responses import page, page_router, referring_query
from canary.server.pages.templating import render
from canary.server.pages.tracking import track
from canary.server.state import Server
from canary.server.store import Store
from canary.server.store.runs import Run, RunFilter

CASES_TRACKED = 8
MAIN_BRANCHES = ("main", "master")

router = page_router()


@router.get("/runs/{run_id}")
def show_run(server: Server, request: Request, run_id: Number) -> Response:
    store = server.store
    run, result = store.runs.get(run_id), store.runs.result(run_id)
    shared = result if isinstance(result, CheckResult) and result.baseline_version else None
    drifted, refusal = {}, None
    try:
        drifted = standings(store, run_id, shared) if shared and shared.drifts else {}
    except InputError as error:
        refusal = error.diagnostics[0]
    removals = {drift.key for drift in shared.drifts if drift.kind == "vanished"} if shared else set()
    return page(
        request,
        "run.html",
        run=run,
        body=html.render_body(result, item_action=_accepting(run_id, shared, drifted) if shared else None),
        shared_baseline=shared and shared.baseline,
        states=Counter(each.state for each in drifted.values()),
        removals=sum(each.state == "open" and key in removals for key, each in drifted.items()),
        refusal=refusal,
        earlier=_earlier_runs(store, run),
        cases=[track(store, case, run.branch, run_id) for case in store.cases.of_run(run_id, limit=CASES_TRACKED)],
        not_kept=not_kept(store, run),
    )


@router.get("/runs/{run_id}/report")
def download_report(server: Server, run_id: Number) -> Response:
    report = html.render(server.store.runs.result(run_id)).encode("utf-8", "backslashreplace")
    return HTMLResponse(report, headers={"Content-Disposition": f'attachment; filename="run-{run_id}.html"'})


@router.post("/runs/{run_id}/drifts/{index}/accept")
def accept(server: Server, request: Request, run_id: Number, index: Number) -> Response:
    """By position, since a form would change the line ends in a case's name."""
    result = server.store.runs.result(run_id)
    if not isinstance(result, CheckResult) or index >= len(result.drifts):
        raise NotFoundError(f"run {run_id} has no such drift")
    accept_drifts(server.store, run_id, result.drifts[index].key)
    return RedirectResponse(f"/runs/{run_id}{referring_query(request)}#drift-{index}", 303)


@router.post("/runs/{run_id}/accept")
def accept_all(server: Server, request: Request, run_id: Number) -> Response:
    accept_drifts(server.store, run_id, None)
    return RedirectResponse(f"/runs/{run_id}{referring_query(request)}", 303)


def _earlier_runs(store: Store, run: Run) -> list[Run]:
    """The last whole run like it on its own branch, and the last on the main branch. A partial run has none."""
    branches = dict.fromkeys((run.branch, *(() if run.branch in (None, *MAIN_BRANCHES) else MAIN_BRANCHES)))
    alike = (RunFilter(run.kind, run.name, branch) for branch in (() if run.part else branches))
    return [found for only in alike for found in store.runs.page(only, before=run.id, limit=1, whole=True)]


def _accepting(run_id: int, check: CheckResult, drifted: dict[str, Standing]) -> html.ItemAction:
    positions = {drift.key: index for index, drift in enumerate(check.drifts)}

    def action(item: Item) -> Markup | None:
        if not item.drifts or (key := item.drifts[0].key) not in drifted:
            return None
        where = {"run_id": run_id, "index": positions[key], "baseline": check.baseline}
        return render("accept.html", drifts=item.drifts, standing=drifted[key], **where)

    return action
