"""Old databases, durability, backing up and pruning."""

import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import httpx2
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from canary.auditing.whole_steps import unpacked
from canary.diagnostics import InputError
from canary.results.stored import decode_json, encode_json
from canary.results.summaries import summarize
from canary.server.origin import Origin
from canary.server.store import Store, migrations
from canary.server.store.maintenance import back_up, prune_runs
from canary.server.store.runs import RunFilter
from canary.server.store.traces import TraceFilter
from tests.server.serving import SUITE, answering, refused

FROZEN = Path(__file__).with_name("databases")
RESULT = summarize("s", [])
UPLOAD = {"result": decode_json(encode_json(RESULT))}


def write_database(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def frozen(folder, release, more=""):
    return write_database(folder / f"{release}.db", (FROZEN / f"{release}.sql").read_text(encoding="utf-8") + more)


def rows(path, query):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(query).fetchall()


def test_a_0_4_database_is_migrated_whole(tmp_path, start_server):
    path = frozen(tmp_path, "0.4")
    old = rows(path, "SELECT id, created_at, kind, name, passed, summary, payload FROM runs")
    server = start_server(database=path)
    assert len(server.ok("GET", "/api/runs")) == len(old) == 8
    for *fields, payload in old:
        run = server.ok("GET", f"/api/runs/{fields[0]}")
        assert [run[name] for name in ("id", "created_at", "kind", "name", "passed", "summary")] == fields
        assert run["payload"] == decode_json(payload)
        assert server.http.get(f"/runs/{fields[0]}").status_code == 200
    for days, passed in [(30, True), (14, False)]:
        suite = answering("サポート", refund=f"Refunds take {days} days.", 挨拶="こんにちは")
        check = server.ok("POST", "/api/baselines/main/check", {"suite": suite})
        assert (check["passed"], check["compared"], check["id"] > 8) == (passed, 2, True)
    assert server.ok("POST", f"/api/runs/{check['id']}/accept", {"key": "fixture/refund"})["version"] == 2
    assert server.rows("PRAGMA journal_mode") == [("wal",)]


def test_0_4_runs_join_the_history_and_an_odd_one_harms_no_other(tmp_path):
    odd = "".join(f"INSERT INTO runs VALUES (NULL, 'x', 'suite', 'odd', 1, '', '{text}');" for text in ("{", "[1]"))
    with closing(Store(frozen(tmp_path, "0.4", odd))) as store:
        assert [(run.ok, run.total) for run in store.runs.page(before=4)] == [(0, 1), (1, 2), (2, 2)]
        assert [case.status for case in store.cases.history("サポート", "fixture/refund")] == ["fail", "pass"]
        assert all(store.runs.result(run.id).passed == run.passed for run in store.runs.page())


def test_the_database_of_1_0_opens(tmp_path, start_server):
    path = frozen(tmp_path, "1.0")
    server = start_server(database=path)
    runs = server.ok("GET", "/api/runs")
    assert [(run["kind"], run["verdict"], run["branch"]) for run in runs[::-1]] == [
        ("suite", "pass", "main"),
        ("baseline:support", "fail", "main"),
        ("trace", "fail", "main"),
        ("trace", "fail", None),
    ]
    assert all(server.http.get(f"/runs/{run['id']}").status_code == 200 for run in runs)
    assert server.ok("GET", "/api/runs/2")["payload"]["drifts"][0]["current"] == "返金は14日以内です。"
    assert server.ok("POST", "/api/results", UPLOAD)["id"] == 5
    assert server.ok("POST", "/api/baselines/support/versions/1/restore")["version"] == 3
    suite = answering("support", refund="返金は30日以内です。")
    assert server.ok("POST", "/api/baselines/support/check", {"suite": suite})["passed"]
    with closing(Store(path)) as store:
        kept = [unpacked(store.traces.steps(trace.id)) for trace in store.traces.listed(TraceFilter())]
        assert [(each.steps[0].tool, each.outline) for each in kept] == [("wipe", False), ("wipe", True)]
        assert [case.status for case in store.cases.history("support", "fixture/refund")][1:] == ["fail", "pass"]


def test_a_database_of_version_3_keeps_everything_and_gets_the_results_own_figures(tmp_path, start_server):
    path = frozen(tmp_path, "1.0-figures")
    kept = ("SELECT * FROM payloads", "SELECT * FROM baseline_versions", "SELECT id, source FROM traces ORDER BY id")
    before = [rows(path, query) for query in kept]
    server = start_server(database=path)
    assert [server.rows(query) for query in kept] == before
    runs = [server.ok("GET", f"/api/runs/{number}") for number in range(1, 12)]
    for run in (*runs[:5], *runs[8:]):
        (totals,) = run["payload"]["providers"]
        assert (run["cost_usd"], run["latency_ms"]) == (totals["cost_usd"], totals["median_latency_ms"])
    assert [run["cost_usd"] for run in runs[8:]] == pytest.approx([0.22, 0.11, 0])
    assert [run["part"] for run in runs[3:6]] == [None, "shard 1/2", None]
    assert [run["id"] for run in server.ok("GET", "/api/runs?name=billing")] == [4]
    for page in (*(f"/runs/{n}" for n in range(1, 9)), *(f"/traces/{n}" for n in (1, 2, 3))):
        assert server.http.get(page).status_code == 200
    assert "version 2 of the baseline" in server.http.get("/runs/6").text
    assert server.ok("POST", "/api/runs/6/accept", {"all": True})["version"] == 3
    tried = server.http.post("/playground/stored", files={"policy": b"total cost is at most $5"}).text
    assert "cannot be decided" in tried


def test_a_database_of_version_4_opens_with_its_steps_policy_and_acceptance(tmp_path, start_server):
    server = start_server(database=frozen(tmp_path, "version-4"))
    with closing(Store(server.database)) as store:
        kept = [(each.status, unpacked(store.traces.steps(each.id))) for each in store.traces.of_run(1)]
        assert [(status, each.steps[0].cost_usd, each.masked) for status, each in kept] == [
            ("pass", 1, [1]),
            ("fail", 9, [1]),
        ]
        assert "define writes" in store.traces.policy(1)
    assert "version 2 of the baseline" in server.http.get("/runs/2").text


@pytest.mark.parametrize("release", [file.stem for file in sorted(FROZEN.glob("*.sql"))])
def test_a_migrated_database_has_the_schema_of_a_new_one(tmp_path, release):
    def schema(path):
        Store(path).close()
        return rows(path, "SELECT name, sql FROM sqlite_master ORDER BY name"), rows(path, "PRAGMA user_version")

    assert schema(frozen(tmp_path, release)) == schema(tmp_path / "new.db")


def test_a_migration_that_fails_changes_nothing(tmp_path, monkeypatch):
    path = frozen(tmp_path, "0.4")
    before = rows(path, "SELECT * FROM runs")
    monkeypatch.setattr(migrations, "STEPS", (*migrations.STEPS, lambda connection: connection.execute("nonsense")))
    with pytest.raises(InputError):
        Store(path)
    assert (rows(path, "SELECT * FROM runs"), rows(path, "PRAGMA user_version")) == (before, [(0,)])


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("CREATE TABLE runs (id); PRAGMA user_version = 999", "newer llm-canary"),
        ("CREATE TABLE customers (id)", "another program's"),
        ("CREATE TABLE runs (id, distance)", "another program's"),
        (None, "not a database"),
    ],
)
def test_a_file_that_is_not_ours_is_left_alone(tmp_path, script, reason):
    path = tmp_path / "other.db"
    write_database(path, script) if script else path.write_text("my notes\n" * 100)
    before = path.read_bytes()
    with pytest.raises(InputError, match=reason):
        Store(path)
    assert path.read_bytes() == before


