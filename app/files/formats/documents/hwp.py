"""Reads HWP 5, the binary format of Hancom's word processor, by putting it into the elements of HWPX.

The layout of the records is that of Hancom's published specification of the format, version 5.0.
"""

import re
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, pairwise, takewhile
from xml.etree.ElementTree import Element, SubElement

from ....core.phrases import Phrase
from ..compound import Compound
from ..limits import ELEMENTS, MB, corrupt, password_protected, too_deep, too_large_unpacked, unpacked_limit
from .blocks import Document
from .hwpx import NUMBER_FORMATS, Reader, distribution_only

_COMPRESSED, _DISTRIBUTION = 1, 4
# A password, DRM, a certificate, and DRM by certificate.
_LOCKED = 2 | 16 | 256 | 1024
_CHAR_SHAPE, _NUMBERING, _PARA_SHAPE = 21, 23, 25
_PARAGRAPH, _TEXT, _SHAPE_CHANGES, _LINES, _CONTROL, _LIST, _TABLE, _EQUATION = 66, 67, 68, 69, 71, 72, 77, 88
_MAX_DEPTH = 100
_FORMATS = list(NUMBER_FORMATS)
# Codes below 32 are controls. Most take eight characters, and these of them stand for a control record.
_CONTROL_CODE = re.compile(r"[\x00\x0a\x0d\x18-\x1f]|[\x01-\x1f].{0,7}", re.DOTALL)
_HAS_RECORD = frozenset((1, 2, 3, 11, 12, 14, 15, 16, 17, 18, 21, 22, 23))
_SIGNS = {9: "\t", 10: "\n", 24: "-", 30: " ", 31: " "}
_FIELD_END = 4


@dataclass(slots=True)
class _Record:
    tag: int
    data: bytes
    children: list["_Record"] = field(default_factory=list)

    def body(self, tag: int) -> bytes:
        return next((child.data for child in self.children if child.tag == tag), b"")


def read_hwp(container: Compound, size: int) -> Document:
    (flags,) = struct.unpack_from("<I", container.read("FileHeader"), 36)
    # The readable body of a locked file holds only a notice that it is locked.
    if flags & _DISTRIBUTION:
        raise distribution_only()
    if flags & _LOCKED:
        raise password_protected()
    limit = allowance = min(unpacked_limit(size), 100 * MB)

    def records(path: str) -> Iterator[_Record]:
        nonlocal allowance
        data = container.read(path)
        if flags & _COMPRESSED:
            inflater = zlib.decompressobj(-15)
            data = inflater.decompress(data, allowance + 1)
            if len(data) <= allowance and not inflater.eof:
                raise _cut_short()
        if (allowance := allowance - len(data)) < 0:
            raise too_large_unpacked(limit)
        return _records(data)

    reader = Reader(_definitions(records("DocInfo")))
    for path in takewhile(container.__contains__, (f"BodyText/Section{number}" for number in count())):
        reader.read_section(_paragraph(record) for record in records(path) if record.tag == _PARAGRAPH)
    return reader.finish()


def _records(data: bytes) -> Iterator[_Record]:
    """Gives each outermost record, with those of deeper levels as its children."""
    parents: list[tuple[int, _Record]] = []
    at = held = 0
    while at + 4 <= len(data):
        (header,) = struct.unpack_from("<I", data, at)
        level, size, at = header >> 10 & 0x3FF, header >> 20, at + 4
        if size == 0xFFF:
            (size,), at = struct.unpack_from("<I", data, at), at + 4
        if at + size > len(data) or header & 0x3FF < 16:
            raise _cut_short()
        record, at = _Record(header & 0x3FF, data[at : at + size]), at + size
        if parents and level <= parents[0][0]:
            yield parents[0][1]
            held = 0
        while parents and parents[-1][0] >= level:
            parents.pop()
        if parents:
            parents[-1][1].children.append(record)
        parents.append((level, record))
        ELEMENTS.check(held := held + 1)
        if len(parents) > _MAX_DEPTH:
            raise too_deep(_MAX_DEPTH)
    yield from (record for _, record in parents[:1])


def _definitions(outermost: Iterator[_Record]) -> Iterator[Element]:
    """Gives the shapes and lists, whose IDs are their places in the file. Lists count from 1."""
    ids = {_CHAR_SHAPE: count(), _PARA_SHAPE: count(), _NUMBERING: count(1)}
    for record in (each for outer in outermost for each in (outer, *outer.children) if each.tag in ids):
        key, data = str(next(ids[record.tag])), record.data
        if record.tag == _NUMBERING:
            yield _numbering(key, data)
        elif record.tag == _PARA_SHAPE:
            flags, listed = struct.unpack_from("<I26xH", data)
            level = flags >> 25 & 7
            if level >= 6 and len(data) >= 58:
                level = max(level, struct.unpack_from("<I", data, 54)[0])
            shape, kind = Element("paraPr", id=key), ("NONE", "OUTLINE", "NUMBER", "BULLET")[flags >> 23 & 3]
            SubElement(shape, "heading", type=kind, idRef=str(listed), level=str(level))
            yield shape
        else:
            (flags,), shape = struct.unpack_from("<I", data, 46), Element("charPr", id=key)
            if flags & 2:
                SubElement(shape, "bold")
            # Line shapes from 13 on are the `3D` ones, which stand for no line.
            if flags >> 18 & 7 and flags >> 26 & 15 < 13:
                SubElement(shape, "strikeout", shape="SOLID")
            yield shape


