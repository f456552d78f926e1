"""A bot that answers at a URL."""

import asyncio
import re
from contextlib import aclosing
from typing import Any

import httpx2

from canary.diagnostics import UnavailableError, warning
from canary.providers.bot import BotAnswer, BotProvider, Slots
from canary.providers.hosts import origin_of, setting_up_client
from canary.providers.http_body import END_OF_EVENTS, is_event_stream
from canary.providers.http_request import RequestPlan
from canary.providers.http_response import ResponseReader
from canary.providers.replies import MAX_REPLY_BYTES, timed_out, too_long
from canary.providers.retry import FilteredError, connection_error, status_error
from canary.providers.settings import Settings
from canary.support.network import client_options
from canary.support.redaction import excerpt
from canary.version import __version__

MAX_REDIRECTS = 5

# Other redirects drop the body, so the page that they lead to, often a sign-in form, is no answer to the prompt.
_FOLLOWED = (307, 308)
_NOT_THE_REPLY = (202, 206)
_COMMON_HEADERS = {"user-agent": f"llm-canary/{__version__}".encode(), "accept": b"*/*"}
_LAST_EVENT = re.compile(rb"[\r\n]data: ?" + re.escape(END_OF_EVENTS.encode()) + rb"[\r\n]+\Z")


class HttpProvider(BotProvider):
    empty_hint = "check `response_path`, and the bot's log"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._plan = RequestPlan(settings)
        self.takes = self._plan.slots
        self._access = settings.context.access
        self._who = f"the bot at {self._plan.origin}"
        self._reader = ResponseReader(settings, self._who)
        if not self._plan.sends_prompt:
            hint = "put {prompt} or {messages} in `body`, `params` or `url`"
            self.warn(warning("this request never sends the prompt", settings.place("body"), hint))
        with setting_up_client(settings):
            self._client = httpx2.AsyncClient(
                timeout=None,
                **client_options(self._plan.origin.host),
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            )

    async def close(self) -> None:
        await self._client.aclose()

    async def ask(self, slots: Slots, session: dict[str, Any]) -> BotAnswer:
        # Each conversation has its own cookies, so that no case inherits another's session.
        cookies = session.setdefault("cookies", httpx2.Cookies())
        try:
            return self._reader.read(*await self._try(slots, cookies))
        except FilteredError as error:
            return BotAnswer("", ending=error.ending)

    async def _try(self, slots: Slots, cookies: httpx2.Cookies) -> tuple[httpx2.Response, bytes]:
        try:
            async with asyncio.timeout(self.timeout):
                response, body = await self._exchange(slots, cookies)
        except TimeoutError:
            raise timed_out(self._who, self.timeout) from None
        except (httpx2.InvalidURL, httpx2.LocalProtocolError, UnicodeError) as error:
            message = f"the request cannot be sent: {excerpt(str(error))}"
            raise UnavailableError(message, hint="check `url` and `headers`; a long prompt belongs in `body`") from None
        except httpx2.HTTPError as error:
            raise connection_error(self._who, error) from None
        if not response.is_success or response.status_code in _NOT_THE_REPLY:
            raise status_error(self._who, response.status_code, response.headers, body.decode(errors="replace"))
        return response, body

    async def _exchange(self, slots: Slots, cookies: httpx2.Cookies) -> tuple[httpx2.Response, bytes]:
        url = httpx2.URL(self._plan.url(slots))
        headers, content = self._plan.headers_and_body(slots)
        for _ in range(MAX_REDIRECTS + 1):
            sent = [(name.encode(), value) for name, value in (_COMMON_HEADERS | headers).items()]
            request = httpx2.Request(self._plan.method, url, headers=sent, content=content, cookies=cookies)
            async with aclosing(await self._client.send(request, stream=True)) as response:
                cookies.extract_cookies(response)
                self._client.cookies.clear()
                body = await _read(response)
            if response.status_code not in _FOLLOWED or "location" not in response.headers:
                break
            url = url.join(response.headers["location"])
            if self._leaves_origin(url):
                headers = {name: value for name, value in headers.items() if name in ("content-type", "accept")}
        return response, body

    def _leaves_origin(self, url: httpx2.URL) -> bool:
        origin = origin_of(str(url))
        if origin is None or not origin.allowed_by(self._access):
            raise UnavailableError(
                f"{self._who} redirected to {origin or excerpt(str(url))}, which may not be reached from here",
                hint="use the final URL in the suite; a server must also name its host in --allow-host",
            )
        return origin != self._plan.origin


async def _read(response: httpx2.Response) -> bytes:
    body, events = bytearray(), is_event_stream(response)
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise too_long("the bot's response")
        if events and _LAST_EVENT.search(body[-64:]):
            break  # Some servers keep the stream open after their last event.
    return bytes(body)
