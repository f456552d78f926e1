"""Every client trusts the same certificates and proxies, and gives up on a provider that hangs."""

import shutil
import ssl
import subprocess

import pytest

from canary.diagnostics import UnavailableError
from canary.server.client import Client
from tests.fake_apis import FakeModelApi, FakeServer, Response, Says
from tests.providers.helpers import ask, ask_at_once, provider

every_client = pytest.mark.parametrize("name", ["openai", "anthropic", "http", "server"])


def reach(name, url):
    if name == "server":
        return Client(url).request("GET", "/healthz")
    return ask(provider(name, {"url" if name == "http" else "base_url": url, "headers": {"x-api-key": "test"}}))


def server(name):
    return FakeModelApi("ok") if name in ("openai", "anthropic") else FakeServer({"ok": True})


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    folder = tmp_path_factory.mktemp("tls")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext"
    subprocess.run([*command.split(), "subjectAltName=IP:127.0.0.1"], cwd=folder, check=True, capture_output=True)
    return folder / "cert.pem"


@every_client
def test_a_private_certificate_is_trusted_through_ssl_cert_file(name, certificate, monkeypatch):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_name("key.pem"))
    with server(name).over_tls(context) as secure:
        with pytest.raises(UnavailableError, match="set SSL_CERT_FILE") as caught:
            reach(name, secure.url)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        reach(name, secure.url)
    assert "tried" not in str(caught.value) and len(secure.requests) == 1


@every_client
def test_a_proxy_carries_all_but_requests_to_this_machine(name, monkeypatch):
    with server(name) as proxy, server(name) as local:
        for variable in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(variable, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url)
        reach(name, "http://bot.invalid")
        reach(name, local.url)
    assert [request.headers["host"] for request in proxy.requests] == ["bot.invalid"]
    assert len(local.requests) == 1


@pytest.mark.parametrize("name", ["openai", "http", "command", "python"])
def test_a_provider_that_only_times_out_is_soon_only_probed(name, tmp_path):
    (tmp_path / "slow.py").write_text("import time\ndef answer(prompt):\n    time.sleep(1)\n")
    with FakeModelApi(Response(delay=1)) as api:
        own = {"openai": {"base_url": api.url, "retries": 0}, "http": {"url": api.url}}
        own |= {"command": {"cmd": "sleep 1"}, "python": {"function": "slow.py:answer"}}
        errors = ask_at_once(provider(name, own[name] | {"timeout": 0.05, "max_workers": 1}, folder=tmp_path), 30)
    assert all("timed out" in str(error) for error in errors)
    assert [number for number, error in enumerate(errors) if "not sent" not in str(error)] == [*range(10), 19, 29]


def test_an_answer_to_a_probe_closes_the_breaker():
    def slow_at_first(request):
        return Says("ok", delay=2 if int(request.last_user_text[1:]) < 10 else 0)

    with FakeModelApi(slow_at_first) as api:
        replies = ask_at_once(provider(**api.provider(timeout=0.3, retries=0, max_workers=1)), 22)
    assert [getattr(reply, "text", None) for reply in replies] == [None] * 19 + ["ok"] * 3
