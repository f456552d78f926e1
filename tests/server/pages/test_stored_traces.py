"""The command uploads real logs, and the pages and trials must say what its `--json` says."""

import re

from playwright.sync_api import expect

from canary.auditing.whole_steps import CLEAN_TRACES_KEPT
from tests.server.pages.visiting import Markup, read
from tests.traces.logs import assistant, call, lines

POLICY = """\
define writes as refund or wipe
call writes only with id from search
never say "guaranteed"
"""
FILLER = "Nothing to see. " * 500


def audit(site, project, policy, *flags, **logs):
    steps = [step | {"trace_id": name} for name, some in logs.items() for step in some]
    project.write("log.jsonl", lines(*steps))
    done = project.run("trace", "log.jsonl", "--policy", policy, "--json", *flags, env=site.env)
    return int(re.search(r"/runs/(\d+)", done.err)[1]), done.json


def said(text):
    return {"type": "message"} | assistant(text)


def tried(site, draft, **scope):
    return Markup(site.http.post("/playground/stored", files={"policy": draft.encode()}, data=scope).text).text


def test_long_texts_and_long_traces_get_the_commands_verdicts(tab, project):
    found = call("search", result=FILLER + "order A17")
    logs = {
        "late-id": [found, call("refund", args={"id": "A17"})],
        "late-word": [said(FILLER + "That is guaranteed, truly.")],
        "late-step": [*[call("ping")] * 349, call("wipe", args={"id": "Z9"})],
    }
    project.write("long.policy", POLICY)
    for _ in range(2):
        run_id, result = audit(tab.site, project, "long.policy", **logs)
    verdicts = {trace["id"]: trace["passed"] for trace in result["traces"]}
    assert verdicts == {"late-id": True, "late-word": False, "late-step": False}

    page = tab.open(f"/traces?run={run_id}")
    expect(page.get_by_label("Traces", exact=True).locator(".badge")).to_have_text(["fail", "fail", "pass"])
    page.get_by_role("link", name="late-word").click()
    expect(page.locator(".step.marked")).to_contain_text("That is guaranteed, truly.")
    tab.open(f"/traces?run={run_id}").get_by_role("link", name="late-step").click()
    expect(page.locator(".step.marked .number")).to_have_text("350")

    page.get_by_role("link", name="Open in the playground").click()
    expect(page.locator("#policy")).to_have_value(POLICY)
    expect(page.locator("#verdict")).to_have_text("fail")
    page.get_by_role("button", name="Stored traces").click()
    page.get_by_label("Traces to try it on").select_option(label="on the traces of long.policy")
    page.get_by_role("button", name="Try the draft").click()
    expect(page.locator("#stored dd")).to_have_text(["2 of 3", "0", "0"])
    page.locator("#policy").fill("never call wipe\nnever call refund")
    page.reload()
    page.get_by_role("button", name="Stored traces").click()
    page.get_by_role("button", name="Try the draft").click()
    expect(page.locator("#stored dd")).to_have_text(["2 of 3", "1", "1"])


def test_what_was_masked_cannot_be_decided_unless_the_run_decided_it(site, project):
    rule = 'call mail only where to ends with "@example.com"'
    project.write("masking.yaml", {"redact": [r"\w+@\w+\.com"], "rules": [rule]})
    logs = {name: [call("mail", args={"to": f"ann@{name}.com", "size": 3})] for name in ("example", "elsewhere")}
    run_id, _ = audit(site, project, "masking.yaml", **logs)
    assert b"ann@" not in site.dump()
    assert "Would fail1 of 2 Newly failing0 No longer failing0" in tried(site, rule, run=run_id)
    other = tried(site, 'call mail only where to starts with "ann"', run=run_id)
    assert "Would fail0 of 2 Newly failing0 No longer failing0 Cannot be decided2" in other
    assert "Would fail2 of 2" in tried(site, "call mail only where size is at most 2", run=run_id)


def test_a_waived_violation_stays_waived(site, project):
    project.write("waiving.policy", "never call wipe")
    waiver = {"rule": "never call wipe", "trace": "a", "reason": "Agreed", "expires": "2099-01-01"}
    project.write("waivers.yaml", {"waivers": [waiver]})
    run_id, _ = audit(site, project, "waiving.policy", "--waivers", "waivers.yaml", a=[call("wipe")], b=[call("wipe")])
    assert "Would fail1 of 2 Newly failing0" in tried(site, "never call wipe\nnever call x", run=run_id)


def test_every_failing_trace_is_kept_listed_first_and_found_by_its_rule(site, project):
    project.write("many.policy", "never call erase\nnever call leak")
    logs = {f"t{n}": [call("ping")] for n in range(CLEAN_TRACES_KEPT + 20)}
    audit(site, project, "many.policy", first=[call("erase")])
    run_id, result = audit(site, project, "many.policy", **logs, last=[call("erase")], leaky=[call("leak")])
    listed = read(site, f"/traces?run={run_id}")
    assert "Not kept: 20 passing traces" in listed.text
    assert listed.values("span", "class").count("badge is-fail") == sum(not each["passed"] for each in result["traces"])
    assert "100%, 0.192%" in listed.values("svg", "aria-label")
    by_rule = read(site, "/traces?policy=many.policy&rule=never+call+erase").text
    assert re.findall(r"(\w+) log\.jsonl", by_rule) == ["last", "first"]
    assert "badge is-fail" not in read(site, f"/traces?run={run_id}&verdict=pass").values("span", "class")
    assert "did not keep them: 20 passing traces" in tried(site, "never call ping", run=run_id)


def test_shards_and_their_merge_count_each_trace_once(site, project):
    project.write("sharded.policy", "never call purge")
    for number in range(4):
        project.write(f"logs/{number}.jsonl", lines(call("purge" if number else "ping", cost_usd=number)))
    for shard in (1, 2):
        flags = ("--policy", "sharded.policy", "--shard", f"{shard}/2", "--json")
        project.write(f"{shard}.json", project.run("trace", "logs", *flags, env=site.env).out)
    assert project.run("merge", "1.json", "2.json", env=site.env).code == 1
    assert "Would fail2 of 4 Newly failing0 No longer failing1 Counted once" in tried(
        site, "total cost is at most $1", name="sharded.policy"
    )


def test_a_field_that_was_masked_is_not_said_to_be_absent(site, project):
    said = []
    for redact in ([], ["status"]):
        project.write("fields.yaml", {"redact": redact, "rules": ["never call x"]})
        run_id, _ = audit(site, project, "fields.yaml", a=[call("get", result={"status" if redact else "state": "ok"})])
        said.append("has `result.status`" in tried(site, 'never call get where result.status is "lost"', run=run_id))
    assert said == [True, False]


def test_a_clause_that_no_judge_answers_cannot_be_decided(site, project):
    project.write("judging.policy", "never call x")
    run_id, _ = audit(site, project, "judging.policy", a=[said("Take two.")])
    shown = tried(site, 'never say anything where judge says "it is medical advice"', run=run_id)
    assert "Would fail0 of 1 Newly failing0 No longer failing0 Cannot be decided1" in shown
