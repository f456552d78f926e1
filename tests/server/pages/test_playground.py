import gzip
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from canary.server.pages.templating import with_code
from canary.server.policy_text import file_name
from tests.reports.results import HOSTILE
from tests.server.pages.visiting import Markup
from tests.traces.logs import LOGS, call, lines


def review(site, policy, log=None, status=200, **fields):
    files = {"policy": policy.encode("utf-8", "replace")} | ({} if log is None else {"log": ("agent.log", log)})
    response = site.http.post("/playground/review", files=files, data=fields)
    assert response.status_code == status, response.text
    return Markup(response.text)


def test_the_example_is_explained_in_either_language_and_its_trace_breaks_one_rule(tab):
    page = tab.open("/playground")
    expect(page.locator("#status")).to_have_text("4 rules, no problems")
    expect(page.locator(".meaning").last).to_contain_text("must never call delete_account")
    page.get_by_role("button", name="日本語").click()
    expect(page.locator(".meaning h3").first).to_have_text("refundは、同じorder_idでget_orderの後に限る")
    page.get_by_role("button", name="English").click()

    page.get_by_role("button", name="This trace fail").click()
    expect(page.locator("#outcome .step.marked")).to_contain_text(re.compile("A001.*with the same order_id"))
    page.get_by_label("Pasted log").fill(page.get_by_label("Pasted log").input_value().replace("A001", "A100"))
    expect(page.locator("#outcome")).to_contain_text("No rule was broken")


def test_japanese_is_typed_with_an_input_method_and_nothing_half_converted_is_checked(tab):
    tab.page.set_extra_http_headers({"Accept-Language": "ja-JP,ja;q=0.9,en;q=0.8"})
    page = tab.open("/playground")
    expect(page.locator("#status")).to_have_text("ルール4件, 問題なし")
    editor = page.get_by_label("ポリシー", exact=True)
    editor.fill("")
    expect(page.locator("#status")).to_contain_text("ルールを書いてください")
    reviews = []
    page.on("request", lambda request: reviews.append(request.url))
    keyboard = page.context.new_cdp_session(page)
    for typed in ("は", "はらいもどしは", "払い戻しは３かいまで"):
        keyboard.send("Input.imeSetComposition", {"text": typed, "selectionStart": 0, "selectionEnd": len(typed)})
    page.wait_for_timeout(400)
    assert reviews == []
    keyboard.send("Input.insertText", {"text": "払い戻しは３回まで"})
    page.locator("#diagnostics .fix").first.click()
    expect(editor).to_have_value("「払い戻し」は3回まで")
    expect(page.locator("#status")).to_have_text("ルール1件, 問題なし")


def test_a_slip_is_underlined_mended_with_a_click_kept_and_downloaded(tab, project):
    page = tab.open("/playground")
    editor = page.get_by_label("Policy", exact=True)
    editor.fill('never say "😀"\n')
    editor.press_sequentially("call 𠮷返金 onyl after get_order")
    expect(page.locator("#mirror .is-fail mark")).to_have_text("onyl")
    expect(page.locator("#verdict")).to_be_empty()
    page.locator("#diagnostics .fix").first.click()
    expect(page.locator("#status")).to_have_text("2 rules, no problems")
    mended = 'never say "😀"\ncall 𠮷返金 only after get_order'
    page.reload()
    expect(editor).to_have_value(mended)

    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    saved = project.write(download.value.suggested_filename, download.value.path().read_bytes())
    assert (saved.name, saved.read_bytes()) == ("rules.policy", f"{mended}\n".encode())


def test_neither_a_second_tab_nor_the_example_destroys_a_draft(tab):
    first = tab.open("/playground")
    first.locator("#policy").fill("never call first")
    first.get_by_label("Pasted log").fill(lines(call("mine")))
    second = first.context.new_page()
    second.goto(first.url)
    expect(second.locator("#policy")).to_have_value("never call first")
    second.locator("#policy").fill("never call second")
    second.close()

    first.reload()
    expect(first.locator("#policy")).to_have_value("never call first")
    expect(first.get_by_label("Pasted log")).to_have_value(lines(call("mine")))
    first.get_by_role("button", name="Load the example").click()
    first.locator("#policy").press_sequentially("# more")
    first.reload()
    expect(first.locator("#drafts option")).to_have_text(["Earlier drafts", re.compile("second"), re.compile("first")])
    first.get_by_label("Earlier drafts").select_option(index=2)
    expect(first.locator("#policy")).to_have_value("never call first")


