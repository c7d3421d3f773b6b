"""What spreadsheets and exports hold besides plain values, and the formats that only pass for Excel's."""

import json
import struct
from email.message import EmailMessage

import pytest
from openpyxl.styles import Font

from deskhand.core.errors import BadInput
from deskhand.files import view
from deskhand.files.formats.compound import Compound
from deskhand.files.parsed import Cell
from deskhand.files.reading import parse
from deskhand.files.sheets.cells import column_converter, column_note
from deskhand.files.workbook import write_workbook
from deskhand.packs.config import FieldRule
from deskhand.records.cells import cell_reader, list_note, to_cell
from deskhand.records.fields import Field
from deskhand.records.names import split_names
from tests.files.documents import compound, edited
from tests.files.making import (
    converted,
    delimited,
    raw_xlsx,
    sheet_of,
    texts,
    unzipped,
    xlsx,
    zipped,
)
from tests.files.workbooks import GUIDE, MARKED, SITE, spreadsheet_xml, xml_cell

TAGS = {"type": "array", "items": {"type": "string"}}


@pytest.mark.parametrize("name", MARKED)
def test_links_and_struck_rows_in_every_format(name):
    sheet = sheet_of(MARKED[name](), name)
    assert converted(sheet, 1, type="string", format="uri")[:2] == [GUIDE, f"{SITE}b"]
    assert converted(sheet, 1, type="string") == [f"Open ({GUIDE})", f"Track ({SITE}b)", "old", "14 days"]
    assert [row.hidden for row in sheet.rows] == [False, False, True, False]
    assert sheet.notes == [
        "Struck through, and so left out: row 4.",
        "Struck-through words were left out: B5.",
    ]


def test_a_cell_link_in_an_xls():
    def record(kind, data):
        return struct.pack("<HH", kind, len(data)) + data

    stream, address = Compound(MARKED["t.xls"]()).read("Workbook"), f"{SITE}a\0".encode("utf-16-le")
    link = struct.pack(
        "<4H16sII16sI",
        1,
        1,
        0,
        0,
        bytes.fromhex("d0c9ea79f9bace118c8200aa004ba90b"),
        2,
        3,
        bytes.fromhex("e0c9ea79f9bace118c8200aa004ba90b"),
        len(address),
    )
    end = stream.rindex(record(0x0A, b""))
    data = compound({"Workbook": stream[:end] + record(0x1B8, link + address) + stream[end:]})
    assert texts(sheet_of(data, "t.xls"))[0][0] == f"a ({SITE}a)"


def test_each_kind_of_field_takes_its_part_of_a_link():
    def link(sheet):
        sheet["A1"].hyperlink = sheet["A2"].hyperlink = sheet["B2"].hyperlink = GUIDE
        sheet["C2"].hyperlink, sheet["D2"].hyperlink = "mailto:ann@example.com", "http://www.example.com/"

    sheet = sheet_of(xlsx([["state", "order", "mail", "site"], ["Live", 17, "Ann", "www.example.com"]], link))
    state, order, mail, site = sheet.rows[0].cells
    assert sheet.columns[0] == "state"
    for cell, schema, name, expected in [
        (state, {"enum": ["live"]}, "", "live"),
        (state, {"type": "string"}, "helpUrl", GUIDE),
        (state, {"type": "string"}, "curl", f"Live ({GUIDE})"),
        (Cell(state.text), {"type": "string"}, "url", GUIDE),
        (order, {"type": "integer"}, "", 17),
        (mail, {"type": "string", "format": "email"}, "", "ann@example.com"),
        (site, {"type": "string"}, "", "www.example.com"),
        (site, {"type": "string", "format": "uri"}, "", "http://www.example.com/"),
    ]:
        assert column_converter([cell], schema, name)(cell) == expected


def test_shared_unsaved_and_computed_link_formulas():
    def row(key, formula, value="<v>Go</v>"):
        return f'<row><c t="str"><v>{key}</v></c><c t="str">{formula}{value}</c></row>'

    rows = row("id", "", "<v>page</v>") + row(
        "a", f'<f t="shared" si="0">HYPERLINK("{SITE}"&amp;A2,"Go")</f>'
    )
    rows += row("b", '<f t="shared" si="0"/>') + row("c", f'<f>HYPERLINK("{GUIDE}","Read")</f>', "")
    sheet = sheet_of(raw_xlsx(rows + row("d", '<f>HYPERLINK(VLOOKUP(A5,X:Y,2),"Go")</f>')))
    assert [row[1] for row in texts(sheet)] == [f"Go ({SITE}a)", f"Go ({SITE}b)", f"Read ({GUIDE})", "Go"]
    assert sheet.notes == ["Read without the link, whose address a formula works out: B5."]


