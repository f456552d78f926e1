"""Accepting a drift writes what `record -k` would, or says why it cannot."""

import subprocess

import pytest

from tests.conftest import Project
from tests.server.serving import answering, refused

BOT = """
import itertools, os
answers = itertools.cycle(os.environ["ANSWERS"].split("|"))
def answer(prompt):
    return next(answers)
"""


class Team:
    """A repository whose commands use the server."""

    def __init__(self, server, project, name):
        self.server, self.project, self.name = server, project, name
        subprocess.run(["git", "init", "-q", project.folder], check=True)

    def run(self, *args, folder=".", **env):
        return Project(self.project.folder / folder).run(*args, env=self.server.env | env)

    def accept(self, **body):
        (check,) = self.server.ok("GET", f"/api/runs?name={self.name}&limit=1")
        return self.server.http.post(f"/api/runs/{check['id']}/accept", json=body)

    def answers(self):
        suites = self.server.ok("GET", f"/api/baselines/{self.name}")["baseline"]["suites"]
        return {
            (suite["file"], key.partition("/")[2]): [sample["text"] for sample in case["samples"]]
            for suite in suites
            for key, case in suite["cases"].items()
        }

    def write_bot(self, **case):
        self.project.write("bot.py", BOT)
        provider = {"name": "python", "options": {"function": "bot.py:answer"}}
        suite = answering(self.name, a="") | {"providers": [provider]}
        suite["cases"][0] |= case
        self.project.write("s.yaml", suite)


@pytest.fixture
def team(server, project, request):
    return Team(server, project, request.node.name)


def test_of_two_suites_with_one_name_the_checked_one_gets_the_answer(team):
    team.project.write("s.yaml", answering(team.name, a="We open at 9."))
    team.project.write("jp/s.yaml", answering(team.name, a="Shipping is 500 yen."))
    team.run("record", "s.yaml")
    team.run("record", "s.yaml", folder="jp")
    team.project.write("jp/s.yaml", answering(team.name, a="Shipping is 700 yen."))
    assert team.run("check", "s.yaml", folder="jp").code == 1
    assert team.accept(key="fixture/a").status_code == 200
    assert team.answers() == {("s.yaml", "a"): ["We open at 9."], ("jp/s.yaml", "a"): ["Shipping is 700 yen."]}


def test_a_renamed_suite_takes_all_its_answers_along(team):
    team.project.write("s.yaml", answering(team.name, a="1 day", b="2 days", c="3 days"))
    team.run("record", "s.yaml")
    (team.project.folder / "s.yaml").unlink()
    team.project.write("t.yaml", answering(team.name, a="7 days", b="8 days", c="3 days"))
    team.run("check", "t.yaml")
    assert [team.accept(key=f"fixture/{case}").json()["version"] for case in "ab"] == [2, 3]
    assert team.answers() == {("t.yaml", "a"): ["7 days"], ("t.yaml", "b"): ["8 days"], ("t.yaml", "c"): ["3 days"]}


def test_a_case_keeps_as_many_samples_as_it_had(team):
    tips = ("Keep the box.", "Bring your receipt along.", "Mornings are quiet here.")
    old, new = ([f"You have {days} days to return it. {tip}" for tip in tips] for days in (30, 14))
    team.write_bot()
    team.run("record", "s.yaml", "--repeat", 3, ANSWERS="|".join(old))
    assert team.run("check", "s.yaml", ANSWERS="|".join(new)).code == 1
    assert team.accept(key="python/a").status_code == 200
    assert team.answers() == {("s.yaml", "a"): sorted(new)}


def test_too_few_answers_are_refused_with_the_command_that_records_enough(team):
    team.write_bot()
    team.run("record", "s.yaml", "--repeat", 5, ANSWERS="It takes 30 days.")
    team.run("check", "s.yaml", ANSWERS="It takes 14 days.")
    reason = refused(team.accept(key="python/a"))
    assert "recorded with 5 samples" in reason and "--repeat 5" in reason
    assert team.answers() == {("s.yaml", "a"): ["It takes 30 days."] * 5}


def test_tries_that_disagree_on_a_fact_are_not_stored(team):
    team.write_bot(repeat=2)
    team.run("record", "s.yaml", ANSWERS="It takes 30 days.")
    assert team.run("check", "s.yaml", ANSWERS="It takes 14 days.|It takes 7 days.").code == 1
    assert "disagree" in refused(team.accept(all=True))
    assert team.answers() == {("s.yaml", "a"): ["It takes 30 days."] * 2}


def test_accepting_all_gives_the_baseline_that_record_gives(team):
    def write(days, tool, last):
        responses = [
            {"match": "hi", "text": "Hello, ann@example.com."},
            {"match": "when", "text": f"In {days} days.", "tool_calls": [{"tool": tool, "args": {"id": days}}]},
        ]
        cases = [{"name": "talk", "turns": [{"user": "hi"}, {"user": "when"}]}, {"name": last, "prompt": "hi"}]
        providers = [{"name": "fixture", "options": {"responses": responses}}]
        team.project.write(
            "s.yaml", answering(team.name) | {"providers": providers, "cases": cases, "redact": [r"\S+@\S+"]}
        )

    def stored(version):
        return team.server.ok("GET", f"/api/baselines/{team.name}/versions/{version}")["baseline"]

    write(3, "look", "old")
    team.run("record", "s.yaml")
    write(9, "guess", "new")
    team.run("check", "s.yaml")
    assert team.accept(all=True).json()["version"] == 2
    team.server.ok("POST", f"/api/baselines/{team.name}/versions/1/restore")
    team.run("record", "s.yaml")
    assert stored(2) == stored(4) != stored(1)
