"""What every format of document is read into: paragraphs and tables, in reading order."""

from dataclasses import dataclass, field

from ....core.phrases import Phrase
from ...parsed import Kind
from .. import marks
from ..limits import CHARACTERS, LINES

BOLD = 20
"""The heading level of a paragraph that is only bold or numbered like one. Real levels count from 1."""


@dataclass(slots=True)
class Paragraph:
    text: str
    page: int
    level: int | None = None
    """Its level, if it is a heading."""
    margin: bool = False
    """A running head or a page number, which belongs to no section."""


@dataclass(slots=True)
class TableCell:
    """Rows and columns count from 0."""

    row: int
    column: int
    blocks: list["Block"]
    rows: int = 1
    columns: int = 1


Block = Paragraph | list[TableCell]


@dataclass(slots=True)
class Document:
    kind: Kind
    blocks: list[Block] = field(default_factory=list)
    notes: list[Phrase] = field(default_factory=list)
    page: int = 1
    """The page that is being read, and in the end the number of pages."""
    fixed_pages: bool = False
    """Pages are part of the format. Otherwise they are estimated from the breaks that the file records."""
    _paragraphs: int = 0
    _characters: int = 0
    _page_has_text: bool = False

    def paragraph(self, text: str, level: int | None = None, page: int | None = None) -> list[Block]:
        """Makes the block for a text, if it is not blank, and counts it against the limits."""
        if not marks.unmarked(text).strip():
            return []
        self._paragraphs += 1
        self.count(text)
        LINES.check(self._paragraphs)
        return [Paragraph(text, page or self.page, level)]

    def count(self, text: str) -> str:
        """Counts text that is on the current page. Each text may be counted twice."""
        self._characters += len(text)
        CHARACTERS.check(self._characters // 2)
        self._page_has_text = self._page_has_text or bool(text.strip())
        return text

    def break_page(self) -> None:
        """Goes on to the next page. A file often records one break twice: as asked for, and as laid out."""
        self.page += self._page_has_text
        self._page_has_text = False
