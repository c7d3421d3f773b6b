"""Files as people save them."""

import io
from datetime import date, datetime, time

import docx
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.core.errors import BadInput
from deskhand.files.reading import parse
from tests.files.making import converted, delimited, ods, pdf, raw_xlsx, sheet_of, texts, xlsx


def formatted(value, code):
    return sheet_of(xlsx([["값"], [value]], lambda sheet: setattr(sheet["A2"], "number_format", code)))


def test_cp949_gives_the_same_hangul():
    sheet = sheet_of("문의,답변\n배송,내일".encode("cp949"))
    assert (sheet.columns, texts(sheet)) == (["문의", "답변"], [["배송", "내일"]])


def test_a_bom_does_not_stick_to_the_first_header():
    assert sheet_of("code,name\n1,a".encode("utf-8-sig")).columns == ["code", "name"]


def test_a_charset_named_in_a_cell_is_not_believed():
    assert texts(sheet_of("html,답\n<meta charset=cp1252>,예\n"))[0][1] == "예"


@pytest.mark.parametrize(
    "content",
    [
        "id\n9100000000000000017",
        raw_xlsx('<row><c t="str"><v>id</v></c></row><row><c><v>9100000000000000017</v></c></row>'),
    ],
    ids=["csv", "xlsx"],
)
def test_a_long_id_keeps_its_digits(content):
    assert converted(sheet_of(content), 0, type="string") == ["9100000000000000017"]
    assert converted(sheet_of(content), 0, type="integer") == [9100000000000000017]


def test_an_id_that_a_spreadsheet_rounded_is_refused():
    with pytest.raises(BadInput, match="last digits"):
        converted(sheet_of(xlsx([["id"], [9.1e18]])), 0, type="string")


def test_leading_zeros_stay_in_a_text_field():
    for sheet in (sheet_of("zip\n04524"), sheet_of('zip\n="04524"'), formatted(4524, "00000")):
        assert converted(sheet, 0, type="string") == ["04524"]
        assert converted(sheet, 0, type="integer") == [4524]


@pytest.mark.parametrize(
    ("stored", "code", "text", "value"),
    [
        (45720, "mm-dd-yy", "2025-03-04", date(2025, 3, 4)),
        (45720, 'yyyy"년" m"월" d"일"', "2025-03-04", date(2025, 3, 4)),
        (45720.4375, "[$-412]yyyy-mm-dd AM/PM h:mm", "2025-03-04T10:30:00", datetime(2025, 3, 4, 10, 30)),
        (0.4375, "h:mm AM/PM", "10:30:00", time(10, 30)),
        (0.125, "0.0%", "12.5%", 0.125),
        (1234, '"₩"#,##0', "₩1,234", 1234),
        (-5, "#,##0;[Red]-#,##0", "-5", -5),
        (3, '0" days"', "3 days", 3),
        (1012345678, "000-0000-0000", "010-1234-5678", 1012345678),
        (880123456789, "General", "880123456789", 880123456789),
        (0.00001, "General", "0.00001", 0.00001),
    ],
)
def test_a_cell_has_its_text_and_its_value(stored, code, text, value):
    cell = formatted(stored, code).rows[0].cells[0]
    assert (cell.text, cell.value) == (text, value)


@pytest.mark.parametrize("format_id", [31, 55, 57])
@pytest.mark.parametrize(("date_1904", "serial"), [(False, 45720), (True, 44258)])
def test_korean_built_in_date_formats_are_dates(format_id, date_1904, serial):
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"date_1904": date_1904}) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "날짜")
        sheet.write(1, 0, serial, book.add_format({"num_format": format_id}))
    assert texts(sheet_of(output.getvalue())) == [["2025-03-04"]]


def test_merged_rows_all_carry_the_value():
    rows = [["유형", "답"], ["환불", "가"], [None, "나"], [None, "다"], [None, "라"]]
    sheet = sheet_of(xlsx(rows, lambda sheet: sheet.merge_cells("A2:A4")))
    assert [row[0] for row in texts(sheet)] == ["환불", "환불", "환불", ""]


