"""`deskhand sheet FILE`: shows how a file is read."""

from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..core.errors import BadInput
from ..files.formats.limits import MAX_BYTES
from ..files.parsed import Cell, Sheet
from ..files.reading import parse
from .terminal.screen import one_line, open_console, print_json

_SHOWN_ROWS = 20
_NARROWEST_COLUMN = 12


def run(path: Path, as_json: bool, encodings: Sequence[str]) -> int:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadInput("unreadable_file", f"Cannot read {one_line(str(path))}: {error.strerror}.") from error
    parsed = parse(path.name, data, encodings)
    if as_json:
        sheets = [
            {**sheet.summary(), "data": [[cell.text for cell in row.cells] for row in sheet.rows]}
            for sheet in parsed.sheets
        ]
        print_json({"kind": parsed.kind, "sheets": sheets})
        return 0
    console = open_console()
    if parsed.kind != "sheet":
        console.print(f"No sheets: this file is read as {parsed.kind}, {len(parsed.lines):,} lines.")
    for at, sheet in enumerate(parsed.sheets):
        console.line(1 if at else 0)
        _show(console, sheet)
    for note in parsed.notes:
        console.print(note, style="dim")
    return 0


def _show(console: Console, sheet: Sheet) -> None:
    header = f"header in row {sheet.header_row}" if sheet.header_row else "no header"
    facts = f"{_count(len(sheet.rows), 'row')}, {_count(len(sheet.columns), 'column')}, {header}"
    console.print(Text.assemble((one_line(sheet.name), "bold"), f": {facts if sheet.columns else 'empty'}"))
    fitting = max(2, console.width // (_NARROWEST_COLUMN + 3))
    if sheet.columns:
        console.print(_table(sheet, fitting, console.width))
    if len(sheet.rows) > _SHOWN_ROWS:
        console.print(
            f"… and {_count(len(sheet.rows) - _SHOWN_ROWS, 'more row')}; --json gives all.", style="dim"
        )
    if rest := sheet.columns[fitting:]:
        console.print(f"… and {_count(len(rest), 'more column')}: {one_line(', '.join(rest))}", style="dim")
    for note in sheet.notes:
        console.print(f"Note: {one_line(note)}", style="yellow")


def _table(sheet: Sheet, fitting: int, width: int) -> Table:
    columns = sheet.columns[:fitting]
    widest = (width - 2 - len(str(sheet.rows[:_SHOWN_ROWS][-1].number if sheet.rows else 0))) // len(
        columns
    ) - 3
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    table.add_column("", justify="right", style="dim", no_wrap=True)
    for name in columns:
        table.add_column(Text(one_line(name)), no_wrap=True, max_width=max(widest, 4))
    for row in sheet.rows[:_SHOWN_ROWS]:
        table.add_row(
            str(row.number), *map(_styled, row.cells[:fitting]), style="dim" if row.hidden else None
        )
    return table


def _styled(cell: Cell) -> Text:
    return Text(one_line(cell.text[:300]), style="red" if cell.error else "")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
