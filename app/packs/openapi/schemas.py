"""Reads the schemas of Swagger 2.0, OpenAPI 3.0 and 3.1 as plain JSON Schema one level at a time."""

from typing import Any
from urllib.parse import unquote

Schema = dict[str, Any]

_TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
# Real specs hold things like `required: true` on a property. A keyword of the wrong kind is left out.
_KINDS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys((*_LOWER, *_UPPER, "multipleOf"), (int, float)),
    **dict.fromkeys(("required", "enum", "allOf", "anyOf", "oneOf", "prefixItems"), (list,)),
    **dict.fromkeys(("properties", "patternProperties", "items", "dependentRequired"), (dict,)),
    **dict.fromkeys(("pattern", "description", "format", "$ref"), (str,)),
}
_COMPOSERS = ("$ref", "allOf", "anyOf", "oneOf", "nullable", "x-nullable")
_MAX_CHAIN = 40


def types_of(schema: Schema) -> list[str]:
    declared = schema.get("type", [])
    return [name for name in (declared if isinstance(declared, list) else [declared]) if name in _TYPES]


class Schemas:
    """Follows references within one document. Any other reference stands for "anything": none is fetched."""

    def __init__(self, document: dict[str, Any]) -> None:
        self._document = document
        # Holding the schema keeps its `id` from being given to another.
        self._flat: dict[int | str, tuple[Any, Schema]] = {}
        self._expanded: dict[tuple[int, int], Schema] = {}

    def target(self, reference: str) -> Any:
        if not reference.startswith("#/"):
            return None
        node: Any = self._document
        for step in unquote(reference[2:]).split("/"):
            if isinstance(node, list):
                node = {str(index): item for index, item in enumerate(node)}
            if not isinstance(node, dict):
                return None
            node = node.get(step.replace("~1", "/").replace("~0", "~"))
        return node

    def follow(self, node: Any) -> dict[str, Any]:
        """Returns the parameter, body, reply or path item that `node` is or refers to."""
        for _ in range(_MAX_CHAIN):
            if not isinstance(node, dict):
                break
            if not isinstance(node.get("$ref"), str):
                return node
            node = self.target(node["$ref"])
        return {}

    def flatten(self, schema: Any) -> Schema:
        """Returns the top level with `$ref`, `allOf` and `nullable` resolved. Do not change the result.

        Alternatives come as one `anyOf`, each complete in itself. `oneOf` is read as `anyOf`, since the
        alternatives of real specs overlap. Properties and items are left as they are.
        """
        if not isinstance(schema, dict):
            return {"not": {}} if schema is False else {}
        # Every bare reference to one schema shares one result.
        bare = len(schema) == 1 and isinstance(schema.get("$ref"), str)
        key = schema["$ref"] if bare else id(schema)
        if key not in self._flat:
            flat = self._flatten(schema, ())
            if "anyOf" in flat:
                base = {name: value for name, value in flat.items() if name != "anyOf"}
                flat["anyOf"] = [_merge(base, option) for option in flat["anyOf"]]
            self._flat[key] = schema, flat
            self._flat |= {id(each): (each, each) for each in (flat, *flat.get("anyOf", ()))}
        return self._flat[key][1]

    def properties(self, schema: Any, *, writable: bool = False) -> dict[str, Schema]:
        """Returns an object's properties, flattened, including those that only some alternatives have."""
        flat = self.flatten(schema)
        found: dict[str, Schema] = {}
        for option in (flat, *flat.get("anyOf", ())):
            for name, child in option.get("properties", {}).items():
                found.setdefault(name, self.flatten(child))
        return {name: child for name, child in found.items() if not (writable and child.get("readOnly"))}

    def required(self, schema: Any) -> list[str]:
        """Returns the fields that every request must hold. A `readOnly` field is required in replies only."""
        flat = self.flatten(schema)
        first, *others = flat.get("anyOf") or [flat]
        return [
            name
            for name in first.get("required", ())
            if all(name in other.get("required", ()) for other in others)
            and not self.flatten(first.get("properties", {}).get(name)).get("readOnly")
        ]

    def expand(self, schema: Any, depth: int = 3) -> Schema:
        """Returns a schema without references or cycles, empty below `depth`. Do not change the result."""
        if not isinstance(schema, dict):
            return self.flatten(schema)
        known = id(self.flatten(schema)), depth
        if known in self._expanded:
            return self._expanded[known]
        flat = dict(self.flatten(schema))
        if "anyOf" in flat:
            flat["anyOf"] = [self.expand(option, depth) for option in flat["anyOf"]]
        for key in ("items", "additionalProperties", "not", "if", "then", "else", "contains"):
            if isinstance(flat.get(key), dict):
                flat[key] = self.expand(flat[key], depth - 1) if depth else {}
        for key in ("properties", "patternProperties"):
            if key in flat:
                flat[key] = {k: self.expand(v, depth - 1) if depth else {} for k, v in flat[key].items()}
        if "prefixItems" in flat:
            flat["prefixItems"] = [self.expand(v, depth - 1) if depth else {} for v in flat["prefixItems"]]
        self._expanded[known] = flat
        return flat

    def _flatten(self, schema: Any, entered: tuple[str, ...]) -> Schema:
        if not isinstance(schema, dict):
            return {}
        own = _tidy(schema)
        flat: Schema = {}
        # A parent that lists its children in `oneOf` is met again in each child's `allOf`.
        if (reference := own.get("$ref")) and reference not in entered and len(entered) < _MAX_CHAIN:
            flat = self._flatten(self.target(reference), (*entered, reference))
        for part in own.get("allOf", ()):
            flat = _merge(flat, self._flatten(part, entered))
        flat = _merge(flat, {key: value for key, value in own.items() if key not in _COMPOSERS})
        if listed := own.get("oneOf") or own.get("anyOf"):
            flat["anyOf"] = []
            for option in (self._flatten(each, entered) for each in listed):
                flat["anyOf"] += [_merge(option, inner) for inner in option.pop("anyOf", [{}])]
        if own.get("nullable") is True or own.get("x-nullable") is True:
            flat = _nullable(flat)
        return flat


