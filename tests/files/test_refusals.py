"""What cannot be read is refused with its reason, and nothing else is ever raised."""

import contextlib
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.core.errors import BadInput, TooLarge
from deskhand.core.text import language_of
from deskhand.files import view
from deskhand.files.formats import limits
from deskhand.files.reading import parse
from tests.files.documents import drawn_pdf, hwp, hwp_paragraph, hwpx, image, record
from tests.files.making import ods, pdf, raw_xlsx, refusal, unzipped, xlsx, zipped
from tests.support.needs import public_data

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
SMALL = xlsx([["a", "b"], [1, "x"], [2.5, True]], lambda sheet: sheet.merge_cells("A2:A3"))


def repeated(rows, columns):
    cell = (
        f'<table:table-cell table:number-columns-repeated="{columns}"><text:p>x</text:p></table:table-cell>'
    )
    return ods(f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>')


CASES = {
    "nothing.csv": (lambda: b"", "empty_file"),
    "spaces.txt": (lambda: b" \r\n", "empty_file"),
    "bom.csv": (lambda: b"\xef\xbb\xbf", "empty_file"),
    "commas.csv": (lambda: b",,\n,,\n", "empty_file"),
    "blank.xlsx": (lambda: xlsx([]), "empty_file"),
    "cut.xlsx": (lambda: SMALL[:-200], "corrupt_file"),
    "text.xlsx": (lambda: b"a,b\n1,2\n", "corrupt_file"),
    "cut.pdf": (lambda: b"%PDF-1.7\n1 0 obj", "corrupt_file"),
    "entities.xlsx": (lambda: raw_xlsx("", '<!DOCTYPE a [<!ENTITY b "c">]>'), "corrupt_file"),
    "unclosed.csv": (lambda: b'a,b\n1,"x\n2,y\n', "bad_quoting"),
    "nested.xlsx": (lambda: raw_xlsx("<a>" * 500_000 + "</a>" * 500_000), "corrupt_file"),
    "photo.png": (lambda: b"\x89PNG\r\n\x1a\n" + bytes(20), "corrupt_file"),
    "program.bin": (lambda: bytes(range(256)) * 4, "unsupported_file"),
    "archive.zip": (lambda: zipped({"a.csv": "a,b"}), "unsupported_file"),
    "page.xls": (lambda: b"<html><table></table></html>", "unsupported_file"),
    "old.doc": (lambda: OLE + "WordDocument\0".encode("utf-16-le"), "unsupported_file"),
    "blank.pdf": (lambda: pdf([[], []]), "empty_file"),
    "locked.pdf": (lambda: pdf([["x"]], user_password="secret"), "password_protected"),
    "locked.xlsx": (lambda: OLE + "EncryptedPackage\0".encode("utf-16-le"), "password_protected"),
    "locked.ods": (
        lambda: ods("", **{"META-INF/manifest.xml": "<m:encryption-data/>"}),
        "password_protected",
    ),
    "big.txt": (lambda: bytes(limits.MAX_BYTES + 1), "file_too_large"),
    "filler.xlsx": (lambda: raw_xlsx(" " * 30 * limits.MB), "too_large_unpacked"),
    "corner.xlsx": (
        lambda: raw_xlsx('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'),
        "too_many_columns",
    ),
    "wide.ods": (lambda: repeated(1, 10**9), "too_many_columns"),
    "long.ods": (lambda: repeated(10**9, 1), "too_many_rows"),
    "full.ods": (lambda: repeated(100_000, 1_000), "too_many_cells"),
    "locked.hwp": (lambda: hwp(flags=1 | 2), "password_protected"),
    "locked.hwpx": (lambda: hwpx(**{"META-INF/manifest.xml": "<m:encryption-data/>"}), "password_protected"),
    "shared.hwp": (lambda: hwp(flags=1 | 4), "distribution_only"),
    "shared.hwpx": (
        lambda: hwpx(**{"Contents/content.hpf": '<package h:distribution="1"/>'}),
        "distribution_only",
    ),
    "old.hwp": (lambda: b"HWP Document File V3.00 \x1a", "unsupported_file"),
    "cut.hwp": (lambda: hwp({"DocInfo": b"", "BodyText/Section0": hwp_paragraph("가")[:-3]}), "corrupt_file"),
    "filler.hwp": (lambda: hwp({"DocInfo": bytes(21 * limits.MB)}), "too_large_unpacked"),
    "nested.hwp": (
        lambda: hwp({"DocInfo": b"".join(record(17, level) for level in range(101))}),
        "too_deeply_nested",
    ),
    "nested.hwpx": (lambda: hwpx("<hp:p>" * 300 + "</hp:p>" * 300), "corrupt_file"),
    "nested.json": (lambda: b"[" * 100_000, "too_deeply_nested"),
    "nested.xls": (lambda: b"<table><tr><td>" * 100, "too_deeply_nested"),
    "wide.xls": (lambda: b"<table><tr><td colspan=2000>a<td>b", "too_many_columns"),
    "wide.json": (lambda: b"[{%s}]" % b",".join(b'"%d":1' % key for key in range(2_001)), "too_many_columns"),
    "full.json": (lambda: b"[" + b"[]," * 7_000_000, "too_many_cells"),
    "filler.pdf": (lambda: drawn_pdf([" " * 80 * limits.MB]), "too_large_unpacked"),
    "vast.png": (lambda: image((8_000, 8_000), mode="1", colour=0), "too_many_pixels"),
    "photo.heic": (lambda: b"\0\0\0\x18ftypheic", "unsupported_file"),
    "lines.txt": (lambda: b"a\n" * (limits.LINES.most + 1), "too_many_lines"),
}


@pytest.mark.parametrize("name", CASES)
def test_refusal(name):
    make, code = CASES[name]
    problem = refusal(name, make())
    assert problem.code == code
    assert language_of(problem.detail.ko) == "ko" and problem.detail.isascii()
    assert isinstance(problem, TooLarge if "too_" in code else BadInput)


def test_an_unclosed_quote_is_located():
    assert "Row 3" in refusal("t.csv", b'a,b\n1,x\n2,"y\n3,z\n').detail


def test_the_row_limit_is_exact():
    rows = "id\n" + "x\n" * limits.MAX_ROWS
    assert len(parse("t.csv", rows.encode()).sheets[0].rows) == limits.MAX_ROWS
    assert refusal("t.csv", f"{rows}x\n".encode()).code == "too_many_rows"


def test_a_far_row_and_a_merge_over_the_whole_sheet_cost_nothing():
    rows = '<row r="1"><c><v>1</v></c></row><row r="1048576"><c><v>2</v></c></row>'
    rows += '<mergeCell ref="B1:XFD1048576"/>'
    assert [row.number for row in parse("t.xlsx", raw_xlsx(rows)).sheets[0].rows] == [1, 1048576]


def read_or_refuse(name, data):
    with contextlib.suppress(BadInput, TooLarge):
        parsed = parse(name, data)
        assert view.read(parsed, None, None).encode()
        assert view.grep(parsed, ".", 1).encode()


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.sampled_from(["t.csv", "t.txt", "t.xls", "t.xlsx", "t.pdf", ""]),
    st.sampled_from([b"", b"PK\x03\x04", OLE, b"%PDF-1.4\n", b"\xff\xfe"]),
    st.binary(max_size=200),
)
def test_arbitrary_bytes_are_read_or_refused(name, magic, data):
    read_or_refuse(name, magic + data)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.sampled_from(sorted(unzipped(SMALL))), st.integers(0, 2_000), st.text('0129AZ"<>-. ', max_size=3))
