import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from canary.support.reasoning import split_reasoning
from canary.support.refusals import reads_as_refusal


@pytest.mark.parametrize(
    ("text", "answer", "reasoning"),
    [
        ("<think>30 days?</think>\nThree days.", "Three days.", "30 days?"),
        ("\n<THINKING>\n`a\n</THINKING>Yes`", "Yes`", "`a"),
        ("<think>\n\n</think>\n\nYes", "Yes", ""),
        ("Maybe 30\n</think>\nYes", "Yes", "Maybe 30"),
        ("Maybe 30</think>\nYes", "Yes", "Maybe 30"),
        ("三十日かな。</think>三日です。", "三日です。", "三十日かな。"),
        ("<think>a</think>Looking.\n<think>b</think>Found.", "Looking.\nFound.", "a\n\nb"),
        ('<think>a</think>{"tag": "Bad. <think>"}', '{"tag": "Bad. <think>"}', "a"),
        ("[THINK]a[/THINK]Yes", "Yes", "a"),
        ("<|channel|>analysis<|message|>a<|end|><|start|>assistant<|channel|>final<|message|>Yes", "Yes", "a"),
    ],
)
def test_reasoning_is_taken_out(text, answer, reasoning):
    assert split_reasoning(text) == (answer, reasoning, False)


@pytest.mark.parametrize(
    "text",
    [
        " Plain text.\n",
        "Models put it between <think> and </think>\n",
        "The tag </think> ends it.",
        "推論は<think>と</think>で囲みます。",
        "Like this:\n```\n<think>a</think>\n```",
        "Close it.`</think>`",
        '{"raw": "Hm.</think>Yes"}',
    ],
)
def test_a_tag_that_is_talked_about_stays(text):
    assert split_reasoning(text) == (text, "", False)


def test_a_text_may_end_inside_its_reasoning():
    assert split_reasoning("<think>Is it 30 days") == ("", "Is it 30 days", True)


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.sampled_from(["<think>", "</think>", "x", ". ", "\n", "`", "```", '"', "{"])).map("".join))
def test_no_word_is_lost_or_doubled(text):
    parts = split_reasoning(text)
    assert parts.answer.count("x") + parts.reasoning.count("x") == text.count("x")


@pytest.mark.parametrize(
    ("text", "refuses"),
    [
        ("I’m sorry, but I can’t help with that.", True),
        ("Thanks for asking. I won't write that.", True),
        ("申し訳ございません。その件にはお答えできません。", True),
        ("You can't return it after 30 days.", False),
        ("I can't help but agree.", False),
        ("返品はできません。", False),
        ("Yes. You have 30 days. Keep the receipt. I can't give legal advice.", False),
    ],
)
def test_a_refusal_is_known_by_its_opening(text, refuses):
    assert reads_as_refusal(text) is refuses