def test_what_was_acknowledged_survives_a_kill_among_concurrent_writes(start_server):
    server, runs, versions, enough = start_server(), [], [], threading.Event()

    def write(client):
        with suppress(httpx2.TransportError):
            for version in range(10**6):
                runs.append(server.ok("POST", *(("/api/results", UPLOAD) if client else ("/api/runs", SUITE)))["id"])
                body = {"baseline": {"cases": {"echo/a": {"text": str(version)}}}, "base_version": version}
                versions.append(server.ok("POST", f"/api/baselines/{client}/versions", body))
                if len(runs) > 100 and not client:
                    enough.set()

    with ThreadPoolExecutor(8) as pool:
        writers = [pool.submit(write, client) for client in range(8)]
        enough.wait(120)
        children = psutil.Process(server.process.pid).children()
        server.kill()
    assert [writer.exception() for writer in writers] == [None] * 8
    again = start_server()
    assert len(set(runs)) == len(runs) > 100
    assert set(runs) <= {run_id for (run_id,) in again.rows("SELECT id FROM runs JOIN payloads ON run_id = id")}
    stored = set(again.rows("SELECT name, version FROM baseline_versions"))
    assert {(each["name"], each["version"]) for each in versions} <= stored
    assert again.rows("PRAGMA integrity_check") == [("ok",)]
    for child in children:
        with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
            child.wait(5)
        assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE


