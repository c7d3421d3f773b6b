"""Reads the tables of a web page, which many admin sites export under the name of an Excel file."""

import email
import email.policy
import re
from dataclasses import dataclass, field
from email.message import EmailMessage

from lxml import etree

from ....core.phrases import Phrase
from ...parsed import EMPTY, Cell
from .. import marks, shown
from ..grid import Grid, Merge
from ..limits import CHARACTERS, MAX_COLUMNS, MB, SHEETS, Budget, too_deep

_UNSEEN = ("script", "style", "head", "xml", "template")
_BLOCKS = ("br", "p", "div", "li", "tr", "dt", "dd", "hr", "pre", "h1", "h2", "h3", "h4", "h5", "h6")
_NO_VALUE = ("hidden", "password", "checkbox", "radio", "button", "submit", "reset", "image")
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\n\f]+")
_CLASS = re.compile(r"\.([\w-]+)\s*$")
# libxml2 stops without a word at a depth of 256.
_MAX_DEPTH = 200
_HIDDEN_CELLS = Phrase("Left out cells that the page hides.", "페이지에서 숨긴 셀은 제외했습니다.")


def read_web_page(name: str, text: str) -> list[Grid]:
    page = _Page(name)
    parser = etree.HTMLParser(target=page, huge_tree=True, no_network=True)
    for at in range(0, len(text), MB):
        parser.feed(text[at : at + MB].replace("\0", ""))
    parser.close()
    grids = [table.grid for table in page.tables if table.grid.rows and not table.is_layout]
    # A title is often a table of its own.
    grids = [grid for grid in grids if len(grid.rows) > 1] or grids
    for number, grid in enumerate(grids[1:], 2):
        grid.name = f"{name} ({number})"
    if grids and len(re.findall(r"(?i)<table\b", text)) > len(re.findall(r"(?i)</table\b", text)):
        grids[-1].notes.append(
            Phrase(
                "A table has no end, so the file may have been cut short. Check its last row.",
                "표가 닫히지 않아 파일이 중간에 끊겼을 수 있습니다. 마지막 행을 확인해 주세요.",
            )
        )
    return grids


def pages_of_archive(data: bytes) -> list[bytes]:
    """Unpacks what Excel calls a single file web page: a MIME message with a page for each sheet."""
    message = email.message_from_bytes(data, EmailMessage, policy=email.policy.default)
    bodies = [
        part.get_payload(decode=True) for part in message.walk() if part.get_content_type() == "text/html"
    ]
    return [body for body in bodies if isinstance(body, bytes) and b"<table" in body.lower()]


@dataclass
class _Table:
    grid: Grid
    holds_a_table: bool = False
    number: int = 0
    column: int = 0
    hidden: bool = False
    cells: list[Cell] = field(default_factory=list)
    taken: dict[int, int] = field(default_factory=dict)
    """For each column, the last row that a cell from above reaches into."""
    seen: set[int] = field(default_factory=set)
    """The columns that have a visible cell of their own."""
    only_headings: bool = True
    in_footer: bool = False
    footer: list[list[tuple[str, dict[str, str]]]] = field(default_factory=list)
    """The rows of `tfoot`, which is shown last wherever it is written."""

    @property
    def awaits_body(self) -> bool:
        """A list that scrolls under a fixed header is written as two tables."""
        return self.only_headings and len(self.grid.rows) == 1 and len(self.grid.rows[0].cells) > 1

    @property
    def is_layout(self) -> bool:
        return self.holds_a_table and sum(len(row.cells) > 1 for row in self.grid.rows) < 2

    def put(self, text: str, attributes: dict[str, str]) -> None:
        while self.taken.get(self.column, 0) >= self.number:
            self.column += 1
        down, across = _span(attributes.get("rowspan")), min(_span(attributes.get("colspan")), MAX_COLUMNS)
        if self.hidden or not _is_hidden(attributes):
            self.seen.update([self.column] if across == 1 else ())
        elif self.column in self.seen:
            # It takes no room on the page, and here it would push the row under the wrong headings.
            if text and _HIDDEN_CELLS not in self.grid.notes:
                self.grid.notes.append(_HIDDEN_CELLS)
            return
        else:
            self.grid.hidden_columns.add(self.column)
        cell = _cell(self.grid.unmark(self.number, self.column, text), attributes)
        if cell is not EMPTY:
            self.grid.put(self.cells, self.column, self.number, cell)
        if down > 1 or across > 1:
            self.grid.merge(Merge(self.number, self.column, self.number + down - 1, self.column + across - 1))
        if down > 1:
            self.grid.budget.spend(0, across)
            self.taken.update(dict.fromkeys(range(self.column, self.column + across), self.number + down - 1))
        self.column += across


