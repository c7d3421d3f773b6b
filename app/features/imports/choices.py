"""What a person tells `/import` about a sheet: each field's column or constant, and what its values mean."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

from ...core.errors import BadInput
from ...core.phrases import Phrase, joined
from ...files.formats.shown import text_cell
from ...files.parsed import Cell, Sheet
from ...files.sheets.cells import header_key
from ...packs.pack import Pack
from ...records.cells import cell_reader
from ...records.shape import Shape
from ...records.values import loose
from ...tables.names import CHANNEL
from ..resources import find_importable
from . import mapping

_QUOTED = r'"(?:[^"\\]|\\.)*"|["“”][^"“”]*["“”]'
_PAIR = re.compile(
    rf'(?<!\S)(?P<field>[^\s="“”]+?)(?:\[(?P<cell>{_QUOTED}|[^\s="“”\[\]]+)\](?=\s*=))?\s*(?P<sign>:?=)\s*'
    rf'(?P<text>{_QUOTED}|[^\s"“”]+)',
    re.DOTALL,
)
_USAGE = Phrase(
    'Write a mapping as field="Column", as in /import rules title="Topic". A constant is state:="live", '
    'and state["On"]="live" says what a value in that field\'s column means. '
    "These two need the resource's name.",
    '매핑은 필드="열 제목"으로 적습니다. 예: /import rules title="주제". 고정 값은 state:="live", '
    '열의 값을 바꿀 때는 state["사용"]="live"처럼 적으며, 이 둘은 대상 이름이 필요합니다.',
)


@dataclass
class Choices:
    resource: str | None = None
    columns: dict[str, str | None] = field(default_factory=dict)
    """Each field's header. None leaves the field out."""
    constants: dict[str, str] = field(default_factory=dict)
    values: dict[str, dict[str, str]] = field(default_factory=dict)
    """For a field, the text that stands for each text in its column."""

    @classmethod
    def parse(cls, arguments: str) -> Self:
        found = cls(" ".join(_PAIR.sub("", arguments).split()) or None)
        for pair in _PAIR.finditer(arguments):
            name, text = pair["field"], _unquoted(pair["text"])
            if pair["cell"]:
                found.values.setdefault(name, {})[_unquoted(pair["cell"])] = text
            elif pair["sign"] == ":=":
                found.constants[name] = text
            else:
                found.columns[name] = text or None
        if "=" in (found.resource or "") or ((found.constants or found.values) and not found.resource):
            raise BadInput("bad_command", _USAGE)
        return found

    @property
    def maps(self) -> bool:
        return bool(self.columns or self.constants or self.values)

    def arguments(self) -> str:
        """Returns the text that `parse` reads back."""
        pairs = [f"{name}={_quoted(header or '')}" for name, header in self.columns.items()]
        pairs += [f"{name}:={_quoted(text)}" for name, text in self.constants.items()]
        for name, meanings in self.values.items():
            pairs += [f"{name}[{_quoted(cell)}]={_quoted(text)}" for cell, text in meanings.items()]
        return " ".join(filter(None, [self.resource, *pairs]))

    def rewrite(self, pack: Pack, sheets: Sequence[Sheet]) -> tuple[list[Sheet], dict[str, str | None]]:
        """Returns copies of the sheets that hold the constants and mapped values, and each field's header."""
        if not (self.resource and (self.constants or self.values)):
            return list(sheets), self.columns
        shape = find_importable(pack, self.resource)
        self._check(shape)
        # A column that several fields read keeps its values, and the mapped ones go into a new column.
        headers = [header_key(header) for header in self.columns.values() if header]
        shared = (n for n in self.values if headers.count(header_key(self.columns.get(n) or "")) > 1)
        added = {name: f"{self.columns[name]} → {name}" for name in shared}
        added |= {name: f"{name} := {text[:40]}" for name, text in self.constants.items()}
        of_fields = {name: header for name, header in self.columns.items() if name != CHANNEL}
        rewritten, found = list(sheets), []
        for at, sheet in enumerate(sheets):
            # Reading a sheet that lacks a named column says so.
            with suppress(BadInput):
                found.append(mapping.match(shape, sheet, of_fields, only=False).columns)
                rewritten[at] = self._rewritten(sheet, found[-1], added)
        for name in self.values if found else ():
            if not any(name in given for given in found):
                detail = Phrase(
                    f'{name[:80]} has no column whose values could be mapped. Add {name[:80]}="Column".',
                    f'{name[:80]} 필드에 연결된 열이 없습니다. {name[:80]}="열 제목"도 함께 적어 주세요.',
                )
                raise BadInput("bad_mapping", detail)
        return rewritten, self.columns | added

    def _check(self, shape: Shape) -> None:
        for name in (*self.constants, *self.values):
            mapping.require_field(shape, name)
            if name in self.constants and (self.columns.get(name) or name in self.values):
                detail = Phrase(
                    f"Give {name[:80]} either a column or a constant.",
                    f"{name[:80]} 필드에는 열과 고정 값 중 하나만 지정하세요.",
                )
                raise BadInput("bad_mapping", detail)
            texts = [self.constants[name]] if name in self.constants else self.values[name].values()
            cells = list(map(text_cell, texts))
            try:
                list(map(cell_reader(shape.field(name), cells), cells))
            except BadInput as error:
                raise BadInput("bad_mapping", joined([f"{name}:", error.detail])) from None

    def _rewritten(self, sheet: Sheet, given: dict[str, int], added: Mapping[str, str]) -> Sheet:
        places = given | {name: len(sheet.columns) + at for at, name in enumerate(added)}
        new = [text_cell(self.constants.get(name, "")) for name in added]
        swaps: list[tuple[int, int, dict[str, Cell]]] = [
            (given[name], places[name], {loose(cell): text_cell(text) for cell, text in meanings.items()})
            for name, meanings in self.values.items()
            if name in given
        ]
        rows = []
        for row in sheet.rows:
            cells = [*row.cells, *new]
            for source, target, meanings in swaps:
                cell = row.cells[source]
                cells[target] = cell if cell.error else meanings.get(loose(cell.text), cell)
            rows.append(replace(row, cells=cells))
        return replace(sheet, columns=[*sheet.columns, *added.values()], rows=rows)


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def _unquoted(text: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", text[1:-1]) if text[0] in '"“”' else text
