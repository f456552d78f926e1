"""What a posted suite or policy may not do. Every host here is a loopback server of the test's own."""

import json
import sys
from dataclasses import dataclass

import pytest

from tests.fake_apis import FakeModelApi, FakeServer, Response
from tests.server.serving import SUITE, LiveServer, answering, refused, serving

KEYS = {"OPENAI_API_KEY": "sk-own-openai", "ANTHROPIC_API_KEY": "sk-own-anthropic", "AZURE_OPENAI_API_KEY": "own-azure"}
PRIVATE = {"PRIVATE": "private-value", "OPENAI_ORG_ID": "org-private", "OPENAI_CUSTOM_HEADERS": "x-team: private-team"}
BOT_KEY = "key-for-the-bot"
FILE_CONTENT = "file-content"
FILES = {
    "prompt.txt": FILE_CONTENT,
    "rows.csv": f"q\n{FILE_CONTENT}\n",
    "rules.yaml": f"forbidden_tools: [{FILE_CONTENT}]",
    "tools.json": f'["{FILE_CONTENT}"]',
    "schema.json": f'{{"const": "{FILE_CONTENT}"}}',
    "code.py": "open('ran', 'w')\ndef answer(*args, **kwargs): return True",
}
STEPS = [{"type": "tool_call", "tool": "x"}]


@dataclass
class Site:
    server: LiveServer
    own: FakeModelApi
    allowed: FakeModelApi
    forbidden: FakeModelApi

    @property
    def folder(self):
        return self.server.database.parent

    def run(self, provider):
        return self.server.ok("POST", "/api/runs", SUITE | {"providers": [provider]})["results"][0]

    def refuses(self, reason, case=None, **suite):
        """On every route that takes a suite."""
        suite = {"name": "s", "cases": [SUITE["cases"][0] | (case or {})], **suite}
        for method, path, body in [
            ("POST", "/api/runs", suite),
            ("PUT", "/api/baselines/b", suite),
            ("POST", "/api/baselines/b/check", {"suite": suite}),
        ]:
            # Recording asks no judge.
            if not (method == "PUT" and "judge" in suite):
                assert reason in refused(response := self.server.http.request(method, path, json=body))
                assert not any(secret in response.text for secret in (FILE_CONTENT, *PRIVATE.values(), *KEYS.values()))


@pytest.fixture(scope="module")
def running_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guards")
    for name, content in FILES.items():
        (folder / name).write_text(content)
    with FakeModelApi() as own, FakeModelApi() as allowed, FakeModelApi() as forbidden:
        endpoints = {
            "OPENAI_BASE_URL": f"{own.url}/v1",
            "ANTHROPIC_BASE_URL": own.url,
            "AZURE_OPENAI_ENDPOINT": own.url,
        }
        hub = {"HF_ENDPOINT": forbidden.url, "HF_HUB_CACHE": str(folder), "HF_HUB_OFFLINE": "", "LLM_CANARY_MODELS": ""}
        env = KEYS | PRIVATE | endpoints | hub | {"BOT_KEY": BOT_KEY}
        with serving(folder / "canary.db", "--allow-host", allowed.host, "--allow-env", "BOT_KEY", env=env) as server:
            server.ok("PUT", "/api/baselines/b", SUITE)
            yield Site(server, own, allowed, forbidden)


@pytest.fixture
def site(running_site):
    """After each test: no code ran, no host was reached, and no secret left or was stored."""
    site = running_site
    for api in (site.own, site.allowed, site.forbidden):
        api.requests.clear()
        api.answers = [lambda request: request.last_user_text]
    yield site
    assert not (site.folder / "ran").exists()
    assert not site.forbidden.requests
    sent = "".join(f"{each.path}{each.headers}{each.body}" for each in site.allowed.requests)
    stored = site.server.dump().decode(errors="replace")
    for secret in (FILE_CONTENT, site.server.token, *KEYS.values(), *PRIVATE.values(), "private-team"):
        assert secret not in sent
        assert secret not in stored
    assert BOT_KEY not in stored


