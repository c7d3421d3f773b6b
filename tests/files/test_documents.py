"""Word, PowerPoint, HWP and PDF documents: their text, their numbering, and their sections and tables."""

import pytest

from deskhand.files import view
from deskhand.files.formats.documents.numbering import spell
from deskhand.files.quotes import Place, locate, place_of
from deskhand.files.reading import parse
from tests.files.documents import (
    drawn_pdf,
    fill,
    hwp,
    hwpx,
    hwpx_paragraph,
    pdf_table,
    raw_docx,
    slides,
    text_at,
    word,
)
from tests.files.making import converted, texts

FEES = [["기본", "서울", "3000"], ["기본", "제주", "6000"]]


def paragraph(text, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"


def item(text, list_id, level=0, more=""):
    return paragraph(text, f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>{more}')


def level(at, kind, pattern, more=""):
    form = f'<w:numFmt w:val="{kind}"/><w:lvlText w:val="{pattern}"/>'
    return f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/>{form}{more}</w:lvl>'


NUMBERING = (
    '<w:abstractNum w:abstractNumId="0">'
    + level(0, "upperRoman", "%1.")
    + level(1, "ganada", "%2)", '<w:pStyle w:val="Sub"/>')
    + level(2, "decimal", "%1.%2.%3", "<w:isLgl/>")
    + level(3, "bullet", "o")
    + '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
    '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="5"/></w:lvlOverride></w:num>'
)


def test_each_value_of_a_merged_table_stays_under_its_heading():
    def edit(document):
        rows = [
            ["Plan", "Region", "Fee"],
            ["Basic", "Seoul", "3000"],
            ["", "Jeju", "6000"],
            ["Premium", "", "0"],
        ]
        table = fill(document.add_table(4, 3), rows)
        table.cell(1, 0).merge(table.cell(2, 0))
        table.cell(3, 0).merge(table.cell(3, 1))

    parsed = parse("t.docx", word(edit))
    assert parsed.lines[1:] == ["Basic | Seoul | 3000", "Basic | Jeju | 6000", "Premium | Premium | 0"]
    assert [" | ".join(row) for row in texts(parsed.sheets[1])] == parsed.lines[1:]


def test_a_nested_table_stays_in_its_cell_and_is_a_sheet_too():
    def edit(document):
        box = document.add_table(1, 1).cell(0, 0)
        outer = fill(box.add_table(2, 3), [["Plan", "Fees", "Note"], ["Basic", "", "a | b"]])
        fill(outer.cell(1, 1).add_table(2, 2), [["Region", "Fee"], ["Jeju", "6000"]])

    parsed = parse("t.docx", word(edit))
    assert parsed.lines == ["Plan | Fees | Note", "Basic | Region / Fee; Jeju / 6000 | a \\| b"]
    assert (parsed.sheets[2].columns, texts(parsed.sheets[2])) == (["Region", "Fee"], [["Jeju", "6000"]])
    assert place_of(parsed, parsed.sheets[2], 2) == Place(line=2)


def test_a_row_that_starts_late_and_a_deleted_row():
    def row(texts, properties=""):
        cells = "".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in texts)
        return f"<w:tr><w:trPr>{properties}</w:trPr>{cells}</w:tr>"

    rows = row("abc") + row("xyz", "<w:del/>") + row("ef", '<w:gridBefore w:val="1"/>')
    assert parse("t.docx", raw_docx(f"<w:tbl>{rows}</w:tbl>")).lines == ["a | b | c", " | e | f"]


def test_a_list_that_a_style_numbers_keeps_its_numbers():
    def edit(document):
        for text, style in (("Ask.", "List Number"), ("Or not.", "List Bullet"), ("Wait.", "List Number")):
            document.add_paragraph(text, style)

    assert parse("t.docx", word(edit)).lines == ["1. Ask.", "- Or not.", "2. Wait."]


def test_levels_restarts_and_deleted_items_count_as_in_word():
    styles = '<w:style w:styleId="Sub"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    body = item("a", 1) + item("b", 1, 1) + paragraph("c", '<w:pStyle w:val="Sub"/>') + item("d", 1, 2)
    body += item("", 1, 0, "<w:rPr><w:del/></w:rPr>") + item("e", 1) + item("f", 1, 1) + item("g", 1, 3)
    body += item("h", 0) + item("i", 2) + item("j", 2)
    expected = "I. a|가) b|나) c|1.2.1 d|II. e|가) f|- g|h|V. i|VI. j"
    assert parse("t.docx", raw_docx(body, NUMBERING, styles)).lines == expected.split("|")


def test_numbers_are_spelled_in_each_style():
    cases = {(27, "a"): "aa", (14, "I"): "XIV", (21, "①"): "㉑", (23, "일"): "이십삼", (10, "一"): "十"}
    cases |= {(22, "1st"): "22nd", (3, "01"): "03", (15, "가"): "거", (99, "ㄱ"): "99"}
    assert {case: spell(*case) for case in cases} == cases


def test_links_footnotes_struck_words_and_text_boxes():
    def run(inside):
        return f"<w:r>{inside}</w:r>"

    box = f"<w:txbxContent>{paragraph('boxed')}</w:txbxContent>"
    pieces = [
        f'<w:hyperlink r:id="hyperlink" w:anchor="top">{run("<w:t>guide</w:t>")}</w:hyperlink>',
        run(
            '<w:fldChar w:fldCharType="begin"/><w:instrText> HYPERLINK "https://example.com/b" </w:instrText>'
        )
        + run('<w:t>form</w:t><w:fldChar w:fldCharType="end"/>'),
        run("<w:rPr><w:strike/></w:rPr><w:t>7</w:t>")
        + run('<w:t> 14 days</w:t><w:footnoteReference w:id="9"/>'),
        run(
            f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
        ),
    ]
    note = f'<w:footnote w:id="9">{paragraph("Members only")}</w:footnote>'
    assert parse("t.docx", raw_docx("".join(f"<w:p>{p}</w:p>" for p in pieces), footnotes=note)).lines == [
        "guide (https://example.com/a#top)",
        "form (https://example.com/b)",
        "~~7~~ 14 days[1]",
        "boxed",
        "[1] Members only",
    ]


def test_sections_and_tables_are_sheets_that_know_their_place():
    def edit(document):
        document.add_paragraph("Welcome.")
        document.add_heading("Orders", 1)
        document.add_heading("Refunds", 2)
        document.add_paragraph("Within 7 days.")
        document.add_page_break()
        document.add_heading("Fees", 2)
        table = fill(document.add_table(3, 2), [["Name", "Fee"], ["Old", "1"], ["New", "2"]])
        for cell in table.rows[1].cells:
            cell.paragraphs[0].runs[0].font.strike = True

    parsed = parse("t.docx", word(edit))
    sections, table = parsed.sheets
    assert (sections.name, sections.columns) == ("Sections", ["heading", "text", "page", "parent"])
    assert texts(sections) == [
        ["", "Welcome.", "1", ""],
        ["Refunds", "Within 7 days.", "1", "Orders"],
        ["Fees", "Name | Fee\n~~Old~~ | ~~1~~\nNew | 2", "2", "Orders"],
    ]
    assert table.notes[0] == 'From line 6 of the document, under "Fees".'
    assert [row.hidden for row in table.rows] == [True, False]
    assert [place_of(parsed, sections, 2), place_of(parsed, table, 3)] == [Place(line=3), Place(line=8)]
    # The sheets repeat the lines, so reading, searching and quoting meet each text once.
    assert view.grep(parsed, "Within", 0).endswith("[1 match]")
    assert locate(parsed, ["New | 2"]) == [Place(line=8)]


def test_korean_rules_are_parted_into_their_articles():
    lines = [
        "제1장 총칙",
        "제1조(목적) 이 규정은 환불을 정한다.",
        "제2조의2 (기간)",
        "7일로 한다.",
        "제1조에 따른다.",
    ]
    sections = parse("t.hwpx", hwpx("".join(map(hwpx_paragraph, lines)))).sheets[0]
    assert texts(sections) == [
        ["제1조(목적)", "이 규정은 환불을 정한다.", "", "제1장 총칙"],
        ["제2조의2 (기간)", "7일로 한다.\n제1조에 따른다.", "", "제1장 총칙"],
    ]


@pytest.mark.parametrize("make", [hwp, hwpx])
def test_hwp_gives_text_numbering_tables_and_links(make):
    parsed = parse("t.hwp", make())
    assert parsed.kind == "hwp"
    assert parsed.lines == [
        *("I. 환불 정책 😀", "1) 7일 안에 신청", "가. 영수증", "나. 상자", "2) 식품 제외", "~~옛 규정~~"),
        *("구분 | 지역 | 요금", "기본 | 서울 | 3000", "기본 | 제주 | 6000"),
        *("신청서 (https://example.com/form)[1]", "[1] 회원만"),
    ]
    assert texts(parsed.sheets[0])[0][0] == "I. 환불 정책 😀"
    assert texts(parsed.sheets[1]) == FEES


def test_a_presentation_is_read_by_slide():
    parsed = parse("t.pptx", slides())
    assert texts(parsed.sheets[0])[0] == [
        "환불 안내",
        "a) 7일 안에\nb) 신청 (https://example.com/form)\nNotes:\n천천히",
        "1",
        "",
    ]
    assert texts(parsed.sheets[1]) == FEES
    assert place_of(parsed, parsed.sheets[1], 3) == Place(line=9, page=2)
    assert parsed.notes == ["Hidden: slide 2."]


@pytest.mark.parametrize(
    ("text", "encoding", "cjk"),
    [
        ("환불은 3일 안에", "cp949", ("KSCms-UHC-H", "Korea1")),
        ("환불 안내", "utf-16-be", ("UniKS-UCS2-H", "Korea1")),
        ("返品は七日", "cp932", ("90ms-RKSJ-H", "Japan1")),
        ("退货说明", "gbk", ("GBK-EUC-H", "GB1")),
        ("退貨說明", "big5", ("ETen-B5-H", "CNS1")),
    ],
)
def test_a_pdf_with_a_predefined_character_map_and_no_font(text, encoding, cjk):
    page = f"BT /F 12 Tf 60 700 Td <{text.encode(encoding).hex()}> Tj ET"
    assert parse("t.pdf", drawn_pdf([page], cjk=cjk)).lines == [text]


@pytest.mark.parametrize("rotate", [0, 90])
def test_a_ruled_pdf_table_has_its_merged_and_wrapped_cells_over_pages(rotate):
    header = ["Plan", "Region", "Fee"]
    first = text_at(50, 750, "Delivery fees", 16) + text_at(
        50, 730, "These apply from March, to every order."
    )
    first += pdf_table(700, [header, [("Basic", 2, 1), "Seoul and\nIncheon", "3000"], [None, "Jeju", "6000"]])
    second = pdf_table(750, [header, [("Premium", 1, 2), None, "0"]]) + text_at(50, 600, "Returns", font="B")
    second += text_at(50, 580, "Returns are free.")
    pages = [page + text_at(300, 30, f"- {number} -") for number, page in enumerate((first, second), 1)]
    parsed = parse("t.pdf", drawn_pdf(pages, rotate=rotate))
    sections, table = parsed.sheets
    assert texts(table) == [
        ["Basic", "Seoul and Incheon", "3000"],
        ["Basic", "Jeju", "6000"],
        ["Premium", "Premium", "0"],
    ]
    assert [place_of(parsed, table, row.number).page for row in table.rows] == [1, 1, 2]
    assert [row[0::2] for row in texts(sections)] == [["Delivery fees", "1"], ["Returns", "2"]]
    assert texts(sections)[1][1] == "Returns are free."


def test_aligned_columns_are_a_table_but_a_list_is_not():
    page = pdf_table(700, [["Name", "Unit price"], ["Blue mug", "3"], ["Pen", "4"]], ruled=False)
    page += text_at(50, 550, "What to do, in this order, when a parcel has not come:")
    page += "".join(
        text_at(50, 500 - 15 * n, f"{n}.") + text_at(90, 500 - 15 * n, "Call us") for n in (1, 2, 3)
    )
    _, table = parse("t.pdf", drawn_pdf([page])).sheets
    assert (table.columns, texts(table)) == (["Name", "Unit price"], [["Blue mug", "3"], ["Pen", "4"]])
    assert converted(table, 1, type="integer") == [3, 4]


def test_a_link_in_a_pdf_keeps_its_address():
    data = drawn_pdf(
        [text_at(50, 700, "Open the guide today")], links=[((75, 695, 118, 712), "https://example.com/g")]
    )
    assert parse("t.pdf", data).lines == ["Open the guide (https://example.com/g) today"]
