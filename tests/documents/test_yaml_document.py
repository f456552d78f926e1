import json
from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from canary.diagnostics import InputError
from canary.documents.sentences import sentence_at
from canary.documents.yaml_document import document_from_data, parse_document

JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


def refusal(text):
    with pytest.raises(InputError) as caught:
        parse_document(text, "f.yaml")
    return caught.value.diagnostics[0]


def marked(place):
    return place.source_line[place.column - 1 :][: place.length]


def fixed(text, diagnostic):
    (fix,) = diagnostic.fixes
    lines = text.split("\n")
    line, start = lines[fix.place.line - 1], fix.place.column - 1
    lines[fix.place.line - 1] = line[:start] + fix.text + line[start + fix.place.length :]
    return "\n".join(lines)


@pytest.mark.parametrize(
    "spelling", ["no", "on", "0123", "12:30", "2026-01-02", "1_000", "+819012345678", ".nan", "1e999", "9" * 5000, "="]
)
def test_values_that_only_look_typed_stay_text(spelling):
    assert parse_document(f"a: {spelling}", "f").data == {"a": spelling}


def test_core_values_are_typed_and_keys_are_text():
    text = "{1.10: 1e-3, true: -4, null: ~, 'x': FALSE, y: !!str 5, z: '5'}"
    assert parse_document(text, "f").data == {"1.10": 0.001, "true": -4, "null": None, "x": False, "y": "5", "z": "5"}


def test_merge_keys_yield_to_own_keys_and_to_earlier_merges():
    document = parse_document("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}\nd: *a", "f")
    assert document.data["c"] == {"x": 3, "y": 1, "z": 2}
    assert document.data["d"] is not document.data["a"]
    assert document.place(("c", "z")).line == 2
    assert not document.repeated_keys


def test_unicode_line_separators_are_ordinary_characters():
    document = parse_document("a: x\u2028y\x85z\nb: 1\n", "f")
    assert (document.data["a"], document.place(("b",)).line) == ("x\u2028y\x85z", 2)


@pytest.mark.parametrize("text", ["---\na: 1\n---\n", "---\n# note\n---\na: 1\n...\n", "\ufeffa: 1\r\n"])
def test_empty_documents_and_marks_are_passed_over(text):
    assert parse_document(text, "f").data == {"a": 1}


@given(st.lists(JSON_VALUES, max_size=3), st.sampled_from([None, "\t"]), st.booleans())
def test_json_is_read_as_json_does(value, indent, escaped):
    assert parse_document(json.dumps(value, indent=indent, ensure_ascii=escaped), "f").data == value
    assert document_from_data(value, "f").data == value


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a: 1\nb: \x1b[0m\n", 2, "U+001B"),
        ("<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> other\n", 1, "merge conflict"),
    ],
)
def test_a_syntax_error_names_its_cause(text, line, cause):
    """Those that cannot be kept as files in tests/messages."""
    problem = refusal(text)
    assert cause in problem.message
    assert problem.place.line == line


@pytest.mark.parametrize(
    "text",
    ["[" * 200_000, "[" * 500 + "]" * 500, '{"a":' * 200_000, "- " * 100_000, "? " * 100_000, "a: " + "{a: " * 9000],
    ids=range(6),
)
def test_deep_nesting_is_refused(text):
    assert "nested deeper" in refusal(text).message


def test_aliases_cannot_nest_or_multiply_without_limit():
    chain = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200))
    assert "nested deeper" in refusal(chain).message
    bomb = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
    assert "aliases" in refusal(bomb).message
    assert "aliases" in refusal(f"a: &a {'x' * 10**6}\nb: [{'*a,' * 200}]").message


@pytest.mark.parametrize(
    "written",
    [
        "call 返金 only aftr x",
        "'say ''it'' only aftr x'",
        '"say \\"\\u3042\\t\\U0001F600\\" only aftr x"',
        "&anchor call a only aftr x",
        "call a\n  only aftr x",
        '"call a \\\n  only aftr x"',
        "|  # aftr\n  must call a\n\n  call b only aftr x\n",
        ">-\n  call b\n  only aftr x\n",
    ],
)
def test_a_word_is_found_inside_any_style_of_string(written):
    source = parse_document(f"😀: 1\nrule: {written}", "f").source_text(("rule",))
    place = source.locate(source.text.index("aftr"), 4)
    assert marked(place) == "aftr"
    assert place.source_line.rstrip("'\"").endswith("aftr x")


@given(st.text("ab '\"\\\n\t#:é😀\x07", max_size=40), st.sampled_from(["", "'", '"', "|", ">"]))
def test_a_word_is_found_however_a_writer_folds_the_text(before, style):
    text = yaml.safe_dump([f"{before} WORD"], default_style=style, width=12, allow_unicode=True)
    source = parse_document(text, "f").source_text((0,))
    assert marked(source.locate(source.text.index("WORD"), 4)) == "WORD"


@pytest.mark.parametrize(
    "sentence",
    [
        'output contains "Error: it\'s"',
        'output contains "order #12"',
        'output contains "Total: "',
        'output contains "a: b" or output contains "c: d"',
        "output matches /a #b/",
        "output contains 「番号: 1」",
    ],
)
@pytest.mark.parametrize("prefix", ["", "warn: "])
def test_the_fix_for_punctuation_that_yaml_took_gives_the_whole_sentence(sentence, prefix):
    text = f"- {prefix}{sentence}\n"
    with pytest.raises(InputError, match="YAML took") as caught:
        sentence_at(parse_document(text, "f"), (0,))
    mended = parse_document(fixed(text, caught.value.diagnostics[0]), "f")
    assert sentence_at(mended, (0,)).text == prefix + sentence


def test_a_comment_after_a_whole_sentence_is_a_comment():
    sentence = sentence_at(parse_document("- warn: never say \"it's\" # isn't allowed\n", "f"), (0,))
    assert sentence.text == 'warn: never say "it\'s"'
    assert marked(sentence.locate(sentence.text.index("say"), 3)) == "say"


@given(st.lists(st.sampled_from([*"-:?[]{},&*!|>'\"#%\\ \t\n", "a", ": ", "- ", "<<", "---", "\u3000", "\\u"])))
def test_any_text_gives_data_or_a_diagnostic(pieces):
    with suppress(InputError):
        json.dumps(parse_document("".join(pieces), "f").data, allow_nan=False)
