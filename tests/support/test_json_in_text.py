import pytest

from canary.support.json_in_text import find_json


@pytest.mark.parametrize(
    ("text", "value", "form", "around"),
    [
        ("\ufeff [1]\n", [1], "whole", ""),
        ("null", None, "whole", ""),
        ('A ```sh\nls``` B ```json\n{"a": 1}\n``` C', {"a": 1}, "fenced", "A ```sh\nls``` B  C"),
        ('Not {"this": } but [{"a": "}"}].', [{"a": "}"}], "in prose", 'Not {"this": } but .'),
    ],
)
def test_json_is_found_with_its_form_and_span(text, value, form, around):
    found = find_json(text)
    assert (found.value, found.form, text[: found.start] + text[found.end :]) == (value, form, around)


@pytest.mark.parametrize("text", ["", "see [1]", '{"a": NaN}', '{"cut": {"whole": 1}, "off', "[" * 100_000])
def test_what_only_looks_like_json_is_not_found(text):
    assert find_json(text) is None
