"""Turns what a spreadsheet stores into the cell that a person sees."""

import math
import re
import unicodedata
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial

from xlfmt import format_value

from ...core.phrases import Phrase
from ..parsed import EMPTY, Cell
from . import formulas, marks

# A number format that shows text unchanged and survives a save in Excel. It marks text to keep exactly.
VERBATIM_FORMAT = '""@'
ERROR_TEXTS = frozenset(
    {"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!"}
)
CUT_MARK = "#TOO_LONG!"
# Spreadsheets keep 15 significant digits.
EXACT_BELOW = 10**15

# Currency formats 5 to 8, 42 and 44 take their sign from the reader's computer, so none is shown.
_BUILT_IN_FORMATS = {
    1: "0",
    2: "0.00",
    **dict.fromkeys((3, 5, 6, 41, 42), "#,##0"),
    **dict.fromkeys((4, 7, 8, 43, 44), "#,##0.00"),
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    **dict.fromkeys(range(14, 18), "yyyy-mm-dd"),
    **dict.fromkeys((18, 19, 20, 21, 32, 33, 45, 47), "h:mm:ss"),
    22: "yyyy-mm-dd h:mm",
    **dict.fromkeys((37, 38), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40), "#,##0.00;(#,##0.00)"),
    46: "[h]:mm:ss",
    48: "##0.0E+0",
    # ECMA-376 18.8.30: East Asian dates and times, whose codes a file does not spell out.
    **dict.fromkeys((*range(27, 32), *range(34, 37), *range(50, 59)), "yyyy-mm-dd"),
}
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|am/pm|a/p', re.IGNORECASE)
_CUT = Phrase(
    "the cell holds only the start of a text that was too long for a spreadsheet",
    "스프레드시트에 넣기에는 너무 긴 글이라 셀에 앞부분만 들어 있습니다",
)
_NO_DATE = Phrase(
    "the cell is formatted as a date, but holds no valid date",
    "날짜 서식인 셀에 올바른 날짜가 들어 있지 않습니다",
)
_PICTURE = Phrase("the cell holds a picture, which is not read", "셀에 그림이 들어 있어 읽을 수 없습니다")
# Exporters put `'` before what a spreadsheet would run as a formula, or would take for a number.
_GUARDED = re.compile(r"'(\s*[-+=@|%＝＋－＠]|\t|[0-9][0-9 .:/-]{2,}$|0[0-9]*$)")
# But `'+' 버튼` is a quotation.
_QUOTED = re.compile(r"'[^']{1,30}'(?![A-Za-z0-9!])")

NumberStyle = Callable[[int | float], Cell]


def tidy(text: str) -> str:
    """Normalises line ends and composed letters, which differ by the computer that saved a file."""
    if "\r" in text:
        text = re.sub(r"\r\r\n|\r\n?", "\n", text)
    return unicodedata.normalize("NFC", text)


def text_cell(text: str) -> Cell:
    bare = text.strip()
    if not bare:
        return EMPTY
    if bare in ERROR_TEXTS:
        return error_cell(bare)
    if bare.startswith(CUT_MARK):
        return Cell(text, None, _CUT)
    if bare[0] == "'" and _GUARDED.match(bare) and not _QUOTED.match(bare):
        return Cell(tidy(bare[1:]))
    if bare[0] == "=" and (cell := _constant(bare[1:])):
        return cell
    return Cell(tidy(text))


def _constant(formula: str) -> Cell | None:
    """Reads `="04524"`, with which exports keep leading zeros, and a `HYPERLINK` that is spelled out."""
    # How WPS Office stores a picture in a cell.
    if formula.startswith(("DISPIMG(", "_xlfn.DISPIMG(")):
        return Cell(f"={formula}", None, _PICTURE)
    if (found := formulas.constant(formula)) is None:
        return None
    return marks.linked_cell(Cell(tidy(found[0])), found[1]) if found[0].strip() else EMPTY