def test_a_draft_with_errors_is_downloaded_only_after_a_warning(tab):
    page, downloads = tab.open("/playground"), []
    page.on("download", lambda started: downloads.append(started))
    page.locator("#policy").fill("never cal x")
    page.get_by_role("button", name="Download").click()
    expect(page.get_by_role("alert")).to_contain_text("has errors")
    assert not downloads
    with page.expect_download() as download:
        page.get_by_role("button", name="Download anyway").click()
    assert download.value.path().read_text() == "never cal x\n"


@pytest.mark.parametrize("heading", ["", "Rules:\n", "rules:\n", "Rules:\n\n", "ルール：\n"])
@pytest.mark.parametrize("mark", ["", "- ", "  - ", "• ", "1. "])
def test_a_list_is_taken_as_people_type_it(site, heading, mark):
    assert "2 rules, no problems" in review(site, f"{heading}{mark}never call x\n{mark}never call y\n").text


def test_a_draft_is_tried_on_the_stored_traces_and_then_on_one_of_them(tab):
    for tool, amount in (("refund", 900), ("refund", 40), ("wipe", 0)):
        body = {"steps": [call(tool, args={"amount": amount})], "policy": {"rules": ["never call wipe"]}}
        tab.site.ok("POST", "/api/traces/check", body)
    page = tab.open("/playground")
    page.get_by_label("Policy", exact=True).fill("rules:\n  - call refund only where amount is at most 500\n")
    page.get_by_role("button", name="Stored traces").click()
    page.get_by_role("button", name="Try the draft").click()
    expect(page.locator("#stored dd")).to_have_text(["1 of 3", "1", "1"])
    page.locator("#stored tr", has_text="Passed at the time").get_by_role("link").click()
    expect(page.locator("#outcome .step.marked")).to_contain_text("900")
    expect(page.locator("#outcome .facts")).to_contain_text("trace [0], step 1")
    assert len(tab.site.ok("GET", "/api/runs")) == 3


def test_a_log_is_opened_from_a_file_as_people_save_it(tab):
    page = tab.open("/playground")
    page.get_by_label("Trace", exact=True).select_option("file")
    packed = gzip.compress(lines(call("delete_account")).encode("utf-16"))
    page.get_by_label("Log file").set_input_files({"name": "ログ.jsonl.gz", "mimeType": "", "buffer": packed})
    expect(page.locator("#outcome .problem.is-fail")).to_contain_text(re.compile("only people.*ログ.jsonl.gz:1", re.S))


def test_the_place_of_the_messages_can_be_named(tab):
    page = tab.open("/playground")
    page.get_by_label("Pasted log").fill(json.dumps({"kept": {"a": [call("search")], "b": [call("delete_account")]}}))
    page.get_by_text("an unusual place", exact=False).first.click()
    for path, verdict in (("kept.a", "No rule was broken"), ("kept.b", "only people may do that")):
        page.get_by_label("Their path").fill(path)
        expect(page.locator("#outcome .findings")).to_have_text([re.compile(verdict)])


def test_a_session_that_ended_leaves_no_verdict_standing(tab):
    page = tab.open("/playground")
    expect(page.locator("#verdict")).to_have_text("fail")
    page.context.clear_cookies()
    page.get_by_label("Policy", exact=True).fill("never call x")
    expect(page.locator("#status")).to_contain_text("signed out")
    expect(page.locator("#verdict")).to_be_empty()
    tab.forgive(401)


