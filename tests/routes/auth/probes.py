"""Makes inputs from a schema, each with `SLOT` in one place where an ID or a name could stand."""

SLOT = "<slot>"
# Prose and code, which are never looked up as an ID or a name.
_FREE_TEXT = {
    "title",
    "text",
    "content",
    "role",
    "type",
    "filename",
    "mimeType",
    "mediaType",
    "sql",
    "corrections",
}
_PLAIN = {"integer": 1, "number": 1, "boolean": True, "string": "<new>"}


def least(schema, root=None):
    """The smallest input that has all that is required."""
    root = root or schema
    schema = _options(schema, root)[0]
    if "enum" in schema or "const" in schema:
        return schema.get("enum", [schema.get("const")])[0]
    if schema.get("type") == "array":
        return [least(schema["items"], root)] * schema.get("minItems", 0)
    if schema.get("type") == "object":
        return {name: least(schema["properties"][name], root) for name in schema.get("required", ())}
    return _PLAIN.get(schema.get("type"))


def variants(schema, base, root=None):
    """`base` with one text in it replaced, for each text that the schema has, at any depth."""
    root = root or schema
    for option in _options(schema, root):
        kind = option.get("type")
        if kind == "string" and not option.keys() & {"enum", "const", "format", "pattern", "contentSchema"}:
            yield SLOT
        elif kind == "array":
            first = base[0] if isinstance(base, list) and base else None
            yield from ([each] for each in variants(option.get("items", {}), first, root))
        elif kind == "object":
            fields = base if isinstance(base, dict) else least(option, root)
            for name, field in option.get("properties", {}).items():
                if name not in _FREE_TEXT:
                    yield from (fields | {name: each} for each in variants(field, fields.get(name), root))


def _options(schema, root):
    if "$ref" in schema:
        return _options(root["$defs"][schema["$ref"].split("/")[-1]], root)
    if "anyOf" in schema:
        return [option for each in schema["anyOf"] for option in _options(each, root)]
    return [schema]
