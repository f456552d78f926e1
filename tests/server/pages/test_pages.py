import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest

from canary.server.pages.tracking import flakiest
from canary.server.store import Store
from tests.reports.results import HOSTILE, case, check, drift, everywhere, run, trace, traces
from tests.server.pages.visiting import read, upload
from tests.server.serving import answering


def listed(page):
    return list(map(int, page.values("input", "value", type="checkbox")))


def crawl(site):
    """Every page that links lead to from the first."""
    pages, waiting = {}, {"/"}
    while waiting:
        pages[path] = read(site, path := waiting.pop())
        waiting |= {link for link in pages[path].values("a", "href") if link.startswith("/")} - set(pages)
    return pages


def test_an_empty_server_says_how_to_fill_each_page(start_server):
    empty = start_server(token=None)
    pages = {path: page for path, page in crawl(empty).items() if not path.startswith("/playground/forms")}
    assert set(pages) == {"/", "/cases", "/baselines", "/traces", "/playground"}
    assert all(empty.url in page.text and "Sign out" not in page.text for page in pages.values())
    assert empty.http.get("/signin?next=/cases").headers["location"] == "/cases"


def test_every_link_works_and_users_text_stays_text(start_server):
    own = start_server()
    for result in everywhere(HOSTILE) * 2:
        upload(own, result, branch='"><img src=x>', commit='"><img src=x>')
    upload(own, run(case(cost_usd=1e300, latency_ms=-5), case("b", cost_usd=1e-300)))
    upload(own, run())
    for name in ("<img src=x> ?#%41", "日本語"):
        for answer in ("<script>a</script>", "<script>b</script>"):
            own.ok("PUT", f"/api/baselines/{quote(name)}", answering(name, a=answer))
    pages = crawl(own)
    assert len(pages) > 30
    for path, page in pages.items():
        assert set(page.values("img", "src")) <= {"/static/canary.svg"}, path
        assert "\x1b" not in page.text and "\u202e" not in page.text, path
        for tag, attributes in [] if path.endswith("/report") else page.elements:
            assert tag != "style" and (tag != "script" or attributes["src"].startswith("/static/")), path
            assert not [name for name in attributes if name == "style" or name.startswith("on")], path


