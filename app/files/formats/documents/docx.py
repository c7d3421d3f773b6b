"""Reads a Word document, with its tracked changes taken as accepted."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from .. import marks
from ..markup import attribute
from ..package import Package
from .blocks import BOLD, Block, Document, TableCell
from .docx_styles import Styles

_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = ("del", "moveFrom", "pPr", "rPr", "sdtPr", "rt")
_NOTES = {"footnote": "", "endnote": "e"}
_LINK_FIELD = re.compile(r'\s*HYPERLINK\s+"?([^"\s]+)"?(?:.*?\\l\s+"([^"]*)")?')


def read_docx(package: Package, path: str) -> Document:
    parts = {kind: part for kind, part in package.related(path).values() if part in package}
    reader = _Reader(Styles(package, [parts[kind] for kind in ("styles", "numbering") if kind in parts]))
    document, reader.links = reader.document, package.links(path)
    for element in package.elements(path, ("p", "tbl")):
        document.blocks += reader.blocks([element])
    for kind in _NOTES:
        if part := parts.get(f"{kind}s"):
            reader.links = package.links(part)
            for note in package.elements(part, (kind,)):
                reader.prefix = reader.note_labels.get((kind, note.get("id")), "")
                document.blocks += reader.blocks(note)
    return document


class _Reader:
    def __init__(self, styles: Styles) -> None:
        self.document = Document("docx")
        self.links: dict[str, str] = {}
        self.note_labels: dict[tuple[str, str | None], str] = {}
        self.prefix = ""
        """Goes before the next paragraph."""
        self._styles = styles
        self._note_counts = dict.fromkeys(_NOTES, 0)

    def blocks(self, elements: Iterable[Element]) -> list[Block]:
        blocks: list[Block] = []
        for element in _among(elements, ("p", "tbl")):
            blocks += self._paragraph(element) if element.tag == "p" else [self._table(element)]
        return blocks

    def _table(self, table: Element) -> list[TableCell]:
        cells: list[TableCell] = []
        above: dict[int, TableCell] = {}
        rows = (row for row in _among(table, ("tr",)) if row.find("trPr/del") is None)
        for number, row in enumerate(rows):
            column = max(0, int(attribute(row, "trPr/gridBefore") or 0))
            for element in _among(row, ("tc",)):
                span = max(1, int(attribute(element, "tcPr/gridSpan") or 1))
                blocks = self.blocks(element)
                if _continues(element, "vMerge") and column in above:
                    above[column].rows = number - above[column].row + 1
                    above[column].blocks += blocks
                elif _continues(element, "hMerge") and cells and cells[-1].row == number:
                    cells[-1].columns += span
                else:
                    above[column] = TableCell(number, column, blocks, columns=span)
                    cells.append(above[column])
                column += span
        return cells

    def _paragraph(self, paragraph: Element) -> list[Block]:
        if paragraph.find("pPr/pageBreakBefore") is not None:
            self.document.break_page()
        line = _Line(self, paragraph)
        line.read(paragraph)
        text = "".join(line.pieces)
        if not text and any(paragraph.find(f"pPr/rPr/{tag}") is not None for tag in ("del", "moveFrom")):
            return line.boxes
        label, level = self._styles.label(paragraph), self._styles.heading_level(paragraph)
        if self.prefix:
            label, text, self.prefix = f"{self.prefix} {label}", text.lstrip(), ""
        if level is None and line.bold and label != "- ":
            level = BOLD
        return [*self.document.paragraph(text.strip() and label + text, level, line.page), *line.boxes]

    def note_label(self, kind: str, note_id: str | None) -> str:
        self._note_counts[kind] += 1
        self.note_labels[kind, note_id] = f"[{_NOTES[kind]}{self._note_counts[kind]}]"
        return self.note_labels[kind, note_id]

    def has(self, run: Element, paragraph: Element, *names: str) -> bool:
        return self._styles.is_on(run, paragraph, *names)


class _Line:
    """The text of one paragraph, and the text boxes that are anchored in it."""

    def __init__(self, reader: _Reader, paragraph: Element) -> None:
        self.pieces: list[str] = []
        self.boxes: list[Block] = []
        self.page: int | None = None
        self.bold = True
        self._reader, self._paragraph = reader, paragraph
        # For each open field: where its text begins in `pieces`, and its instruction.
        self._fields: list[tuple[int, list[str]]] = []

    def read(self, parent: Element) -> None:
        reader = self._reader
        for element in parent:
            tag, first = element.tag, len(self.pieces)
            if tag == "t":
                self._add(element.text or "", parent)
            elif tag == "lastRenderedPageBreak" or (tag == "br" and element.get("type") == "page"):
                reader.document.break_page()
                self.pieces.append("\n" if tag == "br" else "")
            elif tag in _SIGNS:
                self.pieces.append(_SIGNS[tag])
            elif tag in ("footnoteReference", "endnoteReference"):
                self.pieces.append(reader.note_label(tag.removesuffix("Reference"), element.get("id")))
            elif tag == "txbxContent":
                self.boxes += reader.blocks(element)
            elif tag in ("fldChar", "instrText"):
                self._field(element)
            elif tag not in _UNSEEN:
                self.read(element)
                if tag == "hyperlink":
                    self._link(first, reader.links.get(element.get("id", "")), element.get("anchor"))
                elif tag == "fldSimple" and (found := _LINK_FIELD.match(element.get("instr", ""))):
                    self._link(first, *found.groups())

    def _add(self, text: str, run: Element) -> None:
        reader = self._reader
        if reader.document.count(text).strip():
            self.page = self.page or reader.document.page
            self.bold = self.bold and reader.has(run, self._paragraph, "b")
        self.pieces.append(
            marks.struck(text) if reader.has(run, self._paragraph, "strike", "dstrike") else text
        )

    def _field(self, element: Element) -> None:
        kind = element.get("fldCharType")
        if kind == "begin":
            self._fields.append((len(self.pieces), []))
        elif self._fields and element.tag == "instrText":
            self._fields[-1][1].append(element.text or "")
        elif self._fields and kind == "end":
            first, instruction = self._fields.pop()
            if found := _LINK_FIELD.match("".join(instruction)):
                self._link(first, *found.groups())

    def _link(self, first: int, target: str | None, anchor: str | None) -> None:
        if target:
            text = marks.linked("".join(self.pieces[first:]), f"{target}#{anchor}" if anchor else target)
            self.pieces[first:] = [self._reader.document.count(text)]


def _among(elements: Iterable[Element], tags: tuple[str, ...]) -> Iterator[Element]:
    """Finds the elements with one of `tags`, also inside wrappers such as content controls."""
    for element in elements:
        if element.tag in tags:
            yield element
        elif element.tag not in _UNSEEN:
            yield from _among(element, tags)


def _continues(cell: Element, merge: str) -> bool:
    return cell.find(f"tcPr/{merge}") is not None and attribute(cell, f"tcPr/{merge}") != "restart"
