"""Finding the table among titles and footnotes. Each case is a csv, with `/` for a line end."""

import pytest

from tests.files.making import sheet_of, texts, xlsx

FAQ = "배송은 언제 오나요?,내일 도착합니다/환불 되나요?,7일 안에 됩니다/쿠폰은요?,앱에 있습니다"
THREE = "배송,언제 오나요?,내일/환불,되나요?,네/쿠폰,어디 있나요?,앱"


def read(text):
    return sheet_of(text.replace("/", "\n"))


@pytest.mark.parametrize(
    ("text", "header_row", "rows"),
    [
        (f"질문,답변/{FAQ}", 1, 3),
        (f"손님 말,우리 말/{FAQ}", 1, 3),
        (f"자주 묻는 질문/질문,답변/{FAQ}", 2, 3),
        (f"자주 묻는 질문,/2025년 3월,/,/손님 말,우리 말/{FAQ}", 4, 3),
        (f"작성자,김하나/작성일,2025-03-04//질문,답변/{FAQ}", 4, 3),
        (f"작성자:,김하나//손님 말,우리 말/{FAQ}", 3, 3),
        (f"고객센터 FAQ,2025-03-04/질문,답변/{FAQ}", 2, 3),
        (f"고객센터 FAQ,,v2/분류,질문,답변/{THREE}", 2, 3),
        (f"팀,고객센터//갈래,물음,대꾸/{THREE}", 3, 3),
        (f",질문,답변/{THREE}", 1, 3),
        (f",물음,대꾸/{THREE}", 1, 3),
        (f"질문,답변//{FAQ}", 1, 3),
        (f"손님 말,우리 말//{FAQ}", 1, 3),
        ("질문,답변//가,나//다,라//마,바", 1, 3),
        (f"질문,답변/배송,내일,확인 필요/{FAQ}", 1, 4),
        ("손님 말,우리 말/배송 문의,안내 멘트/환불,네", 1, 2),
        ("손님 말,우리 말/배송 문의,안내 멘트/환불,네/쿠폰,앱", 1, 3),
        ("질문,답변/배송/환불/쿠폰,앱/교환/반품/회원/적립/결제", 1, 8),
        ("물음,대꾸,메모,담당/배송,내일/환불,네", 1, 2),
        ("지역,2023,2024/서울,10,20/부산,30,40", 1, 2),
        ("name,qty/a,N.A./b,2/c,3/d,4", 1, 4),
        ("질문,답변", 1, 0),
        ("금칙어/바보/멍청이", 1, 2),
        ("3월 목록//금칙어/바보/멍청이", 3, 2),
        ("3월 목록/키워드/바보/멍청이", 2, 2),
        ("fruit//apple/pear/plum", 1, 3),
        ("fruit/apple//pear/plum/fig", 1, 4),
        ("word/title/apple/pear", 1, 3),
        ("1,배송,내일/2,환불,모레", None, 2),
        ("1,배송 문의,안내 멘트/2,환불 문의,안내 멘트", None, 2),
        ("2025-03-04,10/2025-03-05,20", None, 2),
    ],
)
def test_finds_the_header(text, header_row, rows):
    sheet = read(text)
    assert (sheet.header_row, len(sheet.rows)) == (header_row, rows)


@pytest.mark.parametrize(
    "tail", ["※ 주말은 쉽니다", "/문의는 고객센터로", "출처: 고객센터/* 3월 기준", "Source: CRM"]
)
def test_footnotes_are_left_out_and_named(tail):
    sheet = read(f"질문,답변/{FAQ}/{tail}")
    assert len(sheet.rows) == 3
    assert "below the table" in sheet.notes[0]


@pytest.mark.parametrize(
    "tail", ["교환 문의", "/교환 되나요?", ",답만 있는 행", "*별표로 시작하나요?", "합계,3"]
)
def test_a_short_last_row_is_kept_and_pointed_out(tail):
    sheet = read(f"질문,답변/{FAQ}/{tail}")
    assert len(sheet.rows) == 4
    assert "kept as data" in sheet.notes[0]


def test_a_repeated_header_is_not_a_record():
    sheet = read(f"질문,답변/{FAQ}/질문,답변/{FAQ}")
    assert len(sheet.rows) == 6
    assert "row 5" in sheet.notes[0]


def test_a_margin_is_dropped_but_cells_keep_their_names():
    sheet = read(",,/,질문,답변,,/,배송,내일,,")
    assert (sheet.columns, texts(sheet)) == (["질문", "답변"], [["배송", "내일"]])
    assert sheet.cell_name(1, 3) == "C3"


def test_values_with_no_header_are_pointed_out():
    sheet = read("질문,답변/배송,내일, 모레/환불,네")
    assert sheet.columns == ["질문", "답변", "Column C"]
    assert "C2" in sheet.notes[0]


def merging(*ranges):
    return lambda sheet: [sheet.merge_cells(cells) for cells in ranges]


def test_a_merged_title_and_group_header_are_passed_over():
    rows = [
        ["FAQ"],
        ["갈래", "주고받는 말"],
        [None, "물음", "대꾸"],
        ["배송", "언제?", "내일"],
        ["환불", "돼요?", "네"],
    ]
    sheet = sheet_of(xlsx(rows, merging("A1:C1", "A2:A3", "B2:C2")))
    assert (sheet.header_row, sheet.columns) == (3, ["갈래", "물음", "대꾸"])


def test_a_merged_section_heading_does_not_become_a_full_record():
    rows = [["질문", "답변", "비고"], ["배송 관련"], ["언제?", "내일"]]
    sheet = sheet_of(xlsx(rows, merging("A2:C2", "B3:C3")))
    assert texts(sheet) == [["배송 관련", "", ""], ["언제?", "내일", "내일"]]


def test_a_closing_total_is_left_out_and_named():
    sheet = read("상품,가격/사과,10/배,20/합계,30/※ 원")
    assert len(sheet.rows) == 2
    assert "합계 30" in sheet.notes[0]


@pytest.mark.parametrize("units", [",-", ",(원)", ",원"])
def test_a_row_of_units_is_left_out_and_named(units):
    sheet = read(f"상품,가격/{units}/사과,1200/배,3400")
    assert texts(sheet) == [["사과", "1200"], ["배", "3400"]]
    assert "row 2 for giving only units" in sheet.notes[0]


def test_a_dash_in_a_record_or_under_text_is_data():
    assert len(read("상품,가격/감,-/사과,1200/배,3400").rows) == 3
    assert len(read("상품,비고/,-/사과,새것/배,헌것").rows) == 3