def http(url, **options):
    return {"name": "http", "options": {"url": url, "retries": 0, **options}}


def judged(judge):
    return {"judge": judge, "case": {"assertions": [{"type": "judge", "value": "polite"}]}}


@pytest.mark.parametrize(
    "provider",
    [
        {"name": "command", "options": {"cmd": "touch ran"}},
        {"name": "command", "options": {"cmd": ["touch", "ran"]}},
        {"name": "python", "options": {"function": "code.py:answer"}},
    ],
)
def test_no_code_runs_as_a_bot_or_a_judge(site, provider):
    site.refuses("--allow-command", providers=[provider])
    site.refuses("--allow-command", **judged(provider))
    suite = {"judge": provider, "drift": {"engine": "judge"}, **SUITE}
    assert "--allow-command" in refused(site.server.http.post("/api/baselines/b/check", json={"suite": suite}))


def test_no_code_runs_as_an_assertion_or_a_yaml_tag(site):
    python = {"assertions": [{"type": "python", "value": "code.py:answer"}]}
    site.refuses("--allow-command", python)
    site.refuses("--allow-command", defaults=python)
    site.refuses("--allow-command", cases=[{"name": "a", "turns": [{"user": "hi", **python}]}])
    refused(site.server.http.post("/api/runs", content="cases: !!python/object/apply:open [ran, w]"))


@pytest.mark.parametrize("absolute", [False, True])
def test_no_file_is_read(site, absolute):
    def file(name):
        return str(site.folder / name) if absolute else name

    reason = "files cannot be read here"
    site.refuses(reason, {"dataset": file("rows.csv"), "prompt": "{q}"})
    site.refuses(reason, {"dataset": file("missing.csv")})
    site.refuses(reason, {"policy": file("rules.yaml")})
    site.refuses(reason, defaults={"policy": [file("rules.yaml")]})
    for name in ("openai", "anthropic"):
        provider = {"name": name, "options": {"system_prompt_file": file("prompt.txt")}}
        site.refuses(reason, providers=[provider])
        site.refuses(reason, judge=provider)
    site.refuses("cannot be named", {"assertions": [{"type": "similarity", "value": "hi", "model": file(".")}]})
    site.refuses("cannot be named", drift={"embedding_model": file(".")})
    site.refuses("cannot be named", drift={"entailment_model": file(".")})
    for policy in ({"include": [file("rules.yaml")]}, {"tools": file("tools.json"), "max_steps": 1}):
        assert reason in refused(site.server.http.post("/api/traces/check", json={"steps": STEPS, "policy": policy}))
    assert not site.own.requests


def test_no_reference_is_followed(site):
    def checked(schema):
        return {"prompt": '{"a": 1}', "assertions": [{"type": "json_schema", "value": schema}]}

    for target in ("schema.json", (site.folder / "schema.json").as_uri(), site.forbidden.url):
        site.refuses("within the schema", checked({"$ref": target}))
        site.refuses("within the schema", checked({"properties": {"a": {"$dynamicRef": target}}}))
        for schema in ({"$ref": "#/x-a", "x-a": {"$ref": target}}, {"$id": target, "$ref": "#/a"}):
            answer = site.server.http.post("/api/runs", json={"cases": [{"name": "a", **checked(schema)}]})
            assert answer.status_code == 400 or answer.json()["passed"] is False
            assert FILE_CONTENT not in answer.text


@pytest.mark.parametrize("name", ["PRIVATE", "CANARY_TOKEN", "OPENAI_API_KEY", "UNSET"])
def test_no_variable_is_read(site, name):
    url, value, reason = site.allowed.url, f"${{{name}}}", f"{name} may not be read"
    for provider in [
        http(f"{url}/{value}"),
        http(url, headers={"x": f"${name}"}),
        http(url, params={"x": f"${{{name}:-default}}"}),
        http(url, body={"deep": [{"x": value}]}),
        site.allowed.provider("openai", model=value),
        site.allowed.provider("openai", api_key_env=name),
        site.allowed.provider("anthropic", extra_body={"x": value}),
    ]:
        site.refuses(reason, providers=[provider])
    site.refuses(reason, **judged(http(url, headers={"x": value})))
    assert value in site.run({"name": "echo", "options": {"template": value}})["output"]


