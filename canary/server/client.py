"""Talking to a team server. This needs nothing from the `server` extra."""

import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from msgspec import Struct

from canary.diagnostics import InputError, UnavailableError, nearest
from canary.drift.baseline import EMPTY, Baseline, baseline_from_data
from canary.drift.sources import Snapshot, relative_file
from canary.drift.updating import ConflictError, Update
from canary.results.stored import AnyResult, decode_json, encode_json
from canary.server.origin import current_origin, git
from canary.server.settings import MAX_UPLOAD_BYTES
from canary.support.network import CERTIFICATE_HINT, client_options, is_untrusted
from canary.support.redaction import Redactor, excerpt, redacting

if TYPE_CHECKING:
    from canary.auditing.whole_steps import Audit

RETRY_SECONDS = (0.3, 1.0)
CONNECT_SECONDS = 5
ANSWER_SECONDS = 20
"""The timeout grows by as much for each MiB that is sent, since large uploads wait their turn."""
STEPS_BYTES = 2**20
WRITE_ATTEMPTS = 20
MIN_MASKED_TOKEN = 8
"""A shorter token may well be a word in a case's name."""

_TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504)
_CHECK_URL = "check the address, and that `llm-canary serve` is running there"


@dataclass(frozen=True)
class Client:
    url: str
    token: str | None = field(default=None, repr=False)

    @property
    def _secrets(self) -> list[str]:
        return [self.token] if self.token and len(self.token) >= MIN_MASKED_TOKEN else []

    def upload(self, result: AnyResult) -> int:
        """Returns the run's id. The server stores one `upload_id` once, however often it arrives."""
        if self._secrets:
            result = Redactor(self._secrets).apply(result)
        body = {"upload_id": uuid.uuid4().hex, "origin": current_origin(), "result": result}
        return self.number(self.request("POST", "/api/results", body)[1], "id")

    def upload_audit(self, run_id: int, audit: "Audit") -> None:
        """In several requests, so that their size does not grow with the logs."""
        from canary.auditing.whole_steps import without_secrets
        from canary.server.policy_text import portable_text

        policy = portable_text(audit.policy, Redactor(self._secrets, audit.policy.redact))
        batches: list[dict[str, Any]] = [{"policy": policy, "traces": []}]
        size = 0
        for number, packed in audit.steps.items():
            if (size := size + len(packed)) > STEPS_BYTES:
                batches.append({"traces": []})
                size = len(packed)
            batches[-1]["traces"].append({"trace": number, "steps": without_secrets(packed, self._secrets)})
        for batch in batches:
            status, _ = self.request("POST", f"/api/runs/{run_id}/steps", batch, expect=404)
            if status == 404:
                raise UnavailableError(f"the server at {self.url} does not take them", hint="upgrade llm-canary there")

    def request(self, method: str, path: str, body: Any = None, *, expect: int = 200) -> tuple[int, Mapping[str, Any]]:
        """Raises UnavailableError for anything but a JSON object with the status 200 or `expect`."""
        with redacting(Redactor([self.token or ""])):
            status, answer = self._exchange(method, path, body)
            if isinstance(answer, dict) and (status == 200 or (status == expect and "diagnostics" in answer)):
                return status, answer
            raise self._refusal(status, answer)

    def listing(self, path: str) -> list[dict[str, Any]]:
        """Raises UnavailableError for anything but a JSON list of objects."""
        with redacting(Redactor([self.token or ""])):
            status, answer = self._exchange("GET", path, None)
            if status == 200 and isinstance(answer, list) and all(isinstance(each, dict) for each in answer):
                return answer
            raise self._refusal(status, answer)

    def baseline_names(self) -> list[str]:
        """They only improve a hint, so any trouble gives none."""
        with suppress(UnavailableError, KeyError):
            return [str(each["name"]) for each in self.listing("/api/baselines")]
        return []

    def number(self, answer: Mapping[str, Any], name: str) -> int:
        if type(value := answer.get(name)) is not int:
            raise self._refusal(200, None)
        return value

    def _exchange(self, method: str, path: str, body: Any) -> tuple[int, Any]:
        status, content = self._send(method, path, None if body is None else encode_json(body))
        with suppress(ValueError, RecursionError):
            return status, decode_json(content)
        return status, None

    def _send(self, method: str, path: str, content: bytes | None) -> tuple[int, bytes]:
        import httpx2

        if self.token and not (self.token.isascii() and self.token.isprintable()):
            raise UnavailableError("CANARY_TOKEN has characters that no token can have", hint="copy the token again")
        if content and len(content) > MAX_UPLOAD_BYTES:
            message = (
                f"{len(content) / 2**20:,.0f} MiB is more than the {MAX_UPLOAD_BYTES // 2**20} that a server takes"
            )
            raise UnavailableError(message, hint="split the suite or the logs")
        headers = {"Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {self.token}"} if self.token else {}
        timeout = httpx2.Timeout(ANSWER_SECONDS * (1 + len(content or b"") // 2**20), connect=CONNECT_SECONDS)
        pauses = iter(RETRY_SECONDS)
        while True:
            pause = next(pauses, None)
            try:
                options = client_options(urlsplit(self.url).hostname or "")
                response = httpx2.request(
                    method, self.url + path, content=content, headers=headers, timeout=timeout, **options
                )
                if response.status_code not in _TRANSIENT_STATUSES or pause is None:
                    return response.status_code, response.content
            except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, ImportError) as error:
                if pause is None or is_untrusted(error):
                    hint = CERTIFICATE_HINT if is_untrusted(error) else _CHECK_URL
                    cause = excerpt(str(error)) or type(error).__name__
                    raise UnavailableError(f"cannot reach the server at {self.url}: {cause}", hint=hint) from None
            time.sleep(pause)

    def _refusal(self, status: int, answer: Any) -> UnavailableError:
        server = f"the server at {self.url}"
        if status == 401:
            problem = "refused the token" if self.token else "needs a token"
            return UnavailableError(
                f"{server} {problem}", hint="set CANARY_TOKEN to the token that it was started with"
            )
        if 300 <= status < 400:
            return UnavailableError(f"{server} redirects elsewhere", hint="give its final address, such as https://…")
        if isinstance(answer, dict) and "diagnostics" in answer:
            detail = excerpt(str(answer.get("detail")).removeprefix("error: "), 500)
            return UnavailableError(f"{server} answered {status}: {detail}", hint=_CHECK_URL if status == 404 else None)
        return UnavailableError(f"{server} answered {status}, and not as llm-canary 1.0 or later does", hint=_CHECK_URL)


class SharedBaseline(Struct, frozen=True):
    client: Client
    name: str
    flags: tuple[str, ...] = ()

    @property
    def _path(self) -> str:
        return f"/api/baselines/{quote(self.name, safe='', errors='replace')}"

    def read(self, suite_file: Path) -> Snapshot:
        version, baseline = self._fetch()
        # The top of the repository is what a teammate's checkout has in common with this one.
        root = Path(git("-C", str(suite_file.parent), "rev-parse", "--show-toplevel") or suite_file.parent)
        file = relative_file(suite_file, root)
        near_name = None if baseline else nearest(self.name, self.client.baseline_names())
        return Snapshot(baseline, self.name, version or None, file, root, self.flags, self.client.url, near_name)

    def write(self, update: Update) -> str:
        origin = current_origin()
        for _ in range(WRITE_ATTEMPTS):
            version, baseline = self._fetch()
            changed = update.apply(baseline or EMPTY)
            body = {"base_version": version, "baseline": changed, "note": f"recorded {update.name}", "origin": origin}
            status, answer = self.client.request("POST", f"{self._path}/versions", body, expect=409)
            if status == 200:
                return f"version {self.client.number(answer, 'version')} of '{self.name}' on {self.client.url}"
        raise ConflictError(f"others keep changing the baseline '{self.name}'", hint="record again")

    def _fetch(self) -> tuple[int, Baseline | None]:
        status, answer = self.client.request("GET", self._path, expect=404)
        if status == 404:
            # An address with a wrong path gives 404 too, and must not pass for a server that has no baseline yet.
            self.client.request("GET", "/healthz")
            return 0, None
        version = self.client.number(answer, "version")
        return version, baseline_from_data(answer.get("baseline"), self.client.url + self._path)


def checked_url(url: str) -> str:
    """Raises InputError, without repeating a URL that may hold a password."""
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InputError("the server's address is not a URL", hint="write it like http://localhost:8080")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError("the server's address must hold no password or query", hint="put the token in CANARY_TOKEN")
    return url.strip().rstrip("/")
