"""Sessions of Claude Code 2.1.358, Codex 0.177.3 and Gemini CLI 0.72.0 with a scripted model.

Each file has the events, and between them the records that reached the transcript. Paths are replaced, and the agents'
own prompts are left out.
"""

import json
from pathlib import Path

import pytest

from tests.hooks.agents import AGENTS, Agent

SESSIONS = Path(__file__).with_name("sessions")
POLICY = (SESSIONS / "agent.policy").read_text()
REASONS = ("test first", "test again", "one mail", "finish the job")
REFUSED = ["test first", "test first", "test again", "one mail"]


def replay(agent, *, hooked_from=0):
    heard, events = [], 0
    for row in map(json.loads, (SESSIONS / f"{agent.name}.jsonl").read_text().splitlines()):
        if "logged" in row:
            agent.log(row["logged"])
        elif (events := events + 1) > hooked_from:
            heard.append(agent.send(json.dumps(row["event"] | {"transcript_path": str(agent.transcript)})))
    return heard


def cited(texts):
    return [reason for text in texts for reason in REASONS if reason in text]


@pytest.mark.parametrize("name", AGENTS)
def test_the_hook_refuses_what_trace_then_finds_in_the_transcript(project, name):
    agent = Agent(project, POLICY, name)
    heard = replay(agent)
    assert cited(each.objection for each in heard) == [*REFUSED, "finish the job"]
    assert sum(bool(each.out or each.err) for each in heard) == 5
    [trace] = project.run("trace", agent.transcript, "--policy", "agent.policy", "--json").json["traces"]
    assert [violation["reason"] for violation in trace["violations"]] == REFUSED


@pytest.mark.parametrize("name", AGENTS)
def test_a_hook_that_joins_late_reads_the_past_from_the_transcript(project, name):
    heard = replay(Agent(project, POLICY, name), hooked_from=10)
    assert cited(each.objection for each in heard) == ["test again", "one mail", "finish the job"]


@pytest.mark.parametrize("name", AGENTS)
def test_a_rule_that_needs_the_whole_transcript_changes_no_other_verdict(project, name):
    heard = replay(Agent(project, POLICY + "total tokens is at most 10000\n", name))
    assert cited(each.objection for each in heard) == [*REFUSED, "finish the job"]


@pytest.mark.parametrize("name", AGENTS)
def test_tokens_are_counted_from_the_transcript(project, name):
    objections = [each.objection for each in replay(Agent(project, "total tokens is at most 100", name))]
    assert not any(objections[:8])
    assert any("total tokens is at most 100" in objection for objection in objections)


@pytest.mark.parametrize("name", AGENTS)
def test_report_only_stops_nothing_and_tells_the_user(project, name):
    heard = replay(Agent(project, POLICY, name, "--report-only"))
    assert not any(each.objection for each in heard)
    assert set(cited(each.notice for each in heard)) == set(REASONS)
