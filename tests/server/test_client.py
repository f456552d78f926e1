"""The command as the server's client."""

import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from canary.diagnostics import UnavailableError
from canary.results.summaries import summarize
from canary.server import client
from canary.server.origin import Origin, current_origin
from tests.conftest import Project
from tests.fake_apis import FakeServer, Response
from tests.server.serving import SUITE, answering


@pytest.fixture
def nobody():
    """An address that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def latest(server):
    return server.ok("GET", "/api/runs?limit=1")[0]


def test_a_run_is_uploaded_with_its_origin(server, project):
    project.write("suite.json", SUITE)
    job = {"CI_COMMIT_SHA": "abc123", "CI_COMMIT_REF_NAME": "機能", "CI_JOB_URL": "https://ci.example/7"}
    done = project.run("run", "suite.json", "--json", "--server", f"{server.url}/", env=server.env | job)
    run = latest(server)
    assert done.code == 0
    assert f"Uploaded to {server.url}/runs/{run['id']}" in done.err
    assert [run["commit"], run["branch"], run["ci_url"]] == list(job.values())
    assert server.ok("GET", f"/api/runs/{run['id']}")["payload"]["results"] == done.json["results"]


def test_the_origin_comes_from_the_ci_system_else_from_git(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert current_origin() == Origin()
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run([*git, "init", "-qb", "topic"], check=True)
    subprocess.run([*git, "commit", "-qm", "x", "--allow-empty"], check=True)
    head = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    monkeypatch.setenv("CI_JOB_URL", "https://user:password@ci.example/7")
    assert current_origin() == Origin(commit=head, branch="topic")
    github = {"SHA": "abc", "HEAD_REF": "pr", "REF_NAME": "1/merge", "REPOSITORY": "o/r", "RUN_ID": "9"}
    for name, value in github.items():
        monkeypatch.setenv(f"GITHUB_{name}", value)
    assert current_origin() == Origin(commit="abc", branch="pr", ci_url="https://github.com/o/r/actions/runs/9")


def test_a_trace_that_was_not_judged_is_stored_as_neither_passed_nor_failed(server, project):
    rules = ['call x only where judge says "it is needed"', "never say an email address"]
    project.write("unjudged.yaml", {"judge": {"name": "echo"}, "rules": rules})
    project.write("unjudged.jsonl", {"type": "tool_call", "tool": "x", "args": {"to": "ann@unjudged.example"}})
    assert project.run("trace", "unjudged.jsonl", "--policy", "unjudged.yaml", env=server.env).code == 3
    pages = {each: f"/traces?run={latest(server)['id']}&verdict={each}" for each in ("pass", "fail", "error")}
    assert [each for each, page in pages.items() if "unjudged.jsonl" in server.http.get(page).text] == ["error"]
    files, chosen = {"policy": project.read("unjudged.yaml").encode()}, {"run": latest(server)["id"]}
    assert "gave no score" in server.http.post("/playground/stored", files=files, data=chosen).text
    assert b"ann@unjudged" not in server.dump()


def test_a_trace_is_uploaded_masked(server, project):
    project.write("policy.yaml", "redact: ['090-\\d{4}-\\d{4}']\nrules: [never call dial]\n")
    project.write(
        "log.jsonl", {"type": "tool_call", "tool": "dial", "args": {"to": "090-1234-5678", "pw": server.token}}
    )
    assert project.run("trace", "log.jsonl", "--policy", "policy.yaml", env=server.env).code == 1
    run = latest(server)
    assert (run["kind"], run["name"], run["passed"]) == ("trace", "policy.yaml", False)
    assert server.rows(f"SELECT step_count FROM traces WHERE run_id = {run['id']}") == [(1,)]
    assert b"090-1234-5678" not in server.dump()
    assert server.token.encode() not in server.dump()


@pytest.mark.parametrize(("prompt", "code"), [("hi", 0), ("bye", 1)])
def test_a_failed_upload_is_a_warning_even_under_strict(project, nobody, prompt, code):
    project.write("suite.json", {"cases": [SUITE["cases"][0] | {"prompt": prompt}]})
    done = project.run("run", "suite.json", "--strict", "--json", "--server", nobody)
    assert (done.code, done.json["passed"]) == (code, not code)
    assert "warning: the result was not uploaded: cannot reach the server" in done.err


def test_an_upload_whose_answer_is_lost_is_stored_once(server, monkeypatch):
    def relay(request):
        answer = server.ok("POST", request.path, request.json)
        return answer if len(proxy.requests) == 3 else Response(502)

    monkeypatch.setattr(client, "RETRY_SECONDS", (0, 0))
    with FakeServer(relay) as proxy:
        run_id = client.Client(proxy.url).upload(summarize("lost answers", []))
    (run,) = server.ok("GET", "/api/runs?name=lost answers")
    assert run_id == run["id"]


def test_the_token_follows_no_redirect_and_is_never_shown():
    with FakeServer("") as elsewhere, FakeServer(Response(307, headers={"location": elsewhere.url})) as moved:
        with pytest.raises(UnavailableError, match="redirects"):
            client.Client(moved.url, "a-long-token").upload(summarize("s", []))
        assert not elsewhere.requests
    echo = Response(400, {"detail": "bad a-long-token", "diagnostics": []})
    with FakeServer(echo) as rude, pytest.raises(UnavailableError, match=r"bad \[redacted\]"):
        client.Client(rude.url, "a-long-token").upload(summarize("s", []))


def test_a_result_too_large_for_the_server_is_not_sent(monkeypatch):
    monkeypatch.setattr(client, "MAX_UPLOAD_BYTES", 10)
    with FakeServer("") as unasked, pytest.raises(UnavailableError, match="that a server takes"):
        client.Client(unasked.url).upload(summarize("s", []))
    assert not unasked.requests


def test_an_unreachable_baseline_is_exit_3_before_any_call(server, project, nobody):
    with FakeServer("hello") as bot, FakeServer(Response(404, "<html>")) as stranger:
        project.write("suite.json", SUITE | {"providers": [{"name": "http", "options": {"url": bot.url}}]})
        for command, change, reason in [
            ("check", {"CANARY_SERVER": nobody}, "cannot reach the server"),
            ("record", {"CANARY_TOKEN": "wrong"}, "refused the token"),
            ("check", {"CANARY_SERVER": stranger.url}, "not as llm-canary"),
            ("record", {"CANARY_SERVER": f"{server.url}/wrong/path"}, "check the address"),
        ]:
            done = project.run(command, "suite.json", env=server.env | change)
            assert (done.code, reason in done.err) == (3, True), done.err
    assert not bot.requests


def test_a_team_shares_a_baseline(server, tmp_path):
    one, other = Project(tmp_path / "one"), Project(tmp_path / "other")
    one.write("suite.json", answering("チーム/bot", a="5 days"))
    other.write("suite.json", answering("チーム/bot", a="9 days"))
    done = other.run("check", "suite.json", env=server.env)
    assert (done.code, "there is no baseline yet" in done.err) == (2, True)
    assert "version 1 of 'チーム-bot'" in one.run("record", "suite.json", env=server.env).out
    assert not (one.folder / ".canary/baseline.json").exists()
    done = other.run("check", "suite.json", env=server.env)
    assert done.code == 1
    assert f"--server {server.url}" in done.out
    server.ok("POST", f"/api/runs/{latest(server)['id']}/accept", {"key": "fixture/a"})
    assert other.run("check", "suite.json", env=server.env).code == 0


def test_a_baseline_that_is_a_path_stays_a_file(project, nobody):
    project.write("suite.json", SUITE)
    for path in ("base.json", "feature/login"):
        done = project.run("record", "suite.json", "--baseline", path, "--server", nobody, "--strict")
        assert (done.code, f"{path} is a local file" in done.err) == (0, True)
        assert '"hi"' in project.read(path)


def test_a_name_that_the_server_lacks_gets_a_near_one(server, project):
    project.write("suite.json", answering("storefront", a="5 days"))
    project.run("record", "suite.json", env=server.env)
    done = project.run("check", "suite.json", "--baseline", "storfront", env=server.env)
    assert done.err.startswith(f"error: there is no baseline yet under the name 'storfront' on {server.url}")
    assert (done.code, "did you mean --baseline storefront?" in done.err) == (2, True)


def test_removing_cases_from_a_shared_baseline_warns_unless_they_are_named(server, project):
    def record(*arguments):
        done = project.run("record", "suite.json", *arguments, env=server.env)
        return done.code, done.err, server.ok("GET", "/api/baselines/shrinking")["cases"]

    project.write("suite.json", answering("shrinking", a="1", b="2", c="3"))
    record()
    project.write("suite.json", answering("shrinking", a="1"))
    code, said, cases = record("--strict")
    assert (code, "fixture/b, fixture/c" in said, cases) == (1, True, 3)
    assert record("--strict", "-k", "=fixture/b") == (0, "", 2)
    code, said, cases = record()
    assert (code, "warning: recording removes" in said, cases) == (0, True, 1)


@pytest.mark.parametrize(("cases", "codes"), [("aa", [0, 3]), ("ab", [0, 0])])
def test_two_people_recording_at_once(server, tmp_path, cases, codes):
    both_have_read = threading.Barrier(2, timeout=120)
    name = f"at once {cases}"

    def record(person):
        project = Project(tmp_path / str(person))
        provider = {"name": "http", "options": {"url": bot.url, "timeout": 200}}
        suite = {"name": name, "providers": [provider], "cases": [{"name": case, "prompt": "?"} for case in "ab"]}
        project.write("suite.json", suite)
        return project.run("record", "suite.json", "-k", f"=http/{cases[person]}", env=server.env)

    with FakeServer(lambda _: f"answer {both_have_read.wait()}") as bot, ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(record, (0, 1)))
    assert sorted(done.code for done in outcomes) == codes, [done.said for done in outcomes]
    assert all("someone else recorded http/a" in done.err for done in outcomes if done.code)
    stored = server.ok("GET", f"/api/baselines/{name}")
    assert stored["version"] == stored["cases"] == codes.count(0)


@pytest.mark.parametrize("url", ["localhost:8080", "http://user:hunter2@localhost"])
def test_a_bad_address_is_bad_usage(project, url):
    project.write("suite.json", SUITE)
    done = project.run("run", "suite.json", "--server", url)
    assert (done.code, "the server's address" in done.err, "hunter2" in done.said) == (2, True, False)


def test_accepting_finds_the_right_one_of_two_suites_without_names(server, project):
    def write(folder, text):
        project.write(f"{folder}/suite.json", answering("canary", a=text))
        return Project(project.folder / folder)

    subprocess.run(["git", "init", "-q", project.folder], check=True)
    shared = ("--baseline", "nameless")
    for folder in ("sales", "support"):
        assert write(folder, "1 day").run("record", "suite.json", *shared, env=server.env).code == 0
    write("support", "9 days")
    assert project.run("check", "support/suite.json", *shared, env=server.env).code == 1
    server.ok("POST", f"/api/runs/{latest(server)['id']}/accept", {"key": "fixture/a"})
    suites = server.ok("GET", "/api/baselines/nameless")["baseline"]["suites"]
    texts = {suite["file"]: suite["cases"]["fixture/a"]["samples"][0]["text"] for suite in suites}
    assert texts == {"sales/suite.json": "1 day", "support/suite.json": "9 days"}
