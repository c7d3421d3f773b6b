"""Gives SQLite text functions that handle Unicode, and regular expressions that run in linear time."""

import sqlite3
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import re2

LONGEST_VALUE = 10_000_000


class Functions:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.failure: str | None = None
        """Why a function failed. SQLite itself says only that one did."""
        self._pattern = lru_cache(4096)(self._compile)
        self._matcher = lru_cache(65_536)(self._like_matcher)
        functions: list[tuple[str, int, Callable[..., Any]]] = [
            ("like", 2, self._like),
            ("like", 3, self._like),
            ("lower", 1, lambda value: None if value is None else _text(value).lower()),
            ("upper", 1, lambda value: None if value is None else _text(value).upper()),
            ("regexp", 2, self._regexp),
            ("regexp_replace", 3, self._regexp_replace),
        ]
        for name, arguments, function in functions:
            db.create_function(name, arguments, function, deterministic=True)

    def _like(self, pattern: Any, value: Any, escape: Any = "") -> bool | None:
        if pattern is None or value is None or escape is None:
            return None
        return self._matcher(pattern, escape)(_folded(value))

    def _like_matcher(self, pattern: Any, escape: Any) -> Callable[[str], bool]:
        pattern, escape = _folded(pattern), _folded(escape)
        if len(escape) > 1:
            raise self._fail("ESCAPE takes a single character")
        inner = pattern[1:-1]
        if pattern[:1] == pattern[-1:] == "%" and not (escape or "%" in inner or "_" in inner):
            return lambda text: inner in text
        parts, letters = [], iter(pattern)
        for letter in letters:
            wildcard = None if letter == escape else {"%": ".*", "_": "."}.get(letter)
            parts.append(wildcard or re2.escape(next(letters, "") if letter == escape else letter))
        compiled = self._compile("(?s)" + "".join(parts))
        return lambda text: compiled.fullmatch(text) is not None

    def _regexp(self, pattern: Any, value: Any) -> bool | None:
        if pattern is None or value is None:
            return None
        return self._pattern(_text(pattern)).search(_text(value)) is not None

    def _regexp_replace(self, value: Any, pattern: Any, replacement: Any) -> Any:
        """Replaces every match. In `replacement`, \\1 stands for the first group and \\0 for the match."""
        if value is None or pattern is None or replacement is None:
            return None
        compiled, size = self._pattern(_text(pattern)), 0
        pieces = _pieces(_text(replacement))
        if (group := max((each for each in pieces if isinstance(each, int)), default=0)) > compiled.groups:
            raise self._fail(f"regexp_replace: the pattern has no group {group}")

        def replace(match: Any) -> str:
            nonlocal size
            parts = []
            for piece in pieces:
                parts.append(piece if isinstance(piece, str) else match[piece] or "")
                # SQLite's memory limit does not cover what Python allocates.
                if (size := size + len(parts[-1])) > LONGEST_VALUE:
                    raise self._fail("string or blob too big")
            return "".join(parts)

        text, count = compiled.subn(replace, _text(value))
        return text if count else value

    def _compile(self, pattern: str) -> Any:
        options = re2.Options()
        options.log_errors = False
        try:
            return re2.compile(pattern, options)
        except re2.error as error:
            why = _text(error.args[0])
            raise self._fail(f"not an RE2 expression, which has no lookaround or \\1: {why}") from None

    def _fail(self, why: str) -> ValueError:
        self.failure = why
        return ValueError(why)


@lru_cache(64)
def _pieces(replacement: str) -> list[str | int]:
    """Splits a replacement into its texts and the numbers of its groups."""
    parts = re2.split(r"\\([0-9\\])", replacement)
    return [int(part) if at % 2 and part != "\\" else part for at, part in enumerate(parts)]


def _text(value: Any) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _folded(value: Any) -> str:
    text = value if isinstance(value, str) else _text(value)
    # `casefold` would turn one letter into two, which `_` then fails to match.
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text).lower().replace("ς", "σ")
