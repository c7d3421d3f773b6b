"""From cells to the values that a schema asks for."""

import unicodedata
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.core.errors import BadInput
from deskhand.files.parsed import Cell, Sheet
from deskhand.files.sheets.cells import column_converter, header_key

TEXT, NUMBER, INTEGER, FLAG = ({"type": name} for name in ("string", "number", "integer", "boolean"))
DATE, MOMENT = ({"type": "string", "format": name} for name in ("date", "date-time"))
TAGS, IDS = ({"type": "array", "items": items} for items in (TEXT, INTEGER))


def convert(schema, *column):
    cells = [cell if isinstance(cell, Cell) else Cell(cell) for cell in column]
    return column_converter(cells, schema)(cells[0])


def test_headers_match_regardless_of_case_spacing_and_form():
    assert header_key(" 문의\u00a0유형\n") == header_key(unicodedata.normalize("NFD", "문의유형"))
    assert header_key("Ｉnquiry Type") == header_key("inquiry_type") != header_key("inquiry")


def test_cell_names():
    cell_name = Sheet("s", None, [], []).cell_name
    assert [cell_name(index, 7) for index in (1, 25, 26, 16383)] == ["B7", "Z7", "AA7", "XFD7"]


@pytest.mark.parametrize(
    ("schema", "cell", "value"),
    [
        (TEXT, " 안녕\n하세요\u00a0", "안녕\n하세요"),
        (TEXT, Cell("12%", 0.12), "12%"),
        (NUMBER, Cell("12%", 0.123), 0.123),
        (NUMBER, " ", None),
        *[
            (NUMBER, text, 1234.5)
            for text in ("1,234.5", "1.234,5", "1 234,5", "1'234.5", "$1,234.50", "1.2345e3")
        ],
        *[(NUMBER, text, -5) for text in ("(5)", "−5", "5-", "-₩5", "$-5.00")],
        *[(INTEGER, text, 12000) for text in ("12,000", "12,000원", "₩12,000", "１２０００", "12000.0")],
        (NUMBER, "0,61", 0.61),
        (NUMBER, "0.125", 0.125),
        (NUMBER, "12.5%", 0.125),
        (NUMBER, "9100000000000000017", 9100000000000000017),
        (INTEGER, Cell("3", 2.9999999999999996), 3),
        *[(FLAG, text, True) for text in ("예", "Yes", "TRUE", "O", "1", "사용")],
        *[(FLAG, text, False) for text in ("아니오", "아니요", "no", "X", "0", "사용 안 함")],
        *[
            (DATE, text, "2025-03-04")
            for text in (
                *(
                    "2025. 3. 4.",
                    "2025년 3월 4일",
                    "2025년 3월 4일 (화)",
                    "25년 3월 4일",
                    "2025/03/04",
                    "20250304",
                ),
                *("4 Mar 2025", "March 4th, 2025", "Tue, 4 March 2025", "04-Mar-25", "2025-03-04 00:00:00"),
            )
        ],
        (DATE, "13/02/2024", "2024-02-13"),
        (DATE, Cell("45720", 45720), "2025-03-04"),
        (DATE, "02/02/2024", "2024-02-02"),
        (MOMENT, "2025. 3. 4. 오후 2:30", "2025-03-04T14:30:00"),
        (MOMENT, "2025년 3월 4일 오전 12시 5분", "2025-03-04T00:05:00"),
        (MOMENT, "3/14/2025 2:30 PM", "2025-03-14T14:30:00"),
        (MOMENT, "2025-03-04 14:30 +0900", "2025-03-04T14:30:00+09:00"),
        (MOMENT, "2025-03-04T14:30:00.120Z", "2025-03-04T14:30:00.120Z"),
        (MOMENT, Cell("2025-03-04", datetime(2025, 3, 4, 9)), "2025-03-04T09:00:00"),
        ({"enum": ["in_progress", "done"]}, "In Progress", "in_progress"),
        ({"type": "integer", "enum": [1, 2]}, "2.0", 2),
        ({"type": ["integer", "null"]}, "7", 7),
        ({"type": ["integer", "boolean"]}, "yes", True),
        ({"anyOf": [DATE, {"type": "null"}]}, "2025.3.4", "2025-03-04"),
        ({"oneOf": [INTEGER, TEXT]}, "007", "007"),
        (TAGS, "배송, 환불,\n쿠폰", ["배송", "환불", "쿠폰"]),
        (TAGS, '["a, b"]', ["a, b"]),
        (IDS, "1,2, 3", [1, 2, 3]),
        ({"type": "object"}, '{"a": [1]}', {"a": [1]}),
        ({}, "007", "007"),
        ({}, Cell("04524", 4524), "04524"),
        ({}, Cell("7", 7), 7),
        ({}, Cell("TRUE", True), True),
    ],
)
def test_converts(schema, cell, value):
    result = convert(schema, cell)
    assert (result, type(result)) == (value, type(value))


