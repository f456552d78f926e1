"""Who may ask: the token, browsers' sessions, and the refusal of requests that other sites cause."""

import hmac
import re
import secrets
from urllib.parse import urlencode, urlsplit

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from canary.server.answers import refusal
from canary.server.settings import is_loopback
from canary.server.state import Services

SIGN_IN_PATH = "/signin"
STATIC_PATH = "/static"
COOKIE = "canary_session"
SESSION_SECONDS = 14 * 24 * 3600

_READING_METHODS = ("GET", "HEAD", "OPTIONS")


def sign_in(server: Services, request: Request, response: Response, token: str) -> bool:
    """Sets the session's cookie on `response` if the token is right. It blocks."""
    if not _is_token(server, token.strip()):
        return False
    session = secrets.token_urlsafe(32)
    server.store.sessions.add(_digest(server, session), SESSION_SECONDS)
    secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
    response.set_cookie(COOKIE, session, SESSION_SECONDS, httponly=True, samesite="lax", secure=secure)
    return True


def sign_out(server: Services, request: Request, response: Response) -> None:
    server.store.sessions.remove(_digest(server, request.cookies.get(COOKIE, "")))
    response.delete_cookie(COOKIE)


def local_path(target: str | None) -> str:
    """`target` if it is a path on this server, else `/`: where to go after signing in."""
    if target and target.startswith("/") and not target.startswith("//") and "\\" not in target:
        return target if target.isprintable() else "/"
    return "/"


class Gate:
    """Middleware, so that a new route is closed unless it is listed here."""

    def __init__(self, app: ASGIApp, server: Services) -> None:
        self._app, self._server = app, server

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = await self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refused or self._app)(scope, receive, send)

    async def _refusal(self, request: Request) -> Response | None:
        if self._server.settings.token is None:
            return _refuse_foreign(request)
        path = request.scope["path"]
        scheme, _, credential = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and _is_token(self._server, credential.strip()):
            return None
        is_open = path in ("/healthz", SIGN_IN_PATH) or path.startswith(f"{STATIC_PATH}/")
        if not is_open and not await self._has_session(request):
            return _ask_for_token(request)
        if request.method not in _READING_METHODS and _is_cross_site(request, if_unsaid=not is_open):
            return _cross_site_refusal()
        return None

    async def _has_session(self, request: Request) -> bool:
        if not (session := request.cookies.get(COOKIE)):
            return False
        return await run_in_threadpool(self._server.store.sessions.has, _digest(self._server, session))


def _is_token(server: Services, candidate: str) -> bool:
    token = server.settings.token
    return token is not None and hmac.compare_digest(candidate.encode("utf-8", "replace"), token.encode())


def _digest(server: Services, session: str) -> str:
    """Keyed with the token, so that changing the token signs everyone out."""
    return hmac.new((server.settings.token or "").encode(), session.encode("utf-8", "replace"), "sha256").hexdigest()


def _ask_for_token(request: Request) -> Response:
    if "text/html" in request.headers.get("accept", "") and not request.scope["path"].startswith("/api/"):
        return RedirectResponse(f"{SIGN_IN_PATH}?{urlencode({'next': _page_to_return_to(request)})}", 303)
    response = refusal(401, "the token is missing or wrong", "send the header `Authorization: Bearer TOKEN`")
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _page_to_return_to(request: Request) -> str:
    """For a button, the page that it is on: it must be pressed again, since that page may have changed meanwhile."""
    if request.method == "GET":
        path, query = (request.scope[part].decode("latin-1") for part in ("raw_path", "query_string"))
    else:
        path, _, query = re.sub(r"^https?://[^/]*", "", request.headers.get("referer", "")).partition("?")
    return local_path(f"{path}?{query}" if query else path)


def _refuse_foreign(request: Request) -> Response | None:
    """With no token, only the names of this machine count: another name for it may be a page's DNS rebinding."""
    try:
        host = urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
    except ValueError:
        host = ""
    if not is_loopback(host):
        return refusal(403, "this server has no token, so it answers only as localhost", "start it with --token")
    foreign_change = request.method not in _READING_METHODS and _is_cross_site(request, if_unsaid=False)
    return _cross_site_refusal() if foreign_change or _has_foreign_origin(request) else None


def _is_cross_site(request: Request, *, if_unsaid: bool) -> bool:
    """Browsers set both headers themselves. The first stays right behind a proxy that rewrites `Host`."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    return _has_foreign_origin(request) if "origin" in request.headers else if_unsaid


def _has_foreign_origin(request: Request) -> bool:
    host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
    return origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")


def _cross_site_refusal() -> Response:
    return refusal(403, "this request does not come from the server's own pages", "use the dashboard, or the token")
