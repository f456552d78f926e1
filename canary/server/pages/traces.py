"""Stored traces, each rule's trend, and one trace's timeline."""

from collections import defaultdict
from typing import Annotated, Literal, NamedTuple

from fastapi import Query, Request, Response
from msgspec.structs import asdict, replace

from canary.auditing.whole_steps import unpacked
from canary.reports.items import items_of
from canary.server.api.parameters import Number
from canary.server.audits import not_kept, report_of
from canary.server.pages.responses import PAGE_SIZE, PageNumber, page, page_router
from canary.server.pages.timelines import reworded, show_trace
from canary.server.state import Server
from canary.server.store import Store
from canary.server.store.runs import Run, RunFilter
from canary.server.store.traces import TraceFilter
from canary.wording import chosen_language

RUNS_IN_TREND = 30

router = page_router()


class Breaches(NamedTuple):
    run: Run
    broken: int

    @property
    def share(self) -> float:
        return min(max(self.broken / (self.run.total or 1), 0), 1)


@router.get("/traces")
def list_traces(
    server: Server,
    request: Request,
    run_id: Annotated[int | None, Query(alias="run")] = None,
    policy: str = "",
    branch: str = "",
    verdict: Literal["", "fail", "error", "warn", "waived", "pass"] = "",
    rule: str = "",
    number: PageNumber = 1,
) -> Response:
    store, only = server.store, TraceFilter(run_id, policy or None, branch or None, verdict or None, rule or None)
    run = None if run_id is None else store.runs.get(run_id)
    if run:
        earlier = RunFilter("trace", run.name, run.branch)
        audits = [run, *store.runs.page(earlier, before=run.id, limit=0 if run.part else RUNS_IN_TREND - 1, whole=True)]
    else:
        audits = store.runs.page(RunFilter("trace", only.policy, only.branch), limit=RUNS_IN_TREND, whole=True)
    found = store.traces.listed(only, limit=PAGE_SIZE + 1, offset=(number - 1) * PAGE_SIZE)
    trends = _trends(store, audits)
    return page(
        request,
        "traces.html",
        only=asdict(only),
        run=run,
        policies=store.runs.names("trace"),
        branches=store.runs.branches(),
        trends={name: trend for name, trend in trends.items() if not run or trend[-1].run.id == run.id},
        traces=found[:PAGE_SIZE],
        broken=store.traces.broken_rules([each.id for each in found]),
        not_kept=[(each, count) for each in ([run] if run else audits) if (count := not_kept(store, each))],
        number=number,
        has_more=len(found) > PAGE_SIZE,
    )


@router.get("/traces/{stored_id}")
def show_stored_trace(server: Server, request: Request, stored_id: Number) -> Response:
    store = server.store
    stored = store.traces.get(stored_id)
    item = items_of(report_of(store, stored.run_id))[stored.number]
    if item.trace and chosen_language():
        item.trace = replace(item.trace, violations=list(map(reworded, item.trace.violations)))
    steps = unpacked(store.traces.steps(stored_id)).steps if stored.has_steps else []
    return page(request, "trace.html", stored=stored, run=store.runs.get(stored.run_id), shown=show_trace(item, steps))


def _trends(store: Store, audits: list[Run]) -> dict[str, list[Breaches]]:
    """By rule, the one that was broken most last time first. Each has the oldest run first."""
    runs = {run.id: run for run in audits}
    trends: defaultdict[str, dict[int, Breaches]] = defaultdict(dict)
    for count in store.traces.rule_counts(list(runs)):
        trends[count.rule][count.run_id] = Breaches(runs[count.run_id], count.broken)
    ordered = {rule: list(trend.values())[::-1] for rule, trend in trends.items()}
    return dict(sorted(ordered.items(), key=lambda entry: -entry[1][-1].share))