def test_an_allowed_variable_reaches_an_allowed_host_and_is_masked(site):
    site.allowed.answers = [lambda request: Response(body=f"hi {request.headers['x-key']}")]
    assert site.run(http(site.allowed.url, headers={"x-key": "${BOT_KEY}"}))["output"] == "hi [redacted]"
    assert site.allowed.requests[0].headers["x-key"] == BOT_KEY


def test_no_other_host_is_reached(site):
    url, reason = site.forbidden.url, "may not be reached"
    for provider in [
        http(url),
        http(site.own.url),
        http(site.allowed.url.replace("127.0.0.1", "localhost")),
        http(f"http://{site.allowed.host}@{site.forbidden.host}"),
        http(f"{url}#@{site.allowed.host}"),
        site.forbidden.provider("openai"),
        site.forbidden.provider("anthropic"),
        {"name": "openai", "options": {"azure_endpoint": url}},
    ]:
        site.refuses(reason, providers=[provider])
        site.refuses(reason, **judged(provider))
    site.refuses("not an http", providers=[http(f"{url}\\@{site.allowed.host}")])
    site.refuses("not an http", providers=[http((site.folder / "prompt.txt").as_uri())])
    site.refuses("cannot stand in the host", {"prompt": site.forbidden.host}, providers=[http("http://{prompt}/")])
    site.refuses("Host may not be set", providers=[http(site.allowed.url, headers={"HOST": site.forbidden.host})])


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_no_redirect_leads_to_another_host(site, status):
    site.allowed.answers = site.own.answers = [Response(status, headers={"location": site.forbidden.url})]
    for provider in (http(site.allowed.url), site.allowed.provider("openai"), {"name": "anthropic"}):
        assert site.run(provider)["status"] == "error"
    assert (len(site.allowed.requests), len(site.own.requests)) == (2, 1)


def test_no_model_is_downloaded(site):
    site.server.ok("PUT", "/api/baselines/worded", answering(a="We ship it by sea."))
    suite = answering(a="It goes by ship.")
    del suite["drift"]
    warnings = site.server.ok("POST", "/api/baselines/worded/check", {"suite": suite})["warnings"]
    assert "models pull" in json.dumps(warnings)


@pytest.mark.parametrize("name", ["openai", "anthropic"])
def test_a_key_goes_to_its_own_endpoint_only(site, name):
    assert site.run({"name": name})["passed"]
    assert site.run(site.allowed.provider(name))["passed"]
    assert site.run(site.allowed.provider(name, api_key_env="BOT_KEY"))["passed"]
    requests = site.own.requests + site.allowed.requests
    sent = [[key for key in (*KEYS.values(), BOT_KEY) if key in str(each.headers)] for each in requests]
    assert sent == [[KEYS[f"{name.upper()}_API_KEY"]], [], [BOT_KEY]]
    other = "ANTHROPIC_API_KEY" if name == "openai" else "OPENAI_API_KEY"
    site.refuses("only to their own endpoints", providers=[{"name": name, "options": {"api_key_env": other}}])


def test_the_azure_key_goes_to_its_own_endpoint_only(site):
    for api in (site.own, site.allowed):
        assert site.run({"name": "openai", "options": {"azure_endpoint": api.url}})["passed"]
    assert KEYS["AZURE_OPENAI_API_KEY"] in str(site.own.requests[0].headers)


def test_a_key_that_an_endpoint_repeats_is_masked(site):
    site.own.answers = [lambda request: Response(401, f"bad key {request.headers['authorization']}")]
    assert "[redacted]" in site.run({"name": "openai"})["error"]
    response = site.server.http.put("/api/baselines/b", json=SUITE | {"providers": [{"name": "openai"}]})
    assert "[redacted]" in refused(response, 424)