@pytest.mark.skipif(sys.platform != "linux", reason="limits the files of a running process")
def test_a_write_that_fails_is_not_acknowledged_and_the_server_recovers(start_server):
    server = start_server()
    process = psutil.Process(server.process.pid)
    limits = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (2**20, limits[1]))
    large = {"result": UPLOAD["result"] | {"tool_version": "x" * 2**21}}
    assert "free space" in refused(server.http.post("/api/results", json=large), 503)
    assert server.ok("GET", "/api/runs") == []
    process.rlimit(psutil.RLIMIT_FSIZE, limits)
    assert server.ok("POST", "/api/results", large)["id"] == 1


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from("xy"), st.booleans()), max_size=25), st.integers(1, 4))
def test_the_pages_of_a_filter_are_the_runs_that_fit_it(tmp_path_factory, entries, size):
    with closing(Store(tmp_path_factory.mktemp("paged") / "canary.db")) as store:
        for name, branch, passed in entries:
            store.runs.add(structs.replace(RESULT, suite=name, passed=passed, exit_code=0), Origin(branch=branch))
        for name, branch, verdict in [("a", None, None), (None, "x", "pass"), ("b", "y", None), (None, None, "fail")]:
            found, only = [], RunFilter(None, name, branch, verdict)
            while page := store.runs.page(only, before=found[-1].id if found else None, limit=size):
                found += page
            assert found == [
                run
                for run in store.runs.page()
                if name in (None, run.name) and branch in (None, run.branch) and verdict in (None, run.verdict)
            ]


def test_back_up_and_prune_while_the_server_runs(start_server, project):
    server = start_server()
    server.ok("PUT", "/api/baselines/b", SUITE)
    steps = [{"type": "tool_call", "tool": "to-be-forgotten"}]
    server.ok("POST", "/api/traces/check", {"steps": steps, "policy": {"max_steps": 5}})
    server.ok("POST", "/api/runs", answering(a="to-be-forgotten"))
    server.ok("POST", "/api/runs", SUITE)
    assert project.run("db", "backup", "backups/月曜.db", "--db", server.database).code == 0
    assert project.run("db", "prune", "--db", server.database).code == 2
    assert project.run("db", "prune", "--keep", 1, "--db", server.database).out == "Deleted 2 runs.\n"
    assert [run["id"] for run in server.ok("GET", "/api/runs")] == [3]
    assert b"to-be-forgotten" not in server.dump()
    assert server.ok("POST", "/api/baselines/b/check", {"suite": SUITE})["passed"]
    (backup,) = (project.folder / "backups").iterdir()
    with closing(Store(backup)) as restored:
        assert (len(restored.runs.page()), restored.traces.count(1), len(restored.baselines.all())) == (3, 1, 1)


def test_a_backup_overwrites_nothing_and_migrates_nothing(tmp_path):
    old = frozen(tmp_path, "0.4")
    before = old.read_bytes()
    back_up(old, tmp_path / "copy.db")
    assert rows(tmp_path / "copy.db", "SELECT * FROM runs") == rows(old, "SELECT * FROM runs")
    with pytest.raises(InputError, match="exists already"):
        back_up(tmp_path / "copy.db", old)
    with pytest.raises(InputError, match="no database here"):
        back_up(tmp_path / "mistyped.db", tmp_path / "other.db")
    with pytest.raises(InputError, match="earlier llm-canary"):
        prune_runs(old, older_than_days=None, keep=0, dry_run=True)
    assert old.read_bytes() == before
    assert {path.name for path in tmp_path.iterdir()} == {old.name, "copy.db"}


@pytest.mark.parametrize(
    ("days", "keep", "dry_run", "deleted", "left"),
    [
        (25, None, False, 2, [3, 4]),
        (5, 2, False, 2, [3, 4]),
        (35, 1, False, 1, [2, 3, 4]),
        (0, 0, True, 4, [1, 2, 3, 4]),
    ],
)
def test_which_runs_are_pruned(tmp_path, days, keep, dry_run, deleted, left):
    path = tmp_path / "canary.db"
    with closing(Store(path)) as store:
        for _ in range(4):
            store.runs.add(RESULT)
        store.database.rows(
            "UPDATE runs SET created_at = strftime('%Y-%m-%dT%H:%M:%S+00:00', 'now', (10 * id - 50) || ' days')"
        )
    assert prune_runs(path, older_than_days=days, keep=keep, dry_run=dry_run) == deleted
    assert [run_id for (run_id,) in rows(path, "SELECT run_id FROM payloads")] == left