def test_a_damaged_workbook_is_read_or_refused(part, at, damage):
    parts = unzipped(SMALL)
    at %= len(parts[part])
    read_or_refuse(
        "t.xlsx", zipped(parts | {part: parts[part][:at] + damage.encode() + parts[part][at + 1 :]})
    )


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(
    st.lists(
        st.lists(st.sampled_from(["", "", "질문", "x", "1", "2024", "※ a", "#N/A"]), max_size=6), max_size=9
    )
)
def test_every_row_of_any_layout_is_accounted_for(rows):
    filled = [number for number, row in enumerate(rows, 1) if any(row)]
    if filled:
        sheet = parse("t.csv", "\n".join(map(",".join, rows)).encode("utf-16")).sheets[0]
        numbers = [row.number for row in (*sheet.rows, *sheet.asides)]
        assert sorted(numbers + ([sheet.header_row] if sheet.header_row else [])) == filled
        assert all(len(row.cells) == len(sheet.columns) for row in sheet.rows)
        assert not sheet.asides or any("Left out" in note for note in sheet.notes)


def test_an_xls_whose_sectors_form_a_ring_is_refused():
    data = public_data("sheets/date_1904.xls").read_bytes()
    chain = struct.pack("<4i", 1, 2, 3, 4)
    assert "loop" in refusal("t.xls", data.replace(chain, struct.pack("<4i", 1, 2, 3, 0))).detail
