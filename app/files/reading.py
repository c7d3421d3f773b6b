"""Reads a file's bytes, or refuses them with the reason. Content decides the format; the name breaks ties."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from sys import getsizeof

import charset_normalizer

from ..core.errors import BadInput, Problem, TooLarge
from ..core.phrases import Phrase
from .formats import limits
from .formats.delimited import is_tab_separated, read_delimited
from .formats.documents import read_docx, read_pdf
from .formats.grid import Grid
from .formats.ods import read_ods
from .formats.package import Package
from .formats.shown import tidy
from .formats.xls import read_xls
from .formats.xlsx import read_xlsx
from .parsed import EMPTY, Parsed
from .sheets.table import make_sheet

DEFAULT_ENCODINGS = ("utf_8", "utf_16", "utf_16_le", "cp949", "cp1252")

_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_IMAGE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....WEBP|\x00...ftyp(hei|avif)", re.S
)
_SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".xls": "\t"}
_NEVER_TEXT = (".xlsx", ".xlsm", ".ods", ".docx", ".pdf")


def parse(name: str, data: bytes, encodings: Sequence[str] = DEFAULT_ENCODINGS) -> Parsed:
    """Reads a file of any supported format. Raises BadInput or TooLarge, and nothing else."""
    if len(data) > limits.MAX_BYTES:
        most = limits.MAX_BYTES // limits.MB
        raise TooLarge(
            "file_too_large", Phrase(f"The file is larger than {most} MB.", f"파일이 {most}MB보다 큽니다.")
        )
    if not data:
        raise _empty()
    try:
        parsed = _read(PurePosixPath(name), data, encodings)
    except Problem:
        raise
    except Exception as error:
        # zipfile, expat, xlrd and pypdf between them raise nearly every built-in exception on damaged input.
        raise limits.corrupt(Phrase("its contents cannot be read", "내용을 읽을 수 없습니다")) from error
    parsed.weight += 1000 + sum(map(getsizeof, parsed.lines)) + 8 * len(parsed.lines)
    return parsed


def _read(name: PurePosixPath, data: bytes, encodings: Sequence[str]) -> Parsed:
    suffix = name.suffix.lower()
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _read_package(Package(data))
    if data.startswith(_OLE):
        return _read_compound(data)
    if data.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:1024]):
        return read_pdf(data)
    if _IMAGE.match(data):
        raise limits.unsupported(Phrase("an image, and images are not read", "이미지 파일은 읽지 않습니다"))
    if suffix in _NEVER_TEXT:
        raise limits.corrupt(
            Phrase(
                f"it is named {suffix}, but is not in that format (or is locked by DRM software)",
                f"확장자는 {suffix}이지만 그 형식이 아니거나, 문서 보안(DRM) 프로그램으로 잠겨 있습니다",
            )
        )
    text, encoding = _decode(data, encodings)
    parsed = _read_text(name, text)
    if encoding not in ("utf_8", "ascii"):
        parsed.notes.append(Phrase(f"Read as {encoding}.", f"{encoding} 인코딩으로 읽었습니다."))
    return parsed


def _read_text(name: PurePosixPath, text: str) -> Parsed:
    suffix = name.suffix.lower()
    if suffix == ".xls" and text.lstrip().startswith("<"):
        raise limits.unsupported(
            Phrase(
                "a web page or XML named .xls; open it in Excel and save it as xlsx",
                "확장자만 .xls인 웹 페이지나 XML입니다. Excel에서 열어 xlsx로 저장해 주세요",
            )
        )
    if suffix in _SEPARATORS or (suffix in (".txt", "") and is_tab_separated(text)):
        return _workbook([read_delimited(tidy(name.stem) or "Sheet1", text, _SEPARATORS.get(suffix, "\t"))])
    return Parsed("text", lines=text.removesuffix("\n").split("\n"))


def _read_package(package: Package) -> Parsed:
    main = next((path for kind, path in package.related("").values() if kind == "officeDocument"), "")
    if main.endswith(".xml") and "workbook" in main.lower():
        return _workbook(read_xlsx(package, main))
    if main.startswith("word/"):
        return read_docx(package, main)
    if "mimetype" in package and b"opendocument.spreadsheet" in next(package.chunks("mimetype"), b""):
        return _workbook(read_ods(package))
    raise limits.unsupported(
        Phrase(
            "an archive, or a kind of document that is not read (such as pptx, xlsb or hwpx)",
            "압축 파일이거나 읽을 수 없는 문서(pptx, xlsb, hwpx 등)입니다",
        )
    )


def _read_compound(data: bytes) -> Parsed:
    """Reads an OLE file: xls, doc or hwp, or the wrapper of an xlsx or docx that has a password."""

    def has_stream(name: str) -> bool:
        return f"{name}\0".encode("utf-16-le") in data

    if has_stream("EncryptedPackage"):
        raise limits.password_protected()
    if any(map(has_stream, ("WordDocument", "PowerPoint Document", "\x05HwpSummaryInformation"))):
        raise limits.unsupported(
            Phrase(
                "a doc, ppt or hwp document; save it as docx or PDF",
                "doc, ppt, hwp 문서는 docx나 PDF로 저장해야 읽을 수 있습니다",
            )
        )
    return _workbook(read_xls(data))


def _decode(data: bytes, encodings: Sequence[str]) -> tuple[str, str]:
    # Not preemptive: a `charset=` inside a cell of HTML says nothing about the file.
    matches = charset_normalizer.from_bytes(data, cp_isolation=list(encodings), preemptive_behaviour=False)
    # The library can rank UTF-8's `é` as CP949's `챕`, and a few words of anything as UTF-16 without a BOM.
    best = min(matches, key=lambda match: {"utf_8": 0, "utf_16_le": 2}.get(match.encoding, 1), default=None)
    if best is None or str(best).count("\0") * 20 > len(str(best)):
        raise limits.unsupported(
            Phrase(
                f"not text in {', '.join(encodings)}; if it is text, save it as UTF-8",
                f"{', '.join(encodings)} 인코딩의 텍스트가 아닙니다. 텍스트라면 UTF-8로 저장해 주세요",
            )
        )
    text = tidy(str(best))
    limits.LINES.check(text.count("\n"))
    if not text or text.isspace():
        raise _empty()
    return text, best.encoding


def _workbook(grids: list[Grid]) -> Parsed:
    if not any(grid.rows for grid in grids):
        raise _empty()
    parsed = Parsed("sheet", [make_sheet(grid) for grid in grids])
    limits.ROWS.check(sum(len(sheet.rows) for sheet in parsed.sheets))
    characters = 0
    for row in (row for grid in grids for row in grid.rows):
        texts = [cell.text for cell in row.cells if cell is not EMPTY]
        length = sum(map(len, texts))
        characters += length
        # Hangul takes two bytes a letter. Shared cells are counted each time, to err on the safe side.
        parsed.weight += 140 + 8 * len(row.cells) + 130 * len(texts) + 2 * length
    limits.CHARACTERS.check(characters)
    return parsed


def _empty() -> BadInput:
    return BadInput("empty_file", Phrase("The file is empty.", "빈 파일입니다."))
