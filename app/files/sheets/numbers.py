"""Reads numbers as people spell them, with the rest of the column as evidence for the decimal mark."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Literal

from ...core.errors import BadInput
from ...core.phrases import Phrase
from ..notes import quote

Mark = Literal[".", ","]

_CURRENCY = r"(?:[$€£₩¥\\]|US\$|KRW|USD|EUR|GBP|JPY|CHF|CNY|원|달러)"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?{_CURRENCY}? ?(?P<inner>[-+]?)(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9.])?)"
    rf"(?P<exponent>[eE][-+]?[0-9]{{1,3}})?(?P<after>-?) ?(?:(?P<percent>%)|{_CURRENCY})?"
)
_SPELLINGS: dict[Mark, re.Pattern[str]] = {
    ".": re.compile(
        r"(\d+|[1-9]\d{0,2}([,' ])\d{3}(\2\d{3})*|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?|\.\d+",
    ),
    ",": re.compile(r"(\d+|[1-9]\d{0,2}([.' ])\d{3}(\2\d{3})*)(,\d+)?|,\d+"),
}
# What a spreadsheet writes into a csv in place of a long ID.
_SHORTENED = re.compile(r"[1-9]([.,]\d{1,14})?E\+(1[1-9]|[23]\d)")


def is_shortened(text: str) -> bool:
    return _SHORTENED.fullmatch(text) is not None


def decimal_marks(texts: Iterable[str]) -> set[Mark]:
    """Finds the decimal marks that some cell of a column proves to be in use."""
    proven: set[Mark] = set()
    for text in texts:
        if ("." in text or "," in text) and len(readings := _readings(text)) == 1:
            proven.update(readings)
    return proven


def read_number(text: str, marks: set[Mark]) -> Decimal:
    readings = _readings(text)
    if not readings:
        raise BadInput(
            "not_a_number", Phrase(f"{quote(text)} is not a number", f"{quote(text)} 값은 숫자가 아닙니다")
        )
    if len(set(readings.values())) == 1:
        return next(iter(readings.values()))
    if len(marks) == 1:
        return readings[next(iter(marks))]
    # Korean and English group thousands with a comma, so `1,234` is in doubt only if the column says so.
    if "," in text and not marks:
        return readings["."]
    small, large = sorted(readings.values(), key=abs)
    raise BadInput(
        "ambiguous_number",
        Phrase(
            f"{quote(text)} could be {small:f} or {large:f}, and its column does not settle it; "
            f"write {small:f}0 or {large:f}",
            f"{quote(text)} 값이 {small:f}인지 {large:f}인지 같은 열의 다른 값으로도 알 수 없습니다. "
            f"{small:f}0 또는 {large:f}처럼 적어 주세요",
        ),
    )


def _readings(text: str) -> dict[Mark, Decimal]:
    if len(text) > 100:
        return {}
    plain = unicodedata.normalize("NFKC", text).strip().replace("−", "-").replace("’", "'").removeprefix("'")
    if plain.startswith("(") and plain.endswith(")"):
        plain = f"-{plain[1:-1]}"
    match = _NUMBER.fullmatch(plain)
    if match is None or len(sign := match["sign"] + match["inner"] + match["after"]) > 1:
        return {}
    readings: dict[Mark, Decimal] = {}
    for mark, spelling in _SPELLINGS.items():
        if spelling.fullmatch(match["digits"]):
            integer, _, fraction = match["digits"].partition(mark)
            digits = re.sub(r"\D", "", integer) + (f".{fraction}" if fraction else "")
            value = Decimal(f"{sign}{digits}{match['exponent'] or ''}")
            readings[mark] = value.scaleb(-2) if match["percent"] else value
    return readings
