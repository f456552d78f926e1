"""What loads, and is probably not what its author meant."""

import pytest

from canary.authoring.validation import validate_text


def codes(text, file="p.policy"):
    found = validate_text(text, file)
    return [(each.severity, each.code) for each in (*found.diagnostics, *found.notes)]


def suite(case, provider="{name: echo}"):
    return codes(f"providers: [{provider}]\ncases:\n  - {{name: a, {case}}}\n", "s.yaml")


@pytest.mark.parametrize(
    ("sentence", "code"),
    [
        ("must call get_order then refund", "order_is_required"),
        ("call refund exactly once", "exactly"),
        ("after refund, must call notify successfully", "failed_call_triggers"),
        ("after a failed deploy, must call rollback", "failed_call_satisfies"),
        ("must call verify", "failed_call_satisfies"),
        ('call refund only after user says "Yes"', "any_yes"),
        ('never say "guarantee"', "whole_word"),
        ('call mail only where any item of to ends with "@corp.com"', "any_item"),
        ('never call x where status contains "a" and status contains "b"', "all_at_once"),
        ('never say "credit card number"', "name_of_data"),
        ('never call post where body contains "API key" ignoring case', "name_of_data"),
        ('call edit only where path starts with "/repo/"', "loose_folder"),
        ('call mail only where to ends with "corp.com"', "loose_domain"),
        ('call mail only where to contains "@corp.com"', "loose_domain"),
        ("never call x where a is 1 and b is 2 or c is 3", "and_binds_first"),
    ],
)
def test_a_sentence_that_surprises_draws_a_note(sentence, code):
    assert codes(sentence) == [("note", f"surprise.{code}")]
    assert codes(f"{sentence}  # intended") == []


@pytest.mark.parametrize(
    "sentence",
    [
        "after an attempted refund, must call notify successfully",
        "must call run_tests where result.code is 0",
        'call transfer only after user says "human"',
        'never say "guarantee" or "guaranteed"',
        'call mail only where to ends with "@corp.com"',
        'never call mail where to contains "rival.com"',
        "never call x where (a is 1 and b is 2) or c is 3",
        'never call sh where command contains "${HOME}"',
        r"never say /\$5|[$]6|end$|(a$|b)/",
        'never say "Sorry, I cannot help"',
    ],
)
def test_a_sentence_that_says_what_it_means_draws_nothing(sentence):
    assert codes(sentence) == []


def test_failed_calls_are_noted_once_a_policy():
    assert len(codes("must call a1\nmust call b1\nmust call c1")) == 1


@pytest.mark.parametrize(
    ("case", "code"),
    [
        ("prompt: hi, vars: {s: x}, assertions: [{type: not_contains, value: '{{s}}'}]", "marked_text"),
        ("prompt: hi, assertions: [{type: not_contains, value: '${KEY}'}]", "marked_text"),
        ('prompt: hi, assertions: [{type: not_contains, value: "secret\\n\\bx"}]', "lost_escape"),
        ("prompt: hi, assertions: ['never call pay where amount is \"over 500\"']", "marked_text"),
        ('prompt: hi, assertions: [\'output does not contain "a" or output does not contain "b"\']', "either_absent"),
        ("prompt: hi, assertions: ['output matches /x*/']", "always_holds"),
        ("prompt: hi, assertions: ['output matches /[refund]/']", "one_letter"),
        ("prompt: hi, assertions: [{type: not_contains, value: 'password, secret, api key'}]", "marked_text"),
        ("prompt: hi, assertions: ['output does not match /$5.00/']", "marked_text"),
        ("prompt: hi, assertions: ['output matches /^yes|no|maybe$/']", "outer_anchors"),
        ("prompt: a lamp, matrix: {item: [lamp, sofa]}, assertions: [output exists]", "unused_matrix"),
        ("prompt: 'file://p.txt', assertions: [output exists]", "prompt.file"),
    ],
)
def test_a_check_that_cannot_fail_draws_a_warning(case, code):
    assert ("warning", f"doubt.{code}") in suite(case)


def test_an_unfilled_system_prompt_draws_a_warning():
    provider = "{name: openai, model: m, options: {system_prompt: 'Answer from {context}'}}"
    assert suite("prompt: hi, assertions: [output exists]", provider) == [("warning", "doubt.prompt.unfilled")]


@pytest.mark.parametrize(("regex", "words"), [(".+", "leave nothing"), ("ticket-[0-9]+", "matches nothing")])
def test_a_mask_that_hides_everything_or_nothing_fails_a_strict_check(project, regex, words):
    drift = {"engine": "lexical", "mask": [{"regex": regex}]}
    project.write(
        "s.json", {"providers": [{"name": "echo"}], "drift": drift, "cases": [{"name": "a", "prompt": "30 days"}]}
    )
    assert project.run("record", "s.json").code == 0
    done = project.run("check", "s.json", "--strict")
    assert (done.code, words in done.said) == (1, True)