def test_a_quoted_line_break_stays_in_its_row():
    sheet = sheet_of('id,text\r\n1,"안녕\r\n하세요"\r\n2,끝\r\n')
    assert texts(sheet) == [["1", "안녕\n하세요"], ["2", "끝"]]
    assert [row.number for row in sheet.rows] == [2, 3]


@pytest.mark.parametrize("content", ["a,b\nx,#N/A", xlsx([["a", "b"], ["x", "#N/A"]])], ids=["csv", "xlsx"])
def test_an_error_cell_is_not_blank(content):
    with pytest.raises(BadInput, match="#N/A"):
        converted(sheet_of(content), 1, type="string")


def test_a_formula_gives_its_saved_value_or_an_error():
    cells = '<c><f>1+1</f><v>2</v></c><c t="str"><f>""</f><v></v></c><c><f>A1</f><v/></c>'
    saved, blank, unsaved = sheet_of(raw_xlsx(f"<row>{cells}</row>")).rows[0].cells
    assert (saved.value, blank.text, blank.error) == (2, "", None)
    assert "no saved value" in unsaved.error


def test_rich_text_is_joined_without_its_phonetic_guide():
    runs = "<r><t>東</t></r><r><t>京</t></r><rPh><t>とうきょう</t></rPh>"
    assert sheet_of(raw_xlsx(f'<x:row><x:c t="inlineStr"><is>{runs}</is></x:c></x:row>')).columns == ["東京"]


def test_what_is_hidden_is_flagged_and_named():
    def hide(sheet):
        sheet.row_dimensions[3].hidden = sheet.column_dimensions["B"].hidden = True
        sheet.parent["old"].sheet_state = "hidden"

    first, old = parse("t.xlsx", xlsx([["a", "b"], ["c", "d"], ["e", "f"]], hide, old=[["g"], ["h"]])).sheets
    assert [row.hidden for row in first.rows] == [False, True]
    assert first.notes == ["Hidden or filtered out: row 3.", "Hidden: column B."]
    assert old.summary()["hidden"]


def test_ods_gives_shown_text_values_and_ignores_its_empty_repeats():
    def cell(text, attributes='office:value-type="string"'):
        return f"<table:table-cell {attributes}>{text}</table:table-cell>"

    comment = "<office:annotation><text:p>memo</text:p></office:annotation>"
    rows = [
        cell("<text:p>zip</text:p>") + cell("<text:p>day</text:p>") + cell(f"{comment}<text:p>say</text:p>"),
        cell("<text:p>04524</text:p>", 'office:value-type="float" office:value="4524"')
        + cell("<text:p>4 Mar</text:p>", 'office:value-type="date" office:date-value="2025-03-04"')
        + cell('<text:p>a<text:s text:c="2"/>b</text:p><text:p>c</text:p>'),
    ]
    filler = cell("", 'table:number-columns-repeated="16000"')
    xml = "".join(f"<table:table-row>{row}{filler}</table:table-row>" for row in rows)
    sheet = sheet_of(
        ods(f'{xml}<table:table-row table:number-rows-repeated="1048000">{filler}</table:table-row>')
    )
    assert (sheet.columns, texts(sheet)) == (["zip", "day", "say"], [["04524", "2025-03-04", "a  b\nc"]])
    assert sheet.rows[0].cells[0].value == 4524


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("sep=;\na;b\n1,5;2\n", [["1,5", "2"]]),
        ("a;b\n1,5;2,5\n3,5;4,5\n", [["1,5", "2,5"], ["3,5", "4,5"]]),
        ('a, b\nx, "y, z"\n', [["x", "y, z"]]),
        ("a|b\nx|y, z\n", [["x", "y, z"]]),
        ("word\nx; y\nz\n", [["x; y"], ["z"]]),
        ("a,b\nx;y,z;w\n", [["x;y", "z;w"]]),
        ("a,b\n5\" disk,it's\n", [['5" disk', "it's"]]),
        ('a\tb\n"Hi" she said\tx\n', [['"Hi" she said', "x"]]),
        ("a,b\rx,y\r", [["x", "y"]]),
        ("a,b\r\r\nx,y\r\r\n", [["x", "y"]]),
    ],
)
def test_separators_and_quotes(text, rows):
    assert texts(sheet_of(text)) == rows