class _Page:
    """Receives the page's tags from the parser, which supplies the end tags that HTML lets pages omit."""

    def __init__(self, name: str) -> None:
        self.tables: list[_Table] = []
        self._name, self._budget, self._characters = name, Budget(), 0
        self._open: list[_Table] = []
        self._struck_classes: set[str] = set()
        # For each open element: its attributes, and where its text begins in `_pieces`.
        self._elements: list[tuple[dict[str, str], int]] = []
        self._pieces: list[str] = []
        self._options: list[str] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._pieces.append("\n" if tag in _BLOCKS else "")
        self._elements.append((dict(attributes), len(self._pieces)))
        if len(self._elements) > _MAX_DEPTH:
            raise too_deep(_MAX_DEPTH)
        if tag == "table" and not self._open and self.tables and self.tables[-1].awaits_body:
            self._open.append(self.tables[-1])
            self._open[-1].number -= 1
        elif tag == "table":
            if self._open:
                self._open[-1].holds_a_table = True
            self._open.append(_Table(Grid(self._name, self._budget)))
            self.tables.append(self._open[-1])
            SHEETS.check(len(self.tables))
        elif tag == "tr" and self._open:
            if self._open[-1].in_footer:
                self._open[-1].footer.append([])
            else:
                # The row itself, or the `tbody` around it.
                self._next_row(any(_is_hidden(each) for each, _ in self._elements[-2:]))
        elif tag == "tfoot" and self._open:
            self._open[-1].in_footer = True
        elif tag == "input" and attributes.get("type", "").lower() not in _NO_VALUE:
            self._pieces.append(attributes.get("value", ""))

    def data(self, text: str) -> None:
        self._pieces.append(_SPACES.sub(" ", text).replace("\xa0", " "))

    def end(self, tag: str) -> None:
        attributes, first = self._elements.pop()
        crossed = tag in ("s", "strike", "del") or self._is_struck(attributes)
        if tag in ("td", "th") and self._open:
            text = "\n".join(filter(None, map(str.strip, self._take(first).split("\n"))))
            crossed = crossed or any(self._is_struck(outer) for outer, _ in self._elements[-1:])
            self._open[-1].only_headings &= tag == "th"
            self._put(marks.struck(text) if crossed else text, attributes)
            self._pieces.append(f"{text} " if len(self._open) > 1 else "")
        elif tag == "table" and self._open:
            self._end_table()
        elif tag == "tfoot" and self._open:
            self._open[-1].in_footer = False
        elif tag == "option":
            self._options.insert(0 if "selected" in attributes else len(self._options), self._take(first))
            del self._options[1:]
        elif tag == "select":
            self._pieces[first:], self._options = self._options, []
        elif tag == "style":
            for selector, _, rules in (rule.partition("{") for rule in self._take(first).split("}")):
                if "line-through" in rules and (found := _CLASS.search(selector[-100:])):
                    self._struck_classes.add(found[1])
        elif tag in _UNSEEN or not self._open or (tag == "tr" and len(self._open) == 1):
            del self._pieces[first:]
        elif tag == "a" or (crossed and tag != "tr"):
            text = marks.linked(self._take(first), attributes.get("href"))
            self._pieces.append(marks.struck(text) if crossed else text)
        elif tag in _BLOCKS:
            self._pieces.append("\n")

    def close(self) -> None: ...

    def _put(self, text: str, attributes: dict[str, str]) -> None:
        table = self._open[-1]
        if table.in_footer and table.footer:
            self._budget.spend(0, 1)
            table.footer[-1].append((text, attributes))
            return
        if not table.number:
            self._next_row(hidden=False)
        table.put(text, attributes)

    def _end_table(self) -> None:
        table = self._open[-1]
        for row in table.footer:
            self._next_row(hidden=False)
            for text, attributes in row:
                table.put(text, attributes)
        table.footer = []
        self._next_row(hidden=False)
        self._open.pop()

    def _is_struck(self, attributes: dict[str, str]) -> bool:
        return bool(attributes) and (
            "line-through" in attributes.get("style", "")
            or not self._struck_classes.isdisjoint(attributes.get("class", "").split())
        )

    def _take(self, first: int) -> str:
        text = "".join(self._pieces[first:])
        del self._pieces[first:]
        self._characters += len(text)
        CHARACTERS.check(self._characters)
        return text

    def _next_row(self, hidden: bool) -> None:
        table = self._open[-1]
        table.grid.add(table.number, table.cells, table.hidden)
        table.grid.budget.spend(0, len(table.taken))
        table.number, table.column, table.cells, table.hidden = table.number + 1, 0, [], hidden
        table.taken = {column: last for column, last in table.taken.items() if last >= table.number}


def _is_hidden(attributes: dict[str, str]) -> bool:
    """For rows and cells only: Excel hides the part of a text that overflows its cell in a `span`."""
    return "hidden" in attributes or bool(_HIDDEN.search(attributes.get("style", "")))


def _span(given: str | None) -> int:
    return max(1, int(given)) if given and re.fullmatch(r"\s*[0-9]{1,6}\s*", given) else 1


def _cell(text: str, attributes: dict[str, str]) -> Cell:
    """Takes the exact number that Excel writes beside a rounded one. A date stays as it is shown."""
    cell, exact = shown.text_cell(text), attributes.get("x:num", "")
    if cell is not EMPTY and re.fullmatch(r"-?[0-9]{1,30}(\.[0-9]+)?(E[-+]?[0-9]{1,2})?", exact):
        if "E+" in text:
            return shown.plain_number(shown.stored_number(exact))
        if re.fullmatch(r"\W?[0-9,]+(\.[0-9]+)?%?", text):
            return Cell(text, shown.stored_number(exact))
    return cell
