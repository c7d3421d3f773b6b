"""Reads Excel 97-2003 workbooks."""

import io
import struct
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import xlrd

from ....core.phrases import Phrase
from ...parsed import EMPTY, Cell
from .. import formulas, marks, shown
from ..compound import Compound
from ..grid import Grid, Merge
from ..limits import SHEETS, Budget, corrupt, password_protected

_FORMULA, _END, _SHEET = 0x06, 0x0A, 0x85
# The last token of a formula that calls HYPERLINK, after the byte that counts its arguments.
_HYPERLINK = struct.pack("<H", 359)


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

    struck_fonts = {font.font_index for font in book.font_list if font.struck_out}
    struck = {index for index, xf in enumerate(book.xf_list) if xf.font_index in struck_fonts}
    calls_hyperlink = book.biff_version == 80 and _HYPERLINK in data
    formula_links = _formula_links(Compound(data).read("Workbook")) if calls_hyperlink else iter(())
    grids, budget = [], Budget()
    for index in range(book.nsheets):
        sheet = book.sheet_by_index(index)
        grid = Grid(sheet.name, budget, hidden=bool(sheet.visibility))
        links = next(formula_links, {})
        for (at, column), arguments in links.items():
            grid.link(at + 1, column, arguments[0] if arguments else None)
        for at in range(sheet.nrows):
            if set(sheet.row_types(at)) <= {xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK}:
                continue
            info = sheet.rowinfo_map.get(at)
            cells = sheet.row(at)
            for column, cell in enumerate(cells) if links else ():
                # Libraries that write this format save no result, and leave it to Excel to show the words.
                if cell.value == "" and (given := links.get((at, column))):
                    cell.ctype, cell.value = xlrd.XL_CELL_TEXT, formulas.spelled(given[-1], lambda *_: "")
            for column, cell in enumerate(cells) if struck_fonts else ():
                runs = sheet.rich_text_runlist_map.get((at, column))
                if runs and cell.ctype == xlrd.XL_CELL_TEXT:
                    starts = [(0, book.xf_list[cell.xf_index].font_index), *runs, (None, None)]
                    pieces = (
                        (cell.value[a:b], font in struck_fonts) for (a, font), (b, _) in pairwise(starts)
                    )
                    marked = "".join(marks.struck(text) if crossed else text for text, crossed in pieces)
                    cell.value = grid.unmark(at + 1, column, marked)
                elif cell.xf_index in struck:
                    grid.strike(at + 1, column)
            grid.add(at + 1, list(map(convert, cells)), hidden=bool(info and info.hidden))
        for link in (link for link in sheet.hyperlink_list if link.type == "url"):
            address = f"{link.url_or_path}#{link.textmark}" if link.textmark else link.url_or_path
            grid.links.append((Merge(link.frowx + 1, link.fcolx, link.lrowx + 1, link.lcolx), [address]))
        grid.merges = [Merge(top + 1, left, bottom, end - 1) for top, bottom, left, end in sheet.merged_cells]
        grid.hidden_columns = {at for at, info in sheet.colinfo_map.items() if info.hidden}
        grids.append(grid)
        book.unload_sheet(index)
    return grids


def _formula_links(stream: bytes) -> Iterator[dict[tuple[int, int], list[list[formulas.Part]]]]:
    """Gives each sheet's `HYPERLINK` arguments by row and column, because xlrd gives only their results."""
    listed = (struct.unpack_from("<IxB", body) for kind, body in _records(stream) if kind == _SHEET)
    starts = [start for start, sheet_type in listed if sheet_type == 0]
    for start, end in pairwise([*starts, len(stream)]):
        found = {}
        for body in (body for kind, body in _records(stream[start:end]) if kind == _FORMULA):
            row, column, size = struct.unpack_from("<HH16xH", body)
            tokens = body[22 : 22 + size]
            if tokens.endswith(_HYPERLINK) and tokens[-4:-3] in (b"\x22", b"\x42", b"\x62"):
                found[row, column] = _arguments(tokens[:-4])
        yield found


def _records(stream: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        if kind == _END:
            return
        yield kind, stream[at + 4 : at + 4 + size]
        at += 4 + size


def _arguments(tokens: bytes) -> list[list[formulas.Part]]:
    """Works through a formula, which is stored in postfix order, if it only joins texts and cells."""
    stack: list[list[formulas.Part]] = []
    at = 0
    while at < len(tokens):
        token = tokens[at]
        if token == 0x17:
            width = 1 + (tokens[at + 2] & 1)
            end = at + 3 + tokens[at + 1] * width
            stack.append([tokens[at + 3 : end].decode("utf-16-le" if width == 2 else "latin-1", "replace")])
            at = end
        elif token in (0x24, 0x44, 0x64):
            row, column = struct.unpack_from("<HB", tokens, at + 1)
            stack.append([(row + 1, column)])
            at += 5
        elif token == 0x08 and len(stack) > 1:
            stack[-2:], at = [stack[-2] + stack[-1]], at + 1
        elif token == 0x19 and tokens[at + 1] & 0x40:
            at += 4  # Spaces that were typed into the formula.
        else:
            return []
    return stack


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
