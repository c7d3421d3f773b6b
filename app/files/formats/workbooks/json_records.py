"""Reads a JSON list of records, or JSON Lines, as a table with a column for each key."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ....core.phrases import Phrase
from ...parsed import EMPTY, Cell
from .. import shown
from ..grid import Grid
from ..limits import CELLS, DEEP_CELL, MAX_JSON_DEPTH, Budget, is_too_deep, too_deep

# An API's reply wraps its list with a count or a cursor. With more than this around it, it is a document.
_LONGEST_WRAPPING = 300
_LINE_BY_LINE = re.compile(r"\s*+[\[{][^\n]*[\]}][ \t]*\n\s*[\[{]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|([\[\]{}])', re.DOTALL)
# No float holds more.
_MOST_DIGITS = 300


def read_json(name: str, text: str, *, lines: bool) -> tuple[list[Grid], list[Phrase]]:
    """Gives no grid for JSON that is not a table, and so is better read as text. The notes may say why."""
    # Each of these begins or parts a value, outside a string, and a value costs far more memory than a byte.
    CELLS.check((text.count(",") + text.count("[") + text.count("{")) // 2)
    try:
        if (lines and not text.lstrip().startswith("[")) or _LINE_BY_LINE.match(text[:1_000_000]):
            return _tables({name: list(_lines(text))}), []
        data = _loads(text)
    except ValueError as error:
        line = getattr(error, "lineno", 1)
        return [], [
            Phrase(
                f"Read as text, because line {line:,} is not valid JSON.",
                f"{line:,}번째 줄이 올바른 JSON이 아니어서 텍스트로 읽었습니다.",
            )
        ]
    lists: dict[str, list[Any]] = {}
    rest = _take_lists(data, name, lists, depth=0)
    if is_too_deep(rest):
        return [], []
    wrapping = _spelled(rest) if rest and lists else ""
    grids = _tables({key: list(enumerate(items, 1)) for key, items in lists.items()})
    if not grids or len(wrapping) > _LONGEST_WRAPPING:
        return [], []
    if wrapping:
        grids[0].notes.append(
            Phrase(f"Left out beside the list: {wrapping}", f"목록 밖의 값은 제외했습니다: {wrapping}")
        )
    return grids, []


def _loads(text: str) -> Any:
    """Parses JSON so that one value which Python cannot hold spoils only its own cell."""
    try:
        return _DECODER.decode(text)
    except RecursionError:
        return _DECODER.decode(_pruned(text))


def _whole_number(digits: str) -> int | str:
    return int(digits) if len(digits) <= _MOST_DIGITS else digits


_DECODER = json.JSONDecoder(strict=False, parse_int=_whole_number)


def _pruned(text: str) -> str:
    """Empties the brackets that lie far too deep. What is left is still too deep for a cell."""
    kept, start, depth = [], 0, 0
    for token in _BRACKET.finditer(text):
        if token[1] in ("[", "{") and (depth := depth + 1) == 2 * MAX_JSON_DEPTH:
            kept.append(text[start : token.end()])
        elif token[1] in ("]", "}") and (depth := depth - 1) == 2 * MAX_JSON_DEPTH - 1:
            start = token.start()
    if depth >= 2 * MAX_JSON_DEPTH:
        raise too_deep(MAX_JSON_DEPTH)
    return "".join([*kept, text[start:]])


def _lines(text: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield number, _loads(line)
        except json.JSONDecodeError as error:
            error.lineno = number
            raise


def _take_lists(data: Any, name: str, lists: dict[str, list[Any]], depth: int) -> Any:
    """Moves each list of records into `lists`, and gives what is left."""
    if isinstance(data, list) and data and (depth == 0 or all(isinstance(item, dict) for item in data)):
        lists[name] = data
        return None
    if not isinstance(data, dict) or depth > 3:
        return data
    left = {}
    for key, value in data.items():
        before = len(lists)
        rest = _take_lists(value, f"{name}.{key}" if depth else key, lists, depth + 1)
        if rest or len(lists) == before:
            left[key] = rest
    return left


def _tables(lists: dict[str, list[tuple[int, Any]]]) -> list[Grid]:
    grids, budget = [], Budget()
    for name, items in lists.items():
        grids.append(grid := Grid(_text(name) or "Sheet1", budget))
        if all(isinstance(item, list) for _, item in items):
            for number, item in items:
                grid.add(number, list(map(_cell, item)))
        elif all(isinstance(item, dict) for _, item in items):
            _add_records(grid, items)
        else:
            return []
    return grids if any(grid.rows for grid in grids) else []


def _add_records(grid: Grid, records: Iterable[tuple[int, dict[str, Any]]]) -> None:
    columns: dict[str, int] = {}
    for number, record in records:
        cells: list[Cell] = []
        for key, value in record.items():
            grid.put(cells, columns.setdefault(key, len(columns)), number, _cell(value))
        grid.add(number, cells)
    grid.columns = list(map(_text, columns))


def _cell(value: Any) -> Cell:
    if value is None or value == "":
        return EMPTY
    if isinstance(value, bool):
        return Cell(json.dumps(value), value)
    if isinstance(value, int | float):
        return shown.plain_number(value)
    if not isinstance(value, str):
        if is_too_deep(value):
            return Cell("[…]" if isinstance(value, list) else "{…}", error=DEEP_CELL)
        return Cell(_spelled(value))
    # No spreadsheet stood between the program and this text, so `#N/A` and `'+82` are meant as they are.
    text = _text(value)
    return Cell(text) if text == text.strip() and "E+" not in text else Cell(text, text)


def _spelled(value: Any) -> str:
    return _text(json.dumps(value, ensure_ascii=False))


def _text(text: str) -> str:
    return text if text.isascii() else shown.tidy(_SURROGATE.sub("\ufffd", text))