def _tidy(schema: Schema) -> Schema:
    own = {key: value for key, value in schema.items() if key not in _KINDS or type(value) in _KINDS[key]}
    for bound, flag in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if schema.get(flag) is True and bound in own:
            own[flag] = own.pop(bound)
    if "required" in own:
        own["required"] = [str(name) for name in own["required"]]
    if own.get("multipleOf", 1) <= 0:
        del own["multipleOf"]
    return _typed(own, types_of(own))


def _typed(schema: Schema, names: list[str]) -> Schema:
    schema.pop("type", None)
    return {"type": names[0] if len(names) == 1 else names, **schema} if names else schema


def _nullable(schema: Schema) -> Schema:
    result = dict(schema)
    if "enum" in result and None not in result["enum"]:
        result["enum"] = [*result["enum"], None]
    if "anyOf" in result:
        result["anyOf"] = [*result["anyOf"], {"type": "null"}]
    names = types_of(result)
    return _typed(result, [*names, "null"]) if names and "null" not in names else result


def _merge(first: Schema, second: Schema) -> Schema:
    merged = first | second
    for key in first.keys() & second.keys():
        a, b = first[key], second[key]
        if key == "properties":
            merged[key] = a | {name: {"allOf": [a[name], v]} if name in a else v for name, v in b.items()}
        elif key == "items":
            merged[key] = {"allOf": [a, b]}
        elif key == "required":
            merged[key] = list(dict.fromkeys(a + b))
        elif key == "enum":
            merged[key] = [value for value in a if value in b] or b
        elif key == "type":
            merged = _typed(merged, [n for n in types_of(second) if n in types_of(first)] or types_of(second))
        elif key in _LOWER or key in _UPPER:
            merged[key] = max(a, b) if key in _LOWER else min(a, b)
    return merged
