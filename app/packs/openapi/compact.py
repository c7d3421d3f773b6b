"""Writes a schema in few tokens, much like a TypeScript type."""

import json
from collections.abc import Collection

from .schemas import Schema, Schemas, types_of

_MAX_CHOICES = 12
# From the fullest form to the barest: how deep to go, and how much of each description to keep.
_DETAIL = ((4, 80), (3, 40), (3, 0), (2, 0), (1, 0))


class _TooLong(Exception):
    pass


def clip(text: str, size: int) -> str:
    """Returns at most `size` bytes of UTF-8, with a mark where anything was left out."""
    data = text.encode(errors="replace")
    return text if len(data) <= size else f"{data[: max(size - 3, 0)].decode(errors='ignore')}…"


def sentence(text: str, size: int) -> str:
    return clip(" ".join(text[:1000].split()).split(". ")[0].rstrip("."), size)


def compact(schemas: Schemas, schema: Schema, size: int, hidden: Collection[str] = ()) -> str:
    """Returns the fullest form of a request's schema that fits in `size` bytes."""
    for depth, notes in _DETAIL:
        try:
            text = _Writer(schemas, hidden, notes, size).write(schema, depth, ())
        except _TooLong:
            continue
        if len(text.encode(errors="replace")) <= size:
            return text
    required = schemas.required(schema)
    optional = [f"{name}?" for name in schemas.properties(schema, writable=True) if name not in required]
    return clip(f"{{{', '.join(n for n in required + optional if n.rstrip('?') not in hidden)}}}", size)


class _Writer:
    def __init__(self, schemas: Schemas, hidden: Collection[str], notes: int, size: int) -> None:
        self._schemas, self._hidden, self._notes = schemas, hidden, notes
        self._steps = size

    def write(self, source: Schema, depth: int, above: tuple[int, ...]) -> str:
        # Each step writes a character or more, so a wide schema is given up without being walked.
        self._steps -= 1
        if self._steps < 0:
            raise _TooLong
        schema = self._schemas.flatten(source)
        if options := schema.get("anyOf"):
            return " | ".join(dict.fromkeys(self.write(option, depth, above) for option in options))
        if choices := [schema["const"]] if "const" in schema else schema.get("enum"):
            shown = [json.dumps(choice, ensure_ascii=False) for choice in choices[:_MAX_CHOICES]]
            return "|".join(shown + ["…"] * (len(choices) > _MAX_CHOICES))
        if schema.get("properties"):
            return self._object(source, schema, depth, above)
        if "items" in schema:
            again = id(schema["items"]) in above
            return (
                "[…]" if again else f"[{self.write(schema['items'], depth, (*above, id(schema['items'])))}]"
            )
        return "|".join(types_of(schema) or ["any"]) + _limits(schema)

    def _object(self, source: Schema, schema: Schema, depth: int, above: tuple[int, ...]) -> str:
        identity = id(schema["properties"])
        if identity in above:
            return "{…as above}"
        if not depth:
            return "{…}"
        required, fields = self._schemas.required(source), []
        for name, child in schema["properties"].items():
            flat = self._schemas.flatten(child)
            if flat.get("readOnly") or name in self._hidden:
                continue
            note = sentence(flat.get("description", ""), self._notes) if self._notes else ""
            kind = self.write(child, depth - 1, (*above, identity))
            fields.append(f"{name}{'' if name in required else '?'}: {kind}{note and f' ({note})'}")
        return f"{{{', '.join(fields)}}}"


def _limits(schema: Schema) -> str:
    text = f" {schema['format']}" if schema.get("format") and "string" in types_of(schema) else ""
    if "minimum" in schema or "maximum" in schema:
        text += f" {schema.get('minimum', '')}..{schema.get('maximum', '')}"
    if "maxLength" in schema:
        text += f" max {schema['maxLength']}"
    return f"{text} /{schema['pattern']}/" if 0 < len(schema.get("pattern", "")) <= 40 else text
