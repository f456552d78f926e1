import csv
import io
import json

from playwright.sync_api import expect

from canary.auditing.report import build_report
from canary.auditing.tally import Auditor
from canary.documents.policy_loader import parse_policy
from canary.reports import html, markdown, spreadsheet, terminal
from canary.traces.reading import read_value
from tests.browser import browser, page

__all__ = ["browser", "page"]

POLICY = "never call idle\nnever call drop\ncall pay only where amount is at most 10\n"


def calls(trace, *made):
    tools = ({"tool": "drop"} if amount is None else {"tool": "pay", "args": {"amount": amount}} for amount in made)
    return [{"type": "tool_call", "trace_id": trace, **tool} for tool in tools]


STEPS = [*calls("a", None, 50), *calls("b", *["lots"] * 12, 50), *calls("c", "lots"), *calls("d", 1)]


def report_of(steps):
    auditor = Auditor(policy := parse_policy(POLICY, "p.policy"))
    auditor.check(read_value(steps, "log", warn=print), "log")
    return build_report(auditor.tally, policy)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_the_table_leads_with_the_most_broken_rule_and_counts_unchecked_traces_apart():
    report = report_of(STEPS)
    assert [" ".join(line.split()) for line in terminal.render(report).splitlines()[:5] if "---" not in line] == [
        "rule where exercised broken could not be checked",
        "call pay only where amount is at most 10 p.policy:3 4 (100%) 2 (50%) 1 (25%)",
        "never call drop p.policy:2 1 (25%) 1 (25%) 0",
        "never call idle p.policy:1 0 0 0",
    ]
    text = markdown.render(report)
    assert text.index("### Rules") < text.index("### ❌")


def test_the_page_filters_by_rule(page, tmp_path):
    (tmp_path / "report.html").write_text(html.render(report_of(STEPS)), encoding="utf-8")
    page.goto((tmp_path / "report.html").as_uri())
    titles, headline = page.locator(".item:not([hidden]) .title > b"), page.locator(".headline").first
    page.get_by_label("Filter by rule").select_option(label="never call drop (1)")
    expect(titles).to_have_text(["log, trace a"])
    page.get_by_label("Filter by rule").select_option(index=1)
    page.reload()
    expect(titles).to_have_text(["log, trace a", "log, trace b", "log, trace c"])
    expect(page.locator("#item-1 .problem:visible")).to_have_count(1)
    expect(headline).to_contain_text("amount")
    page.get_by_label("Filter by rule").select_option(label="Every rule")
    expect(page.locator("#item-1 .problem:visible")).to_have_count(2)
    expect(headline).to_contain_text("drop")


def test_csv_has_a_row_for_every_violation(project):
    project.write("p.policy", POLICY + "after drop must call mend\n")
    project.write("log.jsonl", "\n".join(map(json.dumps, [*STEPS, *calls("会話", *[None] * 600)])))
    assert project.run("trace", "log.jsonl", "-p", "p.policy", "--csv", "out.csv").code == 1
    written = (project.folder / "out.csv").read_bytes().decode()
    rows = rows_of(written)
    assert written.startswith("\ufeff")
    assert [sum(row["trace"] == name for row in rows) for name in ("a", "b", "c", "d", "会話")] == [3, 13, 1, 0, 1200]
    assert [(row["step"], row["line"], row["finding"]) for row in rows if row["trace"] == "b"][-2:] == [
        ("12", "14", "could not be checked"),
        ("13", "15", "broken"),
    ]


def test_no_cell_is_a_formula():
    names = ["=1+1", " +1", "-2", "@SUM(A1)", "＝1", "\t=1", "a;=1", 'a,"b"\n=1']
    rows = rows_of(spreadsheet.render(report_of([step for name in names for step in calls(name, None)])))
    safe = ["'=1+1", "' +1", "'-2", "'@SUM(A1)", "'＝1", "' =1", "a;'=1", 'a,"b" =1']
    assert [row["trace"] for row in rows] == safe
