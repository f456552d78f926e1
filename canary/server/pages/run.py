"""One stored result, and accepting its drifts."""

from collections import defaultdict

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from markupsafe import Markup

from canary.drift.baseline import Baseline, is_answered, recorded_case
from canary.reports import html
from canary.reports.items import Item
from canary.results.check import CheckResult
from canary.results.run import CaseResult
from canary.server.accepting import accept_drift
from canary.server.api.parameters import Number
from canary.server.errors import NotFoundError
from canary.server.pages.responses import page, page_router
from canary.server.pages.templating import render
from canary.server.pages.tracking import track
from canary.server.state import Server
from canary.server.store import Store
from canary.server.store.browsing import cases_of_run
from canary.server.store.runs import Run, RunFilter

CASES_TRACKED = 8
MAIN_BRANCHES = ("main", "master")

router = page_router()


@router.get("/runs/{run_id}")
def show_run(server: Server, request: Request, run_id: Number) -> Response:
    store = server.store
    run, result = store.runs.get(run_id), store.runs.result(run_id)
    action = _drift_action(store, run_id, result) if isinstance(result, CheckResult) else None
    return page(
        request,
        "run.html",
        run=run,
        body=html.render_body(result, item_action=action),
        shared_baseline=result.baseline if isinstance(result, CheckResult) and result.baseline_version else None,
        earlier=_earlier_runs(store, run),
        cases=[track(store, case, run_id) for case in cases_of_run(store.database, run_id, limit=CASES_TRACKED)],
        traces=store.traces.of_run(run_id)[:1],
    )


@router.get("/runs/{run_id}/report")
def download_report(server: Server, run_id: Number) -> Response:
    report = html.render(server.store.runs.result(run_id)).encode("utf-8", "backslashreplace")
    return HTMLResponse(report, headers={"Content-Disposition": f'attachment; filename="run-{run_id}.html"'})


@router.post("/runs/{run_id}/drifts/{index}/accept")
def accept(server: Server, run_id: Number, index: Number) -> Response:
    """By position, since a form would change the line ends in a case's name."""
    result = server.store.runs.result(run_id)
    if not isinstance(result, CheckResult) or index >= len(result.drifts):
        raise NotFoundError(f"run {run_id} has no such drift")
    accept_drift(server.store, run_id, result.drifts[index].key)
    return RedirectResponse(f"/runs/{run_id}#drift-{index}", 303)


def _earlier_runs(store: Store, run: Run) -> list[Run]:
    """The last run like it on its own branch, and the last on the main branch."""
    branches = dict.fromkeys((run.branch, *(() if run.branch in (None, *MAIN_BRANCHES) else MAIN_BRANCHES)))
    pages = (store.runs.page(RunFilter(run.kind, run.name, branch), before=run.id, limit=1) for branch in branches)
    return [found[0] for found in pages if found]


def _drift_action(store: Store, run_id: int, check: CheckResult) -> html.ItemAction | None:
    """A case is accepted whole, so its button stands under the drift that is shown last."""
    latest = store.baselines.find(check.baseline) if check.baseline_version is not None and check.drifts else None
    if latest is None:
        return None
    version, baseline = latest
    cases = {case.key: case for case in check.run.results}
    positions = defaultdict(list)
    for index, drift in sorted(enumerate(check.drifts), key=lambda pair: pair[1].severity != "error"):
        positions[drift.key].append(index)

    def action(item: Item) -> Markup | None:
        if not item.drifts:
            return None
        drift = item.drifts[0]
        index, case = positions[drift.key][-1], cases.get(drift.key)
        if case and not all(map(is_answered, case.samples)):
            return None
        return render(
            "accept.html",
            run_id=run_id,
            index=index,
            drift=drift,
            changes=len(positions[drift.key]),
            version=version,
            accepted=version.version != check.baseline_version and _holds(baseline, check.suite, drift.key, case),
        )

    return action


def _holds(baseline: Baseline, suite: str, key: str, case: CaseResult | None) -> bool:
    """Whether the baseline already says what accepting would make it say."""
    recorded = [
        each.cases[key] for each in baseline.suites if key in each.cases and (each.name == suite or not each.file)
    ]
    return recorded_case(case.samples) in recorded if case else not recorded