def test_one_struck_cell_leaves_its_row_in_but_struck_words_beside_a_number_do_not():
    def strike(sheet):
        sheet["C2"].font = sheet["B3"].font = Font(strike=True)
        sheet["B4"].font = Font(strike=False)

    sheet = sheet_of(xlsx([["no", "name", "price"], [1, "Mug", 5], [2, "Pen", 6], [3, "Cup", 7]], strike))
    assert [row.hidden for row in sheet.rows] == [False, True, False]
    assert "Struck through, but read as written: C2." in sheet.notes


def dated():
    def formats(sheet):
        sheet["A2"].number_format, sheet["B2"].number_format = "yyyy/m/d;@", "00000"

    return xlsx([["due", "zip"], [45720, 4524]], formats)


def test_hancom_writes_each_style_twice():
    parts = unzipped(dated())
    before, styles = parts["xl/styles.xml"].decode().split("<cellXfs")
    start = styles.index("<xf ")
    first = styles[start : styles.index("/>", start) + 2]
    twice = f"<mc:Choice>{first}</mc:Choice><mc:Fallback>{first}</mc:Fallback>"
    twice = f"<mc:AlternateContent>{twice}</mc:AlternateContent>"
    data = zipped(parts | {"xl/styles.xml": f"{before}<cellXfs{styles.replace(first, twice, 1)}"})
    assert texts(sheet_of(data)) == [["2025-03-04", "04524"]]


def test_the_habits_of_other_writers():
    transitional, strict = (
        "schemas.openxmlformats.org/officeDocument/2006",
        "purl.oclc.org/ooxml/officeDocument",
    )
    data = edited(
        edited(dated(), "xl/_rels/workbook.xml.rels", transitional, strict),
        "_rels/.rels",
        transitional,
        strict,
    )
    part = "xl/worksheets/sheet1.xml"
    google = edited(dated(), part, "<v>4524</v>", "<v>4.524E3</v>")
    for each in (edited(data, part, 't="n"><v>45720', 't="d"><v>2025-03-04'), google):
        assert texts(sheet_of(each)) == [["2025-03-04", "04524"]]
    for general in ("G/通用格式", "G/標準", "GENERAL"):
        assert texts(sheet_of(edited(dated(), "xl/styles.xml", '00000"', f'{general}"')))[0][1] == "4524"
    with pytest.raises(BadInput, match="picture"):
        converted(sheet_of('photo\n"=DISPIMG(""ID_1"",1)"'), 0, type="string")


GUARDED = {
    "'+82 10-0000-0001": "+82 10-0000-0001",
    "'- it's the first point": "- it's the first point",
    "'=SUM(A1)": "=SUM(A1)",
    "'@ann": "@ann",
    "'04524": "04524",
    '="01000000003"': "01000000003",
    '="5"" disk"': '5" disk',
    '=T("007")': "007",
    "\t0100": "0100",
    **{text: text for text in ("'90s music", "'+' 버튼", "'tis", "=A1", "=1", '="a"+B2')},
}


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_guards_are_taken_off(name):
    def as_text(sheet):
        for cell in sheet["A"]:
            cell.data_type = "s"

    rows = [["note", "id"], *([text, "x"] for text in GUARDED)]
    sheet = sheet_of(delimited(rows) if name == "t.csv" else xlsx(rows, as_text), name)
    assert converted(sheet, 0, type="string") == list(GUARDED.values())


def test_our_own_export_keeps_what_looks_like_a_guard_or_a_link():
    values = [*GUARDED, f"Open ({GUIDE})"]
    assert (
        converted(sheet_of(write_workbook({"S": (["a"], [[v] for v in values])})), 0, type="string") == values
    )


@pytest.mark.parametrize(
    ("column", "first", "said"),
    [
        (["kitchen;gift;sale"], ["kitchen", "gift", "sale"], ";"),
        (["a | b", "c"], ["a", "b"], "|"),
        (["red, large", "a;b", "c;d"], ["red, large"], ";"),
        (["a;b, c", "d, e", "f, g"], ["a;b", "c"], ","),
        (["Q&amp;A, help"], ["Q&amp;A", "help"], None),
        (['["a;b"]', "c, d"], ["a;b"], None),
    ],
)
def test_the_whole_column_decides_how_its_lists_are_parted(column, first, said):
    cells = list(map(Cell, column))
    assert column_converter(cells, TAGS)(cells[0]) == first
    assert column_note(cells, TAGS) == (said and f'lists are split at "{said}".')
    assert column_note(cells, {"type": "string"}) is None


