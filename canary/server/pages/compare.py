"""Two runs side by side."""

from collections import Counter
from typing import Annotated, Literal

from fastapi import Query, Request, Response

from canary.server.pages.comparison import CHANGE_WORDS, Change, judge, pair_up
from canary.server.pages.responses import PAGE_SIZE, PageNumber, page, page_router
from canary.server.state import Server

router = page_router()


@router.get("/compare")
def compare_runs(
    server: Server,
    request: Request,
    run_ids: Annotated[list[int] | None, Query(alias="run")] = None,
    show: Change | Literal[""] = "",
    number: PageNumber = 1,
) -> Response:
    runs, chosen = server.store.runs, sorted(run_ids or ())
    if len(chosen) != 2:
        return page(request, "choose.html", chosen=chosen, recent=runs.page())
    results = list(map(runs.result, chosen))
    pairs = pair_up(*results)
    counts = Counter(pair.change for pair in pairs)
    wanted = [pair for pair in pairs if (pair.change == show if show else pair.change != "same")]
    return page(
        request,
        "compare.html",
        chosen=chosen,
        runs=list(map(runs.get, chosen)),
        recent=runs.page(),
        judgement=judge(results[0], results[1], f"run {chosen[0]}", f"run {chosen[1]}"),
        words=CHANGE_WORDS,
        counts={change: counts[change] for change in CHANGE_WORDS if counts[change]},
        differing=len(pairs) - counts["same"],
        show=show,
        pairs=wanted[(number - 1) * PAGE_SIZE : number * PAGE_SIZE],
        number=number,
        has_more=len(wanted) > number * PAGE_SIZE,
    )
