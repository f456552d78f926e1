"""Trying a request again when its failure may pass."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import TypeVar

from canary.diagnostics import Diagnostic, UnavailableError
from canary.providers.gate import Gate, milliseconds_since
from canary.providers.replies import TimedOutError
from canary.providers.settings import Settings
from canary.providers.signals import Failure, failure_in
from canary.support.json_in_text import parse_json
from canary.support.network import CERTIFICATE_HINT, is_untrusted
from canary.support.redaction import excerpt

DEFAULT_RETRIES = 2
FIRST_WAIT_SECONDS = 0.5
MAX_WAIT_SECONDS = 60
UNANSWERED_WHEN_DOWN = 10
"""After so many calls in a row could not connect or timed out, a dead bot must not hold the job for an hour."""

_QUOTA_CODES = ("insufficient_quota", "billing_hard_limit_reached", "spend_limit_reached", "credit balance is too low")
_SERVER_HINT = "look at the server's log or status page"
_HINTS = {
    202: "this only accepts the request: use a route that waits for the reply",
    206: "this is only a part: use a route that gives the whole reply",
    401: "check the API key or token",
    403: "check that the API key or token may use this",
    404: "check the URL, and the model's name if there is one",
    407: "put the proxy's user and password in HTTPS_PROXY or HTTP_PROXY",
    429: "set `requests_per_minute`, or lower `max_workers`",
}

T = TypeVar("T")


class TransientError(UnavailableError):
    """A failure that another try may get past."""

    wait_seconds: float | None = None
    """What the server asked for."""


class UnreachedError(TransientError):
    """The connection failed."""


class RejectedError(UnavailableError):
    """The server does not accept the request as it is written."""


class FilteredError(UnavailableError):
    """A filter stopped the prompt, which is a reply that a case may expect."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(excerpt(failure.detail))
        self.ending = failure.ending


def carried_error(who: str, failure: Failure) -> UnavailableError:
    """For a failure that came under HTTP 200."""
    if failure.filtered:
        return FilteredError(failure)
    if failure.status:
        return status_error(who, failure.status, {}, failure.detail, "answered HTTP 200 with the error")
    return UnavailableError(f"{who} reported an error: {excerpt(failure.detail, 400)}", hint=_SERVER_HINT)


def status_error(
    who: str, status: int, headers: Mapping[str, str], body: str, how: str = "answered HTTP"
) -> UnavailableError:
    if (failure := failure_in(parse_json(body))) and failure.filtered and status < 500:
        return FilteredError(failure)
    message = f"{who} {how} {status}: {' '.join(excerpt(body, 400).split())}".removesuffix(": ")
    if 300 <= status < 400:
        target = excerpt(headers.get("location", "another address"))
        return UnavailableError(f"{who} redirected to {target} (HTTP {status})", hint="use the final URL in the suite")
    if status == 402 or any(code in body for code in _QUOTA_CODES):
        return UnavailableError(message, hint="the account's quota is spent: check its plan and billing")
    hint = _HINTS.get(status, _SERVER_HINT if status >= 500 else "check the options")
    may_pass = status in (408, 429) or (status >= 500 and status != 501)
    if not may_pass or headers.get("x-should-retry") == "false":
        return (RejectedError if status in (400, 422) else UnavailableError)(message, hint=hint)
    wait = _asked_wait(headers)
    if wait is not None and wait > MAX_WAIT_SECONDS:
        return UnavailableError(f"{message}; it asks for a wait of {wait:.0f} s", hint="run again after that time")
    error = TransientError(message, hint=hint)
    error.wait_seconds = wait
    return error


def connection_error(who: str, cause: BaseException) -> UnavailableError:
    message = f"the connection to {who} failed: {excerpt(str(cause)) or type(cause).__name__}"
    if is_untrusted(cause):
        return UnavailableError(message, hint=CERTIFICATE_HINT)
    return UnreachedError(message, hint="check the URL, that the server is up, and any proxy in HTTPS_PROXY")


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            if (amount := float(headers.get(name, ""))) >= 0:
                return amount / per_second
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(headers.get("retry-after", "")):
            return max(0.0, mktime_tz(date) - time.time())
    return None


class Retrier:
    """Also a circuit breaker: while a provider is down each call gets one try, and if it hangs most are not sent."""

    def __init__(self, settings: Settings, gate: Gate, *, repeats_timeouts: bool = False) -> None:
        retries = settings.integer("retries", least=0)
        self._retries = DEFAULT_RETRIES if retries is None else retries
        self._gate = gate
        self._repeated = (TransientError, TimedOutError) if repeats_timeouts else (TransientError,)
        self._unanswered = 0
        self._last_timeout: TimedOutError | None = None
        self._held_back = 0

    async def call(self, request: Callable[[], Awaitable[T]]) -> tuple[T, float]:
        """The answer, and the milliseconds that the successful try took. Every try passes the gate."""
        retry = 0
        while True:
            async with self._gate:
                self._hold_back_if_hanging()
                start = time.perf_counter()
                try:
                    answer = await request()
                    self._unanswered = 0
                    return answer, milliseconds_since(start)
                except UnavailableError as error:
                    unanswered = isinstance(error, UnreachedError | TimedOutError)
                    self._unanswered *= unanswered
                    self._last_timeout = error if isinstance(error, TimedOutError) else None
                    if retry == self._retries or self._is_down or not isinstance(error, self._repeated):
                        self._unanswered += unanswered
                        raise _with_try_count(error, retry + 1) from None
                    wait = error.wait_seconds if isinstance(error, TransientError) else None
            back_off = FIRST_WAIT_SECONDS * 2 ** min(retry, 5) * random.uniform(0.75, 1)
            await asyncio.sleep(back_off if wait is None else wait)
            retry += 1

    @property
    def _is_down(self) -> bool:
        return self._unanswered >= UNANSWERED_WHEN_DOWN

    def _hold_back_if_hanging(self) -> None:
        if self._is_down and self._last_timeout:
            self._held_back += 1
            if self._held_back % UNANSWERED_WHEN_DOWN:
                problem = self._last_timeout.diagnostics[0]
                message = f"not sent, as {UNANSWERED_WHEN_DOWN} calls in a row got no answer: {problem.message}"
                raise UnavailableError(message, hint=problem.hint)


def _with_try_count(error: UnavailableError, tries: int) -> UnavailableError:
    if tries > 1:
        problem = error.diagnostics[0]
        error.diagnostics = [Diagnostic(f"{problem.message} (tried {tries} times)", hint=problem.hint)]
    return error
