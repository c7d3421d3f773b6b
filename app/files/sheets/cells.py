"""Converts a column's cells to the JSON values that a field's schema asks for."""

import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property
from typing import Any

from ...core.errors import BadInput
from ...core.phrases import Phrase
from ..formats.limits import DEEP_CELL, is_too_deep
from ..formats.marks import split_link
from ..formats.shown import EXACT_BELOW
from ..notes import quote
from ..parsed import Cell
from .dates import Order, date_orders, read_date
from .numbers import Mark, decimal_marks, is_shortened, read_number
from .schemas import declared_types, flatten

_UNSEEN = re.compile(r"[\s_\u00ad\u200b-\u200f\u2060\ufeff]+")
_YES = "true t yes y on 1 o ○ ◯ ✓ ✔ v 예 네 참 사용 활성 활성화 켜짐 켬 있음 유"
_NO = "false f no n off 0 x × ✗ ✘ 아니오 아니요 거짓 미사용 사용안함 비활성 비활성화 꺼짐 끔 없음 무"
_FLAGS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_SEPARATORS = "|;,"
_ENTITY = re.compile(r"&#?\w{1,8};")
_URL_FORMATS = ("uri", "url", "iri", "uri-reference", "iri-reference")
_STRICT_FORMATS = ("date", "date-time", "time", "email", "uuid", "hostname")
_URL_NAME = re.compile(
    r"(?:(?i:(?:^|[\W_])(?:ur[li]|link|href|website|homepage))|[a-z](?:Ur[li]|UR[LI]|Link))s?$"
)
_TYPES = ("object", "array", "integer", "number", "boolean", "string")


def header_key(text: str) -> str:
    """Folds a header, so that case, spacing, underscores and Unicode form make no difference."""
    return _UNSEEN.sub("", unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold()))


def column_converter(
    cells: Sequence[Cell], schema: Mapping[str, Any], name: str = ""
) -> Callable[[Cell], Any]:
    """Makes a function that gives a cell's JSON value (None if empty), or raises BadInput.

    `name` is the field's. It tells a field for a URL where the schema does not.
    """
    return _Column(cells, schema, name).convert


def column_note(cells: Sequence[Cell], schema: Mapping[str, Any]) -> Phrase | None:
    """Says how a column's lists are parted, if that was a choice."""
    return _Column(cells, schema).note()


