"""`/replace`: proposes one replacement in every text that can be written."""

import asyncio
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ...core.errors import BadInput
from ...core.phrases import Phrase, joined
from ...files.sheets.schemas import flatten
from ...records.shape import shape_of
from ...tables.channels import ChangedRow
from ...tables.statements import composed
from ..command import Command
from ..context import RunContext
from ..replies import escape, propose_in, say_preview, shorten
from ..resources import find_resource
from .api_tables import ResourceTable
from .change import jobs_for, tables_to_write
from .columns import to_sql
from .desired import is_writable

_WORD = re.compile(r'"((?:[^"\\]|\\.)*)"|“([^”]*)”|\'([^\']*)\'|([^\s"“”\']+)|(\S)', re.DOTALL)
_NOT_PROSE = ("date", "date-time", "time", "duration", "uuid", "byte", "binary", "decimal")
_GROWTH = 256 * 1024 * 1024
_USAGE = Phrase(
    'Give the old text and the new one in quotes: `/replace "1588-1234" "1600-0000" [RESOURCE]`',
    '찾을 글과 바꿀 글을 따옴표 안에 적어 주세요: `/replace "1588-1234" "1600-0000" [대상]`',
)


class _Replacement:
    """Replaces in texts at any depth, but not in keys, IDs, choices or dates."""

    def __init__(self, old: str, new: str) -> None:
        self._old, self._new, self._growth = composed(old), new, 0

    def rows(self, table: ResourceTable) -> Iterator[ChangedRow]:
        columns = [
            column
            for column in table.columns.values()
            if is_writable(table, column.field, is_new=False) and not column.is_named
        ]
        for channel, records in table.records.items():
            for number, (_, record) in enumerate(records):
                values = {}
                for column in columns:
                    old = record.get(column.field)
                    if (new := self._within(old, column.schema)) != old:
                        values[column.name] = new if isinstance(new, str) else to_sql(new)
                if values:
                    yield ChangedRow(channel, table.shape.name, 0, number, values)

    def _within(self, value: Any, schema: Mapping[str, Any]) -> Any:
        if isinstance(value, list):
            items = _part(schema.get("items"))
            return [self._within(each, items) for each in value]
        if isinstance(value, dict):
            known, other = schema.get("properties") or {}, schema.get("additionalProperties")
            return {
                name: each if name == "id" else self._within(each, _part(known.get(name, other)))
                for name, each in value.items()
            }
        if not isinstance(value, str) or "enum" in schema or schema.get("format") in _NOT_PROSE:
            return value
        if self._old not in (text := composed(value)):
            return value
        self._growth += text.count(self._old) * len(self._new)
        if self._growth > _GROWTH:
            detail = Phrase(
                "That would add more than 256 MB of text. Replace something less common.",
                "바꾸면 글이 256MB 넘게 늘어납니다. 찾을 글을 더 구체적으로 적어 주세요.",
            )
            raise BadInput("sql_memory", detail)
        return text.replace(self._old, self._new)


def _part(schema: Any) -> Mapping[str, Any]:
    return flatten(schema) if isinstance(schema, Mapping) else {}


def _arguments(text: str) -> tuple[str, str, str]:
    words = []
    for found in _WORD.finditer(text):
        if found[5]:
            raise BadInput("bad_command", _USAGE)
        words.append(re.sub(r'\\(["\\])', r"\1", found[1]) if found[1] else found[found.lastindex or 0])
    if len(words) not in (2, 3) or not words[0]:
        raise BadInput("bad_command", _USAGE)
    if words[0] == words[1]:
        detail = Phrase("The old text and the new one are the same.", "찾을 글과 바꿀 글이 같습니다.")
        raise BadInput("bad_command", detail)
    return words[0], words[1], "".join(words[2:])


async def _replace(context: RunContext, text: str) -> None:
    old, new, resource = _arguments(text)
    pack = context.services.pack
    named = (
        [find_resource(pack, resource)] if resource else [shape_of(pack, n) for n in pack.config.resources]
    )
    if not (names := [shape.name for shape in named if "update" in shape.allowed]):
        what = resource or pack.config.name
        detail = Phrase(f"The pack allows no update of {what}.", f"팩에서 {what} 수정을 허용하지 않습니다.")
        raise BadInput("not_allowed", detail)
    async with tables_to_write(context) as api:
        tables = [await api.read(name, lambda _: True) for name in names]
        replacement = _Replacement(old, new)
        rows = await asyncio.to_thread(lambda: [row for table in tables for row in replacement.rows(table)])
        if rows:
            before, after = shorten(old, 60), shorten(new, 60)
            title = Phrase(f"Replace “{before}” with “{after}”", f"“{before}” → “{after}” 바꾸기")
            jobs = await asyncio.to_thread(jobs_for, api, rows)
            await say_preview(context, await propose_in(context, "edit", title, jobs, api.unread))
            return
    sought, where = escape(old, 60), escape(", ".join(names))
    none = Phrase(
        f"Nothing in {where} would change for “{sought}”, so nothing is proposed. Case counts.",
        f"{where}에 “{sought}” 글이 없어 변경안을 만들지 않았습니다. 대소문자를 구분합니다.",
    )
    await context.journal.say(joined([none, *(escape(each, 600) for each in api.warnings)]))


replace = Command(
    "replace",
    '"OLD" "NEW" [RESOURCE]',
    Phrase("Preview replacing a text in every record", "모든 레코드에서 글을 찾아 바꾸기를 미리 봅니다"),
    _replace,
    "proposes",
    verbatim=True,
)
