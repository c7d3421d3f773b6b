"""Finds the simple conditions that every row of a table must meet to count for a statement.

They let a list be filtered by the API. Whatever is not plainly such a condition is ignored, which costs only
requests: the statement still applies its whole WHERE to the rows that were read.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any, NamedTuple

from .names import API

_TOKEN = re.compile(
    r"""--[^\n]*|/\*.*?(?:\*/|\Z)|('(?:[^']|'')*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|\w+|[<>=!]=|<>|<<|>>|->>?|\S)""",
    re.DOTALL,
)
_ENDS = ("group", "order", "window", "limit", "having", "union", "intersect", "except", "returning", ";")
_NOT_ALIASES = ("where", "join", "left", "right", "full", "inner", "cross", "natural", "on", "using", *_ENDS)
_IN_CONSTANTS = ("date", "datetime", "strftime", "unixepoch", "current_date", "current_timestamp", *"(),+-*")
_COMPARISONS = ("=", "==", "<", "<=", ">", ">=")
_LONGEST_CONSTANT = 200


class Condition(NamedTuple):
    column: str
    operator: str
    value: Any
    by_day: bool
    """It compares `date(column)` or `datetime(column)`."""


def conditions(sql: str, table: str) -> list[list[Condition]]:
    """Returns, for each place where a statement may read `table`, the conditions of that SELECT."""
    tokens = [each if each[0] == "'" else each.strip('"`[]').lower() for each in _TOKEN.findall(sql) if each]
    padded = ["", "", "", *tokens, ""]
    return [
        list(_of_select(padded, at))
        for at, token in enumerate(padded)
        if token == table.lower() and padded[at + 1] != "." and padded[at - 1] not in ("as", "by")
    ]


def _of_select(tokens: list[str], at: int) -> Iterator[Condition]:
    start = at - 2 if tokens[at - 2 : at] == [API, "."] else at
    if tokens[start - 1] not in ("from", "join", ",") or tokens[start - 2] == "delete":
        return
    alias = tokens[at + 2] if tokens[at + 1] == "as" else tokens[at + 1]
    alias = tokens[at] if alias in _NOT_ALIASES or not alias.isidentifier() else alias
    for term in _terms(tokens[at + 1 :]):
        by_day = term[:2] in (["date", "("], ["datetime", "("])
        term = term[2:] if by_day else term
        column, *rest = (term[2:] if term[:2] == [alias, "."] else term) or [""]
        if by_day:
            if rest[:3] == [",", "'unixepoch'", ")"]:
                rest = rest[2:]
            rest = rest[1:] if rest[:1] == [")"] else []
        sides = [(rest[0], rest[1:])] if rest and rest[0] in _COMPARISONS else []
        if rest[:1] == ["between"] and "and" in rest:
            sides = [(">=", rest[1 : rest.index("and")]), ("<=", rest[rest.index("and") + 1 :])]
        values = [_constant(side) for _, side in sides]
        if None not in values:
            yield from (
                Condition(column, op[:2], v, by_day) for (op, _), v in zip(sides, values, strict=True)
            )


def _terms(tokens: list[str]) -> list[list[str]]:
    """Returns the parts that AND joins in the WHERE that follows, or none if an OR loosens them."""
    terms: list[list[str]] = []
    depth, in_between = 0, False
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if depth < 0 or not token or (depth == 0 and token in _ENDS):
            break
        if depth == 0 and (token in ("select", "do") or (terms and token in ("or", "case"))):
            return []
        if depth == 0 and (token == "where" or (terms and token == "and" and not in_between)):
            terms.append([])
        elif terms:
            terms[-1].append(token)
            in_between = (depth == 0 and token == "between") or (
                in_between and not (depth == 0 and token == "and")
            )
    return terms


def _constant(tokens: list[str]) -> Any:
    """Returns the value of an expression that holds only literals and date functions, or else None."""
    text = " ".join(tokens)
    plain = all(each[0] == "'" or each.isdecimal() or each in _IN_CONSTANTS for each in tokens)
    if plain and len(text) <= _LONGEST_CONSTANT:
        with suppress(sqlite3.Error, ValueError), closing(sqlite3.connect(":memory:")) as db:
            return db.execute(f"SELECT ({text})").fetchone()[0]
    return None
