import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from canary.diagnostics import InputError
from canary.documents.datasets import MAX_PARTS, read_dataset
from canary.documents.suite_loader import load_suite

CLEAN = 'q,want\n"返品は, ""可能""\nですか",0123\nzip,1.10\n'
ROWS = [{"q": '返品は, "可能"\nですか', "want": "0123"}, {"q": "zip", "want": "1.10"}]
TABS = CLEAN.replace("q,", "q\t").replace('",0', '"\t0').replace("p,", "p\t")
SEMICOLONS = TABS.replace("\t", ";")


@pytest.fixture
def load(project):
    def with_dataset(content, name="d.csv", prompt="{q}", extra=""):
        project.write(name, content)
        assertions = "[{type: contains, value: '{want}'}]"
        case = f"{{name: a, prompt: '{prompt}', dataset: {name}, assertions: {assertions}, {extra}}}"
        return load_suite(project.write("s.yaml", f"redact: ['\\w+@example.com']\ncases: [{case}]"))

    return with_dataset


SAVED = {
    "bom-crlf.csv": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "shift-jis.csv": CLEAN.encode("cp932"),
    "unicode-text.txt": TABS.encode("utf-16"),
    "tabs.tsv": TABS,
    "semicolons.csv": SEMICOLONS,
    "sep-line.csv": "sep=;\n" + SEMICOLONS,
    "title.csv": "Questions, December\n\nExported by,Ann\n" + CLEAN,
    "padded-title.csv": "質問一覧;\n;\n" + SEMICOLONS,
    "empty-rows.csv": "\n" + CLEAN.replace("zip", ",\n \nzip") + ",\n\n",
    "empty-columns.csv": CLEAN.replace("want", "want,,").replace("0123", "0123,,"),
    "index-column.csv": "," + CLEAN.replace('\n"返', '\n0,"返').replace("zip", "1,zip"),
    "spaced.csv": TABS.replace("\t", ", "),
    "capitals.csv": CLEAN.replace("q,want", " Q , WANT"),
    "joined.csv": CLEAN.replace("zip", "q,want\nzip"),
    "array.json": json.dumps(ROWS, indent="\t").replace('"1.10"', "1.10"),
    "wrapped.json": json.dumps({"version": 1, "data": ROWS}),
    "lines.jsonl": "\n\n".join(map(json.dumps, ROWS)),
    "lines.txt": "\n".join(json.dumps(row, indent=1) for row in ROWS),
}


@pytest.mark.parametrize("name", SAVED)
def test_each_way_of_saving_gives_the_same_cases(load, name):
    suite = load(SAVED[name], name)
    assert [case.variables for case in suite.cases] == ROWS
    assert [case.name for case in suite.cases] == [case.name for case in load(CLEAN).cases]
    assert not suite.warnings