def _numbering(key: str, data: bytes) -> Element:
    """Reads seven levels and their starts, and in newer files three more and theirs."""
    numbering, at = Element("numbering", id=key), 0
    for levels in (range(1, 8), range(8, 11)):
        heads = []
        for level in levels if at < len(data) else ():
            code = struct.unpack_from("<I", data, at)[0] >> 5 & 31
            head = SubElement(
                numbering, "paraHead", level=str(level), numFormat="".join(_FORMATS[code : code + 1])
            )
            head.text, at = _string(data, at + 12)
            heads.append(head)
        at += 2 if levels[0] == 1 else 0
        for head in heads if at + 4 * len(heads) <= len(data) else ():
            head.set("start", str(struct.unpack_from("<I", data, at)[0]))
            at += 4
    return numbering


def _paragraph(record: _Record) -> Element:
    shape, breaks = struct.unpack_from("<HxB", record.data, 8)
    paragraph = Element("p", paraPrIDRef=str(shape), pageBreak=str(breaks >> 2 & 1))
    controls = (child for child in record.children if child.tag == _CONTROL)
    # Positions count UTF-16 units, so surrogate pairs stay apart until a piece of text is cut out.
    units = "".join(map(chr, (unit for (unit,) in _unpack("<H", record.body(_TEXT)))))
    changes = sorted(_unpack("<II", record.body(_SHAPE_CHANGES))) or [(0, 0)]
    at = 0
    for (_, char_shape), (end, _) in pairwise([*changes, (len(units), 0)]):
        run = SubElement(paragraph, "run", charPrIDRef=str(char_shape))
        while at < (end := min(end, len(units))):
            if found := _CONTROL_CODE.match(units, at):
                code, at = ord(units[at]), found.end()
                if code in _HAS_RECORD and (control := next(controls, None)):
                    run.extend(_control(control))
                elif code == _FIELD_END or code in _SIGNS:
                    SubElement(run, "fieldEnd" if code == _FIELD_END else "t").text = _SIGNS.get(code)
            else:
                following = _CONTROL_CODE.search(units, at, end)
                text, at = (
                    units[at : following.start() if following else end],
                    following.start() if following else end,
                )
                SubElement(run, "t").text = text.encode("utf-16-le", "surrogatepass").decode(
                    "utf-16-le", "replace"
                )
    lines = SubElement(paragraph, "linesegarray")
    lines.extend(Element("lineseg", vertpos=str(top)) for (top,) in _unpack("<4xi28x", record.body(_LINES)))
    return paragraph


def _control(record: _Record) -> list[Element]:
    kind, data = record.data[3::-1], record.data
    if kind == b"tbl ":
        return [_table(record)]
    if kind == b"secd":
        return [Element("secPr", outlineShapeIDRef=str(struct.unpack_from("<H", data, 18)[0]))]
    if kind.startswith(b"%"):
        begin = Element("fieldBegin", type="HYPERLINK" if kind == b"%hlk" else "")
        SubElement(SubElement(begin, "parameters"), "stringParam", name="Command").text = _string(data, 9)[0]
        return [begin]
    if kind == b"atno":
        flags, number = struct.unpack_from("<IH", data, 4)
        return [Element("autoNum", num=str(number), numType="TABLE" if flags & 15 in (3, 4, 5) else "")]
    if kind in (b"tdut", b"tcps", b"eqed"):
        text = Element("t")
        text.text = _string(record.body(_EQUATION) if kind == b"eqed" else data, 4)[0]
        return [text]
    if tag := {b"gso ": "drawText", b"fn  ": "footNote", b"en  ": "endNote"}.get(kind):
        holder = Element(tag)
        SubElement(holder, "subList").extend(_paragraphs_within(record))
        return [holder]
    return []


def _table(record: _Record) -> Element:
    """Reads cells, each a list record and its paragraphs. A list before the table record is the caption."""
    table = Element("tbl")
    paragraphs = SubElement(SubElement(table, "caption"), "subList")
    row = None
    for child in record.children:
        if child.tag == _TABLE:
            row = SubElement(table, "tr")
        elif child.tag == _LIST and row is not None:
            column, number, columns, rows = map(str, struct.unpack_from("<4H", child.data, 8))
            cell = SubElement(row, "tc")
            SubElement(cell, "cellAddr", colAddr=column, rowAddr=number)
            SubElement(cell, "cellSpan", colSpan=columns, rowSpan=rows)
            paragraphs = SubElement(cell, "subList")
        elif child.tag == _PARAGRAPH:
            paragraphs.append(_paragraph(child))
    return table


def _paragraphs_within(record: _Record) -> list[Element]:
    found = (
        [_paragraph(each)] if each.tag == _PARAGRAPH else _paragraphs_within(each) for each in record.children
    )
    return [paragraph for paragraphs in found for paragraph in paragraphs]


def _string(data: bytes, at: int) -> tuple[str, int]:
    """Reads a length and that many characters, and gives the place after them too."""
    end = at + 2 + 2 * int.from_bytes(data[at : at + 2], "little")
    return data[at + 2 : end].decode("utf-16-le", "replace"), end


def _unpack(layout: str, data: bytes) -> Iterator[tuple[int, ...]]:
    ELEMENTS.check(len(data) // (size := struct.calcsize(layout)))
    return struct.iter_unpack(layout, data[: len(data) - len(data) % size])


def _cut_short() -> Exception:
    return corrupt(Phrase("its text breaks off", "본문이 중간에 끊겨 있습니다"))
