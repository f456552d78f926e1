"""Limits on size and time, and that nothing which is posted holds up the server."""

import asyncio
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from canary.diagnostics import InputError
from canary.server import workers
from canary.server.errors import BusyError
from canary.server.middleware import BodyLimit
from canary.server.settings import MAX_BODY_BYTES, MAX_UPLOAD_BYTES
from tests.fake_apis import FakeServer
from tests.server.serving import SUITE, refused


class HeldBot(FakeServer):
    """Answers `hi` at once, and any other prompt only when it is released."""

    def __init__(self):
        super().__init__(self._answer)
        self.asked, self.released = threading.Event(), threading.Event()
        cases = [*SUITE["cases"], SUITE["cases"][0] | {"name": "slow", "prompt": "wait"}]
        self.suite = {"providers": [{"name": "http", "options": {"url": self.url, "timeout": 300}}], "cases": cases}

    def _answer(self, request):
        if request.json["prompt"] != "hi":
            self.asked.set()
            self.released.wait(300)
        return "hi"


@pytest.fixture
def bot():
    with HeldBot() as held:
        yield held
        held.released.set()


def test_a_body_past_the_limit_is_refused_whether_or_not_it_states_its_length(server):
    too_much = b" " * (MAX_BODY_BYTES + 1)
    for path in ("/api/runs", "/api/traces/check", "/api/baselines/versions/check"):
        assert "8 MiB" in refused(server.http.post(path, content=too_much), 413)
    assert "8 MiB" in refused(server.http.put("/api/baselines/versions", content=too_much), 413)
    assert "8 MiB" in refused(server.http.post("/api/runs", content=iter([too_much])), 413)
    for path in ("/api/results", "/api/baselines/x/versions"):
        assert "not JSON" in refused(server.http.post(path, content=too_much))
    assert "64 MiB" in refused(server.http.post("/api/results", content=b" " * (MAX_UPLOAD_BYTES + 1)), 413)


def test_a_suite_that_expands_past_the_limits_is_refused(server):
    def matrix(names):
        prompt = " ".join(f"{{{name}}}" for name in names)
        return {"name": "a", "prompt": prompt, "matrix": {name: list("0123456789") for name in names}}

    assert "5,000 cases" in refused(server.http.post("/api/runs", json={"cases": [matrix("abcdefghijkl")]}))
    assert "100,000 calls" in refused(server.http.post("/api/runs", json={"cases": [matrix("abc") | {"repeat": 100}]}))
    aliases = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12))
    assert "alias" in refused(server.http.post("/api/runs", content=aliases))


def test_a_slow_run_blocks_nothing(start_server, bot):
    server = start_server("--allow-host", bot.host)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(server.ok, "POST", "/api/runs", bot.suite)
        assert bot.asked.wait(120)
        quick = server.ok("POST", "/api/runs", SUITE)
        assert [run["id"] for run in server.ok("GET", "/api/runs")] == [quick["id"]]
        assert server.http.get("/").status_code == 200
        assert not slow.done()
        bot.released.set()
        assert slow.result()["passed"]


def test_a_run_past_the_time_limit_does_not_pass_or_record(start_server, bot):
    server = start_server("--allow-host", bot.host, "--time-limit", "2")
    # A worker that has yet to import its HTTP client may, on a busy machine, be stopped outright.
    quick = bot.suite | {"cases": SUITE["cases"]}
    assert any(server.http.post("/api/runs", json=quick).status_code == 200 for _ in range(10))
    answer = server.ok("POST", "/api/runs", bot.suite)
    assert (answer["passed"], answer["stopped"], answer["exit_code"]) == (False, "time", 3)
    assert "limit of 2 seconds" in answer["results"][1]["error"]
    refused(server.http.put("/api/baselines/b", json=bot.suite), 424)


def test_stopping_the_server_answers_a_running_request_and_leaves_no_process(start_server, bot):
    server = start_server("--allow-host", bot.host)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(server.http.post, "/api/runs", json=bot.suite)
        assert bot.asked.wait(120)
        children = psutil.Process(server.process.pid).children(recursive=True)
        server.process.terminate()
        assert "stopping" in refused(slow.result(), 503)
    server.process.wait(60)
    assert children
    assert not psutil.wait_procs(children, 30)[1]


def test_killing_the_server_ends_a_worker_in_mid_run(start_server, bot):
    server = start_server("--allow-host", bot.host)
    with ThreadPoolExecutor() as pool:
        pool.submit(server.http.post, "/api/runs", json=bot.suite)
        assert bot.asked.wait(120)
        (worker,) = psutil.Process(server.process.pid).children()
        server.kill()
    with suppress(psutil.NoSuchProcess):
        for _ in range(600):
            if worker.status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.05)
        pytest.fail("the worker is still running")


def test_large_uploads_are_read_one_at_a_time_and_hold_up_no_small_one():
    async def scenario():
        inside, released = [], asyncio.Event()

        async def app(scope, receive, send):
            inside.append(size := len((await receive())["body"]))
            if size > 1:
                await released.wait()

        async def post(size):
            async def receive():
                return {"type": "http.request", "body": b" " * size}

            await limited({"type": "http", "path": "/api/results", "headers": []}, receive, None)

        limited = BodyLimit(app)
        large = asyncio.gather(*(post(2**20) for _ in range(5)))
        while not inside:
            await asyncio.sleep(0.01)
        await post(1)
        assert sorted(inside) == [1, 2**20]
        released.set()
        await large
        assert len(inside) == 6

    asyncio.run(scenario())


def with_workers(scenario):
    async def run():
        pool = workers.Workers()
        try:
            await scenario(pool)
        finally:
            await pool.close()

    asyncio.run(run())


def test_a_worker_is_reused_until_it_overruns_or_dies():
    async def scenario(pool):
        first = await pool.call(os.getpid, seconds=60)
        assert await pool.call(os.getpid, seconds=60) == first
        with pytest.raises(InputError, match="time limit"):
            await pool.call(sum, range(10**15), seconds=0.1)
        assert not psutil.pid_exists(first)
        with pytest.raises(InputError, match="ended its worker"):
            await pool.call(os._exit, 1, seconds=60)
        with pytest.raises(InputError, match="too large"):
            await pool.call(bytearray, 2**60, seconds=60)

    with_workers(scenario)


def test_with_every_worker_busy_a_job_is_refused_after_a_while(monkeypatch):
    monkeypatch.setattr(workers, "MAX_WORKERS", 1)
    monkeypatch.setattr(workers, "QUEUE_SECONDS", 0.1)

    async def scenario(pool):
        slow = asyncio.create_task(pool.call(time.sleep, 60, seconds=60))
        await asyncio.sleep(0.01)
        with pytest.raises(BusyError):
            await pool.call(os.getpid, seconds=60)
        slow.cancel()
        await asyncio.wait([slow])

    with_workers(scenario)
