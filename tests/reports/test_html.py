import pytest
from markupsafe import Markup
from playwright.sync_api import expect

from canary.reports import html
from tests.reports import results as r

TWO_PROVIDERS = r.run(
    r.case("greet", output="Hello there"),
    r.case("返品", "fail", output="ＡＢＣ"),
    r.case("tone", repeats=r.repeats(3)),
    r.case("greet", provider="new", output="Howdy"),
    r.case("返品", provider="new"),
)


@pytest.fixture
def show(page, tmp_path):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    path = tmp_path / "report.html"

    def opened(result):
        path.write_text(html.render(result), encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield opened
    assert set(requested) == {path.as_uri()}


def titles(page):
    return page.locator(".item:not([hidden]) .title > b")


def test_search_and_filters_narrow_the_list(show):
    page = show(TWO_PROVIDERS)
    expect(titles(page)).to_have_text(["echo/返品", "echo/greet", "echo/tone", "new/greet", "new/返品"])
    page.keyboard.press("/")
    page.keyboard.type("abc")
    expect(titles(page)).to_have_text(["echo/返品"])
    page.get_by_role("searchbox").fill("no such thing")
    expect(page.get_by_role("status")).to_have_text("Nothing matches.")
    page.get_by_role("searchbox").fill("")
    page.get_by_role("button", name="Flaky").click()
    expect(titles(page)).to_have_text(["echo/tone"])
    page.get_by_role("button", name="Passed").click()
    page.get_by_label("Filter by provider").select_option("new")
    expect(titles(page)).to_have_text(["new/greet", "new/返品"])


def test_providers_side_by_side_lead_to_the_details_by_keyboard(show):
    page = show(TWO_PROVIDERS)
    page.get_by_role("button", name="Side by side").press("Enter")
    row = page.locator(".comparison tbody tr", has_text="greet")
    expect(row.locator("td p")).to_have_text(["Hello there", "Howdy"])
    row.get_by_role("link").last.press("Enter")
    expect(page.locator(".item", has_text="new/greet").get_by_text("Howdy")).to_be_visible()


@pytest.mark.parametrize("kind", range(3), ids=["run", "check", "trace"])
def test_markup_in_a_reply_is_shown_as_text_and_fits_a_phone(show, page, kind):
    page.set_viewport_size({"width": 360, "height": 700})
    show(r.everywhere(r.HOSTILE + "x" * 300)[kind])
    expect(page.locator(".item[open] .explanation").first).to_contain_text("<script>alert(1)</script><img src=x")
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_timeline_marks_its_violations(show):
    page = show(r.traces(r.trace(r.violation(), r.violation(rule="must close", step=None, line=None))))
    expect(page.locator(".timeline .step")).to_have_count(4)
    page.get_by_role("link", name="violation at step 3: refund").click()
    expect(page.locator(".step.marked:target")).to_contain_text("look-first")
    expect(page.locator(".timeline")).to_contain_text("at the end: must close")


def test_a_large_report_is_paged_and_searched_whole(show):
    page = show(r.run(*(r.case(f"case-{n}.") for n in range(1500))))
    expect(page.get_by_role("status")).to_have_text("Showing 200 of 1,500")
    page.locator("[data-more]").click()
    expect(titles(page)).to_have_count(1200)
    page.locator("[data-search]").fill("case-1499.")
    expect(titles(page)).to_have_text(["echo/case-1499."])


def test_the_colours_follow_the_system(show):
    page = show(r.check(r.drift()))
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 246, 243)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 19, 23)")


def test_the_body_is_a_fragment_with_a_hook_under_each_item():
    def accept(item):
        return Markup("<button>Accept {}</button>").format(item.title)

    body = html.render_body(r.check(r.drift(key="echo/<a>")), item_action=accept)
    assert "<button>Accept echo/&lt;a&gt;</button>" in body
    assert "<html" not in body and "<script" not in body and "<style" not in body


def test_other_templates_can_use_the_macros(tmp_path):
    (tmp_path / "own.html").write_text('{% import "report/macros.html" as parts %}{{ parts.badge("pass", name) }}')
    page = html.environment(tmp_path).get_template("own.html").render(name="<b>")
    assert page == '<span class="badge is-pass">&lt;b&gt;</span>'


def test_rows_past_the_limit_are_owned_up_to_and_failures_are_kept(monkeypatch):
    monkeypatch.setattr(html, "MAX_ROWS", 2)
    page = html.render(r.run(r.case("a"), r.case("b"), r.case("last", "fail")))
    assert "echo/last" in page and "echo/b" not in page
    assert "The JSON result has all 3." in page


def test_the_filter_by_rule_keeps_the_traces_that_broke_it(page, project):
    rules = ['never say "<b>"', "never call b", "never call c"]
    project.write("p.policy", "\n".join(rules))
    say, call = {"type": "message", "role": "assistant", "content": "<b>"}, {"type": "tool_call", "tool": "b"}
    for name, steps in {"said": [say], "called": [call], "both": [say, call], "clean": [call | {"tool": "a"}]}.items():
        project.write(f"{name}.json", steps)
    project.run("trace", "said.json", "called.json", "both.json", "clean.json", "-p", "p.policy", "--html", "r.html")
    page.goto((project.folder / "r.html").as_uri())
    chooser = page.get_by_label("Filter by rule")
    for rule, kept in zip(rules[:2], ("said", "called"), strict=True):
        chooser.select_option(index=[rule in text for text in chooser.locator("option").all_inner_texts()].index(True))
        expect(titles(page)).to_have_text([f"{kept}.json", "both.json"])
    page.reload()
    expect(titles(page)).to_have_text(["called.json", "both.json"])
    chooser.select_option(index=0)
    expect(titles(page)).to_have_count(4)
