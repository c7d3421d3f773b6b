"""Reads the text of PDF and docx files."""

import io

import pypdf
from pypdf.errors import LimitReachedError

from ...core.errors import BadInput
from ...core.phrases import Phrase
from ..notes import PAGE, spans
from ..parsed import Parsed
from .limits import LINES, MAX_BYTES, PAGES, password_protected, too_large_unpacked
from .package import Attributes, Handler, Package
from .shown import tidy

_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A second copy of a text box for old programs, text that was moved away, and tab stop settings.
_UNSEEN = ("Fallback", "moveFrom", "tabs")


def read_pdf(data: bytes) -> Parsed:
    reader = pypdf.PdfReader(io.BytesIO(data))
    # A PDF that only restricts printing or copying opens with the empty password.
    if reader.is_encrypted and not reader.decrypt(""):
        raise password_protected()
    PAGES.check(len(reader.pages))
    parsed, textless, unpacked = Parsed("pdf"), [], 0
    for number, page in enumerate(reader.pages, 1):
        try:
            contents = page.get_contents()
            unpacked += 0 if contents is None else len(contents.get_data())
            if unpacked > 2 * MAX_BYTES:
                raise too_large_unpacked()
            # A broken font map can give half of a surrogate pair, which no encoder accepts.
            text = tidy(page.extract_text()).encode(errors="replace").decode()
        except LimitReachedError as error:
            raise too_large_unpacked() from error
        lines = [line.rstrip() for line in text.split("\n") if line.strip()]
        parsed.page_starts.append(len(parsed.lines))
        parsed.lines += lines
        if not lines:
            textless.append(number)
    if not parsed.lines:
        raise BadInput(
            "scanned_pdf",
            Phrase(
                "The PDF has no text: its pages are scanned images, or blank. Run OCR on it first.",
                "PDF에 텍스트가 없습니다. 스캔한 이미지이거나 빈 쪽입니다. 먼저 문자 인식(OCR)을 해 주세요.",
            ),
        )
    if textless:
        pages = spans(PAGE, textless)
        parsed.notes.append(
            Phrase(
                f"No text on {pages} (scanned or blank).",
                f"{pages.ko}에는 텍스트가 없습니다(스캔했거나 빈 쪽).",
            )
        )
    return parsed


def read_docx(package: Package, path: str) -> Parsed:
    body = _Body()
    package.walk(path, body)
    for kind, part in package.related(path).values():
        if kind in ("footnotes", "endnotes") and part in package:
            package.walk(part, body)
    if not body.lines:
        raise BadInput(
            "empty_file",
            Phrase(
                "The document has no text. Text inside pictures is not read.",
                "문서에 텍스트가 없습니다. 그림 속 글자는 읽지 않습니다.",
            ),
        )
    return Parsed("docx", lines=body.lines)


class _Body(Handler):
    """Collects a line for each paragraph and for each table row, with tracked changes taken as accepted."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._pieces: list[str] = []
        self._row: list[str] = []
        self._reading = False
        self._unseen = self._cell_depth = 0

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag in _UNSEEN:
            self._unseen += 1
        elif self._unseen:
            return
        elif tag == "t":
            self._reading = True
        elif tag in _MARKS:
            self._pieces.append(_MARKS[tag])
        elif tag == "numPr":
            self._pieces.append("- ")
        elif tag == "tc":
            self._cell_depth += 1

    def text(self, data: str) -> None:
        if self._reading:
            self._pieces.append(data)

    def end(self, tag: str) -> None:
        self._reading = False
        if tag in _UNSEEN:
            self._unseen -= 1
        elif self._unseen:
            return
        elif tag == "p" and self._cell_depth:
            self._pieces.append(" ")
        elif tag == "p":
            self._add(self._take())
        elif tag == "tc":
            self._cell_depth -= 1
            if not self._cell_depth:
                self._row.append(" ".join(self._take().split()))
        elif tag == "tr" and not self._cell_depth:
            self._add(" | ".join(self._row) if any(self._row) else "")
            self._row = []

    def _take(self) -> str:
        text, self._pieces = "".join(self._pieces), []
        return text

    def _add(self, text: str) -> None:
        self.lines += [line.rstrip() for line in tidy(text).split("\n") if line.strip()]
        LINES.check(len(self.lines))
