"""What the pack and its spec say about the records of one resource.

In the engine a record has one form. Each field has the name that it is read by, a reference is an ID, and a
record under another one holds that one's ID. `read` makes that form from a reply, and `request` turns it into
a body. `names.py` turns it into what people see.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, Literal
from urllib.parse import quote, unquote

from ..core.calls import Record
from ..core.text import storable
from ..packs.pack import Pack
from ..upstream.replies import pick
from .fields import Field
from .values import as_text, at, is_empty, loose, same

Key = tuple[str, ...]
Write = Literal["create", "update", "delete"]
SINGLE = ""
"""The ID of a `single` resource's one record."""


class Shape:
    def __init__(self, pack: Pack, name: str) -> None:
        self.name = name
        self._pack = pack
        self.resource = resource = pack.resource(name)
        self.parents = pack.parents(name)
        self.key = list(dict.fromkeys([*resource.key, *self.parents])) if resource.key else []
        self.creatable = pack.fields(name, "create")
        self.updatable = pack.fields(name, "update")
        self.fields = self.updatable | self.creatable
        self.described = any(self.fields.values())
        """Whether a spec lists the writable fields. Without one, any field of a record may be one."""
        self._only_in_path = [parent for parent in self.parents if not self.fields.get(parent)]
        for parent in self._only_in_path:
            self.fields[parent] = self.creatable[parent] = {}
        self.required = list(dict.fromkeys([*pack.required(name), *self.parents])) if resource.create else []
        self.defaults = {name: each["default"] for name, each in self.creatable.items() if "default" in each}
        self.replaces = resource.update is not None and pack.route(resource.update).method == "PUT"
        self.always_sent = pack.required(name, "update") if resource.update else []
        self._write_only = {name for name, schema in self.fields.items() if schema.get("writeOnly")}
        self.hidden = {name.casefold() for name in pack.config.hide}
        self._key_is_shown = [not self.hides(path) for path in self.key]
        listed = {entry.route.shape() for entry in pack.allowed if entry.kind == "write"}
        routes: dict[Write, str | None] = {
            "create": resource.create,
            "update": resource.update,
            "delete": resource.delete,
        }
        self.routes = {action: text for action, text in routes.items() if text}
        self.allowed = {action for action, text in self.routes.items() if pack.route(text).shape() in listed}
        of_one = (pack.route(text) for text in (resource.get, resource.update, resource.delete) if text)
        self.id_has_parents = any(set(self.parents) & set(route.parameters) for route in of_one)
        """Whether a record's ID is `PARENT/OWN`: its routes need both, and its own may not be unique."""

        tops = [Field((name,), schema, resource.fields.get(name)) for name, schema in self.fields.items()]
        self.paths = {each.path: each for top in tops for each in top.inner(resource.fields)}
        self.paths |= {top.path: top for top in tops}
        """Each field that the spec or the pack names, also those inside objects."""
        self.paths |= {path: self.field(path) for path in (*self.key, *resource.columns, *resource.fields)}
        self.references = [field for field in self.paths.values() if field.rule.ref]
        self.named = [f for f in self.references if f.rule.by != pack.resource(f.rule.ref or "").id]
        """The references that people see as something other than an ID."""
        self.translated = [field for field in self.paths.values() if field.rule.ref or field.rule.labels]
        self.decimals = [field for field in self.paths.values() if field.is_decimal]
        self.converted = {field.steps[0] for field in (*self.translated, *self.decimals)}
        """The fields that a person may write otherwise than they are stored."""
        self.key_is_translated = any(self.field(path).steps[0] in self.converted for path in self.key)
        self.fixed = {
            path for path in resource.fields if path in self.creatable and path not in self.updatable
        }
        self.fixed |= {name for name in self.parents if self.id_has_parents or not self.updatable.get(name)}
        """Those of the pack's `fields` that only a new record can be given."""
        self._ruled = [self.paths[path] for path in resource.fields]
        self._objects = [top for top in tops if top.properties]
        self._loosely_compared = {field.steps[0] for field in (*self.references, *self.decimals)}

    def field(self, path: str) -> Field:
        """Returns the field at a path, whether or not anything describes it."""
        return self.paths.get(path) or Field(tuple(path.split(".")), {}, self.resource.fields.get(path))

    def can_write(self, path: str) -> bool:
        """Whether a path is a writable field, or lies inside an object whose fields the spec leaves open."""
        outer, _, _ = path.rpartition(".")
        if path in self.fields or not outer:
            return path in self.fields
        holder = self.field(outer)
        inside = path.removeprefix(f"{outer}.")
        if holder.properties:
            return inside in holder.properties and not holder.properties[inside].get("readOnly")
        return holder.types <= {"object"} and not holder.rule.ref and self.can_write(outer)

    def undotted(self, values: Record, before: Record | None) -> Record:
        """Returns `values` with each dotted path put into its object, which keeps its other fields."""
        before, record = before or {}, values
        for path in (name for name in values if "." in name and name not in self.fields | before):
            root = path.partition(".")[0]
            if root in self.fields or path in self.paths or isinstance(before.get(root), dict):
                others = {name: value for name, value in record.items() if name != path}
                record = self.field(path).put({root: before.get(root)} | others, values[path])
        return record

    def read(self, record: Record, under: Record | None = None) -> Record:
        """Returns a record of a reply or a request in the engine's form. `under` gives its parents' IDs."""
        for field in self._ruled:
            rule = field.rule
            if rule.write_as and (root := rule.write_as.partition(".")[0]) in record:
                written = {field.path: at(record, rule.write_as)}
                record = written | {n: v for n, v in record.items() if n != root or "." not in rule.write_as}
                if root != field.path:
                    record.pop(root, None)
            if rule.ref:
                record = field.changed(record, partial(_id_in, self._pack.resource(rule.ref).id))
            if rule.empty is not None and field.of(record) == rule.empty:
                record = field.put(record, None)
        known = {name: under[name] for name in self.parents if under and name in under}
        return record | known if known else record

    def from_reply(self, data: Any, under: Record | None = None) -> Record | None:
        """Returns the record in the reply to a write. An acknowledgement such as {"ok": true} holds none."""
        for found in (pick(self.resource.record, data), data, self.unwrapped(data)):
            if isinstance(found, dict) and self.id_of(record := self.read(found, under)) is not None:
                return record
        return None

    def unwrapped(self, data: Any) -> Any:
        inside = at(data, self.resource.wrap) if self.resource.wrap and isinstance(data, dict) else None
        return inside if isinstance(inside, dict) else data

    def request(self, values: Record, before: Record | None) -> Record:
        """Returns the body that writes `values`. It is `values` itself where nothing differs."""
        body = values
        for field in self._objects if before else ():
            if field.path in body and (carried := field.of(before)):
                body = field.put(body, field.writable(body[field.path], carried))
        for field in self._ruled:
            rule = field.rule
            if rule.empty is not None and field.steps[0] in body and field.of(body) is None:
                body = field.put(body, rule.empty)
            if field.path in body and (rule.write_as or field.path in self._only_in_path):
                value, body = body[field.path], {n: v for n, v in body.items() if n != field.path}
                body = _at_path(rule.write_as).put(body, value) if rule.write_as else body
        return _at_path(self.resource.wrap).put({}, body) if self.resource.wrap else body

    def path(
        self, route: str, channel: str, record_id: object = None, values: Record | None = None
    ) -> tuple[str, str]:
        """Returns the method and path of one of the resource's routes. `values` holds the parents' IDs."""
        under = {name: as_text(values.get(name)) for name in self.parents} if values else {}
        if self.id_has_parents and record_id is not None:
            under, record_id = self.parents_in(str(record_id)), unquote(str(record_id).rpartition("/")[2])
        return self._pack.path_for(route, channel, record_id, dict.fromkeys(self.parents, "") | under)

    def parents_in(self, record_id: str) -> Record:
        """Returns the parents' IDs that a record's ID holds."""
        parts = record_id.split("/")[:-1] if self.id_has_parents else []
        return dict(zip(self.parents, map(unquote, parts), strict=False))

    def id_of(self, record: Record) -> str | None:
        if self.resource.single:
            return SINGLE
        if is_empty(value := record.get(self.resource.id)):
            return None
        if not self.id_has_parents:
            return storable(as_text(value))
        parts = [*(record.get(name) for name in self.parents), value]
        return "/".join(quote(storable(as_text(part)), safe="") for part in parts)

    def key_values(self, record: Record) -> list[Any]:
        return [
            record.get(name, self.defaults.get(name)) if "." not in name else at(record, name)
            for name in self.key
        ]

    def key_of(self, record: Record) -> Key | None:
        key = tuple(map(loose, self.key_values(record)))
        # A parent that the pack's key does not name tells no record from another.
        return key if any(key[: len(self.resource.key)]) else None

    def label(self, record: Record) -> str:
        """Names a record by its key. The model reads labels, so hidden fields are left out."""
        key = zip(self._key_is_shown, self.key_values(record), strict=True)
        parts = [as_text(value) for is_shown, value in key if is_shown and not is_empty(value)]
        text = " / ".join(parts) or self.id_of(record) or (self.name if self.resource.single else "")
        return storable(" ".join(text[:200].split()))

    def hides(self, path: str) -> bool:
        folded = path.casefold()
        return bool(self.hidden) and not self.hidden.isdisjoint([folded, *folded.split(".")])

    def writable(self, record: Record, action: Write) -> Record:
        """Returns the part of a record that can be sent back. A null stays only in a required field."""
        known = self.creatable if action == "create" else self.updatable
        required = self.required if action == "create" else self.always_sent
        refused = (self.resource.id, *self.resource.read_only)
        return {
            name: self.paths[name].writable(value) if action == "create" and name in known else value
            for name, value in record.items()
            if (value is not None or name in required)
            and (name in known or not (self.described or name in refused))
        }

    def emptied(self, path: str) -> Any:
        """Returns what clears a field: null or, where the API takes none, an empty value."""
        field = self.field(path)
        if field.rule.ref and field.is_list:
            return []
        kind = self.updatable.get(path, field.schema).get("type") if field.rule.empty is None else None
        return {"string": "", "array": [], "object": {}}.get(kind) if isinstance(kind, str) else None

    def lost(self, changed: Iterable[str], before: Record) -> list[str]:
        """Returns the fields that no request can put back: never read, or unset with no way to clear them."""

        def is_lost(name: str) -> bool:
            schema = self.updatable.get(name, {})
            if not isinstance(schema.get("type"), str) or self.field(name).rule.empty is not None:
                return False
            limited = "enum" in schema or schema.get("minLength") or schema.get("minItems")
            return bool(limited) or self.emptied(name) is None

        return [n for n in changed if n in self._write_only or (before.get(n) is None and is_lost(n))]

    def comparable(self, record: Record) -> Record:
        """Returns a record in which equal references and decimals are spelled alike."""
        for field in (*self.references, *self.decimals):
            with suppress(ArithmeticError):
                record = field.comparable(record)
        return record

    def differences(self, values: Record, record: Record) -> list[str]:
        """Returns the fields whose values differ. A write-only field cannot be seen to differ."""
        names = [
            n for n, value in values.items() if not same(value, record.get(n)) and n not in self._write_only
        ]
        if self._loosely_compared.isdisjoint(names):
            return names
        values, record = self.comparable(values), self.comparable(record)
        return [name for name in names if not same(values[name], record.get(name))]

    def drift(self, then: Record, now: Record, also: Record | None = None) -> list[str]:
        """Returns the fields that someone changed. Unwritable ones, such as timestamps, do not count."""
        watched = [*self.fields, *(also or ())] or list(self.writable(then, "update"))
        return self.differences({name: then[name] for name in watched if name in then}, now)


@lru_cache(maxsize=256)
def shape_of(pack: Pack, name: str) -> Shape:
    """Returns a resource's shape, which is worked out once."""
    return Shape(pack, name)


def editable_resources(pack: Pack) -> list[str]:
    """Returns the resources that the pack allows an update of, those with many records first."""
    names = sorted(pack.config.resources, key=lambda name: pack.resource(name).single)
    return [name for name in names if "update" in shape_of(pack, name).allowed]


@lru_cache(maxsize=256)
def _at_path(path: str) -> Field:
    return Field(tuple(path.split(".")), {}, None)


def _id_in(name: str, reference: Any) -> Any:
    """Returns the ID in a reference that the API gives as an object."""
    return reference.get(name, reference.get("id", reference)) if isinstance(reference, dict) else reference
