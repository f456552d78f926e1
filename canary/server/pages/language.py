"""The language of the pages that a policy's author works in: the one switched to, or else the browser's."""

import re

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from canary.wording import Language, language_named

COOKIE = "canary_language"
TRANSLATED = ("/playground", "/traces")
KEPT_SECONDS = 365 * 86400


def is_translated(path: str) -> bool:
    return path.startswith(TRANSLATED)


def page_language(request: Request) -> Language | None:
    if not is_translated(request.scope["path"]):
        return "en"
    # Browsers list their languages from the most wanted down.
    accepted = (entry.partition(";")[0] for entry in request.headers.get("accept-language", "").split(","))
    tags = (request.query_params.get("language", ""), request.cookies.get(COOKIE, ""), *accepted)
    return next(filter(None, map(language_named, tags)), None)


def switched(request: Request, language: Language) -> Response:
    """Back to the page that the switch was on."""
    address = "/" + request.headers.get("referer", "").partition("://")[2].partition("/")[2]
    back = address if is_translated(address) else TRANSLATED[0]
    response = RedirectResponse(re.sub(r"(?<=[?&])language=\w*&?", "", back).rstrip("?&"), 303)
    response.set_cookie(COOKIE, language, max_age=KEPT_SECONDS, httponly=True, samesite="lax")
    return response
