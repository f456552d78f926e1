import re

import pytest
from playwright.sync_api import expect

from tests.reports import results
from tests.server.pages.visiting import upload
from tests.server.serving import answering

MARKUP = "<img src=x onerror=alert(1)>"
BEFORE = {"returns": "Returns take 30 days.", "返品": f"返品は30日以内です。{MARKUP}", "hours": "We open at 9."}
AFTER = BEFORE | {"returns": "Returns take 3 days.", "返品": f"返品は14日以内です。{MARKUP}"}


def drifted_check(site, name):
    site.ok("PUT", f"/api/baselines/{name}", answering(name, **BEFORE))
    return check(site, name)["id"]


def check(site, name):
    return site.ok("POST", f"/api/baselines/{name}/check", {"suite": answering(name, **AFTER)})


def test_signing_in_leads_to_the_page_that_was_asked_for_and_signing_out_closes_it(visitor):
    page = visitor.open("/baselines?from=chat")
    expect(page.get_by_label("Token")).to_be_focused()
    visitor.sign_in("a guess")
    expect(page.get_by_role("alert")).to_contain_text("not this server’s token")
    visitor.forgive(401)
    visitor.sign_in(visitor.site.token)
    expect(page).to_have_url(f"{visitor.site.url}/baselines?from=chat")
    assert page.evaluate("document.cookie") == ""

    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/signin")
    page.go_back()
    expect(page.get_by_label("Token")).to_be_visible()
    expect(visitor.open("/baselines").get_by_label("Token")).to_be_visible()


def test_a_run_from_the_command_has_a_page_with_its_origin_its_failures_and_its_cases_histories(tab, project):
    suite = answering("from-ci", **AFTER)
    suite["cases"][1]["assertions"] = ['output contains "30日"']
    project.write("s.yaml", suite)
    job = {"CI_COMMIT_SHA": "abcdef1234", "CI_COMMIT_REF_NAME": "fix/返品", "CI_JOB_URL": "https://ci.example/7"}
    done = project.run("run", "s.yaml", env=tab.site.env | job)

    page = tab.open(re.search(r"/runs/\d+", done.err)[0])
    expect(page.get_by_role("heading", level=1)).to_have_text("Failed from-ci")
    expect(page.locator(".meta")).to_contain_text("fix/返品 abcdef1")
    expect(page.get_by_role("link", name="CI job")).to_have_attribute("href", "https://ci.example/7")
    expect(page.locator(".item[open]")).to_contain_text(AFTER["返品"])
    page.get_by_role("searchbox").fill("open at")
    expect(page.locator(".item:visible")).to_have_text([re.compile("fixture/hours")])
    with page.expect_download() as download:
        page.get_by_role("link", name="Download report").click()
    assert "返品は14日以内です。" in download.value.path().read_text(encoding="utf-8")

    page.get_by_role("link", name="fixture/返品").click()
    expect(page.locator(".record")).to_contain_text("Passed 0 of 1 run")


def test_two_runs_are_found_ticked_and_compared_by_keyboard(tab):
    first, _, last = (tab.site.ok("POST", "/api/runs", answering("pair", **x))["id"] for x in (BEFORE, BEFORE, AFTER))
    page = tab.open("/")
    page.get_by_label("Suite or policy").select_option("pair")
    page.get_by_role("button", name="Filter").press("Enter")
    page.wait_for_url("**/?name=pair*")
    expect(page.get_by_role("checkbox")).to_have_count(3)
    for run in (first + 1, last, first):
        page.get_by_label(f"Compare run {run}", exact=True).press("Space")
    expect(page.get_by_role("status")).to_have_text(f"#{last} and #{first}")
    page.get_by_role("button", name="Compare").press("Enter")

    expect(page.locator(".pair del")).to_have_text(["30", "30"])
    expect(page.locator(".pair ins")).to_have_text(["3", "14"])
    expect(page.locator(".pair").last).to_contain_text(MARKUP)
    page.get_by_role("link", name="Unchanged 1").press("Enter")
    expect(page.locator(".pair h2")).to_have_text(["fixture/hours"])


