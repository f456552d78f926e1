"""What differs between systems: paths, processes, locks and code pages. None of these needs a shell."""

import json
import subprocess
import sys

import psutil

from canary.running.state import SuiteState
from tests.conftest import COMMAND
from tests.server.serving import answering, serving


def suite(cmd, *assertions, **options):
    case = {"name": "返品", "prompt": "返品できますか", "assertions": list(assertions)}
    return {"providers": [{"name": "command", "options": {"cmd": cmd, **options}}], "cases": [case]}


def test_a_japanese_bot_is_run_recorded_and_checked(project):
    project.write("bots/new.py", "print(input(), '30日以内です')")
    project.write("試験/s.yaml", suite(r"python bots\new.py", 'output contains "返品できますか 30日"'))
    done = project.run("run", "試験/s.yaml", "--html", "out/r.html", "--junit", "out/r.xml", env={"CI": "true"})
    assert done.code == 0 and "command/返品" in done.out and "返品" in project.read("out/r.xml")
    assert project.run("record", "試験/s.yaml").code == 0
    # The baseline is committed, and must hold on every other system.
    assert (
        "試験/s.yaml" in project.read(".canary/baseline.json")
        and b"\r" not in (project.folder / ".canary/baseline.json").read_bytes()
    )
    project.write("bots/new.py", "print(input(), '3日以内です')")
    checked = project.run("check", "試験/s.yaml", "--engine", "lexical", "--json")
    assert checked.code == 1 and checked.json["drifts"][0]["current"].endswith("3日以内です")


def test_a_timeout_ends_the_bot_and_what_it_started(project):
    child = "import os, time; open('pid', 'w').write(str(os.getpid())); time.sleep(600)"
    project.write("bot.py", f"import subprocess, sys\nsubprocess.run([sys.executable, '-S', '-c', {child!r}])")
    project.write("s.yaml", suite("python -S bot.py", "output is json", timeout=4))
    assert project.run("run", "s.yaml").code == 3
    left = [process for process in psutil.process_iter() if process.pid == int(project.read("pid"))]
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in psutil.wait_procs(left, timeout=1)[1])


def test_the_run_lock_keeps_another_process_out(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    state = SuiteState("s.yaml")
    script = (
        "import contextlib, pathlib, sys; from canary.running.state import take_lock\n"
        "print(take_lock(pathlib.Path(sys.argv[1]), contextlib.ExitStack(), wait=False))"
    )
    attempt = [sys.executable, "-c", script, state.folder / "lock"]
    with state.locked():
        assert subprocess.check_output(attempt).strip() == b"False"
    assert subprocess.check_output(attempt).strip() == b"True"


def test_logs_are_found_by_a_wildcard_and_shared_between_workers(project):
    project.write("rules/base.policy", "never call 削除\r\n".encode("utf-16"))
    project.write("p.yaml", {"include": [r"rules\base.policy"]})
    for name, tool in (("a", "read"), ("b", "削除")):
        project.write(f"logs/{name}.jsonl", json.dumps({"type": "tool_call", "tool": tool}) + "\r\n")
    done = project.run("trace", "logs/*.jsonl", "-p", "p.yaml", "--max-workers", 2, "--json")
    assert done.code == 1
    assert {trace["source"]: trace["passed"] for trace in done.json["traces"]} == {
        "logs/a.jsonl": True,
        "logs/b.jsonl": False,
    }


def test_a_reader_that_leaves_is_no_crash(project):
    project.write("t.jsonl", '{"type": "tool_call", "tool": "read"}\n' * 20_000)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([COMMAND, "convert", "t.jsonl"], cwd=project.folder, **streams) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_a_hook_refuses_a_call(project):
    project.write("p.policy", 'never call Bash where command contains "削除"\n')
    event = {"hook_event_name": "PreToolUse", "session_id": "a", "tool_name": "Bash", "tool_input": {"command": "削除"}}
    stdin = json.dumps(event, ensure_ascii=False)
    done = project.run("hook", "claude-code", "--policy", "p.policy", stdin=stdin)
    assert done.json["hookSpecificOutput"]["permissionDecision"] == "deny" and "p.policy:1" in done.out


def test_the_server_runs_a_suite_in_a_worker(tmp_path):
    with serving(tmp_path / "canary.db") as server:
        run = server.ok("POST", "/api/runs", answering(refund="返金します"))
        assert run["passed"] and server.http.get(f"/runs/{run['id']}").status_code == 200
