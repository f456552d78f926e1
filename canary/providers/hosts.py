"""Checking a URL before anything is sent to it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

from canary.diagnostics import InputError
from canary.providers.credentials import secrets_in_url
from canary.providers.settings import Settings
from canary.support.access import Access
from canary.support.network import is_this_machine
from canary.support.redaction import Redactor

_DEFAULT_PORTS = {"http": 80, "https": 443}
# Parsers disagree on where a host ends when these stand in it.
_AMBIGUOUS = re.compile(r"[\x00-\x1f\x7f]|^[^/]*//[^/?#]*[\\ ]|^\s")


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _DEFAULT_PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        return is_this_machine(self.host)

    def allowed_by(self, access: Access) -> bool:
        host = f"[{self.host}]" if ":" in self.host else self.host
        spellings = {self.host, host, f"{host}:{self.port}"}
        return access.hosts is None or any(entry.lower() in spellings for entry in access.hosts)


def origin_of(url: str) -> Origin | None:
    """None for anything but a plain http or https URL."""
    try:
        parts = urlsplit(url)
        if parts.scheme not in _DEFAULT_PORTS or not parts.hostname or _AMBIGUOUS.search(url):
            return None
        return Origin(parts.scheme, parts.hostname, _DEFAULT_PORTS[parts.scheme] if parts.port is None else parts.port)
    except ValueError:
        return None


def check_url(settings: Settings, option: str, url: str, *, own_endpoint: bool = False) -> Origin:
    """Also notes the credentials in it as secrets. The URL is never quoted, as they are not yet masked."""
    origin = origin_of(url)
    if origin is None:
        raise settings.error(
            option,
            f"`{option}` is not an http or https URL",
            "write it like https://example.com/path, and check any variable that it comes from",
        )
    if not (own_endpoint or origin.allowed_by(settings.context.access)):
        raise settings.error(
            option, f"the host {origin} may not be reached from here", f"start the server with --allow-host {origin}"
        )
    settings.secrets.update(secrets_in_url(url))
    return origin


@contextmanager
def setting_up_client(settings: Settings) -> Iterator[None]:
    """HTTP clients read proxies and certificates from the environment, and fail in many ways on a bad one."""
    try:
        yield
    except Exception as error:
        cause = Redactor(settings.secrets).text(str(error))
        hint = "check the URL, and the variables HTTPS_PROXY, ALL_PROXY, NO_PROXY and SSL_CERT_FILE"
        raise InputError(f"cannot set up the connection: {cause}", settings.spec.place, hint) from None
