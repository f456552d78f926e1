import datetime
import zipfile

import openpyxl
import pytest

from canary.diagnostics import InputError
from canary.documents.datasets import Layout, read_dataset
from canary.documents.datasets.cell_text import cell_text


@pytest.fixture
def read(tmp_path):
    def read(sheets, layout=Layout(), change=lambda book: None):  # noqa: B008
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        change(book)
        book.save(tmp_path / "d.xlsx")
        return read_dataset(tmp_path / "d.xlsx", {"question", "want"}, 100, layout)

    return read


def cells(dataset):
    return [list(row.cells.values()) for row in dataset.rows]


def test_the_table_is_found_below_a_title_on_the_sheet_that_has_it(read):
    rows = [["FAQ"], [], [None, "Question", "Want"], [None, "返品は?", 30], [], [None, "Why?"]]
    dataset = read({"Notes": [["Read me"]], "Cases": rows})
    assert (dataset.columns, cells(dataset), dataset.warnings) == (
        ("question", "want"),
        [["返品は?", "30"], ["Why?", ""]],
        (),
    )
    assert [row.place.line for row in dataset.rows] == [4, 6]


def test_a_second_sheet_of_cases_is_not_left_out_in_silence(read):
    sheets = {"May": [["question"], ["a"]], "June": [["question"], ["b"]]}
    assert read(sheets).warnings[0].message == "only the sheet `May` is read, and not `June`"
    assert cells(read(sheets, Layout(sheet="june"))) == cells(read(sheets, Layout(sheet="2"))) == [["b"]]
    with pytest.raises(InputError, match="the sheets are: May, June"):
        read(sheets, Layout(sheet="July"))


def test_a_cell_merged_down_counts_for_each_row(read):
    rows = [["question", "want"], ["a", "x"], ["b"], ["c"]]
    dataset = read({"S": rows}, change=lambda book: book["S"].merge_cells("B2:B3"))
    assert cells(dataset) == [["a", "x"], ["b", "x"], ["c", ""]]


@pytest.mark.parametrize(("value", "said"), [("=1+1", "a formula that was never calculated"), ("#N/A", "an error")])
def test_a_cell_without_a_value_is_refused_where_it_is_used(read, value, said):
    assert cells(read({"S": [["question", "note"], ["a", value]]})) == [["a", ""]]
    with pytest.raises(InputError, match=f"the cell B2 holds {said}"):
        read({"S": [["question", "want"], ["a", value]]})


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (30.0, "General", "30"),
        (1e15, "General", "1000000000000000"),
        (123, "00000", "00123"),
        (0.155, "0.0%", "15.5%"),
        (1200.5, '"$"#,##0.00_);[Red]("$"#,##0.00)', "$1,200.50"),
        (1200, "[$¥-411]#,##0", "¥1,200"),
        (-1200, '#,##0"円"', "-1,200円"),
        (1234.5, "0.00E+00", "1234.5"),
        (True, "General", "TRUE"),
        (datetime.datetime(2030, 1, 15), "m/d/yy", "2030-01-15"),
        (datetime.datetime(2030, 1, 15, 9, 30), "m/d/yy h:mm", "2030-01-15 09:30"),
        (datetime.time(9, 0), "h:mm", "09:00"),
        ("a_x000D_\nb", "@", "a\nb"),
    ],
)
def test_a_cell_is_read_as_it_is_shown(value, number_format, text):
    assert cell_text(value, number_format) == text


def test_columns_name_those_of_a_table_with_no_header(read, tmp_path):
    layout, wanted = Layout(("question", "", "want")), [["a, b", "x"], ["c", "y"]]
    assert cells(read({"S": [["a, b", 1, "x"], ["c", 2, "y"]]}, layout)) == wanted
    for text in ('"a, b",1,x\nc,2,y', "a, b\t1\tx\nc\t2\ty\n", "a, b;1;x\r\nc;2;y"):
        (tmp_path / "d.csv").write_text(text)
        assert cells(read_dataset(tmp_path / "d.csv", set(), 100, layout)) == wanted
    with pytest.raises(InputError, match="name that column in `columns`"):
        read({"S": [["a", 1, "x", "stray"]]}, layout)


@pytest.mark.parametrize(
    ("content", "said"), [(b"<", "that can be read"), (b" " * (2**26 + 1), "limit of 64 MiB")], ids=["damaged", "huge"]
)
def test_a_damaged_or_huge_workbook_is_refused(tmp_path, content, said):
    with zipfile.ZipFile(tmp_path / "d.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/workbook.xml", content)
    with pytest.raises(InputError, match=said):
        read_dataset(tmp_path / "d.xlsx", set(), 100)
