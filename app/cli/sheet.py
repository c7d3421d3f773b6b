"""`deskhand sheet FILE`: shows how a file is read."""

import os
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..core.errors import BadInput
from ..core.phrases import Language, Phrase, joined, localize
from ..files.formats.limits import MAX_BYTES
from ..files.parsed import Cell, Sheet
from ..files.reading import DEFAULT_ENCODINGS, parse
from ..settings import encodings as read_encodings
from .language import language_for
from .terminal.screen import one_line, open_console, print_json

_SHOWN_ROWS = 20
_NARROWEST_COLUMN = 12


def sheet(arguments: Namespace) -> int:
    encodings = read_encodings(os.environ) or DEFAULT_ENCODINGS
    return run(arguments.file, arguments.json, encodings, language_for(arguments), arguments.encoding)


def run(
    path: Path,
    as_json: bool,
    encodings: Sequence[str],
    language: Language = "en",
    encoding: str | None = None,
) -> int:
    parsed = parse(path.name, _read(path), encodings, encoding=encoding)
    if as_json:
        sheets = [
            sheet.summary()
            | {
                "notes": [localize(note, language) for note in sheet.notes],
                "data": [[cell.text for cell in row.cells] for row in sheet.rows],
            }
            for sheet in parsed.sheets
        ]
        print_json({"kind": parsed.kind, "sheets": sheets})
        return 0
    console = open_console()
    if not parsed.sheets:
        lines = len(parsed.lines)
        none = Phrase(
            f"No sheets: this file is read as {parsed.kind}, {lines:,} lines.",
            f"시트가 없습니다. {parsed.kind} 파일로 읽었으며 {lines:,}줄입니다.",
        )
        console.print(localize(none, language))
    for at, sheet in enumerate(parsed.sheets):
        console.line(1 if at else 0)
        _show(console, sheet, language)
    for note in parsed.notes:
        console.print(localize(note, language), style="dim")
    return 0


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        why = f"{one_line(str(path))}: {error.strerror}."
        raise BadInput(
            "unreadable_file", Phrase(f"Cannot read {why}", f"파일을 열 수 없습니다. {why}")
        ) from error


def _show(console: Console, sheet: Sheet, language: Language) -> None:
    def say(text: Phrase, style: str) -> None:
        console.print(one_line(localize(text, language)), style=style)

    at, rows, columns = sheet.header_row, len(sheet.rows), len(sheet.columns)
    header = Phrase(f"header in row {at}", f"머리글은 {at}행") if at else Phrase("no header", "머리글 없음")
    size = Phrase(f"{_count(rows, 'row')}, {_count(columns, 'column')}", f"{rows:,}행, {columns:,}열")
    facts = joined([size, "" if sheet.named else header], ", ") if columns else Phrase("empty", "비어 있음")
    console.print(Text.assemble((one_line(sheet.name), "bold"), f": {localize(facts, language)}"))
    fitting = max(2, console.width // (_NARROWEST_COLUMN + 3))
    if columns:
        console.print(_table(sheet, fitting, console.width))
    if (more := rows - _SHOWN_ROWS) > 0:
        say(
            Phrase(
                f"… and {_count(more, 'more row')}; --json gives all.",
                f"… 외 {more:,}행. 모두 보려면 --json을 쓰세요.",
            ),
            "dim",
        )
    if rest := sheet.columns[fitting:]:
        heading = Phrase(f"… and {_count(len(rest), 'more column')}:", f"… 외 {len(rest):,}열:")
        say(joined([heading, ", ".join(rest)]), "dim")
    for note in sheet.notes:
        say(joined([Phrase("Note:", "참고:"), note]), "yellow")


def _table(sheet: Sheet, fitting: int, width: int) -> Table:
    columns = sheet.columns[:fitting]
    last = sheet.rows[:_SHOWN_ROWS][-1].number if sheet.rows else 0
    widest = (width - 2 - len(str(last))) // len(columns) - 3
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
