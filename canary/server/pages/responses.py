"""Pages as answers, and refusals that a person can read."""

import logging
from collections.abc import Callable, Coroutine, Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from canary.diagnostics import CanaryError, Diagnostic
from canary.server.errors import status_of
from canary.server.pages.language import is_translated, page_language
from canary.server.pages.templating import render
from canary.wording import speaking

PAGE_SIZE = 50

PageNumber = Annotated[int, Query(alias="page", ge=1, le=10**6)]

_HEADINGS = {404: "Nothing is here", 409: "Someone else got there first", 429: "The server is busy"}


def page(request: Request, template: str, status: int = 200, **values: Any) -> Response:
    has_token = request.app.state.services.settings.token is not None
    values["has_switch"] = is_translated(request.scope["path"])
    html = render(template, has_token=has_token, address=str(request.base_url).rstrip("/"), **values)
    return HTMLResponse(html.encode("utf-8", "backslashreplace"), status)


def wants_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "") and not request.scope["path"].startswith("/api/")


def referring_query(request: Request) -> str:
    """The filters of the page on which a button was pressed, to come back to."""
    query = request.headers.get("referer", "").partition("?")[2]
    return f"?{query}" if query else ""


def error_page(request: Request, status: int, diagnostics: Sequence[Diagnostic]) -> Response:
    heading = _HEADINGS.get(status, "That did not work")
    return page(request, "error.html", status, heading=heading, code=status, diagnostics=diagnostics)


class _PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        answer = super().get_route_handler()

        async def answer_or_explain(request: Request) -> Response:
            try:
                return await answer(request)
            except CanaryError as error:
                return error_page(request, status_of(error), error.diagnostics)
            except RequestValidationError as error:
                faults = [Diagnostic(f"{each['loc'][1]}: {each['msg']}") for each in error.errors()]
                return error_page(request, 400, faults)
            except HTTPException as error:
                return error_page(request, error.status_code, [Diagnostic(error.detail)])
            except ClientDisconnect:
                raise
            except Exception:
                logging.getLogger("uvicorn.error").exception("the page %s failed", self.path)
                fault = Diagnostic("this page failed through a fault in llm-canary", hint="the server's log has more")
                return error_page(request, 500, [fault])

        async def in_readers_language(request: Request) -> Response:
            with speaking(page_language(request)):
                return await answer_or_explain(request)

        return in_readers_language


def page_router() -> APIRouter:
    return APIRouter(route_class=_PageRoute)
