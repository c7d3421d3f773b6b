"""Translates between records and what people write: names for references, labels for choices, dotted paths.

A name is never guessed. One that matches no record, or several, is a `Mistake` that lists the nearest names.
"""

import difflib
import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from ..core.calls import Record
from ..core.errors import BadInput
from ..core.phrases import Phrase, joined
from ..files.notes import quote
from ..files.sheets.numbers import read_number
from .fields import Field
from .hidden import with_hidden
from .reader import Reader
from .shape import Shape
from .snapshot import Naming, Snapshot, name_in
from .values import as_number, as_text, is_empty, loose, matches, tidy

_WITH_ID = re.compile(r"(.*) #(\S+)", re.DOTALL)
_ENDS_IN_ID = re.compile(r"(?:^| )#(?:\d+|[0-9a-fA-F-]{16,})$")
_CHOICES = 5
_COMPARISONS = 300_000
"""How many names one proposal compares in search of near ones, so that a wrong column stays quick."""


class Mistake(NamedTuple):
    """A name or a label that cannot be used. Each of `choices` is a text that could replace the field's."""

    field: str
    name: str
    reason: Phrase
    choices: Sequence[str] = ()


class Misnamed(Exception):
    def __init__(self, mistakes: Sequence[Mistake]) -> None:
        self.mistakes = mistakes


class _NoMatch(Exception):
    def __init__(self, reason: Phrase, near: Sequence[str] = ()) -> None:
        self.reason, self.near = reason, near


def naming(field: Field, target: Shape) -> Naming:
    """Returns the fields that name the records which `field` refers to: `by`, or else their key."""
    own = [path for path in target.key if not target.field(path).rule.ref]
    paths = [field.rule.by] if field.rule.by else own
    return tuple(path for path in paths if not target.hides(path)) or (target.resource.id,)


def ends_in_id(name: str) -> bool:
    """Whether a name reads as `vip #7` or `#7`, which stand for one record and must not become a new one."""
    return bool(_ENDS_IN_ID.search(name.strip()))


def join_names(names: Sequence[str]) -> str:
    """Writes a list of names as one text: with commas or, where a separator would mislead, as JSON."""
    unclear = any(re.search(r"[,;|\n]", name) or name.lstrip().startswith("[") for name in names)
    return json.dumps(names, ensure_ascii=False) if unclear else ", ".join(names)


def split_names(text: str) -> list[str]:
    with suppress(ValueError, RecursionError):
        if text.lstrip().startswith("[") and isinstance(names := json.loads(text), list):
            return [as_text(name) for name in names]
    return [name.strip() for name in re.split(r"[,\n]", text) if name.strip()]


