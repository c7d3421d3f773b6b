"""How large a file may be, and the refusals that every format shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...core.errors import BadInput, Problem, TooLarge
from ...core.phrases import Phrase
from ...core.spool import is_full_disk
from ..packing import RowSpool

MB = 1024 * 1024
MAX_BYTES = 50 * MB
MAX_UNPACKED = 400 * MB
MAX_ROWS = 200_000
MAX_COLUMNS = 2_000
MAX_CELLS = 6_000_000
MAX_JSON_DEPTH = 64
# Headers, titles and footnotes are not data rows, but are told from them only once a sheet has been read.
MAX_RAW_ROWS = MAX_ROWS + 2_000


class Limit(NamedTuple):
    """The most of one thing that a file may have."""

    unit: Phrase
    most: int

    def refusal(self) -> TooLarge:
        return TooLarge(
            f"too_many_{self.unit}",
            Phrase(
                f"The file has more than {self.most:,} {self.unit}. Split it up.",
                f"파일의 {self.unit.ko} 수가 한도({self.most:,})를 넘습니다. 파일을 나누어 주세요.",
            ),
        )

    def check(self, count: int) -> None:
        if count > self.most:
            raise self.refusal()


ROWS = Limit(Phrase("rows", "행"), MAX_ROWS)
CELLS = Limit(Phrase("cells", "셀"), MAX_CELLS)
SHEETS = Limit(Phrase("sheets", "시트"), 500)
LINES = Limit(Phrase("lines", "줄"), 2_000_000)
PAGES = Limit(Phrase("pages", "쪽"), 2_000)
# Shared strings, merges and repeats let a small file stand for any amount of text.
CHARACTERS = Limit(Phrase("characters", "글자"), 200_000_000)
# Excel itself stops at 65,490.
STYLES = Limit(Phrase("styles", "서식"), 200_000)
# In one paragraph, table or slide of a document, which is held whole while it is read.
ELEMENTS = Limit(Phrase("elements", "구성 요소"), 1_000_000)
PIXELS = Limit(Phrase("pixels", "픽셀"), 50_000_000)
DEEP_CELL = Phrase(
    f"the cell's JSON is nested more than {MAX_JSON_DEPTH} levels deep",
    f"셀의 JSON이 {MAX_JSON_DEPTH}단계보다 깊이 중첩되어 있습니다",
)


def unpacked_limit(size: int) -> int:
    """Real documents pack at up to about 100 to 1; only filler comes near deflate's 1,000 to 1."""
    return min(MAX_UNPACKED, max(20 * MB, size * 400))


@contextmanager
def refusing_damage() -> Iterator[None]:
    """Turns any error into a refusal: the libraries raise nearly every built-in one on damaged input."""
    try:
        yield
    except (Problem, MemoryError):
        raise
    except Exception as error:
        if is_full_disk(error):
            raise
        raise corrupt(Phrase("its contents cannot be read", "내용을 읽을 수 없습니다")) from error


def empty() -> BadInput:
    return BadInput("empty_file", Phrase("The file is empty.", "빈 파일입니다."))


def too_deep(most: int) -> TooLarge:
    return TooLarge(
        "too_deeply_nested",
        Phrase(
            f"The file is nested more than {most} levels deep.",
            f"파일이 {most}단계보다 깊이 중첩되어 있습니다.",
        ),
    )


def is_too_deep(value: Any) -> bool:
    """Tells whether one cell's JSON is nested deeper than a request may be."""
    level = [value]
    for _ in range(MAX_JSON_DEPTH):
        held = (
            each.values() if isinstance(each, dict) else each
            for each in level
            if isinstance(each, dict | list)
        )
        if not (level := [item for items in held for item in items]):
            return False
    return True


def too_large_unpacked(most: int) -> TooLarge:
    return TooLarge(
        "too_large_unpacked",
        Phrase(
            f"The file unpacks to too much data (its limit is {most // MB} MB). Split it up.",
            f"압축을 풀면 파일이 너무 큽니다(이 파일의 한도 {most // MB}MB). 파일을 나누어 주세요.",
        ),
    )


def corrupt(why: Phrase) -> BadInput:
    return BadInput(
        "corrupt_file",
        Phrase(
            f"The file is damaged or incomplete: {why}. Save it again and resend it.",
            f"파일이 손상되었거나 완전하지 않습니다. {why.ko}. 다시 저장해서 보내 주세요.",
        ),
    )


def unsupported(what: Phrase) -> BadInput:
    return BadInput(
        "unsupported_file",
        Phrase(
            f"The file is {what}. Send a spreadsheet, PDF, docx, pptx, hwp, hwpx, an image or plain text.",
            f"{what.ko}. 스프레드시트, PDF, docx, pptx, hwp, hwpx, 이미지, 텍스트 파일을 보내 주세요.",
        ),
    )


def password_protected() -> BadInput:
    return BadInput(
        "password_protected",
        Phrase(
            "The file is password-protected. Send a copy without the password.",
            "암호가 걸린 파일입니다. 암호를 해제한 사본을 보내 주세요.",
        ),
    )


@dataclass(slots=True)
class Budget:
    """Counts one file's rows and cells while they are read, to refuse it before the memory goes."""

    rows: int = 0
    cells: int = 0
    characters: int = 0
    spool: RowSpool | None = None
    """Where the rows go once there are too many cells to keep in memory."""

    def spend(self, rows: int, cells: int) -> None:
        self.rows += rows
        self.cells += cells
        if self.rows > MAX_RAW_ROWS:
            raise ROWS.refusal()
        CELLS.check(self.cells)
