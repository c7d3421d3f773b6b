"""A stored reading gives what the reader gave, whether its rows were packed or not."""

import io
from dataclasses import replace
from datetime import date, datetime, time, timedelta

import pytest

from deskhand.core.phrases import Phrase
from deskhand.files import quotes, view
from deskhand.files.formats import decoding, grid
from deskhand.files.packing import packed
from deskhand.files.parsed import EMPTY, Cell
from deskhand.files.reading import parse
from deskhand.files.readings import form
from deskhand.files.readings.container import Container
from tests.files.making import pdf, xlsx

LONG = "긴 글 " * 900
BODY = [f"{n},{LONG if n % 11 == 0 else '보통'},{'#N/A' if n % 7 == 0 else ''}" for n in range(40)]
ODD = [" 앞,'=1,-3", '끝\0,="007", ', '"두\r\n줄",,', "번호,내용,비고"]


def merged(sheet):
    sheet.merge_cells("B3:B5")
    sheet.row_dimensions[6].hidden = True
    sheet["C4"].hyperlink = "https://example.com/a"


FILES = {
    "a.csv": "\r\n".join(["FAQ", "", "번호,내용,비고", *BODY[:20], *ODD, *BODY[20:], "", "※ 끝"]).encode(),
    "margin.csv": ",,name,,price\n".encode("utf-16") + ",,컵,,5\n".encode("utf-16-le") * 30,
    "a.txt": "\n".join(BODY).encode("cp949"),
    "a.pdf": pdf([["One", "two"], ["three"]]),
    "a.xlsx": xlsx(
        [["id", "name", "day"], *([n, f"name {n}", date(2024, 1, n)] for n in range(1, 25))],
        merged,
        Empty=[],
        More=[["a", "b"], *([n, LONG] for n in range(9))],
    ),
}


def stored(parsed):
    form.write(parsed, output := io.BytesIO())
    return Container.of_file(output)


@pytest.mark.parametrize("name", FILES)
def test_a_reading_gives_the_same_rows_pages_and_places(name, monkeypatch):
    plain = parse(name, FILES[name])
    # What happens only in a large file now happens all the time.
    monkeypatch.setattr(grid, "_UNPACKED_CELLS", 0)
    monkeypatch.setattr(decoding, "_PIECE_BYTES", 37)
    monkeypatch.setattr(form, "_BLOCK_BYTES", 200)
    monkeypatch.setattr(view, "_MARK_EVERY", 4)
    reading = stored(parse(name, FILES[name]))
    loaded, opened = form.loaded(reading), form.opened(reading)
    for sheet in loaded.sheets:
        sheet.asides = [replace(row, cells=tuple(row.cells)) for row in sheet.asides]
    assert replace(loaded, marks=(), weight=plain.weight) == plain
    assert view.grep(opened, "보통|name 2|two", 1) == view.grep(plain, "보통|name 2|two", 1)
    for start in range(1, 70):
        assert view.read(opened, start, 3) == view.read(plain, start, 3)
    units = list(quotes._units(plain))
    for place, _ in units:
        number = place.row or place.line
        near = [u for u in units if u[0].sheet == place.sheet and abs((u[0].row or u[0].line) - number) <= 2]
        assert quotes.around(opened, place, 2) == near


def test_every_kind_of_cell_survives_packing():
    values = [
        True,
        0,
        2**70,
        1.0,
        "",
        date(2024, 1, 2),
        datetime(2024, 1, 2),
        time(1, 2),
        timedelta(-1, 2, 3),
    ]
    cells = [*(Cell("x", each) for each in values), Cell(""), EMPTY, Cell("\ud800\n", link="l")]
    found = list(packed([*cells, Cell("e", error=Phrase("bad", "나쁨"))]))
    assert found.pop().error.ko == "나쁨"
    assert [(each, type(each.value), each is EMPTY) for each in found] == [
        (each, type(each.value), each is EMPTY) for each in cells
    ]


def test_one_row_of_a_long_sheet_fetches_little_of_it():
    rows = "".join(f"{n},{n * 2654435761 % 2**32:x} {'가' * 200}{n**7}\n" for n in range(12_000))
    form.write(parse("a.csv", f"id,text\n{rows}".encode()), output := io.BytesIO())
    data, fetched = output.getvalue(), []

    def read(start, length):
        fetched.append(length)
        return data[start : start + length]

    assert "\n11001: 10999 | " in view.read(form.opened(Container.open(read)), 11_001, 1)
    assert len(fetched) <= 4 and sum(fetched) < len(data) / 3
