"""What a JSON response says beside its text: that it failed, or why it stopped."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import Struct

from canary.providers.ending import Ending, ending_for
from canary.providers.template import as_text

ERROR_FIELDS = ("error", "errors", "errorMessage", "error_message", "errorText")

_NO_ERROR = ("none", "null", "false", "ok", "success", "0")
_FAILED = ("error", "failed", "failure", "fail")
_STATUS_FIELDS = ("status", "statusCode", "status_code")
_REASON_FIELDS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
_FILTERED = (
    r"^(?:content_filter|content_policy_violation|bio_policy|cyber_policy)$|(?:ResponsibleAI|Content)PolicyViolation"
    r"|blocked by content filtering policy"
)
_STATUS_OF_CODE = {
    "server_error": 500,
    "api_error": 500,
    "overloaded_error": 529,
    "rate_limit_exceeded": 429,
    "rate_limit_error": 429,
}


class Failure(Struct, frozen=True):
    detail: str
    status: int | None = None
    """The HTTP status that it stands for."""
    filtered: bool = False

    @property
    def may_pass(self) -> bool:
        return self.status is not None and (self.status == 429 or self.status >= 500)

    @property
    def ending(self) -> Ending:
        return ending_for("content_filter" if self.filtered else "error", self.detail)


def failure_in(fields: Any) -> Failure | None:
    if not isinstance(fields, dict):
        return None
    has_error = any(_is_set(fields.get(name)) for name in ERROR_FIELDS)
    denies = any(fields.get(name) is False for name in ("ok", "success"))
    if has_error or denies or str(fields.get("status")).lower() in _FAILED or _status(fields):
        return as_failure(fields)
    return None


def as_failure(fields: Mapping[str, Any]) -> Failure:
    """For an object that is known to report one."""
    error = next((fields[name] for name in ERROR_FIELDS if _is_set(fields.get(name))), None)
    inner = error if isinstance(error, dict) else {}
    codes = [code for part in (inner, fields) for name in ("code", "type") if isinstance(code := part.get(name), str)]
    status = _status(inner) or _status(fields) or next(filter(None, map(_STATUS_OF_CODE.get, codes)), None)
    said = (inner.get("message"), None if error is True else error, fields.get("message"))
    detail = next((text for text in said if isinstance(text, str) and text), None) or as_text(inner or fields)
    return Failure(detail, status, any(re.search(_FILTERED, text) for text in (*codes, detail)))


def stated_ending(objects: Iterable[Mapping[str, Any]]) -> Ending | None:
    """A bot may have words of its own, so one that is not known only leaves the ending unconfirmed."""
    for fields in objects:
        if fields.get("object") == "response" or "incomplete_details" in fields:
            return response_ending(fields)
        if blocked := fields.get("blockReason"):
            return ending_for("content_filter", as_text(blocked))
        reason = next((value for name in _REASON_FIELDS if isinstance(value := fields.get(name), str) and value), None)
        if reason:
            return ending_for(reason, unknown="unconfirmed")
    return None


def response_ending(response: Mapping[str, Any]) -> Ending:
    """Of OpenAI's Responses API, in the words of Chat Completions, so that a suite holds on both."""
    status, details = response.get("status"), response.get("incomplete_details")
    if isinstance(details, dict) and isinstance(reason := details.get("reason"), str):
        return ending_for("length" if reason == "max_output_tokens" else reason)
    if status is None:
        return Ending("unconfirmed")
    return ending_for("stop" if status == "completed" else as_text(status))


def _is_set(error: Any) -> bool:
    if isinstance(error, dict):
        return any(error.values())
    return bool(error) and not (isinstance(error, str) and error.lower() in _NO_ERROR)


def _status(fields: Mapping[str, Any]) -> int | None:
    # A `code` with no message beside it may be a product's, or a telephone's.
    names = (*_STATUS_FIELDS, "code") if "message" in fields or "msg" in fields else _STATUS_FIELDS
    written = (str(fields[name]) for name in names if isinstance(fields.get(name), int | str))
    return next((int(text) for text in written if len(text) == 3 and text.isdecimal() and text[0] in "45"), None)
