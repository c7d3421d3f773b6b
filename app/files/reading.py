"""Reads a file's bytes, or refuses them with the reason. Content decides the format; the name breaks ties.

A reader that needs a large library is imported at its use, so that only its own worker holds that library.
"""

import io
import os
import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from sys import getsizeof
from typing import IO

from ..core.errors import BadInput, TooLarge
from ..core.phrases import Phrase
from .formats import compound, limits
from .formats.decoding import DEFAULT_ENCODINGS as DEFAULT_ENCODINGS
from .formats.decoding import Text, bytes_of, codec_name, decode, decode_as
from .formats.documents.blocks import Document
from .formats.documents.docx import read_docx
from .formats.documents.hwp import read_hwp
from .formats.documents.hwpx import read_hwpx
from .formats.documents.pptx import read_pptx
from .formats.grid import Grid
from .formats.package import Package
from .formats.shown import tidy
from .formats.signatures import HEAD_BYTES, is_image, is_pdf, is_web_page
from .formats.workbooks.delimited import is_tab_separated, read_delimited
from .formats.workbooks.json_records import read_json
from .formats.workbooks.ods import read_ods
from .formats.workbooks.spreadsheet_xml import NAMESPACE, read_spreadsheet_xml
from .formats.workbooks.xlsx import read_xlsx
from .packing import texts_of
from .parsed import Parsed
from .pictures import picture
from .sheets.document import read_document
from .sheets.table import make_sheets

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".xls": "\t"}
_NEVER_TEXT = (".xlsx", ".xlsm", ".ods", ".docx", ".pdf", ".pptx", ".hwp", ".hwpx")


def parse(
    name: str,
    data: bytes | IO[bytes],
    encodings: Sequence[str] = DEFAULT_ENCODINGS,
    *,
    encoding: str | None = None,
    as_text: bool = False,
    note_encoding: bool = True,
) -> Parsed:
    """Reads a file of any supported format. Whatever is wrong with it is a BadInput or a TooLarge.

    A text file is in `encoding`, or else in the likeliest of `encodings`. With `as_text`, JSON and XML stay
    lines of text even if they hold a table.
    """
    file = io.BytesIO(data) if isinstance(data, bytes) else data
    if (size := file.seek(0, os.SEEK_END)) > limits.MAX_BYTES:
        most = limits.MAX_BYTES // limits.MB
        detail = Phrase(f"The file is larger than {most} MB.", f"파일이 {most}MB보다 큽니다.")
        raise TooLarge("file_too_large", detail)
    if not size:
        raise limits.empty()
    path, encoding = PurePosixPath(name), None if encoding is None else codec_name(encoding)
    with limits.refusing_damage():
        parsed = _read_binary(path, file) or _read_text(path, file, encodings, encoding, as_text)
    if note_encoding:
        _note_encoding(parsed)
    _weigh(parsed)
    return parsed


def _read_binary(name: PurePosixPath, file: IO[bytes]) -> Parsed | None:
    head = bytes_of(file, 0, HEAD_BYTES)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _read_package(Package(bytes_of(file)))
    if head.startswith(compound.SIGNATURE):
        return _read_compound(bytes_of(file))
    if is_pdf(name.name, head):
        from .formats.documents.pdf import read_pdf

        return read_document(read_pdf(bytes_of(file)))
    if is_image(head):
        # Drawing it proves that it can be shown.
        return Parsed("image", page_starts=[0] * picture(name.name, bytes_of(file), side=16).pages)
    if head[4:11] in (b"ftyphei", b"ftypmif"):
        raise limits.unsupported(
            Phrase("a HEIC photo; save it as JPEG", "HEIC 사진은 JPEG로 저장해야 읽을 수 있습니다")
        )
    if head.startswith(b"HWP Document File V") or (name.suffix.lower() == ".hwp" and b"<HWPML" in head):
        raise limits.unsupported(
            Phrase(
                "in an old HWP format; save it as hwp or hwpx again",
                "오래된 한글 형식입니다. hwp나 hwpx로 다시 저장해 주세요",
            )
        )
    if (suffix := name.suffix.lower()) in _NEVER_TEXT:
        raise limits.corrupt(
            Phrase(
                f"it is named {suffix}, but is not in that format (or is locked by DRM software)",
                f"확장자는 {suffix}이지만 그 형식이 아니거나, 문서 보안(DRM) 프로그램으로 잠겨 있습니다",
            )
        )
    return None


def _read_package(package: Package) -> Parsed:
    main = next((path for kind, path in package.related("").values() if kind == "officeDocument"), "")
    if main.endswith(".xml") and "workbook" in main.lower():
        return _workbook(read_xlsx(package, main))
    if main.startswith("word/"):
        return _document(read_docx(package, main))
    if main.startswith("ppt/"):
        return _document(read_pptx(package, main))
    kind = next(package.chunks("mimetype"), b"") if "mimetype" in package else b""
    if b"opendocument.spreadsheet" in kind:
        return _workbook(read_ods(package))
    if b"hwp+zip" in kind:
        return _document(read_hwpx(package))
    raise limits.unsupported(
        Phrase(
            "an archive, or a kind of document that is not read (such as xlsb, odt or Numbers)",
            "압축 파일이거나 읽을 수 없는 문서(xlsb, odt, Numbers 등)입니다",
        )
    )


