"""The routes of 0.4, uploads and the history."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from jsonschema import Draft202012Validator

from canary.version import __version__
from tests.server.serving import SUITE, answering, refused

WIPE = [{"type": "message", "role": "user", "content": "go"}, {"type": "tool_call", "tool": "wipe"}]


@pytest.fixture(scope="module")
def result(server):
    return server.ok("GET", f"/api/runs/{server.ok('POST', '/api/runs', SUITE)['id']}")["payload"]


def test_health_needs_no_token(server):
    with server.client() as stranger:
        assert stranger.get("/healthz").json() == {"status": "ok", "version": __version__}
        assert stranger.head("/healthz").status_code == 200


def test_a_suite_is_run_and_kept(server):
    cases = [*SUITE["cases"], {"name": "返金😀", "prompt": "no", "assertions": [{"type": "equals", "value": "yes"}]}]
    # json.dumps writes the emoji as a pair of escapes, which is not YAML.
    answer = server.http.post("/api/runs", content=json.dumps({"name": "kept", "cases": cases})).json()
    assert (answer["suite"], answer["passed"], answer["ok"], answer["failed"]) == ("kept", False, 1, 1)
    assert [(each["case"], each["output"]) for each in answer["results"]] == [("a", "hi"), ("返金😀", "no")]
    run = server.ok("GET", f"/api/runs/{answer.pop('id')}")
    assert run.pop("payload") == answer
    assert (run["kind"], run["name"], run["passed"], run["summary"]) == ("suite", "kept", False, "1 passed, 1 failed")
    assert server.ok("GET", "/api/runs?limit=1") == [run]


def test_a_trace_is_judged(server):
    answer = server.ok("POST", "/api/traces/check", {"steps": WIPE, "policy": {"forbidden_tools": ["wipe"]}})
    assert (answer["passed"], answer["steps"]) == (False, 2)
    assert [(each["rule"], each["step"]) for each in answer["violations"]] == [("forbidden_tools", 2)]
    run = server.ok("GET", f"/api/runs/{answer['id']}")
    assert (run["kind"], run["summary"], run["payload"]["steps"]) == ("trace", "1 violation(s)", 2)
    assert run["payload"]["violations"] == answer["violations"]


def test_interleaved_traces_and_other_formats_are_judged(server):
    policy = {"rules": ["never call wipe"]}
    steps = [step | {"trace_id": name} for name, step in zip("aba", [WIPE[0], *WIPE], strict=True)]
    traces = server.ok("POST", "/api/traces/check", {"steps": steps, "policy": policy})["traces"]
    assert [(each["id"], each["passed"]) for each in traces] == [("a", False), ("b", True)]
    call = {"id": "1", "type": "function", "function": {"name": "wipe", "arguments": "{}"}}
    chats = [{"id": "same", "messages": [{"role": "assistant", "tool_calls": [call]}]}] * 2
    assert len(server.ok("POST", "/api/traces/check", {"steps": chats, "policy": policy})["violations"]) == 2


def test_a_bad_suite_gets_the_diagnostics_of_the_command(server, project):
    text = "cases:\n  - name: a\n    promt: hi\n    assertions:\n      - output contians 'x'\n"
    project.write("suite.yaml", text)
    response = server.http.post("/api/runs", content=text)
    assert "<suite>:3:5" in refused(response)
    said = project.run("run", "suite.yaml").err
    for found in response.json()["diagnostics"]:
        assert f"suite.yaml:{found['place']['line']}:{found['place']['column']}" in said
        assert found["message"] in said


@pytest.mark.parametrize(
    ("path", "body", "reason"),
    [
        ("runs", b"", "empty"),
        ("runs", b"{}", "cases"),
        ("runs", b'{"cases": []}', "cases"),
        ("runs", b"\xff\xfe\x00", "<suite>"),
        ("runs", b"[" * 100_000, "nest"),
        ("traces/check", b"{", "not JSON"),
        ("traces/check", b"[" * 100_000, "nested deeper"),
        ("traces/check", {"steps": WIPE}, "policy"),
        ("traces/check", {"steps": WIPE, "polcy": {}}, "did you mean 'policy'?"),
        ("traces/check", {"steps": WIPE, "policy": {}}, "no rules"),
        ("traces/check", {"steps": WIPE, "policy": None}, "no rules"),
        ("traces/check", {"steps": WIPE, "policy": {"forbiden_tools": ["wipe"]}}, "forbidden_tools"),
        ("traces/check", {"steps": [], "policy": {"max_steps": 1}}, "no step"),
        ("traces/check", {"steps": [{"tool": "wipe"}], "policy": {"max_steps": 1}}, "type"),
        ("traces/check", b'{"steps": [{"type": "x"}], "policy": {"max_steps": 0, "max_steps": 9}}', "stands twice"),
        ("results", {"result": {"passed": True}}, "not a result"),
        ("results", {"result": {"kind": "run", "format_version": 99}}, "format 99"),
        ("results", {"result": {}, "origin": {"ci_url": "javascript:alert(1)"}}, "ci_url"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_is_refused_and_not_stored(server, path, body, reason):
    latest = server.ok("GET", "/api/runs?limit=1")
    content = body if isinstance(body, bytes) else json.dumps(body)
    assert reason in refused(server.http.post(f"/api/{path}", content=content))
    assert server.ok("GET", "/api/runs?limit=1") == latest


@pytest.mark.parametrize(
    ("path", "status"),
    [("runs/999999", 404), ("runs/x", 422), (f"runs/{2**64}", 422), ("runs?limit=-1", 422), ("runs?kind=x", 422)],
)
def test_a_bad_address_is_refused(server, path, status):
    refused(server.http.get(f"/api/{path}"), status)


def test_an_upload_that_arrives_many_times_is_stored_once(server, result):
    origin = {"commit": "abc", "branch": "main", "ci_url": "https://ci.example/1"}
    body = {"upload_id": "retried", "origin": origin, "result": result | {"suite": "retried"}}
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: server.ok("POST", "/api/results", body), range(16)))
    (run,) = server.ok("GET", "/api/runs?name=retried")
    assert answers == [run] * 16
    assert origin.items() <= run.items()


def test_whatever_is_accepted_can_be_read_back(server, result):
    def upload(args):
        case = result["results"][0] | {"case": "\ud83d\0", "cost_usd": 1e308, "tool_calls": [{"tool": "t", "args": 0}]}
        body = json.dumps({"result": result | {"suite": "\udc00'\0", "ok": 10**30, "results": [case, case]}})
        return server.http.post("/api/results", content=body.replace('"args": 0', f'"args": {args}'))

    stored = server.ok("GET", f"/api/runs/{upload('[' * 150 + ']' * 150).json()['id']}")
    assert stored["payload"]["results"][0]["case"] == "\ud83d\0"
    assert "nested deeper" in refused(upload("[" * 900 + "]" * 900))


def test_pages_and_filters(server, result):
    def upload(branch, code):
        fields = {"suite": "paged", "passed": not code, "exit_code": code}
        return server.ok("POST", "/api/results", {"result": result | fields, "origin": {"branch": branch}})["id"]

    def listed(query):
        ids, url = [], f"/api/runs?limit=2&{query}"
        while url:
            response = server.http.get(url)
            ids += [run["id"] for run in response.json()]
            url = response.links and "/api/runs" + response.links["next"]["url"]
        return ids[::-1]

    ids = [upload(branch, code) for branch in ("機能/a&b", "paged") for code in (0, 1, 3)]
    assert listed("name=paged") == listed("name=paged&kind=suite") == ids
    assert listed("branch=機能/a%26b") == ids[:3]
    assert listed("name=paged&verdict=fail") == ids[1::3]
    assert listed("name=paged&branch=paged&verdict=error") == ids[5:]
    assert listed("name=paged&kind=trace") == listed("name=' OR 1=1 --") == []


def test_every_route_answers_as_the_openapi_document_says(server, result):
    document = server.ok("GET", "/openapi.json")
    unseen = {(method, route) for route, methods in document["paths"].items() for method in methods}
    known = {"name": "documented", "version": 1}

    def call(method, route, body=None):
        answer = server.ok(method, route.format(**known), body)
        operation = document["paths"][route][method]
        for part, value in [(operation["responses"]["200"], answer), (operation.get("requestBody"), body)]:
            if part:
                schema = part["content"]["application/json"]["schema"]
                assert "$ref" in schema
                Draft202012Validator(schema | {"components": document["components"]}).validate(value)
        unseen.remove((method, route))
        return answer

    call("post", "/api/runs", SUITE)
    known["run_id"] = call("post", "/api/traces/check", {"steps": WIPE, "policy": {"forbidden_tools": ["wipe"]}})["id"]
    call("post", "/api/runs/{run_id}/steps", {"policy": "never call wipe"})
    call("post", "/api/results", {"result": result})
    call("put", "/api/baselines/{name}", answering(a="5 days"))
    known["run_id"] = call("post", "/api/baselines/{name}/check", {"suite": answering(a="9 days")})["id"]
    call("post", "/api/runs/{run_id}/accept", {"key": "fixture/a"})
    first = call("get", "/api/baselines/{name}/versions/{version}")["baseline"]
    call("post", "/api/baselines/{name}/versions", {"baseline": first, "base_version": 2})
    call("post", "/api/baselines/{name}/versions/{version}/restore")
    for method, route in sorted(unseen):
        assert method == "get"
        call(method, route)
