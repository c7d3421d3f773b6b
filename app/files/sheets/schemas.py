"""Reads from a JSON schema what a column may hold."""

from collections.abc import Mapping, Sequence
from typing import Any


def declared_types(schema: Mapping[str, Any]) -> Sequence[str]:
    declared = schema.get("type") or ()
    return [declared] if isinstance(declared, str) else declared


def flatten(schema: Mapping[str, Any]) -> Mapping[str, Any]:
    """Folds `anyOf`, `oneOf` and `allOf` into one schema, which is how OpenAPI spells a nullable field."""
    branches = [
        flatten(branch)
        for word in ("anyOf", "oneOf", "allOf")
        for branch in schema.get(word, ())
        if isinstance(branch, Mapping) and branch.get("type") != "null"
    ]
    own = {"enum": [schema["const"]], **schema} if "const" in schema else schema
    if len(branches) <= 1:
        return {**branches[0], **own} if branches else own
    if "allOf" in schema:
        return {key: value for part in (*branches, own) for key, value in part.items()}
    merged: dict[str, Any] = {
        "type": [name for branch in branches for name in declared_types(branch)],
        "items": next((branch["items"] for branch in branches if "items" in branch), None),
    }
    if all("enum" in branch for branch in branches):
        merged["enum"] = [choice for branch in branches for choice in branch["enum"]]
    return {**merged, **own}
