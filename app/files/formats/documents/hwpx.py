"""Reads HWPX, the XML format of Hancom's word processor (KS X 6101), with tracked changes as accepted.

`hwp.py` puts the binary format into the same elements, so `Reader` serves both.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element

from ....core.errors import BadInput
from ....core.phrases import Phrase
from .. import marks
from ..limits import STYLES
from ..markup import attribute
from ..package import Package
from .blocks import BOLD, Block, Document, TableCell
from .numbering import Counter, Level, Style, spell

# In the order of their codes in the binary format.
NUMBER_FORMATS: dict[str, Style] = {
    "DIGIT": "1",
    "CIRCLED_DIGIT": "①",
    "ROMAN_CAPITAL": "I",
    "ROMAN_SMALL": "i",
    "LATIN_CAPITAL": "A",
    "LATIN_SMALL": "a",
    "CIRCLED_LATIN_CAPTION": "Ⓐ",
    "CIRCLED_LATIN_SMALL": "ⓐ",
    "HANGUL_SYLLABLE": "가",
    "CIRCLED_HANGUL_SYLLABLE": "㉮",
    "HANGUL_JAMO": "ㄱ",
    "CIRCLED_HANGUL_JAMO": "㉠",
    "HANGUL_PHONETIC": "일",
    "IDEOGRAPH": "一",
    "CIRCLED_IDEOGRAPH": "㊀",
    "DECAGON_CIRCLE": "갑",
    "DECAGON_CIRCLE_HANJA": "甲",
}
_SIGNS = {"tab": "\t", "lineBreak": "\n", "hyphen": "-", "nbSpace": " ", "fwSpace": " "}
_UNSEEN = ("header", "footer", "hiddenComment", "shapeComment", "subText", "default")
_NOTES = {"footNote": "", "endNote": "e"}


def read_hwpx(package: Package) -> Document:
    if any(
        each.get("distribution") in ("1", "true") for each in package.find("Contents/content.hpf", "package")
    ):
        raise distribution_only()
    reader = Reader(package.elements("Contents/header.xml", ("numbering", "paraPr", "charPr")))
    number = 0
    while (part := f"Contents/section{number}.xml") in package:
        reader.read_section(package.elements(part, ("p",)))
        number += 1
    return reader.finish()


def distribution_only() -> BadInput:
    detail = Phrase(
        "This is a distribution-only HWP document, whose text is locked. "
        "Send the original, or a PDF printed from it.",
        "배포용으로 저장되어 본문이 잠긴 한글 문서입니다. 원본 문서나 PDF로 인쇄한 파일을 보내 주세요.",
    )
    return BadInput("distribution_only", detail)


class Reader:
    def __init__(self, header: Iterable[Element]) -> None:
        self._document = Document("hwp")
        self._lists: dict[str | None, dict[int, Level]] = {}
        # For each paragraph shape: its kind of heading, its list, and its level.
        self._heads: dict[str | None, tuple[str | None, str | None, int]] = {}
        self._bold: set[str | None] = set()
        self._struck: set[str | None] = set()
        self._counters: defaultdict[str | None, Counter] = defaultdict(Counter)
        self._outline: str | None = None
        self._notes: list[Block] = []
        self._note_counts = dict.fromkeys(_NOTES, 0)
        self._prefix, self._deleting = "", False
        for count, element in enumerate(header, 1):
            STYLES.check(count)
            self._define(element)

    def read_section(self, paragraphs: Iterable[Element]) -> None:
        document, top = self._document, -1
        document.break_page()
        for paragraph in paragraphs:
            # Each line records how far down its page it stands.
            tops = [int(line.get("vertpos", 0)) for line in paragraph.iterfind("linesegarray/lineseg")]
            if paragraph.get("pageBreak") == "1" or (tops and tops[0] < top):
                document.break_page()
            document.blocks += self._paragraph(paragraph)
            for before, after in pairwise(tops):
                document.page += after < before
            top = tops[-1] if tops else top

    def finish(self) -> Document:
        self._document.blocks += self._notes
        return self._document

    def _define(self, element: Element) -> None:
        key = element.get("id")
        if element.tag == "numbering":
            self._lists[key] = {int(head.get("level", 1)) - 1: _level(head) for head in list(element)[:10]}
        elif element.tag == "paraPr":
            kind, listed, level = (
                attribute(element, ".//heading", name) for name in ("type", "idRef", "level")
            )
            self._heads[key] = kind, listed, int(level or 0)
        else:
            if element.find("bold") is not None:
                self._bold.add(key)
            # Hancom's converter writes `3D` for text that is not struck.
            if attribute(element, "strikeout", "shape") not in (None, "NONE", "3D"):
                self._struck.add(key)

    def _blocks(self, parent: Element) -> list[Block]:
        return [block for paragraph in parent.iterfind("subList/p") for block in self._paragraph(paragraph)]

    def _paragraph(self, paragraph: Element) -> list[Block]:
        prefix, self._prefix, page = self._prefix, "", self._document.page
        self._outline = attribute(paragraph, "run/secPr", "outlineShapeIDRef") or self._outline
        kind, listed, at = self._heads.get(paragraph.get("paraPrIDRef"), (None, None, 0))
        listed = self._outline if kind == "OUTLINE" else listed
        label = "- " if kind == "BULLET" else ""
        if kind in ("OUTLINE", "NUMBER") and not self._deleting:
            label = self._counters[listed].next(self._lists.get(listed, {}), at)
        pieces: list[str] = []
        anchored: list[Block] = []
        fields: list[tuple[int, str | None]] = []
        bold = kind != "BULLET"
        for run in paragraph.iterfind("run"):
            shape = run.get("charPrIDRef")
            for piece in self._pieces(run, anchored):
                if isinstance(piece, str):
                    bold = bold and (shape in self._bold or not piece.strip())
                    pieces.append(marks.struck(piece) if shape in self._struck else piece)
                elif piece.tag == "fieldBegin":
                    fields.append((len(pieces), _address(piece)))
                elif fields and (field := fields.pop())[1]:
                    text = marks.linked("".join(pieces[field[0] :]), field[1])
                    pieces[field[0] :] = [self._document.count(text)]
        text = "".join(pieces)
        text = text.strip() and prefix + label + (text.lstrip() if prefix else text)
        level = at + 1 if kind == "OUTLINE" else BOLD if bold and not prefix else None
        return [*self._document.paragraph(text, level, page), *anchored]

    def _pieces(self, parent: Element, anchored: list[Block]) -> Iterator[str | Element]:
        """Gives a run's texts and the ends of its fields. Its tables and text boxes go to `anchored`."""
        for element in parent:
            tag = element.tag
            if tag in ("t", "mainText", "script"):
                yield "" if self._deleting else element.text or ""
                yield from self._pieces(element, anchored)
            elif tag in ("deleteBegin", "deleteEnd"):
                self._deleting = tag == "deleteBegin"
            elif tag in ("fieldBegin", "fieldEnd"):
                yield element
            elif tag in _SIGNS or tag == "compose":
                yield "" if self._deleting else _SIGNS.get(tag) or element.get("composeText", "")
            elif tag == "autoNum" and element.get("numType") in ("PICTURE", "TABLE", "EQUATION"):
                style = NUMBER_FORMATS.get(attribute(element, "autoNumFormat", "type") or "", "1")
                yield spell(int(element.get("num", 0)), style)
            elif tag in _NOTES:
                self._note_counts[tag] += 1
                label = f"[{_NOTES[tag]}{self._note_counts[tag]}]"
                self._prefix = f"{label} "
                self._notes += self._blocks(element)
                self._prefix = ""
                yield label
            elif tag == "tbl":
                anchored += [
                    block for caption in element.iterfind("caption") for block in self._blocks(caption)
                ]
                anchored.append([self._cell(cell) for cell in element.iterfind("tr/tc")])
            elif tag in ("drawText", "caption"):
                anchored += self._blocks(element)
            elif tag not in _UNSEEN:
                yield from self._pieces(element, anchored)
            if parent.tag == "t" and not self._deleting:
                yield element.tail or ""

    def _cell(self, cell: Element) -> TableCell:
        row, column = (int(attribute(cell, "cellAddr", name) or 0) for name in ("rowAddr", "colAddr"))
        rows, columns = (int(attribute(cell, "cellSpan", name) or 1) for name in ("rowSpan", "colSpan"))
        return TableCell(row, column, self._blocks(cell), rows, columns)


def _level(head: Element) -> Level:
    """In a pattern, `^2` is the second level's count, `^n` is the path `1.2.3`, and `^N` adds a full stop."""
    path = ".".join(f"^{level}" for level in range(1, min(int(head.get("level", 1)), 10) + 1))
    pattern = (head.text or "")[:100].replace("^N", f"{path}.").replace("^n", path)
    style = NUMBER_FORMATS.get(head.get("numFormat", ""), "1")
    return Level(pattern.replace("^", "%"), style, int(head.get("start", 1)) or 1)


def _address(field: Element) -> str | None:
    """Reads a link's command, such as `http\\://example.com;1;0;0;`."""
    if field.get("type") != "HYPERLINK":
        return None
    command = field.findtext("parameters/stringParam[@name='Command']") or ""
    return re.sub(r"\\(.)", r"\1", re.split(r"(?<!\\)[;|]", command, maxsplit=1)[0])
