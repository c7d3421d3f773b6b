"""Makes a Sheet of a Grid: header, data rows of one width, and notes on all that was set aside."""

from collections import Counter

from ..formats.grid import Grid
from ..notes import quote, spans
from ..parsed import EMPTY, Row, Sheet, column_letter
from .header import TOTAL, Top, end_of_table, filled


def make_sheet(grid: Grid) -> Sheet:
    sheet = Sheet(grid.name, None, [], [], grid.hidden)
    if grid.hidden:
        sheet.notes.append("The sheet is hidden.")
    if not grid.rows:
        return sheet
    grid.rows.sort(key=lambda row: row.number)
    grid.fill_down()
    header = _take_own_table(sheet, grid.rows) or _find_table(sheet, grid)
    if header:
        sheet.header_row = header.number
    else:
        sheet.notes.append("No header row was found, so columns are named by their letters.")
    _square(sheet, grid, header)
    _note_doubts(sheet, grid)
    return sheet


def _take_own_table(sheet: Sheet, rows: list[Row]) -> Row | None:
    """`write_workbook` marks its header as verbatim text, so nothing about an export is left to judgement."""
    header = rows[0]
    if not isinstance(header.cells[filled(header)[0]].value, str):
        return None
    sheet.rows = rows[1:]
    return header


def _find_table(sheet: Sheet, grid: Grid) -> Row | None:
    top = Top(grid.rows, {merge.top for merge in grid.merges if merge.right > merge.left})
    start = top.start()
    header = grid.rows[start] if top.is_header(start) else None
    body = grid.rows[start + 1 if header else start :]
    _set_aside(sheet, grid.rows[:start], "above the table")
    if header and top.has_units(start):
        _set_aside(sheet, [body.pop(0)], "for giving only units")
    end = end_of_table(body, len(filled(grid.rows[start])))
    _set_aside(sheet, body[end:], "below the table")
    sheet.rows = body[:end]
    if header:
        _drop_repeats(sheet, header)
    return header


def _set_aside(sheet: Sheet, rows: list[Row], why: str) -> None:
    if rows:
        sheet.asides += rows
        first = quote(" ".join(cell.text[:100] for cell in rows[0].cells))
        sheet.notes.append(f"Left out {spans('row', [row.number for row in rows])} {why}: {first}.")


def _drop_repeats(sheet: Sheet, header: Row) -> None:
    """Tables that were pasted together, or laid out for print, repeat their header."""
    repeats = [
        row for row in sheet.rows if row.cells[-1].text == header.cells[-1].text and row.cells == header.cells
    ]
    if repeats and len(filled(header)) > 1:
        _set_aside(sheet, repeats, "for repeating the header")
        numbers = {row.number for row in repeats}
        sheet.rows = [row for row in sheet.rows if row.number not in numbers]


def _square(sheet: Sheet, grid: Grid, header: Row | None) -> None:
    """Pads the rows to one width, drops the empty margin on the left, and names the columns."""
    table = [header, *sheet.rows] if header else sheet.rows
    width = max(len(row.cells) for row in table)
    grid.budget.spend(0, sum(width - len(row.cells) for row in table))
    for row in table:
        if len(row.cells) < width:
            row.cells = (*row.cells, *[EMPTY] * (width - len(row.cells)))
    grid.fill_across(sheet.rows)
    used = [any(row.cells[index] is not EMPTY for row in table) for index in range(width)]
    sheet.first_column = used.index(True)
    unnamed = []
    for index in range(sheet.first_column, width):
        name = header.cells[index].text if header else ""
        if used[index] and not name:
            name = f"Column {column_letter(index)}"
            unnamed.append(index)
        sheet.columns.append(name)
    if header and unnamed:
        first = next(row for row in sheet.rows if row.cells[unnamed[0]] is not EMPTY)
        place = f"{column_letter(unnamed[0])}{first.number}"
        sheet.notes.append(f"No header over {_letters(unnamed)}; the first such value is in {place}.")
    if sheet.first_column:
        for row in sheet.rows:
            row.cells = row.cells[sheet.first_column :]


def _note_doubts(sheet: Sheet, grid: Grid) -> None:
    if hidden_rows := [row.number for row in sheet.rows if row.hidden]:
        sheet.notes.append(f"Hidden or filtered out: {spans('row', hidden_rows)}.")
    indexes = range(sheet.first_column, sheet.first_column + len(sheet.columns))
    if hidden := [index for index in indexes if index in grid.hidden_columns]:
        sheet.notes.append(f"Hidden: {_letters(hidden)}.")
    if repeated := [name for name, count in Counter(sheet.columns).items() if name and count > 1]:
        sheet.notes.append(f"More than one column is headed {', '.join(map(quote, repeated[:5]))}.")
    if len(sheet.rows) > 1 and len(sheet.columns) > 1:
        last = sheet.rows[-1]
        texts = [cell.text.strip() for cell in last.cells if cell is not EMPTY]
        if TOTAL.fullmatch(texts[0]):
            sheet.notes.append(f"Row {last.number} looks like a total, and is kept as data.")
        elif len(texts) == 1 and len(filled(sheet.rows[-2])) > 1:
            sheet.notes.append(
                f"Row {last.number} has only one cell, {quote(texts[0])}, and is kept as data."
            )


def _letters(indexes: list[int]) -> str:
    listed = ", ".join(map(column_letter, indexes[:8])) + (", …" if len(indexes) > 8 else "")
    return f"column{'s' if len(indexes) > 1 else ''} {listed}"