def test_a_list_of_names_is_parted_in_the_same_way():
    field = Field(("tags",), {"type": "array", "items": {"type": "integer"}}, FieldRule(ref="tags"))
    cells = [Cell("vip; big, old"), Cell("a;b"), Cell(to_cell(field, ["x;y"]))]
    read = cell_reader(field, cells)
    assert [split_names(read(cell)) for cell in cells] == [["vip", "big, old"], ["a", "b"], ["x;y"]]
    assert list_note(field, cells) == 'lists are split at ";".'


PAGE = (
    "<meta charset=utf-8><table><tr><td>주문 목록</table><table><tr><td><table><tr><th>구분<th>내용<th>수량"
    '<tr><td rowspan=2>환불<td>3일&nbsp;안에<br>신청 &amp; 접수<td x:num="1234.5">1,235'
    '<tr style="display:none"><td><script>x</script>내일<td>007<tr><td colspan=2>배송<td>3</table></table>'
)


@pytest.mark.parametrize("encoding", ["utf-8", "cp949", "archive"])
def test_a_web_page_named_xls(encoding):
    archive = EmailMessage()
    archive["MIME-Version"] = "1.0"
    archive.set_content(PAGE, subtype="html", cte="quoted-printable")
    data = b"MIME-Version: 1.0\n" + archive.as_bytes() if encoding == "archive" else PAGE.encode(encoding)
    [sheet] = parse("orders.xls", data).sheets
    assert texts(sheet) == [
        ["환불", "3일 안에\n신청 & 접수", "1,235"],
        ["환불", "내일", "007"],
        ["배송", "배송", "3"],
    ]
    assert ([row.hidden for row in sheet.rows], sheet.rows[0].cells[2].value) == (
        [False, True, False],
        1234.5,
    )


def test_spreadsheet_xml_named_xls():
    rows = [
        xml_cell("name") + xml_cell("zip") + xml_cell("due"),
        xml_cell("환불", 'ss:MergeDown="1"')
        + xml_cell("4524", 'ss:StyleID="z"', "Number")
        + xml_cell("soon", kind="Number"),
        xml_cell("2025-03-04T00:00:00.000", 'ss:Index="3"', "DateTime"),
    ]
    hidden = "<WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions>"
    sheet = sheet_of(
        spreadsheet_xml(rows, '<Style ss:ID="z"><NumberFormat ss:Format="00000"/></Style>', hidden), "t.xls"
    )
    assert (texts(sheet), sheet.hidden) == ([["환불", "04524", "soon"], ["환불", "", "2025-03-04"]], True)


RECORDS = [
    {"name": "#N/A", "id": 9100000000000000017, "tags": ["a;b"]},
    {"name": " 끝", "live": True, "id": None},
]


@pytest.mark.parametrize(
    ("name", "text", "numbers"),
    [
        ("t.json", json.dumps(RECORDS, indent=1), [1, 2]),
        ("t.json", json.dumps({"total": 2, "data": {"items": RECORDS}}), [1, 2]),
        ("t.jsonl", json.dumps(RECORDS, indent=1), [1, 2]),
        ("t.jsonl", "\n\n".join(map(json.dumps, RECORDS)), [1, 3]),
        ("t.json", "\n".join(map(json.dumps, RECORDS)), [1, 2]),
    ],
)
def test_json_records_are_a_table(name, text, numbers):
    parsed = parse(name, text.encode())
    [sheet] = parsed.sheets
    assert (sheet.columns, [row.number for row in sheet.rows]) == (["name", "id", "tags", "live"], numbers)
    assert converted(sheet, 0, type="string") == ["#N/A", " 끝"]
    assert converted(sheet, 1, type="integer") == [9100000000000000017, None]
    assert (converted(sheet, 2, **TAGS), converted(sheet, 3, type="boolean")) == (
        [["a;b"], None],
        [None, True],
    )
    assert "name | id | tags | live" in view.read(parsed, None, None)
    assert parse(name, text.encode(), as_text=True).kind == "text"


def test_json_that_is_no_table_stays_text():
    for text in ('["a", "b"]', "[]", json.dumps({"about": "x" * 400, "steps": RECORDS})):
        assert parse("t.json", text.encode()).lines == [text]
    assert parse("t.jsonl", b'{"a": 1}\n{"a":\n').notes == ["Read as text, because line 2 is not valid JSON."]


PRICES = "name,price\nMug,5\nPen,6\n"
FAQ = "질문,답변\n배송은 언제 오나요?,내일 옵니다.\n환불되나요?,됩니다.\n"


