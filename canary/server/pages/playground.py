"""The playground's routes. Nothing that is tried here is stored."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import Form, Query, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse

from canary.authoring.explain import Language
from canary.server.audits import audited_run, select_traces
from canary.server.pages import drafts
from canary.server.pages.forms import sentence_forms
from canary.server.pages.language import switched
from canary.server.pages.responses import page, page_router
from canary.server.policy_text import file_name
from canary.server.state import Server, Services
from canary.server.store import Store
from canary.server.store.runs import RunFilter
from canary.server.store.traces import TraceFilter
from canary.server.trial import AuditedRun
from canary.wording import chosen_language, reader_language, speaking, spoken

TYPING_SECONDS = 15
"""Less than for a posted trace, since the next keystroke waits for this answer."""

router = page_router()


@router.get("/playground")
def playground(
    server: Server,
    request: Request,
    chosen: Annotated[int | None, Query(alias="trace")] = None,
    run_id: Annotated[int | None, Query(alias="run")] = None,
    keep: bool = False,
) -> Response:
    """A trace or a run brings its policy, unless the draft is to be kept."""
    store = server.store
    trace = None if chosen is None else store.traces.get(chosen)
    run_id = trace.run_id if trace else run_id
    run = None if run_id is None else store.runs.get(run_id)
    traces = [*filter(None, [trace]), *store.traces.listed(TraceFilter(run_id))]
    return page(
        request,
        "playground/page.html",
        traces=list(dict.fromkeys(traces)),
        chosen=traces[0].id if run and traces and not keep else chosen,
        run=run,
        brought=audited_run(store, run.id) if run and not keep else None,
        audits=list(dict.fromkeys([*filter(None, [run]), *store.runs.page(RunFilter("trace"))])),
        policies=store.runs.names("trace"),
    )


@router.get("/playground/forms")
def forms(request: Request) -> Response:
    return page(request, "playground/forms.html", groups=sentence_forms(reader_language()))


@router.post("/playground/language/{language}")
def switch_language(request: Request, language: Language) -> Response:
    return switched(request, language)


@router.post("/playground/review")
async def review(
    server: Server,
    policy: UploadFile,
    language: Annotated[Language | None, Form()] = None,
    stored_id: Annotated[int | None, Form(alias="stored")] = None,
    log: UploadFile | None = None,
    at: Annotated[str, Form()] = "",
) -> Response:
    """Texts come as files, whose line ends a browser leaves alone."""
    chosen: drafts.LogToTry | AuditedRun | None = None
    if stored_id is not None:
        chosen = await run_in_threadpool(_stored_trace, server.store, stored_id)
    elif log:
        chosen = drafts.LogToTry(log.filename or "log", await log.read(), at.strip() or None)
    with speaking(language):
        return await _in_worker(server, drafts.review, await _text(policy), chosen, seconds=TYPING_SECONDS)


@router.post("/playground/stored")
async def try_on_stored(
    server: Server,
    policy: UploadFile,
    run_id: Annotated[int | None, Form(alias="run")] = None,
    name: Annotated[str | None, Form()] = None,
) -> Response:
    """On the traces of one run, of the policy with this name, or of all."""
    draft, selection = await _text(policy), await run_in_threadpool(select_traces, server.store, run_id, name)
    return await _in_worker(server, drafts.try_on_stored, draft, selection, seconds=server.settings.time_limit)


@router.post("/playground/download")
def download(policy: Annotated[str, Form()] = "") -> Response:
    text = policy.replace("\r\n", "\n").removesuffix("\n") + "\n"
    headers = {"Content-Disposition": f'attachment; filename="{file_name(text)}"'}
    # Not text/plain, to whose name some browsers add `.txt`.
    return Response(text.encode("utf-8", "replace"), headers=headers, media_type="application/octet-stream")


async def _text(policy: UploadFile) -> str:
    return (await policy.read()).decode("utf-8", "replace")


async def _in_worker(server: Services, function: Callable[..., str], *arguments: Any, seconds: float) -> Response:
    settings = server.settings
    job = (chosen_language(), function, *arguments, settings.access)
    markup = await server.workers.call(spoken, *job, seconds=min(seconds, settings.time_limit))
    return HTMLResponse(markup.encode("utf-8", "backslashreplace"))


def _stored_trace(store: Store, stored_id: int) -> AuditedRun:
    trace = store.traces.get(stored_id)
    return audited_run(store, trace.run_id, [trace])
