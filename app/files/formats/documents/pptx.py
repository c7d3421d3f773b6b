"""Reads a PowerPoint presentation. Each slide is a page: its title, its text and tables, then its notes."""

import re
from itertools import groupby
from xml.etree.ElementTree import Element

from ....core.phrases import Phrase
from ...notes import SLIDE, spans
from .. import marks
from ..limits import PAGES
from ..markup import attribute
from ..package import Package
from .blocks import Block, Document, TableCell
from .numbering import Counter, Level, Style

_TITLES = ("title", "ctrTitle")
# The slide's number, date, header and footer.
_MARGINS = ("sldNum", "dt", "ftr", "hdr")
_TRUE = ("1", "true")
_STYLES: dict[str, Style] = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I", "circleN": "①"}
_PATTERNS = {"ParenBoth": "(%)", "ParenR": "%)", "Period": "%.", "Plain": "%"}


def read_pptx(package: Package, path: str) -> Document:
    document, hidden = Document("pptx", fixed_pages=True), []
    parts = package.related(path)
    slides = [parts[link][1] for each in package.find(path, "sldId") if (link := each.get("id", "")) in parts]
    PAGES.check(len(slides))
    for document.page, part in enumerate(slides, 1):
        for slide in package.elements(part, ("sld",)):
            document.blocks += _Part(document, package.links(part)).shapes(slide)
            if slide.get("show") in ("0", "false"):
                hidden.append(document.page)
        # SmartArt keeps its text in a part of its own.
        for kind, other in sorted(package.related(part).values()):
            if kind in ("diagramData", "notesSlide") and other in package:
                reader = _Part(document, package.links(other))
                for root in package.elements(other, ("dataModel", "notes")):
                    blocks = reader.shapes(root) if root.tag == "notes" else reader.paragraphs(root)
                    document.blocks += document.paragraph("Notes:" if blocks and root.tag == "notes" else "")
                    document.blocks += blocks
    if hidden:
        which = spans(SLIDE, hidden)
        document.notes.append(Phrase(f"Hidden: {which}.", f"숨겨진 슬라이드: {which.ko}"))
    return document


class _Part:
    def __init__(self, document: Document, links: dict[str, str]) -> None:
        self._document, self._links = document, links

    def shapes(self, slide: Element) -> list[Block]:
        titles: list[Block] = []
        blocks: list[Block] = []
        for shape in slide.iter():
            role = attribute(shape, "nvSpPr/nvPr/ph", "type") if shape.tag == "sp" else None
            if role in _TITLES:
                titles += self._document.paragraph(
                    " ".join(" ".join(map(self._text, shape.iter("p"))).split()), 1
                )
            elif shape.tag == "sp" and role not in _MARGINS:
                link = attribute(shape, "nvSpPr/cNvPr/hlinkClick", "id")
                blocks += self.paragraphs(shape, self._links.get(link or ""))
            elif shape.tag == "tbl":
                blocks.append(self._table(shape))
        return titles + blocks

    def paragraphs(self, shape: Element, link: str | None = None) -> list[Block]:
        blocks: list[Block] = []
        counter = Counter()
        levels: dict[int, Level] = {}
        for paragraph in shape.iter("p"):
            if not (text := self._text(paragraph)).strip():
                continue
            at = min(max(int(attribute(paragraph, "pPr", "lvl") or 0), 0), 8)
            level = _level(paragraph, at)
            if levels.get(at) != level:
                counter.counts.pop(at, None)
            levels[at] = level
            blocks += self._document.paragraph(counter.next(levels, at) + marks.linked(text, link))
            link = None
        return blocks

    def _table(self, table: Element) -> list[TableCell]:
        return [
            TableCell(
                row, column, self.paragraphs(cell), int(cell.get("rowSpan", 1)), int(cell.get("gridSpan", 1))
            )
            for row, cells in enumerate(table.iterfind("tr"))
            for column, cell in enumerate(cells.iterfind("tc"))
            if cell.get("hMerge") not in _TRUE and cell.get("vMerge") not in _TRUE
        ]

    def _text(self, paragraph: Element) -> str:
        def words(run: Element) -> str:
            text = "\n" if run.tag == "br" else run.findtext("t") or ""
            return marks.struck(text) if attribute(run, "rPr", "strike") not in (None, "noStrike") else text

        links = groupby(paragraph, lambda run: attribute(run, "rPr/hlinkClick", "id") or "")
        texts = (marks.linked("".join(map(words, runs)), self._links.get(link)) for link, runs in links)
        return "".join(map(self._document.count, texts))


def _level(paragraph: Element, at: int) -> Level:
    """Reads a numbering scheme such as `alphaLcParenR`, which gives `a)`."""
    scheme = attribute(paragraph, "pPr/buAutoNum", "type")
    if scheme is None:
        return Level("" if paragraph.find("pPr/buChar") is None else "-")
    ending = re.search("|".join(_PATTERNS), scheme)
    pattern = _PATTERNS[ending[0] if ending else "Plain"].replace("%", f"%{at + 1}")
    return Level(
        pattern, _STYLES.get(scheme[:7], "1"), int(attribute(paragraph, "pPr/buAutoNum", "startAt") or 1)
    )
