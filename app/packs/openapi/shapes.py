"""Recognises lists of records and batch routes in a spec."""

import json
import re

from ..routes import Route
from .schemas import Schema, Schemas, types_of
from .spec import ApiSpec

_BATCH_PATH = re.compile(r"(?<![a-z])(batch|batches|bulk|graphql|composite|rpc|jsonrpc)(?![a-z])")
_BATCH_FIELDS = ("requests", "operations", "calls", "batch", "ops", "actions")
_NOT_RECORDS = ("errors", "warnings", "messages", "links", "included")


def step(name: str) -> str:
    """Returns a field's name as JMESPath."""
    return name if name.isascii() and name.isidentifier() else json.dumps(name, ensure_ascii=False)


def snake(text: str) -> str:
    return re.sub(r"\W+|(?<=[a-z])(?=[A-Z])", "_", text).lower().strip("_")


def literals(route: Route) -> list[str]:
    """Returns the segments of a path that are not parameters."""
    return [segment for segment in route.template.split("/") if segment and "{" not in segment]


def item_of(schemas: Schemas, schema: Schema) -> Schema | None:
    """Returns the schema of an array's items, unless they are plain values."""
    for option in schema.get("anyOf") or [schema]:
        if "array" in types_of(option) or "items" in option:
            item = schemas.flatten(option.get("items"))
            return item if not types_of(item) or "object" in types_of(item) else None
    return None


def list_in(schemas: Schemas, reply: Schema, depth: int = 2) -> tuple[str, Schema] | None:
    """Returns the JMESPath of a reply's list (empty when it is the list), and one record's schema."""
    if (item := item_of(schemas, reply)) is not None:
        return "", item
    properties = schemas.properties(reply)
    # Something with an ID of its own is a record, whatever lists it holds.
    if not depth or {"id", "sid", "name"} & properties.keys():
        return None
    found = [
        (f"{step(name)}.{inner[0]}".rstrip("."), inner[1])
        for name, child in properties.items()
        if (inner := list_in(schemas, child, depth - 1))
    ]
    return min(found, key=lambda each: (each[0] in _NOT_RECORDS, "." in each[0]), default=None)


def is_batch(route: Route, spec: ApiSpec | None) -> bool:
    """Says whether one request can carry others: by its name, or as its body lists methods and paths."""
    if route.method in ("GET", "HEAD"):
        return False
    if _BATCH_PATH.search(snake(route.shape())):
        return True
    if spec is None or (operation := spec.operation(route)) is None or operation.body_schema is None:
        return False
    schemas = spec.schemas
    fields = schemas.properties(operation.body_schema)
    lists = [child for name, child in fields.items() if len(fields) == 1 or name.lower() in _BATCH_FIELDS]
    for schema in (operation.body_schema, *lists):
        names = {name.lower() for name in schemas.properties(item_of(schemas, schema))}
        if "method" in names and names & {
            "url",
            "uri",
            "path",
            "relative_url",
            "relativeurl",
            "relative_path",
        }:
            return True
    return False