@pytest.mark.parametrize(
    ("schema", "column", "value"),
    [
        (NUMBER, ["1.234", "0.5"], 1.234),
        (NUMBER, ["1.234", "0,5"], 1234),
        (NUMBER, ["1,234", "0,5"], 1.234),
        (NUMBER, ["1.234", "1.234.567"], 1234),
        (DATE, ["01/02/2024", "13/02/2024"], "2024-02-01"),
        (DATE, ["01/02/2024", "02/13/2024", "2024-05-06"], "2024-01-02"),
        (DATE, ["25.03.04", "99.12.31"], "2025-03-04"),
    ],
)
def test_the_column_settles_a_doubt(schema, column, value):
    assert convert(schema, *column) == value


@pytest.mark.parametrize(
    ("schema", "column", "code"),
    [
        (NUMBER, ["1.234"], "ambiguous_number"),
        (NUMBER, ["1,234", "0,5", "0.5"], "ambiguous_number"),
        (DATE, ["01/02/2024"], "ambiguous_date"),
        (DATE, ["01/02/2024", "13/02/2024", "02/13/2024"], "ambiguous_date"),
        *[
            (NUMBER, [text], "not_a_number")
            for text in ("nan", "1e999", "1,2,3", "1_000", "010-1234", "3만", "--1")
        ],
        *[(DATE, [text], "not_a_date") for text in ("2025-02-30", "2025", "3월 4일", "2025-03-04 25:00")],
        (NUMBER, [Cell("TRUE", True)], "not_a_number"),
        (INTEGER, ["2.5"], "not_an_integer"),
        (INTEGER, ["9.1E+18"], "digits_lost"),
        (TEXT, ["1.23457E+11"], "digits_lost"),
        (FLAG, ["글쎄"], "not_a_boolean"),
        ({"enum": ["a", "b"]}, ["c"], "not_in_enum"),
        ({"enum": [1, 2]}, ["c"], "not_in_enum"),
        ({"enum": ["ab", "AB"]}, ["Ab"], "not_in_enum"),
        ({"type": "object"}, ["[1]"], "not_json"),
        ({"type": "object"}, ['{"a": NaN}'], "not_json"),
        (TAGS, ['["a", "b"'], "not_json"),
    ],
)
def test_says_why_not(schema, column, code):
    with pytest.raises(BadInput) as raised:
        convert(schema, *column)
    assert raised.value.code == code
    assert getattr(column[0], "text", column[0]) in raised.value.detail


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(
    st.sampled_from([NUMBER, INTEGER, FLAG, DATE, MOMENT, IDS, {"type": "object"}, {}]),
    st.lists(st.sampled_from([*"0129.,-/: eE%()[{²٣년월일", "2025", "mar", "pm", "+99"]), max_size=12).map(
        "".join
    ),
)
def test_any_text_gives_a_value_or_a_reason(schema, text):
    try:
        assert (convert(schema, text) is None) == (not text.strip())
    except BadInput as problem:
        assert problem.detail


@pytest.mark.parametrize("depth", [65, 600, 5_000])
def test_json_that_is_nested_too_deeply_is_a_fault_of_its_cell(depth):
    cell = Cell('{"a":' * depth + "1" + "}" * depth)
    with pytest.raises(BadInput, match="nested more than 64 levels"):
        column_converter([cell], {"type": "object"})(cell)