def test_a_cell_may_be_longer_than_the_csv_module_allows():
    assert texts(sheet_of(f"a,b\nx,{'word ' * 80_000}\n"))[0][1] == "word " * 80_000


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [
        ("unicode.txt", "질문\t답변\r\n배송\t내일\r\n".encode("utf-16"), "sheet"),
        ("export.xls", b"a\tb\n1\t2\n", "sheet"),
        ("misnamed.csv", xlsx([["a"], ["b"]]), "sheet"),
        ("prose.txt", b"Hello, there.\nWell, then.\nYes, quite.\n", "text"),
        ("indented.txt", b"\tFirst paragraph.\n\tSecond paragraph.\n", "text"),
        ("data.json", b'{\n\t"a":\t1,\n\t"b":\t2\n}', "text"),
        ("notes.md", b"| a | b |\n|---|---|\n| 1 | 2 |\n", "text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_kind(name, data, kind):
    assert parse(name, data).kind == kind


def test_pdf_lines_know_their_page():
    parsed = parse(
        "t.pdf", pdf([["one", "two"], [], ["three"]], user_password="", owner_password="no printing")
    )
    assert [(parsed.page_of(at), line) for at, line in enumerate(parsed.lines)] == [
        (1, "one"),
        (1, "two"),
        (3, "three"),
    ]
    assert "page 2" in parsed.notes[0]


def test_docx_keeps_paragraphs_and_tables_in_order():
    document, output = docx.Document(), io.BytesIO()
    document.add_heading("환불 정책")
    left, right = document.add_table(1, 2).rows[0].cells
    left.text, right.text = "기간", "7일\n이내"
    document.add_paragraph("끝\t입니다")
    document.save(output)
    assert parse("t.docx", output.getvalue()).lines == ["환불 정책", "기간 | 7일 이내", "끝\t입니다"]


WORDS = ["배송은", "내일", "도착합니다", "refund", "in 7 days", ",", ";", "\t", "|", '"', "\n", "1,5", " "]
CELLS = st.lists(st.sampled_from(WORDS), max_size=5).map(lambda words: f"안내 {''.join(words)} 끝")


@settings(derandomize=True, max_examples=250, deadline=None, database=None)
@given(
    rows=st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=6),
    width=st.sampled_from([2, 3]),
    separator=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp949"]),
    quoting=st.sampled_from([0, 1]),
    title=st.sampled_from([[], [["자주 묻는 질문"], []]]),
)
def test_any_way_of_saving_a_table_reads_the_same(rows, width, separator, line_end, encoding, quoting, title):
    header, rows = ["질문", "답변", "분류"][:width], [row[:width] for row in rows]
    text = delimited([*title, header, *rows], delimiter=separator, quoting=quoting, lineterminator="\n")
    sheet = sheet_of(text.replace("\n", line_end).encode(encoding))
    assert (sheet.columns, texts(sheet)) == (header, rows)


@pytest.mark.parametrize("word", ["Nuë Fôfä-Leçsâbî", "25°C", "café 寸恨够傲", "stray\0byte"])
def test_utf_8_is_not_mistaken_for_cp949(word):
    text = f"Question,Answer\n{word},Tomorrow by noon.\nCan I get a refund?,Within 7 days.\n"
    assert texts(sheet_of(text))[0][0] == word


@pytest.mark.parametrize("encoding", ["cp949", "utf-16-le"])
def test_a_few_words_of_korean_without_a_bom(encoding):
    assert texts(sheet_of("질문,답변\n으악,놀랐나봐요.".encode(encoding))) == [["으악", "놀랐나봐요."]]


def test_padding_nuls_are_not_text():
    assert texts(sheet_of("질문,답변\n배송\0,내일 도착합니다\n환불,7일 안에 됩니다"))[0] == [
        "배송",
        "내일 도착합니다",
    ]
