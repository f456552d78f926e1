"""Which certificates and proxies a connection trusts. Every HTTP client takes its settings from here."""

import ipaddress
import os
import ssl
from functools import cache
from typing import Any

_CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR")
CERTIFICATE_HINT = "check the host's name; for a private authority, set SSL_CERT_FILE to a PEM file that holds it"


def is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def client_options(host: str) -> dict[str, Any]:
    """For an httpx2 client. A proxy never sees a request to this machine."""
    return {
        "verify": _tls_context(*map(os.environ.get, _CERTIFICATE_VARIABLES)),
        "trust_env": not is_this_machine(host),
        "follow_redirects": False,
    }


@cache
def _tls_context(*chosen: str | None) -> ssl.SSLContext:
    import certifi
    import httpx2

    context = httpx2.create_ssl_context()
    if not any(chosen):
        context.load_verify_locations(certifi.where())  # A slim container's own store may be empty.
    return context


def is_untrusted(error: BaseException | None) -> bool:
    """Whether a connection failed over the server's certificate, which no retry mends."""
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None
