"""A channel's records as they were read, found by ID, by key or by name."""

import copy
from collections.abc import Collection, Iterable

from ..core.calls import Record
from ..core.errors import Conflict
from ..core.phrases import Phrase, joined
from .fields import Field
from .finding import Search, search_for
from .listing import Listing
from .shape import Key, Shape
from .values import as_text, at, is_empty, loose, same, tidy

Naming = tuple[str, ...]
"""The fields whose values, joined, are a record's name."""


def name_in(record: Record, naming: Naming) -> str:
    values = (at(record, path) for path in naming)
    return " / ".join(as_text(value) for value in values if not is_empty(value))


class Snapshot:
    def __init__(self, shape: Shape, listing: Listing, echoes: dict[str, Record]) -> None:
        self.shape = shape
        self.records: dict[str, Record] = {}
        self.searched: set[Search] | None = None
        """The parts of the list that were read, where not all of it was."""
        self.minds_case: bool | None = None
        """Whether a search may miss a key in another letter case. None until `Reader.check_case` has run."""
        self.cut_off = (
            None
            if listing.complete
            else listing.reason or Phrase("it was cut off", "목록이 중간에 끊겼습니다")
        )
        self._echoes = echoes
        self._by_name: dict[Naming, dict[str, list[str]]] = {}
        self._by_key: dict[Key, tuple[str, ...]] = {}
        self._by_reference: dict[Field, dict[str, dict[str, None]]] = {}
        self.add(listing.records)

    def add(self, records: Iterable[Record]) -> None:
        for number, record in enumerate(records, len(self.records)):
            record_id = self.shape.id_of(record)
            self.put(f"#{number}" if record_id is None else record_id, record)

    def copy(self) -> "Snapshot":
        other = copy.copy(self)
        other.records, other._by_key, other._by_name = dict(self.records), dict(self._by_key), {}
        other._by_reference = {}
        return other

    def put(self, record_id: str, record: Record) -> None:
        """Adds a record, or replaces one in its place, so that the order stays that of the list."""
        self._unindex(record_id)
        self.records[record_id] = record
        for key in self._keys(record_id):
            self._by_key[key] = (*self._by_key.get(key, ()), record_id)
        for naming, index in self._by_name.items():
            index.setdefault(loose(name_in(record, naming)), []).append(record_id)
        for field in self._by_reference:
            self._index_references(field, record_id)

    def remove(self, record_id: str) -> None:
        self._unindex(record_id)
        self.records.pop(record_id, None)

    def _unindex(self, record_id: str) -> None:
        if record_id in self.records:
            for key in self._keys(record_id):
                self._by_key[key] = tuple(each for each in self._by_key[key] if each != record_id)
            for naming, index in self._by_name.items():
                index[loose(name_in(self.records[record_id], naming))].remove(record_id)
            for field, holders in self._by_reference.items():
                for each in field.listed(self.records[record_id]):
                    holders[as_text(each)].pop(record_id, None)

    def named(self, naming: Naming, name: str) -> list[str]:
        """Returns the IDs with that name. Those that spell it alike win over those that differ in case."""
        if naming not in self._by_name:
            index: dict[str, list[str]] = {}
            for record_id, record in list(self.records.items()):
                index.setdefault(loose(name_in(record, naming)), []).append(record_id)
            self._by_name[naming] = index
        found = self._by_name[naming].get(loose(name), [])
        if len(found) < 2:
            return list(found)
        return [each for each in found if tidy(name_in(self.records[each], naming)) == tidy(name)] or list(
            found
        )

    def with_own_id(self, text: str) -> Record | None:
        """Returns the record that a reference points to. A reference holds no parent's ID."""
        if not self.shape.id_has_parents:
            return self.records.get(text)
        found = self.named((self.shape.resource.id,), text)
        return self.records[found[0]] if len(found) == 1 else None

    def referring(self, field: Field, target_id: str) -> Collection[str]:
        """Returns the IDs of the records whose `field` holds that ID."""
        if field not in self._by_reference:
            self._by_reference[field] = {}
            for record_id in self.records:
                self._index_references(field, record_id)
        return self._by_reference[field].get(target_id, {})

    def matching(self, values: Record, but: Collection[str | None] = ()) -> list[str]:
        """Returns the IDs with that key. Those that spell it alike win over those that differ in case."""
        key = self.shape.key_of(values)
        found = [each for each in self._by_key.get(key, ()) if each not in but] if key else []
        if len(found) < 2:
            return found
        spelled = self.shape.key_values(values)
        return [each for each in found if same(spelled, self.shape.key_values(self.records[each]))] or found

    def differences(self, values: Record, record_id: str, *, by_key: bool = False) -> list[str]:
        """Returns the fields that differ, other than by formatting that the API applied to our last write."""
        names = self.shape.differences(values, self.records[record_id])
        if by_key:
            names = [name for name in names if name not in self.shape.key]
        if record_id not in self._echoes:
            return names
        return self.shape.differences({name: values[name] for name in names}, self._as_written(record_id))

    def require_complete(self, values: Record | None = None) -> None:
        """Raises Conflict if the list was cut off, or if the key of `values` was not looked for."""
        unread = values is not None and self.searched is not None
        if self.cut_off or (unread and search_for(self.shape, values or {}) not in (self.searched or ())):
            name = self.shape.name
            risk = Phrase(
                f"The list of {name} could not be read to its end, so a record that exists "
                "might be created again.",
                f"{name} 목록을 끝까지 읽지 못해, 이미 있는 레코드를 또 만들 위험이 있습니다.",
            )
            raise Conflict("listing_incomplete", joined([risk, self.cut_off or ""]))

    def respellings(self) -> dict[tuple[str, str], Record]:
        """Returns, by field and value, how the API has stored the parts of keys that were written to it."""
        echoed = (
            each for echo in self._echoes.values() for each in echo.items() if each[0] in self.shape.key
        )
        return {(name, loose(sent)): {name: stored} for name, (sent, stored) in echoed}

    def _index_references(self, field: Field, record_id: str) -> None:
        for each in field.listed(self.records[record_id]):
            self._by_reference[field].setdefault(as_text(each), {})[record_id] = None

    def _as_written(self, record_id: str) -> Record:
        record, echo = self.records[record_id], self._echoes.get(record_id)
        if not echo:
            return record
        return record | {
            name: sent for name, (sent, stored) in echo.items() if same(stored, record.get(name))
        }

    def _keys(self, record_id: str) -> set[Key]:
        keys = {self.shape.key_of(self.records[record_id])}
        if record_id in self._echoes:
            keys.add(self.shape.key_of(self._as_written(record_id)))
        return {key for key in keys if key}
