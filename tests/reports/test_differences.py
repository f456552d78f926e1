import pytest
from hypothesis import given
from hypothesis import strategies as st

from canary.reports.differences import compare, marked


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("within 30 days", "within 3 days", "within [-30-]{+3+} days"),
        ("It costs $1,200.50.", "It costs $1,200.05.", "It costs $[-1,200.50-]{+1,200.05+}."),
        ("It is eligible.", "It is not eligible.", "It is {+not +}eligible."),
        ("We can do it", "We can't do it", "We [-can-]{+can't+} do it"),
        ("a quick brown fox", "a slow red fox", "a [-quick brown-]{+slow red+} fox"),
        ("返品は30日以内です。", "返品は3日以内です。", "返品は[-30-]{+3+}日以内です。"),
        ("明日お届けします", "明後日お届けします", "明{+後+}日お届けします"),
    ],
)
def test_marks(old, new, expected):
    assert marked(compare(old, new)) == expected


@given(st.text("ab 1.あ\n"), st.text("ab 1.あ\n"))
def test_spans_spell_both_texts(old, new):
    spans = compare(old, new)
    assert "".join(span.old for span in spans) == old
    assert "".join(span.new for span in spans) == new


def test_one_change_in_a_long_text_is_shown_with_a_little_context():
    filler = "word " * 20_000
    shown = marked(compare(f"{filler}yes {filler}", f"{filler}no {filler}"))
    assert "word [-yes-]{+no+} word" in shown
    assert len(shown) < 80


@pytest.mark.parametrize(
    "filler", [" ".join(f"w{n}" for n in range(3000)), "the same words again. " * 700, "返品できます。" * 900]
)
def test_changes_far_apart_in_a_long_text_are_marked_word_by_word(filler):
    old, new = (
        f"In 30 days, {filler} for 5 yen {filler[::-1]} on Monday.",
        f"In 14 days, {filler} for 7 yen {filler[::-1]} on Friday.",
    )
    assert [span for span in compare(old, new) if span.changed] == [("30", "14"), ("5", "7"), ("Monday", "Friday")]
