"""Parameters that several routes take."""

from typing import Annotated

from fastapi import Depends, Path, Query, Request, Response

from canary.server.store.values import MAX_ID

MAX_PAGE = 1_000


async def _body(request: Request) -> bytes:
    return await request.body()


Body = Annotated[bytes, Depends(_body)]
"""Unparsed, so that our own readers give their diagnostics, away from the event loop."""
Number = Annotated[int, Path(ge=0, le=MAX_ID)]
Name = Annotated[str, Path(max_length=200, description="The name of a baseline.")]
Limit = Annotated[int, Query(ge=0, description=f"More than {MAX_PAGE:,} gives {MAX_PAGE:,}.")]
Before = Annotated[int | None, Query(ge=0, le=MAX_ID, description="The last id or version of the page before.")]


def link_next_page(request: Request, response: Response, before: int) -> None:
    url = request.url.include_query_params(before=before)
    response.headers["Link"] = f'<?{url.query}>; rel="next"'