def test_a_row_knows_the_line_that_it_starts_on(load):
    assert [case.row.line for case in load("Title\n" + CLEAN).cases] == [3, 5]
    assert [case.row.line for case in load(SAVED["array.json"], "d.json").cases] == [2, 6]
    assert [case.row.line for case in load(SAVED["lines.jsonl"], "d.jsonl").cases] == [1, 3]


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("d.csv", "", 0, "no rows"),
        ("d.csv", "q,want\n,\n", 0, "no rows"),
        ("d.csv", 'q,want\na,b\n"c,d\ne,f\n', 3, "quote"),
        ("d.csv", 'q,want\n"c,d\n"e",f\n', 2, "quote"),
        ("d.csv", "q,want\nHi, there,b\n", 2, "under no column name"),
        ("d.csv", "q,,want\na,b,c\n", 2, "under no column name"),
        ("d.csv", "q,want\na,b\nc\n", 3, "has no `want`"),
        ("d.csv", "q,want\na,\n", 2, "checks nothing"),
        ("d.csv", "q,want\na,\u3000\n", 2, "checks nothing"),
        ("d.csv", "q,want\n,b\n", 2, "prompt is blank"),
        ("d.csv", "q,want,q\na,b,c\n", 1, "two columns"),
        ("d.csv", "q,want\ncafé’s,résumé\n".encode("cp1252"), 2, "not UTF-8"),
        ("d.csv", CLEAN.encode("euc_jp"), 2, "EUC-JP"),
        ("d.csv", "```csv\nq,want\na,b\n```", 1, "code fence"),
        ("d.xlsx", b"PK\x03\x04\x14\x00", 0, "workbook"),
        ("d.jsonl", '{"q": "a", "want": "b"}\n{"q": "c"\n{"q": "d"}', 2, "not valid JSON"),
        ("d.jsonl", '{"q": "a", "want": "b"}\n{"q": "c"}', 2, "has no `want`"),
        ("d.jsonl", '\n{"q": "a", "q": "b"}', 2, "twice"),
        ("d.json", '[\n"a"]', 2, "not a JSON object"),
        ("d.json", "[" * 2000 + "]" * 2000, 1, "nested deeper"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unusable_dataset_is_refused_at_its_row(load, name, content, line, cause):
    with pytest.raises(InputError) as caught:
        load(content, name)
    (problem,) = caught.value.diagnostics
    assert cause in problem.message
    assert problem.place.file.endswith(name)
    assert problem.place.line == line


@pytest.mark.parametrize(
    ("content", "cause"), [("one,two\nthree,four\n", "none of the dataset's columns"), ("q,wants\na,b\n", "{wants}")]
)
def test_a_missing_or_misspelt_header_is_an_error(load, content, cause):
    with pytest.raises(InputError, match=cause):
        load(content)


def test_any_heading_is_a_variable_and_vars_fill_in_missing_cells(load):
    suite = load("Customer question,want\nHello\n", prompt="{Customer question}", extra="vars: {want: Hi}")
    assert (suite.cases[0].turns[0].user, suite.cases[0].assertions[0].text) == ("Hello", 'output contains "Hi"')


def test_a_misspelt_heading_of_several_words_is_an_error(load):
    with pytest.raises(InputError, match=r"did you mean \{Customer question"):
        load("Customer question,want\nHello,Hi\n", prompt="{Customer qestion}")


def test_names_come_from_an_id_else_from_the_prompts_column(load):
    assert load("want,q,ID\nx,Hello,007\n", extra="matrix: {m: [en]}").cases[0].name == "a[007,en]"
    assert load("want,q\nx,Hello\n").cases[0].name == "a[Hello]"


def test_names_do_not_depend_on_the_order_of_rows(load):
    rows = ["same,1", "same,2", "long " * 20 + "a,3", "long " * 20 + "b,4", "x" * 30 + " ann@example.com,5"]

    def names(lines):
        return {case.variables["want"]: case.name for case in load("\n".join(["q,want", *lines])).cases}

    assert names(rows) == names(reversed(rows))
    assert len(set(names(rows).values())) == len(rows)
    assert "ann@" not in names(rows)["5"]


def test_a_repeated_row_runs_with_a_warning(load):
    suite = load("q,want\na,b\na,b\n")
    assert (len(suite.cases), [warning.place.line for warning in suite.warnings]) == (2, [3])


def test_a_delimiter_in_a_one_column_list_does_not_make_a_header(project):
    dataset = read_dataset(project.write("d.csv", "question\none\ntwo; three\nfour\n"), set(), 10)
    assert [row.cells["question"] for row in dataset.rows] == ["one", "two; three", "four"]


CELLS = st.text('ab,;\t|" \n0あ\u2028', max_size=6).filter(str.strip)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(",;\t"), st.booleans())
def test_whatever_a_csv_writer_writes_is_read_back(project, rows, delimiter, quote_all):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=int(quote_all)).writerows([("q", "want"), *rows])
    dataset = read_dataset(project.write("d.csv", text.getvalue()), {"q"}, 10)
    assert [tuple(row.cells.values()) for row in dataset.rows] == rows


@pytest.mark.parametrize(
    ("cell", "said"), [("full\u00a0refund", "U+00A0"), ("re\u200bfund", "U+200B"), ("返金\u3000", "start or end")]
)
def test_an_unseen_character_in_a_checked_cell_is_a_warning(load, cell, said):
    [found] = load(f"q,want\na\u00a0b ,fine\nc,{cell}\nd,{cell}\n").warnings
    assert said in found.message and "first of 2" in found.message and found.place.line == 3


@pytest.mark.parametrize(("name", "part"), [("d.csv", "a\n"), ("d.json", "{},")])
def test_millions_of_tiny_rows_are_refused_before_parsing(project, name, part):
    with pytest.raises(InputError, match="lines or JSON values"):
        read_dataset(project.write(name, part * (MAX_PARTS + 1)), set(), 10)
