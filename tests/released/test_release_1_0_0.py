"""A project as release 1.0.0 (commit cee2b79) left it: a baseline, results, a policy's IR and the server's database.

Never edit the files in version-1.0.0/. Every later release must open them.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from canary.results.stored import encode_result, load_result
from tests.results.test_version_1 import holds
from tests.server.serving import serving


@pytest.fixture
def project(project):
    shutil.copytree(Path(__file__).with_name("version-1.0.0"), project.folder, dirs_exist_ok=True)
    return project


def test_the_baseline_passes_the_same_answers_and_fails_another(project):
    check = ("check", "canary.yaml", "--baseline", "baseline.json", "--json")
    same = project.run(*check)
    assert (same.code, same.json["compared"]) == (0, 2)
    project.write("canary.yaml", project.read("canary.yaml").replace("id: W1", "id: W2"))
    assert [(drift["key"], drift["kind"]) for drift in project.run(*check).json["drifts"]] == [
        ("fixture/conversation", "tools")
    ]


@pytest.mark.parametrize(
    ("name", "code", "said"),
    [("run.json", 0, "2 passed"), ("check.json", 1, "3日以内"), ("trace.json", 1, "no earlier successful get_order")],
)
def test_a_result_opens_whole_and_makes_a_report(project, name, code, said):
    assert holds(json.loads(encode_result(load_result(project.folder / name))), json.loads(project.read(name)))
    done = project.run("merge", name, "--html", "r.html")
    assert done.code == code and said in done.out and said in project.read("r.html")


def test_the_policy_means_what_it_did(project):
    assert holds(project.run("explain", "agent.policy", "--ir").json, json.loads(project.read("ir.json")))


def test_the_database_keeps_its_runs_and_its_baseline(project):
    with closing(sqlite3.connect(project.folder / "canary.db")) as connection:
        connection.executescript(project.read("canary.sql"))
    with serving(project.folder / "canary.db") as server:
        for number, name in enumerate(("run.json", "trace.json", "check.json"), 1):
            assert holds(server.ok("GET", f"/api/runs/{number}")["payload"], json.loads(project.read(name)))
            assert server.http.get(f"/runs/{number}").status_code == 200
        assert "返金して" in server.http.get("/traces/1").text
        done = project.run(
            "check", "canary.yaml", "--server", server.url, "--baseline", "main", "--json", env=server.env
        )
        assert (done.code, done.json["compared"]) == (0, 2)
