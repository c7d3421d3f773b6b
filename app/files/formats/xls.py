"""Reads Excel 97-2003 workbooks."""

import io
from functools import cache

import xlrd

from ...core.phrases import Phrase
from ..parsed import EMPTY, Cell
from . import shown
from .grid import Grid, Merge
from .limits import SHEETS, Budget, corrupt, password_protected


def read_xls(data: bytes) -> list[Grid]:
    _refuse_loops(data)
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise password_protected() from error
        raise
    SHEETS.check(book.nsheets)

    @cache
    def style(index: int) -> shown.NumberStyle:
        format_id = book.xf_list[index].format_key
        known = book.format_map.get(format_id)
        code = shown.built_in_format(format_id)
        if known and known.format_str and code == "General":
            code = known.format_str
        return shown.number_style(code, date1904=bool(book.datemode))

    def convert(cell: xlrd.sheet.Cell) -> Cell:
        if cell.ctype == xlrd.XL_CELL_TEXT:
            return shown.text_cell(cell.value)
        if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            return style(cell.xf_index)(shown.whole(float(cell.value)))
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return shown.boolean_cell(bool(cell.value))
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return shown.error_cell(xlrd.error_text_from_code.get(cell.value, "#N/A"))
        return EMPTY

    grids, budget = [], Budget()
    for index in range(book.nsheets):
        sheet = book.sheet_by_index(index)
        grid = Grid(sheet.name, budget, hidden=bool(sheet.visibility))
        for at in range(sheet.nrows):
            if set(sheet.row_types(at)) <= {xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK}:
                continue
            info = sheet.rowinfo_map.get(at)
            grid.add(at + 1, [convert(cell) for cell in sheet.row(at)], hidden=bool(info and info.hidden))
        grid.merges = [Merge(top + 1, left, bottom, end - 1) for top, bottom, left, end in sheet.merged_cells]
        grid.hidden_columns = {at for at, info in sheet.colinfo_map.items() if info.hidden}
        grids.append(grid)
        book.unload_sheet(index)
    return grids


def _refuse_loops(data: bytes) -> None:
    """Refuses a small stream whose sectors form a ring, which xlrd would follow until memory ran out."""
    container = xlrd.compdoc.CompDoc(data, logfile=io.StringIO())
    small = [entry for entry in container.dirlist if entry.tot_size < container.min_size_std_stream]
    seen: set[int] = set()
    for entry in small:
        sector = entry.first_SID if entry.name.lower() in ("workbook", "book") else -1
        while sector >= 0:
            if sector in seen:
                raise corrupt(Phrase("its sectors form a loop", "내부 섹터가 서로를 끝없이 가리킵니다"))
            seen.add(sector)
            sector = container.SSAT[sector]
