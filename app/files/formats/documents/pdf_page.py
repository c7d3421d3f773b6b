"""What is drawn on one page of a PDF, and where: its lines of text, its links and its ruled lines."""

import ctypes
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from .. import marks

# A page with more is a drawing or a map, and is not searched for tables.
_MOST_OBJECTS, _MOST_SEGMENTS, _MOST_LINKS = 20_000, 20_000, 500
_THIN = 2.5


class Box(NamedTuple):
    """A rectangle on the page as it is shown, with `top` less than `bottom`."""

    left: float
    top: float
    right: float
    bottom: float

    def holds(self, other: "Box") -> bool:
        """Whether the middle of `other` is inside."""
        x, y = (other.left + other.right) / 2, (other.top + other.bottom) / 2
        return self.left <= x <= self.right and self.top <= y <= self.bottom


@dataclass(slots=True)
class Word:
    text: str
    box: Box


@dataclass(slots=True)
class Line:
    words: list[Word]
    size: float
    bold: bool

    @property
    def text(self) -> str:
        return "".join(word.text for word in self.words).rstrip()


class Page:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page, self._rotation = page, page.get_rotation()
        self._text = page.get_textpage()
        self._rectangle = raw.FS_RECTF()
        self.is_blank = not raw.FPDFPage_CountObjects(page)

    def lines(self) -> list[Line]:
        """Gives the lines in the order of reading. Each word keeps the spaces after it."""
        # One character for each of PDFium's, so that a place in the text gives a place on the page.
        handle, count = self._text.raw, self._text.count_chars()
        text = self._text.get_text_range(errors="replace")
        if len(text) != count:
            text = "".join(chr(min(raw.FPDFText_GetUnicode(handle, at), 0x10FFFF)) for at in range(count))
        lines = []
        # PDFium joins a word that was hyphenated at the end of a line, and leaves a mark in it.
        for line in re.finditer(r"[^\r\n\x02\ufffe]+[\x02\ufffe]?", text):
            found = list(_WORD.finditer(text, line.start(), line.end()))
            if words := [Word(_clean(each[0]), self._box(each.start(1), each.end(1) - 1)) for each in found]:
                ends = (found[0].start(1), found[-1].start(1))
                lines.append(Line(words, min(map(self._size, ends)), all(map(self._is_bold, ends))))
        self._add_links([word for line in lines for word in line.words])
        return lines

    def rules(self) -> list[Box]:
        """Gives the level and upright lines that are drawn, each as a box of no thickness."""
        rules: list[Box] = []
        room = _MOST_SEGMENTS
        for drawn in islice(self._page.get_objects(max_depth=4), _MOST_OBJECTS):
            if drawn.type == raw.FPDF_PAGEOBJ_PATH:
                if (room := room - raw.FPDFPath_CountSegments(drawn)) < 0:
                    return []
                rules += self._edges(drawn)
        return rules

    def _edges(self, path: Any) -> Iterator[Box]:
        matrix, outer = path.get_matrix(), path.container
        while outer is not None:
            matrix, outer = matrix.multiply(outer.get_matrix()), outer.container
        fill, stroke, x, y = ctypes.c_int(), ctypes.c_int(), ctypes.c_float(), ctypes.c_float()
        raw.FPDFPath_GetDrawMode(path, fill, stroke)
        figures: list[list[tuple[float, float]]] = []
        for index in range(raw.FPDFPath_CountSegments(path)):
            segment = raw.FPDFPath_GetPathSegment(path, index)
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            if not figures or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
                figures.append([])
            figures[-1].append(self._shown(*matrix.on_point(x.value, y.value)))
        for points in figures:
            # Many programs draw a line as a thin filled rectangle. A wide one is only shading.
            sides = list(pairwise(points)) if stroke.value else [tuple(points)]
            for left, top, right, bottom in map(_around, sides):
                if bottom - top < _THIN < right - left:
                    yield Box(left, (top + bottom) / 2, right, (top + bottom) / 2)
                elif right - left < _THIN < bottom - top:
                    yield Box((left + right) / 2, top, (left + right) / 2, bottom)

    def _add_links(self, words: list[Word]) -> None:
        """Puts each link's address after the last of its words. A link over two lines is two links."""
        position, link, area = ctypes.c_int(), raw.FPDF_LINK(), self._rectangle
        runs: list[tuple[str, list[Word]]] = []
        for _ in range(_MOST_LINKS):
            if not raw.FPDFLink_Enumerate(self._page, position, link):
                break
            action, target = raw.FPDFLink_GetAction(link), ctypes.create_string_buffer(8_000)
            if action and raw.FPDFAction_GetURIPath(self._page.pdf, action, target, len(target)):
                raw.FPDFLink_GetAnnotRect(link, area)
                box = _around((self._shown(area.left, area.top), self._shown(area.right, area.bottom)))
                address, inside = (
                    target.value.decode(errors="replace"),
                    [w for w in words if box.holds(w.box)],
                )
                if runs and runs[-1][0] == address and inside and _follows(words, runs[-1][1][-1], inside[0]):
                    runs[-1][1].extend(inside)
                elif inside:
                    runs.append((address, inside))
        for address, inside in runs:
            before = "".join(word.text for word in inside[:-1])
            inside[-1].text = marks.linked(before + inside[-1].text, address)[len(before) :]

    def _box(self, first: int, last: int) -> Box:
        area, corners = self._rectangle, []
        for at in (first, last):
            raw.FPDFText_GetLooseCharBox(self._text.raw, at, area)
            corners += [self._shown(area.left, area.top), self._shown(area.right, area.bottom)]
        return _around(corners)

    def _size(self, at: int) -> float:
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._text.raw, at, matrix)
        return float(
            round(raw.FPDFText_GetFontSize(self._text.raw, at) * abs(complex(matrix.c, matrix.d)), 1)
        )

    def _is_bold(self, at: int) -> bool:
        name = ctypes.create_string_buffer(200)
        raw.FPDFText_GetFontInfo(self._text.raw, at, name, len(name), None)
        return b"bold" in name.value.lower()

    def _shown(self, x: float, y: float) -> tuple[float, float]:
        return (x, -y) if not self._rotation else {90: (y, x), 180: (-x, y), 270: (-y, -x)}[self._rotation]


_WORD = re.compile(r"\s*+(\S+)\s*")


def _clean(text: str) -> str:
    """Joins surrogate pairs, and replaces the halves that a broken font map gives."""
    text = text.replace("\x02", "-").replace("\ufffe", "-").replace("\0", "")
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _around(points: Any) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _follows(words: list[Word], first: Word, second: Word) -> bool:
    return any(a is first and b is second for a, b in pairwise(words))
