"""Small files for the tests, written by other libraries than those that read them."""

import csv
import io
import zipfile

import openpyxl
import pypdf
import pytest
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from deskhand.core.errors import Problem
from deskhand.files.reading import parse
from deskhand.files.sheets.cells import column_converter


def xlsx(rows, edit=None, **more_sheets):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for name, more in more_sheets.items():
        sheet = book.create_sheet(name)
        for row in more:
            sheet.append(row)
    if edit:
        edit(book.active)
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


def delimited(rows, **dialect):
    output = io.StringIO()
    csv.writer(output, **dialect).writerows(rows)
    return output.getvalue()


def zipped(parts):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return output.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def raw_xlsx(rows_xml, prolog=""):
    sheet = f"{prolog}<worksheet><sheetData>{rows_xml}</sheetData></worksheet>"
    return zipped(unzipped(xlsx([])) | {"xl/worksheets/sheet1.xml": sheet})


def ods(rows_xml, **more_parts):
    content = f'<office:body><table:table table:name="S">{rows_xml}</table:table></office:body>'
    return zipped(
        {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content} | more_parts
    )


def pdf(pages, **encryption):
    """Each page is a list of lines."""
    writer = pypdf.PdfWriter()
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})
    for lines in pages:
        page = writer.add_blank_page(600, 800)
        page["/Resources"][NameObject("/Font")] = DictionaryObject({NameObject("/F"): font})
        stream = StreamObject()
        stream.set_data(
            f"BT /F 12 Tf 20 TL 50 750 Td {' '.join(f'({line}) Tj T*' for line in lines)} ET".encode()
        )
        page.replace_contents(stream)
    if encryption:
        writer.encrypt(algorithm="AES-128", **encryption)
    output = io.BytesIO()
    writer.write(output)
    return output.getvalue()


def sheet_of(content, name=None):
    data = content.encode() if isinstance(content, str) else content
    return parse(name or ("t.xlsx" if data.startswith(b"PK") else "t.csv"), data).sheets[0]


def texts(sheet):
    return [[cell.text for cell in row.cells] for row in sheet.rows]


def converted(sheet, index, **schema):
    cells = [row.cells[index] for row in sheet.rows]
    return list(map(column_converter(cells, schema), cells))


def refusal(name, data):
    with pytest.raises(Problem) as raised:
        parse(name, data)
    return raised.value