class _Column:
    def __init__(self, cells: Sequence[Cell], schema: Mapping[str, Any], name: str = "") -> None:
        self._cells, self._name = cells, name
        self._schema = flatten(schema)
        self._types = [name for name in _TYPES if name in declared_types(self._schema)]
        self._choices: list[Any] = [choice for choice in self._schema.get("enum") or () if choice is not None]
        self._format = self._schema.get("format")
        self._takes_address = self._format in _URL_FORMATS or bool(
            not self._format and _URL_NAME.search(name)
        )

    def note(self) -> Phrase | None:
        if self._types != ["array"] or not any(self._separator_uses[mark] for mark in ";|"):
            return None
        return Phrase(
            f'lists are split at "{self._separator}".', f'목록을 "{self._separator}" 기준으로 나누었습니다.'
        )

    def convert(self, cell: Cell) -> Any:
        if cell.error:
            raise BadInput("error_cell", cell.error)
        if cell.value is None and not cell.text.strip():
            return None
        if cell.link or cell.text.endswith(")"):
            cell = self._part_of_link(cell)
        if self._choices:
            return self._choice(cell)
        types = self._types or ["string"]
        if self._format in ("date", "date-time") and "string" in types:
            return self._date(cell)
        if self._format == "decimal" and types == ["string"]:
            return self._decimal(cell)
        if "string" in types:
            return self._text_or_value(cell)
        failures = []
        for name in types:
            try:
                return self._as(name, cell)
            except BadInput as failure:
                failures.append(failure)
        raise failures[-1]

    def _part_of_link(self, cell: Cell) -> Cell:
        """Gives a link's address to a field for a URL, both parts to free text, and its words to the rest."""
        words, address = split_link(cell.text.strip())
        if self._takes_address and (address or cell.link) and ("array" not in self._types or cell.link):
            return Cell(cell.link or address or "")
        if address and self._format == "email" and address.lower().startswith("mailto:"):
            return Cell(address[7:].partition("?")[0])
        free = (
            "string" in (self._types or ["string"])
            and not self._choices
            and self._format not in _STRICT_FORMATS
        )
        if not address or (not cell.link and (isinstance(cell.value, str) or "array" in self._types)):
            return cell
        if free and "pattern" not in self._schema:
            return Cell(cell.text)
        return Cell(words, None if isinstance(cell.value, str) else cell.value)

    def _as(self, name: str, cell: Cell) -> Any:
        if name in ("integer", "number"):
            return self._number(cell, whole=name == "integer")
        if name == "boolean":
            return _flag(cell)
        return self._array(cell) if name == "array" else _json(cell.text, dict)

    def _text_or_value(self, cell: Cell) -> Any:
        """Where text is allowed, another type is used only if the cell plainly is one."""
        if self._types == ["string"] or isinstance(cell.value, str):
            return _text(cell)
        allowed = self._types or ["boolean", "number"]
        text, value = cell.text.strip(), cell.value
        if isinstance(value, bool):
            return value if "boolean" in allowed else text
        if isinstance(value, int | float) and not re.match(r"0\d", text) and not is_shortened(text):
            return value if "number" in allowed or ("integer" in allowed and isinstance(value, int)) else text
        for name, opening in (("object", "{"), ("array", "[")):
            if name in allowed and text.startswith(opening):
                return self._as(name, cell)
        return _text(cell)

    def _choice(self, cell: Cell) -> Any:
        text = _text(cell)
        if text in self._choices:
            return text
        alike = self._choices_by_key.get(header_key(text), [])
        if len(alike) == 1:
            return alike[0]
        for kind, name in ((bool, "boolean"), (int, "number"), (float, "number")):
            typed = [choice for choice in self._choices if type(choice) is kind]
            with suppress(BadInput):
                if typed and (value := self._as(name, cell)) in typed:
                    return value
        listed = ", ".join(map(str, (alike or self._choices)[:20]))
        raise BadInput(
            "not_in_enum",
            Phrase(
                f"{quote(text)} is not {'exactly ' if alike else ''}one of: {listed}",
                f"{quote(text)} 값은 다음과 {'정확히 ' if alike else ''}일치하지 않습니다: {listed}",
            ),
        )

    def _number(self, cell: Cell, whole: bool) -> int | float:
        value, text = cell.value, cell.text.strip()
        if whole:
            _refuse_shortened(cell)
        if isinstance(value, int | float) and not isinstance(value, bool):
            # A sum that shows as 3 may be stored as 2.9999999999999996.
            exact = Decimal(f"{value:.15g}" if whole and isinstance(value, float) else repr(value))
        else:
            exact = read_number(text, self._marks)
        if exact == exact.to_integral_value() and (
            whole or abs(exact) < EXACT_BELOW or text.lstrip("-").isdigit()
        ):
            return int(exact)
        if whole:
            raise BadInput(
                "not_an_integer",
                Phrase(
                    f"{quote(text)} is {exact:f}, not a whole number",
                    f"{quote(text)} 값({exact:f})은 정수가 아닙니다",
                ),
            )
        if not math.isfinite(float(exact)):
            raise BadInput(
                "not_a_number",
                Phrase(f"{quote(text)} is too large a number", f"{quote(text)} 값은 너무 큰 수입니다"),
            )
        return float(exact)

    def _decimal(self, cell: Cell) -> str:
        """Spells a number that travels as a string. The cell may hold more digits than it shows."""
        value = cell.value
        if isinstance(value, bool) or not isinstance(value, int | float):
            _refuse_shortened(cell)
            return f"{read_number(cell.text.strip(), self._marks):f}"
        exact = Decimal(f"{value:.15g}" if isinstance(value, float) else value)
        with suppress(BadInput):
            if (shown := read_number(cell.text.strip(), {"."})) == exact:
                exact = shown
        return f"{exact:f}"

    def _date(self, cell: Cell) -> str:
        value = cell.value if isinstance(cell.value, date) else read_date(cell.text, self._orders)
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        if self._format == "date":
            return moment.date().isoformat()
        # An API's own timestamp goes back as it came. No time zone is invented for one that has none.
        if re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)", cell.text.strip()):
            return cell.text.strip()
        return moment.isoformat()

    def _array(self, cell: Cell) -> Any:
        text = cell.text.strip()
        bracketed = text.startswith('["') or (text.startswith("[") and text.endswith("]"))
        if bracketed or {"object", "array"}.intersection(self._items._types):
            return _json(text, list)
        if cell.value is not None and not isinstance(cell.value, str):
            return [self._items.convert(cell)]
        items = re.split(f"[{self._separator}\n]", text)
        return [self._items.convert(Cell(item)) for item in items if item.strip()]

    @cached_property
    def _separator_uses(self) -> Counter[str]:
        """Counts the cells that each separator is in. The `;` of `&amp;` is none."""
        texts = (cell.text for cell in self._cells if cell.value is None or isinstance(cell.value, str))
        plain = (_ENTITY.sub("", text) for text in texts if not text.lstrip().startswith('["'))
        return Counter(mark for text in plain for mark in _SEPARATORS if mark in text)

    @cached_property
    def _separator(self) -> str:
        """Picks the one that most cells have. A comma loses a tie: `red, large; blue` is two items."""
        return max(_SEPARATORS, key=self._separator_uses.__getitem__) if self._separator_uses else ","

    @cached_property
    def _items(self) -> "_Column":
        schema = self._schema.get("items")
        return _Column((), schema if isinstance(schema, Mapping) else {}, self._name)

    @cached_property
    def _choices_by_key(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for choice in self._choices:
            if isinstance(choice, str):
                found.setdefault(header_key(choice), []).append(choice)
        return found

    @cached_property
    def _marks(self) -> set[Mark]:
        return decimal_marks({cell.text for cell in self._cells if cell.value is None})

    @cached_property
    def _orders(self) -> set[Order]:
        return date_orders(cell.text for cell in self._cells if cell.value is None)


def _text(cell: Cell) -> str:
    if isinstance(cell.value, str):
        return cell.value
    _refuse_shortened(cell)
    return cell.text.strip()


def _refuse_shortened(cell: Cell) -> None:
    if is_shortened(cell.text.strip()):
        raise BadInput(
            "digits_lost",
            Phrase(
                f"{quote(cell.text)} is a long number whose last digits a spreadsheet program dropped; "
                "format the column as text and enter it again",
                f"{quote(cell.text)} 값은 스프레드시트 프로그램이 뒷자리를 버린 긴 숫자입니다. "
                "열을 텍스트 서식으로 바꾸고 다시 입력해 주세요",
            ),
        )


def _flag(cell: Cell) -> bool:
    flag = cell.value if isinstance(cell.value, bool) else _FLAGS.get(header_key(cell.text))
    if flag is None:
        raise BadInput(
            "not_a_boolean",
            Phrase(
                f"{quote(cell.text)} is not yes or no (예/아니오, true/false, 1/0)",
                f"{quote(cell.text)} 값은 예/아니오(true/false, 1/0)가 아닙니다",
            ),
        )
    return flag


def _json(text: str, kind: type) -> Any:
    def finite(spelled: str) -> float:
        if not math.isfinite(number := float(spelled)):
            raise ValueError(f"{spelled} is not a JSON number")
        return number

    name = Phrase("object", "객체") if kind is dict else Phrase("array", "배열")
    wrong = Phrase(
        f"{quote(text)} is not a JSON {name}", f"{quote(text)} 값은 JSON {name.ko} 형식이 아닙니다"
    )
    try:
        value = json.loads(text.strip(), parse_constant=finite, parse_float=finite, strict=False)
    except RecursionError:
        raise BadInput("too_deeply_nested", DEEP_CELL) from None
    except ValueError as error:
        place = f"({error.pos + 1}번째 글자 부근)" if isinstance(error, json.JSONDecodeError) else ""
        raise BadInput("not_json", Phrase(f"{wrong}: {error}", f"{wrong.ko}{place}")) from None
    if not isinstance(value, kind):
        raise BadInput("not_json", wrong)
    if is_too_deep(value):
        raise BadInput("too_deeply_nested", DEEP_CELL)
    return value