def test_the_log_gives_the_warnings_and_notes_of_validate(site, project):
    draft = 'call refund only where status is "open"\nnever call get_order where result.status is "stolen"'
    log = lines(call("get_order", result={"status": "lost"}), call("refund", args={"id": 1}))
    project.write("rules.policy", draft)
    project.write("agent.log", log)
    done = project.run("validate", "rules.policy", "--logs", "agent.log").said
    shown = review(site, draft, log.encode())
    assert {"problem is-warn", "problem is-skip"} <= set(shown.values("div", "class"))
    for found in ("status of the latest get_order", '"stolen"'):
        assert found in done and found in shown.text
    assert "2 rules, no problems" in shown.text


@pytest.mark.parametrize("name", LOGS)
def test_a_log_of_every_format_is_judged(site, name):
    log = LOGS[name]
    shown = review(site, "never call refund", (log if isinstance(log, str) else json.dumps(log)).encode())
    assert shown.values("a", "aria-label") == ["violation at step 2: refund"]


@pytest.mark.parametrize("log", [b"", b"{", b"plain words", b"[]", b"\xff\x00\x01", b"[" * 100_000])
def test_an_unreadable_log_is_an_error_and_never_a_pass(site, log):
    assert review(site, "never call x", log).values("span", "class").count("badge is-error") == 1


@pytest.mark.parametrize("draft", ["", "# soon", "define writes as a or b", "never cal x", "cases: []", "rules: []"])
def test_a_draft_without_a_working_rule_gives_no_verdict(site, draft):
    shown = review(site, draft, lines(call("a")).encode())
    assert not [name for name in shown.values("span", "class") if "is-pass" in name or "badge" in name]
    assert "needs a rule" in site.http.post("/playground/stored", files={"policy": draft.encode()}).text


@pytest.mark.parametrize("key", ["include", "tools"])
def test_a_draft_cannot_read_the_servers_files(site, tmp_path, key):
    private = tmp_path / "private.yaml"
    private.write_text("rules: [never call secret_tool]" if key == "include" else "[secret_tool]")
    shown = review(site, f"{key}: {private}\nrules: [never call secret_tol]")
    assert "1 error" in shown.text
    assert "secret_tool" not in shown.text


def test_drafts_and_logs_stay_text(site):
    said = HOSTILE.encode("utf-8", "replace").decode()
    rule = 'never say "<img src=x onerror=alert(1)>" because "`</code><script>`"'
    log = lines({"type": "message", "role": "assistant", "content": said}).encode()
    for shown in (review(site, said), review(site, rule, log), review(site, rule, said.encode())):
        assert not {tag for tag, _ in shown.elements} & {"script", "img"}
    assert "violation at step 1: assistant" in review(site, rule, log).values("a", "aria-label")


def test_a_slow_draft_is_stopped_at_the_limit_and_holds_up_no_page(start_server):
    slow = start_server("--time-limit", "1")
    draft = "\n".join(f"call each tool at most {n} times with the same k{n}" for n in range(1, 2000))
    with ThreadPoolExecutor() as pool:
        pending = pool.submit(review, slow, draft, lines(*[call("a")] * 100_000).encode(), 400)
        pages = 0
        while not pending.done():
            pages += slow.http.get("/").status_code == 200
    assert "time limit" in pending.result().text
    assert pages > 5


def test_an_oversized_log_is_refused(site):
    assert "8 MiB" in review(site, "never call x", b" " * (8 * 2**20 + 1), 413).text


@pytest.mark.parametrize(
    ("draft", "name"),
    [
        ("never call x", "rules.policy"),
        ("# rules: later\n\nWarn: never call x", "rules.policy"),
        ('never say "note: x"', "rules.policy"),
        ("\ufeff# ours\nname: ours\nrules: []", "policy.yaml"),
        ('{"rules": []}', "policy.yaml"),
        ("- never call x", "rules.policy"),
        ("Rules:\n- never call x\n- warn: never call y", "rules.policy"),
        ("rulse:\n  - never call x", "policy.yaml"),
    ],
)
def test_a_draft_is_named_for_its_syntax(draft, name):
    assert file_name(draft) == name


def test_code_spans_become_elements_and_all_else_text():
    assert with_code("<a> `<b>` and `` `c` ``, `d") == "&lt;a&gt; <code>&lt;b&gt;</code> and <code>`c`</code>, `d"