def _read_compound(data: bytes) -> Parsed:
    def has_stream(name: str) -> bool:
        return f"{name}\0".encode("utf-16-le") in data

    # An HWP document can hold an Office one, and the other way round.
    if has_stream("FileHeader") and "FileHeader" in (container := compound.Compound(data)):
        return _document(read_hwp(container, len(data)))
    if has_stream("EncryptedPackage"):
        raise limits.password_protected()
    if has_stream("WordDocument") or has_stream("PowerPoint Document"):
        raise limits.unsupported(
            Phrase(
                "a doc or ppt document; save it as docx, pptx or PDF",
                "doc, ppt 문서는 docx, pptx 또는 PDF로 저장해야 읽을 수 있습니다",
            )
        )
    from .formats.workbooks.xls import read_xls

    return _workbook(read_xls(data))


def _read_text(
    name: PurePosixPath, file: IO[bytes], encodings: Sequence[str], chosen: str | None, as_text: bool
) -> Parsed:
    if name.suffix.lower() == ".xls" and bytes_of(file, 0, 13).lower() == b"mime-version:":
        from .formats.workbooks.web_page import pages_of_archive

        pages = (re.sub(rb"(?i)</(body|html)>", b"", page) for page in pages_of_archive(bytes_of(file)))
        file = io.BytesIO(b"".join(pages) or b"<html>")
    text = decode_as(file, chosen) if chosen else decode(file, encodings)
    limits.LINES.check(text.line_breaks)
    if text.is_blank:
        raise limits.empty()
    grids, notes = _tables_in(name, text, as_text)
    if grids:
        parsed = _workbook(grids)
    else:
        lines = [line for piece in text.pieces() for line in piece.removesuffix("\n").split("\n")]
        parsed = Parsed("text", lines=lines, notes=notes)
    parsed.encoding = text.encoding
    return parsed


def _note_encoding(parsed: Parsed) -> None:
    if parsed.encoding and not parsed.encoding.startswith("utf"):
        note = Phrase(
            f"Read as {parsed.encoding}. If the text looks wrong, choose another encoding.",
            f"{parsed.encoding} 인코딩으로 읽었습니다. 글자가 깨져 보이면 다른 인코딩을 골라 주세요.",
        )
        for notes in [sheet.notes for sheet in parsed.sheets] or [parsed.notes]:
            notes.append(note)


def _tables_in(name: PurePosixPath, text: Text, as_text: bool) -> tuple[list[Grid], list[Phrase]]:
    suffix, stem = name.suffix.lower(), tidy(name.stem) or "Sheet1"
    if suffix in (".json", ".jsonl", ".ndjson") and not as_text:
        return read_json(stem, text.whole(), lines=suffix != ".json")
    if suffix in (".xls", ".xml") and not as_text and _is_spreadsheet_xml(text.head[:5_000]):
        return read_spreadsheet_xml(text.whole()), []
    if suffix == ".xls" and is_web_page(text.head):
        from .formats.workbooks.web_page import read_web_page

        if grids := read_web_page(stem, text.whole()):
            return grids, []
        raise limits.unsupported(
            Phrase(
                "a web page or XML named .xls that holds no table; open it in Excel and save it as xlsx",
                "확장자만 .xls이고 표가 없는 웹 페이지나 XML입니다. Excel에서 열어 xlsx로 저장해 주세요",
            )
        )
    if suffix in _SEPARATORS or (suffix in (".txt", "") and is_tab_separated(text.head)):
        return [read_delimited(stem, text, _SEPARATORS.get(suffix, "\t"))], []
    return [], []


def _is_spreadsheet_xml(head: str) -> bool:
    return (
        NAMESPACE in head
        and re.search(r"<(\w+:)?Workbook\b", head) is not None
        and "<html" not in head.lower()
    )


def _workbook(grids: list[Grid]) -> Parsed:
    if not any(grid.rows for grid in grids):
        raise limits.empty()
    parsed = Parsed("sheet", make_sheets(grids))
    limits.ROWS.check(sum(len(sheet.rows) for sheet in parsed.sheets))
    return parsed


def _document(document: Document) -> Parsed:
    parsed = read_document(document)
    if not parsed.lines:
        detail = Phrase(
            "The document has no text. Text inside pictures is not read.",
            "문서에 텍스트가 없습니다. 그림 속 글자는 읽지 않습니다.",
        )
        raise BadInput("empty_file", detail)
    return parsed


def _weigh(parsed: Parsed) -> None:
    parsed.weight = 1000 + sum(map(getsizeof, parsed.lines)) + 8 * len(parsed.lines)
    characters = 0
    for row in (row for sheet in parsed.sheets for rows in (sheet.rows, sheet.asides) for row in rows):
        texts = list(filter(None, texts_of(row.cells)))
        length = sum(map(len, texts))
        characters += length
        # Hangul takes two bytes a letter. Shared cells are counted each time, to err on the safe side.
        parsed.weight += 140 + 8 * len(row.cells) + 130 * len(texts) + 2 * length
    limits.CHARACTERS.check(characters + sum(len(name) for sheet in parsed.sheets for name in sheet.columns))
