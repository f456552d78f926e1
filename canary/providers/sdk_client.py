"""What the OpenAI and Anthropic SDKs have in common: their connection, and how they fail."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from functools import partial
from operator import attrgetter
from types import ModuleType
from typing import Any

import httpx2

from canary.diagnostics import UnavailableError
from canary.providers.endpoint import Endpoint
from canary.providers.protocol import ApiProtocol
from canary.providers.replies import MAX_REPLY_BYTES, timed_out, too_long
from canary.providers.retry import connection_error, status_error
from canary.support.network import client_options

NO_KEY = "no-key"
"""The SDKs insist on a key. This one is taken off the request again."""

_PROTOCOL_HEADERS = frozenset(
    {"host", "accept", "accept-encoding", "content-length", "content-type", "user-agent", "anthropic-version"}
    | {"x-stainless-raw-response"}  # The SDKs read this one back from the request.
)


class SdkClient:
    def __init__(self, sdk: ModuleType, client_class: str, endpoint: Endpoint, timeout: float, **options: Any) -> None:
        self._sdk = sdk
        self._endpoint = endpoint
        self._timeout = timeout
        self._new_client = partial(
            getattr(sdk, client_class),
            api_key=endpoint.key or NO_KEY,
            base_url=endpoint.url,
            max_retries=0,
            timeout=None,
            **options,
        )
        self._clients: list[Any] = []
        self._idle = [self._connect()]

    def _connect(self) -> Any:
        """A client for one request at a time: a shared pool scans all its connections on every request."""
        connection = self._sdk.DefaultAsyncHttpxClient(
            **client_options(self._endpoint.origin.host),
            event_hooks={"request": [self._set_headers], "response": [_bound_body]},
        )
        self._clients.append(self._new_client(http_client=connection))
        return self._clients[-1]

    async def _set_headers(self, request: httpx2.Request) -> None:
        headers, key = request.headers, self._endpoint.key
        # The SDKs add what they find in the environment: an organisation, a project, headers of any kind.
        if self._endpoint.foreign or not key:
            for name, value in list(headers.items()):
                own = name in _PROTOCOL_HEADERS or value in (key, f"Bearer {key}")
                if value.endswith(NO_KEY) or (self._endpoint.foreign and not own):
                    del headers[name]
        headers["accept-encoding"] = "identity"  # So that the limit on size means what it says.
        headers.update(self._endpoint.headers)

    async def create(self, protocol: ApiProtocol, body: Mapping[str, Any]) -> httpx2.Response:
        """The response as it came. The SDKs' typed models check nothing, and cost most of a call's CPU."""
        arguments = {name: body[name] for name in protocol.required}
        # The SDKs' methods refuse what they do not list, such as `temperature` for Claude's older models.
        rest = {name: value for name, value in body.items() if name not in arguments}
        who = str(self._endpoint.origin)
        client = self._idle.pop() if self._idle else self._connect()
        try:
            async with asyncio.timeout(self._timeout):
                raw = await attrgetter(protocol.resource)(client).with_raw_response.create(**arguments, extra_body=rest)
        except TimeoutError:
            raise timed_out(who, self._timeout) from None
        except self._sdk.APIStatusError as error:
            raise status_error(who, error.status_code, error.response.headers, error.response.text) from None
        except (self._sdk.APIConnectionError, httpx2.HTTPError) as error:
            cause = error.__cause__ or error
            raise cause if isinstance(cause, UnavailableError) else connection_error(who, cause) from None
        except (httpx2.InvalidURL, TypeError, ValueError) as error:
            raise UnavailableError(f"the request cannot be sent: {error}", hint="check the options") from None
        finally:
            self._idle.append(client)
        response: httpx2.Response = raw.http_response
        return response

    async def close(self) -> None:
        for client in self._clients:
            await client.close()


class _BoundedStream(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > MAX_REPLY_BYTES:
                raise too_long("the model's response")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _bound_body(response: httpx2.Response) -> None:
    if isinstance(response.stream, httpx2.AsyncByteStream):
        response.stream = _BoundedStream(response.stream)