def test_accepting_a_drift_changes_that_case_alone_and_restoring_undoes_it(tab):
    page = tab.open(f"/runs/{drifted_check(tab.site, 'accepting')}")
    page.locator(".item", has_text="fixture/返品").get_by_role("button", name="Accept this answer").click()
    expect(page.locator(".accepted")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Accept this answer")).to_have_count(1)
    assert {drift["key"] for drift in check(tab.site, "accepting")["drifts"]} == {"fixture/returns"}

    page.get_by_role("link", name="version 2 of the baseline").click()
    expect(page.locator(".pair ins")).to_have_text(["14"])
    tab.open("/baselines/accepting").get_by_role("link", name="Restore version 1").click()
    expect(page.locator(".pair ins")).to_have_text(["30"])
    page.get_by_role("button", name="Restore version 1").click()
    expect(page.get_by_role("status")).to_contain_text("Checks now compare with version 3")
    assert {drift["key"] for drift in check(tab.site, "accepting")["drifts"]} == {"fixture/returns", "fixture/返品"}


def test_accepting_never_overwrites_what_was_recorded_since(tab):
    page = tab.open(f"/runs/{drifted_check(tab.site, 'racing')}")
    tab.site.ok("PUT", "/api/baselines/racing", answering("racing", **BEFORE | {"returns": "Returns take 60 days."}))
    page.locator(".item", has_text="fixture/returns").get_by_role("button", name="Accept this answer").click()
    expect(page.get_by_role("main")).to_contain_text("Someone else recorded fixture/returns")
    tab.forgive(409)
    assert tab.site.ok("GET", "/api/baselines/racing")["version"] == 2


def test_accept_all_counts_down_and_an_undone_accept_is_not_claimed(tab):
    path = f"/runs/{drifted_check(tab.site, 'all')}"
    page = tab.open(f"{path}?status=fail")
    remaining = page.locator(".remaining [role=status]")
    expect(remaining).to_have_text("2 cases left to accept")
    page.get_by_role("button", name="Accept this answer").first.click()
    expect(remaining).to_have_text("1 case left to accept · 1 accepted")
    page.get_by_role("button", name="Accept all").click()
    expect(remaining).to_have_text("0 cases left to accept · 2 accepted")
    expect(page.get_by_role("button", name="Failed 2")).to_have_attribute("aria-pressed", "true")
    assert check(tab.site, "all")["passed"]

    tab.site.ok("POST", "/api/baselines/all/versions/1/restore")
    page.reload()
    expect(remaining).to_have_text("2 cases left to accept")
    expect(page.locator(".accepted")).to_have_count(0)


def test_a_button_pressed_after_the_sign_in_expired_leads_to_sign_in_and_back(tab):
    page = tab.open(path := f"/runs/{drifted_check(tab.site, 'expired')}")
    tab.site.rows("UPDATE sessions SET expires_at = 0")
    page.get_by_role("button", name="Accept all").click()
    tab.sign_in(tab.site.token)
    expect(page).to_have_url(tab.site.url + path)
    assert tab.site.ok("GET", "/api/baselines/expired")["version"] == 1


def test_restoring_from_a_stale_preview_shows_the_newer_recording_first(tab):
    def record(**answers):
        tab.site.ok("PUT", "/api/baselines/stale", answering("stale", **answers))

    record(a="1 day")
    record(a="2 days")
    page = tab.open("/baselines/stale/versions/1/restore")
    record(a="2 days", b="A teammate's")
    page.get_by_role("button", name="Restore version 1").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was restored: someone added version 3")
    expect(page.locator(".pair .change")).to_have_text(["Changed", "Removed"])
    tab.forgive(409)
    assert tab.site.ok("GET", "/api/baselines/stale")["version"] == 3
    page.get_by_role("button", name="Restore version 1").click()
    expect(page.get_by_role("status")).to_contain_text("Checks now compare with version 4")
    record(a="5 days")
    page.reload()
    expect(page.get_by_role("status")).to_have_count(0)


def test_a_traces_timeline_marks_the_step_that_broke_a_rule(tab):
    page = tab.open(f"/runs/{upload(tab.site, results.traces(results.trace(results.violation())))}")
    page.get_by_role("link", name="Stored traces").click()
    page.get_by_role("link", name="t1").click()
    expect(page.locator(".step")).to_have_count(4)
    expect(page.locator(".step.marked")).to_contain_text(re.compile("refund.*W17.*look-first"))


@pytest.mark.parametrize(("width", "scheme"), [(360, "dark"), (800, "light")])
def test_no_page_is_wider_than_a_small_screen(tab, width, scheme):
    name = f"{'long_name_' * 8}{width}"
    checked = drifted_check(tab.site, name)
    other = upload(tab.site, results.run(results.case(name, "fail", output="x" * 400), suite=name), branch=name)
    upload(tab.site, results.traces(results.trace(results.violation(), source=name), policy=name))
    tab.page.set_viewport_size({"width": width, "height": 700})
    tab.page.emulate_media(color_scheme=scheme)
    for path in (
        *("/", "/cases", "/baselines", "/traces", "/traces/1", "/compare", f"/runs/{checked}", f"/runs/{other}"),
        *(f"/compare?run={checked}&run={other}", f"/cases/history?suite=shop&key=echo/{name}"),
        *(f"/baselines/{name}", f"/baselines/{name}/versions/1", f"/baselines/{name}/versions/1/restore"),
        *("/playground", "/playground?trace=1", "/playground/forms"),
    ):
        assert tab.open(path).evaluate("document.documentElement.scrollWidth") == width, path
    red = int(re.search(r"\d+", tab.page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
    assert (red < 128) == (scheme == "dark")
