"""Reads a PDF's text and tables. Its headings are told by their size or weight, or by its bookmarks."""

import re
from collections import Counter
from contextlib import closing
from itertools import islice

from ....core.phrases import Phrase
from ...notes import PAGE, spans
from ..limits import LINES, empty
from .blocks import BOLD, Block, Document, Paragraph, TableCell
from .pdf_file import check_unpacked_size, open_pdf
from .pdf_page import Line, Page
from .pdf_tables import Table, with_tables

_PAGE_NUMBER = re.compile(r"[-–\s]*(page )?\d+( ?(/|of) ?\d+)?[-–\s쪽]*", re.IGNORECASE)


def read_pdf(data: bytes) -> Document:
    check_unpacked_size(data)
    reader, blank = _Reader(), True
    with open_pdf(data) as file:
        for reader.document.page in range(1, len(file) + 1):
            with closing(file[reader.document.page - 1]) as drawn:
                page = Page(drawn)
                blank = blank and page.is_blank
                lines = page.lines()
                reader.add_page(with_tables(lines, page.rules() if lines else []))
        bookmarks = {_key(each.get_title()): each.level + 1 for each in islice(file.get_toc(), 5_000)}
    if blank:
        raise empty()
    return reader.finish(bookmarks)


class _Reader:
    def __init__(self) -> None:
        self.document = Document("pdf", fixed_pages=True)
        self._looks: list[tuple[Paragraph, float, bool]] = []
        self._edges: dict[int, list[float]] = {}
        self._ends: list[Paragraph] = []
        self._textless: list[int] = []

    def add_page(self, items: list[Line | Table]) -> None:
        document, first = self.document, len(self._looks)
        for item in items:
            if isinstance(item, Table):
                document.blocks.append(cells := self._cells(item))
                self._edges[id(cells)] = item.edges
                continue
            for block in document.paragraph(item.text):
                assert isinstance(block, Paragraph)
                document.blocks.append(block)
                self._looks.append((block, item.size, item.bold))
        own = [paragraph for paragraph, _, _ in self._looks[first:]]
        self._ends += own[:2] + own[2:][-2:]
        LINES.check(len(self._looks))
        if not items:
            self._textless.append(document.page)

    def finish(self, bookmarks: dict[str, int]) -> Document:
        self._mark_margins()
        self._mark_headings(bookmarks)
        self._join_tables()
        if self._textless:
            pages = spans(PAGE, self._textless)
            note = Phrase(
                f"No text on {pages} (scanned or blank).",
                f"{pages.ko}에는 텍스트가 없습니다(스캔했거나 빈 쪽).",
            )
            self.document.notes.append(note)
        return self.document

    def _cells(self, table: Table) -> list[TableCell]:
        return [
            TableCell(
                *place, self.document.paragraph(" ".join(map(str.strip, texts))), *table.spans.get(place, ())
            )
            for place, texts in sorted(table.cells.items())
        ]

    def _mark_margins(self) -> None:
        """Marks page numbers, and the lines that begin or end most pages."""
        pages = Counter(text for text, _ in {(each.text, each.page) for each in self._ends})
        numbered = [each for each in self._ends if _PAGE_NUMBER.fullmatch(each.text[:40])]
        for paragraph in self._ends:
            paragraph.margin = pages[paragraph.text] >= max(3, self.document.page / 2)
        for paragraph in numbered if len(numbered) * 2 >= self.document.page else ():
            paragraph.margin = True

    def _mark_headings(self, bookmarks: dict[str, int]) -> None:
        letters: Counter[tuple[float, bool]] = Counter()
        for paragraph, size, bold in self._looks:
            letters[size, bold] += len(paragraph.text)
        usual, usually_bold = max(letters, key=letters.__getitem__, default=(0, False))
        larger = sorted({size for size, _ in letters if size > usual * 1.1}, reverse=True)[: BOLD - 1]
        for paragraph, size, bold in self._looks:
            if size in larger:
                paragraph.level = larger.index(size) + 1
            elif (level := bookmarks.get(_key(paragraph.text))) is not None:
                paragraph.level = len(larger) + level
            elif bold and not usually_bold and size >= usual:
                paragraph.level = BOLD

    def _join_tables(self) -> None:
        """Makes one table of the parts that it has on several pages."""
        blocks: list[Block] = []
        last: list[TableCell] = []
        page = rows = 0
        for block in self.document.blocks:
            if isinstance(block, Paragraph):
                last = last if block.margin else []
                blocks.append(block)
                continue
            here = next((b.page for cell in block for b in cell.blocks if isinstance(b, Paragraph)), page)
            before, now = self._edges.get(id(last), []), self._edges[id(block)]
            alike = len(before) == len(now) and all(abs(a - b) < 5 for a, b in zip(before, now, strict=True))
            if alike and here == page + 1:
                for cell in block:
                    cell.row += rows
                last += block
            else:
                blocks.append(last := block)
            page, rows = here, max(cell.row + cell.rows for cell in block)
        self.document.blocks = blocks


def _key(text: str) -> str:
    return "".join(text[:300].split())
