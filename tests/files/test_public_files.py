"""Fifteen public files against their recorded readings."""

import json
import re

import pytest

from deskhand.files.reading import parse
from tests.support.needs import public_data

# Where the reading is deliberately not what a spreadsheet program shows.
DIFFERENT = {
    ("preserve-formatting.xlsx", "H2"): "2040-05-20",  # dates are ISO 8601, not `20-May`
    ("missing-v-node-xlsx.xlsx", "C2"): "=A2 + B2",  # formulas are never computed
}


def read(name):
    return parse(name, public_data(f"sheets/{name}").read_bytes())


@pytest.mark.parametrize("index", range(15))
def test_reads_as_recorded(index):
    entry = json.loads(public_data("sheets/manifest.json").read_text(encoding="utf-8"))["files"][index]
    right, parsed = entry["right_reading"], read(entry["file"])
    sheet = parsed.sheets[0]
    if right["sheets"]:
        assert [each.name for each in parsed.sheets] == right["sheets"]
    assert [each.name for each in parsed.sheets if each.hidden] == right.get("hidden_sheets", [])
    assert sheet.header_row == right["header_row"]
    if right["header"]:
        assert sheet.columns == right["header"]
    numbers = [row.number for row in sheet.rows]
    assert (numbers[0], numbers[-1]) == (right["first_data_row"], right["last_data_row"])
    assert len(numbers) == right["data_rows"]
    seen = {row.number: [cell.text for cell in row.cells] for row in sheet.rows}
    seen[sheet.header_row] = sheet.columns
    for cell in right["cells"]:
        letter, number = re.fullmatch(r"([A-Z])(\d+)", cell["cell"]).groups()
        expected = DIFFERENT.get((entry["file"], cell["cell"]), cell["shown"])
        assert seen[int(number)][ord(letter) - ord("A")] == expected


def test_notes_strewn_around_a_second_sheet_are_left_out():
    sheet = read("deaths.xls").sheets[1]
    assert (sheet.header_row, len(sheet.rows)) == (5, 10)
    assert "rows 16-19" in sheet.notes[1]


def test_errors_and_unsaved_formulas_are_marked_unusable():
    assert all(row.cells[0].error for row in read("errors.xlsx").sheets[0].rows)
    assert "no saved value" in read("missing-v-node-xlsx.xlsx").sheets[0].rows[0].cells[2].error
