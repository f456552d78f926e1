import pytest
from hypothesis import given
from hypothesis import strategies as st

from canary.diagnostics import Diagnostic, Place
from canary.reports.diagnostics import WINDOW, format_diagnostics
from canary.reports.figures import duration, money, percent
from canary.reports.text import escape_ci_commands, shorten, width


def shown(line, word):
    place = Place("s.yaml", 12, line.index(word) + 1, len(word), line)
    return format_diagnostics([Diagnostic("unknown word", place)]).split("\n")


def test_a_diagnostic_shows_place_source_caret_and_every_line_of_the_hint():
    place = Place("s.yaml", 4, 5, 9, "    asertions: []")
    assert format_diagnostics([Diagnostic("unknown key", place, "write one of:\nassertions")]).split("\n") == [
        "s.yaml:4:5: error: unknown key",
        "  4 |     asertions: []",
        "    |     ^^^^^^^^^",
        "  hint: write one of:",
        "        assertions",
    ]


@pytest.mark.parametrize(
    ("before", "columns"),
    [("返金は ", 7), ("\t\t", 8), ("ｶﾅ ", 3), ("か\u3099 ", 3), ("🙂 ", 3), ("\x1b[1m", 7), ("　", 2)],
)
def test_the_caret_lines_up(before, columns):
    assert shown(f"{before}誤り ok", "誤り")[2] == "     | " + " " * columns + "^^^^"


@given(st.sampled_from("aあ\t\x1b"), st.integers(0, 400), st.integers(0, 400))
def test_a_long_line_is_windowed_around_the_caret(filler, before, after):
    _, source, caret = shown(filler * before + "WRONG" + filler * after, "WRONG")
    assert width(source) <= WINDOW + len("  12 | ")
    assert width(source[: source.index("WRONG")]) == caret.index("^")
    assert caret.count("^") == 5


def test_a_place_past_the_end_of_its_line_points_just_after_it():
    assert format_diagnostics([Diagnostic("x", Place("p", 1, 99, 1, "call"))]).endswith("1 | call\n    |     ^")


def test_a_place_with_no_column_has_no_caret():
    assert format_diagnostics([Diagnostic("x", Place("p", 1, source_line="call"))]) == "p:1: error: x\n  1 | call"


@given(st.text(":# \n[vso"))
def test_no_runner_command_survives(text):
    safe = escape_ci_commands(text)
    assert "##[" not in safe and "##vso[" not in safe
    assert not any(line.lstrip().startswith("::") for line in safe.split("\n"))


@given(st.text("a\n", max_size=300), st.integers(8, 100), st.integers(4, 12))
def test_shortening_keeps_both_ends_and_counts_the_rest(text, limit, lines):
    short = shorten(text, limit, lines)
    if short != text:
        head, rest = short.split(" [… ")
        number, tail = rest.split(" more characters …] ")
        assert text.startswith(head) and text.endswith(tail)
        assert 0 < int(number) == len(text) - len(head) - len(tail)


def test_figures_never_round_to_a_falsehood():
    assert [money(usd) for usd in (None, 0, 1e-9, 0.00012, 1234.5)] == [
        "unknown",
        "$0",
        "<$0.000001",
        "$0.000120",
        "$1,234.50",
    ]
    assert [percent(share) for share in (0, 0.00002, 0.075, 0.99999, 1)] == ["0%", "0.002%", "7.5%", "99.9%", "100%"]
    assert [duration(ms) for ms in (None, 999.7, 59_990)] == ["-", "1.0 s", "1 min 0 s"]
