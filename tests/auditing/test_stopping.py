"""Ctrl-C and a cancelled job: the reports are written, never green, and no worker stays behind."""

import json
import os
import signal
import subprocess
import time

import psutil
import pytest

from tests.conftest import COMMAND
from tests.traces.logs import asks, lines, user

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals")


def start(project, *logs, **options):
    project.write("p.policy", "never call wipe\nmust call verify")
    arguments = [COMMAND, "trace", *logs, "-p", "p.policy", "--json", "--junit", "r.xml", "--max-workers", "2"]
    return subprocess.Popen(arguments, cwd=project.folder, stdout=subprocess.PIPE, start_new_session=True, **options)


def wait_for(found):
    deadline = time.monotonic() + 60
    while not (value := found()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_what_was_found_so_far_is_reported(project, number):
    broken = [{"type": "tool_call", "tool": "wipe", "trace_id": "bad"}]
    rest = [{"type": "tool_call", "tool": "look", "trace_id": "unfinished"}] * 100_000
    # A background job inherits an ignored SIGINT.
    with start(project, "-", stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL)) as process:
        process.stdin.write(lines(*broken, *rest).encode())
        process.stdin.flush()
        process.send_signal(number)
        result = json.loads(process.communicate()[0])
    assert (process.returncode, result["passed"]) == (130, False)
    assert [(one["id"], [v["rule"] for v in one["violations"]]) for one in result["traces"]] == [
        ("bad", ["never call wipe"])
    ]
    assert "interrupted before every log" in project.read("r.xml")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_workers_end_with_the_command(project, number):
    log = lines({"messages": [user("Hi"), asks(("c", "verify", "{}"))]}) * 100_000
    with start(project, *(project.write(f"{name}.jsonl", log) for name in "abcd")) as process:
        workers = wait_for(lambda: len(found := psutil.Process(process.pid).children()) >= 2 and found)
        process.send_signal(number)
        said = process.communicate(timeout=60)[0]
    wait_for(lambda: all(not one.is_running() or one.status() == psutil.STATUS_ZOMBIE for one in workers))
    if number == signal.SIGTERM:
        assert (process.returncode, json.loads(said)["passed"]) == (130, False)
        assert "<error" in project.read("r.xml")