class Names:
    """Uses what `reader` has read. `planned` shows the channel as a change set will leave it."""

    def __init__(self, reader: Reader, planned: Mapping[str, Snapshot] | None = None) -> None:
        self._shape = reader.shape
        self._read = reader.snapshots
        self._planned = planned or reader.snapshots
        self._ways: dict[Field, list[Naming]] = {}
        self._near: dict[tuple[str, Naming, str], list[str]] = {}
        self._comparisons = 0
        self._lists: dict[tuple[str, str], bool] = {}

    def shown(self, shape: Shape, record: Record) -> Record:
        """Returns a record as a person sees it."""
        for field in shape.translated:
            record = field.changed(record, partial(self._text_for, field, self._planned))
        return record

    def given(self, shape: Shape, field: Field, values: Record) -> list[str]:
        """Returns the names or labels that a person's values hold for one field."""
        if (value := field.given(values)) is None:
            return []
        if isinstance(value, str) and self._is_list(shape, field):
            value = split_names(value)
        return [as_text(each) for each in (value if isinstance(value, list) else [value]) if tidy(each)]

    def key(self, shape: Shape, values: Record) -> Record:
        """Returns enough of a person's values, as stored, to find a record by key. Raises Misnamed."""
        if not shape.key_is_translated:
            return values
        given = {path: shape.field(path).given(values) for path in shape.key}
        return self.stored(shape, given, None)

    def stored(self, shape: Shape, values: Record, before: Record | None, *, by_key: bool = False) -> Record:
        """Returns a person's values as whole fields of a record. Raises Misnamed.

        None clears a field. For a record that was found `by_key`, an object that matches the stored one in
        the fields given is no change.
        """
        if not any(
            value is None or "." in path or path in shape.converted or isinstance(value, dict | list)
            for path, value in values.items()
        ):
            return values
        record: Record = {}
        for path, value in sorted(values.items(), key=lambda each: each[0].count(".")):
            field = shape.field(path)
            current, root = field.of(before), field.steps[0]
            if value is None and (before is None or (field.steps[1:] and is_empty(current))):
                continue
            if by_key and before and ((field.steps[1:] and path in shape.key) or matches(value, current)):
                value = current
            if shape.hidden and value is not current:
                value = with_hidden(value, current, shape.hidden)
            if field.steps[1:] and root not in record:
                record[root] = (before or {}).get(root)
            record = field.put(record, shape.emptied(path) if value is None else value)
        mistakes: list[Mistake] = []
        for field in shape.translated:
            if not is_empty(field.given(values)):
                record = field.put(record, self._value(shape, field, values, before, mistakes))
        for field in shape.decimals:
            record = field.changed(record, _decimal_text)
        if mistakes:
            raise Misnamed(mistakes)
        return record

    def find(self, field: Field, name: str) -> list[Record]:
        """Returns the records that a name may mean. A record that is being renamed answers to both names."""
        assert field.rule.ref
        planned = self._planned[field.rule.ref]
        shape = planned.shape
        with_id = _WITH_ID.fullmatch(name.strip())
        for way in self._namings(field):
            for snapshot in (planned, self._read[field.rule.ref]):
                found = snapshot.named(way, name)
                if with_id and not found:
                    alike = snapshot.named(way, with_id[1])
                    found = [
                        i for i in alike if as_text(snapshot.records[i].get(shape.resource.id)) == with_id[2]
                    ]
                if found := [i for i in found if i in planned.records]:
                    return [planned.records[i] for i in found]
        return []

    def _namings(self, field: Field) -> list[Naming]:
        """Returns how a field's records are named and then, if that is not their key, their key."""
        if field not in self._ways:
            target = self._shape(field.rule.ref or "")
            self._ways[field] = list(dict.fromkeys([naming(field, target), naming(target.field(""), target)]))
        return self._ways[field]

    def _is_list(self, shape: Shape, field: Field) -> bool:
        """Whether a field holds a list: as its type says or, with no type, as the listed records show."""
        if field.types or shape.name not in self._read:
            return field.is_list
        if (place := (shape.name, field.path)) not in self._lists:
            records = self._read[shape.name].records.values()
            self._lists[place] = any(isinstance(field.of(record), list) for record in records)
        return self._lists[place]

    def _value(
        self, shape: Shape, field: Field, values: Record, before: Record | None, mistakes: list[Mistake]
    ) -> Any:
        names, current = self.given(shape, field, values), field.listed(before)
        many = self._is_list(shape, field) or isinstance(field.given(values), list)
        kept = {tidy(self._text_for(field, self._read, each)): each for each in current}
        found: list[Any] = []
        for name in names:
            try:
                lookup = self._reference if field.rule.ref else self._choice
                value = kept[tidy(name)] if tidy(name) in kept else lookup(field, name, current)
                found += [] if field.rule.ref and value in found and current.count(value) < 2 else [value]
            except _NoMatch as miss:
                near = ", ".join(miss.near)
                hint = Phrase(f"(nearest: {near})", f"(비슷한 이름: {near})") if near else ""
                swapped = ([other if each == name else each for each in names] for other in miss.near)
                choices = list(map(join_names, swapped)) if many else miss.near
                mistakes.append(Mistake(field.path, name, joined([miss.reason, hint]), choices))
        return found if many else next(iter(found), None)

    def _choice(self, field: Field, text: str, _: Sequence[Any]) -> Any:
        for spell in (tidy, loose):
            for side in (0, 1):
                found = [choice[1] for choice in field.choices if spell(choice[side]) == spell(text)]
                if len(found) == 1:
                    return found[0]
        reason = Phrase(
            f"{quote(text)} is not one of the choices of {field.path}",
            f"{quote(text)} 값은 {field.path}의 선택지에 없습니다",
        )
        raise _NoMatch(reason, _nearest(text, (label for label, _ in field.choices)))

    def _reference(self, field: Field, name: str, current: Sequence[Any]) -> Any:
        assert field.rule.ref
        snapshot, found = self._planned[field.rule.ref], self.find(field, name)
        target = snapshot.shape
        if field.rule.missing == "warn" and not found:
            return name
        snapshot.require_complete()
        ids = [record[target.resource.id] for record in found if target.resource.id in record]
        if len(only := [each for each in ids if each in current] or ids) == 1:
            return only[0]
        if ids:
            reason = Phrase(
                f"{len(ids)} records of {target.name} are named {quote(name)}",
                f"{target.name}에 이름이 {quote(name)}인 레코드가 {len(ids)}개 있습니다",
            )
            raise _NoMatch(reason, [f"{name.strip()} #{as_text(each)}" for each in ids[:_CHOICES]])
        reason = Phrase(
            f"{target.name} has no record named {quote(name)}",
            f"{target.name}에 이름이 {quote(name)}인 레코드가 없습니다",
        )
        if field.rule.missing == "create" and ends_in_id(name):
            why = Phrase(
                "and a name that ends in #ID is not created for you",
                "#ID로 끝나는 이름은 자동으로 만들지 않습니다",
            )
            reason = Phrase(f"{reason}, {why}", f"{reason.ko}. {why.ko}")
        raise _NoMatch(reason, self._near_names(field, snapshot, name))

    def _near_names(self, field: Field, snapshot: Snapshot, name: str) -> list[str]:
        way = self._namings(field)[0]
        if (place := (snapshot.shape.name, way, name)) not in self._near:
            near = [name_in(record, way)] if (record := snapshot.with_own_id(name.strip())) else []
            if self._comparisons < _COMPARISONS:
                self._comparisons += len(snapshot.records)
                near += _nearest(name, (name_in(each, way) for each in snapshot.records.values()))
            self._near[place] = list(dict.fromkeys(filter(None, near)))[:_CHOICES]
        return self._near[place]

    def _text_for(self, field: Field, snapshots: Mapping[str, Snapshot], value: Any) -> Any:
        """Returns a value's label or name. A shared name gets the ID after it, and a lost record is `#ID`."""
        text = as_text(value)
        if not field.rule.ref or not text:
            return field.rule.labels.get(text, value)
        if (way := self._namings(field)[0]) == (self._shape(field.rule.ref).resource.id,):
            return value
        for snapshot in filter(None, (snapshots.get(field.rule.ref), self._read.get(field.rule.ref))):
            if (record := snapshot.with_own_id(text)) and tidy(name := name_in(record, way)):
                return f"{name} #{text}" if snapshot.named(way, name)[1:] else name
        return f"#{text}"


def _nearest(text: str, names: Iterable[str]) -> list[str]:
    """Returns the names most like `text` or, of a short list with none alike, all of them."""

    def letters(name: str) -> str:
        # Taken apart, two Hangul syllables that differ in one letter are still mostly alike.
        return unicodedata.normalize("NFD", loose(name[:80]))

    known = {letters(name): name for name in names if name}
    near = difflib.get_close_matches(letters(text), known, _CHOICES, 0.5 if len(known) > _CHOICES else 0)
    return [known[each] for each in near]


def _decimal_text(value: Any) -> Any:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{Decimal(repr(value)):f}"
    if isinstance(value, str) and as_number(value) is None:
        with suppress(BadInput):
            return f"{read_number(value, set()):f}"
    return value
