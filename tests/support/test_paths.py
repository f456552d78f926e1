import pytest

from canary.diagnostics import InputError
from canary.support.paths import MISSING, parse_path, path_text, split_path, value_at

DOCUMENT = {"items": [{"ts": 1}, {"ts": 2}], "$ref": "a", "0": "zero", "か\u3099": "decomposed"}


@pytest.mark.parametrize(
    ("spellings", "found"),
    [
        (["items[0].ts", "items.0.ts", "$.items[0].ts", ".items.[0].ts", "items[0][ts]", " items[0]ts "], 1),
        (["items[-1].ts", "items.-1.ts"], 2),
        (["items[*].ts", "items[].ts", "items.*.ts", "$.items.*.ts"], [1, 2]),
        (["$ref", "$.$ref"], "a"),
        (["0", "[0]", "$[0]"], "zero"),
        (["が"], "decomposed"),
        (["items[2]", "items[-3]", "items.ts", "items[*].no", "$ref.a"], MISSING),
    ],
)
def test_every_spelling_of_a_path_leads_to_the_same_value(spellings, found):
    for path in map(parse_path, spellings):
        assert value_at(DOCUMENT, path) == found
        assert parse_path(path_text(path)) == path


def test_in_a_sentence_whatever_follows_a_dot_is_a_key():
    assert split_path("$.*.0[1][*]") == ("$", "*", "0", 1, None)


@pytest.mark.parametrize("text", ["", "a..b", "a.", "a[0", "a]"])
def test_what_is_no_path_is_refused(text):
    with pytest.raises(InputError, match="is not a path"):
        parse_path(text)