@pytest.mark.parametrize(
    ("first", "second", "columns"),
    [
        (PRICES, "region,fee\nSeoul,3000\nJeju,6000", ["region", "fee"]),
        (
            PRICES,
            "Offices\n\ncity,street,manager\nSeoul,Main,Ann\nBusan,High,Bob",
            ["city", "street", "manager"],
        ),
        (
            PRICES,
            "Question,Answer,Category\nWhen?,Soon.,a\nWhere?,Here.,b\nWhy?,So.,c",
            ["Question", "Answer", "Category"],
        ),
        (FAQ, "용어집\n용어,뜻\n선불,먼저 냅니다.\n착불,받을 때 냅니다.", ["용어", "뜻"]),
        (FAQ, "지역,요금\n서울,3000", ["지역", "요금"]),
    ],
)
def test_two_tables_on_one_sheet_are_two_sheets(first, second, columns):
    rows = [line.split(",") if line else [] for line in f"{first}\n{second}".split("\n")]
    upper, other, lower = parse("t.xlsx", xlsx(rows, other=[["a"], ["b"]])).sheets
    assert texts(upper) == [line.split(",") for line in first.splitlines()[1:]]
    assert (other.name, lower.name, lower.columns) == ("other", "Sheet (2)", columns)
    assert lower.rows[-1].number == len(rows) and "row 5" in lower.notes[0] and "Sheet (2)" in upper.notes[-1]


@pytest.mark.parametrize(
    "text",
    [
        f"{PRICES}\nCup,7\nBag,8",
        f"{PRICES}\nGift,free\nBag,8",
        f"{PRICES}\nname,price\nBag,8",
        f"{FAQ}\n결제\n가격,만원입니다.\n카드 되나요?,됩니다.",
        "name,team,note\nAnn,Sales,new\nBob,Support,\n\nCat,Sales\nDan,Billing",
        "name,team\n\nAnn,Sales\n\nBob,Support",
        f"Team,Support\nDate,2025-03-04\n\n{PRICES}",
    ],
)
def test_blank_rows_alone_do_not_end_a_table(text):
    assert len(parse("t.csv", text.encode()).sheets) == 1


HEAD = "<tr><th>name<th>note"
MUG, CAP = "<tr><td>Mug<td>1", "<tr><td>Cap<td>2"


@pytest.mark.parametrize(
    ("page", "note"),
    [
        (f"Order list<br><table>{HEAD}{MUG}{CAP}</table>", ""),
        (f"<table>{HEAD}</table><div><table>{MUG}{CAP}</table></div>", ""),
        (f"<table><thead>{HEAD}</thead><tfoot><tr><td>Total<td>3</tfoot><tbody>{MUG}{CAP}</table>", "Total"),
        (f"<table>{HEAD}<tr><td hidden>17<td>Mug<td>1{CAP}</table>", "hides"),
        (f"<table>{HEAD}{MUG}<tr hidden><td>Old<td>0{CAP}</table>", "Hidden"),
        (f"<table>{HEAD}{MUG}<tbody style='display: none'><tr><td>Old<td>0</tbody>{CAP}</table>", "Hidden"),
        (f"<table>{HEAD}<tr><td>M<span style='display:none'>ug</span><td>1{CAP}</table>", ""),
        (
            f"<table>{HEAD}<tr><td><input type=checkbox value=9><input value=Mug>"
            f"<td><select><option>0<option selected>1<option>2</select>{CAP}</table>",
            "",
        ),
        (f"<table>{HEAD}{MUG}{CAP}", "cut short"),
    ],
)
def test_a_web_page_is_read_as_a_browser_shows_it(page, note):
    [sheet] = parse("list.xls", page.encode()).sheets
    shown = [[cell.text for cell in row.cells] for row in sheet.rows if not row.hidden]
    assert (sheet.columns, shown) == (["name", "note"], [["Mug", "1"], ["Cap", "2"]])
    assert [note in each for each in sheet.notes] == [True] * bool(note)


def test_a_hidden_column_of_a_web_page_is_read_and_named():
    page = b"<table><tr><th hidden>id<th>name<tr><td hidden>17<td>Mug</table>"
    [sheet] = parse("list.xls", page).sheets
    assert texts(sheet) == [["17", "Mug"]] and "hidden" in sheet.notes[0].lower()


def test_a_picture_in_a_wps_cell_is_not_taken_for_text():
    formula = 'DISPIMG("ID_1",1)'
    picture = f'<c t="str"><f>_xlfn.{formula}</f><v>={formula}</v></c>'
    rows = f'<row><c t="str"><v>photo</v></c></row><row>{picture}</row>'
    cell = parse("a.xlsx", raw_xlsx(rows)).sheets[0].rows[-1].cells[0]
    with pytest.raises(BadInput, match="picture"):
        column_converter([cell], {"type": "string"})(cell)