def test_a_0_4_database_has_every_page(start_server, tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as database:
        database.executescript((Path(__file__).parents[1] / "databases" / "0.4.sql").read_text(encoding="utf-8"))
    old = start_server(database=tmp_path / "old.db")
    ids = [each["id"] for each in old.ok("GET", "/api/runs")]
    assert {f"/runs/{each}" for each in ids} <= set(crawl(old))
    for other in ids:
        assert "Earlier" in read(old, f"/compare?run={ids[0]}&run={other}").text


def test_filters_hold_from_page_to_page(site):
    wanted = []
    for index in range(60):
        run_id = upload(site, run(case(status="fail" if index % 2 else "pass"), suite="a&b"), branch="x y")
        wanted += [run_id] if index % 2 else []
    upload(site, run(case(status="fail"), suite="a&b"), branch="other")
    first = read(site, "/?name=a%26b&branch=x+y&kind=&verdict=fail")
    (onward,) = first.values("a", "href", rel="next")
    second = read(site, onward)
    assert listed(first) + listed(second) == wanted[::-1]
    assert not second.values("a", "href", rel="next")
    assert "No run matches" in read(site, "/?name=a%26b&kind=trace").text
    assert read(site, "/?name=gone").values("option", "value", selected=None) == ["gone"]


def test_the_flakiest_cases_are_those_that_went_back_and_forth(site):
    for index in range(4):
        statuses = {"wobbly": index % 2, "broke": index > 1, "steady": False}
        cases = (case(name, "fail" if failed else "pass", suite="flaky") for name, failed in statuses.items())
        upload(site, run(*cases, suite="flaky"))
    text = read(site, "/?name=flaky").text
    assert "echo/wobbly flaky · failed 2 of 4" in text
    assert "broke" not in text and "steady" not in text
    assert "Passed 2 of 4 runs" in read(site, "/cases/history?suite=flaky&key=echo/wobbly").text
    with closing(Store(site.database)) as store:
        assert [flakiest(store, "flaky", None, limit=5, case_results=most).runs for most in (1, 11, 12)] == [3, 3, 4]


def test_a_large_run_is_searched_and_compared_a_page_at_a_time(site):
    old, new = (upload(site, run(*(case(f"c{n:02}", output=text) for n in range(70)))) for text in "ab")
    for path in (f"/cases?run={new}", f"/compare?run={new}&run={old}"):
        first = read(site, path)
        second = read(site, *first.values("a", "href", rel="next"))
        assert (first.text.count("echo/c"), second.text.count("echo/c")) == (50, 20)
    assert read(site, f"/cases?run={new}&search=C6").text.count("echo/c") == 10


def test_cases_follow_the_branch_and_search_covers_every_suite(site):
    for index in range(4):
        upload(site, run(case("Café", suite="menu"), suite="menu"), branch="main")
        upload(site, run(case("Café", "fail" if index % 2 else "pass", suite="menu"), suite="menu"), branch="wild")
    upload(site, run(case("ＣＡＦＥ ｶﾞｽ", suite="bills"), case("カス", suite="bills"), suite="bills"), branch="main")
    assert "No case went back and forth" in read(site, "/cases?name=menu&branch=main").text
    assert "No case went back and forth" not in read(site, "/cases?name=menu&branch=wild").text
    found = read(site, "/cases?search=cafe&branch=main")
    histories = [link for link in found.values("a", "href") if link.startswith("/cases/history")]
    assert [re.search(r"Passed \d of \d", read(site, link).text)[0] for link in histories] == [
        "Passed 1 of 1",
        "Passed 4 of 4",
    ]
    assert read(site, "/cases?search=ガス").text.count("echo/") == 1


def test_a_case_with_hundreds_of_findings_has_its_button(site):
    old, new = (json.dumps({f"field{n}": n + shift for n in range(150)}) for shift in (0, 1000))
    site.ok("PUT", "/api/baselines/wide", answering("wide", a=old))
    checked = site.ok("POST", "/api/baselines/wide/check", {"suite": answering("wide", a=new)})
    assert len(checked["drifts"]) > 100
    assert len(read(site, f"/runs/{checked['id']}").values("form", "action", **{"class": "accept"})) == 1


def test_a_drift_that_someone_recorded_is_not_called_accepted(site):
    site.ok("PUT", "/api/baselines/recorded", answering("recorded", a="1 day"))
    checked = site.ok("POST", "/api/baselines/recorded/check", {"suite": answering("recorded", a="2 days")})
    site.ok("PUT", "/api/baselines/recorded", answering("recorded", a="2 days"))
    text = read(site, f"/runs/{checked['id']}").text
    assert "1 out of date" in text and "accepted" not in text


def test_a_branchs_run_offers_the_last_run_on_main_to_compare_with(site):
    main, _, branch = (upload(site, run(case(), suite="pr"), branch=name) for name in ("main", "other", "mine"))
    links = read(site, f"/runs/{branch}").values("a", "href")
    assert [link for link in links if "compare" in link] == [f"/compare?run={main}&run={branch}"]


def test_new_and_vanished_cases_are_accepted_too(site):
    site.ok("PUT", "/api/baselines/moving", answering("moving", kept="a", gone="b"))
    body = {"suite": answering("moving", kept="a", new="c")}
    path = f"/runs/{site.ok('POST', '/api/baselines/moving/check', body)['id']}"
    for action in read(site, path).values("form", "action", **{"class": "accept"}):
        assert site.http.post(action).status_code == 303
    assert re.findall(r"This change is in version (\d)", read(site, path).text) == ["2", "3"]
    assert site.ok("POST", "/api/baselines/moving/check", body)["drifts"] == []


def test_a_check_against_a_file_shows_the_command_in_place_of_a_button(site):
    page = read(site, f"/runs/{upload(site, check(drift()))}")
    assert "llm-canary record s.yaml -k greet" in page.text
    assert page.values("form", "action") == ["/signout"]


def test_older_traces_are_a_page_away_and_open_in_the_playground(site):
    upload(site, traces(*(trace(id=f"conversation-{n}") for n in range(60))))
    second = read(site, *read(site, "/traces").values("a", "href", rel="next"))
    assert second.text.count("conversation-") == 10
    assert "1" in read(site, "/playground?trace=1").values("option", "value", selected=None)


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        ("/runs/999999", 404, "There is no run 999999"),
        ("/runs/abc", 400, "integer"),
        (f"/compare?run={'9' * 30}&run=-1", 404, "There is no run"),
        ("/compare?run=1", 200, "any two"),
        ("/?verdict=maybe", 400, "Verdict"),
        ("/cases?page=0", 400, "Page"),
        ("/cases/history?suite=a&key=b", 404, "No stored run"),
        ("/baselines/none", 404, "llm-canary record"),
        ("/traces/999999", 404, "pruned"),
        ("/nowhere", 404, "Nothing is here"),
    ],
)
def test_a_wrong_address_gets_a_page_that_says_so(site, path, status, said):
    assert said in read(site, path, status).text


def test_only_the_sign_in_page_and_its_assets_are_open(site):
    with site.client() as stranger:
        assets = read(site, "/signin").values("link", "href")
        assert [stranger.get(path).status_code for path in ("/signin", *assets)] == [200] * 4
        for path in ("/playground/review", "/playground/stored", "/runs/1/drifts/0/accept"):
            assert stranger.post(path).status_code == 401
        signed = stranger.post("/signin?next=//elsewhere.example", data={"token": site.token})
        assert signed.headers["location"] == "/"
