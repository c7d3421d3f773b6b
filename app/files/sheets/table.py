"""Makes a Sheet of a Grid: header, data rows of one width, and notes on all that was set aside."""

from collections import Counter

from ...core.phrases import Phrase
from ..formats.grid import Grid
from ..notes import ROW, quote, spans
from ..parsed import EMPTY, Row, Sheet, column_letter
from .header import TOTAL, Top, end_of_table, filled


def make_sheet(grid: Grid) -> Sheet:
    sheet = Sheet(grid.name, None, [], [], grid.hidden)
    if grid.hidden:
        sheet.notes.append(Phrase("The sheet is hidden.", "숨겨진 시트입니다."))
    if not grid.rows:
        return sheet
    grid.rows.sort(key=lambda row: row.number)
    grid.fill_down()
    header = _find_table(sheet, grid)
    if header:
        sheet.header_row = header.number
    else:
        sheet.notes.append(
            Phrase(
                "No header row was found, so columns are named by their letters.",
                "머리글 행을 찾지 못해 열 문자를 열 이름으로 씁니다.",
            )
        )
    _square(sheet, grid, header)
    _note_doubts(sheet, grid)
    return sheet


def _find_table(sheet: Sheet, grid: Grid) -> Row | None:
    # `write_workbook` marks its header as verbatim text, so nothing about an export is left to judgement.
    if isinstance(grid.rows[0].cells[filled(grid.rows[0])[0]].value, str):
        sheet.rows = grid.rows[1:]
        return grid.rows[0]
    top = Top(grid.rows, {merge.top for merge in grid.merges if merge.right > merge.left})
    start = top.start()
    header = grid.rows[start] if top.is_header(start) else None
    body = grid.rows[start + 1 if header else start :]
    _set_aside(sheet, grid.rows[:start], Phrase("above the table", "표 위에 있는"))
    if header and top.has_units(start):
        _set_aside(sheet, [body.pop(0)], Phrase("for giving only units", "단위만 적힌"))
    end = end_of_table(body, len(filled(grid.rows[start])))
    _set_aside(sheet, body[end:], Phrase("below the table", "표 아래에 있는"))
    sheet.rows = body[:end]
    if header:
        _drop_repeats(sheet, header)
    return header


def _set_aside(sheet: Sheet, rows: list[Row], why: Phrase) -> None:
    if rows:
        sheet.asides += rows
        first = quote(" ".join(cell.text[:100] for cell in rows[0].cells))
        which = spans(ROW, [row.number for row in rows])
        sheet.notes.append(
            Phrase(f"Left out {which} {why}: {first}.", f"{why.ko} {which.ko}은 제외했습니다: {first}")
        )


def _drop_repeats(sheet: Sheet, header: Row) -> None:
    """Leaves out the copies of the header in a table that was pasted together or laid out for print."""
    last = header.cells[-1].text
    repeats = [row for row in sheet.rows if row.cells[-1].text == last and row.cells == header.cells]
    if repeats and len(filled(header)) > 1:
        _set_aside(sheet, repeats, Phrase("for repeating the header", "머리글이 반복된"))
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
        place, which = f"{column_letter(unnamed[0])}{first.number}", _letters(unnamed)
        sheet.notes.append(
            Phrase(
                f"No header over {which}; the first such value is in {place}.",
                f"{which.ko}에 머리글이 없습니다. 첫 값은 {place} 셀에 있습니다.",
            )
        )
    if sheet.first_column:
        for row in sheet.rows:
            row.cells = row.cells[sheet.first_column :]


def _note_doubts(sheet: Sheet, grid: Grid) -> None:
    if hidden_rows := [row.number for row in sheet.rows if row.hidden]:
        which = spans(ROW, hidden_rows)
        sheet.notes.append(
            Phrase(f"Hidden or filtered out: {which}.", f"숨겨졌거나 필터로 가려진 행: {which.ko}")
        )
    indexes = range(sheet.first_column, sheet.first_column + len(sheet.columns))
    if hidden := [index for index in indexes if index in grid.hidden_columns]:
        sheet.notes.append(Phrase(f"Hidden: {_letters(hidden)}.", f"숨겨진 열: {_letters(hidden).ko}"))
    if repeated := [name for name, count in Counter(sheet.columns).items() if name and count > 1]:
        names = ", ".join(map(quote, repeated[:5]))
        sheet.notes.append(
            Phrase(
                f"More than one column is headed {names}.", f"머리글이 같은 열이 여러 개 있습니다: {names}"
            )
        )
    if len(sheet.rows) > 1 and len(sheet.columns) > 1:
        last = sheet.rows[-1]
        texts = [cell.text.strip() for cell in last.cells if cell is not EMPTY]
        if TOTAL.fullmatch(texts[0]):
            sheet.notes.append(
                Phrase(
                    f"Row {last.number} looks like a total, and is kept as data.",
                    f"{last.number}행은 합계처럼 보이지만 데이터로 읽었습니다.",
                )
            )
        elif len(texts) == 1 and len(filled(sheet.rows[-2])) > 1:
            sheet.notes.append(
                Phrase(
                    f"Row {last.number} has only one cell, {quote(texts[0])}, and is kept as data.",
                    f"{last.number}행은 셀이 {quote(texts[0])} 하나뿐이지만 데이터로 읽었습니다.",
                )
            )


def _letters(indexes: list[int]) -> Phrase:
    listed = ", ".join(map(column_letter, indexes[:8])) + (", …" if len(indexes) > 8 else "")
    return Phrase(f"column{'s' if len(indexes) > 1 else ''} {listed}", f"{listed}열")
