"""Guesses from a spec how a record travels: its wrapper, its references, its labels and its look-up."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..openapi.schemas import Schema, Schemas, types_of
from ..openapi.shapes import snake
from ..openapi.spec import Operation
from .access import fold

_ENVELOPE_FIELDS = {"permissions", "meta", "options", "included"}
_LABEL_LISTS = ("x-enum-descriptions", "x-enumDescriptions", "x-enumNames", "x-enum-varnames")
# How drf-spectacular describes a choice: * `pro` - Professional
_DESCRIBED_CHOICE = re.compile(r"^\* `([^`\n]+)` - (.+)$", re.MULTILINE)
_ID_SUFFIX = re.compile(r"_s?ids?$")


@dataclass(frozen=True, slots=True)
class Guess:
    """A value for `pack.yaml`, and the evidence for it, which is written beside it."""

    value: Any
    reason: str


def singular(name: str) -> str:
    """Returns the singular of a regular English plural."""
    return re.sub(r"(?<=ss)es$|(?<=x)es$|(?<=[cs]h)es$|(?<!s)s$", "", re.sub("ies$", "y", name))


def guess_wrap(schemas: Schemas, name: str, body: Schema | None, read: Mapping[str, Schema]) -> Guess | None:
    """Returns the field under which requests nest the record, if they do."""
    fields = schemas.properties(body)
    inner = [field for field in fields if field not in _ENVELOPE_FIELDS]
    if len(inner) != 1 or inner[0] in read or snake(inner[0]) not in ("data", "record", singular(name)):
        return None
    holder = fields[inner[0]]
    is_object = "object" in types_of(holder) or schemas.properties(holder)
    return Guess(inner[0], "requests nest the record under this name") if is_object else None


def read_name(field: str, read: Mapping[str, Schema]) -> str:
    """Returns the name that replies give to a field of a request, as `team` for `team_id`."""
    if field in read and not read[field].get("writeOnly"):
        return field
    bare = _ID_SUFFIX.sub("", snake(field))
    wanted = [fold(field), *([fold(bare), f"{fold(bare)}s"] if bare != snake(field) else [])]
    readable = [name for name, schema in read.items() if not schema.get("writeOnly")]
    return next((name for each in wanted for name in readable if fold(name) == each), field)


def guess_fields(
    schemas: Schemas,
    name: str,
    written: Mapping[str, Schema],
    read: Mapping[str, Schema],
    targets: list[str],
) -> dict[str, Guess]:
    """Returns a rule for each field that needs one. `targets` are the resources that a name can stand for."""
    rules = {}
    for field, schema in written.items():
        rule: dict[str, Any] = {}
        reasons = []
        if target := _target(schemas, name, field, schema, targets):
            rule["ref"] = target
            reasons.append(f"it seems to hold IDs of {target}, which must be switched on too")
        elif labels := _labels(schema):
            rule["labels"] = labels
            reasons.append("the spec names these choices")
        shown = read_name(field, read)
        # An object in replies and an ID in requests are the same value only through a reference.
        comparable = target or fold(shown) == fold(field)
        if shown != field and shown not in written and comparable and "." not in shown + field:
            rule["write_as"] = field
            reasons.append("requests and replies name it differently")
        if rule:
            rules[shown if "write_as" in rule else field] = Guess(rule, "; ".join(reasons))
    return rules


def guess_find(listing: Operation, key: str) -> Guess | None:
    """Returns the query that narrows a list to one key, where a parameter has the key's name."""
    spellings = (fold(key), f"{fold(key)}iexact", f"filter{fold(key)}")
    for parameter in listing.parameters:
        if parameter.location == "query" and fold(parameter.name) in spellings and key.isidentifier():
            return Guess({parameter.name: f"{{{key}}}"}, "the list takes a parameter named like the key")
    return None


def _target(schemas: Schemas, name: str, field: str, schema: Schema, targets: list[str]) -> str | None:
    """Returns the resource whose IDs a field seems to hold."""
    value = schemas.flatten(schema["items"]) if "items" in schema else schema
    bare = _ID_SUFFIX.sub("", snake(field))
    holds_ids = bare != snake(field) or "integer" in types_of(value) or value.get("format") == "uuid"
    # A plural that is not a list, such as `comments: 3`, is a count.
    is_count = "items" not in schema and bare == snake(field) and singular(bare) != bare
    if not holds_ids or is_count or "enum" in value:
        return None
    wanted = singular(name) if bare == "parent" else singular(bare)
    return next((target for target in targets if singular(target) == wanted), None)


def _labels(schema: Schema) -> dict[str, str]:
    """Returns the labels of a field's choices, unless they only repeat the values."""
    labels: dict[str, str] = {}
    for option in (schema, *schema.get("anyOf", ())):
        choices = [str(each) for each in option.get("enum", ()) if each is not None]
        described = _DESCRIBED_CHOICE.findall(option.get("description", ""))
        labels |= {value: label for value, label in described if value in choices}
        if "const" in option and option.get("title"):
            labels[str(option["const"])] = str(option["title"])
        for names in (option.get(key) for key in reversed(_LABEL_LISTS)):
            if isinstance(names, list) and len(names) == len(choices):
                labels |= dict(zip(choices, map(str, names), strict=True))
    labels = {value: label.strip() for value, label in labels.items()}
    usable = all(0 < len(label) <= 40 and "${" not in value + label for value, label in labels.items())
    distinct = len({label.casefold() for label in labels.values()}) == len(labels)
    telling = any(value.casefold() != label.casefold() for value, label in labels.items())
    return labels if usable and distinct and telling else {}
