import pytest

from canary.diagnostics import Place
from canary.reports import html, junit, markdown, terminal
from canary.reports.tables import Table
from canary.reports.text import width
from tests.reports import results as r

FORMATS = pytest.mark.parametrize("render", [terminal.render, markdown.render, junit.render, html.render])


@FORMATS
def test_every_format_explains_a_failure(render):
    assertion = r.unmet(expected="reply is polite", hint="try harder", score=0.25, measure="character n-grams")
    text = render(r.run(r.case("greet", "fail", assertions=[assertion], row=Place("d.csv", 2))))
    for part in (
        "greet",
        "s.yaml:5",
        "- output contains",
        "reply is polite",
        "taken for 3 days",
        "Can I return a lamp?",
        "try harder",
        "0.25 by character n-grams",
        "d.csv:2",
        "llm-canary run s.yaml -k greet",
    ):
        assert part in text


@FORMATS
def test_every_format_explains_a_violation(render):
    text = render(r.traces(r.trace(r.violation(pointer="[0].messages[2]"))))
    for part in (
        "look-first: call refund only after get_order",
        "p.yaml:3",
        "refunds cannot be undone",
        "log.jsonl:3 [0].messages[2], step 3",
        "the nearest had W71",
        "Please refund order W17.",
    ):
        assert part in text


@FORMATS
def test_every_format_marks_a_drift_and_says_how_to_accept_it(render):
    text = render(r.check(r.drift()))
    assert "output drift (number)" in text
    assert "llm-canary record s.yaml -k greet" in text
    assert "[-30-]{+3+}" in text or ("<del>30</del>" in text and "<ins>3</ins>" in text)


@FORMATS
def test_every_format_shows_repeats_and_waivers(render):
    assert "3/4 passed, needs 75%, 95% interval 30% to 95%" in render(r.run(r.case(repeats=r.repeats(3))))
    assert "fixed in May" in render(r.traces(r.trace(r.violation(waiver="fixed in May"))))


def test_a_failure_shows_the_conversation_with_the_offending_step_marked():
    failed = r.case(status="fail", conversation=r.STEPS, assertions=[r.unmet(violations=[r.violation()])])
    lines = terminal.render(r.run(failed)).split("\n")
    assert [line for line in lines if line.startswith("  >")] == ['  > 3 call      refund {"order_id": "W17"}']
    assert "    1 user      Please refund order W17." in lines


def test_a_long_conversation_keeps_its_start_its_end_and_the_offending_step():
    steps = [r.StepView(step=n, kind="user", text=f"said {n}.") for n in range(1, 501)]
    failed = r.case(status="fail", conversation=steps, assertions=[r.unmet(violations=[r.violation(step=250)])])
    text = terminal.render(r.run(failed))
    assert all(f"said {n}." in text for n in (1, 249, 250, 251, 500))
    assert "said 100." not in text and "steps left out" in text


def test_the_provider_table_lines_up_in_japanese_and_never_shows_unknown_as_zero():
    providers = [r.summary("候補モデル", cost_usd=None), r.summary("1.10", judge_cost_usd=0.5, cache_hits=7)]
    text = terminal.render(r.run(r.case(provider="候補モデル"), r.case(provider="1.10"), providers=providers))
    table = text.split("\n\n")[-2].split("\n")
    assert len({width(line) for line in table}) == 1
    assert table[0].split()[:8] == ["provider", "passed", "failed", "cache", "hits", "cost", "judge", "cost"]
    assert table[2].split()[:6] == ["候補モデル", "1", "0", "0", "unknown", "$0"]
    assert table[3].split()[:6] == ["1.10", "1", "0", "7", "$0", "$0.5000"]


def test_a_case_that_drifted_counts_as_failed():
    header, _, row = terminal.render(r.check(r.drift())).split("\n\n")[-2].split("\n")
    assert (header.split()[:3], row.split()[:3]) == (["provider", "passed", "failed"], ["echo", "0", "1"])


def test_the_rule_table_needs_several_traces():
    assert "exercised" not in terminal.render(r.traces(r.trace()))
    table = terminal.render(r.traces(r.trace(), r.trace(r.violation(), id="t2")))
    assert table.split("\n")[2].split() == ["look-first", "p.yaml:3", "2", "(100%)", "1", "(50%)"]


