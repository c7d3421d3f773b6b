"""Names a chat's sheets as tables, and picks those that a question is about."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from ..files.store import File
from ..search.keywords import KeywordIndex
from .names import CHANNEL, free_name

_RELEVANT = 4


@dataclass(frozen=True)
class Listed:
    name: str
    file: File
    index: int
    sheet: str
    headers: list[str]
    rows: int
    notes: list[str]


def catalog(files: Iterable[File], read_late: Mapping[str, list[dict[str, Any]]]) -> list[Listed]:
    """Lists the uploads' sheets and the stored tables.

    The oldest comes first, so that a later upload never changes a table's name. For the same reason, the
    tables of `read_late`, the documents that were stored without any, never take the file's bare name.
    """
    listed, taken = [], set[str]()
    for file in sorted(files, key=lambda file: (file.created_at, file.id)):
        if file.origin == "table":
            name = free_name(_identifier([PurePosixPath(file.name).stem]), taken)
            notes = [note for facts in file.summaries() for note in facts["notes"]]
            # A table of records is filtered by its `_channel` already, so that is no header to heed.
            headers = [each for facts in file.summaries() for each in facts["columns"] if each != CHANNEL]
            listed.append(Listed(name, file, 0, name, headers, 0, notes))
            continue
        summaries = read_late.get(file.id) or file.summaries()
        sheets = [(index, sheet) for index, sheet in enumerate(summaries) if sheet["columns"]]
        for index, sheet in sheets:
            parts = [
                PurePosixPath(file.name).stem,
                *([sheet["name"]] if len(sheets) > 1 or file.id in read_late else []),
            ]
            name = free_name(_identifier(parts), taken)
            facts = sheet["name"], sheet["columns"], sheet["rows"], sheet["notes"]
            listed.append(Listed(name, file, index, *facts))
    return listed


def relevant(tables: Sequence[Listed], question: str) -> list[Listed]:
    """By their names and headers. When none of those is in the question, the newest."""
    words = set(re.findall(r"\w+", unicodedata.normalize("NFC", question).lower()))
    if exact := [table for table in tables if words and words <= {table.name, table.file.id}]:
        return exact[:_RELEVANT]
    index = KeywordIndex()
    index.add(0, ((n, None, " ".join([t.name, t.sheet, *t.headers])) for n, t in enumerate(tables)))
    index.flush()
    scores = index.best(question, len(tables), None, None)
    if not scores:
        return sorted(tables, key=lambda table: -table.file.created_at)[:_RELEVANT]
    ranked = sorted(scores, key=lambda number: (-scores[number], -tables[number].file.created_at, number))
    return [tables[number] for number in ranked[:_RELEVANT] if scores[number] >= scores[ranked[0]] / 4]


def _identifier(parts: Sequence[str]) -> str:
    """One that needs no quotes."""
    name = "_".join(word for part in parts for word in re.findall(r"[^\W_]+", part[:40].lower())) or "sheet"
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            # SQLite alone knows which words it reserves.
            db.execute(f"CREATE TABLE {name} (a)")
        except sqlite3.Error:
            return f"t_{name}"
    return name
