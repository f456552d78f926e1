from canary.results.run import ToolCall
from canary.server.pages.comparison import pair_up
from tests.reports.results import case, check, drift, repeats, run, trace, traces, unmet, violation


def changes(old, new):
    return [(pair.item.name, pair.change) for pair in pair_up(old, new)]


def test_changes_come_the_most_pressing_first():
    old = run(case("same"), case("gone"), case("text"), case("fixed", "fail"), case("broke"), case("muted", "fail"))
    new = run(
        case("same", latency_ms=99),
        case("new"),
        case("text", output="Other."),
        case("fixed"),
        case("broke", "error"),
        case("muted", "skip"),
    )
    assert changes(old, new) == [
        ("broke", "broke"),
        ("fixed", "fixed"),
        ("text", "changed"),
        ("muted", "changed"),
        ("new", "added"),
        ("gone", "removed"),
        ("same", "same"),
    ]


def test_tool_calls_earlier_turns_and_drifts_are_changes():
    assert changes(run(case()), run(case(tool_calls=[ToolCall("refund")]))) == [("greet", "changed")]
    assert changes(*(run(case(replies=[first, "Bye"])) for first in "ab")) == [("greet", "changed")]
    assert changes(run(case()), check(drift())) == [("greet", "broke")]


def test_another_error_another_broken_assertion_and_fewer_passes_are_changes():
    for old, new in [
        (case(status="error", error="timed out"), case(status="error", error="HTTP 500")),
        (case(status="fail", assertions=[unmet(expected="a")]), case(status="fail", assertions=[unmet(expected="b")])),
        (case(repeats=repeats(4)), case(repeats=repeats(2))),
    ]:
        assert changes(run(old), run(new)) == [("greet", "changed")]


def test_a_word_deep_in_a_long_reply_is_marked():
    words = " ".join(f"word{n}" for n in range(3000))
    (pair,) = pair_up(*(run(case(output=f"{a} {words} {b} {words}")) for a, b in (("Hi", "30"), ("Hello", "14"))))
    assert [tuple(span) for span in pair.spans if span.changed] == [("Hi", "Hello"), ("30", "14")]


def test_two_models_line_up_unless_a_run_has_several():
    assert changes(run(case(provider="a")), run(case(provider="b"))) == [("greet", "same")]
    both = run(case(provider="a"), case(status="fail", provider="b"))
    assert changes(run(case(provider="b")), both) == [("greet", "broke"), ("greet", "added")]


def test_cases_of_one_name_are_all_kept():
    assert changes(run(case(), case()), run(case())) == [("greet", "removed"), ("greet", "same")]


def test_traces_are_compared_by_the_rules_that_they_broke():
    old = traces(trace(id="a"), trace(violation(), id="b"))
    new = traces(trace(violation(), id="a"), trace(violation(rule="other"), id="b"))
    assert changes(old, new) == [("a", "broke"), ("b", "changed")]
    assert changes(run(case("a")), traces(trace(id="a"))) == [("a", "added"), ("a", "removed")]