def test_flaky_cases_are_listed_apart_and_steady_repeats_survive_a_large_run():
    others = (r.case(f"c{n}") for n in range(500))
    text = terminal.render(r.run(*others, r.case("shaky", repeats=r.repeats(3)), r.case("firm", repeats=r.repeats(4))))
    assert "Flaky:\n  PASS  echo/shaky (3/4" in text
    assert "echo/firm (4/4" in text
    assert "echo/c1" not in text


def test_ten_thousand_failures_stay_short_and_a_rare_cause_is_still_explained():
    rare = r.case("rare", "fail", assertions=[r.unmet(place=Place("s.yaml", 99), expected="something else")])
    text = terminal.render(r.run(*(r.case(f"c{n}", "fail") for n in range(9999)), rare))
    assert text.count("\n") < 300
    assert "expected: something else" in text
    assert "9,980 more cases" in text and "10,000 failed" in text


def test_many_violations_of_one_rule_do_not_hide_another():
    log = r.trace(*[r.violation()] * 500, r.violation(rule="rare"), omitted=9000)
    text = terminal.render(r.traces(log))
    assert "rare: call refund" in text
    assert "and 9,491 more findings" in text


def test_a_dead_bot_is_explained_once():
    text = terminal.render(r.run(*(r.case(f"c{n}", "error", error="refused", output="") for n in range(5))))
    assert text.count("rerun:") == 1
    assert "ERROR echo/c4: refused" in text
    assert "INCOMPLETE shop: 5 not evaluated" in text


def test_verbose_shows_passes_with_their_reply_and_marks_estimates():
    result = r.run(r.case(output_tokens=9, tokens_estimated=True, cost_usd=None, judge_cost_usd=0.01))
    assert "3 days" not in terminal.render(result)
    text = terminal.render(result, verbose=True)
    assert "3 days" in text
    assert "cost unknown, judge cost $0.0100, tokens 9 out (estimated)" in text


def test_a_change_in_the_middle_of_a_long_text_is_not_cut_away():
    filler = "Some words. " * 2000
    text = terminal.render(r.check(r.drift(recorded=f"{filler}yes {filler}", current=f"{filler}no {filler}")))
    assert "[-yes-]{+no+}" in text
    assert len(text) < 4000


def test_a_long_reply_is_shown_once_however_many_assertions_it_fails():
    reply = "A long reply. " * 20
    text = terminal.render(r.run(r.case(status="fail", output=reply, assertions=[r.unmet(actual=reply)] * 3)))
    assert (text.count(reply), text.count("actual:   (as above)")) == (1, 2)


@pytest.mark.parametrize("name", ["True", "1,000", "007", "1e5", "nan", " ", "返金は必ず注文を確認してから行う" * 5])
def test_any_rule_name_keeps_the_table_aligned(name):
    rules = [r.RuleSummary(rule=name, sentence=name, severity="error", exercised=1)]
    table = terminal.render(r.traces(r.trace(), r.trace(id="t2"), rules=rules)).split("\n")
    assert table[2].startswith(name[:20]) and table[2].split()[-2:] == ["(50%)", "0"]
    assert width(table[2]) == width(table[0]) < 100


def test_cases_with_the_same_error_share_a_line_and_hide_no_other():
    errors = [*["the bot is down"] * 200, "timed out", "timed out"]
    result = r.run(*(r.case(f"c{n}", "error", error=error) for n, error in enumerate(errors)))
    text = terminal.render(result)
    assert "  ERROR echo/c1 and 198 more: the bot is down\n  ERROR echo/c201: timed out\n\n" in text
    assert "`echo/c1` and 198 more: `the bot is down`" in markdown.render(result)


def test_a_resumed_run_says_how_much_it_reused():
    assert "Reused 1 case from" in terminal.render(r.run(r.case("a", resumed=True), r.case("b")))


@pytest.mark.parametrize("row", [["echo", "1", "$0"], ["openai:gpt-4o-mini", "12,000,000,000", "unknown"]])
@pytest.mark.parametrize("text_columns", [1, 2])
def test_a_lone_row_is_laid_out_like_any_table(row, text_columns):
    table = Table(title="", headers=["provider", "passed", "cost"], rows=[row], text_columns=text_columns)
    assert terminal.lone_row(table) == terminal.tabulated(table)
