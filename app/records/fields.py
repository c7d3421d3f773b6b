"""What the spec and the pack say about one field. A field inside an object has a dotted path."""

import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from functools import cached_property
from typing import Any

from ..core.calls import Record
from ..packs.config import FieldRule
from ..packs.openapi.schemas import Schema, types_of
from .values import as_number, as_text

_NO_RULE = FieldRule()
_DECIMAL_FORMATS = ("decimal", "double", "float", "number")
# The pattern of a decimal, as in ^-?\d{0,8}(?:\.\d{0,2})?$
_DECIMAL_PATTERN = re.compile(r"\^?(-\?)?\\d[\d{},+*]*\((\?:)?\\\.\\d[\d{},+*]*\)\?\$?")


class Field:
    def __init__(self, steps: tuple[str, ...], schema: Schema, rule: FieldRule | None) -> None:
        self.steps = steps
        self.path = ".".join(steps)
        self.rule = rule = rule or _NO_RULE
        if rule.type in ("decimal", "date", "date-time"):
            schema = {"type": "string", "format": rule.type}
        elif rule.type and rule.type not in _types(schema):
            schema = {"type": rule.type}
        self.types = _types(schema)
        self.is_decimal = self.types == {"string"} and any(map(_is_decimal, _options(schema)))
        """Whether it is a number that travels as a string."""
        self.schema = schema | {"format": "decimal"} if self.is_decimal else schema
        self.is_list = "array" in self.types

    @cached_property
    def properties(self) -> dict[str, Schema]:
        return _properties(self.schema)

    @cached_property
    def choices(self) -> list[tuple[str, Any]]:
        """Each value that a field with labels can take, after the text that a person sees for it."""
        schemas = [option.get("items") or {} for option in _options(self.schema)] if self.is_list else []
        options = [option for schema in schemas or [self.schema] for option in _options(schema)]
        values = {as_text(each): each for option in options for each in option.get("enum", ())}
        kinds = {name for option in options for name in types_of(option)}
        for text in self.rule.labels.keys() - values.keys():
            if "boolean" in kinds:
                values[text] = text.casefold() == "true"
            else:
                is_whole = kinds & {"integer", "number"} and re.fullmatch(r"-?\d+", text)
                values[text] = int(text) if is_whole else text
        listed = dict.fromkeys([*self.rule.labels, *values])
        return [(self.rule.labels.get(text, text), values[text]) for text in listed if text]

    def of(self, record: Mapping[str, Any] | None) -> Any:
        value: Any = record
        for step in self.steps:
            value = value.get(step) if isinstance(value, dict) else None
        return value

    def given(self, values: Record) -> Any:
        """Returns the field's value from a person's values: under its own path, or inside an object there."""
        for depth in range(len(self.steps), 0, -1):
            if (path := ".".join(self.steps[:depth])) in values:
                value = values[path]
                for step in self.steps[depth:]:
                    value = value.get(step) if isinstance(value, dict) else None
                return value
        return None

    def put(self, record: Record, value: Any) -> Record:
        """Returns a copy of `record` that has this value. The objects on the way keep their other fields."""
        return _put(record, self.steps, value)

    def changed(self, record: Record, change: Callable[[Any], Any]) -> Record:
        """Returns `record` with `change` applied to this field's value, or to each value of its list."""
        if (value := self.of(record)) is None:
            return record
        return self.put(
            record, [change(each) for each in value] if isinstance(value, list) else change(value)
        )

    def listed(self, record: Mapping[str, Any] | None) -> list[Any]:
        """Returns the field's values in `record`: none, its one value, or those of its list."""
        value = self.of(record)
        return [each for each in (value if isinstance(value, list) else [value]) if each not in (None, "")]

    def comparable(self, record: Record) -> Record:
        """Returns `record` with one spelling of this field: references in order, and decimals unpadded."""
        value = self.of(record)
        if self.rule.ref and isinstance(value, list):
            return self.put(record, sorted(map(as_text, value)))
        number = as_number(value) if self.is_decimal else None
        return record if number is None else self.put(record, _unpadded(number))

    def writable(self, value: Any, carried: Any = None) -> Any:
        """Returns an object without the parts that a request cannot hold.

        With `carried`, the object as it was read, only the parts that came from there are dropped.
        """
        return _writable(self.schema, value, value if carried is None else carried)

    def inner(self, rules: Mapping[str, FieldRule]) -> Iterator["Field"]:
        """Yields the writable fields that the spec lists inside this one, at any depth."""
        for name, schema in self.properties.items():
            if not schema.get("readOnly"):
                field = Field((*self.steps, name), schema, rules.get(f"{self.path}.{name}"))
                yield from (field, *field.inner(rules))


def _options(schema: Schema) -> list[Schema]:
    return [schema, *schema.get("anyOf", ())]


def _types(schema: Schema) -> set[str]:
    return {name for option in _options(schema) for name in types_of(option)} - {"null"}


def _properties(schema: Schema) -> dict[str, Schema]:
    return {name: each for option in _options(schema) for name, each in option.get("properties", {}).items()}


def _is_decimal(schema: Schema) -> bool:
    pattern = schema.get("pattern", "")
    return schema.get("format") in _DECIMAL_FORMATS or bool(_DECIMAL_PATTERN.fullmatch(pattern))


def _unpadded(number: Decimal) -> str:
    text = f"{number:f}" if number else "0"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _put(record: Any, steps: tuple[str, ...], value: Any) -> Record:
    holder = record if isinstance(record, dict) else {}
    return holder | {steps[0]: _put(holder.get(steps[0]), steps[1:], value) if steps[1:] else value}


def _writable(schema: Schema, value: Any, carried: Any) -> Any:
    if not (isinstance(value, dict) and isinstance(carried, dict) and (known := _properties(schema))):
        return value

    def is_refused(name: str) -> bool:
        if name not in known:
            return schema.get("additionalProperties") is False
        unset = value[name] is None and carried[name] is None and isinstance(known[name].get("type"), str)
        return bool(known[name].get("readOnly") or unset)

    return {
        name: _writable(known.get(name, {}), each, carried.get(name))
        for name, each in value.items()
        if name not in carried or not is_refused(name)
    }