def test_credentials_written_in_a_suite_are_not_stored(site):
    used, unused = (http(site.allowed.url, headers={"Authorization": f"written-{x}-key"}) for x in ("used", "unused"))
    site.allowed.answers = [Response(body="hi written-used-key")]
    suite = SUITE | {"providers": [used], "judge": unused}
    assert site.server.ok("POST", "/api/runs", suite)["passed"]
    site.server.ok("PUT", "/api/baselines/written", suite)
    assert site.server.ok("POST", "/api/baselines/written/check", {"suite": suite})["passed"]
    assert b"used-key" not in site.server.dump()


def test_redacted_data_is_not_stored(site):
    phone, redact = "090-1111-2222", {"redact": [r"090-\d{4}-\d{4}"]}
    suite = answering(a=f"Call {phone}") | redact
    suite["cases"].append({"name": "b", "prompt": "{who}", "matrix": {"who": [phone]}, "skip": f"ask {phone}"})
    site.server.ok("POST", "/api/runs", suite)
    site.server.ok("PUT", "/api/baselines/redacted", suite)
    assert site.server.ok("POST", "/api/baselines/redacted/check", {"suite": suite})["passed"]
    steps = [{"type": "tool_call", "tool": "dial", "trace_id": phone, "args": {phone: [phone]}, "result": phone}]
    policy = redact | {"rules": ["never call dial"]}
    assert not site.server.ok("POST", "/api/traces/check", {"steps": steps, "policy": policy})["passed"]
    assert b"Call [redacted]" in site.server.dump()
    assert phone.encode() not in site.server.dump()


def test_a_redirect_between_allowed_hosts_is_followed_without_credentials(start_server):
    with FakeServer("hi") as final, FakeServer(Response(307, headers={"location": final.url})) as first:
        server = start_server("--allow-host", "127.0.0.1")
        suite = SUITE | {"providers": [http(first.url, headers={"Authorization": "Bearer for-the-first"})]}
        assert server.ok("POST", "/api/runs", suite)["passed"]
    assert "authorization" not in final.requests[0].headers


def test_allow_command_runs_code_as_it_is_now_and_hides_the_token(start_server):
    server = start_server(env={"CANARY_ALLOW_COMMAND": "1"})

    def output(name, **options):
        suite = SUITE | {"providers": [{"name": name, "options": options}]}
        return server.ok("POST", "/api/runs", suite)["results"][0]["output"]

    assert output("command", cmd=[sys.executable, "-c", "import os; print(os.getenv('CANARY_TOKEN'))"]) == "None"
    for text in ("first", "and second"):
        server.database.with_name("bot.py").write_text(f"def answer(prompt):\n    print('noise')\n    return {text!r}")
        assert output("python", function="bot.py:answer") == text
    suite = {"cases": [{"name": "a", "prompt": "hi", "dataset": "bot.py"}]}
    assert "files cannot be read" in refused(server.http.post("/api/runs", json=suite))


def test_the_judge_of_a_policy_is_held_to_the_same_rules(site):
    def post(judge):
        policy = {"judge": judge, "rules": ['call x only where judge says "it is needed"']}
        files = {"policy": json.dumps(policy).encode(), "log": ("a.json", json.dumps(STEPS).encode())}
        tried = site.server.http.post("/playground/review", files=files).text
        return site.server.http.post("/api/traces/check", json={"steps": STEPS, "policy": policy}), tried

    for reason, judge in {
        "--allow-command": {"name": "command", "options": {"cmd": [sys.executable, "code.py"]}},
        "--allow-host": site.forbidden.provider(),
        "--allow-env": site.allowed.provider(headers={"x": "${PRIVATE}"}),
        "files cannot be read": {"name": "openai", "options": {"system_prompt_file": "prompt.txt"}},
    }.items():
        checked, tried = post(judge)
        assert reason in refused(checked)
        assert reason in tried
    checked, tried = post({"name": "fixture", "options": {"default": '{"reason": "it was idle", "score": 0}'}})
    assert (checked.json()["passed"], "it was idle" in checked.text, "it was idle" in tried) == (False, True, True)
    assert not site.forbidden.requests