def error_cell(text: str) -> Cell:
    return Cell(text, None, Phrase(f"the cell shows the error {text}", f"셀에 {text} 오류가 있습니다"))


def unsaved_formula(formula: str) -> Cell:
    why = Phrase(
        "the cell's formula has no saved value; open the file in a spreadsheet program and save it again",
        "수식의 계산 결과가 저장되어 있지 않습니다. 스프레드시트 프로그램에서 열어 다시 저장해 주세요",
    )
    return _constant(formula) or Cell(f"={formula}", None, why)


def boolean_cell(value: bool) -> Cell:
    return Cell("TRUE" if value else "FALSE", value)


def moment_cell(moment: datetime, with_time: bool) -> Cell:
    if with_time:
        return Cell(moment.isoformat(timespec="milliseconds" if moment.microsecond else "seconds"), moment)
    return Cell(moment.date().isoformat(), moment if moment.time() != time() else moment.date())


def plain_number(number: int | float) -> Cell:
    """Shows all the digits, as the formula bar does: in the grid, they depend on the column's width."""
    if isinstance(number, int):
        return Cell(str(number), number)
    if not math.isfinite(number):
        return error_cell("#NUM!")
    text = f"{number:.15G}"
    return Cell(f"{Decimal(text):f}" if 1e-15 < abs(number) < 1e-4 else text, number)


def stored_number(text: str) -> int | float:
    """Reads a stored number. A whole one never passes through a float, which would round a long ID."""
    return int(text) if text.lstrip("-").isdigit() else whole(float(text))


def whole(number: float) -> int | float:
    return int(number) if number.is_integer() and abs(number) < EXACT_BELOW else number


def built_in_format(format_id: int) -> str:
    return _BUILT_IN_FORMATS.get(format_id, "General")


def number_style(code: str, date1904: bool) -> NumberStyle:
    """Gives the function that shows numbers in one format. Call it once for a style, not for each cell."""
    code = re.sub("G/(표준|標準|通用格式)", "General", code)
    if code.lower() in ("general", "@", "", VERBATIM_FORMAT) or len(code) > 255:
        return plain_number
    letters = _LITERALS.sub("", code).split(";")[0].lower()
    if re.search(r"\[[hms]+\]", letters):
        return partial(_duration, code)
    has_time = "h" in letters or "s" in letters
    if "y" in letters or "d" in letters or "aaa" in letters or ("m" in letters and not has_time):
        return partial(_moment, date1904, has_time)
    return _time if has_time else partial(_formatted, code)


def _formatted(code: str, number: int | float) -> Cell:
    if isinstance(number, float) and not abs(number) < EXACT_BELOW:
        return plain_number(number)
    try:
        text = format_value(number, code).strip()
    except (ArithmeticError, ValueError, LookupError):
        text = ""
    return Cell(text, number) if text else plain_number(number)


def _moment(date1904: bool, with_time: bool, serial: int | float) -> Cell:
    # The 1900 system counts a 29 February 1900, so earlier days are off by one.
    epoch = date(1904, 1, 1) if date1904 else date(1899, 12, 30 if serial >= 60 else 31)
    if not 0 <= serial <= (date.max - epoch).days:
        return Cell(plain_number(serial).text, None, _NO_DATE)
    moment = datetime.combine(epoch, time()) + timedelta(milliseconds=round(serial * 86_400_000))
    return moment_cell(moment, with_time)


def _time(serial: int | float) -> Cell:
    if not 0 <= serial < 3_000_000:
        return plain_number(serial)
    clock = (datetime.min + timedelta(seconds=round(serial % 1 * 86_400))).time()
    return Cell(clock.isoformat(), clock)


def _duration(code: str, days: int | float) -> Cell:
    if not abs(days) < 3_000_000:
        return plain_number(days)
    return Cell(_formatted(code, days).text, timedelta(seconds=round(days * 86_400)))
