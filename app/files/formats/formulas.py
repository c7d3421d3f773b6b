"""Works out the simple formulas that a link's address or a guarded text is made by."""

import re
from collections.abc import Callable, Sequence
from functools import reduce

# A text, or the cell whose text stands there: its row from 1 and its column from 0.
Part = str | tuple[int, int]

_PART = re.compile(
    r'\s*(?:"(?P<text>(?:[^"]|"")*+)"|(?P<number>\d+)'
    r"|(?:\[\.)?(?P<fix_column>\$?)(?P<column>[A-Z]{1,3})(?P<fix_row>\$?)(?P<row>\d{1,7})\]?)\s*",
    re.IGNORECASE,
)
_HYPERLINK = re.compile(r"\s*HYPERLINK\s*\(", re.IGNORECASE)
# Excel's own limit.
_LONGEST = 8_192


def column_index(letters: str) -> int:
    return reduce(lambda total, letter: total * 26 + ord(letter) - ord("A") + 1, letters.upper(), 0) - 1


def link_parts(formula: str, down: int = 0, across: int = 0) -> list[Part] | None:
    """Gives what the address of a `HYPERLINK` is joined from, or None if it takes more than joining.

    `down` and `across` say how far the formula was copied from the cell that it was written for.
    """
    call = _HYPERLINK.match(formula)
    parts, rest = _joined(formula[call.end() : _LONGEST], down, across) if call else ([], "")
    return parts if parts and rest[:1] in (",", ";", ")") else None


def constant(formula: str) -> tuple[str, str | None] | None:
    """Gives the text, and any link, of a formula without cells: `"04524"` or `HYPERLINK("…", "Track")`."""
    if len(formula) > _LONGEST:
        return None
    call = _HYPERLINK.match(formula) or re.match(r"T\(", formula)
    first, rest = _joined(formula[call.end() if call else 0 :])
    second, rest = _joined(rest[1:]) if call and rest[:1] in (",", ";") else (first, rest)
    if rest.strip() != (")" if call else "") or '"' not in formula:
        return None
    if not first or not second or not all(isinstance(part, str) for part in (*first, *second)):
        return None
    return "".join(map(str, second)), "".join(map(str, first)) if call and call.re is _HYPERLINK else None


def spelled(parts: Sequence[Part], text_at: Callable[[int, int], str]) -> str:
    return "".join(part if isinstance(part, str) else text_at(*part)[:_LONGEST] for part in parts[:50])


def _joined(formula: str, down: int = 0, across: int = 0) -> tuple[list[Part], str]:
    """Reads `"a" & B2 & "c"` from the start, and gives the rest too."""
    parts: list[Part] = []
    at = 0
    while found := _PART.match(formula, at):
        if found["column"]:
            row = int(found["row"]) + (0 if found["fix_row"] else down)
            parts.append((row, column_index(found["column"]) + (0 if found["fix_column"] else across)))
        else:
            parts.append(found["number"] or found["text"].replace('""', '"'))
        if not formula.startswith("&", found.end()):
            return parts, formula[found.end() :]
        at = found.end() + 1
    return [], formula
