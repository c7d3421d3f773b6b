"""Workbooks that we write read back unchanged."""

import io

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from deskhand.core.errors import BadInput
from deskhand.files.reading import parse
from deskhand.files.workbook import MAX_TEXT, write_workbook
from tests.files.making import converted, sheet_of, unzipped, xlsx


def back(values, **schema):
    rows = ([number, value] for number, value in enumerate(values))
    return converted(sheet_of(write_workbook({"S": (["id", "value"], rows)})), 1, **schema)


AWKWARD = [
    *" \t\r\n\0\x1b=+@<>&가😀\ufffe",
    "_x000D_",
    "_x0041",
    "_",
    "<r>",
    "</r>",
    "#N/A",
    "\u1100\u1161",
    "1E+12",
]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.lists(st.text(min_size=1) | st.lists(st.sampled_from(AWKWARD), min_size=1).map("".join), min_size=1)
)
@example(
    ["_x005F_x000D_", "_x0041\r", "<r>a</r>", "#N/A", "#TOO_LONG! x", " ", "가" * MAX_TEXT, "007", "TRUE"]
)
def test_any_string_reads_back(values):
    assert back(values, type="string") == values


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False) | st.integers(), min_size=1))
@example([1.234, 0.1 + 0.2, 9100000000000000017, 123456789012, 1e22, 1e-9])
def test_any_number_reads_back(values):
    assert back(values, type="number") == values


def test_other_json_values_read_back():
    assert back([True, False, None], type="boolean") == [True, False, None]
    assert back([["a, b", "\u1100\u1161"], []], type="array") == [["a, b", "\u1100\u1161"], []]
    assert back([{"가": [1, None]}, {}], type="object") == [{"가": [1, None]}, {}]


def test_rows_of_text_are_not_taken_for_titles_or_footnotes():
    rows = [["질문", "답변"], ["name", "title"], ["배송", "내일"], ["※ 주의", None]]
    sheet = sheet_of(write_workbook({"S": (["prompt", "completion"], rows)}))
    assert (sheet.header_row, len(sheet.rows)) == (1, 4)


def test_no_cell_is_a_formula_or_a_link():
    data = write_workbook({"S": (["=1"], [["=1+1"], ["{=A1}"], ["@SUM(A1)"], ["https://example.com"]])})
    sheet = openpyxl.load_workbook(io.BytesIO(data)).active
    assert {(cell.data_type, cell.hyperlink) for cell in sheet["A"]} == {("s", None)}
    assert b"<f" not in unzipped(data)["xl/worksheets/sheet1.xml"]
    assert (sheet.freeze_panes, sheet["A1"].font.bold) == ("A2", True)
    assert sheet.column_dimensions["A"].width > len("https://example.com")


@pytest.mark.parametrize(
    "text", ["x" * (MAX_TEXT + 1), "😀" * 20_000, " x" * MAX_TEXT], ids=["x", "emoji", "spaced"]
)
def test_text_that_was_cut_cannot_be_imported(text):
    with pytest.raises(BadInput, match="too long"):
        back([text], type="string")


def test_cells_copied_from_a_sheet_mean_what_they_meant():
    def style(sheet):
        sheet["B2"].number_format, sheet["C2"].number_format = "00000", "0%"

    source = sheet_of(xlsx([list("abcde"), [" x ", 4524, 0.123, "#N/A", "=A1"]], style))
    copy = sheet_of(write_workbook({"S": (source.columns, [source.rows[0].cells])}))
    assert converted(copy, 0, type="string") + converted(copy, 1, type="string") == ["x", "04524"]
    assert converted(copy, 2, type="number") == [0.123]
    assert all(cell.error for cell in copy.rows[0].cells[3:])


def test_sheet_names_are_made_legal_and_distinct():
    data = write_workbook({name: (["a"], []) for name in ("a/b", "A:B", "", "가" * 40)})
    assert [sheet.name for sheet in parse("t.xlsx", data).sheets] == ["a_b", "A_B 2", "Sheet", "가" * 31]
