"""What the pack and its spec say about the records of one resource."""

from collections.abc import Iterable
from typing import Any, Literal

from ..core.calls import Record
from ..core.text import storable
from ..packs.pack import Pack
from .values import as_text, is_empty, loose, same

Key = tuple[str, ...]
Write = Literal["create", "update", "delete"]
SINGLE = ""
"""The ID of a `single` resource's one record."""


class Shape:
    def __init__(self, pack: Pack, name: str) -> None:
        self.name = name
        self.resource = resource = pack.resource(name)
        self.creatable = pack.fields(name, "create")
        self.updatable = pack.fields(name, "update")
        self.fields = self.updatable | self.creatable
        self.required = pack.required(name) if resource.create else []
        self.defaults = {name: each["default"] for name, each in self.creatable.items() if "default" in each}
        route = pack.route(resource.update) if resource.update else None
        operation = pack.spec.operation(route) if pack.spec and route else None
        self.replaces = route is not None and route.method == "PUT"
        self.always_sent = (
            pack.spec.schemas.required(operation.body_schema) if pack.spec and operation else []
        )
        self.described = any(self.fields.values())
        """Whether a spec lists the writable fields. Without one, any field of a record may be one."""
        self._write_only = {name for name, schema in self.fields.items() if schema.get("writeOnly")}
        self._hidden = {name.casefold() for name in pack.config.hide}
        listed = {entry.route.shape() for entry in pack.allowed if entry.kind == "write"}
        routes: dict[Write, str | None] = {
            "create": resource.create,
            "update": resource.update,
            "delete": resource.delete,
        }
        self.routes = {action: text for action, text in routes.items() if text}
        self.allowed = {action for action, text in self.routes.items() if pack.route(text).shape() in listed}

    def id_of(self, record: Record) -> str | None:
        if self.resource.single:
            return SINGLE
        value = record.get(self.resource.id)
        return None if is_empty(value) else storable(as_text(value))

    def key_values(self, record: Record) -> list[Any]:
        return [record.get(name, self.defaults.get(name)) for name in self.resource.key]

    def key_of(self, record: Record) -> Key | None:
        key = tuple(map(loose, self.key_values(record)))
        return key if any(key) else None

    def label(self, record: Record) -> str:
        """Names a record by its key. The model reads labels, so hidden fields are left out."""
        key = zip(self.resource.key, self.key_values(record), strict=True)
        parts = [as_text(v) for name, v in key if not is_empty(v) and name.casefold() not in self._hidden]
        text = " / ".join(parts) or self.id_of(record) or (self.name if self.resource.single else "")
        return storable(" ".join(text[:200].split()))

    def writable(self, record: Record, action: Write) -> Record:
        """Returns the part of a record that can be sent back."""
        known = self.creatable if action == "create" else self.updatable
        refused = (self.resource.id, *self.resource.read_only)
        return {
            name: value
            for name, value in record.items()
            if value is not None and (name in known or not (self.described or name in refused))
        }

    def emptied(self, name: str) -> Any:
        """Returns what clears a field: null or, where the API takes none, an empty value."""
        kind = self.updatable.get(name, {}).get("type")
        return {"string": "", "array": [], "object": {}}.get(kind) if isinstance(kind, str) else None

    def lost(self, changed: Iterable[str], before: Record) -> list[str]:
        """Returns the fields that no request can put back: never read, or unset with no way to clear them."""

        def is_lost(name: str) -> bool:
            schema = self.updatable.get(name, {})
            if not isinstance(schema.get("type"), str):
                return False
            limited = "enum" in schema or schema.get("minLength") or schema.get("minItems")
            return bool(limited) or self.emptied(name) is None

        return [n for n in changed if n in self._write_only or (before.get(n) is None and is_lost(n))]

    def differences(self, values: Record, record: Record) -> list[str]:
        """Returns the fields whose values differ. A write-only field cannot be seen to differ."""
        return [
            name
            for name, value in values.items()
            if not same(value, record.get(name)) and name not in self._write_only
        ]

    def drift(self, then: Record, now: Record, also: Record | None = None) -> list[str]:
        """Returns the fields that someone changed. Unwritable ones, such as timestamps, do not count."""
        watched = [*self.fields, *(also or ())] or list(self.writable(then, "update"))
        return self.differences({name: then[name] for name in watched if name in then}, now)
