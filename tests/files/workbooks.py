"""One table with links and struck cells, as each format of workbook stores it."""

import io

import xlsxwriter
import xlwt

from tests.files.documents import saved
from tests.files.making import ods

GUIDE, SITE = "https://example.com/guide", "https://example.com/"


def marked_xlsx():
    output = io.BytesIO()
    with xlsxwriter.Workbook(output) as book:
        sheet, struck = book.add_worksheet(), book.add_format({"font_strikeout": True})
        sheet.write_column(0, 0, ["name", "a", "b"])
        sheet.write(0, 1, "page")
        sheet.write_url(1, 1, GUIDE, string="Open")
        sheet.write_formula(2, 1, f'=HYPERLINK("{SITE}"&A3,"Track")', value="Track")
        sheet.write_row(3, 0, ["c", "old"], struck)
        sheet.write(4, 0, "d")
        sheet.write_rich_string(4, 1, struck, "7", " 14 days")
    return output.getvalue()


def marked_xls():
    book = xlwt.Workbook()
    sheet, struck = book.add_sheet("S"), xlwt.easyxf("font: struck_out on")
    for number, text in enumerate(["name", "a", "b"]):
        sheet.write(number, 0, text)
    sheet.write(0, 1, "page")
    sheet.write(1, 1, xlwt.Formula(f'HYPERLINK("{GUIDE}";"Open")'))
    sheet.write(2, 1, xlwt.Formula(f'HYPERLINK("{SITE}"&A3;"Track")'))
    sheet.write(3, 0, "c", struck)
    sheet.write(3, 1, "old", struck)
    sheet.write(4, 0, "d")
    sheet.write_rich_text(4, 1, [("7", struck.font), (" 14 days", xlwt.Font())])
    return saved(book)


def marked_ods():
    def cell(text, attributes=""):
        return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"

    struck = 'table:style-name="x"'
    rows = [
        cell("name") + cell("page"),
        cell("a") + cell(f'<text:a xlink:href="{GUIDE}">Open</text:a>'),
        cell("b") + cell("Track", f"""table:formula='of:=HYPERLINK("{SITE}"&amp;[.A3];"Track")'"""),
        cell("c", struck) + cell("old", struck),
        cell("d") + cell('<text:span text:style-name="x">7</text:span> 14 days'),
    ]
    line = '<style:text-properties style:text-line-through-style="solid"/>'
    style = f'<style:style style:name="x">{line}</style:style>'
    return ods("".join(f"<table:table-row>{row}</table:table-row>" for row in rows), **{"styles.xml": style})


def marked_html():
    return (
        "<html><style>.x {text-decoration: line-through}</style><table><tr><th>name<th>page"
        f'<tr><td>a<td><a href="{GUIDE}">Open</a><tr><td>b<td>=HYPERLINK("{SITE}b","Track")'
        '<tr class="x"><td>c<td>old<tr><td>d<td><del>7</del> 14 days</table>'
    ).encode()


def spreadsheet_xml(rows, styles="", after=""):
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    table = "".join(row if row.startswith("<Row") else f"<Row>{row}</Row>" for row in rows)
    return (
        f'\n<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}"><Styles>{styles}</Styles>'
        f'<Worksheet ss:Name="S"><Table>{table}</Table>{after}</Worksheet></Workbook>'
    ).encode()


def xml_cell(text, attributes="", kind="String"):
    return f'<Cell {attributes}><Data ss:Type="{kind}">{text}</Data></Cell>'


def marked_xml():
    rows = [
        xml_cell("name") + xml_cell("page"),
        xml_cell("a") + xml_cell("Open", f'ss:HRef="{GUIDE}"'),
        xml_cell("b") + xml_cell("Track", f"""ss:Formula='=HYPERLINK("{SITE}"&amp;RC[-1],"Track")'"""),
        xml_cell("c", 'ss:StyleID="x"') + xml_cell("old", 'ss:StyleID="x"'),
        xml_cell("d") + xml_cell("<S>7</S> 14 days"),
    ]
    return spreadsheet_xml(rows, '<Style ss:ID="x"><Font ss:StrikeThrough="1"/></Style>')


MARKED = {
    "t.xlsx": marked_xlsx,
    "t.xls": marked_xls,
    "t.ods": marked_ods,
    "page.xls": marked_html,
    "t.xml": marked_xml,
}
