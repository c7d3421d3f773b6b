"""Makes a Sheet of a Grid: header, data rows of one width, and notes on all that was set aside."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from ...core.phrases import Phrase
from ..formats.grid import Grid
from ..formats.limits import SHEETS
from ..formats.marks import split_link
from ..notes import ROW, quote, spans
from ..packing import in_place_of
from ..parsed import EMPTY, Cell, Row, Sheet, column_letter
from .header import TOTAL, Top, end_of_table, filled
from .split import split_tables


def make_sheets(grids: list[Grid]) -> list[Sheet]:
    """Makes a sheet of each table. Second tables come last, so that each grid's sheet keeps its index."""
    firsts: list[Sheet] = []
    others: list[Sheet] = []
    names = {grid.name for grid in grids}
    for grid in grids:
        grid.rows.sort(key=lambda row: row.number)
        unknown = grid.apply_links()
        tables = (
            [grid.rows] if grid.columns or not grid.rows or _is_our_export(grid) else split_tables(grid.rows)
        )
        SHEETS.check(len(grids) + len(others) + len(tables) - 1)
        sheets = [make_sheet(replace(grid, rows=rows), unknown) for rows in tables]
        for sheet, rows in zip(sheets[1:], tables[1:], strict=True):
            sheet.name = next(name for number in count(2) if (name := f"{grid.name} ({number})") not in names)
            names.add(sheet.name)
            sheet.notes.insert(
                0,
                Phrase(
                    f"A table of its own, from row {rows[0].number} of {quote(grid.name)}.",
                    f"{quote(grid.name)} 시트의 {rows[0].number}행부터 있는 별도의 표입니다.",
                ),
            )
        if named := ", ".join(quote(sheet.name) for sheet in sheets[1:6]):
            sheets[0].notes.append(
                Phrase(
                    f"The tables under this one are read as other sheets: {named}.",
                    f"아래에 있는 표는 별도의 시트로 읽었습니다: {named}",
                )
            )
        firsts.append(sheets[0])
        others += sheets[1:]
    return firsts + others


def make_sheet(grid: Grid, unknown_links: Sequence[tuple[int, int]] = ()) -> Sheet:
    sheet = Sheet(grid.name, None, [], [], grid.hidden, [*grid.notes])
    if grid.hidden:
        sheet.notes.append(Phrase("The sheet is hidden.", "숨겨진 시트입니다."))
    if not grid.rows:
        return sheet
    if grid.columns:
        sheet.columns, sheet.rows, sheet.named = grid.columns, grid.rows, True
        grid.pad(sheet.rows, len(sheet.columns))
        return sheet
    struck = grid.apply_strikes()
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
    _note_cells(
        sheet, struck, Phrase("Struck through, but read as written", "취소선이 있지만 그대로 읽은 셀")
    )
    _note_cells(
        sheet, grid.edited, Phrase("Struck-through words were left out", "취소선이 그어진 글자를 뺀 셀")
    )
    _note_cells(
        sheet,
        unknown_links,
        Phrase(
            "Read without the link, whose address a formula works out",
            "주소를 수식으로 계산해서 링크를 읽지 못한 셀",
        ),
    )
    return sheet


def _is_our_export(grid: Grid) -> bool:
    """`write_workbook` marks its header as verbatim text, so that nothing is left to judgement."""
    return isinstance(grid.rows[0].cells[filled(grid.rows[0])[0]].value, str)


def _note_cells(sheet: Sheet, places: Sequence[tuple[int, int]], what: Phrase) -> None:
    numbers = {row.number for row in sheet.rows if not row.hidden} if places else set()
    if names := [f"{column_letter(column)}{number}" for number, column in places if number in numbers]:
        listed = ", ".join(names[:8]) + (f", … ({len(names):,})" if names[8:] else "")
        sheet.notes.append(Phrase(f"{what}: {listed}.", f"{what.ko}: {listed}"))


def _find_table(sheet: Sheet, grid: Grid) -> Row | None:
    if _is_our_export(grid):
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
        sheet.asides = [*sheet.asides, *rows]
        first = quote(" ".join(cell.text[:100] for cell in rows[0].cells))
        which = spans(ROW, [row.number for row in rows])
        sheet.notes.append(
            Phrase(f"Left out {which} {why}: {first}.", f"{why.ko} {which.ko}은 제외했습니다: {first}")
        )


def _drop_repeats(sheet: Sheet, header: Row) -> None:
    """Leaves out the copies of the header in a table that was pasted together or laid out for print."""
    cells = tuple(header.cells)
    repeats = [
        row for row in sheet.rows if row.cells[-1].text == cells[-1].text and tuple(row.cells) == cells
    ]
    if repeats and len(filled(header)) > 1:
        _set_aside(sheet, repeats, Phrase("for repeating the header", "머리글이 반복된"))
        numbers = {row.number for row in repeats}
        sheet.rows = [row for row in sheet.rows if row.number not in numbers]


def _square(sheet: Sheet, grid: Grid, header: Row | None) -> None:
    """Pads the rows to one width, drops the empty margin on the left, and names the columns."""
    table = [header, *sheet.rows] if header else sheet.rows
    width = max(len(row.cells) for row in table)
    grid.pad(table, width)
    grid.fill_across(sheet.rows)
    unused = set(range(width))
    for row in table:
        if not (unused := {index for index in unused if row.cells[index] is EMPTY}):
            break
    sheet.first_column = min(set(range(width)) - unused)
    unnamed = []
    for index in range(sheet.first_column, width):
        name = _label(header.cells[index]) if header else ""
        if index not in unused and not name:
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
            row.cells = in_place_of(row.cells, row.cells[sheet.first_column :])


def _note_doubts(sheet: Sheet, grid: Grid) -> None:
    if hidden_rows := [row.number for row in sheet.rows if row.hidden and not row.struck]:
        which = spans(ROW, hidden_rows)
        sheet.notes.append(
            Phrase(f"Hidden or filtered out: {which}.", f"숨겨졌거나 필터로 가려진 행: {which.ko}")
        )
    if struck_rows := [row.number for row in sheet.rows if row.struck]:
        which = spans(ROW, struck_rows)
        sheet.notes.append(
            Phrase(f"Struck through, and so left out: {which}.", f"취소선이 그어져 제외한 행: {which.ko}")
        )
    indexes = range(sheet.first_column, sheet.first_column + len(sheet.columns))
    if hidden := [index for index in indexes if index in grid.hidden_columns]:
        sheet.notes.append(Phrase(f"Hidden: {_letters(hidden)}.", f"숨겨진 열: {_letters(hidden).ko}"))
    if repeated := [name for name, uses in Counter(sheet.columns).items() if name and uses > 1]:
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


def _label(cell: Cell) -> str:
    return split_link(cell.text)[0] if cell.link else cell.text


def _letters(indexes: list[int]) -> Phrase:
    listed = ", ".join(map(column_letter, indexes[:8])) + (", …" if len(indexes) > 8 else "")
    return Phrase(f"column{'s' if len(indexes) > 1 else ''} {listed}", f"{listed}열")
