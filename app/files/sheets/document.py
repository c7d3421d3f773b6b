"""Makes lines of a document's blocks, and sheets of its sections and its tables."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest

from ...core.phrases import Phrase
from ..formats import marks
from ..formats.documents.blocks import BOLD, Block, Document, Paragraph, TableCell
from ..formats.grid import Grid, Merge
from ..formats.limits import CHARACTERS, LINES, MAX_ROWS, SHEETS, Budget
from ..formats.shown import tidy
from ..notes import quote
from ..parsed import EMPTY, Cell, Parsed, Row, Sheet
from .table import make_sheet

SECTIONS = "Sections"
# A longer section goes on in another row, so that each row suits one record, and one request to a model.
_LONGEST_SECTION = 8_000
_LONGEST_HEADING = 120
# Korean rules and contracts head their parts in plain text, and begin an article on its heading's line.
_PARTS = "편장절관조"
_KOREAN_PART = re.compile(
    rf"\s*(제 ?\d+ ?(?P<part>[{_PARTS}])(?:의 ?\d+)?"
    r"(?: ?[(\[【][^)\]】]{1,60}[)\]】](?=\s|$|[①-⑳])|(?: .{0,30}[^.\s])?$))"
)


@dataclass
class _Section:
    heading: str
    parent: str
    page: int
    line: int
    lines: list[str] = field(default_factory=list)
    size: int = 0


def read_document(document: Document) -> Parsed:
    layout = _Layout(document)
    layout.add(document.blocks)
    parsed = layout.parsed
    if document.fixed_pages:
        parsed.page_starts = [bisect_left(layout.pages, page) for page in range(1, document.page + 1)]
    if parsed.lines:
        parsed.sheets.insert(0, layout.sections_sheet())
    return parsed


class _Layout:
    def __init__(self, document: Document) -> None:
        self._lines: list[str] = []
        self.parsed = Parsed(document.kind, lines=self._lines, notes=document.notes)
        self.pages: list[int] = []
        """The page of each line. It never falls, although a running head may follow a joined table."""
        self._document = document
        self._has_pages = document.fixed_pages or document.page > 1
        self._sections: list[_Section] = []
        self._headings: list[tuple[int, str]] = []
        self._line_budget, self._sheet_budget = Budget(), Budget()
        self._characters = 0

    def add(self, blocks: list[Block]) -> None:
        for block in blocks:
            if isinstance(block, Paragraph):
                self._paragraph(block)
            elif _is_frame(block):
                for cell in block:
                    self.add(cell.blocks)
            else:
                self._table(block)

    def sections_sheet(self) -> Sheet:
        rows: list[Row] = []
        sheet = Sheet(SECTIONS, None, ["heading", "text", "page", "parent"], rows, named=True)
        # A heading over other headings lives on as their parent.
        filled = [
            each
            for each, after in zip_longest(self._sections, self._sections[1:])
            if each.lines or not after or after.parent != each.heading
        ]
        for number, section in enumerate(filled[:MAX_ROWS], 1):
            heading, text, parent = map(_plain, (section.heading, "\n".join(section.lines), section.parent))
            page = Cell(str(section.page), section.page) if self._has_pages else EMPTY
            rows.append(Row(number, (heading, text, page, parent)))
            sheet.lines[number] = section.line
        if self._has_pages and not self._document.fixed_pages:
            estimated = Phrase(
                "Page numbers are estimated from the page breaks that the file records.",
                "쪽 번호는 파일에 기록된 쪽 나눔으로 추정한 값입니다.",
            )
            sheet.notes.append(estimated)
        return sheet

    def _paragraph(self, paragraph: Paragraph) -> None:
        text = marks.with_tildes(tidy(paragraph.text))
        lines, first = [line.rstrip() for line in text.split("\n") if line.strip()], len(self.parsed.lines)
        self._add_lines(lines, paragraph.page)
        if paragraph.margin or not lines:
            return
        heading, level = " ".join(text.split()), paragraph.level
        if len(heading) > _LONGEST_HEADING or (level == BOLD and heading.endswith((".", ":", ","))):
            level = None
        if level in (None, BOLD) and (part := _KOREAN_PART.match(lines[0])):
            self._begin(part[1], BOLD - len(_PARTS) + _PARTS.index(part["part"]), paragraph.page, first)
            lines = list(filter(None, [lines[0][part.end() :].strip(), *lines[1:]]))
        elif level is not None:
            self._begin(heading, level, paragraph.page, first)
            return
        self._add_to_section(lines, paragraph.page, first)

    def _begin(self, heading: str, level: int, page: int, line: int) -> None:
        self._headings = [each for each in self._headings if each[0] < level]
        self._sections.append(_Section(heading, self._headings[-1][1] if self._headings else "", page, line))
        self._headings.append((level, heading))

    def _add_to_section(self, lines: list[str], page: int, first: int) -> None:
        for index, line in enumerate(lines, first):
            last = self._sections[-1] if self._sections else None
            if last is None or (page != last.page and (not last.heading or self._document.kind == "pptx")):
                self._sections.append(_Section("", "", page, index))
            elif last.size and last.size + len(line) > _LONGEST_SECTION:
                self._sections.append(_Section(last.heading, last.parent, page, index))
            self._sections[-1].lines.append(line)
            self._sections[-1].size += len(line) + 1

    def _add_lines(self, lines: list[str], page: int) -> None:
        self._lines += lines
        self.pages += [max([page, *self.pages[-1:]])] * len(lines)
        LINES.check(len(self.pages))

    def _table(self, cells: list[TableCell]) -> None:
        pages: dict[int, int] = {}
        for cell in cells:
            for paragraph in _paragraphs(cell.blocks):
                pages.setdefault(cell.row + 1, paragraph.page)
        places: dict[int, int] = {}
        for number, texts in self._rows(cells):
            line, page = " | ".join(text.replace("|", "\\|") for text in texts), pages.get(number, 1)
            places[number] = len(self.parsed.lines)
            self._add_lines([line.rstrip()], page)
            self._add_to_section([line.rstrip()], page, places[number])
        if places:
            self._add_sheets(cells, places, min(pages.values()))

    def _add_sheets(self, cells: list[TableCell], places: dict[int, int], page: int) -> None:
        """Makes a sheet of a table, and of each table inside it, which stands on its outer row's line."""
        sheets = self.parsed.sheets
        grid = self._grid(cells, self._sheet_budget, f"Table {len(sheets) + 1}")
        if len(grid.rows) > 1 and not _is_frame(cells):
            if len(sheets) + 1 < SHEETS.most:
                sheets.append(sheet := make_sheet(grid))
                sheet.lines = {row.number: places.get(row.number, min(places.values())) for row in grid.rows}
                sheet.notes.insert(0, self._source(page, min(places.values())))
            elif _ONLY_AS_TEXT not in self.parsed.notes:
                self.parsed.notes.append(_ONLY_AS_TEXT)
        for cell in cells:
            for inner in (block for block in cell.blocks if isinstance(block, list)):
                self._add_sheets(inner, {0: places.get(cell.row + 1, min(places.values()))}, page)

    def _source(self, page: int, line: int) -> Phrase:
        place = Phrase(f"line {line + 1}", f"{line + 1}번째 줄")
        place = Phrase(f"page {page}", f"{page}쪽") if self._document.fixed_pages else place
        if not (heading := self._sections[-1].heading):
            return Phrase(f"From {place} of the document.", f"문서 {place.ko}에 있는 표입니다.")
        under = quote(heading)
        return Phrase(
            f"From {place} of the document, under {under}.", f"문서 {place.ko}, {under} 아래의 표입니다."
        )

    def _rows(self, cells: list[TableCell]) -> Iterator[tuple[int, list[str]]]:
        """Gives each row's texts, with a merged cell's text in every place that the cell covers."""
        grid = self._grid(cells, self._line_budget, None)
        grid.fill_down()
        grid.pad(grid.rows, max((len(row.cells) for row in grid.rows), default=0))
        grid.fill_across(grid.rows)
        for row in grid.rows:
            self._count(sum(len(cell.text) for cell in row.cells))
            yield row.number, [cell.text for cell in row.cells]

    def _grid(self, cells: list[TableCell], budget: Budget, name: str | None) -> Grid:
        """Lays out a table for a sheet called `name`, or else for lines, in which struck words still show."""
        grid = Grid(name or "Table", budget)
        rows: dict[int, list[Cell]] = {}
        for cell in cells:
            number, column, text = max(cell.row, 0) + 1, max(cell.column, 0), self._text(cell)
            text = grid.unmark(number, column, text) if name else " ".join(marks.with_tildes(text).split())
            if text.strip():
                budget.spend(0, 0 if number in rows else column)
                grid.put(rows.setdefault(number, []), column, number, Cell(text))
            if cell.rows > 1 or cell.columns > 1:
                grid.merge(Merge(number, column, number + cell.rows - 1, column + cell.columns - 1))
        for number in sorted(rows):
            grid.add(number, rows[number])
        return grid

    def _text(self, cell: TableCell) -> str:
        """Gives a cell's text. A table inside it becomes `a / b; c / d`, unlike the outer cells."""
        texts = [
            tidy(block.text).strip()
            if isinstance(block, Paragraph)
            else "; ".join(" / ".join(texts).strip(" /") for _, texts in self._rows(block))
            for block in cell.blocks
        ]
        self._count(sum(map(len, texts)))
        return "\n".join(filter(None, texts))

    def _count(self, characters: int) -> None:
        self._characters += characters
        CHARACTERS.check(self._characters)


_ONLY_AS_TEXT = Phrase(
    f"Only the first {SHEETS.most - 1} tables are sheets. The others are read as text.",
    f"처음 {SHEETS.most - 1}개의 표만 시트로 읽고, 나머지는 텍스트로 읽었습니다.",
)


def _is_frame(cells: list[TableCell]) -> bool:
    """Whether a table has one column, and so only draws a box around its text."""
    return len({cell.column for cell in cells if cell.blocks}) < 2


def _paragraphs(blocks: list[Block]) -> Iterator[Paragraph]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield block
        else:
            yield from (paragraph for cell in block for paragraph in _paragraphs(cell.blocks))


def _plain(text: str) -> Cell:
    return Cell(text) if text else EMPTY
